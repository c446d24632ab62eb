"""Check the mathematics of optimal transport and learning theory by machine.

Names load on first use, so that importing the package (as pytest and `--help` do) costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from otcheck.errors import InputError, OTCheckError, SolverError

__version__ = "0.1.0"

_MODULES = ("bounds", "exhibits", "fn", "measures", "strategies")
_HOMES = {
    "transport": "exact_ot sinkhorn certify_ot certify_sinkhorn",
    "learning.rademacher": "rademacher linear_rademacher",
    "learning.lalot": "LALOT",
    "learning.lalot_cv": "LALOTCV",
    "learning.datasets": "load_dataset",
    "language.domains": (
        "Domain Dim Real Simplex Joint DoublyStochastic Cost ZeroDiagonalCost SymmetricCost "
        "PseudoMetric Metric SquaredEuclidean Kernel LossTable FunctionTable"
    ),
    "language.atoms.custom": "function",
    "engine.claim": "claim Claim",
    "engine.outcome": "Outcome Verdict",
    "engine.suite": "Suite Report claims_in",
    "catalogue": "verify",
    "report": "write_report",
    "report.json_format": "load_report",
    "report.replay": "replay",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

__all__ = ["InputError", "OTCheckError", "SolverError"]
__all__ += [*_MODULES, *_HOME_OF]


def __dir__() -> list[str]:
    return sorted(__all__)


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{name}")
    if name not in _HOME_OF:
        from difflib import get_close_matches

        hint = "".join(f". Did you mean {close}?" for close in get_close_matches(name, __all__, 1))
        raise AttributeError(f"module 'otcheck' has no attribute {name!r}{hint}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
    return value
