"""An assessment of the learner in words, tables and plots."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from otcheck.exhibits import Bullets, Exhibit, Heatmap, Plot, Section, Series, Table
from otcheck.learning.assessment import Assessment, Fit
from otcheck.learning.bounds import Bound
from otcheck.learning.datasets import Dataset
from otcheck.learning.measures import MEASURES, SIMILARITIES

_DIGITS = (
    "The task: from the top four pixel rows of a handwritten digit, predict how the ink of the "
    "bottom four spreads over the eight columns. The images are scikit-learn's copy of the UCI "
    "optical digits, by E. Alpaydin and C. Kaynak."
)
_GROUPED = (
    " Each of the {:,} groups stays within one fold. The risk bounds assume independent rows, "
    "which those of a group may not be."
)
_WEIGHTED = " The scores are weighted means; the fits and the risks weigh all rows alike."
_MODELS = {
    "Mean": "Mean predicts the training rows' mean distribution.",
    "Max-entropy": "Max-entropy is a softmax regression that minimises KL, on the same "
    "standardised features, with its penalty chosen by inner validation.",
    "LALOT": "LALOT has its defaults: the entropic loss, and a kernel learned from K₀ ∝ DᵀD.",
    "LALOTCV": "LALOTCV chooses its parameters, and calibrates its logits, by inner validation.",
}


def printable(text: str) -> str:
    """Text from a user's file, without line breaks, control characters or stray bytes."""
    return "".join(
        c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in " ".join(text.split())
    )


def sections(
    file_name: str | None, data: Dataset, assessment: Assessment, warnings: Sequence[str]
) -> list[Section]:
    """The report. Without a `file_name` the data are the digits."""
    (rows, features), labels = data.X.shape, [printable(name) for name in data.label_names]
    summary: list[Exhibit] = [
        f"{_DIGITS if file_name is None else f'The data come from {file_name}.'} There are "
        f"{rows:,} rows, {features:,} features and {len(labels)} labels, in {assessment.folds} "
        f"shuffled folds (seed {assessment.seed})."
        + ("" if data.groups is None else _GROUPED.format(len(np.unique(data.groups))))
        + ("" if data.sample_weight is None else _WEIGHTED),
        Bullets([*findings(assessment), *(f"Warning: {warning}" for warning in warnings)]),
    ]
    models = Bullets([_MODELS[name] for name in assessment.scores])
    report = [Section("Summary", summary), Section("Scores", [score_table(assessment), models])]
    for name, fits in assessment.fits.items():
        report.append(Section(f"{name}: the fit", _fit(name, fits, labels)))
        report.append(Section(f"{name}: the risk bound", _risk(name, fits, assessment.delta)))
    return report


def findings(assessment: Assessment) -> list[str]:
    """The results in a few sentences."""
    kl = {name: scores["kl"] for name, scores in assessment.scores.items()}
    lines = []
    for name, fits in assessment.fits.items():
        wins = np.count_nonzero(kl[name] < kl["Max-entropy"])
        fit = fits[0]
        bound = fit.bounds["Theorem 5"]
        lines += [
            f"{name} has a KL of {kl[name].mean():#.3g}, against {kl['Mean'].mean():#.3g} for the "
            f"mean and {kl['Max-entropy'].mean():#.3g} for max-entropy. It beats max-entropy on "
            f"{wins} of {assessment.folds} folds.",
            f"On {name}'s first fold Theorem 5 gives {_figure(bound.total)} for a loss of at most "
            f"{bound.trivial:.3g}: {_verdict(bound)}. The train-test gap is {fit.gap:.2g}.",
        ]
    return lines


def score_table(assessment: Assessment) -> Table:
    """A row for each measure and a column for each model."""
    rows = [
        [
            measure.title().replace("Kl", "KL") + (" ↑" if measure in SIMILARITIES else " ↓"),
            *(_spread(scores[measure]) for scores in assessment.scores.values()),
        ]
        for measure in MEASURES
    ]
    caption = "Mean ± standard deviation over the folds. The arrow points to the better side."
    return Table("Held-out scores", caption, ["Measure", *assessment.scores], rows)


def _fit(name: str, fits: Sequence[Fit], labels: Sequence[str]) -> list[Exhibit]:
    fit, model = fits[0], fits[0].model
    calibration = "" if fit.gain is None else f" Calibration then scaled W by {fit.gain:.2f}."
    start = "the mean distribution" if fit.gain is None else "the inner folds' mean fit"
    triples = math.comb(len(labels), 3)
    broken = [other.broken_triangles for other in fits]
    return [
        f"On the first fold: the {model.loss} loss, λ = {model.lam:g}, C = {model.C:g}, "
        f"α = {model.alpha_:.2g} and shrinkage {model.shrinkage:g}. It "
        f"{'converged' if model.converged_ else 'had not converged'} by round {model.n_iter_}."
        + calibration,
        Plot(
            f"Descent of {name}'s objective",
            f"The first fold, starting from {start}. A round is some steps in W, then one in K.",
            "Step",
            "Objective",
            [Series(name, range(len(model.history_)), model.history_.tolist())],
        ),
        Heatmap(
            f"{name}'s learned cost",
            "M on the first fold. Triples of labels that break the triangle inequality: "
            f"{broken[0]:,} of {triples:,} (at most {max(broken):,} on any fold).",
            labels,
            model.cost_.tolist(),
        ),
    ]


def _risk(name: str, fits: Sequence[Fit], delta: float) -> list[Exhibit]:
    fit = fits[0]
    bounds = list(fit.bounds.values())
    rows = [
        *(
            [f"{term.title()} term", *(_figure(bound.terms[term]) for bound in bounds)]
            for term in bounds[0].terms
        ),
        ["Bound", *(_figure(bound.total) for bound in bounds)],
        ["Trivial bound, max M", *(_figure(bound.trivial) for bound in bounds)],
        ["Vacuous", *("yes" if bound.vacuous else "no" for bound in bounds)],
        ["Not vacuous from m =", *(_count(bound.sample_size) for bound in bounds)],
        ["Observed train-test gap", *(_figure(fit.gap) for _ in bounds)],
    ]
    return [
        f"On the first fold the Sinkhorn loss ⟨P, M⟩ averages {fit.train_risk:.4g} on the training "
        f"rows and {fit.test_risk:.4g} on the test rows. Over all folds the gap is "
        f"{_spread([other.gap for other in fits])}. Eq. 20 bounds the true risk minus the "
        "training risk, which the gap estimates. Theorem 5 bounds the true risk minus the best in "
        "the class, which cannot be observed.",
        Table(
            f"The bounds for {name}, term by term",
            f"m = {bounds[0].m:,} and δ = {delta:g}. The sample sizes hold the class, M and λ "
            "fixed; “never” means that the smoothing term alone reaches max M. The repaired "
            "form is this project's own.",
            ["", *fit.bounds],
            rows,
        ),
        "The class is the linear logits, on standardised features and a constant, whose weights "
        f"are no longer than those fitted: {fit.radius:.3g} at most. R(H) is read as the largest "
        "logit's Rademacher complexity. Its value on the training rows, at most "
        f"{fit.complexity:.3g} by Jensen's inequality, stands in for its expectation. The repaired "
        "form sums over the logits.",
        "These figures are no guarantee, because the fit does not meet the theorem's hypotheses:",
        Bullets(list(_unmet_hypotheses(fit))),
    ]


def _unmet_hypotheses(fit: Fit) -> Iterator[str]:
    yield (
        "The theorem is about an exact minimiser of the mean of ⟨P, M⟩. This fit is a local "
        f"minimiser of the {fit.model.loss} objective with a penalty on W"
        + ("." if fit.gain is None else ", calibrated afterwards.")
    )
    yield "M must be fixed before the sample is drawn. Here it is learned from the sample."
    yield (
        "So must the class. Here its radius and the features' scaling come from the sample"
        + ("." if fit.gain is None else ", as does λ.")
    )
    if fit.broken_triangles:
        yield (
            "Step 17a of the proof needs the triangle inequality, which this M breaks. The "
            "Lipschitz bound that the step serves holds for every non-negative M all the same."
        )


def _verdict(bound: Bound) -> str:
    if not bound.vacuous:
        return "not vacuous"
    if bound.sample_size is None:
        return "vacuous at every m, for this λ"
    return f"vacuous until m = {_count(bound.sample_size)}"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value:.3g}"


def _count(m: int | None) -> str:
    return "never" if m is None else f"{m:,}" if m < 10**12 else f"{m:.2g}"


def _spread(values: Sequence[float] | np.ndarray) -> str:
    return f"{np.mean(values):.4f} ± {np.std(values, ddof=1):.4f}"
