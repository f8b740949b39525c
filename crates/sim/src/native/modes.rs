//! The modes of the switches, and the cells in which their functions must stay.
//!
//! A mode that was reached by a crossing is trusted over the sign of its function, which rounding may leave
//! on the old side. Only a jump in the function makes the mode follow its value again.

use std::sync::Arc;

use kinetra_kernel::Program;
use kinetra_model::SwitchKind;
use kinetra_solve::Cell;

use super::code::Code;
use super::run::{Run, SLACK};
use super::stochastic::Network;
use crate::engine::Engine;
use crate::error::Result;

/// A switch that crosses this often in a row without leaving its noise gets that noise as hysteresis.
const MAX_DITHERS: u32 = 12;

/// What a run remembers of one switch besides its mode.
#[derive(Clone, Copy, Default)]
pub(super) struct Latch {
    /// The bits of the value that the mode was found or confirmed for.
    noted: Option<u64>,
    /// Whether the function is on a threshold and has yet to leave it.
    pub is_on_threshold: bool,
    /// The direction in which the function was found to leave its cell: -1 or 1, else 0.
    pub crossing: f64,
    /// When it last did.
    pub last_crossed: Option<f64>,
    /// The slope of the function when it reached the threshold, unless it came from there.
    pub arrival_slope: Option<f64>,
    /// The range of the function since it last crossed.
    pub excursion: f64,
    dithers: u32,
}

impl Latch {
    pub fn is_dithering(&self) -> bool {
        self.dithers >= MAX_DITHERS
    }

    /// Whether even hysteresis has not let it get away.
    pub fn is_caught(&self) -> bool {
        self.dithers >= 100 * MAX_DITHERS
    }
}

/// The program for the functions of the switches of a run, which has a `network` if it is stochastic.
fn functions_of<'a>(network: Option<&'a Network>, code: &'a Code) -> &'a Arc<Program> {
    network.map_or_else(|| code.probes.functions.program(code), |network| &network.functions)
}

impl Run<'_> {
    pub fn mode(&mut self, switch: usize) -> &mut f64 {
        &mut self.slots[self.layout.modes.start + switch]
    }

    /// Gives each switch whose function has jumped the mode of its value, and says whether any mode changed.
    pub fn relatch(&mut self) -> bool {
        if self.latches.is_empty() {
            return false;
        }
        let functions =
            self.evaluator.run(functions_of(self.network(), &self.code), [&self.slots, &[], &[]]).to_vec();
        let (of_switches, margins) = functions.split_at(self.latches.len());
        let mut has_changed = false;
        for (switch, &value) in of_switches.iter().enumerate() {
            if self.latches[switch].noted.replace(value.to_bits()) == Some(value.to_bits()) {
                continue;
            }
            let (mode, is_on_threshold) = match self.code.equations.switches[switch].kind {
                SwitchKind::Sign if value == 0.0 => (0.0, true),
                SwitchKind::Sign => (value.signum(), false),
                SwitchKind::Floor => (value.floor(), value == value.floor()),
                SwitchKind::Epoch => {
                    self.history.as_ref().map_or((0.0, false), |history| history.epoch_at(value))
                }
            };
            (self.latches[switch].is_on_threshold, self.latches[switch].crossing) = (is_on_threshold, 0.0);
            has_changed |= self.set_mode(switch, mode) | self.end_slide(switch);
        }
        let slides = self.code.slides.clone();
        let pushed_off =
            slides.iter().zip(margins.chunks(2)).filter(|(_, margins)| margins.iter().any(|&it| it < 0.0));
        pushed_off.fold(has_changed, |has_changed, (slide, _)| self.end_slide(slide.switch) | has_changed)
    }

    /// Says whether that is a change.
    pub fn set_mode(&mut self, switch: usize, mode: f64) -> bool {
        let old = std::mem::replace(self.mode(switch), mode);
        let has_changed = old != mode && !(old.is_nan() && mode.is_nan());
        if has_changed {
            self.note_turn(switch);
        }
        if let Some(history) = self.history.as_mut().filter(|_| has_changed) {
            match self.code.equations.switches[switch].kind {
                SwitchKind::Epoch => history.note_echo(old.min(mode) as usize),
                _ => history.note_jump(0),
            }
        }
        has_changed
    }

    /// Makes the mode of `switch` follow its value at the next chance.
    pub fn forget_mode(&mut self, switch: usize) {
        self.latches[switch].noted = None;
    }

    /// For a history that starts anew.
    pub fn forget_epochs(&mut self) {
        for &switch in &self.compiled.code.equations.epochs {
            *self.mode(switch) = 0.0;
            self.forget_mode(switch);
        }
    }

    /// An event that sets a state to the very threshold that it has just left, as in `x < 0: x = 0`, moves no
    /// function and yet resets its trigger. Hysteresis lets some time pass before the next round.
    pub fn hold_on_thresholds(&mut self, is_set: impl Fn(usize) -> bool) {
        let equations = &self.compiled.code.equations;
        for (switch, latch) in equations.switches.iter().zip(&mut self.latches) {
            let has_just_left = latch.noted.map(f64::from_bits) == Some(0.0) && !latch.is_on_threshold;
            let is_set_state = |slot| self.layout.states.contains(&slot) && is_set(slot);
            if has_just_left && equations.graph.inputs(&[switch.function]).into_iter().any(is_set_state) {
                (latch.noted, latch.dithers) = (None, latch.dithers.max(MAX_DITHERS));
            }
        }
    }

    /// Takes the time and the states in the slots as reached by integration, with the modes still valid.
    pub fn confirm_modes(&mut self) -> Result<()> {
        self.look_back();
        self.solve_algebraic_states()?;
        if self.latches.is_empty() {
            return Ok(());
        }
        let functions = self.evaluator.run(functions_of(self.network(), &self.code), [&self.slots, &[], &[]]);
        for ((latch, value), switch) in
            self.latches.iter_mut().zip(functions).zip(&self.code.equations.switches)
        {
            let has_moved = latch.noted.replace(value.to_bits()) != Some(value.to_bits());
            latch.is_on_threshold &= switch.kind == SwitchKind::Sign || !has_moved;
            latch.crossing = 0.0;
        }
        Ok(())
    }

    /// Notes that the function of `switch` leaves its cell now.
    pub fn cross(&mut self, switch: usize, direction: f64) {
        let now = self.time();
        (self.latches[switch].crossing, self.latches[switch].last_crossed) = (direction, Some(now));
    }

    /// Counts a crossing of `switch` that may be noise.
    pub fn count_dither(&mut self, switch: usize) {
        let noise = self.probe(|probes| &probes.slacks)[switch] / SLACK;
        let latch = &mut self.latches[switch];
        latch.dithers = if std::mem::take(&mut latch.excursion) < 1.5 * noise {
            latch.dithers.saturating_add(1)
        } else {
            0
        };
    }

    /// The values for which the mode of `switch` holds, with the lower threshold and without the upper.
    pub fn thresholds(&self, switch: usize) -> Cell {
        let mode = self.slots[self.layout.modes.start + switch];
        match self.code.equations.switches[switch].kind {
            _ if mode.is_nan() => Cell::NOTHING,
            SwitchKind::Sign if mode > 0.0 => Cell { lower: 0.0, ..Cell::EVERYTHING },
            SwitchKind::Sign if mode < 0.0 => Cell { upper: 0.0, ..Cell::EVERYTHING },
            SwitchKind::Sign => Cell { lower: 0.0, upper: 0.0 },
            SwitchKind::Floor => Cell { lower: mode, upper: mode + 1.0 },
            SwitchKind::Epoch => {
                self.history.as_ref().map_or(Cell::EVERYTHING, |history| history.span(mode as usize))
            }
        }
    }

    /// The cell of a switch whose function is `value` now.
    pub fn cell(&mut self, switch: usize, value: f64) -> Cell {
        let Cell { lower, upper } = self.thresholds(switch);
        let exact = match self.code.equations.switches[switch].kind {
            _ if self.is_sliding(switch) => return Cell::EVERYTHING,
            SwitchKind::Sign if lower == upper => Cell { lower: value, upper: value },
            SwitchKind::Sign if lower == 0.0 => Cell { lower: lower.next_up(), upper },
            _ => Cell { lower, upper: if upper.is_finite() { upper.next_down() } else { upper } },
        };
        let is_dithering = self.latches[switch].is_dithering();
        let noise = if is_dithering { self.probe(|probes| &probes.slacks)[switch] / SLACK } else { 0.0 };
        Cell { lower: exact.lower.min(value) - noise, upper: exact.upper.max(value) + noise }
    }

    pub fn is_sliding(&self, switch: usize) -> bool {
        self.code.slides.iter().any(|slide| slide.switch == switch)
    }

    /// Says whether `switch` was sliding.
    pub fn end_slide(&mut self, switch: usize) -> bool {
        if !self.is_sliding(switch) {
            return false;
        }
        let others = self.code.slides.iter().filter(|slide| slide.switch != switch);
        self.code =
            others.fold(self.compiled.code.clone(), |code, &slide| code.sliding(slide).unwrap_or(code));
        true
    }
}
