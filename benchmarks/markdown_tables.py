"""The published tables. Each is between `<!-- table: NAME -->` and `<!-- end table -->` in one page."""

import re
import statistics
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from sabof_vot.storage.atomic import write_atomically

Row = dict[str, str]  # cells by column heading; the first cell identifies the row

_BLOCK_PATTERN = re.compile(r"<!-- table: (?P<name>[\w-]+) -->\n(?P<body>.*?)<!-- end table -->", re.DOTALL)


@dataclass(frozen=True)
class Table:
    """Measured cells.

    Attributes:
        name: The name in the table's marker.
        rows: The rows, in order.
        is_partial: Whether the published table keeps the rows and cells that `rows` lacks.
    """

    name: str
    rows: list[Row]
    is_partial: bool = False


class Documentation:
    """README.md and the pages in docs/ of the checkout at `root`."""

    def __init__(self, root: Path) -> None:
        self.image_directory = root / "docs" / "images"
        self._pages = [root / "README.md", *sorted(root.glob("docs/*.md"))]

    def list_table_names(self) -> list[str]:
        """Return the name in every marker."""
        return [block["name"] for _, block in self._find_blocks()]

    def read_rows(self, name: str) -> list[Row]:
        """Return the rows of the table `name`, or an empty list if no page has it."""
        return [row for _, block in self._find_blocks(name) for row in _parse_rows(block["body"])]

    def write_table(self, table: Table) -> list[Path]:
        """Replace the text between the markers of `table`, and return the pages that have them."""
        rows = _merge_rows(self.read_rows(table.name) + table.rows) if table.is_partial else table.rows
        blocks = self._find_blocks(table.name)
        for page, block in blocks:
            before, after = block.string[: block.start("body")], block.string[block.end("body") :]
            write_atomically(page, f"{before}\n{format_rows(rows)}\n\n{after}".encode())
        return [page for page, _ in blocks]

    def _find_blocks(self, name: str | None = None) -> list[tuple[Path, re.Match[str]]]:
        return [
            (page, block)
            for page in self._pages
            for block in _BLOCK_PATTERN.finditer(page.read_text("utf-8"))
            if name in (None, block["name"])
        ]


def format_rows(rows: list[Row]) -> str:
    """Return `rows` as a Markdown table that has the columns of all of them."""
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    lines = [headings, ["---"] * len(headings), *([row.get(key, "") for key in headings] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def format_number(value: float) -> str:
    """Return `value` with two decimals below 10, one below 100, and otherwise none."""
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def format_median(values: Collection[float]) -> str:
    """Return the median of `values` with their count, or "none" if there are none."""
    return f"{format_number(statistics.median(values))} (n = {len(values)})" if len(values) else "none"


def build_tracker_row(name: str, values: Mapping[str, float]) -> Row:
    """Return the row of the tracker `name`, with `values` by column heading."""
    return {"Tracker": f"`{name}`"} | {heading: format_number(value) for heading, value in values.items()}


def _parse_rows(text: str) -> list[Row]:
    lines = [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.strip().splitlines()]
    return [dict(zip(lines[0], cells, strict=True)) for cells in lines[2:]]


def _merge_rows(rows: Iterable[Row]) -> list[Row]:
    merged_rows: dict[str, Row] = {}
    for row in rows:
        merged_rows.setdefault(next(iter(row.values())), {}).update(row)
    return list(merged_rows.values())
