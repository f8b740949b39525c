//! The objective of a problem and its derivatives.
//!
//! Experiments that simulate the same thing share a [`Run`], which records the selections that their observables
//! read. An [`Observation`] turns those into a simulation and its noise, and a [`Term`](term::Term) compares them
//! with the measurement. Only the first of these steps can need differences.

mod curves;
mod differences;
mod evaluation;
mod observation;
mod planning;
mod run;
mod sums;
mod term;

use std::sync::OnceLock;

use kinetra_sim::{Error, ErrorKind, Interrupt, Result, Settings};

pub use evaluation::{Curve, Evaluation, Order};

use crate::problem::{Loss, Problem};
use observation::{Observation, Observer};
use run::{Run, Table};
use sums::Sums;
use term::Term;

/// A [`Problem`] that is checked, planned and compiled. Many threads may evaluate it at once.
#[derive(Debug)]
pub struct Objective {
    problem: Problem,
    settings: Settings,
    estimated: Vec<usize>,
    /// By observable.
    observations: Vec<Observation>,
    runs: Vec<Run>,
    gradient_note: OnceLock<String>,
}

impl Objective {
    /// Prepares `problem` to run with `settings`. The tolerances and the most steps are those of the problem.
    pub fn new(problem: &Problem, settings: &Settings) -> Result<Self> {
        problem.validate()?;
        let settings = problem.settings.applied_to(settings.clone());
        settings.validate()?;
        settings.method.require_deterministic("a fit")?;
        let estimated: Vec<usize> =
            (0..problem.parameters.len()).filter(|&index| problem.parameters[index].estimate).collect();
        let observations: Vec<_> = problem.observables.iter().map(Observation::new).collect::<Result<_>>()?;
        let runs = planning::runs(problem, &observations, &settings)?;
        let gradient_note = runs.iter().find_map(|run| run.why_differences.as_deref()).map(differences::note);
        let gradient_note = gradient_note.map_or_else(OnceLock::new, OnceLock::from);
        let objective =
            Self { problem: problem.clone(), settings, estimated, observations, runs, gradient_note };
        objective.refuse_unbounded_noise()?;
        Ok(objective)
    }

    /// The problem.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The settings of its simulations.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The indices of the estimated parameters in the problem. Values and derivatives are in this order.
    pub fn estimated(&self) -> &[usize] {
        &self.estimated
    }

    /// The nominal value of each estimated parameter.
    pub fn nominal_values(&self) -> Vec<f64> {
        self.estimated.iter().map(|&index| self.problem.parameters[index].nominal).collect()
    }

    /// Why the gradient is not exact, if that is so everywhere or was so at a point that has been evaluated.
    pub fn gradient_note(&self) -> Option<&str> {
        self.gradient_note.get().map(String::as_str)
    }

    /// The objective at `values` of the estimated parameters, on the linear scale and whatever their bounds.
    ///
    /// A value at which a prior is 0 has an infinite cost. Any other term that is not finite is an error.
    pub fn evaluate(&self, values: &[f64], order: Order, interrupt: &dyn Interrupt) -> Result<Evaluation> {
        let parameters = self.parameters_at(values)?;
        let (count, size) = (self.problem.measurements.len(), values.len());
        let mut evaluation = Evaluation {
            simulations: vec![0.0; count],
            sigmas: vec![0.0; count],
            residuals: vec![0.0; count],
            llh_gradient: order.zeros(Order::Gradient, size),
            cost_gradient: order.zeros(Order::Gradient, size),
            curvature: order.zeros(Order::Curvature, size * size),
            ..Evaluation::default()
        };
        let mut observer = Observer::new(self, &parameters, order);
        for run in &self.runs {
            let table =
                run.simulate(self, &parameters, order, interrupt).map_err(|error| run.place(self, error))?;
            self.add_terms(run, &table, &mut observer, order, &mut evaluation)?;
            let id = &self.problem.experiments[run.experiment].id;
            evaluation
                .warnings
                .extend(table.warnings().iter().map(|it| format!("the experiment `{id}`: {it}")));
            evaluation.gradient_note = evaluation.gradient_note.or(table.note);
        }
        if let Some(note) = &evaluation.gradient_note {
            self.gradient_note.get_or_init(|| format!("at some points {note}"));
        }
        self.add_priors(values, order, &mut evaluation);
        Ok(evaluation)
    }

    /// The value of each parameter of the problem.
    fn parameters_at(&self, values: &[f64]) -> Result<Vec<f64>> {
        if values.len() != self.estimated.len() {
            return Err(Error::definition(format!(
                "{} values were given for {} estimated parameters",
                values.len(),
                self.estimated.len()
            )));
        }
        let mut all: Vec<f64> = self.problem.parameters.iter().map(|parameter| parameter.nominal).collect();
        self.estimated.iter().zip(values).for_each(|(&index, &value)| all[index] = value);
        match all.iter().zip(&self.problem.parameters).find(|(value, _)| !value.is_finite()) {
            Some((value, parameter)) => Err(Error::definition(format!(
                "the parameter `{}` is {value}; give it a finite value",
                parameter.id
            ))),
            None => Ok(all),
        }
    }

    fn add_terms(
        &self,
        run: &Run,
        table: &Table,
        observer: &mut Observer,
        order: Order,
        evaluation: &mut Evaluation,
    ) -> Result<()> {
        let mut sums = Sums::new(run.parameters.len(), order);
        for series in &run.series {
            let observable = &self.problem.observables[series.observable];
            for &(index, row) in &series.measurements {
                let measurement = &self.problem.measurements[index];
                let (simulation, sigma) = observer.observe(series, measurement, table, row);
                let term = Term::new(observable, self.problem.loss, measurement, simulation, sigma);
                (evaluation.simulations[index], evaluation.sigmas[index]) = (simulation, sigma);
                evaluation.residuals[index] = term.as_ref().map_or(f64::NAN, |term| term.residual);
                if measurement.weight == 0.0 {
                    continue;
                }
                let term = term.map_err(|cause| self.failure_of(index, &cause))?;
                evaluation.llh += term.llh;
                evaluation.cost += term.cost;
                evaluation.chi2 += measurement.weight * term.residual * term.residual;
                if order > Order::Value {
                    let [by_simulation, by_sigma] = observer.gradients(run, series, measurement, table, row);
                    if let Some(local) = sums.add(&term, by_simulation, by_sigma) {
                        let id = &self.problem.parameters[run.parameters[local]].id;
                        let cause =
                            format!("its derivative by `{id}` is not finite; check its formulas there");
                        return Err(self.failure_of(index, &cause));
                    }
                }
            }
        }
        let position = |parameter| self.estimated.partition_point(|&other| other < parameter);
        sums.add_to(evaluation, &Vec::from_iter(run.parameters.iter().copied().map(position)));
        Ok(())
    }

    fn add_priors(&self, values: &[f64], order: Order, evaluation: &mut Evaluation) {
        for (position, (&index, &value)) in self.estimated.iter().zip(values).enumerate() {
            let parameter = &self.problem.parameters[index];
            let Some(prior) = &parameter.prior else { continue };
            let density = prior.log_density(parameter, value);
            evaluation.log_prior += density.value;
            if order >= Order::Gradient {
                evaluation.cost_gradient[position] -= density.slope;
            }
            if order >= Order::Curvature {
                evaluation.curvature[position * (values.len() + 1)] += density.information;
            }
        }
        evaluation.unnorm_log_posterior = evaluation.llh + evaluation.log_prior;
        evaluation.cost -= evaluation.log_prior;
    }

    fn failure_of(&self, index: usize, cause: &str) -> Error {
        let measurement = &self.problem.measurements[index];
        Error::new(
            ErrorKind::Integration,
            format!(
                "the observable `{}` in the experiment `{}` at the time {}: {cause}",
                self.problem.observables[measurement.observable].id,
                self.problem.experiments[measurement.experiment].id,
                measurement.time
            ),
        )
    }

    /// A loss falls to 0 as the noise grows, since only the likelihood pays for that.
    fn refuse_unbounded_noise(&self) -> Result<()> {
        if self.problem.loss == Loss::Likelihood {
            return Ok(());
        }
        // By parameter, whether a simulation reads it and whether a noise does.
        let mut is_read = vec![[false; 2]; self.problem.parameters.len()];
        for run in &self.runs {
            run.influential().iter().for_each(|&parameter| is_read[parameter][0] = true);
            for series in &run.series {
                for &(index, _) in &series.measurements {
                    for &(output, input) in &self.observations[series.observable].partials {
                        if let Some(parameter) =
                            series.sources[input].parameter(&self.problem.measurements[index])
                        {
                            is_read[parameter][output] = true;
                        }
                    }
                }
            }
        }
        match self.estimated.iter().find(|&&parameter| is_read[parameter] == [false, true]) {
            Some(&parameter) => Err(Error::definition(format!(
                "`{}` only sets the size of the noise, which a loss other than the likelihood cannot estimate; \
                 hold it at a value, or use the likelihood",
                self.problem.parameters[parameter].id
            ))),
            None => Ok(()),
        }
    }
}
