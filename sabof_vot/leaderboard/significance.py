"""Confidence intervals and paired tests. The clip is the unit of sampling."""

import math
import warnings
from collections.abc import Sequence

import numpy as np
import scipy.stats

from sabof_vot.core.geometry import Array

SIGNIFICANCE_LEVEL = 0.05
MIN_CLIP_COUNT = 6  # with fewer, one of two equal trackers wins every clip with a probability above 0.05

_RESAMPLE_COUNT = 2000


def compute_bootstrap_interval(clip_values: Sequence[float] | Array) -> tuple[float, float]:
    """Return the 95% percentile bootstrap interval of the mean of `clip_values`; NaN for a single value."""
    if len(clip_values) < 2 or np.isnan(clip_values).any():
        return math.nan, math.nan
    low, high = scipy.stats.bootstrap(
        (np.sort(clip_values),),  # sorted, so that the order of the clips has no effect
        np.mean,
        n_resamples=_RESAMPLE_COUNT,
        batch=100,
        method="percentile",
        random_state=np.random.default_rng(0),
    ).confidence_interval
    return float(low), float(high)


def compute_pairwise_p_values(clip_values: Array) -> Array:
    """Run a two-sided paired t-test on each pair of trackers, with Holm's correction for all pairs.

    A rank or sign test would not test the mean: it would accept a lead that one clip provides, as long as
    the negligible differences on the other clips have the same sign.

    Args:
        clip_values: (trackers, clips) values of one measure.

    Returns:
        Symmetric (trackers, trackers) adjusted p-values. NaN on the diagonal, and everywhere if there are
        fewer than `MIN_CLIP_COUNT` clips.
    """
    tracker_count, clip_count = clip_values.shape
    p_values = np.full((tracker_count, tracker_count), np.nan)
    if tracker_count > 1 and clip_count >= MIN_CLIP_COUNT:
        rows, columns = np.triu_indices(tracker_count, 1)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # constant differences
            raw_p_values = scipy.stats.ttest_rel(clip_values[rows], clip_values[columns], axis=1).pvalue
        # The test gives NaN for two trackers with equal values.
        adjusted_p_values = _apply_holm_correction(np.nan_to_num(raw_p_values, nan=1.0))
        p_values[rows, columns] = p_values[columns, rows] = adjusted_p_values
    return p_values


def is_significant(p_value: float) -> bool:
    """Return whether an adjusted `p_value` is below `SIGNIFICANCE_LEVEL`. NaN is not."""
    return bool(p_value < SIGNIFICANCE_LEVEL)


def _apply_holm_correction(p_values: Array) -> Array:
    order = np.argsort(p_values)
    adjusted_p_values = np.empty_like(p_values)
    adjusted_p_values[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted_p_values, 1.0)
