//! All the math of a document as nodes over symbols, filed by what it defines.

use kinetra_expr::Node;
use kinetra_sbml::{Assignment, Document, Position, Reaction, SpeciesReference};
use rustc_hash::FxHashSet;

use crate::equations::{Constraint, Event};
use crate::error::{ModelError, Result};
use crate::excerpts::{Finding, comparisons};
use crate::symbols::{Kind, Symbols, Target};
use crate::translate::{SymbolGraph, Translator};

/// What one reaction does to one species.
#[derive(Clone, Copy)]
pub(crate) struct Flux {
    pub reaction: usize,
    /// Negative for a reactant.
    pub stoichiometry: Node,
    pub is_fast: bool,
}

/// The math that defines one symbol.
#[derive(Clone, Default)]
pub(crate) struct Definitions {
    /// An assignment rule, a kinetic law or a `stoichiometryMath`.
    pub formula: Option<Node>,
    pub rate_rule: Option<Node>,
    pub initial_assignment: Option<Node>,
    pub fluxes: Vec<Flux>,
    pub conversion_factor: Option<Node>,
    /// A species that reactions may change.
    pub may_react: bool,
    pub is_event_target: bool,
    pub is_read: bool,
}

pub(crate) struct Source {
    pub math: SymbolGraph,
    pub has_delay: bool,
    /// By symbol.
    pub definitions: Vec<Definitions>,
    pub algebraic_rules: Vec<(Node, Position)>,
    pub events: Vec<Event>,
    pub constraints: Vec<Constraint>,
    pub findings: Vec<Finding>,
}

struct Filer<'a> {
    symbols: &'a Symbols,
    translator: Translator<'a>,
    definitions: Vec<Definitions>,
}

impl Source {
    pub fn new(document: &Document, symbols: &Symbols) -> Result<Self> {
        let translator = Translator::new(symbols, &document.functions);
        let mut filer =
            Filer { symbols, translator, definitions: vec![Definitions::default(); symbols.len()] };
        filer.species(document)?;
        for reaction in &document.reactions {
            filer.reaction(reaction)?;
            filer.translator.attribute_to(|| reaction.id.clone());
        }
        filer.rules(&document.assignment_rules, "an assignment rule", |of| &mut of.formula)?;
        filer.rules(&document.rate_rules, "a rate rule", |of| &mut of.rate_rule)?;
        filer
            .rules(&document.initial_assignments, "an initial assignment", |of| &mut of.initial_assignment)?;

        let named = document.events.iter().zip(event_names(document));
        let events = named.map(|(event, name)| filer.event(event, name)).collect::<Result<_>>()?;
        let Filer { mut translator, mut definitions, .. } = filer;
        let mut algebraic_rules = Vec::new();
        for rule in &document.algebraic_rules {
            algebraic_rules.push((translator.math(rule)?, rule.position));
            translator.attribute_to(|| format!("algebraicRule{}", algebraic_rules.len()));
        }
        let mut constraints = Vec::new();
        for constraint in &document.constraints {
            let condition = translator.math(&constraint.math)?;
            let holds = translator.output.graph.truth(condition);
            constraints.push(Constraint {
                holds,
                message: constraint.message.clone(),
                position: constraint.math.position,
            });
            translator.attribute_to(|| format!("constraint{}", constraints.len()));
        }
        for (definitions, is_read) in definitions.iter_mut().zip(translator.is_read) {
            definitions.is_read = is_read;
        }
        Ok(Self {
            has_delay: translator.output.has_delay(),
            math: translator.output,
            definitions,
            algebraic_rules,
            events,
            constraints,
            findings: translator.findings,
        })
    }
}

/// An event without an id is `event3` if it is the third, with as many `_` as make that name its own.
fn event_names(document: &Document) -> impl Iterator<Item = String> {
    let ids: FxHashSet<&String> = document.events.iter().filter_map(|event| event.id.as_ref()).collect();
    document.events.iter().zip(1..).map(move |(event, number)| {
        event.id.clone().unwrap_or_else(|| {
            let mut name = format!("event{number}");
            while ids.contains(&name) {
                name.push('_');
            }
            name
        })
    })
}

impl Filer<'_> {
    fn species(&mut self, document: &Document) -> Result<()> {
        for species in &document.species {
            let definitions = &mut self.definitions[self.symbols.find_at(&species.id, species.position)?];
            definitions.may_react = !species.boundary_condition && !species.constant;
            if let Some(factor) = &species.conversion_factor {
                let factor = self.symbols.find_at(factor, species.position)?;
                definitions.conversion_factor = Some(self.translator.symbol(factor));
            }
        }
        Ok(())
    }

    fn reaction(&mut self, reaction: &Reaction) -> Result<()> {
        let symbol = self.symbols.find_at(&reaction.id, reaction.position)?;
        let parameters = reaction.local_parameters.iter().zip(symbol + 1..);
        let locals: Vec<_> =
            parameters.map(|(local, at)| (local.id.as_str(), self.translator.symbol(at))).collect();
        self.definitions[symbol].formula = Some(match &reaction.kinetic_law {
            Some(law) => self.translator.with_locals(law, &locals)?,
            None => self.translator.output.graph.number(0.0),
        });
        for (references, is_consumed) in [(&reaction.reactants, true), (&reaction.products, false)] {
            for reference in references {
                let species =
                    self.symbols.find_of_kind(&reference.species, Kind::Species, reference.position)?;
                let count = self.stoichiometry(reference)?;
                let stoichiometry = if is_consumed { self.translator.output.graph.neg(count) } else { count };
                if self.definitions[species].may_react {
                    self.add_flux(species, Flux { reaction: symbol, stoichiometry, is_fast: reaction.fast });
                }
            }
        }
        Ok(())
    }

    /// Nets a species that stands on both sides, so that a catalyst is not changed by rounding.
    fn add_flux(&mut self, species: usize, mut flux: Flux) {
        let (graph, fluxes) = (&mut self.translator.output.graph, &mut self.definitions[species].fluxes);
        if let Some(earlier) = fluxes.pop_if(|earlier| earlier.reaction == flux.reaction) {
            flux.stoichiometry = graph.add(earlier.stoichiometry, flux.stoichiometry);
        }
        fluxes.push(flux);
    }

    fn stoichiometry(&mut self, reference: &SpeciesReference) -> Result<Node> {
        let formula =
            reference.stoichiometry_math.as_ref().map(|math| self.translator.math(math)).transpose()?;
        let named = reference.id.as_ref().and_then(|id| self.symbols.find(id));
        Ok(match (named, formula) {
            (Some(symbol), formula) => {
                self.definitions[symbol].formula = formula;
                self.translator.symbol(symbol)
            }
            (None, Some(formula)) => formula,
            (None, None) => self.translator.output.graph.number(reference.stoichiometry.unwrap_or(1.0)),
        })
    }

    fn rules(
        &mut self,
        rules: &[Assignment],
        what: &str,
        field: fn(&mut Definitions) -> &mut Option<Node>,
    ) -> Result<()> {
        for rule in rules {
            let (symbol, node) = (self.target(rule, what)?, self.translator.math(&rule.math)?);
            self.translator.attribute_to(|| rule.target.clone());
            if field(&mut self.definitions[symbol]).replace(node).is_some() {
                let message = format!("`{}` has {what} already; remove one of the two", rule.target);
                return Err(ModelError::new(rule.math.position, message));
            }
        }
        Ok(())
    }

    fn target(&self, assignment: &Assignment, what: &str) -> Result<usize> {
        let symbol = self.symbols.find_at(&assignment.target, assignment.math.position)?;
        if self.symbols[symbol].kind == Kind::Reaction {
            let message =
                format!("{what} sets the reaction `{}`; edit its kinetic law instead", assignment.target);
            return Err(ModelError::new(assignment.math.position, message));
        }
        Ok(symbol)
    }

    fn event(&mut self, event: &kinetra_sbml::Event, name: String) -> Result<Event> {
        let mut assignments = Vec::new();
        for assignment in &event.assignments {
            let symbol = self.target(assignment, "an event")?;
            if self.definitions[symbol].formula.is_some() {
                let id = &assignment.target;
                let message =
                    format!("an event sets `{id}`, which an assignment rule defines; remove one of the two");
                return Err(ModelError::new(assignment.math.position, message));
            }
            self.definitions[symbol].is_event_target = true;
            let target = Target { symbol, form: self.symbols[symbol].form };
            assignments.push((target, self.translator.math(&assignment.math)?));
        }
        let condition = self.translator.math(&event.trigger)?;
        let trigger = self.translator.output.graph.truth(condition);
        let delay = event.delay.as_ref().map(|math| self.translator.math(math)).transpose()?;
        let priority = event.priority.as_ref().map(|math| self.translator.math(math)).transpose()?;
        self.translator.attribute_to(|| name.clone());
        Ok(Event {
            name,
            label: event.id.as_ref().map_or_else(|| format!("at {}", event.position), |id| format!("`{id}`")),
            trigger,
            comparisons: comparisons(&self.translator.output.graph, trigger),
            initial_value: event.initial_value,
            persistent: event.persistent,
            use_values_from_trigger_time: event.use_values_from_trigger_time,
            delay,
            priority,
            assignments,
        })
    }
}
