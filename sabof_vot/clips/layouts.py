"""Discovery and selection of the clips of a local dataset, in any supported layout."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path

from sabof_vot.clips import otb
from sabof_vot.clips.caviar import find_caviar_entries
from sabof_vot.clips.clip import Candidates, Clip, ClipEntry, UnusableClip, has_entries
from sabof_vot.clips.clip_directory import find_directory_entries
from sabof_vot.clips.davis import find_davis_entries, is_split_file
from sabof_vot.clips.flat_layout import find_flat_entries, find_workspace_or_split_entries
from sabof_vot.clips.frame_names import format_names
from sabof_vot.clips.nested_layouts import find_lasot_entries, find_nfs_entries, find_uav_entries
from sabof_vot.clips.trackingnet import find_trackingnet_entries

_LAYOUTS = (
    find_davis_entries,
    find_directory_entries,
    find_flat_entries,
    find_workspace_or_split_entries,
    find_uav_entries,
    find_nfs_entries,
    find_trackingnet_entries,
    find_lasot_entries,
    find_caviar_entries,
)

_logger = logging.getLogger(__name__)


def find_clips(root: Path, names: Sequence[str] | None = None) -> list[Clip]:
    """Read the clips of a dataset, and log a warning that names each clip that is left out.

    Args:
        root: A dataset's directory, a single clip's directory, a CAVIAR XML file or a DAVIS split file.
        names: Clip names, which may contain the wildcards `*` and `?`. Defaults to the clips in `list.txt`,
            the benchmark's test set, or all clips.

    Returns:
        The clips, each with its frame paths and float64 (N, 4) boxes. No frame is decoded, unless it must be
        extracted from a video or a multi-page image.

    Raises:
        ValueError: `root` has no clips, a name matches none, or a selected clip is invalid.
    """
    return [entry.load_clip() for entry in find_entries(root, names) if entry.is_target]


def find_entries(root: Path, names: Sequence[str] | None = None) -> list[ClipEntry]:
    """Select clips as `find_clips` does, without reading them. VOT's `_ignore` objects are included."""
    return _select_candidates(_find_candidates(root), names)


def find_dataset_clips(
    roots: Sequence[Path], names: Sequence[str] = (), excluded_names: Sequence[str] = ()
) -> list[list[Clip]]:
    """Read the clips of each of several datasets as `find_clips` does, and accept test splits too.

    Each of `names` and `excluded_names` must match in at least one dataset.

    Raises:
        ValueError: As in `find_clips`, or no clip of a dataset is selected.
    """
    candidates_by_root = [_find_candidates(root) for root in roots]
    all_candidates = list(chain.from_iterable(candidates_by_root))
    selected_entries = {name: _select_entries(all_candidates, name) for name in (*names, *excluded_names)}
    excluded_entries = {entry for name in excluded_names for entry in selected_entries[name]}
    datasets = []
    for root, candidates in zip(roots, candidates_by_root, strict=True):
        matching_names = [name for name in names if not set(selected_entries[name]).isdisjoint(candidates)]
        entries = _select_candidates(candidates, matching_names) if matching_names or not names else []
        clips = [
            entry.load_clip(allow_test_clip=True)
            for entry in entries
            if entry.is_target and entry not in excluded_entries
        ]
        if not clips:
            raise ValueError(f"no clips of {root} are selected")
        datasets.append(clips)
    return datasets


def _select_candidates(candidates: Candidates, names: Sequence[str] | None) -> list[ClipEntry]:
    entries = [candidate for candidate in candidates if isinstance(candidate, ClipEntry)]
    excluded_clips: Candidates = [clip for clip in candidates if isinstance(clip, UnusableClip)]
    if names:
        matches = {entry.name: entry for name in names for entry in _select_entries(candidates, name)}
        entries = list(matches.values())
        excluded_clips = [
            clip for clip in excluded_clips if any(_matches_pattern(clip.name, name) for name in names)
        ]
    elif not all(entry.exclusion_reason for entry in entries):
        excluded_clips += [entry for entry in entries if entry.exclusion_reason]
        entries = [entry for entry in entries if not entry.exclusion_reason]
    for description in _describe_exclusions(excluded_clips):
        _logger.warning("left out %s", description)
    return entries


def get_name_variants(clip: Clip) -> list[str]:
    """Return the other names under which toolkits store the results of `clip`.

    OTB's Jogging.1, for example, is Jogging-1 in pysot, Jogging_1 in pytracking and Jogging1 in vot-toolkit.
    """
    names = otb.list_target_names(clip.name)
    video_name, _, object_id = clip.name.rpartition(".")
    if video_name and clip.name != clip.directory.name:
        names += [f"{video_name}{separator}{object_id}" for separator in "-_"]
    return [name for name in dict.fromkeys(names) if name != clip.name]


def _find_candidates(root: Path) -> Candidates:
    """Return the candidates of the first layout that finds a clip."""
    root = Path(os.path.abspath(root))  # noqa: PTH100 - resolve() would rename a linked clip
    is_caviar_file = root.is_file() and root.suffix.lower() == ".xml"
    if not (root.is_dir() or is_caviar_file or is_split_file(root)):
        raise ValueError(f"{root} is not a directory, a CAVIAR XML file or a DAVIS split file")
    file_layouts = [find_caviar_entries if is_caviar_file else find_davis_entries]
    unusable_clips: Candidates = []
    for find_layout_entries in _LAYOUTS if root.is_dir() else file_layouts:
        candidates = find_layout_entries(root)
        if has_entries(candidates):
            name_counts = Counter(entry.name for entry in candidates if isinstance(entry, ClipEntry))
            [(name, count)] = name_counts.most_common(1)
            if count > 1:  # results are stored by name
                raise ValueError(f"{root} contains {count} clips named {name}")
            return candidates
        unusable_clips = unusable_clips or candidates
    raise ValueError(
        f"no clips in {root}: expected directories with frames and groundtruth.txt or groundtruth_rect.txt"
        + "".join(f"; left out {description}" for description in _describe_exclusions(unusable_clips))
    )


def _matches_pattern(clip_name: str, pattern: str) -> bool:
    """Return whether `pattern` matches the clip's name or its video's name, ignoring case."""
    spellings = [name.casefold() for name in otb.list_target_names(clip_name)]
    patterns = (pattern.casefold(), f"{pattern.casefold()}.*")
    return any(fnmatchcase(spelling, pattern) for spelling in spellings for pattern in patterns)


def _select_entries(candidates: Candidates, name: str) -> list[ClipEntry]:
    entries = [candidate for candidate in candidates if isinstance(candidate, ClipEntry)]
    exact_matches = [entry for entry in entries if entry.name == name]
    if matches := exact_matches or [entry for entry in entries if _matches_pattern(entry.name, name)]:
        return matches
    unusable_clips = [clip for clip in candidates if _matches_pattern(clip.name, name)]
    if descriptions := _describe_exclusions(unusable_clips):
        raise ValueError(f"cannot use {'; '.join(descriptions)}")
    raise ValueError(f"no clip named {name!r}; there are {format_names([entry.name for entry in entries])}")


def _describe_exclusions(candidates: Candidates) -> list[str]:
    """Return a text "NAMES (REASON)" for each distinct exclusion reason."""
    names_by_reason = defaultdict(list)
    for candidate in candidates:
        names_by_reason[candidate.exclusion_reason].append(candidate.name)
    return [f"{format_names(names)} ({reason})" for reason, names in names_by_reason.items()]
