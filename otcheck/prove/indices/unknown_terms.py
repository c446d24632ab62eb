"""Which steps of a statement are unknown terms, and whether a goal depends on what they are."""

from collections.abc import Iterable, Mapping
from zlib import crc32

import numpy as np

from otcheck.kernel.meaning.atom import NoMeaningError, Size
from otcheck.kernel.meaning.sizes import is_formula
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof import certificate
from otcheck.kernel.proof.goals import Goal, Setting
from otcheck.kernel.proof.shapes import MissingSizeError, Shapes, spelled_out
from otcheck.kernel.proof.symbols import Application, Axis, Definition, Sign, indices
from otcheck.kernel.proof.theories import StandardSymbols
from otcheck.kernel.proof.theories.binders import Binders
from otcheck.kernel.proof.theories.maps import computes_indices
from otcheck.kernel.proof.theories.unknowns import Unknowns
from otcheck.kernel.proof.translation import Translation
from otcheck.prove.indices.models import Models
from otcheck.prove.theories.guide import Arrays

_ALONG_AN_AXIS = ("cumsum_along", "cumprod", "roll", "concatenate")
_BY_ROWS = ("arange", "index", "prod")
_COMPUTE_LENGTHS = ("index", "concatenate", "trajectory")
_POSITIONAL = (
    "arange",
    "cumsum",
    "flip",
    "reshape",
    "prod",
    "index",
    "trajectory",
    *_ALONG_AN_AXIS,
)


def with_computed_lengths(statement: Statement, general: list[Size]) -> list[Size]:
    """These sizes, and the lengths of slices and the like that follow from them, such as d - 1."""
    if not any(step.atom.name in _COMPUTE_LENGTHS for step in statement.steps):
        return general
    try:
        Shapes(StandardSymbols(), statement, certificate.choices(statement, general)[0])
    except MissingSizeError as error:
        if is_formula(error.length) and error.length not in general:
            return with_computed_lengths(statement, [*general, error.length])
    except NoMeaningError:
        # The translation will say what is wrong.
        pass
    return general


def reads_positions(statement: Statement, sizes: Mapping[Size, Axis]) -> list[int]:
    """The steps of which more would be known if these sizes were written out."""
    steps = [i for i, step in enumerate(statement.steps) if step.atom.name in _POSITIONAL]
    steps = [i for i in steps if not _is_end_of_spectrum(statement, i)]
    if not steps:
        return []
    translation = Setting(statement, sizes, {}).translation({})
    if computes_indices(translation):
        # Then a position is a row with a single 1, of which as much is known at every size.
        steps = [i for i in steps if statement.steps[i].atom.name not in _BY_ROWS]
    return [i for i in steps if indices(_axes_read(translation, i))]


def _is_end_of_spectrum(statement: Statement, position: int) -> bool:
    """Whether the step reads the least or the greatest value, which are known at every size."""
    step = statement.steps[position]
    if getattr(step.atom, "parts", None) not in ((0,), (-1,), (..., 0), (..., -1)):
        return False
    while (step := statement.steps[step.args[0]]).atom.name == "let":
        pass
    return step.atom.name in ("eigvalsh", "svdvals")


def _axes_read(translation: Translation, step: int) -> Iterable[Axis]:
    """Those along which the step tells one position from another."""
    atom, args = translation.steps[step].atom, translation.steps[step].args
    axes = translation.axes(args[0] if args else step)
    if atom.name in ("concatenate", "trajectory"):
        return translation.axes(step)
    if atom.name == "reshape" and indices(axes) == indices(translation.axes(step)):
        return []
    if atom.name == "prod":
        return [axes[k] for k in translation.reduced_axes(step)]
    if atom.name == "index":
        parts = [x for x in spelled_out(atom.parts, len(axes)) if x is not None]  # type: ignore[attr-defined]
        return [axis for axis, part in zip(axes, parts, strict=True) if part != slice(None)]
    return axes


def depends_on_unknowns(setting: Setting, goals: Iterable[Goal]) -> bool:
    """Whether a goal that may be true is false of other functions, with the same facts."""
    sizes, listed = setting.sizes, setting.given.items()
    # The models need not meet the upper bound of a size.
    given = {x for x, (name, rule) in listed if rule != "upper" or name not in sizes}
    models = _OtherFunctions(setting)
    return any(models.refutes(x.claim, frozenset([*given, *x.hypotheses])) for x in goals)


class _OtherFunctions(Models):
    """Each unknown function is some wave, and each slice picks entries at random."""

    def _define(self, definition: Definition) -> Arrays:
        kind, lead = definition.kind, self._shape(definition.parameters)
        is_move = kind == "entry" and bool(definition.arguments[1].axes)
        if not is_move and kind not in (*Unknowns.kinds, *Binders.kinds):
            return super()._define(definition)
        rng = np.random.default_rng(crc32(f"{kind} {definition.data}".encode()))
        arrays = [self._array(x, definition.parameters) for x in definition.arguments]
        flat = [x.reshape(*lead, -1) for x in arrays]
        role = Application(self.symbols, self.symbols.numbers[definition], ()).roles()["value"]
        lengths = self._lengths(role.axes)
        if is_move:
            return {"value": flat[0][..., rng.integers(flat[0].shape[-1], size=lengths)]}
        entries = np.arctan(np.concatenate(flat, -1))
        phase = (entries @ rng.uniform(1, 3, entries.shape[-1])).reshape(
            *lead, *(1 for _ in lengths)
        )
        wave = 3 * np.sin(phase + rng.uniform(0, 7, lengths))
        return {"value": wave if role.sign == Sign.ANY else np.exp(wave)}
