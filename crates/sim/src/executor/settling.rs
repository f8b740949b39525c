//! The instants on the way to a steady state, periodic or not. They make no rows.

use super::{Executor, Phase};
use crate::engine::Engine;
use crate::error::Result;

impl Executor<'_> {
    pub(super) fn equilibrate(&mut self, engine: &mut impl Engine) -> Result<Option<f64>> {
        self.infusions.update(engine)?;
        engine.arrive()?;
        self.events.fire(engine)?;
        self.depart(engine)?;
        let is_final = matches!(self.phase, Phase::Settling(_));
        let next_due = (self.infusions.count() + self.events.pending_count() > 0)
            .then(|| self.next_stop_before(f64::INFINITY));
        let (Phase::Equilibrating(equilibration) | Phase::Settling(equilibration)) = &mut self.phase else {
            unreachable!("called in these phases alone")
        };
        let Some(checkpoint) = equilibration.next_checkpoint(self.plan, engine, next_due)? else {
            engine.settle_tangents(equilibration.duration())?;
            self.events.warnings.extend(equilibration.warning(self.plan, is_final));
            if is_final {
                engine.record(self.rows.take_next());
                return Ok(None);
            }
            engine.set_time(self.plan.clock.start)?;
            return self.start(engine);
        };
        self.check_progress(engine, checkpoint)?;
        Ok(Some(checkpoint.min(next_due.unwrap_or(checkpoint))))
    }

    pub(super) fn cycle(&mut self, engine: &mut impl Engine) -> Result<Option<f64>> {
        let now = engine.time();
        let Phase::Cycling(cycles) = &mut self.phase else { unreachable!("called in this phase alone") };
        self.infusions.update(engine)?;
        if cycles.has_settled(engine, self.infusions.count() + self.events.pending_count())? {
            cycles.reset_accumulated(engine)?;
            self.infusions.rewind(now);
            self.events.rewind(now);
            engine.set_time(self.plan.clock.start)?;
            return self.start(engine);
        }
        let (due, next_stop) = (cycles.take_due(now), cycles.next_stop());
        engine.arrive()?;
        if due.len() > 0 {
            self.progress.restart(now);
            self.events.note_false_triggers(engine);
            self.give(due, engine)?;
        }
        self.events.fire(engine)?;
        self.depart(engine)?;
        self.check_progress(engine, next_stop)?;
        Ok(Some(self.next_stop_before(next_stop)))
    }
}
