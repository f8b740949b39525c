//! The observer of an audited run. It shows each journal the solution, and says when a row is due.

use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use kinetra_model::Calculus;
use kinetra_sim::{
    Booking, Error, ErrorKind, Interrupt, Ledger, Observer, Plan, Points, Quintic, Result, Settings,
    TimeCourse,
};

use super::columns::Columns;
use super::definition::blame;
use super::journal::{Journal, Step};
use super::jumps::{self, Names};
use crate::observables::solution::Timing;

/// A plan that observes the columns of balances.
pub struct Run<'a> {
    plan: &'a Plan,
    columns: Arc<[Columns]>,
    names: Arc<Names>,
}

pub struct Books {
    /// By balance.
    pub journals: Vec<Journal>,
    pub mean_step: f64,
    pub warnings: Vec<String>,
}

impl<'a> Run<'a> {
    pub fn new(plan: &'a Plan, columns: Vec<Columns>, calculus: &Calculus) -> Self {
        let symbols = calculus.structure.symbols.iter().map(|symbol| symbol.id.clone()).collect();
        let events = calculus.equations.events.iter().map(|event| event.label.clone()).collect();
        Self { plan, columns: columns.into(), names: Arc::new(Names { symbols, events }) }
    }

    /// The rows are at the reported times of `grid`, or else at the steps.
    pub fn keep_books(
        &self,
        grid: Option<Vec<f64>>,
        settings: &Settings,
        interrupt: &dyn Interrupt,
    ) -> Result<Books> {
        let ((sender, receiver), timing) = (channel(), Timing::of(self.plan));
        let bookkeeper = Bookkeeper {
            journals: self.columns.iter().map(Journal::new).collect(),
            infusions: vec![0.0; self.names.symbols.len()],
            columns: self.columns.clone(),
            names: self.names.clone(),
            rows: Rows { timing, grid, taken: 0, latest: f64::NEG_INFINITY },
            open: None,
            is_between_stops: false,
            pieces: [0; 2],
            sender,
        };
        let mut point = Point { observer: Some(Box::new(bookkeeper)), outcome: None };
        self.plan.run_points(settings, interrupt, &mut point)?;
        let warnings = point.outcome.expect("a run finishes its point")?.warnings().to_vec();
        let (journals, pieces): (Vec<Journal>, usize) =
            receiver.try_recv().expect("its observer is finished");
        for (journal, columns) in journals.iter().zip(&*self.columns) {
            if let Some((time, what)) = journal.fault {
                let time = time + timing.shift;
                let cause =
                    format!("its {what} is no finite number from the time {time}; check what it reads");
                return Err(blame(&columns.id, Error::new(ErrorKind::Integration, cause)));
            }
        }
        Ok(Books { journals, mean_step: (timing.end - timing.start) / pieces.max(1) as f64, warnings })
    }
}

struct Point {
    observer: Option<Box<dyn Observer>>,
    outcome: Option<Result<TimeCourse>>,
}

impl Points for Point {
    fn next(&mut self, _: &mut [f64]) -> Option<(usize, Option<Box<dyn Observer>>)> {
        Some((0, Some(self.observer.take()?)))
    }

    fn finish(&mut self, _: usize, outcome: Result<TimeCourse>) {
        self.outcome = Some(outcome);
    }
}

/// Hands out the reported times of the rows, each once.
struct Rows {
    timing: Timing,
    grid: Option<Vec<f64>>,
    taken: usize,
    /// Without a grid, the time of the last row.
    latest: f64,
}

impl Rows {
    /// Those that `is_due` accepts, given their time in the run and whether they are the side before a jump.
    /// Without a grid, the one at `now` if there is none yet or if `has_jumped`.
    fn take(&mut self, now: f64, has_jumped: bool, is_due: impl Fn(f64, bool) -> bool) -> Vec<f64> {
        let Some(grid) = &self.grid else {
            let is_new = std::mem::replace(&mut self.latest, now) < now || has_jumped;
            return is_new.then_some(now + self.timing.shift).into_iter().collect();
        };
        let is_due =
            |&row: &usize| is_due(grid[row] - self.timing.shift, grid.get(row + 1) == Some(&grid[row]));
        let due: Vec<f64> = (self.taken..grid.len()).take_while(is_due).map(|row| grid[row]).collect();
        self.taken += due.len();
        due
    }
}

struct Bookkeeper {
    columns: Arc<[Columns]>,
    names: Arc<Names>,
    journals: Vec<Journal>,
    rows: Rows,
    /// By symbol.
    infusions: Vec<f64>,
    /// During a stop other than the start: the latest values, and whether any total has jumped.
    open: Option<(Vec<f64>, bool)>,
    is_between_stops: bool,
    /// Since the last stop, and since the start.
    pieces: [usize; 2],
    sender: Sender<(Vec<Journal>, usize)>,
}

impl Bookkeeper {
    /// Books what the switches have done since the latest values, and then `booking`.
    fn catch_up(&mut self, time: f64, values: &[f64], booking: Option<&Booking>) {
        let time = time + self.rows.timing.shift;
        for (journal, columns) in self.journals.iter_mut().zip(&*self.columns) {
            let mut lines = Vec::new();
            if let Some((latest, _)) = &self.open {
                lines = jumps::of_switches(columns, [latest, values], time, &self.names);
            }
            lines
                .extend(booking.into_iter().flat_map(|it| jumps::of_booking(columns, it, time, &self.names)));
            if let Some((_, has_jumped)) = &mut self.open {
                *has_jumped |= !lines.is_empty();
            }
            journal.book(lines);
        }
    }
}

impl Observer for Bookkeeper {
    fn instant(&mut self, time: f64, values: &[f64]) {
        let Timing { resolution, end, .. } = self.rows.timing;
        let is_here = |row: f64| row <= time + resolution;
        self.is_between_stops = !self.is_between_stops;
        let rows = if self.is_between_stops {
            self.catch_up(time, values, None);
            let has_jumped = self.open.take().is_some_and(|open| open.1);
            self.pieces[0] = 0;
            self.rows.take(time, has_jumped, |row, _| is_here(row) || time >= end)
        } else {
            self.open = Some((values.to_vec(), false));
            self.rows
                .take(time, false, |row, is_before| row < time - resolution || (is_before && is_here(row)))
        };
        for (journal, columns) in self.journals.iter_mut().zip(&*self.columns) {
            journal.instant(columns, time, values, &rows);
        }
    }

    fn piece(&mut self, from: f64, to: f64, polynomials: &[Quintic<f64>]) {
        let Timing { resolution, shift, .. } = self.rows.timing;
        let due = self.rows.take(from, false, |row, _| row < to - resolution);
        let fraction = |time: f64| ((time - shift - from) / (to - from)).clamp(0.0, 1.0);
        let rows: Vec<(f64, f64)> = due.into_iter().map(|time| (time, fraction(time))).collect();
        self.pieces = self.pieces.map(|count| count + 1);
        let step =
            Step { from, to, polynomials, count: self.pieces[0], infusions: &self.infusions, rows: &rows };
        for (journal, columns) in self.journals.iter_mut().zip(&*self.columns) {
            journal.step(columns, &step);
        }
    }

    fn ledger(&mut self) -> Option<&mut (dyn Ledger + 'static)> {
        Some(self)
    }

    fn finish(&mut self) -> Vec<f64> {
        self.sender
            .send((std::mem::take(&mut self.journals), self.pieces[1]))
            .expect("the audit waits for them");
        Vec::new()
    }
}

impl Ledger for Bookkeeper {
    fn book(&mut self, booking: &Booking) {
        self.catch_up(booking.time, booking.before, Some(booking));
        if let Some((latest, _)) = &mut self.open {
            latest.copy_from_slice(booking.after);
        }
    }

    fn infuse(&mut self, symbol: usize, rate: f64) {
        self.infusions[symbol] = rate;
    }
}
