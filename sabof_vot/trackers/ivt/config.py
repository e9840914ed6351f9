"""IVT's options."""

from dataclasses import dataclass

from sabof_vot.components.template_confidence import TemplateConfidenceConfig
from sabof_vot.core.config import MAX_POSES, ComponentConfig, Config, option


@dataclass(frozen=True)
class PatchSamplingConfig(ComponentConfig):
    oversampling: float = option(1.25, "resolution of the crop relative to the patch", 1, 4)
    margin: float = option(0.6, "margin of the crop around the target, in target sizes", 0, 3)


@dataclass(frozen=True)
class IVTModelConfig(ComponentConfig):
    """The options of IVT's particle filter and subspace, which SABoF also uses."""

    particles: int = option(500, "particles per frame; faster motion needs more", 1, MAX_POSES)
    shift: float = option(0.1, "process noise of the position, in target sizes", 0, 1)
    scale: float = option(0.006, "process noise of the log scale", 0, 0.5)
    aspect: float = option(0.003, "process noise of the log aspect ratio", 0, 0.5)
    angle: float = option(0.0, "process noise of the angle, in radians", 0, 1)
    skew: float = option(0.0, "process noise of the skew", 0, 0.1)
    patch: int = option(24, "side of the warped gray patch, in pixels", 4, 128)
    basis: int = option(16, "number of eigenvectors", 1, 128)
    batch: int = option(5, "frames between subspace updates", 1, 100)
    forgetting: float = option(0.95, "forgetting factor of a subspace update", 0, 1)
    temperature: float = option(0.75, "squared error that divides a particle's weight by e", 0.001, 1000)
    crop: PatchSamplingConfig = PatchSamplingConfig()


@dataclass(frozen=True)
class IVTConfig(IVTModelConfig, Config):
    confidence: TemplateConfidenceConfig = TemplateConfidenceConfig()
