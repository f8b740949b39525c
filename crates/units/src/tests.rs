use crate::Unit;

fn unit(text: &str) -> Unit {
    Unit::parse(text).unwrap()
}

fn convert(value: f64, from: &str, to: &str) -> f64 {
    unit(from).convert(value, &unit(to)).unwrap()
}

#[test]
fn conversions_are_exact() {
    assert_eq!(convert(1.0, "nmol", "mmol"), 1e-6);
    assert_eq!(convert(1.1, "g", "mg"), 1100.0);
    assert_eq!(convert(24.0, "hr", "min"), 1440.0);
    assert_eq!(convert(1.0, "s", "min"), 1.0 / 60.0);
    assert_eq!(convert(2.0, "weeks", "hr"), 336.0);
    assert_eq!(convert(120.0, "mg/hr", "mg/min"), 2.0);
    assert_eq!(convert(0.7, "µM", "nmol/ml"), 0.7);
    assert_eq!(convert(45.0, "%", "dimensionless"), 0.45);
    assert_eq!(convert(3.0, "U", "umol/min"), 3.0);
    assert_eq!(convert(f64::INFINITY, "g", "mg"), f64::INFINITY);
}

#[test]
fn rounding_noise_of_a_foreign_factor_is_removed() {
    let micromolar = Unit::from_parts(0.0009999999999999998, unit("M").exponents(), "unheard_of");
    assert_eq!(micromolar.convert(5.0, &unit("nM")), Ok(5000.0));
    let rate = Unit::from_parts(2.777777777777778e-10, unit("g/s").exponents(), "unheard_of");
    assert_eq!(rate.convert(60.0, &unit("mg/min")), Ok(1.0));
    assert_eq!(Unit::from_parts(1e-6, unit("g").exponents(), "milligram").to_string(), "mg");
    assert_eq!(Unit::from_parts(0.3048, unit("m").exponents(), "foot").to_string(), "0.3048 * m");
}

#[test]
fn spellings_are_read_and_labelled() {
    for (text, label) in [
        ("milligram / hour", "mg/hr"),
        ("mcg per kg", "ug/kg"),
        ("μM", "uM"),
        ("mmol/(L*min)", "mmol/l/min"),
        ("meter ** 2", "m^2"),
        ("mg/m2", "mg/m^2"),
        ("mg·kg⁻¹", "mg/kg"),
        ("mol s^-1", "mol/s"),
        ("/min", "1/min"),
        ("millilitres", "ml"),
        ("item", "count"),
        ("2.5 mol", "2.5 * mol"),
        ("mg/100ml", "0.01 * mg/ml"),
        ("mol**(1/2)", "mol^0.5"),
        ("mM*l", "mmol"),
        ("l/l", "dimensionless"),
        ("J/degC", "J/delta_degC"),
    ] {
        assert_eq!(unit(text).to_string(), label);
        assert_eq!(unit(text), unit(label));
    }
}

#[test]
fn scaled_units_get_their_usual_names() {
    for (base, factor, label) in [
        ("s", 60.0, "min"),
        ("s", 86400.0, "day"),
        ("s", 1e-3, "ms"),
        ("s", 1000.0, "1000 * s"),
        ("kg", 1e-6, "mg"),
        ("m", 0.01, "cm"),
        ("1/s", 1.0 / 3600.0, "1/hr"),
        ("mol", 2.5, "2.5 * mol"),
        ("dimensionless", 6.02214179e23, "6.02214179e23 * dimensionless"),
    ] {
        assert_eq!(unit(base).scaled(factor).to_string(), label);
    }
}

#[test]
fn errors_name_the_cause() {
    let unreadable = |text| Unit::parse(text).unwrap_err().to_string();
    assert!(unreadable("mg/fortnite").contains("`fortnite` is not a known unit"));
    assert!(unreadable("Hours").contains("did you mean `hours`"));
    assert!(unreadable("mg/kg day").contains("`day` may multiply or divide"));
    assert!(unreadable("mg/(l").contains("`)` is missing"));
    assert!(unreadable("0 mol").contains("zero"));
    assert!(unreadable("g/0*0").contains("zero"));
    let refusal = |from, to| unit(from).convert(1.0, &unit(to)).unwrap_err().to_string();
    assert!(refusal("mg", "min").contains("`mg` to `min`"));
    assert!(refusal("mg/l", "mM").contains("molar mass"));
    assert!(refusal("°C", "K").contains("zeros differ"));
    assert!(refusal("degF", "degC").contains("zeros differ"));
}
