//! Makes the assignments of changes, doses and events, and books them if the observer keeps a ledger.

use kinetra_model::{Form, Target};

use super::Executor;
use crate::dual::Dual;
use crate::engine::{Engine, Kept, extensive_value};
use crate::error::Result;
use crate::observer::{Agent, Assigned, Booking, Ledger};
use crate::plan::{Amount, Plan};
use crate::selection::Selection;

impl Executor<'_> {
    /// Makes the assignments that are gathered.
    pub(super) fn assign(&mut self, agent: Agent, engine: &mut impl Engine) -> Result<()> {
        let is_recording = self.is_recording();
        let ledger = self.observer.as_mut().filter(|_| is_recording).and_then(|observer| observer.ledger());
        assign(self.plan, agent, &self.assignments, engine, ledger)
    }

    /// Executes the events that are due.
    pub(super) fn execute_events(&mut self, engine: &mut impl Engine) -> Result<bool> {
        let is_recording = self.is_recording();
        let ledger = self.observer.as_mut().filter(|_| is_recording).and_then(|observer| observer.ledger());
        self.events.fire_and_book(engine, ledger)
    }

    pub(super) fn book_infusions(&mut self) {
        if let Some(ledger) = self.observer.as_mut().and_then(|observer| observer.ledger()) {
            self.infusions.rates().for_each(|(symbol, rate)| ledger.infuse(symbol, rate));
        }
    }
}

pub(super) fn assign(
    plan: &Plan,
    agent: Agent,
    values: &[(Target, Dual)],
    engine: &mut impl Engine,
    ledger: Option<&mut (dyn Ledger + 'static)>,
) -> Result<()> {
    let kept = if agent == Agent::Change { Kept::Concentration } else { Kept::Amount };
    let Some(ledger) = ledger else { return engine.assign(values, kept) };
    let (time, before) = (engine.time(), engine.observed().to_vec());
    let old: Vec<[f64; 2]> =
        values.iter().map(|&(it, _)| [extensive_value(it.symbol, engine), size(it, plan, engine)]).collect();
    engine.assign(values, kept)?;
    let describe = |(&(target, Dual { value, .. }), [held, old_size]): (&(Target, Dual), [f64; 2])| {
        // A change means a concentration in the new size, and an event in the old.
        let amount = value * if agent == Agent::Change { size(target, plan, engine) } else { old_size };
        let is_added = builds_on(target.symbol, agent, time, plan);
        Assigned { symbol: target.symbol, amount: if is_added { amount - held } else { amount }, is_added }
    };
    let assigned: Vec<Assigned> = values.iter().zip(old).map(describe).collect();
    ledger.book(&Booking { time, agent, assigned: &assigned, before: &before, after: engine.observed() });
    Ok(())
}

/// What turns a value of `target` into an extensive one.
fn size(target: Target, plan: &Plan, engine: &mut impl Engine) -> f64 {
    let compartment = plan.model.symbols()[target.symbol].compartment;
    compartment.filter(|_| target.form == Form::Concentration).map_or(1.0, |it| extensive_value(it, engine))
}

/// Whether the new value of `symbol` is computed from its old one.
fn builds_on(symbol: usize, agent: Agent, time: f64, plan: &Plan) -> bool {
    let equations = plan.model.equations();
    let slot = plan.model.symbols()[symbol].slot;
    let reads_it = |node| equations.graph.inputs(&[node]).into_iter().any(|input| Some(input) == slot);
    match agent {
        Agent::Dose => true,
        Agent::Event(event) => {
            equations.events[event].assignments.iter().any(|it| it.0.symbol == symbol && reads_it(it.1))
        }
        Agent::Change => {
            let due = &plan.instants[..plan.instants.partition_point(|instant| instant.time <= time)];
            let mut values = due.last().into_iter().flat_map(|instant| &instant.values);
            let Some((_, Amount::Formula(formula))) = values.rfind(|it| it.0.symbol == symbol) else {
                return false;
            };
            formula.inputs.iter().any(|input| {
                matches!(input, Selection::Value(read) if equations.value_of(*read).is_some_and(reads_it))
            })
        }
    }
}
