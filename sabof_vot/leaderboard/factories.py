"""Picklable descriptions of how to create a tracker, and the fingerprints of what they create."""

import dataclasses
import pickle
import random
import uuid
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Self, TypeAlias

import numpy as np

import sabof_vot
from sabof_vot.core.config import Config
from sabof_vot.core.exceptions import describe_exception
from sabof_vot.core.tracker import Tracker
from sabof_vot.leaderboard import tracking_loop
from sabof_vot.storage.fingerprint import compute_code_fingerprint, compute_digest
from sabof_vot.storage.tracker_fingerprint import (
    compute_option_files_fingerprint,
    compute_state_fingerprint,
    compute_tracker_fingerprint,
)
from sabof_vot.trackers.definitions import build_preset, is_native_definition
from sabof_vot.trackers.references import ObjectReference


@dataclass(frozen=True)
class PresetFactory:
    """One of this package's trackers, or a baseline."""

    name: str
    options: dict[str, Any]

    @property
    def isolation_key(self) -> Hashable:
        """Equal for all presets, which may share a worker process."""
        return PresetFactory

    def create_tracker(self) -> Any:
        """Return a new tracker."""
        return sabof_vot.create(self.name, **self.options)

    def compute_fingerprint(self) -> str:
        """Return a digest of the tracker's config, and of the code that this process would run."""
        return compute_tracker_fingerprint(self.create_tracker(), tracking_loop.__name__)


@dataclass(frozen=True)
class PickledObject:
    """An instance, or a class without a source file. A random identifier is its fingerprint."""

    payload: bytes = field(repr=False, compare=False)
    identifier: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def from_object(cls, value: Any, label: str) -> Self:
        """Copy `value` in its current state. Raises ValueError if it cannot be pickled."""
        import cloudpickle  # deferred: only the Python interface passes objects

        try:
            return cls(cloudpickle.dumps(value))
        except Exception as error:
            raise ValueError(
                f"cannot send {label} to a worker process ({describe_exception(error)}); "
                "pass a class whose constructor creates that object"
            ) from error


@dataclass(frozen=True)
class UserFactory:
    """Another package's tracker. The methods run its code, so only a worker process calls them.

    Attributes:
        source: A class, a `Preset` or an instance.
        options: Options of a `sabof_vot` tracker, or keyword arguments of a got10k tracker's constructor.
        repetition: Seeds the global random generators, and is added to the `seed` option.
    """

    source: ObjectReference | PickledObject
    options: dict[str, Any]
    repetition: int = 0

    @property
    def isolation_key(self) -> Hashable:
        """Differs between modules, which may have equal names or modify global state."""
        return self.source if isinstance(self.source, PickledObject) else self.source._replace(attribute="")

    def load_definition(self) -> Any:
        """Import or unpickle `source`, and validate the options of a `sabof_vot` tracker.

        Raises:
            ValueError: The import fails, or an option is invalid.
        """
        if isinstance(self.source, PickledObject):
            definition = pickle.loads(self.source.payload)
        else:
            definition = self.source.load_object()
        if is_native_definition(definition):
            build_preset(definition).config.replace_options(**self.options)
        return definition

    def create_tracker(self) -> Any:
        """Seed the global random generators, and return a new got10k or `sabof_vot` tracker."""
        tracker = definition = self.load_definition()
        random.seed(self.repetition)
        np.random.seed(self.repetition)  # noqa: NPY002
        if is_native_definition(definition):
            tracker = build_preset(definition).create_tracker(**self.options)
        elif isinstance(self.source, ObjectReference) or not is_tracker_instance(definition):
            tracker = definition(**self.options)
        if self.repetition and isinstance(tracker, Tracker) and tracker.config.seed is not None:
            tracker.config = dataclasses.replace(tracker.config, seed=tracker.config.seed + self.repetition)
        return tracker

    def compute_fingerprint(self) -> str:
        """Return a digest of the code that this process would run. Call `load_definition` first."""
        if isinstance(self.source, PickledObject):
            return self.source.identifier
        return compute_code_fingerprint(self.source.module, tracking_loop.__name__)

    def compute_state_fingerprint(self) -> str:
        """Return a digest of the arguments, the files that they name, and a new tracker's attributes."""
        if isinstance(self.source, PickledObject):
            return str(self.repetition)
        config = getattr(self.load_definition(), "config", None)
        options = (config.get_options() if isinstance(config, Config) else {}) | self.options
        return compute_digest(
            self.source.attribute,
            sorted(options.items()),
            self.repetition,
            compute_option_files_fingerprint(options),
            compute_state_fingerprint(self.create_tracker),
        )


TrackerFactory: TypeAlias = PresetFactory | UserFactory


def is_tracker_instance(value: Any) -> bool:
    """Return whether `value` is a tracker, as opposed to a class or a function that creates one."""
    return not isinstance(value, type) and all(hasattr(value, method) for method in ("init", "update"))
