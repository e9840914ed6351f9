"""This package's trackers as got10k `Tracker`s."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ImageFile

from sabof_vot.clips.frames import decode_image, read_frame
from sabof_vot.core.geometry import Array
from sabof_vot.core.tracker import Estimate
from sabof_vot.got10k.frame_input import FrameReadingTracker
from sabof_vot.storage.tracker_fingerprint import compute_tracker_fingerprint
from sabof_vot.trackers.registry import resolve_entry, split_entry
from sabof_vot.trackers.session import TrackingSession

FINGERPRINT_LENGTH = 8  # hexadecimal digits
_MAX_LABEL_LENGTH = 100  # the name is a directory name; the fingerprint distinguishes truncated labels


class NamedTracker(FrameReadingTracker):
    """Any tracker as a got10k tracker: `NamedTracker("sabof-paper", seed=1)`.

    Args:
        name: As in `sabof_vot.create`.
        **options: As in `sabof_vot.create`.

    Attributes:
        name: The preset's name, the changed options, and a fingerprint of the config and code. got10k reuses
            any result that is stored under this name.
        tracker: The wrapped tracker.

    Raises:
        ValueError: `name` or an option is invalid.
    """

    def __init__(self, name: str, /, **options: Any) -> None:
        preset, options = resolve_entry(name, options)
        self.tracker = preset.create_tracker(**options)
        changed_options = self.tracker.config.get_changed_options(preset.config)
        assignments = (f"{option}={value}" for option, value in changed_options.items())
        label = re.sub(r"[^\w=.+-]", "_", "_".join([split_entry(name)[0].rpartition(":")[2], *assignments]))
        fingerprint = compute_tracker_fingerprint(self.tracker, __name__)
        super().__init__(
            name=f"{label[:_MAX_LABEL_LENGTH]}_{fingerprint[:FINGERPRINT_LENGTH]}",
            is_deterministic=self.tracker.config.seed is not None,
        )
        self._session: TrackingSession | None = None
        self.tracker.warm_up()  # got10k also times `init`

    def init(self, image: Any, box: Any) -> None:
        """Start tracking `box` (x, y, w, h) in `image`, which is a PIL image, an array or a path.

        After an invalid box, `update` returns zeros until the next `init`.
        """
        self._session = TrackingSession(self.tracker, _load_image(image), box)

    def update(self, image: Any) -> Array:
        """Return the box in `image` as a new float64 (4,) array, because got10k stores it by reference.

        Raises:
            ValueError: `init` has not been called.
        """
        return np.array(self._get_session().update(_load_image(image)).box)

    @property
    def estimate(self) -> Estimate:
        """The latest box with its confidence and lost flag, which got10k does not record."""
        return self._get_session().estimate

    def _get_session(self) -> TrackingSession:
        if self._session is None:
            raise ValueError("call init before update")
        return self._session


def _load_image(image: Any) -> Any:
    """Decode a path or the result of `Image.open`, which got10k's VOT experiments pass."""
    if isinstance(image, str | Path):
        return read_frame(Path(image))
    return decode_image(image) if isinstance(image, ImageFile.ImageFile) else image


class _PresetTracker(NamedTracker):
    preset_name: str

    def __init__(self, **options: Any) -> None:
        super().__init__(self.preset_name, **options)


class TrackerSABoF(_PresetTracker):
    """`NamedTracker("sabof", **options)`."""

    preset_name = "sabof"


class TrackerAIF(_PresetTracker):
    """`NamedTracker("aif", **options)`."""

    preset_name = "aif"


class TrackerFusion(_PresetTracker):
    """`NamedTracker("fusion", **options)`."""

    preset_name = "fusion"


class TrackerIVT(_PresetTracker):
    """`NamedTracker("ivt", **options)`."""

    preset_name = "ivt"
