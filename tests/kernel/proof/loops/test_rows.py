"""A row's term has the value that the kernel's evaluator gives to that row."""

import random
from fractions import Fraction

import numpy as np
import pytest

import otcheck as oc
from otcheck import fn
from otcheck.kernel.meaning.atoms.iteration import Trajectory
from otcheck.kernel.meaning.atoms.logic import Compare
from otcheck.kernel.meaning.program import Program
from otcheck.kernel.meaning.sizes import evaluated
from otcheck.kernel.proof.loops.formulas import statement_of
from otcheck.kernel.proof.loops.rows import Finite, Span, Time
from otcheck.kernel.proof.loops.rule import Loop
from otcheck.kernel.witness.rigorous import Rigorous

DOMAINS = {
    "T": oc.Dim(2, 4),
    "d": oc.Dim(2, 3),
    "a": oc.Real(shape="T"),
    "r": oc.Real(shape="T + 1"),
    "X": oc.Real(shape=("T", "d")),
    "Y": oc.Real(shape=("d", "T")),
    "v": oc.Real(shape="d"),
    "q": oc.Real(),
}


def random_array(rng, T, d, a, r, X, Y, v, q):
    """A vector of T entries, by a random walk through the operations that the rule reads."""

    def number(n):
        ways = [fn.sum, fn.mean, fn.prod, fn.max, fn.min, fn.l1, fn.linf]
        ways += [lambda x: x[0], lambda x: x[1], lambda x: x[-1], lambda x: x[-2]]
        ways += [lambda x: x[T - 1], lambda x: x @ a, lambda x: fn.sum(x[1:] * x[:-1])]
        ways += [lambda x: fn.iterate(lambda s, y: q * s - y, q, over=x)]
        ways += [lambda x: fn.series(lambda k: q**k + k, T), lambda x: fn.sum(matrix(n - 1))]
        ways += [lambda x: fn.mean(matrix(n - 1)), lambda x: fn.max(matrix(n - 1))]
        ways += [lambda x: (x @ matrix(n - 1)) @ v, lambda x: fn.sum(r) + q**T]
        return rng.choice(ways)(vector(n - 1))

    def vector(n):
        if n <= 0:
            return rng.choice([a, r[1:], r[:-1], fn.arange(T), fn.ones(T), q ** (fn.arange(T) + 1)])
        x = vector(n - 1)
        ways = [
            lambda: x * vector(n - 1) - number(n),
            lambda: fn.where(x > 0, x, vector(n - 1)),
            lambda: fn.cumsum(x),
            lambda: fn.cumprod(x),
            lambda: fn.cumsum(r)[1:] + x,
            lambda: matrix(n) @ v,
            lambda: v @ matrix(n).T,
            lambda: fn.min(matrix(n), axis=-1) + fn.sum(Y, axis=0),
            lambda: matrix(n)[:, 1],
            lambda: fn.einsum("ti,tij,j->t", matrix(n - 1), fn.inv(stack(n)), v),
            lambda: fn.einsum("it,t->t", Y, x),
            lambda: fn.det(stack(n)) - fn.trace(stack(n)),
            lambda: X[fn.arange(T), fn.argmin(matrix(n), axis=1)],
            lambda: fn.trajectory(lambda s, y: s * y + T, number(n), over=x)[1:],
            lambda: fn.trajectory(lambda s, u: (u, s + q * u), (q, 1), T)[1][:-1] * x,
        ]
        return rng.choice(ways)()

    def stack(n):
        M = matrix(n - 1)
        return M[:, :, None] * M[:, None, :] + fn.eye(d)

    def matrix(n):
        if n <= 0:
            return rng.choice([X, Y.T])
        M = matrix(n - 1)
        ways = [
            lambda: M * vector(n - 1)[:, None] + v,
            lambda: fn.outer(vector(n - 1), v) + v[None, :],
            lambda: fn.cumsum(M, axis=rng.choice([0, 1, -2])),
            lambda: fn.cumprod(M.T, axis=1).T,
            lambda: M - fn.mean(M, axis=0),
            lambda: M - fn.max(M, axis=1, keepdims=True),
            lambda: M @ fn.outer(v, v + 1) + M @ (Y @ X),
            lambda: fn.trajectory(lambda s, y: s + (s @ y) * v, v, over=M)[:-1],
        ]
        return rng.choice(ways)()

    return vector(3)


def value(formulas, node, domains, case):
    statement = statement_of(formulas.node(Compare("=="), node, node), domains)
    program = Program(statement, {name: case[name] for name in statement.sizes})
    inputs = {name: Rigorous.constant(np.array(case[name])) for name in statement.domains}
    found = program.evaluate(Rigorous, inputs, lambda *_: None)[-2]
    return np.vectorize(lambda x: x.bounds()[0], [object])(found.data[..., 0])


def states_below(rows, x, seen):
    """Each state and extreme that x reads, as known throughout."""
    formulas = rows.formulas
    if x in seen:
        return
    seen.add(x)
    for arg in x.args:
        yield from states_below(rows, arg, seen)
    name, times = f"S{len(seen)}n{id(x)}", formulas.times(x)
    if x.atom.name in ("cumsum_along", "cumprod") and x.atom.axis in times:
        yield Finite(x, name, "", rows.span(x))
    elif x.atom.name in ("iterate", "scan"):
        for part in range(x.atom.parts):
            of = formulas.node(Trajectory(part), x)
            yield Finite(of, f"{name}p{part}", "", rows.span(of))
    elif x.atom.name in ("max", "min") and not times and formulas.times(x.args[0]):
        yield Finite(x, name, "", Span(0, 0))
    elif x.atom.name == "power":
        of = formulas.node(x.atom, x.args[0], formulas.plus("T", 0))
        yield Finite(of, "P", "", rows.span(of))


def meaning(formulas, of, k, case):
    """The value that a variable of an obligation stands for."""
    if of.atom.name == "power":
        return case["q"] ** k
    whole = value(formulas, of, DOMAINS, case)
    if not (times := formulas.times(of)):
        return whole
    rows = np.moveaxis(whole, *times, 0)
    if of.atom.name in ("cumsum_along", "cumprod"):
        return rows[k - 1] if k else rows[0] * 0 + int(of.atom.name == "cumprod")
    return rows[k]


@pytest.mark.parametrize("seed", range(40))
def test_random_loops_agree_with_the_evaluator(seed):
    rng = random.Random(seed)

    def formula(T, d, a, r, X, Y, v, q):
        return random_array(random.Random(seed), T, d, a, r, X, Y, v, q) <= 0

    statement = oc.claim(**DOMAINS)(formula)._statement
    loop = Loop(statement, "T", 2, statement.clauses[0])
    formulas, step = loop.formulas, statement.steps[-1].args[0]
    loop.finite += states_below(loop.rows(), loop.nodes[step], set())
    # At T = d, a mistaken axis would not show in any shape.
    case = {"T": rng.choice([2, 3, 6]), "d": rng.choice([2, 3])}
    for name in ("a", "r", "X", "Y", "v", "q"):
        shape = evaluated(DOMAINS[name].shape, {"T": case["T"], "d": case["d"]})
        entries = [Fraction(rng.randint(-3, 3), 2) for _ in range(int(np.prod(shape)))]
        case[name] = np.array(entries, dtype=object).reshape(shape)
    inputs = {name: Rigorous.constant(np.array(x)) for name, x in case.items()}
    program = Program(statement, {name: case[name] for name in ("T", "d")})
    truth = program.evaluate(Rigorous, inputs, lambda *_: None)[step].data[..., 0]
    for time in (Time("t"), Time("", 0), Time("", 1), Time("T", -1)):
        rows = loop.rows([Span(0, -1)])
        term = rows.row(loop.nodes[step], [time])
        bases = {"": 0, "T": case["T"], "t": rng.randrange(case["T"])}
        values = case | {"t": bases["t"]}
        for name, (of, at) in rows.meanings.items():
            values[name] = meaning(formulas, of, bases[at.base] + at.offset, case)
        found = value(formulas, term, DOMAINS | rows.domains, values)
        assert found == truth[bases[time.base] + time.offset].bounds()[0]
