"""Several objects on all cores against one core, through `track` and TraX."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from benchmark_settings import Settings
from interfaces import build_track_command, start_trax_session, write_video
from markdown_tables import Row, Table, format_median, format_number
from processes import WallClockTiming, measure_wall_clock
from speed import FRAME_SIZES, create_warm_trackers

from sabof_vot.clips.layouts import find_clips
from sabof_vot.core.geometry import Array
from sabof_vot.demo.scenes import Scene

FrameStream = Iterator[Any]  # the results of each frame

_OBJECT_COUNT = 8
_SCENE_SIZES = {"240p": ((320, 240), 40), "480p": (FRAME_SIZES["480p"], 80)}  # frame size and target side
_BATCH_LENGTH = 100  # frames


def measure_objects(settings: Settings) -> Iterator[Table]:
    """The time of eight objects on one core and on all, with the first selected tracker."""
    name, rows = settings.trackers[0], []
    create_warm_trackers([name])
    for size_name, (frame_size, side) in _SCENE_SIZES.items():
        scene = Scene(6 * settings.frame_count, frame_size, (side, side))
        boxes = scene.boxes[0] + np.outer(np.arange(_OBJECT_COUNT), (2, 1, 0, 0))
        with tempfile.TemporaryDirectory() as directory:
            write_video(video_path := Path(directory, "clip.mp4"), scene)
            (clip,) = find_clips(scene.write(Path(directory, "clip")))
            rows += [
                compare_core_counts(
                    f"`track`, {size_name} H.264", partial(_run_track, name, video_path, boxes)
                ),
                compare_core_counts(f"TraX, {size_name} JPEG", partial(_run_trax, name, clip.frames, boxes)),
            ]
    yield Table("objects", rows)


def compare_core_counts(interface: str, run_interface: Callable[[list[str]], FrameStream]) -> Row:
    """Return the times of a run on one core and one on all. Raises ValueError if their results differ."""
    one_core_prefix = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    pairs = _time_alternating_batches(run_interface(one_core_prefix), run_interface([]))
    if any(first.result != second.result for first, second in pairs):
        raise ValueError(f"{interface} gives different results on all cores than on one")
    one_core, all_cores = np.sum([(first.seconds, second.seconds) for first, second in pairs], axis=0)
    steal_free_ratios = [
        first.seconds / second.seconds
        for first, second in pairs
        if first.result and not (first.has_steal_time or second.has_steal_time)
    ]
    return {
        "Interface": interface,
        "One core, s": format_number(one_core),
        "All cores, s": format_number(all_cores),
        "Speed-up": format_number(one_core / all_cores),
        "Batches without steal time": format_median(steal_free_ratios),
    }


def _time_alternating_batches(*streams: FrameStream) -> list[list[WallClockTiming]]:
    """Time two streams in turn, so that a change of the machine's load affects both.

    While one stream is timed, the other's subprocesses are suspended.
    """
    pairs: list[list[WallClockTiming]] = []
    suspended: set[psutil.Process] = set()
    try:
        while not pairs or any(timing.result for timing in pairs[-1]):
            pairs.append([])
            for stream in streams:
                pairs[-1].append(measure_wall_clock(partial(list, islice(stream, _BATCH_LENGTH))))
                running = set(psutil.Process().children(recursive=True)) - suspended
                _send_signal(running, signal.SIGSTOP)
                _send_signal(suspended, signal.SIGCONT)
                suspended = running
    finally:
        _send_signal(suspended, signal.SIGCONT)
    return pairs


def _send_signal(processes: Iterable[psutil.Process], signal_number: int) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(signal_number)


def _run_track(name: str, video_path: Path, boxes: Array, command_prefix: list[str]) -> FrameStream:
    command = [*command_prefix, *build_track_command(name, video_path, boxes)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()  # the header
        yield from zip(*[process.stdout] * len(boxes), strict=True)
    if process.returncode:
        raise ValueError(f"{command} exited with {process.returncode}")


def _run_trax(name: str, frame_paths: list[Path], boxes: Array, command_prefix: list[str]) -> FrameStream:
    with start_trax_session(name, frame_paths, boxes, command_prefix) as (client, images):
        for image in images:
            objects, _ = client.frame(image, {}, [])
            yield [region.bounds() for region, _ in objects]
