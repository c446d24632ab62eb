"""An outcome as the cache stores it: in the JSON of a report, with the lines that it points to."""

import json
from dataclasses import dataclass

from otcheck.claims.cache.mentions import Mention
from otcheck.outcomes.outcome import Outcome
from otcheck.report import schema
from otcheck.report.codec import TEXT, WHOLE, list_of, record


@dataclass(frozen=True)
class Entry:
    outcome: Outcome
    mentions: tuple[Mention, ...]

    def dumps(self) -> bytes:
        return json.dumps(_ENTRY.write(self), allow_nan=False, separators=(",", ":")).encode()

    @staticmethod
    def loads(data: bytes) -> "Entry":
        return _ENTRY.read(json.loads(data), "the entry")


_MENTION = record(
    Mention, {"file": TEXT, "line": WHOLE, "positions": list_of(WHOLE), "code": list_of(TEXT)}
)
_ENTRY = record(Entry, {"outcome": schema.CLAIM, "mentions": list_of(_MENTION)})
