"""Small claims about inner problems."""

import otcheck as oc
from otcheck import fn

SIZE, POSITIVE = oc.Dim(1, 3), oc.Real(0, open=True)


@oc.claim(d=SIZE, y=oc.Real(shape="d"), c=POSITIVE)
def ridge(d, y, c):
    fit = fn.minimize(lambda x: fn.sum((x - y) ** 2) + c * fn.sum(x**2), oc.Real(shape=d))
    return fit.value == c / (1 + c) * fn.sum(y**2)


@oc.claim(d=SIZE)
def least_collision(d):
    return fn.minimize(lambda p: p @ p, oc.Simplex(d)).value == 1 / d


@oc.claim(y=oc.Real())
def support(y):
    return fn.maximize(lambda x: x * y, oc.Real(-1, 1)).value == fn.abs(y)


@oc.claim(y=oc.Real())
def best_point(y):
    return fn.minimize(lambda x: (x - y) ** 2, oc.Real()).x == y


@oc.claim(s=oc.Real())
def some_fit(s):
    return fn.minimize(lambda x: (fn.exp(x) - s * x) ** 2, oc.Real(-3, 3)).value <= 1
