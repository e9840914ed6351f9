"""The arguments that `compare` and `tune` share."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sabof_vot.clips.clip import Clip


def add_evaluation_arguments(parser: argparse.ArgumentParser, default_protocol: str) -> None:
    """Add the arguments that select the clips, the runs and the workers."""
    parser.add_argument(
        "--protocol",
        type=str.lower,
        choices=("ope", "tre", "sre", "short"),
        default=default_protocol,
        help="one pass, 20 initial frames, 12 perturbed initial boxes, or 4 short runs in both directions "
        "(default %(default)s)",
    )
    for flag, verb in (("--clips", "use only"), ("--exclude", "exclude")):
        parser.add_argument(
            flag,
            action="extend",
            nargs="+",
            default=[],
            metavar="LIST",
            help=f"{verb} these clips of DATASET; * matches any text",
        )
    parser.add_argument("--seeds", type=int, default=1, metavar="N", help="repeat with N seeds (default 1)")
    backend_group = parser.add_mutually_exclusive_group()
    backend_group.add_argument(
        "--jobs", type=int, metavar="N", help="worker processes (default: one per core)"
    )
    backend_group.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument(
        "--timeout", type=float, metavar="SECONDS", help="fail a run if one frame takes longer (default 120)"
    )


def load_datasets(roots: Sequence[Path], arguments: argparse.Namespace) -> list[list["Clip"]]:
    """Return the clips that `--clips` and `--exclude` select in each of `roots`.

    Raises:
        ValueError: A root is `--out` or is repeated, or as in `find_dataset_clips`.
    """
    from sabof_vot.clips.layouts import find_dataset_clips

    resolved_roots = [root.resolve() for root in roots]
    if arguments.out.resolve() in resolved_roots:
        raise ValueError(f"--out {arguments.out} contains the clips; pass another directory")
    for root in resolved_roots:
        if resolved_roots.count(root) > 1:
            raise ValueError(f"the dataset {root} is given twice")
    return find_dataset_clips(roots, split_at_commas(arguments.clips), split_at_commas(arguments.exclude))


def get_timeout(arguments: argparse.Namespace) -> float:
    """Return the timeout per frame in seconds."""
    from sabof_vot.leaderboard.worker_process import DEFAULT_TIMEOUT

    return DEFAULT_TIMEOUT if arguments.timeout is None else arguments.timeout


def split_at_commas(texts: list[str]) -> list[str]:
    """Split each of `texts` at commas, unless it is the path of a directory."""
    # Unlike Path.is_dir, os.path.isdir accepts a text that is too long for a path.
    item_lists = ([text] if os.path.isdir(text) else text.split(",") for text in texts)  # noqa: PTH112
    return [item.strip() for items in item_lists for item in items if item.strip()]
