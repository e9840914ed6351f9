"""Header lines of box files: which columns hold the box, and in which convention."""

import csv
import re
from typing import NamedTuple

# Each pattern matches a column name in lowercase, without punctuation, a unit or a prefix such as "bbox".
_ROLE_PATTERNS = {
    "left": "x|xmin|minx|x?left|leftx|xtl|tlx|topleftx|xtopleft",
    "top": "y|ymin|miny|y?top|topy|ytl|tly|toplefty|ytopleft",
    "right": "xmax|maxx|x?right|rightx|xbr|brx|bottomrightx|xbottomright",
    "bottom": "ymax|maxy|y?bottom|bottomy|ybr|bry|bottomrighty|ybottomright",
    "center_x": "cx|xc|xcent(er|re)|cent(er|re)x",
    "center_y": "cy|yc|ycent(er|re)|cent(er|re)y",
    "width": "w|width",
    "height": "h|height",
    "frame": "(frame|image|img|file)(id|idx|index|no|num|number|name)?",
    "object": "(object|obj|track|target)(id)?",
}
_AFFIXES = re.compile(r"^(bbox|bb|box|rect|gt|pred)(?=.)|(px|pixels?)$")
_VERTEX_COORDINATE = re.compile(r"[xy]\d+")
# A column that changes the meaning of the box cannot be ignored.
_UNSUPPORTED_COLUMN = re.compile(
    r"^(angle|theta|rot)|absen|presen|visib|occlu|^exist|outside|outofview|^(is)?valid|norm(ali[sz]ed)?$"
)
_OTHER_CONVENTION = re.compile(
    r"xyxy|ltrb|tlbr|cxcy|xcyc|yolo|normali[sz]ed|corners"
    r"|(box|format|\b[xy]\b).*cent(er|re)|cent(er|re).*(box|format|\b[xy]\b)",
    re.IGNORECASE,
)
_XYWH_ROLES = ["left", "top", "width", "height"]
_CONVENTIONS = {
    "size": _XYWH_ROLES,
    "corners": ["left", "top", "right", "bottom"],
    "center": ["center_x", "center_y", "width", "height"],
}


class BoxColumns(NamedTuple):
    """A parsed header.

    Attributes:
        column_count: The number of columns.
        convention: "size", "corners", "center" or "polygon".
        coordinate_indices: The columns that hold the coordinates, in the convention's order.
        frame_index, object_index: The columns that identify the frame and the object, if any.
    """

    column_count: int
    convention: str
    coordinate_indices: list[int]
    frame_index: int | None
    object_index: int | None

    def convert_coordinates(self, values: list[float]) -> list[float]:
        """Return the `values` of the coordinate columns as x, y, w, h, or as a polygon's vertices."""
        if self.convention == "corners":
            left, top, right, bottom = values
            return [left, top, right - left, bottom - top]
        if self.convention == "center":
            x, y, width, height = values
            return [x - width / 2, y - height / 2, width, height]
        return values


def split_cells(line: str) -> list[str]:
    """Split a row of four or more cells at semicolons, or else at tabs, commas or spaces."""
    unquoted_text = re.sub(r'"[^"]*"', "", line)
    delimiter = next((character for character in ";\t," if unquoted_text.count(character) >= 3), " ")
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error as error:
        raise ValueError(error) from None


def parse_header(line: str) -> BoxColumns | None:
    """Return the columns that `line` names, or None if they do not include a complete box.

    Raises:
        ValueError: A coordinate is named twice, or another column changes the meaning of the box.
    """
    cells = split_cells(line.rstrip(",;"))
    roles = _get_roles(cells)
    conventions = dict(_CONVENTIONS)
    if "x4" in roles:
        vertex_count = sum(map(bool, map(_VERTEX_COORDINATE.fullmatch, roles))) // 2
        conventions = {"polygon": [f"{axis}{index + 1}" for index in range(vertex_count) for axis in "xy"]}
    convention = next((name for name, required in conventions.items() if set(required) <= set(roles)), None)
    if convention is None:
        return None
    for cell, role in zip(cells, roles, strict=True):
        if _UNSUPPORTED_COLUMN.search(role):
            raise ValueError(f"the column {cell!r} is not supported; give axis-aligned boxes, NaN if absent")
        if role in conventions[convention] and roles.count(role) > 1:
            raise ValueError(f"the column {cell!r} is one of several for the same coordinate; keep one box")
    if "frame" in roles and "object" not in roles:  # without a frame column, `id` may number the rows
        roles = ["object" if role == "id" else role for role in roles]
    frame_index, object_index = (roles.index(role) if role in roles else None for role in ("frame", "object"))
    indices = [roles.index(role) for role in conventions[convention]]
    return BoxColumns(len(cells), convention, indices, frame_index, object_index)


def parse_comment(text: str, cell_count: int) -> BoxColumns | None:
    """Return the columns if the comment `text` is a header for rows of `cell_count` cells, or else None.

    Raises:
        ValueError: `text` is not such a header, but describes a convention other than x, y, w, h.
    """
    label, _, names = text.rpartition(":")  # as in "format: x1 y1 x2 y2"
    columns = parse_header(names.strip()) if names.strip(" ,;") else None
    is_contradicted = columns and columns.convention == "size" and _OTHER_CONVENTION.search(label)
    if columns and columns.column_count == cell_count and not is_contradicted:
        return columns
    coordinate_roles = [
        role
        for role in _get_roles(re.findall(r"\w+", text))
        if _VERTEX_COORDINATE.fullmatch(role) or any(role in required for required in _CONVENTIONS.values())
    ]
    is_polygon = cell_count >= 8 and not {"width", "height"} & set(coordinate_roles)
    is_xywh = len(coordinate_roles) < 3 or (coordinate_roles[-4:] == _XYWH_ROLES and cell_count <= 4)
    if not is_polygon and (_OTHER_CONVENTION.search(text) or not is_xywh):
        raise ValueError(
            f"cannot interpret the format in the comment {text[:60]!r}; "
            "replace it with a name for each column, such as x,y,w,h or x1,y1,x2,y2 or cx,cy,w,h"
        )
    return None


def _get_roles(names: list[str]) -> list[str]:
    """Return each name's key in `_ROLE_PATTERNS`, or else the normalized name."""
    names = [_AFFIXES.sub("", re.sub(r"[\W_]", "", name.casefold())) for name in names]
    if "x0" in names:  # number the vertices from 1
        names = [
            f"{name[0]}{int(name[1:]) + 1}" if _VERTEX_COORDINATE.fullmatch(name) else name for name in names
        ]
    corner_roles = {} if "x3" in names else {"x1": "left", "y1": "top", "x2": "right", "y2": "bottom"}
    return [
        next(
            (role for role, pattern in _ROLE_PATTERNS.items() if re.fullmatch(pattern, name)),
            corner_roles.get(name, name),
        )
        for name in names
    ]
