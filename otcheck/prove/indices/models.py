"""A few small instances in floats, which tell the search what not to try.

A goal that is false in one of them has no proof. Where a goal holds with equality, so does every
inequality in its proof. NaN stands for a value that floats do not know, and rules nothing out.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from otcheck.errors import InputError
from otcheck.kernel.meaning.atoms.matrices import DECOMPOSITION, OfMatrix, OfSquare
from otcheck.kernel.meaning.sizes import evaluated, is_formula
from otcheck.kernel.proof.goals import Hypothesis, Setting, described
from otcheck.kernel.proof.naming import SIGN, is_size, sort_of, sorts_of
from otcheck.kernel.proof.symbols import ANY, Application, Axis, Definition, Symbols, Tensor
from otcheck.kernel.proof.terms import DELTA, DRAW, Factor, Poly, Relation, Term
from otcheck.kernel.proof.theories.samples import Samples
from otcheck.kernel.proof.work import spend
from otcheck.prove.indices.reading import applications
from otcheck.prove.theories import guide_to
from otcheck.prove.theories.guide import Arrays
from otcheck.prove.theories.samples import draws
from otcheck.search import proposals
from otcheck.search.program import FloatProgram

COUNT, SIZE, MAX_NUMBERS = 48, 3, 200_000
OF_SYMMETRIC_MATRICES = frozenset({"eigvalsh", "sqrtm", "logm", "expm"})
DEFINITE = slice(-20, -4, 2)
"""The models in which each square array is definite, in a statement with one of those atoms."""
EXACT, CLEAR = 1e-13, 1e-6
"""As shares of the size of the terms: what counts as 0, and what as certainly not."""


class _Lengths(dict[int, int]):
    """By sort. Ranges of tuples are made as the proof goes on."""

    def __init__(self, symbols: Symbols, lengths: dict[int, int]) -> None:
        super().__init__(lengths)
        self._symbols = symbols

    def __missing__(self, sort: int) -> int:
        (count,), (points,) = self._symbols.parts((sort,))
        return self[points] ** self[count]


class Models:
    def __init__(self, setting: Setting) -> None:
        self.symbols = setting.symbols
        # Tuples multiply quickly.
        atoms = {step.atom.name for step in setting.statement.steps}
        size = SIZE if atoms.isdisjoint(Samples().atoms()) else SIZE - 1
        lengths = {
            n: x if isinstance(x, int) else n if isinstance(n, int) else size
            for n, x in setting.sizes.items()
        }
        lengths |= {n: max(evaluated(n, lengths), 1) for n in lengths if is_formula(n)}
        sorts = {x[0]: lengths[n] for n, x in setting.sizes.items() if isinstance(x, tuple)}
        self.lengths = _Lengths(self.symbols, sorts | {SIGN: 2})
        self.variables: dict[str, np.ndarray] = {}
        self._roles: dict[int, Arrays] = {}
        self._tables: dict[int, np.ndarray] = {}
        self._powers: dict[Factor, np.ndarray] = {}
        """With sorts in the place of indices."""
        self._terms: dict[tuple[Term, tuple[int, ...]], np.ndarray] = {}
        self._admitted: dict[tuple[frozenset[Hypothesis], tuple[int, ...]], np.ndarray] = {}
        self._refuted: dict[tuple[Relation, frozenset[Hypothesis]], bool] = {}
        try:
            program = FloatProgram(
                setting.statement, {n: lengths[n] for n in setting.statement.sizes}
            )
        except InputError:
            return
        # A decomposition counts as many operations, of which the models hold only the results.
        has_matrices = any(isinstance(x, OfSquare | OfMatrix) for x in program.atoms)
        if program.work * COUNT <= MAX_NUMBERS * (DECOMPOSITION if has_matrices else 1):
            rng = np.random.default_rng(0)
            batches = proposals.corners(program, rng, COUNT - 8), proposals.typical(program, rng, 8)
            self.variables = {n: np.concatenate([x[n] for x in batches]) for n in batches[0]}
            self._vary(program)
            if not atoms.isdisjoint(OF_SYMMETRIC_MATRICES):
                self._make_definite(program, rng)

    def _vary(self, program: FloatProgram) -> None:
        """Many inequalities are sharp where variables agree, and false beyond their bounds."""
        for names in program.families:
            for k in range(9):
                first = self.variables[names[k % len(names)]]
                for name in names if k < 3 else [names[(k + 1 + k // 6) % len(names)]]:
                    self.variables[name][-12 + k] = first[-12 + k]
        for name, domain in program.free.items():
            for rule in (rule for rule in described(domain).constraints if rule.name == "upper"):
                self.variables[name][:8] *= 3
                # In the first model each entry is beyond its bound, and a number in the second too.
                self.variables[name][: 1 if domain.shape else 2] = 3 * float(rule.constant)

    def _make_definite(self, program: FloatProgram, rng: np.random.Generator) -> None:
        """No random matrix meets the assumption that it is symmetric, so some are made to."""
        for name, domain in program.free.items():
            x = self.variables[name]
            if described(domain).name == "Real" and x.ndim == 3 and x.shape[1] == x.shape[2]:
                factors = rng.normal(size=x[DEFINITE].shape) / 2
                squares = factors @ factors.mT + np.eye(x.shape[1]) / 4
                x[DEFINITE] = (squares + squares.mT) / 2

    def refutes(self, claim: Relation, hypotheses: frozenset[Hypothesis]) -> bool:
        if (found := self._refuted.get((claim, hypotheses))) is None:
            found = self._refuted[claim, hypotheses] = self._refutes(claim, hypotheses)
        return found

    def _refutes(self, claim: Relation, hypotheses: frozenset[Hypothesis]) -> bool:
        if (found := self._at(claim.poly, hypotheses)) is None:
            return False
        order, value, bulk, admitted = found
        excess = np.abs(value) if claim.kind == "==" else -value
        is_wrong = (excess > CLEAR * (bulk + 1e-2)) & (claim.kind != "!=")
        if claim.kind in (">", "!=") and (is_zero := value == 0).any():
            # A tiny y makes y + 1 - 1 vanish in floats alone, and likewise a quotient or a power.
            kinds = {x.definition.kind for x, _, _ in applications(self.symbols, claim.poly)}
            is_rounded = not kinds.isdisjoint(("inverse", "exp"))
            least = math.inf if is_rounded else EXACT * bulk
            for term in claim.poly.terms:
                part = np.abs(self.term(term, order))
                is_zero &= (part == 0) | (part > least)
            is_wrong |= is_zero
        return bool((is_wrong & admitted).any())

    def sharpness(self, goal: Poly, hypotheses: frozenset[Hypothesis]) -> "Sharpness | None":
        if (found := self._at(goal, hypotheses)) is None:
            return None
        order, value, bulk, admitted = found
        cells = (np.abs(value) <= EXACT * bulk) & admitted
        return Sharpness(self, order, cells) if cells.any() else None

    def _at(
        self, x: Poly, hypotheses: frozenset[Hypothesis]
    ) -> tuple[tuple[int, ...], np.ndarray, np.ndarray, np.ndarray] | None:
        """The order of the indices, what `evaluate` gives, and where the hypotheses hold."""
        order = tuple(sorted(x.free.union(*[h.fixed for h in hypotheses])))
        if not self.variables or math.prod(self._shape(order)) > MAX_NUMBERS:
            return None
        if (hypotheses, order) not in self._admitted:
            met = [self._meets(hypothesis, order) for hypothesis in hypotheses]
            self._admitted[hypotheses, order] = np.ones(self._shape(order), bool) & math.prod(
                met, start=np.True_
            )
        return order, *self.evaluate(x, order), self._admitted[hypotheses, order]

    def _meets(self, hypothesis: Hypothesis, order: tuple[int, ...]) -> np.ndarray:
        (x, kind), fixed = hypothesis
        kept, others = tuple(i for i in order if i in fixed), tuple(sorted(x.free - fixed))
        value, bulk = self.evaluate(x, kept + others)
        size = np.abs(value) if kind == "!=" else -np.abs(value) if kind == "==" else value
        met = size > CLEAR * (bulk + 1e-2) if kind in (">", "!=") else size >= -EXACT * bulk
        met = (
            np.broadcast_to(met, self._shape(kept + others)).reshape(*self._shape(kept), -1).all(-1)
        )
        return met.reshape(COUNT, *(self.lengths[sort_of(i)] if i in fixed else 1 for i in order))

    def _shape(self, order: Iterable[int]) -> tuple[int, ...]:
        return (COUNT, *[self.lengths[sort_of(i)] for i in order])

    def evaluate(self, x: Poly, order: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """By model and by the value of each of these indices: x, and the size of its terms."""
        value, bulk = np.zeros((2, *self._shape(order)))
        spend(len(x.terms) * (2 + value.size // 1000))
        with np.errstate(all="ignore"):
            for term, c in x.terms.items():
                part = float(c) * self.term(term, order)
                value += part
                bulk += np.abs(part)
        return value, bulk

    def term(self, term: Term, order: tuple[int, ...]) -> np.ndarray:
        """By model and by each of these indices, with the length 1 along those that it lacks."""
        if (found := self._terms.get((term, order))) is None:
            names = {i: n for n, i in enumerate({i: None for f in term for i in f[1]}, 1)}
            count = math.prod(self._shape(names))
            if count <= MAX_NUMBERS and all(i < 0 or i in order for i in names):
                spend(4 * len(term) + len(term) * count // 1000)
                operands: list[Any] = [] if term else [np.ones(COUNT), [0]]
                for symbol, at, power in term:
                    operands += self._power(symbol, at, power), [0, *map(names.get, at)]
                value = np.einsum(*operands, [0, *[names[i] for i in order if i in names]])
                lengths = [self.lengths[sort_of(i)] if i in names else 1 for i in order]
            else:
                value, lengths = np.full(COUNT, np.nan), [1] * len(order)
            found = self._terms[term, order] = value.reshape(COUNT, *lengths)
        return found

    def _power(self, symbol: int, at: tuple[int, ...], power: int) -> np.ndarray:
        if (found := self._powers.get(key := (symbol, sorts_of(at), power))) is None:
            with np.errstate(all="ignore"):
                found = self._powers[key] = self._table(symbol, at) ** power
        return found

    def _table(self, symbol: int, at: tuple[int, ...]) -> np.ndarray:
        if is_size(symbol):
            return np.full(COUNT, float(self.lengths[symbol]))
        if symbol in (DELTA, DRAW):
            shape = self._shape(at)
            return np.broadcast_to(
                np.eye(shape[1]) if symbol == DELTA else draws(*shape[2:]), shape
            )
        if symbol not in self._tables:
            number, role, fixed = self.symbols.meaning(symbol)
            definition = self.symbols.definitions[number]
            if number not in self._roles:
                with np.errstate(all="ignore"):
                    self._roles[number] = self._define(definition)
            application = Application(self.symbols, number, definition.parameters)
            axes, supply = application.roles()[role].axes, iter(fixed)
            table = self._roles[number].get(role, np.nan)
            table = np.broadcast_to(table, self._shape(definition.parameters) + self._lengths(axes))
            table = table[
                (..., *(next(supply) if isinstance(x, int) else slice(None) for x in axes))
            ]
            sorts = (sort for x in axes if isinstance(x, tuple) for sort in x)
            self._tables[symbol] = table.reshape(self._shape((*definition.parameters, *sorts)))
        return self._tables[symbol]

    def _lengths(self, axes: Sequence[Axis]) -> tuple[int, ...]:
        return tuple(x if isinstance(x, int) else math.prod(self._shape(x)[1:]) for x in axes)

    def _array(self, x: Tensor, parameters: tuple[int, ...]) -> np.ndarray:
        """By model, parameter and axis. What may be 0 but for rounding is unknown."""
        pairs = (self.evaluate(entry, parameters + x.own) for entry in x.entries)
        entries = [np.where((0 < abs(v)) & (abs(v) < 1e-11 * bulk), np.nan, v) for v, bulk in pairs]
        written, ranges = (
            [k for k, a in enumerate(x.axes) if isinstance(a, int) is w] for w in (True, False)
        )
        lengths, lead = self._lengths(x.axes), self._shape(parameters)
        table = np.stack(entries, -1).reshape(*lead, *(lengths[k] for k in ranges + written))
        return table.transpose(
            *range(len(lead)), *(len(lead) + np.argsort(ranges + written)).astype(int)
        )

    def _define(self, definition: Definition) -> Arrays:
        if definition.kind == "variable":
            axes = self.symbols.variables[definition.data].axes
            return {"value": self.variables[definition.data].reshape(COUNT, *self._lengths(axes))}
        arguments = [self._array(x, definition.parameters) for x in definition.arguments]
        if (
            definition.kind == "log"
            and self.symbols.sign(definition.arguments[0].entries[0]) == ANY
        ):
            # 1 - x / (x + y) is 0 in floats alone for a tiny y, and its logarithm is far from 0.
            arguments = [np.where(x == 0, np.nan, x) for x in arguments]
        lead = self._shape(definition.parameters)
        return guide_to(definition.kind).values(definition, lead, arguments)


class Sharpness:
    """The places at which a goal holds with equality."""

    def __init__(self, models: Models, order: tuple[int, ...], cells: np.ndarray) -> None:
        self.models, self.order, self.cells = models, order, cells
        self._terms: dict[Term, np.ndarray] = {}
        self._spread = np.empty(cells.shape)
        """Room for a term's values along every index, also those that it lacks."""

    def is_wasteful(self, x: Poly) -> bool:
        """Whether this product is clearly positive at one of them."""
        table = np.array([self._at_cells(term) for term in x.terms])
        weights = np.array([float(c) for c in x.terms.values()])
        with np.errstate(all="ignore"):
            return bool((weights @ table > 1e-4 * (abs(weights) @ abs(table)) + 1e-5).any())

    def _at_cells(self, term: Term) -> np.ndarray:
        if (found := self._terms.get(term)) is None:
            self._spread[...] = self.models.term(term, self.order)
            found = self._terms[term] = self._spread[self.cells]
        return found
