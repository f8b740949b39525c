//! The flags that state what a scan computes from each run.

use clap::Args;

use super::assignment::split;
use crate::observables::{Formula, Observable, Pk, PkDose, Route};
use crate::{Error, Result};

#[derive(Args, Default)]
#[command(next_help_heading = "Observables")]
pub(in crate::cli) struct ObservableOptions {
    /// Report a formula in place of the model's values: 'peak=max([S])' (repeatable)
    #[arg(long, value_name = "ID=FORMULA", value_parser = formula)]
    observe: Vec<Formula>,

    /// Report the PK parameters of a concentration, as pk.cmax and so on (repeatable with ID=)
    #[arg(long, value_name = "[ID=]CONCENTRATION")]
    pk: Vec<String>,

    /// What the doses go into, for the clearance and the volume
    #[arg(long, value_name = "ID", requires = "pk")]
    pk_dose: Option<String>,

    /// oral, iv_bolus or iv_infusion [default: oral]
    #[arg(long, value_name = "ROUTE", requires = "pk")]
    pk_route: Option<Route>,
}

impl ObservableOptions {
    /// The formulas in their order. Each PK analysis comes as early as it can, so that they may read it.
    pub fn observables(&self) -> Vec<Observable> {
        let mut all: Vec<Observable> = self.observe.iter().cloned().map(Observable::Formula).collect();
        for text in self.pk.iter().rev() {
            let (id, selection) = split(text).unwrap_or(("pk", text.trim()));
            let mut pk = Pk::new(id, selection);
            (pk.dose, pk.route) =
                (self.pk_dose.clone().map(PkDose::Target), self.pk_route.unwrap_or_default());
            let source = all.iter().position(|observable| observable.id() == selection);
            all.insert(source.map_or(0, |index| index + 1), Observable::Pk(pk));
        }
        all
    }
}

fn formula(text: &str) -> Result<Formula> {
    let (id, formula) =
        split(text).ok_or_else(|| Error::definition("write ID=FORMULA, as in `peak=max([S])`"))?;
    Ok(Formula::new(id, formula))
}
