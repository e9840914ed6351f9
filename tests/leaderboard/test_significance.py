import numpy as np
import pytest
import scipy.stats

from sabof_vot.leaderboard.significance import (
    compute_bootstrap_interval,
    compute_pairwise_p_values,
    is_significant,
)

BASE_AUCS = np.array([0.2, 0.3, 0.4, 0.5, 0.6, 0.7])


def compute_p_value(differences):
    base_aucs = BASE_AUCS[: len(differences)]
    return compute_pairwise_p_values(np.array([base_aucs + differences, base_aucs]))[0, 1]


def test_bootstrap_interval_is_close_to_the_normal_approximation():
    values = np.random.default_rng(1).uniform(size=100)
    expected = scipy.stats.norm.interval(0.95, values.mean(), scipy.stats.sem(values))
    assert compute_bootstrap_interval(values) == pytest.approx(expected, abs=0.005)


def test_bootstrap_interval_of_one_clip_is_nan():
    assert np.isnan(compute_bootstrap_interval([0.5])).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("differences", "expected"),
    [
        pytest.param([0.5, 0.01, 0.01, 0.02, 0.01, 0.01], False, id="one-clip-provides-the-lead"),
        pytest.param([0.05, 0.04, 0.06, 0.05, 0.03, 0.07], True, id="consistent-lead"),
        pytest.param([0.1] * 6, True, id="constant-lead"),
        pytest.param([0] * 6, False, id="equal"),
        pytest.param([0.1] * 5, False, id="five-clips"),
    ],
)
def test_paired_test_accepts_only_a_consistent_lead(differences, expected):
    assert is_significant(compute_p_value(differences)) is expected


def test_p_values_have_the_holm_correction():
    aucs = np.random.default_rng(0).normal([[0.62], [0.52], [0.5]], 0.05, (3, 8))
    raw_p_values = {
        pair: scipy.stats.ttest_rel(*aucs[list(pair)]).pvalue for pair in [(0, 1), (0, 2), (1, 2)]
    }
    pairs = sorted(raw_p_values, key=raw_p_values.get)
    expected = np.maximum.accumulate([(3 - rank) * raw_p_values[pair] for rank, pair in enumerate(pairs)])
    p_values = compute_pairwise_p_values(aucs)
    assert [p_values[pair] for pair in pairs] == pytest.approx(expected)


def test_marginal_lead_is_not_significant_among_many_pairs():
    differences = np.array([0.05, 0.01, 0.06, 0.0, 0.03, 0.07])
    assert is_significant(compute_p_value(differences))
    assert not is_significant(
        compute_pairwise_p_values(np.array([BASE_AUCS + differences, *[BASE_AUCS] * 4]))[0, 1]
    )
