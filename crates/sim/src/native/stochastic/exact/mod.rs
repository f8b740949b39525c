//! Gillespie's direct method, for propensities that hold still between two firings.

mod dense;
mod laws;
mod shapes;
mod sparse;
mod tree;

use kinetra_expr::Node;
use rand::RngExt;
use rand_distr::Exp1;

use super::Carrier;
use super::network::Network;
use super::path::Path;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::native::run::Run;
use crate::native::tuning::Tuning;
use crate::plan::Plan;
use dense::{Dense, DenseCode};
use laws::Laws;
use sparse::{Sparse, SparseCode};

/// Holds the counts, and picks the channel that fires next.
trait Selector {
    /// By state.
    fn counts(&self) -> &[f64];
    fn counts_mut(&mut self) -> &mut [f64];
    /// Begins a segment with the counts that it holds, and the `jumps` of [`Network::whole_jumps`].
    fn load(&mut self, run: &mut Run, jumps: &[f64]);
    /// The total propensity, which is NaN if one is negative, and the channel at a `share` of it below 1.
    fn draw(&mut self, share: f64) -> (f64, usize);
    /// Fires the `channel` of the last draw.
    fn fire(&mut self, channel: usize);
}

/// What the exact runs of a network share.
pub(super) struct Tables {
    laws: Laws,
    /// By channel, whether it moves a count that a switch reads.
    may_turn: Vec<bool>,
    code: SelectorCode,
}

enum SelectorCode {
    Dense(DenseCode),
    Sparse(SparseCode),
}

impl Tables {
    fn new(network: &Network, model: &Model) -> Self {
        let layout = &model.structure().layout;
        let mut laws = Laws::new(network, layout);
        let functions: Vec<Node> = model.equations().switches.iter().map(|switch| switch.function).collect();
        let read = network.graph.inputs(&functions);
        let is_read =
            |&(state, _): &(usize, Node)| read.binary_search(&(layout.states.start + state)).is_ok();
        let code = match DenseCode::new(&mut laws, network, layout) {
            Some(code) => SelectorCode::Dense(code),
            None => SelectorCode::Sparse(SparseCode::new(&mut laws, network, layout)),
        };
        Self {
            may_turn: network.channels.iter().map(|it| it.jumps.iter().any(is_read)).collect(),
            laws,
            code,
        }
    }
}

pub(super) fn carrier<'p>(network: &'p Network, plan: &Plan, tuning: &Tuning) -> Box<dyn Carrier + 'p> {
    let tables = network.tables.get_or_init(|| Tables::new(network, &plan.model));
    match &tables.code {
        SelectorCode::Dense(code) => Exact::boxed(network, tables, Dense::new(code, tuning.backend)),
        SelectorCode::Sparse(code) => Exact::boxed(network, tables, Sparse::new(code, tuning.backend)),
    }
}

struct Exact<'p, S> {
    network: &'p Network,
    tables: &'p Tables,
    selector: S,
    jumps: Vec<f64>,
}

impl<'p, S: Selector + 'p> Exact<'p, S> {
    fn boxed(network: &'p Network, tables: &'p Tables, selector: S) -> Box<dyn Carrier + 'p> {
        Box::new(Self { network, tables, selector, jumps: Vec::new() })
    }

    /// The value in the slot of each state.
    #[inline]
    fn states(&self) -> impl Fn(usize) -> f64 {
        let (counts, particles) = (self.selector.counts(), &self.network.particles);
        move |state| counts[state] / particles[state].unwrap_or(1.0)
    }

    /// Puts the time and the counts into the slots.
    fn store(&self, time: f64, run: &mut Run) -> Result<()> {
        run.slots[run.layout.time] = time;
        for (state, (&count, per_unit)) in
            self.selector.counts().iter().zip(&self.network.particles).enumerate()
        {
            if let Some(per_unit) = per_unit {
                run.check_count(state, count)?;
                run.slots[run.layout.states.start + state] = count / per_unit;
            }
        }
        Ok(())
    }

    /// The channel whose propensity is not valid, or else the largest, with that propensity.
    fn culprit(&self, slots: &[f64]) -> (usize, f64) {
        let propensities = self.tables.laws.evaluate(slots, self.selector.counts()).into_iter().enumerate();
        let rank = |propensity: f64| if propensity >= 0.0 { propensity } else { f64::INFINITY };
        propensities.rev().max_by(|a, b| rank(a.1).total_cmp(&rank(b.1))).expect("something fires")
    }

    #[cold]
    fn failure(&self, now: f64, run: &mut Run) -> Error {
        let (channel, propensity) = self.culprit(&run.slots);
        // Finite propensities may overflow in their sum.
        let propensity = if propensity >= 0.0 { f64::INFINITY } else { propensity };
        self.store(now, run).err().unwrap_or_else(|| self.network.bad_propensity(channel, propensity, run))
    }

    #[cold]
    fn check_pace(&self, now: f64, path: &mut Path) -> Result<()> {
        path.check_pace(now, |run| {
            let (channel, propensity) = self.culprit(&run.slots);
            (self.network.label(channel, &run.compiled.structure.symbols), propensity)
        })
    }

    /// Whether the firing of `channel` has turned a switch.
    fn has_turned(&self, channel: usize, path: &mut Path) -> bool {
        let (run, states) = (&mut path.lane.run, self.states());
        for &(state, _) in &self.network.channels[channel].jumps {
            run.slots[run.layout.states.start + state] = states(state);
        }
        path.has_turned()
    }

    /// Fires until `end` or until a switch turns, and returns that time.
    fn fire_until(&mut self, end: f64, path: &mut Path) -> Result<f64> {
        // Counted from the start of the segment, short waits lose no digits to a late start.
        let (origin, mut elapsed) = (path.lane.run.time(), 0.0);
        let mut horizon = path.output.next_row(&path.lane.executor).min(end);
        let mut is_followed = path.output.follows_jumps(&path.lane.executor);
        loop {
            // Neither number waits for the last firing.
            let (share, wait): (f64, f64) = (path.random.random(), path.random.sample(Exp1));
            let (total, channel) = self.selector.draw(share);
            if !total.is_finite() {
                return Err(self.failure(origin + elapsed, &mut path.lane.run));
            }
            // A total of 0, of either sign, makes the wait infinite.
            elapsed += wait / total.abs();
            let now = origin + elapsed;
            if now >= horizon {
                path.output.take_rows(now.min(end), self.states(), &mut path.lane.executor)?;
                if now >= end {
                    return Ok(end);
                }
                path.pace.at_row = path.lane.run.steps;
                horizon = path.output.next_row(&path.lane.executor).min(end);
            }
            if path.lane.run.steps >= path.pace.next_check {
                self.check_pace(now, path)?;
            }
            self.selector.fire(channel);
            path.lane.run.steps += 1;
            if self.tables.may_turn[channel] && self.has_turned(channel, path) {
                return Ok(now);
            }
            if is_followed {
                let (output, executor) = (&mut path.output, &mut path.lane.executor);
                output.note_jump(now, self.states(), executor)?;
                (horizon, is_followed) = (output.next_row(executor).min(end), output.follows_jumps(executor));
            }
        }
    }
}

impl<'p, S: Selector + 'p> Carrier for Exact<'p, S> {
    fn advance(&mut self, path: &mut Path, end: f64) -> Result<()> {
        let run = &mut path.lane.run;
        self.network.whole_jumps(run, &mut self.jumps)?;
        let states = run.states().iter().zip(&self.network.particles);
        for (count, (&value, per_unit)) in self.selector.counts_mut().iter_mut().zip(states) {
            *count = per_unit.map_or(value, |per_unit| (value * per_unit).round());
        }
        self.selector.load(run, &self.jumps);
        let time = self.fire_until(end, path)?;
        self.store(time, &mut path.lane.run)?;
        path.stop_at(time, end)
    }
}
