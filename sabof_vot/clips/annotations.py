"""Text files of ground truth, tracker results and per-frame labels."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise, takewhile
from pathlib import Path

import numpy as np

from sabof_vot.clips.box_columns import BoxColumns, parse_comment, parse_header, split_cells
from sabof_vot.clips.frame_names import compute_decimal_key
from sabof_vot.clips.regions import Region, create_region, parse_region, split_fields
from sabof_vot.core.geometry import Array

# A lone "#" cell names an index column, and "#N/A" or "#DIV/0!" is a spreadsheet's error value.
_COMMENT = re.compile(r'"?(#+(?![,;\t]|N/A|[A-Z/0]+[!?])|%+|//|sep=)')
_DATA_ROW = re.compile(r"""m-?\d.*|([-+\d\s.,;"()\[\]e]|nan|inf)*""", re.IGNORECASE)
_AMBIGUOUS_COMMA = re.compile(r"\d,\d{3}(?!\d)")  # a decimal or a thousands separator
_ROW_FORMATS = "x,y,w,h, a polygon, a mask, or a header that names the columns"

NumberedLines = dict[int, str]  # by line number, from 1


def read_lines(path: Path) -> list[str]:
    """Return the stripped lines of a text file. Raises ValueError if it is not UTF-8."""
    return [line.strip() for line in _read_text(path).splitlines()]


def read_integers(path: Path) -> list[int]:
    """Return all numbers in a file of labels or frame numbers. Raises ValueError for a non-integer."""
    integers = []
    for number, line in enumerate(read_lines(path), 1):
        for field in [] if _COMMENT.match(line) else split_fields(line.replace(";", " ")):
            with _add_line_number_to_errors(path, number, f"expected an integer; got {field[:60]!r}"):
                if not float(field).is_integer():
                    raise ValueError
                integers.append(int(float(field)))
    return integers


def read_boxes(path: Path) -> Array:
    """Read a file of ground truth or tracker results, as `read_regions` does.

    Returns:
        float64 (N, 4) x, y, w, h: each region's bounding box, or NaN if it is empty or unknown.
    """
    return np.array([region.box for region in read_regions(path)], float).reshape(-1, 4)


def read_regions(path: Path) -> list[Region]:
    """Read one object's region in each frame. A header, which may be a comment, defines the columns.

    Raises:
        ValueError: The file is in another format, or its header or one of its rows is invalid.
    """
    columns, rows = read_table(path)
    if columns is None:
        _reject_other_formats(path, rows)
    regions = []
    for number, row in rows.items():
        try:
            regions.append(parse_row(row, columns) if columns else parse_region(row.strip()))
        except ValueError:
            expected = f"the header's {columns.column_count} columns" if columns else _ROW_FORMATS
            raise ValueError(f"{path}, line {number}: expected {expected}; got {row[:60]!r}") from None
    if columns:
        _check_one_row_per_frame(path, rows, columns)
    values = [value for region in regions for value in region.box if not math.isnan(value)]
    if values and max(values) <= 1 and any(value % 1 for value in values):
        raise ValueError(f"{path} contains normalized coordinates, as in YOLO labels; convert them to pixels")
    return regions


def read_table(path: Path) -> tuple[BoxColumns | None, NumberedLines]:
    """Return the columns that a box file's header names, if it has one, and its data rows."""
    # Tabs are not stripped, because they delimit empty cells.
    lines = {number: line.strip(" ") for number, line in enumerate(_read_text(path).splitlines(), 1)}
    return _split_header(path, {number: line for number, line in lines.items() if line.strip()})


def replace_empty_boxes_with_nan(boxes: Array) -> Array:
    """Return a copy of the (N, 4) `boxes` with NaN in each row that is non-finite or has no area."""
    is_present = np.isfinite(boxes.sum(axis=1)) & (boxes[:, 2] > 0) & (boxes[:, 3] > 0)
    return np.where(is_present[:, None], boxes, np.nan)


def _read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text: {error}") from None


@contextmanager
def _add_line_number_to_errors(path: Path, line_number: int, message: str = "") -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}, line {line_number}: {message or error}") from None


def _split_header(path: Path, lines: NumberedLines) -> tuple[BoxColumns | None, NumberedLines]:
    """Return the header's columns and the data rows. Lines above a header are treated as comments."""
    comments = {number: line for number, line in lines.items() if _COMMENT.match(line)}
    rows = {number: line for number, line in lines.items() if number not in comments}
    while rows and not split_fields(rows[next(reversed(rows))]):  # a spreadsheet's trailing empty rows
        rows.popitem()
    columns = None
    for number, header in takewhile(lambda item: not _is_data_row(item[1]), rows.items()):
        with _add_line_number_to_errors(path, number):
            columns = parse_header(header)
        if columns:
            comments |= {index: line for index, line in rows.items() if index < number}
            rows = {index: line for index, line in rows.items() if index > number and line != header}
            break
    cell_count = max((len(split_fields(row)) for row in list(rows.values())[:2]), default=0)
    for number, comment in comments.items():
        with _add_line_number_to_errors(path, number):
            comment_columns = parse_comment(_COMMENT.sub("", comment, count=1).strip(), cell_count)
            if columns and comment_columns and comment_columns != columns:
                raise ValueError(f"the comment {comment[:60]!r} contradicts the header")
        columns = columns or comment_columns
    return columns, rows


def _is_data_row(line: str) -> bool:
    return bool(_DATA_ROW.fullmatch(line) and split_fields(line))


def parse_row(row: str, columns: BoxColumns) -> Region:
    """Parse a row under a header. Raises ValueError, without a message, if it does not match `columns`."""
    if split_fields(row) in ([], [row]):  # empty cells, NaN or a VOT code
        return parse_region(row)
    cells = split_cells(row)
    if len(cells) < columns.column_count or any(cells[columns.column_count :]):
        raise ValueError
    texts = [cells[index] for index in columns.coordinate_indices]
    if ";" not in row and any(map(_AMBIGUOUS_COMMA.search, texts)):
        raise ValueError
    values = [float(text.replace(",", ".")) for text in texts] if any(texts) else [math.nan] * len(texts)
    return create_region(columns.convert_coordinates(values))


def _check_one_row_per_frame(path: Path, rows: NumberedLines, columns: BoxColumns) -> None:
    def read_column(index: int | None) -> list[tuple[int, str]]:
        cells = {} if index is None else {number: split_cells(row)[index:] for number, row in rows.items()}
        return [(number, row_cells[0]) for number, row_cells in cells.items() if row_cells and row_cells[0]]

    if len(object_ids := {cell for _, cell in read_column(columns.object_index)}) > 1:
        raise ValueError(f"{path} contains {len(object_ids)} objects; keep the rows of one object per file")
    for (_, previous_frame), (number, frame) in pairwise(read_column(columns.frame_index)):
        if compute_decimal_key(frame) <= compute_decimal_key(previous_frame):
            raise ValueError(
                f"{path}, line {number}: frame {frame} follows frame {previous_frame}; "
                "expected one row per frame, in order"
            )


def _reject_other_formats(path: Path, rows: NumberedLines) -> None:
    """Raise ValueError for headerless YOLO and MOTChallenge rows, some of which would parse as polygons."""
    table = []
    for row in rows.values():
        try:
            values = [float(field) for field in split_fields(row)]
        except ValueError:
            return
        if len(values) == 4:
            return
        table += [values] if len(values) > 4 and math.isfinite(sum(values)) and any(values) else []
    if not table or not all(values[0].is_integer() for values in table):
        return
    if all(0 <= value <= 1 for values in table for value in values[1:5]):
        raise ValueError(
            f"{path} contains YOLO rows (class and normalized box); convert them to x,y,w,h in pixels"
        )
    if all(map(_is_detection_row, table)) and not all(map(_is_parallelogram, table)):
        raise ValueError(
            f"{path} contains MOTChallenge or VisDrone rows, or `sabof-vot track` rows without their header; "
            "keep one object's rows and add a header that names every column, such as frame,id,x,y,w,h,..."
        )


def _is_detection_row(values: list[float]) -> bool:
    """Return whether `values` could be frame, id, x, y, w, h, followed by a score, a class or flags."""
    return (
        len(values) > 5
        and values[1].is_integer()
        and (len(values) < 8 or min(abs(values[6]), abs(values[-1])) <= 2)
    )


def _is_parallelogram(values: list[float]) -> bool:
    """Return whether `values` are the vertices of a rotated box, allowing for rounding."""
    if len(values) != 8:
        return False
    vertices = np.reshape(values, (4, 2))
    return bool(np.abs(vertices[0] + vertices[2] - vertices[1] - vertices[3]).max() <= 2)
