//! A session as the engine that the executor sees.
//!
//! Any call into a session may fail, but a read of the executor cannot. So the first failure is kept, reads
//! give placeholders from then on, and the driver reports that failure in place of whatever followed.

use std::rc::Rc;

use kinetra_model::Target;

use super::columns::{Answer, Query};
use super::demands::Demands;
use super::session::{Opener, Segment, Session};
use crate::dual::Dual;
use crate::error::{Error, ErrorKind, Result};
use crate::plan::Plan;
use crate::rules::{EventRule, Rules};
use crate::selection::{name_of, parse_settable};
use crate::settings::Settings;

/// The values that are read in one call.
#[derive(Clone, Copy)]
pub(super) enum Group {
    Recorded,
    Observed,
    Singles,
    Initial,
}

pub(super) struct Adapter<'p> {
    pub plan: &'p Plan,
    pub rules: Rc<Rules>,
    engine: &'p str,
    pub session: Box<dyn Session>,
    /// By group.
    pub queries: Rc<[Query; 4]>,
    /// By group, and for the conditions: what was read since the state last changed.
    answers: [Option<Vec<f64>>; 4],
    pub conditions: Option<Vec<f64>>,
    pub initial: Vec<f64>,
    pub outputs: Vec<f64>,
    pub time: f64,
    pub steps: u64,
    pub is_caught: bool,
    failure: Option<Error>,
}

impl<'p> Adapter<'p> {
    pub fn open(opener: &'p dyn Opener, plan: &'p Plan, settings: &Settings) -> Result<Self> {
        settings.validate()?;
        let (model, engine) = (&plan.model, opener.name());
        settings.method.require_deterministic(&format!("the {engine} engine"))?;
        let demands = Demands::of(plan, engine)?;
        let [reads, sets] = [&demands.reads, &demands.sets].map(|it| Query::new(it, model).names);
        let session = opener.open(model, settings, &reads, &sets)?;
        let (events, constraints) = session.rules()?;
        let events = events.into_iter().map(|event| resolve(event, plan)).collect::<Result<_>>()?;
        let queries = [
            Query::of_recording(&plan.recording, model),
            plan.observed.as_ref().map(|it| Query::of_recording(it, model)).unwrap_or_default(),
            Query::new(&demands.singles, model),
            Query::new(&demands.initial, model),
        ];
        Ok(Self {
            plan,
            rules: Rc::new(Rules::of_other(events, constraints, model.rules())),
            engine,
            session,
            queries: Rc::new(queries),
            answers: Default::default(),
            conditions: None,
            initial: Vec::new(),
            outputs: Vec::new(),
            time: plan.clock.start,
            steps: 0,
            is_caught: false,
            failure: None,
        })
    }

    /// The failure that ends this run, after which the next may begin.
    pub fn take_failure(&mut self) -> Option<Error> {
        self.failure.take()
    }

    /// Integrates, with rows of `group` if any are wanted.
    pub fn advance(&mut self, until: f64, times: Option<&[f64]>, group: Option<Group>) -> Result<Segment> {
        let (queries, from) = (self.queries.clone(), self.time);
        let names = group.map_or(&[][..], |group| &queries[group as usize].names);
        let segment = self.change(|session| {
            let mut segment = session.advance(until, times, names)?;
            segment.values = counted(segment.values, segment.times.len() * names.len())?;
            if !(from..=until).contains(&segment.reached) {
                return Err(Error::definition(format!("it stopped at {} instead", segment.reached)));
            }
            Ok(segment)
        })?;
        (self.time, self.steps) = (segment.reached, self.steps + 1);
        Ok(segment)
    }

    /// The values of `group` at `times` of the last segment.
    pub fn replay(&mut self, times: &[f64], group: Group) -> Result<Vec<f64>> {
        let queries = self.queries.clone();
        let names = &queries[group as usize].names;
        if times.is_empty() || names.is_empty() {
            return Ok(Vec::new());
        }
        self.call(|session| counted(session.replay(times, names)?, times.len() * names.len()))
    }

    /// Writes the recorded or the observed columns, from the row `index` of the values of that group.
    pub fn write_row(&self, group: Group, time: f64, values: &[f64], index: usize, row: &mut [f64]) {
        let recording = match (group, &self.plan.observed) {
            (Group::Observed, Some(observed)) => observed,
            _ => &self.plan.recording,
        };
        let answer = self.queries[group as usize].answer_at(time, values, index);
        answer.write_row(recording, self.initial_answer(), row);
    }

    pub fn initial_answer(&self) -> Answer<'_> {
        self.queries[Group::Initial as usize].answer_at(self.plan.clock.start, &self.initial, 0)
    }

    pub fn call<T>(&mut self, call: impl FnOnce(&mut dyn Session) -> Result<T>) -> Result<T> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        call(&mut *self.session).map_err(|error| {
            let error = match error.kind() {
                ErrorKind::Interrupted => error,
                _ => {
                    let time = self.plan.clock.describe(self.time);
                    let message = format!("from the time {time}: the {} engine failed: {error}", self.engine);
                    Error::new(ErrorKind::Integration, message)
                }
            };
            self.failure.insert(error).clone()
        })
    }

    /// A call after which all must be read again.
    pub fn change<T>(&mut self, call: impl FnOnce(&mut dyn Session) -> Result<T>) -> Result<T> {
        (self.answers, self.conditions) = Default::default();
        self.call(call)
    }

    /// `count` values, which are 0 after a failure.
    pub fn read(
        &mut self,
        count: usize,
        call: impl FnOnce(&mut dyn Session) -> Result<Vec<f64>>,
    ) -> Vec<f64> {
        if count == 0 {
            return Vec::new();
        }
        self.call(|session| counted(call(session)?, count)).unwrap_or_else(|_| vec![0.0; count])
    }

    pub fn values(&mut self, group: Group) -> Vec<f64> {
        let values = self.answers[group as usize].take().unwrap_or_else(|| {
            let queries = self.queries.clone();
            let names = &queries[group as usize].names;
            self.read(names.len(), |session| session.values(names))
        });
        self.answers[group as usize].insert(values).clone()
    }

    pub fn named(&self, values: &[(Target, Dual)]) -> Vec<(String, f64)> {
        values.iter().map(|(target, it)| (name_of(*target, self.plan.model.symbols()), it.value)).collect()
    }
}

fn resolve(event: EventRule<String>, plan: &Plan) -> Result<EventRule<Target>> {
    let targets = event.targets.iter().map(|name| parse_settable(name, plan.model.symbols()));
    Ok(EventRule {
        targets: targets.collect::<Result<_>>()?,
        label: event.label,
        initial_value: event.initial_value,
        persistent: event.persistent,
        use_values_from_trigger_time: event.use_values_from_trigger_time,
        has_delay: event.has_delay,
        has_priority: event.has_priority,
    })
}

fn counted(values: Vec<f64>, count: usize) -> Result<Vec<f64>> {
    if values.len() == count {
        Ok(values)
    } else {
        Err(Error::definition(format!("it gave {} values in place of {count}", values.len())))
    }
}
