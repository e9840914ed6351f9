"""CAVIAR: a video and an XML file of boxes, which give one clip per object."""

from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from sabof_vot.clips.annotations import replace_empty_boxes_with_nan
from sabof_vot.clips.clip import Candidates, ClipEntry
from sabof_vot.clips.frame_cache import extract_frames
from sabof_vot.clips.frame_names import compute_natural_key
from sabof_vot.core.geometry import Array

_VIDEO_SUFFIXES = (".mpg", ".mpeg", ".avi", ".mp4")
_Track = dict[int, list[float]]  # x, y, w, h by frame index


def find_caviar_entries(path: Path) -> Candidates:
    """Return an entry `VIDEO.ID` for each object, from its first frame to its last.

    Args:
        path: An XML file, or a directory with such files in it or in its subdirectories. XML files without
            CAVIAR's elements are ignored.

    Raises:
        ValueError: An XML file is malformed.
    """
    if path.is_dir():
        xml_paths = [*path.glob("[!.]*.[xX][mM][lL]"), *path.glob("[!._]*/[!.]*.[xX][mM][lL]")]
        return [entry for xml_path in sorted(xml_paths) for entry in find_caviar_entries(xml_path)]
    try:
        dataset = ElementTree.parse(path).getroot()
        tracks = _parse_tracks(dataset)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise ValueError(f"cannot read {path} as CAVIAR ground truth: {error!r}") from None
    if not tracks:
        return []
    video_path = _find_video(path, dataset.get("name", path.stem))
    exclusion_reason = None if video_path.is_file() else "no video file"
    return [
        ClipEntry(
            f"{video_path.stem}.{object_id}",
            path.parent,
            partial(_read_clip_data, video_path, tracks[object_id]),
            exclusion_reason,
        )
        for object_id in sorted(tracks, key=compute_natural_key)
    ]


def _find_video(xml_path: Path, video_name: str) -> Path:
    """Return the video next to `xml_path`, or the path at which it is expected."""
    stems = {video_name.casefold(), xml_path.stem.casefold()}
    for path in sorted(xml_path.parent.iterdir()):
        if path.stem.casefold() in stems and path.suffix.lower() in _VIDEO_SUFFIXES:
            return path
    return xml_path.with_name(f"{Path(video_name).name}.mpg")


def _parse_tracks(dataset: ElementTree.Element) -> dict[str, _Track]:
    tracks: dict[str, _Track] = {}
    for frame in dataset.iterfind("frame"):
        for element in frame.iterfind("objectlist/object"):
            for box in element.iterfind("box"):
                x, y, w, h = (float(box.attrib[key]) for key in ("xc", "yc", "w", "h"))
                track = tracks.setdefault(element.attrib["id"], {})
                track[int(frame.attrib["number"])] = [x - w / 2, y - h / 2, w, h]
    return tracks


def _read_clip_data(video_path: Path, track: _Track) -> tuple[list[Path], Array]:
    if not video_path.is_file():
        raise ValueError(f"the CAVIAR annotations in {video_path.parent} need their video, {video_path.name}")
    frames = extract_frames(video_path, partial(_write_video_frames, video_path))
    first_index, last_index = min(track), max(track)
    if first_index < 0 or last_index >= len(frames):
        raise ValueError(
            f"{video_path} has {len(frames)} frames but is annotated from frame {first_index} to {last_index}"
        )
    boxes = np.array([track.get(index, [np.nan] * 4) for index in range(first_index, last_index + 1)])
    return frames[first_index : last_index + 1], replace_empty_boxes_with_nan(boxes)


def _write_video_frames(video_path: Path, directory: Path) -> None:
    from sabof_vot.clips.video_reader import VideoReader  # deferred: no other layout needs PyAV

    reader = VideoReader(video_path)
    reader.pixel_aspect_ratio = 1.0  # the annotations are in stored pixels
    for number, rgb in enumerate(reader.read_frames(), 1):
        Image.fromarray(rgb).save(directory / f"{number:08d}.jpg", quality=98, subsampling=0)
