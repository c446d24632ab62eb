"""Determinants and inverses."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from otcheck.kernel.proof.symbols import Application, Definition
from otcheck.prove.theories.guide import Arrays, Guide, Page
from otcheck.prove.theories.spectra import finite, is_resolved, of_matrix, only


class Determinants(Guide):
    reasons: ClassVar = {
        "eigenvalues": "as the determinant is the product of the eigenvalues",
        "positive": "as the matrix is positive definite",
        "logarithm": "as the determinant is the product of the eigenvalues",
        "transpose": "as transposing keeps a determinant",
        "diagonal": "as the matrix is diagonal",
        "det product": "by the product rule of determinants",
        "det update": "by the determinant of a rank-one update of the identity",
        "left": "by the definition of the inverse",
        "right": "by the definition of the inverse",
        "regular": "as the matrix has an inverse",
        "inverts": "as a square matrix has no other left inverse",
    }
    on_request = ("logarithm", "transpose", "diagonal", "regular")

    def values(
        self, definition: Definition, lead: tuple[int, ...], arguments: Sequence[np.ndarray]
    ) -> Arrays:
        A, is_given = finite(arguments[0])
        is_known, det = is_given & is_resolved(A, np.linalg.svdvals(A)), np.linalg.det(A)
        if definition.kind == "det":
            return {"value": only(is_known, det)}
        regular, is_regular = finite(only(is_known & (det != 0), A))
        return {"value": only(is_regular, np.linalg.inv(regular))}

    def written(self, page: Page, application: Application, role: str) -> str:
        return of_matrix(page, application, application.definition.kind)


GUIDE = Determinants()
