"""Each lemma of the library is searched and proved, without the ranges that it is searched in."""

import pytest

import otcheck as oc
from otcheck.prove.library import LEMMAS


@pytest.mark.parametrize("name", oc.lemmas.__all__)
def test_a_lemma_is_proved_beyond_its_declared_ranges(name):
    lemma = getattr(oc.lemmas, name)
    outcome = lemma.check(cases=1000)
    assert (outcome.verdict, outcome.notes) == ("proved", ())
    assert not any(rule == "upper" for _, rule in lemma._provable.prove().theorem.needs)


def test_a_lemma_uses_only_those_above_it():
    for position, entry in enumerate(LEMMAS.values()):
        assert set(entry._provable.prove().theorem.lemmas) <= set(list(LEMMAS)[:position])


def test_an_unknown_lemma_is_answered_with_the_list():
    with pytest.raises(AttributeError, match="pinsker"):
        oc.lemmas.pinskers  # noqa: B018
