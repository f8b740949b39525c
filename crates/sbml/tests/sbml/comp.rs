use kinetra_sbml::{Document, read_bytes, read_file, read_text};

use crate::files::zip;
use crate::xml::{assert_refused, equations, level3, list, math};

fn definitions(models: &[(&str, &str)]) -> String {
    let model =
        |(id, content): &(&str, &str)| format!("<c:modelDefinition id='{id}'>{content}</c:modelDefinition>");
    format!(
        "<c:listOfModelDefinitions>{}</c:listOfModelDefinitions>",
        models.iter().map(model).collect::<String>()
    )
}

fn flatten(main: &str, models: &[(&str, &str)]) -> Document {
    read_text(&level3(main, &definitions(models))).unwrap()
}

/// One submodel, named `sub`.
fn submodel(model: &str, attributes: &str, deletions: &[&str]) -> String {
    let deletions: String = deletions.iter().map(|reference| format!("<c:deletion {reference}/>")).collect();
    format!(
        "<c:listOfSubmodels><c:submodel c:id='sub' c:modelRef='{model}' {attributes}>\
         <c:listOfDeletions>{deletions}</c:listOfDeletions></c:submodel></c:listOfSubmodels>"
    )
}

fn replaces(reference: &str) -> String {
    format!(
        "<c:listOfReplacedElements><c:replacedElement c:submodelRef='sub' {reference}/></c:listOfReplacedElements>"
    )
}

fn replaced_by(reference: &str) -> String {
    format!("<c:replacedBy c:submodelRef='sub' {reference}/>")
}

/// Each as its id, its value and its children.
fn parameters(items: &[(&str, u32, &str)]) -> String {
    let parameter = |(id, value, children): &(&str, u32, &str)| {
        format!("<parameter id='{id}' value='{value}'>{children}</parameter>")
    };
    list("Parameters", &items.iter().map(parameter).collect::<String>())
}

fn rule(kind: &str, target: &str, formula: &str) -> String {
    list("Rules", &format!("<{kind}Rule variable='{target}'>{}</{kind}Rule>", math(formula)))
}

/// The reaction `J`, with the local parameter `k` of value 7 and metaid `local`.
fn reaction(law: &str, children_of_local: &str) -> String {
    let local =
        format!("<localParameter id='k' metaid='local' value='7'>{children_of_local}</localParameter>");
    list(
        "Reactions",
        &format!(
            "<reaction id='J'><kineticLaw>{}{}</kineticLaw></reaction>",
            math(law),
            list("LocalParameters", &local)
        ),
    )
}

fn values(document: &Document) -> Vec<String> {
    document
        .parameters
        .iter()
        .map(|parameter| format!("{} = {}", parameter.id, parameter.value.unwrap()))
        .collect()
}

fn laws(document: &Document) -> Vec<String> {
    let law = |reaction: &kinetra_sbml::Reaction| {
        format!("{} = {}", reaction.id, reaction.kinetic_law.as_ref().unwrap().ast)
    };
    document.reactions.iter().map(law).collect()
}

#[test]
fn replacements_chain_through_the_levels() {
    let inner = parameters(&[("x", 3, "")]) + &rule("rate", "x", "x");
    let with = |top: &str, middle: &str| {
        let main = parameters(&[("a", 1, top), ("f", 10, "")]) + &submodel("middle", "", &[]);
        let middle = parameters(&[("m", 2, middle), ("g", 20, "")]) + &submodel("inner", "", &[]);
        let document = flatten(&main, &[("middle", &middle), ("inner", &inner)]);
        (
            values(&document)
                .into_iter()
                .filter(|value| !value.ends_with('0'))
                .collect::<Vec<_>>()
                .join(", "),
            equations(&document.rate_rules).remove(0),
        )
    };
    let pair = |value: &str, rate: &str| (value.to_owned(), rate.to_owned());
    assert_eq!(with(&replaces("c:idRef='m'"), &replaced_by("c:idRef='x'")), pair("a = 1", "a = a"));
    assert_eq!(with(&replaced_by("c:idRef='m'"), &replaces("c:idRef='x'")), pair("a = 2", "a = a"));
    assert_eq!(with(&replaced_by("c:idRef='m'"), &replaced_by("c:idRef='x'")), pair("a = 3", "a = a"));
    assert_eq!(
        with(
            &replaces("c:idRef='m' c:conversionFactor='f'"),
            &replaces("c:idRef='x' c:conversionFactor='g'")
        ),
        pair("a = 1", "a = a / (f * sub__g) * (f * sub__g)")
    );
}

#[test]
fn time_and_extent_are_converted() {
    let event = format!("<event><trigger>{}</trigger><delay>{}</delay></event>", math("time > 1"), math("2"));
    let rules = format!(
        "<rateRule variable='x'>{}</rateRule><assignmentRule variable='y'>{}</assignmentRule>",
        math("J"),
        math("delay(x, 3) + rateOf(x)")
    );
    let inner = parameters(&[("x", 1, ""), ("y", 1, "")])
        + &list("Rules", &rules)
        + &reaction("k", "")
        + &list("Events", &event);
    let factors = "c:timeConversionFactor='t' c:extentConversionFactor='e'";
    let document = flatten(
        &(parameters(&[("t", 60, ""), ("e", 5, "")]) + &submodel("inner", factors, &[])),
        &[("inner", &inner)],
    );
    assert_eq!(laws(&document), ["sub__J = k * e / t"]);
    assert_eq!(equations(&document.rate_rules), ["sub__x = sub__J * t / e / t"]);
    assert_eq!(equations(&document.assignment_rules), ["sub__y = delay(sub__x, 3 * t) + rateOf(sub__x) * t"]);
    assert_eq!(document.events[0].trigger.ast.to_string(), "time / t > 1");
    assert_eq!(document.events[0].delay.as_ref().unwrap().ast.to_string(), "2 * t");
}

#[test]
fn local_parameters_are_deleted_replaced_and_kept_apart() {
    let inner = parameters(&[("k", 1, ""), ("q", 2, "")]) + &reaction("k * q", "");
    let with = |main: String, deletions: &[&str]| {
        flatten(&(main + &submodel("inner", "", deletions)), &[("inner", &inner)])
    };
    assert_eq!(laws(&with(String::new(), &["c:metaIdRef='local'"])), ["sub__J = sub__k * sub__q"]);
    assert_eq!(
        laws(&with(parameters(&[("p", 3, &replaces("c:metaIdRef='local'"))]), &[])),
        ["sub__J = p * sub__q"]
    );
    assert_eq!(
        laws(&with(reaction("k", &replaced_by("c:idRef='q'")), &[])),
        ["J = sub__q", "sub__J = k * sub__q"]
    );

    let shadowed = with(parameters(&[("k", 3, &replaces("c:idRef='q'"))]), &[]);
    assert_eq!(laws(&shadowed), ["sub__J = k_ * k"]);
    assert_eq!(shadowed.reactions[0].local_parameters[0].id, "k_");

    let promoted = with(reaction("k", &replaces("c:idRef='q'")), &[]);
    assert_eq!(laws(&promoted), ["J = J__k", "sub__J = k * J__k"]);
    assert_eq!(values(&promoted), ["J__k = 7", "sub__k = 1"]);
}

#[test]
fn deletions_reach_parts_of_events_submodels_and_other_deletions() {
    let event = format!("<event><trigger>{0}</trigger><delay metaid='wait'>{0}</delay></event>", math("1"));
    let inner = parameters(&[("x", 1, "")]) + &list("Events", &event);
    let middle = submodel("inner", "", &["c:id='cut' c:idRef='x'", "c:metaIdRef='wait'"]);
    let with = |deletions: &[&str]| {
        flatten(&submodel("middle", "", deletions), &[("middle", &middle), ("inner", &inner)])
    };
    let plain = with(&[]);
    assert!(plain.parameters.is_empty() && plain.events[0].delay.is_none());
    assert_eq!(values(&with(&["c:idRef='cut'"])), ["sub__sub__x = 1"]);
    assert!(with(&["c:idRef='sub'"]).events.is_empty());
}

#[test]
fn deleting_an_element_deletes_what_it_stands_for() {
    let inner = parameters(&[("x", 1, ""), ("y", 2, "")]);
    for link in [replaces("c:idRef='x'"), replaced_by("c:idRef='x'")] {
        let middle = parameters(&[("m", 3, &link)]) + &submodel("inner", "", &[]);
        let document =
            flatten(&submodel("middle", "", &["c:idRef='m'"]), &[("middle", &middle), ("inner", &inner)]);
        assert_eq!(values(&document), ["sub__sub__y = 2"]);
    }
}

#[test]
fn ports_lead_to_units_and_a_taken_prefix_is_avoided() {
    let unit = |id: &str, kind: &str, children: &str| {
        let parts = list("Units", &format!("<unit kind='{kind}' exponent='1' scale='0' multiplier='1'/>"));
        list("UnitDefinitions", &format!("<unitDefinition id='{id}'>{parts}{children}</unitDefinition>"))
    };
    let inner = unit("u", "mole", "")
        + &list("Parameters", "<parameter id='x' value='1' units='u'/>")
        + "<c:listOfPorts><c:port c:id='p' c:unitRef='u'/></c:listOfPorts>";
    let main = unit("v", "gram", &replaces("c:portRef='p'"))
        + &parameters(&[("sub__x", 2, "")])
        + &submodel("inner", "", &[]);
    let document = flatten(&main, &[("inner", &inner)]);
    assert_eq!(values(&document), ["sub__x = 2", "sub1__x = 1"]);
    assert_eq!(document.parameters[1].unit.as_ref().unwrap().to_string(), "g");
}

fn including(source: &str) -> String {
    let external = format!(
        "<c:listOfExternalModelDefinitions><c:externalModelDefinition c:id='external' c:source='{source}'/>\
         </c:listOfExternalModelDefinitions>"
    );
    level3(&submodel("external", "", &[]), &external)
}

#[test]
fn external_models_are_found_beside_the_including_file() {
    let leaf = level3(&parameters(&[("x", 1, "")]), "");
    let entries = [
        ("main.xml", &*including("my%20parts/a.xml")),
        ("my parts/a.xml", &including("file:../b.xml")),
        ("b.xml", &leaf),
    ];
    assert_eq!(values(&read_bytes(&zip(&entries)).unwrap()), ["sub__sub__x = 1"]);

    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("external-models");
    std::fs::create_dir_all(folder.join("my parts")).unwrap();
    entries.iter().for_each(|(name, text)| std::fs::write(folder.join(name), text).unwrap());
    assert_eq!(values(&read_file(&folder.join("main.xml")).unwrap()), ["sub__sub__x = 1"]);

    std::fs::write(folder.join("b.xml"), including("main.xml")).unwrap();
    assert!(read_file(&folder.join("main.xml")).unwrap_err().to_string().contains("contains itself"));
}

#[test]
fn faulty_hierarchies_are_refused() {
    assert_refused(&including("urn:example:model"), "nothing is ever fetched");
    assert_refused(&including("a.xml"), "load the model from its file");
    assert_refused(&level3(&submodel("other", "", &[]), ""), "no model `other`");
    assert_refused(&level3(&submodel("main", "", &[]), ""), "contains itself");
    let inner = definitions(&[("inner", "")]);
    assert_refused(&level3(&submodel("inner", "", &["c:portRef='p'"]), &inner), "`inner` has no port `p`");
}

#[test]
fn a_hierarchy_that_explodes_is_refused() {
    let hierarchy = |depth: usize, names: &[&str]| {
        let level = |next: usize| -> String {
            names.iter().map(|name| submodel(&format!("m{next}"), "", &[]).replace("'sub'", name)).collect()
        };
        let models: Vec<_> = (0..=depth)
            .map(|i| (format!("m{i}"), if i < depth { level(i + 1) } else { String::new() }))
            .collect();
        level3(
            &level(0),
            &definitions(&models.iter().map(|(id, content)| (&**id, &**content)).collect::<Vec<_>>()),
        )
    };
    assert_refused(&hierarchy(40, &["'a'", "'b'"]), "number more than 100000");
    assert_refused(&hierarchy(100, &["'a'"]), "nested more than 64 deep");
}
