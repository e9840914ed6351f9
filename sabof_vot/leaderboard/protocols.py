"""The runs of OTB's three protocols (Wu, Lim and Yang, CVPR 2013), and of our protocol of short runs."""

import math
from typing import Any, NamedTuple

import numpy as np

from sabof_vot.clips.annotations import read_integers
from sabof_vot.clips.clip import Benchmark, Clip
from sabof_vot.clips.frames import read_frame
from sabof_vot.core.frame import get_image_size
from sabof_vot.core.geometry import Array, Box, FrameSize

PROTOCOLS = {
    "ope": "one-pass evaluation",
    "tre": "temporal robustness",
    "sre": "spatial robustness",
    "short": "short runs in both directions",
}

_TRE_RUN_COUNT = 20
_TRE_MIN_FRAME_COUNT = 20
# For each run: the initial frame as a fraction of the eligible frames, `step` and `max_frame_count`.
_SHORT_RUNS = ((0, 1, 700), (1, -1, 200), (1 / 3, 1, 130), (2 / 3, -1, 130))


class Initialization(NamedTuple):
    """The start of one run.

    Attributes:
        name: The name of the run and of its result file: the clip's name, plus a suffix except in OPE.
        frame: The index of the initial frame in the clip.
        box: The initial box, with the origin of the ground truth.
        step: 1 for a forward run, -1 for a backward run.
        max_frame_count: If None, the run continues to the end of the clip.
        from_mask: Whether the tracker gets the true mask in place of its `box`.
    """

    name: str
    frame: int
    box: Box
    step: int = 1
    max_frame_count: int | None = None
    from_mask: bool = False

    def get_frame_indices(self, clip: Clip) -> range:
        """Return the indices in `clip` of the run's frames, in the order of tracking."""
        return range(len(clip.frames))[self.frame :: self.step][: self.max_frame_count]


def compute_initializations(clip: Clip, protocol: str) -> list[Initialization]:
    """Return the initialization of each run that `protocol`, a key of `PROTOCOLS`, makes on `clip`.

    Raises:
        ValueError: `protocol` is unknown, or `clip` has fewer than two annotated frames.
    """
    if protocol not in PROTOCOLS:
        raise ValueError(f"unknown protocol {protocol!r}; choose from {', '.join(PROTOCOLS)}")
    annotated_indices = np.flatnonzero(np.isfinite(clip.boxes).all(axis=1))
    if clip.is_test_clip and protocol != "ope":
        raise ValueError(f"clip {clip.name} is in a test split, which allows only the protocol ope")
    if len(annotated_indices) < (1 if clip.is_test_clip else 2):
        raise ValueError(f"clip {clip.name} has no ground truth after the initial box and cannot be scored")
    first_index = int(annotated_indices[0])
    first_box = Box(*clip.boxes[first_index].tolist())
    if protocol == "ope":
        return [Initialization(clip.name, first_index, first_box)]
    runs: list[tuple[Any, ...]]
    if protocol == "short":
        runs = _select_short_runs(clip, first_index)
    elif protocol == "tre":
        runs = [(index, Box(*clip.boxes[index].tolist())) for index in _select_tre_frames(clip, first_index)]
    else:
        frame_size = get_image_size(read_frame(clip.frames[first_index]))
        runs = [(first_index, box) for box in _compute_sre_boxes(first_box, frame_size)]
    return [Initialization(f"{clip.name}_{protocol}{number:02}", *run) for number, run in enumerate(runs, 1)]


def _select_short_runs(clip: Clip, first_index: int) -> list[tuple[int, Box, int, int]]:
    """Return the arguments of each `Initialization`. A later run needs a second annotated frame."""
    is_annotated = np.isfinite(clip.boxes.sum(axis=1))
    is_eligible = is_annotated & ~_read_omitted_frames(clip)
    is_eligible[first_index] = True
    indices = np.flatnonzero(is_eligible).tolist()
    runs: list[tuple[int, Box, int, int]] = []
    for fraction, step, max_frame_count in _SHORT_RUNS:
        index = indices[round(fraction * (len(indices) - 1))]
        if not runs or is_annotated[index::step][1:max_frame_count].any():
            runs.append((index, Box(*clip.boxes[index].tolist()), step, max_frame_count))
    return runs


def _select_tre_frames(clip: Clip, first_index: int) -> list[int]:
    # OTB's origin is 1, so a box at 0 is partly outside the frame, and its toolkit does not initialize on it.
    is_valid = clip.boxes > 0 if clip.benchmark is Benchmark.OTB else np.isfinite(clip.boxes)
    is_eligible = is_valid.all(axis=1) & ~_read_omitted_frames(clip)
    is_eligible[max(len(is_eligible) - _TRE_MIN_FRAME_COUNT + 1, 0) :] = False
    is_eligible[first_index] = True  # the first run is the OPE run
    indices = np.flatnonzero(is_eligible).tolist()
    step_count = _TRE_RUN_COUNT - 1
    return [indices[step * len(indices) // step_count] for step in range(step_count)] + [indices[-1]]


def _read_omitted_frames(clip: Clip) -> Array:
    """Return a boolean mask of the frames on which the clip's `init_omit.txt` forbids an initialization."""
    is_omitted = np.zeros(len(clip.frames), bool)
    path = clip.directory / "init_omit.txt"
    if path.is_file():
        bounds = read_integers(path)
        if len(bounds) % 2:
            raise ValueError(f"{path} must contain pairs of first and last frame numbers")
        first_stem = clip.frames[0].stem
        frame_numbers = np.arange(len(is_omitted)) + (int(first_stem) if first_stem.isdecimal() else 1)
        for first_number, last_number in zip(bounds[::2], bounds[1::2], strict=True):
            is_omitted |= (frame_numbers >= first_number) & (frame_numbers <= last_number)
    return is_omitted


def _compute_sre_boxes(box: Box, frame_size: FrameSize) -> list[Box]:
    """Return four shifts (left, right, up, down), four corner shifts in row-major order, and four scales."""
    x, y, w, h = box
    dx, dy = math.ceil(0.1 * w), math.ceil(0.1 * h)
    boxes = [(x - dx, y, w, h), (x + dx, y, w, h), (x, y - dy, w, h), (x, y + dy, w, h)]
    y_ranges = ((_round_half_up(y - 0.1 * h), y + h), (y, _round_half_up(y + 1.1 * h)))
    x_ranges = ((_round_half_up(x - 0.1 * w), x + w), (x, _round_half_up(x + 1.1 * w)))
    boxes += [(left, top, right - left, bottom - top) for top, bottom in y_ranges for left, right in x_ranges]
    for scale in (0.8, 0.9, 1.1, 1.2):
        boxes.append((x + w / 2 - scale * w / 2, y + h / 2 - scale * h / 2, scale * w, scale * h))
    return [_clamp_box(Box(*map(_round_half_up, values)), frame_size) for values in boxes]


def _round_half_up(value: float) -> float:
    return float(math.floor(value + 0.5))  # as in MATLAB; Python's round() rounds half to even


def _clamp_box(box: Box, frame_size: FrameSize) -> Box:
    width, height = frame_size
    x, y = min(max(box.x, 1.0), width - 1.0), min(max(box.y, 1.0), height - 1.0)
    return Box(x, y, max(min(box.w, width - x + 1), 1.0), max(min(box.h, height - y + 1), 1.0))
