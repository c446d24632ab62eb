"""Inverses, roots, determinants and logarithms of matrices.

What the tactic for matrices proves at once, such as xᵀAx ≥ 0, is no lemma. These are the steps that
it cannot find, and those that it looks up by name.
"""

from otcheck import fn
from otcheck.errors import InputError
from otcheck.fn import Expr
from otcheck.kernel.proof.symbols import Tensor, delta
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.kernel.proof.theories import spectra
from otcheck.prove.algebra.signs import product
from otcheck.prove.hinting import have, split, square, use
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.script import EFFORT, ProofScript
from otcheck.prove.library.entries import AMOUNT, NUMBER, VECTOR, Hints, lemma
from otcheck.prove.library.inequalities import cauchy_schwarz, jensen_log
from otcheck.prove.matrices import inverses
from otcheck.prove.matrices.folding import any_entry, by_rules, folding
from otcheck.prove.matrices.rewriting import Rewriter
from otcheck.search.domains import Dim, PositiveDefinite, PositiveSemidefinite, Real, Symmetric

ORDER = Dim(1, 3)
SQUARE, ENTRIES = Real(-2, 2, ("d", "d")), Real(0, 1, ("d", "d"))
SYMMETRIC, SEMIDEFINITE = Symmetric("d"), PositiveSemidefinite("d")
DEFINITE = PositiveDefinite("d")


# Quadratic forms.


@lemma(d=ORDER, A=SEMIDEFINITE, x=VECTOR, y=VECTOR)
def _form_lagrange(A: Expr, x: Expr, y: Expr) -> Expr:
    """The Cauchy–Schwarz inequality in a semidefinite form."""
    return (x @ A @ y) ** 2 <= (x @ A @ x) * (y @ A @ y)


@_form_lagrange.hints
def _(A: Expr, x: Expr, y: Expr) -> Hints:
    u, v = fn.sqrtm(A) @ x, fn.sqrtm(A) @ y
    yield square(fn.outer(u, v) - fn.outer(v, u))
    yield have((u @ v) ** 2 <= (u @ u) * (v @ v))


@lemma(d=ORDER, A=SEMIDEFINITE, x=VECTOR, y=VECTOR, a=AMOUNT, b=AMOUNT)
def _form_cauchy_schwarz(A: Expr, x: Expr, y: Expr, a: Expr, b: Expr) -> Expr:
    """The same, with bounds on the two lengths."""
    return fn.implies((x @ A @ x <= a**2) & (y @ A @ y <= b**2), x @ A @ y <= a * b)


@_form_cauchy_schwarz.hints
def _(d: Expr, A: Expr, x: Expr, y: Expr, a: Expr, b: Expr) -> Hints:
    yield use(cauchy_schwarz, w=fn.ones(d), x=fn.sqrtm(A) @ x, y=fn.sqrtm(A) @ y, a=a, b=b)


# Roots, inverses and determinants.


@lemma(d=ORDER, A=SQUARE, R=SEMIDEFINITE)
def _unique_root(A: Expr, R: Expr) -> Expr:
    """A matrix has only one semidefinite root."""
    return fn.implies(fn.all(R @ R == A), fn.sqrtm(A) == R)


@_unique_root.hints
def _(A: Expr, R: Expr) -> Hints:
    yield have(fn.sqrtm(R @ R) == R)
    yield have(fn.sqrtm(A) == fn.sqrtm(R @ R))


@lemma(d=ORDER, A=SQUARE, u=VECTOR, v=VECTOR)
def determinant_lemma(A: Expr, u: Expr, v: Expr) -> Expr:
    """An update of rank one multiplies the determinant by a number."""
    factor = 1 + v @ fn.inv(A) @ u
    return fn.implies(fn.det(A) != 0, fn.det(A + fn.outer(u, v)) == fn.det(A) * factor)


@determinant_lemma.derivation
def _(script: ProofScript) -> Node:
    """A + u vᵀ = A (I + A⁻¹u vᵀ)."""
    (A, u, v), symbols = script.variables("A u v"), script.symbols
    X = spectra.array(symbols.define("inv", None, A))
    image = symbols.tensor(u.axes, lambda i: symbols.total(u.axes, lambda j: X(i, j) * u(j)))
    rest = symbols.tensor(A.axes, lambda i, j: delta(i, j) + image(i) * v(j))
    whole = symbols.tensor(A.axes, lambda i, j: A(i, j) + u(i) * v(j))
    return script.follows(
        script.goal,
        script.rule("det product", symbols.define("det", None, whole), A, rest),
        script.rule("det update", symbols.define("det", None, rest), image, v),
        kind="==",
    )


@lemma(d=ORDER, A=SQUARE, u=VECTOR, v=VECTOR)
def sherman_morrison(A: Expr, u: Expr, v: Expr) -> Expr:
    """The inverse after an update of rank one."""
    X = fn.inv(A)
    factor = 1 + v @ X @ u
    formula = fn.inv(A + fn.outer(u, v)) == X - fn.outer(X @ u, v @ X) / factor
    return fn.implies(fn.det(A) != 0, fn.implies(factor != 0, formula))


@sherman_morrison.derivation
def _(script: ProofScript) -> Node:
    """The formula is an inverse, so there is one."""
    (A, u, v), symbols = script.variables("A u v"), script.symbols
    X, ((i, j, a, b),) = spectra.array(symbols.define("inv", None, A)), symbols.over(*A.axes * 2)
    share = symbols.inverse(1 + (v(a) * X(a, b) * u(b)).total(a + b))
    entry = X(i, j) - (X(i, a) * u(a) * v(b) * X(b, j)).total(a + b) * share
    whole = symbols.tensor(A.axes, lambda i, j: A(i, j) + u(i) * v(j))
    task = _task(script)
    return _regular(task, whole, Tensor(A.axes, i + j, (entry,)), folding(task, entry))


def _task(script: ProofScript) -> Task:
    return Task(script.prover, Relation(Poly()), script.context, EFFORT, is_side=True)


def _regular(task: Task, A: Tensor, B: Tensor, rewriter: Rewriter) -> Node:
    """That det A ≠ 0, since the rules make BA the identity."""
    if node := inverses.with_inverse(task, A, B, rewriter):
        return node
    raise InputError("the matrix is not shown to be an inverse.")


@lemma(d=ORDER, A=DEFINITE, B=DEFINITE)
def logdet_tangent(d: Expr, A: Expr, B: Expr) -> Expr:
    """log det is concave, so it lies below its tangent at B."""
    return fn.logdet(A) <= fn.logdet(B) + fn.trace(fn.inv(B) @ A) - d


@lemma(d=ORDER, A=DEFINITE)
def logdet_below_mean(d: Expr, A: Expr) -> Expr:
    """The geometric mean of the eigenvalues is at most their arithmetic mean."""
    return fn.logdet(A) <= d * fn.log(fn.trace(A) / d)


@logdet_below_mean.hints
def _(d: Expr, A: Expr) -> Hints:
    values = fn.eigvalsh(A)
    yield have(fn.trace(A) == fn.sum(values))
    yield use(jensen_log, w=fn.ones(d) / d, x=values)
    yield have(fn.log(fn.trace(A) / d) == fn.log(fn.sum(values) / d))


@lemma(d=ORDER, A=DEFINITE)
def det_below_mean(d: Expr, A: Expr) -> Expr:
    """The same without logarithms."""
    return fn.det(A) <= (fn.trace(A) / d) ** d


@det_below_mean.hints
def _(d: Expr, A: Expr) -> Hints:
    yield have(fn.trace(A) > 0)
    yield have(fn.det(A) > 0)
    yield use(logdet_below_mean, A=A)
    yield have(fn.exp(fn.logdet(A)) <= fn.exp(d * fn.log(fn.trace(A) / d)))
    yield have(fn.det(A) == fn.exp(fn.logdet(A)))
    yield have(fn.where(fn.trace(A) / d > 0, 1, 0) == 1)


@lemma(d=ORDER, A=DEFINITE, B=DEFINITE)
def _geometric_below_trace(d: Expr, A: Expr, B: Expr) -> Expr:
    """The geometric mean of the eigenvalues of B⁻¹A is at most their arithmetic mean."""
    return d * _geometric(d, A) <= _geometric(d, B) * fn.trace(fn.inv(B) @ A)


def _geometric(d: Expr, A: Expr) -> Expr:
    return fn.exp(fn.logdet(A) / d)


@_geometric_below_trace.hints
def _(d: Expr, A: Expr, B: Expr) -> Hints:
    c = _geometric(d, B) / _geometric(d, A)
    yield use(logdet_tangent, A=c * A, B=B)
    yield have(fn.logdet(c * A) == fn.logdet(B))
    yield have(d <= c * fn.trace(fn.inv(B) @ A))


@lemma(d=ORDER, A=SEMIDEFINITE, B=DEFINITE)
def _det_root_below_trace(d: Expr, A: Expr, B: Expr) -> Expr:
    """The d-th root of the determinant is concave, so it lies below its tangent at B."""
    return fn.det(A) ** (1 / d) <= fn.det(B) ** (1 / d) * fn.trace(fn.inv(B) @ A) / d


@_det_root_below_trace.hints
def _(d: Expr, A: Expr, B: Expr) -> Hints:
    yield have(fn.trace(fn.inv(B) @ A) >= 0)
    yield have(fn.det(B) ** (1 / d) == _geometric(d, B))
    yield split(fn.det(A) > 0)
    yield use(_geometric_below_trace, A=A, B=B)


@lemma(d=ORDER, A=SEMIDEFINITE, B=SEMIDEFINITE, a=AMOUNT, b=AMOUNT)
def minkowski_determinant(d: Expr, A: Expr, B: Expr, a: Expr, b: Expr) -> Expr:
    """Minkowski's inequality for determinants, where the weighted sum has an inverse."""
    M = a * A + b * B
    roots = a * fn.det(A) ** (1 / d) + b * fn.det(B) ** (1 / d)
    return fn.implies(fn.det(M) > 0, roots <= fn.det(M) ** (1 / d))


@minkowski_determinant.hints
def _(d: Expr, A: Expr, B: Expr, a: Expr, b: Expr) -> Hints:
    M = a * A + b * B
    yield use(_det_root_below_trace, A=A, B=M)
    yield use(_det_root_below_trace, A=B, B=M)
    yield have(a * fn.trace(fn.inv(M) @ A) + b * fn.trace(fn.inv(M) @ B) == d)


@lemma(d=ORDER, A=DEFINITE, B=DEFINITE)
def klein(A: Expr, B: Expr) -> Expr:
    """Klein's inequality: the quantum relative entropy is not negative."""
    return fn.trace(A - B) <= fn.trace(A @ (fn.logm(A) - fn.logm(B)))


# The resolvent of a matrix K whose entries are not negative, and whose rows sum to less than 1.


def _contracts(K: Expr, c: Expr) -> Expr:
    return fn.all(fn.sum(K, axis=1) <= c) & (c < 1)


@lemma(d=ORDER, K=ENTRIES, c=NUMBER, x=VECTOR)
def _minimum_principle(K: Expr, c: Expr, x: Expr) -> Expr:
    """What is at least its image under K is not negative."""
    return fn.implies(_contracts(K, c) & fn.all(K @ x <= x), x >= 0)


@_minimum_principle.derivation
def _(script: ProofScript) -> Node:
    """If the least entry m is negative, each entry is at least c m, and so is m."""
    (K, c, x), symbols = script.variables("K c x"), script.symbols
    least, (i, j) = symbols.define("extreme", -1, x), script.indices(*K.axes)
    m = least()

    def if_negative(case: ProofScript) -> Node:
        image = case.times(case.show(x(j) - m), K(i, j), j)
        factors = [case.show(c() - K(i, j).total(j)), case.show(-m)]
        mass = nodes.combine(symbols, Relation(m * (K(i, j).total(j) - c())), [product(factors)])
        above = case.show(x(i) - (K(i, j) * x(j)).total(j))
        best = case.at_the_best(least, case.follows(x(i) - c() * m, above, image, mass), i)
        return case.knowing(best).rule("divide", Relation(m), 1 - c())

    sign = script.cases(-m, if_negative, lambda case: case.show(m))
    return script.follows(x(i), sign, script.fact(least, "bound"))


@lemma(d=ORDER, K=ENTRIES, c=NUMBER, x=VECTOR)
def _no_fixed_vector(K: Expr, c: Expr, x: Expr) -> Expr:
    """K moves each vector that is not 0."""
    return fn.implies(_contracts(K, c) & (x @ x > 0), fn.sum((x - K @ x) ** 2) > 0)


@_no_fixed_vector.derivation
def _(script: ProofScript) -> Node:
    """Otherwise x = Kx, so neither x nor −x has a negative entry."""
    (K, c, x), symbols = script.variables("K c x"), script.symbols
    i, j, k = script.indices(*K.axes, K.axes[0])
    gap = symbols.tensor(x.axes, lambda a: x(a) - (K(a, j) * x(j)).total(j))

    def if_fixed(case: ProofScript) -> Node:
        others = [case.rule("square", gap(k), False), case.rule("distinct", *i, *k)]
        rest = product(others)._replace(summed=k)
        none = nodes.combine(
            symbols, Relation(-(gap(i) ** 2)), [times(case.show(-case.goal)), rest]
        )
        signs = []
        for side in (1, -1):
            sign = case.knowing(none).rule("powers", -gap(i) * side, Poly(), 2, False)
            signed = symbols.map(lambda entry, side=side: entry * side, x)
            signs.append(case.knowing(sign).lemma(_minimum_principle, K=K, c=c, x=signed))
        vanishes = case.knowing(*signs).rule("equal", x(i))
        length = case.show((x(i) ** 2).total(i), ">")
        products = [
            times(length),
            times(vanishes, -x(i), i),
            times(case.rule("square", gap(i), False), 1, i),
        ]
        return nodes.combine(symbols, Relation(case.goal, ">"), products)

    return script.cases(script.goal, lambda case: case.show(case.goal, ">"), if_fixed)


@lemma(d=ORDER, K=ENTRIES, c=NUMBER)
def _resolvent_exists(d: Expr, K: Expr, c: Expr) -> Expr:
    """I − K has an inverse."""
    return fn.implies(_contracts(K, c), fn.det(fn.eye(d) - K) != 0)


@_resolvent_exists.derivation
def _(script: ProofScript) -> Node:
    """With A = I − K, the matrix AᵀA is definite, and (AᵀA)⁻¹Aᵀ inverts A."""
    (K, c), symbols = script.variables("K c"), script.symbols
    A = symbols.tensor(K.axes, lambda i, j: delta(i, j) - K(i, j))
    gram = spectra.times(symbols, spectra.transposed(symbols, A), A)
    eigen, (k,) = spectra.eigen(symbols, gram), script.indices(K.axes[0])
    q = symbols.tensor(K.axes[:1], lambda i: eigen("basis", i, k))
    script = script.knowing(script.lemma(_no_fixed_vector, K=K, c=c, x=q))
    script = script.knowing(script.show(eigen("value", k), ">"))
    inverse = symbols.define("inv", None, gram)
    B = spectra.times(symbols, spectra.array(inverse), spectra.transposed(symbols, A))
    task = _task(script)
    return _regular(task, A, B, by_rules(task, (script.fact(inverse, "left"), any_entry(inverse))))


@lemma(d=ORDER, K=ENTRIES, c=NUMBER)
def _resolvent_positive(d: Expr, K: Expr, c: Expr) -> Expr:
    """Its entries are not negative."""
    return fn.implies(_contracts(K, c), fn.inv(fn.eye(d) - K) >= 0)


@_resolvent_positive.hints
def _(d: Expr, K: Expr, c: Expr) -> Hints:
    yield use(_minimum_principle, K=K, c=c, x=fn.inv(fn.eye(d) - K).T)


@lemma(d=ORDER, K=ENTRIES, c=NUMBER)
def _resolvent_mass(d: Expr, K: Expr, c: Expr) -> Expr:
    """If each row of K sums to c, then each of its rows sums to 1 / (1 − c)."""
    masses = fn.sum(fn.inv(fn.eye(d) - K), axis=1)
    return fn.implies(fn.all(fn.sum(K, axis=1) == c) & (c < 1), masses == 1 / (1 - c))


@_resolvent_mass.hints
def _(d: Expr, K: Expr, c: Expr) -> Hints:
    yield have((1 - c) * fn.sum(fn.inv(fn.eye(d) - K), axis=1) == 1)
