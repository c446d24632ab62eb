"""A goal in bases of eigenvectors: each function of a matrix becomes Q diag(f(l)) Qᵀ.

A matrix that is itself a function of another, as A + λI and √A are, takes that one's basis.
"""

from collections.abc import Iterator

from otcheck.kernel.proof.symbols import Application, Position, Tensor, delta
from otcheck.kernel.proof.terms import DELTA, Poly, Term, renamed, zero
from otcheck.kernel.proof.theories import spectra
from otcheck.prove.algebra import signs
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications, generic, monomial, reachable
from otcheck.prove.matrices import diagonal_forms, steps
from otcheck.prove.matrices.decompositions import bases_of, entry_of
from otcheck.prove.matrices.folding import any_entry, orthogonality, with_bases
from otcheck.prove.matrices.networks import indices_of
from otcheck.prove.matrices.rewriting import Rewriter, Rule
from otcheck.prove.matrices.transfer import Transfer
from otcheck.prove.tactic import TacticError

MAX_ROUNDS = 12


class Unfolding:
    def __init__(self, task: Task, folding: Rewriter) -> None:
        self.task, self.symbols, self._folding = task, task.symbols, folding
        self.bases: dict[int, Application] = {}
        """The decompositions that remain, by number."""
        self._opaque = with_bases(task, [task.claim.poly])
        """The decompositions whose vectors are in the goal. Unfolding them would undo that."""
        self._transfers: dict[int, Transfer] = {}
        self._contractions: list[Rule] = []
        self._of_bases: list[Rule] = []
        self._rules: list[Rule] = []
        self._seen: set[object] = set()
        self.rewriter = folding.with_rules(())

    def unfolded(self, x: Poly) -> Poly:
        """Adds the rules that x calls for."""
        for _ in range(MAX_ROUNDS):
            y = self.rewriter.reduced(x)
            if not (self._add_symbols(y) or self._add_bases(y) or self._add_transfers(y)):
                return y
        raise TacticError

    def add_basis(self, decomposition: Application) -> None:
        """The heaviest term of its matrix gives way to the decomposition."""
        self._orthogonal(decomposition)
        self.bases[decomposition.number] = decomposition
        if product := steps.fact(self.task, decomposition, "product"):
            Q = steps.symbol(*bases_of(decomposition).left.entries)
            if rule := self._folding.introducing(self._folding.reduced_node(product), Q):
                self._of_bases = sorted([*self._of_bases, rule], key=lambda x: -len(x.lead))
        self._renew()

    def columns(self, term: Term) -> dict[int, tuple[Position, int]]:
        """By its first index, each summed position along a spectrum, with its decomposition."""
        found = {}
        for x, _, (symbol, at, _) in applications(self.symbols, Poly([(term, 1)])):
            if x.definition.kind in steps.SCALAR_KINDS and at:
                for k, eigen in self._within(x):
                    found[k[0]] = k, eigen
            elif x.definition.kind in ("eigen", "svd") and steps.is_general(x):
                k = self.symbols.position(symbol, at)[-1]
                found[k[0]] = k, x.number
        return {i: x for i, x in found.items() if i < 0}

    def _within(self, function: Application) -> Iterator[tuple[Position, int]]:
        """The eigenvalues of which a number is a function."""
        free = generic(function)
        names = dict(zip(free.at, function.at, strict=True))
        for x, _, (symbol, at, _) in applications(self.symbols, free.argument()):
            found: list[tuple[Position, int]] = []
            if x.definition.kind in steps.SCALAR_KINDS:
                found = list(self._within(x))
            elif x.definition.kind in ("eigen", "svd") and steps.is_general(x):
                found = [(self.symbols.position(symbol, at)[-1], x.number)]
            yield from ((tuple(names[i] for i in k), n) for k, n in found if {*k} <= names.keys())

    def _renew(self) -> None:
        rules = [*self._contractions, *self._of_bases, *self._rules]
        self.rewriter = self._folding.with_rules(rules)

    def _is_new(self, *key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _orthogonal(self, decomposition: Application) -> None:
        if self._is_new("orthogonal", decomposition.number):
            equations = orthogonality(self.task, decomposition)
            self._contractions += [
                self._folding.replacing(x, steps.symbol(y)) for x, y in equations
            ]
            self._renew()

    def _contraction(self) -> Rewriter:
        return self._folding.with_rules(self._contractions)

    def _add_symbols(self, x: Poly) -> bool:
        count = len(self._rules) + len(self._contractions)
        for application, role, (symbol, _, power) in applications(self.symbols, x):
            if self._is_new("symbol", symbol, power < 0):
                anywhere = generic(application)
                if node := diagonal_forms.of_symbol(self.task, anywhere, role, power < 0):
                    lead = steps.lone_term(node, symbol)
                    self._rules.append(Rule(self._folding.symmetries, node, lead))
                if application.definition.kind == "eigen" and steps.is_general(application):
                    self._orthogonal(anywhere)
        self._renew()
        return len(self._rules) + len(self._contractions) > count

    def _add_bases(self, x: Poly) -> bool:
        """The decompositions that x sums over, the earliest first."""
        summed = {number for term in x.terms for _, number in self.columns(term).values()}
        summed -= {*self.bases, *self._transfers, *self._opaque}
        for found in steps.matrix_symbols(self.task, x):
            if found.number in summed and self._is_new("classified", found.number):
                self._orthogonal(found)
                if not self._relate(found) and found.definition.kind == "eigen":
                    self.add_basis(found)
                return True
        return False

    def _relate(self, decomposition: Application) -> bool:
        """Whether its matrix is diagonal in another basis. If not, nothing is changed."""
        if decomposition.at:
            return False
        before = {name: x.copy() for name, x in vars(self).items() if type(x) in (dict, list, set)}
        A, rewriter = decomposition.arguments[0], self.rewriter
        if (eigen := self._sole_matrix(A)) and eigen.number not in (
            *self.bases,
            decomposition.number,
        ):
            self.add_basis(eigen)
        if transfer := self._transfer(decomposition):
            self._transfers[decomposition.number] = transfer
            return True
        vars(self).update(before, rewriter=rewriter)
        return False

    def _sole_matrix(self, A: Tensor) -> Application | None:
        """The decomposition of the only array among the variables in A, if that is symmetric."""
        inside = reachable(self.symbols, *map(self._folding.reduced, A.entries))
        found = [x for x in inside if x.definition.kind == "variable"]
        arrays = [spectra.array(x) for x in found if x.roles()["value"].axes]
        if len(arrays) != 1 or arrays[0].axes != A.axes:
            return None
        is_symmetric = steps.symbol(arrays[0].entries[0]) in self._folding.symmetries.by_symbol
        eigen = spectra.eigen(self.symbols, arrays[0])
        return eigen if is_symmetric and eigen.number not in self._opaque else None

    def _transfer(self, decomposition: Application) -> Transfer | None:
        symbols, A = self.symbols, decomposition.arguments[0]
        ((i, j, k, n),) = symbols.over(*A.axes, *A.axes)
        entry = self.unfolded(self._folding.reduced(A(i, j)))
        if (base := self._basis_of(entry, {*i, *j}, decomposition)) is None:
            return None
        Q, (U, W) = spectra.array(base, "basis"), bases_of(decomposition)
        g = self.rewriter.reduced((Q(i, n) * entry * Q(j, n)).total(i + j))
        diagonal = spectra.composed(symbols, Q, Tensor(A.axes[:1], n, (g,)), Q)
        first, second = (
            entry_of(self.task, decomposition, i, j),
            self.equation(A(i, j) - diagonal(i, j)),
        )
        if not (first and second) or with_bases(self.task, [g]):
            return None
        # Their difference, between a vector of each decomposition.
        both, m = (
            signs.total(self.task, [times(second), times(first, -1)]),
            decomposition("value", k),
        )
        products, degree = [times(both, W(i, k) * Q(j, n), i + j)], 1
        if decomposition.definition.kind == "svd":
            weight = U(i, k) * Q(j, n) * m + Q(i, n) * W(j, k) * g
            products, degree = [times(both, weight, i + j)], 2
        claim = zero((W(i, k) * Q(i, n)).total(i) * (m**degree - g**degree))
        link = self._contraction().derived(claim, *products)
        return Transfer(W, k, m, Q, n, g, link, degree) if link else None

    def _basis_of(self, entry: Poly, own: set[int], default: Application) -> Application | None:
        """The one basis that carries the indices of an unfolded entry. Any serves for cI."""
        carriers = {f[0] for t in entry.terms for f in t if own & {*f[1]} and f[0] != DELTA}
        options = self.bases.values() if carriers else [default]
        for base in (x for x in options if x.definition.kind == "eigen" and not x.at):
            if carriers <= {steps.symbol(any_entry(base, "basis"))}:
                return base
        return None

    def equation(self, x: Poly) -> Node | None:
        """x = 0, by folding and then unfolding."""
        folded = self._folding.reduced(x)
        node = self.rewriter.derived(zero(folded))
        return node and self._folding.derived(zero(x), times(node))

    def _add_transfers(self, x: Poly) -> bool:
        count = len(self._rules)
        for term in x.terms:
            for k, number in self.columns(term).values():
                if transfer := self._transfers.get(number):
                    self._add_transfer(transfer, term, k)
        self._renew()
        return len(self._rules) > count

    def _add_transfer(self, transfer: Transfer, term: Term, k: Position) -> None:
        """The rule for Σₖ f(mₖ), or for W diag(f(m)) Wᵀ, whichever the term has."""
        symbols, W, Q = self.symbols, transfer.W, transfer.Q
        factors = [f for f in term if k[0] in f[1]]
        weights = [f for f in factors if f[0] != steps.symbol(W.entries[0])]
        if not indices_of(weights) <= {*k}:
            return
        f, is_trace = (
            monomial(renamed(weights, dict(zip(k, transfer.k, strict=True)))),
            weights == factors,
        )
        if not self._is_new("transfer", f, is_trace):
            return
        ((i, j),) = symbols.over(*W.axes)
        image, node = transfer.of(self.task, f, i, j)
        old = (W(i, transfer.k) * f * W(j, transfer.k)).total(transfer.k)
        new = (Q(i, transfer.n) * image * Q(j, transfer.n)).total(transfer.n)
        product = times(node)
        if is_trace:
            old, new, product = (
                f.total(transfer.k),
                image.total(transfer.n),
                times(node, delta(i, j), i + j),
            )
        if old.terms and (equation := self._contraction().derived(zero(old - new), product)):
            self._rules.insert(0, Rule(self._folding.symmetries, equation, *old.terms))
