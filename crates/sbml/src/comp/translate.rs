//! Rewrites the document of one instance in the names and scales of the flat model.

use kinetra_expr::{Ast, Operator};
use rustc_hash::{FxHashMap, FxHashSet};

use super::factor::Factor;
use super::scope::{Alias, Scope};
use crate::walk::for_each_symbol;
use crate::{Assignment, Document, Parameter, Reaction};

/// Names that hide the model's own in one formula: function arguments and local parameters.
type Bound = FxHashMap<String, Alias>;

impl Scope<'_> {
    pub fn translate(&self, document: &mut Document) -> Result<(), String> {
        for math in document.global_math_mut() {
            self.formula(&mut math.ast, &Bound::default());
        }
        for function in &mut document.functions {
            self.rename(&mut function.id);
            if let Some(body) = &mut function.body {
                self.formula_with(&mut body.ast, function.arguments.iter_mut(), Bound::default());
            }
        }
        for compartment in &mut document.compartments {
            self.rename(&mut compartment.id);
        }
        for species in &mut document.species {
            self.rename(&mut species.id);
            self.rename(&mut species.compartment);
            species.conversion_factor = match species.conversion_factor.as_deref().map(|id| self.alias(id)) {
                Some(Alias { id, factor }) if !factor.is_one() => {
                    let species = &species.id;
                    return Err(format!(
                        "`{id}` is the conversion factor of the species `{species}`, so it cannot be replaced \
                         with a conversion factor of its own; give the species a separate parameter"
                    ));
                }
                Some(alias) => Some(alias.id),
                None => self.species_factor.clone(),
            };
        }
        for parameter in &mut document.parameters {
            self.rename(&mut parameter.id);
        }
        for reaction in &mut document.reactions {
            self.reaction(reaction, &mut document.parameters);
        }
        for assignment in document.initial_assignments.iter_mut().chain(&mut document.assignment_rules) {
            self.retarget(assignment);
        }
        for rule in &mut document.rate_rules {
            self.retarget(rule);
            self.time.divide(&mut rule.math.ast);
        }
        for event in &mut document.events {
            event.id.iter_mut().for_each(|id| self.rename(id));
            event.delay.iter_mut().for_each(|delay| self.time.multiply(&mut delay.ast));
            event.assignments.iter_mut().for_each(|assignment| self.retarget(assignment));
        }
        check_depth(document)
    }

    fn rename(&self, id: &mut String) {
        *id = self.alias(id).id;
    }

    fn retarget(&self, assignment: &mut Assignment) {
        let Alias { id, factor } = self.alias(&assignment.target);
        assignment.target = id;
        factor.multiply(&mut assignment.math.ast);
    }

    fn reaction(&self, reaction: &mut Reaction, globals: &mut Vec<Parameter>) {
        let merged = self.locals.get(reaction.id.as_str()).into_iter().flatten();
        let bound: Bound = merged.map(|(&id, alias)| (id.to_owned(), alias.clone())).collect();
        // A merged local parameter that is still here stands for others, which must be able to see it.
        for local in reaction.local_parameters.extract_if(.., |local| bound.contains_key(&local.id)) {
            globals.push(Parameter { id: bound[&local.id].id.clone(), ..local });
        }
        if let Some(law) = &mut reaction.kinetic_law {
            self.formula_with(
                &mut law.ast,
                reaction.local_parameters.iter_mut().map(|local| &mut local.id),
                bound,
            );
            self.rate.multiply(&mut law.ast);
        }
        self.rename(&mut reaction.id);
        for reference in reaction.reactants.iter_mut().chain(&mut reaction.products) {
            reference.id.iter_mut().for_each(|id| self.rename(id));
            self.rename(&mut reference.species);
        }
    }

    /// Translates a formula with names of its own. One that would hide a translated name is changed.
    fn formula_with<'n>(&self, ast: &mut Ast, names: impl Iterator<Item = &'n mut String>, mut bound: Bound) {
        let names: Vec<&mut String> = names.collect();
        let alias = |id: &str| Alias { id: id.to_owned(), factor: Factor::default() };
        let mut taken = FxHashSet::default();
        if !names.is_empty() {
            bound.extend(names.iter().map(|name| (name.to_string(), alias(""))));
            let mut trial = ast.clone();
            self.formula(&mut trial, &bound);
            self.rate.multiply(&mut trial);
            for_each_symbol(&mut trial, &mut |symbol| taken.extend([symbol.to_string()]));
        }
        for name in names {
            let original = name.clone();
            while taken.contains(name) || (*name != original && bound.contains_key(name)) {
                name.push('_');
            }
            taken.insert(name.clone());
            bound.insert(original, alias(name));
        }
        self.formula(ast, &bound);
    }

    fn formula(&self, ast: &mut Ast, bound: &Bound) {
        match ast {
            Ast::Apply(Operator::RateOf, arguments) if matches!(arguments[0], Ast::Symbol(_)) => {
                let factor = self.symbol(&mut arguments[0], bound);
                factor.over(&self.time).divide(ast);
            }
            Ast::Apply(operator, arguments) => {
                arguments.iter_mut().for_each(|argument| self.formula(argument, bound));
                match operator {
                    Operator::Delay => self.time.multiply(&mut arguments[1]),
                    Operator::RateOf => self.time.multiply(ast),
                    _ => {}
                }
            }
            Ast::Call(id, arguments) => {
                self.rename(id);
                arguments.iter_mut().for_each(|argument| self.formula(argument, bound));
            }
            Ast::Time => self.time.divide(ast),
            _ => self.symbol(ast, bound).divide(ast),
        }
    }

    /// Renames a symbol, and returns the factor by which its value has grown.
    fn symbol(&self, ast: &mut Ast, bound: &Bound) -> Factor {
        let Ast::Symbol(id) = ast else { return Factor::default() };
        let alias = bound.get(id).cloned().unwrap_or_else(|| self.alias(id));
        *id = alias.id;
        alias.factor
    }
}

fn check_depth(document: &mut Document) -> Result<(), String> {
    fn exceeds(ast: &Ast, depth: usize) -> bool {
        let (Ast::Apply(_, arguments) | Ast::Call(_, arguments)) = ast else { return depth == 0 };
        depth == 0 || arguments.iter().any(|argument| exceeds(argument, depth - 1))
    }
    let laws = document.reactions.iter().filter_map(|reaction| reaction.kinetic_law.as_ref());
    let bodies = document.functions.iter().filter_map(|function| function.body.as_ref());
    let is_too_deep = laws.chain(bodies).any(|math| exceeds(&math.ast, Ast::MAX_DEPTH))
        || document.global_math_mut().any(|math| exceeds(&math.ast, Ast::MAX_DEPTH));
    if is_too_deep {
        return Err(format!(
            "with its conversion factors, the math is nested more than {} deep; split it",
            Ast::MAX_DEPTH
        ));
    }
    Ok(())
}
