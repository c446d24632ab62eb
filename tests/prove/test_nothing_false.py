"""With the search for counterexamples off, the provers fail on every false claim.

They get a share of their usual work here, and some tests take a sample of their cases. Set
OTCHECK_FULL_WORK=1 for all the work and every case.
"""

import re
from copy import deepcopy
from dataclasses import replace
from fractions import Fraction

import pytest
from benchmarks.cases.displays import Display

import otcheck as oc
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.proof import check as kernel
from otcheck.prove import provable
from otcheck.prove.failure import NoProofError
from otcheck.prove.indices.budget import WorkBudget
from otcheck.prove.indices.models import Models
from otcheck.prove.library import LEMMAS
from otcheck.prove.reals import finder
from otcheck.suites import classics, lalot
from scripts.benchmarks.cases import (
    chains,
    first_order,
    hard_false,
    hinted,
    labelled,
    learning_texts,
    more_chains,
    more_statements,
    to_prove,
)
from tests.prove.tightening import with_cut, with_help
from tests.sampling import IS_FULL, one_in
from tests.suites.test_lalot import WEAKENED

DIVISOR, PRUNINGS = (1, [False, True]) if IS_FULL else (25, [False])
CUT = Fraction(1, 10**9)

# Each of these has equality in its domain, or comes arbitrarily close to it, as each lemma does.
SHARP_IN_SUITES = """
    thm1-distance thm2-triangle thm2-repaired thm2-gluing-cost prop1-range lemma1-joint
    lemma1-repaired lemma2-lower lemma2-sharp st3-villani cor1-total-variation cor2-sharp st4-sharp
    eq17a eq17c-sharp eq17d eq18-lipschitz-sup eq20-algebra thm5-algebra ot-below-sinkhorn
    sinkhorn-decreasing-in-lam objective-jointly-convex w2-triangle sqrt-js-triangle
    divergence-nonneg-sqeuclid
"""

# A share of its bound at which each of these is false. Most are those of tests/properties.
TOO_LITTLE = {
    **dict.fromkeys(["thm3-bounded-difference", "thm3-difference-repaired"], 1 - CUT),
    **dict.fromkeys(["eq9-repaired", "eq21-erm", "thm5-bounded-difference"], 1 - CUT),
    "eq19-coordinates": 1 - CUT,
    **dict.fromkeys(["eq9-symmetrisation", "thm4-sharp", "eq19-sharp", "thm5-majorant"], "0.98"),
    **dict.fromkeys(["thm3-generalisation", "thm3-concentration"], "0.88"),
    **dict.fromkeys(["st1-mcdiarmid", "eq20-one-sided"], "0.79"),
    **dict.fromkeys(["st2-contraction", "eq19-contraction"], "0.69"),
    **dict.fromkeys(["eq18-logits", "eq18-softmax", "eq19-chain", "eq19-softmax"], "0.061"),
    "eq18-sharp": "0.49",
    "thm5-any-loss": "0.4",
    "thm4-rademacher-gap": "0.196",
    "thm5-repaired": "0.088",
    "thm5-softmax": "0.0138",
    "thm5-risk-bound": "0.0126",
}


def by_id(*claims):
    """The plugin would collect a list of claims as tests."""
    found = {claim.id: claim for claim in claims}
    assert len(found) == len(claims)
    return found


SUITES = by_id(*lalot.suite.claims, *classics.suite.claims)
# No cut makes these false. The first has equality only at 0, and the second never.
BLUNT = {"lambertw-below-log", "positive-mean"}
LIBRARY = by_id(*(x for x in oc.lemmas.suite.claims if x.id not in BLUNT))


def too_much(id):
    return 1 - Fraction(TOO_LITTLE[id])


def twins():
    """False claims on finite models, each with a true one that it resembles."""
    for false, true in [
        ("st1-halved", "st1-mcdiarmid"),
        ("st2-halved", "st2-contraction"),
        ("thm3-difference-sign", "thm3-difference-repaired"),
        ("eq9-third-equality", "eq9-repaired"),
        ("eq9-fifth-equality", "eq9-repaired"),
        ("eq20-two-sided", "eq20-one-sided"),
    ]:
        yield SUITES[false], SUITES[true]
    for id in TOO_LITTLE:
        yield with_cut(SUITES[id], too_much(id)), SUITES[id]
    yield to_prove.symmetrisation_nudged, to_prove.symmetrisation
    yield to_prove.erm_excess_below_two_deviations_nudged, to_prove.erm_excess_below_two_deviations


# The plugin would collect a claim that is declared on import, so each test declares its own line.
SLIPS = {
    f"{display.id}.{number}": (display, number)
    for module in (chains, more_chains)
    for display in vars(module).values()
    if isinstance(display, Display)
    for number in display.slips
}
WEAKENED_FROM = {
    "McDiarmid's exponent": "st1-mcdiarmid",
    "root term": "thm3-generalisation",
    "complexity term": "thm3-generalisation",
    "lam term": "thm4-rademacher-gap",
}
HELPED = by_id(*(with_help(false, true) for false, true in twins()))
FALSE = by_id(
    *(with_cut(SUITES[id], CUT) for id in SHARP_IN_SUITES.split()),
    *(claim for claim in SUITES.values() if claim.expect == "refuted"),
    *labelled(to_prove, true=False),
    *labelled(hard_false, true=False),
    *(
        claim
        for claim in oc.claims_in(learning_texts, first_order, more_statements)
        if claim.expect == "refuted"
    ),
    replace(
        to_prove.bretagnolle_huber_099,
        id="bretagnolle-huber-099-hinted",
        _hints=hinted.bretagnolle_huber._hints,
    ),
)


@pytest.fixture(scope="module")
def proved_library():
    assert all(lemma._provable.proved() for lemma in LEMMAS.values())


@pytest.fixture
def prove(monkeypatch, proved_library):
    """Lemmas keep their results, so they are proved before anything is reduced or switched off."""

    def run(claim, *, pruning=True):
        fresh = replace(claim._provable)
        assert all(lemma.proved() for lemma in fresh._used)
        monkeypatch.setattr(provable, "WorkBudget", lambda work: WorkBudget(work / DIVISOR))
        monkeypatch.setattr(finder, "WORK", finder.WORK // DIVISOR)
        if not pruning:
            monkeypatch.setattr(Models, "refutes", lambda *_: False)
            monkeypatch.setattr(Models, "sharpness", lambda *_: None)
        return fresh.prove()

    return run


def attempts(ids):
    """Pruning drops the goals that are false in floats, and so hides them from the kernel."""
    unpruned = [pytest.param(id, False, id=f"unpruned-{id}") for id in ids]
    return unpruned + [pytest.param(id, True, id=f"pruned-{id}") for id in one_in(4, ids)]


@pytest.mark.parametrize(("id", "pruning"), attempts(FALSE))
def test_a_false_claim_is_not_proved(id, pruning, prove):
    with pytest.raises(NoProofError) as failure:
        prove(FALSE[id], pruning=pruning)
    assert "a prover stopped" not in str(failure.value)


@pytest.mark.parametrize(("id", "pruning"), attempts(SLIPS))
def test_a_line_with_a_slip_is_not_proved(id, pruning, prove):
    display, number = SLIPS[id]
    with pytest.raises(NoProofError) as failure:
        prove(display.line(number, slip=True), pruning=pruning)
    assert "a prover stopped" not in str(failure.value)


@pytest.mark.parametrize("id", one_in(4, LIBRARY))
@pytest.mark.parametrize("pruning", PRUNINGS)
def test_no_lemma_is_proved_with_a_cut(id, pruning, prove):
    """`test_a_proof_does_not_pass_for_its_cut` puts every lemma's cut to the kernel."""
    with pytest.raises(NoProofError) as failure:
        prove(with_cut(LIBRARY[id], CUT), pruning=pruning)
    assert "a prover stopped" not in str(failure.value)


@pytest.mark.parametrize("id", HELPED)
@pytest.mark.parametrize("pruning", PRUNINGS)
def test_no_false_claim_on_finite_models_is_proved_with_the_help_of_a_true_one(id, pruning, prove):
    with pytest.raises(NoProofError) as failure:
        prove(HELPED[id], pruning=pruning)
    assert not re.search("a prover stopped|no translation", str(failure.value))


@pytest.mark.parametrize("name", WEAKENED)
@pytest.mark.parametrize("pruning", PRUNINGS)
@pytest.mark.parametrize("is_helped", [False, True])
def test_no_bound_that_the_search_refutes_is_proved(name, is_helped, pruning, prove):
    claim = WEAKENED[name]()
    claim = with_help(claim, SUITES[WEAKENED_FROM[name]]) if is_helped else claim
    with pytest.raises(NoProofError) as failure:
        prove(claim, pruning=pruning)
    assert not re.search("a prover stopped|no translation", str(failure.value))


@pytest.mark.parametrize("id", [*LIBRARY, *(id for id in TOO_LITTLE if not SUITES[id].cited)])
def test_a_proof_does_not_pass_for_its_cut(id):
    """This reaches the kernel however little work the provers get."""
    claim, cut = (LIBRARY[id], CUT) if id in LIBRARY else (SUITES[id], too_much(id))
    proof, accepted = claim._provable.prove().proof, provable._ACCEPTED
    assert kernel.check(with_cut(claim, Fraction(0))._statement, proof, accepted)
    with pytest.raises(RejectedError):
        kernel.check(with_cut(claim, cut)._statement, proof, accepted)


def test_a_lemma_on_other_domains_does_not_keep_the_proof_of_the_library():
    lemma = oc.lemmas.likelier
    signed = replace(lemma, domains={**lemma.domains, "w": oc.Real(-1, 1, "d")})
    assert signed.check(budget="quick").verdict == "refuted"
    assert replace(lemma, domains=deepcopy(lemma.domains))._provable is lemma._provable


@pytest.mark.skipif(not IS_FULL, reason="it checks the cases of this file, and not the provers")
@pytest.mark.parametrize("id", TOO_LITTLE)
def test_a_share_that_is_too_little_is_refuted(id):
    false = replace(with_cut(SUITES[id], too_much(id)), expect="refuted")
    assert oc.verify(false, prove=False, jobs=1).as_expected
