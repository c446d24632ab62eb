"""exp, log and the softmax, and what is written with them: entropy and divergence."""

import math
from collections.abc import Callable, Mapping, Sequence

from flint import fmpq

from otcheck.export import terms
from otcheck.export.meaning import Entry, Meaning, Value, entrywise, reduction
from otcheck.export.printing import applied
from otcheck.export.proving.prover import Fact, Prover, Rewrite
from otcheck.export.proving.rewriting import INVERSE, Rewritten, chained, of_number
from otcheck.export.proving.ring import normal_form, spelled
from otcheck.export.terms import (
    NON_NEGATIVE,
    POSITIVE,
    ZERO,
    Function,
    Proposition,
    Term,
    compare,
    term,
)
from otcheck.export.theories.enclosures import decimal, exp_bound
from otcheck.export.theories.quotients import is_root, support, supported
from otcheck.export.theory import Theory
from otcheck.kernel.proof.symbols import Application, Axis, Position, Sign, indices
from otcheck.kernel.proof.terms import Poly
from otcheck.kernel.proof.theories.quotients import MAX_FACTORED
from otcheck.kernel.proof.translator import Place

EXP, LOG, SOFTMAX = Function("exp", "exp"), Function("ln", "log"), Function("softmax", "softmax")
Entries = Callable[..., Term]


class Exponentials(Theory):
    library = "Exponentials"
    kinds = ("exp", "log", "softmax")
    joined = ("softmax",)

    def atoms(self) -> Mapping[str, Entry]:
        return {
            "exp": entrywise(lambda _, x: EXP(x)),
            "log": entrywise(_log),
            "entropy": reduction(_entropy),
            "logsumexp": reduction(_logsumexp),
            "kl": _kl,
            "softmax": _softmax,
        }

    def function(self, kind: str, data: int | str | None, role: str) -> Function:
        return {x.kind: x for x in (EXP, LOG, SOFTMAX)}[kind]

    def rewrites(self) -> Mapping[str, Rewrite]:
        return {EXP.name: of_number(_exp_of_sum), LOG.name: of_number(_log_of_product)}

    def fact(self, prover: Prover, of: Application, name: str, number: int) -> Fact:
        if of.definition.kind == "softmax":
            return _about_softmax(prover, of, name, number)
        if name == "value":
            return _enclosure(prover, of, number)
        (x,) = prover.arguments(of)
        claim = {"inverse": (ZERO, EXP(prover.call(of)) - x)}[name]
        return prover.fact("log inverse", x, claim, (POSITIVE, x))

    def rules(self) -> Mapping[str, Callable[..., Fact]]:
        return {"tangent": _tangent, "monotone": _monotone, "log product": _log_product}


# Atoms.


def _log(meaning: Meaning, x: Term) -> Term:
    meaning.oblige(compare(0, "<", x))
    return LOG(x)


def _entropy(meaning: Meaning, axes: list[Axis], p: Entries) -> Term:
    def entry(*at: Position) -> Term:
        meaning.oblige(compare(0, "<=", a := p(*at)))
        return a * LOG(a)

    return meaning.abbreviated(-meaning.total(axes, entry), "entropy", axes, p)


def _logsumexp(meaning: Meaning, axes: list[Axis], x: Entries) -> Term:
    return LOG(meaning.total(axes, lambda *at: EXP(x(*at))))


def _kl(meaning: Meaning, step: int, at: Place) -> Value:
    """Unless it is taken to be infinite, q must not be 0 where p is positive."""
    axes, (p, q) = meaning.slices(step, at)

    def entry(*inner: Position) -> Term:
        a, b = p(*inner), q(*inner)
        meaning.oblige(compare(0, "<=", a), compare(0, "<=", b))
        if step not in meaning.infinite:
            meaning.oblige(supported(a, b))
        return a * (LOG(a) - LOG(b))

    total = meaning.total(axes, entry)
    return math.inf if step in meaning.infinite else meaning.abbreviated(total, "kl", axes, p, q)


def dominated(meaning: Meaning, step: int) -> Proposition:
    """That a divergence over all entries is finite."""
    axes, (p, q) = meaning.slices(step, ())
    claim = meaning.every(axes, lambda *at: supported(p(*at), q(*at)))
    return meaning.abbreviated(claim, "dominated", axes, p, q)


def _softmax(meaning: Meaning, step: int, at: Place) -> Term:
    axes, (x,) = meaning.slices(step, at)
    along = tuple(at[k] for k in meaning.reduced_axes(step))
    return SOFTMAX(meaning.array(axes, x, is_joined=True), at=along)


# Normal forms.


def _exp_of_sum(prover: Prover, function: Function, x: Term, poly: Poly) -> Rewritten:
    if list(poly.terms.values()) == [1]:
        return prover.rewritten(EXP.symbol(x))
    total, product, proof = term(0), term(1), "exp_0"
    for factors, c in poly.terms.items():
        n = int(c.p)
        if abs(n) > 8:
            n = 1 if n > 0 else -1
        y = spelled(Poly([(factors, c / n)]))
        for _ in range(abs(n)):
            proof = applied("exp_more" if n > 0 else "exp_less", prover.text(y), proof)
            total = total + y if n > 0 else total - y
            product *= EXP.symbol(y) if n > 0 else INVERSE(EXP.symbol(y))
    equality = prover.same(x, total)
    return prover.via(chained(equality and applied("f_equal exp", equality), proof), product)


def _log_of_product(prover: Prover, function: Function, x: Term, poly: Poly) -> Rewritten:
    factors, c = next(iter(poly.terms.items()), ((), fmpq(0)))
    is_summed = any(i < 0 for _, at, _ in factors for i in at)
    if len(poly.terms) != 1 or is_summed or prover.symbols.sign(poly) != Sign.POSITIVE:
        return prover.rewritten(LOG.symbol(x))
    powers = [
        (term(prime), side * int(n))
        for whole, side in ((c.p, 1), (c.q, -1))
        for prime, n in (whole.factor() if whole < MAX_FACTORED else [(whole, 1)])
    ]
    powers += [(spelled(Poly.factor(symbol, at)), n) for symbol, at, n in factors]
    if [n for _, n in powers] == [1]:
        return _log_of_factor(prover, x)
    known = [(y, n, prover.evident("has_log_positive", [y], (POSITIVE, y))) for y, n in powers]
    product, logarithm, proof = _logarithms(prover, term(1), known)
    y, simplified = prover.rewritten(product)
    equality = chained(prover.same(x, y), simplified and applied("eq_sym", simplified))
    inside = equality and applied("f_equal ln", equality)
    return prover.via(chained(inside, applied("has_log_ln", proof)), logarithm)


def _log_of_factor(prover: Prover, x: Term) -> Rewritten:
    found = prover.symbols.application(x.symbol, x.at) if isinstance(x, terms.Factor) else None
    kind = found and found[0].definition.kind
    if not (
        isinstance(x, terms.Factor) and found and kind in ("exp", "inverse", "root", "softmax")
    ):
        return prover.rewritten(LOG.symbol(x))
    (y,), degree = prover.arguments(found[0]), found[0].definition.data
    if kind == "exp":
        proof, value = prover.lemma("ln_exp", [y]), y
    elif kind == "inverse":
        proof, value = prover.evident("ln_inverse", [y], (POSITIVE, y)), -LOG(y)
    elif kind == "root":
        proof = prover.evident(f"ln_root {is_root(degree)}", [y], (POSITIVE, y))
        value = LOG(y) * fmpq(1, degree)
    else:
        at = prover.symbols.position(x.symbol, x.at)
        proof = applied("ln_softmax", prover.text(y), prover.printer.element(*at))
        value = y.entry(*at) - LOG(_partition(prover, y))
    unfolded = applied("f_equal ln", applied("eq_sym", prover.definition(x.symbol, x.at)))
    return prover.via(chained(unfolded, proof), value)


def _partition(prover: Prover, x: terms.Array) -> Term:
    return prover.total(x.axes, lambda *at: EXP(x.entry(*at)))


def _logarithms(
    prover: Prover, weight: Term, powers: Sequence[tuple[Term, int, str]]
) -> tuple[Term, Term, str]:
    """A product, its logarithm, and the proof of `has_log`, from that of each factor."""
    product, logarithm, proof = term(1), term(0), prover.lemma("has_log_1", [weight])
    for x, n, known in powers:
        for _ in range(abs(n)):
            proof = applied("has_log_mul" if n > 0 else "has_log_div", proof, known)
            product *= x if n > 0 else INVERSE(x)
            logarithm = logarithm + LOG(x) if n > 0 else logarithm - LOG(x)
    return product, logarithm, proof


# Facts and rules.


def _about_softmax(prover: Prover, of: Application, name: str, number: int) -> Fact:
    (x,) = prover.arguments(of)
    if name == "mass":
        mass = prover.total(x.axes, lambda *at: prover.call(of, "value", *at))
        return Fact(ZERO, mass - 1, prover.lemma("softmax_mass", [x]))
    at = x.places[number]
    scaled = {"quotient": prover.call(of, "value", *at) * _partition(prover, x)}[name]
    proof = applied("softmax_quotient", prover.text(x), prover.printer.element(*at))
    return Fact(ZERO, scaled - EXP(x.entry(*at)), proof, indices(at))


def _enclosure(prover: Prover, of: Application, is_upper: int) -> Fact:
    (x, bound), value = decimal(of, is_upper), prover.call(of)
    gap = term(bound) - value if is_upper else value - bound
    if of.definition.kind == "exp":
        return Fact(NON_NEGATIVE, gap, exp_bound(prover, x, bound, is_upper))
    if is_upper:
        lemma = prover.evident("ln_at_most", [term(x), term(bound)], (POSITIVE, term(x)))
    else:
        lemma = prover.evident("ln_at_least", [term(x), term(bound)])
    return Fact(NON_NEGATIVE, gap, applied(lemma, exp_bound(prover, bound, x, not is_upper)))


def _positive_with(prover: Prover, a: Term, x: Term) -> str:
    """That x is not negative, and is positive wherever the weight a is."""
    if normal_form(a) == normal_form(x):
        inside = prover.evident("support_of_itself", [a, x], (ZERO, a - x))
    else:
        inside = prover.derive(ZERO, support(a, x))
    return applied(prover.lemma("has_log_supported", [a, x], (NON_NEGATIVE, x)), inside)


def _tangent(prover: Prover, weight: Poly, factors: Sequence[tuple[Poly, int]]) -> Fact:
    a, powers = spelled(weight), [(spelled(x), n) for x, n in factors]
    known = [(x, n, _positive_with(prover, a, x)) for x, n in powers]
    b, logarithm, proof = _logarithms(prover, a, known)
    proof = applied("rule_tangent", prover.derive(NON_NEGATIVE, a), proof)
    return Fact(NON_NEGATIVE, a * (LOG(a) - logarithm) - a + b, proof)


def _monotone(prover: Prover, *polys: Poly) -> Fact:
    a, x, y = map(spelled, polys)
    sign, rise = (prover.derive(NON_NEGATIVE, z) for z in (a, y - x))
    proof = applied("rule_monotone", prover.text(y), sign, _positive_with(prover, a, x), rise)
    return Fact(NON_NEGATIVE, a * (LOG(y) - LOG(x)), proof)


def _log_product(prover: Prover, *polys: Poly) -> Fact:
    a, x, y = map(spelled, polys)
    known = (_positive_with(prover, a, z) for z in (x, y))
    proof = applied("rule_log_product", prover.derive(NON_NEGATIVE, a), *known)
    return Fact(ZERO, a * (LOG(x * y) - LOG(x) - LOG(y)), proof)
