"""A table with a row per tracker and groups of columns, for the terminal, the page and LaTeX."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from sabof_vot.leaderboard.attribute_scores import AttributeScores
from sabof_vot.leaderboard.comparison import Comparison
from sabof_vot.leaderboard.measures import MEASURES, get_benchmark_rules
from sabof_vot.leaderboard.report.tables import format_number, pad_to_equal_width
from sabof_vot.leaderboard.scores import Scores

FAILURE_NOTE = "Includes failed runs, which score zero."


class Column(NamedTuple):
    """Values by tracker label, of which the largest is the best. `latex_heading` defaults to `heading`."""

    heading: str
    values: dict[str, float]
    decimals: int = 3
    latex_heading: str = ""

    def format_value(self, label: str) -> str:
        """Return the value of the tracker `label` as text, with "-" if it has none."""
        return format_number(self.values.get(label, math.nan), self.decimals)

    def is_best(self, label: str) -> bool:
        """Return whether the value of `label` equals the largest one after rounding to `decimals`."""
        known_values = [value for value in self.values.values() if not math.isnan(value)]
        return bool(known_values) and self.format_value(label) == format_number(
            max(known_values), self.decimals
        )


class ColumnGroup(NamedTuple):
    """The columns of one dataset, and the labels of the trackers with a failed run on it."""

    title: str
    columns: list[Column]
    failed_labels: set[str]


class ScoreTable(NamedTuple):
    """The trackers' labels in the order of the rows, and the groups."""

    labels: list[str]
    groups: list[ColumnGroup]

    @property
    def has_failures(self) -> bool:
        """Whether `FAILURE_NOTE` applies to any value."""
        return any(group.failed_labels for group in self.groups)


def build_dataset_table(comparisons: Mapping[str, Comparison]) -> ScoreTable:
    """Return each benchmark's measures, for finished comparisons by dataset name.

    Rows are in descending order of the sum of each dataset's main measure. A single dataset also gets fps.
    """
    groups = []
    for name, comparison in comparisons.items():
        scores = {label: result.overall for label, result in comparison.standings.items()}
        columns = [
            Column(
                MEASURES[key].heading,
                _get_measure_by_label(scores, key),
                latex_heading=MEASURES[key].latex_heading,
            )
            for key in get_benchmark_rules(comparison.benchmark).measure_names
        ]
        speeds = _get_measure_by_label(scores, "fps")
        if len(comparisons) == 1 and not all(map(math.isnan, speeds.values())):
            columns.append(Column("fps", speeds, 1))
        groups.append(
            ColumnGroup(format_dataset_title(name, comparison), columns, _get_failed_labels(comparison))
        )
    labels = dict.fromkeys(label for comparison in comparisons.values() for label in comparison.standings)
    totals = {label: sum(group.columns[0].values.get(label, 0) for group in groups) for label in labels}
    return ScoreTable(sorted(totals, key=lambda label: -totals[label]), groups)


def build_attribute_table(comparison: Comparison, attributes: Mapping[str, AttributeScores]) -> ScoreTable:
    """Return the benchmark's main measure, with a column for each of `attributes`."""
    measure = get_benchmark_rules(comparison.benchmark).measure_names[0]
    columns = [
        Column(f"{name} ({scores.clip_count})", _get_measure_by_label(scores.by_label, measure))
        for name, scores in attributes.items()
    ]
    title = f"{MEASURES[measure].heading} by attribute (number of clips)"
    return ScoreTable(
        list(comparison.standings), [ColumnGroup(title, columns, _get_failed_labels(comparison))]
    )


def format_dataset_title(name: str, comparison: Comparison) -> str:
    """Return the dataset's `name`, followed by its benchmark if `name` does not contain that."""
    benchmark = comparison.benchmark or ""
    is_named = benchmark.casefold().replace("-", "") in name.casefold().replace("-", "")
    return name if is_named else f"{name} ({benchmark})"


def format_score_table(table: ScoreTable) -> str:
    """Return `table` for a terminal."""
    lines = pad_to_equal_width(["", "Tracker", *table.labels], "<")
    for group in table.groups:
        columns = [
            pad_to_equal_width([item.heading, *map(item.format_value, table.labels)], ">")
            for item in group.columns
        ]
        texts = pad_to_equal_width([group.title, *map("  ".join, zip(*columns, strict=True))], ">")
        lines = [f"{line}    {text}" for line, text in zip(lines, texts, strict=True)]
    return "\n".join(lines)


def _get_measure_by_label(scores_by_label: Mapping[str, Scores], measure: str) -> dict[str, float]:
    return {label: float(getattr(scores, measure)) for label, scores in scores_by_label.items()}


def _get_failed_labels(comparison: Comparison) -> set[str]:
    return {label for label, result in comparison.standings.items() if result.failures}
