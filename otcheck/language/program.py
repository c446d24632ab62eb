"""A statement at fixed sizes, ready to evaluate in any arithmetic."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from otcheck.errors import InputError
from otcheck.language.arrays.base import Shape
from otcheck.language.arrays.floats import Floats
from otcheck.language.arrays.rigorous import Rigorous
from otcheck.language.atoms.sources import Variable
from otcheck.language.domains import Domain
from otcheck.language.statement import Statement

MAX_WORK = 1_000_000
"""The most numbers that evaluating one case may touch."""

MAX_AXES = 20
INPUT_ACCURACY = 1e-15
"""How far a float input lies from the exact member of its domain that it stands for."""

Batch = dict[str, np.ndarray]
"""The float parameters of each variable that is not a size, with a leading axis of cases."""

Case = dict[str, np.ndarray]
"""The parameters of every variable, as arrays of Fractions."""


class Program:
    """Building one checks every shape, and refuses a statement that is too large to evaluate."""

    def __init__(self, statement: Statement, sizes: Mapping[str, int]) -> None:
        self.statement, self.sizes = statement, dict(sizes)
        self.domains: dict[str, Domain] = {}
        self.atoms = [step.atom.bind(self.sizes) for step in statement.steps]
        self.shapes: list[Shape] = []
        self.work = 0
        self._fixed: dict[int, Any] = {}
        listed = ", ".join(f"{name} = {size}" for name, size in sizes.items())
        where = f"at {listed}, " if listed else ""
        try:
            for name, domain in statement.domains.items():
                self.domains[name] = bound = domain.bind(sizes)
                self._charge(bound.shape, math.prod(bound.parameter_shape + bound.shape[1:]))
        except InputError as error:
            raise InputError(f"{where}{name}: {error}") from None
        for step, atom in zip(statement.steps, self.atoms, strict=True):
            shapes = [self.shapes[arg] for arg in step.args]
            try:
                variable = isinstance(atom, Variable) and self.domains[atom.label]
                shape = variable.shape if variable else atom.shape(*shapes)
                self._charge(shape, atom.work(shape, *shapes))
            except InputError as error:
                raise step.error(f"{where}{error}") from None
            self.shapes.append(shape)
        self.free = {name: d for name, d in self.domains.items() if name not in sizes}
        alike: dict[str, list[str]] = {}
        for name, domain in self.free.items():
            alike.setdefault(f"{domain!r}{domain.parameter_shape}", []).append(name)
        self.families = [names for names in alike.values() if len(names) > 1]
        """The groups of variables that share a domain."""

    def _charge(self, shape: Shape, work: int) -> None:
        self.work += work
        if min(shape, default=1) < 1 or len(shape) > MAX_AXES:
            raise InputError(f"the shape {shape} is empty or has more than {MAX_AXES} axes.")
        if self.work > MAX_WORK:
            raise InputError(
                f"one case would take {self.work:,} operations or more; the limit is "
                f"{MAX_WORK:,}. Use smaller sizes."
            )

    def floats(self, batch: Batch, known: Mapping[int, Any] | None = None) -> list[Any]:
        """The value of every step on a float batch, given those that are already `known`."""
        inputs = {name: Floats.constant(size) for name, size in self.sizes.items()}
        with np.errstate(all="ignore"):
            for name, domain in self.free.items():
                data = np.moveaxis(domain.value(batch[name]), 0, -1).astype(float, order="C")
                inputs[name] = Floats(data, INPUT_ACCURACY * np.abs(data))
            values = self.evaluate(Floats.meaning, inputs, known or self._fixed)
        if not self._fixed:
            fixed = (names.isdisjoint(self.free) for names in self.statement.variables_of)
            self._fixed = {i: values[i] for i, is_fixed in enumerate(fixed) if is_fixed}
        return values

    def rigorous(self, case: Case, choices: Mapping[int, Any] | None = None) -> list[Any]:
        """The value of every step on one exact case, at the current working precision."""
        with np.errstate(all="ignore"):
            inputs = {
                name: Rigorous.constant(d.value(case[name])) for name, d in self.domains.items()
            }
            return self.evaluate(Rigorous.meaning, inputs, choices=choices)

    def evaluate(
        self,
        meaning: str,
        inputs: Mapping[str, Any],
        known: Mapping[int, Any] | None = None,
        choices: Mapping[int, Any] | None = None,
    ) -> list[Any]:
        values: list[Any] = []
        for position, (step, atom) in enumerate(zip(self.statement.steps, self.atoms, strict=True)):
            args = [values[arg] for arg in step.args]
            try:
                if isinstance(atom, Variable):
                    values.append(inputs[atom.label])
                elif known and position in known:
                    values.append(known[position])
                elif choices and position in choices:
                    values.append(atom.chosen(choices[position], *args))
                else:
                    values.append(getattr(atom, meaning)(*args))
            except InputError as error:
                if step.site is None:
                    raise
                raise step.error(str(error)) from error.__cause__
        return values

    def outsider(self, case: Case) -> str | None:
        """The first variable whose value is not exactly in its domain."""
        for name, domain in self.domains.items():
            x = case[name]
            if x.shape != domain.parameter_shape or not all(
                isinstance(e, Fraction) for e in x.flat
            ):
                return name
            if not domain.contains(x) or (name in self.sizes and x.item() != self.sizes[name]):
                return name
        return None

    def rationalise(self, batch: Batch, index: int) -> Case | None:
        """One case of a batch in Fractions, if that lies exactly in the domains."""
        case = {name: np.array(Fraction(size)) for name, size in self.sizes.items()}
        for name, domain in self.free.items():
            case[name] = np.asarray(domain.rationalise(batch[name][index, ...]), dtype=object)
        return None if self.outsider(case) else case

    def as_batch(self, case: Case) -> Batch:
        return {name: case[name][None].astype(float) for name in self.free}
