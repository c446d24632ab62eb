"""Proofs as a graph of applications of lemmas, and the tactics that write one out.

Making a proof writes nothing. Only what the last proof rests on is written, each step once, and
as far out as its hypotheses allow. So a prover may work out more than it will use.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from flint import fmpq

from otcheck.export.reals.syntax import RELATION_SIGNS, SIGN_NAMES, Claim, Formula
from otcheck.kernel.proof.reals.signs import ANY, Signs

MODULE = "RV"
"""The module of RealVariables.v, which holds every lemma."""
_INFERRED = ("equal_sym", "equal_trans", "equal_unary", "equal_binary", "signed_equal")
"""The lemmas whose conclusions Coq reads off their premises."""
SHORT = 60
"""A formula with a text of fewer characters gets no name."""


@dataclass(eq=False)
class Scope:
    """The part of a proof in which some hypotheses hold."""

    parent: Scope | None = None
    introduced: list[Proof | Point] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.depth: int = self.parent.depth + 1 if self.parent else 0

    def is_within(self, other: Scope) -> bool:
        return self is other or (self.parent is not None and self.parent.is_within(other))


@dataclass(eq=False)
class Point:
    """Values for all the variables."""

    scope: Scope


@dataclass(eq=False)
class Proof:
    scope: Scope
    statement: Application | None = None
    reason: Application | None = None
    """A hypothesis has none."""


@dataclass(eq=False, kw_only=True)
class Signed(Proof):
    """That a formula has one of some signs."""

    formula: Formula
    signs: Signs = ANY


@dataclass(eq=False, kw_only=True)
class Equal(Proof):
    left: Formula
    right: Formula


@dataclass(eq=False, kw_only=True)
class Holds(Proof):
    claim: Claim


class Block(NamedTuple):
    """The proof of a premise that has hypotheses of its own."""

    scope: Scope
    result: Proof


class Computed:
    """A premise that Coq shows by a computation."""


COMPUTED = Computed()


@dataclass(frozen=True)
class Application:
    """A name of the library, with its arguments."""

    name: str
    arguments: tuple[Argument, ...]

    def leaves(self) -> Iterator[Argument]:
        for x in self.arguments:
            if isinstance(x, Application):
                yield from x.leaves()
            else:
                yield x


Argument = Application | Proof | Point | Block | Computed | Formula | Claim | Signs | int | fmpq


def by(name: str, *arguments: Argument) -> Application:
    return Application(name, arguments)


def listed(items: Sequence[Argument]) -> Application:
    result = by("none")
    for item in reversed(items):
        result = by("more", item, result)
    return result


def operation(x: Formula) -> Application:
    """The constructor of `unary` or `binary` that makes the formula."""
    return by(x.head, *x.data)


def _spelled(x: Formula | Claim) -> Application:
    if isinstance(x, Formula):
        if not x.parts:
            return operation(x)
        return by("Un" if len(x.parts) == 1 else "Bin", operation(x), *x.parts)
    if x.head == "Compare":
        (relation,) = (name for name, signs in RELATION_SIGNS.items() if signs == x.signs)
        return by(x.head, by(relation), *x.formulas)
    return (
        by(x.head, x.signs, *x.formulas) if x.head == "Has" else by(x.head, *x.claims, *x.formulas)
    )


class Writer:
    """Writes the tactics for one proof, which is `given` a point and some hypotheses."""

    def __init__(self, result: Proof, given: Sequence[Proof | Point]) -> None:
        self._result = result
        self._names: dict[object, str] = {}
        self._steps: dict[Scope, list[Proof]] = defaultdict(list)
        self._uses = Counter[object]()
        self._definitions: list[str] = []
        self._visit(result)
        for proof in given:
            self._visit(proof)

    def definitions(self) -> list[str]:
        """The definitions of the formulas that the texts so far name. They must precede those."""
        return self._definitions

    def tactics(self, scope: Scope) -> list[str]:
        return self._block(Block(scope, self._result))

    def _visit(self, x: Argument) -> None:
        if isinstance(x, Block):
            self._visit(x.result)
        elif isinstance(x, Application):
            for leaf in x.leaves():
                self._visit(leaf)
        elif isinstance(x, Proof | Formula | Claim):
            self._uses[x] += 1
            if self._uses[x] > 1:
                return
            if not isinstance(x, Proof):
                self._visit(_spelled(x))
                return
            for part in filter(None, (x.statement, x.reason)):
                self._visit(part)
            if x.reason:
                self._steps[x.scope].append(x)

    def _block(self, block: Block) -> list[str]:
        lines = []
        if names := [self.text(x) for x in block.scope.introduced]:
            lines.append(f"intros {' '.join(names)}.")
        for step in self._steps[block.scope]:
            if not self._is_inline(step):
                lines += self._step(step)
        return [*lines, f"exact {self.text(block.result)}."]

    def _is_inline(self, step: Proof) -> bool:
        """Coq's time for each step grows with the number of names, so few steps get one."""
        name = step.reason.name if step.reason else None
        return name == "equal_refl" or (name in _INFERRED and self._uses[step] == 1)

    def _step(self, step: Proof) -> list[str]:
        assert step.statement and step.reason
        claim = f"assert ({self.text(step)} : {self.text(step.statement)})"
        holes = [x for x in step.reason.arguments if isinstance(x, Block | Computed)]
        reason = self.text(step.reason)
        if not holes:
            return [f"{claim} by exact {reason}."]
        if holes == [COMPUTED]:
            return [f"{claim} by (refine {reason}; {MODULE}.computed)."]
        lines = [f"{claim}.", f"{{ refine {reason}."]
        for hole in holes:
            inner = self._block(hole) if isinstance(hole, Block) else [f"{MODULE}.computed."]
            lines += ["{", *inner, "}"]
        return [*lines, "}"]

    def text(self, x: Argument) -> str:
        match x:
            case Application(name, arguments):
                parts = [f"{MODULE}.{name}", *map(self.text, arguments)]
                return f"({' '.join(parts)})" if arguments else parts[0]
            case Block() | Computed():
                return "_"
            case Proof(reason=Application() as reason) if self._is_inline(x):
                return self.text(reason)
            case Proof() | Point():
                letter = "h" if isinstance(x, Proof) else "w"
                return self._names.setdefault(x, f"{letter}{len(self._names)}")
            case Formula() | Claim():
                return self._names.get(x) or self._defined(x)
            case frozenset():
                return f"{MODULE}.{SIGN_NAMES[x]}"
            case int():
                return str(x) if x >= 0 else f"({x})"
        return self.text(by("ratio", int(x.p), int(x.q)))

    def _defined(self, x: Formula | Claim) -> str:
        """A long one that is used again gets a name."""
        text = self.text(_spelled(x))
        if self._uses[x] < 2 or len(text) < SHORT:
            return text
        name = self._names[x] = f"e{len(self._names)}"
        self._definitions.append(f"pose ({name} := {text}).")
        return name
