"""A tactic goes on where the terms that it would work on have all cancelled."""

import otcheck as oc
from otcheck import fn


def test_the_eigenvalues_of_a_density_matrix_add_up_to_one():
    @oc.claim(d=oc.Dim(2, 3), A=oc.DensityMatrix("d"))
    def unit_trace(A):
        return fn.sum(fn.eigvalsh(A)) == 1

    assert ("d", "upper") not in unit_trace._provable.prove().theorem.needs
