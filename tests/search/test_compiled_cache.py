"""Numba dates a kernel's cache by the kernel's own file, so it may use nothing of another."""

import ast
from pathlib import Path

import otcheck

DECORATORS = {"kernel", "step", "vector_step"}


def borrowed(source):
    """The names that compiled functions read, and that other files of the package define."""
    tree, foreign, found = ast.parse(source), set(), set()

    def read(*nodes):
        return {x.id for node in nodes for x in ast.walk(node) if isinstance(x, ast.Name)}

    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.level or node.module.startswith("otcheck")):
            foreign |= {x.asname or x.name for x in node.names}
        elif isinstance(node, ast.Import):
            ours = [x for x in node.names if x.name.startswith("otcheck")]
            foreign |= {x.asname or "otcheck" for x in ours}
    for node in tree.body:
        if isinstance(node, ast.Assign) and read(node.value) & foreign:
            foreign |= read(*node.targets)
        elif isinstance(node, ast.AnnAssign) and node.value and read(node.value) & foreign:
            foreign |= read(node.target)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and read(*node.decorator_list) & DECORATORS:
            found |= read(*node.body, *node.args.defaults) & foreign
    return found


def test_no_compiled_function_reads_a_constant_or_a_step_of_another_file():
    sources = {x: x.read_text("utf-8") for x in Path(otcheck.__file__).parent.rglob("*.py")}
    compiled = {x.name: borrowed(text) for x, text in sources.items() if "solvers.jit" in text}
    assert {"moves.py", "members.py", "simplex.py"} <= compiled.keys()
    assert {name: found for name, found in compiled.items() if found} == {}


def test_borrowed_names_are_seen_through_modules_and_aliases_but_not_in_annotations():
    source = """
from otcheck.other import Floats, LIMIT, helper, tables
TWICE = 2 * LIMIT
OWN = 3

@kernel
def run(x: Floats) -> None:
    x[0] = helper(TWICE) + tables.WIDTH + OWN

def plain():
    return LIMIT
"""
    assert borrowed(source) == {"helper", "TWICE", "tables"}
