"""Hypothesis strategies for the domains. They draw float arrays, built from whole numbers."""

from typing import Any

from hypothesis import strategies as st

from otcheck.errors import InputError
from otcheck.search.domains import Dim, Domain

__all__ = ["cases", "values"]


def values(domain: Domain, /, **dims: int) -> st.SearchStrategy[Any]:
    """Members of one domain, as in `values(oc.Simplex("d"), d=3)`."""
    for name in domain.dims():
        if name not in dims:
            raise InputError(f"{domain!r} needs the size {name}: pass {name}=3, say.")
    return domain.bind(dims).strategy()


def cases(**domains: Domain) -> st.SearchStrategy[dict[str, Any]]:
    """A value for each variable. It takes the same domains as `@oc.claim`."""
    dims = {name: domain.strategy() for name, domain in domains.items() if isinstance(domain, Dim)}

    def at(sizes: dict[str, int]) -> st.SearchStrategy[dict[str, Any]]:
        return st.fixed_dictionaries(
            {
                name: st.just(sizes[name]) if name in sizes else values(domain, **sizes)
                for name, domain in domains.items()
            }
        )

    return st.fixed_dictionaries(dims).flatmap(at)
