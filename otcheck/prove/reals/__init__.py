"""Finds proofs of statements in a few real variables. Nothing here is trusted."""

import lazy_loader

# Replay describes proofs, and must not load the search for them.
__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, submod_attrs={"description": ["describe"], "finder": ["find"]}
)
