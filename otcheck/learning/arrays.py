"""Named arrays from MAT and NPZ files."""

import io
import zipfile
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import scipy.io
from scipy import sparse

from otcheck.errors import InputError

_NOT_NUMBERS = (b"char", b"string", b"cell", b"struct", b"table", b"categorical")


def read_arrays(content: bytes, suffix: str, wanted: Mapping[str, str]) -> dict[str, Any]:
    """For each option in `wanted`, the array that it names."""
    try:
        return _read_mat(content, wanted) if suffix == ".mat" else _read_npz(content, wanted)
    except InputError:
        raise
    except Exception as error:  # A damaged file fails in whichever decoder meets the damage.
        if suffix == ".mat":
            raise InputError(f"This is not a readable MAT file ({error}).") from error
        raise InputError(f"The arrays cannot be read as plain numbers ({error}).") from error


def _read_npz(content: bytes, wanted: Mapping[str, str]) -> dict[str, Any]:
    if not zipfile.is_zipfile(io.BytesIO(content)):
        raise InputError("This is not an NPZ file, or it is cut short.")
    with np.load(io.BytesIO(content), allow_pickle=False) as archive:
        return {option: archive[name] for option, name in _found(archive, wanted).items()}


def _read_mat(content: bytes, wanted: Mapping[str, str]) -> dict[str, Any]:
    if scipy.io.matlab.matfile_version(io.BytesIO(content))[0] == 2:
        return _read_mat_73(content, wanted)
    variables = scipy.io.loadmat(io.BytesIO(content), spmatrix=False)
    return {option: variables[name] for option, name in _found(variables, wanted).items()}


def _read_mat_73(content: bytes, wanted: Mapping[str, str]) -> dict[str, Any]:
    try:
        import h5py
    except ImportError as error:
        raise InputError(
            "MAT version 7.3 is read through h5py, which otcheck's extra 'mat' brings. "
            "Install it with: pip install h5py"
        ) from error
    try:
        file = h5py.File(io.BytesIO(content), "r")
    except OSError as error:
        raise InputError(f"This is not a readable MAT file of version 7.3 ({error}).") from error
    with file:
        return {option: _matrix(name, file[name]) for option, name in _found(file, wanted).items()}


def _matrix(name: str, stored: Any) -> Any:
    """MATLAB stores by columns, so HDF5 shows a dense matrix transposed."""
    kind = np.bytes_(stored.attrs.get("MATLAB_class", b"double"))
    if kind in _NOT_NUMBERS:
        raise InputError(f"{name!r} is a MATLAB {kind.decode()}; it must be a matrix of numbers.")
    if "MATLAB_empty" in stored.attrs:  # Its shape stands in place of its values.
        return np.empty((0, 0))
    if "MATLAB_sparse" not in stored.attrs:
        return stored[()].T
    values, rows, starts = (np.asarray(stored.get(part, [])) for part in ("data", "ir", "jc"))
    shape = int(stored.attrs["MATLAB_sparse"]), len(starts) - 1
    matrix = sparse.csc_array((values, rows.astype(np.int64), starts.astype(np.int64)), shape)
    matrix.check_format()
    return matrix


def _found(names: Iterable[str], wanted: Mapping[str, str]) -> dict[str, str]:
    """The file's spelling of each name. Letter case counts only where it tells two apart."""
    present = [name for name in names if not name.startswith(("__", "#"))]
    found: dict[str, str] = {}
    for option, name in wanted.items():
        matches = [name] if name in present else [n for n in present if n.lower() == name.lower()]
        if len(matches) != 1:
            flag = option.replace("_", "-")
            advice = f"{option}= (--{flag})"
            if option in ("features", "labels"):
                advice = "features= and labels= (--features, --labels)"
            raise InputError(
                f"It needs one variable named {name!r}, and has {present}. Choose with {advice}."
            )
        if matches[0] in found.values():
            raise InputError(f"The variable {name!r} is asked for twice.")
        found[option] = matches[0]
    return found
