"""Computes the per-pixel cues of a search region, and learns which of them mark the target."""

from typing import NamedTuple

import cv2
import numpy as np

from sabof_vot.core.geometry import CENTER, Array, Box, Pose
from sabof_vot.core.image_ops import downsample_2x
from sabof_vot.core.jit import jit_compile
from sabof_vot.trackers.fusion.color_model import ColorModel
from sabof_vot.trackers.fusion.config import FusionConfig
from sabof_vot.trackers.fusion.detection import CueMaps, Detection
from sabof_vot.trackers.fusion.feature_extractor import CellFeatures
from sabof_vot.trackers.fusion.foreground_model import Cue, ForegroundModel, compute_cell_weights
from sabof_vot.trackers.fusion.frame_difference import FrameDifferenceCue


class CueContrasts(NamedTuple):
    """The mean of a map in the box minus its mean in the background ring."""

    foreground: float = 0.0
    texture: float = 0.0
    co_motion: float = 0.0


class CueExtractor:
    """Owns the color histograms, the previous frame and the foreground model."""

    def __init__(
        self, config: FusionConfig, features: CellFeatures, box: Box, target_cells: tuple[float, float]
    ) -> None:
        self._config = config
        region = features.region.scale_resolution(0.5)
        cell_weights = compute_cell_weights(config.foreground, region.scale_resolution(0.5), box)
        self.color_model = ColorModel(config.color_model, features.lab, cell_weights)
        self._motion_cue = FrameDifferenceCue(config.frame_difference, features.gray, region, target_cells)
        cell_cues = pool_cues(self.extract_cues(features).cues)
        self.foreground_model = ForegroundModel(config.foreground, cell_cues, cell_weights)

    def extract_cues(self, features: CellFeatures) -> CueMaps:
        """Return all cues but co-motion. One that is switched off is 0."""
        config, gray, region = self._config, features.gray, features.region.scale_resolution(0.5)
        cues = np.zeros((len(Cue), *gray.shape), np.float32)
        color_bins = self.color_model.quantize_colors(features.lab)
        if config.colour:
            cues[Cue.COLOR] = self.color_model.compute_likelihood(color_bins)
        _compute_texture(gray, np.float32(config.foreground.texture_floor), cues[Cue.TEXTURE])
        difference, camera_shift = cues[Cue.MOTION], (0.0, 0.0)
        if config.movement:
            difference, camera_shift = self._motion_cue.compute_difference(gray, region)
            cues[Cue.MOTION] = self._motion_cue.compute_motion(difference)
        return CueMaps(region, gray, color_bins, difference, cues, camera_shift, features.full_gray)

    def add_co_motion(self, detection: Detection, previous_pose: Pose) -> Detection:
        """Return `detection` with the co-motion of a target that has come from `previous_pose`."""
        if not self._config.movement:
            return detection
        maps, cues = detection.cue_maps, detection.cue_maps.cues.copy()
        cues[Cue.CO_MOTION] = self._motion_cue.compute_co_motion(
            maps.gray, maps.region, maps.frame_difference, detection.pose[CENTER] - previous_pose[CENTER]
        )
        return detection._replace(cue_maps=maps._replace(cues=cues))

    def stack_edge_maps(self, maps: CueMaps) -> Array:
        """Return the foreground probability, color likelihood and gray as one image."""
        foreground = self.foreground_model.compute_probability(maps.cues, has_co_motion=True)
        return cv2.merge([foreground, maps.cues[Cue.COLOR], maps.gray])

    def store_previous_frame(self, maps: CueMaps) -> None:
        """Set the region against which the next frame's motion is measured."""
        self._motion_cue.store_previous_frame(maps.gray, maps.region)

    def update(self, maps: CueMaps, box: Box) -> CueContrasts:
        """Learn from a frame in which the target fills `box`, and return how well the cues marked it."""
        cell_weights = compute_cell_weights(self._config.foreground, maps.region.scale_resolution(0.5), box)
        self.color_model.update(maps.color_bins, cell_weights)
        cell_cues, signed_weights = pool_cues(maps.cues), (cell_weights[0] - cell_weights[1]).ravel()
        foreground = self.foreground_model.compute_probability(cell_cues, has_co_motion=True)
        self.foreground_model.update(cell_cues, cell_weights)
        contrasts = (cell_cues.reshape(len(Cue), -1) @ signed_weights).tolist()
        return CueContrasts(
            float(foreground.ravel() @ signed_weights), contrasts[Cue.TEXTURE], contrasts[Cue.CO_MOTION]
        )


def pool_cues(cues: Array) -> Array:
    """Return the mean of each cue in each cell, (len(Cue), cells, cells)."""
    return downsample_2x(cues.reshape(-1, cues.shape[2])).reshape(len(cues), cues.shape[1] // 2, -1)


@jit_compile
def _compute_texture(gray: Array, floor: np.float32, texture: Array) -> None:
    """Write the gradient magnitude, mapped to 0.5 at its mean plus `floor`. The border is left as it is."""
    total, width = np.float32(0), gray.shape[1] - 2
    for y in range(1, len(gray) - 1):
        above, below, left, right, row = (
            gray[y - 1, 1:],
            gray[y + 1, 1:],
            gray[y],
            gray[y, 2:],
            texture[y, 1:],
        )
        for x in range(width):
            row[x] = np.sqrt((right[x] - left[x]) ** 2 + (below[x] - above[x]) ** 2)
            total += row[x]
    level = floor + total / np.float32(gray.size)
    for y in range(len(texture)):
        for x in range(texture.shape[1]):
            texture[y, x] /= texture[y, x] + level
