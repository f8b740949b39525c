//! One stochastic run in progress: what a method draws from, and what it reports to.

use kinetra_kernel::Kernel;
use kinetra_model::SwitchKind;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::counting::Counting;
use super::network::Network;
use super::output::Output;
use super::pace::Pace;
use crate::error::Result;
use crate::executor::Executor;
use crate::interrupt::Interrupt;
use crate::native::batch::Lane;
use crate::native::tuning::Tuning;
use crate::plan::Plan;
use crate::time_course::TimeCourse;

pub(super) type Random = Xoshiro256PlusPlus;

/// The stream of one point. Every word of its state depends on the seed and on the point.
fn stream(seed: u64, point: usize) -> Random {
    let mut of_seed = Random::seed_from_u64(seed);
    let mut of_point = Random::seed_from_u64(of_seed.next_u64() ^ point as u64);
    let mut state = [0; 32];
    for word in state.as_chunks_mut().0 {
        *word = (of_seed.next_u64() ^ of_point.next_u64()).to_le_bytes();
    }
    Random::from_seed(state)
}

pub(super) struct Path<'p> {
    pub lane: Lane<'p>,
    pub tuning: &'p Tuning,
    pub interrupt: &'p dyn Interrupt,
    pub random: Random,
    pub output: Output<'p>,
    pub pace: Pace,
    /// In firings of the fastest kind.
    pub cost_of_firing: u64,
    network: &'p Network,
    /// Computes the functions of the switches.
    watch: Kernel<f64>,
    functions: Vec<f64>,
    /// Whether the last segment was cut short by a switch.
    was_cut_short: bool,
}

impl<'p> Path<'p> {
    pub fn new(
        plan: &'p Plan,
        tuning: &'p Tuning,
        interrupt: &'p dyn Interrupt,
        counting: Counting<'p>,
        point: usize,
        executor: Executor<'p>,
    ) -> Self {
        let (mut lane, network) = (Lane::new(plan, tuning, point, executor), counting.network);
        (lane.run.counting, lane.trace) = (Some(counting), None);
        Self {
            lane,
            tuning,
            interrupt,
            random: stream(tuning.seed, point),
            output: Output::new(plan, tuning),
            pace: Pace::default(),
            cost_of_firing: 1,
            network,
            watch: Kernel::new(&network.functions, tuning.backend),
            functions: vec![0.0; network.functions.output_len()],
            was_cut_short: false,
        }
    }

    /// Takes on another point.
    pub fn reuse(&mut self, point: usize, executor: Executor<'p>) -> &mut Self {
        self.lane.reuse(point, executor);
        self.lane.trace = None;
        self.lane.run.counting.iter_mut().for_each(|it| (it.has_begun, it.warning) = (false, None));
        self.output.reset();
        (self.random, self.pace, self.was_cut_short) =
            (stream(self.tuning.seed, point), Pace::default(), false);
        self
    }

    /// Lets the executor do what is due, and returns the end of the next segment, if there is one.
    pub fn next_segment(&mut self) -> Result<Option<f64>> {
        let rows = self.lane.executor.rows.count();
        let end = self.lane.next_segment()?;
        // Switches may turn as often as the counts jump.
        if self.was_cut_short && self.output.is_thinned() && end.is_some() {
            self.lane.executor.rows.truncate(rows);
        }
        Ok(end)
    }

    pub fn begin_segment(&mut self) {
        if !std::mem::take(&mut self.was_cut_short) {
            self.pace.at_row = self.lane.run.steps;
        }
        self.output.begin_segment(&mut self.lane.run, &self.lane.executor);
    }

    /// Whether the values in the slots have turned a switch that has no schedule.
    #[inline]
    pub fn has_turned(&mut self) -> bool {
        if self.network.watched.is_empty() {
            return false;
        }
        self.watch.run([&self.lane.run.slots, &[], &[]], &mut self.functions);
        self.network.watched.iter().any(|&switch| self.is_turned(switch))
    }

    /// The functions of the switches, as [`has_turned`](Self::has_turned) last saw them.
    pub fn functions(&self) -> &[f64] {
        &self.functions
    }

    #[inline]
    fn is_turned(&self, switch: usize) -> bool {
        let (run, value) = (&self.lane.run, self.functions[switch]);
        let mode = match run.code.equations.switches[switch].kind {
            SwitchKind::Sign if value == 0.0 => 0.0,
            SwitchKind::Sign => value.signum(),
            _ => value.floor(),
        };
        let latched = run.slots[run.layout.modes.start + switch];
        mode != latched && !(mode.is_nan() && latched.is_nan())
    }

    /// Hands the run back at `time`, in a segment that was to last until `end`. The output has been told of
    /// all jumps, except of one that has turned a switch.
    pub fn stop_at(&mut self, time: f64, end: f64) -> Result<()> {
        let run = &mut self.lane.run;
        run.slots[run.layout.time] = time;
        run.confirm_modes()?;
        let has_turned = self.has_turned();
        for &switch in &self.network.watched {
            if self.is_turned(switch) {
                self.lane.run.forget_mode(switch);
            }
        }
        self.hand_back(has_turned, end)
    }

    /// The same for a run whose slots and modes are at the stop already, where a jump may have turned a switch.
    pub fn hand_back(&mut self, has_turned: bool, end: f64) -> Result<()> {
        let time = self.lane.run.slots[self.lane.run.layout.time];
        let has_jumped = has_turned && self.lane.run.counting.as_ref().is_some_and(|it| it.is_whole);
        self.output.end_segment(time, has_jumped, &mut self.lane.executor)?;
        self.was_cut_short = time < end;
        if !has_turned {
            return Ok(());
        }
        self.lane.executor.note_progress(time);
        self.lane.run.settle()
    }

    pub fn result(&mut self) -> Result<TimeCourse> {
        let mut course = self.lane.result(self.interrupt)?;
        let of_rounding = self.lane.run.counting.as_mut().and_then(|counting| counting.warning.take());
        course.warnings.extend(of_rounding.into_iter().chain(self.output.warning()));
        course.statistics.steps = self.lane.run.steps;
        Ok(course)
    }
}
