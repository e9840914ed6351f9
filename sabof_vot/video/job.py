"""The arguments of one run of `track`."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from sabof_vot.core.geometry import Box

MAX_FRAME_INDEX = 999_999_999


@dataclass(frozen=True)
class OutputOptions:
    """The paths and formats of the outputs.

    Attributes:
        box_path: None selects standard output. For "yolo" it is a directory.
        box_format: "csv", "mot", "yolo" or "cvat".
        labels: Class names for "yolo" and "cvat": none, one for all, or one per object by ascending id.
        mask_directory, video_path: None omits that output.
        frame_rate: The video's frames per second. None selects the source's.

    Raises:
        ValueError: The options contradict each other, or a label is invalid.
    """

    box_path: Path | None = None
    box_format: str = "csv"
    labels: Sequence[str] = ()
    mask_directory: Path | None = None
    video_path: Path | None = None
    frame_rate: Fraction | None = None

    def __post_init__(self) -> None:
        if self.box_format == "yolo" and self.box_path is None:
            raise ValueError("--format yolo writes a file per frame; pass --out DIRECTORY")
        if self.labels and self.box_format not in ("yolo", "cvat"):
            raise ValueError(
                f"--label has no effect on --format {self.box_format}; it applies to yolo and cvat"
            )
        if self.frame_rate is not None and self.video_path is None:
            raise ValueError("--fps has no effect without --video; it sets the frame rate of that output")
        for label in self.labels:
            if not label.isprintable() or not label.strip():
                raise ValueError(f"--label must be one line of printable text; got {label!r}")

    def assign_labels(self, object_ids: Sequence[int]) -> dict[int, str]:
        """Return the label of each of the ascending `object_ids`. Raises ValueError if the counts differ."""
        if len(self.labels) <= 1:
            return dict.fromkeys(object_ids, self.labels[0] if self.labels else "object")
        if len(self.labels) != len(object_ids):
            raise ValueError(
                f"got {len(self.labels)} values of --label for {len(object_ids)} objects; "
                "pass one, or one per object"
            )
        return dict(zip(object_ids, self.labels, strict=True))


@dataclass(frozen=True)
class VideoTrackingJob:
    """The source, the objects and the frame range to track.

    If `boxes`, `mask_path` and `keyframes_path` are all empty, the user draws the boxes.

    Attributes:
        source_path: See `open_frame_source`.
        boxes, mask_path: The objects in frame `start_index`.
        keyframes_path: See `read_keyframes`.
        start_index: None selects the first frame or keyframe, or with `reverse` the last.
        end_index: The last frame to track. None selects the source's last frame, or with `reverse` its first.
        reverse: Whether to track toward lower indices.
        process_count: See `SessionPool`.

    Raises:
        ValueError: The arguments contradict each other, or a number is out of range.
    """

    source_path: Path
    boxes: Sequence[Box] = ()
    mask_path: Path | None = None
    keyframes_path: Path | None = None
    start_index: int | None = None
    end_index: int | None = None
    reverse: bool = False
    process_count: int | None = None
    outputs: OutputOptions = OutputOptions()

    def __post_init__(self) -> None:
        if sum(map(bool, (self.boxes, self.mask_path, self.keyframes_path))) > 1:
            raise ValueError("pass only one of --box, --mask and --keyframes")
        for name, index in (("start", self.start_index), ("end", self.end_index)):
            if index is not None and not 0 <= index <= MAX_FRAME_INDEX:
                raise ValueError(f"--{name} must be 0 or more, and at most {MAX_FRAME_INDEX}; got {index}")
        if self.process_count is not None and self.process_count < 1:
            raise ValueError(f"--jobs must be 1 or more; got {self.process_count}")
