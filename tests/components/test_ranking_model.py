import numpy as np
from random_arrays import generate_noise
from scipy import optimize

from sabof_vot.components.ranking_model import LinearRankingModel, RankingConfig


def test_update_reaches_passive_aggressive_optimum():
    target, negative = generate_noise(2, 10) / 3
    feature_weights = np.linspace(0.1, 1, 10, dtype=np.float32)
    model = LinearRankingModel(RankingConfig(aggressiveness=0.18), target, feature_weights)
    before = model.compute_scores(np.eye(10, dtype=np.float32)) / feature_weights
    model.update(target, negative[None], np.array([5.0]), learning_rate=0.0)

    def compute_cost(vector):
        return (
            feature_weights @ (vector - before) ** 2
            + 0.18 * max(5 - (target - negative) @ (vector * feature_weights), 0) ** 2
        )

    after = model.compute_scores(np.eye(10, dtype=np.float32)) / feature_weights
    np.testing.assert_allclose(after, optimize.minimize(compute_cost, before.astype(float)).x, atol=1e-3)
