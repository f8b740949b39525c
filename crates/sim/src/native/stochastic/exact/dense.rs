//! The selector for a small network. One program computes all propensities and their running sums, and a firing
//! adds a whole row of the stoichiometry, so no branch depends on chance.

use std::hint::select_unpredictable;
use std::sync::Arc;

use kinetra_expr::{Binary, Graph, Node, Variation};
use kinetra_kernel::{Backend, Kernel, Program};
use kinetra_model::Layout;

use super::Selector;
use super::laws::Laws;
use crate::native::lower::Stages;
use crate::native::run::Run;
use crate::native::stochastic::network::Network;

/// With more operations and states than this in a firing, the sparse selector is faster.
const MAX_WORK: usize = 400;

pub(super) struct DenseCode {
    constants: Arc<Program>,
    /// From the constants, the counts and the share to the total, that share of it, and the running sums below it.
    draw: Arc<Program>,
}

impl DenseCode {
    /// `None` if the network is too large.
    pub fn new(Laws { graph, propensities, .. }: &mut Laws, layout: &Layout) -> Option<Self> {
        if propensities.len() + layout.states.len() > MAX_WORK {
            return None;
        }
        let (zero, invalid) = (graph.number(0.0), graph.number(f64::NAN));
        let sums = running(graph, Binary::Add, propensities);
        let (total, bounds) = sums.split_last().map_or((zero, &[][..]), |(&total, bounds)| (total, bounds));
        let share = graph.input(layout.slot_count(), Variation::STATE);
        let target = graph.mul(share, total);
        let least = running(graph, Binary::Min, propensities).pop().unwrap_or(zero);
        let is_negative = graph.binary(Binary::Lt, least, zero);
        let total = graph.select(is_negative, invalid, total);

        let mut stages = Stages::exact();
        let place =
            |slot| if layout.states.contains(&slot) { (1, slot - layout.states.start) } else { (2, 0) };
        let draw = stages.varying(graph, &[&[total, target], bounds].concat(), place);
        (draw.len() + layout.states.len() <= MAX_WORK)
            .then(|| Self { constants: stages.constants(graph), draw })
    }
}

/// The running results of `function` over `terms`, by halves, so that few operations wait for each other. A term of
/// 0 leaves a running sum exactly as it was, and so its channel is never picked.
fn running(graph: &mut Graph, function: Binary, terms: &[Node]) -> Vec<Node> {
    let (mut results, mut half) = (terms.to_vec(), 1);
    while half < results.len() {
        for block in results.chunks_mut(2 * half).filter(|block| block.len() > half) {
            let left = block[half - 1];
            block[half..].iter_mut().for_each(|right| *right = graph.binary(function, left, *right));
        }
        half *= 2;
    }
    results
}

pub(super) struct Dense<'p> {
    code: &'p DenseCode,
    network: &'p Network,
    kernel: Kernel<f64>,
    constants: Vec<f64>,
    counts: Vec<f64>,
    /// By channel and state.
    jumps: Vec<f64>,
    drawn: Vec<f64>,
}

impl<'p> Dense<'p> {
    pub fn new(code: &'p DenseCode, network: &'p Network, backend: Backend) -> Self {
        Self {
            code,
            network,
            kernel: Kernel::new(&code.draw, backend),
            constants: vec![0.0; code.constants.output_len()],
            drawn: vec![0.0; code.draw.output_len()],
            counts: vec![0.0; network.particles.len()],
            jumps: vec![0.0; network.channels.len() * network.particles.len()],
        }
    }
}

impl Selector for Dense<'_> {
    #[inline]
    fn counts(&self) -> &[f64] {
        &self.counts
    }

    fn counts_mut(&mut self) -> &mut [f64] {
        &mut self.counts
    }

    fn load(&mut self, run: &mut Run, jumps: &[f64]) {
        self.constants.copy_from_slice(run.constants(&self.code.constants));
        for ((channel, state), &jump) in self.network.places_of_jumps().zip(jumps) {
            self.jumps[channel * self.counts.len() + state] = jump;
        }
    }

    #[inline(always)]
    fn draw(&mut self, share: f64) -> (f64, usize) {
        self.kernel.run([&self.constants, &self.counts, &[share]], &mut self.drawn);
        // The next firing waits for the channel. Sums that are not negative compare as their bits do, which is sooner.
        let (target, mut channel) = (self.drawn[1].to_bits().cast_signed(), 0);
        for (next, sum) in (1..).zip(&self.drawn[2..]) {
            channel = select_unpredictable(sum.to_bits().cast_signed() <= target, next, channel);
        }
        (self.drawn[0], channel)
    }

    #[inline(always)]
    fn fire(&mut self, channel: usize) {
        let row = &self.jumps[channel * self.counts.len()..][..self.counts.len()];
        self.counts.iter_mut().zip(row).for_each(|(count, jump)| *count += jump);
    }
}
