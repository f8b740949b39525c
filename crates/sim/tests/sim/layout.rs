//! The order and the classes of the values of a model.

use kinetra_sim::LayoutEntry;

use crate::shorthand::model;

/// One entity of most classes, declared against the order of a layout.
const ALL_CLASSES: &str = "\
    pa = ?; pz = ?; po = 1; pe = 1; pf = 1; \
    compartment Va = ?; compartment Vo = 1; compartment Ve = 1; compartment Vf = 1; \
    species Sa in Vf = ?; species Sd in Vf = 5; species Si in Vf = 1; species So in Vf = 1; \
    pa := floor(time) + delay(po, 1); Va := 2; Sa := 3; 0 = pz - po; po' = 1; Vo' = 1; So' = 1; Sd -> Si @ Sd; \
    at time > 1 after 1 priority 1: pe = 2 & Ve = 2";

fn selections<'a>(entries: impl Iterator<Item = &'a LayoutEntry>) -> String {
    entries.map(|entry| entry.selection.as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn values_rates_and_internal_values_come_in_order() {
    let extensive = "Vf pf Ve pe time po Vo So Si Sd pz Sa Va pa";
    let intensive = "[So] [Si] [Sd] [Sa]";
    let each = |function: &str, names: &str| {
        names.split(' ').map(|name| format!("{function}({name})")).collect::<Vec<_>>().join(" ")
    };
    let both = format!(
        "{extensive} {intensive} {} particleFlux(r0) r0 {} totalMass(Sd) eventTrigger(event1)",
        each("rateOf", extensive),
        each("rateOf", intensive)
    );
    let internal = "eventDelay(event1) eventPriority(event1) eventAssignment(event1.pe) eventAssignment(event1.Ve) \
                    eventRoot(event1.root1) eventRootState(event1.root1) propensity(r0) dependentMass(Sd) \
                    discontinuity(pa.floor1) delayValue(pa.delay1) delayLag(pa.delay1)";
    let noise = each("noise", "po Vo So Si Sd [So] [Si] [Sd] r0");
    let expected = format!(
        "{} {both} {noise} particleNoise(r0) {internal} {}",
        each("initial", &both),
        each("transitionTime", "So Si Sd Sa")
    );
    assert_eq!(selections(model(ALL_CLASSES).layout().iter()), expected);
}

#[test]
fn entries_have_their_classes() {
    let layout = model(ALL_CLASSES).layout();
    for (selection, expected) in [
        ("initial(rateOf([Sd]))", "Sd true true rate dependent species"),
        ("Si", "Si false false value independent species"),
        ("Vf", "Vf false false value fixed compartment"),
        ("pe", "pe false false value event target parameter"),
        ("rateOf(time)", "time false false rate time model"),
        ("[So]", "So false true value ode species"),
        ("pz", "pz false false value algebraic parameter"),
        ("Va", "Va false false value assignment compartment"),
        ("initial(r0)", "r0 true false flux - reaction"),
        ("noise([Si])", "Si false true noise independent species"),
        ("propensity(r0)", "r0 false false propensity - reaction"),
        ("totalMass(Sd)", "Sd false false total mass - moiety"),
        ("delayLag(pa.delay1)", "pa.delay1 false false delay lag - delay"),
    ] {
        let entry = layout.iter().find(|entry| entry.selection == selection).unwrap();
        let LayoutEntry { id, initial, intensive, value_type, entity_type, .. } = entry;
        let class = entry.simulation_type.map_or("-".to_owned(), |class| class.to_string());
        assert_eq!(format!("{id} {initial} {intensive} {value_type} {class} {entity_type}"), expected);
    }
}

#[test]
fn an_entry_says_whether_it_can_be_selected() {
    let model = model(ALL_CLASSES);
    let layout = model.layout();
    assert!(layout.iter().all(|entry| model.has_selection(&entry.selection) == entry.unavailable.is_none()));
    assert_eq!(
        selections(layout.iter().filter(|entry| entry.unavailable.is_some())),
        "initial(rateOf(pa)) initial(particleFlux(r0)) rateOf(pa) particleFlux(r0)"
    );
}
