"""The frames on which each tracker runs, derived from the keyframes."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from sabof_vot.video.keyframes import Keyframe


class Segment(NamedTuple):
    """One tracker's run from `keyframe` up to and including `last_index`, or to the source's end if None."""

    keyframe: Keyframe
    last_index: int | None


class TrackingPlan(NamedTuple):
    """The segments that cover the output frames. An object has at most one per frame and direction.

    Attributes:
        first_index, last_index: The output's lowest and highest frame. None is the source's end.
    """

    forward_segments: list[Segment]
    backward_segments: list[Segment]
    first_index: int
    last_index: int | None


def plan_segments(
    keyframes: Iterable[Keyframe], first_index: int, last_index: int | None, *, reverse: bool
) -> TrackingPlan:
    """Plan both directions between two keyframes of an object, and one direction beyond its keyframes.

    Args:
        first_index, last_index: As in `TrackingPlan`. The result in a frame does not depend on them.
        reverse: Whether objects extend before their first keyframe, instead of after their last.
    """
    plan = TrackingPlan([], [], first_index, last_index)
    ordered_keyframes = sorted(keyframes, key=lambda keyframe: (keyframe.object_id, keyframe.frame_index))
    for _, group in groupby(ordered_keyframes, key=lambda keyframe: keyframe.object_id):
        for keyframe, low_index, high_index in _compute_frame_ranges(list(group), reverse=reverse):
            if last_index is not None:
                high_index = last_index if high_index is None else min(high_index, last_index)
            low_index, index = max(low_index, first_index), keyframe.frame_index
            if keyframe.region is None or (high_index is not None and high_index < low_index):
                continue
            if low_index < index:
                plan.backward_segments.append(Segment(keyframe, low_index))
            if low_index >= index or high_index is None or high_index > index:
                plan.forward_segments.append(Segment(keyframe, high_index))
    return plan


def _compute_frame_ranges(
    keyframes: list[Keyframe], *, reverse: bool
) -> Iterator[tuple[Keyframe, int, int | None]]:
    """Yield each of one object's sorted keyframes, with the lowest and highest frame that it covers."""
    low_indices = [0 if reverse else keyframes[0].frame_index]
    high_indices: list[int | None] = []
    for keyframe, next_keyframe in pairwise(keyframes):
        high_indices.append(next_keyframe.frame_index - 1)
        low_indices.append(next_keyframe.frame_index if keyframe.region is None else keyframe.frame_index + 1)
    high_indices.append(keyframes[-1].frame_index if reverse else None)
    return zip(keyframes, low_indices, high_indices, strict=True)
