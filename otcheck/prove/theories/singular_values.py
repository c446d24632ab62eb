"""Singular values and vectors."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from otcheck.kernel.proof.symbols import Application, Definition
from otcheck.prove.theories.guide import Arrays, Guide, Page
from otcheck.prove.theories.spectra import finite, is_resolved, matrix_in, only


class SingularValues(Guide):
    letters: ClassVar = {"svd": {"value": "σ", "left": "U", "right": "V"}}
    reasons: ClassVar = {
        "orthogonal": "as the singular vectors are orthonormal",
        "product": "by the singular value decomposition",
        "largest": "as the spectral norm is the largest singular value",
        "least": "as the singular values descend",
        "greatest": "as the singular values descend",
    }
    costs: ClassVar = {"least": 0.6, "greatest": 0.6}
    on_request = ("orthogonal", "product")

    def values(
        self, definition: Definition, lead: tuple[int, ...], arguments: Sequence[np.ndarray]
    ) -> Arrays:
        A, is_given = finite(arguments[0])
        U, s, Vt = np.linalg.svd(A)
        if definition.kind == "norm":
            return {"value": only(is_given, s[..., 0])}
        is_known = is_given & is_resolved(A, s)
        roles = {"value": s, "left": U, "right": Vt.mT}
        return {role: only(is_known, x) for role, x in roles.items()}

    def written(self, page: Page, application: Application, role: str) -> str:
        return f"‖{matrix_in(page, application)}‖₂"

    def legend(self, page: Page, application: Application, names: Mapping[str, str]) -> str:
        product = f"{names['left']} diag({names['value']}) {names['right']}ᵀ"
        return f"{product} is a singular value decomposition of {matrix_in(page, application)}"


GUIDE = SingularValues()
