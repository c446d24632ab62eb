"""Guessing the couplings against which to use the optimality of a transport plan."""

from collections.abc import Iterator, Sequence
from functools import partial

from otcheck.kernel.proof.symbols import Application
from otcheck.kernel.proof.terms import Poly
from otcheck.prove.indices import costs
from otcheck.prove.indices.nodes import Candidate
from otcheck.prove.indices.prover import Prover, Task
from otcheck.prove.indices.reading import reachable

WORK_PER_COMPARISON = 10


def problems(prover: Prover, *polys: Poly) -> list[Application]:
    """The transport problems in some polynomials. Those of a batch share their indices."""
    found = [
        x for x in reachable(prover.symbols, *polys) if x.definition.kind in ("exact", "sinkhorn")
    ]
    return [Application(x.symbols, x.number, x.definition.parameters) for x in found]


def same_argument(a: Application, k: int, b: Application) -> bool:
    """Whether two transport problems have the same k-th argument."""
    return _agree(a, k, b, k)


def _is_reverse(a: Application, b: Application) -> bool:
    """Whether each transport problem starts where the other ends."""
    return _agree(a, 0, b, 1) and _agree(a, 1, b, 0)


def _agree(a: Application, j: int, b: Application, k: int) -> bool:
    if (axes := a.definition.arguments[j].axes) != b.definition.arguments[k].axes:
        return False
    return all(a.argument(j, *at) == b.argument(k, *at) for at in a.symbols.over(*axes))


def comparisons(task: Task, facts: Sequence[Candidate]) -> list[Candidate]:
    """For a main inequality: each optimal plan does no worse than some other couplings."""
    if task.is_side or task.claim.kind == "==":
        return []
    if not (found := problems(task.prover, task.claim.poly)):
        return []
    has_potentials = any(_has_potentials(task, problem) for problem in found)
    cache, key = task.context.cache, ("plans", tuple(found), has_potentials)
    if key not in cache:
        inside = (x for fact in facts for x in reachable(task.symbols, fact.relation.poly))
        wants_gibbs = any(x.definition.kind == "log" for x in inside) or has_potentials
        cache[key] = [x for problem in found for x in _against(task, problem, found, wants_gibbs)]
        task.budget.spend(WORK_PER_COMPARISON * len(cache[key]))
    return cache[key]


def gibbs_forms(task: Task, facts: Sequence[Candidate]) -> Iterator[Candidate]:
    """Between positive marginals: the logarithm of an entropic plan is λ (f ⊕ g − M)."""
    cache = task.context.cache
    for problem in problems(task.prover, task.claim.poly):
        if problem.definition.kind != "sinkhorn" or not _has_potentials(task, problem):
            continue
        if (key := ("gibbs", problem)) not in cache:
            ones = task.symbols.tensor(problem.definition.arguments[2].axes, lambda *at: Poly.of(1))
            cache[key] = [
                task.candidate(costs.GIBBS_FORM, "gibbs", problem, ones, n, False)
                for n in range(len(ones.entries))
            ]
        yield from cache[key]


def _has_potentials(task: Task, problem: Application) -> bool:
    meanings = (task.symbols.meanings[f[0]] for term in task.claim.poly.terms for f in term)
    return any(m and m[0] == problem.number and m[1] in ("f", "g") for m in meanings)


def _against(
    task: Task, problem: Application, every_problem: list[Application], wants_gibbs: bool
) -> Iterator[Candidate]:
    """Against the plans between the same marginals, or else against the marginals' product."""
    symbols, axes = task.symbols, problem.definition.arguments[2].axes
    alike = [x for x in every_problem if x.definition.arguments[2].axes == axes]
    plans = {x: symbols.tensor(axes, partial(x, "plan")) for x in alike}
    rivals = [
        x
        for x in alike
        if x != problem and same_argument(problem, 0, x) and same_argument(problem, 1, x)
    ]
    for rival in rivals:
        yield task.candidate(costs.RIVAL_PLAN, "optimal", problem, plans[rival])
    reverses = [x for x in every_problem if x != problem and _is_reverse(problem, x)]
    for reverse in reverses:
        transposed = symbols.tensor(axes, lambda i, j, x=reverse: x("plan", j, i))
        yield task.candidate(costs.RIVAL_PLAN, "optimal", problem, transposed)
    if not rivals:
        product = symbols.tensor(axes, lambda i, j: problem.argument(0, i) * problem.argument(1, j))
        is_alone = len(every_problem) == 1
        cost = costs.INDEPENDENT_PLAN if is_alone else costs.INDEPENDENT_PLAN_AMONG_OTHERS
        yield task.candidate(cost, "optimal", problem, product)
    if problem.definition.kind == "sinkhorn" and (wants_gibbs or len(alike) > 1 + len(rivals)):
        for weight in plans.values():
            for n in range(len(weight.entries)):
                yield task.candidate(costs.GIBBS_FORM, "gibbs", problem, weight, n, False)
