"""The frame files of a workspace's sequence."""

import logging
from collections.abc import Sequence
from pathlib import Path

import cv2
from PIL import Image

from sabof_vot.clips.frames import read_frame
from sabof_vot.core.frame import Frame
from sabof_vot.vot.links import link_file

_logger = logging.getLogger(__name__)


def link_frames(pattern: Path, frame_paths: Sequence[Path]) -> tuple[int, int]:
    """Link `frame_paths` under the numbered file names of `pattern`, and return the frame width and height.

    The toolkit accepts only the extensions .jpg and .png, but decoders detect the format from the content.
    It takes the bounds for its overlaps from the first frame, which it decodes with OpenCV. If OpenCV fails,
    as on a 32-bit TIFF, or ignores the orientation, that frame is replaced by an 8-bit copy, and
    the server reads the original through `find_original_frame`.

    Raises:
        ValueError: The first frame is unreadable.
    """
    pattern.parent.mkdir()
    paths = [pattern.with_name(pattern.name % number) for number in range(1, len(frame_paths) + 1)]
    for path, frame_path in zip(paths, frame_paths, strict=True):
        link_file(path, frame_path)
    first_frame = Frame(read_frame(frame_paths[0]))
    if _read_size_with_opencv(frame_paths[0]) != first_frame.size:
        _logger.warning("OpenCV cannot decode %s: the toolkit gets an 8-bit copy of it", frame_paths[0])
        paths[0].rename(_get_original_path(paths[0]))
        Image.fromarray(first_frame.to_rgb()).save(paths[0], "PNG")
    return first_frame.size


def find_original_frame(path: Path) -> Path:
    """Return the frame that `link_frames` replaced at `path`, or else `path`."""
    original_path = _get_original_path(path)
    return original_path if original_path.exists() else path


def _get_original_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.original")


def _read_size_with_opencv(path: Path) -> tuple[int, int] | None:
    image = cv2.imread(str(path))
    return None if image is None else (image.shape[1], image.shape[0])
