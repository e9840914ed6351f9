import inspect
import sys
from pathlib import Path

import got10k.trackers
import numpy as np
import pytest
from PIL import Image

import sabof_vot
from sabof_vot.core.tracker import Tracker
from sabof_vot.demo.scenes import Scene
from sabof_vot.got10k import NamedTracker, TrackerAIF, TrackerFusion, TrackerIVT, TrackerSABoF
from sabof_vot.storage import tracker_fingerprint

PACKAGE_DIRECTORY = Path(sabof_vot.__file__).parent


@pytest.mark.parametrize(
    ("adapter_class", "name"),
    [(TrackerSABoF, "sabof"), (TrackerAIF, "aif"), (TrackerFusion, "fusion"), (TrackerIVT, "ivt")],
)
def test_update_equals_the_python_api_and_returns_new_arrays(adapter_class, name):
    scene = Scene(length=3)
    adapter, tracker, box = adapter_class(), sabof_vot.create(name), scene.boxes[0].copy()
    assert isinstance(adapter, got10k.trackers.Tracker)
    adapter.init(Image.fromarray(scene.frame(0)), box)
    tracker.init(scene.frame(0), box)
    box[:] = 0
    boxes = [adapter.update(Image.fromarray(scene.frame(index))) for index in (1, 2)]
    np.testing.assert_array_equal(boxes, [tracker.update(scene.frame(index)).box for index in (1, 2)])


def test_update_before_init_raises():
    with pytest.raises(ValueError, match="call init"):
        TrackerIVT().update(Scene().frame(0))


def test_update_returns_zeros_after_init_with_an_empty_box():
    tracker, frame = TrackerIVT(), Scene().frame(0)
    tracker.init(frame, np.zeros(4))
    assert tracker.update(frame).tolist() == [0, 0, 0, 0]
    assert tracker.estimate.confidence == 0


def test_name_lists_only_changed_options():
    assert TrackerIVT().name == TrackerIVT(seed=0).name == NamedTracker("ivt").name
    assert TrackerIVT(seed=3).name.startswith("ivt_seed=3_")


def test_is_deterministic_is_false_without_a_seed():
    assert TrackerIVT().is_deterministic
    assert not TrackerIVT(seed=None).is_deterministic


@pytest.fixture
def get_name_after_edit(monkeypatch):
    """Return a function that gives the name of `ivt` as if a line had been appended to some source files."""
    read_bytes = Path.read_bytes

    def get_name(edited_paths):
        def read_edited_bytes(path):
            return read_bytes(path) + (b"\nEDITED = True\n" if path in edited_paths else b"")

        with monkeypatch.context() as patch:
            patch.setattr(Path, "read_bytes", read_edited_bytes)
            patch.setattr(Tracker, "warm_up", lambda _: None)
            tracker_fingerprint._compute_package_code_fingerprint.cache_clear()
            return TrackerIVT().name

    yield get_name
    tracker_fingerprint._compute_package_code_fingerprint.cache_clear()


def test_name_changes_with_each_source_file_that_tracking_executes(get_name_after_edit, otb_dataset):
    tracker, box, executed_paths = TrackerIVT(), Scene().boxes[0], set()
    sys.setprofile(lambda frame, *_: executed_paths.add(frame.f_code.co_filename))
    try:
        tracker.track(sorted(otb_dataset.glob("walk/img/*"))[:7], box)
    finally:
        sys.setprofile(None)
    package_paths = [path for path in map(Path, executed_paths) if path.is_relative_to(PACKAGE_DIRECTORY)]
    assert Path(inspect.getfile(type(tracker.tracker))) in package_paths
    assert [path for path in package_paths if get_name_after_edit({path}) == tracker.name] == []


def test_name_is_independent_of_other_trackers_and_interfaces(get_name_after_edit):
    patterns = [
        "trackers/fusion/*",
        "trackers/aif/*",
        "trackers/baselines/*",
        "leaderboard/*",
        "vot/*",
        "video/*",
    ]
    patterns += ["cli/*", "clips/layouts.py", "clips/annotations.py", "got10k/experiments.py"]
    matches = [set(PACKAGE_DIRECTORY.glob(pattern)) for pattern in patterns]
    assert all(matches)
    assert get_name_after_edit(set().union(*matches)) == get_name_after_edit(set())
