"""Combines the per-pixel cues into one foreground probability, by online linear discriminant analysis."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import Array, Box
from sabof_vot.core.jit import jit_compile


class Cue(IntEnum):
    """The first axis of an array of cues."""

    COLOR = 0  # the color likelihood
    TEXTURE = 1  # the gradient magnitude
    MOTION = 2  # the frame difference
    CO_MOTION = 3  # whether a pixel moves with the target; 0 until the target has been located


@dataclass(frozen=True)
class ForegroundConfig(ComponentConfig):
    ring_width: float = option(0.5, "width of the background ring, in target sizes", 0.1, 3)
    texture_floor: float = option(7.1, "gradient magnitude that counts as noise, in gray levels", 0.1, 100)
    learning_rate: float = option(0.063, "update rate of the cues' means and covariance", 0, 1)
    ridge: float = option(0.0064, "variance that is added to each cue", 1e-5, 1)
    sharpness: float = option(0.36, "factor of the log odds", 0.01, 10)
    threshold: float = option(0.54, "decision boundary, from background mean (0) to foreground mean", 0, 1)
    motion_floor: float = option(0.084, "added to the denominator of the motion contrast", 0.001, 1)
    initial_motion: float = option(0.17, "reliability of the motion cue before it has been measured", 0, 1)


class ForegroundModel:
    """Weights each cue by how well it has separated the box from a ring around it.

    Attributes:
        motion_reliability: From 0 to 1: how much more motion the target has had than its background.
    """

    def __init__(self, config: ForegroundConfig, cell_cues: Array, cell_weights: Array) -> None:
        self._config, self._sample_count = config, 0
        self._means = np.zeros((2, len(Cue)))
        self._covariance = np.zeros((len(Cue), len(Cue)))
        self._ridge = config.ridge * np.eye(len(Cue))
        self.update(cell_cues, cell_weights)

    def get_cue_weights(self) -> dict[str, float]:
        """Return the log odds per unit of each cue."""
        return {cue.name.lower(): float(self._weights[1, cue]) for cue in Cue}

    def compute_probability(self, cues: Array, *, has_co_motion: bool) -> Array:
        """Return the foreground probability (H, W) of `cues`, float32 (len(Cue), H, W)."""
        weights = self._weights[int(has_co_motion)]
        probability = np.empty(cues.shape[1:], np.float32)
        _apply_discriminant(cues.reshape(len(Cue), -1), weights, probability.ravel())
        return probability

    def update(self, cell_cues: Array, cell_weights: Array) -> None:
        """Add one frame's cues (len(Cue), cells, cells), and solve for the discriminant."""
        config = self._config
        self._sample_count += 1
        rate = max(config.learning_rate, 1 / self._sample_count)
        _accumulate_moments(
            cell_cues.reshape(len(Cue), -1), cell_weights.reshape(2, -1), rate, self._means, self._covariance
        )
        difference = self._means[0] - self._means[1]
        precision = np.linalg.inv(self._covariance + self._ridge)
        weights = np.empty((2, len(Cue) + 1), np.float32)  # without and with the last cue; then the bias
        weights[1, :-1] = full = precision @ (config.sharpness * difference)
        weights[0, :-1] = full - precision[-1] * (full[-1] / precision[-1, -1])  # the Schur complement
        weights[:, -1] = -weights[:, :-1] @ (self._means[1] + config.threshold * difference)
        self._weights = weights
        foreground, background = self._means[:, Cue.MOTION].tolist()
        prior = config.initial_motion * (1 - config.learning_rate) ** (self._sample_count - 1)
        contrast = (foreground - background) / (foreground + background + config.motion_floor)
        self.motion_reliability: float = max(contrast, prior)


def compute_cell_weights(config: ForegroundConfig, cell_region: CropRegion, box: Box) -> Array:
    """Return the weights (2, cells, cells) of the target in `box` and of its background. Each sums to 1."""
    box_region = CropRegion(box.x + box.w / 2, box.y + box.h / 2, box.w / 2, box.h / 2, 0.0, 1, 1)
    stretch, margin = (box.w / box.h) ** 0.5, 2 * config.ring_width
    weights = np.empty((2, cell_region.rows, cell_region.columns), np.float32)
    _weight_cells(
        weights, cell_region.compute_transform_to(box_region), 1 + margin / stretch, 1 + margin * stretch
    )
    return weights


@jit_compile
def _weight_cells(weights: Array, to_box: Array, ring_end_x: float, ring_end_y: float) -> None:
    """Write `weights`. `to_box` maps cell indices to coordinates in which the box spans -1 to 1."""
    cells = weights.shape[1]
    foreground_total = background_total = 0.0
    for row in range(cells):
        for column in range(cells):
            x = abs(to_box[0, 0] * column + to_box[0, 1] * row + to_box[0, 2])
            y = abs(to_box[1, 0] * column + to_box[1, 1] * row + to_box[1, 2])
            foreground = max(1 - x * x - y * y, 1e-9)
            background = 1.0 if (max(x, y) > 1) & (x < ring_end_x) & (y < ring_end_y) else 1e-9
            weights[0, row, column], weights[1, row, column] = foreground, background
            foreground_total += foreground
            background_total += background
    for row in range(cells):
        for column in range(cells):
            weights[0, row, column] *= np.float32(1 / foreground_total)
            weights[1, row, column] *= np.float32(1 / background_total)


@jit_compile
def _accumulate_moments(cues: Array, weights: Array, rate: float, means: Array, covariance: Array) -> None:
    """Blend both regions' means and their pooled covariance into the moving averages."""
    frame_means = np.empty((2, len(cues)), np.float32)
    for i in range(len(cues)):
        for region in range(2):
            total = np.float32(0)
            for n in range(cues.shape[1]):
                total += weights[region, n] * cues[i, n]
            frame_means[region, i] = total
            means[region, i] += rate * (total - means[region, i])
        for j in range(i + 1):
            total = -frame_means[0, i] * frame_means[0, j] - frame_means[1, i] * frame_means[1, j]
            for n in range(cues.shape[1]):
                total += (weights[0, n] + weights[1, n]) * cues[i, n] * cues[j, n]
            covariance[i, j] = covariance[j, i] = covariance[i, j] + rate * (total / 2 - covariance[i, j])


@jit_compile
def _apply_discriminant(cues: Array, weights: Array, probability: Array) -> None:
    """The algebraic sigmoid has the logistic function's slope at 0, and unlike it can be vectorized."""
    a, b, c, d, bias = weights[0], weights[1], weights[2], weights[3], weights[4]
    for n in range(len(probability)):
        log_odds = a * cues[0, n] + b * cues[1, n] + c * cues[2, n] + d * cues[3, n] + bias
        probability[n] = np.float32(0.5) + log_odds / np.sqrt(
            np.float32(16) + np.float32(4) * log_odds * log_odds
        )
