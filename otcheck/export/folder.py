"""Writing an export to disk. A file that has not changed is left alone, so `make` skips it."""

from collections.abc import Mapping
from hashlib import sha256
from importlib import resources
from pathlib import Path

from otcheck.errors import InputError
from otcheck.report.files import prepare_folder

_SEAL = "Written by otcheck export"
_PROJECT = "-Q . OTCheck"
_MAKEFILE = """\
# `make` checks every theorem with Coq. Add -j2 to use two cores.
# `make recheck` then runs Coq's independent checker, coqchk, on all but Coq's own library.

SOURCES = {sources}

all: Theorems.vo Lemmas.vo Definedness.vo axioms.txt

%.vo: %.v
\tcoqc -q -noglob {project} $<

axioms.txt: Axioms.v Theorems.vo Definedness.vo
\tcoqc -q -noglob {project} Axioms.v > $@.part
\tmv $@.part $@

recheck: all
\tcoqchk -silent {project} $(patsubst %.v,-norec OTCheck.%,$(subst /,.,$(SOURCES)))

.depend: $(SOURCES) Makefile
\tcoqdep {project} $(SOURCES) > $@

include .depend

.PHONY: all recheck
.DELETE_ON_ERROR:
"""


def library() -> dict[str, str]:
    sources = (
        x for x in resources.files(__package__).joinpath("coq").iterdir() if x.name.endswith(".v")
    )
    return {
        f"library/{x.name}": x.read_text("utf-8") for x in sorted(sources, key=lambda x: x.name)
    }


def write(out: Path, texts: Mapping[str, str]) -> None:
    """Adds the library and a Makefile. Raises InputError rather than replace a user's file."""
    files = library() | dict(texts)
    sources = " \\\n  ".join(name for name in files if name.endswith(".v"))
    files |= {
        "Makefile": _MAKEFILE.format(sources=sources, project=_PROJECT),
        "_CoqProject": _PROJECT + "\n",
    }
    sealed = {out / name: _sealed(name, text) for name, text in files.items()}
    prepare_folder(out)
    try:
        _replace(sealed, stale=set(out.glob("proofs/Part*.v")) - sealed.keys())
    except OSError as error:
        raise InputError(
            f"cannot write to {out}: {error.strerror}. Choose another folder."
        ) from None


def _replace(files: Mapping[Path, str], stale: set[Path]) -> None:
    for path in files:
        if (path.exists() or path.is_symlink()) and not _is_ours(path):
            raise InputError(
                f"{path} was not written by otcheck, or has been edited since. "
                "Move it, or choose another folder."
            )
    for path in filter(_is_ours, stale):
        path.unlink()
    for path, text in files.items():
        path.parent.mkdir(exist_ok=True)
        if not path.exists() or path.read_bytes() != text.encode():
            path.write_bytes(text.encode())


def _sealed(name: str, text: str) -> str:
    """With a last line that holds a digest, so that an edited file is the user's."""
    seal = f"{_SEAL} {sha256(text.encode()).hexdigest()[:16]}"
    return f"{text}\n(* {seal} *)\n" if name.endswith(".v") else f"{text}\n# {seal}\n"


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    text = path.read_bytes().decode(errors="replace")
    return text == _sealed(path.name, text[:-1].rpartition("\n")[0])
