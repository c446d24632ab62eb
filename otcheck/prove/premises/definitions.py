"""The facts that define the symbols of a goal, at the costs that their theories' guides give."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from otcheck.kernel.proof import rules, theories
from otcheck.kernel.proof.naming import SIGN
from otcheck.kernel.proof.symbols import Application
from otcheck.kernel.proof.terms import Relation, tidy
from otcheck.prove.indices.nodes import Candidate, Context, Node
from otcheck.prove.indices.prover import Prover, Task
from otcheck.prove.indices.reading import applications, reachable
from otcheck.prove.theories import guide_to


class _Listed(NamedTuple):
    """A fact of a symbol, as a certificate names it."""

    application: Application
    name: str
    number: int
    relation: Relation
    is_unconditional: bool


def of_symbols(task: Task, facts: Sequence[Candidate]) -> list[Candidate]:
    """Those of each symbol in the goal, in these facts, or in the facts that are so found."""
    prover, claim, context, symbols = task.prover, task.claim, task.context, task.symbols
    found: list[Candidate] = []
    roles = {role for _, role, _ in applications(symbols, claim.poly)}
    if any(f[0] == SIGN for term in claim.poly.terms for f in term):
        found += _of_definition(prover, symbols.define("sign", None), context, claim, roles)
    own = {application.number for application in reachable(symbols, claim.poly)}
    polys, seen = [claim.poly, *(x.relation.poly for x in facts)], set[int]()
    while polys:
        fresh = [x for x in reachable(symbols, *polys) if x.number not in seen]
        seen.update(application.number for application in fresh)
        polys = []
        for application in fresh:
            guide = guide_to(application.definition.kind)
            is_obscure = application.number not in own or guide.is_obscure
            for fact in _of_definition(prover, application, context, claim, roles):
                fact.is_obscure = is_obscure
                found.append(fact)
                polys.append(fact.relation.poly)
    for application, _, _ in applications(symbols, claim.poly):
        if application.at and context.fixed.issuperset(application.at):
            found += _of_definition(prover, application, context, claim, roles, at_place=True)
    return found


def _of_definition(
    prover: Prover,
    application: Application,
    context: Context,
    claim: Relation,
    roles: set[str],
    at_place: bool = False,
) -> list[Candidate]:
    """`at_place` asks for those with premises, which may hold at these indices alone."""
    key = "definition", application.number, application.at if at_place else None
    if key not in prover.cache:
        listed = [x for x in _listed(application) if not (at_place and x.is_unconditional)]
        prover.cache[key] = listed
        prover.budget.spend(3 * len(listed))
    if key not in context.cache:
        context.cache[key] = [_candidate(prover, context, x) for x in prover.cache[key]]
    guide = guide_to(application.definition.kind)
    pairs = zip(prover.cache[key], context.cache[key], strict=True)
    return [candidate for x, candidate in pairs if guide.is_relevant(x.name, claim, roles)]


def _listed(application: Application) -> Iterator[_Listed]:
    """The facts that are tried unasked."""
    symbols, guide = application.symbols, guide_to(application.definition.kind)
    since, numbers = symbols.next_fresh, Counter[str]()
    for name, relation, premises in theories.facts(application):
        if name not in guide.on_request:
            is_unconditional = all(map(symbols.is_evident, premises))
            yield _Listed(application, name, numbers[name], tidy(relation, since), is_unconditional)
        numbers[name] += 1


def _candidate(prover: Prover, context: Context, fact: _Listed) -> Candidate:
    application = fact.application
    arguments = application, fact.name, fact.number
    key, cost = ("node", *arguments), guide_to(application.definition.kind).cost(fact.name)
    if fact.is_unconditional:
        if key not in prover.cache:
            node = Node("definition", arguments, (), rules.Fact(fact.relation))
            prover.cache[key] = Candidate.of(node, cost)
        return prover.cache[key]
    if key in prover.cache and prover.cache[key].node.fact.hypotheses <= context.hypotheses:
        return prover.cache[key]

    def justify() -> Node | None:
        if node := prover.apply("definition", *arguments, by=prover.side(context)):
            prover.cache[key] = Candidate.of(node, cost)
        return node

    return Candidate(fact.relation, justify, cost, context.fixed & set(application.at))
