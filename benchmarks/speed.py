"""The processor time of `init` and `update` on decoded frames, on one thread."""

import dataclasses
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from benchmark_settings import Settings
from markdown_tables import Table, build_tracker_row

import sabof_vot
from sabof_vot.clips.clip import Clip
from sabof_vot.clips.frames import read_frame
from sabof_vot.core.geometry import Array
from sabof_vot.core.threads import limit_to_one_thread
from sabof_vot.core.tracker import Tracker
from sabof_vot.demo.scenes import Scene
from sabof_vot.video.overlay import copy_as_rgb

FRAME_SIZES = {"480p": (854, 480), "1080p": (1920, 1080), "4K": (3840, 2160)}

_BATCH_LENGTH = 30  # frames that are decoded at once; the reference tracker gets only a clip's first batch
_DISTINCT_FRAME_COUNT = 16  # played forward and backward, because a 4K frame takes 25 MB
# The frame size, the target's side in pixels, and whether the target is absent after the first frame.
_SIZE_CASES = (
    ("480p", 50, False),
    ("4K", 50, False),
    ("4K", 500, False),
    ("480p", 50, True),
    ("4K", 50, True),
)


def create_warm_trackers(names: Iterable[str]) -> dict[str, Tracker[Any]]:
    """Return trackers by name. They have compiled their kernels, which also fills numba's cache."""
    trackers = {name: sabof_vot.create(name) for name in names}
    for tracker in trackers.values():
        tracker.warm_up()
    return trackers


def time_calls(
    function: Callable[[Any], Any], arguments: Iterable[Any], clock: Callable[[], float] = time.process_time
) -> Array:
    """Return the milliseconds that `function` takes for each of `arguments`."""
    seconds = []
    for argument in arguments:
        start_time = clock()
        function(argument)
        seconds.append(clock() - start_time)
    return 1000 * np.array(seconds)


def measure_speed(settings: Settings, reference: str = "csrt") -> Iterator[Table]:
    """Frames per second on `train`, as a ratio to CSRT's, and the slowest frames."""
    trackers = create_warm_trackers([*settings.trackers, reference])
    init_times, update_times = defaultdict(list), defaultdict(list)
    with limit_to_one_thread():
        for clip in settings.load_clips("train"):
            for name, times in _time_clip(trackers, clip, reference).items():
                init_times[name].append(times[0])
                update_times[name].extend(times[1:])
    rows = []
    for name, times in update_times.items():
        median, percentile_99 = np.percentile(times, (50, 99))
        values = {
            "fps": 1000 / np.mean(times),
            "Speed against CSRT": np.mean(update_times[reference]) / np.mean(times),
            "Median ms": median,
            "99th percentile / median": percentile_99 / median,
            "Median `init` ms": np.median(init_times[name]),
        }
        rows.append(build_tracker_row(name, values))
    yield Table("speed", rows, is_partial=True)


def measure_frame_sizes(settings: Settings) -> Iterator[Table]:
    """The time of `update` by frame size and target size, and while the target is absent."""
    trackers = create_warm_trackers(settings.trackers)
    period = 2 * _DISTINCT_FRAME_COUNT - 2
    indices = [min(number % period, -number % period) for number in range(1, settings.frame_count)]
    milliseconds: dict[str, dict[str, float]] = defaultdict(dict)
    for size_name, side, is_absent in _SIZE_CASES:
        scene = Scene(max(indices) + 1, FRAME_SIZES[size_name], (side, side))
        empty_scene = dataclasses.replace(scene, absence="out-of-view", absent_frames=range(scene.length))
        first_frame, frames = scene.frame(0), list((empty_scene if is_absent else scene).frames())
        heading = f"{size_name}, absent" if is_absent else f"{size_name}, {side} px"
        with limit_to_one_thread():
            for name, tracker in trackers.items():
                tracker.init(first_frame, scene.boxes[0])
                milliseconds[name][heading] = time_calls(tracker.update, [frames[i] for i in indices]).mean()
    rows = []
    for name, values in milliseconds.items():
        values["4K / 480p"] = values["4K, 50 px"] / values["480p, 50 px"]
        values["4K / 480p, absent"] = values["4K, absent"] / values["480p, absent"]
        rows.append(build_tracker_row(name, values))
    yield Table("frame-sizes", rows, is_partial=True)


def _time_clip(trackers: dict[str, Tracker[Any]], clip: Clip, reference: str) -> dict[str, Sequence[float]]:
    """Return each tracker's milliseconds for `init`, and then for each `update`.

    The trackers alternate after each batch, so that a change of the machine's load affects all of them.
    The update times of `reference` are repeated to the clip's length.
    """
    start_index = int(np.isfinite(clip.boxes[:, 0]).argmax())
    first_path, *paths = clip.frames[start_index:]
    first_frame = copy_as_rgb(read_frame(first_path))
    times = {
        name: list(time_calls(partial(tracker.init, box=clip.boxes[start_index]), [first_frame]))
        for name, tracker in trackers.items()
    }
    for offset in range(0, len(paths), _BATCH_LENGTH):
        frames = [copy_as_rgb(read_frame(path)) for path in paths[offset : offset + _BATCH_LENGTH]]
        for name, tracker in trackers.items():
            if offset == 0 or name != reference:
                times[name].extend(time_calls(tracker.update, frames))
    times[reference][1:] = np.resize(times[reference][1:], len(paths))
    return times
