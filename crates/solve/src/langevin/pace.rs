//! The limits on a step that the variance needs, whatever the mean does.
//!
//! The trapezoidal rule keeps the variance of a mode that is much faster than the step, and so cannot make it follow a
//! change. A step of about the mode's own time renews it. So the steps grow slowly after a restart, and shrink down to the
//! fastest time before each stop. Both cost only the logarithm of the stiffness.

/// A step is at most this share of the time since the restart plus the fastest time.
const RAMP: f64 = 0.1;
/// So many steps lie between two stops, unless that makes them shorter than a share of the fastest time. This
/// gives the states at the stops their correlation.
const STEPS_PER_STOP: f64 = 8.0;
const RESOLVED: f64 = 0.2;
/// Fast modes are renewed after so many full steps, even without a stop.
const STEPS_PER_RENEWAL: f64 = 16.0;
/// The share by which a scarce state may grow in a step.
const GROWTH: f64 = 0.1;
/// On the way down, a step is this share of the time that is left. It is less where full steps damp a scarce state,
/// whose variance must then be made anew.
const DESCENT: f64 = 0.5;
const DAMPED_DESCENT: f64 = 0.25;

/// The largest relative rates of the states, by the diagonal of the Jacobian.
#[derive(Clone, Copy, Default)]
pub(super) struct Extremes {
    pub decay: f64,
    pub scarce_decay: f64,
    pub scarce_growth: f64,
}

pub(super) struct Pace {
    /// The next stop, and its distance from the last.
    stop: f64,
    gap: f64,
    /// When the steps next come down to the fastest time.
    renewal: f64,
    /// The longest step over which the rates have been nearly linear.
    straight: f64,
    /// Whether the last step was cut short by the way down to a renewal.
    pub is_landing: bool,
}

impl Default for Pace {
    fn default() -> Self {
        Self { stop: 0.0, gap: 0.0, renewal: 0.0, straight: f64::INFINITY, is_landing: false }
    }
}

impl Pace {
    /// The size of the next step.
    pub fn next(&mut self, elapsed: f64, stop: f64, longest: f64, rates: Extremes) -> f64 {
        if stop != self.stop {
            (self.stop, self.gap) = (stop, stop - elapsed);
        }
        // A reversible pair relaxes with the sum of its two rates. A shorter time than the clock shows is of no use.
        let fastest = (0.5 / rates.decay.abs()).max(64.0 * f64::EPSILON * elapsed);
        let full = (RAMP * (elapsed + fastest))
            .min((self.gap / STEPS_PER_STOP).max(RESOLVED * fastest))
            .min(GROWTH / rates.scarce_growth.abs())
            .min(self.straight)
            .min(longest);
        if elapsed >= self.renewal - 0.5 * fastest {
            self.renewal = elapsed + STEPS_PER_RENEWAL * full;
        }
        let share = if rates.scarce_decay * full > 1.0 { DAMPED_DESCENT } else { DESCENT };
        let descent = share * (self.renewal.min(stop) - elapsed) + 0.25 * fastest;
        // Equal steps must not leave a sliver before the stop.
        let is_last = stop - elapsed <= full.min(descent) * (1.0 + 1e-9);
        self.is_landing = is_last || descent < full;
        if is_last { stop - elapsed } else { full.min(descent) }
    }

    /// Takes note that the curvature of the rates added `excess` times the tolerated amount to a step of `size`.
    pub fn heed_bend(&mut self, size: f64, excess: f64) {
        if excess > 1.0 {
            self.straight = size * if excess > 16.0 { 0.5 } else { 0.85 };
        } else if size > 0.25 * self.straight {
            self.straight *= 1.1;
        }
    }
}
