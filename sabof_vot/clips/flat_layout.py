"""A dataset with a subdirectory for each video, and optionally a `list.txt` that selects among them."""

import os
from collections import defaultdict
from pathlib import Path

from sabof_vot.clips import otb
from sabof_vot.clips.annotations import read_lines
from sabof_vot.clips.clip import Candidates, ClipEntry, UnusableClip
from sabof_vot.clips.clip_directory import GROUND_TRUTH_NAME, find_directory_entries, list_subdirectories
from sabof_vot.clips.frames import IMAGE_SUFFIXES

_MEDIA_SUFFIXES = (*IMAGE_SUFFIXES, ".mp4", ".mov", ".mkv", ".avi", ".mpg", ".webm")


def find_flat_entries(root: Path) -> Candidates:
    """Return the clips in the subdirectories of `root`, with those in its `list.txt` first.

    Raises:
        ValueError: A line of `list.txt` matches several directories that differ only in case.
    """
    candidates = [
        candidate for directory in list_subdirectories(root) for candidate in inspect_directory(directory)
    ]
    if (root / "list.txt").is_file():
        candidates = _apply_list_file(root / "list.txt", candidates)
    return _remove_duplicate_targets(candidates)


def find_workspace_or_split_entries(root: Path) -> Candidates:
    """Return the clips of a VOT workspace, or of the `val` or else `test` split in GOT-10k's root."""
    splits = [name for name in ("val", "test", "train") if (root / name).is_dir()]
    if "val" in splits or any(root.glob("test/GOT-10k_Test_*")):
        reason = f"a split other than {splits[0]} is selected by passing its directory"
        return [*find_flat_entries(root / splits[0]), *(UnusableClip(name, reason) for name in splits[:0:-1])]
    return find_flat_entries(root / "sequences") if (root / "sequences").is_dir() else []


def inspect_directory(directory: Path) -> Candidates:
    """Return the clips in one subdirectory of a dataset, or an `UnusableClip` with the reason."""
    if not os.access(directory, os.R_OK | os.X_OK):
        return [UnusableClip(directory.name, "unreadable directory")]
    try:
        candidates = find_directory_entries(directory)
    except (ValueError, OSError) as error:  # an invalid `sequence` file
        return [UnusableClip(directory.name, str(error))]
    if not candidates and _contains_clip_files(directory):
        return [UnusableClip(directory.name, "no groundtruth.txt or other ground-truth file")]
    return candidates


def _contains_clip_files(directory: Path) -> bool:
    return any(
        name.lower().endswith(_MEDIA_SUFFIXES) or GROUND_TRUTH_NAME.fullmatch(name)
        for _, _, file_names in os.walk(directory)
        for name in file_names
    )


def _apply_list_file(list_path: Path, candidates: Candidates) -> Candidates:
    """Order the entries as listed, and exclude the others. A line may be a path outside the dataset."""
    entries = [candidate for candidate in candidates if isinstance(candidate, ClipEntry)]
    unusable_clips = [candidate for candidate in candidates if isinstance(candidate, UnusableClip)]
    entries_by_name = defaultdict(list)
    for entry in entries:
        for name in {name.casefold() for name in (entry.directory.name, *otb.list_target_names(entry.name))}:
            entries_by_name[name].append(entry)
    reported_names = {clip.name.casefold() for clip in unusable_clips}
    listed_entries: dict[tuple[Path, str], ClipEntry] = {}
    for line in read_lines(list_path):
        name = line.strip('",;').replace("\\", "/").removeprefix("./").rstrip("/")
        directory = list_path.parent / name
        matches = entries_by_name.get(name.casefold(), [])
        matches = [entry for entry in matches if entry.directory.name == name] or matches
        matching_directories = {
            entry.directory for entry in matches if entry.directory.name.casefold() == name.casefold()
        }
        if len(matching_directories) > 1:
            spellings = " and ".join(sorted({entry.directory.name for entry in matches}))
            raise ValueError(f"{name!r} in {list_path} matches {spellings}; use the exact spelling")
        if not matches and name and os.path.isdir(directory):  # noqa: PTH112 - accepts a name of any length
            matches = [entry for entry in inspect_directory(directory) if isinstance(entry, ClipEntry)]
        listed_entries |= {(entry.directory, entry.name): entry for entry in matches}
        if not matches and name and not name.startswith("#") and name.casefold() not in reported_names:
            unusable_clips.append(UnusableClip(name, f"in {list_path.name}, but not found"))
    listed_names = {name for _, name in listed_entries}
    excluded_clips: Candidates = [
        UnusableClip(entry.name, f"{list_path.name} has a clip of this name in another directory")
        if entry.name in listed_names
        else entry._replace(exclusion_reason=f"not in {list_path.name}")
        for entry in entries
        if (entry.directory, entry.name) not in listed_entries
    ]
    return [*listed_entries.values(), *excluded_clips, *unusable_clips]


def _remove_duplicate_targets(candidates: Candidates) -> Candidates:
    """Keep one entry per OTB target. pysot needs a copy of the video's directory for each target."""

    def get_target(entry: ClipEntry) -> tuple[str, str | None]:
        return otb.parse_target_name(entry.name.casefold())

    entries = [
        candidate
        for candidate in candidates
        if isinstance(candidate, ClipEntry)
        and get_target(candidate)[1]
        and otb.has_otb_layout(candidate.directory)
    ]
    preferred_entries: dict[tuple[str, str | None], ClipEntry] = {}
    # A listed entry takes precedence, and then the original directory, whose name is the shortest.
    for entry in sorted(entries, key=lambda entry: (bool(entry.exclusion_reason), len(entry.directory.name))):
        preferred_entries.setdefault(get_target(entry), entry)
    return [
        UnusableClip(candidate.name, "duplicate of an OTB target in another directory")
        if candidate in entries and candidate not in preferred_entries.values()
        else candidate
        for candidate in candidates
    ]
