"""Frame differencing after compensation of the camera's translation."""

from dataclasses import dataclass

import cv2
import numpy as np

from sabof_vot.components.peak_interpolation import interpolate_peak
from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import Array


@dataclass(frozen=True)
class FrameDifferenceConfig(ComponentConfig):
    noise_level: float = option(2.0, "sensor noise, in gray levels", 0.1, 50)
    clutter_gain: float = option(6.0, "multiple of the mean difference at which the motion is 0.5", 0, 50)
    blur_size: int = option(3, "side of the kernel that smooths a difference, in pixels", 1, 15)
    taper_width: int = option(6, "border taper in the camera estimate, in pixels", 1, 30)
    high_pass_size: int = option(5, "side of the high-pass kernel in the camera estimate", 2, 15)


class FrameDifferenceCue:
    """Compares float32 gray crops, of two pixels per cell, with the previous frame's."""

    def __init__(
        self,
        config: FrameDifferenceConfig,
        gray: Array,
        region: CropRegion,
        target_cells: tuple[float, float],
    ) -> None:
        self._config = config
        self._previous_gray, self._previous_region = gray, region
        offsets = np.arange(len(gray)) - (len(gray) - 1) / 2
        border_taper = np.minimum((len(gray) / 2 - np.abs(offsets)) / config.taper_width, 1)
        radius_squared = (offsets / target_cells[0]) ** 2 + (offsets[:, None] / target_cells[1]) ** 2
        background_weights = 1 - np.exp(-(radius_squared**2) / 3)
        self._taper = (np.outer(border_taper, border_taper) * background_weights).astype(np.float32)

    def store_previous_frame(self, gray: Array, region: CropRegion) -> None:
        """Set the crop with which the next frame is compared."""
        self._previous_gray, self._previous_region = gray, region

    def compute_difference(self, gray: Array, region: CropRegion) -> tuple[Array, tuple[float, float]]:
        """Return the difference after compensation of the background's shift, and that shift in cells."""
        transform = region.compute_transform_to(self._previous_region)
        dx, dy = self._estimate_camera_shift(self._warp_previous_frame(transform, gray), gray)
        transform[:, 2] -= transform[:, :2] @ (dx, dy)
        return self._subtract_previous_frame(transform, gray), (dx / 2, dy / 2)

    def compute_motion(self, difference: Array) -> Array:
        """Return `difference` mapped to the range from 0 to 1."""
        half_motion_level = self._config.noise_level + self._config.clutter_gain * cv2.mean(difference)[0]
        return difference / (difference + half_motion_level)

    def compute_co_motion(self, gray: Array, region: CropRegion, difference: Array, shift: Array) -> Array:
        """Return 1 where the target's `shift` in pixels explains a change, -1 where the camera's does."""
        shifted_region = region._replace(x=region.x - shift[0], y=region.y - shift[1])
        residual = self._subtract_previous_frame(
            shifted_region.compute_transform_to(self._previous_region), gray
        )
        return (difference - residual) / (difference + residual + self._config.noise_level)

    def _subtract_previous_frame(self, transform: Array, gray: Array) -> Array:
        difference = cv2.absdiff(self._warp_previous_frame(transform, gray), gray)
        return cv2.blur(difference, (self._config.blur_size,) * 2)

    def _warp_previous_frame(self, transform: Array, gray: Array) -> Array:
        """Align the previous crop with `gray`. Pixels that it does not cover are copied from `gray`."""
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(
            self._previous_gray, transform, gray.shape, gray.copy(), flags, cv2.BORDER_TRANSPARENT
        )

    def _estimate_camera_shift(self, previous: Array, current: Array) -> list[float]:
        """Cross-correlate the high-pass images. Phase correlation would lock onto a sharp target."""
        spectra = map(self._compute_high_pass_spectrum, (current, previous))
        correlation = cv2.idft(cv2.mulSpectrums(next(spectra), next(spectra), 0, conjB=True))
        side = len(correlation)
        peak = interpolate_peak(correlation, *divmod(int(correlation.argmax()), side))
        return [(position + side / 2) % side - side / 2 for position in peak]

    def _compute_high_pass_spectrum(self, gray: Array) -> Array:
        """The high-pass image is clipped, so that weak and strong edges have equal weight."""
        blurred = cv2.blur(gray, (self._config.high_pass_size,) * 2)
        limit = self._config.noise_level
        return cv2.dft(np.minimum(np.maximum(gray - blurred, -limit), limit) * self._taper)
