"""A function of a matrix does not depend on the basis of eigenvectors in which it is taken.

If W diag(m) Wᵀ = Q diag(g) Qᵀ, then G = WᵀQ has Gₖₙ (mₖ − gₙ) = 0. So Gₖₙ = 0 or mₖ = gₙ, and in
both cases Gₖₙ (f(mₖ) − f(gₙ)) = 0. That says W diag(f(m)) Wᵀ = Q diag(f(g)) Qᵀ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

from otcheck.kernel.proof.goals import Hypothesis
from otcheck.kernel.proof.symbols import POSITIVE, Application, Position, Tensor
from otcheck.kernel.proof.terms import Factor, Poly, Relation, zero
from otcheck.prove.algebra import signs
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications
from otcheck.prove.matrices import steps
from otcheck.prove.matrices.rewriting import Rewriter, Rule
from otcheck.prove.matrices.symmetry import Symmetries
from otcheck.prove.tactic import TacticError


@dataclass(frozen=True)
class Transfer:
    """`link` says that Gₖₙ (mₖ − gₙ) = 0, or the same of their squares. mₖ is one symbol."""

    W: Tensor
    k: Position
    m: Poly
    Q: Tensor
    n: Position
    g: Poly
    link: Node
    degree: int
    """2 for singular values, whose squares are the eigenvalues of AᵀA."""

    def of(self, task: Task, f: Poly, i: Position, j: Position) -> tuple[Poly, Node]:
        """f(gₙ), and that Σ Wᵢₖ Gₖₙ (f(mₖ) − f(gₙ)) Qⱼₙ = 0, for a formula f in mₖ."""
        symbols, x = task.symbols, self.m**self.degree - self.g**self.degree
        G = symbols.total(self.W.axes[:1], lambda a: self.W(a, self.k) * self.Q(a, self.n))

        def case(y: Poly, kind: str) -> Node:
            return nodes.assume(symbols, Hypothesis(Relation(y, kind), frozenset(x.free)))

        equal = _given(task, "equal", x, given=[case(x, ">="), case(-x, ">=")])
        if self.degree > 1:
            pairs = permutations((self.m, self.g))
            sides = [_given(task, "powers", a, b, 2, False, given=[equal]) for a, b in pairs]
            equal = _given(task, "equal", self.m - self.g, given=sides)
        image, same = _substituted(task, f, self.m, equal)
        claim = zero(G * (f - image))

        def apart(side: int) -> Node:
            multiple = nodes.combine(
                symbols, zero(claim.poly * x * side), [times(self.link, (f - image) * side)]
            )
            return _given(task, "divide", claim, x * side, given=[case(x * side, ">"), multiple])

        below = nodes.cases(symbols, -x, apart(-1), nodes.combine(symbols, claim, [times(same, G)]))
        entry = nodes.cases(symbols, x, apart(1), below)
        outer = self.W(i, self.k) * self.Q(j, self.n)
        return image, signs.total(task, [times(entry, outer, self.k + self.n)])


def _given(task: Task, rule: str, *arguments: object, given: Sequence[Node] = ()) -> Node:
    if (node := signs.rule(task, rule, *arguments, given=given)) is None:
        raise TacticError
    return node


def _substituted(task: Task, f: Poly, m: Poly, equal: Node) -> tuple[Poly, Node]:
    """f with the other side of m − g = 0 in the place of m, and the equation between the two."""
    symbols, bare = task.symbols, Symmetries(task.symbols, ())
    rules = []
    for application, role, (symbol, at, power) in applications(symbols, f):
        old, factor = Poly.factor(symbol, at), (symbol, at, 1 if power > 0 else -1)
        if old == m:
            rules.append(Rule(bare, equal, (factor,)))
        elif m.free & {*at}:
            definition = application.definition
            if [x.axes for x in definition.arguments] != [()]:
                raise TacticError
            argument, same = _substituted(task, application.argument(), m, equal)
            new = symbols.define(definition.kind, definition.data, argument)
            node = _given(task, "congruence", application, new, role, 0, given=[same])
            value, usual = _as_usual(task, new, role)
            node = signs.total(task, [times(node), *map(times, usual)])
            rules.append(Rule(bare, _for_power(task, node, factor, value), (factor,)))
    image, products = Rewriter(task.prover, bare, rules).reduce(f)
    return image, nodes.combine(symbols, zero(f - image), products)


def _as_usual(task: Task, x: Application, role: str) -> tuple[Poly, list[Node]]:
    """A symbol as a statement would have it, such as y for log exp y, and any equation for that."""
    symbols, kind, y, one = task.symbols, x.definition.kind, x.argument(), Poly.of(1)
    own, usual, sides = x(role), x(role), list[Node | None]()
    if kind == "exp" and (usual := symbols.exp(y)) != own:
        sides = [_given(task, "tangent", a, [(b, 1)]) for a, b in permutations((own, usual))]
    elif kind == "log" and (usual := symbols.log(y)) != own:
        given = [_given(task, "definition", x, "inverse", 0)]
        pairs = permutations((symbols.exp(own), y))
        sides = [_given(task, "monotone", one, a, b, given=given) for a, b in pairs]
    elif (
        kind == "root"
        and y.constant is not None
        and (usual := symbols.root(y, x.definition.data)) != own
    ):
        sides = [steps.shown(task, Relation(a - b)) for a, b in permutations((own, usual))]
    if not sides or not all(sides):
        return own, []
    return usual, [_given(task, "equal", own - usual, given=[*filter(None, sides)])]


def _for_power(task: Task, equal: Node, factor: Factor, new: Poly) -> Node:
    """Two positive numbers that are equal have equal reciprocals."""
    if factor[2] > 0:
        return equal
    if task.symbols.sign(new) != POSITIVE:
        raise TacticError
    return signs.total(task, [times(equal, Poly.factor(*factor) * task.symbols.inverse(new))])
