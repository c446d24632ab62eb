"""The benchmark's claims on vectors and transport stay proved, for every size."""

import pytest

from scripts.benchmarks.cases import hinted, labelled, to_prove

CLAIMS = {
    claim.id: claim
    for claim in labelled(to_prove, true=True)
    if to_prove.TRUTH[claim.id]["family"] in ("vector", "transport")
} | {"bretagnolle-huber": hinted.bretagnolle_huber}


@pytest.mark.parametrize("id", CLAIMS)
def test_it_is_proved_for_every_size(id):
    proved = CLAIMS[id]._provable.prove()
    assert proved.theorem.method == "indices"
    assert "d" in proved.proof["certificate"]["general"]
    assert ("d", "upper") not in proved.theorem.needs
    assert not proved.hints.faults


@pytest.mark.slow
def test_the_elliptical_potential_lemma_is_proved_for_every_horizon_and_order():
    proved = hinted.elliptical_potential._provable.prove()
    assert not {("T", "upper"), ("d", "upper")} & proved.theorem.needs
    assert not proved.hints.faults
