"""SABoF's options."""

from dataclasses import dataclass

from sabof_vot.components.codebook import MAX_CODEWORDS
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
from sabof_vot.trackers.ivt.config import IVTModelConfig
from sabof_vot.trackers.sabof.patch_descriptors import DESCRIPTOR_NAMES, DescriptorConfig


@dataclass(frozen=True)
class CropConfig(ComponentConfig):
    target_size: int = option(44, "size to which the target is resampled, in pixels", 16, 96)
    noise_coverage: float = option(2.0, "margin of the crop, in standard deviations of the candidates", 0, 4)
    padding: float = option(0.1, "additional margin of the crop, in target sizes", 0, 1)
    min_margin: float = option(0.6, "smallest margin of the crop, in target sizes", 0.1, 2)


@dataclass(frozen=True)
class CodebookConfig(ComponentConfig):
    ring_width: float = option(0.8, "width of the ring of outside patches, in half target sides", 0, 2)
    recluster_iterations: int = option(1, "iterations of the approximate k-means of section 4.4", 1, 100)
    recluster_interval: int = option(20, "frames between two runs of k-means; the paper has N_R", 1, 1000)
    recluster_rate: float = option(0.5, "fraction by which codewords move to the result of k-means", 0.001, 1)


@dataclass(frozen=True)
class RefinementTriggerConfig(ComponentConfig):
    ratio: float = option(1.15, "refinement also needs a bag distance above this multiple of its mean", 0, 10)
    rate: float = option(0.1, "update rate of the mean bag distance", 0, 1)


@dataclass(frozen=True)
class RandomSamplingConfig(ComponentConfig):
    scale: float = option(0.01, "standard deviation of the candidates' log scale", 0, 0.2)
    aspect: float = option(0.005, "standard deviation of the candidates' log aspect ratio", 0, 0.2)
    angle: float = option(0.02, "standard deviation of the candidates' angle, in radians", 0, 0.5)


@dataclass(frozen=True)
class DenseSamplingConfig(ComponentConfig):
    aspect_exponent: float = option(0.5, "aspect of the resampled target: 0 is square, 1 the target's", 0, 1)
    min_quantization_error: float = option(
        0.1, "lower bound of the quantization error, the unit of `sigma`", 0.001, 1
    )
    distance_penalty: float = option(0.08, "score penalty per squared target size of displacement", 0, 10)
    similarity_rate: float = option(0.015, "update rate of the mean similarity that `caution` uses", 0, 1)
    cell_weight_rate: float = option(0.5, "update rate of the cell weights that `muting` sets", 0, 1)
    transfer_regularization: float = option(
        5.0, "weight, in patches, of the identity in the conversion of bags to new codewords", 0.001, 1e6
    )
    patch_contrast: float = option(0.15, "standard deviation to which IVT's patches are normalized", 0.01, 1)
    patch_noise: float = option(0.01, "added to a patch's standard deviation before normalization", 0.001, 1)
    residual_floor: float = option(0.01, "added to IVT's residual before its logarithm", 0.001, 10)


@dataclass(frozen=True)
class SABoFConfig(Config):
    sampling: str = option(
        "dense",
        "patch positions: a dense lattice pooled into a grid of bags, or random and shared by the candidates "
        "or separate for each",
        choices=("dense", "shared", "separate"),
    )
    descriptors: str = option(
        "hsv+lbp", "the patch descriptors, each with its own codebook", choices=DESCRIPTOR_NAMES, is_list=True
    )
    assignment: str = option(
        "soft", "codeword assignment: Eq. 1, Eq. 2 or Eq. 6", choices=("hard", "weighted", "soft")
    )
    nearest_words: int = option(3, "N_A: codewords to which a patch is soft-assigned", 1, MAX_CODEWORDS)
    sigma: float = option(
        1.0, "sigma of Eq. 6; with dense sampling, in median quantization errors", 0.01, 100
    )
    words: int = option(20, "N_C: codewords per codebook", 2, MAX_CODEWORDS)
    patches: int = option(120, "N_P: patches per target, which sets their radius (Eq. 5)", 4, 400)
    outside_patches: bool = option(True, "train the codebooks on patches around the target too")
    adaptive_radius: bool = option(True, "adapt the patch radius to the target's size (Eq. 4 and 5)")
    history: int = option(5, "N_R: frames of history for the codebooks and Eq. 4", 2, 50)
    ivt_start: bool = option(False, "track the first N_R frames with IVT, and train the codebooks on them")
    word_rate: float = option(0.0, "rate at which codewords move to their cluster means per frame", 0, 1)
    recluster: bool = option(True, "update the codebooks by k-means at regular intervals")
    candidates: int = option(120, "N_T: candidate poses per frame", 1, MAX_POSES)
    shift: float = option(0.38, "standard deviation of the candidates' position, in target sizes", 0, 1)
    grid: int = option(7, "dense sampling: bags along each side of the target", 1, 12)
    context: float = option(0.1, "dense sampling: fraction by which the grid exceeds the target", 0, 0.5)
    rotation: bool = option(True, "estimate rotation")
    borders: bool = option(True, "dense sampling: refine each edge of the reported box, within the frame")
    margin: float = option(0.5, "dense sampling: ranking margin over negatives; 0 for a plain template", 0, 2)
    learning_rate: float = option(0.01, "dense sampling: update rate of the reference bags", 0, 1)
    caution: float = option(15.0, "dense sampling: decay of the learning rate with a similarity drop", 0, 50)
    muting: float = option(0.5, "dense sampling: down-weighting of bags with large residuals", 0, 10)
    residual_weight: float = option(
        0.05, "dense sampling: weight of IVT's log residual in local search", 0, 10
    )
    alpha: float = option(0.3, "weight of IVT's pose in a refined result (section 4.4); 0 disables it", 0, 1)
    refine_above: float = option(0.15, "relative bag distance above which IVT refines the result", 0, 10)
    independent_ivt: bool = option(False, "run IVT on its own trajectory, and not around the selected pose")
    trigger: RefinementTriggerConfig = RefinementTriggerConfig()
    motion: MotionConfig = MotionConfig()
    redetection: RingSearchConfig = RingSearchConfig()
    color: ColorPriorConfig = ColorPriorConfig()
    crop: CropConfig = CropConfig()
    descriptor: DescriptorConfig = DescriptorConfig()
    codebook: CodebookConfig = CodebookConfig()
    random: RandomSamplingConfig = RandomSamplingConfig()
    dense: DenseSamplingConfig = DenseSamplingConfig()
    ranking: RankingConfig = RankingConfig()
    negatives: HardNegativeConfig = HardNegativeConfig()
    refinement: PoseRefinerConfig = PoseRefinerConfig()
    ivt: IVTModelConfig = IVTModelConfig(particles=100, shift=0.03, scale=0.02, aspect=0.02, angle=0.03)
    edges: ColorEdgeConfig = ColorEdgeConfig(rigid_similarity=0.6, margin_penalty=36, foreground_gain=0.3)
    confidence: TemplateConfidenceConfig = TemplateConfidenceConfig()

    @property
    def descriptor_names(self) -> list[str]:
        """The items of `descriptors`."""
        return split_list(self.descriptors)

    def list_option_dependencies(self) -> list[tuple[bool, str, str]]:
        is_dense, runs_ivt = self.sampling == "dense", self.ivt_start or self.alpha > 0
        return [
            (
                is_dense,
                "sampling=dense",
                "grid context margin learning_rate caution muting residual_weight dense ranking negatives "
                "refinement motion color borders edges redetection descriptor.lbp_margin",
            ),
            (not is_dense, "sampling=shared or sampling=separate", "random"),
            (
                self.assignment == "soft",
                "assignment=soft",
                "nearest_words sigma dense.min_quantization_error",
            ),
            (
                "hsv" in self.descriptor_names,
                "the descriptor hsv",
                "descriptor.hue_bins descriptor.saturation_bins descriptor.value_bins",
            ),
            (
                "lbp" in self.descriptor_names,
                "the descriptor lbp",
                "descriptor.lbp_radius descriptor.lbp_margin",
            ),
            (self.alpha > 0, "alpha above 0", "refine_above trigger independent_ivt"),
            (self.trigger.ratio > 0, "trigger.ratio above 0", "trigger.rate"),
            (
                self.recluster or self.word_rate > 0,
                "recluster=true or word_rate above 0",
                "dense.transfer_regularization",
            ),
            (
                self.recluster,
                "recluster=true",
                "codebook.recluster_iterations codebook.recluster_interval codebook.recluster_rate",
            ),
            (self.outside_patches, "outside_patches=true", "codebook.ring_width"),
            (
                self.rotation,
                "rotation=true",
                "random.angle ivt.angle refinement.angle_step refinement.angle_gain",
            ),
            *list_component_dependencies(self.margin, self.color, self.redetection, borders=self.borders),
            (self.caution > 0, "caution above 0", "dense.similarity_rate"),
            (self.muting > 0, "muting above 0", "dense.cell_weight_rate"),
            (
                self.residual_weight > 0,
                "residual_weight above 0",
                "dense.patch_contrast dense.patch_noise dense.residual_floor",
            ),
            (
                runs_ivt,
                "ivt_start=true or alpha above 0",
                "ivt.particles ivt.shift ivt.scale ivt.aspect ivt.angle ivt.skew",
            ),
            (
                self.ivt_start or (self.independent_ivt and self.alpha > 0),
                "ivt_start=true or independent_ivt=true",
                "ivt.temperature",
            ),
            (
                runs_ivt or (is_dense and self.residual_weight > 0),
                "ivt_start=true, or alpha or residual_weight above 0",
                "ivt",
            ),
        ]


SABOF_PAPER_CONFIG = SABoFConfig(
    # Printed in section 5.1
    sampling="shared",
    sigma=1 / 9,
    nearest_words=3,
    words=20,
    patches=40,
    history=5,
    ivt_start=True,
    word_rate=1,
    candidates=300,
    alpha=0.7,
    residual_weight=0,
    codebook=CodebookConfig(recluster_iterations=2, recluster_interval=5, recluster_rate=1),
    # Left open by the paper
    shift=0.06,
    refine_above=0.2,
    independent_ivt=True,
    trigger=RefinementTriggerConfig(ratio=0),
    ivt=IVTModelConfig(angle=0.002),
    random=RandomSamplingConfig(scale=0.003, aspect=0.002, angle=0.005),
)
