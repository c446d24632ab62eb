"""The positive part of a number, its absolute value, and the step [x > 0]."""

from collections.abc import Callable, Mapping
from typing import Any

from otcheck.export.meaning import Entry, Meaning, entrywise, reduction
from otcheck.export.proving.prover import Fact, Premise, Prover, Rewrite
from otcheck.export.proving.rewriting import Rewritten, of_number
from otcheck.export.proving.ring import spelled
from otcheck.export.terms import NON_NEGATIVE, POSITIVE, ZERO, Call, Function, Term, term
from otcheck.export.theory import Theory
from otcheck.kernel.proof.symbols import Application, Axis, Sign
from otcheck.kernel.proof.terms import Poly
from otcheck.kernel.proof.theories.parts import unit

PART = Function("positive_part", "part")
STEP = Function("step", "part", role="step")
ABSOLUTE = Function("Rabs", "part", role="absolute")
LARGER, SMALLER = Function("Rmax"), Function("Rmin")


class Parts(Theory):
    library = "Parts"
    kinds = ("part",)

    def atoms(self) -> Mapping[str, Entry]:
        return {
            "abs": entrywise(lambda _, x: ABSOLUTE(x)),
            "maximum": entrywise(lambda _, x, y: LARGER(x, y)),
            "minimum": entrywise(lambda _, x, y: SMALLER(x, y)),
            "l1": reduction(_l1),
        }

    def function(self, kind: str, data: int | str | None, role: str) -> Function:
        return {x.role: x for x in (PART, STEP, ABSOLUTE)}[role]

    def rewrites(self) -> Mapping[str, Rewrite]:
        return {
            **dict.fromkeys((PART.name, STEP.name), of_number(_part)),
            **dict.fromkeys((LARGER.name, SMALLER.name), _larger_or_smaller),
            ABSOLUTE.name: of_number(_absolute),
        }

    def fact(self, prover: Prover, of: Application, name: str, number: int) -> Fact:
        (x,), p, s = prover.arguments(of), prover.call(of), prover.call(of, "step")
        n, a = PART(-x), ABSOLUTE(x)
        facts: dict[str, list[Premise]] = {
            "absolute": [(ZERO, a - p - n)],
            "square": [(ZERO, a * a - x * x)],
            "above": [(NON_NEGATIVE, a - x)],
            "above opposite": [(NON_NEGATIVE, a + x)],
            "difference": [(ZERO, p - n - x)],
            "apart": [(ZERO, p * n)],
            "selected": [(ZERO, p - s * x)],
            "steps": [(NON_NEGATIVE, 1 - s - STEP(-x))],
            "idempotent": [(ZERO, s * s - s)],
            "step is 1": [(ZERO, s - 1), (POSITIVE, x)],
            "step is 0": [(ZERO, s), (NON_NEGATIVE, -x)],
            "part is all": [(ZERO, p - x), (NON_NEGATIVE, x)],
            "part is 0": [(ZERO, p), (NON_NEGATIVE, -x)],
        }
        name = f"{name} opposite" if number else name
        return prover.fact(f"part {name}", x, *facts[name])


def _l1(meaning: Meaning, axes: list[Axis], x: Callable[..., Term]) -> Term:
    total = meaning.total(axes, lambda *at: ABSOLUTE(x(*at)))
    return meaning.abbreviated(total, "norm_1", axes, x)


def _larger_or_smaller(prover: Prover, call: Call) -> Rewritten:
    if whole := call.whole:
        return prover.via(
            prover.lemma(f"{whole.function.name}_written_out", whole.arguments), whole
        )
    x, y = list[Any](call.arguments)
    if call.function == LARGER:
        return prover.via(prover.lemma("max_by_part", [x, y]), y + PART(x - y))
    return prover.via(prover.lemma("min_by_part", [x, y]), x - PART(x - y))


def _part(prover: Prover, function: Function, x: Term, poly: Poly) -> Rewritten:
    """The positive part, or the step."""
    symbols, name = prover.symbols, function.name
    if symbols.is_non_negative(-poly):
        return Rewritten(term(0), prover.evident(f"{name}_0", [x], (NON_NEGATIVE, -x)))
    if function == PART and symbols.is_non_negative(poly):
        return Rewritten(x, prover.evident("positive_part_all", [x], (NON_NEGATIVE, x)))
    if symbols.sign(poly) == Sign.POSITIVE:
        return Rewritten(term(1), prover.evident("step_1", [x], (POSITIVE, x)))
    if unit(poly) == 1:
        return prover.rewritten(function.symbol(x))
    u, y = term(unit(poly)), spelled(poly * (1 / unit(poly)))
    proof = prover.evident(f"{name}_scale", [u, x, y], (POSITIVE, u), (ZERO, x - u * y))
    return prover.via(proof, u * PART.symbol(y) if function == PART else STEP.symbol(y))


def _absolute(prover: Prover, function: Function, x: Term, poly: Poly) -> Rewritten:
    symbols = prover.symbols
    if symbols.is_non_negative(poly):
        return Rewritten(x, prover.evident("abs_same", [x], (NON_NEGATIVE, x)))
    if symbols.is_non_negative(-poly):
        return Rewritten(-x, prover.evident("abs_opposite", [x], (NON_NEGATIVE, -x)))
    both = {side: symbols.define("part", None, poly * (side / unit(poly))) for side in (1, -1)}
    side = min(both, key=lambda side: (both[side].number, both[side].at))
    if unit(poly) * side == 1:
        return prover.rewritten(function.symbol(x))
    u, y = term(unit(poly)), spelled(poly * (side / unit(poly)))
    name, rest = ("abs_scale", x - u * y) if side == 1 else ("abs_flip", x + u * y)
    proof = prover.evident(name, [u, x, y], (POSITIVE, u), (ZERO, rest))
    return prover.via(proof, u * function.symbol(y))
