//! The selector for a small network. One program computes all propensities, picks a channel and fires it, so no branch
//! depends on chance, and nothing passes through an integer or a table on the way to the next firing.

use std::sync::Arc;

use kinetra_expr::{Binary, Graph, Node, Variation};
use kinetra_kernel::{Backend, Kernel, Program};
use kinetra_model::Layout;

use super::Selector;
use super::laws::Laws;
use crate::native::lower::Stages;
use crate::native::run::Run;
use crate::native::stochastic::network::Network;
use crate::native::stochastic::snapping::nearest_whole;

/// With more operations than this in a firing, the sparse selector is faster.
const MAX_WORK: usize = 600;
/// The outputs before the counts: the total and the channel.
const FIRST_COUNT: usize = 2;

pub(super) struct DenseCode {
    constants: Arc<Program>,
    /// From the constants, the last outputs and the share to the total, the channel and the counts after its firing.
    draw: Arc<Program>,
}

impl DenseCode {
    /// `None` if the network is too large.
    pub fn new(
        Laws { graph, propensities, .. }: &mut Laws,
        network: &Network,
        layout: &Layout,
    ) -> Option<Self> {
        if propensities.len() + layout.states.len() > MAX_WORK / 4 {
            return None;
        }
        let (zero, invalid) = (graph.number(0.0), graph.number(f64::NAN));
        let sums = running(graph, Binary::Add, propensities);
        let total = sums.last().copied().unwrap_or(zero);
        let share = graph.input(layout.slot_count(), Variation::STATE);
        let target = graph.mul(share, total);
        let is_reached: Vec<Node> = sums.iter().map(|&sum| graph.binary(Binary::Lt, target, sum)).collect();
        let least = running(graph, Binary::Min, propensities).pop().unwrap_or(zero);
        let is_negative = graph.binary(Binary::Lt, least, zero);

        let channels: Vec<Node> = (0..sums.len()).map(|channel| graph.number(channel as f64)).collect();
        let mut outputs =
            vec![graph.select(is_negative, invalid, total), picked(graph, &channels, &is_reached)];
        let mut jumps = vec![vec![zero; sums.len()]; layout.states.len()];
        for (index, channel) in network.channels.iter().enumerate() {
            channel.jumps.iter().for_each(|&(state, jump)| jumps[state][index] = nearest_whole(graph, jump));
        }
        for (slot, jumps) in layout.states.clone().zip(jumps) {
            let (count, jump) = (graph.input(slot, Variation::STATE), picked(graph, &jumps, &is_reached));
            outputs.push(graph.add(count, jump));
        }

        let mut stages = Stages::exact();
        let place = |slot| match layout.states.contains(&slot) {
            true => (1, FIRST_COUNT + slot - layout.states.start),
            false => (2, 0),
        };
        let draw = stages.varying(graph, &outputs, place);
        (draw.len() <= MAX_WORK).then(|| Self { constants: stages.constants(graph), draw })
    }
}

/// The value of the first channel that `is_reached`, by a binary search among the stretches of equal `values`.
fn picked(graph: &mut Graph, values: &[Node], is_reached: &[Node]) -> Node {
    let is_last_of_stretch = |&channel: &usize| values.get(channel + 1) != Some(&values[channel]);
    let mut stretches: Vec<(Node, Node)> =
        (0..values.len()).filter(is_last_of_stretch).map(|it| (values[it], is_reached[it])).collect();
    while stretches.len() > 1 {
        let join = |pair: &[(Node, Node)]| {
            let (left, right) = (pair[0], pair[pair.len() - 1]);
            (graph.select(left.1, left.0, right.0), right.1)
        };
        stretches = stretches.chunks(2).map(join).collect();
    }
    stretches.first().map_or_else(|| graph.number(0.0), |stretch| stretch.0)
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
    kernel: Kernel<f64>,
    constants: Vec<f64>,
    /// The outputs of the draw that fired last, and of the one that is to fire next.
    fired: Box<[f64]>,
    drawn: Box<[f64]>,
}

impl<'p> Dense<'p> {
    pub fn new(code: &'p DenseCode, backend: Backend) -> Self {
        let outputs: Box<[f64]> = vec![0.0; code.draw.output_len()].into();
        Self {
            code,
            kernel: Kernel::new(&code.draw, backend),
            constants: vec![0.0; code.constants.output_len()],
            fired: outputs.clone(),
            drawn: outputs,
        }
    }
}

impl Selector for Dense<'_> {
    #[inline]
    fn counts(&self) -> &[f64] {
        &self.fired[FIRST_COUNT..]
    }

    fn counts_mut(&mut self) -> &mut [f64] {
        &mut self.fired[FIRST_COUNT..]
    }

    fn load(&mut self, run: &mut Run, _: &[f64]) {
        self.constants.copy_from_slice(run.constants(&self.code.constants));
    }

    #[inline(always)]
    fn draw(&mut self, share: f64) -> (f64, usize) {
        self.kernel.run([&self.constants, &self.fired, &[share]], &mut self.drawn);
        (self.drawn[0], self.drawn[1] as u32 as usize)
    }

    #[inline(always)]
    fn fire(&mut self, _: usize) {
        std::mem::swap(&mut self.fired, &mut self.drawn);
    }
}
