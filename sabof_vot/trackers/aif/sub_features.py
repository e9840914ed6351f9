"""AIF's sub-features (Chen et al., section 3). Each built-in one describes a pose by 256 values."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.geometry import Array
from sabof_vot.core.image_ops import GrayImage, RgbImage, convert_to_gray, downsample_2x
from sabof_vot.features.color import quantize_hsv
from sabof_vot.features.grid_sampling import GridFeature, apply_box_filter
from sabof_vot.features.haar import compute_haar_maps
from sabof_vot.features.histograms import compute_cell_histograms
from sabof_vot.features.hog import compute_orientation_histograms
from sabof_vot.features.lbp import compute_lbp_codes, map_to_four_neighbor_bins
from sabof_vot.trackers.user_functions import UserFunction

FEATURE_LENGTH = 256
CELL_SIZE = 4  # a crop's sides are multiples of it
_HAAR_SIDE = 8


@dataclass(frozen=True)
class LocalFeatureConfig(ComponentConfig):
    """Local contrast normalization. Contrasts saturate, so that no single strong edge dominates."""

    hog_saturation: float = option(30.0, "added to the gradient energy in HOG's normalization", 0.1, 1000)
    haar_saturation: float = option(0.005, "contrast at which Haar features saturate", 1e-4, 1)
    raw_saturation: float = option(
        2.0, "added to the local gray-level deviation of the raw feature", 0.1, 100
    )
    raw_radius: int = option(3, "radius of the raw feature's local normalization, in samples", 1, 10)
    lbp_radius: int = option(2, "distance of LBP's neighbors, in crop pixels", 1, 4)
    lbp_margin: int = option(2, "LBP's noise margin, in gray levels", 0, 50)


class FeatureInput(NamedTuple):
    """The crop from which the sub-features' maps are computed."""

    rgb: RgbImage
    gray: GrayImage
    target_px: tuple[float, float]
    local: LocalFeatureConfig | None

    def pool_histograms(self, cell_histograms: Array, grid_size: int) -> GridFeature:
        """Return the feature that pools `cell_histograms` over a grid on the target."""
        width, height = (side / CELL_SIZE / grid_size for side in self.target_px)
        return GridFeature(apply_box_filter(cell_histograms, width, height), grid_size, apply_sqrt=True)


def compute_sub_features(
    rgb: RgbImage,
    features: Iterable[str | UserFunction],
    target_px: tuple[float, float],
    local: LocalFeatureConfig | None,
) -> list[GridFeature]:
    """Return the maps of `features` for a crop in which the target has the size `target_px`.

    With `local`, LBP and color are 4x4 grids of 16-bin histograms, and Haar and raw values are
    normalized by local contrast. Without it, LBP and color are single 256-bin histograms, as in the paper.
    """
    crop = FeatureInput(rgb, convert_to_gray(rgb), target_px, local)
    return [
        _FEATURE_FUNCTIONS[feature](crop)
        if isinstance(feature, str)
        else _compute_user_feature(crop, feature)
        for feature in features
    ]


def _compute_user_feature(crop: FeatureInput, function: UserFunction) -> GridFeature:
    """Average the function's map in the cells of the grid that gives about `FEATURE_LENGTH` values."""
    maps = function.compute_array(crop.rgb)
    if maps.ndim not in (2, 3) or min(maps.shape[:2]) < 2:
        raise ValueError(
            f"{function.name} must return a map of shape (H, W) or (H, W, C), at least 2x2; got {maps.shape}"
        )
    grid_size = max(round(math.sqrt(FEATURE_LENGTH / maps[0, 0].size)), 1)
    height, width = np.divide(maps.shape[:2], crop.gray.shape) * crop.target_px[::-1] / grid_size
    return GridFeature(apply_box_filter(maps, width, height), grid_size)


def _compute_hog_feature(crop: FeatureInput) -> GridFeature:
    signed = compute_orientation_histograms(crop.gray, CELL_SIZE, 8)
    unsigned = signed[:, :4] + signed[:, 4:]
    saturation = np.float32((crop.local or LocalFeatureConfig()).hog_saturation)
    unsigned /= cv2.blur(unsigned.sum(axis=1), (3, 3))[:, None] + saturation  # block normalization
    return crop.pool_histograms(np.ascontiguousarray(unsigned.transpose(0, 2, 1)), 8)


def _compute_lbp_feature(crop: FeatureInput) -> GridFeature:
    if crop.local:
        codes = compute_lbp_codes(crop.gray, crop.local.lbp_radius, crop.local.lbp_margin)
        return crop.pool_histograms(
            compute_cell_histograms(map_to_four_neighbor_bins(codes), 16, CELL_SIZE), 4
        )
    return crop.pool_histograms(compute_cell_histograms(compute_lbp_codes(crop.gray), 256, CELL_SIZE), 1)


def _compute_haar_feature(crop: FeatureInput) -> GridFeature:
    contrasts = compute_haar_maps(downsample_2x(crop.gray), _HAAR_SIDE)
    if crop.local:
        contrasts = contrasts / (np.abs(contrasts) + np.float32(crop.local.haar_saturation))
    return GridFeature(contrasts, 8)


def _compute_color_feature(crop: FeatureInput) -> GridFeature:
    if crop.local:
        labels = quantize_hsv(downsample_2x(crop.rgb), 4, 1, 4)
        return crop.pool_histograms(compute_cell_histograms(labels, 16, CELL_SIZE // 2), 4)
    return crop.pool_histograms(compute_cell_histograms(quantize_hsv(crop.rgb, 8, 8, 4), 256, CELL_SIZE), 1)


def _compute_raw_feature(crop: FeatureInput) -> GridFeature:
    levels = cv2.GaussianBlur(downsample_2x(crop.gray).astype(np.float32), (3, 3), 0.6)  # anti-aliasing
    if crop.local:
        kernel_size = (2 * crop.local.raw_radius + 1,) * 2
        levels = cv2.subtract(levels, cv2.blur(levels, kernel_size))
        levels = levels / (cv2.blur(np.abs(levels), kernel_size) + np.float32(crop.local.raw_saturation))
    return GridFeature(levels, 16)


_FEATURE_FUNCTIONS = {
    "hog": _compute_hog_feature,
    "lbp": _compute_lbp_feature,
    "haar": _compute_haar_feature,
    "color": _compute_color_feature,
    "raw": _compute_raw_feature,
}
FEATURE_NAMES = tuple(_FEATURE_FUNCTIONS)
