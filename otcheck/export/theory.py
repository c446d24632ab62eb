"""What the export has for each of the kernel's theories: a file of Coq, and a `Theory`.

Its atoms say what a statement means, so a reader must trust them or read their output. All the
rest only prints proofs, which Coq checks.
"""

from collections.abc import Callable, Iterable, Mapping

from otcheck.export.meaning import Entry
from otcheck.export.members import Member
from otcheck.export.proving.prover import Fact, Prover, Rewrite
from otcheck.export.terms import Call, Function, Kind, NotCoveredError
from otcheck.kernel.proof.symbols import Application


class Theory:
    library = ""
    """Its file in the Coq library."""
    kinds: tuple[str, ...] = ()
    """The kernel's kinds of symbol that it covers."""
    joined: tuple[str, ...] = ()
    """Those whose function takes an array with any axes as one vector."""

    def atoms(self) -> Mapping[str, Entry]:
        """The meanings of its atoms, by their names."""
        return {}

    def function(self, kind: str, data: int | str | None, role: str) -> Function:
        """The function of the library that a symbol stands for."""
        raise NotCoveredError(f"the symbol {kind}")

    def function_of(self, prover: Prover, of: Application, role: str) -> Function:
        """The same, for a theory whose functions depend on some of a symbol's arguments."""
        return self.function(of.definition.kind, of.definition.data, role)

    def sign(self, prover: Prover, call: Call, kind: Kind) -> str:
        """A proof that a symbol has the sign that the kernel gives it."""
        return f"ltac:(apply {call.function.name}_sign)"

    def rewrites(self) -> Mapping[str, Rewrite]:
        """By the name of a function, how the kernel simplifies its calls. Any other is a symbol."""
        return {}

    def predicates(self) -> Mapping[str, Callable[..., str]]:
        """By the name of a predicate, its proof as a function of the prover and its arguments."""
        return {}

    def fact(self, prover: Prover, of: Application, name: str, number: int) -> Fact:
        """The named fact about a symbol. It raises LookupError for one that it does not have."""
        raise LookupError(name)

    def constraints(self, prover: Prover, member: Member) -> Iterable[Fact]:
        """What the kernel assumes of a variable, and Coq knows from its type."""
        return ()

    def rules(self) -> Mapping[str, Callable[..., Fact]]:
        """By their stored names. Each takes the prover and the arguments of the kernel's rule."""
        return {}
