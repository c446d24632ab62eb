"""Reading the claims of a user's file, so that a mistake in one does not lose the rest."""

import __future__

import ast
import sys
import tokenize
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType

import cloudpickle

from otcheck.engine.claim import Claim
from otcheck.engine.suite import Suite
from otcheck.errors import InputError
from otcheck.language.trace import describe


def load_file(path: Path) -> Suite:
    """The file's own `suite` if it has one, and otherwise every claim that it names."""
    file = str(path.resolve())
    try:
        with tokenize.open(file) as source:
            tree = ast.parse(source.read(), file)
    except SyntaxError as error:
        raise InputError(
            f"{path.name} does not import: line {error.lineno}: {error.msg}."
        ) from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path.name} does not import: {error}.") from None
    module = ModuleType(f"otcheck_claims_{zlib.crc32(file.encode()):x}")
    module.__file__ = file
    sys.modules[module.__name__] = module
    cloudpickle.register_pickle_by_value(module)
    # As when Python runs a script, the file may import its neighbours.
    if (folder := str(Path(file).parent)) not in sys.path:
        sys.path.append(folder)
    claims = list(dict.fromkeys(_run(tree, module, file)))
    own = vars(module).get("suite")
    if not isinstance(own, Suite):
        title, _, introduction = (ast.get_docstring(tree) or "").partition("\n\n")
        own = Suite(
            " ".join(title.split()) or f"Claims of {path.name}", claims, introduction=introduction
        )
    if not own.claims:
        raise InputError(f"{path.name} has no claims. Decorate a function with @oc.claim(...).")
    return own


def _run(tree: ast.Module, module: ModuleType, file: str) -> Iterator[Claim]:
    """Runs one top-level statement at a time, which also sees a claim whose name is used again."""
    flags, names = 0, vars(module)
    for node in tree.body:
        try:
            code = compile(ast.Module([node], []), file, "exec", flags, dont_inherit=True)
            flags |= code.co_flags & __future__.annotations.compiler_flag
            exec(code, names)
        except (Exception, SystemExit) as error:
            message = describe(error, file)
            if not isinstance(node, ast.FunctionDef) or not any(
                "claim" in ast.unparse(getattr(d, "func", d)) for d in node.decorator_list
            ):
                raise InputError(f"{Path(file).name} does not import: {message}") from None
            names[node.name] = Claim(
                lambda: None, {}, node.name.replace("_", "-"), _mistake=message
            )
        for value in list(names.values()):
            items = value[:10_000] if isinstance(value, list | tuple) else [value]
            yield from (item for item in items if isinstance(item, Claim))


def with_unique_ids(claims: Iterable[Claim]) -> list[Claim]:
    """A claim whose id is taken becomes a broken one, under an id of its own."""
    by_id: dict[str, Claim] = {}
    for claim in dict.fromkeys(claims):
        unique, copies = claim.id, 1
        while unique in by_id:
            copies += 1
            unique = f"{claim.id} ({copies})"
        if copies > 1:
            message = (
                f"the id {claim.id!r} is a duplicate of the one at {by_id[claim.id]._site}. "
                "Rename the function, or give it another id=."
            )
            claim = replace(claim, id=unique, _mistake=claim._mistake or claim._site.blame(message))
        by_id[unique] = claim
    return list(by_id.values())
