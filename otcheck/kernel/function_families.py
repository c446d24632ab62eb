"""A statement about convex functions, on the functions with other smooth terms.

The statement is about every convex function of its domain, so a member of any family refutes it.
"""

from collections.abc import Mapping
from dataclasses import replace

from otcheck.kernel.atoms.convex import OfConvex
from otcheck.kernel.smooth_terms import SMOOTH_TERMS, parameter_name
from otcheck.kernel.statement import Statement


def with_smooth_terms(statement: Statement, terms: Mapping[str, str]) -> Statement:
    """`terms` names one for some function variables. A domain rejects one that it does not hold."""
    domains = {name: statement.domains[name]._with_smooth_term(x) for name, x in terms.items()}
    steps = list(statement.steps)
    for position, step in enumerate(steps):
        if isinstance(step.atom, OfConvex):
            (name,) = statement.variables_of[step.args[0]]
            smooth = terms.get(name, step.atom.smooth)
            steps[position] = replace(step, atom=replace(step.atom, smooth=smooth))
    return Statement({**statement.domains, **domains}, tuple(steps))


def for_witness(statement: Statement, parameters: Mapping[str, Mapping[str, object]]) -> Statement:
    """On the families that a stored witness names by the keys of its parameters."""
    terms = {
        name: term
        for name, domain in statement.domains.items()
        if domain._built_in and domain._built_in.smooth
        for term in SMOOTH_TERMS
        if list(parameters.get(name, {})) == [parameter_name(term)]
    }
    return with_smooth_terms(statement, terms) if terms else statement
