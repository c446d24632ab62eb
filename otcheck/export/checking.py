"""Running Coq on an export, and reading what it says that the theorems assume."""

import os
import re
import shutil
import signal
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from otcheck.errors import InputError, OTCheckError

STANDARD_AXIOMS = frozenset(
    {
        "ClassicalDedekindReals.sig_forall_dec",
        "ClassicalDedekindReals.sig_not_dec",
        "FunctionalExtensionality.functional_extensionality_dep",
        "Classical_Prop.classic",
        "Description.constructive_definite_description",
        "IndefiniteDescription.constructive_indefinite_description",
    }
)
"""Those of Coq's standard library that may be used: of its reals, and of classical logic."""
_REQUIRE = "From OTCheck Require Theorems Definedness.\n"
_HEADINGS = "Axioms:", "Closed under the global context"


class CoqError(OTCheckError):
    """Coq did not accept an export. The message holds what it printed."""


def require_coq() -> None:
    for program in ("coqc", "coqdep", "make"):
        if shutil.which(program) is None:
            raise InputError(
                f"checking needs Coq and make, and {program} is not on the PATH. "
                "On Debian or Ubuntu, run `apt install coq make`; elsewhere, install Coq 8.16 "
                "with opam or conda. Exporting alone needs neither."
            )


def axioms_file(theorems: Iterable[str]) -> str:
    """Coq walks through all the proofs once, which is far quicker than once for each theorem."""
    return _REQUIRE + _printing("everything", theorems)


def assumptions_file(claims: Iterable[Sequence[str]]) -> str:
    """Each claim is given as its theorem, with that of its definedness if it has one."""
    return _REQUIRE + "".join(_printing(f"claim_{k}", x) for k, x in enumerate(claims, 1))


def check(out: Path, jobs: int) -> tuple[str, ...]:
    """The axioms on which the theorems rest. Raises CoqError unless Coq accepts them all."""
    _make(out, f"--jobs={jobs}")
    (axioms,) = _axioms(out / "axioms.txt")
    return axioms


def assumptions(out: Path) -> list[tuple[str, ...]]:
    """The axioms of each claim of a checked export, in order. Each takes Coq about a second."""
    _make(out, "assumptions.txt")
    return _axioms(out / "assumptions.txt")


def _printing(name: str, theorems: Iterable[str]) -> str:
    uses = "".join(f"  let _ := {theorem} in\n" for theorem in theorems)
    return f"\nDefinition {name} :=\n{uses}  tt.\nPrint Assumptions {name}.\n"


def _axioms(printed: Path) -> list[tuple[str, ...]]:
    """For each `Print Assumptions`. Every line that is not indented starts an assumption."""
    found: list[list[str]] = []
    for line in printed.read_text("utf-8").splitlines():
        if line in _HEADINGS:
            found.append([])
        elif line[:1].strip():
            if (name := line.split()[0]) not in STANDARD_AXIOMS:
                raise CoqError(
                    f"the export in {printed.parent} assumes {name}, which is no standard axiom."
                )
            found[-1].append(name)
    return [tuple(sorted(names)) for names in found]


def _make(out: Path, argument: str) -> None:
    """In a group of its own, so that no Coq outlives an interrupt."""
    with subprocess.Popen(
        ["make", "--silent", "--file=Makefile", argument],
        cwd=out,
        # An outer make would pass on its flags, such as the one that ignores errors.
        env=os.environ | {"MAKEFLAGS": ""},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as run:
        try:
            printed = run.communicate()[1].strip()
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGTERM)
            raise
    if run.returncode:
        shown = printed if len(printed) < 2000 else f"{printed[:1000]}\n...\n{printed[-1000:]}"
        raise CoqError(f"Coq does not accept the export in {out}{_culprit(out, printed)}:\n{shown}")


def _culprit(out: Path, printed: str) -> str:
    """The claim or lemma in whose script Coq stopped. A line of a proof has no theorem to name."""
    if not (place := re.search(r'File "\./(proofs/Part\d+\.v)", line (\d+).*\nError', printed)):
        return ""
    before = (out / place[1]).read_text("utf-8").splitlines()[: int(place[2])]
    numbers = re.findall(r"^Lemma proof_(\d+)", "\n".join(before), re.MULTILINE)
    stated = "".join((out / file).read_text("utf-8") for file in ("Theorems.v", "Lemmas.v"))
    pattern = r"^Theorem (\S+) :.*?^Proof\. exact Linked\.claims_(\d+)"
    for name, number in re.findall(pattern, stated, re.MULTILINE | re.DOTALL):
        if numbers and number == numbers[-1]:
            return f", at the proof of {name}"
    return ""
