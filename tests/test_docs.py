"""The Python examples in the docs run, and every link has a target."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("benchmarks/*.md"), *ROOT.glob("docs/*.md")])
EXAMPLES = {
    f"{page.name}-{number}": code
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
}
EXAMPLE_MODULES = re.findall(
    r'```python title="(.*?)"\n(.*?)```', "".join(page.read_text() for page in PAGES), re.DOTALL
)


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("example", EXAMPLES)
def test_python_examples_run(example, otb_dataset, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for file_name, source in EXAMPLE_MODULES:
        (tmp_path / file_name).write_text(source)
    exec(re.sub('"(PATH/TO/OTB|DATASET)"', repr(str(otb_dataset)), EXAMPLES[example]), {})
    assert capsys.readouterr().out


def test_every_linked_file_and_heading_exists():
    links = [
        (page.name, page.parent / (path or page.name), anchor)
        for page in PAGES
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    assert links
    broken_links = [
        (page_name, path.name, anchor)
        for page_name, path, anchor in links
        if not path.exists() or (anchor and anchor not in list_anchors(path))
    ]
    assert broken_links == []
