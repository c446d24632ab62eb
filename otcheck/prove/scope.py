"""Where a checked proof holds: the constraints that it needs, and the words for those.

The constraints are what a report stores and replay checks. The words are made from them. They hold
the declared domains, and nothing that the theorem does not cover. So a phrase may name more
constraints than the proof needs, as "law" does, and never fewer.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from otcheck.kernel.meaning.atoms.logic import And, Or
from otcheck.kernel.meaning.domains import BuiltIn
from otcheck.kernel.meaning.sizes import Size
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof.check import CITED, Theorem
from otcheck.kernel.proof.goals import described
from otcheck.kernel.proof.rules import SIGNS
from otcheck.notation import binders
from otcheck.notation.latex import OPTIONS
from otcheck.notation.names import naming
from otcheck.notation.source_text import letter
from otcheck.notation.tex import symbol
from otcheck.notation.unicode_text import look

PROPERTIES = {
    "diagonal": "a zero diagonal",
    "symmetry": "symmetry",
    "triangle": "the triangle inequality",
    "positive": "positive distances",
    "mass": "mass 1",
    "rows": "unit row sums",
    "columns": "unit column sums",
    "length": "Euclidean length 1",
    "trace": "trace 1",
    "orthonormal": "orthonormal columns",
    "orientation": "a positive determinant",
    "semidefinite": "no negative eigenvalue",
    "definite": "positive eigenvalues",
}
Needs = Mapping[str, tuple[str, ...]]
"""For each variable, the names of the constraints of its domain that a proof needs."""

_NOUNS = {"Permutation": "permutation", "Map": "map"}
_BOUNDS = {"lower", "upper", *SIGNS}


class _Phrase(NamedTuple):
    """What stands before a variable's name, and what after. Variables with one phrase share it."""

    head: str
    tail: str = ""
    group: str = ""
    """Keeps apart the variables whose phrases are only spelled alike."""


def needs_of(statement: Statement, theorem: Theorem) -> Needs:
    """A formula has the value of a size that has only one, so it needs both ends of that size."""
    pairs = set(theorem.needs)
    if theorem.method != CITED:
        fixed = (name for name, values in statement.sizes.items() if len(values) == 1)
        pairs |= {(name, end) for name in fixed for end in ("lower", "upper")}
    return _by_variable(statement, pairs)


def _by_variable(statement: Statement, pairs: Collection[tuple[str, str]]) -> Needs:
    return {name: tuple(sorted(y for x, y in pairs if x == name)) for name in statement.domains}


def is_declared(statement: Statement, needs: Needs) -> bool:
    """Whether it lists the statement's variables, and asks only what their domains give."""
    if needs.keys() != statement.domains.keys():
        return False
    for name, domain in statement.domains.items():
        known = described(domain)
        given = _with_consequences(known, [rule.name for rule in known.constraints])
        if not given.issuperset(needs[name]):
            return False
    return True


def suffice(statement: Statement, stated: Needs, needed: Needs) -> bool:
    """Whether all that meets the `stated` constraints meets the `needed` ones."""
    return all(
        _with_consequences(described(domain), stated[name]).issuperset(needed[name])
        for name, domain in statement.domains.items()
    )


def _with_consequences(domain: BuiltIn, names: Collection[str]) -> set[str]:
    """These constraints, and the signs that they imply."""
    found = set(names)
    for rule in domain.constraints:
        if rule.name == "lower" and "lower" in found:
            least = -rule.constant
            if least >= 0:
                found.add("non-negative")
            if least > 0 or (least == 0 and rule.relation == ">"):
                found.add("above zero")
    if "above zero" in found:
        found.add("non-negative")
    return found


def scope(statement: Statement, theorem: Theorem) -> str:
    return in_words(statement, needs_of(statement, theorem), theorem.method)


def in_words(statement: Statement, needs: Needs, method: str) -> str:
    text = _of_variables(statement, needs)
    if method == CITED:
        return text
    if method == "exhaustion":
        text = f"by exhaustion, {text if statement.domains else 'for its one case'}"
    return text + _order_of_quantifiers(statement)


def of_needs(statement: Statement, needed: Collection[tuple[str, str]]) -> str:
    """In words, for a lemma that needs these pairs of a variable and a constraint."""
    return _of_variables(statement, _by_variable(statement, needed))


def _of_variables(statement: Statement, needed: Needs) -> str:
    groups: dict[_Phrase, list[str]] = {}
    with naming(statement):
        for name, domain in statement.domains.items():
            known, needs = described(domain), set(needed.get(name, ()))
            if name in statement.sizes:
                phrase = _of_size(name, known, needs)
            elif name in statement.dims:
                phrase = _of_integer(known, needs)
            else:
                phrase = _of_array(known, needs)
            groups.setdefault(phrase, []).append(letter(name))
        lengths = _fixed_lengths(statement)
    phrases = [f"{x.head}{', '.join(names)}{x.tail}" for x, names in groups.items()]
    return f"for {_listed(phrases)}{lengths}" if phrases else "as it stands"


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _of_size(name: str, domain: BuiltIn, needs: set[str]) -> _Phrase:
    """A size counts something, so it goes without saying that it is whole."""
    lo, hi = domain.arguments["lo"], domain.arguments["hi"]
    least = lo if "lower" in needs else min(lo, 1)
    if "upper" not in needs:
        return _Phrase("every ", f" ≥ {least}", "sizes")
    if least == hi:
        return _Phrase("", f" = {hi}", name)
    return _Phrase(f"{least} ≤ ", f" ≤ {hi}", name)


def _of_integer(domain: BuiltIn, needs: set[str]) -> _Phrase:
    return _Phrase("every integer ", _range(domain, needs))


def _range(domain: BuiltIn, needs: set[str]) -> str:
    """The bounds on each entry, if any are needed."""
    rules = {rule.name: rule for rule in domain.constraints if rule.name in needs}
    low, high = rules.get("lower"), rules.get("upper")
    is_open_above = high is not None and high.relation == ">"
    if not _is_bounded_below(needs):
        return f" {'<' if is_open_above else '≤'} {high.constant}" if high else ""
    lo = -low.constant if low else 0
    is_open = (low is not None and low.relation == ">") or (lo == 0 and "above zero" in needs)
    if high is None:
        return f" {'>' if is_open else '≥'} {lo}"
    return f" in {'(' if is_open else '['}{lo}, {high.constant}{')' if is_open_above else ']'}"


def _is_bounded_below(needs: set[str]) -> bool:
    return not needs.isdisjoint(("lower", *SIGNS))


def _of_array(domain: BuiltIn, needs: set[str]) -> _Phrase:
    bounds = _range(domain, needs)
    structure = [x.name for x in domain.constraints if x.name in needs - _BOUNDS]
    if domain.name in ("Function", "ConvexSet"):
        noun = "convex function" if domain.name == "Function" else "closed convex set"
        options = _listed([OPTIONS[key].format(letter(str(x))) for key, x in domain.options])
        return _Phrase(f"every {noun} ", f" ({options})" if options else "")
    if domain.name == "MonotoneFunction":
        kind = "strictly increasing" if domain.arguments["strict"] else "non-decreasing"
        return _Phrase(f"every {kind} function ")
    if domain.smooth:
        kinds = (("increasing", "increasing "), ("strict", "strictly "))
        words = "".join(word for key, word in kinds if domain.arguments[key])
        return _Phrase(f"every {words}convex function ")
    if domain.parameter_name:
        return _of_generated(domain, bounds)
    if not structure:
        return _Phrase("every " if bounds else "every real ", bounds)
    if domain.name in _NOUNS:
        return _Phrase(f"every {_NOUNS[domain.name]} ")
    if domain._marginals:
        return _Phrase("every coupling ", f" of {' and '.join(map(letter, domain._marginals))}")
    if domain.name == "Sorted":
        order = "strictly increasing" if domain.arguments.get("strict") else "sorted"
        return _Phrase(f"every {order} ", bounds)
    has_rows = domain.name in ("Simplex", "Sphere") and len(domain.shape) > 1
    if domain.name in ("Simplex", "Joint") and bounds:
        law = "positive law" if bounds.startswith(" >") else "law"
        return (
            _Phrase("every ", f" whose rows are {law}s") if has_rows else _Phrase(f"every {law} ")
        )
    head = "every "
    for sign in ("definite", "semidefinite"):
        if {"symmetry", sign} <= {*structure}:
            head = f"every positive {sign} "
            structure = [name for name in structure if name not in ("symmetry", sign)]
    if not structure:
        return _Phrase(head, bounds)
    properties = _listed([PROPERTIES[name] for name in structure])
    return _Phrase(head, f"{bounds} {'whose rows have' if has_rows else 'with'} {properties}")


def _of_generated(domain: BuiltIn, bounds: str) -> _Phrase:
    """The bounds are on the points or the vectors, whose dimension stays as it is declared."""
    space = look(rf"\mathbb{{R}}^{{{symbol(domain.coordinates)}}}")
    where = f"in {space} with coordinates{bounds}" if bounds else f"in {space}"
    if domain.parameter_name == "points":
        return _Phrase("every matrix ", f" of squared distances between points {where}")
    return _Phrase("every Gram matrix ", f" of vectors {where}" if bounds else "")


def _fixed_lengths(statement: Statement) -> str:
    """A length that is declared as a number stays, though no size among the variables says so."""
    groups: dict[str, list[str]] = {}
    for name, domain in statement.domains.items():
        known = described(domain)
        sizes: Sequence[Size] = known.shape
        pattern = (
            "of length {}" if len(sizes) == 1 else f"of shape {' × '.join(['{}'] * len(sizes))}"
        )
        if known.name == "FunctionTable":
            sizes = known.arguments["variables"], known.arguments["points"]
            pattern = "of {} arguments with {} values each"
        elif known.name == "Map":
            sizes, pattern = (*sizes, known.choices), "from {} points to {}"
        if not known.smooth and any(isinstance(size, int) for size in sizes):
            texts = [look(symbol(size)) for size in sizes]
            groups.setdefault(pattern.format(*texts), []).append(letter(name))
    parts = [f"{', '.join(names)} {shape}" for shape, names in groups.items()]
    return f", with {_listed(parts)}" if parts else ""


def _order_of_quantifiers(statement: Statement) -> str:
    """What a claim says to exist may differ from case to case, and is no constant."""
    with naming(statement):
        chosen = [look(binders.variable(statement, step)) for step in _said_to_exist(statement)]
        variables = list(map(letter, statement.domains))
    if not chosen or not variables:
        return ""
    return f", where {_listed(list(dict.fromkeys(chosen)))} may depend on {_listed(variables)}"


def _said_to_exist(statement: Statement) -> Iterator[int]:
    """The bound variables of each `exists` that is a conclusion, or one of its alternatives."""
    conclusions = [clause.conclusion for clause in statement.clauses]
    parts = statement.leaves(conclusions, lambda x: x.args if isinstance(x.atom, And | Or) else ())
    for step in parts:
        if (problem := binders.existence(statement, step)) is not None:
            yield from statement.bodies[problem].variables
