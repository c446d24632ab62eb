"""Equations that remove a root, an inverse or a determinant from a goal altogether."""

from collections.abc import Iterator, Sequence
from itertools import islice, permutations

from otcheck.kernel.proof.symbols import Application, Tensor
from otcheck.kernel.proof.terms import Poly
from otcheck.kernel.proof.theories import spectra
from otcheck.kernel.proof.theories.congruence import function_of
from otcheck.prove.indices.nodes import Node
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications, generic
from otcheck.prove.matrices import determinants, inverses, steps
from otcheck.prove.matrices.completion import completed
from otcheck.prove.matrices.folding import folding
from otcheck.prove.matrices.rewriting import Rewriter, Rule

MAX_WORDS = 12


def for_symbols(task: Task, rewriter: Rewriter, x: Poly) -> Rewriter | None:
    """A rule for each symbol of x that has a shortcut, if any has."""
    others, rules = steps.matrix_symbols(task, x), []
    for application, role, (symbol, _, _) in applications(task.symbols, x):
        if node := next(filter(None, _equations(task, generic(application), role, others)), None):
            rules.append(Rule(rewriter.symmetries, node, steps.lone_term(node, symbol)))
    return rewriter.with_rules(rules) if rules else None


def _equations(
    task: Task, x: Application, role: str, others: Sequence[Application]
) -> Iterator[Node | None]:
    kind = x.definition.kind
    if kind == "log":
        yield determinants.of_logarithm(task, x, others)
    elif steps.is_general(x) and role == "value":
        yield from (_same(task, x, y) for y in others if y.number < x.number and not y.at)
        if kind == "det":
            yield (found := determinants.factorised(task, x, others)) and found.node
        elif kind == "inv":
            yield inverses.by_transposition(task, x)
            yield inverses.by_sherman_morrison(task, x, others)
        elif kind == "sqrtm":
            yield from (_root_is(task, x, word) for word in _likely_roots(task, x))


def _same(task: Task, x: Application, y: Application) -> Node | None:
    """One function of two spellings of a matrix."""
    if function_of(x) != function_of(y) or len(x.definition.arguments) > 1:
        return None
    (gap,) = spectra.equal(task.symbols, x.arguments[0], y.arguments[0])
    if task.seems_false(gap) or not (node := folding(task, gap.poly).derived(gap)):
        return None
    return task.prover.apply("congruence", x, y, "value", 0, by=lambda _: node)


def _likely_roots(task: Task, root: Application) -> Iterator[Tensor]:
    """The products U V Uᵀ of the factors of its argument whose square is that argument."""
    symbols, (A,) = task.symbols, root.arguments
    found = {x.number: x for x, _, _ in applications(symbols, A.entries[0]) if not x.at}
    kinds = ("variable", "inv", "sqrtm")
    arrays = [spectra.array(x) for x in found.values() if x.definition.kind in kinds]
    for U, V in islice(permutations([x for x in arrays if x.axes == A.axes], 2), MAX_WORDS):
        word = spectra.times(symbols, U, spectra.times(symbols, V, spectra.transposed(symbols, U)))
        if not task.seems_false(*spectra.equal(symbols, spectra.array(root), word)):
            (gap,) = spectra.equal(symbols, spectra.times(symbols, word, word), A)
            if not folding(task, gap.poly).reduced(gap.poly).terms:
                yield word


def _root_is(task: Task, root: Application, R: Tensor) -> Node | None:
    return steps.from_lemma(task, "unique-root", A=root.arguments[0], R=R)


def by_uniqueness(task: Task) -> Node | None:
    """A goal X = B for an inverse or a root X, from BA = I, or from B B = A and B ⪰ 0."""
    symbols, (x, kind) = task.symbols, task.claim
    for function, _, (symbol, at, _) in applications(symbols, x, "inv", "sqrtm"):
        c = x.terms.get(((symbol, at, 1),))
        own = at[len(function.at) :]
        if kind != "==" or not c or not steps.is_general(function) or len({*own}) < len(own):
            continue
        (A,), rest = function.arguments, Poly.factor(symbol, at) - x * (1 / c)
        if min(at) < 0 or steps.has(rest, symbol):
            continue
        B = symbols.tensor(A.axes, Tensor(A.axes, own, (rest,)))
        if function.definition.kind == "sqrtm":
            node = _root_is(task, function, B)
        else:
            rewriter = folding(task, *B.entries, *A.entries)
            node = inverses.inverts(task, A, B, rewriter)
            node = node or inverses.inverts(task, A, B, completed(rewriter))
        if node:
            return steps.restated(task, node, task.claim)
    return None
