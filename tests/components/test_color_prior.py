import numpy as np
import pytest

from sabof_vot.components.color_prior import ColorPrior, ColorPriorConfig
from sabof_vot.core.crop_region import CropRegion

REGION, POSE = CropRegion(40.0, 40.0, 1.0, 1.0, 0.0, 80, 80), np.array([40.0, 40, 32, 32, 0, 0])
INNER_POSE = np.array([40.0, 40, 16, 16, 0, 0])


def draw_square(color):
    rgb = np.full((80, 80, 3), (0, 0, 200), np.uint8)
    rgb[24:56, 24:56] = color
    return rgb


def test_score_is_area_weighted_sum_of_likelihoods_above_threshold():
    rgb = draw_square((200, 0, 0))
    prior = ColorPrior(ColorPriorConfig(weight=2, threshold=0.5), rgb, REGION, POSE)
    poses = np.array([INNER_POSE, [10, 40, 8, 16, 0, 0]])
    expected = [2 * 0.5 / 4, 2 * -0.5 / 8]
    assert prior.build_score_function(rgb, REGION, POSE)(poses) == pytest.approx(expected, abs=1e-3)


def test_update_learns_new_target_color_unless_gain_is_zero():
    prior = ColorPrior(ColorPriorConfig(weight=2, threshold=0.5), draw_square((200, 0, 0)), REGION, POSE)
    rgb = draw_square((0, 200, 0))
    for gain, expected_score in [(0, 0), (1, 0.25)]:
        prior.update(rgb, REGION, POSE, gain)
        [score] = prior.build_score_function(rgb, REGION, POSE)(INNER_POSE[None])
        assert score == pytest.approx(expected_score, abs=1e-3)
