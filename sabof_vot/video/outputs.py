"""Writing of all outputs of a run, which replace the previous ones only when they are complete."""

import sys
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from fractions import Fraction
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from sabof_vot.core.geometry import FrameSize
from sabof_vot.video.exporters.base import Exporter
from sabof_vot.video.exporters.cvat import CvatExporter
from sabof_vot.video.exporters.masks import MaskExporter
from sabof_vot.video.exporters.rows import CsvExporter, MotExporter
from sabof_vot.video.exporters.video import VideoExporter
from sabof_vot.video.exporters.yolo import YoloExporter
from sabof_vot.video.frame_source import FrameSource
from sabof_vot.video.interrupts import ignore_signals
from sabof_vot.video.job import OutputOptions
from sabof_vot.video.output_paths import stage_directory, stage_file
from sabof_vot.video.tracking import FrameResult

DEFAULT_FRAME_RATE = Fraction(30)


class TrackingError(ValueError):
    """A frame could not be read or tracked. The outputs contain the frames before it."""


def write_outputs(
    results: Iterable[FrameResult],
    options: OutputOptions,
    source: FrameSource,
    frame_size: FrameSize,
    labels: Mapping[int, str],
    frame_count: int | None,
) -> None:
    """Write `results` to staged files, which replace the outputs unless a write fails.

    A `TrackingError`, a signal or a closed pipe is raised after the outputs are complete.

    Args:
        labels: Each object's class name by its id.
        frame_count: The estimated length of `results`, for the progress bar.
    """
    deferred_error: BaseException | None = None
    with ExitStack() as stack:
        # All outputs are staged before any is opened, so all are closed before any is renamed.
        box_path = video_path = None
        if options.box_path:
            is_directory = options.box_format == "yolo"
            staging = (
                stage_directory(options.box_path, "yolo") if is_directory else stage_file(options.box_path)
            )
            box_path = stack.enter_context(staging)
        if options.video_path:
            video_path = stack.enter_context(stage_file(options.video_path))
        exporters: list[Exporter] = []
        if options.mask_directory:
            mask_directory = stack.enter_context(stage_directory(options.mask_directory, "masks"))
            exporters.append(MaskExporter(mask_directory, frame_size, source.get_frame_name))
        if video_path:
            frame_rate = options.frame_rate or source.frame_rate or DEFAULT_FRAME_RATE
            exporters.append(stack.enter_context(closing(VideoExporter(video_path, frame_size, frame_rate))))
        try:
            with ExitStack() as box_stack:
                box_exporter = _open_box_exporter(
                    box_stack, options.box_format, box_path, source, frame_size, labels
                )
                # With disable=None, tqdm draws only on a terminal. Rows on that terminal would break the bar.
                is_hidden = (box_path is None and sys.stdout.isatty()) or None
                with tqdm(results, total=frame_count, unit=" frames", disable=is_hidden) as progress:
                    deferred_error = _export_results(progress, [box_exporter, *exporters])
        except BrokenPipeError as error:  # closing the file writes too
            deferred_error = deferred_error or error
    if deferred_error:
        raise deferred_error


def _export_results(results: Iterable[FrameResult], exporters: list[Exporter]) -> BaseException | None:
    """Write `results`, and return an exception that ended the run early but left the outputs valid."""
    try:
        for result in results:
            for exporter in exporters:
                exporter.write_result(result)
        ignore_signals()  # an interrupt during finalization would discard the staged files
    except (TrackingError, KeyboardInterrupt, BrokenPipeError) as error:
        ignore_signals()
        return error
    return None


def _open_box_exporter(
    stack: ExitStack,
    box_format: str,
    path: Path | None,
    source: FrameSource,
    frame_size: FrameSize,
    labels: Mapping[int, str],
) -> Exporter:
    if path and box_format == "yolo":
        return YoloExporter(path, labels, frame_size, source.get_frame_name)
    # Append mode does not truncate a file to which /dev/stdout was redirected.
    file: TextIO = stack.enter_context(path.open("a", encoding="utf-8")) if path else sys.stdout
    if box_format == "cvat":
        return stack.enter_context(closing(CvatExporter(file, labels, frame_size, source.has_frame)))
    return MotExporter(file) if box_format == "mot" else CsvExporter(file)
