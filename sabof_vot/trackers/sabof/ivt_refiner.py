"""IVT's part in SABoF: the first frames (section 4.1), and the refinement of weak matches (section 4.4)."""

import dataclasses

import numpy as np

from sabof_vot.components.moving_average import ExponentialMovingAverage
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Pose
from sabof_vot.trackers.ivt.particle_search import IVTParticleFilter
from sabof_vot.trackers.ivt.subspace_model import ContrastNormalization, GrayCrop, SubspaceAppearanceModel
from sabof_vot.trackers.sabof.config import SABoFConfig


class IVTRefiner:
    """Blends IVT's affine parameters into a pose whose bags are far from the reference.

    Attributes:
        model: IVT's appearance model.
        refinement_count: The number of frames that were refined.
        bag_distance: The `distance` of the latest call of `refine_pose`.
    """

    def __init__(
        self,
        config: SABoFConfig,
        frame: Frame,
        pose: Pose,
        rng: np.random.Generator,
        normalization: ContrastNormalization | None,
    ) -> None:
        self._config, self._ivt_pose = config, pose
        self.model = SubspaceAppearanceModel(config.ivt, frame, pose, normalization)
        self.refinement_count, self.bag_distance = 0, 0.0
        ivt_config = dataclasses.replace(config.ivt, angle=config.ivt.angle * config.rotation)
        self._particle_filter = IVTParticleFilter(ivt_config, pose, rng)
        self._mean_distance = ExponentialMovingAverage(config.trigger.rate, 0.0)

    def track_frame(self, frame: Frame) -> Pose:
        """Advance IVT's independent trajectory by one frame, and return its pose."""
        crop = self.model.crop_frame(frame, self._ivt_pose)
        self._ivt_pose = self._particle_filter.locate_target(self.model, crop, frame.size)
        self.model.update(crop, self._ivt_pose)
        return self._ivt_pose

    def refine_pose(self, frame: Frame, crop: GrayCrop, pose: Pose, distance: float) -> Pose:
        """Advance by one frame. Return `pose`, blended with IVT's if `distance` exceeds the threshold."""
        config, self.bag_distance = self._config, distance
        self._mean_distance.update(distance)
        threshold = max(config.refine_above, config.trigger.ratio * self._mean_distance.value)
        is_independent = config.independent_ivt and config.alpha > 0
        ivt_pose = self.track_frame(frame) if is_independent else None
        if config.alpha and distance > threshold:
            if ivt_pose is None:
                self._particle_filter.reset_to_pose(pose)
                ivt_pose = self._particle_filter.locate_target(self.model, crop, frame.size)
            pose = pose + config.alpha * (ivt_pose - pose)
            self.refinement_count += 1
        if not is_independent:
            self.model.update(crop, pose)
        return pose
