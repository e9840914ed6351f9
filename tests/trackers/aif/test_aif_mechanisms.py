"""Each mechanism of the AIF paper has its effect in the tracker, and has none when it is disabled."""

import cv2
import numpy as np
import pytest
from tracker_runs import run_entry

from sabof_vot.demo.scenes import Scene

SCENE = Scene(length=23, speed_px=1)
FRAMES, BOX = list(SCENE.frames()), SCENE.boxes[0]
CORRUPTIONS = {
    "color": lambda rgb: (rgb * (0.5, 0.7, 1.0)).astype(np.uint8),
    "hog": lambda rgb: cv2.blur(rgb, (11, 1)),
}


@pytest.mark.parametrize("feature", CORRUPTIONS)
def test_corrupted_feature_loses_weight_within_ten_frames(feature):
    frames = FRAMES[:13] + [CORRUPTIONS[feature](frame) for frame in FRAMES[13:]]

    def compute_weight_ratio(entry):
        weights = run_entry(entry, frames, BOX).get_series("feature_weights")
        return weights[-1][feature] / weights[11][feature]

    assert compute_weight_ratio("aif") < 0.85
    assert compute_weight_ratio("ssc") == 1


def test_weights_change_estimates():
    frames = FRAMES[:3] + [CORRUPTIONS["color"](frame) for frame in FRAMES[3:8]]
    assert run_entry("aif", frames, BOX).estimates[-1] != run_entry("ssc", frames, BOX).estimates[-1]


def test_paper_invariance_varies_for_every_feature():
    weights = run_entry("aif-paper:start_frames=3:particles=50", FRAMES[:8], BOX).get_series(
        "feature_weights"
    )
    assert list(weights[-1]) == ["hog", "lbp", "haar", "color"]
    assert len(set(weights[-1].values())) >= 3


def test_ipca_update_learns_recurring_color_change():
    frames = [CORRUPTIONS["color"](frame) if index % 2 else frame for index, frame in enumerate(FRAMES)]

    def compute_eigenvalue_gain(entry):
        eigenvalues = run_entry(entry, frames, BOX).get_series("eigenvalues")
        return eigenvalues[-1]["color"].sum() - eigenvalues[0]["color"].sum()

    assert compute_eigenvalue_gain("aif:caution=0:learning_rate=0.2") > 0.01
    assert compute_eigenvalue_gain("aif:caution=0:learning_rate=0") == 0


@pytest.mark.parametrize("name", ["aif", "aif-paper"])
def test_learning_rate_of_equation_10_falls_without_target(name):
    noise = np.random.default_rng(0).integers(0, 256, FRAMES[0].shape, np.uint8)
    frames, entry = [FRAMES[0], FRAMES[0], noise], f"{name}:shift=0:learning_rate=0.1:caution=0"
    on_target, on_noise = run_entry(entry, frames, BOX).get_series("learning_rate")
    assert on_target == pytest.approx(0.1, abs=1e-3)  # every particle equals the template
    assert on_noise < 0.07
    assert run_entry(f"{entry}:confident_rate=false", frames, BOX).get_series("learning_rate") == [0.1, 0.1]


def test_particle_filter_keeps_hypotheses_on_two_copies_of_target():
    rng = np.random.default_rng(0)
    background = rng.integers(110, 130, (120, 160, 3), np.uint8)
    target = rng.integers(0, 256, (6, 6, 3), np.uint8).repeat(5, 0).repeat(5, 1)
    first, second = background.copy(), background.copy()
    first[45:75, 65:95] = second[45:75, 50:80] = second[45:75, 80:110] = target

    def compute_minor_mode_weight(entry):
        diagnostics = run_entry(entry, [first, second], (65, 45, 30, 30)).diagnostics[0]
        distances = np.linalg.norm(diagnostics["particles"][:, None, :2] - [(65, 60), (95, 60)], axis=2)
        return (diagnostics["particle_weights"] @ (distances < 8)).min()

    assert compute_minor_mode_weight("aif") > 0.2
    assert compute_minor_mode_weight("aif:effective_size=1") < 0.05
