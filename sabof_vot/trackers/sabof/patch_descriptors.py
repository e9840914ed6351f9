"""The HSV and LBP histograms of SABoF's circular patches (Ren et al., sections 4.2 and 5.1)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np

from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Array
from sabof_vot.core.image_ops import convert_to_gray
from sabof_vot.features.color import quantize_hsv
from sabof_vot.features.histograms import compute_patch_histograms
from sabof_vot.features.lbp import UNIFORM_BINS, compute_lbp_codes, map_to_uniform_bins
from sabof_vot.trackers.user_functions import UserFunction

DESCRIPTOR_NAMES = ("hsv", "lbp")
PatchDescriptors: TypeAlias = list[Array]  # one float32 (N, D) array per descriptor type


@dataclass(frozen=True)
class DescriptorConfig(ComponentConfig):
    hue_bins: int = option(4, "hue bins of the HSV histogram; the paper has 32 bins in all", 1, 8)
    saturation_bins: int = option(2, "saturation bins of the HSV histogram", 1, 4)
    value_bins: int = option(4, "value bins of the HSV histogram", 1, 8)
    lbp_radius: int = option(2, "distance of LBP's neighbors, in crop pixels", 1, 4)
    lbp_margin: int = option(3, "dense sampling: LBP's noise margin, in gray levels", 0, 50)


class PatchDescriptorExtractor:
    """Quantizes the pixels of one crop once, and then describes any number of patches in it.

    With `use_robust_descriptors`, LBP has a noise margin and histograms are square-rooted.

    Attributes:
        region: The cropped part of the frame.
        patch_radius: In crop pixels.
        rgb: The crop's pixels.
        gray: The crop's luma.
    """

    def __init__(
        self,
        config: DescriptorConfig,
        descriptors: Sequence[str | UserFunction],
        frame: Frame,
        region: CropRegion,
        patch_radius: float,
        *,
        use_robust_descriptors: bool,
    ) -> None:
        self.region, self.patch_radius = region, patch_radius
        self._config, self._descriptors, self._is_robust = config, descriptors, use_robust_descriptors
        self.rgb = region.crop_frame(frame)
        self.gray = convert_to_gray(self.rgb)
        self._label_images = {
            name: self._quantize_pixels(name) for name in descriptors if isinstance(name, str)
        }

    def describe_patches(self, centers: Array) -> PatchDescriptors:
        """Return the descriptors of the patches at `centers` (N, 2), in crop pixels.

        Raises:
            ValueError: A user's function returns an invalid array.
        """
        return [
            compute_patch_histograms(
                *self._label_images[descriptor], centers, self.patch_radius, apply_sqrt=self._is_robust
            )
            if isinstance(descriptor, str)
            else self._call_user_function(descriptor, centers)
            for descriptor in self._descriptors
        ]

    def _quantize_pixels(self, name: str) -> tuple[Array, int]:
        """Return each pixel's histogram bin, and the number of bins."""
        config = self._config
        if name == "hsv":
            hsv_bins = (config.hue_bins, config.saturation_bins, config.value_bins)
            return quantize_hsv(self.rgb, *hsv_bins), math.prod(hsv_bins)
        gray = cv2.GaussianBlur(self.gray, (3, 3), 0) if self._is_robust else self.gray
        codes = compute_lbp_codes(gray, config.lbp_radius, config.lbp_margin * self._is_robust)
        return map_to_uniform_bins(codes), UNIFORM_BINS

    def _call_user_function(self, function: UserFunction, centers: Array) -> Array:
        pixel_indices = np.clip(centers, 0, (self.region.columns - 1, self.region.rows - 1)).astype(np.intp)
        descriptors = function.compute_array(self.rgb, pixel_indices, self.patch_radius)
        if descriptors.ndim != 2 or len(descriptors) != len(centers):
            raise ValueError(
                f"{function.name} must return one row per patch, shape ({len(centers)}, D); "
                f"got {descriptors.shape}"
            )
        return descriptors
