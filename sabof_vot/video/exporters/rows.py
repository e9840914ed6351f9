"""Text formats with a row per frame and object. Each frame's rows are flushed."""

from typing import TextIO

from sabof_vot.video.exporters.base import Exporter
from sabof_vot.video.tracking import FrameResult

_CSV_HEADER = "frame,object,x,y,w,h,confidence,lost\n"
_CSV_ROW = "{},{},{:z.2f},{:z.2f},{:.2f},{:.2f},{:.3f},{:d}\n"
_MOT_ROW = "{},{},{:z.2f},{:z.2f},{:.2f},{:.2f},{:.3f},-1,-1,-1\n"


class CsvExporter(Exporter):
    """CSV with the columns of `_CSV_HEADER`. Frames, objects and pixels count from 0."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        file.write(_CSV_HEADER)

    def write_result(self, result: FrameResult) -> None:
        rows = (
            _CSV_ROW.format(result.frame_index, object_id, *estimate.box, estimate.confidence, estimate.lost)
            for object_id, estimate in result.estimates.items()
        )
        print("".join(rows), end="", file=self._file, flush=True)


class MotExporter(Exporter):
    """MOTChallenge results, in which frames, ids and pixels count from 1. A lost object has no row."""

    def __init__(self, file: TextIO) -> None:
        self._file = file

    def write_result(self, result: FrameResult) -> None:
        rows = []
        for object_id, estimate in result.estimates.items():
            if not estimate.lost:
                x, y, w, h = estimate.box
                rows.append(
                    _MOT_ROW.format(
                        result.frame_index + 1, object_id + 1, x + 1, y + 1, w, h, estimate.confidence
                    )
                )
        print("".join(rows), end="", file=self._file, flush=True)
