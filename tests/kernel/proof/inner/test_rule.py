"""Each invalid step is rejected for its reason, and the goals of a valid one say enough."""

import ast
import copy
import math
import traceback
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import otcheck as oc
from otcheck import fn
from otcheck.errors import InputError
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.atoms.arithmetic import Multiply
from otcheck.kernel.meaning.atoms.optimisation import Minimize
from otcheck.kernel.meaning.atoms.sources import Variable
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof import check as kernel
from otcheck.kernel.proof.inner import existence, formulas, rule
from otcheck.kernel.proof.inner.formulas import Terms
from otcheck.kernel.proof.inner.problems import Problem, Region
from otcheck.kernel.proof.inner.rule import BEST, COMPACT, QUADRATIC, RIVAL, Move
from otcheck.language.expression import Expr
from otcheck.language.trace import trace
from otcheck.prove.failure import NoProofError
from otcheck.prove.inner.stationary import as_term
from tests.kernel.proof import brute

DOMAINS = {"d": oc.Dim(1, 2), "t": oc.Real(-1, 1), "c": oc.Real(-1, 1, "d"), "p": oc.Simplex("d")}
UNIT, LINE = oc.Real(0, 1), oc.Real()
T, C = (Expr(Variable(name), ()) for name in "tc")


def goal_of(function):
    statement = trace(lambda d, t, c, p: function(d, t, c, p), DOMAINS)
    return rule.goals(Terms(), statement)[0]


def least(objective, domain=UNIT, **options):
    return goal_of(lambda d, t, c, p: fn.minimize(objective, domain, **options).value <= t)


def move(goal, name, point=0, bound=None):
    problem = rule.open_problems(*goal.conclusions)[-1]
    given = None if bound is None else as_term(goal.terms, bound)
    return Move(name, problem, (as_term(goal.terms, point),), given)


def step(goal, *arguments, **changes):
    return lambda: goal.after(move(goal, *arguments)._replace(**changes))


def compact(objective, domain=UNIT, **options):
    return step(least(objective, domain, **options), COMPACT)


def twice():
    first = move(SQUARE, COMPACT)
    SQUARE.after(first)[1].after(first)


def written_twice():
    statement = trace(lambda t: t <= t, {"t": UNIT})
    rule.goals(Terms(), Statement(statement.domains, (*statement.steps, statement.steps[-1])))


def too_long():
    terms = Terms()
    formulas.flattened([as_term(terms, k) for k in range(formulas.MAX_STEPS + 1)])


@cache
def proved():
    claim = oc.claim(id="below", t=UNIT)(lambda t: fn.minimize(lambda x: x * t, UNIT).value <= t)
    return claim._provable.prove()


def tampered(change):
    def check():
        proof = copy.deepcopy(proved().proof)
        change(proof["certificate"])
        rule.check(proved().statement, proof["certificate"], lambda *_: None)

    return check


def inner(x, domain=UNIT, objective=lambda x, y: x * y, **options):
    return fn.maximize(lambda y: objective(x, y), domain, **options)


def rebound():
    """The root mixes an inner variable with an outer one, but both are named as outer ones."""
    terms = Terms()
    pair = fn.minimize(lambda x, y: fn.sqrt(-x * y), UNIT, UNIT)
    x, y, root, condition = as_term(terms, pair.value).args[0].args
    own = as_term(terms, fn.minimize(lambda x: x, UNIT).value)
    nested = terms.of(own.atom, terms.of(Minimize(), x, root, own.args[0].args[-1]))
    existence.continuity(Problem(terms, terms.of(Minimize(), x, y, nested, condition)))


SQUARE = least(lambda x: x * x)
READS_ANOTHER = least(lambda x: x * fn.minimize(lambda y: y, UNIT).value)
CASES = {
    "an unknown rule": ("not known", step(SQUARE, "guess")),
    "no problem": ("no inner problem", step(SQUARE, COMPACT, problem=SQUARE.terms.zero)),
    "a rival first": ("comes before", step(SQUARE, RIVAL)),
    "solved twice": ("solved twice", twice),
    "no bound": ("lacks its bound", step(SQUARE, BEST)),
    "its own value as the bound": (
        "reads an inner problem",
        step(SQUARE, BEST, bound=SQUARE.conclusions[0].args[0]),
    ),
    "the arbitrary point as the best": (
        "is unknown",
        step(SQUARE, BEST, Expr(Variable("x"), ()), 0),
    ),
    "a vector for a number": ("another shape", step(SQUARE, COMPACT, C)),
    "a vector as the bound": ("another shape", step(SQUARE, QUADRATIC, 0, C)),
    "the outer of two first": ("reads an unsolved one", step(READS_ANOTHER, COMPACT)),
    "a problem left": ("still has", lambda: SQUARE.statement(DOMAINS)),
    "a step written twice": ("written twice", written_twice),
    "too many steps": ("too many steps", too_long),
    "a choice at each point": ("depends on", lambda: least(lambda x: inner(x).x)),
    "a half line": ("may not be bounded", compact(lambda x: fn.exp(-x), oc.Real(0))),
    "an open end": ("may not be closed", compact(lambda x: x, oc.Real(0, 1, open=True))),
    "a point left out": ("may not be closed", compact(lambda x: x, subject_to=lambda x: x != 0)),
    "a quotient that leaves a point out": (
        "a condition may not be continuous",
        compact(lambda x: x, subject_to=lambda x: x / x == 1),
    ),
    "a jump": ("compare is not known", compact(lambda x: fn.where(x > 0, x, 1))),
    "a floor": ("not known to be continuous", compact(lambda x: x - fn.floor(x))),
    "a varying exponent": ("of two variables", compact(lambda x: x**x)),
    "whether a nested problem is feasible": (
        "a feasible may not be",
        compact(lambda x: inner(x, default=0).value),
    ),
    "a nested set that moves": (
        "not over one compact set",
        compact(lambda x: inner(x, subject_to=lambda y: x * y == 0).value),
    ),
    "a nested line": ("not over one compact set", compact(lambda x: inner(x, LINE).value)),
    "a nested set that moves by a root": (
        "mixes the variables",
        compact(lambda x: inner(x, objective=lambda x, y: y + fn.sqrt(-x * y)).value),
    ),
    "a variable bound twice": ("binds a variable of one around", rebound),
    "a nested quotient": (
        "a nested problem may not be",
        compact(lambda x: inner(x, objective=lambda x, y: x / y).value),
    ),
    "an exponential": ("not known to be piecewise", step(least(fn.exp, LINE), QUADRATIC, 0, 0)),
    "a quartic": (
        "not piecewise quadratic",
        step(least(lambda x: (x * x - 1) * (x * x - 1), LINE), QUADRATIC, 0, 0),
    ),
    "a curved condition": (
        "not piecewise linear",
        step(least(lambda x: x, LINE, subject_to=lambda x: x * x >= 1), QUADRATIC, 0, 0),
    ),
    "a side goal left out": (
        "a side goal has no proof",
        tampered(lambda x: x["clauses"][0]["moves"][0]["sides"].pop()),
    ),
    "a clause left out": ("a clause has no proof", tampered(lambda x: x["clauses"].pop())),
}


@cache
def rejection(name):
    with pytest.raises(RejectedError) as caught:
        CASES[name][1]()
    return caught.value


@pytest.mark.parametrize("name", CASES)
def test_it_is_rejected_for_its_reason(name):
    assert CASES[name][0] in str(rejection(name))


def test_each_requirement_rejects_some_step():
    frames = [traceback.extract_tb(rejection(name).__traceback__)[-2] for name in CASES]
    for path in Path(rule.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "require":
                lines = range(node.lineno, node.end_lineno + 1)
                assert any(Path(x.filename) == path and x.lineno in lines for x in frames), (
                    path.name,
                    node.lineno,
                )


def test_a_proof_of_one_statement_does_not_prove_a_stronger_one():
    proof = proved().proof
    assert kernel.check(proved().statement, proof).method == kernel.INNER
    stronger = trace(lambda t: fn.minimize(lambda x: x * t, UNIT).value < t, {"t": UNIT})
    with pytest.raises(RejectedError):
        kernel.check(stronger, proof)


def test_an_array_has_no_least_value():
    terms = SQUARE.terms
    x, _, condition = move(SQUARE, COMPACT).problem.args
    both = terms.of(Multiply(), x, as_term(terms, np.array([1, -1])))
    with pytest.raises(InputError, match="an objective is one number"):
        step(SQUARE, COMPACT, problem=terms.of(Minimize(), x, both, condition))()


def distance_to_the_orthant(d, c):
    return fn.minimize(lambda x: fn.l1(x - c), oc.Real(0, shape=d)).value


@pytest.mark.slow
def test_a_point_is_feasible_in_all_entries_under_an_assumption_about_each():
    def claim(assumed):
        return oc.claim(id="inside", d=DOMAINS["d"], c=DOMAINS["c"])(
            lambda d, c: fn.implies(assumed(c), distance_to_the_orthant(d, c) <= 0, entrywise=True)
        )

    assert claim(lambda c: fn.all(c >= 0))._provable.prove().theorem.method == kernel.INNER
    with pytest.raises(NoProofError):
        claim(lambda c: c >= 0)._provable.prove()


@pytest.mark.parametrize(
    ("length", "ends"),
    [("n + 1", set()), ("n - 2", {"lower"}), ("5 - n", {"lower", "upper"})],
)
@pytest.mark.parametrize("is_inner", [True, False])
def test_the_scope_leaves_no_array_empty_though_no_goal_has_it(length, ends, is_inner):
    inside, outside = (length, 1) if is_inner else (1, length)
    claim = oc.claim(id="idle", n=oc.Dim(3, 4), t=UNIT, c=oc.Real(0, 1, outside))(
        lambda n, t, c: fn.minimize(lambda x: t, oc.Real(shape=inside)).value == t
    )
    theorem = claim._provable.prove().theorem
    assert theorem.method == kernel.INNER
    assert {end for name, end in theorem.needs if name == "n"} == ends


def in_clauses(n, a, b):
    return (a + fn.minimize(lambda x: x * x, LINE).value >= 0) & (b >= 0)


def at_the_optimum(n, a, b):
    return (fn.minimize(fn.sum, oc.Real(0, 1, n)).x + a >= 0) & (b >= 0)


def in_a_condition(n, a, b):
    return fn.minimize(lambda x: x, UNIT, subject_to=lambda x: (x <= a) & (x <= b)).value == 0


@pytest.mark.parametrize("function", [in_clauses, at_the_optimum, in_a_condition])
@pytest.mark.parametrize("length", ["n", 2])
def test_the_scope_keeps_to_sizes_at_which_both_sides_of_an_and_fit(function, length):
    domains = {"n": oc.Dim(1, 2), "a": oc.Real(0, 1, "n"), "b": oc.Real(0, 1, length)}
    theorem = oc.claim(id="both", **domains)(function)._provable.prove().theorem
    assert theorem.method == kernel.INNER
    assert (("n", "upper") in theorem.needs) == (length == 2)


VALUES = [Fraction(x) for x in ("-2", "-1/2", "0", "1/2", "1")]


def truth(goal, term, case):
    """Whether a condition is defined and true in every entry."""
    statement = replace(goal, assumptions=(), conclusions=(term,)).statement(goal.domains)
    case = {name: np.array(x, dtype=object) for name, x in case.items()}
    entries = np.asarray(brute.evaluate(statement, {"d": 2}, case)[-1].entries)
    return all(x.certain and x.level > 0 for x in entries.flat)


FIXED = {
    "d": Fraction(2),
    "t": Fraction(1, 2),
    "c": [Fraction(1), Fraction(0)],
    "p": [Fraction(1), Fraction(0)],
}


@pytest.mark.parametrize(
    ("name", "point", "bound"),
    [(BEST, math.inf, 0), (COMPACT, math.inf, 1), (BEST, fn.log(T - T), 0)],
)
def test_an_infinite_point_is_not_feasible(name, point, bound):
    goal = least(lambda x: fn.exp(-fn.abs(x)), LINE)
    start = goal.after(move(goal, name, point, bound))[0][0]
    assert not all(truth(start, x, FIXED) for x in start.conclusions)


@pytest.mark.parametrize(
    "condition",
    [
        lambda x: x >= 0,
        lambda x: (x > 0, x <= 1),
        lambda x: (-2 < x, fn.all(x != -2), 1 > x),
        lambda x: (x >= 0, fn.all(x != 0)),
        lambda x: (x >= 0, x.sum() == 1),
        lambda x: (x > 0, x.sum() == 1),
        lambda x: (x >= -2, x.sum() == 1),
        lambda x: (x >= 0, x.sum() <= 1),
        lambda x: x.sum() == 1,
        lambda x: fn.l1(x) <= 1,
        lambda x: fn.l1(x) >= 1,
        lambda x: fn.sum(x**2) == 1,
        lambda x: fn.sum(x) ** 2 <= 1,
        lambda x: (x <= 1, x.sum() <= 1),
    ],
)
def test_a_domain_holds_the_feasible_points_and_a_bounded_set_has_none_far_out(condition):
    goal = goal_of(
        lambda d, t, c, p: fn.minimize(fn.sum, oc.Real(shape=d), subject_to=condition).value <= t
    )
    problem = Problem(goal.terms, rule.open_problems(*goal.conclusions)[0])
    (variable,), x = problem.variables, goal.terms.of(Variable("c"))
    domain, _ = Region(variable, problem.conditions).domain(("d",), goal.domains)
    for entries in product([*VALUES, Fraction(100), Fraction(-100), Fraction(101)], repeat=2):
        if all(truth(goal, problem.at(y, [x]), FIXED | {"c": entries}) for y in problem.conditions):
            assert domain.bind({"d": 2}).contains(np.array(entries, dtype=object))
            assert max(map(abs, entries)) < 100 or not existence.is_bounded(problem)


@pytest.mark.parametrize(
    "objective", [lambda x: 0 * (1 / x), lambda x: fn.exp(-1 / x), lambda x: 0 * fn.sqrt(x - T)]
)
def test_what_an_objective_implies_holds_wherever_it_is_defined(objective):
    goal = least(objective, LINE)
    problem = Problem(goal.terms, rule.open_problems(*goal.conclusions)[0])
    assert problem.implied
    for value in VALUES:
        point = [as_term(goal.terms, value)]
        there = problem.at(problem.objective, point)
        if truth(goal, goal.terms.compare(there, "==", there), FIXED):
            assert all(truth(goal, problem.at(x, point), FIXED) for x in problem.implied)


def test_a_value_is_not_put_for_the_like_variable_of_a_problem_inside():
    terms = Terms()
    closed = as_term(terms, fn.minimize(lambda x: x, UNIT).value)
    outer = Problem(terms, as_term(terms, fn.minimize(lambda x: -x, UNIT).value).args[0])
    assert outer.variables == Problem(terms, closed.args[0]).variables
    both = terms.compare(closed, "<=", outer.objective)
    assert outer.at(both, [terms.zero]).args[0] is closed
