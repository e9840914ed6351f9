"""The tables of the SABoF and AIF papers, clip by clip, beside the scores of our presets."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from benchmark_settings import Settings
from markdown_tables import Table, format_number

from sabof_vot.clips.layouts import find_entries

_PRINTED_DIRECTORY = Path(__file__).with_name("printed")
_SEED_COUNT = 3
# Each has a file `PAPER-MEASURE.csv` in `_PRINTED_DIRECTORY`, and a table of the same name.
_MEASURES_BY_PAPER = {"sabof": ("overlap", "error"), "aif": ("precision", "success")}
_TRACKERS_BY_PAPER = {"sabof": ("sabof-paper", "sabof", "bof", "ivt"), "aif": ("aif-paper", "aif", "ssc")}


def measure_paper_tables(settings: Settings) -> Iterator[Table]:
    """The papers' tables for `sabof` and `aif`, on those of their clips that `otb` has."""
    entries = {entry.name: entry for entry in find_entries(settings.data_directory / "otb")}
    for paper, trackers in _TRACKERS_BY_PAPER.items():
        for measure in _MEASURES_BY_PAPER[paper] if paper in settings.trackers else ():
            with (_PRINTED_DIRECTORY / f"{paper}-{measure}.csv").open(newline="") as file:
                csv_rows = list(csv.DictReader(file))
            printed_rows = {row.pop("clip"): row for row in csv_rows if row["clip"] in entries}
            clips = [entries[name].load_clip() for name in printed_rows]
            standings = settings.run_comparison(trackers, clips, seeds=_SEED_COUNT).standings
            values_by_clip = {
                clip_name: {heading: float(value) for heading, value in printed_row.items()}
                | {f"`{name}`": getattr(standings[name].by_clip[clip_name], measure) for name in trackers}
                for clip_name, printed_row in printed_rows.items()
            }
            yield _build_table(f"{paper}-{measure}", values_by_clip)


def _build_table(name: str, values_by_clip: dict[str, dict[str, float]]) -> Table:
    clip_values = list(values_by_clip.values())
    means = {heading: np.mean([values[heading] for values in clip_values]) for heading in clip_values[0]}
    rows = [
        {"Clip": clip_name} | {heading: format_number(value) for heading, value in values.items()}
        for clip_name, values in (values_by_clip | {"Mean": means}).items()
    ]
    return Table(name, rows)
