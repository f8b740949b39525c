//! Unit definitions, and the units that each level gives by default.

use kinetra_units::Unit;
use rustc_hash::FxHashMap;

use crate::element::Element;
use crate::mathml::AVOGADRO;

const KINDS: [&str; 35] = [
    "ampere",
    "becquerel",
    "candela",
    "celsius",
    "coulomb",
    "dimensionless",
    "farad",
    "gram",
    "gray",
    "henry",
    "hertz",
    "item",
    "joule",
    "katal",
    "kelvin",
    "kilogram",
    "liter",
    "litre",
    "lumen",
    "lux",
    "meter",
    "metre",
    "mole",
    "newton",
    "ohm",
    "pascal",
    "radian",
    "second",
    "siemens",
    "sievert",
    "steradian",
    "tesla",
    "volt",
    "watt",
    "weber",
];

/// The units of one model. A faulty one is undeclared, with a warning if the model uses it.
pub(crate) struct Units<'a> {
    model: Element<'a>,
    pub definitions: FxHashMap<&'a str, Element<'a>>,
    resolved: FxHashMap<&'a str, Option<Unit>>,
    pub warnings: Vec<String>,
}

impl<'a> Units<'a> {
    pub fn of(model: Element<'a>) -> Units<'a> {
        let lists = model.children().filter(|child| child.name() == "listOfUnitDefinitions");
        let definitions = lists
            .flat_map(Element::children)
            .filter_map(|definition| Some((definition.attribute(model.id_attribute())?, definition)))
            .collect();
        Units { model, definitions, resolved: FxHashMap::default(), warnings: Vec::new() }
    }

    /// The unit that an attribute names, or else the model's unit for the quantity `default`.
    pub fn get(&mut self, id: Option<&'a str>, default: Option<&'static str>) -> Option<Unit> {
        let id = id.or_else(|| self.default_id(default?))?;
        if let Some(unit) = self.resolved.get(id) {
            return unit.clone();
        }
        let unit = match self.definitions.get(id) {
            Some(&definition) => define(definition),
            None => self.built_in(id).or_else(|| kind(id)).ok_or_else(|| "is not defined".to_owned()),
        };
        let unit = unit
            .inspect_err(|fault| {
                self.warnings.push(format!("the unit `{id}` {fault}, so it counts as undeclared"))
            })
            .ok();
        self.resolved.insert(id, unit.clone());
        unit
    }

    fn default_id(&self, quantity: &'static str) -> Option<&'a str> {
        if self.model.level() < 3 {
            return Some(if quantity == "extent" { "substance" } else { quantity });
        }
        self.model.attribute(match quantity {
            "substance" => "substanceUnits",
            "extent" => "extentUnits",
            "time" => "timeUnits",
            "volume" => "volumeUnits",
            "area" => "areaUnits",
            _ => "lengthUnits",
        })
    }

    fn built_in(&self, id: &str) -> Option<Unit> {
        let label = match id {
            _ if self.model.level() == 3 => return None,
            "substance" => "mol",
            "time" => "s",
            "volume" => "l",
            "area" => "m^2",
            "length" => "m",
            _ => return None,
        };
        Unit::parse(label).ok()
    }
}

fn kind(name: &str) -> Option<Unit> {
    match name {
        "avogadro" => Some(Unit::dimensionless().scaled(AVOGADRO)),
        "Celsius" => kind("celsius"),
        _ => KINDS.contains(&name).then(|| Unit::parse(name).ok())?,
    }
}

/// The product of `(multiplier * 10^scale * kind)^exponent`, or what is wrong with it.
fn define(definition: Element) -> Result<Unit, String> {
    let lists = definition.children().filter(|child| child.name() == "listOfUnits");
    let mut product: Option<Unit> = None;
    for part in lists.flat_map(Element::children).filter(|part| part.name() == "unit") {
        let number = |name: &str, default: f64| match part.number(name) {
            Ok(value) if value.is_none_or(f64::is_finite) => Ok(value.unwrap_or(default)),
            _ => Err(format!("has an invalid {name} ({})", part.position())),
        };
        let name = part.attribute("kind").unwrap_or_default();
        let base =
            kind(name).ok_or_else(|| format!("has the unknown kind `{name}` ({})", part.position()))?;
        let multiplier = number("multiplier", 1.0)?;
        if multiplier <= 0.0 {
            return Err(format!("has the multiplier {multiplier} ({})", part.position()));
        }
        if number("offset", 0.0)? != 0.0 {
            return Err(format!("has an offset ({})", part.position()));
        }
        let power =
            base.scaled(multiplier * 10f64.powf(number("scale", 0.0)?)).powf(number("exponent", 1.0)?);
        product = Some(product.map_or_else(|| power.clone(), |product| &product * &power));
    }
    // Odd factors of the parts may cancel to something with a name.
    let unit = product.ok_or("has no parts")?.scaled(1.0);
    // SBML can only spell this one by a factor, of which files give five to nine digits.
    let is_same = |mercury: &Unit| unit.convert(1.0, mercury).is_ok_and(|ratio| (ratio - 1.0).abs() < 1e-5);
    let unit = Unit::parse("mmHg").ok().filter(is_same).unwrap_or(unit);
    match Unit::parse(&unit.to_string()) {
        Ok(_) => Ok(unit),
        Err(_) => Err(format!("has a size that is out of range ({})", definition.position())),
    }
}
