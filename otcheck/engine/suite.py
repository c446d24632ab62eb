"""Claims that belong together, and the result of checking them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from types import ModuleType

from otcheck.engine.claim import Claim
from otcheck.engine.outcome import Outcome
from otcheck.exhibits import Section


@dataclass(frozen=True)
class Suite:
    """Claims, and what a report says around them. A file's `suite = oc.Suite(...)` is used."""

    title: str
    claims: Sequence[Claim]
    _: KW_ONLY
    introduction: str = ""
    """What is being audited."""
    conclusion: Callable[[Mapping[str, Outcome]], str] | None = None
    """The answer in a few sentences, from the outcomes by id. Used when every claim was run."""
    kinds: Mapping[str, str] = field(default_factory=dict)
    """The kinds of finding, in order, each with a line that explains it."""
    slips: Sequence[str] = ()
    """Slips of notation, which are listed apart from the findings."""
    sections: Callable[[Mapping[str, Outcome]], Sequence[Section]] | None = None
    """Further prose, tables and plots, from the outcomes by id. Used when every claim was run."""
    probe: Sequence[str] = ()
    """The ids of the claims whose hypotheses are always probed."""


@dataclass(frozen=True)
class Report:
    """Everything that a report shows, as data."""

    title: str
    outcomes: tuple[Outcome, ...]
    seed: int
    budget: str
    versions: Mapping[str, str] = field(default_factory=dict)
    introduction: str = ""
    conclusion: str = ""
    kinds: Mapping[str, str] = field(default_factory=dict)
    slips: tuple[str, ...] = ()
    sections: tuple[Section, ...] = ()

    @property
    def as_expected(self) -> bool:
        return all(outcome.as_expected for outcome in self.outcomes)


def claims_in(*modules: ModuleType) -> list[Claim]:
    """The claims that these modules name, in the order in which they are written."""
    found = (value for module in modules for value in vars(module).values())
    return list(dict.fromkeys(value for value in found if isinstance(value, Claim)))
