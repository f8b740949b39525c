use kinetra_sbml::Document;

use crate::xml::{list, read};

fn with_unit(parts: &[&str]) -> Document {
    let parts: String = parts.iter().map(|attributes| format!("<unit {attributes}/>")).collect();
    let definition = format!("<unitDefinition id='u'>{}</unitDefinition>", list("Units", &parts));
    read(&(list("UnitDefinitions", &definition) + &list("Parameters", "<parameter id='k' units='u'/>")))
}

#[test]
fn definitions_get_natural_labels() {
    let per_minute = "kind='second' multiplier='60' exponent='-1'";
    for (parts, label) in [
        (&["kind='mole' scale='-3'", "kind='litre' exponent='-1'", per_minute][..], "mmol/l/min"),
        (&["kind='kilogram' multiplier='1e-6'"], "mg"),
        (&["kind='second' multiplier='3.6' scale='3'"], "hr"),
        (&["kind='dimensionless' multiplier='0.001'", "kind='mole'"], "mmol"),
        (&["kind='metre' scale='-2' exponent='2'"], "cm^2"),
        (&["kind='mole' multiplier='2.5'"], "2.5 * mol"),
        (&["kind='avogadro'", "kind='item'"], "6.02214179e23 * count"),
    ] {
        assert_eq!(with_unit(parts).parameters[0].unit.as_ref().unwrap().to_string(), label);
    }
}

#[test]
fn a_faulty_unit_is_undeclared_with_a_warning() {
    for (part, fault) in [
        ("kind='mole' multiplier='0'", "multiplier 0"),
        ("kind='minute'", "unknown kind `minute`"),
        ("kind='mole' scale='999'", "out of range"),
        ("kind='mole' exponent='NaN'", "invalid exponent"),
        ("kind='kelvin' offset='273.15'", "offset"),
    ] {
        let document = with_unit(&[part]);
        assert_eq!(document.parameters[0].unit, None);
        assert!(document.warnings[0].contains(fault), "{:?}", document.warnings);
    }
    assert!(
        read(&list("Parameters", "<parameter id='k' units='u'/>")).warnings[0].contains("`u` is not defined")
    );
}
