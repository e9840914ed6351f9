"""Foreground and background color histograms (Possegger et al., CVPR 2015; Staple)."""

from dataclasses import dataclass

import cv2
import numpy as np

from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.geometry import Array
from sabof_vot.core.jit import jit_compile

_LEVELS = 16  # bins along each axis of Lab
_BIN_STRIDES = np.array([[_LEVELS**2, _LEVELS, 1]], np.float32)


@dataclass(frozen=True)
class ColorConfig(ComponentConfig):
    chroma_gain: float = option(2.4, "resolution of chroma relative to lightness", 0.1, 8)
    smoothing: float = option(0.1, "fraction of a bin that is assigned to each neighbor", 0, 0.33)
    foreground_rate: float = option(0.051, "update rate of the foreground histogram", 0, 1)
    background_rate: float = option(0.11, "update rate of the background histogram", 0, 1)
    initial_weight: float = option(0.17, "fraction of the first frame in the foreground histogram", 0, 1)
    unseen_mass: float = option(0.0002, "mass that is added to each bin", 1e-7, 0.1)
    unseen_likelihood: float = option(0.22, "likelihood of a color that is in neither histogram", 0, 1)


class ColorModel:
    """Works on Lab images of two pixels per cell. `cell_weights` are those of `compute_cell_weights`.

    Attributes:
        initial_similarity: The Bhattacharyya coefficient of the latest and the first foreground histogram.
        background_similarity: That of the latest background histogram and its moving average.
    """

    def __init__(self, config: ColorConfig, lab: Array, cell_weights: Array) -> None:
        self._config = config
        scaled_values = (np.arange(256)[:, None] - 128) * (1, config.chroma_gain, config.chroma_gain)
        # Gray, whose chroma is 128, lies at a bin's center.
        levels = (scaled_values + 128) * _LEVELS / 256 + (0, 0.5, 0.5)
        self._level_table = np.clip(levels, 0, _LEVELS - 1).astype(np.uint16)[None]
        self._rates = np.array([[config.foreground_rate], [config.background_rate]], np.float32)
        self._histograms = self._compute_histograms(self.quantize_colors(lab), cell_weights)
        self._initial_roots = np.sqrt(self._histograms[0])
        self._likelihoods = self._compute_bin_likelihoods()
        self.initial_similarity = self.background_similarity = 1.0

    def quantize_colors(self, lab: Array) -> Array:
        """Return each pixel's bin index, uint16 (H, W)."""
        return cv2.transform(cv2.LUT(lab, self._level_table), _BIN_STRIDES)

    def compute_likelihood(self, bins: Array) -> Array:
        """Return each pixel's probability of being foreground, float32 (H, W)."""
        return self._likelihoods.take(bins)

    def update(self, bins: Array, cell_weights: Array) -> None:
        """Blend one frame into both histograms."""
        histograms = self._compute_histograms(bins, cell_weights)
        self.initial_similarity = float(np.sqrt(histograms[0]) @ self._initial_roots)
        self.background_similarity = float(np.sqrt(histograms[1] * self._histograms[1]).sum())
        histograms[0] += self._config.initial_weight * (self._initial_roots**2 - histograms[0])
        self._histograms += self._rates * (histograms - self._histograms)
        self._likelihoods = self._compute_bin_likelihoods()

    def _compute_histograms(self, bins: Array, cell_weights: Array) -> Array:
        histograms = np.zeros((2, _LEVELS**3), np.float32)
        padded = np.zeros(_LEVELS**3 + 2 * _LEVELS**2, np.float32)
        _accumulate_histograms(bins, cell_weights, np.float32(self._config.smoothing), padded, histograms)
        return histograms

    def _compute_bin_likelihoods(self) -> Array:
        (foreground, background), mass = self._histograms, self._config.unseen_mass
        return (foreground + self._config.unseen_likelihood * mass) / (foreground + background + mass)


@jit_compile
def _accumulate_histograms(
    bins: Array, cell_weights: Array, smoothing: np.float32, padded: Array, histograms: Array
) -> None:
    for region in range(2):
        histogram = histograms[region]
        for y in range(len(bins)):
            for x in range(len(bins[y])):
                weight = cell_weights[region, y // 2, x // 2]
                if weight > 1e-8:
                    histogram[bins[y, x]] += weight * np.float32(0.25)
        for stride in (1, _LEVELS, _LEVELS**2):
            center, before, after = (
                padded[_LEVELS**2 :],
                padded[_LEVELS**2 - stride :],
                padded[_LEVELS**2 + stride :],
            )
            for i in range(len(histogram)):
                center[i] = histogram[i]
            for i in range(len(histogram)):
                histogram[i] += smoothing * (before[i] + after[i] - center[i] - center[i])
