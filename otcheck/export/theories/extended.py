"""Comparisons whose sides may hold an infinite conjugate or slope, in the extended reals.

The kernel has such a side as three reals, which `encodes` in Suprema.v ties to it.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from otcheck.export import matrices, terms
from otcheck.export.meaning import Entry, Meaning, Value
from otcheck.export.printing import applied
from otcheck.export.proving.prover import INDICATOR, Prover
from otcheck.export.proving.rewriting import INVERSE
from otcheck.export.proving.ring import normal_form
from otcheck.export.terms import (
    KINDS,
    ZERO,
    Array,
    Call,
    Function,
    Kind,
    NotCoveredError,
    Predicate,
    Proposition,
    Term,
    term,
)
from otcheck.export.theories import conjugates, logic, maps
from otcheck.export.theories.convexity import OfMember
from otcheck.export.theories.parts import STEP
from otcheck.export.theory import Theory
from otcheck.kernel.meaning.atoms.logic import And
from otcheck.kernel.meaning.atoms.reductions import All
from otcheck.kernel.proof.symbols import Axis, Position, indices
from otcheck.kernel.proof.translator import Place

OPPOSITE, ADD, SCALE = Function("ext_opp"), Function("ext_add"), Function("ext_scale")
BRANCH, SUM = Function("ext_if"), Function("ext_sum")
_CARRIERS = ("let", "negative", "add", "subtract", "multiply", "divide", "where", "sum")


class ExtendedReals(Theory):
    library = "Suprema"

    def atoms(self) -> Mapping[str, Entry]:
        return {"compare": _compare}

    def predicates(self) -> Mapping[str, Callable[..., str]]:
        return {f"can_{x.name[4:]}": partial(_is_defined, x) for x in (ADD, SCALE, SUM)}


# Statements.


def _compare(meaning: Meaning, step: int, at: Place) -> Value:
    """Within another operation than `and` or `all`, the sides must be finite."""
    args, unbounded = meaning.steps[step].args, _unbounded(meaning)
    if step not in _conjuncts(meaning):
        return matrices.named_order(meaning, step, logic.compare(meaning, step, at))
    if unbounded.isdisjoint(args):
        return matrices.named_order(meaning, step, maps.of_points(logic.compare(meaning, step, at)))
    relation = meaning.atom(step).relation
    x, y = (_Evaluator(meaning, unbounded).entry(arg, at) for arg in args)
    small, large = (x, y) if "<" in relation else (y, x)
    kind = KINDS[relation.replace("<", ">")]
    claim = Predicate(logic.EXTENDED[kind], (small, large))
    return terms.Reduced(claim, partial(_as_real, kind, large, small))


def _conjuncts(meaning: Meaning) -> set[int]:
    clauses = meaning.reading.statement.clauses
    found = {step for clause in clauses for step in (*clause.assumptions, clause.conclusion)}
    for k, step in reversed(list(enumerate(meaning.steps))):
        if k in found and (isinstance(step.atom, And) or step.atom == All()):
            found.update(step.args)
    return found


def _unbounded(meaning: Meaning) -> set[int]:
    """The steps to which an infinite conjugate or slope is carried."""
    found = set[int]()
    for k, step in enumerate(meaning.steps):
        name = step.atom.name
        if found.isdisjoint(step.args):
            is_carried = False
        elif name in ("matmul", "dot"):
            is_carried = len(meaning.axes(step.args[1])) == 1
        else:
            is_carried = name in _CARRIERS and not (name == "divide" and step.args[1] in found)
        if is_carried or name in conjugates.ATOMS:
            found.add(k)
    return found


class _Evaluator:
    def __init__(self, meaning: Meaning, unbounded: set[int]) -> None:
        self._meaning, self._unbounded = meaning, unbounded

    def entry(self, step: int, at: Place) -> Term:
        """At a position of an array to which the step's broadcasts."""
        meaning = self._meaning
        if step not in self._unbounded:
            value: Any = meaning.value(step, at)
            return logic.extended(value)
        name, args, axes = meaning.atom(step).name, meaning.steps[step].args, meaning.axes(step)
        at = tuple(0 if n == 1 else i for n, i in zip(axes, at[len(at) - len(axes) :], strict=True))
        match name:
            case "let":
                return self.entry(args[0], at)
            case "negative":
                return OPPOSITE(self.entry(args[0], at))
            case "add":
                return self._defined(ADD, *(self.entry(arg, at) for arg in args))
            case "subtract":
                x, y = (self.entry(arg, at) for arg in args)
                difference = self._defined(ADD, x, OPPOSITE(y))
                return terms.Abbreviation(difference, lambda: Function("ext_sub")(x, y))
            case "multiply":
                return self._product(args, at, at)
            case "divide":
                divisor = meaning.number(args[1], *at)
                meaning.oblige(terms.compare(divisor, "!=", 0))
                return self._defined(SCALE, INVERSE(divisor), self.entry(args[0], at))
            case "where":
                condition, branches = meaning.condition(args[0], *at), []
                for is_taken, arg in zip((condition, terms.Not(condition)), args[1:], strict=True):
                    with meaning.guarded(is_taken):
                        branches.append(self.entry(arg, at))
                return BRANCH(condition, *branches)
            case "sum":
                along, all_axes = meaning.reduced_axes(step), meaning.axes(*args)
                return self._total([all_axes[k] for k in along], partial(self._summand, step, at))
            case "matmul" | "dot":
                inner = list(meaning.axes(args[1]))
                return self._total(inner, lambda k: self._product(args, (*at, k), (k,)))
        return conjugates.supremum(meaning, step, at)

    def _defined(self, operation: Function, *arguments: terms.Argument) -> Term:
        self._meaning.oblige(Predicate(f"can_{operation.name[4:]}", arguments))
        return operation(*arguments)

    def _product(self, args: tuple[int, ...], *places: Place) -> Term:
        factors = zip(args, places, strict=True)
        (c, where), (x, at) = sorted(factors, key=lambda pair: pair[0] in self._unbounded)
        if c in self._unbounded:
            raise NotCoveredError("a product of two values that may be infinite")
        return self._defined(SCALE, self._meaning.number(c, *where), self.entry(x, at))

    def _summand(self, step: int, at: Place, *inner: Position) -> Term:
        (arg,), along = self._meaning.steps[step].args, self._meaning.reduced_axes(step)
        rank = len(self._meaning.axes(arg))
        others = [k for k in range(rank) if k not in along]
        kept = [at[k] for k in others] if len(at) == rank else at
        places = dict(zip((*others, *along), (*kept, *inner), strict=True))
        return self.entry(arg, tuple(places[k] for k in range(rank)))

    def _total(self, axes: list[Axis], entry: Callable[..., Term]) -> Term:
        if not axes:
            return entry()
        if len(axes) > 1 and any(isinstance(axis, int) for axis in axes):
            raise NotCoveredError("a sum of infinite values along several axes, some written out")
        x = self._meaning.array(axes, entry, is_joined=True)
        total = self._defined(SUM, x)
        if len(axes) != 2:
            return total
        return terms.Abbreviation(total, lambda: Function("ext_sum2")(replace(x, is_joined=False)))


# Proofs.


class _Encoding(NamedTuple):
    real: Term
    up: Term
    down: Term
    proof: str
    defined: str = ""
    """The proof that the outermost operation is defined."""


def _of_both(real: Term, up: Term, down: Term, both: str) -> _Encoding:
    return _Encoding(real, up, down, applied("proj1", both), applied("proj2", both))


def _encoded(prover: Prover, x: Any) -> _Encoding:
    if isinstance(x := terms.unfolded(x), OfMember):
        real, up = conjugates.part(x, "value"), conjugates.part(x, "infinite")
        stated = prover.lemma("encodes", [x, real, up, term(0)])
        return _Encoding(real, up, term(0), f"(encodes_supremum : {stated})")
    match x.function.name, *x.arguments:
        case "finite", real:
            return _Encoding(real, term(0), term(0), prover.lemma("encodes_finite", [real]))
        case ("plus_infinity",):
            return _Encoding(term(0), term(1), term(0), "encodes_infinity")
        case ("minus_infinity",):
            return _encoded(prover, OPPOSITE(Function("plus_infinity")()))
        case OPPOSITE.name, y:
            a = _encoded(prover, y)
            return _Encoding(-a.real, a.down, a.up, applied("encodes_opp", a.proof))
        case ADD.name, y, z:
            a, b = _encoded(prover, y), _encoded(prover, z)
            up, down = a.up + b.up, a.down + b.down
            both = applied("encodes_add", a.proof, b.proof, _not_both(prover, up, down))
            return _of_both(a.real + b.real, up, down, both)
        case SCALE.name, c, y:
            return _scaled(prover, c, _encoded(prover, y))
        case BRANCH.name, condition, y, z:
            return _branched(prover, condition, y, z)
    return _summed(prover, x.arguments[0])


def _not_both(prover: Prover, up: Term, down: Term) -> str:
    return prover.derive(ZERO, STEP(up) * STEP(down))


def _scaled(prover: Prover, c: Term, a: _Encoding) -> _Encoding:
    lemma, up, down, positive = "encodes_scale", a.up, a.down, c
    if prover.symbols.is_non_negative(-normal_form(prover.rewritten(c).term)):
        lemma, up, down, positive = "encodes_scale_opp", a.down, a.up, -c
    signed = prover.derive(ZERO, (up + down) * (1 - STEP(positive)))
    return _of_both(a.real * c, up, down, applied(lemma, prover.text(c), a.proof, signed))


def _branched(prover: Prover, condition: Proposition, *branches: Call) -> _Encoding:
    outer, name = prover.guards, f"taken_{len(prover.guards)}"
    conditions, found = (condition, terms.Not(condition)), []
    try:
        for is_taken, branch in zip(conditions, branches, strict=True):
            prover.guards = [*outer, (is_taken, name)]
            found.append(_encoded(prover, branch))
    finally:
        prover.guards = outer
    (a, b), (first, second) = found, (INDICATOR(x) for x in conditions)
    real, up, down = (first * x + second * y for x, y in zip(a[:3], b[:3], strict=True))
    lemma = prover.lemma("encodes_if", [condition, branches[0], *a[:3], branches[1], *b[:3]])
    return _Encoding(real, up, down, applied(lemma, *(f"(fun {name} => {x.proof})" for x in found)))


def _summed(prover: Prover, x: Array) -> _Encoding:
    found = [_encoded(prover, body) for body in x.bodies]
    columns: list[Any] = [[a[k] for a in found] for k in range(3)]
    real, up, down = (terms.summed(indices(x.at), terms.add(column)) for column in columns)
    lemma = prover.lemma("encodes_sum", [x, *(replace(x, bodies=column) for column in columns)])
    each = prover.printer.for_each(x, [a.proof for a in found])
    return _of_both(real, up, down, applied(lemma, each, _not_both(prover, up, down)))


def _is_defined(operation: Function, prover: Prover, *arguments: terms.Argument) -> str:
    return _encoded(prover, operation(*arguments)).defined


def _as_real(kind: Kind, large: Term, small: Term, prover: Prover) -> tuple[Proposition, str]:
    a, b = _encoded(prover, large), _encoded(prover, small)
    are_finite = (1 - STEP(a.up) - STEP(a.down)) * (1 - STEP(b.up) - STEP(b.down))
    x, y = (are_finite * z.real + STEP(z.up) - STEP(z.down) for z in (a, b))
    return terms.Comparison(kind, x, y), applied("extended_as_real", kind, a.proof, b.proof)
