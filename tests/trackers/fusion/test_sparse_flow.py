"""Zoom from optical flow, on warped copies of one photo."""

import cv2
import numpy as np
import pytest
import skimage.data

from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import Box
from sabof_vot.trackers.fusion.detection import CueMaps
from sabof_vot.trackers.fusion.sparse_flow import FlowConfig, SparseFlowEstimator

IMAGE = cv2.GaussianBlur(skimage.data.gravel()[:120, :120], (0, 0), 1)
BOX = Box(40, 40, 40, 40)
UNDAMPED_CONFIG = FlowConfig(zoom_gain=1, zoom_rate=1, zoom_dead_zone=0, ridge=1e-4)


def warp_image(scale_x=1.0, scale_y=1.0, dx=0.0):
    transform = np.array([[scale_x, 0, 59.5 * (1 - scale_x) + dx], [0, scale_y, 59.5 * (1 - scale_y)]])
    return cv2.warpAffine(IMAGE, transform, (120, 120))


def estimate_log_zoom(image, detected_dx=0):
    previous_maps, maps = (
        CueMaps(CropRegion(60, 60, 2, 2, 0, 60, 60), None, None, None, None, (0, 0), gray)
        for gray in (IMAGE, image)
    )
    estimator = SparseFlowEstimator(UNDAMPED_CONFIG)
    return estimator.estimate_log_zoom(previous_maps, maps, BOX, np.array([detected_dx, 0]))


@pytest.mark.parametrize("scale", [0.95, 1.0, 1.05])
@pytest.mark.parametrize(("dx", "detected_dx"), [(0, 0), (7, 6)])
def test_zoom_is_recovered(scale, dx, detected_dx):
    assert estimate_log_zoom(warp_image(scale, scale, dx), detected_dx) == pytest.approx(scale - 1, abs=0.008)


def test_stretch_along_one_axis_is_not_a_zoom():
    assert estimate_log_zoom(warp_image(scale_x=0.93)) == pytest.approx(0, abs=0.005)


def test_static_occluder_is_not_a_zoom():
    image = warp_image(dx=3)
    image[:, :50] = IMAGE[:, :50]
    assert estimate_log_zoom(image, detected_dx=3) == pytest.approx(0, abs=0.005)


def test_uniform_frame_gives_finite_zoom():
    assert np.isfinite(estimate_log_zoom(np.zeros_like(IMAGE)))
