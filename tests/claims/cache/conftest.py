from pathlib import Path

import pytest

from otcheck.claims.cache import Cache
from otcheck.claims.catalogue import Selection


@pytest.fixture(autouse=True)
def in_a_fresh_folder_with_the_cache_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OTCHECK_NO_CACHE")
    monkeypatch.delenv("OTCHECK_CACHE_DIR", raising=False)


@pytest.fixture
def load():
    """Writes claims.py, and gives its claims."""

    def load(source, file="claims.py"):
        header = "import otcheck as oc\nfrom otcheck import fn, hints\n"
        Path(file).write_text(header + source, encoding="utf-8")
        return Selection.of([file])

    return load


@pytest.fixture
def run(load):
    """Gives the report on some source, and the ids of the outcomes that were reused."""

    def run(source, cache=".otcheck_cache", file="claims.py", probe=False, prove=True, **options):
        cache = cache and Cache.at(cache)
        selection = load(source, file)
        report = selection.verify("quick", 0, 1, probe, prove=prove, cache=cache, **options)
        return report, cache and cache.reused

    return run
