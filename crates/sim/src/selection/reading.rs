//! The values that a model has at an instant, their units, and why some cannot be computed.

use kinetra_model::{Kind, Role, Structure, Target};
use kinetra_units::Unit;

use crate::model::Model;

/// The indices are of symbols, moieties, events and their parts, and excerpts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reading {
    Time,
    Value(Target),
    RateOfTime,
    Rate(Target),
    ParticleFlux(usize),
    TotalMass(usize),
    EventTrigger(usize),
    Noise(Target),
    ParticleNoise(usize),
    EventDelay(usize),
    EventPriority(usize),
    EventAssignment(usize, usize),
    EventRoot(usize, usize),
    EventRootState(usize, usize),
    Propensity { reaction: usize, is_backward: bool },
    DependentMass(usize),
    Discontinuity(usize),
    DelayValue(usize),
    DelayLag(usize),
    TransitionTime(usize),
}

impl Reading {
    pub fn is_of_moiety(self) -> bool {
        matches!(self, Self::TotalMass(_) | Self::DependentMass(_))
    }

    /// `None` unless all that it derives from is declared.
    pub fn unit(self, model: &Model) -> Option<Unit> {
        let Structure { symbols, time_unit, extent_unit, .. } = model.structure();
        let count = || Unit::parse("count").ok();
        let per_root_of_time = |unit: Option<Unit>| Some(&unit? / &time_unit.as_ref()?.powf(0.5));
        match self {
            Self::Time | Self::EventDelay(_) | Self::DelayLag(_) | Self::TransitionTime(_) => {
                time_unit.clone()
            }
            Self::Value(target) => symbols.unit_of(target),
            Self::Rate(target) => Some(&symbols.unit_of(target)? / time_unit.as_ref()?),
            Self::ParticleFlux(_) | Self::Propensity { .. } => Some(&count()? / time_unit.as_ref()?),
            Self::Noise(target) if symbols[target.symbol].kind == Kind::Reaction => {
                per_root_of_time(extent_unit.clone())
            }
            Self::Noise(target) => per_root_of_time(symbols.unit_of(target)),
            Self::ParticleNoise(_) => per_root_of_time(count()),
            Self::TotalMass(moiety) => {
                let mut units =
                    model.conservation().moieties[moiety].terms.iter().map(|it| &symbols[it.0].unit);
                let first = units.next()?;
                first.clone().filter(|_| units.all(|unit| unit == first))
            }
            Self::DependentMass(moiety) => {
                symbols[model.conservation().dependents[moiety].symbol].unit.clone()
            }
            Self::RateOfTime | Self::EventTrigger(_) | Self::EventPriority(_) | Self::EventRootState(..) => {
                Some(Unit::dimensionless())
            }
            Self::EventAssignment(event, index) => {
                symbols.unit_of(model.equations().events[event].assignments[index].0)
            }
            Self::EventRoot(..) | Self::Discontinuity(_) | Self::DelayValue(_) => None,
        }
    }

    /// Why it cannot be computed, and what to do instead.
    pub fn obstacle(self, model: &Model) -> Option<String> {
        let reason = match self {
            Self::Rate(target) if !model.compiled().code.has_rate(target) => {
                "needs the rate of a delayed value, or of too many coupled algebraic rules; \
                 select the value and differentiate the result"
            }
            Self::ParticleFlux(_) if particles_per_extent(model.structure()).is_none() => {
                "needs the extent of reactions in moles or items; declare such a unit, or select the flux"
            }
            Self::TransitionTime(symbol) | Self::Noise(Target { symbol, .. })
                if model.symbols()[symbol].role == Role::Equilibrated =>
            {
                "has no meaning under a fast reaction; make that an ordinary one"
            }
            Self::TransitionTime(symbol) if model.symbols()[symbol].role != Role::Reacting => {
                return Self::Rate(Target::extensive(symbol)).obstacle(model);
            }
            Self::Noise(_) | Self::ParticleNoise(_) | Self::Propensity { .. } => {
                let error = model.compiled().fluctuations().get(self)?.err()?;
                return Some(format!("is not defined: {error}"));
            }
            _ => return None,
        };
        Some(reason.to_owned())
    }
}

/// How often a reaction takes place in one unit of its extent.
pub(crate) fn particles_per_extent(model: &Structure) -> Option<f64> {
    let extent = model.extent_unit.as_ref()?;
    let in_unit = |name| extent.convert(1.0, &Unit::parse(name).ok()?).ok();
    // A pure number converts to a count too, but says nothing of particles.
    let counts_items = extent.exponents()[7] == 1.0;
    if counts_items { in_unit("count") } else { Some(in_unit("mol")? * kinetra_sbml::AVOGADRO) }
}
