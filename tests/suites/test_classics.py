"""The search refutes each false classic unaided, and none of the true ones."""

import pytest

from otcheck.suites.classics import suite

HINTED = ("objective-jointly-convex", "w2-triangle")
"""`check` proves a claim that has hints."""


def test_thirteen_are_false_and_none_is_given_away():
    assert [claim.expect for claim in suite.claims].count("refuted") == 13
    assert len(suite.claims) == 20
    assert not any(claim.examples for claim in suite.claims)


@pytest.mark.parametrize("claim", suite.claims, ids=lambda claim: claim.id)
def test_verdict(claim):
    outcome = claim.check(budget="quick")
    true = "proved" if claim.id in HINTED else "supported"
    assert outcome.verdict == ("refuted" if claim.expect == "refuted" else true)
    assert outcome.counts.solver_failures == 0


@pytest.mark.parametrize(
    "id",
    [
        "ot-below-sinkhorn",
        "sinkhorn-decreasing-in-lam",
        "gap-below-2logd",
        "objective-jointly-convex",
        "w2-triangle",
    ],
)
def test_a_true_classic_is_proved_for_every_size(id):
    (claim,) = (claim for claim in suite.claims if claim.id == id)
    assert claim.prove(cases=100).scope.startswith("for every d ≥ 1")
