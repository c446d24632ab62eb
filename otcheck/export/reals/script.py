"""The tactics for a statement that the kernel has proved in real variables."""

from collections.abc import Iterator, Sequence

from otcheck.export import terms
from otcheck.export.form import Form
from otcheck.export.method import Proved, Task
from otcheck.export.reals import rules
from otcheck.export.reals.proofs import MODULE, Holds, Point, Scope, Writer, by
from otcheck.export.reals.situation import Situation
from otcheck.export.reals.spelling import Spelling
from otcheck.export.reals.statement import Reader
from otcheck.export.reals.steps import GapError, Steps
from otcheck.export.reals.syntax import Claim, variable
from otcheck.export.terms import NotCoveredError
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.precision import working_precision
from otcheck.kernel.proof.reals import Inference
from otcheck.kernel.proof.reals.certificate import MAX_WORK, PRECISION

WORK = 20 * MAX_WORK
"""For each choice of sizes. Finding the reasons again costs more than the kernel's check."""


def prove(task: Task) -> Proved:
    """A divergence is finite if the proof shows that. Otherwise both cases are stated."""
    divergences = [k for k, step in enumerate(task.statement.steps) if step.atom.name == "kl"]
    try:
        return _prove(task, ())
    except NotCoveredError:
        if not divergences:
            raise
        return _prove(task, divergences)


def _prove(task: Task, divergences: Sequence[int]) -> Proved:
    cases = task.theorem.derivation.cases
    used = {step.rule for _, inference in cases for step in _inferences(inference)}
    whole = task.statement.dims if used & {"whole_cases", "rounding"} else ()
    forms = [(task.form(sizes, divergences, whole), inference) for sizes, inference in cases]
    try:
        with working_precision(PRECISION):
            return [(form, _script(form, inference)) for form, inference in forms]
    except GapError as gap:
        raise NotCoveredError(f"{gap}, in a proof in real variables") from None
    except (RejectedError, RecursionError):
        raise NotCoveredError("a proof in real variables that is too large") from None


def _inferences(inference: Inference) -> Iterator[Inference]:
    yield inference
    for premise in inference.premises:
        yield from _inferences(premise)


def _script(form: Form, inference: Inference) -> str:
    region = inference.goal.region
    region.algebra.budget = WORK
    reader = Reader(form.printer, spelling := Spelling(region.algebra))
    halves = (terms.connected(terms.AND, (x.proposition for x in half)) for half in form.halves)
    claim = reader.claim(terms.connected(terms.AND, halves))
    scope = Scope()
    here = Situation(Steps(point := Point(scope), scope), spelling)

    def given(claim: Claim) -> Holds:
        return Holds(scope, by("Holds", point, claim), claim=claim)

    hypotheses = [given(reader.claim(x)) for x in form.hypotheses]
    here.branches = {x: given(cases) for x, cases in reader.branches.items()}

    def prepare() -> None:
        for hypothesis in hypotheses:
            here.assume(region, hypothesis)

    proof = rules.prove(here, claim, inference, prepare)
    reasons = {x: f"G{k}" for k, x in enumerate(hypotheses)}
    for x, known in here.branches.items():
        reasons[known] = reader.reasons.get(x, f"({MODULE}.branch_value _ _ _)")
    writer = Writer(proof, [point, *reasons])
    values = "; ".join(reader.values.get(variable(k), "0") for k in range(len(spelling.names)))
    lines = [
        f"pose ({writer.text(point)} := {MODULE}.point_of [{values}]).",
        *(
            f"assert ({writer.text(x)} : {writer.text(by('Holds', point, x.claim))}) by exact {y}."
            for x, y in reasons.items()
        ),
        f"change {writer.text(by('Holds', point, claim))}.",
        f"clearbody {writer.text(point)}.",
        *writer.tactics(scope),
    ]
    return "\n".join([*writer.definitions(), *lines])
