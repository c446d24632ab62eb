"""Proofs that rest on other claims and on cited theorems, from the claim to the replayed file."""

import json

import pytest
from typer.testing import CliRunner

import otcheck as oc
from otcheck import fn
from otcheck.cli import app
from otcheck.hints import sampled, use

pytestmark = pytest.mark.usefixtures(
    "without_special_functions", "little_work", "replay_in_process"
)

SIZE, VECTOR, QUICK = oc.Dim(1, 3), oc.Real(0, 1, "d"), {"budget": "quick"}


def theorem(function=lambda x: fn.lambertw(x) <= x, x=None, **options):
    """By default true, and out of the prover's reach."""
    return oc.claim(id="theorem", d=SIZE, x=x or VECTOR, cited="A book", **options)(function)


def resting_on(lemma, id="user", d=SIZE, x=VECTOR, function=None):
    function = function or (lambda x: fn.sum(fn.lambertw(x)) <= fn.sum(x))
    made = oc.claim(id=id, d=d, x=x)(function)
    made.hints(lambda x: use(lemma, x=x))
    return made


def test_a_citation_is_named_by_all_that_rests_on_it():
    cited = theorem(beyond=["d", "x"])
    step = resting_on(cited, "step")
    last = resting_on(step, function=lambda x: fn.sum(fn.lambertw(x)) <= 2 * fn.sum(x))
    outcome = last.prove(**QUICK)
    assert (outcome.verdict, outcome.given) == ("proved", ("theorem",))
    assert (outcome.scope, outcome.proof.lemmas) == ("for every d ≥ 1 and every x ≥ 0", ("step",))
    own = cited.prove(**QUICK)
    assert (own.verdict, own.given) == ("supported", ())
    assert own.notes == ("A proof that uses it assumes it for every d ≥ 1 and every x ≥ 0.",)


def test_a_citation_covers_its_declared_domains_unless_it_says_more():
    assert resting_on(theorem()).prove(**QUICK).scope == "for 1 ≤ d ≤ 3 and every x in [0, 1]"
    for wider, lacking in (({"d": oc.Dim(1, 4)}, "d ≤ 3"), ({"x": oc.Real(0, 2, "d")}, "xᵢ ≤ 1")):
        outcome = resting_on(theorem(), **wider).prove(**QUICK)
        assert outcome.verdict == "supported"
        assert lacking in outcome.notes[-1] and "could not be shown" in outcome.notes[-1]


def test_nothing_is_proved_from_a_cited_theorem_that_is_false():
    outcome = resting_on(theorem(lambda x: fn.lambertw(x) <= x / 2)).prove(**QUICK)
    assert (outcome.verdict, outcome.given, outcome.proof) == ("supported", (), None)
    assert "the cited theorem theorem, which is refuted" in outcome.notes[-1]


def test_a_refutation_blames_a_citation_that_claims_too_much_and_not_the_kernel():
    cited = theorem(lambda x: fn.sum(x) <= 3, beyond="d")
    outcome = resting_on(cited, d=oc.Dim(1, 5), function=lambda x: fn.sum(x) <= 3).prove(**QUICK)
    assert outcome.verdict == "refuted"
    assert "theorem is false as it is assumed" in outcome.notes[-1]


def test_a_cited_theorem_that_has_a_proof_is_not_assumed():
    cited = theorem(lambda x: fn.sum(x * x) ** 2 <= fn.sum(x) ** 4)
    cited.hints(lambda x: oc.hints.have(fn.sum(x * x) <= fn.sum(x) ** 2))
    user = resting_on(cited, function=lambda x: fn.sum(x * x) ** 2 <= 2 * fn.sum(x) ** 4)
    assert (user.prove(**QUICK).verdict, user.prove(**QUICK).given) == ("proved", ())


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"beyond": ["y"], "cited": "A book"}, "names among"), ({"beyond": ["x"]}, "needs cited=")],
)
def test_beyond_names_variables_of_a_cited_theorem(options, cause):
    with pytest.raises(oc.InputError, match=cause):
        oc.claim(x=oc.Real(0, 1), **options)


def test_a_variable_may_be_called_beyond():
    claim = oc.claim(beyond=oc.Real(0, 1))(lambda beyond: beyond <= 1)
    assert claim.prove(cases=100).verdict == "proved"


@pytest.mark.parametrize("first", [0, 1])
def test_a_cycle_is_refused_whichever_claim_is_asked_first(first):
    pair = [oc.claim(id=id, d=SIZE, x=VECTOR)(lambda x: fn.lambertw(x) <= x) for id in "ab"]
    pair[0].hints(lambda x: use(pair[1], x=x))
    pair[1].hints(lambda x: use(pair[0], x=x))
    for claim, other in (pair, pair[::-1])[:: 1 - 2 * first]:
        outcome = claim.prove(**QUICK)
        assert outcome.verdict == "supported"
        assert f"a cycle: {claim.id} → {other.id} → {claim.id}." in outcome.notes[-1]


@pytest.mark.parametrize(("expect", "why"), [("refuted", "to be refuted"), ("holds", "not proved")])
def test_a_refuted_lemma_is_refused(expect, why):
    false = oc.claim(d=SIZE, x=VECTOR, expect=expect)(lambda x: fn.lambertw(x) <= x / 2)
    outcome = resting_on(false).prove(**QUICK)
    assert outcome.verdict == "supported"
    assert why in outcome.notes[-1]


def test_a_claim_may_have_the_name_of_a_lemma_of_the_library():
    laws = {"d": SIZE, "p": oc.Simplex("d"), "q": oc.Simplex("d")}
    mine = oc.claim(id="gibbs", **laws)(lambda p, q: fn.kl(p, q) >= -1)
    mine.hints(lambda p, q: use(oc.lemmas.gibbs, p=p, q=q))
    user = oc.claim(**laws)(lambda p, q: fn.kl(p, q) + fn.kl(q, p) >= -1)
    user.hints(lambda p, q: [use(mine, p=p, q=q), use(oc.lemmas.gibbs, p=q, q=p)])
    assert set(user.prove(**QUICK).proof.lemmas) == {"gibbs", "lemmas/gibbs"}


def test_a_claim_cannot_speak_of_the_order_of_a_sample():
    claim = oc.claim(m=SIZE, a=oc.Real(0, 1, (2, 2)))(lambda m, a: sampled(a, m) <= 1)
    with pytest.raises(oc.InputError, match="belongs in a hint"):
        claim.check()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A chain across two files, verified in two processes, whole and with -k.

    No fixture hides anything from those processes, so it rests on a hard theorem: Hardy's.
    """
    folder = tmp_path_factory.mktemp("chain")
    header = "import otcheck as oc\nfrom otcheck import fn\n"
    header += 'X = dict(d=oc.Dim(1, 3), x=oc.Real(0, 1, "d"))\n'
    (folder / "chain_lemmas.py").write_text(
        f"""{header}
def means(d, x): return fn.sum((fn.cumsum(x) / (fn.arange(d) + 1)) ** 2)

@oc.claim(cited="A book", beyond=["d"], **X)
def theorem(d, x): return means(d, x) <= 4 * (x @ x)

@oc.claim(**X)
def step(d, x): return means(d, x) <= 5 * (x @ x)

step.hints(lambda x: oc.hints.use(theorem, x=x))
"""
    )
    (folder / "chain_top.py").write_text(
        f"""{header}import chain_lemmas

@oc.claim(expect="proved", **X)
def top(d, x): return chain_lemmas.means(d, x) <= 6 * (x @ x)

top.hints(lambda x: oc.hints.use(chain_lemmas.step, x=x))
"""
    )
    files = [str(folder / name) for name in ("chain_lemmas.py", "chain_top.py")]
    for out, options in (("whole", ["--jobs", "2"]), ("part", ["-k", "top"])):
        assert run("verify", *files, "--budget", "quick", "--out", folder / out, *options)[0] == 0
    return folder


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return result.exit_code, result.stdout


def stored(folder, name):
    data = json.loads((folder / name / "report.json").read_text("utf-8"))
    return data, {claim["id"]: claim for claim in data["claims"]}


def test_a_selection_has_the_same_proof_and_carries_its_lemmas(folder):
    (whole, all_claims), (part, selected) = stored(folder, "whole"), stored(folder, "part")
    assert selected["top"]["proof"] == all_claims["top"]["proof"]
    assert selected["top"]["proof"]["certificate"]["lemmas"] == ["theorem", "step"]
    assert ("lemmas" in whole, list(part["lemmas"])) == (False, ["theorem", "step"])


@pytest.mark.parametrize("name", ["whole", "part"])
def test_replay_says_what_it_assumed(folder, name):
    status, text = run("replay", folder / name / "report.json")
    assert status == 0
    assert "top: proof confirmed, for every d ≥ 1 and every x in [0, 1], given theorem" in text
    assert "Assumed, for every d ≥ 1 and every x in [0, 1]: theorem (A book)" in text


def weaken(claim):
    claim["statement"]["steps"][-1]["args"].reverse()


EDITS = {
    "a lemma removed": (lambda data, x: data["claims"].remove(x["step"]), "rests on 'step'"),
    "a citation removed": (lambda data, x: data["claims"].remove(x["theorem"]), "rests on 'the"),
    "a citation unmarked": (lambda data, x: x["theorem"].update(cited=None), "rests on 'theorem'"),
    "a citation refuted": (lambda data, x: x["theorem"].update(verdict="refuted"), "rests on 'the"),
    "a lemma changed": (lambda data, x: weaken(x["step"]), "does not stand"),
    "a citation changed": (lambda data, x: weaken(x["theorem"]), "does not stand"),
    "a narrower scope": (lambda data, x: x["theorem"].update(beyond=[]), "does not stand"),
    "a narrower domain": (
        lambda data, x: x["theorem"]["statement"]["variables"]["x"].update(hi="1/2"),
        "does not stand",
    ),
    "a hidden citation": (lambda data, x: x["top"].update(given=[]), "what it assumes"),
    "a cycle": (
        lambda data, x: x["top"]["proof"]["certificate"]["lemmas"].reverse(),
        "not been proved before",
    ),
}


@pytest.mark.parametrize("name", EDITS)
def test_replay_fails_on_a_broken_chain(folder, tmp_path, name):
    (data, claims), (edit, cause) = stored(folder, "whole"), EDITS[name]
    edit(data, claims)
    (tmp_path / "r.json").write_text(json.dumps(data))
    (failure,) = [x.failure for x in oc.replay(tmp_path / "r.json") if x.id == "top"]
    assert cause in failure


def test_replay_fails_on_a_citation_that_the_report_refutes(folder, tmp_path):
    (data, _), (_, claims) = stored(folder, "part"), stored(folder, "whole")
    data["claims"].append(claims["theorem"] | {"id": "again", "verdict": "refuted"})
    (tmp_path / "r.json").write_text(json.dumps(data))
    (failure,) = [x.failure for x in oc.replay(tmp_path / "r.json") if x.id == "top"]
    assert "which the report refutes" in failure
