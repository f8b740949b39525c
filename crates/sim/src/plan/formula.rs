//! A text formula over the selections of a model and the variables of a plan. It needs nothing of an engine but
//! their values.

use std::sync::OnceLock;

use kinetra_expr::{Ast, Graph, Node, Operator, Term, Variation, parse_formula};

use crate::dual::Dual;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::native::Partials;
use crate::recording::Column;
use crate::selection::{Selection, is_selection_function};

/// The input `FIRST_VARIABLE + index` of a formula is the variable `index` of its plan.
pub(crate) const FIRST_VARIABLE: usize = 1 << 30;

/// The variable that a name stands for, if any.
pub(super) type VariableNamed<'a> = &'a dyn Fn(&str) -> Option<usize>;

#[derive(Debug)]
pub(crate) struct Formula {
    graph: Graph,
    root: Node,
    /// By input of the graph, up to the variables.
    pub inputs: Vec<Selection>,
    /// Unless it was made from a graph.
    pub written: Option<Ast>,
    partials: OnceLock<Partials>,
}

impl Formula {
    pub(super) fn parse(text: &str, model: &Model, variable: VariableNamed) -> Result<Self> {
        let ast = parse_formula(text).map_err(|error| Error::definition(error.to_string()))?;
        Self::reading(&ast, model, variable)
    }

    pub fn new(ast: &Ast, model: &Model) -> Result<Self> {
        Self::reading(ast, model, &|_| None)
    }

    fn reading(ast: &Ast, model: &Model, variable: VariableNamed) -> Result<Self> {
        let (mut graph, mut inputs) = (Graph::default(), Vec::new());
        let root = translate(ast, model, variable, &mut graph, &mut inputs)?;
        Ok(Self { written: Some(ast.clone()), ..Self::of_graph(graph, root, inputs) })
    }

    pub fn of_graph(graph: Graph, root: Node, inputs: Vec<Selection>) -> Self {
        Self { graph, root, inputs, written: None, partials: OnceLock::new() }
    }

    /// Copies the formula into `graph`, on the nodes that its inputs have there.
    pub fn graft(&self, graph: &mut Graph, inputs: &[Node]) -> Node {
        graph.import(&self.graph, self.root, |input| inputs[input])
    }

    /// The variables that it reads.
    pub fn variables(&self) -> Vec<usize> {
        self.graph.inputs(&[self.root]).iter().filter_map(|input| input.checked_sub(FIRST_VARIABLE)).collect()
    }

    /// The variable that it is as a whole, if it is one.
    pub fn as_variable(&self) -> Option<usize> {
        let Term::Input(input) = self.graph.term(self.root) else { return None };
        input.checked_sub(FIRST_VARIABLE)
    }

    pub fn evaluate(&self, engine: &mut impl Engine, variables: &[f64]) -> Dual {
        let value = self.evaluate_with(|selection| engine.value(selection), variables);
        Dual { value, tangent: engine.formula_tangent(self, variables) }
    }

    pub fn partials(&self) -> &Partials {
        self.partials.get_or_init(|| Partials::new(&self.graph, &[self.root]))
    }

    pub fn evaluate_with(&self, value: impl FnMut(Selection) -> f64, variables: &[f64]) -> f64 {
        let values: Vec<f64> = self.inputs.iter().copied().map(value).collect();
        let read = |input: usize| {
            input.checked_sub(FIRST_VARIABLE).map_or_else(|| values[input], |it| variables[it])
        };
        self.graph.evaluate(&[self.root], read)[0]
    }
}

impl Column {
    pub fn new(ast: &Ast, model: &Model) -> Result<Self> {
        match selection_in(ast) {
            Some(name) => model.select(&name).map(Column::Selection),
            None => Formula::new(ast, model).map(Column::Formula),
        }
    }
}

/// The selection that `ast` is as a whole, if it is one.
fn selection_in(ast: &Ast) -> Option<String> {
    match ast {
        Ast::Time => Some("time".to_owned()),
        Ast::Symbol(id) => Some(id.clone()),
        Ast::Concentration(id) => Some(format!("[{id}]")),
        Ast::Apply(Operator::RateOf, of) => Some(format!("rateOf({})", selection_in(&of[0])?)),
        Ast::Call(name, _) if is_selection_function(name) => Some(ast.to_string()),
        _ => None,
    }
}

fn translate(
    ast: &Ast,
    model: &Model,
    variable: VariableNamed,
    graph: &mut Graph,
    inputs: &mut Vec<Selection>,
) -> Result<Node> {
    if let Some(name) = selection_in(ast) {
        if let Some(index) = variable(&name) {
            return Ok(graph.input(FIRST_VARIABLE + index, Variation::NONE));
        }
        inputs.push(model.select(&name)?);
        return Ok(graph.input(inputs.len() - 1, Variation::NONE));
    }
    match ast {
        Ast::Number(value) => Ok(graph.number(*value)),
        Ast::Apply(operator, operands) if !matches!(operator, Operator::RateOf | Operator::Delay) => {
            let arguments: Result<Vec<Node>> =
                operands.iter().map(|it| translate(it, model, variable, graph, inputs)).collect();
            Ok(graph.apply(*operator, &arguments?))
        }
        _ => Err(Error::definition(format!(
            "`{ast}` is not known here; use PEtab's functions, and `rateOf` of one id"
        ))),
    }
}
