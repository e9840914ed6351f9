from sabof_vot import Config, Tracker


class ScriptedTracker(Tracker[Config]):
    """Keeps its initial box, and its confidence falls by 0.05 per frame. It is lost in a dark frame."""

    def _initialize_models(self, frame):
        self._confidence = 1.0

    def _track(self, frame):
        self._confidence -= 0.05
        return self._build_estimate(self._confidence, lost=frame.to_rgb().mean() < 5)
