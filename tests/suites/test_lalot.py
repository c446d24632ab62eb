"""The audit's checks can fail: weakened claims are refuted, and altered proofs break."""

import inspect
from fractions import Fraction

import numpy as np
import pytest

import otcheck as oc
from otcheck import fn
from otcheck.kernel.meaning.atoms.logic import Compare
from otcheck.kernel.meaning.atoms.sources import Constant
from otcheck.kernel.meaning.statement import Statement, Step
from otcheck.kernel.proof import check as kernel
from otcheck.prove import provable
from otcheck.prove.provable import Provable
from otcheck.report.routes import Routes
from otcheck.suites.lalot import complexity, generalisation, suite
from otcheck.suites.lalot.probability import DELTA, root, with_confidence
from tests.prove.tightening import with_cut

CLAIMS = {claim.id: claim for claim in suite.claims}
SHARP = [
    "lemma1-joint",
    "lemma2-sharp",
    "cor2-sharp",
    "eq17c-sharp",
    "st4-sharp",
    "eq18-lipschitz-sup",
]


@pytest.fixture(scope="module")
def audited(audit):
    return {outcome.id: outcome for outcome in audit("lalot").outcomes}


def test_no_witness_is_given_and_every_reference_resolves():
    assert not any(claim.examples for claim in suite.claims)
    assert {id for claim in suite.claims for id in claim.uses + claim.repairs} <= set(CLAIMS)
    repaired = {id for claim in suite.claims for id in claim.repairs}
    findings = (x for x in suite.claims if x.expect == "refuted" and not x.control)
    assert repaired == {claim.id for claim in findings if not claim.restates}
    assert {id for claim in suite.claims for id in claim.restates} <= repaired
    assert not any(claim.kind for claim in suite.claims if claim.restates)


@pytest.mark.parametrize("id", [id for id, claim in CLAIMS.items() if claim.expect == "refuted"])
def test_a_witness_is_small_enough_to_check_by_hand(id):
    witness = CLAIMS[id].check(seed=1).witness
    entries = [x for value in witness.values() for x in np.array(value, dtype=object).flat]
    assert witness.get("d", 2) <= 3
    assert max(x.denominator for x in entries) <= 20


@pytest.mark.parametrize("id", SHARP)
def test_a_sharp_bound_is_reached_and_not_refuted(id):
    outcome = CLAIMS[id].check(seed=1)
    assert outcome.verdict == "proved"
    assert 0.99 <= outcome.tightness <= 1


@pytest.mark.parametrize("id", SHARP)
def test_a_sharp_bound_cut_by_two_percent_is_refuted(id):
    original = CLAIMS[id]

    def cut(**variables):
        lhs, rhs = original.function(**variables).args
        return lhs <= 0.98 * rhs

    cut.__signature__ = inspect.signature(original.function)
    assert oc.claim(**original.domains)(cut).check().margin > 0


DISPLAYS = {
    # The number of links, the false ones, those without a proof, and the conclusion's verdict.
    "thm2-subadditivity-display": (8, [], [], "proved"),
    "eq13-display": (2, [], [], "proved"),
    "eq17-display": (7, [], [], "proved"),
    "thm3-difference-display": (3, [1, 2], [], "proved"),
    "eq9-display": (7, [3, 5], [6, 7], "refuted"),
    "thm4-display": (5, [], [], "proved"),
    "eq19-display": (2, [], [], "proved"),
    "eq21-display": (3, [], [], "proved"),
}


def test_every_display_is_listed():
    assert set(DISPLAYS) == {id for id in CLAIMS if id.endswith("-display")}


@pytest.mark.slow
@pytest.mark.parametrize("id", DISPLAYS)
def test_a_display_is_refuted_at_its_false_links_alone(id, audited):
    count, false, unproved, conclusion = DISPLAYS[id]
    expected = dict.fromkeys(range(1, count + 1), "proved")
    expected |= dict.fromkeys(false, "refuted") | dict.fromkeys(unproved, "supported")
    outcome = audited[id]
    assert dict(enumerate((link.verdict for link in outcome.steps), 1)) == expected
    assert outcome.conclusion.verdict == conclusion
    assert outcome.as_expected


def mcdiarmid_with_exponent_2_5(p, f):
    law = fn.product_law(p)
    x, spread = f - fn.expectation(law, f), fn.sum(fn.bounded_differences(f) ** 2)
    return fn.implies(
        (spread > 0) & (x > 0), fn.tail(law, x) <= fn.exp(-2.5 * x**2 / spread), entrywise=True
    )


def theorem3(complexities, roots):
    def weakened(m, p, ell, delta):
        model = fn.finite_model(p, ell, m)
        return with_confidence(
            model,
            model.deviation,
            lambda delta: complexities * model.rademacher + roots * fn.max(ell) * root(delta, m),
            delta,
        )

    return oc.claim(delta=DELTA, **generalisation.MODEL)(weakened)


def theorem4_without_its_lam_term(m, p, h, y, M, lam):
    smooth, exact = complexity.sinkhorn_losses(h, y, M, lam), complexity.exact_losses(h, y, M)
    return complexity.R_m(p, smooth, m) <= complexity.R_m(p, exact, m)


WEAKENED = {
    "McDiarmid's exponent": lambda: oc.claim(
        **{name: d for name, d in CLAIMS["st1-mcdiarmid"].domains.items() if name != "delta"}
    )(mcdiarmid_with_exponent_2_5),
    "root term": lambda: theorem3(2, 0.7),
    "complexity term": lambda: theorem3(1, 1),
    "lam term": lambda: oc.claim(**complexity.ON_A_LAW)(theorem4_without_its_lam_term),
}


@pytest.mark.parametrize("name", WEAKENED)
def test_a_weakened_learning_bound_is_refuted(name):
    assert WEAKENED[name]().check().margin > 0


TO_PROVE = [id for id, x in CLAIMS.items() if x.expect != "refuted" and not x.cited]
GIVEN_MAURER = {"st2-one-function", "eq19-contraction"}
THEOREM_5 = ["thm5-risk-bound", "thm5-softmax", "thm5-repaired"]


def test_every_true_claim_but_the_cited_one_expects_a_proof():
    assert [id for id, claim in CLAIMS.items() if claim.expect == "proved"] == TO_PROVE
    assert [id for id, claim in CLAIMS.items() if claim.cited] == ["st2-contraction"]


@pytest.mark.parametrize("id", THEOREM_5)
def test_theorem_5_is_declared_for_every_delta(id):
    assert repr(CLAIMS[id].domains["delta"]) == repr(oc.Real(0, 1, log=True, open="lo"))


@pytest.mark.slow
@pytest.mark.parametrize("id", THEOREM_5)
def test_theorem_5_is_proved_for_every_size_and_delta_with_no_citation(id, audited):
    outcome = audited[id]
    assert (outcome.verdict, outcome.given, outcome.notes) == ("proved", (), ())
    assert outcome.scope.startswith("for every L, k, n, m ≥ 1,")
    assert outcome.scope.endswith("every δ in (0, 1]")
    chain = outcome.proof.certificate["lemmas"]
    assert "lemmas/vector-contraction" in [lemma["id"] for lemma in chain]
    assert "cited" not in [lemma["method"] for lemma in chain]


@pytest.mark.slow
@pytest.mark.parametrize(
    "claim",
    [
        oc.lemmas.vector_contraction,
        oc.lemmas.expected_vector_contraction,
        oc.lemmas.softmax_lipschitz_sup,
        CLAIMS["eq18-lipschitz-sup"],
    ],
    ids=lambda claim: claim.id,
)
def test_a_constant_for_the_sup_norm_cut_by_one_percent_is_refuted(claim):
    (outcome,) = oc.verify(with_cut(claim, Fraction(1, 100)), prove=False, jobs=1).outcomes
    assert outcome.verdict == "refuted"


@pytest.mark.slow
def test_each_proof_holds_for_every_size_given_at_most_the_contraction(audited):
    for outcome in (audited[id] for id in TO_PROVE):
        statement = CLAIMS[outcome.id]._statement
        needs = kernel.check(statement, outcome.proof.certificate, provable._ACCEPTED).needs
        for name, values in statement.sizes.items():
            assert (name, "upper") not in needs and ((name, "lower") not in needs or values[0] == 1)
        assert outcome.given == ("st2-contraction",) * (outcome.id in GIVEN_MAURER), outcome.id
        assert outcome.notes == (), outcome.id


@pytest.mark.parametrize("id", ["thm2-gluing", "thm4-binomial", "eq20-algebra", "thm5-algebra"])
def test_an_identity_breaks_when_any_constant_changes(id, request):
    statement, steps = CLAIMS[id]._statement, []
    unshare(statement, len(statement.steps) - 1, steps)
    assert is_proved(Statement(statement.domains, tuple(steps)))
    # The value that `where` gives an empty bin is multiplied by zeros.
    idle = {arg for step in steps if step.atom.name in ("where", "series") for arg in step.args}
    constants = [i for i, s in enumerate(steps) if isinstance(s.atom, Constant) and i not in idle]
    assert constants
    request.getfixturevalue("little_work")
    for i in constants:
        changed = Constant((str(Fraction(steps[i].atom.entries[0]) + Fraction(1, 10)),), ())
        altered = Statement(statement.domains, (*steps[:i], Step(changed, ()), *steps[i + 1 :]))
        assert not is_proved(altered)


def is_proved(statement):
    """An inequality must follow from its assumptions exactly, which a looser one does not."""
    steps = statement.steps
    if statement.clauses[0].relation != "==":
        steps = [Step(Compare("=="), x.args) if isinstance(x.atom, Compare) else x for x in steps]
    return Provable("", Statement(statement.domains, tuple(steps))).proved() is not None


def unshare(statement, position, steps):
    """Writes the formula out as a tree, so that each occurrence of a constant is its own step."""
    step = statement.steps[position]
    if step.atom.name in ("series_index", "variable") and step in steps:
        return steps.index(step)
    steps.append(Step(step.atom, tuple(unshare(statement, arg, steps) for arg in step.args)))
    return len(steps) - 1


def test_the_report_has_computed_plots_and_is_fair_to_the_authors(audit):
    report = audit("lalot")
    assert report.as_expected
    assert report.conclusion.startswith("The main result survives")
    assert "Theorem 5 is proved outright. The proof covers finite laws" in report.conclusion
    assert "assumed only by st2-one-function, eq19-contraction." in report.conclusion
    assert Routes(report.outcomes).summit() == "thm5-risk-bound"
    exhibits = {getattr(x, "title", None): x for part in report.sections for x in part.exhibits}
    curves = {series.label: series for series in exhibits["The Sinkhorn gap against λ"].series}
    attained = curves["Uniform, discrete metric"]
    sharp = curves["Sharp: W / λ"].y[0] * curves["Sharp: W / λ"].x[0]
    assert 0.99 * sharp < max(np.multiply(attained.x, attained.y)) <= sharp
    failures = {
        x.label: max(np.subtract(x.y, x.x))
        for x in exhibits["Failure probability against δ"].series
    }
    assert failures["Theorem 3"] <= 0 < failures["The same bound, used two-sided"]
