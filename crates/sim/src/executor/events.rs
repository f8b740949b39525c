//! SBML's events: triggers, delays, persistence and priorities. Constraints are watched alongside.

use kinetra_model::Target;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use super::ledger;
use crate::dual::{Dual, Tangent};
use crate::engine::{Engine, EventMath, Kept, end_of_instant};
use crate::error::{Error, Result};
use crate::handover::{Handover, Waiting};
use crate::observer::{Agent, Ledger};
use crate::plan::Plan;
use crate::rules::{EventRule, Rules};

/// How many executions at one instant, beyond ten for each event, count as endless.
const MAX_CASCADE: usize = 10_000;
/// The most executions that may wait for their delay to pass.
const MAX_PENDING: usize = 1_000_000;

/// An event that has triggered and not yet executed.
struct Pending {
    event: usize,
    due: f64,
    /// The tangent of that time.
    shift: Tangent,
    /// The values from the time of the trigger, if the event uses those.
    values: Option<Vec<Dual>>,
}

pub(super) struct Events<'p> {
    plan: &'p Plan,
    rules: &'p Rules,
    events: &'p [EventRule<Target>],
    /// The last value of each trigger, and then whether each constraint has held so far.
    conditions: Vec<bool>,
    /// By ascending due time, and then in the order of triggering.
    pending: Vec<Pending>,
    /// When each event last executed.
    last_executed: Vec<f64>,
    seed: (u64, u64),
    random: Option<Box<ChaCha8Rng>>,
    pub warnings: Vec<String>,
}

impl<'p> Events<'p> {
    pub fn new(plan: &'p Plan, rules: &'p Rules, seed: u64, stream: u64) -> Self {
        let triggers = rules.events.iter().map(|event| event.initial_value);
        let fresh = || triggers.chain(rules.constraints.iter().map(|_| true)).collect();
        let resume = |waiting: &Waiting| Pending {
            event: waiting.event,
            due: plan.clock.start + f64::from_bits(waiting.remaining_delay),
            shift: Tangent::ZERO,
            values: waiting
                .values
                .as_ref()
                .map(|it| it.iter().map(|&it| f64::from_bits(it).into()).collect()),
        };
        Self {
            plan,
            rules,
            events: &rules.events,
            conditions: plan.handover.as_ref().map_or_else(fresh, |it| it.conditions.clone()),
            pending: plan.handover.iter().flat_map(|it| &it.waiting).map(resume).collect(),
            last_executed: vec![f64::NEG_INFINITY; rules.events.len()],
            seed: (seed, stream),
            random: None,
            warnings: Vec::new(),
        }
    }

    /// At the end of the run.
    pub fn hand_over(&mut self) -> Handover {
        let suspend = |pending: &Pending| Waiting {
            event: pending.event,
            remaining_delay: (pending.due - self.plan.clock.end).to_bits(),
            values: pending.values.as_ref().map(|it| it.iter().map(|it| it.value.to_bits()).collect()),
        };
        Handover {
            waiting: self.pending.iter().map(suspend).collect(),
            conditions: std::mem::take(&mut self.conditions),
            is_steady: self.plan.final_steady_state.is_some(),
        }
    }

    /// When the next delayed event executes.
    pub fn next_due(&self) -> Option<f64> {
        self.pending.first().map(|pending| pending.due)
    }

    /// The same, or `time` if that is not later by more than rounding.
    pub fn next_due_before(&self, time: f64) -> f64 {
        self.next_due().filter(|&due| end_of_instant(due, self.plan.clock.start) < time).unwrap_or(time)
    }

    /// Whether the model has events.
    pub fn may_assign(&self) -> bool {
        !self.events.is_empty()
    }

    /// How many executions wait for their delay to pass.
    pub fn pending_count(&self) -> usize {
        self.pending.len()
    }

    /// Follows the clock, which is set back from `now` to the start.
    pub fn rewind(&mut self, now: f64) {
        self.pending.iter_mut().for_each(|pending| pending.due = self.plan.clock.start + (pending.due - now));
        self.last_executed.fill(f64::NEG_INFINITY);
    }

    /// Before a change: a trigger that is false now may be made true by it.
    pub fn note_false_triggers(&mut self, engine: &mut impl Engine) {
        if !self.events.is_empty() {
            for (event, &value) in engine.conditions()[..self.events.len()].iter().enumerate() {
                if value == 0.0 && self.conditions[event] {
                    self.turn_false(event);
                }
            }
        }
    }

    /// Executes all that is due, one at a time, with what that triggers. Says whether anything was.
    pub fn fire(&mut self, engine: &mut impl Engine) -> Result<bool> {
        self.fire_and_book(engine, None)
    }

    pub fn fire_and_book(
        &mut self,
        engine: &mut impl Engine,
        mut ledger: Option<&mut (dyn Ledger + 'static)>,
    ) -> Result<bool> {
        if self.conditions.is_empty() {
            return Ok(false);
        }
        for executed in 0..MAX_CASCADE + 10 * self.events.len() + self.pending.len() {
            self.scan_triggers(engine)?;
            let Some(next) = self.choose(engine) else {
                self.check_constraints(engine);
                return Ok(executed > 0);
            };
            let Pending { event, values, shift, .. } = self.pending.remove(next);
            engine.move_instant(&shift);
            let values = values.unwrap_or_else(|| assigned_values(event, engine));
            let targets = self.events[event].targets.iter().copied();
            let values: Vec<(Target, Dual)> = targets.zip(values).collect();
            match (ledger.as_deref_mut(), self.rules.own_indices[event]) {
                (None, _) => engine.assign(&values, Kept::Amount)?,
                (ledger, Some(own)) => ledger::assign(self.plan, Agent::Event(own), &values, engine, ledger)?,
                (Some(_), None) => {
                    let label = &self.events[event].label;
                    let cause = format!("the event {label} of this engine cannot be booked; give it an id");
                    return Err(self.plan.failure_at(engine.time(), cause));
                }
            }
            self.last_executed[event] = engine.time();
        }
        Err(self.endless_cascade(engine.time()))
    }

    fn scan_triggers(&mut self, engine: &mut impl Engine) -> Result<()> {
        let now = engine.conditions()[..self.events.len()].iter().zip(&self.conditions).enumerate();
        let turned: Vec<usize> =
            now.filter(|&(_, (&now, &before))| (now != 0.0) != before).map(|(event, _)| event).collect();
        for event in turned {
            if self.conditions[event] { self.turn_false(event) } else { self.trigger(event, engine)? }
        }
        Ok(())
    }

    fn turn_false(&mut self, event: usize) {
        self.conditions[event] = false;
        if !self.events[event].persistent {
            self.pending.retain(|pending| pending.event != event);
        }
    }

    fn trigger(&mut self, event: usize, engine: &mut impl Engine) -> Result<()> {
        self.conditions[event] = true;
        let (definition, now) = (&self.events[event], engine.time());
        let delay = if definition.has_delay { engine.event_math(event, EventMath::Delay)[0] } else { 0.0 };
        if delay < 0.0 || delay.is_nan() {
            let cause =
                format!("the delay of the event {} is {delay}; it must not be negative", definition.label);
            return Err(self.plan.failure_at(now, cause));
        }
        if self.pending.len() >= MAX_PENDING {
            let cause = format!(
                "the event {} triggers with {MAX_PENDING} executions waiting; shorten its delay",
                definition.label
            );
            return Err(self.plan.failure_at(now, cause));
        }
        let mut shift = engine.follow_trigger(event);
        engine.event_tangents(event, EventMath::Delay).iter().for_each(|of_delay| shift.add(1.0, of_delay));
        let values = definition.use_values_from_trigger_time.then(|| assigned_values(event, engine));
        let due = now + delay;
        let place = self.pending.partition_point(|other| other.due <= due);
        self.pending.insert(place, Pending { event, due, shift, values });
        Ok(())
    }

    /// The due execution of the highest priority, drawn at random among equals. Those without a priority
    /// follow, in their order.
    fn choose(&mut self, engine: &mut impl Engine) -> Option<usize> {
        let now = end_of_instant(engine.time(), self.plan.clock.start);
        let due = &self.pending[..self.pending.partition_point(|pending| pending.due <= now)];
        let (mut highest, mut candidates) = (f64::NEG_INFINITY, Vec::new());
        for (index, pending) in
            due.iter().enumerate().filter(|it| due.len() > 1 && self.events[it.1.event].has_priority)
        {
            let priority = engine.event_math(pending.event, EventMath::Priority)[0];
            if priority > highest {
                (highest, candidates) = (priority, Vec::new());
            }
            candidates.extend((priority == highest).then_some(index));
        }
        match candidates[..] {
            [] => (!due.is_empty()).then_some(0),
            [only] => Some(only),
            _ => {
                let random = self.random.get_or_insert_with(|| {
                    let mut random = ChaCha8Rng::seed_from_u64(self.seed.0);
                    random.set_stream(self.seed.1);
                    Box::new(random)
                });
                Some(candidates[(random.next_u64() % candidates.len() as u64) as usize])
            }
        }
    }

    fn check_constraints(&mut self, engine: &mut impl Engine) {
        let (constraints, now) = (&self.rules.constraints, engine.time());
        if constraints.is_empty() {
            return;
        }
        let states = self.conditions.iter_mut().zip(engine.conditions()).skip(self.events.len());
        for (constraint, (has_held, &holds)) in constraints.iter().zip(states) {
            if holds == 0.0 && std::mem::take(has_held) {
                let (position, time) = (constraint.position, self.plan.clock.describe(now));
                let message =
                    constraint.message.as_ref().map_or(String::new(), |message| format!(": {message}"));
                self.warnings
                    .push(format!("the constraint at {position} is violated from the time {time}{message}"));
            }
        }
    }

    /// Names the events that have executed since `time`.
    pub fn describe_recent(&self, time: f64) -> Option<String> {
        const LISTED: usize = 5;
        let recent = self.events.iter().zip(&self.last_executed).filter(|(_, last)| **last >= time);
        let labels: Vec<&str> = recent.map(|(event, _)| event.label.as_str()).take(LISTED).collect();
        (!labels.is_empty()).then(|| format!("the event {}", labels.join(" or ")))
    }

    pub fn endless_cascade(&self, time: f64) -> Error {
        let events = self.describe_recent(time).unwrap_or_default();
        let remedy = "give one a delay, or let its assignment keep the triggers false";
        self.plan.failure_at(time, format!("{events} fires in an endless cascade; {remedy}"))
    }
}

fn assigned_values(event: usize, engine: &mut impl Engine) -> Vec<Dual> {
    let tangents = engine.event_tangents(event, EventMath::Assignments);
    Dual::zip(engine.event_math(event, EventMath::Assignments), tangents)
}
