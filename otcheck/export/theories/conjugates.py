"""The conjugate of a convex function on the line, and its slope at infinity. Either may be +∞."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from otcheck.export import terms
from otcheck.export.meaning import Entry, Meaning
from otcheck.export.printing import applied
from otcheck.export.proving.prover import Fact, Prover
from otcheck.export.proving.ring import spelled
from otcheck.export.terms import NON_NEGATIVE, ZERO, Call, Function, Kind, Term
from otcheck.export.theories.convexity import OfMember, given, on_line, variable
from otcheck.export.theory import Theory
from otcheck.kernel.proof.symbols import Application
from otcheck.kernel.proof.terms import Poly
from otcheck.kernel.proof.theories.conjugates import function_at
from otcheck.kernel.proof.translator import Place

ATOMS = ("convex_conjugate", "convex_recession")
_NAMES = ("recession", "conjugate", "conjugate_from")
"""By the number of real arguments."""


class Conjugates(Theory):
    library = "Conjugates"
    kinds = ("conjugate", "recession")

    def atoms(self) -> Mapping[str, Entry]:
        return dict.fromkeys(ATOMS, _finite)

    def function_of(self, prover: Prover, of: Application, role: str) -> Function:
        (name, *numbers), definition = of.arguments, of.definition
        head = f"{_NAMES[len(numbers)]}_{role} {prover.text(variable(prover, of))}"
        return Function(head, definition.kind, definition.data, role, (name,))

    def sign(self, prover: Prover, call: Call, kind: Kind) -> str:
        return "(infinite_flag_sign _)"

    def rules(self) -> Mapping[str, Callable[..., Fact]]:
        return {"at a point": _at_a_point}


def supremum(meaning: Meaning, step: int, at: Place) -> OfMember:
    """The entry of one of the `ATOMS`, as an extended real."""
    h, data = on_line(meaning, step, "convex")
    numbers = tuple(x(*at) for x in meaning.arguments(step)[1:])
    kind = meaning.atom(step).name.removeprefix("convex_")
    return OfMember(Function(_NAMES[len(numbers)], kind, data), h, numbers)


def part(x: OfMember, role: str) -> Term:
    """One of the kernel's two symbols for a supremum."""
    return replace(x, function=x.function._replace(name=f"{x.function.name}_{role}", role=role))


def _finite(meaning: Meaning, step: int, at: Place) -> Term:
    x = supremum(meaning, step, at)
    is_finite = terms.Predicate("is_finite", (x,))
    meaning.oblige(terms.Encoded(is_finite, ZERO, part(x, "infinite"), "finite_as_sign {}", (x,)))
    return terms.Abbreviation(part(x, "value"), lambda: Function("finite_part")(x))


def _at_a_point(prover: Prover, of: Application, point: Poly, name: str) -> Fact:
    h, x, there = variable(prover, of), spelled(point), function_at(of, point)
    value, flag = prover.call(of), prover.call(of, "infinite")
    slope = prover.function(there, "derivative").symbol(x)
    if name == "slope":
        proof = prover.lemma("recession_slope", [h, x])
        return Fact(NON_NEGATIVE, (1 - flag) * (value - slope), proof)
    y, *ends = prover.arguments(of)
    within, inside = "(fun _ => True)", "I"
    if ends:
        within = prover.lemma("Rle", ends)
        inside = prover.lemma(
            "comparison_of_sign NonNegative", [x, *ends], (NON_NEGATIVE, x - ends[0])
        )
    proof = applied(prover.lemma(f"conjugate_{name} {within}", [h, y, x]), inside)
    gap = value - (x * y - prover.function(there).symbol(x))
    if name == "supremum":
        return Fact(NON_NEGATIVE, (1 - flag) * gap, proof)
    proof = applied(proof, given("is_convex", prover, h), prover.derive(ZERO, y - slope))
    return Fact(ZERO, gap if name == "attained" else flag, proof)
