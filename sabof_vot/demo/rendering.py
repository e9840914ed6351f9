"""Frame rendering from the photos that scikit-image ships."""

import math
from collections.abc import Iterable
from enum import Enum, auto
from functools import cache

import cv2
import numpy as np
import skimage.data
from PIL import Image

from sabof_vot.core.geometry import Array, FrameSize, Pose, build_rotation_matrix
from sabof_vot.core.image_ops import RgbImage

_NOISE_SIGMA = 2.0  # gray levels
_NOISE_MEAN = 128
_NOISE_EXTRA_ROWS = 256


class Sprite(Enum):
    """An image that can be drawn on the background."""

    TARGET = auto()
    DISTRACTOR = auto()
    OCCLUDER = auto()


class FrameRenderer:
    """Draws sprites on a fixed background, and adds sensor noise that depends on `seed`."""

    def __init__(self, frame_size: FrameSize, seed: int) -> None:
        self._seed = seed
        self._background = np.asarray(Image.fromarray(_load_photo("coffee")).resize(frame_size))
        face = _load_photo("astronaut")[30:190, 155:295]
        self._sprite_images = {
            Sprite.TARGET: face,
            Sprite.DISTRACTOR: face[:, ::-1],
            Sprite.OCCLUDER: cv2.cvtColor(_load_photo("brick")[:160, :160], cv2.COLOR_GRAY2RGB),
        }
        # Each frame takes a different range of these rows, which is cheap even at 4K.
        width, height = frame_size
        noise_shape = (height + _NOISE_EXTRA_ROWS, width, 3)
        noise = np.random.default_rng(seed).standard_normal(noise_shape, np.float32)
        self._noise = (noise * _NOISE_SIGMA + (_NOISE_MEAN + 0.5)).astype(np.uint8)

    def render_frame(self, index: int, layers: Iterable[tuple[Sprite, Pose]], brightness: float) -> RgbImage:
        """Return frame `index`, with `layers` drawn back to front and the pixels scaled by `brightness`."""
        image = self._background.copy()
        for sprite, pose in layers:
            _draw_sprite(image, self._sprite_images[sprite], pose)
        first_row = int(np.random.default_rng([self._seed, index]).integers(_NOISE_EXTRA_ROWS))
        noise = self._noise[first_row : first_row + len(image)]
        return cv2.addWeighted(image, brightness, noise, 1, -_NOISE_MEAN)


@cache
def _load_photo(name: str) -> Array:
    return getattr(skimage.data, name)()


def _draw_sprite(image: RgbImage, sprite_image: RgbImage, pose: Pose) -> None:
    x, y, width, height, angle, _ = pose.tolist()
    column_count, row_count = math.ceil(width), math.ceil(height)
    resized_image = cv2.resize(sprite_image, (column_count, row_count), interpolation=cv2.INTER_AREA)
    linear_map = build_rotation_matrix(angle) * (width / column_count, height / row_count)
    offset = np.array([x, y]) - 0.5 - linear_map @ ((column_count - 1) / 2, (row_count - 1) / 2)
    affine_map, frame_size = np.column_stack([linear_map, offset]), (image.shape[1], image.shape[0])
    cv2.warpAffine(resized_image, affine_map, frame_size, image, borderMode=cv2.BORDER_TRANSPARENT)
