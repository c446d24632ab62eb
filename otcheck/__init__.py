"""Check the mathematics of optimal transport and learning theory by machine.

Names load on first use, so that importing the package (as pytest and `--help` do) costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from otcheck.errors import InputError, OTCheckError, SolverError

__version__ = "0.1.0"

_HOMES = {
    "otcheck.transport": "exact_ot sinkhorn certify_ot certify_sinkhorn",
    "otcheck.learning.rademacher": "rademacher",
    "otcheck.learning.lalot": "LALOT",
    "otcheck.learning.lalot_cv": "LALOTCV",
    "otcheck.learning.datasets": "load_dataset",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    value = getattr(import_module(_HOME_OF[name]), name) if name in _HOME_OF else None
    if value is None:
        raise AttributeError(name)
    return value
