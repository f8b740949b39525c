//! The rates of what algebraic rules and fast reactions determine, by implicit differentiation.
//!
//! A residual stays 0, so its derivative in time is 0, which is linear in the unknown rates. The rate of a total
//! of fast reactions is `slow + fast`, where `fast` is amplified rounding. One linearly implicit Euler step gives
//! `slow + d fast / dt` instead. That is the drift of the equilibrium, and unlike `d fast / dt = 0` it is not
//! singular where a rate constant is 0.

use std::collections::{BTreeMap, BTreeSet};

use kinetra_expr::{Binary, Gradient, Graph, Node, Unary, Variation};

use crate::equations::Equations;
use crate::layout::Layout;

/// The most nodes that the elimination may add.
const MAX_GROWTH: usize = 2_000_000;

/// `constant + Σ coefficient * rate = 0`, with the coefficients by unknown.
#[derive(Default)]
struct Row {
    coefficients: BTreeMap<usize, Node>,
    /// `None` if it needs the rate of a delayed value.
    constant: Option<Node>,
}

impl Equations {
    /// As [`time_derivatives`](Self::time_derivatives), but also through algebraic states. One is `None` if it
    /// needs the rate of a delayed value, or the solution of a system that is too large.
    pub fn implicit_time_derivatives(&mut self, nodes: &[Node], layout: &Layout) -> Vec<Option<Node>> {
        let rows = self.differentiated_constraints(layout);
        let solved = solve(&mut self.graph, rows).unwrap_or_default();
        let gradients = self.graph.gradients(nodes, Variation::ANY);
        gradients.into_iter().map(|it| self.split(it, layout).evaluate(&mut self.graph, &solved)).collect()
    }

    /// One row for each total and each algebraic state, whose rates are the unknowns.
    fn differentiated_constraints(&mut self, layout: &Layout) -> Vec<Row> {
        let fast = self.slow_and_fast.iter().map(|&[_, fast]| fast);
        let nodes: Vec<Node> = fast.chain(self.rates[layout.differential..].iter().copied()).collect();
        let gradients = self.graph.gradients(&nodes, Variation::ANY);
        let mut rows: Vec<Row> = gradients.into_iter().map(|gradient| self.split(gradient, layout)).collect();
        for (total, (row, &[slow, _])) in rows.iter_mut().zip(&self.slow_and_fast).enumerate() {
            row.constant = row.constant.map(|constant| self.graph.add(constant, slow));
            row.coefficients.insert(total, self.graph.number(-1.0));
        }
        rows
    }

    /// The derivative in time of what has `gradient`.
    fn split(&mut self, mut gradient: Gradient, layout: &Layout) -> Row {
        let is_delayed = gradient.iter().any(|(slot, _)| layout.lookups.contains(slot));
        gradient.retain(|&(slot, partial)| {
            slot < layout.states.end && self.graph.as_number(partial) != Some(0.0)
        });
        let unknown = gradient.split_off(gradient.partition_point(|&(slot, _)| slot < layout.totals.start));
        Row {
            coefficients: unknown.into_iter().map(|(slot, it)| (slot - layout.totals.start, it)).collect(),
            constant: (!is_delayed).then(|| self.along_solution(&gradient, layout)),
        }
    }
}

impl Row {
    /// The left side, if all `rates` in it are known.
    fn evaluate(&self, graph: &mut Graph, rates: &[Option<Node>]) -> Option<Node> {
        let mut terms = vec![self.constant?];
        for (&unknown, &coefficient) in &self.coefficients {
            terms.push(graph.mul(coefficient, (*rates.get(unknown)?)?));
        }
        Some(graph.sum(&terms))
    }
}

/// Gaussian elimination on expressions. `None` if it grows too large.
fn solve(graph: &mut Graph, mut rows: Vec<Row>) -> Option<Vec<Option<Node>>> {
    let limit = graph.node_count() + MAX_GROWTH;
    // By unknown, the rows that have it and are no pivots yet.
    let mut holders = vec![BTreeSet::new(); rows.len()];
    for (index, row) in rows.iter().enumerate() {
        row.coefficients.keys().for_each(|&unknown| _ = holders[unknown].insert(index));
    }
    let mut pivots = Vec::new();
    let open = |holders: &[BTreeSet<usize>]| {
        (0..holders.len()).filter(|&it| !holders[it].is_empty()).min_by_key(|&it| holders[it].len())
    };
    while let Some(unknown) = open(&holders) {
        let mut pivot: Option<Row> = None;
        for index in std::mem::take(&mut holders[unknown]) {
            let row = std::mem::take(&mut rows[index]);
            row.coefficients.keys().for_each(|&other| _ = holders[other].remove(&index));
            pivot = Some(match pivot {
                None => row,
                Some(earlier) => {
                    let [larger, rest] = eliminate(graph, unknown, [earlier, row]);
                    rest.coefficients.keys().for_each(|&other| _ = holders[other].insert(index));
                    rows[index] = rest;
                    larger
                }
            });
            if graph.node_count() > limit {
                return None;
            }
        }
        pivots.push((unknown, pivot?));
    }
    let mut rates = vec![None; rows.len()];
    for (unknown, mut row) in pivots.into_iter().rev() {
        let coefficient = row.coefficients.remove(&unknown)?;
        let divisor = graph.neg(coefficient);
        rates[unknown] = row.evaluate(graph, &rates).map(|rest| graph.div(rest, divisor));
    }
    Some(rates)
}

/// The row with the larger coefficient of `unknown`, and the other one without that unknown. Which is which is
/// decided at each evaluation, since any coefficient may pass through 0.
fn eliminate(graph: &mut Graph, unknown: usize, rows: [Row; 2]) -> [Row; 2] {
    let leading = rows.each_ref().map(|row| row.coefficients[&unknown]);
    let [first, second] = leading.map(|coefficient| graph.unary(Unary::Abs, coefficient));
    let (swaps, zero) = (graph.binary(Binary::Lt, first, second), graph.number(0.0));
    let sorted =
        |graph: &mut Graph, [a, b]: [Node; 2]| [graph.select(swaps, b, a), graph.select(swaps, a, b)];
    let [larger, smaller] = sorted(graph, leading);
    let ratio = graph.div(smaller, larger);
    let multiple = graph.select(larger, ratio, zero);
    let combine = |graph: &mut Graph, entries| {
        let [above, below] = sorted(graph, entries);
        let share = graph.mul(multiple, above);
        (Some(above), Some(graph.sub(below, share)))
    };

    let [mut pivot, mut rest] = [Row::default(), Row::default()];
    if let (Some(a), Some(b)) = (rows[0].constant, rows[1].constant) {
        (pivot.constant, rest.constant) = combine(graph, [a, b]);
    }
    let others: BTreeSet<usize> = rows.iter().flat_map(|row| row.coefficients.keys().copied()).collect();
    for other in others.into_iter().filter(|&other| other != unknown) {
        let entries = rows.each_ref().map(|row| row.coefficients.get(&other).copied().unwrap_or(zero));
        let (above, below) = combine(graph, entries);
        for (row, entry) in [(&mut pivot, above), (&mut rest, below)] {
            row.coefficients.extend(entry.filter(|&entry| entry != zero).map(|entry| (other, entry)));
        }
    }
    pivot.coefficients.insert(unknown, larger);
    [pivot, rest]
}
