import math
import shutil
import subprocess

import pytest

from sabof_vot.leaderboard.measures import MEASURES
from sabof_vot.leaderboard.report.latex import escape_text, write_latex_table
from sabof_vot.leaderboard.report.score_table import Column, ColumnGroup, ScoreTable

LABELS = [
    "[1] a_b",
    "*50% & $x^2$",
    r"\input{missing}",
    '<a|b> #1 ~ "q" --x',
    "Müller ñ ß \u03c3=1 跟踪 ą\n\x07",
]


def test_table_has_a_group_per_dataset_and_each_best_value_in_bold(tmp_path):
    otb_columns = [Column("AUC", {"a": 0.7004, "b_1": 0.6996}), Column("P", {"a": 0.5, "b_1": 0.8})]
    groups = [
        ColumnGroup("OTB_100", otb_columns, set()),
        ColumnGroup("GOT", [Column("SR", {"a": 0.25, "b_1": math.nan}, latex_heading="SR$_1$")], {"a"}),
    ]
    write_latex_table(tmp_path / "table.tex", ScoreTable(["a", "b_1"], groups))
    assert (tmp_path / "table.tex").read_text().splitlines()[1:10] == [
        r"\begin{tabular}{lrrr}",
        r"\toprule",
        r" & \multicolumn{2}{c}{OTB\_100} & \multicolumn{1}{c}{GOT} \\",
        r"\cmidrule(lr){2-3} \cmidrule(lr){4-4}",
        r"Tracker & AUC & P & SR$_1$ \\",
        r"\midrule",
        r"a & \textbf{0.700} & 0.500 & \textbf{0.250}\rlap{$^\dagger$} \\",
        r"b\_1 & \textbf{0.700} & \textbf{0.800} & -- \\",
        r"\bottomrule",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("a&b%c", r"a\&b\%c"), ("[1]--é", "{[}1]-{}-é"), (r"\x{}", r"{\ttfamily\char92}x\{\}")],
)
def test_escape_text_keeps_markup_literal(text, expected):
    assert escape_text(text) == expected


def test_table_with_special_characters_compiles(tmp_path):
    engine = next(filter(None, map(shutil.which, ("pdflatex", "lualatex", "xelatex"))), None)
    if engine is None:
        pytest.skip("no LaTeX engine is on PATH")
    values = dict.fromkeys(LABELS, 0.5)
    columns = [
        Column(measure.heading, values, latex_heading=measure.latex_heading) for measure in MEASURES.values()
    ]
    groups = [ColumnGroup(LABELS[1], [*columns, Column(LABELS[0], values)], {LABELS[0]})]
    write_latex_table(tmp_path / "leaderboard.tex", ScoreTable(LABELS, groups))
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{leaderboard}\end{document}"
    )
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert process.returncode == 0, process.stdout
