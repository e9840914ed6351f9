import cv2
import numpy as np
import pytest
from random_arrays import generate_noise

from sabof_vot.core.crop_region import CropRegion
from sabof_vot.trackers.fusion.frame_difference import FrameDifferenceConfig, FrameDifferenceCue

REGION = CropRegion(100.0, 80.0, 2.0, 2.0, 0.0, 80, 80)
BACKGROUND = 128 + 150 * cv2.GaussianBlur(generate_noise(200, 200), (0, 0), 1.5)
BEFORE, AFTER = BACKGROUND[60:140, 60:140].copy(), BACKGROUND[64:144, 54:134].copy()
BEFORE[32:48, 32:48] = AFTER[32:48, 32:48] = BACKGROUND[:16, :16]
MOTION_CUE = FrameDifferenceCue(FrameDifferenceConfig(), BEFORE, REGION, (8.0, 8.0))


@pytest.mark.parametrize("region_shift", [0, 6])
def test_motion_map_marks_target_and_not_panning_background(region_shift):
    difference, _ = MOTION_CUE.compute_difference(AFTER, REGION._replace(x=100.0 + region_shift))
    motion = MOTION_CUE.compute_motion(difference)
    assert motion[36:46, 34:44].mean() > 0.5
    assert motion[8:24, 12:68].mean() < 0.2


def test_compute_difference_returns_camera_shift_in_cells():
    assert MOTION_CUE.compute_difference(AFTER, REGION)[1] == pytest.approx((3, -2), abs=0.1)


def test_co_motion_is_positive_on_target_and_negative_on_background():
    difference, _ = MOTION_CUE.compute_difference(AFTER, REGION)
    co_motion = MOTION_CUE.compute_co_motion(AFTER, REGION, difference, np.zeros(2))
    assert co_motion[34:46, 34:46].mean() > 0.6
    assert co_motion[8:24, 12:68].mean() < -0.6
