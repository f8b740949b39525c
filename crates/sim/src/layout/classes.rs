//! The classes of the entries of a layout.

use std::fmt;

use kinetra_model::Kind;

/// Generates an enum and its labels from one table.
macro_rules! classes {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident $label:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $label,)*
                })
            }
        }
    };
}

classes! {
    /// What a [`LayoutEntry`](super::LayoutEntry) measures.
    ValueType {
        /// The time, an amount, a concentration, a size or the value of a parameter.
        Value "value",
        /// The derivative in time of a value.
        Rate "rate",
        /// How often a reaction takes place per time.
        ParticleFlux "particle flux",
        /// The rate of a reaction.
        Flux "flux",
        /// The weighted sum of the amounts in a moiety.
        TotalMass "total mass",
        /// 1 while the trigger of an event holds, else 0.
        EventTrigger "event trigger",
        /// The standard deviation that firings add to an amount, a concentration or an extent, per root of time.
        Noise "noise",
        /// The same for the number of a reaction's firings.
        ParticleNoise "particle noise",
        /// The delay that an event would get now.
        EventDelay "event delay",
        /// The priority that an event would get now.
        EventPriority "event priority",
        /// The value that an event would assign now.
        EventAssignment "event assignment",
        /// The difference of the two sides of a comparison in a trigger.
        EventRoot "event root",
        /// 1 while that comparison holds, else 0.
        EventRootState "event root state",
        /// How often one direction of a reaction fires per time.
        Propensity "propensity",
        /// The amount of a dependent species, from the totals and the independent species.
        DependentMass "dependent mass",
        /// The value of a `piecewise`, `floor`, `ceiling`, `rem` or `quotient`.
        Discontinuity "discontinuity",
        /// The value of a `delay`.
        DelayValue "delay value",
        /// How far a `delay` looks back.
        DelayLag "delay lag",
        /// The amount of a species over what flows through it.
        TransitionTime "transition time",
    }
}

classes! {
    /// What determines an entity.
    SimulationType {
        /// Nothing in the model changes it.
        Fixed "fixed",
        /// Only events change it.
        EventTarget "event target",
        /// It is the clock.
        Time "time",
        /// A rate rule.
        Ode "ode",
        /// Reactions move it.
        Independent "independent",
        /// Reactions move it, and it also follows from the moieties and the independent species.
        Dependent "dependent",
        /// An algebraic rule.
        Algebraic "algebraic",
        /// An assignment rule.
        Assignment "assignment",
    }
}

classes! {
    /// What an [`Entity`](crate::Entity) is, or what a [`LayoutEntry`](super::LayoutEntry) is of.
    EntityKind {
        /// A species.
        Species "species",
        /// A compartment.
        Compartment "compartment",
        /// A global parameter.
        Parameter "parameter",
        /// A stoichiometry that has an id.
        SpeciesReference "species reference",
        /// A parameter of one kinetic law.
        LocalParameter "local parameter",
        /// The model itself, whose value is the time. Only a layout has it.
        Model "model",
        /// A reaction.
        Reaction "reaction",
        /// A conserved sum of amounts. Only a layout has it.
        Moiety "moiety",
        /// An event. Only a layout has it.
        Event "event",
        /// A use of a function that jumps. Only a layout has it.
        Discontinuity "discontinuity",
        /// A use of `delay`. Only a layout has it.
        Delay "delay",
    }
}

impl EntityKind {
    pub(crate) fn of(kind: Kind) -> Self {
        match kind {
            Kind::Species => Self::Species,
            Kind::Compartment => Self::Compartment,
            Kind::Parameter => Self::Parameter,
            Kind::LocalParameter => Self::LocalParameter,
            Kind::Reaction => Self::Reaction,
            Kind::SpeciesReference => Self::SpeciesReference,
        }
    }
}

impl ValueType {
    /// In the order of a layout.
    pub(crate) const ALL: [Self; 19] = [
        Self::Value,
        Self::Rate,
        Self::ParticleFlux,
        Self::Flux,
        Self::TotalMass,
        Self::EventTrigger,
        Self::Noise,
        Self::ParticleNoise,
        Self::EventDelay,
        Self::EventPriority,
        Self::EventAssignment,
        Self::EventRoot,
        Self::EventRootState,
        Self::Propensity,
        Self::DependentMass,
        Self::Discontinuity,
        Self::DelayValue,
        Self::DelayLag,
        Self::TransitionTime,
    ];

    /// The function that selects it, unless the bare name does.
    pub(crate) fn function(self) -> Option<&'static str> {
        Some(match self {
            Self::Value | Self::Flux => return None,
            Self::Rate => "rateOf",
            Self::ParticleFlux => "particleFlux",
            Self::TotalMass => "totalMass",
            Self::EventTrigger => "eventTrigger",
            Self::Noise => "noise",
            Self::ParticleNoise => "particleNoise",
            Self::EventDelay => "eventDelay",
            Self::EventPriority => "eventPriority",
            Self::EventAssignment => "eventAssignment",
            Self::EventRoot => "eventRoot",
            Self::EventRootState => "eventRootState",
            Self::Propensity => "propensity",
            Self::DependentMass => "dependentMass",
            Self::Discontinuity => "discontinuity",
            Self::DelayValue => "delayValue",
            Self::DelayLag => "delayLag",
            Self::TransitionTime => "transitionTime",
        })
    }
}
