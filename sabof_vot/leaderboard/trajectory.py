"""The outcome of one run: a trajectory or a failure."""

import struct
import zlib
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from sabof_vot.core.geometry import Array, FrameSize
from sabof_vot.core.mask import Mask

_MASK_HEADER = struct.Struct("<4i")  # x, y, w, h


@dataclass
class Trajectory:
    """A tracker's output for N frames, from the initial frame on. What it does not report is None.

    Attributes:
        boxes: Float (N, 4) x, y, w, h, with the origin of the ground truth. Row 0 is the initial box.
        seconds: (N,) wall-clock time of `init`, then of each `update`.
        cpu_seconds: (N,) processor time of the same calls.
        confidence: (N,) from 0 to 1.
        lost: Boolean (N,).
        weights: (N,) weights by feature name.
        masks: N results of `compress_mask`, if the clip has mask ground truth.
        mask_scores: (N, 2) J and F on such a clip, which `Comparison` adds. NaN where they are not scored.
    """

    boxes: Array
    seconds: Array | None = None
    cpu_seconds: Array | None = None
    confidence: Array | None = None
    lost: Array | None = None
    weights: dict[str, Array] = field(default_factory=dict)
    masks: list[bytes] | None = None
    mask_scores: Array | None = None


@dataclass(frozen=True)
class Failure:
    """A run without a result.

    Attributes:
        reason: The cause, in one line.
        traceback: The Python traceback, if there is one.
        boxes: (N, 4) boxes of the frames before an exception.
    """

    reason: str
    traceback: str = ""
    boxes: Array | None = None


Outcome: TypeAlias = Trajectory | Failure


def compress_mask(mask: Mask) -> bytes:
    """Return `mask` with its scores, in a few kilobytes."""
    return _MASK_HEADER.pack(*map(int, mask.box)) + zlib.compress(mask.scores.tobytes(), 1)


def decompress_mask(data: bytes, frame_size: FrameSize) -> Mask:
    """Return the mask of a result of `compress_mask`."""
    x, y, w, h = _MASK_HEADER.unpack_from(data)
    scores = np.frombuffer(zlib.decompress(data[_MASK_HEADER.size :]), np.uint8)
    return Mask(scores.reshape(h, w), (x, y), frame_size)
