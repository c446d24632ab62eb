"""Each lemma of the library is searched and proved, without the ranges that it is searched in."""

import pickle
from dataclasses import replace

import cloudpickle
import pytest

import otcheck as oc
from otcheck.prove.library import LEMMAS
from tests.sampling import IS_FULL

CASES = 3000 if IS_FULL else 300


@pytest.mark.parametrize("name", oc.lemmas.__all__)
def test_a_lemma_is_proved_beyond_its_declared_ranges(name):
    lemma = getattr(oc.lemmas, name)
    outcome = lemma.check(cases=CASES)
    assert (outcome.verdict, outcome.given, outcome.notes) == ("proved", (), ())
    bounded = {name for name, rule in lemma._provable.prove().theorem.needs if rule == "upper"}
    # A probability is at most 1.
    assert bounded <= {"delta"}


@pytest.mark.parametrize("id", [x.id for x in LEMMAS.values() if x.function.__name__[0] == "_"])
def test_a_step_towards_a_lemma_is_searched_too(id):
    claim = oc.claim(**LEMMAS[id].domains)(LEMMAS[id].function)
    assert claim.check(cases=max(CASES, 1000)).verdict == "supported"


def test_the_lemmas_can_be_listed_and_read():
    assert oc.claims_in(oc.lemmas) == list(oc.lemmas.suite.claims)
    assert str(oc.lemmas.positive_mean).startswith("positive-mean(d, w, x): A mean of positive")


@pytest.mark.slow
@pytest.mark.parametrize("id", LEMMAS)
def test_a_proof_is_found_again_from_its_hints_and_the_lemmas_above_it(id):
    lemma = LEMMAS[id]._provable
    found = lemma.from_hints()
    used = {x["id"].removeprefix("lemmas/") for x in found.proof["lemmas"]}
    used = {x for x in used if not x.startswith("auxiliary/")}
    assert used <= set(lemma.library.ids) and id not in used
    assert not found.hints.faults


def test_a_lemma_keeps_its_proof_in_another_process():
    copy = pickle.loads(cloudpickle.dumps(replace(oc.lemmas.minkowski)))
    assert copy._provable is LEMMAS["minkowski"]._provable


def test_an_unknown_lemma_is_answered_with_the_list():
    with pytest.raises(AttributeError, match="pinsker"):
        oc.lemmas.pinskers  # noqa: B018
