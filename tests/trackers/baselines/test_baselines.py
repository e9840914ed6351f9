"""OpenCV's and dlib's trackers. One whose library or weights are missing is skipped."""

import sys

import cv2
import numpy as np
import pytest
from got10k.utils.metrics import rect_iou

from sabof_vot.demo.scenes import Scene
from sabof_vot.trackers.baselines.base import MissingBaselineError
from sabof_vot.trackers.presets import BASELINES
from sabof_vot.trackers.registry import create_tracker

SCENE = Scene(length=10, frame_size=(160, 120), target_size=(40, 40), speed_px=2)


@pytest.fixture(params=BASELINES)
def baseline(request):
    try:
        return create_tracker(request.param)
    except MissingBaselineError as error:
        pytest.skip(str(error))


def run_tracker(tracker, box):
    tracker.init(SCENE.frame(0), box)
    return [tracker.update(SCENE.frame(index)) for index in range(1, SCENE.length)]


def test_baseline_tracks_target_reproducibly(baseline):
    estimates = run_tracker(baseline, SCENE.boxes[0])
    assert rect_iou(np.array(estimates[-1].box), SCENE.boxes[-1]) > 0.6
    assert run_tracker(baseline, SCENE.boxes[0]) == estimates


@pytest.mark.parametrize(
    "box", [(50, 50, 1, 1), (0, 50, 160, 6), (50, 10, 2, 100), (0, 0, 160, 120), (159.5, 50, 30, 30)]
)
def test_extreme_boxes_give_valid_estimates(baseline, box):
    boxes = np.array([estimate.box for estimate in run_tracker(baseline, box)])
    assert np.isfinite(boxes).all()
    assert (boxes[:, 2:] > 0).all()


@pytest.mark.parametrize("name", ["csrt", "kcf"])
def test_baseline_matches_opencv_and_keeps_last_box_on_failure(name):
    if not hasattr(cv2, "legacy"):
        pytest.skip("needs OpenCV's contrib build")
    tracker, opencv_tracker = create_tracker(name), getattr(cv2, f"Tracker{name.upper()}_create")()
    first_frame, *other_frames = [*SCENE.frames(), np.zeros((120, 160, 3), np.uint8)]
    last_box = (60, 40, 40, 40)
    tracker.init(first_frame, last_box)
    opencv_tracker.init(first_frame[..., ::-1].copy(), last_box)
    for frame in other_frames:
        is_found, box = opencv_tracker.update(frame[..., ::-1].copy())
        last_box = box if is_found else last_box
        estimate = tracker.update(frame)
        assert (estimate.box, estimate.lost) == (last_box, not is_found)
    assert estimate.lost


def test_missing_library_error_gives_install_command(monkeypatch):
    monkeypatch.delattr(cv2, "TrackerCSRT_create", raising=False)
    monkeypatch.setitem(sys.modules, "dlib", None)
    for name, package in [("csrt", "opencv-contrib-python"), ("dlib", "dlib-bin")]:
        with pytest.raises(MissingBaselineError, match=f"pip install .*{package}"):
            create_tracker(name)
