//! The flags that state balances. Each value may start with the name of its balance and a colon.

use std::fmt::Display;
use std::str::FromStr;

use clap::Args;

use crate::balance::{Balance, Weight};
use crate::{Error, Result};

const DEFAULT_NAME: &str = "total";

#[derive(Args)]
#[command(next_help_heading = "Balances (by default the moieties of the model)")]
pub(super) struct BalanceOptions {
    /// Ids or patterns with one weight: 'C*,A*=Mr'. A name tells several balances apart (repeatable)
    #[arg(long, value_name = "[NAME:]IDS[=WEIGHT]")]
    term: Vec<String>,

    /// A formula for the rate at which matter enters; the infusions of --dose are known without it
    #[arg(long, value_name = "[NAME:]FORMULA", requires = "term", allow_hyphen_values = true)]
    inflow: Vec<String>,

    /// A formula for the rate at which matter leaves
    #[arg(long, value_name = "[NAME:]FORMULA", requires = "term", allow_hyphen_values = true)]
    outflow: Vec<String>,

    /// What the residual is compared with [default: the total]
    #[arg(long, value_name = "[NAME:]AMOUNT", requires = "term")]
    scale: Vec<String>,

    /// The unit of the balance [default: that of its first term]
    #[arg(long, value_name = "[NAME:]UNIT", requires = "term")]
    unit: Vec<String>,
}

impl BalanceOptions {
    /// `None` if the flags state none.
    pub fn balances(&self) -> Result<Option<Vec<Balance>>> {
        let mut balances: Vec<Balance> = Vec::new();
        for text in &self.term {
            let (name, terms) = split_name(text);
            let name = name.unwrap_or(DEFAULT_NAME);
            let index = balances.iter().position(|balance| balance.id == name).unwrap_or_else(|| {
                balances.push(Balance::new(name));
                balances.len() - 1
            });
            let (ids, weight) = terms.split_once('=').unwrap_or((terms, "1"));
            let weight = weight.trim().parse().map_or_else(|_| Weight::from(weight), Weight::Number);
            let ids = ids.split(',').map(str::trim).filter(|id| !id.is_empty());
            balances[index].terms.extend(ids.map(|id| (id.to_owned(), weight.clone())));
        }
        assign(&mut balances, "--inflow", &self.inflow, |balance| &mut balance.inflow)?;
        assign(&mut balances, "--outflow", &self.outflow, |balance| &mut balance.outflow)?;
        assign(&mut balances, "--scale", &self.scale, |balance| &mut balance.scale)?;
        assign(&mut balances, "--unit", &self.unit, |balance| &mut balance.unit)?;
        Ok(Some(balances).filter(|balances| !balances.is_empty()))
    }
}

fn split_name(text: &str) -> (Option<&str>, &str) {
    text.split_once(':').map_or((None, text), |(name, rest)| (Some(name.trim()), rest))
}

/// Sets a field of the balance that each of `texts` names, or of the only one.
fn assign<T: FromStr<Err: Display>>(
    balances: &mut [Balance],
    flag: &str,
    texts: &[String],
    field: impl Fn(&mut Balance) -> &mut Option<T>,
) -> Result<()> {
    for text in texts {
        let refuse = |cause: String| Error::definition(format!("{flag} {text}: {cause}"));
        let (name, value) = split_name(text);
        let is_only = balances.len() == 1;
        let Some(index) = balances.iter().position(|balance| name.map_or(is_only, |name| balance.id == name))
        else {
            let names: Vec<String> = balances.iter().map(|balance| format!("`{}:`", balance.id)).collect();
            return Err(refuse(format!("start it with the name of a balance, {}", names.join(" or "))));
        };
        let value = value.parse().map_err(|cause: T::Err| refuse(cause.to_string()))?;
        if field(&mut balances[index]).replace(value).is_some() {
            return Err(refuse("the balance has one already; give it once".to_owned()));
        }
    }
    Ok(())
}
