"""Claims with lines, checked once for the tests of each output."""

from functools import cache

import otcheck as oc
from otcheck import fn
from otcheck.hints import have

UNIT = oc.Real(0, 1)


@oc.claim(x=UNIT, expect="refuted")
def slip(x):
    """A faulty step under a true result."""
    jensen = fn.link("<=", "by Jensen")
    return fn.implies(x >= 0.25, fn.chain(x**3, "<=", x, jensen, x**2, "<=", 1))


@oc.claim(x=UNIT, expect="refuted")
def false_result(x):
    return fn.chain(x**3, "<=", x, "<=", 0.5)


@oc.claim(d=oc.Dim(2, 3), u=oc.Real(-1, 1, "d"), v=oc.Real(-1, 1, "d"))
def sound(u, v):
    gap = fn.let("g", u - v)
    hinted = fn.link("<=", "a square", hints=[have(gap * gap >= 0)])
    return fn.chain(2 * u * v, hinted, u * u + v * v, "<=", 2)


@oc.claim(d=oc.Dim(2, 3), r=oc.Simplex("d"), c=oc.Simplex("d"))
def by_lemma(r, c):
    return fn.chain(fn.l1(r - c) ** 2 / 4, "<=", fn.l1(r - c) ** 2 / 2, "<=", fn.kl(r, c))


@oc.claim(x=UNIT)
def hinted(x):
    return fn.implies(x >= 0.25, x**3 <= 1)


@hinted.hints
def _(x):
    yield have(x * x <= x)
    yield have(x <= x * x)
    yield have(fn.chain(x**3, "<=", x, "<=", 1))


@cache
def checked(name):
    """By name, since pytest would collect a claim that a test module imports."""
    return globals()[name].prove(cases=300)


def report(*outcomes):
    return oc.Report("Lines", outcomes, 0, "quick")
