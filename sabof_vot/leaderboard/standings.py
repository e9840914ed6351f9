"""The results of a comparison as a dict that displays as a table."""

import html
from typing import TYPE_CHECKING

from sabof_vot.leaderboard.report.tables import (
    build_clip_rows,
    build_display_columns,
    build_leaderboard_rows,
    format_text_table,
)
from sabof_vot.leaderboard.tracker_result import TrackerResult

if TYPE_CHECKING:
    import pandas


class Standings(dict[str, TrackerResult]):
    """The results by label, in descending order of AUC."""

    def __repr__(self) -> str:
        return format_text_table(list(self.values())) if self else "No results; call run"

    def _repr_html_(self) -> str | None:
        """Return the leaderboard for a notebook, followed by each tracker's first failure."""
        if not self:
            return None
        columns = build_display_columns(build_leaderboard_rows(list(self.values())))
        rows = ["".join(f"<th>{heading}</th>" for heading in ["Tracker", *columns])]
        for rank, label in enumerate(self):
            cells = "".join(f"<td>{column[rank].text}</td>" for column in columns.values())
            rows.append(f"<th>{html.escape(label)}</th>{cells}")
        failures = [next(result.describe_failures()) for result in self.values() if result.failures]
        table = "".join(f"<tr>{row}</tr>" for row in rows)
        return f"<table>{table}</table>" + "".join(f"<p>{html.escape(failure)}</p>" for failure in failures)

    def to_dataframe(self, *, by_clip: bool = False) -> "pandas.DataFrame":
        """Return the columns of `leaderboard.csv` by tracker, or those of `clips.csv` by tracker and clip."""
        import pandas

        rows = (build_clip_rows if by_clip else build_leaderboard_rows)(list(self.values()))
        return pandas.DataFrame(rows).set_index(["tracker", "clip"] if by_clip else "tracker")
