//! What each call of the executor asks of a session.

use kinetra_model::Target;

use super::adapter::{Adapter, Group};
use super::columns::Query;
use super::demands::asked;
use crate::dual::Dual;
use crate::engine::{Calm, Differentiating, Engine, EventMath, Kept, Root};
use crate::error::Result;
use crate::selection::{Selection, name_of, parse_settable};

impl Differentiating for Adapter<'_> {}

impl Engine for Adapter<'_> {
    fn initialize(&mut self, time: f64, overrides: &[(Target, Dual)]) -> Result<()> {
        // Of two values for one symbol the later holds, also if one is an amount and one a concentration.
        let mut last = Vec::<(Target, Dual)>::new();
        for (target, value) in overrides {
            last.retain(|earlier| earlier.0.symbol != target.symbol);
            last.push((*target, value.clone()));
        }
        let overrides = self.named(&last);
        (self.time, self.steps, self.is_caught) = (time, 0, false);
        self.change(|session| session.initialize(time, &overrides))?;
        self.initial = self.values(Group::Initial);
        Ok(())
    }

    fn set_time(&mut self, time: f64) -> Result<()> {
        self.time = time;
        self.change(|session| session.set_time(time))
    }

    fn time(&self) -> f64 {
        self.time
    }

    /// No session takes a model with `delay`.
    fn longest_lag(&mut self) -> f64 {
        0.0
    }

    /// A session does not count its steps, so these are its segments.
    fn steps(&self) -> u64 {
        self.steps
    }

    fn value(&mut self, selection: Selection) -> f64 {
        let queries = self.queries.clone();
        let singles = &queries[Group::Singles as usize];
        if singles.places.contains_key(&selection.reading()) {
            let values = self.values(Group::Singles);
            return singles.answer_at(self.time, &values, 0).value(selection, self.initial_answer());
        }
        let query = Query::new(&asked([selection]), &self.plan.model);
        let values = self.read(query.names.len(), |session| session.values(&query.names));
        query.answer_at(self.time, &values, 0).value(selection, self.initial_answer())
    }

    fn record(&mut self, row: &mut [f64]) {
        let values = self.values(Group::Recorded);
        self.write_row(Group::Recorded, self.time, &values, 0, row);
    }

    fn observed(&mut self) -> &[f64] {
        let mut row = vec![0.0; self.plan.observed.as_ref().map_or(0, |it| it.columns.len())];
        let values = self.values(Group::Observed);
        self.write_row(Group::Observed, self.time, &values, 0, &mut row);
        self.outputs = row;
        &self.outputs
    }

    fn conditions(&mut self) -> &[f64] {
        let count = self.rules.events.len() + self.rules.constraints.len();
        let known = self.conditions.take();
        let conditions = known.unwrap_or_else(|| self.read(count, |session| session.conditions()));
        self.conditions.insert(conditions)
    }

    fn event_math(&mut self, event: usize, math: EventMath) -> &[f64] {
        let count = match math {
            EventMath::Delay | EventMath::Priority => 1,
            EventMath::Assignments => self.rules.events[event].targets.len(),
        };
        self.outputs = self.read(count, |session| session.event_math(event, math));
        &self.outputs
    }

    fn motion(&mut self) -> Vec<(usize, f64, f64)> {
        let symbols = self.plan.model.symbols();
        let of_state = |(name, value, rate): (String, f64, f64)| {
            Ok((parse_settable(&name, symbols)?.symbol, value, rate))
        };
        self.call(|session| session.motion()?.into_iter().map(of_state).collect()).unwrap_or_default()
    }

    /// Newton's method needs a Jacobian, which a session does not give.
    fn find_root(&mut self, _: Calm) -> Result<Root> {
        Ok(Root::Unknown)
    }

    fn assign(&mut self, values: &[(Target, Dual)], kept: Kept) -> Result<()> {
        let values = self.named(values);
        self.change(|session| session.assign(&values, kept))
    }

    fn set_inflow(&mut self, symbol: usize, rate: Dual) -> Result<()> {
        let name = name_of(Target::extensive(symbol), self.plan.model.symbols());
        self.change(|session| session.set_inflow(&name, rate.value))
    }

    fn arrive(&mut self) -> Result<()> {
        self.change(|session| session.arrive())
    }

    fn depart(&mut self) -> Result<bool> {
        let has_moved = self.change(|session| session.depart())?;
        self.is_caught = !has_moved && self.call(|session| session.is_caught())?;
        Ok(has_moved)
    }

    fn is_caught(&self) -> bool {
        self.is_caught
    }

    fn describe_roots(&self) -> String {
        self.session.describe_roots().unwrap_or_else(|_| "a comparison".to_owned())
    }
}
