"""The resolution of tracker names, which every interface uses.

A name is a preset or baseline, the name of an entry point, `module:Class` or `file.py:Class`. An entry is a
name followed by any number of `:option=value` parts.
"""

import re
from typing import Any

from sabof_vot.core.config import format_suggestion
from sabof_vot.core.option_parser import parse_options
from sabof_vot.core.tracker import Tracker
from sabof_vot.trackers.definitions import Preset, build_preset
from sabof_vot.trackers.presets import ALL_PRESETS
from sabof_vot.trackers.references import ObjectReference, list_plugins, parse_reference

_OPTION_SEPARATOR = re.compile(r":(?=\s*\w[\w.]*\s*=)")


def split_entry(entry: str) -> tuple[str, list[str]]:
    """Return the name in `entry`, and its "option=value" parts."""
    name, *assignments = (part.strip() for part in _OPTION_SEPARATOR.split(entry))
    return name, assignments


def find_reference(name: str) -> ObjectReference | None:
    """Return the location of another package's tracker without importing it, or None for a preset.

    Raises:
        ValueError: `name` is unknown or malformed.
    """
    if name in ALL_PRESETS:
        return None
    if "=" in name.rpartition(":")[2] or name.rpartition(":")[0] in ALL_PRESETS:
        raise ValueError(f"cannot parse {name!r}: options follow a name, as in ivt:seed=1:particles=200")
    if reference := parse_reference(name) or list_plugins().get(name):
        return reference
    raise ValueError(f"unknown tracker {name!r}; {format_suggestion(name, [*ALL_PRESETS, *list_plugins()])}")


def get_preset(name: str) -> Preset:
    """Return the preset for `name`, importing another package's code if necessary.

    Raises:
        ValueError: `name` is unknown, cannot be imported, or is not a tracker.
    """
    reference = find_reference(name)
    return ALL_PRESETS[name] if reference is None else build_preset(reference.load_object())


def create_tracker(entry: str, /, **options: Any) -> Tracker[Any]:
    """Create the tracker of `entry`. `options` take precedence over those in `entry`.

    Raises:
        ValueError: The name or an option is invalid.
        MissingBaselineError: A baseline's library or weights are missing.
    """
    preset, options = resolve_entry(entry, options)
    return preset.create_tracker(**options)


def resolve_entry(entry: str, options: dict[str, Any]) -> tuple[Preset, dict[str, Any]]:
    """Return the preset of `entry` and its options, over which `options` take precedence."""
    if not isinstance(entry, str):
        raise ValueError(f"a tracker's name must be text, such as 'ivt' or 'module:Class'; got {entry!r}")
    name, assignments = split_entry(entry)
    return get_preset(name), parse_options(assignments) | options
