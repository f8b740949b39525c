//! The scalar state of one run, and the engine that the executor sees.

use std::sync::Arc;

use kinetra_kernel::{Backend, Program};
use kinetra_model::{Form, Initial, Layout, Target};

use super::code::{Code, Compiled, Probe, Probes};
use super::derivatives::Tangents;
use super::evaluator::Evaluator;
use super::held_totals::HeldTotals;
use super::history::History;
use super::modes::Latch;
use super::newton::Checkpoint;
use super::readout::{Readout, Readouts};
use super::stochastic::Counting;
use crate::dual::Dual;
use crate::engine::{Calm, Engine, EventMath, Kept, Root};
use crate::error::Result;
use crate::plan::Plan;
use crate::selection::Selection;

/// The slack of a state, in tolerances. Errors add up, and the stages of a step overshoot.
pub(super) const SLACK: f64 = 1e3;

pub(super) struct Run<'p> {
    pub compiled: &'p Compiled,
    pub layout: &'p Layout,
    /// The plan that is being run; none while the model is only loaded.
    pub plan: Option<&'p Plan>,
    /// The model's own, or its variant for the current slides. In a segment it may be reduced.
    pub code: Arc<Code>,
    pub slots: Vec<f64>,
    /// The slots after the initialization. It stays empty unless the plan reads them.
    pub initial: Vec<f64>,
    /// Set if the run is differentiated.
    pub tangents: Option<Box<Tangents>>,
    /// By switch.
    pub latches: Vec<Latch>,
    pub history: Option<History>,
    /// Set if the run is to be reduced at any time.
    pub held: Option<HeldTotals<'p>>,
    /// Set if the run is stochastic.
    pub counting: Option<Counting<'p>>,
    pub evaluator: Evaluator,
    pub absolute_tolerances: &'p [f64],
    pub relative_tolerance: f64,
    pub start: f64,
    pub steps: u64,
    pub checkpoint: Checkpoint,
    last_totals: Option<(f64, Vec<f64>)>,
    /// The readout of the recorded columns in the model's own equations, once it was needed.
    plain_readout: Option<Arc<Readout>>,
    /// Scratch for the inputs of a readout.
    inputs: [Vec<f64>; 3],
}

impl<'p> Run<'p> {
    pub fn new(
        compiled: &'p Compiled,
        plan: Option<&'p Plan>,
        backend: Backend,
        absolute_tolerances: &'p [f64],
        relative_tolerance: f64,
    ) -> Self {
        let layout = &compiled.structure.layout;
        Self {
            compiled,
            layout,
            plan,
            code: compiled.code.clone(),
            slots: vec![0.0; layout.slot_count()],
            initial: Vec::new(),
            tangents: None,
            latches: vec![Latch::default(); layout.modes.len()],
            history: None,
            held: None,
            counting: None,
            evaluator: Evaluator::new(backend),
            absolute_tolerances,
            relative_tolerance,
            start: 0.0,
            steps: 0,
            checkpoint: Checkpoint::default(),
            last_totals: None,
            plain_readout: None,
            inputs: Default::default(),
        }
    }

    /// Evaluates one of the probes on the slots.
    pub fn probe(&mut self, choose: impl FnOnce(&Probes) -> &Probe) -> &[f64] {
        self.evaluator.run(choose(&self.code.probes).program(&self.code), [&self.slots, &[], &[]])
    }

    /// The constants that `program` computes from the slots.
    pub fn constants(&mut self, program: &Arc<Program>) -> &[f64] {
        self.evaluator.run(program, [&self.slots, &self.initial, &[]])
    }

    pub fn states(&self) -> &[f64] {
        &self.slots[self.layout.states.clone()]
    }

    /// The readout of the recorded columns.
    pub fn readout(&self) -> Arc<Readout> {
        let plan = self.plan.expect("only a plan records");
        Readouts::of(&plan.recording, &plan.model, &self.code)
    }

    /// The outputs of `readout` at this instant.
    pub fn read(&mut self, readout: &Readout) -> &[f64] {
        let [constants, components, clock] = &mut self.inputs;
        constants.clear();
        constants
            .extend_from_slice(self.evaluator.run(&readout.constants, [&self.slots, &self.initial, &[]]));
        components.clear();
        components.extend(
            readout.components.iter().map(|component| self.slots[self.layout.states.start + component]),
        );
        clock.clear();
        clock.extend([self.slots[self.layout.time]].iter().chain(&self.slots[self.layout.lookups.clone()]));
        self.evaluator.run(&readout.program, [constants, components, clock])
    }

    pub fn failure(&self, cause: impl std::fmt::Display) -> crate::Error {
        match self.plan {
            Some(plan) => plan.failure_at(self.time(), cause),
            None => crate::Error::definition(cause.to_string()),
        }
    }

    /// Lets the slack of each state cover the error that its present size may leave behind.
    pub fn widen_slacks(&mut self) {
        let (states, rest) = self.slots[self.layout.states.start..]
            .split_at_mut(self.layout.slacks.start - self.layout.states.start);
        for ((slack, state), tolerance) in rest.iter_mut().zip(&*states).zip(self.absolute_tolerances) {
            *slack = slack.max(SLACK * tolerance + self.relative_tolerance * state.abs());
        }
    }

    /// For each of `changes`, which go by state: the symbol, and its value and that change in extensive form.
    pub fn extensive(&mut self, changes: Vec<f64>) -> Vec<(usize, f64, f64)> {
        let sizes = self.probe(|probes| &probes.sizes).to_vec();
        let of_state = |(slot, change): (usize, f64)| {
            let symbol = self.layout.symbol_at(slot)?;
            let entry = &self.compiled.structure.symbols[symbol];
            let size = entry
                .compartment
                .filter(|_| entry.stored_form() == Form::Concentration)
                .map_or(1.0, |it| sizes[it]);
            Some((symbol, self.slots[slot] * size, change * size))
        };
        self.layout.states.clone().zip(changes).filter_map(of_state).collect()
    }

    /// Computes the slots that are not simply given.
    pub fn apply_givens(&mut self, givens: &[f64]) {
        self.slots[..self.layout.states.end].copy_from_slice(&givens[..self.layout.states.end]);
        let computed = self.evaluator.run(&self.compiled.initial, [givens, &[], &[]]);
        for (&(slot, _), &value) in self.compiled.structure.initial.computed.iter().zip(computed) {
            self.slots[slot] = value;
        }
    }
}

impl Engine for Run<'_> {
    fn initialize(&mut self, time: f64, overrides: &[(Target, Dual)]) -> Result<()> {
        let structure = &self.compiled.structure;
        let mut givens = std::mem::take(&mut self.inputs[0]);
        givens.clone_from(&structure.initial.givens);
        givens[self.layout.time] = time;
        for &(Target { symbol, form }, Dual { value, .. }) in overrides {
            Initial::give(
                &mut givens,
                structure.symbols[symbol].slot.expect("targets are stored"),
                form,
                value,
            );
        }
        (self.start, self.steps, self.last_totals) = (time, 0, None);
        self.checkpoint = Checkpoint::default();
        self.held.iter_mut().for_each(|held| held.reset(time));
        if !self.code.is_plain() {
            self.code = self.compiled.code.clone();
        }
        self.slots[self.layout.states.end..].fill(0.0);
        self.slots[self.layout.running] = 1.0;
        self.slots[self.layout.relative_slack] = SLACK * self.relative_tolerance;
        let outcome = self.start_from(&mut givens);
        if self.plan.is_some_and(Plan::reads_initial_values) {
            self.initial.clone_from(&self.slots);
        }
        if self.tangents.is_some() {
            self.initialize_tangents(&givens, overrides);
        }
        self.inputs[0] = givens;
        outcome
    }

    fn begin(&mut self) -> Result<()> {
        self.begin_counting()
    }

    fn set_time(&mut self, time: f64) -> Result<()> {
        self.slots[self.layout.time] = time;
        self.history = History::new(&self.code, &self.slots, None);
        self.forget_epochs();
        self.settle()
    }

    fn time(&self) -> f64 {
        self.slots[self.layout.time]
    }

    fn longest_lag(&mut self) -> f64 {
        let now = self.time();
        self.probe(|probes| &probes.lookup_times).iter().map(|then| now - then).fold(0.0, f64::max)
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn value(&mut self, selection: Selection) -> f64 {
        let model = &self.plan.expect("only a plan selects").model;
        self.in_wanted_model(|run| run.code.evaluate(model, selection, [&run.slots, &run.initial]))
    }

    fn record(&mut self, row: &mut [f64]) {
        let (row, derivatives) = row.split_at_mut(self.plan.map_or(0, |plan| plan.columns().len()));
        if !derivatives.is_empty() {
            self.record_derivatives(derivatives);
        }
        self.in_wanted_model(|run| {
            // Counting references to the shared readout at each row would make threads contend.
            let is_plain = run.code.is_plain();
            let readout = run.plain_readout.take_if(|_| is_plain).unwrap_or_else(|| run.readout());
            row.copy_from_slice(run.read(&readout));
            if is_plain {
                run.plain_readout = Some(readout);
            }
        });
    }

    fn observed(&mut self) -> &[f64] {
        let Some(Plan { observed: Some(observed), model, .. }) = self.plan else { return &[] };
        let count = self.in_wanted_model(|run| run.read(&Readouts::of(observed, model, &run.code)).len());
        self.evaluator.last_outputs(count)
    }

    fn conditions(&mut self) -> &[f64] {
        self.probe(|probes| &probes.conditions)
    }

    fn event_math(&mut self, event: usize, math: EventMath) -> &[f64] {
        self.probe(|probes| probes.of_event(event, math))
    }

    fn motion(&mut self) -> Vec<(usize, f64, f64)> {
        let mut rates = self.probe(|probes| &probes.rates).to_vec();
        // The rates of fast reactions are amplified rounding, so their totals go by the mean since the last call.
        let (now, totals) = (self.time(), &self.slots[self.layout.totals.clone()]);
        if let Some((then, earlier)) =
            self.last_totals.replace((now, totals.to_vec())).filter(|last| last.0 < now)
        {
            let of_totals = rates[self.layout.totals.start - self.layout.states.start..].iter_mut();
            of_totals
                .zip(totals)
                .zip(earlier)
                .for_each(|((rate, total), earlier)| *rate = (total - earlier) / (now - then));
        }
        self.extensive(rates)
    }

    fn find_root(&mut self, calm: Calm) -> Result<Root> {
        self.seek_root(calm)
    }

    fn assign(&mut self, values: &[(Target, Dual)], kept: Kept) -> Result<()> {
        self.jump(values, kept)?;
        self.round_counts()
    }

    fn set_inflow(&mut self, symbol: usize, rate: Dual) -> Result<()> {
        let slot = self.compiled.structure.symbols[symbol].slot.expect("infusions go into states");
        self.store(self.layout.inflow_into(slot), rate);
        self.jump(&[], Kept::Amount)
    }

    fn arrive(&mut self) -> Result<()> {
        self.arrive_at_thresholds()
    }

    fn depart(&mut self) -> Result<bool> {
        self.depart_from_thresholds()
    }

    fn is_caught(&self) -> bool {
        self.latches.iter().any(Latch::is_caught)
    }

    fn describe_roots(&self) -> String {
        self.describe_last_crossing()
    }
}
