//! The table of a run, and which of its rows see which side of a jump.
//!
//! The engine adds the rows between two stops. At a stop the executor adds the rest.

use crate::engine::Engine;
use crate::error::Result;
use crate::plan::{MAX_OUTPUT_VALUES, OutputTime, Plan, Schedule, too_much_output};

pub(crate) struct Rows<'p> {
    plan: &'p Plan,
    schedule: Option<&'p Schedule>,
    /// The length of a row, which in a run with derivatives has those after its values.
    columns: usize,
    /// The rows so far.
    count: usize,
    /// The first and the last time of the latest jumps that count as one.
    chain: (f64, f64),
    /// The time of each row, if there is no schedule.
    pub times: Vec<f64>,
    pub values: Vec<f64>,
    /// Once the table is taken.
    pub derivatives: Vec<f64>,
}

impl<'p> Rows<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let (schedule, columns) = (plan.schedule.as_ref(), plan.columns().len());
        let values = vec![0.0; schedule.map_or(0, |schedule| schedule.rows.len() * columns)];
        Self {
            plan,
            schedule,
            columns,
            count: 0,
            chain: (f64::NEG_INFINITY, f64::NEG_INFINITY),
            times: Vec::new(),
            values,
            derivatives: Vec::new(),
        }
    }

    /// Makes room in each scheduled row for the derivatives in so many `directions`.
    pub fn differentiate(&mut self, directions: usize) {
        self.columns *= 1 + directions;
        self.values.resize(self.values.len() * (1 + directions), 0.0);
    }

    pub fn count(&self) -> usize {
        self.count
    }

    fn next(&self) -> Option<&'p OutputTime> {
        self.schedule?.rows.get(self.count)
    }

    /// The time of the next scheduled row, or infinity.
    pub fn next_time(&self) -> f64 {
        self.next().map_or(f64::INFINITY, |row| row.time)
    }

    /// The scheduled rows that are still to come.
    pub fn ahead(&self) -> &'p [OutputTime] {
        self.schedule.map_or(&[], |schedule| &schedule.rows[self.count..])
    }

    /// Takes the next scheduled row, to be filled.
    pub fn take_next(&mut self) -> &mut [f64] {
        self.count += 1;
        &mut self.values[(self.count - 1) * self.columns..][..self.columns]
    }

    /// The distinct times of the scheduled rows that are still to come before `until`.
    pub fn times_before(&self, until: f64) -> Option<Vec<f64>> {
        let ahead = self.schedule?.rows[self.count..].iter().map(|row| row.time);
        let mut times: Vec<f64> = ahead.take_while(|&time| time < until).collect();
        times.dedup();
        Some(times)
    }

    /// Adds a row that no schedule has, to be filled.
    pub fn add(&mut self, time: f64) -> Result<&mut [f64]> {
        if self.values.len() + self.times.len() > MAX_OUTPUT_VALUES {
            return Err(too_much_output(self.count, self.columns));
        }
        self.times.push(time);
        self.values.resize(self.values.len() + self.columns, 0.0);
        Ok(self.take_next())
    }

    /// Keeps the first `count` of the rows that were added.
    pub fn truncate(&mut self, count: usize) {
        self.count = count;
        self.times.truncate(count);
        self.values.truncate(count * self.columns);
    }

    /// The times that the rows report, and their values.
    pub fn take_table(&mut self) -> (Vec<f64>, Vec<f64>) {
        let own = self.plan.columns().len();
        if self.columns > own {
            for row in std::mem::take(&mut self.values).chunks(self.columns) {
                self.values.extend_from_slice(&row[..own]);
                self.derivatives.extend_from_slice(&row[own..]);
            }
        }
        let shifted = || self.times.iter().map(|time| time + self.plan.clock.shift).collect();
        (self.plan.output_times().unwrap_or_else(shifted), std::mem::take(&mut self.values))
    }

    /// Takes the scheduled rows that precede the changes of the start.
    pub(super) fn before_start(&mut self, engine: &mut impl Engine) {
        while self.next().is_some_and(|row| row.is_before && row.time <= engine.time()) {
            engine.record(self.take_next());
        }
    }

    pub(super) fn at_start(&mut self, engine: &mut impl Engine) -> Result<()> {
        self.at_instant(engine);
        if self.schedule.is_none() { self.append(engine) } else { Ok(()) }
    }

    pub(super) fn before_jump(&mut self, engine: &mut impl Engine) -> Result<()> {
        let Some(schedule) = self.schedule else { return self.append(engine) };
        let (now, reach) = (engine.time(), schedule.reach(engine.time(), self.plan.clock.start));
        // A row that waits for a change just ahead is left to that.
        let waits = |row: &OutputTime| row.time > now && self.is_change_time(row.time);
        let is_due = |row: &&OutputTime| {
            row.time < now - reach || (row.is_before && row.time <= now + reach && !waits(row))
        };
        let due = schedule.rows[self.count..].iter().take_while(|row| row.time <= now + reach).enumerate();
        for _ in 0..due.filter(|(_, row)| is_due(row)).last().map_or(0, |(last, _)| last + 1) {
            engine.record(self.take_next());
        }
        Ok(())
    }

    /// Takes the scheduled rows at this time, and again those that only just preceded it.
    pub(super) fn at_instant(&mut self, engine: &mut impl Engine) {
        let Some(schedule) = self.schedule else { return };
        let (now, reach) = (engine.time(), schedule.reach(engine.time(), self.plan.clock.start));
        self.chain = (if now - self.chain.1 <= reach { self.chain.0 } else { now }, now);
        while self.count > 0
            && !schedule.rows[self.count - 1].is_before
            && schedule.rows[self.count - 1].time >= self.chain.0 - reach
        {
            self.count -= 1;
        }
        let ahead = if schedule.grid_resolution.is_some() { 0.0 } else { reach };
        while self
            .next()
            .is_some_and(|row| row.time <= now || (row.time <= now + ahead && !self.is_change_time(row.time)))
        {
            engine.record(self.take_next());
        }
    }

    /// In the limit from the right. The steps of the integrator get a second row if anything has jumped.
    pub(super) fn after_jump(&mut self, engine: &mut impl Engine, has_jumped: bool) -> Result<()> {
        match self.schedule {
            Some(Schedule { grid_resolution: Some(_), .. }) => self.at_instant(engine),
            Some(_) => {}
            None => {
                self.append(engine)?;
                let (before, after) = self.values[(self.count - 2) * self.columns..].split_at(self.columns);
                if !has_jumped
                    && before.iter().zip(after).all(|(&before, &after)| is_continuous(before, after))
                {
                    self.truncate(self.count - 1);
                }
            }
        }
        Ok(())
    }

    fn is_change_time(&self, time: f64) -> bool {
        self.plan.instants.binary_search_by(|instant| instant.time.total_cmp(&time)).is_ok()
    }

    fn append(&mut self, engine: &mut impl Engine) -> Result<()> {
        let row = self.add(engine.time())?;
        engine.record(row);
        Ok(())
    }
}

fn is_continuous(before: f64, after: f64) -> bool {
    before == after || (before - after).abs() <= 1e-12 * before.abs() || (before.is_nan() && after.is_nan())
}
