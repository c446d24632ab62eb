"""Exact and entropic transport."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from otcheck.export import hypotheses, terms
from otcheck.export.meaning import Entry, Meaning
from otcheck.export.printing import applied
from otcheck.export.proving.prover import Fact, Prover
from otcheck.export.terms import (
    NON_NEGATIVE,
    POSITIVE,
    ZERO,
    Array,
    Call,
    Function,
    Kind,
    NotCoveredError,
    Term,
    compare,
)
from otcheck.export.theories.exponentials import LOG
from otcheck.export.theories.extremes import MINIMUM
from otcheck.export.theories.quotients import support
from otcheck.export.theory import Theory
from otcheck.kernel.proof.symbols import Application, Position, Symbols, Tensor, fixed_part, indices
from otcheck.kernel.proof.translator import Place

OURS = "some_solver"
"""The library's own choice among the optimal solutions of an exact problem."""
Plan = Callable[..., Term]


def solver(label: int | str | None) -> str:
    """By the kernel's label of an exact problem: its step, and its place in a batch."""
    return OURS if label is None else "_".join(["solver", *re.findall(r"\d+", str(label))])


class Transport(Theory):
    library = "Transport"
    kinds = ("exact", "sinkhorn")

    def atoms(self) -> Mapping[str, Entry]:
        return dict.fromkeys(("exact_ot", "sinkhorn"), self._field)

    def function(self, kind: str, data: int | str | None, role: str) -> Function:
        if kind == "sinkhorn":
            name = "sinkhorn_cost" if role == "value" else f"sinkhorn_{role}"
        else:
            name = "ot_cost" if (role, data) == ("value", None) else f"ot_{role} {solver(data)}"
        return Function(name, kind, data, role)

    def sign(self, prover: Prover, call: Call, kind: Kind) -> str:
        _, problem, data, role, *_ = call.function
        lemma = prover.lemma(_lemma(problem, data, f"{role}_sign"), call.arguments)
        if role == "plan":
            return applied(lemma, *prover.printer.entry(call))
        return applied(lemma, prover.each(kind, list[Any](call.arguments)[2]))

    def fact(self, prover: Prover, of: Application, name: str, number: int) -> Fact:
        problem = _Problem(prover, of)
        (r, c, M), total, role = problem.arguments[:3], prover.total, partial(prover.call, of)
        is_row = number < len(r.places)
        (k,) = [*r.places, *c.places][number] if name in ("marginal", "c-transform") else (None,)
        match name:
            case "marginal" if is_row:
                gap = total(c.axes, partial(role, "plan", k)) - r.entry(k)
                return Fact(ZERO, gap, problem.lemma("row", k), indices([k]))
            case "marginal":
                gap = total(r.axes, lambda i: role("plan", i, k)) - c.entry(k)
                return Fact(ZERO, gap, problem.lemma("column", k), indices([k]))
            case "cost":
                price = _price(prover.symbols, partial(role, "plan"), M)
                return Fact(ZERO, price - role(), prover.lemma("by_definition", [role()]))
            case "duality":
                rows = total(r.axes, lambda k: role("f", k) * r.entry(k))
                columns = total(c.axes, lambda k: role("g", k) * c.entry(k))
                return Fact(ZERO, rows + columns - role(), problem.lemma("duality"))
            case "feasible":
                i, j = M.places[number]
                slack = M.entry(i, j) - (role("f", i) + role("g", j))
                return Fact(NON_NEGATIVE, slack, problem.lemma("feasible", i, j), indices((i, j)))
            case "centred":
                return Fact(ZERO, total(r.axes, partial(role, "f")), problem.lemma("centred"))
            case "same cost":
                ours = self.function("exact", None, "value")(r, c, M)
                proof = applied("exact_same_cost", *problem.given(), solver(of.definition.data))
                return Fact(ZERO, role() - ours, proof)
            case "c-transform" if is_row:
                return problem.transform("f", k, c, lambda j: M.entry(k, j) - role("g", j))
            case "c-transform":
                return problem.transform("g", k, r, lambda i: M.entry(i, k) - role("f", i))
        raise LookupError(name)

    def rules(self) -> Mapping[str, Callable[..., Fact]]:
        return {"optimal": _optimal, "gibbs": _gibbs}

    def _field(self, meaning: Meaning, step: int, at: Place) -> Term:
        """The entry of a step that reads a field of a solver's result."""
        field, (source,) = meaning.atom(step).field, meaning.steps[step].args
        *batch, rows, columns = meaning.axes(source)
        where, inner = at[: len(batch)], at[len(batch) :]
        entries = [partial(x, *where) for x in meaning.arguments(source)]
        shapes = (rows,), (columns,), (rows, columns)
        arguments: list[Any] = list(map(meaning.array, shapes, entries))
        meaning.oblige(*(hypotheses.laws(meaning, x.axes, x.entry) for x in arguments[:2]))
        if meaning.atom(source).name == "exact_ot":
            label = None if field == "cost" else _label(meaning, source, where)
            role = "value" if field == "cost" else field
            return self.function("exact", label, role)(*arguments, at=inner)
        arguments.append(lam := entries[3]())
        meaning.oblige(compare(0, "<", lam))
        if field in ("f", "g"):
            meaning.oblige(*(compare(0, "<", x) for x in arguments[0].bodies))
        if field == "g":
            meaning.oblige(compare(0, "<", entries[1](*inner)))
        if field == "marginal_error":
            return terms.term(0)
        if field == "objective":
            plan = self.function("sinkhorn", None, "plan")
            value = _objective(meaning.symbols, lambda *k: plan(*arguments, at=k), *arguments[2:])
            return terms.Abbreviation(value, lambda: Function("sinkhorn_objective")(*arguments))
        if field not in ("cost", "plan", "f", "g"):
            raise NotCoveredError(f"the field {field}")
        role = "value" if field == "cost" else field
        return self.function("sinkhorn", None, role)(*arguments, at=inner)


def _label(meaning: Meaning, source: int, where: Place) -> str | None:
    """Each step that solves a problem may pick its own optimal solution."""
    if (number := meaning.reading.label(source)) is None:
        return None
    if indices(where):
        raise NotCoveredError("the plans or potentials of a batch of exact problems")
    label = repr([number, *fixed_part(where)])
    meaning.choices[solver(label)] = None
    return label


def _price(symbols: Symbols, plan: Plan, M: Array) -> Term:
    return terms.total(symbols, M.axes, lambda i, j: plan(i, j) * M.entry(i, j))


def _objective(symbols: Symbols, plan: Plan, M: Array, lam: Term | None = None) -> Term:
    """What the problem minimises."""
    if lam is None:
        return _price(symbols, plan, M)
    negentropy = terms.total(symbols, M.axes, lambda i, j: plan(i, j) * LOG(plan(i, j)))
    return _price(symbols, plan, M) + negentropy / lam


def _lemma(kind: str, label: int | str | None, name: str) -> str:
    return f"exact_{name} {solver(label)}" if kind == "exact" else f"sinkhorn_{name}"


class _Problem:
    """A transport problem in a proof."""

    def __init__(self, prover: Prover, of: Application) -> None:
        self._prover, self._of, self.arguments = prover, of, prover.arguments(of)

    def given(self, *at: Position) -> list[str]:
        """What a lemma takes: the arguments, the proofs that it is solvable, and some positions."""
        prover, (r, c, _, *lam) = self._prover, self.arguments
        laws = [
            applied(
                "law_by_signs",
                prover.text(x),
                prover.each(NON_NEGATIVE, x),
                prover.derive(ZERO, prover.total(x.axes, x.entry) - 1),
            )
            for x in (r, c)
        ]
        signs = [prover.derive(POSITIVE, x) for x in lam]
        return [*map(prover.text, self.arguments), *signs, *laws, *map(prover.printer.element, at)]

    def lemma(self, name: str, *at: Position) -> str:
        definition = self._of.definition
        return applied(_lemma(definition.kind, definition.data, name), *self.given(*at))

    def transform(self, role: str, k: Position, other: Array, gap: Callable[..., Term]) -> Fact:
        """That a potential is the least gap along the axis of the `other` marginal."""
        prover, gaps = self._prover, self._prover.array(other.axes, gap, is_joined=True)
        each = prover.printer.for_each(gaps, [prover.equality(x, None) for x in gaps.bodies])
        proof = applied(f"exact_transform_{role}", *self.given(k), prover.text(gaps), each)
        return Fact(
            ZERO, prover.call(self._of, role, k) - MINIMUM.symbol(gaps), proof, indices([k])
        )


def _optimal(prover: Prover, of: Application, plan: Tensor) -> Fact:
    problem, rival, total = _Problem(prover, of), prover.tensor(plan), prover.total
    r, c, *rest = problem.arguments
    rows = prover.array(r.axes, lambda i: total(c.axes, partial(rival.entry, i)) - r.entry(i))
    columns = prover.array(
        c.axes, lambda j: total(r.axes, lambda i: rival.entry(i, j)) - c.entry(j)
    )
    signs = prover.each(NON_NEGATIVE, rival), prover.each(ZERO, rows), prover.each(ZERO, columns)
    is_coupling = applied("coupling_by_signs", *map(prover.text, (r, c, rival)), *signs)
    best = _objective(prover.symbols, partial(prover.call, of, "plan"), *rest)
    proof = applied(problem.lemma("optimal"), prover.text(rival), is_coupling)
    return Fact(NON_NEGATIVE, _objective(prover.symbols, rival.entry, *rest) - best, proof)


def _gibbs(prover: Prover, of: Application, a: Tensor, number: int, positive: bool) -> Fact:
    problem, role = _Problem(prover, of), partial(prover.call, of)
    (r, c, M, lam), weights = problem.arguments, prover.tensor(a)
    (i, j), weight = weights.places[number], weights.bodies[number]
    if positive:
        name, claim = "positive", support(weight, role("plan", i, j))
    else:
        exponent = lam * (role("f", i) + role("g", j) - M.entry(i, j))
        name, claim = "gibbs", weight * (LOG(role("plan", i, j)) - exponent)
    inside = (prover.derive(ZERO, support(weight, x)) for x in (r.entry(i), c.entry(j)))
    place = map(prover.printer.element, (i, j))
    return Fact(
        ZERO,
        claim,
        applied(problem.lemma(name), prover.text(weight), *place, *inside),
        indices((i, j)),
    )
