"""Claims about maps, positions, products and functions, which use each fact of those theories."""

import otcheck as oc
from otcheck import fn

SIZE = oc.Dim(2, 4)
VECTOR, POSITIVE, NUMBER = oc.Real(-5, 5, "d"), oc.Real(0.1, 5, "d"), oc.Real(-5, 5)
MAP, PERMUTATION, MATRIX = oc.Map("d"), oc.Permutation("d"), oc.Real(-5, 5, ("d", "d"))


@oc.claim(d=SIZE, x=POSITIVE, sigma=PERMUTATION)
def reordered(x, sigma):
    return fn.sum(fn.log(x[sigma])) == fn.sum(fn.log(x))


@oc.claim(d=SIZE, a=VECTOR, x=VECTOR, S=MAP, T=MAP)
def pushed(d, a, x, S, T):
    return fn.bincount(T, a, d) @ x[S] == a @ x[S[T]]


@oc.claim(d=SIZE, x=VECTOR, T=MAP)
def equal_points(d, x, T):
    i = fn.arange(d)
    return fn.implies(fn.all(i == T), x @ x == x @ x[T]), fn.sum(fn.indicator(T[:, None] == i)) == d


@oc.claim(d=SIZE, T=MAP)
def map_as_numbers(d, T):
    return T <= d - 1


@oc.claim(d=SIZE, M=MATRIX)
def best_entries(d, M):
    i = fn.arange(d)
    return M[i, fn.argmin(M, axis=1)] == fn.min(M, axis=1), M[i, fn.argmax(M, axis=1)] >= fn.diag(M)


@oc.claim(d=SIZE, x=VECTOR, T=MAP)
def first_image(x, T):
    return x[T[0]] + x[-1] <= 2 * fn.max(x)


@oc.claim(d=SIZE, x=POSITIVE)
def ends(x):
    return x[0] <= fn.sum(x), fn.log(x)[-1] <= fn.log(x[-1])


@oc.claim(d=SIZE, x=POSITIVE)
def running_sums(x):
    return (
        fn.cumsum(x)[0] == x[0],
        fn.cumsum(x)[-1] == fn.sum(x),
        2 * x @ fn.cumsum(x) == fn.sum(x) ** 2 + x @ x,
    )


@oc.claim(d=SIZE, x=VECTOR)
def slices(x):
    return x[1:] <= fn.max(x), x[::-1] <= fn.max(x), fn.roll(x, 1) <= fn.max(x)


@oc.claim(d=SIZE, x=POSITIVE, y=oc.Real(0, 5, "d"))
def products(x, y):
    return fn.log(fn.prod(x)) == fn.sum(fn.log(x)), fn.prod(y) >= 0


@oc.claim(d=SIZE, x=VECTOR)
def rounded(x):
    return fn.sum(fn.floor(x)) <= fn.sum(fn.ceil(x)), x < fn.floor(x) + 1


@oc.claim(d=SIZE, m=SIZE, A=MATRIX, R=oc.Real(-1, 1, ("d*m", "d*m")))
def partial_traces(d, m, A, R):
    return fn.trace(fn.kron(A, fn.eye(m)) @ R) == fn.trace(A @ fn.partial_trace(R, (d, m), 1))


@oc.claim(d=SIZE, w=oc.Simplex("d"), x=VECTOR, h=oc.ConvexFunction())
def jensen(w, x, h):
    return h(w @ x) <= w @ h(x)


@oc.claim(d=SIZE, x=VECTOR, y=VECTOR, h=oc.ConvexFunction(increasing=True))
def fenchel(x, y, h):
    return x @ y <= fn.sum(h(x) + h.conjugate(y)), h.derivative(x) >= 0


@oc.claim(d=SIZE, x=VECTOR, g=oc.MonotoneFunction(strict=True))
def keeps_order(x, g):
    return g(x) < g(x + 1), g(x) <= g(fn.abs(x))


CURVATURES = {"mu": oc.Real(0.1, 1), "L": oc.Real(1, 2)}


@oc.claim(
    d=SIZE, x=VECTOR, u=VECTOR, **CURVATURES,
    f=oc.Function("d", strong="mu", smooth="L", minimum_at="u"),
)  # fmt: skip
def near_the_minimum(f, mu, L, x, u):
    gap, distance = f(x) - f(u), fn.sum((x - u) ** 2)
    return mu * distance / 2 <= gap, gap <= L * distance / 2


@oc.claim(
    d=SIZE, x=VECTOR, u=VECTOR,
    f=oc.Function("d", lipschitz=2), C=oc.ConvexSet("d", containing="u", diameter=3),
)  # fmt: skip
def projected(f, C, x, u):
    distance = fn.sum((C.project(x) - u) ** 2)
    return distance <= fn.sum((x - u) ** 2), distance <= 9, fn.sum(f.gradient(x) ** 2) <= 4


@oc.claim(d=SIZE, x=VECTOR, y=VECTOR, h=oc.ConvexFunction(), g=oc.ConvexFunction())
def by_lemma(d, x, y, h, g):
    def gap(f, v):
        return fn.mean(f(v)) - f(fn.mean(v))

    return fn.chain(0, "<=", gap(h, x), "<=", gap(h, x) + gap(g, y))


@by_lemma.hints
def _(d, x, h):
    yield oc.hints.use(jensen, w=fn.ones(d) / d, x=x, h=h)


@oc.claim(d=SIZE, A=MATRIX, x=VECTOR, T=MAP)
def polynomial_gradients(d, A, x, T):
    quadratic, gathered = fn.grad(lambda v: v @ A @ v), fn.grad(lambda v: fn.sum(v[T] ** 3))
    return quadratic(x) == (A + A.T) @ x, gathered(x) == 3 * fn.bincount(T, x[T] ** 2, d)


@oc.claim(d=SIZE, x=POSITIVE, p=oc.Real(-2, 2))
def smooth_gradients(x, p):
    return (
        fn.grad(fn.logsumexp)(x) == fn.softmax(x),
        fn.grad(fn.l2)(x) == x / fn.l2(x),
        fn.grad(lambda v: fn.sum(fn.log(v) + 1 / v + v**p))(x) == (1 - 1 / x + p * x**p) / x,
    )


@oc.claim(d=SIZE, x=POSITIVE, A=MATRIX)
def kinks(x, A):
    bent = fn.grad(lambda v: fn.sum(fn.abs(v) + fn.maximum(v, 0) + fn.minimum(v, -1)))
    return bent(x) == 2, fn.grad(lambda B: fn.trace(B @ B))(A) == 2 * A.T


@oc.claim(d=SIZE, x=VECTOR, y=POSITIVE)
def curvatures(x, y):
    p, softplus = fn.softmax(x), fn.grad(lambda v: fn.sum(fn.log(1 + fn.exp(v))))
    return (
        fn.grad(fn.grad(fn.logsumexp))(x) == fn.diag(p) - fn.outer(p, p),
        fn.grad(lambda v: y @ softplus(v))(x) == y * softplus(x) * (1 - softplus(x)),
    )


@oc.claim(d=SIZE, M=MATRIX, sigma=PERMUTATION, T=MAP)
def assignments(d, M, sigma, T):
    def cost(r):
        return fn.sum(M[fn.arange(d), r])

    least, most = fn.minimize(cost, oc.Permutation(d)).value, fn.maximize(cost, oc.Map(d)).value
    return least <= cost(sigma), cost(T) <= most, most <= fn.sum(fn.max(M, axis=1))


@oc.claim(d=SIZE, k=oc.Dim(0, 1), x=VECTOR)
def numbered_entry(k, x):
    return x[k] <= fn.max(x)


COVERED = (
    *(reordered, pushed, equal_points, map_as_numbers, best_entries, first_image),
    *(ends, running_sums, slices, products, rounded, partial_traces),
    *(jensen, fenchel, keeps_order, near_the_minimum, projected, by_lemma),
    *(polynomial_gradients, smooth_gradients, kinks, curvatures, assignments, numbered_entry),
)


@oc.claim(d=SIZE, x=POSITIVE)
def across_a_branch(x):
    return fn.grad(lambda v: fn.sum(fn.where(v > 0, v, 0)))(x) == 1
