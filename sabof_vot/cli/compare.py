"""`sabof-vot compare`: a leaderboard of any trackers on local datasets."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sabof_vot.cli.evaluation_arguments import (
    add_evaluation_arguments,
    get_timeout,
    load_datasets,
    split_at_commas,
)

if TYPE_CHECKING:
    from sabof_vot.leaderboard.comparison import Comparison


def add_parser(subparsers: Any) -> None:
    """Register the subcommand."""
    summary = "rank trackers on local datasets, with tables, plots and an HTML page"
    parser = subparsers.add_parser("compare", help=summary, description=summary)
    parser.add_argument(
        "datasets", type=Path, nargs="+", metavar="DATASET", help="directories of annotated clips"
    )
    parser.add_argument(
        "--trackers",
        action="append",
        required=True,
        metavar="LIST",
        help="comma-separated names, module:Class entries and result directories; "
        "options follow colons: sabof,ivt:particles=200:label=small,csrt",
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the output directory; reuse it to resume"
    )
    add_evaluation_arguments(parser, default_protocol="ope")
    parser.add_argument(
        "--from-box", action="store_true", help="on mask ground truth, start from the first mask's box"
    )
    parser.add_argument("--fresh", action="store_true", help="repeat the runs that are cached")
    parser.set_defaults(run=run_command)


def run_command(arguments: argparse.Namespace) -> int:
    """Write the report and print the leaderboard. Return 1 if any run failed, otherwise 0."""
    from sabof_vot.leaderboard.report.summary import assign_report_directories, write_summary
    from sabof_vot.leaderboard.report.writer import ReportWriter
    from sabof_vot.leaderboard.runner import open_runner

    comparisons = _plan_comparisons(arguments)
    directories = assign_report_directories(list(comparisons))
    writers = {
        name: ReportWriter(arguments.out / directories[name], comparisons[name], arguments.out)
        for name in comparisons
    }
    with open_runner(arguments.jobs, arguments.scheduler) as runner:
        for name, comparison in comparisons.items():
            comparison.run_with_runner(
                runner, writers[name].cache_directory, fresh=arguments.fresh, progress=True
            )
    main_paths = {name: writer.write_report(title=name) for name, writer in writers.items()}
    scored_comparisons = {name: item for name, item in comparisons.items() if not item.is_test_split}
    if scored_comparisons:
        if len(comparisons) > 1:
            write_summary(arguments.out, scored_comparisons, directories)
        _print_leaderboard(scored_comparisons)
        print(f"Report: {arguments.out / 'index.html'}")
    exit_status = 0
    for name, comparison in comparisons.items():
        for path in main_paths[name] if comparison.is_test_split else []:
            print(f"Archive for {comparison.benchmark}'s evaluation server: {path}")
        comparison.log_failures()
        if any(result.failures for result in comparison.standings.values()):
            print(
                f"Failed runs score zero. Their logs are in {writers[name].failures_directory}",
                file=sys.stderr,
            )
            exit_status = 1
    return exit_status


def _plan_comparisons(arguments: argparse.Namespace) -> dict[str, "Comparison"]:
    """Return the comparison on each dataset by its name. Invalid input is found here, before tracking."""
    from sabof_vot.leaderboard.comparison import Comparison
    from sabof_vot.leaderboard.report.summary import assign_dataset_names
    from sabof_vot.leaderboard.tracker_specs import select_dataset_entries

    datasets = load_datasets(arguments.datasets, arguments)
    names, entries = assign_dataset_names(arguments.datasets), split_at_commas(arguments.trackers)
    options = {"protocol": arguments.protocol, "seeds": arguments.seeds, "timeout": get_timeout(arguments)}
    return {
        name: Comparison(
            select_dataset_entries(entries, name, names), clips, from_box=arguments.from_box, **options
        )
        for name, clips in zip(names, datasets, strict=True)
    }


def _print_leaderboard(comparisons: dict[str, "Comparison"]) -> None:
    from sabof_vot.leaderboard.measures import get_benchmark_rules
    from sabof_vot.leaderboard.report.score_table import build_dataset_table, format_score_table

    first_comparison, *other_comparisons = comparisons.values()
    print(
        format_score_table(build_dataset_table(comparisons))
        if other_comparisons
        else first_comparison.standings
    )
    for benchmark in dict.fromkeys(item.benchmark for item in comparisons.values() if item.benchmark):
        print(get_benchmark_rules(benchmark).description)
