"""The re-detector's template matching, against OpenCV's."""

import cv2
import numpy as np
import skimage.data

from sabof_vot.trackers.fusion.redetector import match_template

IMAGE = np.ascontiguousarray(skimage.data.astronaut()[:200:4, 100:340:4])
TEMPLATE = IMAGE[20:26, 25:35].astype(np.float32)


def test_scores_equal_opencv_on_textured_windows():
    noisy_image = IMAGE // 2 + np.random.default_rng(0).integers(0, 64, IMAGE.shape, np.uint8)
    expected = cv2.matchTemplate(noisy_image.astype(np.float32), TEMPLATE, cv2.TM_CCOEFF_NORMED)
    np.testing.assert_allclose(match_template(noisy_image, TEMPLATE), expected, atol=2e-3)


def test_uniform_image_or_template_scores_zero():
    np.testing.assert_allclose(match_template(np.full_like(IMAGE, 255), TEMPLATE), 0, atol=1e-3)
    np.testing.assert_allclose(match_template(IMAGE, np.full_like(TEMPLATE, 255)), 0, atol=1e-3)
