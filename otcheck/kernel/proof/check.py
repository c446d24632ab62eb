"""The check of a proof. Every `proved` is decided here.

A proof names its method. It may rest on lemmas, which it lists in order, each with its statement
and its own proof. A lemma can use only those before it, so there is no cycle. In place of a proof
a lemma may have a citation, which the result then names. A proof by lines holds other statements
about its variables, each with its own proof, from which the statement follows. A proof by the rule
for loops, or by that for inner problems, holds a proof of each of that rule's obligations.
"""

import json
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from typing import Any

from otcheck.errors import InputError
from otcheck.kernel.checks import RejectedError, require
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.meaning.sizes import names
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.meaning.stored import decode_statement, encode_domain
from otcheck.kernel.proof import certificate as indices
from otcheck.kernel.proof import exhaustion, lines, reals, work
from otcheck.kernel.proof.certificate import Stored
from otcheck.kernel.proof.exhaustion import cases as cases
from otcheck.kernel.proof.exhaustion import is_finite as is_finite
from otcheck.kernel.proof.goals import described
from otcheck.kernel.proof.inner import rule as inner_problems
from otcheck.kernel.proof.loops import rule as loops
from otcheck.kernel.proof.rules import SIGN_NAMES, Lemma

MAX_LEMMAS = 200
CITED, LINES, LOOP, INNER = "cited", "lines", "loop", "inner"


@dataclass(frozen=True)
class Theorem:
    """The statement is defined and true wherever its variables meet the constraints in `needs`."""

    needs: frozenset[tuple[str, str]]
    """Pairs of a variable and the name of a constraint. Shapes stay, and Dims stay whole."""
    method: str
    derivation: Any
    given: tuple[Lemma, ...] = ()
    """The cited theorems. If one of them is false, nothing has been shown."""


class Accepted(dict[str, tuple[Lemma, int]]):
    """By a digest of an entry and of the lemmas that it uses: its lemma, and the work it took."""

    def __init__(self) -> None:
        self.theorems: dict[Hashable, tuple[Theorem, int]] = {}
        """By a statement, its certificate and its lemmas: the theorem, and the work it took."""


Checker = Callable[[Statement, Any, Mapping[str, Lemma]], Theorem]


def check(statement: Statement, proof: Stored, accepted: Accepted | None = None) -> Theorem:
    """Raises RejectedError for any proof that does not prove the statement, malformed or not.

    Checks that share one `accepted`, which starts empty, check a certificate only once, be it that
    of a claim, of a lemma or of a line.
    """
    accepted = Accepted() if accepted is None else accepted
    lemmas: dict[str, Lemma] = {}
    digests: dict[str, str] = {}
    with _rejecting() as left:
        once = partial(_check_once, accepted, left)
        require(len(proof["lemmas"]) <= MAX_LEMMAS, "a proof has too many lemmas.")
        for entry in proof["lemmas"]:
            require(entry["id"] not in lemmas, "two lemmas have the same id.")
            used = {id: lemmas[id] for id in uses(entry) if id in lemmas}
            content = json.dumps([entry, *(digests[id] for id in used)])
            digest = sha256(content.encode()).hexdigest()
            if digest in accepted:
                work.spend(accepted[digest][1])
            else:
                before = left[0]
                accepted[digest] = _lemma(entry, used, once), before - left[0]
            lemmas[entry["id"]], digests[entry["id"]] = accepted[digest][0], digest
        given = tuple(lemmas[x["id"]] for x in proof["lemmas"] if x["method"] == CITED)
        return replace(once(statement, proof, lemmas), given=given)


def uses(proof: Stored) -> list[str]:
    """The ids of the lemmas that its own steps name."""
    if proof["method"] == INNER:
        return list(dict.fromkeys(id for x in proof["certificate"]["proofs"] for id in uses(x)))
    if proof["method"] in (LINES, LOOP):
        certificate = proof["certificate"]
        inner = certificate["lines"] if proof["method"] == LINES else loops.proofs(certificate)
        return list(dict.fromkeys(id for x in inner for id in uses(x)))
    parts = proof["certificate"]["parts"] if proof["method"] == "indices" else ()
    steps = (step for part in parts for step in part["steps"])
    return list(dict.fromkeys(step["lemma"] for step in steps if step["rule"] == "instance"))


def _lemma(entry: Stored, lemmas: Mapping[str, Lemma], once: Checker) -> Lemma:
    stated = decode_statement(entry["statement"])
    if entry["method"] == CITED:
        return Lemma(entry["id"], stated, cited_needs(stated, entry["certificate"]["beyond"]))
    return Lemma(entry["id"], stated, once(stated, entry, lemmas).needs)


def cited_needs(statement: Statement, beyond: Collection[str]) -> frozenset[tuple[str, str]]:
    """A cited theorem is assumed on its declared domains, and for some variables `beyond` them.

    Of their bounds a Dim then keeps the lower one, and any other variable only its sign.
    """
    needs = set()
    for name, domain in statement.domains.items():
        rules = {rule.name for rule in described(domain).constraints}
        if name in beyond and name in statement.dims:
            rules -= {"upper"}
        elif name in beyond:
            sign = indices.best_sign(statement, name)
            rules -= set(indices.BOUNDS)
            if sign in SIGN_NAMES:
                rules.add(SIGN_NAMES[sign])
        needs |= {(name, rule) for rule in rules}
    return frozenset(needs)


@contextmanager
def _rejecting() -> Iterator[list[int]]:
    try:
        with work.limited() as left:
            yield left
    except NoMeaningError as error:
        raise RejectedError(f"the method does not apply to {error}.") from None
    except RejectedError:
        raise
    except InputError as error:
        raise RejectedError(str(error)) from None
    except _MALFORMED as error:
        raise RejectedError(f"the proof is malformed ({error!r:.200}).") from None


_MALFORMED = (
    *(ArithmeticError, AttributeError, LookupError, RecursionError),
    *(StopIteration, TypeError, ValueError),
)


def _check_once(
    accepted: Accepted,
    left: list[int],
    statement: Statement,
    proof: Any,
    lemmas: Mapping[str, Lemma],
) -> Theorem:
    """A certificate that was accepted before is charged its work again, and is not replayed."""
    known = all(domain._built_in for domain in statement.domains.values())
    require(known, "a proof must cover every member, and those of a user's domain are not known.")
    if proof["method"] == LINES:
        once = partial(_check_once, accepted, left)
        return _by_lines(statement, proof["certificate"]["lines"], lemmas, once)
    if proof["method"] == LOOP:
        prove = partial(_check_once, accepted, left, lemmas=lemmas)
        needs, derivation = loops.check(statement, proof["certificate"], prove)
        return Theorem(needs, LOOP, derivation)
    if proof["method"] == INNER:
        prove = partial(_check_once, accepted, left, lemmas=lemmas)
        needs, clauses = inner_problems.check(statement, proof["certificate"], prove)
        return Theorem(needs, INNER, clauses)
    if proof["method"] == "exhaustion":
        # Only this method may call a user's function, which can change unseen.
        return _check(statement, proof, lemmas)
    domains = [(name, encode_domain(domain)) for name, domain in statement.domains.items()]
    content = json.dumps([domains, proof["method"], proof["certificate"]])
    key = statement.steps, sha256(content.encode()).digest(), *map(lemmas.get, uses(proof))
    if key in accepted.theorems:
        work.spend(accepted.theorems[key][1])
    else:
        before = left[0]
        accepted.theorems[key] = _check(statement, proof, lemmas), before - left[0]
    return accepted.theorems[key][0]


def _check(statement: Statement, proof: Stored, lemmas: Mapping[str, Lemma]) -> Theorem:
    method, certificate = proof["method"], proof["certificate"]
    # In index notation a convex function is unknown. The other methods would read its terms.
    some = method != "indices" and any(described(x).smooth for x in statement.domains.values())
    require(not some, "a proof must cover every convex function, and the kernel knows only some.")
    require(method in ("indices", "reals", "exhaustion"), "the proof's method is not known.")
    if method == "exhaustion":
        exhaustion.check(statement, certificate)
        return Theorem(cited_needs(statement, ()), method, None)
    found: Any
    if method == "indices":
        found = indices.check(statement, certificate, lemmas)
    else:
        found = reals.check(statement, certificate)
    return Theorem(found.needs, method, found)


def _by_lines(
    statement: Statement, entries: Stored, lemmas: Mapping[str, Lemma], once: Checker
) -> Theorem:
    """Its derivation lists the statement and the theorem of each line."""
    require(all(x["method"] != LINES for x in entries), "a line is itself proved by lines.")
    stated = [decode_statement(entry["statement"]) for entry in entries]
    lines.require_entailed(statement, stated)
    proved = [(x, once(x, entry, lemmas)) for x, entry in zip(stated, entries, strict=True)]
    needs = {need for _, theorem in proved for need in theorem.needs}
    # A line takes each of its sizes to be at least 1, where the statement may have a mere number.
    shaping = names([size for domain in statement.domains.values() for size in domain._sizes()])
    needs |= {(name, "lower") for x in stated for name in x.sizes if name not in shaping}
    return Theorem(frozenset(needs), LINES, proved)
