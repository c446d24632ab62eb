"""Each public lemma needs no hint when restated, with other names and formulas for variables."""

import inspect

import pytest

import otcheck as oc
from otcheck.prove.library import LEMMAS, index
from tests.sampling import one_in

PUBLIC = {id: entry for id, entry in LEMMAS.items() if entry.is_public}
UNASKED = [id for id, entry in PUBLIC.items() if entry.is_tried_unasked]


def restated(entry):
    """A variable that may have either sign becomes a difference of two."""
    statement, arguments = entry._provable.statement, inspect.signature(entry.function).parameters
    domains, doubled = {}, set()
    for name, domain in entry.domains.items():
        domains[name if name in statement.dims else f"my_{name}"] = domain
        if isinstance(domain, oc.Real) and domain.shape and domain.lo < 0:
            domains[f"other_{name}"] = domain
            doubled.add(name)

    def claim(**given):
        values = {name: given.get(f"my_{name}", given.get(name)) for name in arguments}
        return entry.function(**values | {x: values[x] - given[f"other_{x}"] for x in doubled})

    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    claim.__signature__ = inspect.Signature([inspect.Parameter(name, kind) for name in domains])
    return oc.claim(id="restated", **domains)(claim)


@pytest.mark.slow
@pytest.mark.parametrize("id", one_in(4, UNASKED))
def test_a_restated_lemma_is_proved_with_no_hint(id):
    assert not restated(PUBLIC[id])._provable.prove().theorem.given


@pytest.mark.slow
def test_the_index_lists_the_functions_of_each_lemma():
    marks = {id: index.marks_of(entry._provable.statement) for id, entry in PUBLIC.items()}
    assert index.read() == marks, "run scripts/certify_lemmas.py"
