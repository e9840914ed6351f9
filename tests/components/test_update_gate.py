import math

import pytest

from sabof_vot.components.update_gate import UpdateGate


def test_gain_falls_with_relative_drop_in_similarity():
    gate = UpdateGate(sensitivity=10, similarity_rate=0.01)
    assert [gate.update_gain(similarity) for similarity in (0.8, 1.0)] == [1, 1]
    assert gate.update_gain(0.6) == pytest.approx(math.exp(-10 * (1 - 0.6 / 0.8)))
