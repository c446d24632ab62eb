"""Which statements `check()` proves unasked. Programs rely on it to call the others supported."""

from otcheck.kernel.atom import NoMeaningError
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.indices import certificate
from otcheck.kernel.indices.goals import Goal, Setting
from otcheck.kernel.indices.symbols import Symbols
from otcheck.kernel.indices.terms import Relation
from otcheck.kernel.statement import Statement
from otcheck.prove.indices.weights import weigh

_BEYOND_ALGEBRA = {
    *("exact_ot", "sinkhorn", "custom", "max", "min", "maximum", "minimum", "linf", "lambertw"),
    *("entropy", "kl", "softmax", "logsumexp", "rademacher", "expected_rademacher", "sample_law"),
    *("product_law", "tail", "bounded_differences", "worst_excess_risk"),
}


def is_plain(statement: Statement) -> bool:
    """Identities, and inequalities that are exactly sums of multiples of their assumptions."""
    clauses = statement.clauses
    if any(step.atom.name in _BEYOND_ALGEBRA for step in statement.steps) or not all(
        x.relation == "==" or (x.relation == "<=" and x.assumptions) for x in clauses
    ):
        return False
    if all(clause.relation == "==" for clause in clauses):
        return True
    try:
        setting = Setting(statement, certificate.choices(statement, list(statement.sizes))[0], {})
        goals = [x for x in setting.goals([]) if x.is_conclusion and x.claim.kind != "=="]
    except (NoMeaningError, RejectedError):
        return False
    return bool(goals) and all(_is_linear(setting.known, goal) for goal in goals)


def _is_linear(known: Symbols, goal: Goal) -> bool:
    relations = [hypothesis.relation for hypothesis in goal.hypotheses]
    columns = [x for x, kind in relations if kind != "!="] + [
        -x for x, kind in relations if kind == "=="
    ]
    return bool(weigh(known, Relation(goal.claim.poly, "=="), [(x, 1.0, False) for x in columns]))
