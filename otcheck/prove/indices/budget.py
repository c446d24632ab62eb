"""The work that the prover in index notation may do."""

from collections.abc import Iterator
from contextlib import contextmanager

from otcheck.kernel.interruption import poll
from otcheck.prove.tactic import OutOfWorkError

TERMS_PER_PRODUCT = 120
"""The work on terms, in the kernel's units, that a budget allows for each of its products."""
USUAL_TERMS = 45
"""The work on terms that takes about as long as a product."""
TERMS_PER_POLL = 200
"""The work on terms between two looks at the deadline."""


class WorkBudget:
    """Counts products, and also the terms that are handled, since one product may have thousands.

    A share ends only in `spend`, whose callers leave the prover's state fit for another attempt.
    The kernel calls `spend_on_terms` at any point, so that raises only when all the work is gone.
    """

    def __init__(self, work: float) -> None:
        self._products, self._terms = work, work * TERMS_PER_PRODUCT
        self._held_products = self._held_terms = 0.0
        self._work, self._next_poll = work, self._terms
        self.interruptions = 0
        """How often an attempt has been cut short. A failure is final only if this did not rise."""

    @property
    def left(self) -> float:
        """In products."""
        return self._products - self._held_products

    @property
    def spent(self) -> float:
        """In products, or in what the terms are worth if that is more."""
        return self._work - min(self._products, self._terms / TERMS_PER_PRODUCT)

    def charge(self, work: float) -> None:
        """Counts work in a step that must not be interrupted."""
        self._products -= work

    def spend(self, work: float = 0) -> None:
        """Counts work, and raises OutOfWorkError if the present attempt has none left."""
        self._products -= work
        if self._products < self._held_products or self._terms < self._held_terms:
            self.interruptions += 1
            raise OutOfWorkError

    def spend_on_terms(self, work: int) -> None:
        self._terms -= work
        if self._terms < self._next_poll:
            if self._terms < 0:
                self.interruptions += 1
                raise OutOfWorkError
            self._next_poll = max(self._terms - TERMS_PER_POLL, 0)
            poll()

    @contextmanager
    def pricing_terms(self) -> Iterator[None]:
        """For a step that makes few products, and would else run long on their allowance."""
        before = self._terms
        try:
            yield
        finally:
            self.charge((before - self._terms) / USUAL_TERMS)

    @contextmanager
    def at_most(self, work: float) -> Iterator[None]:
        """Holds back all but this many products, and the same fraction of the terms."""
        self.spend()
        before = self._held_products, self._held_terms
        if work < self.left:
            fraction = 1 - work / self.left
            self._held_products += fraction * self.left
            self._held_terms += fraction * (self._terms - self._held_terms)
        try:
            yield
        finally:
            self._held_products, self._held_terms = before
