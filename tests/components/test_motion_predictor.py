import numpy as np
import pytest
from tracker_runs import run_entry

from sabof_vot.components.motion_predictor import MotionConfig, MotionPredictor
from sabof_vot.demo.scenes import Scene


def test_prediction_extrapolates_damped_velocities():
    config = MotionConfig(
        position_gain=0.5, position_rate=0.5, scale_gain=0.5, scale_rate=1, scale_dead_zone=np.log(2)
    )
    predictor = MotionPredictor(config, np.array([10.0, 20, 10, 20, 0, 0]))
    predictor.update(np.array([18.0, 16, 80, 160, 0.1, 0]))
    assert predictor.predict_pose() == pytest.approx([20, 15, 160, 320, 0.1, 0])


def test_sabof_and_aif_follow_fivefold_zoom_in_sixty_frames():
    scene = Scene(length=61, zoom=5, target_size=(30, 35))
    frames = list(scene.frames())
    for name in ("sabof", "aif"):
        overlaps = run_entry(name, frames, scene.boxes[0]).compute_overlaps(scene.boxes)
        assert overlaps.min() > 0.55
        assert overlaps[-1] > 0.65
