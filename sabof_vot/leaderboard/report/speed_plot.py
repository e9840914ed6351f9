"""The plot of AUC against speed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from sabof_vot.leaderboard.report.styles import format_plot_label, get_color, get_line_style
from sabof_vot.leaderboard.tracker_result import TrackerResult

_CHARACTER_WIDTH, _LINE_HEIGHT = 0.016, 0.045  # estimates, in axes coordinates


class _Extent(NamedTuple):
    """The area of a marker or of one line of text, in axes coordinates."""

    left: float
    right: float
    y: float


def draw_speeds(axes: Axes, results: Sequence[TrackerResult]) -> None:
    """Draw a labeled marker for each of the ranked `results` that has a speed."""
    timed_results = {rank: result for rank, result in enumerate(results) if math.isfinite(result.overall.fps)}
    if not timed_results:
        axes.text(0.5, 0.5, "No tracker has times for every run", ha="center")
        return
    speeds = [result.overall.fps for result in timed_results.values()]
    aucs = [result.overall.auc for result in timed_results.values()]
    min_fps, max_fps = min(speeds) / 2, max(speeds) * 2
    min_auc, max_auc = max(min(aucs) - 0.1, 0.0), min(max(aucs) + 0.1, 1.0)
    axes.set(xscale="log", xlim=(min_fps, max_fps), ylim=(min_auc, max_auc))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if max_fps / min_fps < 1000 else (1,)))
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    marker_positions = [
        (math.log(fps / min_fps, max_fps / min_fps), (auc - min_auc) / (max_auc - min_auc))
        for fps, auc in zip(speeds, aucs, strict=True)
    ]
    occupied_extents = [_Extent(x - 0.015, x + 0.015, y) for x, y in marker_positions]
    for (rank, result), (x, y) in zip(timed_results.items(), marker_positions, strict=True):
        point, color = (result.overall.fps, result.overall.auc), get_color(rank)
        face_color = "white" if result.is_imported else color  # imported times are from another machine
        axes.plot(
            *point, get_line_style(rank)["marker"], markersize=7, color=color, markerfacecolor=face_color
        )
        label = format_plot_label(result.label)
        extent = _find_label_position(x, y, _CHARACTER_WIDTH * len(label), occupied_extents)
        occupied_extents.append(extent)
        anchor_x, alignment = (extent.left, "left") if extent.left > x else (extent.right, "right")
        axes.annotate(
            label,
            point,
            (anchor_x, extent.y),
            textcoords="axes fraction",
            ha=alignment,
            va="center",
            fontsize=9,
            color=color,
        )


def _find_label_position(x: float, y: float, width: float, occupied_extents: list[_Extent]) -> _Extent:
    """Return the extent nearest to the marker at (`x`, `y`) among those with the fewest collisions."""
    candidates = [
        _Extent(left, left + width, y + line_offset * _LINE_HEIGHT)
        for line_offset in (0, 1, -1, 2, -2, 3, -3)
        for left in (x + 0.025, x - 0.025 - width)
    ]

    def count_collisions(extent: _Extent) -> int:
        is_outside_axes = extent.left < 0 or extent.right > 1.05 or not 0 < extent.y < 1
        return is_outside_axes + sum(
            other.left < extent.right and extent.left < other.right
            for other in occupied_extents
            if abs(other.y - extent.y) < 0.9 * _LINE_HEIGHT
        )

    return min(candidates, key=count_collisions)
