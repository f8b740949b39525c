//! The range, the ticks and the label of an axis, for values of any magnitude.

use kuva::render::render_utils::compute_tick_step;

use crate::Unit;

/// A smaller spread than this share of the values is rounding, and is drawn flat.
const FLAT: f64 = 1e-7;

/// Values further below the peak are under the integrator's tolerance, and would only stretch the axis.
const MOST_DECADES: f64 = 10.0;

const TICKS: usize = 5;
const ROOM_FOR_MARKS: f64 = 0.02;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scale {
    Linear,
    Logarithmic,
}

/// Maps values to coordinates of a moderate size, the only ones that the plotting library handles well.
#[derive(Clone, Copy)]
pub(crate) struct Axis {
    scale: Scale,
    /// A linear axis counts in this power of ten.
    exponent: i32,
    pub range: (f64, f64),
    pub tick_step: f64,
}

impl Axis {
    /// An axis that ends exactly at the first and the last time.
    pub fn of_time(times: impl Iterator<Item = f64>) -> Self {
        Self::linear(extent(times), 2 * TICKS)
    }

    /// An axis that ends at ticks around the values.
    pub fn of_values(values: impl Iterator<Item = f64>, scale: Scale) -> Self {
        if scale == Scale::Logarithmic {
            let (low, high) = extent(values.map(f64::log10));
            let high = high.floor() + 1.0;
            let low = low.floor().max(high - MOST_DECADES);
            return Self { scale, exponent: 0, range: (low, high), tick_step: 1.0 };
        }
        let mut axis = Self::linear(extent(values), TICKS);
        let (low, high) = (axis.range.0 / axis.tick_step, axis.range.1 / axis.tick_step);
        // A value that is past a tick by less than a pixel does not earn another one.
        axis.range = ((low + 1e-3).floor() * axis.tick_step, (high - 1e-3).ceil() * axis.tick_step);
        axis
    }

    /// An axis with room for marks at the least and the greatest value.
    pub fn of_marks(values: impl Iterator<Item = f64>, scale: Scale) -> Self {
        let mut axis = match scale {
            Scale::Linear => Self::linear(extent(values), TICKS),
            Scale::Logarithmic => {
                let (low, high) = extent(values.map(f64::log10));
                let range = (low.floor(), high.ceil().max(low.floor() + 1.0));
                Self { scale, exponent: 0, range, tick_step: ((range.1 - range.0) / MOST_DECADES).ceil() }
            }
        };
        let room = ROOM_FOR_MARKS * (axis.range.1 - axis.range.0);
        axis.range = (axis.range.0 - room, axis.range.1 + room);
        axis
    }

    /// The same axis, with the ends that are given.
    pub fn with_limits(self, limits: [Option<f64>; 2]) -> Self {
        let place = |value: f64| if self.scale == Scale::Linear { value } else { value.log10() };
        let [low, high] = limits.map(|limit| limit.map(place).filter(|it| it.is_finite()));
        let unit = 10f64.powi(self.exponent);
        let range = (low.unwrap_or(self.range.0 * unit), high.unwrap_or(self.range.1 * unit));
        match self.scale {
            _ if low.or(high).is_none() || range.0 >= range.1 => self,
            Scale::Linear => Self::linear(range, TICKS),
            Scale::Logarithmic => {
                Self { range, tick_step: ((range.1 - range.0) / MOST_DECADES).ceil(), ..self }
            }
        }
    }

    fn linear((low, high): (f64, f64), ticks: usize) -> Self {
        let size = low.abs().max(high.abs());
        let is_moderate = !size.is_normal() || (1e-2..1e5).contains(&size);
        let exponent = if is_moderate { 0 } else { 3 * (size.log10() / 3.0).floor() as i32 };
        let [mut low, mut high, size] = [low, high, size].map(|value| value / 10f64.powi(exponent));
        if !size.is_normal() {
            (low, high) = (-1.0, 1.0);
        } else if high - low <= FLAT * size {
            (low, high) = (low - 0.1 * size, high + 0.1 * size);
        }
        Self {
            scale: Scale::Linear,
            exponent,
            range: (low, high),
            tick_step: compute_tick_step(low, high, ticks),
        }
    }

    /// Where a value is drawn; `None` if it has no place on the axis.
    pub fn coordinate(&self, value: f64) -> Option<f64> {
        match self.scale {
            Scale::Linear => Some(value / 10f64.powi(self.exponent)),
            Scale::Logarithmic => Some(value.log10()).filter(|decade| *decade >= self.range.0),
        }
        .filter(|coordinate| coordinate.is_finite())
    }

    /// `name (unit)`, with the power of ten that the ticks leave out.
    pub fn label(&self, name: &str, unit: Option<&Unit>) -> String {
        let factor = (self.exponent != 0).then(|| format!("1e{}", self.exponent));
        let parts: Vec<String> = factor.into_iter().chain(unit.map(Unit::to_string)).collect();
        if parts.is_empty() { name.to_owned() } else { format!("{name} ({})", parts.join(" ")) }
    }

    pub fn tick_text(&self, coordinate: f64) -> String {
        match (self.scale, coordinate.round() as i32) {
            (Scale::Linear, _) => {
                let is_whole = |value: f64| (value - value.round()).abs() < 1e-6 && value > 0.5;
                let decimals = (0..15).find(|&decimals| is_whole(self.tick_step * 10f64.powi(decimals)));
                let is_zero = coordinate.abs() < 1e-6 * self.tick_step;
                format!("{:.*}", decimals.unwrap_or(0) as usize, if is_zero { 0.0 } else { coordinate })
            }
            (Scale::Logarithmic, decade @ -3..=4) => 10f64.powi(decade).to_string(),
            (Scale::Logarithmic, decade) => format!("1e{decade}"),
        }
    }
}

/// The least and the greatest of the finite values; 0 if there are none.
pub(crate) fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let finite = values.filter(|value| value.is_finite()).map(|value| (value, value));
    finite.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn linear(values: &[f64]) -> Axis {
        Axis::of_values(values.iter().copied(), Scale::Linear)
    }

    #[test]
    fn tiny_values_move_their_power_of_ten_into_the_label() {
        let axis = linear(&[-1e-35, 4.7e-20]);
        assert_eq!(axis.range, (0.0, 50.0));
        assert_eq!(axis.label("S", Some(&"mol".parse().unwrap())), "S (1e-21 mol)");
    }

    #[test]
    fn every_range_is_finite_and_wide_enough_to_draw() {
        let cases: [&[f64]; 6] = [
            &[],
            &[0.0],
            &[f64::NAN],
            &[100.0, 100.0 + 1e-12],
            &[5e-324],
            &[f64::MIN, f64::MAX, f64::INFINITY],
        ];
        for values in cases {
            let (low, high) = linear(values).range;
            assert!((1.0..1e4).contains(&(high - low)), "{values:?}: {low} to {high}");
        }
    }

    #[test]
    fn a_logarithmic_axis_leaves_out_what_is_not_positive() {
        let axis = Axis::of_values([0.0, -1.0, 0.02, 30.0].into_iter(), Scale::Logarithmic);
        assert_eq!(axis.range, (-2.0, 2.0));
        assert_eq!([0.0, -1.0, 10.0].map(|value| axis.coordinate(value)), [None, None, Some(1.0)]);
    }
}
