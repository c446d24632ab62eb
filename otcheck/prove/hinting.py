"""Hints: lines of a proof that stand beside a claim. They only propose, and the kernel decides."""

import inspect
import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, cast

from otcheck.errors import InputError
from otcheck.kernel.meaning.atom import Field, Kind
from otcheck.kernel.meaning.atoms.logic import Compare
from otcheck.kernel.meaning.atoms.sampling import OverSamples
from otcheck.kernel.meaning.atoms.sources import Variable
from otcheck.kernel.meaning.domains import describe
from otcheck.kernel.meaning.statement import Statement, Step
from otcheck.language.annotations import Annotations
from otcheck.language.calls import Call, Watcher
from otcheck.language.convex import class_of
from otcheck.language.expression import Expr, Site, apply, expression
from otcheck.language.functions import reductions
from otcheck.language.functions.inner import Optimum
from otcheck.language.functions.transport import ExactFields
from otcheck.language.sizes import size_of
from otcheck.language.trace import annotations_of, joined, steps_of

CLOCK = "t_of_an_invariant"
"""The variable by which an invariant counts. It is none of the claim's."""


@dataclass(frozen=True, eq=False)
class Hint:
    """Make one with a function of `oc.hints`."""

    kind: str
    values: dict[str, Expr]
    site: Site = field(default_factory=lambda: cast(Site, Site.of_caller(also=__name__)))
    lemma: Any = None
    """For `use`: the claim. In a hint that is handed to the prover, its `Provable`."""
    power: int = 1
    refusal: str | None = None
    """Why its lemma may not be used."""
    is_flat: bool = False
    statement: Any = None
    """Once stated: a claim's steps, and then its own."""
    steps: dict[str, int] = field(default_factory=dict)
    """The step of each value: among its own, and once stated, in that statement."""
    own_steps: tuple[Step, ...] = ()
    """Once written, the steps that stand for its `values`."""
    annotations: Annotations = field(default_factory=Annotations)
    """Of its own steps."""
    calls: tuple[Call, ...] = ()
    """Once stated: the helpers of the claim and its own, in that statement."""
    key: Hashable = None
    """Once written: what tells it from other hints, and is the same for each copy of it."""

    @property
    def content(self) -> object:
        """What a stated hint says and where, as plain data. That leaves out its lemma."""
        options = self.kind, self.site, self.power, self.is_flat
        return *options, self.steps, self.statement.steps, self.annotations.layout

    def written(self, watcher: Watcher) -> "Hint":
        """With steps in place of its expressions, once the function that made it has returned."""
        own, position_of = steps_of(self.values.values())
        places = {name: position_of[x] for name, x in self.values.items()}
        annotations = annotations_of(position_of, watcher)
        options = self.kind, self.site, self.power, self.is_flat, getattr(self.lemma, "id", None)
        key = *options, *places.items(), own
        return replace(
            self, values={}, own_steps=own, annotations=annotations, steps=places, key=key
        )

    def stated(self, statement: Statement, calls: Sequence[Call] = ()) -> "Hint":
        """A written hint beside a statement. A mistake is an InputError with its line."""
        if self.kind == "use":
            _check_use(self, statement)
        steps, moved = joined(statement.steps, self.own_steps)
        domains = dict(statement.domains)
        if self.kind == "invariant":
            domains[CLOCK] = describe("Real", {"lo": 0, "hi": math.inf})
        extended = Statement(domains, (*steps, statement.steps[-1]))
        places = {name: moved[step] for name, step in self.steps.items()}
        own = self.annotations.renumbered(dict(enumerate(moved))).calls
        named = tuple({call.step: call for call in (*own, *calls)}.values())
        return replace(self, statement=extended, steps=places, calls=named)

    @property
    def link_hints(self) -> list["Hint"]:
        """Those on the links of the chains within it, at any depth."""
        return hints_on_links(self.annotations)

    def flattened(self) -> "Hint":
        """For `use`: all axes of the arguments, broadcast together, are the lemma's one size."""
        return replace(self, is_flat=True)


def hints_on_links(annotations: Annotations) -> list[Hint]:
    """With those on the links of any chain within them."""
    direct = (hint for links in annotations.chains for link in links for hint in link.hints)
    return [x for hint in direct for x in (hint, *hint.link_hints)]


def _hint(kind: str, options: Any = None, **values: Any) -> Hint:
    return Hint(kind, {name: expression(x) for name, x in values.items()}, **options or {})


def _condition(value: Any, name: str) -> Expr:
    if not isinstance(value, Expr) or value.atom.gives is not Kind.CONDITION:
        raise InputError(f"hints.{name} takes a comparison, such as x <= y.")
    return value


def have(condition: Any, *, times: Any = None, power: int = 1) -> Hint:
    """An intermediate step, which is proved and then used. An array is meant entry by entry.

    To prove it, both sides can first be multiplied by `times`, or raised to a `power`.
    """
    atom = _condition(condition, "have").atom
    if type(power) is not int or not 1 <= power <= 8:
        raise InputError(f"power={power!r} is not a whole number from 1 to 8.")
    if power > 1 and not (isinstance(atom, Compare) and atom.relation[0] in "<>"):
        raise InputError("power= needs a single inequality.")
    factor = {} if times is None else {"times": times}
    return _hint("have", {"power": power}, condition=condition, **factor)


def invariant(condition: Any) -> Hint:
    """What holds after each number t of steps along the horizon. It is proved by induction on t.

    Give a function of t, as in `lambda t: r[t] <= q**t * r[0]`, which may return several
    conditions. The sum of the first t rows is `fn.cumsum(a)[t - 1]`, and is 0 at t = 0. Or give an
    array of conditions with a row for each time, as in `fn.cumsum(a) <= b`.
    """
    if inspect.isfunction(condition):
        if len(inspect.signature(condition).parameters) != 1:
            raise InputError("hints.invariant takes a function of t alone, as in lambda t: ....")
        condition = condition(Expr(Variable(CLOCK), ()))
    parts = condition if isinstance(condition, tuple | list) and condition else [condition]
    checked = [_condition(part, "invariant") for part in parts]
    whole = reduce(Expr.__and__, map(reductions.all, checked)) if checked[1:] else checked[0]
    return _hint("invariant", condition=whole)


def square(x: Any) -> Hint:
    """x² >= 0, for each entry of x."""
    return _hint("square", x=x)


def tangent(a: Any, b: Any) -> Hint:
    """a log a - a log b >= a - b, entry by entry. The logarithm of a product b is a sum."""
    return _hint("tangent", a=a, b=b)


def plan(solution: Any, coupling: Any) -> Hint:
    """A coupling of the marginals of `fn.exact_ot(...)` or `fn.sinkhorn(...)` does no better."""
    if not isinstance(solution, ExactFields):
        raise InputError(
            "hints.plan takes the result of fn.exact_ot or fn.sinkhorn, and a coupling."
        )
    return _hint("plan", cost=solution.cost, plan=coupling)


def point(problem: Any, x: Any, *, within: Any = None) -> Hint:
    """A feasible point of `fn.minimize(...)` or its kin, which is a tuple for several variables.

    The optimum is no worse than the value there, and the prover tries whether it is that value.
    `within` bounds ‖·‖₁ at the feasible points that are no worse, so that the optimum is attained.
    """
    own = problem.x if isinstance(problem, Optimum) else ()
    own, given = (y if isinstance(y, tuple) else (y,) for y in (own, x))
    if not own or not all(isinstance(y.atom, Field) for y in own):
        raise InputError(
            "hints.point takes the result of fn.minimize, fn.maximize or a variant of transport "
            "over real numbers, and a point."
        )
    if len(given) != len(own):
        count = f"{len(own)} variables, as a tuple" if own[1:] else "1 variable"
        raise InputError(f"hints.point needs a value for the problem's {count}, not {len(given)}.")
    values = {f"x{k}": y for k, y in enumerate(given)}
    radius = {} if within is None else {"within": within}
    return _hint("point", problem=own[0], **values, **radius)


def split(condition: Any) -> Hint:
    """Two cases, by one comparison of numbers. Where it says x > 0, x may be cancelled."""
    return _hint("split", condition=_condition(condition, "split"))


def use(lemma: Any, /, **values: Any) -> Hint:
    """Another claim, with these values for its variables. It must have a proof that covers them.

    Values that are left out are found by matching the lemma against the claim and its lines.
    Sizes follow from the shapes. Leading axes that the lemma does not expect repeat it.
    """
    # The lemma is not traced here, since a helper that it calls may be defined further down.
    if inspect.getattr_static(lemma, "_provable", None) is None:
        raise InputError(f"hints.use takes a claim, such as oc.lemmas.pinsker, not {lemma!r}.")
    return Hint("use", {name: expression(x) for name, x in values.items()}, lemma=lemma)


def _check_use(hint: Hint, statement: Statement) -> None:
    lemma = hint.lemma._provable
    domains = lemma.statement.domains
    needed = set(domains) - set(lemma.statement.sizes)
    functions = [name for name, domain in domains.items() if class_of(domain)]
    generated = [name for name, x in domains.items() if x.parameter_name and name not in functions]

    def fits(name: str) -> bool:
        atom = hint.own_steps[hint.steps[name]].atom if name in hint.steps else None
        given = statement.domains[atom.label] if isinstance(atom, Variable) else None
        return class_of(given) == class_of(domains[name])

    if not set(hint.steps) <= set(domains):
        message = f"the lemma {lemma.id} takes {', '.join(sorted(needed))}."
    elif functions and not (needed <= set(hint.steps) and all(map(fits, functions))):
        message = (
            f"the lemma {lemma.id} is about functions or sets. Give each of "
            f"{', '.join(sorted(needed))}, and as {', '.join(functions)} a variable whose domain "
            "has the same options."
        )
    elif generated:
        message = f"a hint cannot give the points behind the lemma's {generated[0]}."
    else:
        return
    raise InputError(hint.site.blame(message))


@dataclass(frozen=True)
class Sampled(OverSamples):
    """It depends on the order of the draws, so it is no atom of a statement."""

    name = "sampled"

    def shape(self, table: Any) -> Any:
        raise InputError("hints.sampled belongs in a hint. A claim cannot use it.")


def sampled(table: Any, m: Any) -> Expr:
    """For each sample of m points, the table's columns at those points.

    The axes are the sample, the hypothesis, the draw, and any further ones of the table. So a lemma
    on `fn.rademacher` can be used on every sample, whose mean complexity is a model's.
    """
    return apply(Sampled(size_of(m)), table)
