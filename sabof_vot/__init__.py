"""Training-free visual trackers for vot-toolkit and got10k."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sabof_vot.core.system_libraries import explain_missing_libraries

if TYPE_CHECKING:
    from sabof_vot.core.config import Config, option
    from sabof_vot.core.tracker import Estimate, Tracker
    from sabof_vot.trackers.definitions import Preset

__version__ = "0.2.0"
__all__ = ["Config", "Estimate", "Preset", "Tracker", "create", "names", "option"]

# Imported on first use, because NumPy and OpenCV would slow `--help`.
_MODULES_BY_NAME = {
    "Config": "core.config",
    "option": "core.config",
    "Estimate": "core.tracker",
    "Tracker": "core.tracker",
    "Preset": "trackers.definitions",
}


@explain_missing_libraries()
def __getattr__(name: str) -> Any:
    if name not in _MODULES_BY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES_BY_NAME[name]}"), name)


@explain_missing_libraries()
def create(name: str, **options: Any) -> Tracker[Any]:
    """Create a tracker.

    Args:
        name: A tracker name, such as "fusion", a plugin's name, "module:Class" or "file.py:Class". It may
            be followed by options, as in "ivt:particles=200". `names()` lists the built-in presets.
        **options: Overrides of the preset's options. Pass a component's option as
            `**{"component.name": value}`. `sabof-vot list NAME --all` prints all options.

    Raises:
        ValueError: `name` is unknown or cannot be imported, or an option is unknown, out of range or without
            effect.
    """
    from sabof_vot.trackers.registry import create_tracker  # deferred: importing numba would slow `--help`

    return create_tracker(name, **options)


@explain_missing_libraries()
def names() -> list[str]:
    """Return the names of this package's presets, without the baselines."""
    from sabof_vot.trackers.presets import PRESETS

    return list(PRESETS)
