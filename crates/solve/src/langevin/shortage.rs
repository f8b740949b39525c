//! Channels that would take more than there is. Their firings are withheld or taken back, which keeps every total.

use super::Network;
use super::firings::{Firings, Stoichiometry};

/// Less than this share of a particle is rounding.
const DUST: f64 = 1e-9;
/// The rounds in which the channels that consumed a state repay it. In one more, those that make it help.
const ROUNDS: usize = 4;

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
        for state in 0..amounts.len() {
            let dust = DUST * self.particle_sizes()[state];
            if dust == 0.0 || amounts[state] >= dust {
                continue;
            }
            for round in 0..=ROUNDS {
                if amounts[state] < -dust {
                    self.repay(state, amounts, round == ROUNDS);
                }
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

    /// The channels share the deficit of `state` by their propensities, as far as what they take in exchange lasts.
    #[inline(never)]
    fn repay(&self, state: usize, amounts: &mut [f64], with_producers: bool) {
        let Stoichiometry { moves, moved, .. } = &self.stoichiometry;
        let (propensities, jumps) = self.values.split_at(moves.len());
        let weight = |&(channel, index): &(usize, usize)| {
            propensities[channel] * if with_producers { jumps[index].abs() } else { -jumps[index] }
        };
        let supply = |&(channel, index): &(usize, usize), amounts: &[f64]| {
            let spent = moves[channel].clone().filter(|&other| jumps[other] * jumps[index] < 0.0);
            let supplies = spent.map(|other| amounts[moved[other]] * (jumps[index] / jumps[other]).abs());
            supplies.fold(f64::INFINITY, f64::min)
        };
        let movers = self.movers[state].iter().filter(|mover| weight(mover) > 0.0);
        let (dust, deficit) = (DUST * self.particle_sizes()[state], -amounts[state]);
        let total: f64 = movers.clone().filter(|mover| supply(mover, amounts) > dust).map(weight).sum();
        for mover @ &(channel, index) in movers {
            let supply = supply(mover, amounts);
            if supply > dust {
                let firings = (deficit * (weight(mover) / total).min(1.0)).min(supply) / jumps[index];
                moves[channel].clone().for_each(|other| amounts[moved[other]] += firings * jumps[other]);
            }
        }
    }
}
