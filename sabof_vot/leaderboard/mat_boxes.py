"""The boxes of one run in a `.mat` file of the OTB toolkit, which stores each tracker's own state."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sabof_vot.core.geometry import Array


def convert_run_to_boxes(run: dict[str, Any]) -> Array:
    """Return float (N, 4) x, y, w, h for a run's struct, by the geometry and rounding of `calcSeqErrRobust`.

    Raises:
        ValueError: The type is unknown, or `res` has the wrong shape for it.
        KeyError: A field is missing.
    """
    states = np.atleast_2d(np.asarray(run["res"], float))
    state_type = run["type"] if "type" in run or "transformType" not in run else run["transformType"]
    if state_type not in _STATE_TYPES:
        raise ValueError(f"type must be one of {', '.join(_STATE_TYPES)}; got {state_type!r}")
    states = states if "type" in run else states.T
    column_count, convert_states = _STATE_TYPES[state_type]
    if states.shape[1:] != (column_count,):
        raise ValueError(
            f"res of type {state_type} must have {column_count} columns; got shape {states.shape}"
        )
    return convert_states(states, run)


def _convert_ivt_warps(states: Array, run: dict[str, Any]) -> Array:
    """A row is the center, and then the matrix that maps offsets from the template's center."""
    half_diagonals = states[:, 2:].reshape(-1, 2, 2) @ (np.asarray(run["tmplsize"], float) / 2)
    top_left, bottom_right = np.floor([states[:, :2] - half_diagonals, states[:, :2] + half_diagonals])
    return np.hstack([top_left, bottom_right - top_left])


def _convert_l1_warps(states: Array, run: dict[str, Any]) -> Array:
    """A row is a matrix and a translation, in (row, column) coordinates."""
    matrices, translations = states[:, :4].reshape(-1, 2, 2), states[:, 4:]
    top_left, bottom_right = (
        np.floor(matrices @ corner + translations + 0.5)[:, ::-1]
        for corner in (np.ones(2), np.asarray(run["tmplsize"], float))
    )
    return np.hstack([top_left, bottom_right - top_left + 1])


def _convert_lucas_kanade_warps(states: Array, run: dict[str, Any]) -> Array:
    """Two rows are a 2x3 warp minus the identity."""
    return _warp_template(states.reshape(-1, 2, 3) + np.eye(2, 3), run)


def _convert_similarities(states: Array, run: dict[str, Any]) -> Array:
    scale, angle, x, y = states.T
    cos, sin = scale * np.cos(angle), scale * np.sin(angle)
    return _warp_template(np.moveaxis(np.array([[cos, -sin, x], [sin, cos, y]]), 2, 0), run)


def _convert_corners(states: Array, run: dict[str, Any]) -> Array:
    """Two rows are the x and the y of four corners."""
    corners = states.reshape(-1, 2, 4)
    return np.floor(np.hstack([corners.min(axis=2), np.ptp(corners, axis=2) + 1]) + 0.5)


def _warp_template(warps: Array, run: dict[str, Any]) -> Array:
    height, width = np.asarray(run["tmplsize"], float).reshape(2)
    return _convert_corners(
        warps @ np.array([[1, 1, width, width], [1, height, height, 1], [1, 1, 1, 1]]), run
    )


_STATE_TYPES: dict[str, tuple[int, Callable[[Array, dict[str, Any]], Array]]] = {
    "rect": (4, lambda states, _: states),
    "ivtAff": (6, _convert_ivt_warps),
    "L1Aff": (6, _convert_l1_warps),
    "LK_Aff": (3, _convert_lucas_kanade_warps),
    "4corner": (4, _convert_corners),
    "affine": (4, _convert_corners),
    "SIMILARITY": (4, _convert_similarities),
}
