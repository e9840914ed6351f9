"""The TraX server, with the toolkit's own client."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from vot.dataset import load_sequence
from vot.region import Mask, Polygon, Rectangle
from vot.tracker import ObjectStatus, Registry, TrackerException
from workspace_helpers import get_box

import sabof_vot
from sabof_vot.clips.frames import read_frame
from sabof_vot.vot.registry import add_preset_entries

BOX = (136, 92, 48, 56)


@contextmanager
def start_server(directory, options=""):
    registry_text = add_preset_entries().replace("_options =", f"_options = {options}")
    (directory / "trackers.ini").write_text(registry_text)
    with Registry([str(directory)])["ivt"].runtime() as runtime:
        yield runtime


def create_object_statuses(*regions):
    return [ObjectStatus(region, {}) for region in regions]


def track_one_frame(sequence, start_index, box, **options):
    """Return the Python interface's estimate for the frame after `start_index`."""
    tracker = sabof_vot.create("ivt", **options)
    tracker.init(read_frame(Path(sequence.frame(start_index).filename())), box)
    return tracker.update(read_frame(Path(sequence.frame(start_index + 1).filename())))


@pytest.fixture(scope="module")
def sequence(vot_dataset):
    return load_sequence(str(vot_dataset / "walk"))


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    """One process for many initializations, as in a real run."""
    with start_server(tmp_path_factory.mktemp("it's a directory")) as shared_runtime:
        yield shared_runtime


@pytest.mark.parametrize(
    "region",
    [
        Rectangle(*BOX),
        Polygon([(160, 92), (184, 120), (160, 148), (136, 120)]),
        Mask(np.pad(np.ones((56, 48), np.uint8), 3), (133, 89)),
    ],
)
def test_server_initializes_on_the_enclosing_box_of_any_region(runtime, sequence, region):
    (first_status,), _ = runtime.initialize(sequence.frame(0), create_object_statuses(region))
    (second_status,), _ = runtime.update(sequence.frame(1))
    expected = track_one_frame(sequence, 0, BOX)
    assert get_box(first_status.region) == BOX
    assert get_box(second_status.region) == pytest.approx(expected.box, abs=1e-3)
    assert float(second_status.properties["confidence"]) == pytest.approx(expected.confidence)


@pytest.mark.parametrize(
    "region", [Mask(np.zeros((9, 9), np.uint8), (5, 5)), Rectangle(0, 0, 0, 0), Rectangle(900, 0, 20, 20)]
)
def test_server_reports_absence_after_an_empty_region_and_tracks_other_objects(runtime, sequence, region):
    runtime.initialize(sequence.frame(0), create_object_statuses(region, Rectangle(*BOX)))
    (absent_status, visible_status), _ = runtime.update(sequence.frame(1))
    assert get_box(absent_status.region) == (0, 0, 0, 0)
    assert float(absent_status.properties["confidence"]) == 0
    assert get_box(visible_status.region) == pytest.approx(track_one_frame(sequence, 0, BOX).box, abs=1e-3)


def test_server_tracks_an_object_that_is_added_later(runtime, sequence):
    second_box = (180, 150, 40, 40)
    runtime.initialize(sequence.frame(4), create_object_statuses(Rectangle(*BOX)))
    (first_status, _), _ = runtime.update(sequence.frame(5), create_object_statuses(Rectangle(*second_box)))
    (_, second_status), _ = runtime.update(sequence.frame(6))
    assert get_box(first_status.region) == pytest.approx(track_one_frame(sequence, 4, BOX).box, abs=1e-3)
    assert get_box(second_status.region) == pytest.approx(
        track_one_frame(sequence, 5, second_box).box, abs=1e-3
    )


def test_server_applies_options_despite_library_output(tmp_path, sequence):
    (tmp_path / "sitecustomize.py").write_text(  # the toolkit puts the ini's directory on PYTHONPATH
        "import os, sys\n"
        "def write_output(event, arguments):\n"
        "    if event == 'open' and any(word in str(arguments[0]) for word in ('.jpg', 'numba')):\n"
        "        os.write(1, b'no newline'), os.write(2, b'caf\\xc3\\xa9')\n"
        "sys.addaudithook(write_output)\n"
    )
    with start_server(tmp_path, options="seed = 7,") as runtime:
        runtime.initialize(sequence.frame(0), create_object_statuses(Rectangle(*BOX)))
        (status,), _ = runtime.update(sequence.frame(1))
    assert get_box(status.region) == pytest.approx(track_one_frame(sequence, 0, BOX, seed=7).box, abs=1e-3)
    assert get_box(status.region) != pytest.approx(track_one_frame(sequence, 0, BOX).box, abs=1e-3)


def test_server_reports_an_unknown_option(tmp_path, sequence):
    with start_server(tmp_path, options="sed=1") as runtime, pytest.raises(TrackerException) as error_info:
        runtime.initialize(sequence.frame(0), create_object_statuses(Rectangle(*BOX)))
    assert "unknown option 'sed'" in str(error_info.value)
    assert "Traceback" in error_info.value.log


def test_server_names_a_corrupt_frame_and_clears_the_analysis_cache(tmp_path, vot_dataset):
    (tmp_path / "config.yaml").write_text("stack: vots2023\n")
    (tmp_path / "cache/analysis/stale").mkdir(parents=True)
    directory = shutil.copytree(vot_dataset / "walk", tmp_path / "walk")
    frame_path = directory / "color" / "00000002.jpg"
    frame_path.write_bytes(frame_path.read_bytes()[:900])
    sequence = load_sequence(str(directory))
    with start_server(tmp_path) as runtime, pytest.raises(TrackerException, match=r"00000002\.jpg"):
        runtime.initialize(sequence.frame(0), create_object_statuses(Rectangle(*BOX)))
        runtime.update(sequence.frame(1))
    assert not (tmp_path / "cache/analysis/stale").exists()
