"""A tracker wrapper that reports an absent target, instead of raising, for an invalid initial region."""

from typing import Any

from sabof_vot.core.geometry import Box, InvalidBoxError
from sabof_vot.core.tracker import Estimate, Tracker

# A NaN box would abort both toolkits.
ABSENT_ESTIMATE = Estimate(Box(0.0, 0.0, 0.0, 0.0), confidence=0.0, lost=True, absent=True)


class TrackingSession:
    """One object from one initialization. It takes the arguments of `Tracker.init`.

    After an empty or invalid region, every estimate is `ABSENT_ESTIMATE`.
    """

    def __init__(self, tracker: Tracker[Any], frame: Any, box: Any = None, **region: Any) -> None:
        self.tracker = tracker
        try:
            tracker.init(frame, box, **region)
            self.estimate = tracker.initial_estimate
        except InvalidBoxError:
            self.estimate = ABSENT_ESTIMATE

    def update(self, frame: Any) -> Estimate:
        """Track the object in the next frame, and return the new `estimate`."""
        if self.estimate != ABSENT_ESTIMATE:
            self.estimate = self.tracker.update(frame)
        return self.estimate
