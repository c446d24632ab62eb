"""The numbers that stand in the coefficients of quadratic forms, such as step sizes.

A term is a monomial in these *parameters* times its *core*: an inner product, a product of
lengths, a value that occurs only linearly, or 1.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import fmpq_mpoly, fmpq_mpoly_ctx

from otcheck.kernel.proof.naming import is_size, sort_of
from otcheck.kernel.proof.symbols import ANY, POSITIVE, Symbols
from otcheck.kernel.proof.terms import Poly, Relation, Term, normal, zero
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import monomial
from otcheck.prove.squares.equations import has_sum, is_length
from otcheck.prove.squares.ratios import Ratio, evaluated, substituted
from otcheck.prove.tactic import TacticError
from otcheck.prove.theories import guide_to

Number = tuple[int, tuple[int, ...]]
"""A symbol at free indices."""
Form = dict[Term, Ratio]
"""The coefficient of each core."""

MAX_PARAMETERS = 14
DRAWS, SAMPLES = 1500, 48
SPREADS = (1.2, 3.0, 9.0)
"""The logarithm of a parameter is drawn up to each of these in turn, until there are samples."""
FUNCTIONS = ("inverse", "root", "exp", "log")
"""The kinds of parameter that are computed from others."""
EXTREME = 1e8
"""No function is sampled above this size, or below its reciprocal."""


class Elimination(NamedTuple):
    """The equation slope · number + rest = 0, whose parts have neither it nor an earlier one."""

    number: Number
    equation: Node
    slope: Poly
    is_positive: Node

    def remainder(self, x: Poly) -> tuple[Poly, Poly, int, Poly]:
        """r without the number, and m, k and q with m · slopeᵏ · x = q · equation + r.

        The monomial m is positive.
        """
        scale = Poly.factor(*self.number, -min([0, *_powers(x, self.number)]))
        x, count, cofactor = x * scale, 0, Poly()
        while degree := max([0, *_powers(x, self.number)]):
            top = _coefficient(x, self.number, degree) * Poly.factor(*self.number, degree - 1)
            x = x * self.slope - top * self.equation.fact.relation.poly
            count, cofactor = count + 1, cofactor * self.slope + top
        return x, scale, count, cofactor


class Parameters:
    def __init__(self, task: Task, polys: Sequence[Poly]) -> None:
        """The parameters of a problem with these polynomials."""
        self.task, self.symbols = task, task.symbols
        self.numbers = sorted(_with_arguments(self.symbols, _chosen(self.symbols, polys)))
        if len(self.numbers) > MAX_PARAMETERS:
            raise TacticError
        self.ring = fmpq_mpoly_ctx.get(("p", len(self.numbers) + 1), "deglex")
        """Its last variable is spare, and may stand for an unknown."""
        self.one = Ratio(self.ring.constant(1))
        self.values = {x: Ratio(self.ring.gen(k)) for k, x in enumerate(self.numbers)}
        self.eliminations: list[Elimination] = []
        self.constraints: list[Ratio] = []
        """What is not negative at the samples."""
        self._forms: dict[Term, tuple[Term, Ratio]] = {}

    def core(self, term: Term) -> Term:
        return normal(tuple(f for f in term if f[:2] not in self.values))

    def are_all_of(self, x: Poly) -> bool:
        return all(f[:2] in self.values for term in x.terms for f in term)

    def form(self, x: Poly) -> Form:
        found: Form = {}
        for term, c in x.terms.items():
            if term not in self._forms:
                powers = (self.values[f[:2]] ** f[2] for f in term if f[:2] in self.values)
                self._forms[term] = self.core(term), math.prod(powers, start=self.one)
            core, value = self._forms[term]
            found[core] = found[core] + value * c if core in found else value * c
        return {core: c for core, c in found.items() if c}

    def poly(self, x: fmpq_mpoly) -> Poly:
        """A polynomial of the ring, in the kernel's terms."""
        pairs = ((zip(self.numbers, powers, strict=False), c) for powers, c in x.terms())
        return Poly((normal(tuple((*y, int(n)) for y, n in term if n)), c) for term, c in pairs)

    def is_positive(self, x: fmpq_mpoly) -> bool:
        """Whether that is evident."""
        return x.is_one() or self.symbols.sign(self.poly(x)) == POSITIVE

    def solve(self, equations: Iterable[Node]) -> None:
        """Eliminates a parameter by each equation, if it can, and by each reciprocal and root."""
        for node, preferred in (*self._definitions(), *((x, None) for x in equations)):
            for earlier in self.eliminations:
                x, scale, count, cofactor = earlier.remainder(node.fact.relation.poly)
                if cofactor.terms:
                    products = [
                        times(node, scale * earlier.slope**count),
                        times(earlier.equation, -cofactor),
                    ]
                    node = nodes.combine(self.symbols, zero(x), products)
            if found := next(self._eliminations(node, preferred), None):
                self._eliminate(found)

    def _definitions(self) -> Iterator[tuple[Node, Number | None]]:
        for number in self.numbers:
            found = self.symbols.application(*number)
            if not found or (kind := found[0].definition.kind) not in ("inverse", "root"):
                continue
            name = "cancels" if kind == "inverse" else "power"
            if self.are_all_of(found[0].argument()) and (node := self.task.fact(found[0], name)):
                yield node, number if kind == "inverse" else None

    def _eliminations(self, node: Node, preferred: Number | None) -> Iterator[Elimination]:
        x, options = node.fact.relation.poly, []
        for number in [preferred] if preferred else self.numbers:
            powers = _powers(x, number)
            least = min([0, *powers])
            if powers and max(powers) - least == 1:
                options.append((_coefficient(x, number, least + 1), number, -least))
        for slope, number, shift in sorted(options, key=lambda option: len(option[0].terms)):
            for side in (-1, 1) if self.symbols.is_non_negative(-slope) else (1, -1):
                if is_positive := shown(self.task, Relation(slope * side, ">")):
                    scale = Poly.factor(*number, shift) * side
                    equation = nodes.combine(self.symbols, zero(x * scale), [times(node, scale)])
                    yield Elimination(number, equation, slope * side, is_positive)

    def _eliminate(self, elimination: Elimination) -> None:
        number, equation, slope, _ = elimination
        rest = _coefficient(equation.fact.relation.poly, number, 0)
        value = -self.form(rest).get((), self.one * 0) / self.form(slope)[()]
        new = [Ratio(x) for x in self.ring.gens()]
        new[self.numbers.index(number)] = value
        self.values = {
            key: substituted(x.top, new) / substituted(x.bottom, new)
            for key, x in self.values.items()
        }
        self.eliminations.append(elimination)
        self._forms.clear()

    def is_faithful(self, equations: int) -> bool:
        """Whether each sample is a real choice of the variables, under this many equations."""
        if any(at for _, at in self.numbers):
            return False
        found = [self.symbols.application(*x) for x in self.numbers if not is_size(x[0])]
        kinds = [x[0].definition.kind if x else None for x in found]
        defined = kinds.count("inverse") + kinds.count("root")
        is_known = defined + kinds.count("variable") == len(kinds)
        return is_known and len(self.eliminations) == defined + equations

    @cached_property
    def samples(self) -> np.ndarray:
        """Rows of values for the variables of the ring, which meet the constraints."""
        rng, signs = np.random.default_rng(0), self.symbols.signs
        constraints = [*self.constraints]
        constraints += [self.values[x] for x, *_ in self.eliminations if signs[x[0]] != ANY]
        found = np.empty((0, self.ring.nvars()))
        for spread in SPREADS:
            draws = np.exp(rng.uniform(-spread, spread, (DRAWS, self.ring.nvars())))
            for k, (symbol, _) in enumerate(self.numbers):
                if is_size(symbol):
                    draws[:, k] += 1
                elif signs[symbol] == ANY:
                    draws[:, k] *= rng.choice([-1, 1], DRAWS)
            draws = self._with_functions(draws)
            for x in constraints:
                draws = draws[evaluated(x.top, draws) * evaluated(x.bottom, draws) >= 0]
            found = np.concatenate([found, draws[: SAMPLES // 2]])
            if len(found) >= SAMPLES * 3 // 4:
                break
        if not len(found):
            raise TacticError
        return found

    def _with_functions(self, draws: np.ndarray) -> np.ndarray:
        """The draws, in which a parameter such as exp(−η) has the value that the others give it."""
        for k, number in enumerate(self.numbers):
            found = self.symbols.application(*number)
            if not found or found[0].definition.kind not in FUNCTIONS:
                continue
            (application, role), definition = found, found[0].definition
            if self.are_all_of(argument := application.argument()):
                x = self.form(argument).get((), self.one * 0)
                with np.errstate(all="ignore"):
                    at = evaluated(x.top, draws) / evaluated(x.bottom, draws)
                    draws[:, k] = guide_to(definition.kind).values(definition, at.shape, [at])[role]
                draws = draws[(abs(draws[:, k]) < EXTREME) & (abs(draws[:, k]) > 1 / EXTREME)]
        return draws


def shown(task: Task, claim: Relation) -> Node | None:
    """A side condition, by a node whose relation is the claim itself."""
    return task.prover.exactly(claim, task.context, task.effort, is_side=True)


def _powers(x: Poly, number: Number) -> list[int]:
    return [sum(f[2] for f in term if f[:2] == number) for term in x.terms]


def _coefficient(x: Poly, number: Number, power: int) -> Poly:
    pairs = zip(x.terms.items(), _powers(x, number), strict=True)
    kept = ((tuple(f for f in term if f[:2] != number), c) for (term, c), n in pairs if n == power)
    return sum((monomial(term) * c for term, c in kept), Poly())


def _chosen(symbols: Symbols, polys: Sequence[Poly]) -> set[Number]:
    """Enough numbers that each core has at most one other, and that alone and to the power 1."""
    found: set[Number] = set()
    products = []
    for term in dict.fromkeys(term for x in polys for term in x.terms):
        numbers = [f for f in term if _may_be_parameter(symbols, f[:2])]
        found.update(f[:2] for f in numbers if f[2] != 1 or len(numbers) < len(term))
        found.update(f[:2] for f in numbers if _is_never_a_value(symbols, f[:2]))
        found.update((sort_of(i), ()) for _, at, _ in term for i in at if i < 0)
        products.append([f[:2] for f in numbers])
    while crowded := [x for x in products if len(set(x) - found) > 1]:
        counts = Counter(number for x in crowded for number in x if number not in found)
        found.add(max(counts, key=lambda x: (counts[x], symbols.signs[x[0]])))
    # A number that is only compared with parameters is one of them.
    for x in polys[1:]:
        others = {f[:2] for term in x.terms for f in term} - found
        if len(others) == 1 and not any(map(has_sum, x.terms)):
            (number,) = others
            in_goal = any(f[:2] == number for term in polys[0].terms for f in term)
            in_forms = any(
                any(map(has_sum, y.terms)) and any(f[:2] == number for t in y.terms for f in t)
                for y in polys
            )
            if _may_be_parameter(symbols, number) and not (in_goal or in_forms):
                found.add(number)
    return found


def _may_be_parameter(symbols: Symbols, number: Number) -> bool:
    if min(number[1], default=0) < 0:
        return False
    found = symbols.application(*number)
    return not (found and is_length(found[0]))


def _is_never_a_value(symbols: Symbols, number: Number) -> bool:
    found = symbols.application(*number)
    return not found or found[0].definition.kind in ("inverse", "root")


def _with_arguments(symbols: Symbols, numbers: set[Number]) -> set[Number]:
    """With the numbers of which they are functions."""
    pending = list(numbers)
    while pending:
        found = symbols.application(*pending.pop())
        if found and found[0].definition.kind in FUNCTIONS:
            inner = {f[:2] for term in found[0].argument().terms for f in term}
            if all(_may_be_parameter(symbols, x) for x in inner):
                pending += inner - numbers
                numbers = numbers | inner
    return numbers
