"""Why a prover gave up, in the user's own words."""

from collections.abc import Sequence

from otcheck.kernel.atom import NoMeaningError
from otcheck.kernel.constraints import Orientation, Spectrum, Whole
from otcheck.kernel.statement import Statement
from otcheck.language import words
from otcheck.prove.failure import NoProofError

_UNREAD = {
    Spectrum: "the signs of the eigenvalues of {}",
    Orientation: "the sign of the determinant of {}",
    Whole: "that the entries of {} are whole",
}


class OpenGoalError(NoProofError):
    """The claim was translated, and the message names a goal that has no proof."""


def most_telling(failures: Sequence[NoProofError]) -> NoProofError:
    """Where one prover has read the claim, it is no obstacle that another could not."""
    return next((x for x in failures if isinstance(x, OpenGoalError)), failures[0])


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
    else:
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
    return f" The prover cannot use {', or '.join(unread)}." if unread else ""
