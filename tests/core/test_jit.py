import gc
import os
import subprocess
import sys

import numba
import pytest
from numba.extending import is_jitted

import sabof_vot.core.jit
import sabof_vot.trackers.presets

LOGGING_SCRIPT = """
from sabof_vot.core.console_log import log_to_stderr
from sabof_vot.core.jit import jit_compile

def add_one(value):
    return value + 1

add_one.__module__ = "sabof_vot.core.jit"
kernel = jit_compile(add_one)
with log_to_stderr():
    kernel(1), kernel(1.0)
"""
EDGE_FEATURE_SCRIPT = """
import numpy
from sabof_vot.components.edge_scores import BOX_SAMPLES, compute_edge_features, extract_strips

first, second = numpy.random.default_rng(0).random((2, 2 * BOX_SAMPLES, 2 * BOX_SAMPLES, 3), numpy.float32)
print(compute_edge_features(*extract_strips(first), *extract_strips(second), 0.01).tolist())
"""


def run_with_empty_and_filled_cache(script, directory):
    (directory / "script.py").write_text(script)
    command, environment = [sys.executable, directory / "script.py"], {"NUMBA_CACHE_DIR": str(directory)}
    return [
        subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
        for _ in range(2)
    ]


def test_compilation_is_logged_once_and_a_cache_hit_is_not(tmp_path):
    cold_run, warm_run = run_with_empty_and_filled_cache(LOGGING_SCRIPT, tmp_path)
    assert cold_run.stderr.count(b"sabof-vot: compiling") == 1
    assert warm_run.stderr == b""


def test_new_kernel_with_helpers_rounds_as_the_cached_kernel(tmp_path):
    cold_run, warm_run = run_with_empty_and_filled_cache(EDGE_FEATURE_SCRIPT, tmp_path)
    assert cold_run.stdout == warm_run.stdout


def test_no_kernel_calls_another_kernel():
    modules = [module for name, module in sys.modules.items() if name.startswith("sabof_vot.")]
    kernels = [item for module in modules for item in vars(module).values() if is_jitted(item)]
    calls = [
        (kernel.__name__, name)
        for kernel in kernels
        for name in kernel.py_func.__code__.co_names
        if is_jitted(kernel.py_func.__globals__.get(name))
    ]
    assert kernels
    assert calls == []


@pytest.mark.parametrize("set_collection", [gc.enable, gc.disable])
def test_failed_compilation_restores_garbage_collection(set_collection):
    def call_untyped_function():
        return os.getpid()

    call_untyped_function.__module__ = sabof_vot.core.jit.__name__
    set_collection()
    try:
        with pytest.raises(numba.TypingError):
            numba.njit(call_untyped_function)()
        assert gc.isenabled() == (set_collection is gc.enable)
    finally:
        gc.enable()
