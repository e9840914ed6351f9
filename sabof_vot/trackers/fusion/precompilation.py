"""The subset of fusion's kernels that a second process compiles."""

import numpy as np

from sabof_vot.components.edge_model import EdgeModel, EdgeModelConfig
from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import Box, box_to_pose
from sabof_vot.trackers.fusion.correlation_filter import CorrelationFilter, FilterConfig
from sabof_vot.trackers.fusion.detection import CueMaps
from sabof_vot.trackers.fusion.sparse_flow import FlowConfig, SparseFlowEstimator

_SIDE = 32  # pixels or cells; compilation depends only on dtypes and layouts


def run_late_kernels() -> None:
    """Run the components that the tracker calls last, in its order, on blank input."""
    box, region = Box(12, 12, 8, 8), CropRegion(_SIDE / 2, _SIDE / 2, 1.0, 1.0, 0.0, _SIDE, _SIDE)

    correlation_filter = CorrelationFilter(FilterConfig(), 1, _SIDE, (box.w, box.h))
    spectrum = correlation_filter.compute_spectrum(np.zeros((1, _SIDE, _SIDE), np.float32))
    correlation_filter.add_sample(spectrum, 0.0, 0.0, 1.0)
    correlation_filter.solve(1, 0.0)
    correlation_filter.compute_responses(spectrum)

    pose, maps = box_to_pose(box), np.zeros((_SIDE, _SIDE, 3), np.float32)
    EdgeModel(EdgeModelConfig(), maps, region, pose).update_margins(maps, region, pose, 0.0)

    cue_maps = CueMaps(region, maps, maps, maps, maps, (0.0, 0.0), np.zeros((2 * _SIDE, 2 * _SIDE), np.uint8))
    SparseFlowEstimator(FlowConfig()).estimate_log_zoom(cue_maps, cue_maps, box, np.zeros(2))
