"""A polynomial as a product. Each sum that does not split further counts as one variable."""

import math
from collections.abc import Iterable, Set
from itertools import count

from flint import fmpq, fmpq_mpoly_ctx

from otcheck.kernel.proof.naming import free_index, sort_of
from otcheck.kernel.proof.terms import Factor, Poly, Term, normal, renamed
from otcheck.kernel.proof.work import spend

FIRST_NAME = 600
"""The block of the indices that are opened here. It lies between those of the kernel."""
MAX_TERMS = 60
"""The most terms of a polynomial that is factored."""

Atoms = dict[Term, int]
"""The power of each symbol outside the sums of a term, and of each connected sum."""


def new_names(indices: Iterable[int], taken: Set[int]) -> dict[int, int]:
    """The first free names that are not taken. Equal questions get equal names, for the caches."""
    names, numbers = {}, count(FIRST_NAME)
    for i in dict.fromkeys(indices):
        names[i] = next(j for n in numbers if (j := free_index(n, sort_of(i))) not in taken)
    return names


def indices_in(term: Iterable[Factor]) -> list[int]:
    return list(dict.fromkeys(i for _, at, _ in term for i in at))


def opened_at(term: Term, summed: Iterable[int], taken: Set[int]) -> tuple[Term, dict[int, int]]:
    """The term with free names for some summed indices, and those names."""
    names = new_names((i for i in summed if i < 0), {*taken, *indices_in(term)})
    return normal(renamed(term, names)), names


def atoms(term: Term) -> Atoms:
    found: Atoms = {}
    groups: list[list[Factor]] = []
    for symbol, at, power in term:
        if not (summed := {i for i in at if i < 0}):
            found[((symbol, at, 1),)] = power
            continue
        linked = [group for group in groups if summed.intersection(indices_in(group))]
        groups = [group for group in groups if group not in linked]
        groups.append([(symbol, at, power), *(f for group in linked for f in group)])
    for group in groups:
        atom = normal(tuple(group))
        found[atom] = found.get(atom, 0) + 1
    return found


def from_atoms(powers: Atoms) -> Poly:
    """Only a positive symbol may have a negative power."""
    result = Poly.of(1)
    for atom, n in powers.items():
        result *= raised(Poly([(atom, 1)]), n)
    return result


def raised(x: Poly, n: int) -> Poly:
    """If n is negative, x is one positive symbol."""
    if n >= 0:
        return x**n
    (((symbol, at, _),),) = x.terms
    return Poly.factor(symbol, at, n)


def divided(term: Term, divisor: Term) -> Poly | None:
    """The quotient, if the term has each atom of the divisor."""
    left = atoms(term)
    for atom, n in atoms(divisor).items():
        if left.get(atom, 0) * n < n * n:
            return None
        left[atom] -= n
    return from_atoms(left)


def factored(x: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
    """A number and irreducible factors with their powers, whose product is x in normal form."""
    if not 0 < len(x.terms) <= MAX_TERMS:
        return fmpq(1), [(x, 1)]
    spend(8 * len(x.terms))
    rows = [(atoms(term), c) for term, c in x.terms.items()]
    names = sorted({atom for row, _ in rows for atom in row})
    least = {atom: min(row.get(atom, 0) for row, _ in rows) for atom in names}
    shared = [(Poly([(atom, 1)]), n) for atom, n in least.items() if n]
    if len(rows) == 1:
        return rows[0][1], shared
    ring = fmpq_mpoly_ctx.get(("x", len(names)), "lex")
    table = {tuple(row.get(atom, 0) - least[atom] for atom in names): c for row, c in rows}
    number, parts = ring.from_dict(table).factor()
    for part, n in parts:
        terms = (
            from_atoms({atom: int(k) for atom, k in zip(names, powers, strict=True)}) * c
            for powers, c in part.to_dict().items()
        )
        shared.append((sum(terms, Poly()), int(n)))
    return number, shared


def product_of(factors: Iterable[tuple[Poly, int]]) -> Poly:
    return math.prod((raised(x, n) for x, n in factors), start=Poly.of(1))
