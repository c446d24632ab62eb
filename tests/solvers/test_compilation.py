import os
import subprocess
import sys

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
