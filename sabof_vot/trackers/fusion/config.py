"""Fusion's options."""

from dataclasses import dataclass

from sabof_vot.core.config import ComponentConfig, Config, option
from sabof_vot.features.hog import HOG_CHANNELS
from sabof_vot.trackers.fusion.blob import BlobConfig
from sabof_vot.trackers.fusion.box_refinement import BoxEdgeConfig
from sabof_vot.trackers.fusion.color_model import ColorConfig
from sabof_vot.trackers.fusion.confidence_estimator import ConfidenceConfig
from sabof_vot.trackers.fusion.correlation_filter import FilterConfig
from sabof_vot.trackers.fusion.detection_classifier import ClassifierConfig
from sabof_vot.trackers.fusion.feature_extractor import FeatureConfig
from sabof_vot.trackers.fusion.foreground_model import ForegroundConfig
from sabof_vot.trackers.fusion.frame_difference import FrameDifferenceConfig
from sabof_vot.trackers.fusion.motion_model import MotionConfig
from sabof_vot.trackers.fusion.redetector import RedetectorConfig
from sabof_vot.trackers.fusion.scale_rotation import ScaleRotationConfig
from sabof_vot.trackers.fusion.sparse_flow import FlowConfig


@dataclass(frozen=True)
class CueConfig(ComponentConfig):
    color_response_weight: float = option(0.11, "weight of the color response", 0, 5)
    foreground_response_weight: float = option(0.51, "weight of the foreground response", 0, 5)
    deformation_gain: float = option(0.86, "increase of the foreground's weight at full deformation", 0, 10)
    filter_gating: float = option(0.46, "fraction of the filter's response that needs foreground", 0, 1)
    motion_response_weight: float = option(0.65, "weight of the motion response", 0, 5)
    surround_weight: float = option(0.7, "weight of the surround in both cues' responses", 0, 1)
    update_interval: int = option(3, "frames between updates of the cue models and the re-detector", 1, 100)


@dataclass(frozen=True)
class FusionConfig(Config):
    cells: int = option(32, "side of the search region, in 4 px cells; the main cost", 16, 128)
    window: float = option(3.0, "side of the search region, in target sizes", 2.5, 6)
    hog_channels: int = option(9, "principal components of HOG that the filter uses", 1, HOG_CHANNELS)
    colour: float = option(1.0, "weight of the color cue", 0, 2.5)
    movement: float = option(1.0, "weight of the motion cue", 0, 2.5)
    learning_rate: float = option(0.013, "weight of the newest sample in the filter's training set", 1e-4, 1)
    temporal: float = option(0.01, "temporal regularization of the filter", 0, 1000)
    refit_every: int = option(9, "frames between refits of the filter", 1, 1000)
    motion_prior: float = option(0.42, "exponent of the prior on the predicted position", 0, 10)
    shape_every: int = option(1, "frames between scale and rotation searches", 1, 1000)
    rotation: bool = option(True, "estimate rotation")
    optical_flow: bool = option(True, "predict the zoom from sparse optical flow")
    silhouette: bool = option(True, "move the box to the foreground map's blob if that is isolated")
    borders: bool = option(True, "refine each edge of the reported box")
    lost_below: float = option(0.4, "relative peak below which the target is lost; 0 for never", 0, 1)
    redetect: bool = option(True, "search a growing area while the target is lost")
    features: FeatureConfig = FeatureConfig()
    filter: FilterConfig = FilterConfig()
    cues: CueConfig = CueConfig()
    color_model: ColorConfig = ColorConfig()
    frame_difference: FrameDifferenceConfig = FrameDifferenceConfig()
    motion_model: MotionConfig = MotionConfig()
    flow: FlowConfig = FlowConfig()
    scale_rotation: ScaleRotationConfig = ScaleRotationConfig()
    foreground: ForegroundConfig = ForegroundConfig()
    blob: BlobConfig = BlobConfig()
    box_edges: BoxEdgeConfig = BoxEdgeConfig()
    classifier: ClassifierConfig = ClassifierConfig()
    confidence: ConfidenceConfig = ConfidenceConfig()
    redetector: RedetectorConfig = RedetectorConfig()

    def list_option_dependencies(self) -> list[tuple[bool, str, str]]:
        return [
            (self.borders, "borders=true", "box_edges blob"),
            (self.optical_flow, "optical_flow=true", "flow"),
            (self.silhouette, "silhouette=true", "blob box_edges.blob_feedback"),
            (
                self.lost_below > 0,
                "lost_below above 0",
                "confidence.lost_threshold confidence.absent_threshold",
            ),
            (self.redetect and self.lost_below > 0, "redetect=true and lost_below above 0", "redetector"),
            (
                self.rotation,
                "rotation=true",
                "scale_rotation.angle_step scale_rotation.angle_gain scale_rotation.angle_decay",
            ),
            (
                self.colour > 0,
                "colour above 0",
                "color_model cues.color_response_weight",
            ),
            (
                self.movement > 0,
                "movement above 0",
                "frame_difference cues.motion_response_weight foreground.motion_floor "
                "foreground.initial_motion",
            ),
        ]
