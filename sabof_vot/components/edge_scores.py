"""Features of the candidate positions of a box's four edges, from strips across each edge.

The edges are left, right, top and bottom. A strip has `BOX_SAMPLES` samples from the box's center outward,
so that the edge lies at its middle, and as many along the edge.
"""

from enum import IntEnum

import numpy as np

from sabof_vot.core.geometry import Array
from sabof_vot.core.jit import jit_compile, jit_compile_helper

BOX_SAMPLES = 24  # per box side
_EDGE, _RADIUS = BOX_SAMPLES // 2, 7
CANDIDATE_SHIFTS = np.arange(-_RADIUS, _RADIUS + 1, dtype=np.float32) / BOX_SAMPLES  # outward, in box sides

_FOREGROUND, _COLOR, _GRAY = range(3)  # channels of a strip
_MEAN_FOREGROUND, _MAX_FOREGROUND, _MAX_COLOR, _TEXTURE = range(4)  # profiles
_POOL, _BAND = 4, 5  # samples that are averaged before a maximum; width of a wide band
_TEXTURE_NOISE, _GRAY_VARIANCE, _COLOR_VARIANCE = 6.0, 20.0, 0.005  # keep noise from being amplified


class EdgeFeature(IntEnum):
    """The last axis of `compute_edge_features`. `EdgeModelConfig` describes each."""

    FOREGROUND_STEP = 0
    FOREGROUND_CONTRAST = 1
    FOREGROUND_GAIN = 2
    FOREGROUND_MATCH = 3
    COLOR_GAIN = 4
    TEXTURE_RIDGE = 5
    TEXTURE_CONTRAST = 6
    TEXTURE_MATCH = 7
    GRAY_CORRELATION = 8
    COLOR_CORRELATION = 9


_FEATURE_COUNT = len(EdgeFeature)


@jit_compile
def extract_strips(maps: Array) -> tuple[Array, Array]:
    """Return the strips (4, 3, across, along) and their profiles (4, 4, across).

    `maps` is float32 (2 * BOX_SAMPLES, 2 * BOX_SAMPLES, 3): foreground probability, color likelihood and
    gray, with the box in its central half. A profile of maxima follows the parts that protrude.
    """
    size = BOX_SAMPLES
    strips, profiles = np.empty((4, 3, size, size), np.float32), np.empty((4, 4, size), np.float32)
    for channel in range(3):
        for i in range(size):
            for j in range(size):
                strips[0, channel, i, j] = maps[_EDGE + j, size - 1 - i, channel]
                strips[1, channel, i, j] = maps[_EDGE + j, size + i, channel]
                strips[2, channel, i, j] = maps[size - 1 - i, _EDGE + j, channel]
                strips[3, channel, i, j] = maps[size + i, _EDGE + j, channel]
    for edge in range(4):
        strip, profile, total_texture = strips[edge], profiles[edge], 0.0
        for i in range(size):
            for profile_index in range(4):
                profile[profile_index, i] = 0
            inner, outer = max(i - 1, 0), min(i + 1, size - 1)
            for start in range(0, size, _POOL):
                foreground = color = texture = np.float32(0)
                for j in range(start, start + _POOL):
                    foreground += strip[_FOREGROUND, i, j]
                    color += strip[_COLOR, i, j]
                    texture += abs(strip[_GRAY, outer, j] - strip[_GRAY, inner, j])
                profile[_MEAN_FOREGROUND, i] += foreground / size
                profile[_MAX_FOREGROUND, i] = max(profile[_MAX_FOREGROUND, i], foreground / _POOL)
                profile[_MAX_COLOR, i] = max(profile[_MAX_COLOR, i], color / _POOL)
                profile[_TEXTURE, i] += texture / size
            total_texture += profile[_TEXTURE, i]
        for i in range(size):
            profile[_TEXTURE, i] /= 2 * total_texture / size + _TEXTURE_NOISE
    return strips, profiles


@jit_compile
def compute_edge_features(
    strips: Array, profiles: Array, initial_strips: Array, initial_profiles: Array, contrast_floor: float
) -> Array:
    """Return (4 edges, len(CANDIDATE_SHIFTS), len(EdgeFeature)). Inputs are from `extract_strips`."""
    features = np.empty((4, 2 * _RADIUS + 1, _FEATURE_COUNT), np.float32)
    foreground_level, foreground_scale = _compute_levels(profiles[:, _MAX_FOREGROUND], contrast_floor)
    color_level, color_scale = _compute_levels(profiles[:, _MAX_COLOR], contrast_floor)
    for edge in range(4):
        mean, maximum, color, texture = (
            profiles[edge, 0],
            profiles[edge, 1],
            profiles[edge, 2],
            profiles[edge, 3],
        )
        foreground_gain = color_gain = 0.0
        for candidate in range(features.shape[1]):
            i, row = _EDGE - _RADIUS + candidate, features[edge, candidate]  # i is the first sample outside
            foreground_gain += foreground_scale * (maximum[i - 1] - foreground_level)
            color_gain += color_scale * (color[i - 1] - color_level)
            row[0] = _compute_step(mean, i, 2)
            row[1] = _compute_step(maximum, i, _BAND) * foreground_scale
            row[2] = foreground_gain
            row[3] = _match_profile(maximum, initial_profiles[edge, _MAX_FOREGROUND], i)
            row[4] = color_gain
            row[5] = (texture[i - 1] + texture[i]) / 2
            row[6] = _compute_step(texture, i, _BAND)
            row[7] = _match_profile(texture, initial_profiles[edge, _TEXTURE], i)
            row[8] = _correlate_strip(strips[edge, _GRAY], initial_strips[edge, _GRAY], i, _GRAY_VARIANCE)
            row[9] = _correlate_strip(strips[edge, _COLOR], initial_strips[edge, _COLOR], i, _COLOR_VARIANCE)
    return features


@jit_compile_helper
def _compute_levels(profiles: Array, contrast_floor: float) -> tuple[float, float]:
    """Return the level halfway between the box's core and its surround, and about 1 / their contrast."""
    core = surround = 0.0
    width = BOX_SAMPLES // 3
    for edge in range(4):
        for i in range(width):
            core += profiles[edge, i] / (4 * width)
            surround += profiles[edge, 2 * width + i] / (4 * width)
    contrast = max(core - surround, 0.0)
    return (core + surround) / 2, contrast / (contrast * contrast + contrast_floor)


@jit_compile_helper
def _compute_step(profile: Array, edge_index: int, width: int) -> float:
    """Return the mean of `width` samples inside the edge minus that of as many outside."""
    total = 0.0
    for i in range(width):
        total += profile[edge_index - 1 - i] - profile[edge_index + i]
    return total / width


@jit_compile_helper
def _match_profile(profile: Array, initial: Array, edge_index: int) -> float:
    """Return the negative squared distance of the two zero-mean profiles around their edges."""
    total = power = 0.0
    for i in range(-_BAND, _BAND):
        difference = profile[edge_index + i] - initial[_EDGE + i]
        total += difference
        power += difference * difference
    return total * total / (2 * _BAND) - power


@jit_compile_helper
def _correlate_strip(strip: Array, initial: Array, edge_index: int, noise_variance: float) -> float:
    """Return the normalized correlation of a band inside the edge, and two samples outside it."""
    count = (_BAND + 2) * BOX_SAMPLES
    a, b = (
        strip.ravel()[(edge_index - _BAND) * BOX_SAMPLES :],
        initial.ravel()[(_EDGE - _BAND) * BOX_SAMPLES :],
    )
    sum_a = sum_b = sum_aa = sum_bb = sum_ab = np.float32(0)
    for i in range(count):
        x, y = a[i] - a[0], b[i] - b[0]  # centering limits the rounding error
        sum_a, sum_b = sum_a + x, sum_b + y
        sum_aa, sum_bb, sum_ab = sum_aa + x * x, sum_bb + y * y, sum_ab + x * y
    power_a = sum_aa - sum_a * sum_a / count + count * noise_variance
    power_b = sum_bb - sum_b * sum_b / count + count * noise_variance
    return (sum_ab - sum_a * sum_b / count) / np.sqrt(power_a * power_b)
