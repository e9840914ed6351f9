"""The self-contained HTML page."""

import base64
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from sabof_vot.clips.attributes import ATTRIBUTE_NAMES
from sabof_vot.clips.clip import Clip
from sabof_vot.leaderboard.comparison import Comparison
from sabof_vot.leaderboard.measures import get_benchmark_rules
from sabof_vot.leaderboard.protocols import PROTOCOLS
from sabof_vot.leaderboard.report.clip_views import build_clip_view
from sabof_vot.leaderboard.report.score_table import FAILURE_NOTE, ScoreTable
from sabof_vot.leaderboard.report.styles import get_color
from sabof_vot.leaderboard.report.tables import (
    LEAD_NOTE,
    build_display_columns,
    build_leaderboard_rows,
    format_number,
)
from sabof_vot.leaderboard.significance import MIN_CLIP_COUNT, SIGNIFICANCE_LEVEL, is_significant
from sabof_vot.leaderboard.tracker_result import compute_auc_p_values

_MAX_DETAILED_CLIPS = 400
_TARGET_THUMBNAIL_COUNT = 1200  # of all clips, about 20 kB each
_MIN_SAMPLE_COUNT, _MAX_SAMPLE_COUNT = 6, 24  # per clip
_MAX_PAIRED_TRACKERS = 16


def write_page(
    path: Path,
    comparison: Comparison,
    title: str,
    plot_paths: Sequence[Path],
    attribute_table: ScoreTable | None,
) -> None:
    """Write the page with the SVG files `plot_paths` embedded. Thumbnails are built one clip at a time."""
    results = list(comparison.standings.values())
    paired_results = results[:_MAX_PAIRED_TRACKERS] if len(comparison.clips) > 1 else []
    clip_aucs = {
        clip.name: [result.by_clip[clip.name].auc for result in results] for clip in comparison.clips
    }
    detailed_clips = _select_by_auc_range(comparison.clips, clip_aucs)
    sample_count = _TARGET_THUMBNAIL_COUNT // len(detailed_clips)
    sample_count = min(max(sample_count, _MIN_SAMPLE_COUNT), _MAX_SAMPLE_COUNT)
    headings = (
        [column.heading.split()[0] for column in attribute_table.groups[0].columns] if attribute_table else []
    )
    _render_template(
        "index.html",
        path,
        benchmark_note=get_benchmark_rules(comparison.benchmark).description,
        attribute_table=attribute_table,
        attribute_names={name: ATTRIBUTE_NAMES[name] for name in headings if name in ATTRIBUTE_NAMES},
        title=title,
        protocol=PROTOCOLS[comparison.protocol],
        clips=comparison.clips,
        frame_count=sum(len(clip.frames) for clip in comparison.clips),
        results=results,
        columns=build_display_columns(build_leaderboard_rows(results)),
        lead_note=LEAD_NOTE,
        plots={plot_path.stem: base64.b64encode(plot_path.read_bytes()).decode() for plot_path in plot_paths},
        paired_results=paired_results,
        auc_differences={
            (row, column): paired_results[row].compute_auc_difference(paired_results[column])
            for row, column in combinations(range(len(paired_results)), 2)
        },
        p_values=compute_auc_p_values(results),
        significance_level=SIGNIFICANCE_LEVEL,
        min_clip_count=MIN_CLIP_COUNT,
        clip_aucs=clip_aucs,
        view_indices={clip.name: index for index, clip in enumerate(detailed_clips)},
        views=(build_clip_view(comparison, clip, sample_count) for clip in detailed_clips),
        get_color=get_color,
        is_significant=is_significant,
        format_number=format_number,
    )


def write_summary_page(
    path: Path, table: ScoreTable, comparisons: Mapping[str, Comparison], directories: Mapping[str, Path]
) -> None:
    """Write the page with `table`, and a link to each dataset's report in the relative `directories`."""
    protocol = PROTOCOLS[next(iter(comparisons.values())).protocol]
    variables = {"table": table, "comparisons": comparisons, "directories": directories, "protocol": protocol}
    _render_template("summary.html", path, get_benchmark_rules=get_benchmark_rules, **variables)


def _render_template(name: str, path: Path, **variables: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sabof_vot.leaderboard.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    stream = environment.get_template(name).stream(failure_note=FAILURE_NOTE, **variables)
    stream.dump(str(path), "utf-8", "replace")


def _select_by_auc_range(clips: list[Clip], clip_aucs: dict[str, list[float]]) -> list[Clip]:
    """Return the clips on which the trackers differ most, in their original order."""
    auc_ranges = np.array([np.ptp(clip_aucs[clip.name]) for clip in clips])
    return [clips[index] for index in sorted(np.argsort(-auc_ranges, kind="stable")[:_MAX_DETAILED_CLIPS])]
