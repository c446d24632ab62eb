"""A checker for which more is evident, as it may be in a later release."""

import itertools

from flint import arb

from otcheck.kernel.proof.reals.intervals import IntervalEvaluator, signs_in
from otcheck.kernel.proof.reals.regions import Region
from otcheck.kernel.proof.reals.signs import ANY, plus, sign_of, times


def by_multiples_of_facts(region, p):
    """p = q·g + r, for a fact g, where the terms of q and of r have evident signs."""
    signs = ANY
    for g, known in region.facts:
        q, r = map(p.algebra.form, divmod(p.above, g.above))
        if not (q.functions or r.functions or q.rational == 0):
            q_signs, r_signs = (signs_in(region.enclosure(x)) for x in (q, r))
            signs &= plus(times(q_signs, known), r_signs)
    return signs


def by_discriminant(region, p):
    """A quadratic in one symbol that has no root."""
    if len(p.symbols) != 1 or p.above.total_degree() != 2:
        return ANY
    c = {sum(k for _, k in powers): c for c, powers in p.monomials}
    return sign_of(c[2]) if c.get(1, 0) ** 2 < 4 * c[2] * c.get(0, 0) else ANY


def by_smaller_boxes(region, p):
    """Interval arithmetic on the two halves of each variable's range."""
    box, names = region.enclosure.box, sorted(p.variables)
    if len(names) > 2 or len(p.above) > 12:
        return ANY
    cuts = [sum(box[x]) / 2 if sum(box[x]).is_finite() else arb(1) for x in names]
    halves = [
        [(box[x][0], min(c.mid(), box[x][1])), (max(c.mid(), box[x][0]), box[x][1])]
        for x, c in zip(names, cuts, strict=True)
    ]
    pieces = (piece for piece in itertools.product(*halves) if all(a <= b for a, b in piece))
    boxes = (dict(zip(names, piece, strict=True)) for piece in pieces)
    return frozenset().union(*(signs_in(IntervalEvaluator(x)(p)) for x in boxes))


def more_signs(monkeypatch):
    def by_facts(region, p, plain=Region._by_facts):
        ways = (plain, by_multiples_of_facts, by_discriminant, by_smaller_boxes)
        return ANY.intersection(*(way(region, p) for way in ways))

    monkeypatch.setattr(Region, "_by_facts", by_facts)


def whole_bounds(monkeypatch):
    """A whole number above 0 is at least 1."""

    def assuming(region, form, signs, plain=Region.assuming):
        result = plain(region, form, signs)
        is_whole = form.variables <= region.whole and not form.functions and form.below == 1
        if is_whole and signs == {1} and all(c.q == 1 for c, _ in form.monomials):
            return plain(result, form - 1, frozenset((0, 1)))
        return result

    monkeypatch.setattr(Region, "assuming", assuming)


def strengthen(monkeypatch):
    more_signs(monkeypatch)
    whole_bounds(monkeypatch)
