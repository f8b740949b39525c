//! The selector for a large network. A firing updates only the propensities that read what it has moved.

use std::ops::Range;
use std::sync::Arc;

use kinetra_expr::Node;
use kinetra_kernel::{Backend, Kernel, Program};
use kinetra_model::Layout;
use rustc_hash::FxHashMap;

use super::Selector;
use super::laws::Laws;
use super::shapes::Shapes;
use super::tree::SumTree;
use crate::native::lower::probe;
use crate::native::run::Run;
use crate::native::stochastic::network::Network;

/// The laws that read more states than this are computed together, since they tend to share their sums.
const MOST_STATES_ALONE: usize = 16;

/// A propensity that is the product of three of the [`Sparse::values`].
#[derive(Clone, Copy)]
struct Product {
    channel: u32,
    factors: [u32; 3],
}

/// Propensities that one of the shared programs computes from some of the [`Sparse::values`].
struct Call {
    program: usize,
    arguments: Vec<u32>,
    channels: Vec<u32>,
}

/// One state that a channel moves, and where its readers are in the lists of the [`SparseCode`].
struct Move {
    state: usize,
    products: Range<u32>,
    calls: Range<u32>,
}

pub(super) struct SparseCode {
    states: usize,
    /// From the slots to the values that are not counts.
    constants: Arc<Program>,
    programs: Vec<Arc<Program>>,
    products: Vec<Product>,
    calls: Vec<Call>,
    /// The dependency graph: the products and the indices of the calls that read each state, state after state.
    reading_products: Vec<Product>,
    reading_calls: Vec<u32>,
    /// In the order of the jumps, and where those of each channel begin.
    moves: Vec<Move>,
    first_moves: Vec<u32>,
}

impl SparseCode {
    pub fn new(laws: &mut Laws, network: &Network, layout: &Layout) -> Self {
        let (states, one) = (layout.states.len(), laws.graph.number(1.0));
        let (mut constants, mut indices) = (Vec::new(), FxHashMap::default());
        let mut index_of = |node: Node, laws: &Laws| {
            laws.state_of(node).unwrap_or_else(|| {
                *indices.entry(node).or_insert_with(|| {
                    constants.push(node);
                    states + constants.len() - 1
                })
            }) as u32
        };
        let (mut products, mut groups, mut wide) = (Vec::new(), Vec::new(), Vec::new());
        for (channel, law) in (0..).zip(laws.propensities.clone()) {
            if let Some(monomial) = laws.monomial(law) {
                let [a, b] =
                    monomial.states.map(|state| state.map_or_else(|| index_of(one, laws), |it| it as u32));
                products.push(Product { channel, factors: [index_of(monomial.coefficient, laws), a, b] });
                continue;
            }
            let nodes = laws.graph.post_order(&[law], |node| laws.graph.varies(node));
            if nodes.into_iter().filter_map(|node| laws.state_of(node)).count() > MOST_STATES_ALONE {
                wide.push(channel);
            } else {
                groups.push(vec![channel]);
            }
        }
        let mut shapes = Shapes::default();
        let call = |channels: Vec<u32>| {
            let roots: Vec<Node> =
                channels.iter().map(|&channel| laws.propensities[channel as usize]).collect();
            let (program, arguments) = shapes.of(&laws.graph, &roots);
            Call {
                program,
                arguments: arguments.into_iter().map(|node| index_of(node, laws)).collect(),
                channels,
            }
        };
        let calls: Vec<Call> =
            groups.into_iter().chain((!wide.is_empty()).then_some(wide)).map(call).collect();

        let (reading_products, of_products) =
            by_state(states, products.iter().map(|it| (*it, &it.factors[..])));
        let (reading_calls, of_calls) = by_state(states, (0..).zip(calls.iter().map(|it| &it.arguments[..])));
        let to_move = |(_, state): (usize, usize)| Move {
            state,
            products: of_products[state].clone(),
            calls: of_calls[state].clone(),
        };
        let mut first_moves = vec![0];
        for (index, channel) in network.channels.iter().enumerate() {
            first_moves.push(first_moves[index] + channel.jumps.len() as u32);
        }
        Self {
            states,
            constants: probe(&laws.graph, &constants),
            programs: shapes.programs,
            moves: network.places_of_jumps().map(to_move).collect(),
            products,
            calls,
            reading_products,
            reading_calls,
            first_moves,
        }
    }

    fn moves_of(&self, channel: usize) -> Range<usize> {
        self.first_moves[channel] as usize..self.first_moves[channel + 1] as usize
    }

    /// The most propensities that one firing, or the start of a segment, sets.
    fn most_updates(&self) -> usize {
        let of_call = |&call: &u32| self.calls[call as usize].channels.len();
        let of_move = |it: &Move| {
            it.products.len() + part(&self.reading_calls, &it.calls).iter().map(of_call).sum::<usize>()
        };
        let channels = self.first_moves.len() - 1;
        (0..channels)
            .map(|it| self.moves[self.moves_of(it)].iter().map(of_move).sum())
            .fold(channels, usize::max)
    }
}

/// Lists `readers`, which come with the indices of the values that they read, under each state among those.
fn by_state<'a, T: Copy>(
    states: usize,
    readers: impl Iterator<Item = (T, &'a [u32])>,
) -> (Vec<T>, Vec<Range<u32>>) {
    let (mut lists, mut all) = (vec![Vec::new(); states], Vec::new());
    for (reader, values) in readers {
        for value in values.chunk_by(|a, b| a == b) {
            lists.get_mut(value[0] as usize).into_iter().for_each(|list| list.push(reader));
        }
    }
    let append = |list: Vec<T>| {
        all.extend_from_slice(&list);
        (all.len() - list.len()) as u32..all.len() as u32
    };
    let ranges = lists.into_iter().map(append).collect();
    (all, ranges)
}

#[inline(always)]
fn part<'a, T>(list: &'a [T], range: &Range<u32>) -> &'a [T] {
    &list[range.start as usize..range.end as usize]
}

pub(super) struct Sparse<'p> {
    code: &'p SparseCode,
    /// The counts, and then the constants.
    values: Vec<f64>,
    /// By move.
    jumps: Vec<f64>,
    tree: SumTree,
    kernels: Vec<Kernel<f64>>,
    arguments: Vec<f64>,
    results: Vec<f64>,
}

impl<'p> Sparse<'p> {
    pub fn new(code: &'p SparseCode, backend: Backend) -> Self {
        let room = |length: fn(&Call) -> usize| vec![0.0; code.calls.iter().map(length).max().unwrap_or(0)];
        Self {
            code,
            values: vec![0.0; code.states + code.constants.output_len()],
            jumps: vec![0.0; code.moves.len()],
            tree: SumTree::new(code.first_moves.len() - 1, code.most_updates()),
            kernels: code.programs.iter().map(|program| Kernel::new(program, backend)).collect(),
            arguments: room(|call| call.arguments.len()),
            results: room(|call| call.channels.len()),
        }
    }

    #[inline(always)]
    fn multiply(&mut self, products: &[Product]) {
        let values = &self.values[..];
        self.tree.set(products.iter().map(|&Product { channel, factors }| {
            let [coefficient, a, b] = factors.map(|index| values[index as usize]);
            (channel, coefficient * (a * b))
        }));
    }

    #[inline(always)]
    fn call(&mut self, call: &Call) {
        for (argument, &index) in self.arguments.iter_mut().zip(&call.arguments) {
            *argument = self.values[index as usize];
        }
        self.kernels[call.program].run([&self.arguments, &[], &[]], &mut self.results);
        self.tree.set(call.channels.iter().copied().zip(self.results.iter().copied()));
    }
}

impl Selector for Sparse<'_> {
    #[inline]
    fn counts(&self) -> &[f64] {
        &self.values[..self.code.states]
    }

    fn counts_mut(&mut self) -> &mut [f64] {
        &mut self.values[..self.code.states]
    }

    fn load(&mut self, run: &mut Run, jumps: &[f64]) {
        let code = self.code;
        self.values[code.states..].copy_from_slice(run.constants(&code.constants));
        self.jumps.copy_from_slice(jumps);
        self.multiply(&code.products);
        code.calls.iter().for_each(|call| self.call(call));
        self.tree.refresh();
    }

    #[inline(always)]
    fn draw(&mut self, share: f64) -> (f64, usize) {
        self.tree.draw(share)
    }

    #[inline(always)]
    fn fire(&mut self, channel: usize) {
        let code = self.code;
        let moves = &code.moves[code.moves_of(channel)];
        moves
            .iter()
            .zip(&self.jumps[code.moves_of(channel)])
            .for_each(|(it, jump)| self.values[it.state] += jump);
        for Move { products, calls, .. } in moves {
            self.multiply(part(&code.reading_products, products));
            part(&code.reading_calls, calls).iter().for_each(|&call| self.call(&code.calls[call as usize]));
        }
        self.tree.refresh();
    }
}
