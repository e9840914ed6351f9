"""Adds the center-surround responses of the cues to the correlation filter's response."""

from collections.abc import Callable

import cv2
import numpy as np

from sabof_vot.components.peak_interpolation import interpolate_peak
from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import CENTER, Array, Pose, pose_to_box
from sabof_vot.trackers.fusion.center_surround import CenterSurroundFilter
from sabof_vot.trackers.fusion.config import FusionConfig
from sabof_vot.trackers.fusion.correlation_filter import CorrelationFilter
from sabof_vot.trackers.fusion.cue_extractor import CueExtractor, pool_cues
from sabof_vot.trackers.fusion.detection import CueMaps, Detection
from sabof_vot.trackers.fusion.feature_extractor import CELL_SIZE, CellFeatures, FeatureExtractor
from sabof_vot.trackers.fusion.foreground_model import Cue

_MIN_RESPONSE = 1e-3  # below this, the filter's response has no peak
_MIN_CUE_PEAK = 0.05  # is added to the cues' peak where it divides their response


class TargetDetector:
    """Owns the filter and the cues, and locates the target in a search region."""

    def __init__(self, config: FusionConfig, frame: Frame, pose: Pose) -> None:
        self._config = config
        self._extractor = FeatureExtractor(
            config.features, frame, pose, config.cells, config.window, config.hog_channels
        )
        self._cells = cells = self._extractor.cells
        self.target_cells = target_cells = self._extractor.target_cells
        self._cell_offsets = np.arange(cells, dtype=np.float32) - cells // 2
        self._center_distances = self._compute_squared_distances(0.0, 0.0)
        self._center_surround = CenterSurroundFilter(cells, target_cells, config.cues.surround_weight)
        features = self._extractor.extract_features(frame, pose)
        self.cue_extractor = CueExtractor(config, features, pose_to_box(pose), target_cells)
        self._filter = CorrelationFilter(config.filter, self._extractor.channel_count, cells, target_cells)
        self._filter.add_sample(self._compute_spectrum(features), 0, 0, config.learning_rate)
        self._filter.solve(config.filter.initial_iterations, 0.0)

    def detect_target(
        self,
        frame: Frame,
        pose: Pose,
        deformation: float,
        compute_prior: Callable[[Array], Array] | None = None,
    ) -> Detection:
        """Return the peak in the region around `pose`.

        `compute_prior` weights squared distances from the predicted position, in target sizes.
        """
        features = self._extractor.extract_features(frame, pose)
        cue_maps = self.cue_extractor.extract_cues(features)
        spectrum = self._compute_spectrum(features)
        current, long_term = self._filter.compute_responses(spectrum)
        long_term_weight = self._config.filter.long_term_weight
        filter_response = cv2.addWeighted(current, 1 - long_term_weight, long_term, long_term_weight, 0)
        response = posterior = self._add_cue_responses(filter_response, cue_maps, deformation)
        if compute_prior:
            distances = self._center_distances
            if any(
                cue_maps.camera_shift
            ):  # the target moves with the background, unless the camera follows it
                distances = np.minimum(distances, self._compute_squared_distances(*cue_maps.camera_shift))
            posterior = response * compute_prior(distances)
        cell = divmod(int(posterior.argmax()), self._cells)
        if filter_response.max() <= _MIN_RESPONSE:
            return Detection(pose, 0.0, 0.0, 0.0, cell, response, spectrum, cue_maps)
        detected_pose = pose.copy()
        detected_pose[CENTER] = features.region.map_to_frame(
            *(CELL_SIZE * (x - self._cells // 2 + 0.5) for x in interpolate_peak(response, *cell))
        )
        peaks = (response.item(cell), filter_response.item(cell), long_term.item(cell))
        return Detection(detected_pose, *peaks, cell, response, spectrum, cue_maps)

    def add_sample(self, detection: Detection, center: Array) -> None:
        """Add a sample with the target at `center`. The filter changes at the next `refit_filter`."""
        point = CropRegion(center.item(0), center.item(1), 1.0, 1.0, 0.0, 1, 1)
        cell = point.compute_transform_to(detection.cue_maps.region.scale_resolution(0.5))[:, 2]
        dx, dy = (cell - self._cells // 2).tolist()
        self._filter.add_sample(detection.spectrum, dx, dy, self._config.learning_rate)

    def refit_filter(self) -> None:
        """Fit the filter to all samples so far."""
        self._filter.solve(self._config.filter.iterations, self._config.temporal)

    def _compute_spectrum(self, features: CellFeatures) -> Array:
        return self._filter.compute_spectrum(self._extractor.compute_channels(features))

    def _add_cue_responses(self, response: Array, maps: CueMaps, deformation: float) -> Array:
        config, cues, model = self._config, pool_cues(maps.cues), self.cue_extractor.foreground_model
        likelihood = cv2.addWeighted(
            cues[Cue.COLOR],
            config.colour * config.cues.color_response_weight,
            model.compute_probability(cues, has_co_motion=False),
            config.cues.foreground_response_weight + config.cues.deformation_gain * deformation,
            0,
        )
        cue_response = self._center_surround.filter_map(likelihood)
        # A match on the background, which the filter may have learned, has little foreground around it.
        support = np.maximum(cue_response, 0) / (max(float(cue_response.max()), 0.0) + _MIN_CUE_PEAK)
        response = response * (1 + config.cues.filter_gating * (support - 1)) + cue_response
        if motion_weight := config.movement * config.cues.motion_response_weight * model.motion_reliability:
            response += motion_weight * self._center_surround.filter_map(cues[Cue.MOTION])
        return response

    def _compute_squared_distances(self, dx: float, dy: float) -> Array:
        """Return each cell's squared distance in target sizes from the cell offset (`dx`, `dy`)."""
        distances = (self._cell_offsets - dx) ** 2 + (self._cell_offsets[:, None] - dy) ** 2
        return distances * (self._config.window / self._cells) ** 2
