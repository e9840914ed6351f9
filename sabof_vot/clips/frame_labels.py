"""A sequence's `.tag`, `.label` and `.value` files, which hold one number per frame."""

from pathlib import Path

from sabof_vot.clips.annotations import read_lines

_CELL_DELIMITERS = '",; \t'


def read_frame_labels(path: Path, frame_count: int) -> list[str]:
    """Return the numbers in `path` as the toolkit parses them: it reads any tag other than "1" as unset.

    A file may end early. An empty line is 0, unless the other lines already cover all frames.

    Raises:
        ValueError: A line is not one number, or a nonzero label lies beyond `frame_count`.
    """
    rows = [(number, line.strip(_CELL_DELIMITERS)) for number, line in enumerate(read_lines(path), 1)]
    while rows and not rows[-1][1]:
        rows.pop()
    nonempty_rows = [(number, text) for number, text in rows if text]
    labels = [
        _parse_label(text or "0", path, line_number)
        for line_number, text in (nonempty_rows if len(nonempty_rows) >= frame_count else rows)
    ]
    if any(labels[frame_count:]):
        raise ValueError(f"{path} has {len(labels)} labels for {frame_count} frames")
    return [str(int(label) if label.is_integer() else label) for label in labels[:frame_count]]


def _parse_label(text: str, path: Path, line_number: int) -> float:
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"{path}, line {line_number}: expected one number; got {text[:60]!r}") from None
