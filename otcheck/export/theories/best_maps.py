"""The least or the greatest value of an objective over all maps, or over all permutations."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from otcheck.export import terms
from otcheck.export.meaning import Entry, Meaning
from otcheck.export.points import Drawn, IndexOf, one_range
from otcheck.export.printing import applied
from otcheck.export.proving.prover import Fact, Prover, Rewrite
from otcheck.export.proving.rewriting import Rewritten
from otcheck.export.terms import NON_NEGATIVE, ZERO, Call, Function, Kind, NotCoveredError, Term
from otcheck.export.theories.samples import are_laws, evaluated
from otcheck.export.theory import Theory
from otcheck.kernel.meaning.atoms.logic import Compare
from otcheck.kernel.proof.shapes import axis_of
from otcheck.kernel.proof.symbols import Application, Axis, Tensor, indices
from otcheck.kernel.proof.theories.best_maps import ATOMS, KINDS
from otcheck.kernel.proof.translator import Place, blank

_VALUES = {
    (kind, side): f"{word}_over_{kind.removeprefix('best ')}s"
    for kind in KINDS
    for side, word in ((-1, "least"), (1, "greatest"))
}


class BestMaps(Theory):
    library = "BestMaps"
    kinds = KINDS

    def atoms(self) -> Mapping[str, Entry]:
        return {**dict.fromkeys(ATOMS, _all_parts), "last": _part}

    def function_of(self, prover: Prover, of: Application, role: str) -> Function:
        kind, side, like = of.definition.kind, of.definition.data, of.arguments[1]
        name = _VALUES[kind, side] if role == "value" else f"{_best(of)}_row ({side})"
        return Function(name, kind, side, role, after=(like,))

    def sign(self, prover: Prover, call: Call, kind: Kind) -> str:
        if call.function.role == "map":
            return "ltac:(apply kronecker_nonneg)"
        of: Any = call.of
        return applied(prover.each(kind, *list[Any](call.arguments)), _attained(prover, of))

    def rewrites(self) -> Mapping[str, Rewrite]:
        return dict.fromkeys(_VALUES.values(), _over_maps)

    def fact(self, prover: Prover, of: Application, name: str, number: int) -> Fact:
        (f,), axes, printer = prover.arguments(of), of.definition.arguments[1].axes, prover.printer
        rows = prover.array(axes, partial(prover.call, of, "map"))
        (r,) = indices(f.at)
        value, proof = evaluated(prover, f.bodies[0], r, rows, "has_points")
        same = printer.for_each(rows, [prover.equality(rows.bodies[0], None)])
        best = f"let {printer.index(r)} : {printer.set(*f.axes)}"
        equality = (
            f"({best} := {_attained(prover, of)} in let has_points := {same} in "
            f"eq_sym {prover.equality(value, proof)})"
        )
        lemma = prover.lemma("sign_of_comparison Zero", [value, prover.call(of)])
        return Fact(ZERO, value - prover.call(of), applied(lemma, equality))

    def rules(self) -> Mapping[str, Callable[..., Fact]]:
        return {"rival map": _rival}


# Atoms.


def _all_parts(meaning: Meaning, step: int, at: Place) -> Term:
    raise NotCoveredError("the parts of an optimum as one array")


def _ranges(meaning: Meaning, binder: int) -> tuple[Axis, Axis]:
    atom, sizes = meaning.atom(binder), meaning.reading.sizes
    return one_range(axis_of(atom.n, sizes)), one_range(axis_of(atom.m, sizes))


def _map(meaning: Meaning, binder: int) -> int:
    """The index that names the variable of an optimum."""
    (sort,) = meaning.symbols.tuples(*_ranges(meaning, binder))
    return terms.bound_index(meaning.steps[binder].args[0], sort)


def variable(meaning: Meaning, step: int, at: Place) -> Term | None:
    """An entry of a bound variable, if that ranges over maps."""
    for binder, x in enumerate(meaning.steps):
        if x.atom.name in ATOMS and x.args[0] == step:
            target = one_range(_ranges(meaning, binder)[1])
            return IndexOf(Drawn(target, _map(meaning, binder), *at[0]))
    return None


def _part(meaning: Meaning, step: int, at: Place) -> Term:
    """The value, or that there is a map. Every map must be feasible."""
    part, (binder,) = meaning.atom(step).part, meaning.steps[step].args
    if (atom := meaning.atom(binder)).name not in ATOMS:
        raise NotCoveredError(f"the operation {atom.name}")
    (_, objective, condition), axes = meaning.steps[binder].args, _ranges(meaning, binder)
    test = meaning.steps[condition]
    is_free = test.atom == Compare("==") and len(set(test.args)) == 1
    is_free = is_free and meaning.atom(test.args[0]).name == "constant"
    if not is_free or (atom.distinct and axes[0] != axes[1]):
        raise NotCoveredError("a best map among those that meet a condition")
    if part == 1:
        raise NotCoveredError("the map at which an optimum is attained")
    body, own = meaning.number(objective), ((_map(meaning, binder),),)
    f = terms.Array((meaning.symbols.tuples(*axes),), lambda _: body, [own], [body])
    kind, like = KINDS[atom.distinct], blank(meaning.symbols, axes)
    value = Function(_VALUES[kind, -atom.sign], kind, -atom.sign, after=(like,))
    return value(f) if part == 0 else terms.term(1)


# Proofs.


def _over_maps(prover: Prover, call: Call) -> Rewritten:
    """The entries of its variable are choices, which the kernel takes out of functions."""
    (f,) = prover.arrays(call)
    prover.symbols.maps.update(indices(f.at))
    return prover.rewritten(call.function.symbol(f))


def _best(of: Application) -> str:
    return of.definition.kind.replace(" ", "_")


def _attained(prover: Prover, of: Application) -> str:
    return prover.lemma(f"{_best(of)} ({of.definition.data})", prover.arguments(of))


def _rival(prover: Prover, of: Application, rival: Tensor) -> Fact:
    (f,), e, side = prover.arguments(of), prover.tensor(rival), of.definition.data
    (r,), printer = indices(f.at), prover.printer
    value, proof = evaluated(prover, f.bodies[0], r, e, "has_points")
    lead, equality = (prover.call(of) - value) * side, prover.equality(value, proof)
    given = [f"({side})", prover.text(f), printer.index(r), prover.text(value)]
    if of.definition.kind == "best map":
        beaten = applied("rival_map", *given, equality)
    else:
        columns = prover.array(
            e.axes[1:], lambda x: prover.total(e.axes[:1], lambda t: e.entry(t, x)) - 1
        )
        premises = equality, "has_points", prover.each(ZERO, columns)
        beaten = applied("rival_permutation", *given, prover.text(e), *premises)
    is_certain = prover.array(e.axes, lambda *at: e.entry(*at) * (1 - e.entry(*at)))
    proof = applied(
        "certain_tuple",
        prover.text(e),
        prover.lemma(f"has_sign {NON_NEGATIVE}", [lead]),
        are_laws(prover, e),
        prover.each(ZERO, is_certain),
        f"(fun {printer.binders([r])} has_points => {beaten})",
    )
    return Fact(NON_NEGATIVE, lead, proof)
