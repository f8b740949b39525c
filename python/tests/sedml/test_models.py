"""Sources, changes and targets."""

import numpy as np
import pytest

from sbml import _math, compartment, initial, model, parameter, removal, species
from sedml_files import anywhere, calculation, course, element, kisao, report, source, task, xpath

LOCAL = xpath("reaction", "loss") + "/sbml:kineticLaw/sbml:listOfLocalParameters/sbml:localParameter[@id='f']"
NEW_RULE = element("rateRule", _math("1"), variable="k")


def change(target, value):
    return element("changeAttribute", target=target, newValue=value)


def with_xml(tag, target, xml):
    return element(tag, element("newXML", xml), target=target)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ([], 5 * np.exp(-0.1)),
        ([change(xpath("parameter", "k", "value"), 2)], 5 * np.exp(-2)),
        ([change(anywhere("k"), 2), change(anywhere("k"), 3)], 5 * np.exp(-3)),
        ([change(LOCAL + "/@value", 4)], 5 * np.exp(-0.4)),
        ([change(xpath("species", "S", "initialAmount"), 6)], 3 * np.exp(-0.1)),
        ([change(xpath("species", "S"), 6)], 6 * np.exp(-0.1)),
        ([change(xpath("species", "S", "boundaryCondition"), "true")], 5),
        ([element("removeXML", target=xpath("reaction", "loss"))], 5),
        ([with_xml("changeXML", anywhere("k"), parameter("k", 0.5)[1])], 5 * np.exp(-0.5)),
        ([with_xml("addXML", "/x:sbml/x:model/x:listOfRules", NEW_RULE)], 5 * np.exp(-0.6)),
        (
            [
                change(anywhere("k"), 0.5),
                element(
                    "computeChange",
                    calculation("a * b", a="k", b="S"),
                    target=xpath("parameter", "k", "value"),
                ),
            ],
            5 * np.exp(-2.5),
        ),
    ],
)
def test_each_kind_of_change(run, changes, expected):
    result = run(source(*changes), course(1, 1), task(), report(S="S"))
    assert result["out"]["S"][-1] == pytest.approx(expected, rel=1e-8)


def test_new_xml_may_use_prefixes_and_go_into_an_empty_element(run):
    sbml = model(parameter("a", 1)).replace("</model>", "<listOfRules/></model>")
    rule = f'<q:rateRule variable="a">{_math("2")}</q:rateRule>'
    new = f'<newXML xmlns:q="http://www.sbml.org/sbml/level2/version4">{rule}</newXML>'
    added = element("addXML", new, target="/sbml/model/listOfRules")
    result = run(source(added), course(1, 1), task(), report(a="a"), sbml=sbml)
    assert result["out"]["a"] == pytest.approx([1, 3])


@pytest.mark.parametrize("reference", ["base", "#base"])
def test_a_model_builds_on_another_and_leaves_it_alone(run, reference):
    doubled = element(
        "computeChange",
        calculation("2 * k", k={"target": anywhere("k"), "modelReference": "base"}),
        target=anywhere("unitless"),
    )
    models = [source(doubled, file=reference), source(change(anywhere("k"), 7), sid="base")]
    tasks = [task(), task("u", "base")]
    result = run(models, course(1, 1), tasks, report(k="k", x="unitless"), report("u", "other", x="unitless"))
    assert (result["out"]["k"][0], result["out"]["x"][0], result["other"]["x"][0]) == (7, 14, 3)


def test_an_initial_assignment_yields_to_a_value_but_not_to_an_attribute(run):
    sbml = model(parameter("a", 1), initial("a", "2"))
    rest = [course(1, 1), task(), *report(a="a")]
    assert run(source(change(anywhere("a"), 5)), rest, sbml=sbml)["out"]["a"][0] == 5
    result = run(source(change(anywhere("a") + "/@value", 5)), rest, sbml=sbml, fails=True)
    assert result["out"]["a"][0] == 2
    assert "the change of `a` has no effect" in result.warnings[0]


def test_a_species_is_what_math_reads_unless_a_term_says_otherwise(run):
    sbml = model(
        compartment("c", 4), species("A", "c", amount=8), species("B", "c", amount=8, only_substance=True)
    )
    columns = {
        "A": "A",
        "B": "B",
        "amount": {"target": anywhere("A"), "symbol": kisao(836)},
        "concentration": {"target": anywhere("B"), "term": kisao(838)},
        "particles": {"target": anywhere("A"), "symbol": kisao(837)},
    }
    table = run(source(), course(1, 1), task(), report(**columns), sbml=sbml)["out"].to_dataframe()
    assert list(table.iloc[0]) == pytest.approx([2, 8, 8, 2, 8e-3 * 6.02214179e23])


def test_rates_fluxes_and_local_parameters(run):
    columns = {
        "rate": {"target": anywhere("S"), "term": kisao(834), "symbol2": kisao(832)},
        "of_amount": {"target": anywhere("S"), "symbol": kisao(654)},
        "flux": {"target": xpath("reaction", "loss")},
        "local": {"target": LOCAL},
    }
    table = run(source(), course(1, 1), task(), report(**columns))["out"].to_dataframe()
    assert list(table.iloc[0]) == pytest.approx([-0.5, -1, 1, 1])


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (source(file="urn:miriam:biomodels.db:BIOMD0000000012"), "nothing is ever fetched"),
        (source(file="https://example.invalid/model.xml"), "nothing is ever fetched"),
        (source(file="other.xml"), "its source `other.xml` is not a file"),
        (source(file="#m"), "in a circle"),
        (source(language="urn:sedml:language:cellml"), "the language `urn:sedml:language:cellml`"),
        (source(change(xpath("parameter", "q", "value"), 1)), "selects nothing"),
        (
            source(change(xpath("parameter", "k", "valeu"), 1)),
            "an attribute that the <parameter> does not have",
        ),
        (source(change("//parameter/@value", 1)), "selects 4 elements"),
        (source(change(xpath("parameter", "k", "value"), "&quot;&lt;")), "is not a number"),
    ],
)
def test_a_broken_model_is_named_and_others_still_run(run, broken, message):
    sound = [source(sid="sound"), task("u", "sound"), *report("u", "other", S="S")]
    result = run(broken, course(1, 1), task(), report(S="S"), sound, fails=True)
    assert list(result.reports) == ["study.sedml/other"]
    assert result.failures[0].startswith("study.sedml: the task `t`: the model `m`: ")
    assert message in result.failures[0]
    assert result.failures[1:] == ("study.sedml: the report `out` lacks `S`: the task `t` has failed",)


def test_before_version_4_an_ode_reports_concentrations(run):
    sbml = model(compartment("c", 4), species("B", "c", amount=8, only_substance=True))
    result = run(source(), course(1, 1), task(), report(B="B"), sbml=sbml, version=3)
    assert result["out"]["B"][0] == 2
    assert "reported as concentrations" in result.substitutions[0]


@pytest.mark.parametrize(("law", "has_way_back"), [("A - 3 * B", True), ("A * (200 - B)", False)])
def test_a_stochastic_run_takes_the_way_back_of_an_irreversible_law(run, law, has_way_back):
    counts = [species(sid, "c", amount=amount, only_substance=True) for sid, amount in [("A", 100), ("B", 0)]]
    sbml = model(compartment("c", 1), *counts, removal("r", "A", law, into="B"), declare_units=False)
    random = course(1000, 500, start=10, algorithm=29, parameters=[(488, 1)])
    result = run(source(), random, task(), report(B="B"), sbml=sbml)
    assert len(result.substitutions) == has_way_back
    # Binomial, with 100 molecules that are B a quarter of the time; the bounds are five standard errors.
    mean, variance = (25, 18.75) if has_way_back else (100, 0)
    assert result["out"]["B"].mean() == pytest.approx(mean, abs=1)
    assert result["out"]["B"].var() == pytest.approx(variance, abs=6)
