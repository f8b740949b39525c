//! What an audit of balances needs of a model and a plan: formulas as expressions of the equations, and back.

use std::sync::Arc;

use kinetra_expr::{Ast, Graph, Node, Term, Unary, Variation};
use kinetra_model::{Calculus, Form, Kind, Target};
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::model::Model;
use crate::plan::{Formula, Plan};
use crate::recording::Column;
use crate::selection::{Reading, Selection, name_of};

#[doc(hidden)]
impl Model {
    pub fn calculus(&self) -> Calculus<'_> {
        Calculus::new(self.structure(), self.equations())
    }

    /// The selection of the extensive value of `id`.
    pub fn amount_selection(&self, id: &str) -> Result<String> {
        let symbols = self.symbols();
        let target = match symbols.find(id) {
            Some(symbol) => Target::extensive(symbol),
            None if let Selection::Value(target) = self.select(id)? => {
                let own = &symbols[target.symbol].id;
                return Err(Error::definition(format!("a balance counts amounts; write `{own}` for `{id}`")));
            }
            None => return Err(Error::definition(format!("`{id}` is no amount; name a species or a state"))),
        };
        if symbols[target.symbol].kind == Kind::Reaction {
            return Err(Error::definition(format!(
                "`{id}` is a reaction; put it into `inflow` or `outflow`"
            )));
        }
        Ok(name_of(target, symbols))
    }

    /// The formula `ast` as an expression of `calculus`.
    pub fn express(&self, ast: &Ast, calculus: &mut Calculus) -> Result<Node> {
        let formula = Formula::new(ast, self)?;
        let inputs: Option<Vec<Node>> = formula.inputs.iter().map(|&it| node_of(it, calculus)).collect();
        let inputs = inputs.ok_or_else(|| {
            Error::definition(format!("`{ast}` cannot be tested; write it with the time, values and rates"))
        })?;
        Ok(formula.graft(calculus.graph(), &inputs))
    }
}

fn node_of(selection: Selection, calculus: &mut Calculus) -> Option<Node> {
    match selection {
        Selection::Time => Some(calculus.equations.time),
        Selection::Value(target) => calculus.equations.value_of(target),
        Selection::Derived(Reading::Rate(target)) => {
            let motions = calculus.motions(calculus.equations.value_of(target)?)?;
            let terms: Vec<Node> =
                motions.iter().map(|it| calculus.graph().mul(it.coefficient, it.rate)).collect();
            Some(calculus.graph().sum(&terms))
        }
        Selection::Derived(_) | Selection::Initial(_) => None,
    }
}

/// Gathers the columns that an observer is to be shown.
pub struct Watch {
    model: Model,
    /// The plain expression of each value that can be selected, and whether it is the negative of that value.
    selections: FxHashMap<Node, (Selection, bool)>,
    columns: Vec<Column>,
    indices: FxHashMap<Node, usize>,
}

#[allow(missing_docs)]
impl Watch {
    pub fn new(model: &Model, calculus: &mut Calculus) -> Self {
        let mut selections = FxHashMap::from_iter([(calculus.equations.time, (Selection::Time, false))]);
        let forms = |symbol| [Form::Extensive, Form::Concentration].map(|form| Target { symbol, form });
        for target in (0..model.symbols().len()).flat_map(forms) {
            let Some(node) = calculus.equations.value_of(target) else { continue };
            let node = calculus.plain(node);
            let (node, is_negated) = match calculus.graph().term(node) {
                Term::Number(_) => continue,
                Term::Unary(Unary::Neg, inner) => (inner, true),
                _ => (node, false),
            };
            selections.entry(node).or_insert((Selection::Value(target), is_negated));
        }
        Self { model: model.clone(), selections, columns: Vec::new(), indices: FxHashMap::default() }
    }

    /// The index of the column of `ast`.
    pub fn formula(&mut self, ast: &Ast) -> Result<usize> {
        self.columns.push(Column::new(ast, &self.model)?);
        Ok(self.columns.len() - 1)
    }

    /// The index of the column of `root`, unless it reads a delayed value that no selection has.
    pub fn expression(&mut self, root: Node, calculus: &mut Calculus) -> Option<usize> {
        let (root, source) = (calculus.plain(root), &calculus.equations.graph);
        if let Some(&index) = self.indices.get(&root) {
            return Some(index);
        }
        let (mut graph, mut inputs, mut copies) = (Graph::default(), Vec::new(), FxHashMap::default());
        for node in source.post_order(&[root], |node| !self.selections.contains_key(&node)) {
            let copy = match (self.selections.get(&node), source.term(node)) {
                (Some(&(selection, is_negated)), _) => {
                    let input = graph.input(inputs.len(), Variation::NONE);
                    inputs.push(selection);
                    if is_negated { graph.neg(input) } else { input }
                }
                (None, Term::Input(_)) => return None,
                (None, term) => graph.rebuild(term, |operand| copies[&operand]),
            };
            copies.insert(node, copy);
        }
        self.indices.insert(root, self.columns.len());
        self.columns.push(Column::Formula(Formula::of_graph(graph, copies[&root], inputs)));
        Some(self.columns.len() - 1)
    }

    pub fn apply_to(self, plan: &mut Plan) {
        plan.observed =
            Some(Arc::new(self.columns.into_iter().map(|it| (String::new(), None, it)).collect()));
    }
}
