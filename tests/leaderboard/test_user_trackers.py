"""Classes, instances and plugins in a `Comparison`."""

import logging
import subprocess
import sys
import threading

import numpy as np
import pytest
from comparison_helpers import STUBS, read_csv_rows, write_clip, write_lines
from stub_trackers import DriftTracker
from user_trackers import RandomWalk, StepTracker

import sabof_vot
from sabof_vot.cli.main import main
from sabof_vot.clips.frames import read_frame
from sabof_vot.clips.layouts import find_clips
from sabof_vot.leaderboard.comparison import Comparison
from sabof_vot.leaderboard.tracker_specs import parse_tracker_specs


@pytest.fixture
def clips(tmp_path):
    write_clip(tmp_path / "clip")
    return find_clips(tmp_path / "clip")


def run_comparison(trackers, clips, **options):
    comparison = Comparison(trackers, clips, **options)
    comparison.run(clips[0].directory.with_name("cache"), jobs=1)
    return comparison


def get_boxes(comparison, label, repetition=0):
    [(_, trajectory)] = comparison.trajectories(label, comparison.clips[0], repetition)
    return trajectory.boxes


def run_python_interface(clip, entry):
    tracker = sabof_vot.create(entry)
    tracker.init(read_frame(clip.frames[0]), clip.boxes[0])
    return [clip.boxes[0], *(tracker.update(read_frame(path)).box for path in clip.frames[1:])]


def test_user_trackers_give_the_boxes_of_the_python_interface(clips, installed_plugin):
    comparison = run_comparison(["large-step:noise=1:label=plugin", RandomWalk], clips, seeds=2)
    for label, repetition, entry in [
        ("plugin", 0, "large-step:noise=1"),
        ("plugin", 1, "large-step:noise=1:seed=1"),
        ("RandomWalk", 0, "random-walk"),
    ]:
        expected = run_python_interface(clips[0], entry)
        np.testing.assert_allclose(get_boxes(comparison, label, repetition), expected, atol=1e-3)


def test_invalid_option_of_a_subclass_is_rejected_without_importing_it(tmp_path, clips):
    path = write_lines(tmp_path / "unimported.py", ["from user_trackers import StepTracker"])
    with pytest.raises(ValueError, match="did you mean 'step'"):
        Comparison([f"{path}:StepTracker:steps=1"], clips)
    assert "unimported" not in sys.modules


def test_instances_run_from_their_current_state(clips):
    drift_tracker = DriftTracker()
    drift_tracker.step = 1
    native_tracker = sabof_vot.create("user_trackers:StepTracker", step=1)
    standings = run_comparison({"got10k": drift_tracker, "native": native_tracker}, clips).standings
    assert [result.overall.overlap for result in standings.values()] == pytest.approx([1, 1])


def test_importable_class_is_cached_like_its_entry():
    assert parse_tracker_specs([StepTracker]) == parse_tracker_specs(["user_trackers.py:StepTracker"])


def test_object_that_cannot_be_pickled_is_rejected(clips):
    with pytest.raises(ValueError, match="cannot send DriftTracker to a worker process"):
        Comparison([DriftTracker(step=threading.Lock())], clips)


def test_redefined_class_in_the_main_module_is_run_with_its_new_code(clips, tmp_path):
    program = """
import sys
from sabof_vot.clips.layouts import find_clips
from sabof_vot.leaderboard.comparison import Comparison
for step in (0, 1):
    class Notebook:
        def init(self, image, box): self.box = box
        def update(self, image):
            self.box[0] += step
            return self.box
    comparison = Comparison([Notebook if step else "__main__:Notebook"], find_clips(sys.argv[1]))
    print(round(comparison.run(sys.argv[2], jobs=1)["Notebook"].overall.overlap, 2))
"""
    command = [sys.executable, "-c", program, clips[0].directory, tmp_path / "cache"]
    assert subprocess.run(command, capture_output=True, text=True).stdout.split() == ["0.58", "1.0"]


def test_run_logs_each_failure(clips, caplog):
    run_comparison([f"{STUBS}:FaultyTracker:fault=exception:label=faulty"], clips)
    message = "faulty failed on clip: at frame 0007.png: RuntimeError: no weights"
    assert (logging.WARNING, message) in [(record.levelno, record.message) for record in caplog.records]


def test_tune_searches_the_constructor_arguments_of_a_got10k_tracker(clips, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    arguments = [clips[0].directory, "--tracker", f"{STUBS}:DriftTracker", "--search", "step=1,3"]
    arguments += ["--protocol", "ope", "--trials", 4, "--jobs", 1, "--out", tmp_path / "out"]
    main(["tune", *map(str, arguments)])
    assert capsys.readouterr().out.splitlines()[-1] == f"{STUBS}:DriftTracker:step=1"
    assert len(read_csv_rows(tmp_path / "out/trials.csv")) == 4
