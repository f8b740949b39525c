"""The Python examples of the manual run, and print and draw what the manual shows.

The blocks of a page share their variables. A `text` block after an example is its output, and an image
after it is its figure. `pytest --update-docs` rewrites both, and the API reference.
"""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import api_reference
from engines.installed import ENGINES, require

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(
    r"```python\n(?P<code>.*?)```\n(\n```text\n(?P<output>.*?)```\n)?(\n!\[[^]]*\]\((?P<image>[^)]*)\)\n)?",
    re.S,
)


def name_of(page):
    return page.name


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))], ids=name_of
)
def test_examples(page, request, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    is_update = request.config.getoption("--update-docs")
    text = page.read_text("utf-8")
    code = "".join(example["code"] for example in EXAMPLE.finditer(text))
    require(*(engine for engine in ENGINES if f'"{engine}"' in code or f"import {engine}" in code))
    variables = {"__name__": "example"}

    def run(example):
        lines_before = "\n" * text.count("\n", 0, example.start("code"))
        exec(compile(lines_before + example["code"], page, "exec"), variables)
        # pint's releases differ in the character for micro.
        output = capsys.readouterr().out.replace("\N{GREEK SMALL LETTER MU}", "µ")
        output = re.sub(r" +$", "", output, flags=re.M)
        if example["image"]:
            assert plt.get_fignums(), f"no figure for {example['image']}"
            plt.savefig(page.parent / example["image"] if is_update else "figure.png", dpi=90)
        plt.close("all")
        if is_update and example["output"] is not None:
            return (
                text[example.start() : example.start("output")]
                + output
                + text[example.end("output") : example.end()]
            )
        assert output == (example["output"] or ""), example["code"]
        return example[0]

    updated = EXAMPLE.sub(run, text)
    if is_update:
        page.write_text(updated, "utf-8")


def test_the_api_reference_is_that_of_the_code(request):
    page = ROOT / "docs" / "api.md"
    introduction, mark, listed = page.read_text("utf-8").partition(api_reference.MARK)
    if request.config.getoption("--update-docs"):
        page.write_text(introduction + mark + api_reference.reference(), "utf-8")
    else:
        assert listed == api_reference.reference(), "the public API has changed; run pytest --update-docs"


def without_code(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)


def exists(page, file, anchor):
    target = page.parent / file if file else page
    if not anchor or not target.exists():
        return target.exists()
    headings = re.findall(r"^#+ (.*)", without_code(target), flags=re.M)
    return anchor in (re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_files_and_headings(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", without_code(page)))
    assert [link for link in links if not exists(page, *link)] == []


def test_the_readme_lists_every_page():
    readme, *others = PAGES
    assert [page.name for page in others if f"(docs/{page.name}) |" not in readme.read_text("utf-8")] == []
