"""What the report on the book says around the claims. Every count comes from the run."""

from collections import Counter
from collections.abc import Iterator, Mapping

import otcheck as oc
from otcheck.exhibits import Bullets, Section, Table
from otcheck.suites.ot4ml.contents import CHAPTERS, STATEMENTS, Passage
from otcheck.suites.ot4ml.vocabulary import ERROR, HYPOTHESIS, READING

Outcomes = Mapping[str, oc.Outcome]

INTRODUCTION = (
    "Gabriel Peyré, Optimal Transport for Machine Learners, as it stands in the repository "
    "gpeyre/ot4ml at commit f31a1d6 (29 June 2026). Later versions may differ. The audit takes "
    f"{len(STATEMENTS)} statements from all {len(CHAPTERS)} of its chapters, on finite spaces. "
    "A statement may take several claims, and the tally counts those. "
    "The restatements and repairs are model-written, and the author has not reviewed them."
)

KINDS = {
    ERROR: (
        "A formula is off as printed. In a witness with a kernel K, Sinkhorn starts from v = 1, "
        "and the marginals are the row and column sums of its solution diag(U) K diag(V)."
    ),
    HYPOTHESIS: "True under a condition that the text leaves out.",
    READING: "False on one reading of the sentence, and true on another.",
}

REMARKS = (
    "cor-gaussian-discrete-barycenters needs the non-degeneracy that its proof mentions. Between "
    "centred Gaussians on the two axes of the plane, every coupling is optimal. So the law of "
    "(ξ, ±ξ) / 2, with a standard ξ and an independent sign, is a barycenter, and is not Gaussian.",
    "In prop-qot-duality, the maximum is only a supremum if a marginal is singular. Take "
    "A = B = diag(1, 0), and a C with ones in its two off-diagonal corners and 0 elsewhere. "
    "The cost is 0. Potentials of value 0 leave a slack with a zero in its first diagonal place "
    "and a 1 in the same row, which is not semidefinite. The equality of values stands.",
    "In eq-dual-div, f must stay in the domain of the conjugate even where β has no mass, as the "
    "proof says. Otherwise the supremum is infinite for total variation between two point masses.",
    "In prop-matching-1d-monotone, the strict inequality is meant for i ≠ i′.",
)

NOTATION = (
    ("a, b, C, ε", "Two laws, a cost matrix, and the strength of the entropic penalty."),
    (
        "d, F, P, f, g",
        "With a cost as subscript: transport's cost, objective, plan and potentials. A superscript "
        "1 / ε marks the entropic problem, whose objective is ⟨P, C⟩ − εH(P).",
    ),
    (
        "Entropic values",
        "The book's value with a KL penalty is that objective plus εH(a) + εH(b). Its potentials "
        "are ours less ε log a and ε log b.",
    ),
    (
        "K, U, V",
        "A kernel, and the scalings of Sinkhorn's solution, from which the marginals a and b are "
        "computed. Their total mass is left free, which changes no side of a claim.",
    ),
    ("u, v, k", "Sinkhorn's scalings, after k cycles from v = 1 where the claim has a k."),
    ("Σ with a size", "In a domain, the probability simplex."),
)

PROVED, PARTLY, SUPPORTED = "Proved", "Partly proved", "Supported"
OPEN, UNSTATED = "Inconclusive", "Not stated"


def claims_of(statement: Passage, outcomes: Outcomes) -> list[oc.Outcome]:
    """Those that restate it, without the repairs."""
    return [outcome for outcome in outcomes.values() if outcome.source == statement.source]


def standing(statement: Passage, outcomes: Outcomes) -> str:
    claims = claims_of(statement, outcomes)
    verdicts = {outcome.verdict for outcome in claims}
    if not claims:
        return UNSTATED
    if statement.is_negated:
        return ERROR if verdicts == {oc.Verdict.PROVED} else OPEN
    if refuted := [outcome for outcome in claims if outcome.verdict is oc.Verdict.REFUTED]:
        return refuted[0].kind or ERROR
    if oc.Verdict.INCONCLUSIVE in verdicts:
        return OPEN
    if oc.Verdict.PROVED not in verdicts:
        return SUPPORTED
    return PROVED if len(verdicts) == 1 and statement.extent == "general" else PARTLY


def conclusion(outcomes: Outcomes) -> str:
    if surprises := [outcome.id for outcome in outcomes.values() if not outcome.as_expected]:
        return f"This run departs from the expected verdicts on {', '.join(surprises)}."
    count = Counter(standing(statement, outcomes) for statement in STATEMENTS)
    extents = Counter(statement.extent for statement in STATEMENTS)
    holding = count[PROVED] + count[PARTLY] + count[SUPPORTED]
    example = (
        "One of the errors is an example, whose opposite is proved as extreme-point."
        if outcomes["extreme-point"].verdict is oc.Verdict.PROVED
        else "An example seems false too, but this run did not prove extreme-point, its opposite."
    )
    return (
        f"The book holds up well. Of the {len(STATEMENTS) - count[UNSTATED]} statements checked, "
        f"{holding} stand: {count[PROVED]} are proved for every size, {count[PARTLY]} are proved "
        f"in part, and {count[SUPPORTED]} withstood the search. {extents['general']} are stated in "
        f"their general finite form and {extents['part']} in part.\n\n"
        f"Of the others, {count[ERROR]} have an error, {count[HYPOTHESIS]} lack a hypothesis, and "
        f"{count[READING]} depends on the reading. All are local, and each refuted claim has a "
        f"repair. {example} A half-plane would serve in its place. The remarks from reading add "
        f"{len(REMARKS)} smaller points, which no claim checks."
    )


def sections(outcomes: Outcomes) -> list[Section]:
    tables = [_table(title, statements, outcomes) for title, statements in CHAPTERS.items()]
    return [
        Section(
            f"The {len(STATEMENTS)} statements",
            [
                "In brackets is the book's LaTeX label, or the passage's title. A statement may be "
                "one assertion of a longer proposition, and its row then says so. A proof "
                "covers finite spaces of every size, and says nothing of other measures. Supported "
                "means that a search over a few points found no counterexample, which is no proof. "
                "As a convex function, the search tries sums of a square and a few hinges.",
                *tables,
            ],
        ),
        *_obstacles(outcomes),
        Section(
            "Remarks from reading",
            ["These are argued in words. otcheck has not checked them.", Bullets(REMARKS)],
        ),
        Section(
            "Notation", [Table("Symbols in the statements", "", ("Symbol", "Meaning"), NOTATION)]
        ),
    ]


def _obstacles(outcomes: Outcomes) -> Iterator[Section]:
    """The reason for each claim that has no proof, unless the run tried none."""
    rows = [
        (outcome.id, _reason(note))
        for outcome in outcomes.values()
        for note in outcome.notes
        if outcome.verdict is oc.Verdict.SUPPORTED and note.startswith("No proof")
    ]
    if rows:
        words = "These claims withstood the search. Each lacks something in otcheck's provers."
        table = Table("Claims that are only supported", "", ("Claim", "What is missing"), rows)
        yield Section("What stands in the way of a proof", [words, table])


def _reason(note: str) -> str:
    """The first line of a note on a missing proof, without its heading."""
    reason = note.partition(": ")[2].partition("\n")[0]
    return reason[:1].upper() + reason[1:]


def _table(title: str, statements: list[Passage], outcomes: Outcomes) -> Table:
    def row(statement: Passage) -> tuple[str, ...]:
        part = "Stated in part. " if statement.extent == "part" else ""
        words = f"{statement.subject} ({statement.source}). {part}{statement.note}".strip()
        ids = ", ".join(outcome.id for outcome in claims_of(statement, outcomes))
        return words, standing(statement, outcomes), ids

    return Table(title, "", ("Statement", "Result", "Claims"), list(map(row, statements)))
