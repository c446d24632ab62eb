"""The equations that two rules imply where their leading terms overlap: Knuth–Bendix completion.

From S S = A and T S = I, the term T S S gives T A = S.
"""

from collections.abc import Iterator
from itertools import combinations

from otcheck.kernel.proof.terms import Term, renamed, zero
from otcheck.prove.indices import nodes
from otcheck.prove.indices.reading import monomial
from otcheck.prove.matrices.networks import closed, indices_of, opened
from otcheck.prove.matrices.rewriting import Rewriter, Rule, places, scaled

MAX_RULES, MAX_OVERLAP, MAX_LEAD = 24, 5, 3
"""The most rules whose overlaps are sought, and factors of an overlap and of a new rule."""
WORK_PER_PAIR = 0.3


def completed(rewriter: Rewriter) -> Rewriter:
    if (key := ("completed", rewriter)) in rewriter.prover.cache:
        return rewriter.prover.cache[key]
    result, n = rewriter.with_rules(rewriter.rules), 0
    while n < min(len(result.rules), MAX_RULES):
        a, n = result.rules[n], n + 1
        for b in (x for x in result.rules[:n] if x.symbols & a.symbols):
            for term in dict.fromkeys(_overlaps(result, a, b)):
                _join(result, term, a, b)
    rewriter.prover.cache[key] = result
    return result


def _overlaps(rewriter: Rewriter, a: Rule, b: Rule) -> Iterator[Term]:
    """The terms in which the two leading terms share some factors, and no index is added."""
    symbols = rewriter.symbols
    whole, inner = opened(symbols, a.lead)
    (target,) = monomial(whole).terms
    width = max(len(x.node.fact.relation.poly.free) for x in (a, b))
    for spelling in b.spellings:
        rewriter.prover.budget.spend(WORK_PER_PAIR)
        factors, summed = opened(symbols, spelling)
        own = sorted(indices_of(factors) - b.node.fact.fixed)
        apart = dict(zip(own, symbols.fresh_like(own), strict=True))
        shared = [n for n, f in enumerate(factors) if f[1] and f[0] in a.symbols]
        for some in (x for count in range(len(shared)) for x in combinations(shared, count + 1)):
            rest = [f for n, f in enumerate(factors) if n not in some]
            if sum(1 for f in (*whole, *rest) if f[1]) > MAX_OVERLAP:
                continue
            (part,) = monomial(factors[n] for n in some).terms
            for names, _, _ in places(symbols, part, b.node.fact.fixed, target):
                names = apart | names
                glued = closed(
                    [*whole, *renamed(rest, names)], [*inner, *(names[i] for i in summed)]
                )
                if len(glued.free) <= width:
                    yield from rewriter.symmetries.standard(*glued.terms)[0].terms


def _join(rewriter: Rewriter, term: Term, a: Rule, b: Rule) -> None:
    """Adds the difference between what the two rules make of a term."""
    if (first := next(a.steps(term), None)) is None:
        return
    for x, products in b.steps(term):
        if rewriter.reduced(gap := x - first[0]).terms:
            node = nodes.combine(rewriter.symbols, zero(gap), [*first[1], *scaled(products, -1)])
            rewriter.add(node, MAX_LEAD)
