//! The noise of each channel in one step.
//!
//! Cutting an amount off at 0 would make mass and raise the mean. Instead a channel that comes near such a bound draws
//! from two values that fit, with the same mean and variance.

use std::ops::Range;

use super::Network;

/// A channel draws from the normal distribution if it has room for so many standard deviations on both sides.
const NORMAL_ROOM: f64 = 4.0;

/// Which states the channels move.
#[derive(Clone, Debug)]
pub struct Stoichiometry {
    /// By channel, its part of `moved`.
    pub moves: Vec<Range<usize>>,
    /// The state of each move.
    pub moved: Vec<usize>,
    /// By state, the amount of one particle, or 0 if it is no count.
    pub particle_sizes: Vec<f64>,
}

pub(super) struct Firings {
    pub stoichiometry: Stoichiometry,
    /// By state: the channels that move it, each with that move.
    pub movers: Vec<Vec<(usize, usize)>>,
    /// The propensities, and then the sizes of the moves.
    pub values: Vec<f64>,
    /// By channel, the share of its propensity that its reactants can supply, or nothing if that is 1 for all.
    pub throttles: Vec<f64>,
    /// By move, how much of its noise is left at the end of the step. It is 0 far from a bound.
    yields: Vec<f64>,
    /// By state: about what the step ends with, and the step times the rate of decay.
    pub stock: Vec<f64>,
    pub damping: Vec<f64>,
    /// By state, how far it would be below 0.
    pub debts: Vec<f64>,
}

impl Firings {
    pub fn new(stoichiometry: Stoichiometry) -> Self {
        let Stoichiometry { moves, moved, particle_sizes } = &stoichiometry;
        let mut movers = vec![Vec::new(); particle_sizes.len()];
        for (channel, moves) in moves.iter().enumerate() {
            moves.clone().for_each(|index| movers[moved[index]].push((channel, index)));
        }
        Self {
            movers,
            values: vec![0.0; moves.len() + moved.len()],
            throttles: Vec::with_capacity(moves.len()),
            yields: vec![0.0; moved.len()],
            stock: vec![0.0; particle_sizes.len()],
            debts: vec![0.0; particle_sizes.len()],
            damping: vec![0.0; particle_sizes.len()],
            stoichiometry,
        }
    }

    pub fn particle_sizes(&self) -> &[f64] {
        &self.stoichiometry.particle_sizes
    }

    /// The value that laws read in place of `value`.
    #[inline(always)]
    pub fn cut_off(&self, state: usize, value: f64) -> f64 {
        if value < 0.0 && self.particle_sizes()[state] > 0.0 { 0.0 } else { value }
    }

    /// Adds the noise of a step of `size`, divided by that, to `rates`. `middle` is the state at `time`.
    #[inline(always)]
    pub fn draw(
        &mut self,
        network: &mut impl Network,
        time: f64,
        size: f64,
        (middle, implicitness): (&[f64], &[f64]),
        rates: &mut [f64],
    ) {
        let Stoichiometry { moves, moved, .. } = &self.stoichiometry;
        network.channels(time, middle, &mut self.values);
        self.values
            .iter_mut()
            .zip(&self.throttles)
            .for_each(|(propensity, throttle)| *propensity *= throttle);
        let ((propensities, jumps), per_time) = (self.values.split_at(moves.len()), 1.0 / size);
        for (moves, &propensity) in moves.iter().zip(propensities).filter(|it| *it.1 > 0.0) {
            let (states, jumps, yields) =
                (&moved[moves.clone()], &jumps[moves.clone()], &mut self.yields[moves.clone()]);
            let (firings, deviation) = (propensity * size, (propensity * size).sqrt());
            let (mut fewer, mut more) = (f64::INFINITY, f64::INFINITY);
            for ((&state, &jump), left) in states.iter().zip(jumps).zip(&mut *yields) {
                let stock = self.stock[state].max(0.0);
                *left = 0.0;
                if stock < 2.0 * NORMAL_ROOM * deviation * jump.abs() {
                    // The step damps noise by the decay of the state, unless a faster channel only lends it out.
                    let damping = self.damping[state].min(firings * jump.abs() / middle[state]);
                    *left = jump / (1.0 + implicitness[state] * damping);
                    let room = if jump < 0.0 { &mut more } else { &mut fewer };
                    *room = room.min(stock / left.abs());
                }
            }
            let noise = if fewer.min(more) >= NORMAL_ROOM * deviation {
                deviation * network.normal()
            } else if fewer < more {
                bounded(deviation, fewer, more, network.uniform())
            } else {
                -bounded(deviation, more, fewer, network.uniform())
            };
            for ((&state, &jump), &left) in states.iter().zip(jumps).zip(&*yields) {
                rates[state] += jump * (noise * per_time);
                self.stock[state] += left * noise;
            }
        }
    }
}

/// One of two values between `-near` and `far`, with the mean 0 and as much of `deviation` as fits there.
#[inline(always)]
fn bounded(deviation: f64, near: f64, far: f64, uniform: f64) -> f64 {
    let below = near.min(deviation);
    let above = (deviation * (deviation / below)).min(far);
    if uniform * (below + above) < below { above } else { -below }
}
