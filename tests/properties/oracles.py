"""Transport costs on which two solvers agree, and the elementary functions of the statements."""

import numpy as np
import ot
from scipy.special import entr, lambertw

import otcheck as oc
from tests.properties.harness import TOLERANCE


def lp_plan(r, c, M):
    """An optimal plan from the cvxpy LP.

    Adding 1 to every cost changes no plan. It keeps the optimum away from 0, where the solver
    would refuse to promise relative accuracy for marginals that differ only by rounding.
    """
    return oc.exact_ot(r, c, M + 1, method="cvxpy").plan


def pot_plan(r, c, M):
    plan, log = ot.emd(*map(np.ascontiguousarray, (r, c, M)), log=True)
    assert log["result_code"] == 1, f"POT stopped early: {log['warning']}"
    return plan


def exact_cost(r, c, M):
    """d_M(r, c)."""
    cost, second_opinion = (np.sum(solve(r, c, M) * M) for solve in (lp_plan, pot_plan))
    assert abs(cost - second_opinion) <= TOLERANCE, f"LP: {cost}, POT: {second_opinion}"
    return cost


def entropic_solution(r, c, M, lam):
    """`oc.sinkhorn`'s answer, once it has passed the optimality conditions and POT."""
    solution = oc.sinkhorn(r, c, M, lam=lam)
    plan, (f, g) = solution.plan, solution.potentials
    support = np.ix_(r > 0, c > 0)

    # A coupling of this form is the optimum, however it was found.
    gibbs = np.zeros_like(plan)
    gibbs[support] = np.exp(lam * (f[:, None] + g - M)[support])
    assert l1(plan - gibbs) <= TOLERANCE, "the plan is not exp(lam (f + g - M))"
    assert marginal_error(plan, r, c) <= TOLERANCE, "the plan is no coupling"

    # POT mishandles zero masses, so it gets the supports. It also stalls, but each iterate is the
    # optimum for its own marginals, and mending those sends half of their error along paths of
    # fewer than 2d cells. So the allowance shrinks to TOLERANCE as POT converges.
    theirs = np.zeros_like(plan)
    theirs[support] = ot.sinkhorn(
        r[r > 0], c[c > 0], M[support], 1 / lam, numItermax=100, stopThr=1e-12, warn=False
    )
    allowance = TOLERANCE + len(r) * marginal_error(theirs, r, c)
    assert l1(plan - theirs) <= allowance, "POT finds another plan"
    return solution


def sinkhorn_cost(r, c, M, lam):
    """The loss of Eq. 3, which leaves the entropy out."""
    return np.sum(entropic_solution(r, c, M, lam).plan * M)


def marginal_error(plan, r, c):
    return l1(plan.sum(1) - r) + l1(plan.sum(0) - c)


def entropy(P):
    # A solver may leave -1e-17 in an empty cell. Signs are the business of def1-polytope.
    return entr(np.maximum(P, 0)).sum()


def softmax(logits):
    weights = np.exp(logits)
    return weights / weights.sum(-1, keepdims=True)


def l1(x):
    return np.abs(x).sum()


def l2(x):
    return np.sqrt(np.sum(x * x))


def gap_constant(d):
    """W_d, the solution of W exp(W) = (d - 1) / e."""
    return lambertw((d - 1) / np.e).real
