"""Fusion on frames without information, and across abrupt changes."""

import numpy as np
import pytest
import skimage.data
from got10k.utils.metrics import rect_iou

import sabof_vot
from sabof_vot.demo.scenes import Scene

SCENE = Scene(length=30)
parametrize_presets = pytest.mark.parametrize("name", ["fusion", "fusion-fast"])


def run_tracker(name, frames, box, **options):
    tracker = sabof_vot.create(name, **options)
    tracker.init(frames[0], box)
    return [tracker.update(frame) for frame in frames[1:]]


@parametrize_presets
@pytest.mark.parametrize("level", [0, 200])
def test_box_stays_and_is_lost_on_uniform_frames(name, level):
    estimates = run_tracker(name, [np.full((100, 640, 3), level, np.uint8)] * 30, (5, 5, 500, 10))
    assert estimates[-1].box == pytest.approx((5, 5, 500, 10))
    assert all(estimate.lost and estimate.confidence < 0.3 for estimate in estimates)


@pytest.mark.parametrize(("name", "frame_count"), [("fusion", 5000), ("fusion-fast", 500)])
def test_box_does_not_drift_on_still_frames(name, frame_count):
    box = SCENE.boxes[:1]
    estimate = run_tracker(name, [SCENE.frame(0)] * frame_count, box[0])[-1]
    assert rect_iou(np.array([estimate.box]), box)[0] > 0.95
    assert not estimate.lost


@parametrize_presets
@pytest.mark.parametrize("photo_name", ["rocket", "immunohistochemistry"])
def test_target_is_lost_after_scene_cut(name, photo_name):
    other_scene = getattr(skimage.data, photo_name)()[150:390, 150:470]
    estimates = run_tracker(name, [*SCENE.frames(), *[other_scene] * 45], SCENE.boxes[0])
    assert all(estimate.lost and estimate.confidence < 0.5 for estimate in estimates[-40:])


def test_rejected_redetection_does_not_move_box():
    """The target returns at a distance and partly covered, so that its peak is below `lost_below`."""
    background = np.repeat(skimage.data.gravel()[:240, :320, None] // 4 + 90, 3, axis=2)
    face = skimage.data.astronaut()[70:190:3, 165:285:3]
    before, after = background.copy(), background.copy()
    before[100:140, 60:100], after[100:140, 200:232] = face, face[:, :32]
    frames = [before] * 40 + [after] * 8
    accepted = run_tracker("fusion", frames, (60, 100, 40, 40))[-1]
    rejected = run_tracker("fusion", frames, (60, 100, 40, 40), lost_below=0.99)[-1]
    assert accepted.box.x == pytest.approx(200, abs=5)
    assert rejected.lost
    assert rejected.box.x < 120


def test_target_that_returns_elsewhere_stays_lost_without_redetection():
    scene = Scene(length=85, absence="hidden", frame_size=(640, 480), target_size=(40, 48))
    frames = list(scene.frames())
    assert not run_tracker("fusion-fast", frames, scene.boxes[0])[-1].lost
    assert run_tracker("fusion-fast", frames, scene.boxes[0], redetect=False)[-1].lost


def test_diagnostics_peak_on_target():
    tracker = sabof_vot.create("fusion")
    tracker.init(SCENE.frame(0), SCENE.boxes[0])
    x, y, w, h = tracker.update(SCENE.frame(1)).box
    diagnostics = tracker.get_diagnostics()
    row, column = divmod(diagnostics["response_map"].argmax(), 32)
    peak = diagnostics["search_region"].map_to_frame(2 * column - 31, 2 * row - 31)
    assert peak == pytest.approx((x + w / 2, y + h / 2), abs=4)
    for name in ("likelihood_map", "foreground_map"):
        assert diagnostics[name][28:36, 28:36].mean() > diagnostics[name].mean() + 0.2
