"""AIF's options."""

from dataclasses import dataclass

from sabof_vot.components.color_edges import ColorEdgeConfig
from sabof_vot.components.color_prior import ColorPriorConfig
from sabof_vot.components.hard_negatives import HardNegativeConfig
from sabof_vot.components.motion_predictor import MotionConfig
from sabof_vot.components.option_dependencies import list_component_dependencies
from sabof_vot.components.pose_refinement import PoseRefinerConfig
from sabof_vot.components.ranking_model import RankingConfig
from sabof_vot.components.ring_search import RingSearchConfig
from sabof_vot.components.template_confidence import TemplateConfidenceConfig
from sabof_vot.core.config import MAX_POSES, ComponentConfig, Config, option, split_list
from sabof_vot.trackers.aif.sub_features import FEATURE_LENGTH, FEATURE_NAMES, LocalFeatureConfig


@dataclass(frozen=True)
class SearchConfig(ComponentConfig):
    target_size: int = option(48, "size to which the target is resampled, in pixels", 16, 96)
    aspect_exponent: float = option(0.5, "aspect of the resampled target: 0 is square, 1 the target's", 0, 1)
    noise_coverage: float = option(2.0, "margin of the crop, in standard deviations of the particles", 0, 4)
    padding: float = option(0.1, "additional margin of the crop, in target sizes", 0, 1)
    distance_penalty: float = option(0.05, "score penalty per squared target size of displacement", 0, 10)


@dataclass(frozen=True)
class AugmentationConfig(ComponentConfig):
    max_angle: float = option(10.0, "largest of the five rotations of Eq. 2, in degrees", 0, 90)
    margin: float = option(0.08, "margin of each sample's crop, in target sizes", 0, 1)


@dataclass(frozen=True)
class ResidualConfig(ComponentConfig):
    floor: float = option(0.03, "added to a residual before its logarithm", 1e-4, 1)
    decay: float = option(0.03, "decay of the log weights toward 0 per frame", 0, 1)


@dataclass(frozen=True)
class AIFConfig(Config):
    features: str = option(
        "all", "the sub-features to integrate", choices=("all", *FEATURE_NAMES), is_list=True
    )
    local: bool = option(True, "use spatial histograms and local contrast normalization")
    hellinger: bool = option(True, "take the square roots of histograms")
    subtract_mean: bool = option(True, "subtract the mean of each sub-feature's values before a correlation")
    inset: float = option(0.075, "fraction of each side that is excluded as likely background", 0, 0.5)
    particles: int = option(180, "particles per frame", 1, MAX_POSES)
    shift: float = option(0.4, "process noise of the position, in target sizes", 0, 1)
    temperature: float = option(0.004, "score difference that divides a particle's weight by e", 0.0001, 10)
    effective_size: float = option(
        5.0, "effective sample size to which the weights are tempered; 1 for none", 1, MAX_POSES
    )
    estimator: str = option(
        "best", "the particle with the best score, or the weighted mean", choices=("best", "mean")
    )
    sharpen: bool = option(True, "refine the best particle by local search")
    scale: bool = option(True, "estimate scale and aspect ratio in the local search")
    rotation: bool = option(True, "estimate rotation in the local search")
    borders: bool = option(True, "refine each edge of the reported box, and limit it to the frame")
    margin: float = option(0.5, "ranking margin over negatives; 0 for a plain template", 0, 2)
    start_frames: int = option(1, "frames that supply the initial principal components (Eq. 2)", 1, 200)
    start_zoom: float = option(1.15, "largest of the five scales of Eq. 2", 1, 8)
    components: int = option(12, "principal components per sub-feature", 1, FEATURE_LENGTH)
    energy: float = option(0.9, "beta of Eq. 5: fraction of the eigenvalue sum that is kept", 0.01, 1)
    invariance: str = option(
        "residual",
        "measure of invariance: Eq. 8, or the distance from the subspace",
        choices=("correlation", "residual"),
    )
    weight_rate: float = option(0.35, "eta of Eq. 9: update rate of the weights; 0 fixes them", 0, 100)
    weight_floor: float = option(0.08, "smallest weight of a sub-feature before normalization", 0.001, 1)
    learning_rate: float = option(0.012, "alpha of Eq. 10 at a mean similarity of 1", 0, 1)
    confident_rate: bool = option(True, "scale the learning rate by the particles' mean similarity (Eq. 10)")
    caution: float = option(8.0, "decay of all learning rates with a drop in the target's similarity", 0, 50)
    similarity_rate: float = option(0.02, "update rate of the mean similarity that `caution` uses", 0, 1)
    residual: ResidualConfig = ResidualConfig()
    motion: MotionConfig = MotionConfig(scale_dead_zone=0.002)
    redetection: RingSearchConfig = RingSearchConfig(min_improvement=0.25)
    color: ColorPriorConfig = ColorPriorConfig(weight=0.5)
    search: SearchConfig = SearchConfig()
    local_features: LocalFeatureConfig = LocalFeatureConfig()
    augmentation: AugmentationConfig = AugmentationConfig()
    ranking: RankingConfig = RankingConfig()
    negatives: HardNegativeConfig = HardNegativeConfig()
    refinement: PoseRefinerConfig = PoseRefinerConfig(scale_step=0.018, scale_gain=0.48)
    edges: ColorEdgeConfig = ColorEdgeConfig()
    confidence: TemplateConfidenceConfig = TemplateConfidenceConfig()

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The sub-features that `features` selects."""
        groups = (FEATURE_NAMES if item == "all" else (item,) for item in split_list(self.features))
        return tuple(dict.fromkeys(name for group in groups for name in group))

    @property
    def adapts_weights(self) -> bool:
        """Whether the sub-features' weights can change."""
        return self.weight_rate > 0 and len(self.feature_names) > 1

    def list_option_dependencies(self) -> list[tuple[bool, str, str]]:
        return [
            (
                self.sharpen,
                "sharpen=true",
                "scale rotation refinement motion.scale_gain motion.scale_rate motion.scale_dead_zone",
            ),
            (
                self.scale,
                "scale=true",
                "refinement.scale_step refinement.scale_gain refinement.aspect_step refinement.aspect_gain "
                "motion.scale_gain motion.scale_rate motion.scale_dead_zone",
            ),
            (self.rotation, "rotation=true", "refinement.angle_step refinement.angle_gain"),
            (self.local, "local=true", "local_features"),
            *list_component_dependencies(self.margin, self.color, self.redetection, borders=self.borders),
            (len(self.feature_names) > 1, "two or more features", "weight_rate"),
            (
                self.adapts_weights,
                "weight_rate above 0 and two or more features",
                "start_frames start_zoom components energy weight_floor augmentation invariance residual",
            ),
            (self.invariance == "residual", "invariance=residual", "residual"),
            (self.caution > 0, "caution above 0", "similarity_rate"),
            (
                bool({"hog", "lbp", "color"} & set(self.feature_names)),
                "the feature hog, lbp or color",
                "hellinger",
            ),
            (self.learning_rate > 0, "learning_rate above 0", "confident_rate"),
            *(
                (name in self.feature_names, f"the feature {name}", f"local_features.{option_name}")
                for option_name in vars(self.local_features)
                for name in FEATURE_NAMES
                if option_name.startswith(f"{name}_")
            ),
        ]


AIF_PAPER_CONFIG = AIFConfig(
    # Printed in sections 2 and 3
    features="hog+lbp+haar+color",
    invariance="correlation",
    start_frames=20,
    start_zoom=4,
    components=FEATURE_LENGTH,
    energy=0.9,
    weight_rate=10,
    # Disabled, because the paper lacks them
    local=False,
    hellinger=False,
    inset=0,
    effective_size=1,
    sharpen=False,
    scale=False,
    rotation=False,
    borders=False,
    margin=0,
    caution=0,
    motion=MotionConfig(position_gain=0),
    redetection=RingSearchConfig(weak_below=0),
    color=ColorPriorConfig(weight=0),
    search=SearchConfig(target_size=44, distance_penalty=0),
    # Left open by the paper
    subtract_mean=True,
    particles=300,
    shift=0.22,
    temperature=0.00225,
    estimator="mean",
    weight_floor=0.2,
    learning_rate=0.035,
    ranking=RankingConfig(initial_weight=0.35),
)
