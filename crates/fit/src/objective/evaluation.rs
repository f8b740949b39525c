//! What an objective returns.

/// How much is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Order {
    /// The values alone.
    Value,
    /// The gradients too.
    Gradient,
    /// The curvature too.
    Curvature,
}

impl Order {
    /// `length` zeros if it is at least `least`, and else none.
    pub(super) fn zeros(self, least: Order, length: usize) -> Vec<f64> {
        vec![0.0; if self >= least { length } else { 0 }]
    }
}

/// The objective at one point. Derivatives are by the estimated parameters on the linear scale, and are empty
/// unless they were asked for.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The logarithm of the likelihood.
    pub llh: f64,
    /// The weighted sum of the squared residuals.
    pub chi2: f64,
    /// The logarithm of the priors.
    pub log_prior: f64,
    /// The sum of `llh` and `log_prior`.
    pub unnorm_log_posterior: f64,
    /// What is minimized: `-llh` or the loss, minus `log_prior`.
    pub cost: f64,
    /// By measurement, the value of its observable.
    pub simulations: Vec<f64>,
    /// By measurement, the size of its noise.
    pub sigmas: Vec<f64>,
    /// By measurement, how far it lies above the simulation, in units of its noise.
    pub residuals: Vec<f64>,
    /// The gradient of `llh`.
    pub llh_gradient: Vec<f64>,
    /// The gradient of `cost`.
    pub cost_gradient: Vec<f64>,
    /// The expected Hessian of `cost`, row by row: the Fisher information, or the matrix of Gauss and Newton.
    pub curvature: Vec<f64>,
    /// Why the derivatives are not exact, if they are not.
    pub gradient_note: Option<String>,
    /// What the user should know of the simulations, such as a steady state that was not quite reached.
    pub warnings: Vec<String>,
}

/// An observable in one experiment, at many times.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Curve {
    /// The index of the observable.
    pub observable: usize,
    /// The index of the experiment.
    pub experiment: usize,
    /// The indices of the measurements that it stands for.
    pub measurements: Vec<usize>,
    /// In the model's unit.
    pub times: Vec<f64>,
    /// The observable at each time.
    pub values: Vec<f64>,
    /// The size of its noise at each time.
    pub sigmas: Vec<f64>,
}
