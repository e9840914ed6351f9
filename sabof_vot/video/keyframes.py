"""Keyframes: the regions that the user gives, and their file format."""

import re
from pathlib import Path
from typing import NamedTuple

from sabof_vot.clips.annotations import parse_row, read_table
from sabof_vot.clips.box_columns import BoxColumns, split_cells
from sabof_vot.clips.regions import split_fields
from sabof_vot.core.geometry import Box
from sabof_vot.core.mask import Mask

_DEFAULT_COLUMNS = BoxColumns(6, "size", [2, 3, 4, 5], frame_index=0, object_index=1)
_INDEX = re.compile(r"\+?(\d{1,9})([.,]0{0,2})?")  # a spreadsheet may add decimals; "1.000" is ambiguous


class Keyframe(NamedTuple):
    """One object's region in one frame. None marks the object as absent until its next keyframe."""

    frame_index: int
    object_id: int
    region: Box | Mask | None


def read_keyframes(path: Path) -> list[Keyframe]:
    """Read rows of frame,object,x,y,w,h in any order, or rows under a header that names such columns.

    Raises:
        ValueError: A row is invalid, two rows differ for one frame and object, or no row has a box.
    """
    header_columns, rows = read_table(path)
    columns = header_columns or _DEFAULT_COLUMNS
    if columns.frame_index is None or columns.object_index is None:
        raise ValueError(
            f"{path}: the header must name the columns frame and object, as in frame,object,x,y,w,h"
        )
    keyframes: dict[tuple[int, int], Keyframe] = {}
    for number, row in rows.items():
        if not split_fields(row):
            continue
        try:
            keyframe = _parse_keyframe(row, columns)
        except ValueError:
            expected = (
                f"the header's {columns.column_count} columns" if header_columns else "frame,object,x,y,w,h"
            )
            raise ValueError(
                f"{path}, line {number}: expected {expected}, with integers from 0 for frame and object, and "
                f"a box of positive size or 0,0,0,0; got {row[:60]!r}"
            ) from None
        if keyframes.setdefault(keyframe[:2], keyframe) != keyframe:
            raise ValueError(
                f"{path}, line {number}: object {keyframe.object_id} already has another box in frame "
                f"{keyframe.frame_index}"
            )
    if not any(keyframe.region for keyframe in keyframes.values()):
        raise ValueError(f"{path} contains no box; expected rows of frame,object,x,y,w,h")
    return list(keyframes.values())


def _parse_keyframe(row: str, columns: BoxColumns) -> Keyframe:
    cells = dict(enumerate(split_cells(row)))
    frame_index, object_id = (
        _parse_index(cells.get(index, ""))
        for index in (columns.frame_index, columns.object_index)
        if index is not None
    )
    box = Box(*parse_row(row, columns).box)
    if box.w > 0:
        return Keyframe(frame_index, object_id, box)
    # A negative size or a missing value is invalid input, not an absence.
    if any(float(cells[index].replace(",", ".") or 0) for index in columns.coordinate_indices):
        raise ValueError
    return Keyframe(frame_index, object_id, None)


def _parse_index(cell: str) -> int:
    if not (match := _INDEX.fullmatch(cell)):
        raise ValueError
    return int(match[1])
