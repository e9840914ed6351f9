"""Proposes positions for a lost target, over a growing area and at a bounded cost per frame."""

import math
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.crop_region import CropRegion, crop_thumbnail
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import (
    ANGLE,
    CENTER,
    HEIGHT,
    SIZE,
    WIDTH,
    Array,
    Pose,
    X,
    Y,
    compute_working_size,
    get_target_size,
)
from sabof_vot.core.image_ops import RgbImage

_MAX_SUPPRESSED_PROPOSALS = 64
_NOISE_VARIANCE = 1.0  # in squared gray levels; keeps a uniform window's score near 0


@dataclass(frozen=True)
class RedetectorConfig(ComponentConfig):
    template_size: int = option(8, "size of the color template, in pixels", 4, 24)
    tile_size: int = option(128, "side of the tile that is searched per frame, in template pixels", 64, 512)
    suppression_count: int = option(3, "rejected proposals per tile that are suppressed", 1, 20)
    learning_rate: float = option(0.1, "update rate of the template", 0, 1)


class Redetector:
    """Matches a small color template against one low-resolution tile of the frame per call."""

    def __init__(self, config: RedetectorConfig, frame: Frame, pose: Pose) -> None:
        self._config = config
        width, height = compute_working_size(pose, config.template_size, 1.0)
        self._template_size = (round(width), round(height))
        self._template = self._extract_template(frame, pose)
        self._search_count = 0
        self._proposals: deque[Pose] = deque(maxlen=_MAX_SUPPRESSED_PROPOSALS)

    def update(self, frame: Frame, pose: Pose) -> None:
        """Blend the target at `pose` into the template."""
        self._template += self._config.learning_rate * (self._extract_template(frame, pose) - self._template)

    def propose_pose(self, frame: Frame, last_seen_pose: Pose, lost_frame_count: int) -> Pose:
        """Return `last_seen_pose`, moved to the best match that was not proposed in the last calls."""
        config = self._config
        self._search_count += 1
        radius = (2 + lost_frame_count) * get_target_size(last_seen_pose)
        tile, tile_count = self._select_tile(frame, last_seen_pose, radius)
        scores = match_template(tile.crop_frame(frame), self._template)
        rows, columns = scores.shape
        xs = tile.map_to_frame(np.arange(columns) - (columns - 1) / 2, 0)[0]
        ys = tile.map_to_frame(0, np.arange(rows) - (rows - 1) / 2)[1]
        for rejected in list(self._proposals)[-config.suppression_count * tile_count :]:  # distractors
            is_near_x = abs(xs - rejected[X]) < rejected[WIDTH] / 2
            is_near_y = abs(ys - rejected[Y]) < rejected[HEIGHT] / 2
            scores[np.ix_(is_near_y, is_near_x)] = -1
        row, column = divmod(int(scores.argmax()), columns)
        proposal = last_seen_pose.copy()
        proposal[CENTER] = xs[column], ys[row]
        self._proposals.append(proposal)
        return proposal

    def _extract_template(self, frame: Frame, pose: Pose) -> Array:
        upright_pose = pose.copy()
        upright_pose[ANGLE] = 0
        return crop_thumbnail(frame, upright_pose, self._template_size)

    def _select_tile(self, frame: Frame, pose: Pose, radius: float) -> tuple[CropRegion, int]:
        """Return the next of the overlapping tiles that cover the frame within `radius`, and their number."""
        remaining_index, tile_count, axes = self._search_count, 1, []
        for center, side, limit, template_px in zip(
            pose[CENTER], pose[SIZE], frame.size, self._template_size, strict=True
        ):
            step = side / template_px
            start, stop = max(center - radius, 0), min(center + radius, limit)
            position_count = max((stop - start) / step, 1)
            count = math.ceil(position_count / (self._config.tile_size - template_px))
            remaining_index, index = divmod(remaining_index, count)
            tile_count *= count
            tile_center = start + (index + 0.5) * (stop - start) / count
            axes.append((tile_center, step, math.ceil(position_count / count) + template_px))
        (x, step_x, columns), (y, step_y, rows) = axes
        return CropRegion(x, y, step_x, step_y, 0.0, columns, rows), tile_count


def match_template(image: RgbImage, template: Array) -> Array:
    """Return the zero-mean normalized correlation of `template` with each window that lies inside `image`.

    `cv2.matchTemplate` always uses the DFT, which is three times slower for a template of this size.
    """
    height, width = template.shape[:2]
    kernel = template - template.mean(axis=(0, 1))
    kernel /= math.sqrt(height * width * (float(np.vdot(kernel, kernel)) + _NOISE_VARIANCE))
    correlation, squares, squared_means = np.zeros((3, *image.shape[:2]), np.float32)
    for channel, weights in zip(cv2.split(image.astype(np.float32)), cv2.split(kernel), strict=True):
        correlation += cv2.filter2D(channel, -1, weights, anchor=(0, 0))
        cv2.accumulateSquare(channel, squares)
        cv2.accumulateSquare(cv2.blur(channel, (width, height), anchor=(0, 0)), squared_means)
    variance = cv2.blur(squares, (width, height), anchor=(0, 0)) - squared_means
    scores = correlation / np.sqrt(variance + _NOISE_VARIANCE)
    return scores[: len(image) - height + 1, : image.shape[1] - width + 1]
