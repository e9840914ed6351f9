"""`Preset`, and its construction from the class of a user's tracker."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_args, get_type_hints

from sabof_vot.core.config import Config
from sabof_vot.core.tracker import Tracker
from sabof_vot.trackers.got10k_adapter import ConstructorConfig, Got10kAdapter


@dataclass(frozen=True)
class Preset:
    """A named tracker configuration.

    Attributes:
        label: The name in legends and reports.
        summary: The description that `sabof-vot list` prints.
        factory: Returns a tracker for a config. It is usually the tracker's class.
        config: The default options.
    """

    label: str
    summary: str
    factory: Callable[[Any], Tracker[Any]]
    config: Config

    def create_tracker(self, /, **options: Any) -> Tracker[Any]:
        """Return a new tracker, with `options` changed. Raises ValueError for an invalid option."""
        return self.factory(self.config.replace_options(**options))


def is_native_definition(definition: Any) -> bool:
    """Return whether `definition` is a `Preset` or a subclass of `Tracker`."""
    return isinstance(definition, Preset) or (
        isinstance(definition, type) and issubclass(definition, Tracker)
    )


def build_preset(definition: Any) -> Preset:
    """Return the preset for a `Preset`, a subclass of `Tracker`, or a class with got10k's interface.

    Raises:
        ValueError: `definition` is none of these.
    """
    if isinstance(definition, Preset):
        return definition
    if not callable(definition):
        raise ValueError(f"expected a tracker's class or a Preset; got {type(definition).__name__}")
    label = getattr(definition, "__name__", type(definition).__name__)
    summary = inspect.cleandoc(definition.__doc__ or label).partition("\n")[0]
    if not is_native_definition(definition):
        return Preset(label, summary, Got10kAdapter, ConstructorConfig(constructor=definition))
    if inspect.isabstract(definition):
        raise ValueError(f"{label} must implement {' and '.join(sorted(definition.__abstractmethods__))}")
    return Preset(label, summary, definition, _find_config_class(definition)())


def _find_config_class(tracker_class: type[Tracker[Any]]) -> type[Config]:
    """Return the nearest annotation of the constructor's `config`, or the argument of `Tracker[...]`."""
    for base in tracker_class.__mro__:
        namespace = vars(base)
        candidates = [item for alias in namespace.get("__orig_bases__", ()) for item in get_args(alias)]
        if inspect.isfunction(constructor := namespace.get("__init__")):
            candidates.insert(0, get_type_hints(constructor).get("config"))
        for candidate in candidates:
            if isinstance(candidate, type) and issubclass(candidate, Config):
                return candidate
    return Config
