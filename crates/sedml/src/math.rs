//! The value of a calculation, on numbers or cell by cell on arrays.

use std::rc::Rc;

use kinetra_expr::{Ast, Graph, Node, Operator, Variation};
use kinetra_sim::{Error, Result};

use crate::array::Array;
use crate::read::calculation::Calculation;
use crate::statistic::Statistic;

/// `values` are those of the variables, and of the ranges in whose scope it is. The last of a name holds.
pub(crate) fn evaluate(calculation: &Calculation, values: &[(&str, Rc<Array>)]) -> Result<Rc<Array>> {
    let parameters =
        calculation.parameters.iter().map(|(id, value)| (id.as_str(), Rc::new(Array::scalar(*value))));
    let scope: Vec<_> = values.iter().cloned().chain(parameters).collect();
    Formula::new(&scope).evaluate(&calculation.math)
}

pub(crate) fn evaluate_number(calculation: &Calculation, values: &[(&str, f64)]) -> Result<f64> {
    let values: Vec<_> = values.iter().map(|&(id, value)| (id, Rc::new(Array::scalar(value)))).collect();
    Ok(evaluate(calculation, &values)?.cells[0].unwrap_or(f64::NAN))
}

struct Formula<'a> {
    scope: &'a [(&'a str, Rc<Array>)],
    graph: Graph,
    inputs: Vec<Rc<Array>>,
}

impl<'a> Formula<'a> {
    fn new(scope: &'a [(&'a str, Rc<Array>)]) -> Self {
        Self { scope, graph: Graph::default(), inputs: Vec::new() }
    }

    fn evaluate(mut self, math: &Ast) -> Result<Rc<Array>> {
        let root = self.translate(math)?;
        match math {
            Ast::Symbol(_) => return Ok(self.inputs.swap_remove(0)),
            _ if self.inputs.is_empty() => self.inputs.push(Rc::new(Array::scalar(0.0))),
            _ => {}
        }
        let inputs = Array::broadcast(&self.inputs.iter().map(Rc::as_ref).collect::<Vec<_>>())?;
        let cell = |index: usize| {
            let values: Vec<f64> = inputs.iter().map(|input| input.cells[index]).collect::<Option<_>>()?;
            Some(self.graph.evaluate(&[root], |input| values[input])[0])
        };
        Ok(Rc::new(Array {
            shape: inputs[0].shape.clone(),
            cells: (0..inputs[0].cells.len()).map(cell).collect(),
        }))
    }

    fn translate(&mut self, math: &Ast) -> Result<Node> {
        match math {
            Ast::Number(value) => Ok(self.graph.number(*value)),
            Ast::Symbol(id) => self.symbol(id),
            // Tools read a variable that is called `time` as this symbol.
            Ast::Time => self.symbol("time"),
            Ast::Apply(Operator::Min, operands) if operands.len() == 1 => self.aggregate("min", operands),
            Ast::Apply(Operator::Max, operands) if operands.len() == 1 => self.aggregate("max", operands),
            Ast::Call(name, operands) => self.aggregate(name, operands),
            Ast::Apply(operator, operands) if !matches!(operator, Operator::Delay | Operator::RateOf) => {
                let operands = operands.iter().map(|it| self.translate(it)).collect::<Result<Vec<_>>>()?;
                Ok(self.graph.apply(*operator, &operands))
            }
            _ => {
                Err(Error::definition(format!("`{math}` has no meaning in SED-ML; compute it in the model")))
            }
        }
    }

    fn symbol(&mut self, id: &str) -> Result<Node> {
        let Some((_, array)) = self.scope.iter().rfind(|entry| entry.0 == id) else {
            return Err(Error::definition(format!(
                "the math reads `{id}`, which is not among its variables; add it"
            )));
        };
        let input = self.inputs.iter().position(|it| Rc::ptr_eq(it, array)).unwrap_or_else(|| {
            self.inputs.push(array.clone());
            self.inputs.len() - 1
        });
        Ok(self.graph.input(input, Variation::NONE))
    }

    /// `name` may be a URL, such as `http://sed-ml.org/#max`.
    fn aggregate(&mut self, name: &str, operands: &[Ast]) -> Result<Node> {
        let name = name.rsplit('#').next().unwrap_or(name);
        let (Some(statistic), [operand]) = (Statistic::of_name(name), operands) else {
            let remedy = "use MathML's operators, and `min`, `max`, `sum` or `product` of one argument";
            return Err(Error::definition(format!("the function `{name}` is not supported here; {remedy}")));
        };
        let values = Formula::new(self.scope).evaluate(operand)?;
        Ok(self.graph.number(statistic.of(values.cells.iter().flatten().copied())))
    }
}
