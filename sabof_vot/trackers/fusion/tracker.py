"""The fusion tracker."""

import math
from functools import partial
from typing import Any

import numpy as np

from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import CENTER, Pose, clamp_poses, scale_poses
from sabof_vot.core.parallel_compilation import compile_in_parallel
from sabof_vot.core.tracker import Estimate, Tracker
from sabof_vot.trackers.fusion.blob import BlobEstimator
from sabof_vot.trackers.fusion.box_refinement import BoxEdgeRefiner
from sabof_vot.trackers.fusion.confidence_estimator import ConfidenceCues, ConfidenceEstimator
from sabof_vot.trackers.fusion.config import FusionConfig
from sabof_vot.trackers.fusion.cue_extractor import CueContrasts
from sabof_vot.trackers.fusion.detection import CueMaps, Detection
from sabof_vot.trackers.fusion.detection_classifier import DetectionClassifier
from sabof_vot.trackers.fusion.detector import TargetDetector
from sabof_vot.trackers.fusion.foreground_model import Cue
from sabof_vot.trackers.fusion.motion_model import ConstantVelocityModel
from sabof_vot.trackers.fusion.precompilation import run_late_kernels
from sabof_vot.trackers.fusion.redetector import Redetector
from sabof_vot.trackers.fusion.scale_rotation import ScaleRotationEstimator
from sabof_vot.trackers.fusion.sparse_flow import SparseFlowEstimator


class FusionTracker(Tracker[FusionConfig]):
    """Locates the target by HOG, color and motion. While it is lost, stops updating and re-detects."""

    @compile_in_parallel(run_late_kernels)
    def _initialize_models(self, frame: Frame) -> None:
        config, pose = self.config, self._pose
        self._detector = TargetDetector(config, frame, pose)
        self._cue_extractor = self._detector.cue_extractor
        self._detection = detection = self._detector.detect_target(frame, pose, 0.0)  # the latest
        self._classifier = DetectionClassifier(config.classifier, detection, config.lost_below)
        self._scale_estimator = ScaleRotationEstimator(
            config.scale_rotation, frame, pose, self._detector.target_cells, rotation=config.rotation
        )
        maps = detection.cue_maps
        self._edge_refiner = BoxEdgeRefiner(
            config.box_edges, self._cue_extractor.stack_edge_maps(maps), maps.region, pose
        )
        self._flow_estimator = SparseFlowEstimator(config.flow)
        self._blob_estimator = BlobEstimator(config.blob)
        self._motion_model = ConstantVelocityModel(config.motion_model)
        self._redetector = Redetector(config.redetector, frame, pose)
        self._confidence_estimator = ConfidenceEstimator(config.confidence)
        self._last_seen_pose, self._contrasts = pose, CueContrasts()  # of the latest tracked frame
        self._update_count = 0

    def _track(self, frame: Frame) -> Estimate:
        detection = self._detect_in_search_region(frame)
        is_detected = self._classifier.is_target(detection, self._pose) or self._has_target_blob(detection)
        if not is_detected and self.config.redetect and (redetection := self._redetect_target(frame)):
            # Bypass _set_pose: the re-detection displacement must not enter the velocity estimate.
            detection, self._pose, is_detected = redetection, redetection.pose, True
        if is_detected:  # updating during an occlusion would train on the occluder
            detection = self._cue_extractor.add_co_motion(detection, self._pose)
            self._set_pose(frame, self._refine_pose(frame, detection))
            self._update_models(frame, detection)
        else:
            self._set_pose(frame, self._motion_model.predict_pose(self._pose))
        self._classifier.update(detection, is_detected=is_detected)
        self._cue_extractor.store_previous_frame(detection.cue_maps)
        self._detection = detection
        return self._estimate_target(frame, is_detected=is_detected)

    def _detect_target(self, frame: Frame, pose: Pose, *, uses_prior: bool) -> Detection:
        compute_prior = (
            partial(self._motion_model.compute_prior, self.config.motion_prior) if uses_prior else None
        )
        return self._detector.detect_target(frame, pose, self._scale_estimator.deformation, compute_prior)

    def _detect_in_search_region(self, frame: Frame) -> Detection:
        config = self.config
        detection = self._detect_target(frame, self._motion_model.predict_pose(self._pose), uses_prior=True)
        distance = math.dist(detection.peak_cell, (config.cells / 2,) * 2) * config.window / config.cells
        if distance > config.features.recenter_distance:  # far from the center, the taper biases the peak
            return self._detect_target(frame, detection.pose, uses_prior=True)
        return detection

    def _has_target_blob(self, detection: Detection) -> bool:
        """Return whether the blob shows a target that turns or deforms faster than the filter adapts."""
        config, maps = self.config, detection.cue_maps
        if not (config.silhouette and config.borders) or not self._classifier.is_continuous(
            detection, self._pose
        ):
            return False
        foreground = self._cue_extractor.foreground_model.compute_probability(maps.cues, has_co_motion=False)
        box = self._edge_refiner.compute_box(detection.pose)
        return self._blob_estimator.is_target(self._blob_estimator.find_blob(foreground, maps.region, box))

    def _redetect_target(self, frame: Frame) -> Detection | None:
        """Verify one proposal, and return its detection if that is the target."""
        classifier = self._classifier
        proposal = self._redetector.propose_pose(frame, self._last_seen_pose, classifier.lost_frame_count)
        detection = self._detect_target(frame, proposal, uses_prior=False)
        is_strong = classifier.normalize_peak(detection) > self.config.classifier.recovery_threshold
        return detection if is_strong and classifier.is_target(detection, self._pose) else None

    def _refine_pose(self, frame: Frame, detection: Detection) -> Pose:
        """Apply the optical flow's zoom, search scale and rotation, then move the box's edges."""
        config, pose, maps = self.config, detection.pose, detection.cue_maps
        if config.optical_flow and not self._classifier.lost_frame_count:
            previous_maps, previous_box = self._detection.cue_maps, self._edge_refiner.compute_box(self._pose)
            shift = pose[CENTER] - self._pose[CENTER]
            log_zoom = self._flow_estimator.estimate_log_zoom(previous_maps, maps, previous_box, shift)
            pose = scale_poses(pose, math.exp(log_zoom))
        if self._update_count % config.shape_every == 0:
            pose = self._scale_estimator.update_pose(frame, pose)
        return self._refine_edges(maps, pose) if config.borders else pose

    def _refine_edges(self, maps: CueMaps, pose: Pose) -> Pose:
        config, estimator = self.config, self._scale_estimator
        edge_maps, blob_shifts, blob_weight = self._cue_extractor.stack_edge_maps(maps), np.zeros(4), 0.0
        if config.silhouette:
            blob = self._blob_estimator.find_blob(
                edge_maps[..., 0], maps.region, self._edge_refiner.compute_box(pose)
            )
            self._blob_estimator.update(blob)
            blob_shifts, change = blob.shifts, max(estimator.deformation, estimator.mismatch)
            blob_weight = change * self._blob_estimator.box_weight
        return self._edge_refiner.refine_edges(
            edge_maps, maps.region, pose, estimator.deformation, blob_shifts, blob_weight
        )

    def _set_pose(self, frame: Frame, pose: Pose) -> None:
        pose = clamp_poses(pose, frame.size)
        self._motion_model.update(self._pose, pose)
        self._pose = pose

    def _update_models(self, frame: Frame, detection: Detection) -> None:
        config, pose = self.config, self._pose
        self._detector.add_sample(detection, pose[CENTER])
        if self._update_count % config.cues.update_interval == 0:
            box = self._edge_refiner.compute_box(pose)
            self._contrasts = self._cue_extractor.update(detection.cue_maps, box)
            self._redetector.update(frame, pose)
        self._last_seen_pose = pose
        self._update_count += 1
        if self._update_count % config.refit_every == 0 or self._update_count <= config.filter.initial_refits:
            self._detector.refit_filter()

    def _estimate_target(self, frame: Frame, *, is_detected: bool) -> Estimate:
        """Update the confidence, and return the frame's estimate."""
        cues = ConfidenceCues(
            self._detection.long_term_response,
            self._scale_estimator.initial_similarity,
            self._cue_extractor.color_model.initial_similarity,
            *self._contrasts,
            self._scale_estimator.template_similarity,
            self._motion_model.mean_prediction_error,
            self._scale_estimator.mismatch * (1 - self._cue_extractor.color_model.background_similarity),
        )
        confidence, is_lost, is_absent = self._confidence_estimator.update(
            cues, self._scale_estimator.deformation, self._blob_estimator.reliability, is_detected=is_detected
        )
        box = self._limit_output_box(self._edge_refiner.compute_box(self._pose), frame.size)
        reports_loss = self.config.lost_below > 0
        return self._build_estimate(
            confidence, lost=is_lost and reports_loss, absent=is_absent and reports_loss, box=box
        )

    def _collect_diagnostics(self) -> dict[str, Any]:
        maps, model = self._detection.cue_maps, self._cue_extractor.foreground_model
        return {
            "response_map": self._detection.response,
            "likelihood_map": maps.cues[Cue.COLOR],
            "foreground_map": model.compute_probability(maps.cues, has_co_motion=True),
            "feature_weights": model.get_cue_weights(),
            "search_region": maps.region,
        }
