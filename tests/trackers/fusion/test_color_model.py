import numpy as np
import pytest

from sabof_vot.trackers.fusion.color_model import ColorConfig, ColorModel

RED, GREEN, BLUE = (130, 190, 170), (130, 70, 170), (90, 150, 60)  # in Lab
IS_TARGET = np.pad(np.ones((4, 4), bool), 4)
CELL_WEIGHTS = np.array([IS_TARGET / 16, ~IS_TARGET / 128], np.float32)


def draw_lab_image(target_color, background_color):
    is_target = IS_TARGET.repeat(2, 0).repeat(2, 1)[..., None]
    return np.where(is_target, target_color, background_color).astype(np.uint8)


def get_likelihood(model, color):
    return model.compute_likelihood(model.quantize_colors(np.array([[color]], np.uint8))).item()


def test_likelihood_separates_target_background_and_unseen_colors():
    model = ColorModel(ColorConfig(), draw_lab_image(RED, GREEN), CELL_WEIGHTS)
    likelihoods = [get_likelihood(model, color) for color in (RED, GREEN, BLUE)]
    assert likelihoods == pytest.approx([1, 0, ColorConfig().unseen_likelihood], abs=0.05)


@pytest.mark.parametrize(("smoothing", "expected"), [(0, 0.25), (0.1, 1)])
def test_smoothing_extends_target_color_to_neighboring_bin(smoothing, expected):
    config = ColorConfig(smoothing=smoothing, unseen_likelihood=0.25)
    model = ColorModel(config, draw_lab_image(RED, GREEN), CELL_WEIGHTS)
    assert get_likelihood(model, (RED[0] + 16, *RED[1:])) == pytest.approx(expected, abs=0.03)


def test_update_learns_new_target_color_and_lowers_similarity():
    model = ColorModel(ColorConfig(), draw_lab_image(RED, GREEN), CELL_WEIGHTS)
    model.update(model.quantize_colors(draw_lab_image(BLUE, GREEN)), CELL_WEIGHTS)
    assert get_likelihood(model, BLUE) > 0.9
    assert model.initial_similarity == 0
