"""`sabof-vot track`: track objects in a video or an image sequence."""

import argparse
import atexit
import gc
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

_MIN_FPS, _MAX_FPS = 0.01, 1000
_BOX_TRACKER, _MASK_TRACKER = "fusion", "fusion-mask"


def add_parser(subparsers: Any) -> None:
    """Register the subcommand."""
    parser = subparsers.add_parser(
        "track",
        help="track objects in a video, a directory of frames, a pipe or a camera",
        description="Track objects, and write CSV with a row per frame and object: "
        "frame,object,x,y,w,h,confidence,lost. Frames, objects and pixels count from 0.",
    )
    # argparse would parse the box in `--box -5,10,40,40` as an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    parser.add_argument(
        "source",
        type=Path,
        metavar="SOURCE",
        help="a video, a multi-page image, a directory of frames, a pipe, - for standard input, or camera:N",
    )
    add_option = _add_option_group(parser, "objects (pass one kind, or none to draw the boxes)")
    add_option(
        "--box",
        metavar="x,y,w,h",
        help="an object's left, top, width and height in the start frame; repeat for several objects",
    )
    add_option(
        "--mask",
        type=Path,
        metavar="first.png",
        help="the start frame's objects, by palette index or gray value",
    )
    add_option(
        "--keyframes",
        type=Path,
        metavar="FILE",
        help="rows of frame,object,x,y,w,h; between two rows, an object is tracked from both ends",
    )
    add_option = _add_option_group(parser, "frames")
    add_option(
        "--start",
        type=int,
        metavar="N",
        help="the start frame (default: the first, or with --reverse the last)",
    )
    add_option("--end", type=int, metavar="N", help="the last frame to track (default: the source's end)")
    add_option("--reverse", action="store_true", default=False, help="track backward from the start frame")
    add_option = _add_option_group(parser, "tracker")
    add_option(
        "--tracker",
        metavar="NAME",
        help=f"see `sabof-vot list` (default: {_BOX_TRACKER}, or {_MASK_TRACKER} with --mask or --mask-out)",
    )
    add_option("--set", metavar="name=value", help="set a tracker option; repeatable")
    add_option(
        "--jobs", type=int, metavar="N", help="processes for several objects (default: one per core, up to 8)"
    )
    add_option = _add_option_group(parser, "outputs")
    add_option("--out", type=Path, metavar="PATH", help="write the boxes here instead of to standard output")
    add_option(
        "--format", choices=("csv", "mot", "yolo", "cvat"), help="the format of the boxes (default: csv)"
    )
    add_option(
        "--label",
        metavar="NAME",
        help="the class for yolo and cvat; pass one, or one per object (default: object)",
    )
    add_option("--mask-out", type=Path, metavar="DIRECTORY", help="also write a PNG of the masks per frame")
    add_option(
        "--video",
        type=Path,
        metavar="annotated.mp4",
        help="also write a video with the boxes and masks overlaid",
    )
    add_option("--fps", type=float, help="the frame rate of --video (default: the source's, or else 30)")
    parser.set_defaults(run=run_command)


def run_command(arguments: argparse.Namespace) -> int:
    """Run the subcommand, and return its exit status."""
    get_value = partial(_get_single_value, arguments)
    box_path, fps = get_value("out"), get_value("fps")
    if fps is not None and not _MIN_FPS <= fps <= _MAX_FPS:
        raise ValueError(f"--fps must be from {_MIN_FPS} to {_MAX_FPS}; got {fps}")
    box_values = [_parse_box(text) for text in arguments.box]

    with _suspend_gc():
        from sabof_vot.core.geometry import Box
        from sabof_vot.core.option_parser import parse_options
        from sabof_vot.segmentation.tracker import MaskTracker
        from sabof_vot.trackers.registry import create_tracker
        from sabof_vot.video.job import OutputOptions, VideoTrackingJob
        from sabof_vot.video.pipeline import run_tracking_job

    job = VideoTrackingJob(
        source_path=arguments.source,
        boxes=[Box(*values) for values in box_values],
        mask_path=get_value("mask"),
        keyframes_path=get_value("keyframes"),
        start_index=get_value("start"),
        end_index=get_value("end"),
        reverse=arguments.reverse,
        process_count=get_value("jobs"),
        outputs=OutputOptions(
            box_path=None if box_path == Path("-") else box_path,
            box_format=get_value("format", "csv"),
            labels=arguments.label,
            mask_directory=get_value("mask-out"),
            video_path=get_value("video"),
            frame_rate=fps and Fraction(fps),
        ),
    )
    tracker_name = get_value(
        "tracker", _MASK_TRACKER if job.mask_path or job.outputs.mask_directory else _BOX_TRACKER
    )
    tracker_factory = partial(create_tracker, tracker_name, **parse_options(arguments.set))
    tracker = tracker_factory()  # an invalid name or option must fail before the user draws a box
    if job.outputs.mask_directory and not isinstance(tracker, MaskTracker):
        raise ValueError(
            f"--mask-out needs a tracker with masks, such as {_MASK_TRACKER}; got {tracker_name}"
        )
    atexit.register(gc.freeze)  # the collection at exit would traverse all of numba's objects
    run_tracking_job(job, tracker_factory)
    return 0


def _add_option_group(parser: argparse.ArgumentParser, title: str) -> Callable[..., Any]:
    """Return an `add_argument` that collects all values, so that `_get_single_value` can reject conflicts."""
    return partial(parser.add_argument_group(title).add_argument, action="append", default=[])


def _get_single_value(arguments: argparse.Namespace, name: str, default: Any = None) -> Any:
    values = list(dict.fromkeys(getattr(arguments, name.replace("-", "_"))))
    if len(values) > 1:
        raise ValueError(
            f"--{name} applies to all objects and takes one value; got {values[0]} and {values[1]}. "
            "Run the command once for each"
        )
    return values[0] if values else default


@contextmanager
def _suspend_gc() -> Iterator[None]:
    """Exempt the objects created in the block from garbage collection, which would slow numba's import."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _parse_box(text: str) -> tuple[float, float, float, float]:
    try:
        x, y, w, h = map(float, re.findall(r"[^\s,;()\[\]]+", text))
    except ValueError:
        raise ValueError(f"--box takes four numbers x,y,w,h; got {text!r}") from None
    return x, y, w, h
