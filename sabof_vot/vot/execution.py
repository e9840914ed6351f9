"""The execution of this package's trackers inside the toolkit's process.

The toolkit skips a sequence that has results without starting the tracker, so the server cannot detect
stale results. This module is compatible with vot-toolkit 0.9.0, and imports no tracker code.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from vot import get_logger
from vot.dataset.proxy import ProxySequence
from vot.experiment import Experiment, UnsupervisedExperiment

from sabof_vot.storage.fingerprint import compute_digest, compute_files_fingerprint
from sabof_vot.vot.absence import is_absence_scored
from sabof_vot.vot.analysis_cache import clear_analysis_cache
from sabof_vot.vot.constants import ABSENCE_VARIABLE, COMMAND, OPTIONS_VARIABLE
from sabof_vot.vot.launcher import inherit_environment, query_fingerprint
from sabof_vot.vot.result_stamps import archive_results, read_stamp, remove_stamp, write_stamp
from sabof_vot.vot.server_cache import ServerCache

SCORING_KEYS = ("analyses", "repetitions")  # the keys of an experiment that do not affect a trajectory

_server_cache = ServerCache()


class ResultInvalidationMixin(Experiment):
    """Reruns this package's trackers when their fingerprint or the inputs change. Others are unaffected."""

    def execute(
        self, tracker: Any, sequence: Any, force: bool = False, callback: Callable | None = None
    ) -> None:
        """Run `tracker` on `sequence`, unless it has complete and current results."""
        entry = tracker.describe()
        if entry["command"] != COMMAND:
            super().execute(tracker, sequence, force, callback)
            return
        if entry["arguments"]:
            raise ValueError(f"TraX drops the arg_ keys of {tracker}: use env_{OPTIONS_VARIABLE.lower()}")
        if not hasattr(tracker, "sabof_fingerprint"):  # one query per loaded registry
            tracker.sabof_fingerprint = query_fingerprint(inherit_environment(tracker))

        # All results of a tracker are archived together, so an interrupted run cannot mix two versions.
        storage_directory = Path((tracker.storage or self.storage).base)
        tracker_directory = storage_directory / "results" / tracker.reference
        if read_stamp(tracker_directory) != tracker.sabof_fingerprint:
            self._archive_stale_results(tracker_directory, storage_directory)
            write_stamp(tracker_directory, tracker.sabof_fingerprint)

        sequence = _DefaultChannelSequence(sequence)
        sequence_directory = tracker_directory / self.identifier / sequence.name
        absence_variables = self._select_absence_variables(entry["env"])
        input_fingerprint = compute_digest(self._compute_input_fingerprint(sequence), absence_variables)
        if force or read_stamp(sequence_directory) != input_fingerprint:
            self._archive_stale_results(sequence_directory, storage_directory)
        elif self.scan(tracker, sequence)[0]:
            return
        remove_stamp(sequence_directory)  # the toolkit's writes are not atomic
        clear_analysis_cache(Path(self.storage.base))
        with _server_cache.attach_server(inherit_environment(tracker, absence_variables)) as copy:
            super().execute(copy, sequence, force, callback)
        write_stamp(sequence_directory, input_fingerprint)

    def _select_absence_variables(self, entry_variables: dict[str, str]) -> dict[str, str]:
        """Return the server's absence setting. Only unsupervised experiments tolerate an empty region."""
        if not isinstance(self, UnsupervisedExperiment):
            return {ABSENCE_VARIABLE: "false"}
        is_scored = is_absence_scored(
            is_multiobject=self.multiobject, analysis_types=[type(item).__name__ for item in self.analyses]
        )
        return {ABSENCE_VARIABLE: entry_variables.get(ABSENCE_VARIABLE) or str(is_scored).lower()}

    def _archive_stale_results(self, directory: Path, storage_directory: Path) -> None:
        if directory.is_dir():
            clear_analysis_cache(Path(self.storage.base))
            get_logger().info("Moved stale results to %s", archive_results(directory, storage_directory))

    def _compute_input_fingerprint(self, sequence: Any) -> str:
        return compute_digest(
            {key: value for key, value in self.dump().items() if key not in SCORING_KEYS},
            compute_files_fingerprint(frame.filename("color") for frame in sequence),
            [list(map(str, sequence.object(name))) for name in sorted(sequence.objects())],
            [(sorted(frame.tags()), sorted(frame.values().items())) for frame in sequence],
            sequence.metadata("fps"),
        )


class _DefaultChannelSequence(ProxySequence):
    """Serves a depth-only or infrared-only sequence as `color`, the channel that the server declares."""

    def channel(self, channel: str | None = None) -> Any:
        return self._source.channel(channel if channel in self._source.channels() else None)
