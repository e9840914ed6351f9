import numpy as np
import pytest
from random_arrays import generate_noise

from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import Box
from sabof_vot.trackers.fusion.foreground_model import (
    Cue,
    ForegroundConfig,
    ForegroundModel,
    compute_cell_weights,
)

CONFIG = ForegroundConfig()
REGION, BOX = CropRegion(40.0, 40.0, 2.0, 2.0, 0.0, 40, 40), Box(30, 26, 20, 28)
CELL_WEIGHTS = compute_cell_weights(CONFIG, REGION, BOX)


def generate_cues(*informative_cues):
    cues = 0.4 + 0.15 * generate_noise(len(Cue), 40, 40)
    cues[list(informative_cues), 13:27, 15:25] += 0.3
    return cues


def test_cell_weights_are_normalized_disjoint_and_centered_on_box():
    foreground, background = compute_cell_weights(CONFIG, REGION, BOX._replace(x=36))
    assert (foreground.sum(), background.sum()) == pytest.approx((1, 1), abs=1e-4)
    assert (foreground * background).sum() < 1e-6
    assert foreground.sum(axis=0) @ np.arange(40) == pytest.approx(22.5, abs=0.01)


@pytest.mark.parametrize("cue_count", [3, 4])
def test_probability_matches_fisher_discriminant(cue_count):
    cues = generate_cues(Cue.COLOR, Cue.CO_MOTION)
    cues[Cue.CO_MOTION] += 0.5 * cues[Cue.TEXTURE]
    samples, weights = cues[:cue_count].reshape(cue_count, -1), CELL_WEIGHTS.reshape(2, -1)
    foreground_mean, background_mean = weights @ samples.T
    covariance = sum(np.cov(samples, aweights=row, bias=True) for row in weights) / 2
    difference = foreground_mean - background_mean
    direction = np.linalg.solve(covariance + CONFIG.ridge * np.eye(cue_count), difference)
    log_odds = CONFIG.sharpness * (samples.T - background_mean - CONFIG.threshold * difference) @ direction
    probability = ForegroundModel(CONFIG, cues, CELL_WEIGHTS).compute_probability(
        cues, has_co_motion=cue_count == 4
    )
    np.testing.assert_allclose(probability.ravel(), 0.5 + log_odds / np.hypot(4, 2 * log_odds), atol=1e-3)


def test_weights_follow_informative_cue():
    model = ForegroundModel(CONFIG, generate_cues(Cue.COLOR), CELL_WEIGHTS)
    assert model.motion_reliability == CONFIG.initial_motion
    for _ in range(100):
        model.update(generate_cues(Cue.MOTION), CELL_WEIGHTS)
    weights = model.get_cue_weights()
    assert weights["motion"] > 5 * abs(weights["color"])
    assert model.motion_reliability > 0.2
