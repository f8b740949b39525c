//! Channels that would take more than there is. Their firings are withheld or taken back, which keeps every total.

use super::Network;
use super::firings::{Firings, Stoichiometry};

/// Less than this share of a particle is rounding.
const DUST: f64 = 1e-9;
/// The rounds in which the channels that consumed a state repay it. As many follow for the last resort.
const ROUNDS: usize = 12;

impl Firings {
    /// Slows the channels that would exhaust a state in a step of `size` because they go on without it, and takes
    /// what they lose from `rates`.
    #[inline(always)]
    pub fn throttle(
        &mut self,
        network: &mut impl Network,
        time: f64,
        size: f64,
        amounts: &[f64],
        rates: &mut [f64],
    ) {
        self.throttles.clear();
        for (state, &amount) in amounts.iter().enumerate() {
            let (particle, left) = (
                self.particle_sizes()[state],
                amount * (1.0 + self.damping[state].max(0.0)) + size * rates[state],
            );
            if particle > 0.0 && left < -DUST * particle {
                if self.throttles.is_empty() {
                    network.channels(time, amounts, &mut self.values);
                    self.throttles.resize(self.stoichiometry.moves.len(), 1.0);
                }
                self.withhold(state, -left / size, rates);
            }
        }
    }

    #[inline(never)]
    fn withhold(&mut self, state: usize, lack: f64, rates: &mut [f64]) {
        let Stoichiometry { moves, moved, .. } = &self.stoichiometry;
        let (propensities, jumps) = self.values.split_at_mut(moves.len());
        let consumers = self.movers[state].iter().filter(|mover| jumps[mover.1] < 0.0);
        let demand: f64 =
            consumers.clone().map(|&(channel, index)| -jumps[index] * propensities[channel]).sum();
        let share = (lack / demand.abs()).min(1.0);
        for &(channel, _) in consumers {
            let withheld = share * propensities[channel];
            moves[channel].clone().for_each(|index| rates[moved[index]] -= withheld * jumps[index]);
            propensities[channel] -= withheld;
            self.throttles[channel] *= 1.0 - share;
        }
    }

    /// Takes firings back so that no count is negative. What that cannot cover is owed by the state's later gains.
    #[inline(always)]
    pub fn repay_deficits(&mut self, amounts: &mut [f64]) {
        amounts.iter_mut().zip(&mut self.debts).for_each(|(amount, debt)| *amount -= std::mem::take(debt));
        for round in 0..2 * ROUNDS {
            let mut is_settled = true;
            for (state, &particle) in self.particle_sizes().iter().enumerate() {
                if particle > 0.0 && amounts[state] < -DUST * particle {
                    is_settled = false;
                    self.repay(state, amounts, round >= ROUNDS);
                }
            }
            if is_settled {
                break;
            }
        }
        for ((amount, debt), particle) in
            amounts.iter_mut().zip(&mut self.debts).zip(&self.stoichiometry.particle_sizes)
        {
            if *particle > 0.0 && *amount < DUST * particle {
                *debt = if *amount < -DUST * particle { -*amount } else { 0.0 };
                *amount = 0.0;
            }
        }
    }

    /// The channels that consumed `state` share its deficit by their propensities, as far as their products last.
    /// If none has any, they pass it on. As a last resort, any channel that moves the state will do.
    #[inline(never)]
    fn repay(&self, state: usize, amounts: &mut [f64], is_last_resort: bool) {
        let Stoichiometry { moves, moved, .. } = &self.stoichiometry;
        let (propensities, jumps) = self.values.split_at(moves.len());
        let weight = |&(channel, index): &(usize, usize)| match jumps[index] {
            jump if is_last_resort => jump.abs() * (propensities[channel] + 1e-100),
            jump => (-jump).max(0.0) * propensities[channel],
        };
        // How much of the state a channel can supply before it runs out of another.
        let supply = |&(channel, index): &(usize, usize), amounts: &[f64]| {
            let spent = moves[channel].clone().filter(|&other| jumps[other] * jumps[index] < 0.0);
            let supplies = spent.map(|other| amounts[moved[other]] * (jumps[index] / jumps[other]).abs());
            supplies.fold(f64::INFINITY, f64::min)
        };
        let movers = self.movers[state].iter().filter(|mover| weight(mover) > 0.0);
        let dust = DUST * self.particle_sizes()[state];
        let able: f64 = movers.clone().filter(|mover| supply(mover, amounts) > dust).map(weight).sum();
        let passes_on = able == 0.0 && !is_last_resort;
        let (total, deficit) =
            (if passes_on { movers.clone().map(weight).sum() } else { able }, -amounts[state]);
        for mover @ &(channel, index) in movers {
            let supply = if passes_on { f64::INFINITY } else { supply(mover, amounts) };
            if supply > dust && total > 0.0 {
                let firings = (deficit * (weight(mover) / total)).min(supply) / jumps[index];
                moves[channel].clone().for_each(|other| amounts[moved[other]] += firings * jumps[other]);
            }
        }
    }
}
