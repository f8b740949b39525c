//! How a switch passes a threshold: it arrives, which is the instant of equality, and then it departs to the
//! side that its slope points to. If the rates there push it back, it slides.

use kinetra_model::{Slide, SwitchKind};

use super::run::Run;
use crate::error::Result;

impl Run<'_> {
    /// Of the function of each switch. In a stochastic run the counts hold still.
    fn switch_slopes(&mut self) -> &[f64] {
        match self.network() {
            Some(network) => self.constants(&network.slopes),
            None => self.probe(|probes| &probes.slopes),
        }
    }

    pub fn arrive_at_thresholds(&mut self) -> Result<()> {
        self.cross_scheduled();
        let crossing: Vec<usize> =
            (0..self.latches.len()).filter(|&switch| self.latches[switch].crossing != 0.0).collect();
        if crossing.is_empty() {
            return Ok(());
        }
        let slopes = self.switch_slopes().to_vec();
        for switch in crossing {
            let (mode, direction) = (*self.mode(switch), self.latches[switch].crossing);
            let was_sliding = self.end_slide(switch);
            let on_threshold = match self.code.equations.switches[switch].kind {
                SwitchKind::Sign => 0.0,
                _ if was_sliding || direction < 0.0 => mode,
                _ => mode + 1.0,
            };
            let latch = &mut self.latches[switch];
            let came_from_threshold = was_sliding || (latch.is_on_threshold && on_threshold == mode);
            (latch.is_on_threshold, latch.arrival_slope) =
                (true, (!came_from_threshold).then_some(slopes[switch]));
            self.follow_arrival(switch, came_from_threshold);
            if mode.is_nan() {
                self.forget_mode(switch);
            } else {
                self.set_mode(switch, on_threshold);
            }
        }
        self.settle()
    }

    /// Says whether any switch did.
    pub fn depart_from_thresholds(&mut self) -> Result<bool> {
        let waiting: Vec<usize> = (0..self.latches.len())
            .filter(|&it| self.latches[it].is_on_threshold && !self.is_sliding(it))
            .collect();
        if waiting.is_empty() {
            return Ok(false);
        }
        let slopes = self.switch_slopes().to_vec();
        let mut departures = Vec::new();
        for &switch in &waiting {
            let (threshold, direction) = (*self.mode(switch), self.direction(switch, slopes[switch]));
            if direction != 0.0 {
                self.latches[switch].is_on_threshold = false;
                let stays = direction > 0.0 && self.code.equations.switches[switch].kind != SwitchKind::Sign;
                if !stays {
                    self.follow_departure(switch, direction);
                    self.set_mode(switch, threshold + direction);
                    departures.push((switch, threshold, direction));
                }
            }
        }
        if departures.is_empty() {
            return self.check_independence(&waiting).map(|()| false);
        }
        self.settle()?;
        if self.network().is_none() {
            self.slide_where_pushed_back(&departures, &slopes)?;
        }
        self.check_independence(&waiting).map(|()| true)
    }

    /// The side to which `switch` leaves its threshold, or 0 if that takes a step to tell.
    fn direction(&mut self, switch: usize, slope: f64) -> f64 {
        let latch = &mut self.latches[switch];
        let crossing = std::mem::take(&mut latch.crossing);
        // The slope of a stiff state is mostly error, so it only overrules the crossing if the instant changed it.
        let is_unchanged = latch.arrival_slope.is_none_or(|before| before == slope);
        match slope {
            _ if slope.is_nan()
                || (crossing == 0.0 && latch.is_dithering())
                || (crossing != 0.0 && is_unchanged) =>
            {
                crossing
            }
            0.0 => 0.0,
            _ => slope.signum(),
        }
    }

    fn slide_where_pushed_back(
        &mut self,
        departures: &[(usize, f64, f64)],
        slopes_before: &[f64],
    ) -> Result<()> {
        let mut slopes = self.switch_slopes().to_vec();
        for &(switch, threshold, direction) in departures {
            let is_pushed_back = slopes[switch] * direction < 0.0 && slopes[switch] != slopes_before[switch];
            if !is_pushed_back || *self.mode(switch) != threshold + direction {
                continue;
            }
            // What turned the slope may be another switch that left at the same instant.
            self.set_mode(switch, threshold);
            let on_threshold = self.switch_slopes()[switch];
            let slide = Slide { switch, lower_mode: threshold.min(threshold + direction) as i64 };
            match self.code.sliding(slide).filter(|_| on_threshold != slopes[switch]) {
                Some(code) => (self.code, self.latches[switch].is_on_threshold) = (code, true),
                None => _ = self.set_mode(switch, threshold + direction),
            }
            slopes = self.switch_slopes().to_vec();
        }
        self.look_back();
        self.solve_algebraic_states().map(|_| ())
    }

    /// A step that cannot be taken may be held up by a branch that is undefined past its threshold. This
    /// crosses the switches that are within rounding of one, and says whether there were any.
    pub fn cross_imminent(&mut self, within: f64) -> bool {
        let (values, slopes) =
            (self.probe(|probes| &probes.functions).to_vec(), self.switch_slopes().to_vec());
        let mut has_crossed = false;
        for (switch, (value, slope)) in values.into_iter().zip(slopes).enumerate() {
            if slope.is_finite() && self.cell(switch, value).excludes(value + within * slope) {
                self.cross(switch, slope.signum());
                has_crossed = true;
            }
        }
        has_crossed
    }
}
