"""An exponential moving average without start-up bias."""

from typing import Generic, TypeVar

from sabof_vot.core.geometry import Array

Value = TypeVar("Value", float, Array)


class ExponentialMovingAverage(Generic[Value]):
    """The arithmetic mean of the first `1 / rate` values, and an exponential average after that.

    `initial_value` has the weight of `initial_count` values.
    """

    def __init__(self, rate: float, initial_value: Value, initial_count: int = 0) -> None:
        self.value: Value = initial_value
        self._rate, self._count = rate, initial_count

    def update(self, value: Value) -> None:
        """Add one value."""
        self._count += 1
        self.value += max(self._rate, 1 / self._count) * (value - self.value)
