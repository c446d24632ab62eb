"""With the search for counterexamples off, the provers fail on every false claim.

They get a share of their usual work here. Set OTCHECK_FULL_WORK=1 to give them all of it.
"""

import os
from dataclasses import replace
from fractions import Fraction

import pytest

import otcheck as oc
from otcheck.kernel import proof as kernel
from otcheck.kernel.checks import RejectedError
from otcheck.prove import hinting, provable
from otcheck.prove.failure import NoProofError
from otcheck.prove.indices.models import Models
from otcheck.prove.indices.prover import WorkBudget
from otcheck.prove.library import LEMMAS
from otcheck.prove.reals import finder
from otcheck.suites import classics, lalot
from scripts.benchmarks.cases import hard_false, hinted, labelled, to_prove
from tests.prove.tightening import with_cut

DIVISOR = 1 if os.environ.get("OTCHECK_FULL_WORK") == "1" else 25
CUT = Fraction(1, 10**9)

# Each of these has equality in its domain, or comes arbitrarily close to it, as each lemma does.
SHARP_IN_SUITES = """
    thm1-distance thm2-triangle thm2-repaired thm2-gluing-cost prop1-range lemma1-joint
    lemma1-repaired lemma2-lower lemma2-sharp st3-villani cor1-total-variation cor2-sharp st4-sharp
    eq17a eq17c-sharp eq17d eq20-algebra thm5-algebra ot-below-sinkhorn sinkhorn-decreasing-in-lam
    objective-jointly-convex w2-triangle sqrt-js-triangle divergence-nonneg-sqeuclid
"""


def by_id(*claims):
    """The plugin would collect a list of claims as tests."""
    found = {claim.id: claim for claim in claims}
    assert len(found) == len(claims)
    return found


SUITES = by_id(*lalot.suite.claims, *classics.suite.claims)
SHARP = by_id(*(SUITES[id] for id in SHARP_IN_SUITES.split()), *oc.lemmas.suite.claims)
FALSE = by_id(
    *(with_cut(claim, CUT) for claim in SHARP.values()),
    *(claim for claim in SUITES.values() if claim.expect == "refuted"),
    *labelled(to_prove, true=False),
    *labelled(hard_false, true=False),
    replace(
        to_prove.bretagnolle_huber_099,
        id="bretagnolle-huber-099-hinted",
        _hints=hinted.bretagnolle_huber._hints,
    ),
)


@pytest.fixture
def prove(monkeypatch):
    """Lemmas keep their results, so they are proved before anything is reduced or switched off."""

    def run(claim, *, pruning=True):
        fresh = replace(claim._provable, _result=None)
        hints = hinting.stated(fresh.statement, fresh.hints)
        for lemma in (
            *(x._provable for x in LEMMAS.values()),
            *(x.lemma for x in hints if x.lemma),
        ):
            lemma.prove()
        monkeypatch.setattr(provable, "WorkBudget", lambda work: WorkBudget(work / DIVISOR))
        monkeypatch.setattr(finder, "WORK", finder.WORK // DIVISOR)
        if not pruning:
            monkeypatch.setattr(Models, "refutes", lambda *_: False)
            monkeypatch.setattr(Models, "sharpness", lambda *_: None)
        return fresh.prove()

    return run


@pytest.mark.parametrize("id", FALSE)
@pytest.mark.parametrize("pruning", [False, True], ids=["unpruned", "pruned"])
def test_a_false_claim_is_not_proved(id, pruning, prove):
    """Pruning drops the goals that are false in floats, and so hides them from the kernel."""
    with pytest.raises(NoProofError) as failure:
        prove(FALSE[id], pruning=pruning)
    assert "a prover stopped" not in str(failure.value)


@pytest.mark.parametrize("id", LEMMAS)
def test_the_proof_of_a_lemma_does_not_pass_for_its_cut(id):
    """This reaches the kernel however little work the provers get."""
    proof = SHARP[id]._provable.prove().proof
    assert kernel.check(with_cut(SHARP[id], Fraction(0))._statement, proof)
    with pytest.raises(RejectedError):
        kernel.check(FALSE[f"{id}-cut"]._statement, proof)
