"""The rule's traps, and an invalid certificate for each of its requirements.

A certificate is forged with a perfect prover in mind: `obligations` accepts any proof, and the test
then shows that the certificate is refused, or that one of its obligations is false.
"""

import ast
import traceback
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import otcheck as oc
from otcheck import fn
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.meaning.atoms.sources import Variable
from otcheck.kernel.meaning.statement import Statement, Step
from otcheck.kernel.meaning.stored import encode_statement
from otcheck.kernel.proof import check as kernel
from otcheck.kernel.proof.loops import rule
from otcheck.language.expression import Expr, expression
from otcheck.language.trace import steps_of
from otcheck.prove.loops.obligations import searchable
from otcheck.search.budget import Budget
from otcheck.search.check import Check

DOMAINS = {
    "T": oc.Dim(1, 4),
    "d": oc.Dim(2, 3),
    "a": oc.Real(shape="T"),
    "r": oc.Real(shape="T + 1"),
    "X": oc.Real(shape=("T", "d")),
    "v": oc.Real(shape="d"),
    "q": oc.Real(),
}
T, d, a, r, X, v, q, t = (Expr(Variable(name), ()) for name in (*DOMAINS, "t"))
S, TRUE = fn.cumsum(a), q <= q


def stated(condition, **domains):
    return Statement(DOMAINS | domains, steps_of([condition])[0])


def line(condition, *uses, **more):
    return {"kind": "line", "conditions": [condition], "proofs": [list(uses)], **more}


def induction(span, states=(), invariants=(), uses=()):
    count = len(states) + len(invariants)
    finite = [x if isinstance(x, tuple) else (x, f"S{i}", "") for i, x in enumerate(states)]
    stage = {"kind": "induction", "span": span, "finite": finite, "conditions": invariants}
    return stage | {"proofs": [[]] * count + [list(uses)] * count}


def extreme(x):
    return {"kind": "extreme", "finite": [(x, "m", "")], "proofs": [[]]}


def forged(*stages, least=1, horizon="T"):
    roots = [x for s in stages for x in (*s.get("conditions", ()), s.get("attained", q))]
    roots += [x for s in stages for x, _, _ in s.get("finite", ())]
    steps, at = steps_of([*roots, TRUE])
    last = Step(TRUE.atom, (at[q], at[q]))
    whole = Statement(DOMAINS | {"t": oc.Real(), "w": oc.Real()}, (*steps, last))

    def stored(stage):
        entry = stage | {"conditions": [at[x] for x in stage.get("conditions", ())]}
        entry["finite"] = [[at[x], *rest] for x, *rest in stage.get("finite", ())]
        entry["proofs"] = [{"uses": uses} for uses in stage["proofs"]]
        return entry | ({"attained": at[stage["attained"]]} if "attained" in stage else {})

    part = {"terms": encode_statement(whole)["steps"], "stages": list(map(stored, stages))}
    return {"horizon": horizon, "least": least, "clauses": [part]}


def obligations(statement, certificate, needs=frozenset()):
    found = []

    def prove(obligation, _):
        found.append(obligation)
        return SimpleNamespace(needs={x for x in needs if x[0] in obligation.domains})

    return found, rule.check(statement, certificate, prove)[0]


def has_a_false_obligation(condition, *stages):
    def fails(x):
        outcome = Check(searchable(x), np.random.default_rng(0), Budget(300)).run()
        return outcome.verdict == "refuted" or outcome.counts.undefined > 0

    return any(map(fails, obligations(stated(condition), forged(*stages))[0]))


def twice_bound():
    """Two steps for one bound variable, which would become one."""
    statement = stated(fn.iterate(lambda x: x, q, T) <= q)
    bound = next(step for step in statement.steps if step.atom.name == "bound")
    return Statement(DOMAINS, (*statement.steps, bound, statement.steps[-1]))


BOUND = fn.trajectory(lambda x: x + 1, q, T).args[0].args[0]
LOGS = fn.cumsum(fn.log(a))
CIRCLE = a + 0 * fn.sum(fn.log(a)) > 0
PLAIN = stated(TRUE)
SERIES = fn.series(lambda k: k, T)
WIDE = Expr(SERIES.atom, (v, SERIES.args[1], T, v))
CUBE = a[:, None, None] + a[:, None] + a <= q

INVALID = {
    "horizon": (PLAIN, forged(line(TRUE), horizon="q"), "not a size"),
    "least": (PLAIN, forged(line(TRUE), least=2), "least horizon"),
    "fraction": (PLAIN, forged(line(TRUE), least=0.5), "whole number"),
    "clauses": (stated(TRUE & (q < q)), forged(line(TRUE)), "clause has no proof"),
    "many": (PLAIN, forged(*[line(TRUE)] * 401), "too many obligations"),
    "proofs": (PLAIN, forged(line(TRUE) | {"proofs": []}), "obligation has no proof"),
    "conclusion": (stated(q < q), forged(line(TRUE)), "not among the lines"),
    "assumption": (stated(fn.implies(1 / q > 0, TRUE)), forged(line(TRUE)), "not among the lines"),
    "number": (PLAIN, forged(line(q)), "no condition"),
    "sign": (PLAIN, forged(induction([0, 0], [(S, "S", "<")])), "sign is not known"),
    "triples": (PLAIN, forged(line(CUBE)), "too many axes"),
    "attained": (PLAIN, forged(line(TRUE, attained=fn.max(a))), "no extreme"),
    "extreme": (PLAIN, forged(extreme(fn.max(v))), "no extreme over time"),
    "empty span": (PLAIN, forged(induction([2, 0], [], [TRUE])), "end before it starts"),
    "state": (PLAIN, forged(induction([0, 0], [a])), "not one along the horizon"),
    "powers": (PLAIN, forged(induction([0, 0], [v**T])), "not those of a number"),
    "names": (
        PLAIN,
        forged(induction([0, 0], [(S, "a", "")])),
        "two values have one name",
    ),
    "empty array": (PLAIN, forged(line(a[1:] <= q)), "may be empty"),
    "bound": (PLAIN, forged(line(BOUND <= q)), "outside its function"),
    "bound twice": (twice_bound(), forged(line(TRUE)), "written twice"),
    "series": (PLAIN, forged(line(WIDE <= q)), "term of a series"),
    "circle": (
        stated(fn.implies(fn.all(CIRCLE), TRUE)),
        forged(induction([0, 0], [LOGS], uses=[[0, ["t", 0]]])),
        "outside its array",
    ),
    "own end": (PLAIN, forged(induction([0, 0], [S], [S[t - 1] <= S[-1]])), "outside its array"),
    "not yet finite": (PLAIN, forged(line(fn.sum(a) <= q)), "outside its array"),
    "past the end": (PLAIN, forged(induction([0, 1], [S])), "outside its array"),
    "row T of T": (PLAIN, forged(line(a[T] <= q)), "outside its array"),
    "row 1 of 1": (PLAIN, forged(line(a[1] <= q)), "outside its array"),
    "wrapping": (PLAIN, forged(induction([0, 0], [S]), line(S[T - 2] <= q)), "outside its array"),
    "late start": (
        PLAIN,
        forged(induction([1, 0], [], [t > 0]), line(TRUE, [0, ["", 0]])),
        "outside its array",
    ),
    "assumed past the end": (
        stated(fn.implies(fn.all(fn.arange(T) < T), q < q)),
        forged(line(q < q, [0, ["T", 0]])),
        "outside its array",
    ),
}


@pytest.mark.parametrize("name", INVALID)
def test_an_invalid_certificate_is_rejected_for_its_reason(name):
    statement, certificate, reason = INVALID[name]
    with pytest.raises(RejectedError, match=reason):
        obligations(statement, certificate)


def test_a_stage_gives_its_states_its_own_span():
    loop = rule.Loop(PLAIN, "T", 1, PLAIN.clauses[0])
    known = rule.Finite(loop.nodes[0], "S", "", rule.Span(0, 1))
    with pytest.raises(RejectedError, match="another span"):
        loop.goals(rule.Stage("induction", finite=(known,)))


def test_each_requirement_rejects_some_certificate():
    reached = set()
    for statement, certificate, _ in INVALID.values():
        with pytest.raises(RejectedError) as caught:
            obligations(statement, certificate)
        frame = traceback.extract_tb(caught.tb)[-2]
        reached.add((frame.filename, frame.lineno))
    missed = [
        node.args[1].value
        for path in Path(rule.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "require"
        if (str(path), node.lineno) not in reached
    ]
    # No stored form can give a state another span than its stage's.
    assert missed == ["a state has another span."]


REFUSED = {
    "laws along time": (a >= 0, {"a": oc.Simplex("T")}),
    "sorted along time": (a >= 0, {"a": oc.Sorted("T", 0)}),
    "two axes of time": (a >= 0, {"a": oc.Real(shape=("T", "T"))}),
    "twice the horizon": (a >= 0, {"a": oc.Real(shape="2 * T")}),
    "two sizes in one length": (a >= 0, {"a": oc.Real(shape="T + d")}),
    "every other row": (a[::2] >= 0, {}),
    "backwards": (a[::-1] >= 0, {}),
    "sorting": (fn.sort(a) >= 0, {}),
    "softmax along time": (fn.softmax(a) >= 0, {}),
    "a computed row": (a[fn.argmin(v)] >= 0, {}),
    "some row": (fn.any(a >= 0), {}),
    "all rows, under a negation": (~fn.all(a >= 0), {}),
    "all rows, as an alternative": (fn.all(a >= 0) | (q > 0), {}),
    "a gradient through time": (fn.grad(lambda x: fn.sum(x * a))(q) >= 0, {}),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_the_rule_does_not_read_is_refused(name):
    condition, domains = REFUSED[name]
    with pytest.raises(NoMeaningError):
        obligations(stated(condition, **domains), forged(line(condition)))


def test_a_state_cannot_read_the_clock():
    with pytest.raises(NoMeaningError, match="clock"):
        obligations(PLAIN, forged(induction([0, 0], [fn.cumsum(a * t)])))


def test_an_assumption_entry_by_entry_is_no_fact_about_each_row():
    claim = fn.implies(a > 0, a[0] > 0, entrywise=True)
    with pytest.raises(IndexError):
        obligations(stated(claim), forged(line(a[0] > 0, [0, ["", 0]])))


@pytest.mark.slow
def test_a_state_must_be_finite_even_if_no_invariant_reads_it():
    infinite = fn.cumsum(a + expression(float("inf")))
    assert has_a_false_obligation(TRUE, induction([0, 0], [infinite]), line(TRUE))
    assert not has_a_false_obligation(TRUE, induction([0, 0], [S]), line(TRUE))


def test_the_horizon_within_a_step_stays_the_horizon():
    sums = fn.cumsum(fn.ones(T) / T)
    for share, is_false in ((t / T, False), (fn.minimum(t, 1), True)):
        stages = induction([0, 0], [sums]), induction([0, 0], [], [sums[t - 1] == share], [1])
        assert has_a_false_obligation(TRUE, *stages, line(TRUE)) == is_false


def test_no_obligation_bounds_a_time_from_above():
    found, _ = obligations(PLAIN, forged(induction([0, 0], [], [t <= 4], [0, 1]), line(TRUE)))
    for name in "tT":
        assert [x.name for x in found[1].domains[name].constraints] == ["lower"]
    assert has_a_false_obligation(TRUE, induction([0, 0], [], [t <= 4], [0, 1]), line(TRUE))


def test_a_series_has_one_term_more_than_its_limit():
    count = fn.cumsum(1 + 0 * fn.arange(T + 1))
    claim = fn.series(lambda k: 1 + 0 * k, T) == T
    stages = induction([0, 1], [count]), induction([0, 1], [], [count[t - 1] == t], [1])
    assert not has_a_false_obligation(TRUE, *stages, line(TRUE))
    assert has_a_false_obligation(claim, *stages, line(claim, [0, ["T", 1]]))


def test_an_extreme_bounds_each_row_but_is_not_each_row():
    claim = fn.max(a) <= a[0]
    assert has_a_false_obligation(claim, extreme(fn.max(a)), line(claim, [0, ["", 0]]))
    attained = line(claim, 1, [0, ["", 0]], attained=fn.max(a))
    assert has_a_false_obligation(claim, extreme(fn.max(a)), attained)


def test_a_row_passes_its_needs_to_its_variable():
    statement = stated(a >= 0, a=oc.Real(0, 1, shape="T"), T=oc.Dim(2, 4))
    needs = {("a_t", "lower"), ("t", "lower")}
    assert obligations(statement, forged(line(a >= 0)), needs)[1] == {("a", "lower")}
    assert obligations(statement, forged(line(a >= 0), least=2))[1] == {("T", "lower")}


def test_the_kernel_checks_the_proof_of_each_obligation():
    certificate = forged(line(q < q))
    empty = {"symbols": [], "steps": [], "goals": []}
    inner = {"general": [], "signs": {}, "divergences": [], "parts": [empty]}
    certificate["clauses"][0]["stages"][0]["proofs"][0] |= {
        "method": "indices",
        "certificate": inner,
    }
    with pytest.raises(RejectedError, match="not derived"):
        kernel.check(stated(q < q), {"method": "loop", "certificate": certificate, "lemmas": []})


@pytest.mark.parametrize("length", ["n", 2])
def test_the_scope_keeps_to_sizes_at_which_both_sides_of_an_and_fit(length):
    sizes = {"T": oc.Dim(1, 4), "n": oc.Dim(1, 2)}

    @oc.claim(**sizes, a=oc.Real(0, 1, "n"), b=oc.Real(0, 1, length), q=oc.Real(0, 1))
    def both(T, a, b, q):
        return (a + fn.iterate(lambda x: x / 2, q, T) >= 0) & (b >= 0)

    theorem = both._provable.prove().theorem
    assert theorem.method == kernel.LOOP
    assert (("n", "upper") in theorem.needs) == (length == 2)
    assert ("T", "upper") not in theorem.needs
