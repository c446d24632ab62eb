"""What the variable of an inner problem ranges over: a shape, and conditions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from operator import eq, ge, gt
from typing import Any

from otcheck.errors import InputError
from otcheck.kernel.meaning import constraints, domains
from otcheck.kernel.meaning.atom import Size
from otcheck.kernel.meaning.atoms.sources import Arange, Eye, Variable, Zeros
from otcheck.language.expression import Expr, apply, expression
from otcheck.language.functions import arrays, entrywise, matrices, rearranging
from otcheck.language.functions.binding import enclosing_names

_RELATIONS = {">=": ge, ">": gt, "==": eq}


@dataclass(frozen=True)
class InnerRegion:
    """Real arrays in the shape of `like`, or the maps from `n` points to `m`."""

    like: Expr
    conditions: Callable[[Expr], list[Expr]] = lambda x: []
    member: Callable[[Expr], Expr] = lambda x: x
    """What a user's function is given for the variable."""
    maps: tuple[Size, Size, bool] | None = None
    """n, m, and whether the values differ."""
    marginals: tuple[Expr | int, ...] = ()
    """For a Coupling: each is a variable of the claim, or the position of one of this problem."""

    def conditions_among(self, x: Expr, members: Sequence[Expr]) -> list[Expr]:
        """`members` are all the variables of its problem."""
        if not self.marginals:
            return self.conditions(x)
        a, b = (members[y] if isinstance(y, int) else y for y in self.marginals)
        return couplings(a, b).conditions(x)

    def __repr__(self) -> str:
        return "the domain of an inner problem (pass it to fn.minimize, fn.maximize or fn.exists)"


def couplings(a: Any, b: Any) -> InnerRegion:
    """The non-negative matrices with the row sums a and the column sums b, for an inner problem."""
    a, b = expression(a), expression(b)
    return InnerRegion(arrays.outer(a, b), lambda P: [P >= 0, P.sum(1) == a, P.sum(0) == b])


def regions(given: Sequence[Any], names: Sequence[str]) -> list[InnerRegion]:
    """The regions of a problem's variables, whose names hide the claim's own from a Coupling."""
    found = {i: _region(x) for i, x in enumerate(given) if not _marginal_names(x)}
    siblings = {names[i]: i for i in found}

    def marginal(name: str) -> Expr | int:
        if name in siblings:
            return siblings[name]
        if name in enclosing_names():
            raise InputError(
                f"a Coupling's marginal {name} is also a parameter of a function around it. "
                "Give the marginals themselves, as in fn.couplings(a, b)."
            )
        return Expr(Variable(name), ())

    for i in set(range(len(given))) - set(found):
        marginals = tuple(map(marginal, _marginal_names(given[i])))
        a, b = (found[x].member(found[x].like) if isinstance(x, int) else x for x in marginals)
        found[i] = replace(couplings(a, b), marginals=marginals)
    return [found[i] for i in range(len(given))]


def _marginal_names(domain: Any) -> tuple[str, ...]:
    return domain._marginals if isinstance(domain, domains.Domain) else ()


def _region(domain: Any) -> InnerRegion:
    if isinstance(domain, InnerRegion):
        return domain
    known = domain._built_in if isinstance(domain, domains.Domain) else None
    if known is None or known.parameter_name or known.name in ("FunctionTable", "ConvexFunction"):
        raise InputError(
            f"an inner problem cannot range over {domain!r:.80}. Give a domain such as "
            'oc.Real(0, 1), oc.Simplex("d") or fn.couplings(a, b), and conditions as subject_to=.'
        )
    if values := known._whole_numbers:
        return InnerRegion(
            _zeros((1,)), member=lambda x: x[0] + values[0], maps=(1, len(values), False)
        )
    if known.choices:
        maps = known.shape[0], known.choices, known.name == "Permutation"
        return InnerRegion(_zeros(known.shape), maps=maps)
    return InnerRegion(
        _zeros(known.shape), lambda x: [_holds(c, x, known.shape) for c in known.constraints]
    )


def _zeros(shape: tuple[Size, ...]) -> Expr:
    vectors = [apply(Zeros(size)) for size in shape]
    return reduce(lambda x, y: x[..., None] + y, vectors) if shape else expression(0)


def _holds(rule: constraints.Constraint, x: Expr, shape: tuple[Size, ...]) -> Expr:
    relation = _RELATIONS[rule.relation]
    match rule:
        case constraints.Steps() if isinstance(shape[0], int) and shape[0] > 1:
            return relation(x[1:], x[:-1])
        case constraints.Steps():
            # A single entry has no steps, and no array may be empty.
            is_first = apply(Arange(shape[0])) == 0
            return relation(entrywise.where(is_first, 1, x - rearranging.roll(x, 1)), 0)
        case constraints.Spectrum():
            return relation(matrices.eigvalsh(x)[0], 0)
        case constraints.Orthonormal():
            return x.T @ x == apply(Eye(shape[0]))
        case constraints.Orientation():
            return matrices.det(x) > 0
    if not (rule.is_linear or isinstance(rule, constraints.Squares)):
        raise InputError(f"an inner problem cannot have the constraint {rule.name}.")
    sides: dict[int, list[Expr]] = {1: [], -1: []}
    for coefficient, part in _terms(rule, x if rule.is_linear else x**2):
        sides[coefficient].append(part)
    if rule.distinct:
        sides[1].append(apply(Eye(shape[0])))
    if not sides[1]:
        return (
            sides[-1][0] < rule.constant if rule.relation == ">" else sides[-1][0] <= rule.constant
        )
    rest = sides[-1] or [expression(-Fraction(rule.constant))]
    return relation(*(reduce(Expr.__add__, side) for side in (sides[1], rest)))


def _terms(rule: constraints.Constraint, x: Expr) -> Iterator[tuple[int, Expr]]:
    for coefficient, indices in rule.terms:
        kept = "".join(i for i in rule.free if i in indices)
        part = x if indices == kept else rearranging.einsum(f"{indices}->{kept}", x)
        spread = tuple(slice(None) if i in indices else None for i in rule.free)
        yield coefficient, part[spread] if None in spread else part
