"""The IVT tracker."""

from typing import Any

from sabof_vot.components.template_confidence import TemplateConfidenceEstimator
from sabof_vot.core.frame import Frame
from sabof_vot.core.tracker import Estimate, Tracker
from sabof_vot.trackers.ivt.config import IVTConfig
from sabof_vot.trackers.ivt.particle_search import IVTParticleFilter
from sabof_vot.trackers.ivt.subspace_model import SubspaceAppearanceModel


class IVTTracker(Tracker[IVTConfig]):
    """Selects the affine warp whose gray patch is closest to a subspace of the target's earlier patches."""

    def _initialize_models(self, frame: Frame) -> None:
        self._subspace_model = SubspaceAppearanceModel(self.config, frame, self._pose)
        self._particle_filter = IVTParticleFilter(self.config, self._pose, self._rng)
        self._confidence_estimator = TemplateConfidenceEstimator(self.config.confidence, frame, self._pose)

    def _track(self, frame: Frame) -> Estimate:
        crop = self._subspace_model.crop_frame(frame, self._pose)
        self._pose = self._particle_filter.locate_target(self._subspace_model, crop, frame.size)
        self._subspace_model.update(crop, self._pose)
        confidence, lost = self._confidence_estimator.update(frame, self._pose)
        return self._build_estimate(confidence, lost=lost)

    def _collect_diagnostics(self) -> dict[str, Any]:
        mean_patch, basis = self._subspace_model.get_basis_images()
        return {"mean_patch": mean_patch, "basis": basis}
