"""The registry of the proof methods that are exported, by the names under which they are stored."""

from otcheck.export import inner, lines
from otcheck.export.indices import script
from otcheck.export.loops import script as loops
from otcheck.export.method import Method
from otcheck.export.reals import script as reals

METHODS: dict[str, Method] = {
    "indices": Method(("NormalForm", "Normaliser", "Rows"), script.prove),
    "reals": Method(("RealVariables",), reals.prove),
    "lines": Method((), lines.prove),
    "loop": Method(("Loops",), loops.prove),
    "inner": Method(("Inner",), inner.prove),
}
