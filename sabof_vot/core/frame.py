"""Frame validation, and conversion of the regions that a tracker reads to RGB uint8."""

import math
from abc import ABC, abstractmethod
from typing import Any

import cv2
import numpy as np
from PIL import Image

from sabof_vot.core.geometry import Array, Box, FrameSize
from sabof_vot.core.image_ops import RgbImage
from sabof_vot.core.intensity import IntensityRange, fit_intensity_range

MAX_FRAME_SIDE = 16_384
_PIXELS_ATTRIBUTE = "sabof_vot_pixels"


class LazyImage(ABC):
    """An image that converts its pixels on demand."""

    size: FrameSize

    @abstractmethod
    def read_region(self, left: int, top: int, right: int, bottom: int, stride: int) -> RgbImage:
        """Return a rectangle of the image, as specified for `Frame.read_region`."""


class Frame:
    """A validated image. Only the regions that are read are converted to RGB uint8.

    Args:
        image: A PIL image, a `LazyImage`, or an integer or floating-point array of shape (H, W) or
            (H, W, C) with C up to 4.
        target_box, previous_range: Passed to `fit_intensity_range` if `image` is not 8-bit.

    Attributes:
        size: Width and height.
        intensity_range: The values that map to 0-255, or None for an 8-bit image.

    Raises:
        ValueError: `image` has another type, shape or dtype, is empty, or exceeds `MAX_FRAME_SIDE`.
    """

    def __init__(
        self, image: Any, target_box: Box | None = None, previous_range: IntensityRange | None = None
    ) -> None:
        self.size = get_image_size(image)
        if isinstance(image, Image.Image):
            image.load()  # a corrupt file must raise here, before a tracker changes its state
            image = unwrap_pixels(image)
        self.intensity_range = None
        if isinstance(image, np.ndarray) and image.dtype != np.uint8:
            image = image[..., : 1 if image.shape[2] < 3 else 3] if image.ndim == 3 else image
            self.intensity_range = fit_intensity_range(image, target_box, previous_range)
        self._image = image
        self._cached_bounds, self._cached_stride = (0, 0, 0, 0), 1
        self._cached_pixels: RgbImage = np.empty((0, 0, 3), np.uint8)

    def read_region(self, left: int, top: int, right: int, bottom: int, stride: int = 1) -> RgbImage:
        """Return every `stride`th row of a rectangle inside the frame, possibly as a view of the input.

        `stride` is a power of two that divides `top`.
        """
        x0, y0, x1, y1 = self._cached_bounds
        if left < x0 or top < y0 or right > x1 or bottom > y1 or stride < self._cached_stride:
            x0, y0, x1, y1 = self._cached_bounds = (left, top, right, bottom)
            self._cached_stride = stride
            self._cached_pixels = self._convert_region(left, top, right, bottom, stride)
        row_step = self._cached_stride
        rows = slice((top - y0) // row_step, math.ceil((bottom - y0) / row_step), stride // row_step)
        return self._cached_pixels[rows, left - x0 : right - x0]

    def to_rgb(self) -> RgbImage:
        """Return the whole frame, possibly as a view of the input."""
        return self.read_region(0, 0, *self.size)

    def _convert_region(self, left: int, top: int, right: int, bottom: int, stride: int) -> RgbImage:
        if isinstance(self._image, LazyImage):
            return self._image.read_region(left, top, right, bottom, stride)
        if isinstance(self._image, Image.Image):
            region = self._image.crop((left, top, right, bottom))
            pixels = np.asarray(region if region.mode == "RGB" else region.convert("RGB"))[::stride]
        else:
            pixels = self._image[top:bottom:stride, left:right]
        if self.intensity_range is not None:
            pixels = self.intensity_range.map_to_uint8(pixels)
        return _convert_to_rgb(pixels)


class RgbConverter:
    """Converts the whole frames of one clip to RGB uint8, with the intensity mapping that `Tracker` uses."""

    def __init__(self) -> None:
        self._intensity_range: IntensityRange | None = None

    def convert_to_array(self, image: Any, target_box: Any) -> RgbImage:
        """Return the next frame, possibly as a view of `image`.

        Args:
            image: As in `Frame`.
            target_box: The latest x, y, w, h, whose pixels must not saturate. Any other value, such as the
                None or NaN of a lost tracker, is ignored.
        """
        values = np.asarray(target_box, float).ravel()
        is_valid = len(values) == 4 and np.isfinite(values).all()
        frame = Frame(image, Box(*values) if is_valid else None, self._intensity_range)
        self._intensity_range = frame.intensity_range
        return frame.to_rgb()

    def convert_to_image(self, image: Image.Image, target_box: Any) -> Image.Image:
        """As `convert_to_array`, for PIL images. An 8-bit RGB `image` is returned itself."""
        is_8_bit_rgb = image.mode == "RGB" and unwrap_pixels(image) is image
        return image if is_8_bit_rgb else Image.fromarray(self.convert_to_array(image, target_box))


def get_image_size(image: Any) -> FrameSize:
    """Return the width and height of `image` without reading pixels. Raises ValueError as `Frame` does."""
    if isinstance(image, Image.Image | LazyImage):
        width, height = image.size
    elif isinstance(image, np.ndarray):
        if image.size == 0:
            raise ValueError(f"frame is empty: shape {image.shape}")
        if image.ndim != 2 and (image.ndim != 3 or image.shape[2] > 4):
            raise ValueError(f"frame must have shape (H, W), (H, W, 3) or (H, W, 4); got {image.shape}")
        if image.dtype.kind not in "uif":
            raise ValueError(f"frame must hold integers or floats; got {image.dtype}")
        height, width = image.shape[:2]
    else:
        raise ValueError(f"frame must be a NumPy array or a PIL image; got {type(image).__name__}")
    if min(width, height) == 0:
        raise ValueError(f"frame is empty: size {width}x{height}")
    if max(width, height) > MAX_FRAME_SIDE:
        raise ValueError(f"frame size {width}x{height} exceeds the limit of {MAX_FRAME_SIDE} px per side")
    return width, height


def wrap_pixels(pixels: Array) -> Image.Image:
    """Return a PIL image from which `Frame` reads `pixels` at their full bit depth.

    PIL has no mode for some arrays, such as 16-bit color. Their image holds an 8-bit RGB rendering, and
    the array as an attribute.
    """
    if pixels.ndim == 2 and pixels.dtype in (np.uint16, np.int32, np.float32):
        return Image.fromarray(pixels)
    image = Image.fromarray(Frame(pixels).to_rgb())
    setattr(image, _PIXELS_ATTRIBUTE, pixels)
    return image


def unwrap_pixels(image: Image.Image) -> Image.Image | Array:
    """Return the pixels of a high-bit-depth image, which PIL's `convert` would clip, or else `image`."""
    if image.mode.startswith(("I", "F")):
        return np.asarray(image)
    return getattr(image, _PIXELS_ATTRIBUTE, image)


def _convert_to_rgb(pixels: Array) -> RgbImage:
    if pixels.ndim == 2 or pixels.shape[2] < 3:
        return cv2.cvtColor(np.atleast_3d(pixels)[..., 0], cv2.COLOR_GRAY2RGB)
    if pixels.shape[2] == 4:
        return cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
    if pixels.strides[1:] == (3, -1):  # `bgr[..., ::-1]`, which NumPy copies 20 times slower than OpenCV
        return cv2.cvtColor(pixels[..., ::-1], cv2.COLOR_BGR2RGB)
    return pixels if pixels.strides[1:] == (3, 1) else np.ascontiguousarray(pixels)
