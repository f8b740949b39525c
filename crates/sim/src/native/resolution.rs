//! Whether a run ever rises clear of its absolute tolerances, as a nanomole given to a model in moles does not.

/// Errors add up to about ten tolerances, so a state below this many has fewer than two digits.
const TWO_DIGITS: f64 = 1e3;

/// The best that the states have been at the start of a segment.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Resolution {
    /// All were 0.
    #[default]
    Empty,
    Unresolved,
    Resolved,
}

impl Resolution {
    pub fn note(&mut self, states: &[f64], tolerances: &[f64]) {
        if *self == Self::Resolved {
            return;
        }
        if states.iter().zip(tolerances).any(|(state, tolerance)| state.abs() >= TWO_DIGITS * tolerance) {
            *self = Self::Resolved;
        } else if states.iter().any(|&state| state != 0.0) {
            *self = Self::Unresolved;
        }
    }

    /// The end can only acquit a run: one that starts empty may have had a peak, and decayed.
    pub fn warning(mut self, final_states: &[f64], tolerances: &[f64]) -> Option<String> {
        let was_unresolved = self == Self::Unresolved;
        self.note(final_states, tolerances);
        (was_unresolved && self == Self::Unresolved).then(|| {
            format!(
                "at the start, after each jump and at the end, all states are below {TWO_DIGITS} times their \
                 absolute tolerance, so the result may have few correct digits; lower `absolute_tolerance`"
            )
        })
    }
}
