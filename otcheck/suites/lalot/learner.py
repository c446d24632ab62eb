"""What the learner assumes. The supplement does not define it: see otcheck's own formulation."""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.suites.lalot.vocabulary import COST, LAM, LAW, LEARNER, SIZE


def kernel_cost(K: Expr) -> Expr:
    return fn.let("M", fn.diag(K)[:, None] - 2 * K + fn.diag(K)[None, :])


def triangle_inequality(M: Expr) -> Expr:
    """M_ik ≤ M_ij + M_jk, indexed by (i, j, k)."""
    return M[:, None, :] <= M[:, :, None] + M[None, :, :]


@oc.claim(source="The learner's cost", expect="refuted", kind=LEARNER, d=SIZE, K=oc.Kernel("d"))
def kernel_cost_triangle(K: Expr) -> Expr:
    """The cost Kᵢᵢ − 2 Kᵢⱼ + Kⱼⱼ of a kernel is a pseudo-metric.

    It is a squared distance and can break the triangle inequality, so Theorem 2 does not cover the
    learned cost.
    """
    return triangle_inequality(kernel_cost(K))


@oc.claim(
    source="The learner's cost",
    expect="proved",
    repairs="kernel-cost-triangle",
    d=SIZE,
    K=oc.Kernel("d"),
)
def kernel_root_triangle(K: Expr) -> tuple[Expr, ...]:
    """The square root of a kernel's cost is a pseudo-metric."""
    root = fn.sqrt(kernel_cost(K))
    return triangle_inequality(root), root == root.T, fn.diag(root) == 0


@oc.claim(
    source="The learner's gradient",
    expect="proved",
    repairs="dual-gradient-loss",
    d=SIZE,
    r=LAW,
    q=LAW,
    c=LAW,
    M=COST,
    lam=LAM,
)
def dual_gradient_objective(r: Expr, q: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """Where r > 0, the centred dual potential is a subgradient of the entropic objective in r."""
    at_r, at_q = (fn.sinkhorn(x, c, M, lam=lam) for x in (r, q))
    potential, _ = at_r.potentials
    return fn.implies(fn.min(r) > 0, 0 <= at_q.objective - at_r.objective - potential @ (q - r))


@oc.claim(
    source="The learner's gradient, Eq. 3",
    expect="refuted",
    kind=LEARNER,
    d=SIZE,
    r=LAW,
    c=LAW,
    M=oc.Metric("d"),
    lam=LAM,
)
def dual_gradient_loss(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """Where r > 0, the centred dual potential is the gradient of the Sinkhorn loss in r.

    It is the gradient of the objective, entropy included, so descending along it does not minimise
    the loss that Theorem 5 is about.
    """
    solution = fn.sinkhorn(r, c, M, lam=lam)
    potential, _ = solution.potentials
    return fn.implies(fn.min(r) > 0, potential == solution.cost_gradient)
