import os
import subprocess
import sys

import numba
import pytest

from otcheck.solvers import compilation, jit


def is_cached_in_a_new_process(**environment):
    program = "from otcheck.solvers import compilation; print(compilation.is_cached())"
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, env=os.environ | environment, text=True).strip()


def test_warming_up_fills_the_cache(tmp_path):
    compilation.warm_up()
    assert compilation.is_cached()
    assert is_cached_in_a_new_process() == "True"
    assert is_cached_in_a_new_process(NUMBA_CACHE_DIR=str(tmp_path)) == "False"


def test_a_kernel_compiles_where_no_cache_can_be_written():
    # Numba finds no place to cache a function without a file, as for one on a read-only disk.
    namespace = {}
    exec("def double(x): return 2 * x", namespace)
    assert jit.kernel(namespace["double"])(21) == 42


def halved(content):
    return content[: len(content) // 2]


def with_a_hole(content):
    middle = len(content) // 2
    return content[:middle] + bytes(64) + content[middle + 64 :]


@pytest.mark.parametrize("damage", [lambda content: b"", halved, with_a_hole])
@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_cache_is_compiled_again(tmp_path, monkeypatch, ending, damage):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def double(x):
        return 2 * x

    assert jit.kernel(double)(21) == 42
    assert jit.is_ready(jit.kernel(double))
    (file,) = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(damage(file.read_bytes()))
    assert not jit.is_ready(jit.kernel(double))
    assert jit.kernel(double)(21) == 42
    assert (loaded := jit.kernel(double))(21) == 42
    assert loaded.stats.cache_hits
