"""`sabof-vot tune`: search a tracker's options on training clips, and score the best on others."""

import argparse
import dataclasses
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sabof_vot.cli.evaluation_arguments import add_evaluation_arguments, get_timeout, load_datasets

if TYPE_CHECKING:
    from sabof_vot.clips.clip import Clip
    from sabof_vot.leaderboard.tracker_result import TrackerResult


def add_parser(subparsers: Any) -> None:
    """Register the subcommand."""
    summary = "search a tracker's options for the highest AUC on local datasets"
    parser = subparsers.add_parser("tune", help=summary, description=summary)
    parser.add_argument("datasets", type=Path, nargs="+", metavar="DATASET", help="the training clips")
    parser.add_argument(
        "--tracker", required=True, metavar="NAME", help="the initial tracker; options follow colons"
    )
    list_settings: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    parser.add_argument(
        "--validate", type=Path, metavar="OTHER", help="datasets to score only at the end", **list_settings
    )
    parser.add_argument(
        "--search",
        metavar="NAME[=LOW..HIGH|A,B]",
        help="options to search, such as 'filter.*' (default: the top-level real-valued options); "
        "a range defaults to the neighborhood of the initial value",
        **list_settings,
    )
    parser.add_argument(
        "--trials", type=int, default=100, metavar="N", help="the total number of trials (default 100)"
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("tuning"),
        metavar="DIR",
        help="the output directory; reuse it to resume (default: tuning)",
    )
    add_evaluation_arguments(parser, default_protocol="short")
    parser.set_defaults(run=run_command)


def run_command(arguments: argparse.Namespace) -> int:
    """Search, and print the best entry and its scores. Return 1 if one of their runs failed, otherwise 0."""
    from sabof_vot.clips.layouts import find_clips
    from sabof_vot.leaderboard.runner import open_runner
    from sabof_vot.leaderboard.tuning.search import OptionSearch

    search = OptionSearch(
        arguments.tracker,
        arguments.search,
        _merge_datasets(arguments.datasets, load_datasets(arguments.datasets, arguments)),
        _merge_datasets(arguments.validate, [find_clips(root) for root in arguments.validate]),
        arguments.out,
        arguments.trials,
        protocol=arguments.protocol,
        seeds=arguments.seeds,
        timeout=get_timeout(arguments),
    )
    with open_runner(arguments.jobs, arguments.scheduler) as runner:
        print(
            "Searching",
            *(f"{name}={values}" for name, values in search.space.ranges.items()),
            file=sys.stderr,
        )
        for trial in search.run_trials(runner):
            best_trial = search.get_best_trial()
            status = trial.failure or f"best {best_trial.auc:.4f} in trial {best_trial.number}"
            print(f"Trial {trial.number}: AUC {trial.auc:.4f}; {status}", file=sys.stderr)
        results = search.score_final_entries(runner)
    _print_scores(results, arguments.protocol)
    print(f"Trials: {arguments.out / 'trials.csv'}")
    print(f"Best entry, from trial {search.get_best_trial().number}:\n{search.get_best_trial().entry}")
    failures = [next(result.describe_failures(), "") for pair in results.values() for result in pair]
    for failure in filter(None, dict.fromkeys(failures)):
        print(f"sabof-vot: {failure}; failed runs score zero", file=sys.stderr)
    return int(any(failures))


def _merge_datasets(roots: list[Path], datasets: list[list["Clip"]]) -> list["Clip"]:
    """Return all clips, prefixed with their root if there are several: names repeat between benchmarks."""
    return [
        dataclasses.replace(clip, name=f"{root}/{clip.name}") if len(roots) > 1 else clip
        for root, clips in zip(roots, datasets, strict=True)
        for clip in clips
    ]


def _print_scores(results: dict[str, list["TrackerResult"]], protocol: str) -> None:
    print(f"{f'AUC ({protocol})':12}  Clips  Initial    Best   Change")
    for set_name, (initial, best) in results.items():
        initial_auc, best_auc = initial.overall.auc, best.overall.auc
        scores = f"{initial_auc:7.4f}  {best_auc:6.4f}  {best_auc - initial_auc:+7.4f}"
        print(f"{set_name.capitalize():12}  {len(best.by_clip):5}  {scores}")
