"""Derivations that name singular vectors and eigenvectors, which no statement can read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

from flint import fmpq

from otcheck.kernel.proof.rules import Product
from otcheck.kernel.proof.symbols import Application, Axis, Position, Tensor, delta, indices
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.kernel.proof.theories import spectra
from otcheck.kernel.proof.theories.spectra import array
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Node
from otcheck.prove.indices.script import ProofScript


class Singular(NamedTuple):
    """M = U diag(s) Vᵀ."""

    of: Application
    U: Tensor
    s: Tensor
    V: Tensor
    product: Node
    orthogonal: list[Node]


class Spectral(NamedTuple):
    """A = Q diag(r²) Qᵀ, and its root S = Q diag(r) Qᵀ."""

    of: Application
    Q: Tensor
    r: Tensor
    S: Tensor
    product: Node
    root: Node
    orthogonal: list[Node]


@dataclass(frozen=True)
class Algebra:
    """Matrix algebra within a script. Each step follows from the steps that are given alone."""

    script: ProofScript

    def product(self, *factors: Tensor) -> Tensor:
        return reduce(partial(spectra.times, self.script.symbols), factors)

    def applied(self, A: Tensor, x: Tensor) -> Tensor:
        symbols = self.script.symbols
        return symbols.tensor(A.axes[:1], lambda i: symbols.total(x.axes, lambda j: A(i, j) * x(j)))

    def transpose(self, A: Tensor) -> Tensor:
        return spectra.transposed(self.script.symbols, A)

    def sum(self, A: Tensor, B: Tensor, sign: int = 1) -> Tensor:
        return self.script.symbols.map(lambda a, b: a + b * sign, A, B)

    def inner(self, A: Tensor, B: Tensor) -> Poly:
        return self.script.symbols.total(A.axes, lambda *at: A(*at) * B(*at))

    def diagonal(self, x: Tensor) -> Tensor:
        return self.script.symbols.tensor(x.axes * 2, lambda i, j: delta(i, j) * x(i))

    def identity(self, like: Tensor) -> Tensor:
        return self.script.symbols.tensor(like.axes[-1:] * 2, delta)

    def flat(self, axes: Sequence[Axis], entry: Callable[..., Poly]) -> Tensor:
        """An array along these ranges, as one vector."""
        symbols = self.script.symbols
        return symbols.tensor([indices(axes)], lambda at: entry(*symbols.with_indices(axes, at)))

    def zero(self, x: Poly, *steps: Node) -> Node:
        return self.script.follows(x, *steps, kind="==")

    def equal(self, A: Tensor, B: Tensor, *steps: Node) -> Node:
        at = self.script.indices(*A.axes)
        return self.zero(A(*at) - B(*at), *steps)

    def shown(self, A: Tensor, B: Tensor) -> Node:
        """That two arrays are equal, from the script's context."""
        at = self.script.indices(*A.axes)
        return self.script.show(A(*at) - B(*at), "==")

    def squares(self, A: Tensor, weights: Tensor | None = None) -> Node:
        """The sum of the squares of the entries is not negative, with weights on the last axis."""
        script, at = self.script, self.script.indices(*A.axes)
        square = script.rule("square", A(*at), False)
        return script.times(square, weights(at[-1]) if weights else 1, *at)

    def orthonormal(self, W: Tensor, *steps: Node) -> list[Node]:
        """WᵀW = I, and WWᵀ = I."""
        pairs = (self.transpose(W), W), (W, self.transpose(W))
        return [self.equal(self.product(*pair), self.identity(W), *steps) for pair in pairs]

    def singular(self, M: Tensor) -> Singular:
        fact, of = self.script.fact, self.script.symbols.define("svd", None, M)
        U, s, V = (array(of, role) for role in ("left", "value", "right"))
        return Singular(
            of, U, s, V, fact(of, "product"), [fact(of, "orthogonal", k) for k in range(4)]
        )

    def spectral(self, A: Tensor) -> Spectral:
        """Of a matrix that the script knows to be symmetric and semidefinite."""
        fact, symbols = self.script.fact, self.script.symbols
        of, root = spectra.eigen(symbols, A), symbols.define("sqrtm", None, A)
        Q, r = array(of, "basis"), array(of, "root")
        squared = spectra.composed(symbols, Q, symbols.map(lambda x: x * x, r), Q)
        product = self.equal(A, squared, fact(of, "product"), fact(of, "root"))
        orthogonal = [fact(of, "orthogonal", k) for k in range(2)]
        return Spectral(of, Q, r, array(root), product, fact(root, "spectral"), orthogonal)

    def rotation(self, M: Tensor) -> tuple[Tensor, list[Node], Node]:
        """W = UVᵀ, that it is orthogonal, and that <W, M> is the sum of the singular values."""
        svd = self.singular(M)
        W = self.product(svd.U, self.transpose(svd.V))
        gap = self.inner(W, M) - self.script.symbols.sum(svd.s)
        return W, self.orthonormal(W, *svd.orthogonal), self.zero(gap, svd.product, *svd.orthogonal)

    def semidefinite(self, F: Tensor, w: Tensor | None = None) -> tuple[Tensor, "Algebra"]:
        """Fᵀ diag(w) F, and this algebra knowing that it is semidefinite."""
        script, weighted = self.script, self.product(self.diagonal(w), F) if w else F
        A = self.product(self.transpose(F), weighted)
        of, (k,) = spectra.eigen(script.symbols, A), script.indices(A.axes[0])
        Q, facts = array(of, "basis"), (script.fact(of, x) for x in ("product", "orthogonal"))
        quotient = self.zero(of("value", k) - self.product(self.transpose(Q), A, Q)(k, k), *facts)
        image = script.symbols.tensor(F.axes[:1], lambda i: self.product(F, Q)(i, k))
        sign = script.follows(of("value", k), quotient, self.squares(image, w))
        return A, Algebra(script.knowing(sign))

    def anything(self, claim: Relation, positive: Node, opposite: Node) -> Node:
        """A claim from x > 0 and from -x >= 0, since 0 times it holds and 0 is then positive."""
        products = [nodes.times(positive), nodes.times(opposite)]
        absurd = nodes.combine(self.script.symbols, Relation(Poly(), ">"), products)
        script = self.script.knowing(absurd)
        return script.rule("divide", claim, Poly())

    def both(self, first: Node, second: Node, *summed: Position) -> Node:
        """The product of two inequalities, summed over some indices."""
        x, over = first.fact.relation.poly * second.fact.relation.poly, indices(summed)
        product = Product(fmpq(1), Poly.of(1), [(first, {}), (second, {})], over)
        return nodes.combine(self.script.symbols, Relation(x.total(over)), [product])
