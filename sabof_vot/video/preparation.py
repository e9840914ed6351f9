"""The steps from a job's arguments to a `TrackingPlan`. They change no file."""

from typing import Any

from sabof_vot.core.frame import get_image_size
from sabof_vot.core.geometry import FrameSize, validate_box
from sabof_vot.core.mask import Mask, validate_mask
from sabof_vot.video.exporters.masks import MAX_OBJECT_ID
from sabof_vot.video.frame_source import FrameSource
from sabof_vot.video.job import VideoTrackingJob
from sabof_vot.video.keyframes import Keyframe, read_keyframes
from sabof_vot.video.mask_input import read_object_masks
from sabof_vot.video.overlay import copy_as_rgb
from sabof_vot.video.planning import TrackingPlan, plan_segments
from sabof_vot.video.roi_selector import select_boxes

MAX_OBJECT_COUNT = 256


def collect_keyframes(job: VideoTrackingJob, source: FrameSource) -> tuple[list[Keyframe], int, FrameSize]:
    """Return the keyframes, the start frame's index and the frame size."""
    start_index = job.start_index
    if job.keyframes_path:
        keyframes = read_keyframes(job.keyframes_path)
        indices = [keyframe.frame_index for keyframe in keyframes if keyframe.region]
        if start_index is None:
            start_index = max(indices) if job.reverse else min(indices)
        return keyframes, start_index, get_image_size(source.read_image(min(start_index, *indices)))
    regions: dict[int, Any] = (
        read_object_masks(job.mask_path) if job.mask_path else dict(enumerate(job.boxes))
    )
    if start_index is None:
        start_index = max(source.count_frames() - 1, 0) if job.reverse else 0
    image = source.read_image(start_index)
    regions = regions or dict(enumerate(select_boxes(copy_as_rgb(image))))
    return [Keyframe(start_index, *item) for item in regions.items()], start_index, get_image_size(image)


def validate_keyframes(job: VideoTrackingJob, keyframes: list[Keyframe], frame_size: FrameSize) -> None:
    """Raise ValueError if a region does not fit the frame, or the objects exceed a limit."""
    object_ids = {keyframe.object_id for keyframe in keyframes}
    if len(object_ids) > MAX_OBJECT_COUNT:
        raise ValueError(f"{len(object_ids)} objects exceed the limit of {MAX_OBJECT_COUNT}")
    if job.outputs.mask_directory and max(object_ids) > MAX_OBJECT_ID:
        raise ValueError(
            f"--mask-out supports object numbers up to {MAX_OBJECT_ID}; got object {max(object_ids)}"
        )
    for frame_index, object_id, region in keyframes:
        try:
            if region:
                (validate_mask if isinstance(region, Mask) else validate_box)(region, frame_size)
        except ValueError as error:
            location = job.mask_path or f"object {object_id} in frame {frame_index}"
            raise ValueError(f"{location}: {error}") from None


def plan_tracking(
    job: VideoTrackingJob, source: FrameSource, keyframes: list[Keyframe], start_index: int
) -> TrackingPlan:
    """Return the plan. Raises ValueError if the range is empty, or `source` cannot be read as planned."""
    first_index, last_index = (
        (job.end_index or 0, start_index) if job.reverse else (start_index, job.end_index)
    )
    if last_index is not None and last_index < first_index:
        hint = "omit --reverse" if job.reverse else "pass --reverse"
        raise ValueError(
            f"--end {job.end_index} is {'after' if job.reverse else 'before'} the start frame {start_index}; "
            f"to track in that direction, {hint}"
        )
    plan = plan_segments(keyframes, first_index, last_index, reverse=job.reverse)
    if plan.backward_segments and not source.is_seekable:
        raise ValueError(
            f"object {plan.backward_segments[0].keyframe.object_id} is tracked backward between its "
            f"keyframes, which needs a file or directory; {job.source_path} can be read only once"
        )
    return plan
