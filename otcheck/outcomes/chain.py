"""Which lemmas a stored proof rests on. A loaded certificate may have any shape."""

from dataclasses import dataclass
from typing import Any

from otcheck.errors import InputError
from otcheck.kernel.meaning.stored import decode_statement
from otcheck.notation.typeset import Formula, typeset


@dataclass(frozen=True)
class ChainLink:
    id: str
    statement: Any
    """The lemma's statement, in its stored form."""
    uses: tuple[str, ...]
    source: str | None
    """Set if it is cited, and so has no proof."""

    @property
    def formula(self) -> Formula | None:
        try:
            return typeset(decode_statement(self.statement))
        except (InputError, ArithmeticError, TypeError, ValueError, LookupError):
            return None  # Replay says what is wrong with it.


def used_by(proof: Any) -> tuple[str, ...]:
    """The ids that the steps of a proof, or of one of its lemmas, name."""
    if _get(proof, "method") == "lines":
        lines = _items(_get(proof, "certificate"), "lines")
        return tuple(dict.fromkeys(id for line in lines for id in used_by(line)))
    if _get(proof, "method") == "inner":
        proofs = _items(_get(proof, "certificate"), "proofs")
        return tuple(dict.fromkeys(id for x in proofs for id in used_by(x)))
    if _get(proof, "method") == "loop":
        clauses = _items(_get(proof, "certificate"), "clauses")
        stages = (stage for clause in clauses for stage in _items(clause, "stages"))
        inner = (x for stage in stages for x in _items(stage, "proofs"))
        return tuple(dict.fromkeys(id for x in inner for id in used_by(x)))
    if _get(proof, "method") != "indices":
        return ()
    parts = _items(_get(proof, "certificate"), "parts")
    named = (_get(step, "lemma") for part in parts for step in _items(part, "steps"))
    return tuple(dict.fromkeys(id for id in named if isinstance(id, str)))


def lemmas(proof: Any) -> dict[str, ChainLink]:
    """All that a proof rests on, directly or not, by id."""
    entries = (x for x in _items(proof, "lemmas") if isinstance(_get(x, "id"), str))
    return {
        x["id"]: ChainLink(x["id"], x.get("statement"), used_by(x), _source(x)) for x in entries
    }


def _source(entry: dict[str, Any]) -> str | None:
    if entry.get("method") != "cited":
        return None
    source = _get(entry.get("certificate"), "source")
    return source if isinstance(source, str) and source else "no source is given"


def _get(data: Any, key: str) -> Any:
    return data.get(key) if isinstance(data, dict) else None


def _items(data: Any, key: str) -> list[Any]:
    found = _get(data, key)
    return list(found) if isinstance(found, list | tuple) else []
