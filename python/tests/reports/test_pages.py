"""The pages of fits and experiments in a browser, with markup in all that users name."""

import warnings
from html import escape
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pandas as pd
import pytest

from browser import chromium
from experiments import LEVELS, experiment, run_here
from kinetra import KinetraWarning, Simulation
from kinetra.experiment import Axis, DataSet, Figure, Plot, Task
from kinetra.fit import FitParameter, OptimizationProblem
from sbml import DECAY

PAGES = ["fit", "experiment", "index"]


def marked(place):
    return f"""</title>"'><b class="made">{place}</b><script>made=1</script><img src="made.png">&amp;"""


NOTES = f"""<notes><body xmlns="http://www.w3.org/1999/xhtml">
<p>{escape(marked("notes"))}</p><p>A <b class="made">bold</b> claim<img src="made.png"/></p>
<script>made=1</script></body></notes>"""
MODEL = DECAY.replace('id="example"', f'id="example" name="{escape(marked("model name"))}"').replace(
    "<listOfUnitDefinitions>", f"{NOTES}<listOfUnitDefinitions>"
)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


def write_fit(path):
    data = pd.DataFrame({"time": [1, 5, 10], "value": [4.5, 3.0, 1.85], "sd": 0.1, "observable": "[S]"})
    data["experiment"] = marked("condition")
    parameter = FitParameter("k", lower=0.01, upper=1)
    problem = OptimizationProblem(MODEL, Simulation(end=10), data, parameter, id=marked("problem"))
    problem.optimize(size=2).to_html(path)
    return path


def write_experiment(folder):
    model, data, task = map(marked, ["model", "data set", "task"])
    plot = Plot(Axis(marked("x")), Axis(marked("y")), title=marked("title"))
    plot.add_data(task=task, yid="[S]").add_data(dataset=data, yid="level", label=marked("label"))
    definition = experiment(
        marked("experiment"),
        marked("docstring"),
        models={model: MODEL},
        datasets={data: DataSet(LEVELS | {marked("column"): marked("cell")}, description=marked("source"))},
        simulations={marked("simulation"): Simulation(end=10)},
        tasks={task: Task(model, marked("simulation")), "typo": Task(model, marked("failure"))},
        figures={marked("figure"): Figure(plot, caption=marked("caption"))},
    )
    with warnings.catch_warnings(action="ignore", category=KinetraWarning):
        return run_here(definition, folder)[0].report


@pytest.fixture(scope="module")
def pages(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    return {
        "fit": write_fit(folder / "fit.html"),
        "experiment": write_experiment(folder),
        "index": folder / "index.html",
    }


@pytest.mark.parametrize(
    ("page", "places"),
    [
        ("fit", "problem, condition"),
        ("index", "experiment, docstring, failure"),
        ("experiment", "experiment, docstring, failure, model, model name, notes, simulation, task"),
        ("experiment", "data set, source, column, cell, figure, caption"),
    ],
)
def test_markup_stays_text(browser, pages, page, places):
    browser.open(pages[page])
    text = browser.evaluate("document.body.innerText")
    assert [place for place in places.split(", ") if marked(place) not in text] == []
    assert browser.each("script, .made, img:not(.image img)", "outerHTML") == []


def test_notes_are_plain_paragraphs_and_a_figure_is_a_picture_with_a_description(browser, pages):
    browser.open(pages["experiment"])
    assert browser.each("#models .note", "innerText") == [marked("notes"), "A bold claim"]
    assert browser.each("img", "alt") == [f"{marked('y')} over {marked('x')}"]
    assert browser.each("img", "naturalWidth") == [2 * width for width in browser.each("img", "width")]


@pytest.mark.parametrize("page", PAGES)
def test_a_page_loads_nothing_and_its_links_lead_to_its_files(browser, pages, page):
    browser.open(pages[page])
    assert [url for url in browser.requests() if not url.startswith("data:")] == [pages[page].as_uri()]
    assert browser.complaints() == []
    links = [urlparse(link) for link in browser.each("a", "href")]
    assert {link.scheme for link in links} == {"file"}
    assert [link for link in links if not Path(url2pathname(link.path)).is_file()] == []
    assert [link for link in links if link.path.endswith(".xml")] == []  # Its notes may hold a script.
    assert {link.fragment for link in links} - {""} == set(browser.each("section", "id"))


@pytest.mark.parametrize("page", PAGES)
def test_a_page_fits_a_phone(browser, pages, page):
    browser.open(pages[page], width=380)
    assert browser.evaluate("document.documentElement.scrollWidth") <= 380


def test_all_pages_have_one_style(browser, pages):
    styles = set()
    for path in pages.values():
        browser.open(path)
        styles.update(browser.each("style", "sheet.cssRules.length"))
    assert len(styles) == 1
    assert styles.pop() > 20
