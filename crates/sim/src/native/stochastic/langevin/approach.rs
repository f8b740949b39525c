//! Shortens the steps as a switch nears its threshold, since it is only looked at where a step ends.

use kinetra_model::SwitchKind;

use crate::native::stochastic::path::Path;

/// A step may go this share of the way to a threshold, at the pace of the last step.
const SHARE_OF_DISTANCE: f64 = 0.4;
/// It is at most so many times as long as the last was allowed to be, which may have stood still by chance.
const LARGEST_GROWTH: f64 = 2.0;

#[derive(Default)]
pub(super) struct Approach {
    /// The function of each switch before the last step.
    before: Vec<f64>,
    pub longest_step: f64,
}

impl Approach {
    pub fn restart(&mut self, path: &Path, longest_step: f64) {
        self.before.clear();
        self.before.extend_from_slice(path.functions());
        self.longest_step = longest_step;
    }

    /// Takes note of the functions of the `watched` switches after a step of `size`.
    pub fn follow(&mut self, path: &Path, watched: &[usize], size: f64) {
        self.longest_step *= LARGEST_GROWTH;
        for &switch in watched {
            let value = path.functions()[switch];
            let distance = match path.lane.run.code.equations.switches[switch].kind {
                SwitchKind::Sign => value.abs(),
                _ => (value - value.round()).abs(),
            };
            let moved = (value - std::mem::replace(&mut self.before[switch], value)).abs();
            self.longest_step = self.longest_step.min(SHARE_OF_DISTANCE * size * distance / moved);
        }
    }
}
