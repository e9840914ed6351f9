import importlib
import sys

import numba
import psutil
import pytest
from polling import wait_until

from sabof_vot.core.parallel_compilation import compile_in_parallel

MODULE_SOURCE = """
import pathlib, time
from sabof_vot.core.jit import jit_compile

MARKER_PATH = pathlib.Path(__file__).with_name("compiled")

@jit_compile
def add_one(value):
    return value + 1

@jit_compile
def add_two(value):
    return value + 2

def compile_add_two_and_sleep():
    add_two(1)
    MARKER_PATH.touch()
    time.sleep(600)
"""


@pytest.fixture
def kernels(tmp_path, monkeypatch):
    (tmp_path / "uncached_kernels.py").write_text(MODULE_SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("uncached_kernels")
    del sys.modules["uncached_kernels"]


@pytest.fixture
def list_new_children():
    previous_children = set(psutil.Process().children())
    return lambda: list(set(psutil.Process().children()) - previous_children)


def test_kernel_that_the_subprocess_compiled_is_a_cache_hit(kernels, list_new_children):
    with compile_in_parallel(kernels.compile_add_two_and_sleep):
        kernels.add_one(1)
        (child,) = list_new_children()
        wait_until(
            lambda: child.status() == psutil.STATUS_ZOMBIE or kernels.MARKER_PATH.exists(), timeout=600
        )
        assert kernels.add_two(1) == 3
    assert kernels.add_two.stats.cache_hits == {(numba.int64,): 1}


def test_exception_in_the_block_ends_the_subprocess(kernels, list_new_children):
    with pytest.raises(KeyboardInterrupt), compile_in_parallel(kernels.compile_add_two_and_sleep):
        kernels.add_one(1)
        (child,) = list_new_children()
        raise KeyboardInterrupt
    assert not child.is_running()


def test_block_without_a_cache_miss_starts_no_subprocess(kernels, list_new_children):
    kernels.add_one(1)
    importlib.reload(kernels)
    with compile_in_parallel(kernels.compile_add_two_and_sleep):
        kernels.add_one(1)
        assert list_new_children() == []


@pytest.mark.parametrize(
    ("attribute", "value"), [("frozen", True), ("executable", None), ("executable", "/missing/python")]
)
def test_kernel_compiles_without_an_interpreter(kernels, list_new_children, monkeypatch, attribute, value):
    monkeypatch.setattr(sys, attribute, value, raising=False)
    with compile_in_parallel(kernels.compile_add_two_and_sleep):
        assert kernels.add_one(1) == 2
        assert list_new_children() == []
