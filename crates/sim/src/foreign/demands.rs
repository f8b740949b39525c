//! All that a plan reads and sets, so that an engine can refuse it before it runs.

use kinetra_model::Target;
use rustc_hash::FxHashSet;

use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::selection::{Reading, Selection};

pub(super) struct Demands {
    /// What the executor reads one by one, at a stop.
    pub singles: Vec<Reading>,
    /// What is read after the initialization, for `initial(x)`.
    pub initial: Vec<Reading>,
    /// Those two, and what the columns read.
    pub reads: Vec<Reading>,
    pub sets: Vec<Reading>,
}

impl Demands {
    pub fn of(plan: &Plan, engine: &str) -> Result<Self> {
        let changes = || plan.overrides.iter().chain(plan.instants.iter().flat_map(|it| &it.values));
        let extensive = |&symbol: &usize| Target::extensive(symbol);
        let dosed = || plan.dosages.iter().map(|dosage| dosage.target);
        let passive = || plan.regimen.iter().flat_map(|regimen| &regimen.passive).map(extensive);
        let settling = plan.regimen.iter().flat_map(|regimen| &regimen.settling);
        let factors = plan.dosages.iter().flat_map(|dosage| &dosage.factors).map(|factor| factor.source);
        let watched = settling.chain(&plan.dosed).map(extensive).chain(passive()).chain(dosed());
        let inputs = changes().flat_map(|(_, amount)| amount.selections());
        let singles: Vec<_> = watched.chain(factors).map(Selection::Value).chain(inputs.copied()).collect();

        let columns = plan.observed.iter().chain([&plan.recording]).flat_map(|it| it.selections());
        let all: Vec<Selection> = columns.chain(singles.iter().copied()).collect();
        if let Some(refused) = all.iter().find(|it| !is_offered(it.reading())) {
            return Err(Error::definition(format!(
                "the {engine} engine cannot give `{}`, only values, their rates and their initial values; \
                 leave it out, or use the native engine",
                refused.text(&plan.model)
            )));
        }
        let own_changes = plan.model.overrides().iter().map(|it| it.0);
        let sets = own_changes.chain(changes().map(|it| it.0)).chain(dosed()).chain(passive());
        Ok(Self {
            singles: asked(singles),
            initial: asked(all.iter().filter(|it| it.is_initial()).map(|it| it.reading().into())),
            reads: asked(all.iter().map(|it| it.reading().into())),
            sets: asked(sets.map(Selection::Value)),
        })
    }
}

fn is_offered(reading: Reading) -> bool {
    matches!(reading, Reading::Time | Reading::RateOfTime | Reading::Value(_) | Reading::Rate(_))
}

/// What a session must be asked for `selections`, each once. The clock and the initial values are known.
pub(super) fn asked(selections: impl IntoIterator<Item = Selection>) -> Vec<Reading> {
    let mut seen = FxHashSet::default();
    let readings = selections.into_iter().filter(|it| !it.is_initial()).map(Selection::reading);
    readings.filter(|&it| matches!(it, Reading::Value(_) | Reading::Rate(_)) && seen.insert(it)).collect()
}
