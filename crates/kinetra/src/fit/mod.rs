//! Fitting models to data.
//!
//! A [`Problem`] is read from PEtab or built in code. Its [`Objective`] evaluates parameters, [`optimize`] finds
//! the best ones, and [`report`] describes them in one HTML page.

mod report;

pub use kinetra_fit::{
    AtChange, Band, Bands, Curve, EndKind, Ending, EngineInfo, Evaluation, Experiment, FitObservable,
    FitParameter, FitResult, FitSettings, IntervalEnd, Loss, Measurement, NoiseDistribution, Objective,
    Optimization, Optimizer, Order, Override, Prior, PriorFamily, Problem, ProblemModel, Profile,
    ProfilePoint, Profiling, Progress, Scale, Search, Start, StartStatus, Uncertainty, fisher_uncertainty,
    optimize, prediction_bands, profile_likelihoods,
};
pub(crate) use report::{CURVE_POINTS, Case};
pub use report::{Report, Subject, report};
