"""Execution of a `TrackingPlan`: a backward pass whose estimates are stored on disk, then a forward pass."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import count
from typing import IO, Any, NamedTuple

from tqdm import tqdm

from sabof_vot.core.mask import Mask, resolve_overlaps
from sabof_vot.core.tracker import Estimate, Tracker
from sabof_vot.trackers.session import TrackingSession
from sabof_vot.trackers.session_pool import SessionPool
from sabof_vot.video.frame_source import FrameSource
from sabof_vot.video.lookahead import delay_items
from sabof_vot.video.planning import Segment, TrackingPlan
from sabof_vot.video.record_stack import append_record, read_records_reversed

Estimates = dict[int, Estimate]  # by object id
TrackerFactory = Callable[[], Tracker[Any]]

_LOOKAHEAD_FRAMES = 4  # by which this process may run ahead of the workers


class FrameResult(NamedTuple):
    """A frame's index in the source, its image, and the estimates of its objects by ascending id."""

    frame_index: int
    image: Any
    estimates: Estimates


def track_objects(
    plan: TrackingPlan,
    source: FrameSource,
    create_tracker: TrackerFactory,
    pool: SessionPool[int],
    *,
    needs_images: bool,
) -> Generator[FrameResult, None, None]:
    """Yield the result of every output frame, in ascending order.

    Args:
        needs_images: If it is False, `FrameResult.image` may be None.

    Raises:
        ValueError: A frame is unreadable, or the source ends before a keyframe.
    """
    with ExitStack() as stack:
        backward_results: Iterator[tuple[int, Estimates]] = iter(())
        if plan.backward_segments:
            file = stack.enter_context(tempfile.TemporaryFile())
            _run_backward_pass(plan.backward_segments, source, create_tracker, pool, file)
            backward_results = read_records_reversed(file)
        keyframe_indices = [segment.keyframe.frame_index for segment in plan.forward_segments]
        start_index = min([plan.first_index, *keyframe_indices])
        images: Iterable[Any]
        if (
            plan.forward_segments
            or needs_images
            or plan.last_index is None
            or not source.has_frame(plan.last_index)
        ):
            images = stack.enter_context(closing(source.read_images(start_index, plan.last_index)))
        else:
            images = (None for _ in range(start_index, plan.last_index + 1))
        backward_record, frame_index = next(backward_results, None), start_index - 1
        lookahead = _LOOKAHEAD_FRAMES if source.is_seekable else 0  # a live frame's row is written at once
        for frame_index, image, estimates in _track_segments(
            plan.forward_segments, zip(count(start_index), images), create_tracker, pool, lookahead
        ):
            if backward_record and backward_record[0] == frame_index:
                estimates = _merge_estimates(estimates, backward_record[1])
                backward_record = next(backward_results, None)
            if frame_index >= plan.first_index:
                yield FrameResult(frame_index, image, _resolve_mask_overlaps(dict(sorted(estimates.items()))))
    if frame_index < (required_index := max([plan.first_index, *keyframe_indices])):
        raise source.create_end_error(required_index)


def _run_backward_pass(
    segments: list[Segment],
    source: FrameSource,
    create_tracker: TrackerFactory,
    pool: SessionPool[int],
    file: IO[bytes],
) -> None:
    """Append a record of the index and the estimates of each frame to `file`."""
    first_index = max(segment.keyframe.frame_index for segment in segments)
    last_index = min(segment.last_index or 0 for segment in segments)
    indices = range(first_index, last_index - 1, -1)
    frames = zip(indices, source.read_images_reversed(first_index, last_index), strict=True)
    results = _track_segments(segments, frames, create_tracker, pool, _LOOKAHEAD_FRAMES)
    with tqdm(results, "backward", len(indices), unit=" frames", disable=None) as progress:
        for frame_index, _, estimates in progress:
            append_record(file, (frame_index, estimates))


def _track_segments(
    segments: list[Segment],
    frames: Iterable[tuple[int, Any]],
    create_tracker: TrackerFactory,
    pool: SessionPool[int],
    lookahead: int,
) -> Iterator[FrameResult]:
    """Run `segments` over `frames`, which are indices and images in the segments' direction."""
    for result in delay_items(_start_updates(segments, frames, create_tracker, pool), lookahead):
        yield result._replace(estimates=pool.finish_update() | result.estimates)


def _start_updates(
    segments: list[Segment],
    frames: Iterable[tuple[int, Any]],
    create_tracker: TrackerFactory,
    pool: SessionPool[int],
) -> Iterator[FrameResult]:
    """Start one update of `pool` per frame, and yield the estimates of the objects that start there."""
    starting_keyframes, ending_object_ids = defaultdict(list), defaultdict(list)
    for keyframe, last_index in segments:
        starting_keyframes[keyframe.frame_index].append(keyframe)
        ending_object_ids[last_index].append(keyframe.object_id)
    for frame_index, image in frames:
        pool.start_update(image)
        estimates = {}
        for _, object_id, region in starting_keyframes.pop(frame_index, ()):
            argument = {"mask" if isinstance(region, Mask) else "box": region}
            session = TrackingSession(create_tracker(), image, **argument)
            estimates[object_id] = session.estimate
            pool.add_session(object_id, session)
        for object_id in ending_object_ids.pop(frame_index, ()):
            pool.remove_session(object_id)
        yield FrameResult(frame_index, image, estimates)


def _merge_estimates(forward_estimates: Estimates, backward_estimates: Estimates) -> Estimates:
    """Keep each object's estimate that is not lost, or else the more confident one."""
    return forward_estimates | {
        object_id: max(
            forward_estimates.get(object_id, estimate),
            estimate,
            key=lambda item: (not item.lost, item.confidence),
        )
        for object_id, estimate in backward_estimates.items()
    }


def _resolve_mask_overlaps(estimates: Estimates) -> Estimates:
    masks = {object_id: estimate.mask for object_id, estimate in estimates.items() if estimate.mask}
    if len(masks) < 2:
        return estimates
    return estimates | {
        object_id: replace(estimates[object_id], mask=mask)
        for object_id, mask in zip(masks, resolve_overlaps(list(masks.values())), strict=True)
    }
