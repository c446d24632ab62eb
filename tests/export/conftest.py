import shutil

import pytest


@pytest.fixture(scope="session")
def coq_folder(tmp_path_factory):
    """One folder for every export that Coq checks, so that its library is compiled once a run."""
    if not all(map(shutil.which, ("coqc", "coqdep", "make"))):
        pytest.skip("Coq is not installed. On Debian or Ubuntu, run `apt install coq make`.")
    return tmp_path_factory.mktemp("coq")
