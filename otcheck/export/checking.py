"""Running Coq on an export."""

import re
import shutil
import subprocess
from pathlib import Path

from otcheck.errors import InputError, OTCheckError

STANDARD_AXIOMS = frozenset(
    {
        "sig_forall_dec",
        "sig_not_dec",
        "functional_extensionality_dep",
        "classic",
        "constructive_definite_description",
        "constructive_indefinite_description",
    }
)
"""Those of Coq's standard library that may be used: of its reals, and of classical logic."""


class CoqError(OTCheckError):
    """Coq did not accept an export. The message holds what it printed."""


def require_coq() -> None:
    for program in ("coqc", "coqdep", "make"):
        if shutil.which(program) is None:
            raise InputError(
                f"checking needs Coq and make, and {program} is not on the PATH. "
                "On Debian or Ubuntu, run `apt install coq make`. Exporting alone needs neither."
            )


def axioms_file(theorems: list[str]) -> str:
    """Coq walks through all the proofs once, which is far quicker than once for each theorem."""
    uses = "".join(f"  let _ := {name} in\n" for name in theorems)
    return (
        "From OTCheck Require Theorems Definedness.\n\n"
        f"Definition everything :=\n{uses}  tt.\n\nPrint Assumptions everything.\n"
    )


def check(out: Path, jobs: int) -> tuple[str, ...]:
    """The axioms on which the theorems rest. Raises CoqError unless Coq accepts them all."""
    run = subprocess.run(
        ["make", "--silent", f"--jobs={jobs}"],
        cwd=out,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if run.returncode:
        printed = run.stderr.strip()
        shown = printed if len(printed) < 2000 else f"{printed[:1000]}\n...\n{printed[-1000:]}"
        raise CoqError(f"Coq does not accept the export in {out}:\n{shown}")
    listed = (out / "axioms.txt").read_text("utf-8")
    axioms = tuple(sorted(re.findall(r"^([\w.']+)\s+:", listed, re.MULTILINE)))
    if others := [x for x in axioms if x.rpartition(".")[2] not in STANDARD_AXIOMS]:
        raise CoqError(f"the export in {out} assumes {others[0]}, which is no standard axiom.")
    return axioms
