"""One sequence in the toolkit's layout: links to the frames, and normalized copies of the annotations."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from sabof_vot.clips.annotations import read_lines
from sabof_vot.clips.clip import Clip
from sabof_vot.clips.clip_directory import read_sequence_properties
from sabof_vot.clips.frame_labels import read_frame_labels
from sabof_vot.clips.frame_names import list_frame_files
from sabof_vot.clips.vot_regions import find_object_file_stem, read_region_lines
from sabof_vot.core.geometry import Array
from sabof_vot.demo.scenes import Scene
from sabof_vot.vot.constants import ABSENT_TAG
from sabof_vot.vot.frame_files import link_frames
from sabof_vot.vot.trax_paths import make_trax_safe_name

CHANNEL_PATTERNS = {"color": "color/%08d.jpg", "depth": "depth/%08d.png", "ir": "ir/%08d.png"}
_ANCHOR_INTERVAL = 50  # frames, as in VOT2020

_logger = logging.getLogger(__name__)


def write_generated_sequence(directory: Path, scene: Scene) -> None:
    """Write `scene` into the empty `directory`."""
    scene.write(directory)
    _write_initialization_files(directory, np.isfinite(scene.boxes[:, 0]))


def write_linked_sequence(directory: Path, clips: list[Clip]) -> None:
    """Write the sequence whose objects are `clips` into the empty `directory`.

    Raises:
        ValueError: A channel or a per-frame label file is invalid.
    """
    source_directory, frame_count = clips[0].directory, len(clips[0].frames)
    _write_channels(directory, clips[0])
    for clip in clips:
        stem = make_trax_safe_name(find_object_file_stem(clip) or "groundtruth")
        write_lines(directory / f"{stem}.txt", read_region_lines(clip))
    for path in source_directory.iterdir():
        if path.suffix in (".tag", ".label", ".value") and not path.name.startswith("."):
            labels = read_frame_labels(path, clips[0].skipped_frame_count + frame_count)
            write_lines(directory / path.name, labels[clips[0].skipped_frame_count :])

    targets = [clip for clip in clips if not clip.name.startswith(f"{source_directory.name}._")] or clips
    annotation_count = min(len(clip.boxes) for clip in targets)
    is_visible = np.zeros(frame_count, bool)
    is_visible[:annotation_count] = np.all(
        [np.isfinite(clip.boxes[:annotation_count, 0]) for clip in targets], axis=0
    )
    _write_initialization_files(directory, is_visible)


def write_lines(path: Path, lines: Iterable[object]) -> None:
    """Write each item of `lines` as one line of UTF-8 text."""
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _write_channels(directory: Path, clip: Clip) -> None:
    """Link the frames of every channel, and write the `sequence` file.

    `color` holds `clip.frames` even if they are depth or infrared images: the server declares that channel.
    """
    properties = {"format": "default", "fps": "30"} | read_sequence_properties(clip.directory)
    properties.pop("groundtruth", None)
    try:
        properties["fps"] = str(max(round(float(properties["fps"])), 1))  # the toolkit parses an integer
    except (ValueError, OverflowError):
        raise ValueError(
            f"{clip.directory / 'sequence'}: fps must be a number; got {properties['fps']!r}"
        ) from None
    width, height = link_frames(directory / CHANNEL_PATTERNS["color"], clip.frames)
    for key, value in {"width": width, "height": height, "length": len(clip.frames)}.items():
        if key in properties:  # these would override the frames
            properties[key] = str(value)
    properties["channels.color"] = CHANNEL_PATTERNS["color"]
    for channel in ("depth", "ir"):
        source_pattern = properties.pop(f"channels.{channel}", None)
        if source_pattern and (frame_paths := _list_channel_frames(clip, channel, source_pattern)):
            link_frames(directory / CHANNEL_PATTERNS[channel], frame_paths)
            properties[f"channels.{channel}"] = CHANNEL_PATTERNS[channel]
    write_lines(directory / "sequence", (f"{key}={value}" for key, value in properties.items()))


def _list_channel_frames(clip: Clip, channel: str, source_pattern: str) -> list[Path]:
    """Return no frames, with a warning, unless the channel has one for each frame of `clip`."""
    pattern = clip.directory / source_pattern.replace("\\", "/")
    frame_paths = []
    if re.fullmatch(r"[^%]*%\d*d[^%]*", pattern.name):  # distinguishes channels that share a directory
        frame_paths = [pattern.with_name(pattern.name % (index + 1)) for index in range(len(clip.frames))]
    if not (frame_paths and all(path.is_file() for path in frame_paths)):
        frame_paths = list_frame_files(pattern.parent if pattern.suffix else pattern)
    if len(frame_paths) == len(clip.frames):
        return frame_paths
    _logger.warning(
        "omitted the %s channel of %s: it has %d of %d frames",
        *(channel, clip.directory, len(frame_paths), len(clip.frames)),
    )
    return []


def _write_initialization_files(directory: Path, is_visible: Array) -> None:
    """Tag the frames on which no run can be initialized, and add multistart anchors if there are none."""
    tag_path, anchor_path = directory / f"{ABSENT_TAG}.tag", directory / "anchor.value"
    if not is_visible.all():
        is_tagged = ~is_visible
        if tag_path.exists():  # the clip's own tag of this name
            is_tagged[[index for index, label in enumerate(read_lines(tag_path)) if label == "1"]] = True
        write_lines(tag_path, is_tagged.astype(int))
    visible_indices = np.flatnonzero(is_visible)
    if visible_indices.size and not anchor_path.exists():
        anchor_indices = np.append(visible_indices[::_ANCHOR_INTERVAL], visible_indices[-1])
        directions = np.zeros(len(is_visible), int)
        directions[anchor_indices] = np.where(anchor_indices < len(is_visible) / 2, 1, -1)  # the longer run
        write_lines(anchor_path, directions)
