"""The book's findings are found unaided and hold in plain NumPy, and its table tells the truth."""

from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import otcheck as oc
from otcheck.kernel.meaning.stored import encode_statement
from otcheck.suites.ot4ml import narrative, suite
from otcheck.suites.ot4ml.contents import STATEMENTS
from otcheck.suites.ot4ml.vocabulary import ERROR, HYPOTHESIS, READING

COMMITTED = Path(__file__).parents[2] / "reports/ot4ml/report.json"
CLAIMS = {claim.id: claim for claim in suite.claims}
FINDINGS = {
    "two-points": HYPOTHESIS,
    "monge-value": READING,
    "divergence-limit": HYPOTHESIS,
    "stopping-columns": ERROR,
    "potential-error": ERROR,
    "potential-stopping": ERROR,
    "birkhoff-display": ERROR,
    "sinkhorn-flow": ERROR,
}


@pytest.fixture(scope="module")
def findings():
    return oc.verify(*map(CLAIMS.get, FINDINGS), budget="quick", jobs=1, prove=False)


def witness(report, id):
    (outcome,) = (x for x in report.outcomes if x.id == id)
    return {name: np.array(x, dtype=float) for name, x in outcome.witness.items()}


def test_the_findings_are_refuted_without_examples_and_replayed(findings, tmp_path):
    assert {id: x.kind for id, x in CLAIMS.items() if x.expect == "refuted"} == FINDINGS
    assert not any(claim.examples for claim in suite.claims)
    assert {outcome.verdict for outcome in findings.outcomes} == {"refuted"}
    oc.write_report(findings, tmp_path)
    assert [x.confirmed for x in oc.replay(tmp_path / "report.json")] == [True] * len(FINDINGS)


@pytest.mark.parametrize("id", FINDINGS)
def test_a_finding_has_a_repair_that_holds(id):
    (repair,) = (claim for claim in suite.claims if id in claim.repairs)
    (outcome,) = oc.verify(repair, budget="quick", jobs=1, prove=False).outcomes
    assert outcome.verdict == "supported"


def sinkhorn_run(k, K, U, V, eps=1.0, **_):
    """The book's quantities, with the solution found by iterating, and the marginals of mass 1."""
    P = np.outer(U, V) * K / (U @ K @ V)
    a, b, v, states = P.sum(1), P.sum(0), np.ones(len(V)), []
    for _ in range(2000):
        u = a / (K @ v)
        v = b / (K.T @ u)
        states.append((eps * np.log(u / a), eps * np.log(v / b), np.outer(u, v) * K))
    cells = [(i, j) for i in range(len(U)) for j in range(len(V))]
    root = max(K[i, j] * K[r, s] / (K[r, j] * K[i, s]) for i, j in cells for r, s in cells) ** 0.5
    (f, g, plan), (f_best, g_best, best) = states[int(k) - 1], states[-1]
    return np.ptp(f - f_best), np.ptp(g - g_best), plan, best, (root - 1) / (root + 1)


def test_the_witnesses_on_sinkhorn_hold_for_the_book_s_own_iteration(findings):
    _, g_error, plan, best, lam = sinkhorn_run(**witness(findings, "stopping-columns"))
    assert g_error > np.ptp(np.log(plan.sum(0) / best.sum(0))) / (1 - lam) + 1e-6
    f_error, g_error, plan, best, _ = sinkhorn_run(**witness(findings, "potential-error"))
    assert np.abs(np.log(plan / best)).max() > f_error + g_error + 1e-6
    f_error, _, plan, best, lam = sinkhorn_run(**witness(findings, "potential-stopping"))
    assert f_error > np.abs(np.log(plan.sum(1) / best.sum(1))).max() / (1 - lam) + 1e-6


def test_the_witness_on_the_limit_misses_it_at_a_huge_epsilon(findings):
    a, b, C = (witness(findings, "divergence-limit")[name] for name in "abC")
    ab, aa, bb = (oc.sinkhorn(r, c, C, lam=1e-6).objective for r, c in [(a, b), (a, a), (b, b)])
    assert abs(ab - aa / 2 - bb / 2 + (a - b) @ C @ (a - b) / 2) > 1e-3


def test_the_witness_on_monge_has_no_map_as_cheap_as_a_plan(findings):
    case = witness(findings, "monge-value")
    a, C, n = case["a"], case["D"] ** case["p"], int(case["n"])
    b = np.bincount(case["T"].astype(int), a, n)
    maps = (S for S in product(range(n), repeat=n) if np.allclose(np.bincount(S, a, n), b))
    assert min(a @ C[range(n), S] for S in maps) > oc.exact_ot(a, b, C).cost + 1e-6


def test_the_witness_on_birkhoff_s_proof_exceeds_the_contraction(findings):
    Delta, h = (witness(findings, "birkhoff-display")[name] for name in ("Delta", "h"))
    printed = 2 * np.log(np.cosh(Delta / 4 + h / 2) / np.cosh(Delta / 4 - h / 2))
    assert printed > np.tanh(Delta / 4) * h + 1e-6


@pytest.mark.parametrize(("Delta", "h"), [(1, 0.5), (4, 3)])
def test_the_repair_of_birkhoff_s_proof_is_the_distance_in_the_extreme_case(Delta, h):
    K = np.exp(Delta / 4 * np.array([[1, -1], [-1, 1]]))
    v, w = np.exp([h / 4, -h / 4]), np.exp([-h / 4, h / 4])
    repaired = 2 * np.log(np.cosh(Delta / 4 + h / 4) / np.cosh(Delta / 4 - h / 4))
    assert np.ptp(np.log(K @ v / (K @ w))) == pytest.approx(repaired)


def test_only_the_corrected_flow_is_that_of_sinkhorn_on_a_discretised_gaussian():
    c, eps, e, step = 2.0, 3.0, 9 / 16, 1e-3
    z, a = np.polynomial.hermite_e.hermegauss(20)
    a /= a.sum()

    def value(x, y):
        return oc.sinkhorn(a, a, (x[:, None] - y) ** 2, lam=1 / eps).objective

    low, high = (value(x, z) - value(x, x) / 2 for x in np.outer(np.sqrt([c - step, c + step]), z))
    speed = -4 * c * (high - low) / (2 * step)
    assert speed == pytest.approx(4 * (c + e) ** 0.5 - 4 * (c**2 + e) ** 0.5, abs=1e-2)
    assert abs(speed - (4 * (c + e) ** 0.5 - 2 * (c**2 + e) ** 0.5 - 2 * c - eps / 2)) > 1


def test_the_table_lists_every_claim_and_gives_a_reason_for_each_gap():
    sources = {claim.source.removesuffix(", repaired") for claim in suite.claims}
    assert len({statement.source for statement in STATEMENTS}) == len(STATEMENTS) == 84
    assert sources == {x.source for x in STATEMENTS if x.extent != "none"}
    assert all(x.note for x in STATEMENTS if x.extent != "general")
    assert Counter(x.extent for x in STATEMENTS)["general"] >= 73


def test_each_claim_without_a_proof_says_what_stands_in_the_way():
    unproved = [claim for claim in suite.claims if claim.expect == "holds"]
    assert all(isinstance(claim.search_only, str) and not claim._hints for claim in unproved)
    outcome = CLAIMS["matching-is-tight"].prove(cases=5)
    (section,) = (x for x in narrative.sections({outcome.id: outcome}) if "in the way" in x.title)
    assert "It needs the Birkhoff–von Neumann theorem" in repr(section)
    assert not any("in the way" in x.title for x in narrative.sections({}))


def test_a_statement_stands_only_as_its_claims_do(findings):
    outcomes = {outcome.id: outcome for outcome in findings.outcomes}
    (statement,) = (x for x in STATEMENTS if x.source == "eq-convsinkh-control")
    (example,) = (x for x in STATEMENTS if x.is_negated)

    def standing(statement, *verdicts):
        one = replace(outcomes["stopping-columns"], source=statement.source)
        run = {str(i): replace(one, verdict=oc.Verdict(x)) for i, x in enumerate(verdicts)}
        return narrative.standing(statement, run)

    assert standing(statement, "proved", "refuted") == ERROR
    assert standing(statement, "proved", "inconclusive") == "Inconclusive"
    assert standing(statement, "proved", "supported") == "Partly proved"
    assert standing(replace(statement, extent="part"), "proved") == "Partly proved"
    assert standing(statement, "proved") == "Proved"
    assert standing(statement) == "Not stated"
    assert [standing(example, x) for x in ("proved", "supported")] == [ERROR, "Inconclusive"]


@pytest.mark.parametrize("id", ["wasserstein-rises", "plan-is-a-scaling", "reference-shift"])
def test_a_proof_covers_every_size(id):
    assert CLAIMS[id].prove(cases=100).scope.startswith(("for every n ≥ 1", "for every n, m ≥ 1"))


def test_the_committed_report_is_that_of_the_suite():
    report = oc.load_report(COMMITTED)
    outcomes = {outcome.id: outcome for outcome in report.outcomes}
    assert list(outcomes) == list(CLAIMS)
    for id, claim in CLAIMS.items():
        written = encode_statement(claim._statement), claim.description, claim.source, claim.expect
        x = outcomes[id]
        assert (x.statement, x.description, x.source, x.expected) == written, id
        assert x.as_expected and (x.verdict == "proved") == (x.expected == "proved"), id
    assert (report.introduction, report.conclusion) == (
        suite.introduction,
        narrative.conclusion(outcomes),
    )
    assert sum(narrative.standing(x, outcomes) == narrative.PROVED for x in STATEMENTS) >= 25


def test_the_committed_report_replays():
    results = oc.replay(COMMITTED, seconds=120)
    assert all(x.confirmed for x in results)
    assert {x.id for x in results if x.verdict == "refuted"} == set(FINDINGS)
    assert not any(x.shown_differently for x in results)
