"""Label kernels, and the ground costs that they induce."""

import numpy as np

from otcheck.learning.checks import Floats


def cost_of(K: Floats) -> Floats:
    """M_ij = K_ii − 2K_ij + K_jj: the squared distances between the labels' embeddings."""
    diagonal = np.diag(K)
    return np.maximum(diagonal[:, None] + diagonal - 2 * K, 0)


def initial_kernel(D: Floats, shrinkage: float = 0.0) -> Floats:
    """K₀: DᵀD scaled to a largest cost of 1, and moved by `shrinkage` toward I/2 (all costs 1)."""
    K, neutral = D.T @ D, np.eye(D.shape[1]) / 2
    largest = cost_of(K).max()
    if largest <= 1e-9 * K.max():  # D tells no two labels apart.
        return neutral
    return (1 - shrinkage) * K / largest + shrinkage * neutral


def kernel_step(K0: Floats, plan: Floats, C: float) -> Floats:
    """The positive semi-definite K that minimises ⟨plan, M(K)⟩ + (C/2)‖K − K₀‖²_F."""
    S = plan + plan.T
    eigenvalues, vectors = np.linalg.eigh(K0 - (np.diag(S.sum(axis=1)) - S) / C)
    factor = vectors * np.sqrt(np.maximum(eigenvalues, 0))
    return factor @ factor.T


def broken_triangles(M: Floats) -> int:
    """How many unordered triples of labels break the triangle inequality, for a symmetric M."""
    slack = 1e-12 * M.max()
    # Only the longest side of a triple can be too long, so each triple counts at most once.
    return sum(int(np.triu(M > via[:, None] + via + slack).sum()) for via in M)
