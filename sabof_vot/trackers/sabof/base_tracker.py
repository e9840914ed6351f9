"""The steps of SABoF that do not depend on how patches are sampled: sections 4.1, 4.2 and 4.4."""

import math
from abc import abstractmethod
from collections import deque
from typing import Any, ClassVar, NamedTuple

import numpy as np

from sabof_vot.components.template_confidence import TemplateConfidenceEstimator
from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import SIZE, Box, Pose, clamp_poses, compute_working_size
from sabof_vot.core.tracker import Estimate, Tracker
from sabof_vot.trackers.ivt.subspace_model import ContrastNormalization, GrayCrop
from sabof_vot.trackers.sabof.codebook_set import CodebookSet
from sabof_vot.trackers.sabof.config import SABoFConfig
from sabof_vot.trackers.sabof.ivt_refiner import IVTRefiner
from sabof_vot.trackers.sabof.patch_descriptors import PatchDescriptorExtractor, PatchDescriptors
from sabof_vot.trackers.sabof.patch_sampling import (
    compute_patch_radius,
    predict_size,
    sample_inside_patches,
    sample_outside_patches,
)
from sabof_vot.trackers.user_functions import load_user_functions

PATCH_STRIDE = 3  # crop pixels between dense patches; a crop's sides are multiples of it


class Selection(NamedTuple):
    """The result of Eq. 12."""

    pose: Pose
    distance: float  # between its bags and the reference, divided by the reference's norm
    extractor: PatchDescriptorExtractor  # of the region in which it was found
    crop: GrayCrop
    training_data: Any  # what the subclass needs from this frame to update its reference


class SABoFTracker(Tracker[SABoFConfig]):
    """Selects the candidate whose bags of HSV and LBP codewords are closest to the target's."""

    _uses_robust_descriptors: ClassVar[bool]  # see `PatchDescriptorExtractor` and `CodebookSet`
    _codebooks: CodebookSet  # built from the first N_R sets of patches

    def __init__(self, config: SABoFConfig) -> None:
        super().__init__(config)
        user_functions = load_user_functions(config.descriptor_names)
        self._descriptors = [user_functions.get(name, name) for name in config.descriptor_names]

    def _initialize_models(self, frame: Frame) -> None:
        config, pose = self.config, self._pose
        self._target_px = compute_working_size(pose, config.crop.target_size, self._get_aspect_exponent())
        self._initial_size = pose[SIZE]
        self._size_history = deque([pose[SIZE]] * config.history, maxlen=config.history)
        self._ivt_refiner = IVTRefiner(config, frame, pose, self._rng, self._get_normalization())
        self._confidence_estimator = TemplateConfidenceEstimator(config.confidence, frame, pose)
        self._frame_index = 0
        self._initial_patches: list[PatchDescriptors] = []
        self._collect_initial_patches(frame)

    def _track(self, frame: Frame) -> Estimate:
        self._frame_index += 1
        box = None
        if len(self._initial_patches) < self.config.history:  # section 4.1
            self._pose = self._ivt_refiner.track_frame(frame)
            self._collect_initial_patches(frame)
        else:
            box = self._track_with_bags(frame)
        self._size_history.append(self._pose[SIZE])
        confidence, lost = self._confidence_estimator.update(frame, self._pose)
        return self._build_estimate(confidence, lost=lost, box=box)

    def _track_with_bags(self, frame: Frame) -> Box | None:
        """Select a candidate (section 4.3), then refine it and update the models (section 4.4)."""
        selection = self._search_frame(frame)
        pose = self._ivt_refiner.refine_pose(frame, selection.crop, selection.pose, selection.distance)
        self._pose = clamp_poses(pose, frame.size)
        self._update_reference(selection)
        self._update_codebooks(selection.extractor)
        return self._refine_box(frame, selection.extractor)

    def _refine_box(self, frame: Frame, extractor: PatchDescriptorExtractor) -> Box | None:
        """Return the box to report, or None for that of `self._pose`."""
        return None

    def _update_codebooks(self, extractor: PatchDescriptorExtractor) -> None:
        """Section 4.4: sample training patches and update the codewords, in the frames that need it."""
        config = self.config
        frames_until_recluster = -self._frame_index % config.codebook.recluster_interval
        if config.word_rate or (config.recluster and frames_until_recluster < config.history):
            patches = self._sample_training_patches(extractor)
            self._codebooks.add_training_patches(patches)
            recluster = config.recluster and frames_until_recluster == 0
            if config.word_rate or recluster:
                self._update_codewords(patches, recluster=recluster)

    def _update_codewords(self, patches: PatchDescriptors, *, recluster: bool) -> None:
        """Update the codewords. A subclass that stores bags also converts them, by a fit to `patches`."""
        self._codebooks.update_codewords(recluster=recluster)

    def _create_extractor(self, frame: Frame, pose: Pose) -> PatchDescriptorExtractor:
        config, crop = self.config, self.config.crop
        margin = max(crop.padding + crop.noise_coverage * config.shift, crop.min_margin)
        region = CropRegion.from_margin(pose, self._target_px, margin, PATCH_STRIDE)
        size = predict_size(self._size_history) if config.adaptive_radius else self._initial_size
        radius = compute_patch_radius(size, config.patches) / math.sqrt(region.step_x * region.step_y)
        radius = min(max(radius, 1.0), crop.target_size / 2)
        return PatchDescriptorExtractor(
            config.descriptor,
            self._descriptors,
            frame,
            region,
            radius,
            use_robust_descriptors=self._uses_robust_descriptors,
        )

    def _sample_training_patches(self, extractor: PatchDescriptorExtractor) -> PatchDescriptors:
        """Section 4.2: N_P patches inside the target, and N_P around it."""
        config = self.config
        rectangle = extractor.region.map_to_crop(self._pose[None])[0]
        arguments = (rectangle, extractor.patch_radius, config.patches)
        centers = [sample_inside_patches(*arguments, self._rng)]
        if config.outside_patches:
            centers.append(sample_outside_patches(*arguments, config.codebook.ring_width, self._rng))
        else:
            centers.append(sample_inside_patches(*arguments, self._rng))
        return extractor.describe_patches(np.vstack(centers))

    def _collect_initial_patches(self, frame: Frame) -> None:
        """Collect N_R sets of patches, from N_R frames or all from the first, and then build the models."""
        config, extractor = self.config, self._create_extractor(frame, self._pose)
        for _ in range(1 if config.ivt_start else config.history):
            self._initial_patches.append(self._sample_training_patches(extractor))
        if len(self._initial_patches) == config.history:
            self._codebooks = CodebookSet(
                config, self._initial_patches, self._rng, normalize=self._uses_robust_descriptors
            )
            self._initialize_reference(extractor)

    def _collect_diagnostics(self) -> dict[str, Any]:
        codebooks = self._codebooks.codebooks if len(self._initial_patches) == self.config.history else []
        names = self.config.descriptor_names
        return {
            "codebooks": {name: codebook.codewords for name, codebook in zip(names, codebooks, strict=False)},
            "bag_distance": self._ivt_refiner.bag_distance,
            "refinement_count": self._ivt_refiner.refinement_count,
        }

    def _count_warm_up_frames(self) -> int:
        return self.config.history + self.config.codebook.recluster_interval + 1

    def _get_aspect_exponent(self) -> float:
        return 1.0

    def _get_normalization(self) -> ContrastNormalization | None:
        return None

    @abstractmethod
    def _initialize_reference(self, extractor: PatchDescriptorExtractor) -> None:
        """Build the reference bags from the target at `self._pose`."""

    @abstractmethod
    def _search_frame(self, frame: Frame) -> Selection:
        """Sample candidates, and return the one that is closest to the reference."""

    @abstractmethod
    def _update_reference(self, selection: Selection) -> None:
        """Update the reference bags, after `self._pose` has been set for this frame."""
