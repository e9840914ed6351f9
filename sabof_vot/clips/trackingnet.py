"""TrackingNet: chunks such as `TEST` and `TRAIN_0`, each with `frames/CLIP/` and `anno/CLIP.txt`."""

from functools import partial
from pathlib import Path

from sabof_vot.clips.annotations import read_boxes
from sabof_vot.clips.clip import Candidates, ClipEntry, UnusableClip
from sabof_vot.clips.clip_directory import list_subdirectories
from sabof_vot.clips.frame_names import list_frame_files
from sabof_vot.core.geometry import Array


def find_trackingnet_entries(root: Path) -> Candidates:
    """Return the clips of one chunk. The dataset's root selects `TEST` if it exists, or else all chunks."""
    if _is_chunk(root):
        return _find_chunk_entries(root)
    chunks = list(filter(_is_chunk, list_subdirectories(root)))
    selected_chunks = [chunk for chunk in chunks if chunk.name.casefold() == "test"] or chunks
    reason = "a chunk other than TEST is selected by passing its directory"
    return [
        *(candidate for chunk in selected_chunks for candidate in _find_chunk_entries(chunk)),
        *(UnusableClip(chunk.name, reason) for chunk in chunks if chunk not in selected_chunks),
    ]


def _is_chunk(directory: Path) -> bool:
    return (directory / "anno").is_dir() and any((directory / name).is_dir() for name in ("frames", "zips"))


def _find_chunk_entries(chunk: Path) -> Candidates:
    box_paths = {path.stem: path for path in sorted((chunk / "anno").glob("[!.]*.txt"))}
    candidates: Candidates = []
    for directory in list_subdirectories(chunk / "frames"):
        if box_path := box_paths.pop(directory.name, None):
            candidates.append(
                ClipEntry(directory.name, directory, partial(_read_clip_data, directory, box_path))
            )
        else:
            candidates.append(UnusableClip(directory.name, "no ground-truth file"))
    reason = "no frame directory; extract zips/CLIP.zip to frames/CLIP"
    return [*candidates, *(UnusableClip(name, reason) for name in box_paths)]


def _read_clip_data(directory: Path, box_path: Path) -> tuple[list[Path], Array]:
    return list_frame_files(directory), read_boxes(box_path)
