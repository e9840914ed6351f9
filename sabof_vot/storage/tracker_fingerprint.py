"""The fingerprint of a tracker: its class, config and code, and the files and state that it loads."""

import contextlib
import os
import sys
import uuid
from collections.abc import Callable, Mapping
from functools import cache, reduce
from pathlib import Path
from typing import Any

import joblib

from sabof_vot.core.tracker import Tracker
from sabof_vot.storage.fingerprint import compute_code_fingerprint, compute_digest, compute_files_fingerprint
from sabof_vot.trackers.user_functions import load_user_functions

# Excluded because they import every tracker. The class and config that they select are digested directly.
_REGISTRY_MODULES = ("sabof_vot.trackers.registry", "sabof_vot.trackers.presets")
# A tracker may write to such a file, which would then invalidate its own results.
_LOG_SUFFIXES = ("", ".log", ".txt", ".csv", ".jsonl")


def compute_tracker_fingerprint(tracker: Tracker[Any], interface_module: str) -> str:
    """Return a digest of the tracker's class, config and code, and of the files and functions in its options.

    A user's class adds the result of `compute_state_fingerprint`. One that has no source file, as in a
    notebook, gets a new fingerprint in each call.

    Args:
        tracker: The tracker.
        interface_module: The name of the module that reads the frames and passes them to the tracker.
    """
    tracker_class, config = type(tracker), tracker.config
    definition = getattr(config, "constructor", tracker_class)  # what a `Got10kAdapter` wraps
    if not is_importable(definition):
        return uuid.uuid4().hex
    parts = [definition.__qualname__, config, compute_option_files_fingerprint(config.get_options())]
    parts += _compute_user_function_fingerprints(tracker)
    if definition.__module__.partition(".")[0] == "sabof_vot":
        return compute_digest(
            *parts, _compute_package_code_fingerprint(tracker_class.__module__, interface_module)
        )
    modules = (definition.__module__, tracker_class.__module__, interface_module)
    # Include the cached and the current source: which one is running depends on whether it was reloaded.
    parts += [_compute_cached_code_fingerprint(definition, *modules), compute_code_fingerprint(*modules)]

    def create_tracker() -> Any:
        new_tracker: Any = tracker_class(config)
        return new_tracker if definition is tracker_class else new_tracker.tracker

    return compute_digest(*parts, compute_state_fingerprint(create_tracker))


def compute_state_fingerprint(create_tracker: Callable[[], Any]) -> str:
    """Return a digest of the attributes that are equal in two results of `create_tracker`.

    The attributes cover what the constructor reads from files or the environment. Requiring equality
    excludes timestamps and unseeded generators.
    """
    first_hashes = _hash_attributes(create_tracker())
    tracker = create_tracker()
    return compute_digest(
        sorted(first_hashes & _hash_attributes(tracker)), *_compute_user_function_fingerprints(tracker)
    )


def compute_option_files_fingerprint(options: Mapping[str, Any]) -> str:
    """Return a digest of the path, size and modification time of each file that is a value in `options`."""
    texts = [value for value in options.values() if isinstance(value, str)]
    paths = [os.path.expanduser(text) for text in texts if Path(text).suffix.lower() not in _LOG_SUFFIXES]  # noqa: PTH111
    return compute_files_fingerprint(filter(os.path.isfile, paths))  # unlike Path, it accepts any text


def is_importable(definition: Any) -> bool:
    """Return whether another process can import the class or function `definition` by its name."""
    module = sys.modules.get(definition.__module__)
    names = getattr(definition, "__qualname__", "").split(".")
    is_global = reduce(lambda parent, name: getattr(parent, name, None), names, module) is definition
    return is_global and definition.__module__ != "__main__" and bool(getattr(module, "__file__", None))


@cache
def _compute_package_code_fingerprint(*module_names: str) -> str:
    """Read the source once per process, because a loaded module does not change when its file is edited."""
    return compute_code_fingerprint(*module_names, excluded_modules=_REGISTRY_MODULES)


@cache
def _compute_cached_code_fingerprint(definition: Any, *module_names: str) -> str:
    """Read the source once per `definition`, which is a new object after its module is reloaded."""
    return compute_code_fingerprint(*module_names)


def _compute_user_function_fingerprints(tracker: Any) -> list[str]:
    """Return digests of the code of the functions that list options name, as for a user's class."""
    fingerprints = []
    names = tracker.config.get_list_items() if isinstance(tracker, Tracker) else []
    for _, module, function in load_user_functions(names).values():
        if module == "__main__" or not hasattr(function, "__module__") or not is_importable(function):
            return [uuid.uuid4().hex]
        modules = (module, function.__module__)
        fingerprints += [
            _compute_cached_code_fingerprint(function, *modules),
            compute_code_fingerprint(*modules),
        ]
    return fingerprints


def _hash_attributes(tracker: Any) -> set[tuple[str, str]]:
    hashes = set()
    for name, value in vars(tracker).items():
        with contextlib.suppress(Exception):  # a native object cannot be pickled
            hashes.add((name, joblib.hash(value)))
    return hashes
