"""Fusion's edge model, which also follows the blob, and feeds its margins back into the pose."""

import math
from dataclasses import dataclass

from sabof_vot.components.edge_model import EdgeModel, EdgeModelConfig
from sabof_vot.core.config import option
from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import ANGLE, CENTER, SIZE, Array, Pose, box_to_pose, pose_to_box


@dataclass(frozen=True)
class BoxEdgeConfig(EdgeModelConfig):
    blob_feedback: float = option(0.34, "fraction of the blob's correction that enters the pose", 0, 1)
    aspect_feedback: float = option(0.13, "fraction of the aspect ratio's offset that enters the pose", 0, 1)


class BoxEdgeRefiner(EdgeModel):
    """The margins are relative to the filter's box."""

    _config: BoxEdgeConfig

    def refine_edges(
        self,
        maps: Array,
        region: CropRegion,
        pose: Pose,
        deformation: float,
        blob_shifts: Array,
        blob_weight: float,
    ) -> Pose:
        """Update the margins, and return `pose` with a part of them moved into it.

        `blob_shifts` are those of the `Blob` under `compute_box(pose)`, and `blob_weight` is from 0 to 1.
        """
        sides = 1 + self._margins[::2] + self._margins[1::2]
        blob_margins = self._margins + blob_shifts * sides.repeat(2)
        self.update_margins(maps, region, pose, deformation)
        self._margins += blob_weight * (blob_margins - self._margins)
        self._limit_margins()
        return self._absorb_margins(pose, deformation, blob_weight * self._config.blob_feedback)

    def _absorb_margins(self, pose: Pose, deformation: float, blob_feedback: float) -> Pose:
        """Return a pose closer to the box, and change the margins so that the box stays."""
        config, box, (_, _, w, h) = self._config, self.compute_box(pose), pose_to_box(pose)
        log_width, log_height = math.log(box.w / w), math.log(box.h / h)
        scale = blob_feedback * (log_width + log_height) / 2
        stretch = max(deformation * config.aspect_feedback, blob_feedback) * (log_width - log_height) / 2
        stretch *= math.cos(2 * pose[ANGLE])  # at 90 degrees, the pose's width lies along the box's height
        pose = pose.copy()
        pose[CENTER] += blob_feedback * (box_to_pose(box)[CENTER] - pose[CENTER])
        pose[SIZE] *= math.exp(scale + stretch), math.exp(scale - stretch)
        x, y, w, h = pose_to_box(pose)
        self._margins[:] = (
            (x - box.x) / w,
            (box.x + box.w - x) / w - 1,
            (y - box.y) / h,
            (box.y + box.h - y) / h - 1,
        )
        return pose
