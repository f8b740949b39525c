//! The optimization of `kinetra fit`, and the analyses that follow it.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use kinetra_sim::nearest;

use super::{files, summary};
use crate::cli::writable::check_writable;
use crate::cli::{console, folder, stop_if_requested, wrong_usage};
use crate::fit::{
    CURVE_POINTS, Case, FitResult, Objective, Optimization, Optimizer, Profiling, Progress, Subject,
    fisher_uncertainty, optimize, prediction_bands, profile_likelihoods,
};
use crate::text::rounded;
use crate::{Error, ErrorKind, Interrupt, Quantity, Result, Unit};

const DEFAULT_FOLDER: &str = "kinetra-fit";
pub(super) const SEARCH_FLAGS: [&str; 2] = ["OptimizationOptions", "seed"];

#[derive(Args)]
#[command(next_help_heading = "Optimization")]
pub(super) struct OptimizationOptions {
    /// How many starts to run, the earlier ones of --resume included [default: 20]
    #[arg(long, value_name = "N")]
    starts: Option<NonZeroUsize>,

    /// trust-region, or cma-es for a global search in each start [default: trust-region]
    #[arg(long, value_name = "NAME")]
    optimizer: Option<Optimizer>,

    /// Begin the first start at the nominal values
    #[arg(long)]
    from_nominal: bool,

    /// The most iterations of a start [default: 1000]
    #[arg(long, value_name = "N")]
    max_iterations: Option<NonZeroUsize>,

    /// End the optimization after this wall time: 90, 30min, 2h
    #[arg(long, value_name = "TIME", value_parser = duration, allow_hyphen_values = true)]
    time_limit: Option<Duration>,

    /// The most threads [default: one for each core]
    #[arg(long, value_name = "N")]
    workers: Option<NonZeroUsize>,

    /// Continue the fit in this folder, with its seed, optimizer, tolerances and limits of the steps
    #[arg(long, value_name = "FOLDER")]
    resume: Option<PathBuf>,

    /// Compute profile likelihoods: of all estimated parameters, or of these
    #[arg(long, value_name = "IDS", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    profiles: Option<Vec<String>>,

    /// The confidence level of the intervals and the bands
    #[arg(long, value_name = "X", default_value = "0.95", value_parser = level)]
    level: f64,
}

impl OptimizationOptions {
    /// The result that is to be resumed.
    pub fn earlier(&self) -> Result<Option<FitResult>> {
        self.resume
            .as_ref()
            .map(|folder| FitResult::read(folder.join(files::RESULT)).map_err(wrong_usage))
            .transpose()
    }

    pub fn run(
        &self,
        objective: &Objective,
        seed: u64,
        earlier: Option<&FitResult>,
        folder: Option<&Path>,
        interrupt: &dyn Interrupt,
    ) -> Result<()> {
        let profiled = self.profiled(objective)?;
        let folder = match (&self.resume, folder) {
            (Some(resumed), _) => resumed.clone(),
            (None, Some(named)) => folder::create(named)?,
            (None, None) => folder::create(&folder::first_free(DEFAULT_FOLDER))?,
        };
        let stored = folder.join(files::RESULT);
        check_writable(&stored, &[])?;
        objective.gradient_note().into_iter().for_each(console::warn);

        let mut result = self.optimize(objective, seed, earlier, interrupt)?;
        // The starts are safe before anything else can fail.
        result.write(&stored)?;
        let best = result
            .require_best()
            .or_else(|cause| stop_if_requested(interrupt).and(Err(cause)))?
            .values
            .clone();
        let analysed = self.analyse(objective, &best, &profiled, &mut result, interrupt);
        result.write(&stored)?;

        // What was found until Ctrl-C is reported in full.
        let case = Case::new(objective, Subject::Fit(&result), &|| false)?;
        files::write_all(&case, &folder, &|| false)?;
        summary::print(&case, Some(&folder)).and(analysed)
    }

    fn optimize(
        &self,
        objective: &Objective,
        seed: u64,
        earlier: Option<&FitResult>,
        interrupt: &dyn Interrupt,
    ) -> Result<FitResult> {
        let mut optimization = Optimization::default();
        if let Some(earlier) = earlier {
            (optimization.size, optimization.search) = (earlier.size, earlier.search.clone());
        }
        let search = &mut optimization.search;
        search.seed = seed;
        search.method = self.optimizer.unwrap_or(search.method);
        search.max_iterations = self.max_iterations.map_or(search.max_iterations, usize::from);
        if self.from_nominal {
            search.initial = vec![objective.nominal_values()];
        }
        optimization.size = self.starts.map_or(optimization.size, usize::from);
        (optimization.resume, optimization.time_limit, optimization.threads) =
            (earlier, self.time_limit, self.workers);

        let bar = console::progress_bar(optimization.size, "starts");
        let show = |Progress { finished, best_cost, .. }| {
            bar.set_position(finished as u64);
            bar.set_message(best_cost.map(|cost| format!(", best {}", rounded(cost, 7))).unwrap_or_default());
        };
        optimization.progress = Some(&show);
        optimize(objective, &optimization, interrupt)
    }

    /// Adds to `result` what is known around its `best` values.
    fn analyse(
        &self,
        objective: &Objective,
        best: &[f64],
        profiled: &[usize],
        result: &mut FitResult,
        interrupt: &dyn Interrupt,
    ) -> Result<()> {
        stop_if_requested(interrupt)?;
        result.uncertainty = optional("standard errors", fisher_uncertainty(objective, best, interrupt))?;
        result.bands =
            optional("bands", prediction_bands(objective, best, self.level, CURVE_POINTS, interrupt))?;

        // All intervals of a report have one level.
        result.profiles.retain(|profile| profiled.is_empty() || profile.level == self.level);
        let is_missing = |index: &usize| result.profiles.iter().all(|profile| profile.parameter != *index);
        let missing: Vec<usize> = profiled.iter().copied().filter(is_missing).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let bar = console::progress_bar(missing.len(), "profiles");
        let show = |finished: usize| bar.set_position(finished as u64);
        let mut profiling = Profiling::default();
        (profiling.parameters, profiling.level, profiling.threads) =
            (Some(&missing[..]), self.level, self.workers);
        profiling.progress = Some(&show);
        result.profiles.extend(profile_likelihoods(objective, best, &profiling, interrupt)?);
        result.profiles.sort_by_key(|profile| profile.parameter);
        Ok(())
    }

    /// The places of the parameters of `--profiles` among the estimated ones.
    fn profiled(&self, objective: &Objective) -> Result<Vec<usize>> {
        let Some(named) = &self.profiles else { return Ok(Vec::new()) };
        let parameters = &objective.problem().parameters;
        let ids: Vec<&str> =
            objective.estimated().iter().map(|&index| parameters[index].id.as_str()).collect();
        if let Some(unknown) = named.iter().find(|id| !ids.contains(&id.as_str())) {
            let hint = nearest(unknown, ids);
            return Err(Error::definition(format!(
                "--profiles: `{unknown}` is not an estimated parameter{hint}"
            )));
        }
        Ok((0..ids.len())
            .filter(|&index| named.is_empty() || named.iter().any(|id| id == ids[index]))
            .collect())
    }
}

/// A fit is worth having without the `name`d analysis, so its failure is only a warning.
fn optional<T>(name: &str, analysis: Result<T>) -> Result<Option<T>> {
    match analysis {
        Err(cause) if cause.kind() != ErrorKind::Interrupted => {
            console::warn(format_args!("the fit has no {name}: {cause}"));
            Ok(None)
        }
        analysis => analysis.map(Some),
    }
}

fn duration(text: &str) -> Result<Duration> {
    let Quantity { value, unit, .. } = text.parse()?;
    let seconds = unit.map_or(Ok(value), |unit| unit.convert(value, &Unit::parse("s")?)).ok();
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|it| !it.is_zero())
        .ok_or_else(|| Error::definition("write a positive time, such as `30min`"))
}

fn level(text: &str) -> Result<f64> {
    let level = text.trim().parse().ok().filter(|&level| 0.0 < level && level < 1.0);
    level.ok_or_else(|| Error::definition("write a number between 0 and 1, such as `0.95`"))
}
