"""Which image files of a directory are frames, and in which order."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from natsort import natsort_keygen, ns

from sabof_vot.clips.frames import IMAGE_SUFFIXES

_MAX_LISTED_NAMES = 50
_MAX_STRAY_FRACTION = 0.1  # of the frame count
_INTEGER = re.compile(r"[0-9]+")
_DECIMAL = re.compile(r"(?<![0-9.])[0-9]+\.([0-9]+)(?![0-9.])")  # not a part of 12.30.05
_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?")
_COPY_SUFFIX = re.compile(r"( -)? copy( \(?\d+\)?)?$", re.IGNORECASE)  # from Explorer and Finder

compute_natural_key = natsort_keygen(alg=ns.IGNORECASE)
compute_decimal_key = natsort_keygen(alg=ns.IGNORECASE | ns.FLOAT | ns.NOEXP)

_logger = logging.getLogger(__name__)


def list_image_names(directory: Path) -> list[str]:
    """Return the unordered names of the non-hidden image files in `directory`, or [] if it does not exist."""
    if not directory.is_dir():
        return []
    with os.scandir(directory) as entries:
        names = [entry.name for entry in entries if not entry.is_dir()]
    return [name for name in names if name.lower().endswith(IMAGE_SUFFIXES) and not name.startswith(".")]


def list_frame_files(directory: Path, names: list[str] | None = None) -> list[Path]:
    """Return the frames in `directory`, ordered by the numbers in their names. Stray images are logged.

    Args:
        directory: A directory of image files.
        names: The candidate file names. Defaults to all images in `directory`.

    Raises:
        ValueError: Two name patterns could each be the frames, or two files have the same number.
    """
    names = sorted(list_image_names(directory) if names is None else names)
    frame_names = _select_frame_names(directory, names)
    if stray_names := sorted(set(names) - set(frame_names)):
        _logger.warning("ignored images in %s that are not frames: %s", directory, format_names(stray_names))
    compute_key = compute_decimal_key if _has_decimal_numbers(frame_names) else compute_natural_key
    names_by_key: dict[object, str] = {}
    for name in frame_names:
        first_name = names_by_key.setdefault(compute_key(_get_stem(name)), name)
        if first_name != name:
            raise ValueError(f"{directory} contains two images for one frame: {first_name} and {name}")
    return [directory / names_by_key[key] for key in sorted(names_by_key)]  # type: ignore[type-var]


def select_frame_range(frames: list[Path], first_number: int, last_number: int) -> list[Path]:
    """Return the `frames` whose file names are numbers from `first_number` to `last_number`, inclusive."""
    return [
        path for path in frames if path.stem.isdecimal() and first_number <= int(path.stem) <= last_number
    ]


def count_earlier_frames(path: Path) -> int:
    """Return the number of images next to `path` with a lower number, or 0 if its stem is not numeric."""
    if not path.stem.isdecimal():
        return 0
    stems = map(_get_stem, list_image_names(path.parent))
    return sum(stem.isdecimal() and int(stem) < int(path.stem) for stem in stems)


def format_names(names: Sequence[str]) -> str:
    """Join `names` for a one-line message, and abbreviate a long list."""
    omitted_count = len(names) - _MAX_LISTED_NAMES
    return ", ".join(names[:_MAX_LISTED_NAMES]) + (f" and {omitted_count} more" if omitted_count > 0 else "")


def _get_stem(name: str) -> str:
    return name.rpartition(".")[0]


def _get_pattern(name: str) -> str:
    """Return the stem with each number replaced by `#`, or `*.SUFFIX` if it has no number."""
    stem, _, suffix = name.casefold().rpartition(".")
    pattern, number_count = _NUMBER.subn("#", stem)
    return pattern if number_count else f"*.{suffix}"


def _select_frame_names(directory: Path, names: list[str]) -> list[str]:
    """Return the names that have the most frequent pattern, provided that all others are stray."""
    stems = set(map(_get_stem, names))
    groups = defaultdict(list)
    for name in names:
        original_stem, is_copy = _COPY_SUFFIX.subn("", _get_stem(name))
        if not (is_copy and original_stem in stems):
            groups[_get_pattern(name)].append(name)
    if not groups:
        return []
    numbered_names = [name for pattern, group in groups.items() if "#" in pattern for name in group]
    if len(groups) > max(len(names) / 2, 2) and _have_unique_leading_numbers(numbered_names, len(names)):
        return numbered_names  # each name continues with its own label or hash
    (frame_pattern, frame_names), *other_groups = sorted(groups.items(), key=lambda item: -len(item[1]))
    for pattern, group in other_groups:
        if "#" not in frame_pattern or not _are_stray(group, frame_names):
            raise ValueError(
                f"{directory} mixes the name patterns {frame_pattern!r} ({len(frame_names)} files, such as "
                f"{frame_names[0]}) and {pattern!r} ({len(group)}, such as {group[0]}); "
                "move the images that are not frames to another directory"
            )
    return frame_names


def _have_unique_leading_numbers(numbered_names: list[str], name_count: int) -> bool:
    """Return whether most names are numbered, with a common prefix followed by a unique number."""
    leading_keys = {compute_natural_key(name)[:2] for name in numbered_names}
    prefixes = {key[0] for key in leading_keys}
    return len(prefixes) == 1 and len(leading_keys) == len(numbered_names) > name_count / 2


def _are_stray(names: list[str], frame_names: list[str]) -> bool:
    """Return whether `names`, which share a pattern, cannot be a part of the sequence `frame_names`.

    They must be fewer than the frames, and either be unnumbered or repeat the numbers of at most
    `_MAX_STRAY_FRACTION` of the frames.
    """
    if len(names) >= len(frame_names):
        return False
    if not _parse_integers(names[0]):
        return True
    frame_numbers, field_count = set(map(_parse_integers, frame_names)), len(_parse_integers(frame_names[0]))
    is_below_limit = len(names) <= max(_MAX_STRAY_FRACTION * len(frame_names), 1)
    return is_below_limit and all(_parse_integers(name)[:field_count] in frame_numbers for name in names)


def _parse_integers(name: str) -> tuple[int, ...]:
    return tuple(map(int, _INTEGER.findall(_get_stem(name))))


def _has_decimal_numbers(names: list[str]) -> bool:
    """Return whether the dot in names such as `1700000000.04` is a decimal point.

    In `cam1.9`, `cam1.10` it separates two integers: a float of variable length has no trailing zero.
    """
    fractions = [fraction for name in names for fraction in _DECIMAL.findall(_get_stem(name))]
    if len(set(map(len, fractions))) < 2:  # both interpretations give the same order, and integers are exact
        return False
    long_fractions = [fraction for fraction in fractions if len(fraction) > 1]
    has_leading_zero = any(fraction.startswith("0") for fraction in long_fractions)
    return has_leading_zero or not any(fraction.endswith("0") for fraction in long_fractions)
