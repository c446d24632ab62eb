"""Writing an export to disk. A file that has not changed is left alone, so `make` skips it."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from otcheck.errors import InputError
from otcheck.export import library
from otcheck.report.files import prepare_folder

_SEAL = "Written by otcheck export"
_PROJECT = "-Q . OTCheck"
_MAKEFILE = """\
# `make` checks every theorem with Coq, and lists the axioms of them all in axioms.txt.
# Add -j2 to use two cores. If the folder came with compiled files, run `make clean` first.
# `make assumptions.txt` lists the axioms of each claim, in the order of Assumptions.v.
# `make recheck` runs Coq's independent checker, coqchk, on all but Coq's own library.

SOURCES = {sources}

COQC = coqc -q -noglob {project}

all: Theorems.vo Lemmas.vo Definedness.vo axioms.txt

%.vo: %.v
\t$(COQC) $<

axioms.txt: Axioms.v Theorems.vo Definedness.vo
\t$(COQC) $< > $@.part
\tmv $@.part $@

assumptions.txt: Assumptions.v Theorems.vo Definedness.vo
\t$(COQC) $< > $@.part
\tmv $@.part $@

recheck: all
\tcoqchk -silent {project} $(patsubst %.v,-norec OTCheck.%,$(subst /,.,$(SOURCES)))

clean:
\trm -f $(SOURCES:.v=.vo) axioms.txt assumptions.txt .depend

.depend: $(SOURCES) Makefile
\tcoqdep {project} $(SOURCES) > $@

include .depend

.PHONY: all recheck clean
.DELETE_ON_ERROR:
"""
_QUERIES = "Axioms.v", "Assumptions.v"
"""They prove nothing. What Coq prints for them is kept."""


def write(out: Path, texts: Mapping[str, str]) -> None:
    """Adds a Makefile and what the texts need of the library. It never replaces a user's file."""
    files = {f"library/{name}.v": x for name, x in library.needed(texts.values()).items()}
    files |= texts
    sources = " \\\n  ".join(x for x in files if x.endswith(".v") and x not in _QUERIES)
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
            # Half a file would have no seal, and would then be in the way of the next export.
            partial = path.with_name(f".{path.name}.part")
            partial.write_bytes(text.encode())
            partial.replace(path)


def _sealed(name: str, text: str) -> str:
    """With a last line that holds a digest, so that an edited file is the user's."""
    seal = f"{_SEAL} {sha256(text.encode()).hexdigest()[:16]}"
    return f"{text}\n(* {seal} *)\n" if name.endswith(".v") else f"{text}\n# {seal}\n"


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    text = path.read_bytes().decode(errors="replace")
    return text == _sealed(path.name, text[:-1].rpartition("\n")[0])
