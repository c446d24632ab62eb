"""Putting a stored witness to the kernel, and holding what the report shows to what it finds."""

from contextlib import suppress
from fractions import Fraction
from typing import Any

from otcheck.kernel.checks import RejectedError, require
from otcheck.kernel.meaning.atom import Kind
from otcheck.kernel.meaning.domains import describe
from otcheck.kernel.meaning.number import Number
from otcheck.kernel.meaning.precision import working_precision
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.meaning.stored import decode_domain
from otcheck.kernel.meaning.truth import Level, Truth
from otcheck.kernel.witness import check as witness
from otcheck.kernel.witness.check import Judgement
from otcheck.outcomes import constants, instances
from otcheck.outcomes.outcome import BestConstant, ConstantBound, Instance, Interval, Variation

FORMAT_1_BITS = (256, 1024, 4096)
"""Format 1 does not say at which of these a witness was checked."""

ROUNDING = Fraction(1, 2**64)
"""How far another FLINT may round a side otherwise, relative to the sides."""

DUALS_AGREE = Fraction(1, 10**6)
"""How far the bounds from two duals of one problem may differ, relative to the sides or to 1."""


def confirm(
    statement: Statement, stored: Instance | None, bits: Any, hint: Any = None
) -> Judgement:
    if stored is None:
        raise RejectedError("there is none.")
    supplier = instances.supplier(statement, stored, hint)
    return witness.confirm(
        statement, stored.values, stored.parameters, bits, supplier, stored.unknowns
    )


def confirm_format_1(statement: Statement, stored: Instance, hint: Any) -> Judgement:
    for bits in FORMAT_1_BITS[:-1]:
        with suppress(RejectedError):
            if not misstatement(stored, judgement := confirm(statement, stored, bits, hint)):
                return judgement
    return confirm(statement, stored, FORMAT_1_BITS[-1], hint)


def examine(statement: Statement, stored: Instance | None) -> tuple[Judgement, str | None]:
    """The judgement of a witness of format 2, and its `misstatement`. Raises RejectedError."""
    try:
        judgement = confirm(statement, stored, stored and stored.bits)
    except RejectedError:
        if again := _with_new_duals(statement, stored):
            return again, None
        raise
    if stored and (fault := misstatement(stored, judgement)):
        again = _with_new_duals(statement, stored)
        return (again, None) if again else (judgement, fault)
    return judgement, None


def _with_new_duals(statement: Statement, stored: Instance | None) -> Judgement | None:
    """A dual fits the relaxation of the release that found it. The kernel checks any other too."""
    if stored is None or not statement.minima:
        return None
    from otcheck.search.inner.certificates import with_new_duals

    hint = with_new_duals(witness.stored_supplier(stored.certificates))
    try:
        judgement = confirm(statement, stored, stored.bits, hint)
    except RejectedError:
        return None
    return None if misstatement(stored, judgement, DUALS_AGREE) else judgement


def check(statement: Statement, stored: Instance | None) -> None:
    """Raises RejectedError unless the witness stands, and is shown as it is."""
    fault = examine(statement, stored)[1]
    require(not fault, f"it violates the statement, but {fault}")


def check_bound(statement: Statement, constant: BestConstant, row: ConstantBound) -> None:
    name, side, found = constant.name, constant.side, row.witness
    if found is None or row.bound is None or side is None:
        raise RejectedError("a bound needs a value, a side and a witness.")
    require(name in statement.constants, f"the statement marks no constant {name:.60}.")
    check(constants.fixed(statement, name, row.bound), found)
    sized = all(dim in statement.dims and found.values[dim] == n for dim, n in row.at.items())
    require(sized, "it has other sizes than the report says.")
    require(constants.fits(statement, name, side, found), "it forces the constant the other way.")


def check_larger(statement: Statement, stored: Instance) -> None:
    larger = _at_sizes_of(statement, stored)
    is_past = any(larger.dims[name][-1] > values[-1] for name, values in statement.dims.items())
    require(is_past, "it is not past the declared sizes.")
    check(larger, stored)


def check_larger_bound(statement: Statement, constant: BestConstant, row: ConstantBound) -> None:
    check_bound(_at_sizes_of(statement, row.witness) if row.witness else statement, constant, row)


def _at_sizes_of(statement: Statement, stored: Instance) -> Statement:
    """The statement, with each Dim that the witness has past its upper end fixed at that value."""
    for name, values in statement.dims.items():
        if type(size := stored.values.get(name)) is int and size > values[-1]:
            statement = statement.with_domain(name, describe("Dim", {"lo": size, "hi": size}))
    return statement


def check_variation(statement: Statement, variation: Variation) -> None:
    require(variation.breaks, "the report says that the change does not break the claim.")
    if variation.wider is not None and variation.variable in statement.domains:
        wider = decode_domain(variation.wider)
        require(repr(wider) == variation.domain, "the report names another domain.")
        return check(statement.with_domain(str(variation.variable), wider), variation.witness)
    steps = dict.fromkeys(i for clause in statement.clauses for i in clause.assumptions)
    changes = {step: f"without assumption {number}" for number, step in enumerate(steps, 1)}
    step = -1 if variation.step is None else variation.step
    require(changes.get(step) == variation.change, "the statement has no such hypothesis.")
    return check(statement.without(step), variation.witness)


def misstatement(
    stored: Instance, judgement: Judgement, tolerance: Fraction = Fraction(0)
) -> str | None:
    """What the report shows of a confirmed witness that the kernel did not find.

    The sides and the margin may be off by `tolerance`, relative to the sides or to 1.
    """
    checked = instances.choices(judgement)
    if stored.bits is None:
        # The solvers chose wherever format 1 does not.
        checked = {step: checked.get(step) for step in stored.choices}
    if stored.choices != checked:
        return "with other plans than the report shows."
    statement, values = judgement.program.statement, judgement.values
    steps = (pair for pair in enumerate(statement.steps) if pair[0] not in statement.scoped)
    conditions = (i for i, step in steps if step.atom.gives is Kind.CONDITION)
    truths = (judgement.truth, *(truth for i in conditions for truth in values[i].data.flat))
    with working_precision(judgement.bits):
        tied = (x for x in truths if _ties(x, judgement.truth))
        deciding = (x for x in tied if _is_shown(x, stored, tolerance))
        if (truth := next(deciding, None)) is None or stored.estimated:
            return "not with the sides and the relation that the report shows."
        distance = truth.distance
    if stored.clause is not None:
        clauses = statement.clauses[stored.clause : stored.clause + 1] if stored.clause >= 0 else ()
        entries = (entry for clause in clauses for entry in instances.admitted(judgement, clause))
        if not any(_ties(entry, truth) for entry in entries):
            return "not in the clause that the report names."
    with working_precision(128):
        least: Any = distance.least()
    allowed = least * (1 + Fraction(1, 10**9)) if isinstance(least, Fraction) else least
    if tolerance and isinstance(allowed, Fraction):
        allowed += tolerance * max(_size(truth), Fraction(1))
    if (stored.margin or 0) > allowed:
        return "by less than the report says."
    if stored.bits and stored.is_tie and least != 0:
        return "its sides are not equal, as the report says they are."
    return None


def _ties(truth: Truth, deciding: Truth) -> bool:
    """Floats pick one of the comparisons that fail equally, and any of those may be shown."""
    if truth.level is not Level.FALSE:
        return False
    a, b, c, d = sides = [float(x) for t in (truth, deciding) for x in (t.lhs, t.rhs)]
    return not abs(abs(a - b) - abs(c - d)) > 1e-12 * max(map(abs, sides))


def _size(truth: Truth) -> Fraction:
    """The largest finite end of its sides."""
    ends = [abs(end) for side in (truth.lhs, truth.rhs) for end in side.bounds()]
    return max((end for end in ends if isinstance(end, Fraction)), default=Fraction(0))


def _is_shown(truth: Truth, stored: Instance, tolerance: Fraction) -> bool:
    """Stored bounds must hold the enclosure, but for digits that another FLINT may round otherwise.

    Format 1 had other enclosures, so its bounds need only meet these, which no file has widened.
    """
    slack = ROUNDING * _size(truth) + tolerance * max(_size(truth), Fraction(1))

    def agrees(side: Number, shown: Interval | None) -> bool:
        low, high = side.bounds()
        if shown is None or max(low, shown.lower) > min(high, shown.upper):
            return False
        excess = ((shown.lower, low), (high, shown.upper))
        return not stored.bits or not any(x > y and _gap(x, y) > slack for x, y in excess)

    sides = agrees(truth.lhs, stored.lhs) and agrees(truth.rhs, stored.rhs)
    return sides and truth.relation == stored.relation


def _gap(x: Any, y: Any) -> Any:
    """x - y for x > y. Beside an infinity, Python would turn a long Fraction into a float."""
    return float("inf") if isinstance(x, float) or isinstance(y, float) else x - y
