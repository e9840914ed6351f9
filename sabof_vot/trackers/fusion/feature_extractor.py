"""The search region's features: HOG projected on its principal axes, gray, and Lab chroma."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Array, Pose, compute_working_size
from sabof_vot.core.image_ops import convert_to_gray, downsample_2x
from sabof_vot.core.jit import jit_compile
from sabof_vot.features.hog import compute_hog

CELL_SIZE = 4
_GRAY_SCALE, _CHROMA_SCALE = 0.002, 0.0033  # give both about the amplitude of HOG
_NOISE_POWER = 1e-4  # keeps a uniform channel's noise from being amplified


@dataclass(frozen=True)
class FeatureConfig(ComponentConfig):
    aspect_exponent: float = option(0.61, "aspect of the resampled target: 0 is square, 1 the target's", 0, 1)
    hog_energy_floor: float = option(0.066, "attenuation of low-contrast texture in HOG", 0, 10)
    color_gain: float = option(0.55, "amplitude of the gray and chroma channels relative to HOG", 0, 5)
    recenter_distance: float = option(0.8, "peak offset in target sizes that repeats the detection", 0, 3)


class CellFeatures(NamedTuple):
    """The features of one search region."""

    region: CropRegion
    hog: Array  # (31, cells * cells)
    lab: Array  # uint8, two pixels per cell
    gray: Array  # float32, two pixels per cell
    full_gray: Array  # uint8, `CELL_SIZE` pixels per cell


class FeatureExtractor:
    """Describes a square search region of `cells` HOG cells, which is `window` target sizes wide.

    Attributes:
        cells: Rounded up to an even number, as the filter's half spectrum requires.
        channel_count: The number of the filter's channels.
        target_cells: The target's width and height in cells.
    """

    def __init__(
        self, config: FeatureConfig, frame: Frame, pose: Pose, cells: int, window: float, hog_channels: int
    ) -> None:
        self._config = config
        self.cells = cells = cells + cells % 2
        self.target_cells = compute_working_size(pose, cells / window, config.aspect_exponent)
        taper = np.sin(np.pi * np.arange(cells) / cells)
        self._taper = (np.outer(taper, taper) / cells).astype(np.float32).ravel()
        self._group_bounds = np.cumsum([0, hog_channels, 1, 2])  # HOG, gray, chroma
        self.channel_count = int(self._group_bounds[-1])
        self._group_gains = np.array([1.0, config.color_gain, config.color_gain], np.float32)
        hog = self.extract_features(frame, pose).hog.T
        self._hog_axes = cv2.PCACompute(np.ascontiguousarray(hog), np.empty(0), maxComponents=hog_channels)[1]

    def extract_features(self, frame: Frame, pose: Pose) -> CellFeatures:
        """Return the features of the region around `pose`."""
        target_px = (CELL_SIZE * self.target_cells[0], CELL_SIZE * self.target_cells[1])
        region = CropRegion.from_pose(pose, target_px, (CELL_SIZE * self.cells,) * 2)
        x, y = region.map_to_frame(-CELL_SIZE / 2, -CELL_SIZE / 2)  # centers the target on a cell
        region = region._replace(x=x, y=y)
        rgb = region.crop_frame(frame)
        half_rgb = downsample_2x(rgb)  # two halvings are much faster in OpenCV than one 4x reduction
        full_gray = convert_to_gray(rgb)
        hog = compute_hog(full_gray, CELL_SIZE, self._config.hog_energy_floor)
        gray = convert_to_gray(half_rgb).astype(np.float32)
        lab = cv2.cvtColor(half_rgb, cv2.COLOR_RGB2Lab)
        return CellFeatures(region, hog.reshape(len(hog), -1), lab, gray, full_gray)

    def compute_channels(self, features: CellFeatures) -> Array:
        """Return the filter's input (channels, cells, cells)."""
        channels = np.empty((self.channel_count, self.cells**2), np.float32)
        np.matmul(self._hog_axes, features.hog, out=channels[:-3])
        channels[-3] = downsample_2x(features.gray).ravel() * _GRAY_SCALE
        channels[-2:] = downsample_2x(features.lab).reshape(-1, 3).T[1:]
        channels[-2:] *= _CHROMA_SCALE
        _standardize_channels(channels, self._group_bounds, self._taper, self._group_gains)
        return channels.reshape(-1, self.cells, self.cells)


@jit_compile
def _standardize_channels(channels: Array, group_bounds: Array, taper: Array, gains: Array) -> None:
    """In place: center, scale each group to the RMS of its gain, and taper."""
    size = channels.shape[1]
    for group in range(len(gains)):
        start, stop, power = group_bounds[group], group_bounds[group + 1], np.float32(0)
        for index in range(start, stop):
            channel = channels[index]
            total = np.float32(0)
            for i in range(size):
                total += channel[i]
            mean = total / np.float32(size)
            for i in range(size):
                channel[i] -= mean
                power += channel[i] * channel[i]
        scale = np.float32(gains[group] / math.sqrt(power / max((stop - start) * size, 1) + _NOISE_POWER))
        for index in range(start, stop):
            channel = channels[index]
            for i in range(size):
                channel[i] *= scale * taper[i]
