"""`sabof-vot demo`: evaluate trackers on generated clips."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any


def add_parser(subparsers: Any) -> None:
    """Register the subcommand."""
    parser = subparsers.add_parser(
        "demo",
        help="evaluate trackers on generated clips with the VOT toolkit",
        description="Generate annotated clips, run `vot evaluate` and `vot report`, and print the scores.",
    )
    parser.add_argument(
        "directory",
        nargs="?",
        type=Path,
        default=Path("demo-workspace"),
        metavar="DIR",
        help="the workspace for the clips, results and report (default: %(default)s)",
    )
    parser.add_argument("--trackers", default="fusion,sabof,aif", metavar="A,B", help="default: %(default)s")
    parser.set_defaults(run=run_command)


def run_command(arguments: argparse.Namespace) -> int:
    """Run the demo, print its score table, and return the exit status."""
    from sabof_vot.cli.demo_runner import run_demo

    tracker_names = list(dict.fromkeys(arguments.trackers.replace(",", " ").split()))
    scores, report_path = run_demo(arguments.directory, tracker_names, partial(print, flush=True))
    print("\nMean overlap (failures), in VOT's supervised experiment")
    print(f"{'clip':12}" + "".join(f"{name:>14}" for name in tracker_names))
    for clip_name, row in scores.items():
        cells = [f"{score.overlap:.2f} ({score.failure_count})" for score in row]
        print(f"{clip_name:12}" + "".join(f"{cell:>14}" for cell in cells))
    print(f"\nReport: {report_path}")
    return 0
