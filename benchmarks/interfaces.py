"""The wall-clock time of starting Python, of each adapter, and of whole commands."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import trax
from benchmark_settings import Settings
from markdown_tables import Row, Table, build_tracker_row, format_median, format_number
from processes import SABOF_VOT_COMMAND, ResourceUsage, measure_command, measure_wall_clock
from speed import FRAME_SIZES, create_warm_trackers, time_calls
from trax.client import Client

from sabof_vot.cli.toolkit_process import run_vot
from sabof_vot.clips.clip import Clip
from sabof_vot.clips.frames import read_frame
from sabof_vot.clips.layouts import find_clips
from sabof_vot.core.geometry import Array
from sabof_vot.demo.scenes import Scene
from sabof_vot.got10k import NamedTracker
from sabof_vot.video.writer import VideoWriter
from sabof_vot.vot.constants import TRACKER_VARIABLE

_FIRST_BOX_SCRIPT = """
import sys, numpy, sabof_vot
tracker, clip = sabof_vot.create(sys.argv[1]), numpy.load(sys.argv[2])
tracker.init(clip["frames"][0], clip["box"])
tracker.update(clip["frames"][1])
"""
_DECODING_SCRIPT = """
import sys, cv2
capture = cv2.VideoCapture(sys.argv[1])
while capture.read()[0]:
    pass
"""
_VOT_CLIP_COUNT = 5
_START_COUNT = 9  # on a shared host, the wall-clock times of single runs vary by 20% or more


def measure_startup(settings: Settings) -> Iterator[Table]:
    """The time from Python's start to the first box, with an empty and a filled numba cache."""
    scene, rows = Scene(length=2), []
    for name in settings.trackers:
        with tempfile.TemporaryDirectory() as directory:
            clip_path = Path(directory, "clip.npz")
            np.savez(clip_path, frames=list(scene.frames()), box=scene.boxes[0])
            command = [sys.executable, "-c", _FIRST_BOX_SCRIPT, name, clip_path]
            timings = [
                measure_wall_clock(partial(_time_cold_and_warm_start, command)) for _ in range(_START_COUNT)
            ]
        seconds = np.array([timing.result for timing in timings])
        ratios, (cold, warm) = seconds[:, 0] / seconds[:, 1], np.median(seconds, axis=0)
        values = {"Empty cache, s": cold, "Filled cache, s": warm, "Ratio": np.median(ratios)}
        steal_free_ratios = ratios[[not timing.has_steal_time for timing in timings]]
        rows.append(
            build_tracker_row(name, values) | {"Without steal time": format_median(steal_free_ratios)}
        )
    yield Table("startup", rows, is_partial=True)


def measure_adapters(settings: Settings) -> Iterator[Table]:
    """The time of one JPEG frame through Python, got10k and TraX."""
    with tempfile.TemporaryDirectory() as directory:
        (clip,) = find_clips(Scene(settings.frame_count).write(Path(directory)))
        rows = [
            build_tracker_row(
                name, {key: np.median(times) for key, times in _time_adapters(name, clip).items()}
            )
            for name in settings.trackers
        ]
    yield Table("adapters", rows, is_partial=True)


def measure_commands(settings: Settings) -> Iterator[Table]:
    """The time and memory of `track`, `compare` and `vot evaluate`, with the first selected tracker."""
    name = settings.trackers[0]
    create_warm_trackers([name])
    measurements = (_measure_track_decoding, _measure_compare, _measure_vot_evaluate)
    rows = []
    for measure in measurements:
        with tempfile.TemporaryDirectory() as directory:
            rows.append(measure(name, Path(directory), settings))
    yield Table("commands", rows)


def _time_cold_and_warm_start(command: Sequence[Any]) -> list[float]:
    with tempfile.TemporaryDirectory() as directory:
        return [measure_command(command, NUMBA_CACHE_DIR=directory).seconds for _ in range(2)]


def _time_adapters(name: str, clip: Clip) -> dict[str, Array]:
    """Return the milliseconds of each update, with decoding. With one seed, each does the same work."""
    adapter = NamedTracker(name)
    (first_path, *paths), box, clock = clip.frames, clip.boxes[0], time.perf_counter
    times = {"Decoding alone": time_calls(read_frame, paths, clock)}
    adapter.tracker.init(read_frame(first_path), box)
    times["Python"] = time_calls(lambda path: adapter.tracker.update(read_frame(path)), paths, clock)
    adapter.init(first_path, box)
    times["got10k"] = time_calls(adapter.update, paths, clock)
    with start_trax_session(name, clip.frames, [box]) as (client, images):
        times["TraX"] = time_calls(lambda image: client.frame(image, {}, []), images, clock)
    return times


def _measure_track_decoding(name: str, directory: Path, settings: Settings) -> Row:
    scene, path = Scene(4 * settings.frame_count, FRAME_SIZES["1080p"], (180, 180)), directory / "clip.mp4"
    write_video(path, scene)
    usage = measure_command(build_track_command(name, path, scene.boxes[:1]))
    decoding_seconds = measure_command([sys.executable, "-c", _DECODING_SCRIPT, path]).seconds
    description = f"`track`, {scene.length} frames of 1080p"
    return _build_row(description, usage, "Decoding alone, with OpenCV", decoding_seconds)


def _measure_compare(name: str, directory: Path, settings: Settings) -> Row:
    command = [*SABOF_VOT_COMMAND, "compare", settings.data_directory / "vot", "--trackers", name]
    one_job_seconds = measure_command([*command, "--jobs", 1, "--out", directory / "one"]).seconds
    usage = measure_command([*command, "--out", directory / "all"])
    return _build_row("`compare`, VOT-15, with its report", usage, "`--jobs 1`", one_job_seconds)


def _measure_vot_evaluate(name: str, directory: Path, settings: Settings) -> Row:
    clips = sorted(settings.load_clips("vot"), key=lambda clip: len(clip.frames))[:_VOT_CLIP_COUNT]
    dataset, workspace = directory / "dataset", directory / "workspace"
    dataset.mkdir()
    for clip in clips:
        (dataset / clip.name).symlink_to(clip.directory.absolute())
    measure_command([*SABOF_VOT_COMMAND, "workspace", workspace, "--sequences", dataset])
    start_time = time.perf_counter()
    process = run_vot(workspace, "evaluate", name)
    usage = ResourceUsage(time.perf_counter() - start_time, np.nan)
    time_files = list(workspace.glob("results/**/*_time.value"))
    if process.returncode or not time_files:
        raise ValueError(f"vot evaluate {name} failed:\n{process.stdout}")
    frame_seconds = np.nansum([float(line) for path in time_files for line in path.read_text().split()])
    description = f"`vot evaluate`, default stack, the {len(clips)} shortest clips of VOT-15"
    return _build_row(description, usage, "The frame times that it records", frame_seconds)


@contextmanager
def start_trax_session(
    name: str, frame_paths: Sequence[Path], boxes: Iterable[Array], command_prefix: Sequence[str] = ()
) -> Iterator[tuple[Client, list[Any]]]:
    """Start the TraX server of the tracker `name` on `boxes`, and yield its client and the later images."""
    command = [*command_prefix, sys.executable, "-m", "sabof_vot.vot"]
    environment = os.environ | {TRACKER_VARIABLE: name}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as server:
        client = Client((server.stdin.fileno(), server.stdout.fileno()), log=lambda _: None)
        first_image, *images = ({"color": trax.FileImage.create(str(path))} for path in frame_paths)
        client.initialize(first_image, [(trax.Rectangle.create(*box), {}) for box in boxes], {})
        yield client, images
        client.quit()


def write_video(path: Path, scene: Scene) -> None:
    """Encode the scene's frames as H.264."""
    writer = VideoWriter(path, scene.frame_size, Fraction(30))
    for frame in scene.frames():
        writer.write(frame)
    writer.close()


def build_track_command(name: str, video_path: Path, boxes: Array) -> list[Any]:
    """Return the arguments that run the tracker `name` on each of the (N, 4) `boxes`."""
    box_arguments = [f"--box={x},{y},{w},{h}" for x, y, w, h in boxes]
    return [*SABOF_VOT_COMMAND, "track", video_path, "--tracker", name, *box_arguments]


def _build_row(description: str, usage: ResourceUsage, reference: str, reference_seconds: float) -> Row:
    return {
        "Command": description,
        "Seconds": format_number(usage.seconds),
        "Peak MB": "" if np.isnan(usage.peak_megabytes) else f"{usage.peak_megabytes:.0f}",
        "Reference": reference,
        "Reference seconds": format_number(reference_seconds),
        "Ratio": format_number(usage.seconds / reference_seconds),
    }
