//! The meaning of the symbols at the start.

use kinetra_expr::{Binary, Graph, Node, Variation};
use rustc_hash::FxHashSet;

use crate::error::Result;
use crate::layout::Layout;
use crate::resolve::{Phase, Resolver};
use crate::roles::Role;
use crate::source::Source;
use crate::symbols::{Form, Kind, Symbol, Symbols, Target};
use crate::translate::Leaf;

/// How the slots up to the last state get their first values.
///
/// The expressions read a vector of *givens*: for each slot a number, and then for each slot the form
/// in which that number is given, or none where an initial assignment holds. A value that is set before
/// the initialization edits the givens, and so needs no new code.
#[derive(Debug)]
pub struct Initial {
    /// The graph of `computed`.
    pub graph: Graph,
    /// The givens that the file states.
    pub givens: Vec<f64>,
    /// The slots that are not simply their given number, ascending.
    pub computed: Vec<(usize, Node)>,
    /// The species that the initial size of their own compartment reads, so that they cannot be
    /// converted by that size.
    unconvertible: FxHashSet<usize>,
}

const NOT_GIVEN: f64 = 0.0;

fn code(form: Form) -> f64 {
    match form {
        Form::Extensive => 1.0,
        Form::Concentration => 2.0,
    }
}

impl Initial {
    pub(crate) fn new(source: &mut Source, symbols: &Symbols, layout: &Layout) -> Result<Self> {
        let mut givens = vec![0.0; 2 * layout.states.end];
        givens[layout.states.end + layout.time] = 1.0;
        let mut computed = Vec::new();
        let mut resolver =
            Resolver::new(source, symbols, AtStart { symbols, layout, unconvertible: FxHashSet::default() });
        for (symbol, entry) in symbols.iter().enumerate() {
            let Some(slot) = entry.slot else { continue };
            let is_assigned = resolver.source.definitions[symbol].initial_assignment.is_some();
            let (form, value) = entry.stated.unwrap_or((entry.form, stand_in(entry)));
            givens[slot] = value;
            givens[layout.states.end + slot] = if is_assigned { NOT_GIVEN } else { code(form) };
            if is_assigned || entry.kind == Kind::Species {
                let math = slot_value(resolver.source, symbols, symbol);
                computed.push((slot, resolver.resolve(math)?));
            }
        }
        computed.sort_unstable();
        Ok(Self { graph: resolver.graph, givens, computed, unconvertible: resolver.phase.unconvertible })
    }

    /// Sets the stored symbol in `slot` to `value` in place of its own initial value.
    pub fn give(givens: &mut [f64], slot: usize, form: Form, value: f64) {
        givens[slot] = value;
        givens[givens.len() / 2 + slot] = code(form);
    }

    /// The number that the file gives to `slot`, unless an initial assignment replaces it.
    pub fn stated(&self, slot: usize) -> Option<(Form, f64)> {
        let given = self.givens[self.givens.len() / 2 + slot];
        let form = [Form::Extensive, Form::Concentration].into_iter().find(|&form| code(form) == given)?;
        Some((form, self.givens[slot]))
    }

    /// The value of `slot` at the earlier time `then`, if its initial assignment reads the time.
    pub fn timed(&self, slot: usize, givens: &[f64], time_slot: usize, then: f64) -> Option<f64> {
        let (_, node) = self.computed[self.computed.binary_search_by_key(&slot, |entry| entry.0).ok()?];
        let given = |input| if input == time_slot { then } else { givens[input] };
        self.graph.varies(node).then(|| self.graph.evaluate(&[node], given)[0])
    }

    /// Whether `target` can be given in its form.
    pub fn accepts(&self, target: Target, symbols: &Symbols) -> bool {
        target.form == symbols[target.symbol].form || !self.unconvertible.contains(&target.symbol)
    }
}

/// The value of a symbol that the file leaves without one.
fn stand_in(symbol: &Symbol) -> f64 {
    if matches!(symbol.kind, Kind::Compartment | Kind::SpeciesReference) { 1.0 } else { 0.0 }
}

/// A warning about the stand-ins that matter.
pub(crate) fn missing_values(source: &Source, symbols: &Symbols) -> Option<String> {
    const LISTED: usize = 8;
    let holds_concentrations: FxHashSet<usize> = symbols
        .iter()
        .filter(|it| it.form == Form::Concentration || matches!(it.stated, Some((Form::Concentration, _))))
        .filter_map(|species| species.compartment)
        .collect();
    let mut missing = Vec::new();
    for (symbol, (entry, definitions)) in symbols.iter().zip(&source.definitions).enumerate() {
        let matters =
            definitions.is_read || entry.role > Role::EventTarget || holds_concentrations.contains(&symbol);
        if matters
            && entry.role.is_settable()
            && entry.stated.is_none()
            && definitions.initial_assignment.is_none()
        {
            missing.push(format!("{} = {}", entry.id, stand_in(entry)));
        }
    }
    let rest =
        missing.len().checked_sub(LISTED + 1).map_or(String::new(), |more| format!(" and {} more", more + 1));
    missing.truncate(LISTED);
    (!missing.is_empty()).then(|| {
        format!(
            "the model lacks initial values, so it starts with {}{rest}; state them in the file or set them \
             before the initialization",
            missing.join(", ")
        )
    })
}

/// What the slot of `symbol` starts with. A given amount stays exact, not divided and multiplied again.
fn slot_value(source: &mut Source, symbols: &Symbols, symbol: usize) -> Node {
    let read = source.math.node(Leaf::Symbol(symbol));
    match source.divisor(symbol, symbols) {
        Some(size) if symbols[symbol].stored_form() == Form::Extensive => {
            let (given, amount) = (source.math.node(Leaf::Slot(symbol)), source.math.graph.mul(read, size));
            if_given_as(source, symbol, Form::Extensive, given, amount)
        }
        _ => read,
    }
}

fn if_given_as(source: &mut Source, symbol: usize, form: Form, then: Node, otherwise: Node) -> Node {
    let given_form = source.math.node(Leaf::GivenForm(symbol));
    let matches = source.math.graph.with_number(Binary::Eq, given_form, code(form));
    source.math.graph.select(matches, then, otherwise)
}

struct AtStart<'a> {
    symbols: &'a Symbols,
    layout: &'a Layout,
    unconvertible: FxHashSet<usize>,
}

impl Phase for AtStart<'_> {
    fn stored(&mut self, source: &mut Source, symbol: usize) -> Node {
        let (entry, given) = (&self.symbols[symbol], source.math.node(Leaf::Slot(symbol)));
        let unconverted = match source.definitions[symbol].initial_assignment {
            Some(assigned) => if_given_as(source, symbol, entry.form, given, assigned),
            None => given,
        };
        let Some(compartment) = entry.compartment.filter(|_| !self.unconvertible.contains(&symbol)) else {
            return unconverted;
        };
        let size = source.math.node(Leaf::Symbol(compartment));
        let (other_form, converted) = match entry.form {
            Form::Extensive => (Form::Concentration, source.math.graph.mul(given, size)),
            Form::Concentration => (Form::Extensive, source.math.graph.div(given, size)),
        };
        if_given_as(source, symbol, other_form, converted, unconverted)
    }

    fn input(&mut self, graph: &mut Graph, leaf: Leaf) -> Node {
        let slot_of = |symbol| self.symbols.slot_of(symbol);
        match leaf {
            Leaf::Slot(symbol) => graph.input(slot_of(symbol), Variation::NONE),
            Leaf::GivenForm(symbol) => graph.input(self.layout.states.end + slot_of(symbol), Variation::NONE),
            Leaf::Inflow(_) => graph.number(0.0),
            // The time has no form, so that place is free.
            Leaf::Running => graph.input(self.layout.states.end + self.layout.time, Variation::NONE),
            _ => graph.input(self.layout.time, Variation::TIME),
        }
    }

    /// The initial assignments hold at all times up to the start.
    fn delay(&mut self, graph: &mut Graph, value: Node, lag: Node) -> Node {
        let now = self.input(graph, Leaf::Time);
        let then = graph.sub(now, lag);
        let (running, resting) = (self.input(graph, Leaf::Running), graph.number(0.0));
        graph.rewrite(&[value], |_, node| {
            if node == now {
                then
            } else if node == running {
                resting
            } else {
                node
            }
        })[0]
    }

    fn loosen(&mut self, source: &Source, cycle: &[usize]) -> bool {
        let needs_no_size = |&&symbol: &&usize| {
            let (entry, is_assigned) =
                (&self.symbols[symbol], source.definitions[symbol].initial_assignment.is_some());
            entry.kind == Kind::Species
                && (is_assigned || entry.stated.is_none_or(|(form, _)| form == entry.form))
        };
        cycle.iter().filter(needs_no_size).any(|&species| self.unconvertible.insert(species))
    }
}
