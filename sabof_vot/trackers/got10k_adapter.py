"""A tracker with got10k's interface, behind the `Tracker` interface."""

import dataclasses
import inspect
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from PIL import Image

from sabof_vot.core.config import Config, OptionSchema, format_suggestion
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Box, box_to_pose
from sabof_vot.core.tracker import Estimate, Tracker

_OPTION_TYPES = (bool, int, float, str)


@dataclass(frozen=True)
class ConstructorConfig(Config):
    """A got10k tracker's class, and its keyword arguments as options. `seed` seeds the global generators."""

    constructor: Callable[..., Any] = dataclasses.field(default=object, repr=False)
    arguments: tuple[tuple[str, Any], ...] = ()

    def __post_init__(self) -> None:
        """Leave the validation of values to the constructor."""

    def get_options(self) -> dict[str, Any]:
        """Return the arguments, and the constructor's defaults that are booleans, numbers or strings."""
        parameters = inspect.signature(self.constructor).parameters.values()
        defaults = {item.name: item.default for item in parameters if type(item.default) in _OPTION_TYPES}
        return defaults | dict(self.arguments)

    def get_schemas(self) -> dict[str, OptionSchema]:  # type: ignore[override]
        """Return a schema without bounds for each option, with the type of its value."""
        return {
            name: OptionSchema(type(value), "an argument of the constructor")
            for name, value in self.get_options().items()
            if type(value) in _OPTION_TYPES
        }

    def get_changed_options(self, reference: Any) -> dict[str, Any]:
        """Return the arguments that are not options of `reference` with the same value."""
        options = reference.get_options()
        return {
            name: value for name, value in self.arguments if name not in options or value != options[name]
        }

    def replace_options(self, /, **options: Any) -> Self:
        """Return a copy with further arguments. Raises ValueError for an unknown name."""
        signature = inspect.signature(self.constructor)
        for name, value in options.items():
            try:
                signature.bind_partial(**{name: value})
            except TypeError:
                raise ValueError(
                    f"unknown option {name!r}; {format_suggestion(name, signature.parameters)}"
                ) from None
        return dataclasses.replace(self, arguments=tuple(sorted((dict(self.arguments) | options).items())))


class Got10kAdapter(Tracker[ConstructorConfig]):
    """Each `init` starts a newly constructed tracker, which gets RGB PIL images, as in `compare`.

    got10k trackers draw from `random` and `numpy.random`. Each adapter has its own state of both, so it
    neither affects nor depends on other code. The confidence is 1, or 0 if the box is None or empty.

    Attributes:
        tracker: The wrapped tracker.

    Raises:
        ValueError: A required argument is missing, or the tracker has no `init` or `update` method.
    """

    _box: Box
    _random_states: tuple[Any, Any]
    _unused_tracker_config: ConstructorConfig | None  # the config of `tracker`; None after its `init`

    def __init__(self, config: ConstructorConfig) -> None:
        super().__init__(config)
        name = getattr(config.constructor, "__name__", config.constructor)
        try:
            inspect.signature(config.constructor).bind(**dict(config.arguments))
        except TypeError as error:
            raise ValueError(f"cannot construct {name}: {error}") from None
        self._construct_tracker()
        if not all(hasattr(self.tracker, method) for method in ("init", "update")):
            raise ValueError(f"{name} is not a tracker: it needs the methods init and update")

    def warm_up(self) -> None:
        """Call `warm_up` on a second instance, if the wrapped tracker has that method."""
        if hasattr(self.tracker, "warm_up"):
            adapter = Got10kAdapter(self.config)
            with adapter._use_own_random_state():
                adapter.tracker.warm_up()

    def _construct_tracker(self) -> None:
        seed = self.config.seed
        self._random_states = random.Random(seed).getstate(), np.random.RandomState(seed).get_state()
        with self._use_own_random_state():
            self.tracker = self.config.constructor(**dict(self.config.arguments))
        self._unused_tracker_config = self.config

    def _initialize_models(self, frame: Frame) -> None:
        if self._unused_tracker_config != self.config:
            self._construct_tracker()
        self._unused_tracker_config = None
        self._box = self.initial_estimate.box
        with self._use_own_random_state():
            self.tracker.init(Image.fromarray(frame.to_rgb()), np.array(self._box))

    def _track(self, frame: Frame) -> Estimate:
        with self._use_own_random_state():
            result = self.tracker.update(Image.fromarray(frame.to_rgb()))
        if isinstance(result, Estimate):  # the constructor is a function that returns a `Tracker`
            return result
        values = np.full(4, np.nan) if result is None else np.array(result, float).ravel()
        if len(values) != 4:
            raise ValueError(f"{type(self.tracker).__name__}.update must return x, y, w, h; got {result!r}")
        is_found = bool(np.isfinite(values).all() and values[2:].min() > 0)
        if is_found:
            self._box = Box(*values.tolist())
            self._pose = box_to_pose(self._box)
        return self._build_estimate(float(is_found), lost=not is_found, box=self._box)

    @contextmanager
    def _use_own_random_state(self) -> Iterator[None]:
        outer_states = _swap_random_states(self._random_states)
        try:
            yield
        finally:
            self._random_states = _swap_random_states(outer_states)


def _swap_random_states(states: tuple[Any, Any]) -> tuple[Any, Any]:
    """Set the states of `random` and `numpy.random`, and return the previous ones."""
    previous_states = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.setstate(states[0])
    np.random.set_state(states[1])  # noqa: NPY002
    return previous_states
