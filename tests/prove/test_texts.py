"""The statements from real texts stay proved for every size, with hints where they have them."""

from itertools import islice

import pytest
from benchmarks import texts
from benchmarks.cases import hinted, learning_texts, transport_texts

import otcheck as oc

TRUE = {x.id: x for x in oc.claims_in(learning_texts, transport_texts) if x.expect != "refuted"}
DEAR = "initial-gap", "sinkhorn-iterations", "dro-duality"
"""Tried last, and so only if another proof is lost."""


@pytest.mark.slow
def test_with_hints_35_of_the_38_statements_are_proved_for_every_size():
    ordered = sorted(TRUE.values(), key=lambda x: x.id in DEAR)
    claims = (texts.hinted_copy(x) or x for x in ordered)
    proved = (x for x in claims if texts.attempt(x._provable, 0)[0].verdict == texts.EVERY_SIZE)
    assert (len(list(islice(proved, 35))), len(TRUE)) == (35, 38)


def test_each_hinted_copy_states_what_the_text_does():
    assert all(texts.hinted_copy(TRUE[x.id]) is x for x in hinted.OF_TEXTS)
    assert not any(x._hints for x in TRUE.values())


def test_the_summary_counts_proofs_with_hints_apart_from_unaided_ones(tmp_path):
    proof, failure = texts.Attempt(texts.EVERY_SIZE, 1), texts.Attempt(texts.OPEN, 1)
    results = [
        texts.Result("set", "unaided", True, proof),
        texts.Result("set", "hinted", True, failure, with_hints=proof),
        texts.Result("set", "open", True, failure, with_hints=failure),
    ]
    assert texts.summary("set", results).startswith("| `set` | 3 | 1 | 0 | 2 | - | 2 |")
    texts.write(tmp_path / "results.json", results, 0)
    assert texts.read(tmp_path / "results.json") == results
