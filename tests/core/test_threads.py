from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import sabof_vot
from sabof_vot.core.threads import single_blas_thread
from sabof_vot.demo.scenes import Scene

SCENE = Scene(length=30)


@pytest.mark.parametrize("name", ["fusion", "sabof", "aif", "ivt"])
def test_estimates_are_independent_of_caller_thread_count(name):
    def run_tracker(thread_count):
        tracker = sabof_vot.create(name)
        with threadpool_limits(thread_count):
            tracker.init(SCENE.frame(0), SCENE.boxes[0])
            return list(map(tracker.update, SCENE.frames()))

    assert run_tracker(1) == run_tracker(4)


def test_tracker_restores_caller_thread_count():
    tracker = sabof_vot.create("ivt")
    with threadpool_limits(3):
        expected = [library["num_threads"] for library in threadpool_info()]
        tracker.warm_up()
        assert [library["num_threads"] for library in threadpool_info()] == expected


def test_blas_limit_applies_in_worker_thread_while_main_thread_holds_another():
    def get_blas_thread_counts():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    def get_limited_thread_counts():
        with single_blas_thread:
            return get_blas_thread_counts()

    with threadpool_limits(3), ThreadPoolExecutor(1) as executor:
        assert 1 in executor.submit(get_limited_thread_counts).result()
        assert get_blas_thread_counts() == {3}
