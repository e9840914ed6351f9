"""A workspace's sequence directory, which may contain both the user's files and this package's."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path

from sabof_vot.clips.annotations import read_lines
from sabof_vot.clips.clip import Clip, ClipEntry
from sabof_vot.clips.layouts import find_entries
from sabof_vot.clips.vot_regions import find_object_file_stem
from sabof_vot.demo.scenes import Scene
from sabof_vot.storage.ownership import OutputDirectory, move_to_backup
from sabof_vot.vot.sequence_writer import (
    CHANNEL_PATTERNS,
    write_generated_sequence,
    write_lines,
    write_linked_sequence,
)
from sabof_vot.vot.trax_paths import make_trax_safe_name

SequenceSource = Scene | list[Clip]  # a scene to render, or one clip per object

_OWNERSHIP_MARKER = ".sabof-vot"  # in each sequence directory that this package created

_logger = logging.getLogger(__name__)


def find_sequences(root: Path) -> dict[str, list[Clip]]:
    """Return the objects of each sequence under `root`, by a name that is safe for TraX."""
    sequences: dict[str, list[Clip]] = {}
    for clip in map(_load_clip, find_entries(root)):
        sequence_name = clip.directory.name if find_object_file_stem(clip) else clip.name
        sequences.setdefault(sequence_name, []).append(clip)
    return {make_trax_safe_name(name): clips for name, clips in sequences.items()}


def count_frames(source: SequenceSource) -> int:
    """Return the length of a sequence."""
    return source.length if isinstance(source, Scene) else len(source[0].frames)


def read_sequence_list(directory: Path) -> list[str]:
    """Return the names in the `list.txt` of `directory`, if it has one."""
    path = directory / "list.txt"
    return [name for name in read_lines(path) if name] if path.is_file() else []


def is_own_sequence(sequence_directory: Path) -> bool:
    """Return whether this package created `sequence_directory`."""
    return (sequence_directory / _OWNERSHIP_MARKER).is_file()


def check_replaceable(directory: Path, names: Iterable[str], source_directories: Iterable[Path]) -> None:
    """Raise ValueError if writing the sequences `names` to `directory` would affect the user's datasets."""
    for name in [*read_sequence_list(directory), *names]:
        if (directory / name).exists() and not is_own_sequence(directory / name):
            raise ValueError(f"{directory} already contains the sequence {name}; use a new workspace")
    destination = directory.resolve()
    for source in map(Path.resolve, source_directories):
        if source.is_relative_to(destination) or destination.is_relative_to(source):
            raise ValueError(
                f"the workspace's sequence directory {directory} overlaps the input {source}; "
                "omit --sequences or use another workspace"
            )


def write_dataset(directory: Path, sources: Mapping[str, SequenceSource]) -> None:
    """Make `sources` the listed sequences of `directory`. After an error, the earlier files are unchanged."""
    output_directory = OutputDirectory(directory)
    manifest = output_directory.read_manifest()
    with output_directory.stage_files([directory / name for name in sources]) as staging_directory:
        for name, source in sources.items():
            (staging_directory / name).mkdir()
            (staging_directory / name / _OWNERSHIP_MARKER).touch()
            if isinstance(source, Scene):
                write_generated_sequence(staging_directory / name, source)
            else:
                write_linked_sequence(staging_directory / name, source)
        write_lines(staging_directory / "list.txt", sources)
        for name in sources:
            has_manifest = f"{name}/{_OWNERSHIP_MARKER}" in manifest
            for path in _find_conflicts(
                directory / name, staging_directory / name, has_manifest=has_manifest
            ):
                _logger.warning("moved %s to %s before writing it again", path, move_to_backup(path).name)


def _load_clip(entry: ClipEntry) -> Clip:
    """Load `entry`, accepting a VOT sequence with only its first annotation, as challenges publish them."""
    if (entry.directory / "sequence").is_file():
        frames, boxes = entry.read_data()
        if frames and len(boxes) == 1:
            return Clip(entry.name, entry.directory, frames, boxes)
    return entry.load_clip()


def _find_conflicts(directory: Path, staged_directory: Path, *, has_manifest: bool) -> list[Path]:
    """Return the parts of an existing sequence that cannot be merged with the staged one, file by file."""
    if not directory.exists():
        return []
    if directory.is_symlink() or not (has_manifest or _has_same_source(directory, staged_directory)):
        return [directory]
    # Writing into a linked directory would modify the user's dataset.
    return [directory / channel for channel in CHANNEL_PATTERNS if (directory / channel).is_symlink()]


def _has_same_source(directory: Path, staged_directory: Path) -> bool:
    """Return whether `staged_directory` has every frame and ground-truth file of `directory`.

    Without a manifest, other files could not be deleted, and the toolkit would load them.
    """
    return all(
        path.resolve() == (staged_directory / "color" / path.name).resolve()
        for path in directory.glob("color/*.jpg")
    ) and all((staged_directory / path.name).exists() for path in directory.glob("groundtruth_*.txt"))
