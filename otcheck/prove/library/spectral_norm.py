"""The spectral norm: the most by which a matrix stretches a vector."""

from typing import NamedTuple

from otcheck import fn
from otcheck.fn import Expr
from otcheck.kernel.proof.symbols import Application, Tensor
from otcheck.kernel.proof.terms import Poly
from otcheck.kernel.proof.theories.spectra import array, at_end, eigen
from otcheck.kernel.proof.translator import blank
from otcheck.prove.hinting import have, square, use
from otcheck.prove.indices.nodes import Node
from otcheck.prove.indices.script import ProofScript
from otcheck.prove.library.decompositions import Algebra
from otcheck.prove.library.entries import AMOUNT, NUMBER, VECTOR, Hints, lemma
from otcheck.prove.library.inequalities import cauchy_schwarz
from otcheck.prove.library.singular_values import OBLONG, ORDER, SEMIDEFINITE, SQUARE, nuclear
from otcheck.search.domains import Real, Symmetric

MATRIX = {"n": ORDER, "d": ORDER, "A": OBLONG}
IMAGE, RIGHT_FACTOR = Real(-10, 10, "n"), Real(-10, 10, ("d", "k"))


def norm_of(script: ProofScript, A: Tensor) -> Poly:
    return script.symbols.define("norm", None, A)()


class Top(NamedTuple):
    """The decomposition of AᵀA, and its last eigenvector v."""

    of: Application
    v: Tensor
    value: Node
    """That the last eigenvalue is the square of the norm."""
    lengths: list[Node]
    """That v has the length 1, and that of Av is the norm."""


def top(script: ProofScript, A: Tensor) -> Top:
    G, algebra = Algebra(script).semidefinite(A)
    symbols, script, (k,) = script.symbols, algebra.script, script.indices(A.axes[1])
    of, largest = eigen(symbols, G), script.fact(symbols.define("norm", None, A), "largest")
    Q, square = array(of, "basis"), norm_of(script, A) ** 2
    last = symbols.define("entry", "at -1", array(of), blank(symbols, []))

    def at_the_last(x: Poly, *steps: Node) -> Node:
        everywhere = algebra.zero(x, *steps)
        return script.knowing(everywhere).rule("position", last, everywhere.fact.relation, k)

    Qt, basis = algebra.transpose(Q), script.fact(of, "orthogonal")
    root = at_the_last(of("value", k) - of("root", k) ** 2, script.fact(of, "root"))
    value = algebra.zero(last() - square, root, largest)
    unit = at_the_last(algebra.product(Qt, Q)(k, k) - 1, basis)
    form = algebra.product(Qt, G, Q)(k, k)
    image = at_the_last(form - of("value", k), basis, script.fact(of, "product"))
    v = symbols.tensor(
        G.axes[:1], lambda i: at_end(symbols, symbols.tensor(G.axes[:1], lambda j: Q(i, j)), -1)
    )
    u = Algebra(script).applied(A, v)
    return Top(of, v, value, [unit, algebra.zero(algebra.inner(u, u) - square, image, value)])


@lemma(k=ORDER, B=RIGHT_FACTOR, **MATRIX)
def _squared_product(A: Expr, B: Expr) -> Expr:
    """A matrix stretches the columns of another by at most its norm."""
    return fn.sum((A @ B) ** 2) <= fn.norm(A, 2) ** 2 * fn.sum(B**2)


@_squared_product.derivation
def _(script: ProofScript) -> Node:
    algebra, (A, B) = Algebra(script), script.variables("A B")
    (of, _, value, _), (k, j) = top(script, A), script.indices(*B.axes)
    C = algebra.product(algebra.transpose(array(of, "basis")), B)
    gap = script.follows(
        norm_of(script, A) ** 2 - of("value", k), script.fact(of, "greatest"), value
    )
    bound = algebra.both(gap, script.rule("square", C(k, j), False), k, j)
    return script.follows(
        script.goal, bound, script.fact(of, "product"), script.fact(of, "orthogonal", 1)
    )


@lemma(x=VECTOR, **MATRIX)
def _squared_image(A: Expr, x: Expr) -> Expr:
    """The same for one vector."""
    return fn.sum((A @ x) ** 2) <= fn.norm(A, 2) ** 2 * fn.sum(x**2)


@_squared_image.hints
def _(A: Expr, x: Expr) -> Hints:
    yield use(_squared_product, A=A, B=x[:, None])


@lemma(x=VECTOR, y=IMAGE, a=AMOUNT, b=AMOUNT, **MATRIX)
def _bilinear(A: Expr, x: Expr, y: Expr, a: Expr, b: Expr) -> Expr:
    """A bilinear form is at most the norm times bounds on the two lengths."""
    return fn.implies((x @ x <= a**2) & (y @ y <= b**2), y @ A @ x <= fn.norm(A, 2) * a * b)


@_bilinear.hints
def _(n: Expr, A: Expr, x: Expr, y: Expr, a: Expr, b: Expr) -> Hints:
    yield use(_squared_image, A=A, x=x)
    yield use(cauchy_schwarz, w=fn.ones(n), x=A @ x, y=y, a=fn.norm(A, 2) * a, b=b)


def with_roots(A: Expr, image: Expr, x: Expr) -> Hints:
    """From a bound on the square of the image to one on its length."""
    yield square(image)
    yield have(fn.l2(image) <= fn.norm(A, 2) * fn.l2(x), power=2)


@lemma(x=VECTOR, **MATRIX)
def spectral_norm_image(A: Expr, x: Expr) -> tuple[Expr, ...]:
    """A matrix stretches a vector by at most its spectral norm."""
    image, norm = A @ x, fn.norm(A, 2)
    return fn.sum(image**2) <= norm**2 * fn.sum(x**2), fn.l2(image) <= norm * fn.l2(x)


@spectral_norm_image.hints
def _(A: Expr, x: Expr) -> Hints:
    yield use(_squared_image, A=A, x=x)
    yield from with_roots(A, A @ x, x)


@lemma(k=ORDER, B=RIGHT_FACTOR, **MATRIX)
def frobenius_of_product(A: Expr, B: Expr) -> tuple[Expr, ...]:
    """A factor raises the Frobenius norm by at most its spectral norm."""
    image, norm = A @ B, fn.norm(A, 2)
    return fn.sum(image**2) <= norm**2 * fn.sum(B**2), fn.l2(image) <= norm * fn.l2(B)


@frobenius_of_product.hints
def _(A: Expr, B: Expr) -> Hints:
    yield use(_squared_product, A=A, B=B)
    yield from with_roots(A, A @ B, B)


@lemma(x=VECTOR, y=IMAGE, **MATRIX)
def spectral_norm_bilinear(A: Expr, x: Expr, y: Expr) -> Expr:
    """A bilinear form is at most the spectral norm times the two lengths."""
    return y @ A @ x <= fn.norm(A, 2) * fn.l2(x) * fn.l2(y)


@spectral_norm_bilinear.hints
def _(A: Expr, x: Expr, y: Expr) -> Hints:
    yield use(_bilinear, A=A, x=x, y=y, a=fn.l2(x), b=fn.l2(y))


@lemma(x=VECTOR, d=ORDER, A=SQUARE)
def spectral_norm_quadratic(A: Expr, x: Expr) -> tuple[Expr, ...]:
    """A quadratic form is within the spectral norm times the squared length."""
    bound = fn.norm(A, 2) * (x @ x)
    return x @ A @ x <= bound, -bound <= x @ A @ x


@spectral_norm_quadratic.hints
def _(A: Expr, x: Expr) -> Hints:
    for y in (x, -x):
        yield use(spectral_norm_bilinear, A=A, x=x, y=y)


@lemma(**MATRIX)
def _squared_norm(A: Expr) -> Expr:
    """The largest eigenvalue of AᵀA is at most its trace."""
    return fn.norm(A, 2) ** 2 <= fn.sum(A**2)


@_squared_norm.derivation
def _(script: ProofScript) -> Node:
    (A,) = script.variables("A")
    (_, v, _, (unit, attained)), (i, j, k) = top(script, A), script.indices(*A.axes, A.axes[1])
    lagrange = script.times(
        script.rule("square", A(i, j) * v(k) - A(i, k) * v(j), False), 1, i, j, k
    )
    return script.follows(script.goal, lagrange, unit, attained)


@lemma(**MATRIX)
def spectral_below_frobenius(A: Expr) -> tuple[Expr, ...]:
    """The spectral norm is at most the Frobenius norm."""
    return fn.norm(A, 2) ** 2 <= fn.sum(A**2), fn.norm(A, 2) <= fn.l2(A)


@spectral_below_frobenius.hints
def _(A: Expr) -> Hints:
    yield use(_squared_norm, A=A)
    yield have(fn.norm(A, 2) <= fn.l2(A), power=2)


@lemma(d=ORDER, M=SQUARE)
def _first_below_frobenius(M: Expr) -> tuple[Expr, ...]:
    """The same of the first singular value."""
    first = fn.svdvals(M)[0]
    return first**2 <= fn.sum(M**2), first <= fn.l2(M)


@_first_below_frobenius.hints
def _(M: Expr) -> Hints:
    yield use(spectral_below_frobenius, A=M)


@lemma(d=ORDER, A=Symmetric("d"))
def _eigenvalues_below_norm(A: Expr) -> tuple[Expr, ...]:
    """The eigenvalues of a symmetric matrix lie within its spectral norm."""
    return fn.eigvalsh(A) <= fn.norm(A, 2), -fn.norm(A, 2) <= fn.eigvalsh(A)


@_eigenvalues_below_norm.derivation
def _(script: ProofScript) -> Node:
    return eigenvalue_within_norm(script, 1)


@_eigenvalues_below_norm.derivation
def _(script: ProofScript) -> Node:
    return eigenvalue_within_norm(script, -1)


def eigenvalue_within_norm(script: ProofScript, side: int) -> Node:
    symbols, (A,) = script.symbols, script.variables("A")
    of, (k,) = eigen(symbols, A), script.indices(A.axes[0])
    x = symbols.tensor(A.axes[:1], lambda i: of("basis", i, k))
    y, basis = symbols.map(lambda entry: entry * side, x), script.fact(of, "orthogonal")
    bound = script.knowing(basis).lemma(_bilinear, A=A, x=x, y=y, a=1, b=1)
    gap = norm_of(script, A) - of("value", k) * side
    return script.follows(gap, bound, basis, script.fact(of, "product"))


@lemma(c=AMOUNT, **MATRIX)
def spectral_norm_at_most(d: Expr, A: Expr, c: Expr) -> Expr:
    """If a matrix stretches no vector by more than c, its spectral norm is at most c."""
    return fn.implies(fn.loewner(A.T @ A, c**2 * fn.eye(d)), fn.norm(A, 2) <= c)


@spectral_norm_at_most.derivation
def _(script: ProofScript) -> Node:
    algebra, symbols, (A, c) = Algebra(script), script.symbols, script.variables("A c")
    (_, v, _, lengths), (k,) = top(script, A), script.indices(A.axes[1])
    bound = symbols.map(lambda entry: entry * c() ** 2, algebra.identity(A))
    of = eigen(symbols, algebra.sum(bound, algebra.product(algebra.transpose(A), A), -1))
    sign = script.knowing(script.fact(of, "least")).show(of("value", k))
    along = Algebra(script).applied(algebra.transpose(array(of, "basis")), v)(k)
    form = algebra.both(sign, script.rule("square", along, False), k)
    unfolded = algebra.zero(
        form.fact.relation.poly - algebra.inner(v, Algebra(script).applied(of.arguments[0], v)),
        script.fact(of, "product"),
    )
    squares = script.follows(c() ** 2 - norm_of(script, A) ** 2, form, unfolded, *lengths)
    return script.knowing(squares).rule("powers", norm_of(script, A), c(), 2, False)


@lemma(d=ORDER, A=SEMIDEFINITE)
def _norm_of_semidefinite(A: Expr) -> Expr:
    """The spectral norm of a semidefinite matrix is its largest eigenvalue."""
    return fn.norm(A, 2) == fn.eigvalsh(A)[-1]


@_norm_of_semidefinite.hints
def _(A: Expr) -> Hints:
    largest = fn.eigvalsh(A)[-1]
    yield have(largest >= 0)
    yield have(fn.eigvalsh(A) ** 2 <= largest**2)
    yield use(spectral_norm_at_most, A=A, c=largest)
    yield use(_eigenvalues_below_norm, A=A)


@lemma(d=ORDER, M=SQUARE)
def _extreme_singular_values(M: Expr) -> tuple[Expr, ...]:
    """The largest singular value is the first, and the least is the last."""
    s = fn.svdvals(M)
    return fn.max(s) == s[0], fn.min(s) == s[-1]


@_extreme_singular_values.hints
def _(M: Expr) -> Hints:
    s = fn.svdvals(M)
    yield have(fn.max(s) <= s[0])
    yield have(s[-1] <= fn.min(s))


@lemma(x=AMOUNT, c=AMOUNT)
def _below_its_multiple(x: Expr, c: Expr) -> Expr:
    """A number can be cancelled from a bound on its square."""
    return fn.implies(x**2 <= c * x, x <= c)


def norm_at_most(script: ProofScript, A: Tensor, c: Poly, *steps: Node) -> Node:
    """From steps that bound the square of the norm by c times the norm."""
    x = norm_of(script, A)
    return script.knowing(script.follows(c * x - x * x, *steps)).lemma(
        _below_its_multiple, x=x, c=c
    )


@lemma(B=OBLONG, **MATRIX)
def spectral_norm_triangle(A: Expr, B: Expr) -> Expr:
    """The triangle inequality of the spectral norm."""
    return fn.norm(A + B, 2) <= fn.norm(A, 2) + fn.norm(B, 2)


@spectral_norm_triangle.derivation
def _(script: ProofScript) -> Node:
    A, B = script.variables("A B")
    _, v, _, lengths = top(script, M := Algebra(script).sum(A, B))
    known, y, b = script.knowing(*lengths), Algebra(script).applied(M, v), norm_of(script, M)
    bounds = (known.lemma(_bilinear, A=X, x=v, y=y, a=1, b=b) for X in (A, B))
    return norm_at_most(script, M, norm_of(script, A) + norm_of(script, B), *bounds, *lengths)


@lemma(k=ORDER, B=RIGHT_FACTOR, **MATRIX)
def spectral_norm_product(A: Expr, B: Expr) -> Expr:
    """The spectral norm is submultiplicative."""
    return fn.norm(A @ B, 2) <= fn.norm(A, 2) * fn.norm(B, 2)


@spectral_norm_product.derivation
def _(script: ProofScript) -> Node:
    A, B = script.variables("A B")
    _, v, _, lengths = top(script, M := Algebra(script).product(A, B))
    known = script.knowing(*lengths, script.lemma(_squared_image, A=B, x=v))
    ends = {"x": Algebra(script).applied(B, v), "y": Algebra(script).applied(M, v)}
    bound = known.lemma(_bilinear, A=A, a=norm_of(script, B), b=norm_of(script, M), **ends)
    return norm_at_most(script, M, norm_of(script, A) * norm_of(script, B), bound, *lengths)


@lemma(c=AMOUNT, **MATRIX)
def spectral_norm_scaled(A: Expr, c: Expr) -> Expr:
    """The spectral norm is homogeneous."""
    return fn.norm(c * A, 2) == c * fn.norm(A, 2)


@spectral_norm_scaled.derivation
def _(script: ProofScript) -> Node:
    A, c = script.variables("A c")
    scaled, steps = script.symbols.map(lambda entry: entry * c(), A), list[Node]()
    for first, second in ((A, scaled), (scaled, A)):
        _, v, _, lengths = top(script, first)
        steps += *lengths, script.lemma(_squared_image, A=second, x=v)
    own, other = norm_of(script, scaled), c() * norm_of(script, A)
    bounds = (
        script.knowing(script.follows(y * y - x * x, *steps)).rule("powers", x, y, 2, False)
        for x, y in ((own, other), (other, own))
    )
    return script.knowing(*bounds).rule("equal", script.goal)


@lemma(**MATRIX)
def _norm_by_gram(A: Expr) -> Expr:
    """The square of the spectral norm is the largest eigenvalue of AᵀA."""
    return fn.norm(A, 2) ** 2 == fn.eigvalsh(A.T @ A)[-1]


@_norm_by_gram.derivation
def _(script: ProofScript) -> Node:
    return top(script, *script.variables("A")).value


@lemma(**MATRIX)
def _entries_below_norm(d: Expr, A: Expr) -> tuple[Expr, ...]:
    """The spectral norm bounds each entry, and the length of each column."""
    norm = fn.norm(A, 2)
    return A <= norm, -norm <= A, fn.sum(A**2, axis=0) <= norm**2


@_entries_below_norm.hints
def _(n: Expr, d: Expr, A: Expr) -> Hints:
    yield use(_squared_image, A=A, x=fn.eye(d))
    for side in (1, -1):
        yield use(_bilinear, A=A, x=fn.eye(d), y=side * fn.eye(n)[:, None], a=1, b=1)


@lemma(**MATRIX)
def _norm_below_transpose(A: Expr) -> Expr:
    """One half of the next lemma."""
    return fn.norm(A, 2) <= fn.norm(A.T, 2)


@_norm_below_transpose.derivation
def _(script: ProofScript) -> Node:
    (A,) = script.variables("A")
    (_, v, _, lengths), At = top(script, A), Algebra(script).transpose(A)
    x, a = Algebra(script).applied(A, v), norm_of(script, A)
    bound = script.knowing(*lengths).lemma(_bilinear, A=At, x=x, y=v, a=a, b=1)
    return norm_at_most(script, A, norm_of(script, At), bound, *lengths)


@lemma(**MATRIX)
def spectral_norm_transpose(A: Expr) -> Expr:
    """Transposing keeps the spectral norm."""
    return fn.norm(A, 2) == fn.norm(A.T, 2)


@spectral_norm_transpose.hints
def _(A: Expr) -> Hints:
    for M in (A, A.T):
        yield use(_norm_below_transpose, A=M)


@lemma(d=ORDER, R=SQUARE, M=SQUARE, side=NUMBER)
def _dual_norms(R: Expr, M: Expr, side: Expr) -> Expr:
    """The first form of the next lemma, with either sign."""
    return fn.implies(side**2 <= 1, side * fn.sum(R * M) <= fn.norm(R, 2) * nuclear(M))


@_dual_norms.derivation
def _(script: ProofScript) -> Node:
    algebra, symbols, (R, M, side) = Algebra(script), script.symbols, script.variables("R M side")
    svd, (k,) = algebra.singular(M), script.indices(M.axes[0])
    u, v = (symbols.tensor(M.axes[:1], lambda i, W=W: W(i, k)) for W in (svd.U, svd.V))
    y = symbols.map(lambda entry: entry * side(), u)
    bound = script.knowing(*svd.orthogonal).lemma(_bilinear, A=R, x=v, y=y, a=1, b=1)
    return script.follows(script.goal, bound, svd.product)


@lemma(d=ORDER, R=SQUARE, M=SQUARE)
def nuclear_duality(R: Expr, M: Expr) -> tuple[Expr, ...]:
    """Hölder's inequality for the spectral and the nuclear norm."""
    bound = fn.norm(R, 2) * nuclear(M)
    return tuple(side * x <= bound for x in (fn.sum(R * M), fn.trace(R @ M)) for side in (1, -1))


@nuclear_duality.hints
def _(R: Expr, M: Expr) -> Hints:
    for side in (1, -1):
        yield use(_dual_norms, R=R, M=M, side=side)
        yield use(_dual_norms, R=R.T, M=M, side=side)
    yield use(spectral_norm_transpose, A=R)


@lemma(d=ORDER, R=SQUARE, M=SQUARE)
def nuclear_of_factor(R: Expr, M: Expr) -> Expr:
    """A factor raises the nuclear norm by at most its spectral norm."""
    return nuclear(R @ M) <= fn.norm(R, 2) * nuclear(M)


@nuclear_of_factor.derivation
def _(script: ProofScript) -> Node:
    algebra, symbols, (R, M) = Algebra(script), script.symbols, script.variables("R M")
    (W, orthogonal, attained), svd = algebra.rotation(algebra.product(R, M)), algebra.singular(M)
    (k,), turned = script.indices(M.axes[0]), algebra.product(W, svd.V)
    x, y = (symbols.tensor(M.axes[:1], lambda i, X=X: X(i, k)) for X in (svd.U, turned))
    unit = algebra.zero(algebra.inner(y, y) - 1, *orthogonal, *svd.orthogonal)
    bound = script.knowing(unit, *svd.orthogonal).lemma(_bilinear, A=R, x=x, y=y, a=1, b=1)
    return script.follows(script.goal, bound, attained, svd.product)
