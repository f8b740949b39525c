//! The readings of each type that a model has, and the classes of a reading.

use kinetra_model::{Event, Form, Kind, Role, Target};

use super::{EntityKind, ValueType};
use crate::model::Model;
use crate::selection::Reading;

impl ValueType {
    /// In the order of the file. Of values and rates, the extensive ones.
    pub(crate) fn readings(self, model: &Model) -> Vec<Reading> {
        let (symbols, equations) = (model.symbols(), model.equations());
        let of_symbols = |is_wanted: fn(Kind) -> bool, reading: fn(Target) -> Reading| -> Vec<Reading> {
            let wanted = (0..symbols.len()).filter(|&symbol| is_wanted(symbols[symbol].kind));
            wanted.map(|symbol| reading(Target::extensive(symbol))).collect()
        };
        let of_events = |count: fn(&Event) -> usize, reading: fn(usize, usize) -> Reading| {
            let events = equations.events.iter().enumerate();
            events
                .flat_map(|(index, event)| (0..count(event)).map(move |part| reading(index, part)))
                .collect()
        };
        let of_excerpts = |is_delay: bool, reading: fn(usize) -> Reading| {
            let excerpts = &equations.excerpts;
            (0..excerpts.len()).filter(|&it| excerpts[it].lag.is_some() == is_delay).map(reading).collect()
        };
        let moieties = || 0..model.conservation().moieties.len();
        let is_reaction = |kind| kind == Kind::Reaction;
        match self {
            Self::Value => {
                [vec![Reading::Time], of_symbols(|it| it != Kind::Reaction, Reading::Value)].concat()
            }
            Self::Rate => {
                [vec![Reading::RateOfTime], of_symbols(|it| it != Kind::Reaction, Reading::Rate)].concat()
            }
            Self::ParticleFlux => of_symbols(is_reaction, |it| Reading::ParticleFlux(it.symbol)),
            Self::Flux => of_symbols(is_reaction, Reading::Value),
            Self::TotalMass => moieties().map(Reading::TotalMass).collect(),
            Self::EventTrigger => of_events(|_| 1, |event, _| Reading::EventTrigger(event)),
            Self::Noise => {
                let is_moved =
                    |&it: &usize| (Role::RateRule..=Role::Equilibrated).contains(&symbols[it].role);
                let extensive = (0..symbols.len()).filter(is_moved).map(|symbol| (symbol, Form::Extensive));
                let species = extensive.clone().filter(|it| symbols[it.0].kind == Kind::Species);
                let states = extensive.chain(species.map(|it| (it.0, Form::Concentration)));
                let states = states.map(|(symbol, form)| Reading::Noise(Target { symbol, form }));
                states.chain(of_symbols(is_reaction, Reading::Noise)).collect()
            }
            Self::ParticleNoise => of_symbols(is_reaction, |it| Reading::ParticleNoise(it.symbol)),
            Self::Propensity => {
                let both =
                    |reaction| [false, true].map(|is_backward| Reading::Propensity { reaction, is_backward });
                let exists = |&reading: &Reading| model.compiled().fluctuations().get(reading).is_some();
                (0..symbols.len()).flat_map(both).filter(exists).collect()
            }
            Self::EventDelay => of_events(|it| it.delay.iter().len(), |event, _| Reading::EventDelay(event)),
            Self::EventPriority => {
                of_events(|it| it.priority.iter().len(), |event, _| Reading::EventPriority(event))
            }
            Self::EventAssignment => of_events(|it| it.assignments.len(), Reading::EventAssignment),
            Self::EventRoot => of_events(|it| it.comparisons.len(), Reading::EventRoot),
            Self::EventRootState => of_events(|it| it.comparisons.len(), Reading::EventRootState),
            Self::DependentMass => moieties().map(Reading::DependentMass).collect(),
            Self::Discontinuity => of_excerpts(false, Reading::Discontinuity),
            Self::DelayValue => of_excerpts(true, Reading::DelayValue),
            Self::DelayLag => of_excerpts(true, Reading::DelayLag),
            Self::TransitionTime => {
                of_symbols(|it| it == Kind::Species, |it| Reading::TransitionTime(it.symbol))
            }
        }
    }
}

impl Reading {
    pub(crate) fn value_type(self, model: &Model) -> ValueType {
        match self {
            Self::Value(target) if model.symbols()[target.symbol].kind == Kind::Reaction => ValueType::Flux,
            Self::Time | Self::Value(_) => ValueType::Value,
            Self::RateOfTime | Self::Rate(_) => ValueType::Rate,
            Self::ParticleFlux(_) => ValueType::ParticleFlux,
            Self::TotalMass(_) => ValueType::TotalMass,
            Self::EventTrigger(_) => ValueType::EventTrigger,
            Self::Noise(_) => ValueType::Noise,
            Self::ParticleNoise(_) => ValueType::ParticleNoise,
            Self::EventDelay(_) => ValueType::EventDelay,
            Self::EventPriority(_) => ValueType::EventPriority,
            Self::EventAssignment(..) => ValueType::EventAssignment,
            Self::EventRoot(..) => ValueType::EventRoot,
            Self::EventRootState(..) => ValueType::EventRootState,
            Self::Propensity { .. } => ValueType::Propensity,
            Self::DependentMass(_) => ValueType::DependentMass,
            Self::Discontinuity(_) => ValueType::Discontinuity,
            Self::DelayValue(_) => ValueType::DelayValue,
            Self::DelayLag(_) => ValueType::DelayLag,
            Self::TransitionTime(_) => ValueType::TransitionTime,
        }
    }

    pub(super) fn entity_type(self, model: &Model) -> EntityKind {
        match self {
            Self::Time | Self::RateOfTime => EntityKind::Model,
            Self::Value(target) | Self::Rate(target) | Self::Noise(target) => {
                EntityKind::of(model.symbols()[target.symbol].kind)
            }
            Self::ParticleFlux(_) | Self::ParticleNoise(_) | Self::Propensity { .. } => EntityKind::Reaction,
            Self::TotalMass(_) | Self::DependentMass(_) => EntityKind::Moiety,
            Self::EventTrigger(_) | Self::EventDelay(_) | Self::EventPriority(_) => EntityKind::Event,
            Self::EventAssignment(..) | Self::EventRoot(..) | Self::EventRootState(..) => EntityKind::Event,
            Self::Discontinuity(_) => EntityKind::Discontinuity,
            Self::DelayValue(_) | Self::DelayLag(_) => EntityKind::Delay,
            Self::TransitionTime(_) => EntityKind::Species,
        }
    }

    /// The symbol that it is of, if any.
    pub(super) fn symbol(self) -> Option<usize> {
        match self {
            Self::Value(target) | Self::Rate(target) | Self::Noise(target) => Some(target.symbol),
            Self::ParticleFlux(symbol) | Self::ParticleNoise(symbol) | Self::TransitionTime(symbol) => {
                Some(symbol)
            }
            Self::Propensity { reaction, .. } => Some(reaction),
            _ => None,
        }
    }

    pub(super) fn is_intensive(self) -> bool {
        matches!(self, Self::Value(it) | Self::Rate(it) | Self::Noise(it) if it.form == Form::Concentration)
    }

    /// The same for the concentration, if it is a value or a rate of a species.
    pub(super) fn intensive(self, model: &Model) -> Option<Self> {
        let symbol = self.symbol().filter(|&symbol| model.symbols()[symbol].kind == Kind::Species)?;
        let target = Target { symbol, form: Form::Concentration };
        match self {
            Self::Value(_) => Some(Self::Value(target)),
            Self::Rate(_) => Some(Self::Rate(target)),
            _ => None,
        }
    }
}
