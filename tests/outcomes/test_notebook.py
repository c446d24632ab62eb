from bs4 import BeautifulSoup

import otcheck as oc
from otcheck.outcomes.outcome import Counts


def shown(outcome):
    return BeautifulSoup(outcome._repr_html_(), "html.parser")


def test_a_refutation_shows_its_formula_and_witness():
    @oc.claim(x=oc.Real(0, 1), source="Lemma 3")
    def halving(x):
        """Halving loses nothing."""
        return x <= x / 2

    outcome = halving.check(cases=500)
    page = shown(outcome)
    assert "refuted halving · Lemma 3 (expected: holds)" in page.get_text()
    assert page.get_text().count("Halving loses nothing.") == 1
    assert page.mfrac.get_text() == "x2"
    assert page.pre.get_text().startswith(f"witness:\n  x = {outcome.witness['x']}\n")
    assert f"certified margin: {outcome.margin}" in page.pre.get_text()


def test_support_is_not_called_a_proof():
    page = shown(oc.Outcome("a", oc.Verdict.SUPPORTED, counts=Counts(9, 8)))
    assert page.pre.get_text() == "no counterexample in 8 cases; this is not a proof"


def test_text_stays_text():
    text = "</pre><script>alert(1)</script>"
    outcome = oc.Outcome(
        text, oc.Verdict.INCONCLUSIVE, text, text, text, reason=text, notes=(text,)
    )
    page = shown(outcome)
    assert page.script is None
    assert page.get_text().count(text) == 6
