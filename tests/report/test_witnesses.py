"""Format 2 replays without a solver, and all that it shows of a witness is checked."""

import copy
import json
import os
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest
from typer.testing import CliRunner

import otcheck as oc
from otcheck import fn
from otcheck.cli import app
from otcheck.kernel.meaning.domains import DESCRIPTIONS
from otcheck.kernel.meaning.stored import ATOMS
from otcheck.outcomes.outcome import Proof
from otcheck.report import json_format
from tests.releases import sampler
from tests.report import forged

OLD = Path(__file__).parents[1] / "releases" / "0.1.0" / "format-1-sampler.json"
BOUND = ("best_constants", 0, "bounds", 0)


@oc.claim(x=oc.Real(-1, 1, shape=2))
def assumes(x):
    return fn.implies(x[0] >= 0, x[0] + x[1] >= x[1]) & (x[1] <= 1)


@pytest.fixture(scope="module")
def stored():
    report = oc.verify(sampler.suite, assumes, budget="quick", jobs=1, probe=True)
    return json.loads(json_format.dumps(report))


def edited(stored, id, keys, to):
    """Without an id, any claim on a law r whose worst violation is not also its simplest."""
    worse = (x["id"] for x in stored["claims"] if x["worst"] and "r" in x["witness"])
    id = id or next(worse)
    claim = target = copy.deepcopy(next(x for x in stored["claims"] if x["id"] == id))
    for key in keys[:-1]:
        target = target[key]
    target[keys[-1]] = to
    return forged.signed(claim)


def saved(folder, *claims, format=3):
    (folder / "r.json").write_text(json.dumps(forged.report(*claims, format=format)))
    return folder / "r.json"


BLOCKER = """
import sys

BLOCKED = "numba scipy sympy cvxpy highspy ot sklearn otcheck.search otcheck.solvers"
BLOCKED += " otcheck.claims"

class Blocker:
    def find_spec(self, name, path, target=None):
        if name == "otcheck.report.witnesses" or name in BLOCKED.split():
            with open("imports.txt", "a") as log:
                print(name, file=log)
        if name in BLOCKED.split():
            raise ImportError(name)

sys.meta_path.insert(0, Blocker())
"""


def test_replay_imports_no_solver_and_no_search_in_either_process(stored, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(BLOCKER)
    paths = os.pathsep.join([str(tmp_path), str(Path(oc.__file__).parents[1])])
    command = [sys.executable, "-m", "otcheck", "replay", saved(tmp_path, *stored["claims"])]
    environment = os.environ | {"PYTHONPATH": paths}
    out = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert out.endswith(" valid.\n27 of 27 refutations confirmed.\n") and stored["format"] == 3
    proofs = sum(claim["verdict"] == "proved" for claim in stored["claims"])
    assert proofs and f"{proofs} of {proofs} proofs confirmed." in out
    assert (tmp_path / "imports.txt").read_text().split() == ["otcheck.report.witnesses"] * 2


def test_the_specification_names_every_key_atom_and_domain(stored):
    page = (Path(__file__).parents[2] / "docs" / "report-format.md").read_text("utf-8")
    unnamed = ("witness", "values", "parameters", "at", "needs", "variables", "certificate")
    names, pending = {*ATOMS, *DESCRIPTIONS}, list(stored["claims"])
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            names.update(key for key in value if not key.isdigit())
            pending += [x for key, x in value.items() if key not in unnamed]
        elif isinstance(value, list):
            pending += value
    assert [x for x in names if f"`{x}`" not in page and f'"{x}"' not in page] == []


def at(number):
    return {"lower": number, "upper": number}


@pytest.mark.parametrize(
    ("id", "keys", "to", "cause"),
    [
        ("triangle", ("counterexample", "certificates"), {}, "does not violate"),
        ("triangle", ("counterexample", "bits"), None, "precision"),
        ("triangle", ("counterexample", "lhs"), at("7"), "sides"),
        ("triangle", ("counterexample", "rhs"), None, "sides"),
        ("triangle", ("counterexample", "relation"), "<", "relation"),
        ("triangle", ("counterexample", "estimated"), True, "sides"),
        ("triangle", ("counterexample", "clause"), 1, "clause"),
        ("triangle", ("counterexample", "choices"), {"0": [[[["1"]]]]}, "other plans"),
        ("exact-plan", ("counterexample", "choices"), {}, "does not violate"),
        (None, ("worst", "margin"), "99", "worst violation does not stand"),
        (None, ("worst", "values", "r"), ["1", "1", "1"], "r is outside"),
        ("probed", (*BOUND, "bound"), "9", "C is outside"),
        ("probed", (*BOUND, "at", "d"), 3, "other sizes"),
        ("probed", (*BOUND, "witness"), None, "needs a value"),
        ("probed", (*BOUND, "witness", "certificates"), {}, "does not violate"),
        ("probed", ("best_constants", 0, "side"), "<", "the other way"),
        ("probed", ("best_constants", 0, "side"), None, "needs a value"),
        ("probed", ("best_constants", 0, "name"), "D", "marks no constant"),
        ("probed", ("variations", 3, "domain"), "Metric(d='d', max=1)", "another domain"),
        ("probed", ("variations", 3, "wider"), None, "no such hypothesis"),
        ("probed", ("variations", 3, "verdict"), "supported", "does not break"),
        ("probed", ("variations", 0, "verdict"), "refuted", "there is none"),
        ("assumes", ("variations", 0, "step"), 0, "no such hypothesis"),
        ("assumes", ("variations", 0, "witness", "clause"), 1, "clause"),
        ("assumes", ("variations", 0, "witness", "values", "x"), ["1", "1"], "does not violate"),
    ],
)
def test_what_is_shown_must_be_what_was_checked(stored, tmp_path, id, keys, to, cause):
    assert cause in forged.objection(saved(tmp_path, edited(stored, id, keys, to)))


def test_a_wide_enclosure_does_not_vouch_for_a_narrow_side(tmp_path):
    half = ["1/2", "1/2"]
    cost = forged.op("field", forged.op("sinkhorn", half, half, [[0, 1], [1, 0]], 1), field="cost")
    poor = {"certificates": {"4": [{"log_scalings": [0, "1/4"]}]}}
    claim = forged.refutation(forged.compare(cost, "<=", 0), ("3/10", "<=", "0"), poor)
    assert "sides" in forged.objection(saved(tmp_path, forged.signed(claim)))
    claim["counterexample"]["lhs"] = {"lower": "0", "upper": "1"}
    assert forged.objection(saved(tmp_path, forged.signed(claim))) is None


def test_a_failed_further_witness_fails_the_replay_and_is_no_refutation(stored, tmp_path):
    honest = {claim["id"]: claim for claim in stored["claims"]}
    wrong = edited(stored, "probed", (*BOUND, "bound"), "9")
    path = saved(tmp_path, wrong, honest["assumes"], honest["logic"])
    assert [(x.id, x.confirmed) for x in oc.replay(path)] == [("logic", True), ("probed", False)]
    result = CliRunner().invoke(app, ["replay", str(path)])
    assert result.exit_code == 1
    assert "probed: FAILED" in result.stdout and "1 of 1 refutations confirmed" in result.stdout


def test_a_probe_of_a_claim_with_its_authors_code_is_no_failure(stored, tmp_path):
    own = edited(stored, "probed", ("statement", "steps", 1), {"custom": "sin", "args": [0]})
    result = CliRunner().invoke(app, ["replay", str(saved(tmp_path, own))])
    assert result.exit_code == 0
    assert "Further witnesses: 7 not replayable." in result.stdout


def test_the_plans_of_format_1_are_the_ones_checked(tmp_path):
    keys = ("counterexample", "choices", "3", 0, 1)
    claim = edited(json.loads(OLD.read_text()), "exact-potentials", keys, ["9", "9", "9"])
    assert "not an optimal one" in forged.objection(saved(tmp_path, claim, format=1))


def test_format_1_still_replays_once_it_is_written_again(tmp_path):
    (tmp_path / "r.json").write_text(text := json_format.dumps(oc.load_report(OLD)))
    assert json.loads(text)["format"] == 1
    assert forged.objection(tmp_path / "r.json") is None


def round_trip(outcome, folder):
    (folder / "r.json").write_text(json_format.dumps(oc.Report("", (outcome,), 0, "")))
    return oc.load_report(folder / "r.json").outcomes[0]


def test_a_proof_is_stored_and_prints_as_numbered_steps(tmp_path):
    proof = Proof({"rule": ["sum", 1, None]}, ("x is real.", "So its square is not negative."))
    outcome = oc.Outcome("square", oc.Verdict.PROVED, proof=proof, given=("pinsker",))
    assert round_trip(outcome, tmp_path) == outcome
    assert str(proof) == "1. x is real.\n2. So its square is not negative."


def test_a_plan_may_be_longer_than_any_witness(tmp_path):
    @oc.claim(n=oc.Dim(1, 1))
    def long(n):
        small = (n / 3) ** 10_000
        return fn.exact_ot(fn.stack([small, 1 - small]), [1, 0], [[0, 1], [1, 0]]).cost <= 0.5

    outcome = replace(long.check(), worst=None)
    ((parts,),) = round_trip(outcome, tmp_path).counterexample.certificates.values()
    assert parts["plan"][0][0] == Fraction(1, 3**10_000)
    assert forged.objection(tmp_path / "r.json") is None
    (parts,) = next(iter(outcome.counterexample.certificates.values()))
    parts["f"][0] = Fraction(1, 10**40_000)
    round_trip(outcome, tmp_path)
    assert "does not violate" in forged.objection(tmp_path / "r.json")


def test_a_margin_too_small_for_a_fraction_is_checked(tmp_path):
    outcome = oc.claim(n=oc.Dim(1, 1))(lambda n: fn.exp(-10_000 * n) <= 0).check()
    assert str(round_trip(outcome, tmp_path).margin) == "1E-4343"
    assert forged.objection(tmp_path / "r.json") is None
    (claim,) = json.loads((tmp_path / "r.json").read_text())["claims"]
    assert "by less" in forged.objection(saved(tmp_path, claim | {"margin": "1E-4342"}))
