//! A copy of the model that takes in what SED-ML cannot say of a simulation.

use kinetra_expr::{Ast, Operator};
use kinetra_sbml::{Assignment, Document, Math, Parameter, Position, SpeciesReference};
use kinetra_sim::{Entity, EntityKind, Error, Model, Result};
use rustc_hash::FxHashMap;

use super::dependence::{Definitions, parts_of};
use super::ids::Ids;

#[derive(Clone)]
pub(super) struct Draft {
    pub document: Document,
    /// Whether it differs from the original by more than the values of parameters.
    pub is_edited: bool,
    pub ids: Ids,
    entities: FxHashMap<String, Entity>,
    /// The global parameter that has taken the place of a local one.
    promoted: FxHashMap<String, String>,
}

pub(super) fn math(ast: Ast) -> Math {
    Math { ast, position: Position::default() }
}

pub(super) fn assignment(target: &str, ast: Ast) -> Assignment {
    Assignment { target: target.to_owned(), math: math(ast) }
}

pub(super) fn symbol(id: &str) -> Ast {
    Ast::Symbol(id.to_owned())
}

pub(super) fn apply(operator: Operator, left: Ast, right: Ast) -> Ast {
    Ast::Apply(operator, vec![left, right])
}

impl Draft {
    pub fn new(mut document: Document, model: &Model) -> Self {
        let entities: FxHashMap<_, _> = model.entities().into_iter().map(|it| (it.id.clone(), it)).collect();
        let locals = document.reactions.iter().flat_map(|reaction| &reaction.local_parameters);
        let others = (document.functions.iter().map(|function| &function.id))
            .chain(document.events.iter().filter_map(|event| event.id.as_ref()))
            .chain(locals.map(|local| &local.id));
        let mut ids = Ids::of(entities.keys().chain(others).cloned());
        // In Level 3 the model shares its ids with its parts, and a rule gives a stoichiometry.
        document.id = ids.fresh(&document.id);
        let mut rules = Vec::new();
        for reference in references(&mut document) {
            if let Some(math) = reference.stoichiometry_math.take() {
                let target = reference.id.get_or_insert_with(|| ids.fresh("stoichiometry")).clone();
                reference.constant = false;
                rules.push(Assignment { target, math });
            }
        }
        document.assignment_rules.extend(rules);
        Self { document, is_edited: false, ids, entities, promoted: FxHashMap::default() }
    }

    /// For a change that the original file does not have.
    pub fn edit(&mut self) -> &mut Document {
        self.is_edited = true;
        &mut self.document
    }

    /// `None` for an id that the draft has added.
    pub fn entity(&self, id: &str) -> Option<&Entity> {
        self.entities.get(id)
    }

    pub fn kind_of(&self, id: &str) -> EntityKind {
        self.entity(id).map_or(EntityKind::Parameter, |entity| entity.kind)
    }

    pub fn add_parameter(&mut self, wish: &str, value: Option<f64>, constant: bool) -> String {
        let id = self.ids.fresh(wish);
        self.declare(&id, value, constant);
        id
    }

    /// Adds a parameter with an `id` that was taken from the draft's [`Ids`].
    pub fn declare(&mut self, id: &str, value: Option<f64>, constant: bool) {
        self.edit().parameters.push(Parameter { id: id.to_owned(), value, constant, ..Parameter::default() });
    }

    /// The id by which any formula can read the entity `id`. A local parameter becomes a global one.
    pub fn global(&mut self, id: &str) -> String {
        let is_local = self.kind_of(id) == EntityKind::LocalParameter;
        let Some((reaction, local)) = id.rsplit_once('.').filter(|_| is_local) else { return id.to_owned() };
        if !self.promoted.contains_key(id) {
            let global = self.ids.fresh(id);
            let Document { reactions, parameters, .. } = self.edit();
            for reaction in reactions.iter_mut().filter(|it| it.id == reaction) {
                let moved = reaction.local_parameters.extract_if(.., |it| it.id == local);
                parameters.extend(moved.map(|it| Parameter { id: global.clone(), constant: true, ..it }));
                reaction.kinetic_law.iter_mut().for_each(|law| rename(&mut law.ast, local, &global));
            }
            self.promoted.insert(id.to_owned(), global);
        }
        self.promoted[id].clone()
    }

    /// Lets events assign to the global `id`.
    pub fn release(&mut self, id: &str) {
        let document = self.edit();
        document.parameters.iter_mut().filter(|it| it.id == id).for_each(|it| it.constant = false);
        document.compartments.iter_mut().filter(|it| it.id == id).for_each(|it| it.constant = false);
        references(document).filter(|it| it.id.as_deref() == Some(id)).for_each(|it| it.constant = false);
        for species in document.species.iter_mut().filter(|it| it.id == id && it.constant) {
            (species.constant, species.boundary_condition) = (false, true);
        }
    }

    /// The compartment of a species whose id does not mean the form that is asked for.
    fn converting(&self, id: &str, is_concentration: bool) -> Option<Ast> {
        let species = self.entity(id).filter(|it| it.is_concentration != is_concentration)?;
        species.compartment.as_deref().map(symbol)
    }

    /// An amount or a concentration of `id`, as what its id means in math.
    pub fn in_own_form(&self, id: &str, is_concentration: bool, value: Ast) -> Ast {
        match self.converting(id, is_concentration) {
            Some(size) => {
                apply(if is_concentration { Operator::Times } else { Operator::Divide }, value, size)
            }
            None => value,
        }
    }

    /// The inverse of [`in_own_form`](Self::in_own_form).
    fn in_form(&self, id: &str, is_concentration: bool, own: Ast) -> Ast {
        match self.converting(id, is_concentration) {
            Some(size) => apply(if is_concentration { Operator::Divide } else { Operator::Times }, own, size),
            None => own,
        }
    }

    /// A formula over selections as SBML's math.
    pub fn translate(&mut self, formula: &Ast) -> Result<Ast> {
        if let Some((id, is_concentration)) = plain_selection(formula) {
            let own = Ast::Symbol(self.global(id));
            return Ok(self.in_form(id, is_concentration, own));
        }
        match formula {
            Ast::Apply(Operator::RateOf, of) => self.rate(&of[0]),
            Ast::Apply(operator, operands) => Ok(Ast::Apply(
                *operator,
                operands.iter().map(|it| self.translate(it)).collect::<Result<_>>()?,
            )),
            Ast::Call(..) => Err(Error::definition(format!(
                "neither SED-ML nor SBML has a term for `{formula}`; do without it"
            ))),
            _ => Ok(formula.clone()),
        }
    }

    fn rate(&mut self, of: &Ast) -> Result<Ast> {
        let Some((id, is_concentration)) = plain_selection(of) else { return Ok(Ast::Number(1.0)) };
        let has_fast_reaction = self.document.reactions.iter().any(|reaction| reaction.fast);
        let cause = match self.entity(id) {
            _ if has_fast_reaction => "no version of SBML has both `rateOf` and fast reactions",
            Some(entity) if !entity.settable => {
                "SBML has no `rateOf` for what a rule or a kinetic law defines"
            }
            Some(Entity { compartment: Some(compartment), is_concentration: own, .. })
                if *own != is_concentration && self.may_drift(compartment) =>
            {
                "the size of its compartment varies, and SBML has `rateOf` only for what the id means in math"
            }
            _ => {
                let own = Ast::Apply(Operator::RateOf, vec![Ast::Symbol(self.global(id))]);
                return Ok(self.in_form(id, is_concentration, own));
            }
        };
        Err(Error::definition(format!("`rateOf({of})` cannot be exported: {cause}; use the value itself")))
    }

    /// Whether `id` can change other than by a jump.
    fn may_drift(&self, id: &str) -> bool {
        let definitions = Definitions::of(&self.document);
        definitions.reach([id]).into_iter().any(|id| match definitions.get(id) {
            Some(formula) => parts_of(formula).any(|part| *part == Ast::Time),
            None => {
                self.entity(id).is_some_and(|it| it.kind == EntityKind::Species || !it.settable)
                    || self.document.rate_rules.iter().any(|rule| rule.target == id)
            }
        })
    }
}

/// The id that `formula` reads as a whole, and whether as a concentration.
pub(super) fn plain_selection(formula: &Ast) -> Option<(&str, bool)> {
    match formula {
        Ast::Symbol(id) => Some((id, false)),
        Ast::Concentration(id) => Some((id, true)),
        Ast::Call(function, of) if function == "value" => match of.first()? {
            Ast::Time => Some(("time", false)),
            inner => plain_selection(inner),
        },
        _ => None,
    }
}

pub(super) fn references(document: &mut Document) -> impl Iterator<Item = &mut SpeciesReference> {
    document.reactions.iter_mut().flat_map(|it| it.reactants.iter_mut().chain(&mut it.products))
}

fn rename(ast: &mut Ast, old: &str, new: &str) {
    match ast {
        Ast::Symbol(id) if id == old => *id = new.to_owned(),
        Ast::Apply(_, arguments) | Ast::Call(_, arguments) => {
            arguments.iter_mut().for_each(|argument| rename(argument, old, new));
        }
        _ => {}
    }
}
