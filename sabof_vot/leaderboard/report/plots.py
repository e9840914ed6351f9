"""The plots of a comparison. They use neither pyplot nor its global settings."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sabof_vot.core.geometry import Array
from sabof_vot.leaderboard.benchmark_scores import NORMALIZED_ERROR_THRESHOLDS
from sabof_vot.leaderboard.report.score_table import ScoreTable
from sabof_vot.leaderboard.report.speed_plot import draw_speeds
from sabof_vot.leaderboard.report.styles import format_plot_label, get_line_style, get_marker_slice
from sabof_vot.leaderboard.scores import ERROR_THRESHOLDS_PX, OVERLAP_THRESHOLDS
from sabof_vot.leaderboard.tracker_result import TrackerResult

# The file name, axis labels and thresholds, by the measure that the legend gives.
_CURVE_PLOTS = {
    "auc": ("success", "Overlap threshold", "Success rate", OVERLAP_THRESHOLDS),
    "precision": ("precision", "Center error threshold (px)", "Precision", ERROR_THRESHOLDS_PX),
    "normalized_precision": (
        "normalized_precision",
        "Center error threshold (box sizes)",
        "Precision",
        NORMALIZED_ERROR_THRESHOLDS,
    ),
}
# Type 42 embeds TrueType text, which editors can change and publishers accept. The default is Type 3.
_RC_PARAMS = {"pdf.fonttype": 42}
_MIN_SPOKE_COUNT = 3


def write_plots(
    directory: Path, results: Sequence[TrackerResult], protocol: str, attribute_table: ScoreTable | None
) -> list[Path]:
    """Write the plots of the ranked `results` to a new `directory` as SVG, PDF and PNG; return the SVGs."""
    directory.mkdir()
    with matplotlib.style.context(["default", _RC_PARAMS]):  # got10k's reports change the global font size
        figures = _draw_figures(results, protocol.upper())
        if attribute_table and len(attribute_table.groups[0].columns) >= _MIN_SPOKE_COUNT:
            figures["attributes"] = _draw_radar_chart(attribute_table)
        for name, figure in figures.items():
            figure.savefig(directory / f"{name}.svg", bbox_inches="tight", metadata={"Date": None})
            figure.savefig(directory / f"{name}.pdf", bbox_inches="tight", metadata={"CreationDate": None})
            figure.savefig(directory / f"{name}.png", bbox_inches="tight", dpi=150)
    return [directory / f"{name}.svg" for name in figures]


def _draw_figures(results: Sequence[TrackerResult], protocol: str) -> dict[str, Any]:
    figures = {}
    for measure, (name, x_label, y_label, thresholds) in _CURVE_PLOTS.items():
        if not math.isnan(getattr(results[0].overall, measure)):
            axes = _create_axes(f"{name.replace('_', ' ').capitalize()} ({protocol})", x_label, y_label)
            _draw_curves(axes, results, thresholds, f"{name}_curve", measure)
            figures[name] = axes.figure
    speed_axes = _create_axes(f"Accuracy against speed ({protocol})", "Frames per second", "Success AUC")
    draw_speeds(speed_axes, results)
    return figures | {"speed": speed_axes.figure}


def _create_axes(title: str, x_label: str, y_label: str) -> Axes:
    axes = Figure(figsize=(5.2, 4.2)).add_axes((0.125, 0.125, 0.84, 0.79))
    axes.set(title=title, xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.grid(color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _draw_curves(
    axes: Axes, results: Sequence[TrackerResult], thresholds: Array, curve_name: str, measure: str
) -> None:
    legend_entries = []
    for rank, result in enumerate(results):
        curve = (vars(result.overall) | result.overall.benchmark_values)[curve_name]
        score = getattr(result.overall, measure)
        [line] = axes.plot(
            thresholds, curve, markevery=get_marker_slice(rank, len(curve)), **get_line_style(rank)
        )
        legend_entries.append((score, line, f"{score:.3f}  {format_plot_label(result.label)}"))
    _, lines, labels = zip(*sorted(legend_entries, key=lambda entry: -entry[0]), strict=True)
    axes.set(xlim=(0, thresholds[-1]), ylim=(0, 1.02))
    _add_legend(axes, lines, labels)


def _draw_radar_chart(table: ScoreTable) -> Figure:
    """All spokes share one scale, which starts below the lowest value."""
    [group] = table.groups
    figure = Figure(figsize=(5.2, 4.6))
    axes: Any = figure.add_axes((0.15, 0.1, 0.7, 0.76), polar=True)
    axes.set(theta_offset=math.pi / 2, theta_direction=-1, axisbelow=True)
    angles = np.linspace(0, 2 * math.pi, len(group.columns) + 1)
    columns = [*group.columns, group.columns[0]]
    values = np.array([[column.values[label] for column in columns] for label in table.labels])
    lines = [
        axes.plot(angles, row, linewidth=1.3, **get_line_style(rank))[0] for rank, row in enumerate(values)
    ]
    ticks = MaxNLocator(5).tick_values(max(np.nanmin(values) - 0.1, 0), min(np.nanmax(values) + 0.01, 1))
    axes.set(ylim=(ticks[0], ticks[-1]), yticks=ticks[1:], yticklabels=[])
    axes.set_xticks(angles[:-1], [format_plot_label(column.heading) for column in group.columns], fontsize=9)
    for angle, label in zip(angles, axes.get_xticklabels(), strict=False):
        label.set_horizontalalignment(
            ("right", "center", "left")[1 + int(np.sign(round(math.sin(angle), 1)))]
        )
    axes.tick_params("x", pad=0)
    background = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.5}
    for tick in ticks[1:]:  # tick labels would lie under the lines
        axes.text(
            angles[1] / 2,
            tick,
            f"{tick:.3g}",
            fontsize=7,
            ha="center",
            va="center",
            bbox=background,
            zorder=4,
        )
    axes.grid(color="#d8d8d8")
    axes.spines["polar"].set_color("#b0b0b0")
    axes.set_title(group.title, pad=26)
    _add_legend(axes, lines, list(map(format_plot_label, table.labels)))
    return figure


def _add_legend(axes: Axes, lines: Sequence[Any], labels: Sequence[str]) -> None:
    axes.legend(
        lines,
        [f" {label}" for label in labels],  # matplotlib 3.8 omits a label that starts with an underscore
        loc="upper center",
        bbox_to_anchor=(0.5, -0.14),  # below the axes, where a long legend covers no curve
        ncols=2 if max(map(len, labels)) < 26 else 1,
        fontsize=9,
        frameon=False,
        handlelength=3.5,
        handletextpad=0.4,
    )
