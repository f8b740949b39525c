//! Reads units as people and pint write them.

use std::str::FromStr;

use crate::UnitError;
use crate::scale::Scale;
use crate::unit::{Term, Unit};

/// Also bounds the depth of parentheses.
const MAX_LENGTH: usize = 500;
/// Of all factors of a unit together, so that no product or ratio of two units overflows.
const MAX_DECADES: f64 = 150.0;
const SUPERSCRIPTS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

impl Unit {
    /// Reads a unit such as `mg/hr`, `milligram / hour`, `µM`, `m^2`, `mg·kg⁻¹` or `2.5 * mol`.
    pub fn parse(text: &str) -> Result<Unit, UnitError> {
        if text.len() > MAX_LENGTH {
            return Err(UnitError(format!("a unit can have at most {MAX_LENGTH} characters")));
        }
        Parser { rest: &in_plain_notation(text) }
            .whole()
            .map_err(|cause| UnitError(format!("cannot read the unit `{text}`: {cause}")))
    }
}

impl FromStr for Unit {
    type Err = UnitError;

    fn from_str(text: &str) -> Result<Unit, UnitError> {
        Unit::parse(text)
    }
}

/// Leaves `*`, `/` and `^` as the only operators.
fn in_plain_notation(text: &str) -> String {
    let mut plain = String::new();
    let mut in_superscript = false;
    for c in text.replace("**", "^").replace(" per ", "/").chars() {
        let digit = SUPERSCRIPTS.iter().zip('0'..='9').find(|pair| *pair.0 == c).map(|pair| pair.1);
        let lowered = digit.or((c == '⁻').then_some('-'));
        if lowered.is_some() && !in_superscript {
            plain.push('^');
        }
        in_superscript = lowered.is_some();
        plain.push(lowered.unwrap_or(if "·⋅×".contains(c) { '*' } else { c }));
    }
    plain
}

fn is_name_character(c: char) -> bool {
    c.is_alphabetic() || "_%°".contains(c)
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn whole(&mut self) -> Result<Unit, String> {
        if self.peek().is_none() {
            return Ok(Unit::dimensionless());
        }
        let unit = self.product()?;
        if self.peek().is_some() {
            return Err(self.expected("`*` or `/`"));
        }
        let decades = |scale: Scale| scale.value().log10().abs();
        let terms = unit.terms.iter().map(|term| decades(term.base_scale()).max(1.0) * term.exponent.abs());
        let is_sound =
            decades(unit.coefficient) + terms.sum::<f64>() <= MAX_DECADES && unit.factor().is_normal();
        if is_sound { Ok(unit) } else { Err("its size is zero or out of range".to_owned()) }
    }

    fn product(&mut self) -> Result<Unit, String> {
        // "/min" is short for "1/min".
        let mut unit = if self.peek() == Some('/') { Unit::dimensionless() } else { self.power()? };
        let mut after_division = false;
        loop {
            if self.eat('/') {
                let is_number = self.peek().is_some_and(|c| c.is_ascii_digit());
                unit = &unit / &self.power()?;
                if is_number && self.peek().is_some_and(is_name_character) {
                    unit = &unit / &self.power()?; // As in "mg/100 ml".
                }
                after_division = true;
            } else if self.eat('*') {
                unit = &unit * &self.power()?;
                after_division = false;
            } else if !self.peek().is_some_and(|c| c == '(' || is_name_character(c)) {
                return Ok(unit);
            } else if after_division {
                return Err(format!("`{}` may multiply or divide; put `*` or `/` before it", self.rest));
            } else {
                unit = &unit * &self.power()?;
            }
        }
    }

    fn power(&mut self) -> Result<Unit, String> {
        let base = self.atom()?;
        Ok(if self.eat('^') { base.powf(self.exponent()?) } else { base })
    }

    fn exponent(&mut self) -> Result<f64, String> {
        if self.eat('(') {
            let exponent = self.exponent()? / if self.eat('/') { self.number()? } else { 1.0 };
            self.close()?;
            return if exponent.is_finite() { Ok(exponent) } else { Err("an exponent divides by 0".into()) };
        }
        Ok(if self.eat('-') { -self.number()? } else { self.number()? })
    }

    fn atom(&mut self) -> Result<Unit, String> {
        if self.eat('(') {
            let unit = self.product()?;
            return self.close().map(|()| unit);
        }
        if self.peek().is_some_and(|c| c.is_ascii_digit() || c == '.') {
            return Ok(Unit::product(Scale::recognize(self.number()?), []));
        }
        let name = &self.rest[..self.rest.find(|c| !is_name_character(c)).unwrap_or(self.rest.len())];
        if name.is_empty() {
            return Err(self.expected("the name of a unit"));
        }
        self.rest = &self.rest[name.len()..];
        if name == "dimensionless" {
            return Ok(Unit::dimensionless());
        }
        // As in "m2" and "s-1".
        let has_exponent = self.rest.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
        let exponent = if has_exponent { self.exponent()? } else { 1.0 };
        let term = Term::look_up(name, exponent).ok_or_else(|| unknown(name))?;
        Ok(Unit::product(Scale::ONE, [term]))
    }

    fn number(&mut self) -> Result<f64, String> {
        self.peek();
        let run = self.rest.find(|c| !matches!(c, '0'..='9' | '.' | 'e' | 'E' | '+' | '-'));
        let longest = (1..=run.unwrap_or(self.rest.len()))
            .rev()
            .find_map(|end| Some((self.rest[..end].parse::<f64>().ok()?, end)));
        let (value, end) =
            longest.filter(|number| number.0.is_finite()).ok_or_else(|| self.expected("a number"))?;
        self.rest = &self.rest[end..];
        Ok(value)
    }

    fn close(&mut self) -> Result<(), String> {
        if self.eat(')') { Ok(()) } else { Err(self.expected("`)`")) }
    }

    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        self.rest.chars().next()
    }

    fn eat(&mut self, c: char) -> bool {
        let found = self.peek() == Some(c);
        if found {
            self.rest = &self.rest[c.len_utf8()..];
        }
        found
    }

    fn expected(&self, what: &str) -> String {
        match self.rest {
            "" => format!("{what} is missing at the end"),
            rest => format!("expected {what} before `{rest}`"),
        }
    }
}

fn unknown(name: &str) -> String {
    let lowercase = name.to_lowercase();
    match Term::look_up(&lowercase, 1.0) {
        Some(_) => format!("`{name}` is not a known unit; did you mean `{lowercase}`?"),
        None => format!("`{name}` is not a known unit; use names such as mg, mmol, ml, uM, min, hr or day"),
    }
}
