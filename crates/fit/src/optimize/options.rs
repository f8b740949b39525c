//! What an optimization is asked to do.

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;
use std::time::Duration;

use kinetra_sim::{Error, Result, nearest};
use serde::{Deserialize, Serialize};

use crate::result::{EngineInfo, FitResult};

/// What each start does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Optimizer {
    /// Descends to a local optimum.
    #[default]
    TrustRegion,
    /// Searches the whole box without derivatives, and then descends from the best point.
    CmaEs,
}

const OPTIMIZERS: [(&str, Optimizer); 2] =
    [("trust-region", Optimizer::TrustRegion), ("cma-es", Optimizer::CmaEs)];

impl FromStr for Optimizer {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let names = OPTIMIZERS.map(|known| known.0);
        let found = OPTIMIZERS.iter().find(|known| known.0 == name).map(|known| known.1);
        found.ok_or_else(|| {
            let hint = nearest(name, names);
            Error::definition(format!("unknown optimizer `{name}`, use {}{hint}", names.join(" or ")))
        })
    }
}

impl fmt::Display for Optimizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(OPTIMIZERS.iter().find(|known| known.1 == *self).map_or("", |known| known.0))
    }
}

/// All that a start depends on, besides its index and the objective.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Search {
    /// Decides the first points.
    pub seed: u64,
    /// What each start does.
    pub method: Optimizer,
    /// The most steps of a descent, and the most generations of a global search.
    pub max_iterations: usize,
    /// The first points of the first starts, such as the nominal values. The other starts draw theirs.
    pub initial: Vec<Vec<f64>>,
}

impl Default for Search {
    fn default() -> Self {
        Self { seed: 0, method: Optimizer::default(), max_iterations: 1000, initial: Vec::new() }
    }
}

/// Which starts are run, and how.
#[derive(Clone)]
#[non_exhaustive]
pub struct Optimization<'a> {
    /// The number of starts, those of `resume` included.
    pub size: usize,
    /// What decides each of them.
    pub search: Search,
    /// Runs only the starts with these indices, to be merged with the others later.
    pub only: Option<&'a [usize]>,
    /// An earlier result, whose finished starts are kept.
    pub resume: Option<&'a FitResult>,
    /// Ends the optimization as an interrupt does.
    pub time_limit: Option<Duration>,
    /// The most threads, the calling one included; by default one for each core. Another engine gets one.
    pub threads: Option<NonZeroUsize>,
    /// Told on the calling thread, about ten times a second and at the end.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
    /// How the result names the engine; by default as the native one.
    #[doc(hidden)]
    pub engine: Option<EngineInfo>,
}

impl Default for Optimization<'_> {
    fn default() -> Self {
        Self {
            size: 20,
            search: Search::default(),
            only: None,
            resume: None,
            time_limit: None,
            threads: None,
            progress: None,
            engine: None,
        }
    }
}

/// How far an optimization is. The starts of a resumed result count.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The starts that have ended.
    pub finished: usize,
    /// Those and the ones to come.
    pub total: usize,
    /// The lowest cost at which one ended.
    pub best_cost: Option<f64>,
}
