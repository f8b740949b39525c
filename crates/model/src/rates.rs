//! Derivatives in time, as math over symbols.

use kinetra_expr::{Node, Variation};

use crate::error::{ModelError, Result};
use crate::roles::Role;
use crate::source::Source;
use crate::symbols::{Form, Symbol, Symbols};
use crate::translate::Leaf;

/// A value that is defined by its own rate, as in `x = rateOf(x)`, needs derivatives of ever higher order.
const MAX_ORDER: usize = 8;

impl Source {
    /// The rate at which slow reactions and infusions change the amount of a species.
    pub(crate) fn slow_rate(&mut self, species: usize) -> Node {
        let (math, definitions) = (&mut self.math, &self.definitions[species]);
        let mut terms = vec![math.node(Leaf::Inflow(species))];
        for flux in definitions.fluxes.iter().filter(|flux| !flux.is_fast) {
            if math.graph.as_number(flux.stoichiometry) != Some(0.0) {
                let factor = definitions.conversion_factor.unwrap_or(math.graph.number(1.0));
                let (rate, weight) =
                    (math.node(Leaf::Symbol(flux.reaction)), math.graph.mul(flux.stoichiometry, factor));
                terms.push(math.graph.mul(weight, rate));
            }
        }
        math.graph.sum(&terms)
    }

    /// The size of the compartment of a species whose id means its concentration.
    pub(crate) fn divisor(&mut self, symbol: usize, symbols: &Symbols) -> Option<Node> {
        let compartment = symbols[symbol].compartment.filter(|_| symbols[symbol].form == Form::Concentration);
        Some(self.math.node(Leaf::Symbol(compartment?)))
    }

    /// What `rateOf(node)` means.
    pub(crate) fn rate_of(&mut self, node: Node, symbols: &Symbols) -> Result<Node> {
        self.nested_rate_of(node, 1, symbols)
    }

    /// The same for the innermost of `order` nested uses of `rateOf`.
    fn nested_rate_of(&mut self, node: Node, order: usize, symbols: &Symbols) -> Result<Node> {
        if let Some(Leaf::Symbol(symbol)) = self.math.leaf(node) {
            check_order(order, &symbols[symbol])?;
            let rate = self.rate_of_symbol(symbol, symbols)?;
            if !self.has_delay || !symbols[symbol].role.is_state() {
                return Ok(rate);
            }
            // A delay may look before the start, where a state rests.
            let running = self.math.node(Leaf::Running);
            return Ok(self.math.graph.mul(running, rate));
        }
        let mut terms = Vec::new();
        for (input, partial) in self.math.graph.gradients(&[node], Variation::STATE).remove(0) {
            let velocity = match self.math.leaf_at(input) {
                Leaf::Time => self.math.graph.number(1.0),
                Leaf::Symbol(symbol) if is_steady(symbol, symbols) => continue,
                Leaf::RateOf(inner) => {
                    let rate = self.nested_rate_of(inner, order + 1, symbols)?;
                    self.math.node(Leaf::RateOf(rate))
                }
                leaf @ Leaf::Symbol(symbol) => {
                    check_order(order, &symbols[symbol])?;
                    let of = self.math.node(leaf);
                    self.math.node(Leaf::RateOf(of))
                }
                Leaf::Delay { .. } => {
                    let message = "`rateOf` of a delayed value is not supported; delay the rate instead";
                    return Err(ModelError::of_model(message));
                }
                Leaf::Slot(_) | Leaf::GivenForm(_) | Leaf::Inflow(_) | Leaf::Running => continue,
            };
            terms.push(self.math.graph.mul(partial, velocity));
        }
        Ok(self.math.graph.sum(&terms))
    }

    /// The rate of a symbol in the form that math reads it.
    pub(crate) fn rate_of_symbol(&mut self, symbol: usize, symbols: &Symbols) -> Result<Node> {
        let divisor = self.divisor(symbol, symbols);
        let per_size =
            |source: &mut Self, rate| divisor.map_or(rate, |size| source.math.graph.div(rate, size));
        let definitions = &self.definitions[symbol];
        if let Some(formula) = definitions.formula {
            return Ok(self.math.node(Leaf::RateOf(formula)));
        }
        if let Some(rule) = definitions.rate_rule {
            let inflow = self.math.node(Leaf::Inflow(symbol));
            let inflow = per_size(self, inflow);
            return Ok(self.math.graph.add(inflow, rule));
        }
        let mut rate = match symbols[symbol].role {
            Role::Reacting => self.slow_rate(symbol),
            Role::Equilibrated | Role::Algebraic => {
                let message = format!(
                    "`rateOf` needs the rate of `{}`, which an algebraic rule or a fast reaction determines; \
                     give it a rate rule or an assignment rule instead",
                    symbols[symbol].id
                );
                return Err(ModelError::new(symbols[symbol].position, message));
            }
            _ if is_steady(symbol, symbols) => return Ok(self.math.graph.number(0.0)),
            _ => self.math.graph.number(0.0),
        };
        if let Some(size) =
            divisor.filter(|_| !symbols[symbol].compartment.is_some_and(|c| is_steady(c, symbols)))
        {
            let (concentration, growth) =
                (self.math.node(Leaf::Symbol(symbol)), self.math.node(Leaf::RateOf(size)));
            let dilution = self.math.graph.mul(concentration, growth);
            rate = self.math.graph.sub(rate, dilution);
        }
        Ok(per_size(self, rate))
    }
}

fn check_order(order: usize, Symbol { id, position, .. }: &Symbol) -> Result<()> {
    if order <= MAX_ORDER {
        return Ok(());
    }
    let message = format!(
        "`rateOf` needs more than {MAX_ORDER} derivatives of `{id}`, as where a value is defined by its own rate; \
         give it a rate rule that does not read that rate"
    );
    Err(ModelError::new(*position, message))
}

/// Whether math reads the same value for the symbol from one jump to the next.
fn is_steady(symbol: usize, symbols: &Symbols) -> bool {
    let holds_still = |symbol: usize| symbols[symbol].role <= Role::EventTarget;
    let entry = &symbols[symbol];
    holds_still(symbol) && (entry.form == Form::Extensive || entry.compartment.is_some_and(holds_still))
}

#[cfg(test)]
mod tests {
    use kinetra_sbml::{Assignment, Document, Math, Parameter};

    /// Of the parameters `x` and `y`, with assignment rules and rate rules.
    fn derive(assigned: &[(&str, &str)], rates: &[(&str, &str)]) -> Result<(), String> {
        let rule = |&(target, formula): &(&str, &str)| Assignment {
            target: target.to_owned(),
            math: Math { ast: kinetra_expr::parse_formula(formula).unwrap(), position: Default::default() },
        };
        let document = Document {
            parameters: ["x", "y"].map(|id| Parameter { id: id.to_owned(), ..Default::default() }).into(),
            assignment_rules: assigned.iter().map(rule).collect(),
            rate_rules: rates.iter().map(rule).collect(),
            ..Default::default()
        };
        crate::derive(&document).map(drop).map_err(|error| error.to_string())
    }

    #[test]
    fn a_value_that_is_defined_by_its_own_rate_is_refused() {
        for outcome in [
            derive(&[("x", "rateOf(x)")], &[]),
            derive(&[("x", "rateOf(y)"), ("y", "rateOf(x)")], &[]),
            derive(&[("y", "rateOf(x)")], &[("x", "rateOf(y)")]),
            derive(&[("x", "1 + y * rateOf(x)")], &[]),
        ] {
            let message = outcome.unwrap_err();
            assert!(message.contains("defined by its own rate"), "{message}");
        }
    }

    #[test]
    fn a_higher_derivative_is_no_circle() {
        assert_eq!(derive(&[("y", "rateOf(rateOf(rateOf(x)))")], &[("x", "-x^2")]), Ok(()));
    }
}
