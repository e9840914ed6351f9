"""Score tables as LaTeX `tabular` environments with booktabs rules."""

import re
import unicodedata
from pathlib import Path

from sabof_vot.leaderboard.report.score_table import FAILURE_NOTE, Column, ColumnGroup, ScoreTable

_REPLACEMENTS = {
    **{character: rf"\{character}" for character in "&%#_{}"},
    # The text symbols for these need fonts that a minimal installation lacks, or are ligatures or shorthands.
    **{character: rf"{{\ttfamily\char{ord(character)}}}" for character in '\\$~^"`'},
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "[": "{[}",  # after a row's end or a rule, it would start an optional argument
    "*": "{*}",
    "'": "{'}",
}
# What pdfLaTeX typesets with its default font encoding: a few letters, and ASCII letters with common accents.
_PORTABLE_CHARACTER = re.compile("[ -~ßøØłŁæÆœŒ]|[a-zA-Z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")
_LAST_PORTABLE_CODE_POINT = 0x17F


def write_latex_table(path: Path, table: ScoreTable) -> None:
    """Write `table` for `\\input`, with each column's best value in bold."""
    column_counts = [len(group.columns) for group in table.groups]
    titles, rules, last_column = [], [], 1
    for group, column_count in zip(table.groups, column_counts, strict=True):
        titles.append(rf"\multicolumn{{{column_count}}}{{c}}{{{escape_text(group.title)}}}")
        rules.append(rf"\cmidrule(lr){{{last_column + 1}-{last_column + column_count}}}")
        last_column += column_count
    headings = [
        item.latex_heading or escape_text(item.heading) for group in table.groups for item in group.columns
    ]
    rows = [
        [
            escape_text(label),
            *(_format_cell(group, item, label) for group in table.groups for item in group.columns),
        ]
        for label in table.labels
    ]
    note = rf"\multicolumn{{{last_column}}}{{l}}{{\footnotesize $^\dagger$ {FAILURE_NOTE}}} \\"
    lines = [
        r"% Needs \usepackage{booktabs}.",
        rf"\begin{{tabular}}{{l{'r' * sum(column_counts)}}}",
        r"\toprule",
        _format_row(["", *titles]),
        " ".join(rules),
        _format_row(["Tracker", *headings]),
        r"\midrule",
        *map(_format_row, rows),
        r"\bottomrule",
        *([note] if table.has_failures else []),
        r"\end{tabular}",
    ]
    path.write_text("\n".join(lines) + "\n", "utf-8", "replace")


def escape_text(text: str) -> str:
    """Return LaTeX that prints `text`. pdfLaTeX prints a character that it lacks as its code point."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    return re.sub("-(?=-)", "-{}", "".join(map(_escape_character, text)))


def _escape_character(character: str) -> str:
    is_latin = ord(character) <= _LAST_PORTABLE_CODE_POINT
    if is_latin and _PORTABLE_CHARACTER.fullmatch(unicodedata.normalize("NFD", character)):
        return _REPLACEMENTS.get(character, character)
    code_point = f"{{[U+{ord(character):04X}]}}"
    # Only XeTeX and LuaTeX define \Umathchar.
    return (
        rf"{{\ifdefined\Umathchar {character}\else{code_point}\fi}}"
        if character.isprintable()
        else code_point
    )


def _format_cell(group: ColumnGroup, column: Column, label: str) -> str:
    text = column.format_value(label)
    if text == "-":
        return "--"
    text = rf"\textbf{{{text}}}" if column.is_best(label) else text
    return rf"{text}\rlap{{$^\dagger$}}" if label in group.failed_labels else text


def _format_row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
