import numpy as np
import pytest
from scipy import sparse

import otcheck as oc
from otcheck.learning.assessment import examine


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize("model", [oc.LALOT(), oc.LALOTCV(cv=2)], ids=["LALOT", "LALOTCV"])
def test_risks_and_bounds_are_those_of_the_public_functions(planted, model, container):
    X, D, _ = planted(rows=30, votes=20)
    X = 5 * X + 2
    train, test = (container(X[:16]), D[:16]), (container(X[16:]), D[16:])
    fit = examine(model.fit(*train), train, test, delta=0.1)

    lam = fit.model.lam
    losses = oc.sinkhorn(model.predict(X), D, model.cost_, lam=lam).cost
    assert fit.gap == pytest.approx(losses[16:].mean() - losses[:16].mean(), abs=1e-7)

    Z = np.column_stack([(X[:16] - X[:16].mean(axis=0)) / X[:16].std(axis=0), np.ones(16)])
    logits = np.log(model.predict(X[:16]))
    weights = np.linalg.lstsq(Z, logits - logits.mean(axis=1, keepdims=True))[0]
    assert fit.radius == pytest.approx(np.linalg.norm(weights, axis=0).max())
    exact = oc.linear_rademacher(Z, radius=fit.radius).value
    assert exact < fit.complexity < 1.1 * exact

    setting = {"m": 16, "delta": 0.1, "labels": 4, "lam": lam, "max_cost": model.cost_.max()}
    assert fit.bounds["Theorem 5"] == oc.bounds.theorem5(complexity=fit.complexity, **setting)
