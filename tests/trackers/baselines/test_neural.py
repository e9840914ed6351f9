"""The wrappers of OpenCV's neural trackers, on generated networks."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from onnx_models import write_nano_models, write_vit_model

from sabof_vot.storage.tracker_fingerprint import compute_tracker_fingerprint
from sabof_vot.trackers.registry import create_tracker

BOX = (40, 40, 20, 20)


@pytest.fixture(params=["nano", "vit"])
def name(request):
    return request.param


@pytest.fixture
def options(name, tmp_path):
    return {"nano": write_nano_models, "vit": write_vit_model}[name](tmp_path)


def create_frame(index):
    frame = np.zeros((100, 160, 3), np.uint8)
    frame[40:60, 40 + 4 * index : 60 + 4 * index] = (250, 200, 180)
    return frame


def test_wrapper_returns_the_boxes_and_scores_of_opencv(name, options):
    parameters = getattr(cv2, f"Tracker{name.capitalize()}_Params")()
    for key, path in options.items():
        setattr(parameters, key, path)
    opencv_tracker = getattr(cv2, f"Tracker{name.capitalize()}_create")(parameters)
    opencv_tracker.init(create_frame(0)[..., ::-1].copy(), BOX)
    tracker = create_tracker(name, **options)
    tracker.init(create_frame(0), BOX)
    for frame in map(create_frame, range(1, 12)):
        _, expected_box = opencv_tracker.update(frame[..., ::-1].copy())
        estimate = tracker.update(frame)
        assert estimate.box == pytest.approx(expected_box)
        assert estimate.confidence == pytest.approx(opencv_tracker.getTrackingScore())
    assert estimate.box.x == pytest.approx(84, abs=10)


def test_missing_weights_error_gives_the_download_url(name):
    with pytest.raises(ValueError, match=rf"is not set: download them from https://\S+ and pass {name}:"):
        create_tracker(name)


def test_missing_file_error_gives_its_path(name, options):
    with pytest.raises(ValueError, match=r"there is no file \S*missing\.onnx"):
        create_tracker(name, **dict.fromkeys(options, "missing.onnx"))


def test_invalid_onnx_file_is_rejected(name, options):
    Path(min(options.values())).write_text("<html>")
    with pytest.raises(ValueError, match="OpenCV cannot run"):
        create_tracker(name, **options)


def test_swapped_networks_are_rejected(tmp_path):
    options = write_nano_models(tmp_path)
    with pytest.raises(ValueError, match="OpenCV cannot run"):
        create_tracker("nano", backbone=options["neckhead"], neckhead=options["backbone"])


def test_fingerprint_changes_with_the_weights(name, options):
    tracker = create_tracker(name, **options)
    fingerprint = compute_tracker_fingerprint(tracker, "sabof_vot.trackers.session")
    Path(min(options.values())).write_text("other weights")
    assert compute_tracker_fingerprint(tracker, "sabof_vot.trackers.session") != fingerprint
