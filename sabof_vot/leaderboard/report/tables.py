"""The leaderboard as rows, for CSV files, the terminal and the page."""

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from sabof_vot.leaderboard.measures import BENCHMARK_MEASURES
from sabof_vot.leaderboard.scores import Scores
from sabof_vot.leaderboard.significance import SIGNIFICANCE_LEVEL, compute_bootstrap_interval, is_significant
from sabof_vot.leaderboard.tracker_result import TrackerResult, compute_auc_p_values

Row: TypeAlias = dict[str, Any]  # values by CSV column name

LEAD_NOTE = (
    "Lead is the AUC difference to the next-ranked tracker; "
    f"* marks p < {SIGNIFICANCE_LEVEL} (paired t-test over clips, Holm-corrected)."
)

_ACCURACY_MEASURES = ("auc", "precision", "success", "overlap")
_MEASURES = (*_ACCURACY_MEASURES, "error", "valid_frames", "fps", "cpu_fps")
_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")


class Cell(NamedTuple):
    """A displayed value."""

    sort_key: float
    text: str


def build_leaderboard_rows(results: Sequence[TrackerResult]) -> list[Row]:
    """Return the rows of `leaderboard.csv` for all `results` of a comparison, in rank order."""
    p_values = compute_auc_p_values(results)
    rows = []
    for rank, result in enumerate(results):
        row: Row = {"tracker": result.label, **_get_measures(result.overall, _MEASURES)}
        for measure in ("auc", "precision"):
            interval = compute_bootstrap_interval(result.get_clip_values(measure))
            row[f"{measure}_low"], row[f"{measure}_high"] = interval
        row |= {f"{measure}_sd": result.spread(measure) for measure in _ACCURACY_MEASURES}
        is_last = rank == len(results) - 1
        lead = (math.nan,) * 3 if is_last else result.compute_auc_difference(results[rank + 1])
        row["lead"], row["lead_low"], row["lead_high"] = lead
        row |= {"clips": len(result.by_clip), "seeds": len(result.by_seed), "failed": len(result.failures)}
        row["lead_p"] = math.nan if is_last else p_values[rank, rank + 1]
        rows.append(row | _get_measures(result.overall, BENCHMARK_MEASURES))
    return rows


def build_clip_rows(results: Sequence[TrackerResult]) -> list[Row]:
    """Return the rows of `clips.csv`: one per tracker and clip."""
    return [
        {
            "tracker": result.label,
            "clip": clip_name,
            **_get_measures(scores, _MEASURES),
            "auc_sd": result.spread("auc", clip_name),
            "failed": sum(failed_clip_name == clip_name for failed_clip_name, _, _ in result.failures),
            **_get_measures(scores, BENCHMARK_MEASURES),
        }
        for result in results
        for clip_name, scores in result.by_clip.items()
    ]


def build_attribute_row(label: str, attribute: str, clip_count: int, scores: Scores) -> Row:
    """Return one row of `attributes.csv`."""
    measures = _get_measures(scores, [*_ACCURACY_MEASURES, *BENCHMARK_MEASURES])
    return {"tracker": label, "attribute": attribute, "clips": clip_count, **measures}


def write_csv(path: Path, rows: Sequence[Row]) -> None:
    """Write `rows`, with NaN as an empty cell and an apostrophe before text that starts like a formula."""
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(rows[0])
        writer.writerows(map(_format_csv_value, row.values()) for row in rows)


def format_number(value: float, decimals: int = 3) -> str:
    """Return `value` as display text, with "-" for NaN."""
    if math.isnan(value):
        return "-"
    return f"{value:.{decimals}f}" if abs(value) < 1e6 else f"{value:.1e}"


def pad_to_equal_width(texts: Sequence[str], alignment: str) -> list[str]:
    """Pad `texts` with spaces to the width of the longest. `alignment` is "<" or ">"."""
    width = max(map(len, texts))
    return [f"{text:{alignment}{width}}" for text in texts]


def build_display_columns(rows: Sequence[Row]) -> dict[str, list[Cell]]:
    """Return the cells of the leaderboard `rows` by heading, without the columns that are empty."""

    def format_column(name: str, decimals: int = 3) -> list[Cell]:
        return [Cell(row[name], format_number(row[name], decimals)) for row in rows]

    columns = {
        "AUC": format_column("auc"),
        "95% interval": [
            Cell(row["auc_low"], f"{format_number(row['auc_low'])}-{format_number(row['auc_high'])}")
            for row in rows
        ],
        "Seed SD": format_column("auc_sd"),
        "Lead": [
            Cell(row["lead"], format_number(row["lead"]) + ("*" if is_significant(row["lead_p"]) else " "))
            for row in rows
        ],
        **{measure.heading: format_column(name) for name, measure in BENCHMARK_MEASURES.items()},
        "Precision": format_column("precision"),
        "Success": format_column("success"),
        "Overlap": format_column("overlap"),
        "Error px": format_column("error", 1),
        "Valid frames": format_column("valid_frames", 1),
        "fps": format_column("fps", 1),
        "CPU fps": format_column("cpu_fps", 1),
        "Failed": [Cell(row["failed"] or math.nan, str(row["failed"])) for row in rows],
    }
    return {
        heading: cells
        for heading, cells in columns.items()
        if not all(math.isnan(cell.sort_key) for cell in cells)
    }


def format_text_table(results: Sequence[TrackerResult]) -> str:
    """Return the leaderboard of `results` for a terminal."""
    columns = build_display_columns(build_leaderboard_rows(results))
    lines = pad_to_equal_width(["Tracker", *(result.label for result in results)], "<")
    for heading, cells in columns.items():
        texts = pad_to_equal_width([heading, *(cell.text for cell in cells)], ">")
        lines = [f"{line}  {text}" for line, text in zip(lines, texts, strict=True)]
    if "Lead" in columns:
        lines += ["", LEAD_NOTE]
    return "\n".join(lines)


def _get_measures(scores: Scores, names: Iterable[str]) -> Row:
    return {name: float(getattr(scores, name)) for name in names}


def _format_csv_value(value: str | float) -> str:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_PREFIXES) else value
    return "" if math.isnan(value) else f"{value:.10g}"
