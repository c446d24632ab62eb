"""Eigenvalues and the functions of a matrix."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

import numpy as np

from otcheck.kernel.proof.symbols import Application, Definition
from otcheck.prove.theories.guide import Arrays, Guide, Page
from otcheck.prove.theories.unknowns import variable_in

RESOLVED = 1e-4
"""The least ratio of two eigenvalues or singular values at which the models trust floats."""

_FUNCTIONS: Mapping[str, Callable[[np.ndarray], np.ndarray]] = {
    "sqrtm": lambda x: np.sqrt(np.maximum(x, 0)),
    "expm": np.exp,
    "logm": lambda x: np.log(np.where(x > 0, x, 1)),
}


class Spectra(Guide):
    letters: ClassVar = {"eigen": {"value": "λ", "basis": "Q", "root": "√λ", "positive": "√λ₊"}}
    reasons: ClassVar = {
        "orthogonal": "as the eigenvectors are orthonormal",
        "product": "by the spectral theorem",
        "root": "as no eigenvalue is negative",
        "positive": "as the eigenvalues are positive",
        "least": "as the eigenvalues ascend",
        "greatest": "as the eigenvalues ascend",
        "spectral": "as a function of a matrix acts on its eigenvalues",
        "zero": "as the power 0 of a matrix is the identity",
        "step": "by the recurrence of a matrix's powers",
    }
    costs: ClassVar = {"least": 0.6, "greatest": 0.6}
    on_request = ("orthogonal", "product", "root", "positive", "spectral", "zero", "step")

    def values(
        self, definition: Definition, lead: tuple[int, ...], arguments: Sequence[np.ndarray]
    ) -> Arrays:
        A, kind = arguments[0], definition.kind
        values, basis = _decomposed(A, _is_one_symbol(definition))
        if kind == "eigen":
            root = _FUNCTIONS["sqrtm"](values)
            positive = only(is_resolved(A, values), np.where(values <= 0, 1, root))
            return {"value": values, "basis": basis, "root": root, "positive": positive}
        if kind == "matrix_power":
            t = arguments[1][..., None]
            weights = only((values >= 0).all(-1) & is_resolved(A, values), values**t)
        else:
            weights = _FUNCTIONS[kind](values)
        weights = np.where(np.isfinite(weights), weights, np.nan)
        return {"value": (basis * weights[..., None, :]) @ basis.mT}

    def written(self, page: Page, application: Application, role: str) -> str:
        kind = application.definition.kind
        if kind == "matrix_power":
            kind += f"[{page.poly(application.argument(1))}]"
        return of_matrix(page, application, kind)

    def legend(self, page: Page, application: Application, names: Mapping[str, str]) -> str:
        return (
            f"{names['value']} are the ascending eigenvalues and the columns of {names['basis']} "
            f"the eigenvectors of {matrix_in(page, application)}"
        )


def matrix_in(page: Page, application: Application) -> str:
    """The first argument of a symbol, by its name if it has one."""
    return variable_in(application, 0) or page.array(application, 0, "matrix")


def of_matrix(page: Page, application: Application, function: str) -> str:
    name = variable_in(application, 0)
    return f"{function}({name})" if name else page.array(application, 0, function)


def finite(A: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Matrices that LAPACK accepts, and which of them are the given ones."""
    is_given = np.isfinite(A).all((-2, -1))
    return np.where(is_given[..., None, None], A, np.eye(*A.shape[-2:])), is_given


def is_resolved(A: np.ndarray, spectrum: np.ndarray) -> np.ndarray:
    """Whether floats know the signs in a spectrum. Those of a diagonal matrix are exact."""
    is_diagonal = (A * np.eye(A.shape[-1]) == A).all((-2, -1))
    return is_diagonal | (abs(spectrum).min(-1) > RESOLVED * abs(spectrum).max(-1))


def only(is_known: np.ndarray, x: np.ndarray) -> np.ndarray:
    """NaN in the other models."""
    return np.where(is_known.reshape(is_known.shape + (1,) * (x.ndim - is_known.ndim)), x, np.nan)


def _is_one_symbol(definition: Definition) -> bool:
    """Whether the matrix is a variable or the like, in which no sum has lost a tiny term."""
    terms = [term for entry in definition.arguments[0].entries for term in entry.terms]
    return len(terms) == len(definition.arguments[0].entries) and all(len(x) == 1 for x in terms)


def _decomposed(A: np.ndarray, may_round: bool) -> tuple[np.ndarray, np.ndarray]:
    """A small eigenvalue is unknown. With `may_round`, one that is 0 but for rounding is 0."""
    A, is_given = finite(A)
    values, basis = np.linalg.eigh(A)
    is_known = is_given & (abs(A - A.mT).max((-2, -1)) <= 1e-11 * abs(A).max((-2, -1)))
    shares = abs(values) / abs(values).max(-1, keepdims=True)
    is_clear = (shares > (RESOLVED**2 if may_round else RESOLVED)) | is_resolved(A, values)[
        ..., None
    ]
    values = np.where(is_clear, values, np.where(may_round & (shares < 1e-15), 0, np.nan))
    return only(is_known, values), only(is_known, basis)


GUIDE = Spectra()
