"""However a report is edited, replay never finds a true statement false.

The judge is a small evaluator that shares nothing with the kernel. Edits are seeded.
"""

import copy
import json
import math
import operator
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import otcheck as oc
from otcheck import fn
from otcheck.report import json_format
from otcheck.report.replay import recheck
from tests.report import forged

LAWS = {"r": oc.Simplex(2), "c": oc.Simplex(2), "M": oc.Cost(2)}
FALSE_CLAIMS = {
    "box": lambda x, y: fn.implies(y >= 0.5, fn.sum(abs(x) * y) - fn.max(x) <= 1),
    "exact": lambda r, c, M: fn.exact_ot(r, c, M).cost <= 0.25 + fn.l1(r - c),
    "balls": lambda r, c, M: fn.exact_ot(r, c, fn.exp(M)).cost <= 1.5,
    "entropic": lambda r, c, M: fn.sinkhorn((r + 0.5) / 2, (c + 0.5) / 2, M, lam=2).cost <= 0.5,
}
BOX = {"x": oc.Real(-1, 1, shape=2), "y": oc.Real(0, 2)}
RELATIONS = {"<=": "le", "<": "lt", ">=": "ge", ">": "gt", "==": "eq", "!=": "ne"}
BINARY = {"add": np.add, "subtract": np.subtract, "multiply": np.multiply, "divide": np.divide}
UNARY = {"abs": np.abs, "negative": np.negative, "exp": np.vectorize(math.exp)}
FOLDS = {"sum": np.sum, "max": np.max, "min": np.min, "l1": lambda x: np.sum(np.abs(x))}
NUMBERS = ["0", "1", "-1", "2", "3", "1/2", "-1/2", "1/3", "2/3", "1/4", "3/4", "1/9", "9/10"]


def exact(x):
    return np.array([exact(item) for item in x]) if isinstance(x, list) else Fraction(x)


def is_law(p):
    return min(p) >= 0 and sum(p) == 1


def transport_cost(r, c, M, lam=None):
    """A coupling of two laws on two points is given by its first entry, t."""
    assert is_law(r) and is_law(c) and (lam is None or lam > 0)

    def plan(t):
        return np.array([[t, r[0] - t], [c[0] - t, r[1] - c[0] + t]])

    low, high = max(0, c[0] - r[1]), min(r[0], c[0])
    for _ in range(0 if lam is None else 50):
        (a, b), (d, e) = plan(t := (low + high) / 2)
        odds = math.exp(lam * (M[0, 1] + M[1, 0] - M[0, 0] - M[1, 1]))
        low, high = (t, high) if a * e < odds * b * d else (low, t)
    return min((plan(t) * M).sum() for t in (low, high))


def is_member(x, where):
    if where["domain"] == "Simplex":
        return is_law(x)
    lo, hi = Fraction(where.get("lo", 0)), Fraction(where.get("hi", where.get("max")))
    return np.all((lo <= x) & (x <= hi))


def is_counterexample(claim):
    given = {name: exact(x) for name, x in claim["witness"].items()}
    rules = BINARY | UNARY | FOLDS | dict.fromkeys(("exact_ot", "sinkhorn"), transport_cost)
    rules |= {"field": lambda cost: cost, "implies": lambda a, b: ~a | b}

    def value(position):
        step = claim["statement"]["steps"][position]
        args = [*map(value, step["args"])]
        if step["atom"] == "variable":
            return given[step["label"]]
        if step["atom"] == "constant":
            return Fraction(*step["entries"])
        if step["atom"] == "compare":
            return np.array(getattr(operator, RELATIONS[step["relation"]])(*args), bool)
        return rules[step["atom"]](*args)

    domains = claim["statement"]["variables"]
    return all(is_member(x, domains[name]) for name, x in given.items()) and not value(-1).all()


def places(value):
    """Each container within a JSON value, with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


def edit_with_meaning(claim, rng):
    parts = claim["witness"], claim["statement"], claim["counterexample"]["certificates"]
    holder, key = rng.choice([*places(rng.choice(parts) or claim["statement"])])
    for family in (RELATIONS, BINARY, UNARY, FOLDS):
        if isinstance(holder[key], str) and holder[key] in family:
            holder[key] = rng.choice(list(family))
    if isinstance(holder[key], list):
        holder[key].reverse()
    elif isinstance(holder[key], str) and holder[key][-1].isdigit() and key != "atom":
        nudged = Fraction(holder[key]) + Fraction(rng.randint(-3, 3), 16)
        holder[key] = rng.choice([str(nudged), rng.choice(NUMBERS)])


JUNK = [None, True, 0, 1, -1, 3, 10**9, 10**400, 0.5, "", "inf", "-inf", "1/0", "d", "é\ud800"]
JUNK += [[], {}, [[]], [0, [1]], {"0": []}, "1E-999999", "refuted", "sinkhorn", *NUMBERS[:6]]


def edit_at_random(content, rng):
    everywhere = [*places(content)]
    (holder, key), (source, other) = rng.choices(everywhere, k=2)
    if rng.random() < 0.2:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(rng.choice(JUNK) if rng.random() < 0.7 else source[other])


@pytest.fixture(scope="module", params=FALSE_CLAIMS)
def honest(request):
    domains = BOX if request.param == "box" else LAWS
    outcome = oc.claim(**domains)(FALSE_CLAIMS[request.param]).check(cases=300)
    (claim,) = json.loads(json_format.dumps(oc.Report("", (outcome,), 0, "")))["claims"]
    assert is_counterexample(claim)
    return claim


def replayed(path, content):
    path.write_text(json.dumps(content))
    try:
        return recheck(json_format.read(path)[1])
    except oc.InputError:
        return []


def test_only_a_counterexample_gets_past_the_kernel(honest, tmp_path):
    rng, seen = random.Random(0), Counter()
    for _ in range(400):
        claim = copy.deepcopy(honest) | {"worst": None}
        for _ in range(rng.randint(1, 4)):
            edit_with_meaning(claim, rng)
        for result in replayed(tmp_path / "r.json", forged.report(forged.signed(claim))):
            # A forger could copy the sides and the margin from this instance.
            assert result.instance is None or is_counterexample(claim), claim
            seen[result.instance is None, claim["statement"] == honest["statement"]] += 1
    assert len(seen) == 4 and min(seen.values()) >= 3


def test_a_malformed_report_is_refused_or_judged_and_never_crashes(honest, tmp_path):
    rng, seen = random.Random(1), Counter()
    for _ in range(300):
        content = forged.report(claim := copy.deepcopy(honest))
        edit_at_random(content, rng)
        results = replayed(tmp_path / "r.json", content)
        seen.update([result.confirmed for result in results] or ["refused"])
        if any(result.confirmed and result.instance for result in results):
            assert claim["statement"] == honest["statement"] and is_counterexample(claim)
    assert len(seen) == 3
