"""Polynomials and symbols as plain text in index notation."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.meaning.atoms.sources import Let
from otcheck.kernel.proof.goals import Setting
from otcheck.kernel.proof.naming import SIGN
from otcheck.kernel.proof.symbols import Application
from otcheck.kernel.proof.terms import DELTA, DRAW, ROW, Factor, Poly, Relation, Term, renamed
from otcheck.notation.source_text import letter
from otcheck.notation.tex import unless_taken
from otcheck.prove.indices.reading import generic
from otcheck.prove.theories import guide_to
from otcheck.prove.theories.guide import RAISED

_LETTERS = "ᵢⱼₖₗₘₙₚₛₜᵤᵥₐₑₒₓₕ"
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_UPRIGHT = str.maketrans(_LETTERS, "ijklmnpstuvaeoxh")
MAX_TERMS, MAX_WRITTEN = 24, 60


class Notation:
    """Long symbols get short names, which `legend` defines."""

    def __init__(self, setting: Setting) -> None:
        self.symbols, self._setting = setting.symbols, setting
        self._sizes = {
            axis[0]: name for name, axis in setting.sizes.items() if isinstance(axis, tuple)
        }
        self._generators = {n: d.parameter_name for n, d in setting.statement.domains.items()}
        self._marks: dict[int, str] = {}
        # A sample's point is written upright, where it must not read as a variable.
        taken = setting.statement.domains if self.symbols.ranges else {}
        self._alphabet = [x for x in _LETTERS if x.translate(_UPRIGHT) not in taken]
        self._short: dict[int, str | None] = {}
        self._copies = Counter[str]()
        self._defined: list[str] = []
        self._letters: dict[int, str] = {}

    def definitions(self) -> list[str]:
        """Those of the names that have come up since the last call."""
        found, self._defined = self._defined, []
        return found

    def legend(self) -> str:
        return f", where {'; '.join(found)}" if (found := self.definitions()) else ""

    def relation(self, claim: Relation, keep_letters: bool = False) -> str:
        """With the negative terms on the left."""
        self._letters = self._letters if keep_letters else {}
        large = Poly((t, c) for t, c in claim.poly.terms.items() if c > 0)
        sign = {">=": "≤", ">": "<", "==": "=", "!=": "≠"}[claim.kind]
        sides = [large - claim.poly, large]
        for i in sorted(claim.poly.free):
            self.subscript([i])
        return f" {sign} ".join(
            map(self.poly, sides[::-1] if claim.kind in ("==", "!=") else sides)
        )

    def poly(self, x: Poly) -> str:
        parts = []
        for term, c in sorted(
            x.terms.items(), key=lambda pair: (pair[1] < 0, not pair[0], pair[0])
        ):
            text = self._term(term)
            weight = "" if abs(c) == 1 and text else str(abs(c))
            weight = f"({weight})" if text and "/" in weight else weight
            text = text.removeprefix("1 ") if weight else text
            parts.append(("− " if c < 0 else "+ ") + " ".join(filter(None, [weight, text])))
        text = " ".join(parts[:MAX_TERMS])
        if len(parts) > MAX_TERMS:
            text += " + …"
        return "−" + text[2:] if text.startswith("−") else text[2:] or "0"

    def subscript(self, at: Iterable[int]) -> str:
        for i in at:
            if i not in self._letters:
                taken = set(self._letters.values())
                spare = [x for x in self._alphabet if x not in taken]
                self._letters[i] = (
                    spare[0] if spare else f"ᵢ{len(self._letters)}".translate(_LOWERED)
                )
        return "".join(self._letters[i] for i in at)

    def _term(self, term: Term) -> str:
        summed = sorted({i for _, at, _ in term for i in at if i < 0}, reverse=True)
        names = self.symbols.fresh_like(summed)
        factors = renamed(term, dict(zip(summed, names, strict=True)))
        chosen = _chosen(factors, names)
        over = [i for i in names if i not in chosen]
        head = f"Σ{self.subscript(over)}" if over else ""
        for k, (symbol, at, _) in chosen.items():
            self._letters[k] = f"[{self._point(symbol, at)}]"
        outer, inner, below = (list[str]() for _ in range(3))
        for symbol, at, power in (f for f in factors if f not in chosen.values()):
            text = self._factor(symbol, at)
            if abs(power) > 1:
                text = (f"({text})" if " " in text and text[-1] != "|" else text) + str(
                    abs(power)
                ).translate(RAISED)
            (below if power < 0 else inner if set(at) & set(names) else outer).append(text)
        self._release(names)
        text = " ".join(filter(None, [*outer, head, *inner]))
        divisor = f"({' '.join(below)})" if len(below) > 1 else "".join(below)
        return f"{text or 1} / {divisor}" if below else text

    def _release(self, names: Iterable[int]) -> None:
        for i in names:
            self._letters.pop(i, None)

    def _factor(self, symbol: int, at: tuple[int, ...]) -> str:
        if symbol == DRAW:
            s, t, x = (self.subscript([i]) for i in at)
            return f"[{self.tuple_name(at[0])}{s}{t} = {x.translate(_UPRIGHT)}]"
        if (found := self.symbols.application(symbol, at)) is None:
            if symbol == DELTA:
                # Kronecker's δ would read as a variable, in a field where every bound has one.
                return "𝟏" + "₌".join(self.subscript([i]) for i in at)
            return self._size(symbol)
        application, role = found
        kind, data = application.definition.kind, application.definition.data
        if symbol >= ROW:
            return f"[{self._point(symbol, at)} = {self._upright(at[-1])}]"
        if kind == "count":
            return self._upright(at[-1])
        place = "".join(
            str(x).translate(_LOWERED) if isinstance(x, int) else self.subscript(x)
            for x in self.symbols.position(symbol, at)
        )
        if kind == "variable":
            generator = self._generators[data]
            return (f"{generator}({letter(data)})" if generator else letter(data)) + place
        if not application.definition.arguments:
            return self._written(application, role) + place
        if role in guide_to(kind).letters.get(kind, ()):
            return self._name(application, role) + self.subscript(application.at) + place
        if symbol not in self._short:
            self._short[symbol] = self._abbreviate(symbol, application, role)
        name = self._short[symbol]
        text = name + self.subscript(application.at) if name else self._written(application, role)
        return text + place

    def _point(self, symbol: int, at: tuple[int, ...]) -> str:
        """The position at which a row has its 1, such as Tᵢ or an argmin."""
        application = Application(self.symbols, self.symbols.meaning(symbol).definition, at[:-1])
        if application.definition.kind == "permutation":
            return self.poly(replace(application, at=at[:-2]).argument(0, at[-2:-1]))
        if self.symbols.meaning(symbol).role == "map":
            return self._name(replace(application, at=at[:-2]), "map") + self.subscript(at[:-1])
        return self._written(application, "value")

    def _upright(self, index: int) -> str:
        """An index as a number."""
        text = self.subscript([index])
        return text[1:-1] if text.startswith("[") else text.translate(_UPRIGHT)

    def _abbreviate(self, symbol: int, application: Application, role: str) -> str | None:
        """The author's name for a number, or a new one if it is long."""
        outer, self._letters = self._letters, {}
        application = generic(application)
        letters, text = self.subscript(application.at), self._written(application, role)
        self._letters, name = outer, self._labels.get(symbol)
        if name is None and len(text) > MAX_WRITTEN:
            self._copies["z"] += 1
            name = "z" + f"⁽{self._copies['z']}⁾".translate(RAISED)
        if name:
            self._defined.append(f"{name}{letters} = {text}")
        return name

    @cached_property
    def _labels(self) -> dict[int, str]:
        """By symbol, the names that `fn.let` gave, where each belongs to one symbol alone."""
        statement, named = self._setting.statement, dict[str, set[int]]()
        translation = self._setting.translation({})
        for position, step in enumerate(statement.steps):
            if isinstance(step.atom, Let) and step.atom.label not in statement.domains:
                with suppress(NoMeaningError, RejectedError):
                    for entry in translation.whole(position).entries:
                        symbols = named.setdefault(step.atom.label, set())
                        match list(entry.terms.items()):
                            case [(((symbol, at, 1),), c)] if c == 1 and min(at, default=0) >= 0:
                                symbols.add(symbol)
        return {min(x): letter(label) for label, x in named.items() if len(x) == 1}

    def _written(self, application: Application, role: str) -> str:
        return guide_to(application.definition.kind).written(self, application, role)

    def _size(self, sort: int) -> str:
        if sort > SIGN:
            (draws,), (points,) = self.symbols.parts((sort,))
            return f"{self._size(points)}^{self._size(draws)}"
        name = "#signs" if sort == SIGN else str(self._sizes[sort])
        return f"({name})" if " " in name else letter(name)

    def tuple_name(self, index: int) -> str:
        if self.symbols.parts((index,))[1] == (SIGN,):
            name = unless_taken("ε", "signs")
            meaning = "names the j-th sign, 1 or −1, of the i-th vector of signs"
        else:
            name, meaning = unless_taken("S", "sample"), "is the j-th point of the i-th sample"
        if not self._copies[name]:
            self._copies[name] = 1
            self._defined.append(f"{name}ᵢⱼ {meaning}")
        return name

    def array(self, application: Application, k: int, head: str = "") -> str:
        positions = list(self.symbols.over(*application.definition.arguments[k].axes))
        names = [i for x in positions[0] if isinstance(x, tuple) for i in x]
        letters = self.subscript(names)
        entries = [self.poly(application.argument(k, *at)) for at in positions[:6]]
        if len(positions) > 6:
            entries.append("…")
        self._release(names)
        return f"{head}{letters}({', '.join(entries)})" if head or len(entries) > 1 else entries[0]

    def _name(self, application: Application, role: str) -> str:
        """The letter of a role, with a mark that tells its definition from others."""
        kind = application.definition.kind
        guide = guide_to(kind)
        if application.number not in self._marks:
            family = guide.family(kind)
            self._copies[family] += 1
            self._marks[application.number] = f"⁽{self._copies[family]}⁾".translate(RAISED)
            self._defined.append(self._define(generic(application)))
        return guide.letters[kind][role] + self._marks[application.number]

    def _define(self, application: Application) -> str:
        outer, self._letters = self._letters, {}
        kind = application.definition.kind
        guide, mark = (
            guide_to(kind),
            self._marks[application.number] + self.subscript(application.at),
        )
        names = {role: x + mark for role, x in guide.letters[kind].items()}
        text = guide.legend(self, application, names)
        self._letters = outer
        return text


def _chosen(factors: Term, summed: Iterable[int]) -> dict[int, Factor]:
    """The summed indices that a row fixes, as in x[Tᵢ], each after those on which it depends."""
    rows = [f for f in factors if f[0] >= ROW and f[1][-1] in summed]
    found: dict[int, Factor] = {}
    while rows:
        waiting = {at[-1] for _, at, _ in rows}
        if (row := next((f for f in rows if waiting.isdisjoint(f[1][:-1])), None)) is None:
            break
        found[row[1][-1]] = row
        rows = [f for f in rows if f[1][-1] not in found]
    return found
