//! Turns an SBML document into equations.
//!
//! The math is translated once, over symbols (`source`). Each symbol gets a role (`roles`) and, if it is
//! stored, a slot (`layout`). Then the symbols are replaced by their definitions twice (`resolve`): as
//! they hold at the start (`initial`) and as they hold during a run (`transient`). Last, every
//! discontinuity becomes a switch with a latched mode (`switches`).

mod calculus;
mod channels;
mod conservation;
mod equations;
mod error;
mod excerpts;
mod fast;
mod implicit;
mod initial;
mod landmarks;
mod layout;
mod lookups;
mod matching;
mod rates;
mod reduction;
mod regrowth;
mod resolve;
mod roles;
mod roundoff;
mod sliding;
mod source;
mod switches;
mod symbols;
mod thresholds;
mod transient;
mod translate;
mod turnover;

use kinetra_sbml::Document;
use kinetra_units::Unit;

pub use calculus::{Calculus, Motion, Mover};
pub use channels::{Channel, Channels, ReactionChannels};
pub use conservation::{Conservation, Dependent, Moiety, Network};
pub use equations::{Constraint, Equations, Event};
pub use error::ModelError;
pub use excerpts::{Comparison, Excerpt};
pub use initial::Initial;
pub use layout::Layout;
pub use lookups::Lookup;
pub use reduction::{Reduction, SlotSum};
pub use roles::Role;
pub use sliding::Slide;
pub use switches::{Schedule, Switch, SwitchKind};
pub use symbols::{Form, Kind, Symbol, Symbols, Target};

/// All of a model but the equations that hold during a run, of which there are variants.
#[derive(Debug)]
pub struct Structure {
    /// The id in the file.
    pub id: String,
    /// The name in the file.
    pub name: Option<String>,
    /// The unit of time, if it is declared.
    pub time_unit: Option<Unit>,
    /// The unit of the extent of reactions, if it is declared.
    pub extent_unit: Option<Unit>,
    /// What the user should know about the file.
    pub warnings: Vec<String>,
    /// Everything that has a value.
    pub symbols: Symbols,
    /// Where a run keeps those values.
    pub layout: Layout,
    /// How a run starts.
    pub initial: Initial,
    /// What the reactions do to the species.
    pub network: Network,
}

/// Derives from `document` the system `M y' = f(t, y, p, modes, history)` with its events.
pub fn derive(document: &Document) -> Result<(Structure, Equations), ModelError> {
    let mut symbols = Symbols::new(document)?;
    let mut source = source::Source::new(document, &symbols)?;
    roles::assign(&mut symbols, &source)?;
    let mut layout = Layout::new(&mut symbols);
    let mut equations = transient::derive(&mut source, &symbols, &layout)?;
    let initial = Initial::new(&mut source, &symbols, &layout)?;
    layout.reserve_lookups(equations.lookups.len());
    thresholds::compare_amounts(&mut equations);
    switches::latch(&mut equations, &layout);
    landmarks::add(&mut equations, &layout);
    fast::watch_depletion(&mut equations, &layout);
    layout.reserve_modes(equations.switches.len());
    // Last, since the comparisons that it adds leave the rates continuous and need no switch.
    roundoff::forgive(&mut equations, &layout);

    let mut warnings = document.warnings.clone();
    warnings.extend(initial::missing_values(&source, &symbols));
    let network = Network::new(source, &symbols);
    let (id, name, time_unit) = (document.id.clone(), document.name.clone(), document.time_unit.clone());
    let extent_unit = document.extent_unit.clone();
    Ok((
        Structure { id, name, time_unit, extent_unit, warnings, symbols, layout, initial, network },
        equations,
    ))
}
