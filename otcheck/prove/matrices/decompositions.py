"""A matrix as left · diag(values) · rightᵀ, by its eigenvectors or by its singular vectors."""

from typing import NamedTuple

from otcheck.kernel.proof.symbols import Application, Position, Tensor
from otcheck.kernel.proof.terms import zero
from otcheck.kernel.proof.theories import spectra
from otcheck.prove.indices.nodes import Node
from otcheck.prove.indices.prover import Task
from otcheck.prove.matrices import steps


class Bases(NamedTuple):
    left: Tensor
    right: Tensor


def bases_of(decomposition: Application) -> Bases:
    roles = ("left", "right") if decomposition.definition.kind == "svd" else ("basis", "basis")
    return Bases(*(spectra.array(decomposition, role) for role in roles))


def entry_of(task: Task, decomposition: Application, i: Position, j: Position) -> Node | None:
    """That an entry of the matrix, less that of the product, is 0."""
    (A,), (left, right) = decomposition.arguments, bases_of(decomposition)
    product = spectra.composed(task.symbols, left, spectra.array(decomposition), right)
    node = steps.fact(task, decomposition, "product")
    return node and steps.restated(task, node, zero(A(i, j) - product(i, j)))
