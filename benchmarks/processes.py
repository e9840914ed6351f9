"""The wall-clock time and memory of a subprocess."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, NamedTuple

import psutil

SABOF_VOT_COMMAND = [Path(sys.executable).with_name("sabof-vot")]

_SAMPLING_INTERVAL = 0.25  # seconds
_MAX_STEAL_FRACTION = 0.02  # of the wall-clock time


class ResourceUsage(NamedTuple):
    """The seconds from a command's start to its exit, and the peak resident memory of its largest process."""

    seconds: float
    peak_megabytes: float


class WallClockTiming(NamedTuple):
    """A call's result and wall-clock time, and whether a hypervisor gave the cores to another machine."""

    result: Any
    seconds: float
    has_steal_time: bool


def measure_wall_clock(function: Callable[[], Any]) -> WallClockTiming:
    """Call `function`. Only Linux reports steal time."""
    start_times, start_time = psutil.cpu_times(), time.perf_counter()
    result = function()
    seconds = time.perf_counter() - start_time
    steal_seconds = getattr(psutil.cpu_times(), "steal", 0) - getattr(start_times, "steal", 0)
    return WallClockTiming(result, seconds, steal_seconds > _MAX_STEAL_FRACTION * seconds)


def measure_command(command: Sequence[Any], **variables: str) -> ResourceUsage:
    """Run `command` with the additional environment `variables`. Raises ValueError if it fails."""
    with tempfile.TemporaryFile("w+") as output, ThreadPoolExecutor(1) as executor:
        start_time = time.perf_counter()
        process = psutil.Popen(
            list(map(str, command)), stdout=output, stderr=subprocess.STDOUT, env=os.environ | variables
        )
        future = executor.submit(lambda: (process.wait(), time.perf_counter()))
        peak_bytes = 0
        while not wait([future], _SAMPLING_INTERVAL).done:
            with contextlib.suppress(psutil.NoSuchProcess):
                processes = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, *(child.memory_info().rss for child in processes))
        exit_status, end_time = future.result()
        if exit_status:
            output.seek(0)
            raise ValueError(f"{command} exited with {exit_status}:\n{output.read()}")
    return ResourceUsage(end_time - start_time, peak_bytes / 1e6)
