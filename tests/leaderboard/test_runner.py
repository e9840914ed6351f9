"""A tracker that raises, crashes or hangs fails only its own runs, and no worker outlives the command."""

import contextlib
import os
import signal
import subprocess
import sys

import psutil
import pytest
from comparison_helpers import STUBS, run_command, run_comparison, write_dataset, write_lines
from polling import wait_until

from sabof_vot.core.geometry import Box
from sabof_vot.leaderboard.factories import UserFactory
from sabof_vot.leaderboard.jobs import EvaluationJob
from sabof_vot.leaderboard.runner import open_runner
from sabof_vot.leaderboard.tracking_loop import TrackingLoop
from sabof_vot.trackers.references import ObjectReference

LONG_RUN, SHORT_RUN = ("long", 0, "long"), ("short", 0, "short")


@pytest.fixture
def dataset(tmp_path):
    return write_dataset(tmp_path / "data")


def create_faulty_entry(fault, stage):
    return f"{STUBS}:FaultyTracker:fault={fault}:stage={stage}:label={stage}"


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_segfault_at_any_stage_fails_only_the_affected_runs(tmp_path, dataset):
    module_path = write_lines(tmp_path / "crashing.py", ["import ctypes", "ctypes.string_at(0)"])
    trackers = [create_faulty_entry("segfault", stage) for stage in ("constructor", "update")]
    trackers += [f"{module_path}:Tracker:label=import", f"{STUBS}:DriftTracker"]
    standings = run_comparison(trackers, dataset, tmp_path / "cache", jobs=2).standings
    assert {label: list(result.failures) for label, result in standings.items()} == {
        "DriftTracker": [],
        "update": [LONG_RUN],
        "constructor": [LONG_RUN, SHORT_RUN],
        "import": [LONG_RUN, SHORT_RUN],
    }
    assert "crashed" in standings["update"].failures[LONG_RUN].reason
    assert "in cause_segmentation_fault" in standings["update"].failures[LONG_RUN].traceback
    assert standings["update"].by_clip["short"].auc == standings["DriftTracker"].by_clip["short"].auc


def test_timeout_applies_to_each_frame_and_not_to_the_run(tmp_path, dataset):
    trackers = [create_faulty_entry("hang", "update"), f"{STUBS}:SlowTracker"]  # 2.1 s on the long clip
    standings = run_comparison(trackers, dataset, tmp_path / "cache", jobs=2, timeout=1.5).standings
    assert standings["SlowTracker"].failures == {}
    assert list(standings["update"].failures) == [LONG_RUN]
    assert "timed out" in standings["update"].failures[LONG_RUN].reason
    assert "in hang_with_gil" in standings["update"].failures[LONG_RUN].traceback


@pytest.mark.parametrize(
    "source_lines",
    [
        pytest.param(["hang()"], id="import"),
        pytest.param(["class Tracker:", "    def __init__(self): hang()"], id="constructor"),
        pytest.param(["class Tracker:", "    def warm_up(self): hang()"], id="warm_up"),
        pytest.param(["class Tracker:", "    def track(self, *_): hang()"], id="track"),
    ],
)
def test_hang_outside_update_times_out(tmp_path, dataset, source_lines):
    path = write_lines(tmp_path / "hanging.py", ["import time", "def hang(): time.sleep(600)", *source_lines])
    comparison = run_comparison([f"{path}:Tracker"], dataset / "short", tmp_path / "cache", timeout=0.3)
    failure = comparison.standings["Tracker"].failures[SHORT_RUN]
    assert "timed out" in failure.reason
    assert "in hang" in failure.traceback


def test_overridden_track_method_gets_the_frame_timeout_in_update():
    class LoopingTracker:
        def update(self, offset):
            return [offset, 0, 1, 1]

        def track(self, paths, box):
            return [self.update(index) for index in range(len(paths))], [0.1] * len(paths)

    timer_frame_counts = []
    loop = TrackingLoop(["1.png", "2.png", "3.png"], Box(0, 0, 1, 1), timer_frame_counts.append)
    assert loop.run_tracker(LoopingTracker()).boxes[:, 0].tolist() == [0, 1, 2]
    assert timer_frame_counts == [3, 1, 1, 1]


def test_modules_with_equal_names_do_not_share_a_process(tmp_path, dataset):
    trackers = []
    for step in (0, 1):
        source = STUBS.read_text().replace("step=0", f"step={step}")
        trackers.append(f"{write_lines(tmp_path / f'v{step}/net.py', [source])}:DriftTracker:label=v{step}")
    standings = run_comparison(trackers, dataset, tmp_path / "cache").standings
    assert standings["v1"].overall.overlap == pytest.approx(1)
    assert standings["v0"].overall.overlap < 0.9
    assert "net" not in sys.modules


def test_worker_with_different_code_returns_a_failure(dataset):
    factory = UserFactory(ObjectReference(STUBS.stem, "DriftTracker", str(STUBS.parent)), {})
    job = EvaluationJob(factory, "outdated", sorted(dataset.glob("short/img/*")), Box(4, 8, 12, 10))
    with open_runner(jobs=1) as runner:
        [(_, outcome)] = runner.run_jobs({"key": job}, 60)
    assert "different code" in outcome.reason


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_signal_leaves_no_process_and_the_next_command_resumes(tmp_path, dataset, signal_name):
    log_path, output_directory = write_lines(tmp_path / "log", []), tmp_path / "out"
    log_path.with_suffix(".hang").touch()
    tracker = f"{STUBS}:LoggingTracker:log={log_path}"
    program = (
        "import signal; from sabof_vot.cli.main import main;"
        "signal.signal(signal.SIGINT, signal.default_int_handler); main()"  # a background job ignores SIGINT
    )
    arguments = ["compare", dataset, "--trackers", tracker, "--out", output_directory, "--jobs", "1"]
    with subprocess.Popen([sys.executable, "-c", program, *arguments]) as command:
        wait_until(lambda: len(log_path.read_text().split()) == 3 and any(output_directory.glob("*/*.npz")))
        descendants = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(getattr(signal, signal_name))
    assert set(map(int, log_path.read_text().split())) <= {process.pid for process in descendants}
    assert wait_until(lambda: not any(map(is_running, descendants)), timeout=30)
    if signal_name == "SIGKILL":
        log_path.with_suffix(".hang").unlink()
        log_path.write_text("")
        assert run_command(dataset, tracker, output_directory) == 0
        assert len(log_path.read_text().split()) == 1


def test_dask_cluster_gives_the_local_scores_and_survives_a_crash(tmp_path, dataset):
    distributed = pytest.importorskip("distributed")
    trackers = [f"{STUBS}:JitterTracker", create_faulty_entry("segfault", "update")]
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        standings = run_comparison(
            trackers, dataset, tmp_path / "a", scheduler=cluster.scheduler_address
        ).standings
    expected = run_comparison(trackers[:1], dataset, tmp_path / "b").standings["JitterTracker"]
    assert standings["JitterTracker"].overall.overlap == expected.overall.overlap
    assert standings["JitterTracker"].failures == {}
    assert list(standings["update"].failures) == [LONG_RUN]
