"""Why a prover gave up, in the user's own words."""

from collections.abc import Sequence

from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.meaning.constraints import Orientation, Spectrum
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof.theories.unknowns import Unknowns
from otcheck.language import words
from otcheck.notation.quotation import Quoter, capitalised, numbered, shortened
from otcheck.prove.failure import Ending, Need, NoProofError, OpenGoalError, Stop

MAX_TERM = 100
"""In characters."""

_AGAINST = (Ending.SEEMS_FALSE, Ending.UNDEFINED)
ENDINGS = {Ending.OUT_OF_WORK: "ran out of work", Ending.NOTHING_LEFT: "had nothing more to try"}
_UNKNOWN = {*Unknowns().atoms(), "iterate", "scan"}
_UNREAD = {
    Spectrum: "the signs of the eigenvalues of {}",
    Orientation: "the sign of the determinant of {}",
}


class UntranslatedError(NoProofError):
    advice = "put variables in place of its values, and assume what the proof needs of them"


def explained(failures: Sequence[NoProofError], quote: Quoter) -> NoProofError:
    """Where one prover has read the claim, it is no obstacle that another could not."""
    stops = [x.locate() for x in failures if isinstance(x, OpenGoalError)]
    if not stops:
        return failures[0]
    # A point against the claim, or a goal beyond the side conditions, tells the most.
    stop = min(stops, key=lambda x: (x.ending not in _AGAINST, x.need is not None))
    sentences = [_open_goal(stop, quote)]
    if stop.ending not in _AGAINST:
        sentences.append(_endings(stops))
    if stop.unreached:
        later = [number + 1 for number in stop.unreached]
        were = "was" if len(later) == 1 else "were"
        sentences.append(f"{capitalised(numbered('clause', later))} {were} not reached.")
    unread = unread_constraints(quote.statement)
    if any(x.prover == "index notation" for x in stops):
        # That prover reads every constraint.
        unread = "" if stop.ending in _AGAINST else _treated_as_unknown(quote.statement)
    is_written_out = quote.statement.sizes and isinstance(failures[0], UntranslatedError)
    if is_written_out and stop.ending is Ending.OUT_OF_WORK and not unread:
        sentences.append(f"Each size was written out, since for all sizes at once {failures[0]}.")
    error = NoProofError(" ".join(sentences) + unread)
    error.stop, error.advice = stop, _advice(stop)
    return error


def unknown_functions(statement: Statement) -> list[int]:
    """The steps that are unknown even where the sizes are written out."""
    return [i for i, step in enumerate(statement.steps) if step.atom.name in _UNKNOWN]


def _treated_as_unknown(statement: Statement) -> str:
    """A sentence on the unknown functions. It is empty if there are none."""
    names = list(dict.fromkeys(words.word(statement, i) for i in unknown_functions(statement)))
    return f" In index notation, {' and '.join(names[:3])} counted as unknown." if names else ""


def needs(need: Need, quote: Quoter) -> str:
    """As in "log(x − y) needs x − y > 0"."""
    term = quote(need.step, MAX_TERM)
    if not need.condition:
        return f"{term} needs a value"
    return f"{term} needs {need.condition.format(*(quote(x, MAX_TERM) for x in need.operands))}"


def _open_goal(stop: Stop, quote: Quoter) -> str:
    statement, is_against = quote.statement, stop.ending in _AGAINST
    where = f" where {shortened(stop.place, MAX_TERM)}" if stop.place else ""
    ending = f"{'seems false' if is_against else 'stayed open'}{where}"
    if stop.need:
        site = words.site(statement, stop.need.step)
        line = f" ({site})" if site else ""
        if not stop.need.condition:
            return f"that {quote(stop.need.step, MAX_TERM)} is defined{line} {ending}."
        need = needs(stop.need, quote) + line
        if stop.ending is Ending.UNDEFINED:
            return f"{need}, so the claim is not defined{where or ' anywhere'}."
        return f"to be defined, {need}, and that {ending}."
    goal = f"the goal {quote(statement.clauses[stop.clause].conclusion)}"
    if len(statement.clauses) > 1:
        goal += f" of clause {stop.clause + 1}"
    return f"{goal} {ending}."


def _endings(stops: Sequence[Stop]) -> str:
    first, last = (ENDINGS[stop.ending] for stop in (stops[0], stops[-1]))
    if len(stops) == 1:
        return f"The prover {first}."
    if first == last == ENDINGS[Ending.NOTHING_LEFT]:
        return "Neither prover had anything more to try."
    if first == last:
        return f"Both provers {first}."
    return f"The prover in {stops[0].prover} {first}, and that in {stops[-1].prover} {last}."


def _advice(stop: Stop) -> str:
    if stop.need and stop.ending in _AGAINST:
        return "exclude that case, with fn.implies or a narrower domain"
    if stop.need:
        return "assume it with fn.implies, or lead to it with oc.hints.have"
    if stop.ending is Ending.SEEMS_FALSE:
        return 'search it with budget="thorough"'
    if stop.ending is Ending.OUT_OF_WORK:
        return "take smaller steps with fn.chain or oc.hints.have; each has work of its own"
    return "give a step on the way with oc.hints.have, or a lemma with oc.hints.use"


def untranslated(error: NoMeaningError) -> tuple[str, str]:
    """What has no translation, and a phrase such as " (claims.py, line 3)", which may be empty."""
    what = str(error)
    if error.origin is None:
        return what, ""
    statement, position = error.origin
    word, site = words.word(statement, position), words.site(statement, position)
    first, _, rest = what.partition(" ")
    if not rest:
        what = word
    elif first == statement.steps[position].atom.name:
        what = f"{word} {rest}"
    elif not what.endswith(f" {word}"):
        what = f"{what} in {word}"
    return what, f" ({site})" if site else ""


def no_translation(error: NoMeaningError) -> str:
    return "no translation for " + "".join(untranslated(error))


def unread_constraints(statement: Statement) -> str:
    """A sentence on what the domains say and no prover reads. It is empty if there is nothing."""
    unread = [
        _UNREAD[type(rule)].format(name)
        for name, domain in statement.domains.items()
        if domain.shape and domain._built_in and name in statement.variables_of[-1]
        for rule in domain._built_in.constraints
        if type(rule) in _UNREAD
    ]
    return f" The prover cannot use {', or '.join(unread[:3])}." if unread else ""
