"""One run of `track`: validate the job, find its keyframes, track, and write the outputs."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain

from sabof_vot.core.threads import limit_to_one_thread
from sabof_vot.trackers.session_pool import SessionPool
from sabof_vot.video.frame_source import FrameSource
from sabof_vot.video.interrupts import raise_on_first_signal
from sabof_vot.video.job import VideoTrackingJob
from sabof_vot.video.output_paths import validate_output_paths
from sabof_vot.video.outputs import TrackingError, write_outputs
from sabof_vot.video.planning import TrackingPlan
from sabof_vot.video.preparation import collect_keyframes, plan_tracking, validate_keyframes
from sabof_vot.video.sources import open_frame_source
from sabof_vot.video.tracking import FrameResult, TrackerFactory, track_objects


def run_tracking_job(job: VideoTrackingJob, create_tracker: TrackerFactory) -> None:
    """Track every object of `job`, and write the outputs. It must be called on the main thread.

    Raises:
        ValueError: `job` is invalid, and no file has changed; or a frame is invalid, and the outputs contain
            the frames before it.
        KeyboardInterrupt: A termination signal arrived. The outputs contain the frames completed until then.
        OSError: A write failed. Existing output files are unchanged.
    """
    source = open_frame_source(job.source_path)
    validate_output_paths(
        [*source.input_paths, *filter(None, (job.mask_path, job.keyframes_path))], job.outputs
    )
    if job.reverse and not source.is_seekable:
        raise ValueError(f"--reverse needs a file or directory; {job.source_path} can be read only once")
    with raise_on_first_signal(), closing(source):
        if not source.is_seekable:
            create_tracker().warm_up()  # a live source would drop the frames that arrive during compilation
        keyframes, start_index, frame_size = collect_keyframes(job, source)
        validate_keyframes(job, keyframes, frame_size)
        labels = job.outputs.assign_labels(sorted({keyframe.object_id for keyframe in keyframes}))
        plan = plan_tracking(job, source, keyframes, start_index)
        needs_images = job.outputs.video_path is not None
        with (
            limit_to_one_thread(),
            SessionPool[int](job.process_count) as pool,
            closing(track_objects(plan, source, create_tracker, pool, needs_images=needs_images)) as results,
        ):
            first_result = next(results)  # no output is opened before the first frame is complete
            all_results = chain([first_result], _add_frame_index_to_errors(results, plan.first_index + 1))
            write_outputs(
                all_results, job.outputs, source, frame_size, labels, _estimate_frame_count(plan, source)
            )


def _add_frame_index_to_errors(results: Iterator[FrameResult], frame_index: int) -> Iterator[FrameResult]:
    try:
        for result in results:
            yield result
            frame_index += 1
    except Exception as error:
        cause = error if isinstance(error, ValueError | ChildProcessError) else repr(error)
        raise TrackingError(
            f"stopped at frame {frame_index}, with all earlier frames saved: {cause}"
        ) from error


def _estimate_frame_count(plan: TrackingPlan, source: FrameSource) -> int | None:
    stop_indices = (source.estimated_frame_count, None if plan.last_index is None else plan.last_index + 1)
    return max(min(filter(None, stop_indices), default=0) - plan.first_index, 0) or None
