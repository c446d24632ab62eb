"""The functions that `otcheck.fn` exports. Each records atoms of the kernel."""

# Together they register NumPy's names, on which the methods of an expression rely.
from otcheck.language.functions import arrays, entrywise, laws, reductions, transport

__all__ = ["arrays", "entrywise", "laws", "reductions", "transport"]
