"""Gabriel Peyré's "Optimal Transport for Machine Learners", with a file for each chapter."""

import otcheck as oc
from otcheck.suites.ot4ml import (
    beyond,
    convergence,
    distances,
    dual,
    dual_norms,
    dynamics,
    flows,
    generative,
    kantorovich,
    matching,
    monge,
    narrative,
    problems,
    semidiscrete,
    sinkhorn,
    statistical,
)

_CHAPTERS = (
    matching, monge, kantorovich, dual, semidiscrete, dual_norms, sinkhorn, convergence,
    statistical, distances, problems, beyond, dynamics, flows, generative,
)  # fmt: skip

suite = oc.Suite(
    title="Audit of Optimal Transport for Machine Learners",
    claims=oc.claims_in(*_CHAPTERS),
    introduction=narrative.INTRODUCTION,
    conclusion=narrative.conclusion,
    kinds=narrative.KINDS,
    sections=narrative.sections,
)
