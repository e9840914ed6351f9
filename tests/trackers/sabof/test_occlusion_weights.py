import pytest
from random_arrays import generate_noise

from sabof_vot.trackers.sabof.config import SABoFConfig
from sabof_vot.trackers.sabof.occlusion_weights import OcclusionWeights


def test_occluded_cell_gets_low_weight():
    reference_bags, occlusion = generate_noise(2, 9, 5), OcclusionWeights(SABoFConfig(grid=3, muting=0.5))
    bags = reference_bags + 0.1
    occlusion.update(bags, reference_bags)
    assert occlusion.cell_weights == pytest.approx(1, abs=1e-3)
    bags[:, 4] += 1
    for _ in range(4):
        occlusion.update(bags, reference_bags)
    assert occlusion.cell_weights[4] < 0.1
    assert occlusion.cell_weights.mean() == pytest.approx(1)
