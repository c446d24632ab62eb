"""From a claim's function to its statement."""

import inspect
import re
import traceback
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import reduce
from typing import Any

from otcheck.errors import InputError
from otcheck.language.atom import Kind
from otcheck.language.atoms import reductions
from otcheck.language.atoms.logic import And, Compare, Implies, Not, Or
from otcheck.language.atoms.sources import Variable
from otcheck.language.domains import Dim, Domain
from otcheck.language.expression import Expr, Site
from otcheck.language.program import Program
from otcheck.language.statement import Statement, Step

_HINTS = {
    "(Sinkhorn|Exact)Result": "A solver's result is not a number: pick a field such as .cost.",
    r"sinkhorn\(\)": "Pass lam= by keyword. It is the inverse of POT's reg.",
    "'otcheck.fn' has no": "dir(fn) lists what it has, such as exact_ot, sinkhorn, kl and l1.",
}


def trace(function: Callable[..., Any], domains: Mapping[str, Any]) -> Statement:
    """Calls the function once on expressions. Every mistake becomes an InputError with its line."""
    home = Site.of_function(function)
    try:
        names = _parameters(function, domains)
    except InputError as error:
        raise InputError(home.blame(str(error))) from None
    try:
        result = function(**{name: Expr(Variable(name), ()) for name in names})
    except Exception as error:
        raise InputError(
            describe(error, inspect.unwrap(function).__code__.co_filename, home)
        ) from error
    try:
        order = [name for name, domain in domains.items() if isinstance(domain, Dim)] + names
        statement = Statement({name: domains[name] for name in order}, _steps(_condition(result)))
        combinations = statement.combinations
        # The largest comes first, so that a statement which is too large is refused at once.
        for sizes in combinations[-1:] + combinations[:-1][:: 1 + len(combinations) // 64]:
            _refuse_negated_arrays(Program(statement, sizes))
        statement.clauses, statement.constants  # noqa: B018
    except InputError as error:
        raise InputError(
            str(error) if ", line " in str(error) else home.blame(str(error))
        ) from None
    return statement


def describe(error: BaseException, file: str, fallback: Site | None = None) -> str:
    """An exception as one message that points to its last line in `file`."""
    cause = error.__cause__ or error.__context__
    shown = cause if isinstance(cause, InputError) and not isinstance(error, InputError) else error
    message = str(shown) if isinstance(shown, InputError) else f"{type(shown).__name__}: {shown}"
    if not isinstance(shown, InputError):
        message += "".join(f". {hint}" for sign, hint in _HINTS.items() if re.search(sign, message))
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
    site = Site.at(file, lines[-1]) if lines and lines[-1] else fallback
    return site.blame(message) if site else message


def _refuse_negated_arrays(program: Program) -> None:
    """On paper r != c means that some entry differs, but a returned array must hold in all."""
    steps = program.statement.steps
    reached = {len(steps) - 1}
    for position in reversed(range(len(steps))):
        step = steps[position]
        if position not in reached or not program.shapes[position]:
            continue
        if step.atom in (Not(), Compare("!=")):
            raise step.error(
                "!= and ~ act on each entry of an array. Say what is meant: fn.any(r != c), "
                "fn.all(r != c) or ~fn.all(condition)."
            )
        if isinstance(step.atom, And | Or | Implies):
            reached.update(step.args)


def _parameters(function: Callable[..., Any], domains: Mapping[str, Any]) -> list[str]:
    parameters = inspect.signature(function).parameters
    for name, parameter in parameters.items():
        if name not in domains and parameter.default is parameter.empty:
            spare = get_close_matches(name, set(domains) - set(parameters), 1, 0.5)
            fix = f"Add one to @oc.claim, such as {name}=oc.Real(0, 1)."
            if spare:
                fix = f"Is {spare[0]}= meant to be {name}=?"
            raise InputError(f"{name} has no domain. {fix}")
    for name, domain in domains.items():
        if not isinstance(domain, Domain):
            raise InputError(
                f"{name}={domain!r} is neither an option of @oc.claim nor a domain such as "
                'oc.Real(0, 1) or oc.Simplex("d").'
            )
    for name in domains:
        if name not in parameters and not isinstance(domains[name], Dim):
            raise InputError(f"{name} has a domain, but the function has no such parameter.")
    return [name for name in parameters if name in domains]


def _condition(result: Any) -> Expr:
    """The returned condition. Several, in a tuple or a list, must all hold."""
    if isinstance(result, tuple | list) and result:
        return reduce(Expr.__and__, (reductions.all(_condition(part)) for part in result))
    if result is None:
        raise InputError("the function returns nothing. End it with `return lhs <= rhs`.")
    if not isinstance(result, Expr) or result.atom.gives is not Kind.CONDITION:
        what = "a number" if isinstance(result, Expr) else repr(result)
        raise InputError(
            f"the function returns {what}. Return a comparison of expressions in its variables, "
            "such as `lhs <= rhs`."
        )
    return result


def _steps(root: Expr) -> tuple[Step, ...]:
    """The expression in evaluation order, with repeated parts computed once."""
    position_of: dict[Expr, int] = {}
    steps: dict[Step, int] = {}
    pending = [root]
    while pending:
        node = pending[-1]
        if waiting := [arg for arg in node.args if arg not in position_of]:
            pending += reversed(waiting)
            continue
        step = Step(node.atom, tuple(position_of[arg] for arg in node.args), node.site)
        position_of[pending.pop()] = steps.setdefault(step, len(steps))
    return tuple(steps)
