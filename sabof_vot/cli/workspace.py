"""`sabof-vot workspace`: set up a VOT workspace."""

import argparse
from pathlib import Path
from typing import Any

_SUGGESTED_TRACKERS = ("fusion", "sabof", "aif")
_CHALLENGE_TRACKERS = ("fusion-mask",)  # the stock stacks without analyses are VOTS's, which score masks


def add_parser(subparsers: Any) -> None:
    """Register the subcommand."""
    parser = subparsers.add_parser(
        "workspace",
        help="set up a VOT workspace, or add the trackers to one",
        description="Set up a VOT workspace with every tracker, or add the trackers to an existing one.",
    )
    parser.add_argument("directory", type=Path, metavar="DIR", help="a new or existing workspace")
    parser.add_argument(
        "--sequences",
        type=Path,
        metavar="PATH",
        help="clips in a layout such as VOT, OTB or DAVIS, which are not modified (default: generated clips)",
    )
    parser.add_argument(
        "--stack",
        metavar="NAME",
        help="a toolkit stack such as vot2018/shortterm, vots-local for VOTS's measures, or a YAML file "
        "(default: unsupervised, supervised, multistart and realtime experiments)",
    )
    parser.set_defaults(run=run_command)


def run_command(arguments: argparse.Namespace) -> int:
    """Set up the workspace, print the commands to run next, and return the exit status."""
    from sabof_vot.vot.command_line import quote_argument
    from sabof_vot.vot.workspace import set_up_workspace

    summary = set_up_workspace(arguments.directory, arguments.sequences, arguments.stack)
    for name in summary.reserved_names:
        print(f"The workspace's own tracker {name} keeps that name; sabof-vot's was not added.")
    if summary.sequence_names:
        print(f"The workspace is ready. Sequences: {len(summary.sequence_names)}.")
    elif summary.has_dataset:
        print("No sequences yet: pass --sequences, or `vot evaluate` downloads the stack's dataset.")
    else:
        print("No sequences yet: run this command again with --sequences.")
    suggested_names = _SUGGESTED_TRACKERS if summary.has_analyses else _CHALLENGE_TRACKERS
    names = [name for name in suggested_names if name not in summary.reserved_names] or ["NAME"]
    print(f"  cd {quote_argument(str(arguments.directory))}")
    print("  vot evaluate", *names)
    print("  vot report" if summary.has_analyses else f"  vot pack {names[0]}")
    return 0
