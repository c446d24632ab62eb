"""Which statements `check()` proves unasked. Programs rely on it to call the others supported."""

from otcheck.kernel.atom import NoMeaningError
from otcheck.kernel.atoms.sources import Constant
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.indices import certificate
from otcheck.kernel.indices.goals import Goal, Setting
from otcheck.kernel.indices.terms import Relation
from otcheck.kernel.statement import Statement
from otcheck.prove.indices.weights import weigh
from otcheck.prove.provable import Provable

_BEYOND_ALGEBRA = {
    *("exact_ot", "sinkhorn", "custom", "max", "min", "maximum", "minimum", "linf", "lambertw"),
    *("entropy", "kl", "softmax", "logsumexp", "rademacher", "expected_rademacher", "sample_law"),
    *("product_law", "tail", "bounded_differences", "worst_excess_risk", "where", "indicator"),
}


def is_plain(statement: Statement) -> bool:
    """Identities, and inequalities that are exactly sums of multiples of their assumptions."""
    clauses = statement.clauses
    if (
        any(step.atom.name in _BEYOND_ALGEBRA for step in statement.steps)
        or not all(x.relation == "==" or (x.relation == "<=" and x.assumptions) for x in clauses)
        or _has_power_series(statement)
    ):
        return False
    if all(clause.relation == "==" for clause in clauses):
        return not any(clause.assumptions for clause in clauses) or _needs_no_assumption(statement)
    try:
        setting = Setting(statement, certificate.choices(statement, [])[0], {})
        goals = [x for x in setting.goals([]) if x.is_conclusion and x.claim.kind != "=="]
        return bool(goals) and all(_is_linear(setting, goal) for goal in goals)
    except (NoMeaningError, RejectedError):
        return False


def _needs_no_assumption(statement: Statement) -> bool:
    for assumption in {i for clause in statement.clauses for i in clause.assumptions}:
        statement = statement.without(assumption)
    return Provable("", statement).proved() is not None


def _has_power_series(statement: Statement) -> bool:
    """Whether anything but a constant is raised to a power that varies with a series' index."""
    steps, varying = statement.steps, set[int]()
    for position, step in enumerate(steps):
        name, args = step.atom.name, step.args
        if name == "power" and args[1] in varying and not isinstance(steps[args[0]].atom, Constant):
            return True
        if name == "series_index" or (name != "series" and varying.intersection(args)):
            varying.add(position)
    return False


def _is_linear(setting: Setting, goal: Goal) -> bool:
    """The domains may add their equations, such as a law's mass, but not their bounds."""
    relations = [x.relation for x in goal.hypotheses]
    relations += [x.relation for x in setting.given if x.relation.kind == "=="]
    columns = [x for x, kind in relations if kind != "!="]
    columns += [-x for x, kind in relations if kind == "=="]
    target = Relation(goal.claim.poly, "==")
    return bool(weigh(setting.known, target, [(x, 1.0, False) for x in columns]))
