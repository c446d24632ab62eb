"""A goal and its context as quadratic forms, and the equations on multipliers and Gram matrices."""

from collections.abc import Iterable, Iterator
from itertools import count

from otcheck.kernel.proof.naming import is_size
from otcheck.kernel.proof.symbols import ANY, NON_NEGATIVE, POSITIVE
from otcheck.kernel.proof.terms import Poly, Term
from otcheck.prove.indices.nodes import Node
from otcheck.prove.indices.prover import Task
from otcheck.prove.squares import columns
from otcheck.prove.squares.choice import Chooser
from otcheck.prove.squares.derivation import Derivation
from otcheck.prove.squares.equations import Equations, Multiple, has_sum
from otcheck.prove.squares.parameters import Form, Parameters
from otcheck.prove.squares.pencil import CONSTANT, Affine, Matrix, Pencil
from otcheck.prove.squares.vectors import Block, Reader
from otcheck.prove.squares.weights import Weights
from otcheck.prove.tactic import TacticError

MAX_COLUMNS, MAX_CORES, MAX_UNKNOWNS = 90, 150, 120


class Problem:
    """goal = Σ multiplier · column + Σ ⟨Gram matrix, inner products of a block⟩, core by core."""

    def __init__(
        self, task: Task, equations: Equations | None = None, others: Iterable[Poly] = ()
    ) -> None:
        """The `others` have further parameters, which a subclass's inner products bring in."""
        self.task, self.equations, self.weights = task, equations or Equations(task), Weights(task)
        assumed = list(columns.assumptions(task, self.equations))
        polys = [
            self.equations.simplified(x) for x in (task.claim.poly, *(y.value for y in assumed))
        ]
        self.parameters = parameters = Parameters(task, [*polys, *others])
        if parameters.are_all_of(polys[0]) and polys[0] == task.claim.poly and task.is_side:
            raise TacticError
        is_scalar = [parameters.are_all_of(x) for x in polys[1:]]
        scalar = [x for x, flag in zip(assumed, is_scalar, strict=True) if flag]
        assumed = [x for x, flag in zip(assumed, is_scalar, strict=True) if not flag]
        parameters.solve(_equations_among(parameters, scalar))
        self.goal = parameters.form(polys[0])
        for x in (*scalar, *assumed):
            if not _is_equation(x):
                self._constrain(self.form(x.value))
        self.columns: list[tuple[Multiple, Form]] = []
        self._values: set[Poly] = set()
        self._add(assumed)
        self._add(columns.summed(self.equations, parameters, self.weights, list(self.goal)))
        self._add(columns.summed(self.equations, parameters, self.weights, self.cores))
        roots = columns.lengths(task, polys)
        self._add(columns.times_lengths(parameters, assumed, roots))
        lengths = columns.as_lengths(task, self.weights, roots)
        self._add(columns.cauchy_schwarz(task, lengths))
        if all(len(core) < 2 and not has_sum(core) for core in self.goal):
            self._add(columns.triangles(task, lengths))
        self._add(columns.lagrange(task, self.weights, list(self.goal)))
        if len(self.cores) > MAX_CORES:
            raise TacticError
        self.blocks = self._blocks()
        numbers = count(len(self.columns))
        self.matrices = [_numbered(block, numbers) for block in self.blocks]
        self.size = next(numbers)
        self.is_false = False
        """Whether `solutions` has found that the inner products of some vectors break the goal."""
        self._equations = sum(map(_is_equation, scalar))

    def _blocks(self) -> list[Block]:
        return Reader(self.weights, self.cores, self.form).blocks()

    def form(self, x: Poly) -> Form:
        return self.parameters.form(self.equations.simplified(x))

    @property
    def cores(self) -> list[Term]:
        return list(
            dict.fromkeys(core for x in (self.goal, *(y for _, y in self.columns)) for core in x)
        )

    def _constrain(self, x: Form) -> None:
        """An assumption on the parameters alone, or one that bounds squares by them."""
        symbols, parameters = self.task.symbols, self.parameters
        for core, c in x.items():
            sign = min(symbols.sign(parameters.poly(y)) for y in (-c.top, c.bottom))
            if core and min(sign, symbols.term_sign(core)) < NON_NEGATIVE:
                return
        if () in x:
            parameters.constraints.append(x[()])

    def _add(self, multiples: Iterable[Multiple]) -> None:
        for x in multiples:
            if len(self.columns) == MAX_COLUMNS:
                return
            if (value := x.value) not in self._values:
                self._values.add(value)
                if form := self.form(value):
                    self.columns.append((x, form))

    def _pencil(self) -> Pencil | None:
        equations: dict[Term, Affine] = {core: {CONSTANT: -c} for core, c in self.goal.items()}
        for k, (_, form) in enumerate(self.columns):
            for core, c in form.items():
                equations.setdefault(core, {})[k] = c
        for block, matrix in zip(self.blocks, self.matrices, strict=True):
            for (a, b), form in block.products.items():
                for core, c in form.items():
                    equations.setdefault(core, {})[matrix[a][b]] = c if a == b else c * 2
        signed = [[[k]] for k, (x, _) in enumerate(self.columns) if not _is_equation(x)]
        whole = Pencil([{k: self.parameters.one} for k in range(self.size)], signed + self.matrices)
        return whole.restricted(sorted(equations.values(), key=len, reverse=True))

    def solutions(self) -> Iterator[Pencil]:
        """Different choices of all the unknowns, which hold at the samples of the parameters."""
        strict = list(self._strict()) if self.task.claim.kind == ">" else []
        if self.task.claim.kind == ">" and not strict:
            return
        pencil, seen = self._pencil(), set()
        if pencil is None or len(pencil.unknowns) > MAX_UNKNOWNS:
            return
        chooser = Chooser(pencil, self.parameters, self.task.budget, strict)
        for member in chooser.members():
            if (key := repr(member.entries)) not in seen:
                seen.add(key)
                yield member
        self.is_false = chooser.is_infeasible and self._is_complete()

    def _strict(self) -> Iterator[int]:
        """The unknowns that multiply something positive."""
        for k, (x, _) in enumerate(self.columns):
            if all(fact.relation.kind == ">" for fact, _ in x.factors):
                yield k
        for block, matrix in zip(self.blocks, self.matrices, strict=True):
            for a, u in enumerate(block.vectors):
                if self.task.symbols.sign(block.space.inner(u, u)) == POSITIVE:
                    yield matrix[a][a]

    def _is_complete(self) -> bool:
        """Whether all that is known is linear in plain inner products of unconstrained vectors.

        Any semidefinite matrix is then their Gram matrix at some size, so by duality a goal
        without multipliers is false there. A bound on the size is of no use to any other tactic.
        """
        task, parameters = self.task, self.parameters
        for fact in task.context.facts:
            x, kind = fact.relation
            is_scalar = parameters.are_all_of(x)
            if fact.loose or fact in self.equations.replaced:
                return False
            if not is_scalar and kind in (">", "!="):
                return False
            if is_scalar and _has_size(x) and not all(is_size(f[0]) for t in x.terms for f in t):
                return False
        polys = [task.claim.poly, *(x.value for x, _ in self.columns)]
        if any(map(_has_size, polys)) or len(self.columns) == MAX_COLUMNS:
            return False
        return parameters.is_faithful(self._equations) and all(map(self._is_plain, self.cores))

    def _is_plain(self, core: Term) -> bool:
        """Whether it is 1, a variable, or the inner product of two variables without a sign."""
        symbols = self.task.symbols
        found = [symbols.application(symbol, at) for symbol, at, _ in core]
        if not all(x and x[0].definition.kind == "variable" for x in found):
            return False
        places, degree = {at for _, at, _ in core}, sum(n for _, _, n in core)
        if places <= {()}:
            return degree <= 1
        is_free = all(symbols.signs[symbol] == ANY for symbol, _, _ in core)
        return is_free and degree == 2 and len(places) == 1 == len(core[0][1]) and has_sum(core)

    def derived(self, solution: Pencil) -> Node | None:
        """Raises TacticError if a sign or a side condition is not shown."""
        derivation = Derivation(self.parameters, self.equations, self.weights)
        nothing = self.parameters.one * 0
        values = [x.get(CONSTANT, nothing) for x in solution.entries]
        weighted = [(values[k], x) for k, (x, _) in enumerate(self.columns) if values[k]]
        for block, matrix in zip(self.blocks, self.matrices, strict=True):
            weighted += derivation.squares(block, [[values[k] for k in row] for row in matrix])
        return derivation.node(weighted)


def _has_size(x: Poly) -> bool:
    return any(is_size(f[0]) for term in x.terms for f in term)


def _is_equation(x: Multiple) -> bool:
    return any(fact.relation.kind == "==" for fact, _ in x.factors)


def _equations_among(parameters: Parameters, facts: Iterable[Multiple]) -> Iterator[Node]:
    for x in filter(_is_equation, facts):
        ((fact, names),) = x.factors
        if not names and parameters.are_all_of(fact.relation.poly) and (node := fact.established()):
            yield node


def _numbered(block: Block, numbers: Iterator[int]) -> Matrix:
    upper, size = {place: next(numbers) for place in block.products}, range(len(block.vectors))
    return [[upper[min(a, b), max(a, b)] for b in size] for a in size]
