"""Trackers with got10k's interface that have known results or one fault each.

They do not inherit from got10k's `Tracker`, whose import would add a second to each worker process.
"""

import ctypes
import os
import re
import subprocess
import sys
import time
import weakref
from pathlib import Path

import cv2
import numpy as np
import threadpoolctl


def cause_segmentation_fault():
    ctypes.string_at(0)


def hang_with_gil():
    re.match("(a+)+$", "a" * 100 + "b")


class DriftTracker:
    is_deterministic = True

    def __init__(self, step=0):
        self.step = step

    def init(self, image, box):
        self.box = box
        self.frame_index = 0

    def update(self, image):
        self.frame_index += 1
        self.box[0] += self.step  # the same array in every frame, as in many trackers
        return self.box


class JitterTracker(DriftTracker):
    is_deterministic = False

    def update(self, image):
        return self.box + np.random.normal(0, 2, 4)  # noqa: NPY002


class FaultyTracker(DriftTracker):
    """Has `fault` in the method `stage`. In `update`, only a clip of more than 6 frames reaches it."""

    def __init__(self, fault, stage="update"):
        super().__init__()
        self.fault, self.stage = fault, stage
        self.trigger_fault("constructor")

    def warm_up(self):
        self.trigger_fault("warm_up")

    def update(self, image):
        if self.frame_index == 5:
            self.trigger_fault("update")
        return super().update(image)

    def trigger_fault(self, stage):
        if stage == self.stage:
            if self.fault == "exception":
                raise RuntimeError("no weights")
            {"segfault": cause_segmentation_fault, "hang": hang_with_gil}[self.fault]()


class SlowTracker(DriftTracker):
    def update(self, image):
        time.sleep(0.3)
        return super().update(image)


class CustomLoopTracker(DriftTracker):
    def track(self, img_files, box, visualize=False):
        return np.tile(box, (len(img_files), 1)), np.full(len(img_files), 0.25)


class PreconditionCheckingTracker(DriftTracker):
    """Asserts the conditions for fair timing and constant memory, and prints to descriptor 1."""

    previous_image = staticmethod(lambda: None)

    def update(self, image):
        os.write(1, b"\x80 is the first byte of a pickle\n")
        thread_counts = {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
        assert image.mode == "RGB"
        assert not image.tile, "the frame is not decoded"
        assert self.previous_image() is None, "the previous frame is still referenced"
        assert thread_counts | {cv2.getNumThreads()} == {1}
        self.previous_image = weakref.ref(image)
        return super().update(image)


class BrightestColumnTracker(DriftTracker):
    def update(self, image):
        return [np.asarray(image).max(axis=(0, 2)).argmax(), *self.box[1:]]


class LoggingTracker(DriftTracker):
    """Appends its process ID to `log` in each `init`. The second `init` hangs if `log.hang` exists."""

    def __init__(self, log):
        super().__init__(step=float(os.environ.get("STUB_STEP", 0)))
        self.log_path = Path(log)
        self.rng = np.random.default_rng()  # differs between instances, and must not enter the cache key

    def init(self, image, box):
        must_hang = self.log_path.with_suffix(".hang").exists() and self.log_path.read_text()
        with self.log_path.open("a") as file:
            print(os.getpid(), file=file)
            if must_hang:
                child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
                print(child.pid, file=file, flush=True)
                hang_with_gil()
        super().init(image, box)
