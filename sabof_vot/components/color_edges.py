"""The edge model on the color prior's likelihood map. It changes the reported box, not the tracked pose."""

from dataclasses import dataclass

from sabof_vot.components.edge_model import EdgeModel, EdgeModelConfig, compute_deformation
from sabof_vot.core.config import option
from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import Array, Box, Pose


@dataclass(frozen=True)
class ColorEdgeConfig(EdgeModelConfig):
    similarity_rate: float = option(0.08, "update rate of the similarity to the first frame", 0, 1)
    rigid_similarity: float = option(0.8, "that similarity above which the deformation is 0", 0.1, 1)


class ColorEdgeRefiner:
    """`maps` and `region` are those of `ColorPrior.compute_edge_maps`."""

    def __init__(self, config: ColorEdgeConfig, maps: Array, region: CropRegion, pose: Pose) -> None:
        self._config, self._similarity = config, config.rigid_similarity
        self._edge_model = EdgeModel(config, maps, region, pose)

    def refine_box(self, maps: Array, region: CropRegion, pose: Pose, initial_similarity: float) -> Box:
        """Advance by one frame, and return the box. Its edges follow color more as the similarity falls."""
        self._similarity += self._config.similarity_rate * (initial_similarity - self._similarity)
        deformation = compute_deformation(self._similarity, self._config.rigid_similarity)
        self._edge_model.update_margins(maps, region, pose, deformation)
        return self._edge_model.compute_box(pose)
