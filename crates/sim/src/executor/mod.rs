//! The semantics of a simulation, for any engine: pre-initialization, steady states, changes, doses,
//! events and the rows at a jump.
//!
//! The executor is a state machine. It does all that happens at one instant and then says how far to
//! integrate, so that several executors can feed the lanes of one integrator.

mod administrations;
mod cycles;
mod doses;
mod events;
mod infusions;
mod ledger;
mod progress;
mod rows;
mod settling;
mod steady_state;

use kinetra_model::Target;

pub(crate) use rows::Rows;

use crate::dual::{Dual, Tangent};
use crate::engine::Engine;
use crate::error::{Error, ErrorKind, Result};
use crate::observer::Observer;
use crate::plan::{Amount, Plan};
use crate::rules::Rules;
use crate::selection::name_of;
use crate::time_course::TimeCourse;
use cycles::Cycles;
use events::Events;
use infusions::Infusions;
use progress::Progress;
use steady_state::Equilibration;

/// How often one instant may move from a threshold and fire events that put it back.
const MAX_DEPARTURES: usize = 10_000;

enum Phase<'p> {
    Uninitialized,
    Equilibrating(Equilibration),
    Cycling(Cycles<'p>),
    Running,
    /// From the end of the run to a steady state.
    Settling(Equilibration),
}

pub(crate) struct Executor<'p> {
    plan: &'p Plan,
    phase: Phase<'p>,
    events: Events<'p>,
    infusions: Infusions,
    /// The index of the next instant of the plan.
    next_change: usize,
    progress: Progress,
    assignments: Vec<(Target, Dual)>,
    variables: Vec<f64>,
    pub rows: Rows<'p>,
    pub observer: Option<Box<dyn Observer>>,
}

impl<'p> Executor<'p> {
    /// `seed` and `stream` decide the order of simultaneous events of equal priority.
    pub fn new(
        plan: &'p Plan,
        rules: &'p Rules,
        variables: Vec<f64>,
        observer: Option<Box<dyn Observer>>,
        [seed, stream]: [u64; 2],
    ) -> Self {
        Self {
            plan,
            phase: Phase::Uninitialized,
            events: Events::new(plan, rules, seed, stream),
            infusions: Infusions::new(plan.clock.start),
            next_change: 0,
            progress: Progress::new(plan.clock.start),
            assignments: Vec::new(),
            variables,
            rows: Rows::new(plan),
            observer,
        }
    }

    /// Whether the engine's steps belong to the output.
    pub fn is_recording(&self) -> bool {
        matches!(self.phase, Phase::Running)
    }

    /// The result of the run, from its rows and the times that they report.
    pub fn conclude(&mut self, time: Vec<f64>, mut values: Vec<f64>) -> TimeCourse {
        let recording = self.plan.recording.clone();
        for column in recording.time_columns() {
            values.chunks_mut(recording.columns.len()).zip(&time).for_each(|(row, &time)| row[column] = time);
        }
        let observed = self.observer.as_mut().map(|observer| observer.finish()).unwrap_or_default();
        let warnings = std::mem::take(&mut self.events.warnings);
        let derivatives = std::mem::take(&mut self.rows.derivatives);
        TimeCourse {
            recording,
            time,
            values,
            derivatives,
            observed,
            warnings,
            statistics: Default::default(),
            handover: self.events.hand_over(),
        }
    }

    /// Does what is due at the engine's time, and returns the time to advance to, or `None` at the end.
    pub fn resume(&mut self, engine: &mut impl Engine) -> Result<Option<f64>> {
        let was_running = self.is_recording();
        let outcome = match self.phase {
            Phase::Uninitialized => self.initialize(engine),
            Phase::Equilibrating(_) | Phase::Settling(_) => self.equilibrate(engine),
            Phase::Cycling(_) => self.cycle(engine),
            Phase::Running => self.pass_instant(engine),
        };
        outcome.map_err(|error| if was_running && self.is_recording() { error } else { self.in_phase(error) })
    }

    /// Tells an error of an equilibration from one of the run.
    pub fn in_phase(&self, error: Error) -> Error {
        match (&self.phase, error.kind()) {
            (Phase::Equilibrating(_) | Phase::Cycling(_) | Phase::Settling(_), ErrorKind::Integration) => {
                error.within("on the way to the steady state")
            }
            _ => error,
        }
    }

    fn initialize(&mut self, engine: &mut impl Engine) -> Result<Option<f64>> {
        // Of two values for one symbol the later holds.
        self.assignments.clear();
        self.assignments.extend(self.plan.model.overrides().iter().map(|&(it, value)| (it, value.into())));
        self.evaluate(&self.plan.overrides, self.plan.clock.start, engine)?;
        engine.initialize(self.plan.clock.start, &self.assignments)?;
        if let Some(regimen) = &self.plan.regimen {
            self.phase = Phase::Cycling(Cycles::new(self.plan, regimen, engine));
            return self.cycle(engine);
        }
        match self.plan.steady_state {
            Some(test) => {
                self.phase = Phase::Equilibrating(Equilibration::new(self.plan, test, self.plan.clock.start));
                self.equilibrate(engine)
            }
            None => self.start(engine),
        }
    }

    /// The end of an infusion or a delayed event if that comes first, else `time`.
    fn next_stop_before(&self, time: f64) -> f64 {
        self.events.next_due_before(self.infusions.next_end_before(time))
    }

    fn start(&mut self, engine: &mut impl Engine) -> Result<Option<f64>> {
        self.phase = Phase::Running;
        self.progress.restart(self.plan.clock.start);
        engine.begin()?;
        self.tell_initial_amounts(engine);
        self.rows.before_start(engine);
        self.jump(engine)?;
        self.rows.at_start(engine)?;
        self.leave_instant(engine, false)
    }

    fn pass_instant(&mut self, engine: &mut impl Engine) -> Result<Option<f64>> {
        self.rows.before_jump(engine)?;
        self.show_observer(engine);
        let has_jumped = self.jump(engine)?;
        self.rows.at_instant(engine);
        self.leave_instant(engine, has_jumped)
    }

    /// Applies the change that is due, then the doses, and then fires the events. Says whether anything jumped.
    fn jump(&mut self, engine: &mut impl Engine) -> Result<bool> {
        let (plan, now) = (self.plan, engine.time());
        let Some(instant) = plan.instants.get(self.next_change).filter(|instant| instant.time <= now) else {
            self.infusions.update(engine)?;
            engine.arrive()?;
            return self.fire(engine);
        };
        self.next_change += 1;
        self.progress.restart(now);
        self.assignments.clear();
        self.evaluate(&instant.values, now, engine)?;
        engine.arrive()?;
        engine.move_instant(&Tangent::ZERO);
        self.events.note_false_triggers(engine);
        if !self.assignments.is_empty() {
            self.change(engine)?;
        }
        self.give(instant.doses.iter().copied(), engine)?;
        Ok(self.fire(engine)? || instant.is_jump())
    }

    /// Adds `values` to the assignments.
    fn evaluate(&mut self, values: &[(Target, Amount)], now: f64, engine: &mut impl Engine) -> Result<()> {
        for (target, amount) in values {
            let given @ Dual { value, .. } = amount.evaluate(engine, &self.variables);
            if !value.is_finite() {
                let name = name_of(*target, self.plan.model.symbols());
                return Err(self
                    .plan
                    .failure_at(now, format!("the value for `{name}` is {value}; check what gives it")));
            }
            self.assignments.push((*target, given));
        }
        Ok(())
    }

    fn show_observer(&mut self, engine: &mut impl Engine) {
        if let Some(observer) = &mut self.observer {
            observer.instant(engine.time(), engine.observed());
        }
    }

    fn leave_instant(&mut self, engine: &mut impl Engine, mut has_jumped: bool) -> Result<Option<f64>> {
        let (plan, is_over) = (self.plan, engine.time() >= self.plan.clock.end);
        if !is_over {
            has_jumped |= self.depart(engine)?;
            self.check_progress(engine, plan.clock.end)?;
        }
        self.rows.after_jump(engine, has_jumped)?;
        self.show_observer(engine);
        self.book_infusions();
        if let Some(test) = plan.final_steady_state.filter(|_| is_over) {
            self.phase = Phase::Settling(Equilibration::new(plan, test, engine.time()));
            return self.equilibrate(engine);
        }
        let until = plan.instants.get(self.next_change).map_or(plan.clock.end, |instant| instant.time);
        Ok((!is_over).then(|| self.next_stop_before(until)))
    }

    /// Fires what becomes true just after this instant, and says whether anything did.
    fn depart(&mut self, engine: &mut impl Engine) -> Result<bool> {
        let mut has_fired = false;
        for _ in 0..MAX_DEPARTURES {
            if !engine.depart()? {
                return Ok(has_fired);
            }
            has_fired |= self.fire(engine)?;
        }
        Err(if has_fired { self.events.endless_cascade(engine.time()) } else { self.stuck(engine) })
    }
}
