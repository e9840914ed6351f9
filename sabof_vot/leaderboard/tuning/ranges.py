"""The values over which one option is searched."""

import math
from typing import Any, NamedTuple, TypeAlias

from sabof_vot.core.config import OptionSchema
from sabof_vot.core.option_parser import parse_options

_LOCAL_RANGE_FACTOR = 2.0
_BOUND_FRACTION = 0.1  # of the valid range, for an option whose value is one of its bounds
_MIN_LOG_SCALE_RATIO = 3.0
_SIGNIFICANT_DIGITS = 3


class Interval(NamedTuple):
    """Numbers from `low` to `high`. They are integers if both bounds are."""

    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low}..{self.high}"

    def suggest_value(self, trial: Any, name: str) -> float:
        """Draw a value for an Optuna `trial`, rounded so that it is short as text."""
        is_logarithmic = self.low > 0 and self.high >= _MIN_LOG_SCALE_RATIO * self.low
        if isinstance(self.low, int) and isinstance(self.high, int):
            return trial.suggest_int(name, self.low, self.high, log=is_logarithmic)
        value = trial.suggest_float(name, self.low, self.high, log=is_logarithmic)
        rounded_value = _round_to_scale(value, value if is_logarithmic else self.high - self.low)
        return float(min(max(rounded_value, self.low), self.high))

    def includes_value(self, value: Any) -> bool:
        """Return whether `value` can be drawn."""
        return isinstance(value, int | float) and self.low <= value <= self.high


class Choices(tuple[Any, ...]):
    """Unordered values."""

    def __str__(self) -> str:
        return ",".join(map(str, self))

    def suggest_value(self, trial: Any, name: str) -> Any:
        """Draw a value for an Optuna `trial`."""
        return trial.suggest_categorical(name, self)

    def includes_value(self, value: Any) -> bool:
        """Return whether `value` can be drawn."""
        return value in self


ValueRange: TypeAlias = Interval | Choices


def parse_range(name: str, text: str, schema: OptionSchema) -> ValueRange:
    """Parse "LOW..HIGH" or "A,B,..." as values of the option `name`, and validate them against `schema`.

    Raises:
        ValueError: `text` has neither form, or a value is invalid.
    """
    is_interval = ".." in text and "," not in text
    values = [parse_options([f"{name}={part}"])[name] for part in text.split(".." if is_interval else ",")]
    if "" not in values:
        values = [schema.validate_value(name, value) for value in values]
    if "" not in values and not is_interval and len(set(values)) > 1:
        return Choices(dict.fromkeys(values))
    are_numbers = all(type(value) in (int, float) and math.isfinite(value) for value in values)
    if is_interval and "..." not in text and are_numbers and len(values) == 2 and values[0] < values[1]:
        return Interval(*values)
    raise ValueError(f"--search {name} needs LOW..HIGH with LOW below HIGH, or values A,B; got {text!r}")


def compute_local_range(value: Any, schema: OptionSchema) -> ValueRange | None:
    """Return the default range of an option that is set to `value`, or None if it has none.

    A number's range halves and doubles the ratio of its distances to the schema's two bounds. It thus
    spans a factor of 2 each way near a lower bound of 0, and narrows near an upper bound.
    """
    if schema.value_type is bool or schema.choices:
        return Choices(schema.choices or (False, True))
    if not isinstance(value, int | float):
        return None
    low = (0 if value >= 0 else -math.inf) if schema.low is None else schema.low
    high = (0 if value < 0 else math.inf) if schema.high is None else schema.high
    if value in (low, high):
        radius = _BOUND_FRACTION * (high - low)
        bounds = [max(value - radius, low), min(value + radius, high)]
    else:
        factors = (1 / _LOCAL_RANGE_FACTOR, _LOCAL_RANGE_FACTOR)
        bounds = sorted(_scale_distance_ratio(value, low, high, factor) for factor in factors)
    if not 0 < bounds[1] - bounds[0] < math.inf:
        return None
    if schema.value_type is not float:
        return Interval(math.floor(bounds[0]), math.ceil(bounds[1]))
    rounded_bounds = (_round_to_scale(bound, bounds[1] - bounds[0]) for bound in bounds)
    return Interval(*(float(min(max(bound, low), high)) for bound in rounded_bounds))


def _scale_distance_ratio(value: float, low: float, high: float, factor: float) -> float:
    if math.isinf(high - low):
        finite_bound = low if math.isfinite(low) else high
        return finite_bound + (value - finite_bound) * factor
    ratio = factor * (value - low) / (high - value)
    return low + (high - low) * ratio / (1 + ratio)


def _round_to_scale(value: float, scale: float) -> float:
    """Round `value` to the decimal place of the last significant digit of `scale`."""
    return round(value, _SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(scale)))
