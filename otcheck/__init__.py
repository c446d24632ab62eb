"""Check the mathematics of optimal transport and learning theory by machine.

`__init__.pyi` lists the public names. They load on first use, so that importing the package, as
pytest and `--help` do, costs next to nothing.
"""

from typing import Any

import lazy_loader

from otcheck.garbage import few_collections

__version__ = "0.3.0"

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        from difflib import get_close_matches

        hint = "".join(f". Did you mean {close}?" for close in get_close_matches(name, __all__, 1))
        raise AttributeError(f"module 'otcheck' has no attribute {name!r}{hint}")
    # Importing NumPy and Numba makes many objects, and no garbage.
    with few_collections():
        value = globals()[name] = _load(name)
    return value
