"""The inputs that all parts of the benchmark share."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from markdown_tables import Documentation

from sabof_vot.clips.clip import Clip
from sabof_vot.clips.layouts import find_clips
from sabof_vot.leaderboard.comparison import Comparison
from sabof_vot.leaderboard.tracker_specs import Trackers

# Column headings, by the name of the dataset's directory.
DATASET_HEADINGS = {"val": "`val`", "train": "`train`", "otb": "OTB-36", "vot": "VOT-15"}
DEFAULT_TRACKERS = ("fusion", "fusion-fast", "sabof", "aif")

_CLIPS_OUTSIDE_OTB = {"Caviar1", "Caviar2"}  # they are in the directory `otb` for the SABoF paper's tables


@dataclass(frozen=True)
class Settings:
    """The arguments of regenerate.py.

    Attributes:
        documentation: The pages and images to rewrite.
        data_directory: The parent of the datasets' directories.
        cache_directory: The trajectory cache.
        trackers: Entries as in `compare --trackers`. Each is a row.
        datasets: Keys of `DATASET_HEADINGS`. Each is a column.
        frame_count: The length of a generated clip.
    """

    documentation: Documentation
    data_directory: Path
    cache_directory: Path
    trackers: Sequence[str] = DEFAULT_TRACKERS
    datasets: Sequence[str] = tuple(DATASET_HEADINGS)
    frame_count: int = 300

    def load_clips(self, dataset: str) -> list[Clip]:
        """Return the clips of one of `DATASET_HEADINGS`."""
        clips = find_clips(self.data_directory / dataset)
        return [clip for clip in clips if clip.name not in _CLIPS_OUTSIDE_OTB]

    def run_comparison(
        self,
        trackers: Trackers,
        clips: Sequence[Clip],
        protocol: str = "ope",
        seeds: int = 1,
        *,
        from_box: bool = False,
    ) -> Comparison:
        """Return a finished comparison.

        Raises:
            ValueError: A run failed, so its score of 0 must not be published.
        """
        comparison = Comparison(trackers, clips, protocol, seeds, from_box=from_box)
        for result in comparison.run(self.cache_directory, progress=True).values():
            if result.failures:
                raise ValueError(next(result.describe_failures()))
        return comparison
