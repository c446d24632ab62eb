"""The statements that the audit took from the book, and how far each is stated as claims."""

from dataclasses import dataclass
from typing import Literal

Extent = Literal["general", "part", "none"]


@dataclass(frozen=True)
class Passage:
    source: str
    """The book's label, or the title of a passage without one. Its claims have this source."""
    subject: str
    note: str = ""
    """What the claims leave out, or why there are none."""
    extent: Extent = "general"
    """Whether the claims give its finite form in general, only part of that, or nothing."""
    is_negated: bool = False
    """The claims state the opposite, so a proof of them shows that the statement is false."""


CHAPTERS = {
    "Optimal Matching between Point Clouds": [
        Passage("prop-matching-1d-monotone", "Optimal matchings on the line increase"),
        Passage("prop-circle-ot-cut", "On a circle, a cyclic shift is optimal"),
        Passage(
            "Non-crossing optimal matchings",
            "Shortest matchings in the plane do not cross",
            "Segments that overlap along one line do not count as crossing.",
        ),
    ],
    "Monge Problem between Measures": [
        Passage("prop-directed-monge-distance", "Monge's value is a directed distance"),
        Passage("prop-wass-quantile-1d", "Transport on the line, by quantiles"),
        Passage("prop-gaussian-w2-bures", "The optimal map between Gaussians", "For mean 0."),
        Passage(
            "prop-bures-second-moment-lift",
            "Bures' distance is the least W₂ at given second moments",
            "That it is reached is stated for definite matrices.",
        ),
        Passage("prop-bures-metric-convex", "Bures' distance is a metric with a convex square"),
    ],
    "Kantorovich Relaxation": [
        Passage("prop-discrete-product-coupling-degenerate", "When the product plan is optimal"),
        Passage("prop-sparse-optimal-plans", "Some optimal plan is sparse"),
        Passage("prop-northwest-corner", "The north-west plan is a sparse coupling"),
        Passage("prop-1d-weighted-sweep", "The north-west plan is optimal on the line"),
        Passage(
            "Unbounded convex sets may have no extreme point",
            "The set xy ≥ 1 has no extreme point",
            "The claim proves the opposite.",
            is_negated=True,
        ),
        Passage("cor-kantorovich-matching", "Uniform transport is assignment"),
        Passage("thm:opt_ccm", "Optimal plans are cyclically monotone"),
        Passage("One dimension", "The two-point inequality means monotonicity"),
        Passage("lem-gluing-discr", "Two couplings can be glued"),
        Passage("prop-metric-histo", "Wₚ is a distance"),
        Passage("prop-plan-interpolation-w2-geodesic", "An optimal plan gives a geodesic"),
        Passage("Comparison with Monge", "An optimal map has Kantorovich's value"),
        Passage("prop-comp-wass-p", "Wasserstein distances of two orders"),
        Passage("prop-rel-wass-tv", "Total variation is a transport cost"),
        Passage("Comparison with total variation on discrete spaces", "W₁ against total variation"),
        Passage("prop-wow-collapsed-bound", "Mixing contracts W₂"),
        Passage("prop-wasserstein-cost-convex", "The transport cost is jointly convex"),
        Passage(
            "eq-dro-dual-envelope",
            "The worst risk in a transport ball",
            "With the bound for a Lipschitz loss that follows it.",
        ),
    ],
    "Dual Problem": [
        Passage("prop-duality-discr", "Kantorovich duality"),
        Passage("prop-auction-eps-cs", "The auction's certificate"),
        Passage("prop-c-transform-lipschitz", "A c-transform is as Lipschitz as the cost"),
        Passage("Algebra of c-transforms", "Order and repetition of c-transforms"),
    ],
    "Semi-discrete and W₁": [
        Passage("prop-free-masses-voronoi", "Free masses give Voronoi cells"),
        Passage(
            "prop-1d-equal-weight-quantization",
            "The best equal atoms on the line",
            "Without the limit for many atoms.",
        ),
        Passage("prop-w1-c-transform-lipschitz", "c-transforms for a metric cost"),
        Passage("prop-graph-w1-beckmann", "W₁ on a graph is a least flow"),
    ],
    "Divergences and Dual Norms": [
        Passage("prop-kernel-rkhs-dual", "A kernel norm is a dual norm"),
        Passage("phi-div-positive", "φ-divergences are positive"),
        Passage("eq-dual-div", "The dual form of a φ-divergence"),
    ],
    "Entropic Regularization: Sinkhorn Algorithm": [
        Passage("prop-entropic-unique", "The entropic plan is positive"),
        Passage("prop-regularized-primal", "The entropic plan is a scaling of the kernel"),
        Passage("prop-kl-shift", "Changing the reference of KL"),
        Passage("prop-convergence-eps", "The limits in ε", "As explicit rates."),
        Passage("eq-dual-formulation", "The dual of entropic transport"),
        Passage(
            "prop-phi-regularized-ot-dual",
            "The dual with a φ-divergence as the penalty",
            "Weak duality and the density law. That every problem has such potentials is left out.",
            "part",
        ),
        Passage("eq-formula-cost-dual", "The entropic value from its potentials"),
        Passage(
            "prop-sinkhorn-divergence-asymptotics",
            "The limits of the Sinkhorn divergence",
            "As explicit rates. The limit at 0 holds as printed.",
        ),
        Passage("prop-sinkhorn-positive", "The Sinkhorn divergence is not negative"),
    ],
    "Entropic Regularization: Convergence": [
        Passage("cor-soft-transform-nonexpansive", "Soft transforms do not expand"),
        Passage("prop-pinsker", "Pinsker's inequality"),
        Passage("cor-sinkhorn-dual-complexity", "A lower bound from the entropic dual"),
        Passage("thm-birkhoff", "Birkhoff's contraction"),
        Passage("The proof of thm-birkhoff", "Its last estimate, in two numbers"),
        Passage(
            "eq-convsinkh-control",
            "Stopping Sinkhorn by its marginals",
            "The first of its two bounds holds as printed.",
        ),
        Passage("eq-convlin-sinkh-prim", "The plan's error from the scalings'"),
        Passage("Dual-potential form of the contraction", "The same bounds in potentials"),
        Passage(
            "prop-gaussian-sinkhorn-closed-form",
            "Entropic transport between Gaussians",
            "Among Gaussian couplings, for mean 0.",
        ),
        Passage(
            "cor-gaussian-sinkhorn-divergence",
            "The Sinkhorn divergence of Gaussians",
            "From the value above, for mean 0, without the limit in ε.",
        ),
        Passage("prop-gaussian-sinkhorn-1d-rate", "Sinkhorn's rate on a standard Gaussian"),
    ],
    "Statistical Optimal Transport": [
        Passage(
            "prop-empirical-ot-rate",
            "The rate of empirical transport",
            "Two steps of the proof: the plug-in error, and the fluctuation over one grid's cells.",
            "part",
        ),
    ],
    "Generalized Wasserstein Distances": [
        Passage(
            "prop-unbalanced-small-scale-limit",
            "KL penalties give Hellinger's distance",
            "The proposition's case of KL, with an explicit rate.",
        ),
        Passage(
            "prop-dual-unbalanced-ot",
            "The dual of unbalanced transport",
            "The equality for KL, and weak duality for other divergences.",
            "part",
        ),
        Passage(
            "prop-tv-partial-ot-lagrange",
            "Partial transport by a penalty",
            "The equality of values, without the description of the minimisers.",
        ),
        Passage(
            "prop-sliced-wasserstein-metric",
            "Sliced W₂² is at most W₂² / d",
            "Without the metric and topological parts.",
        ),
        Passage("prop-sliced-variant-bounds", "Projections contract Wₚ"),
        Passage("prop-wasserstein-procrustes-rigid-update", "The best rigid motion for a plan"),
        Passage(
            "prop-spectral-wasserstein-robust",
            "Spectral transport as a robust problem",
            "For the largest eigenvalue as the gauge.",
            "part",
        ),
    ],
    "Generalized OT Problems": [
        Passage("prop-dual-entropic-barycenters", "The dual of entropic barycenters"),
        Passage(
            "prop-multimarginal-barycenter",
            "Barycenters by one joint plan",
            "Without the converse, that every barycenter arises so.",
        ),
        Passage(
            "cor-gaussian-discrete-barycenters",
            "Barycenters of Gaussians are Gaussian",
            "It speaks of all measures on ℝᵈ, and has no finite form: see the remarks below. "
            "Its half on discrete measures follows from the statement above.",
            "none",
        ),
        Passage(
            "prop-ot-first-variations-entropic",
            "The derivatives of the entropic value",
            "As a subgradient and a supergradient.",
        ),
        Passage("prop-barycentric-projection-optimal", "A plan's mean map is optimal"),
        Passage("prop-barycentric-weak-ot", "Weak transport is at most W₂²"),
    ],
    "Beyond Comparing Measures": [
        Passage("prop-gw-controlled-by-wasserstein", "Gromov–Wasserstein is at most 2 Wₚ"),
        Passage(
            "thm-gw-metric",
            "Gromov–Wasserstein obeys the triangle inequality",
            "Without the case of distance 0.",
        ),
        Passage("prop-memoli-gw-profile-lower-bound", "Mémoli's lower bound"),
        Passage(
            "prop-qot-duality",
            "Quantum Kantorovich duality",
            "With a supremum for the book's maximum: see the remarks below.",
        ),
        Passage(
            "prop-qot-entropic-duality",
            "The dual of entropic quantum transport",
            "Weak duality and Gibbs' formula, for real matrices. That every problem has such "
            "potentials is left out.",
            "part",
        ),
    ],
    "Dynamic Optimal Transport": [
        Passage(
            "prop-benamou-brenier-dual",
            "The dual of Benamou and Brenier's problem",
            "Weak duality, after the integration by parts.",
            "part",
        ),
    ],
    "Wasserstein Gradient Flows": [
        Passage(
            "prop-strong-geodesic-convexity-implies-pl",
            "Strong convexity gives the Polyak–Łojasiewicz inequality",
            "The proof's last step, from its bound on the slope.",
            "part",
        ),
        Passage(
            "prop-ot-brunn-minkowski-isoperimetric",
            "The Brunn–Minkowski inequality",
            "The proof's step on determinants.",
            "part",
        ),
        Passage(
            "prop-gaussian-talagrand-t2",
            "Talagrand's inequality",
            "For a centred Gaussian.",
            "part",
        ),
        Passage(
            "prop-discrete-markov-entropy-gradient",
            "A Markov chain is a gradient flow of the entropy",
            "For densities, without the equation for the masses.",
        ),
    ],
    "Generative Models via Transportation": [
        Passage("prop:Tweedie", "Tweedie's identity", "For a prior on finitely many points."),
        Passage(
            "prop-gaussian-flow-matching-optimality",
            "Flow matching between Gaussians",
            "That the terminal map reaches the target, without the test of its optimality.",
            "part",
        ),
        Passage(
            "prop-centered-gaussian-covariance-catalogue",
            "Gradient flows of Gaussian covariances",
            "The row of the Sinkhorn divergence, for each eigenvalue.",
        ),
    ],
}

STATEMENTS = [statement for chapter in CHAPTERS.values() for statement in chapter]
