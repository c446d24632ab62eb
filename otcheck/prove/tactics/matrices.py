"""A goal about matrices. `prove.matrices` has the methods, and this is their order."""

from collections.abc import Iterator
from functools import partial
from operator import attrgetter

from flint import fmpq

from otcheck.kernel.proof.symbols import POSITIVE, Application
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.kernel.proof.theories import spectra
from otcheck.prove.algebra import signs
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.products import Combiner
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications, generic, outside_sums, reachable
from otcheck.prove.matrices import (
    bounds,
    cauchy_schwarz,
    determinants,
    eigenvalues,
    forms,
    gram,
    inverses,
    shortcuts,
    steps,
    summands,
)
from otcheck.prove.matrices.completion import completed
from otcheck.prove.matrices.folding import folding, into_roots, with_bases
from otcheck.prove.matrices.networks import indices_of, units
from otcheck.prove.matrices.rewriting import Rewriter
from otcheck.prove.matrices.unfolding import Unfolding
from otcheck.prove.scalars.abstraction import has_sum
from otcheck.prove.tactic import attempt, first, when, with_share
from otcheck.prove.tactics import cases, combine, extremes, factors, roots, scalar
from otcheck.prove.tactics.rewriting import cofactor

SHARE, STEP_SHARE = 0.6, 0.85
"""Of the work that is left: for a method, and for a step to a goal that comes back here."""
MAX_TERMS, FACTS_EFFORT = 200, 20
DOMAINS = ("Symmetric", "Orthogonal")
"""Those whose members have equations, but no symbol for their spectrum."""


def applies(task: Task) -> bool:
    """Whether the goal has a function of a matrix, or a matrix of which something is known."""
    has_symbols = any(x.kind in steps.KINDS for x in task.symbols.definitions)
    if not (has_symbols or _has_special_matrices(task)) or len(task.claim.poly.terms) > MAX_TERMS:
        return False
    return any(
        steps.is_general(x) or _is_matrix(x) for x in reachable(task.symbols, task.claim.poly)
    )


def _has_special_matrices(task: Task) -> bool:
    domains = (x._built_in for x in task.prover.setting.statement.domains.values())
    return any(x and x.name in DOMAINS for x in domains)


def has_no_other_way(task: Task) -> bool:
    """Whether it is a side condition on the sign of one eigenvalue, or of one determinant.

    No other tactic can show that, unless a fact speaks of the determinant.
    """
    if not task.is_side or not (found := signs.symbol_of(task, task.claim.poly)):
        return False
    application, role = found
    if not steps.is_general(application) or role != "value":
        return False
    if application.definition.kind == "det" and task.claim.kind == "!=":
        facts = reachable(task.symbols, *(x.relation.poly for x in task.context.facts))
        is_mentioned = any(x.definition.kind == "det" for x in facts)
        return not is_mentioned and len(application.arguments[0].entries[0].terms) == 1
    return application.definition.kind == "eigen" and task.claim.kind in (">", ">=")


def _is_matrix(x: Application) -> bool:
    return x.definition.kind == "variable" and len(x.roles()["value"].axes) > 1


def by_matrix_algebra(task: Task) -> Node | None:
    """The goals that it leaves get every tactic, also in a stage of the core."""
    prover = task.prover
    before, prover.keeps_to_core = prover.keeps_to_core, False
    try:
        return _METHODS(_with_gaps(task))
    finally:
        prover.keeps_to_core = before


def _with_gaps(task: Task) -> Task:
    """With what the bounds on a matrix from both sides say of those bounds."""
    if task.is_side or len(bounds.assumed(task)) < 2:
        return task
    return steps.knowing(task, list(forms.gaps(task)))


def _scope(task: Task) -> list[Poly]:
    """A side condition gets no facts of later symbols, whose premises may be waiting for it."""
    facts = [] if task.is_side else task.context.facts
    return [
        task.claim.poly,
        *(x.relation.poly for x in facts if not x.loose or x.relation.kind == "=="),
    ]


def _folding(task: Task) -> Rewriter:
    return folding(task, *_scope(task))


def _without_spectra(task: Task) -> Node | None:
    """A goal with no function of a matrix may need no symmetry, and then has a wider scope."""
    if task.prover.depth > 1 or steps.matrix_symbols(task, task.claim.poly):
        return None
    return combine.briefly(task)


def _from_facts(task: Task) -> Node | None:
    """A goal that adds up earlier lines needs nothing of its matrices."""
    terms = task.claim.poly.terms.keys() - {()}
    if all(terms.isdisjoint(x.relation.poly.terms) for x in task.context.facts):
        return None
    return Combiner(task.prover, task.claim, task.context.facts).search(FACTS_EFFORT)


def _by_folding(task: Task) -> Node | None:
    return _folding(task).derived(task.claim)


def _by_completion(task: Task) -> Node | None:
    return completed(_folding(task)).derived(task.claim)


def _by_forms(task: Task) -> Node | None:
    if task.claim.kind == "==" or not _has_products(task, task.claim.poly):
        return None
    x, rewriter = task.claim.poly, _folding(task)
    rooted = into_roots(task, x)
    if rooted and len(rooted.reduced(x).terms) < len(rewriter.reduced(x).terms):
        return gram.by_forms(task, rooted, [y for y in forms.at_hand(task, x) if y.is_plain])
    if task.is_side and (node := gram.by_forms(task, rewriter, [])):
        return node
    return gram.by_forms(task, rewriter, forms.at_hand(task, *_scope(task)))


def _without_positive_terms(task: Task) -> Node | None:
    """A strict goal, from a weak one without half or all of the terms that are positive."""
    if task.claim.kind != ">" or not _has_products(task, task.claim.poly):
        return None
    rewriter = _folding(task)
    x = rewriter.reduced(task.claim.poly)
    spare = Poly(y for y in x.terms.items() if task.symbols.sign(Poly([y])) == POSITIVE)
    for share in (1, fmpq(1, 2)) if spare.terms else ():
        rest = Relation(x - spare * share)
        if node := task.prover.exactly(rest, task.context, task.effort, task.is_side):
            strict = nodes.combine(task.symbols, Relation(x, ">"), [times(node)])
            return rewriter.derived(task.claim, times(strict))
    numbers = Poly(y for y in x.terms.items() if not indices_of(y[0]))
    if numbers.terms and numbers != spare and (above := steps.shown(task, Relation(numbers, ">"))):
        node = task.prover.exactly(Relation(x - numbers), task.context, task.effort, task.is_side)
        return node and rewriter.derived(task.claim, times(node), times(above))
    return None


def _has_products(task: Task, x: Poly) -> bool:
    """Whether an array with two indices stands in x itself."""
    return any(len(y.roles()[role].axes) > 1 for y, role, _ in applications(task.symbols, x))


def _by_cauchy_schwarz(task: Task) -> Node | None:
    if task.claim.kind != ">=" or not cauchy_schwarz.has_lengths(task):
        return None
    inside = [x.argument() for x, _, _ in outside_sums(task.symbols, task.claim.poly, "root")]
    found = forms.at_hand(task, *_scope(task), *inside)
    return cauchy_schwarz.Comparison(task, _folding(task), found).shown() if found else None


def _by_squaring(task: Task) -> Node | None:
    """An upper bound on the one length that has a matrix, from that on its square."""
    x, kind = task.claim
    found = outside_sums(task.symbols, x, "root")
    lengths = [y for root, _, y in found if _has_products(task, root.argument())]
    if kind == "==" or len(lengths) != 1 or lengths[0][2] != 1:
        return None
    small = -cofactor(x, lengths[0]) * Poly.factor(*lengths[0])
    if not task.symbols.is_non_negative(small):
        return None
    return task.prover.apply("powers", small, x + small, 2, kind == ">", by=task.show)


def _by_shortcuts(task: Task) -> Node | None:
    rewriter = _folding(task)
    x = rewriter.reduced(task.claim.poly)
    if (shorter := shortcuts.for_symbols(task, rewriter, x)) is None:
        return None
    node = task.exactly(shorter.reduced(x))
    node = node and shorter.derived(Relation(x, task.claim.kind), times(node))
    return node and rewriter.derived(task.claim, times(node))


def _on_sign_of_part(task: Task) -> Node | None:
    """An absolute value is split at once, unless a function makes the goal one about numbers."""
    has_function = any(applications(task.symbols, task.claim.poly, "log", "exp"))
    return None if task.claim.kind == "==" or has_function else cases.on_sign_of_part(task)


def _by_unfolding(task: Task) -> Node | None:
    """With the bases that its functions call for, and then also with those of its variables."""
    rewriter, seen = _folding(task), set[Poly]()
    folded = rewriter.reduced(task.claim.poly)
    for bases in _choices_of_bases(task, rewriter, folded):
        unfolding = Unfolding(task, rewriter)
        for eigen in bases:
            unfolding.add_basis(eigen)
        x = unfolding.unfolded(folded)
        if x in seen or (x == folded and not _has_sum_over_spectrum(unfolding, x)):
            continue
        seen.add(x)
        action = partial(summands.in_eigenbases, task, unfolding, x)
        if node := attempt(task.budget, SHARE * task.budget.left, action):
            node = unfolding.rewriter.derived(Relation(folded, task.claim.kind), times(node))
            return node and rewriter.derived(task.claim, times(node))
    return None


def _is_bounded_polynomial(task: Task) -> bool:
    """Whether the goal has a power of its only matrix, on which there are several bounds.

    Its multipliers of forms are then hard to find, while each eigenvalue gives an easy goal.
    """
    counts = [[s for s, at, _ in units(term) if len(at) > 1] for term in task.claim.poly.terms]
    is_power = len({s for x in counts for s in x}) == 1 and max(map(len, counts)) > 1
    return is_power and len(bounds.assumed(task)) > 2


def _has_sum_over_spectrum(unfolding: Unfolding, x: Poly) -> bool:
    return bool(unfolding.bases) and any(map(unfolding.columns, x.terms))


def _choices_of_bases(task: Task, rewriter: Rewriter, x: Poly) -> Iterator[list[Application]]:
    yield []
    singular = (y for y, _, _ in applications(task.symbols, x, "svd") if steps.is_general(y))
    if decompositions := list({y.number: generic(y) for y in singular}.values()):
        yield decompositions
    found = [end.eigen for end in bounds.ends(task, x)]
    found += [eigen for eigen, _ in bounds.single_values(task, x)]
    for variable, _, (symbol, _, _) in applications(task.symbols, x, "variable"):
        if symbol in rewriter.symmetries.by_symbol and len(variable.roles()["value"].axes) == 2:
            found.append(spectra.eigen(task.symbols, spectra.array(variable)))
    opaque = with_bases(task, [x])
    if task.claim.kind != "==":
        usable = (y for y in dict.fromkeys(found) if steps.is_general(y) and y.number not in opaque)
        yield from ([eigen] for eigen in usable)


def _by_reals(task: Task) -> Node | None:
    """A formula in single eigenvalues with a root, a logarithm or an exponential."""
    symbols, x = task.symbols, task.claim.poly
    if has_sum(x) or not any(y.at for y, _, _ in applications(symbols, x, "log", "exp", "root")):
        return None
    found = [y for y in steps.matrix_symbols(task, x) if y.definition.kind in ("eigen", "svd")]
    if not found:
        return None
    divisors = found if any(applications(symbols, x, "inverse")) else []
    values = (y("value", bounds.place(task, y)) for y in divisors if y.definition.kind == "svd")
    inner = steps.knowing(task, [task.side(Relation(y, ">")) for y in values])
    node = scalar.by_reals(inner)
    return node and steps.restated(task, node, task.claim)


def _as_numbers(task: Task) -> Node | None:
    """A formula in quadratic forms with a logarithm or an exponential, given their signs."""
    x = task.claim.poly
    if _has_products(task, task.claim.poly) or not any(
        outside_sums(task.symbols, x, y) for y in ("log", "exp")
    ):
        return None
    inner = steps.knowing(task, list(forms.signs_within(task, x)))
    return None if inner is task else scalar.by_reals(inner)


def _by_other_tactics(task: Task) -> Node | None:
    """The folded goal, with the folded facts, and with the signs of the forms in it."""
    rewriter = completed(_folding(task))
    x = rewriter.reduced(task.claim.poly)
    facts = [rewriter.reduced_node(y.node) for y in task.context.facts if y.node and not y.loose]
    resolvents = (y for y, _, _ in applications(task.symbols, x, "inv") if steps.is_general(y))
    more = [z for y in resolvents if not y.at for z in inverses.of_resolvent(task, y)]
    inner = steps.knowing(task, [*facts, *more, *forms.signs_within(task, x)])
    node = steps.anew(task, inner, x)
    return node and rewriter.derived(task.claim, times(node))


def _has_ends(task: Task) -> bool:
    return any(bounds.ends(task, task.claim.poly))


def _has_sum(task: Task) -> bool:
    return has_sum(task.claim.poly)


_try = partial(with_share, attrgetter("budget"), SHARE)
_step = partial(with_share, attrgetter("budget"), STEP_SHARE)

_OF_RELATIONS = first(
    [
        _step(eigenvalues.at_each_position),
        _step(when(_has_ends, extremes.at_each_entry)),
        _step(when(lambda task: not _has_sum(task), eigenvalues.by_quadratic_form)),
        _try(_without_spectra),
        _try(_by_folding),
        _try(_from_facts),
        _try(_by_reals),
        _step(when(cauchy_schwarz.has_lengths, roots.without_whole_power)),
        _step(_by_shortcuts),
        _step(_on_sign_of_part),
        _step(when(cauchy_schwarz.has_lengths, factors.without_common_factor)),
        _step(_by_cauchy_schwarz),
        _try(_by_squaring),
        _try(_as_numbers),
        _try(_without_positive_terms),
        _try(when(_is_bounded_polynomial, _by_unfolding)),
        _try(_by_forms),
        _try(determinants.by_tangents),
        _try(_by_unfolding),
        _try(when(_has_sum, eigenvalues.by_quadratic_form)),
        _try(_by_completion),
        _try(shortcuts.by_uniqueness),
        _step(_by_other_tactics),
    ]
)
_METHODS = first(
    [
        _step(inverses.is_regular),
        _step(eigenvalues.of_regular_matrix),
        when(lambda task: task.claim.kind != "!=", _OF_RELATIONS),
    ]
)
