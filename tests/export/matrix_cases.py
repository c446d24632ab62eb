"""Claims about matrices, which use each fact of those theories."""

import math

import otcheck as oc
from otcheck import fn

SIZE, VECTOR = oc.Dim(2, 3), oc.Real(-2, 2, "d")
SQUARE, OBLONG = oc.Real(-2, 2, ("d", "d")), oc.Real(-2, 2, ("n", "d"))
SYMMETRIC, SEMIDEFINITE = oc.Symmetric("d"), oc.PositiveSemidefinite("d")
DEFINITE = oc.PositiveDefinite("d")


@oc.claim(d=SIZE, A=SEMIDEFINITE)
def root_squared(A):
    return fn.sqrtm(A) @ fn.sqrtm(A) == A


@oc.claim(d=SIZE, A=SYMMETRIC, B=SYMMETRIC)
def ordered_traces(A, B):
    return fn.implies(fn.loewner(A, B), fn.trace(A) <= fn.trace(B))


@oc.claim(d=SIZE, A=SYMMETRIC)
def ends_of_a_spectrum(A):
    return fn.eigvalsh(A) <= fn.eigvalsh(A)[-1], fn.eigvalsh(A) >= fn.eigvalsh(A)[0]


@oc.claim(d=SIZE, A=SQUARE)
def ends_of_singular_values(A):
    return fn.svdvals(A) <= fn.norm(A, 2), fn.svdvals(A) >= fn.norm(A, -2)


@oc.claim(n=SIZE, d=SIZE, A=OBLONG)
def oblong_norms(A):
    return (
        fn.norm(A, 2) >= 0,
        fn.sum(fn.svdvals(A)) >= 0,
        fn.sum(fn.eigvalsh(A.T @ A)) == fn.sum(A * A),
    )


@oc.claim(d=SIZE, A=SQUARE)
def sums_of_rows(A):
    return fn.norm(A, 1) == fn.norm(A.T, math.inf)


@oc.claim(d=SIZE, A=SQUARE, B=SQUARE)
def determinant_of_a_product(A, B):
    return fn.det(A @ B.T) == fn.det(A) * fn.det(B)


@oc.claim(d=SIZE, u=VECTOR, v=VECTOR)
def rank_one_update(d, u, v):
    return fn.det(fn.eye(d) + fn.outer(u, v)) == 1 + u @ v


@oc.claim(d=SIZE, A=DEFINITE)
def log_determinant(A):
    return fn.logdet(A) == fn.trace(fn.logm(A))


@oc.claim(d=SIZE, A=SYMMETRIC)
def product_of_eigenvalues(A):
    return fn.det(A) == fn.prod(fn.eigvalsh(A))


@oc.claim(d=SIZE, A=DEFINITE, b=VECTOR)
def solved(A, b):
    return A @ fn.solve(A, b) == b


@oc.claim(d=SIZE, Q=oc.Orthogonal("d"), x=VECTOR)
def isometry(Q, x):
    return (Q @ x) @ (Q @ x) == x @ x


@oc.claim(d=SIZE, A=oc.DensityMatrix("d"))
def entries_of_a_state(A):
    return fn.diag(A) >= 0


@oc.claim(d=SIZE, K=oc.Kernel("d"))
def kernel_is_semidefinite(K):
    return fn.psd(K)


@oc.claim(d=SIZE, A=DEFINITE)
def half_powers(A):
    power = fn.fractional_matrix_power
    return power(A, -0.5) @ power(A, 1.5) == A


@oc.claim(d=SIZE, A=DEFINITE, t=oc.Real(-2, 2))
def real_power(A, t):
    return fn.trace(fn.fractional_matrix_power(A, t)) > 0


@oc.claim(d=SIZE, A=SEMIDEFINITE, t=oc.Real(0.1, 2))
def positive_power(A, t):
    return fn.trace(fn.fractional_matrix_power(A, t)) >= 0


@oc.claim(d=SIZE, A=SQUARE)
def whole_powers(A):
    return fn.matrix_power(A, 2) == A @ A


@oc.claim(d=SIZE, A=DEFINITE, t=oc.Real(1, 2))
def next_power(A, t):
    return fn.fractional_matrix_power(A, t) == A @ fn.fractional_matrix_power(A, t - 1)


@oc.claim(n=SIZE, d=SIZE, A=OBLONG, x=VECTOR)
def stretch(A, x):
    return (A @ x) @ (A @ x) <= fn.norm(A, 2) ** 2 * (x @ x)


@oc.claim(n=SIZE, d=SIZE, A=OBLONG)
def tall_polar(A):
    U, _ = fn.polar(A)
    return fn.implies(fn.all(fn.eigvalsh(A.T @ A) > 0), fn.trace(U.T @ U) >= 0)


@oc.claim(A=oc.PositiveDefinite(2))
def written_out(A):
    return fn.det(A) == fn.prod(fn.eigvalsh(A)), fn.eigvalsh(A)[0] <= fn.eigvalsh(A)[1]


@oc.claim(A=oc.PositiveSemidefinite(2))
def written_out_trace(A):
    return fn.trace(A) >= 0


@oc.claim(A=oc.Real(-2, 2, (2, 2)))
def written_out_norm(A):
    return fn.svdvals(A)[1] <= fn.norm(A, 2)


@oc.claim(n=SIZE, d=SIZE, A=oc.PositiveSemidefinite("d"), w=oc.Real(0, 1, "n"))
def stacked(A, w):
    return fn.sum(fn.eigvalsh(w[:, None, None] * A), axis=1) == w * fn.trace(A)
