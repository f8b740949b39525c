//! The flags that state the [`Settings`].

use std::hash::{BuildHasher, RandomState};

use clap::Args;

use crate::cli::console;
use crate::{AbsoluteTolerance, Error, Method, Reduced, Result, Settings};

/// Of a drawn seed: too many to repeat, and few enough to survive as a float in a table.
const SEED_BITS: u32 = 53;

#[derive(Args)]
#[command(next_help_heading = "Integrator")]
pub(in crate::cli) struct IntegratorOptions {
    /// auto, bdf, rosenbrock or radau, or for a stochastic run ssa or langevin [default: auto]
    #[arg(long)]
    method: Option<Method>,

    /// The relative tolerance [default: 1e-10]
    #[arg(long, visible_alias = "rtol", value_name = "X", allow_hyphen_values = true)]
    relative_tolerance: Option<f64>,

    /// The absolute tolerance of all states, or of one (repeatable) [default: 1e-10]
    #[arg(long, visible_alias = "atol", value_name = "[ID=]X", allow_hyphen_values = true)]
    #[arg(value_parser = tolerance)]
    absolute_tolerance: Vec<(Option<String>, f64)>,

    /// The longest step, in the model's time unit
    #[arg(long, value_name = "X", allow_hyphen_values = true)]
    maximum_time_step: Option<f64>,

    /// Fail after this many steps
    #[arg(long, value_name = "N")]
    maximum_num_steps: Option<u64>,

    /// Integrate the reduced model: always, or in windows of the model's time
    #[arg(long, value_name = "START:END,...", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    #[arg(value_parser = window)]
    reduced: Option<Vec<(f64, f64)>>,

    /// Decides a stochastic run, and the order of simultaneous events of equal priority
    /// [default: 0, but drawn for a stochastic run]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl IntegratorOptions {
    pub fn settings(&self) -> Result<Settings> {
        self.settings_over(Settings::default())
    }

    /// `settings` with a new seed, which is printed, if they are stochastic and none was given.
    pub fn seeded(&self, mut settings: Settings) -> Settings {
        if self.seed.is_none() && settings.method.is_stochastic() {
            settings.seed = self.seed_or_drawn();
            console::note(format_args!("`--seed {}` repeats this run", settings.seed));
        }
        settings
    }

    pub fn seed_or_drawn(&self) -> u64 {
        // The keys of a `RandomState` come from the operating system.
        self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> (u64::BITS - SEED_BITS))
    }

    /// The names of the settings that a flag states.
    pub fn given(&self) -> Vec<String> {
        let flags = [
            ("relative_tolerance", self.relative_tolerance.is_some()),
            ("absolute_tolerance", !self.absolute_tolerance.is_empty()),
            ("maximum_time_step", self.maximum_time_step.is_some()),
            ("maximum_num_steps", self.maximum_num_steps.is_some()),
            ("reduced", self.reduced.is_some()),
            ("seed", self.seed.is_some()),
        ];
        flags.into_iter().filter(|flag| flag.1).map(|flag| flag.0.to_owned()).collect()
    }

    /// With other defaults.
    pub fn settings_over(&self, mut settings: Settings) -> Result<Settings> {
        settings.method = self.method.unwrap_or(settings.method);
        settings.relative_tolerance = self.relative_tolerance.unwrap_or(settings.relative_tolerance);
        if let Some((_, of_all)) = self.absolute_tolerance.iter().rfind(|(id, _)| id.is_none()) {
            settings.absolute_tolerance = AbsoluteTolerance::from(*of_all);
        }
        let of_one = || self.absolute_tolerance.iter().filter_map(|(id, value)| Some((id.clone()?, *value)));
        settings.absolute_tolerance.ids.retain(|default| of_one().all(|given| given.0 != default.0));
        settings.absolute_tolerance.ids.extend(of_one());
        settings.maximum_time_step = self.maximum_time_step.or(settings.maximum_time_step);
        settings.maximum_num_steps = self.maximum_num_steps.or(settings.maximum_num_steps);
        settings.seed = self.seed.unwrap_or(settings.seed);
        settings.reduced = match &self.reduced {
            None => Reduced::Never,
            Some(_) if settings.method.is_stochastic() => {
                console::warn(format_args!("the method `{}` ignores --reduced", settings.method));
                Reduced::Never
            }
            Some(windows) if windows.is_empty() => Reduced::Always,
            Some(windows) => Reduced::During(windows.clone()),
        };
        settings.validate()?;
        Ok(settings)
    }
}

fn window(text: &str) -> Result<(f64, f64)> {
    let number = |text: &str| text.trim().parse().ok();
    let window = text.split_once(':').and_then(|(start, end)| number(start).zip(number(end)));
    window
        .ok_or_else(|| Error::definition("write a start and an end in the model's time unit, such as `0:24`"))
}

fn tolerance(text: &str) -> Result<(Option<String>, f64)> {
    let (id, value) = text.split_once('=').map_or((None, text), |(id, value)| (Some(id.trim()), value));
    let value =
        value.trim().parse().map_err(|_| Error::definition("write a number such as `1e-8` or `S=1e-8`"))?;
    Ok((id.map(String::from), value))
}
