"""The short equations of the matrices in a goal: √A √A = A, A⁻¹A = I, and their symmetry."""

from collections.abc import Iterator, Sequence
from functools import partial

from otcheck.kernel.proof.symbols import Application, delta, indices
from otcheck.kernel.proof.terms import Poly, Relation, zero
from otcheck.kernel.proof.theories import spectra
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications, generic, reachable
from otcheck.prove.matrices import steps
from otcheck.prove.matrices.rewriting import Rewriter
from otcheck.prove.matrices.steps import FUNCTIONS, fact, remembered
from otcheck.prove.matrices.symmetry import Symmetries, as_symmetry
from otcheck.prove.squares.equations import has_sum

MAX_TERMS = 12
"""The most terms of an equation of the context that becomes a rule."""


def folding(task: Task, *polys: Poly) -> Rewriter:
    """With the equations of the context, and those of the symbols that these polynomials have."""
    assumed = list(_assumed(task))
    equations = [*assumed, *_defined(task, polys)]
    if (key := ("folding", *(x.fact for x in equations))) not in task.prover.cache:
        rewriter = Rewriter(task.prover, Symmetries(task.symbols, equations))
        others = [x for x in equations if not as_symmetry(x)]
        for node in sorted(
            others, key=lambda x: (x not in assumed, max(map(rewriter.order, _poly(x).terms)))
        ):
            rewriter.add(node, may_define=node in assumed)
        task.prover.cache[key] = rewriter
    return task.prover.cache[key]


def into_roots(task: Task, x: Poly) -> Rewriter | None:
    """The other way round: a sum of matrices whose root x has becomes the square of that."""
    rules, plain = [], folding(task, x)
    assumed = folding(task).rules
    for root, _, (symbol, _, _) in applications(task.symbols, x, "sqrtm"):
        if steps.is_general(root) and len(root.definition.arguments[0].entries[0].terms) > 1:
            derive = partial(_square, task, _anywhere(task, generic(root)))
            if node := remembered(task, ("square", root.number), derive):
                rules.append(
                    plain.introducing(plain.with_rules(assumed).reduced_node(node), symbol)
                )
    return plain.with_rules([*assumed, *filter(None, rules)]) if any(rules) else None


def by_rules(task: Task, *rules: tuple[Node, Poly]) -> Rewriter:
    """With these equations alone. Each replaces its heaviest term with the given symbol."""
    bare = Rewriter(task.prover, Symmetries(task.symbols, ()))
    return bare.with_rules([bare.replacing(node, steps.symbol(x)) for node, x in rules])


def any_entry(application: Application, role: str = "value") -> Poly:
    return spectra.array(application, role).entries[0]


def orthogonality(task: Task, application: Application) -> list[tuple[Node, Poly]]:
    """For each basis of a decomposition, QᵀQ = I and QQᵀ = I."""
    roles = ["left", "right"] if application.definition.kind == "svd" else ["basis"]
    found = ((fact(task, application, "orthogonal", n), n // 2) for n in range(2 * len(roles)))
    return [(node, any_entry(application, roles[n])) for node, n in found if node]


def with_bases(task: Task, polys: Sequence[Poly]) -> set[int]:
    """The decompositions whose eigenvectors or singular vectors occur, by number."""
    found = (x for poly in polys for x in applications(task.symbols, poly, "eigen", "svd"))
    return {x.number for x, role, _ in found if role in ("basis", "left", "right")}


def _poly(node: Node) -> Poly:
    return node.fact.relation.poly


def _assumed(task: Task) -> Iterator[Node]:
    for x in task.context.facts:
        if x.node and x.relation.kind == "==" and 0 < len(x.relation.poly.terms) <= MAX_TERMS:
            yield x.node


def _defined(task: Task, polys: Sequence[Poly]) -> Iterator[Node]:
    bases = with_bases(task, polys)
    for found in sorted(reachable(task.symbols, *polys), key=lambda x: x.number):
        x, kind = _anywhere(task, found), found.definition.kind
        equations: list[Node | None] = []
        if kind == "inverse" and any(map(has_sum, x.argument().terms)):
            equations = [fact(task, x, "cancels")]
        elif not steps.is_general(x):
            continue
        elif x.number in bases:
            equations = [node for node, _ in orthogonality(task, x)]
        elif kind in FUNCTIONS:
            equations = [remembered(task, ("symmetry", x.number), partial(_symmetry, task, x))]
        elif kind == "inv" and (left := fact(task, x, "left")):
            derive = partial(_symmetry_of_inverse, task, x)
            equations = [remembered(task, ("symmetry", x.number), derive), left]
            if not equations[0]:
                equations.append(fact(task, x, "right"))
        if kind == "sqrtm":
            equations.append(remembered(task, ("square", x.number), partial(_square, task, x)))
        yield from filter(None, equations)


def _anywhere(task: Task, application: Application) -> Application:
    """At the same fresh indices each time, so that its facts are remembered."""
    return task.prover.cache.setdefault(("anywhere", application.number), application)


def _symmetry(task: Task, function: Application) -> Node | None:
    if (spectral := fact(task, function, "spectral")) is None:
        return None
    (claim,) = spectra.symmetric(task.symbols, spectra.array(function))
    return by_rules(task, (spectral, any_entry(function))).derived(claim)


def _square(task: Task, root: Application) -> Node | None:
    symbols, (A,), S = task.symbols, root.arguments, spectra.array(root)
    eigen = spectra.eigen(symbols, A)
    product = fact(task, eigen, "product")
    squares, spectral = product and fact(task, eigen, "root"), fact(task, root, "spectral")
    if not (product and squares and spectral):
        return None
    rules = [(spectral, any_entry(root)), *orthogonality(task, eigen)]
    rules += [(squares, any_entry(eigen, "root")), (product, any_entry(eigen, "basis"))]
    (claim,) = spectra.equal(symbols, spectra.times(symbols, S, S), A)
    return by_rules(task, *rules).derived(claim)


def _symmetry_of_inverse(task: Task, inverse: Application) -> Node | None:
    """If A is symmetric, then the transpose of its inverse X inverts it too."""
    symbols, (A,), X = task.symbols, inverse.arguments, spectra.array(inverse)
    ((i, j, k),) = symbols.over(*A.axes, A.axes[0])
    gap = A(k, j) - A(j, k)
    if task.seems_false(zero(gap)) or not (right := fact(task, inverse, "right")):
        return None
    product = (A(j, k) * X(k, i)).total(k) - delta(i, j)
    mirrored, restated = (
        folding(task, gap).derived(zero(gap)),
        steps.restated(task, right, zero(product)),
    )
    if not (mirrored and restated):
        return None
    claim = Relation(product + (X(k, i) * gap).total(k), "==")
    node = nodes.combine(symbols, claim, [times(restated), times(mirrored, X(k, i), indices([k]))])
    transpose = spectra.transposed(symbols, X)
    return task.prover.apply("inverts", inverse, transpose, 0, by=lambda _: node)
