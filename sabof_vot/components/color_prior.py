"""A score for poses from color histograms of the target and its surroundings, as in Staple.

Unlike a grid of features, it does not change when the target deforms or rotates.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from sabof_vot.components.pose_offsets import PoseFunction
from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import HEIGHT, SIZE, WIDTH, Array, Pose, Poses
from sabof_vot.core.image_ops import RgbImage, convert_to_gray, downsample_2x
from sabof_vot.core.jit import jit_compile, jit_compile_helper
from sabof_vot.features.grid_sampling import apply_box_filter, sample_grids

_STRIDE = 2  # crop pixels per pixel of the likelihood map
_GRID_SIZE = 4  # samples of the smoothed likelihood map along each side of a pose


@dataclass(frozen=True)
class ColorPriorConfig(ComponentConfig):
    weight: float = option(0.28, "weight of the color likelihood in a pose's score; 0 disables it", 0, 10)
    bins: int = option(16, "histogram bins per RGB channel", 2, 32)
    learning_rate: float = option(0.03, "update rate of the histograms", 0, 1)
    inset: float = option(0.18, "fraction of each side that the target's histogram excludes", 0, 0.9)
    threshold: float = option(0.38, "likelihood above which including a pixel raises the score", 0, 1)


class ColorPrior:
    """Sums each pixel's target likelihood minus `threshold` over the area of a pose."""

    def __init__(self, config: ColorPriorConfig, rgb: RgbImage, region: CropRegion, pose: Pose) -> None:
        self._config = config
        self._histograms = np.zeros((2, config.bins**3), np.float32)  # rows: target, background
        self._blend_histograms(rgb, region, pose, 1.0)

    def build_score_function(self, rgb: RgbImage, region: CropRegion, pose: Pose) -> PoseFunction:
        """Return the function from poses near `pose` to their scores. `rgb` holds the pixels of `region`."""
        config = self._config
        if not config.weight:
            return lambda poses: np.zeros(len(poses))
        likelihoods = _back_project(rgb, self._histograms, config.bins) - np.float32(config.threshold)
        width, height = pose[SIZE].tolist()
        cell_size = (
            round(side / _STRIDE / _GRID_SIZE, 1) for side in (width / region.step_x, height / region.step_y)
        )
        smoothed = apply_box_filter(likelihoods, *cell_size)
        scale = config.weight / (width * height * _GRID_SIZE**2)

        def compute_scores(poses: Poses) -> Array:
            sums = sample_grids(smoothed, region, poses, _GRID_SIZE).sum(axis=1)
            return sums * poses[:, WIDTH] * poses[:, HEIGHT] * scale

        return compute_scores

    def compute_edge_maps(self, rgb: RgbImage, region: CropRegion) -> tuple[Array, CropRegion]:
        """Return the input of `EdgeModel`, with the color likelihood as the foreground, and its region."""
        likelihoods = _back_project(rgb, self._histograms, self._config.bins)
        rows, columns = likelihoods.shape
        gray = downsample_2x(convert_to_gray(rgb[: _STRIDE * rows, : _STRIDE * columns]))
        # An odd last row or column is omitted, which moves the center.
        x, y = region.map_to_frame(-(region.columns % _STRIDE) / 2, -(region.rows % _STRIDE) / 2)
        map_region = region.scale_resolution(1 / _STRIDE)._replace(x=x, y=y, columns=columns, rows=rows)
        return cv2.merge([likelihoods, likelihoods, gray.astype(np.float32)]), map_region

    def update(self, rgb: RgbImage, region: CropRegion, pose: Pose, gain: float) -> None:
        """Blend in the histograms at `pose`. `gain` multiplies the learning rate."""
        self._blend_histograms(rgb, region, pose, gain * self._config.learning_rate)

    def _blend_histograms(self, rgb: RgbImage, region: CropRegion, pose: Pose, rate: float) -> None:
        config = self._config
        if config.weight:
            rectangle = region.map_to_crop(pose[None])[0]
            _update_histograms(rgb, rectangle, 1 - config.inset, config.bins, rate, self._histograms)


@jit_compile_helper
def _get_bin_index(rgb: RgbImage, y: int, x: int, bins: int) -> int:
    return int(
        ((rgb[y, x, 0] * bins >> 8) * bins + (rgb[y, x, 1] * bins >> 8)) * bins + (rgb[y, x, 2] * bins >> 8)
    )


@jit_compile
def _back_project(rgb: RgbImage, histograms: Array, bins: int) -> Array:
    """Return the mean likelihood on the diagonal of each 2x2 block. An unseen color has 0.5."""
    table = (histograms[0] + np.float32(1e-5)) / (histograms[0] + histograms[1] + np.float32(2e-5))
    likelihoods = np.empty((rgb.shape[0] // _STRIDE, rgb.shape[1] // _STRIDE), np.float32)
    for row in range(likelihoods.shape[0]):
        for column in range(likelihoods.shape[1]):
            y, x = _STRIDE * row, _STRIDE * column
            total = table[_get_bin_index(rgb, y, x, bins)] + table[_get_bin_index(rgb, y + 1, x + 1, bins)]
            likelihoods[row, column] = total / 2
    return likelihoods


@jit_compile
def _update_histograms(
    rgb: RgbImage, rectangle: Array, inner_fraction: float, bins: int, rate: float, histograms: Array
) -> None:
    """Blend in, at `rate`, the pixels in `inner_fraction` of `rectangle` and those outside `rectangle`.

    Only the pixels of a checkerboard pattern are counted.
    """
    counts, totals = np.zeros(histograms.shape, np.float32), np.zeros(2)
    for y in range(rgb.shape[0]):
        distance_y = 2 * abs(y + 0.5 - rectangle[1]) / rectangle[3]
        for x in range(y % _STRIDE, rgb.shape[1], _STRIDE):
            distance = max(distance_y, 2 * abs(x + 0.5 - rectangle[0]) / rectangle[2])
            if distance <= inner_fraction or distance > 1:
                index = 1 if distance > 1 else 0
                counts[index, _get_bin_index(rgb, y, x, bins)] += 1
                totals[index] += 1
    for index in range(2):
        gain = np.float32(rate / max(totals[index], 1))
        for i in range(bins**3):
            histograms[index, i] = np.float32(1 - rate) * histograms[index, i] + gain * counts[index, i]
