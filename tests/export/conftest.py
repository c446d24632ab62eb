import fcntl
import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def coq_folder(tmp_path_factory):
    """One folder for all tests and workers, so that each file of the library is compiled once.

    A test has it to itself while it runs. OTCHECK_COQ_FOLDER may name one that outlasts the run.
    """
    if not all(map(shutil.which, ("coqc", "coqdep", "make"))):
        pytest.skip("Coq is not installed. On Debian or Ubuntu, run `apt install coq make`.")
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    folder = Path(os.environ.get("OTCHECK_COQ_FOLDER", shared / "coq"))
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield folder
