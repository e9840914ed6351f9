"""The output directory of a comparison on several datasets: one table, and a report for each."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from sabof_vot.leaderboard.comparison import Comparison
from sabof_vot.leaderboard.report.latex import write_latex_table
from sabof_vot.leaderboard.report.page import write_summary_page
from sabof_vot.leaderboard.report.score_table import build_dataset_table
from sabof_vot.leaderboard.report.tables import build_clip_rows, build_leaderboard_rows, write_csv
from sabof_vot.leaderboard.report.writer import OPTIONAL_REPORT_PATHS, assign_file_names
from sabof_vot.storage.ownership import OutputDirectory


def assign_dataset_names(roots: Sequence[Path]) -> list[str]:
    """Return the name of each of the distinct `roots`, with the fewest parents that make it unique."""
    part_lists = [Path(os.path.abspath(root)).parts for root in roots]  # noqa: PTH100 - keeps a link's name

    def find_unique_suffix(parts: tuple[str, ...]) -> str:
        counts = (
            n for n in range(1, len(parts)) if sum(other[-n:] == parts[-n:] for other in part_lists) == 1
        )
        return "/".join(parts[-next(counts, len(parts)) :])

    return list(map(find_unique_suffix, part_lists))


def assign_report_directories(names: Sequence[str]) -> dict[str, Path]:
    """Return the directory of each dataset's report, relative to the output directory."""
    file_names = assign_file_names([name.replace("/", ":") for name in names]).values()
    directories = [Path("datasets", file_name) for file_name in file_names] if len(names) > 1 else [Path()]
    return dict(zip(names, directories, strict=True))


def write_summary(
    output_directory: Path, comparisons: Mapping[str, Comparison], directories: Mapping[str, Path]
) -> None:
    """Write the tables and the page of all finished `comparisons`, which are given by dataset name."""
    table = build_dataset_table(comparisons)
    replaced_paths = [output_directory / name for name in OPTIONAL_REPORT_PATHS]
    with OutputDirectory(output_directory).stage_files(replaced_paths) as staging_directory:
        for file_name, build_rows in (
            ("leaderboard.csv", build_leaderboard_rows),
            ("clips.csv", build_clip_rows),
        ):
            rows = [
                row | {"dataset": name}
                for name, comparison in comparisons.items()
                for row in build_rows(list(comparison.standings.values()))
            ]
            write_csv(staging_directory / file_name, rows)
        write_latex_table(staging_directory / "leaderboard.tex", table)
        write_summary_page(staging_directory / "index.html", table, comparisons, directories)
