"""The loop that passes the frames of one run to a tracker and times it.

This module and its imports are part of every cache key, so it imports no tracker and no report code.
"""

import inspect
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from sabof_vot.clips.frames import read_frame
from sabof_vot.core.exceptions import describe_exception
from sabof_vot.core.frame import RgbConverter
from sabof_vot.core.geometry import Array, Box
from sabof_vot.core.mask import Mask
from sabof_vot.core.tracker import Tracker
from sabof_vot.leaderboard.trajectory import Failure, Outcome, Trajectory, compress_mask
from sabof_vot.trackers.baselines.base import Baseline
from sabof_vot.trackers.session import TrackingSession


class TrackingLoop:
    """One run. It holds one frame at a time, and decodes it outside the timed call.

    Args:
        frame_paths: The frames, from the initial one on.
        initial_box: The box in the first of them.
        restart_timer: Called with a number of frames before the tracker processes them.
        initial_mask: Replaces `initial_box` for a tracker of this package's interface.
        keep_masks: Whether the trajectory holds the tracker's masks.
    """

    def __init__(
        self,
        frame_paths: list[Path],
        initial_box: Box,
        restart_timer: Callable[[int], None],
        initial_mask: Mask | None = None,
        *,
        keep_masks: bool = False,
    ) -> None:
        self._frame_paths = frame_paths
        self._initial_box = initial_box
        self._initial_mask, self._keep_masks = initial_mask, keep_masks
        self._restart_timer = restart_timer
        self._boxes = np.tile(np.array(initial_box, float), (len(frame_paths), 1))
        self._seconds, self._cpu_seconds = np.zeros((2, len(frame_paths)))
        self._frame_index: int | None = None
        self._converter = RgbConverter()

    def run_tracker(self, tracker: Any) -> Outcome:
        """Run a `Tracker` of got10k or of this package to the last frame. An exception is a `Failure`."""
        try:
            trajectory = (
                self._run_native_tracker if isinstance(tracker, Tracker) else self._run_got10k_tracker
            )(tracker)
        except (Exception, SystemExit) as error:
            if self._frame_index is None:
                return Failure(describe_exception(error), traceback.format_exc())
            reason = f"at frame {self._frame_paths[self._frame_index].name}: {describe_exception(error)}"
            return Failure(reason, traceback.format_exc(), self._boxes[: self._frame_index])
        trajectory.boxes = trajectory.boxes.round(3)  # as in the result files, so that they score the same
        return trajectory

    def _run_native_tracker(self, tracker: Any) -> Trajectory:
        frame_count = len(self._frame_paths)
        confidence, lost = np.zeros(frame_count), np.zeros(frame_count, bool)
        weights: dict[str, Array] = defaultdict(lambda: np.full(frame_count, np.nan, np.float32))
        # A baseline reads the whole frame, and the copy out of Pillow is not part of its time.
        read_image = self._read_rgb_array if isinstance(tracker, Baseline) else self._read_image
        region = {"mask": self._initial_mask} if self._initial_mask else {"box": self._initial_box}
        session = self._call_timed(partial(TrackingSession, **region), tracker, read_image(0))
        masks: list[bytes] | None = [] if self._keep_masks and session.estimate.mask else None
        is_initialized = not session.estimate.lost
        for index in range(frame_count):
            estimate = self._call_timed(session.update, read_image(index)) if index else session.estimate
            self._boxes[index] = estimate.box
            confidence[index], lost[index] = estimate.confidence, estimate.lost
            if masks is not None:
                masks.append(compress_mask(estimate.mask))
            feature_weights = getattr(tracker, "weights", None) if is_initialized else None
            for feature, weight in feature_weights.items() if isinstance(feature_weights, dict) else ():
                weights[feature][index] = weight
        return Trajectory(
            self._boxes, self._seconds, self._cpu_seconds, confidence, lost, dict(weights), masks
        )

    def _run_got10k_tracker(self, tracker: Any) -> Trajectory:
        if _overrides_track(tracker):
            return self._run_track_method(tracker)
        self._call_timed(tracker.init, self._read_rgb_image(0), np.array(self._initial_box))
        for index in range(1, len(self._frame_paths)):
            self._boxes[index] = self._call_timed(tracker.update, self._read_rgb_image(index))
        return Trajectory(self._boxes, self._seconds, self._cpu_seconds)

    def _run_track_method(self, tracker: Any) -> Trajectory:
        """Run the tracker's own loop. It has the timeout of all frames until it calls `update`."""
        self._restart_timer(len(self._frame_paths))
        with _observe_updates(type(tracker), lambda: self._restart_timer(1)):
            boxes, seconds = tracker.track(list(map(str, self._frame_paths)), np.array(self._initial_box))
        if np.shape(boxes) != self._boxes.shape:
            raise ValueError(f"track returned boxes of shape {np.shape(boxes)}; expected {self._boxes.shape}")
        return Trajectory(np.array(boxes, float), np.array(seconds, float).reshape(len(boxes)))

    def _read_image(self, index: int) -> Image.Image:
        self._frame_index = index
        self._restart_timer(1)
        return read_frame(self._frame_paths[index])

    def _read_rgb_array(self, index: int) -> Array:
        return self._converter.convert_to_array(self._read_image(index), self._boxes[max(index - 1, 0)])

    def _read_rgb_image(self, index: int) -> Image.Image:
        return self._converter.convert_to_image(self._read_image(index), self._boxes[max(index - 1, 0)])

    def _call_timed(self, function: Callable[..., Any], *arguments: Any) -> Any:
        cpu_start_time, start_time = time.process_time(), time.perf_counter()
        result = function(*arguments)
        seconds, cpu_seconds = time.perf_counter() - start_time, time.process_time() - cpu_start_time
        self._seconds[self._frame_index], self._cpu_seconds[self._frame_index] = seconds, cpu_seconds
        return result


def _overrides_track(tracker: Any) -> bool:
    # The module is compared by name because importing `got10k.trackers` loads pyplot.
    track = getattr(type(tracker), "track", None)
    return track is not None and track.__module__ != "got10k.trackers"


@contextmanager
def _observe_updates(tracker_class: Any, callback: Callable[[], None]) -> Iterator[None]:
    """Call `callback` before each `update`. Wrapping the instance's method would break copies of it."""
    update: Any = inspect.getattr_static(tracker_class, "update", None)

    def observed_update(*arguments: Any, **options: Any) -> Any:
        callback()
        return update(*arguments, **options)

    if not inspect.isfunction(update):
        yield
        return
    tracker_class.update = observed_update
    try:
        yield
    finally:
        tracker_class.update = update
