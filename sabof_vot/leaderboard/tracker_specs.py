"""The trackers of a comparison: entries of `--trackers`, result directories, classes and instances."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from sabof_vot.core.option_parser import parse_options
from sabof_vot.leaderboard.factories import (
    PickledObject,
    PresetFactory,
    TrackerFactory,
    UserFactory,
    is_tracker_instance,
)
from sabof_vot.storage.tracker_fingerprint import is_importable
from sabof_vot.trackers.definitions import Preset
from sabof_vot.trackers.presets import ALL_PRESETS
from sabof_vot.trackers.references import ObjectReference, list_plugins
from sabof_vot.trackers.registry import find_reference, split_entry

Trackers: TypeAlias = Iterable[Any] | Mapping[str, Any]  # entries, paths, classes or instances; or by label


@dataclass(frozen=True)
class TrackerSpec:
    """A parsed entry: its name in tables, and a tracker to run or the directory of its results.

    `mat_tracker_name` selects among the trackers in a directory of `.mat` files.
    """

    label: str
    source: TrackerFactory | Path
    mat_tracker_name: str = ""


def parse_tracker_specs(trackers: Trackers) -> list[TrackerSpec]:
    """Parse entries such as "ivt:particles=200:label=small", without importing a user's module.

    Raises:
        ValueError: There is no tracker, a tracker or option is unknown, a baseline is not installed, an
            object cannot be pickled, or two trackers have the same label.
    """
    if isinstance(trackers, Mapping):
        specs = [replace(_parse_tracker(item), label=str(label)) for label, item in trackers.items()]
    else:
        specs = [_parse_tracker(item) for item in ([trackers] if isinstance(trackers, str) else trackers)]
    if not specs:
        raise ValueError("name at least one tracker")
    [(label, count)] = Counter(spec.label for spec in specs).most_common(1)
    if count > 1:
        raise ValueError(
            f"{count} trackers have the label {label!r}; add :label=NAME, or in Python pass a dict by label"
        )
    return specs


def format_entry(name: str, options: dict[str, Any]) -> str:
    """Return the entry for the tracker `name` with `options`."""
    texts = (str(value).lower() if isinstance(value, bool) else value for value in options.values())
    return ":".join([name, *(f"{option}={text}" for option, text in zip(options, texts, strict=True))])


def select_dataset_entries(entries: Sequence[str], dataset_name: str, all_names: Sequence[str]) -> list[str]:
    """Return `entries` without the result directories that `:dataset=NAME` assigns to another dataset.

    Raises:
        ValueError: Such a NAME is not in `all_names`.
    """
    selected_entries = []
    for entry in entries:
        name, assignments = split_entry(entry)
        assigned_name, other_assignments = _extract_assignment(assignments, "dataset")
        if not assigned_name or _find_result_directory(name) is None:
            selected_entries.append(entry)
        elif assigned_name not in all_names:
            raise ValueError(
                f"{name} names the dataset {assigned_name!r}; choose from {', '.join(all_names)}"
            )
        elif assigned_name == dataset_name:
            selected_entries.append(":".join([name, *other_assignments]))
    return selected_entries


def _parse_tracker(tracker: Any) -> TrackerSpec:
    if isinstance(tracker, os.PathLike):
        tracker = os.path.abspath(tracker)  # noqa: PTH100 - keeps a link's name
    if isinstance(tracker, str):
        return _parse_entry(tracker)
    if is_tracker_instance(tracker):
        label = str(getattr(tracker, "name", type(tracker).__name__))
    elif isinstance(tracker, Preset) or callable(tracker):
        label = tracker.label if isinstance(tracker, Preset) else getattr(tracker, "__name__", "tracker")
    else:
        raise ValueError(f"a tracker must be an entry, a class or an instance; got {tracker!r}")
    if isinstance(tracker, type) and is_importable(tracker):
        return TrackerSpec(label, UserFactory(_locate_class(tracker), {}))
    return TrackerSpec(label, UserFactory(PickledObject.from_object(tracker, label), {}))


def _locate_class(tracker_class: type) -> ObjectReference:
    """Include the directory of a top-level module, which may have been loaded from outside `sys.path`."""
    module = sys.modules[tracker_class.__module__]
    directory = "" if module.__package__ else str(Path(str(module.__file__)).absolute().parent)
    return ObjectReference(module.__name__, tracker_class.__qualname__, directory)


def _parse_entry(entry: str) -> TrackerSpec:
    name, assignments = split_entry(entry)
    label, assignments = _extract_assignment(assignments, "label")
    options = parse_options(assignments)
    if directory := _find_result_directory(name):
        tracker_name, other_assignments = _extract_assignment(assignments, "tracker")
        if other_assignments:
            raise ValueError(f"the result directory {name} takes no option except label, tracker and dataset")
        return TrackerSpec(label or tracker_name or directory.name, directory, tracker_name)
    if os.sep in name and ".py:" not in name:
        raise ValueError(f"no result directory {name}")
    reference = find_reference(name)
    label = label or ":".join([name.rpartition(":")[2], *assignments])
    if reference is None:
        factory = PresetFactory(name, options)
        factory.create_tracker()  # validates the options
        return TrackerSpec(label, factory)
    if reference.module == "__main__":  # a worker process has another main module
        return TrackerSpec(
            label, UserFactory(PickledObject.from_object(reference.load_object(), label), options)
        )
    return TrackerSpec(label, UserFactory(reference, options))


def _extract_assignment(assignments: list[str], option: str) -> tuple[str, list[str]]:
    """Return the last value of `option` or "", and the other assignments."""
    matches = [part for part in assignments if part.partition("=")[0].strip() == option]
    value = matches[-1].partition("=")[2].strip() if matches else ""
    return value, [part for part in assignments if part not in matches]


def _find_result_directory(name: str) -> Path | None:
    """A tracker's name takes precedence over a directory."""
    path = os.path.abspath(os.path.expanduser(name))  # noqa: PTH100, PTH111 - keeps a link's name
    is_directory = name and name not in ALL_PRESETS and os.path.isdir(path)  # noqa: PTH112 - any length
    return Path(path) if is_directory and name not in list_plugins() else None
