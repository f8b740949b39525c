//! The meaning of the symbols during a run.

use kinetra_expr::{Graph, Node};

use crate::equations::{Equations, Part};
use crate::error::{ModelError, Result};
use crate::excerpts;
use crate::fast;
use crate::layout::Layout;
use crate::lookups::{Lookups, MAX_LOOKUPS};
use crate::resolve::{Phase, Resolver};
use crate::roles::Role;
use crate::source::Source;
use crate::symbols::{Form, Symbols};
use crate::translate::Leaf;

struct Transient<'a> {
    symbols: &'a Symbols,
    layout: &'a Layout,
    lookups: Lookups,
}

impl Phase for Transient<'_> {
    fn stored(&mut self, source: &mut Source, symbol: usize) -> Node {
        let slot = source.math.node(Leaf::Slot(symbol));
        match source.divisor(symbol, self.symbols) {
            Some(size) if self.symbols[symbol].stored_form() == Form::Extensive => {
                source.math.graph.div(slot, size)
            }
            _ => slot,
        }
    }

    fn input(&mut self, graph: &mut Graph, leaf: Leaf) -> Node {
        let slot_of = |symbol| self.symbols.slot_of(symbol);
        let slot = match leaf {
            Leaf::Slot(symbol) => slot_of(symbol),
            Leaf::Inflow(symbol) => self.layout.inflow_into(slot_of(symbol)),
            Leaf::Running => self.layout.running,
            _ => self.layout.time,
        };
        graph.input(slot, self.layout.variation(slot))
    }

    fn delay(&mut self, graph: &mut Graph, value: Node, lag: Node) -> Node {
        self.lookups.delay(graph, self.layout, value, lag)
    }
}

pub(crate) fn derive(source: &mut Source, symbols: &Symbols, layout: &Layout) -> Result<Equations> {
    let mut equations = Equations {
        events: std::mem::take(&mut source.events),
        constraints: std::mem::take(&mut source.constraints),
        ..Equations::default()
    };
    for symbol in 0..symbols.len() {
        let (value, concentration) = readings(source, symbols, symbol);
        equations.values.push(value);
        equations.concentrations.push(concentration);
    }
    for symbol in (layout.states.start..layout.totals.start).filter_map(|slot| layout.symbol_at(slot)) {
        let is_reacting = symbols[symbol].role == Role::Reacting;
        equations.rates.push(if is_reacting {
            source.add_flows(symbol, &mut equations.flows);
            source.slow_rate(symbol)
        } else {
            source.rate_of_symbol(symbol, symbols)?
        });
    }

    let mut resolver =
        Resolver::new(source, symbols, Transient { symbols, layout, lookups: Lookups::default() });
    for place in equations.places(&Part::ALL) {
        *place = resolver.resolve(*place)?;
    }
    let equilibrium = fast::equilibrium(&mut resolver, symbols, layout)?;
    (equations.totals, equations.slow_and_fast) = (equilibrium.totals, equilibrium.slow_and_fast);
    equations.rates.extend(equilibrium.total_rates.into_iter().chain(equilibrium.residuals));
    for (rule, _) in resolver.source.algebraic_rules.clone() {
        equations.rates.push(resolver.resolve(rule)?);
    }
    equations.excerpts = excerpts::in_use(&resolver.source.findings, |node| resolver.resolved(node));
    equations.time = resolver.phase.input(&mut resolver.graph, Leaf::Time);
    equations.lookup_depth = resolver.phase.lookups.depth(&resolver.graph, layout);
    equations.graph = resolver.graph;
    equations.lookups = resolver.phase.lookups.into_list().ok_or_else(|| {
        let message = format!("the delays read more than {MAX_LOOKUPS} past values; nest fewer of them");
        ModelError::of_model(message)
    })?;
    Ok(equations)
}

/// The extensive value of a symbol, and the concentration of a species.
fn readings(source: &mut Source, symbols: &Symbols, symbol: usize) -> (Node, Option<Node>) {
    let math = &mut source.math;
    let (entry, read) = (&symbols[symbol], math.node(Leaf::Symbol(symbol)));
    let Some(compartment) = entry.compartment else { return (read, None) };
    let size = math.node(Leaf::Symbol(compartment));
    match entry.form {
        Form::Extensive => (read, Some(math.graph.div(read, size))),
        _ if entry.slot.is_some() && entry.stored_form() == Form::Extensive => {
            (math.node(Leaf::Slot(symbol)), Some(read))
        }
        Form::Concentration => (math.graph.mul(read, size), Some(read)),
    }
}
