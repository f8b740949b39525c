use kinetra_sbml::{InitialValue, read_text};

use crate::xml::{assert_refused, equations, level3, list, math, read};

#[test]
fn level1_has_formulas_and_implicit_flags() {
    let document = read_text(
        "<sbml level='1' version='1'><model name='m'>
         <listOfCompartments><compartment name='c'/></listOfCompartments>
         <listOfSpecies><specie name='S' compartment='c' initialAmount='2'/></listOfSpecies>
         <listOfParameters><parameter name='k' value='1'/><parameter name='v'/><parameter name='w'/></listOfParameters>
         <listOfRules><parameterRule name='v' type='rate' formula='log(k) * pi'/>
           <algebraicRule formula='k * S - w'/></listOfRules>
         <listOfReactions><reaction name='J'><listOfReactants>
           <specieReference specie='S' stoichiometry='3' denominator='2'/></listOfReactants>
           <kineticLaw formula='pi * S'><listOfParameters><parameter name='pi' value='3'/></listOfParameters>
         </kineticLaw></reaction></listOfReactions></model></sbml>",
    )
    .unwrap();
    assert_eq!(document.compartments[0].size, Some(1.0));
    assert_eq!(document.species[0].initial, Some(InitialValue::Amount(2.0)));
    assert_eq!(document.parameters.iter().map(|p| p.constant).collect::<Vec<_>>(), [true, false, false]);
    assert_eq!(equations(&document.rate_rules), ["v = ln(k) * 3.141592653589793"]);
    assert_eq!(document.reactions[0].reactants[0].stoichiometry, Some(1.5));
    assert_eq!(document.reactions[0].kinetic_law.as_ref().unwrap().ast.to_string(), "pi * S");
}

#[test]
fn level2_has_defaults() {
    let document = read_text(&format!(
        "<sbml level='2' version='4'><model>
         <listOfCompartments><compartment id='c' spatialDimensions='2'/></listOfCompartments>
         <listOfReactions><reaction id='J'><listOfProducts><speciesReference species='S'/>
           <speciesReference species='S'><stoichiometryMath>{0}</stoichiometryMath></speciesReference>
         </listOfProducts></reaction></listOfReactions>
         <listOfEvents><event><trigger>{0}</trigger></event></listOfEvents></model></sbml>",
        math("time")
    ))
    .unwrap();
    assert_eq!(document.time_unit.unwrap().to_string(), "s");
    assert_eq!(document.compartments[0].unit.as_ref().unwrap().to_string(), "m^2");
    let (reaction, event) = (&document.reactions[0], &document.events[0]);
    assert_eq!(reaction.products[0].stoichiometry, Some(1.0));
    assert!(reaction.reversible && reaction.products[0].constant && !reaction.products[1].constant);
    assert!(event.initial_value && event.persistent && event.use_values_from_trigger_time);
}

#[test]
fn level3_leaves_out_what_has_no_math() {
    let document =
        read(&(list("Rules", "<rateRule variable='x'/>") + &list("Events", "<event><trigger/></event>")));
    assert!(document.rate_rules.is_empty() && document.events.is_empty() && document.time_unit.is_none());
}

#[test]
fn a_level3_compartment_with_a_size_is_no_point() {
    let compartments =
        "<compartment id='a' spatialDimensions='0'/><compartment id='b' spatialDimensions='0' size='2'/>";
    let document = read(&list("Compartments", compartments));
    assert!(document.compartments[0].is_point && !document.compartments[1].is_point);
}

#[test]
fn faulty_elements_are_refused() {
    for (model, expected) in [
        (
            list("Parameters", "<parameter id='k'/>\n<parameter id='k'/>"),
            "line 3, column 1: the id `k` is already",
        ),
        (list("Parameters", "<parameter value='1'/>"), "lacks the attribute `id`"),
        (list("Parameters", "<parameter id='k' value='1,5'/>"), "value=\"1,5\" is not a number"),
        (list("Parameters", "<parameter id='k' constant='yes'/>"), "write true or false"),
        (list("Reaction", ""), "<listOfReaction> does not belong in <model>"),
    ] {
        assert_refused(&level3(&model, ""), expected);
    }
    assert_refused("<sbml level='4' version='1'/>", "Level 4 Version 1 is not supported");
}

#[test]
fn packages_are_refused_only_where_they_matter() {
    let with = |package: &str, model: &str| {
        let declaration =
            format!("<sbml xmlns:p='http://www.sbml.org/sbml/level3/version1/{package}/version1' ");
        level3(model, "").replace("<sbml ", &declaration)
    };
    assert_refused(&with("qual", "<p:listOfTransitions/>"), "package `qual`");
    assert_refused(&with("fbc", "<p:listOfObjectives/>"), "package `fbc`");
    let kinetics = list("Reactions", "<reaction id='J' p:upperFluxBound='u'><kineticLaw/></reaction>");
    assert!(read_text(&with("fbc", &kinetics)).unwrap().warnings[0].contains("`fbc`"));
    assert!(read_text(&with("layout", "<p:listOfLayouts/>")).unwrap().warnings.is_empty());
    assert!(read_text(&with("spatial", "")).unwrap().warnings.is_empty());
}
