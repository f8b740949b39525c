//! From a syntax tree to a node over symbols, with the calls of function definitions expanded.

use kinetra_expr::{Ast, Graph, Node, Operator, Term, Variation};
use kinetra_sbml::{Function, Math, Position};
use rustc_hash::FxHashMap;

use crate::error::{ModelError, Result};
use crate::excerpts::{Finding, is_excerpt};
use crate::symbols::Symbols;

/// The most syntax nodes that the calls of one model may expand to.
const MAX_EXPANSION: usize = 5_000_000;
/// The deepest nesting of a formula together with the functions that it calls.
const MAX_DEPTH: usize = 2 * Ast::MAX_DEPTH;

/// An input of the graph over symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Leaf {
    Time,
    /// A symbol, in the form that math reads it.
    Symbol(usize),
    /// What the slot of a symbol holds.
    Slot(usize),
    /// The form in which an initial value was given, if any.
    GivenForm(usize),
    /// The rate of the infusions into a symbol.
    Inflow(usize),
    /// 0 before the start.
    Running,
    RateOf(Node),
    Delay {
        value: Node,
        lag: Node,
    },
}

/// A graph whose inputs are leaves.
#[derive(Default)]
pub(crate) struct SymbolGraph {
    pub graph: Graph,
    leaves: Vec<Leaf>,
    nodes: FxHashMap<Leaf, Node>,
}

impl SymbolGraph {
    pub fn node(&mut self, leaf: Leaf) -> Node {
        *self.nodes.entry(leaf).or_insert_with(|| {
            self.leaves.push(leaf);
            self.graph.input(self.leaves.len() - 1, Variation::STATE)
        })
    }

    pub fn has_delay(&self) -> bool {
        self.leaves.iter().any(|leaf| matches!(leaf, Leaf::Delay { .. }))
    }

    pub fn leaf_at(&self, input: usize) -> Leaf {
        self.leaves[input]
    }

    pub fn leaf(&self, node: Node) -> Option<Leaf> {
        if let Term::Input(input) = self.graph.term(node) { Some(self.leaves[input]) } else { None }
    }
}

pub(crate) struct Translator<'a> {
    pub output: SymbolGraph,
    /// Whether any math reads the symbol.
    pub is_read: Vec<bool>,
    /// The excerpts so far. Those from `owned` on have no owner yet.
    pub findings: Vec<Finding>,
    owned: usize,
    symbols: &'a Symbols,
    functions: FxHashMap<&'a str, &'a Function>,
    calls: FxHashMap<(&'a str, Vec<Node>), Node>,
    callers: Vec<&'a str>,
    expansion: usize,
}

/// The names that hide the model's: a function's arguments or a reaction's parameters.
type Locals<'a> = [(&'a str, Node)];

impl<'a> Translator<'a> {
    pub fn new(symbols: &'a Symbols, functions: &'a [Function]) -> Self {
        Self {
            output: SymbolGraph::default(),
            is_read: vec![false; symbols.len()],
            findings: Vec::new(),
            owned: 0,
            symbols,
            functions: functions.iter().map(|function| (function.id.as_str(), function)).collect(),
            calls: FxHashMap::default(),
            callers: Vec::new(),
            expansion: 0,
        }
    }

    pub fn math(&mut self, math: &Math) -> Result<Node> {
        self.with_locals(math, &[])
    }

    pub fn with_locals(&mut self, math: &Math, locals: &Locals) -> Result<Node> {
        self.ast(&math.ast, locals, math.position, 0)
    }

    /// Gives the excerpts that were found since the last call to `owner`.
    pub fn attribute_to(&mut self, owner: impl Fn() -> String) {
        self.findings[self.owned..].iter_mut().for_each(|finding| finding.owner = owner());
        self.owned = self.findings.len();
    }

    pub fn symbol(&mut self, symbol: usize) -> Node {
        self.is_read[symbol] = true;
        self.output.node(Leaf::Symbol(symbol))
    }

    fn ast(&mut self, ast: &Ast, locals: &Locals, position: Position, depth: usize) -> Result<Node> {
        self.expansion += usize::from(!self.callers.is_empty());
        if self.expansion > MAX_EXPANSION || depth > MAX_DEPTH {
            return Err(past_limits(position));
        }
        let mut arguments = Vec::new();
        if let Ast::Apply(_, operands) | Ast::Call(_, operands) = ast {
            for operand in operands {
                arguments.push(self.ast(operand, locals, position, depth + 1)?);
            }
        }
        match ast {
            Ast::Number(value) => Ok(self.output.graph.number(*value)),
            Ast::Time => Ok(self.output.node(Leaf::Time)),
            Ast::Symbol(id) | Ast::Concentration(id) => match locals.iter().find(|local| local.0 == id) {
                Some(&(_, node)) => Ok(node),
                None => Ok(self.symbol(self.symbols.find_at(id, position)?)),
            },
            Ast::Apply(operator, _) => Ok(self.apply(*operator, &arguments)),
            Ast::Call(name, _) => self.call(name, arguments, position, depth),
        }
    }

    fn apply(&mut self, operator: Operator, arguments: &[Node]) -> Node {
        let value = match operator {
            Operator::RateOf => self.output.node(Leaf::RateOf(arguments[0])),
            Operator::Delay => self.output.node(Leaf::Delay { value: arguments[0], lag: arguments[1] }),
            _ => self.output.graph.apply(operator, arguments),
        };
        if is_excerpt(operator) && self.output.graph.as_number(value).is_none() {
            let lag = (operator == Operator::Delay).then(|| arguments[1]);
            self.findings.push(Finding { owner: String::new(), operator, value, lag });
        }
        value
    }

    fn call(&mut self, name: &str, arguments: Vec<Node>, position: Position, depth: usize) -> Result<Node> {
        let (function, body) = self.callee(name, arguments.len(), position)?;
        // Before SBML had `rateOf`, tools wrote it as a function of that name without a value.
        if let (Ast::Number(value), &[of]) = (&body.ast, &arguments[..])
            && value.is_nan()
            && name.ends_with("rateOf")
        {
            return Ok(self.output.node(Leaf::RateOf(of)));
        }
        let key = (function.id.as_str(), arguments);
        if let Some(&known) = self.calls.get(&key) {
            return Ok(known);
        }
        let locals: Vec<_> =
            function.arguments.iter().map(String::as_str).zip(key.1.iter().copied()).collect();
        self.callers.push(key.0);
        let result = self.ast(&body.ast, &locals, body.position, depth + 1)?;
        self.callers.pop();
        self.calls.insert(key, result);
        Ok(result)
    }

    fn callee(&self, name: &str, given: usize, position: Position) -> Result<(&'a Function, &'a Math)> {
        let fault = match self.functions.get(name) {
            None => "is not defined; add a function definition or correct the name".to_owned(),
            Some(_) if self.callers.contains(&name) => {
                "calls itself, which SBML forbids; write it out".to_owned()
            }
            Some(function) if function.arguments.len() != given => {
                let count = function.arguments.len();
                let noun = if count == 1 { "argument" } else { "arguments" };
                format!("takes {count} {noun}, not {given}; correct the call")
            }
            Some(Function { body: None, .. }) => "has no math; give it a body".to_owned(),
            Some(function @ Function { body: Some(body), .. }) => return Ok((function, body)),
        };
        Err(ModelError::new(position, format!("the function `{name}` {fault}")))
    }
}

fn past_limits(position: Position) -> ModelError {
    let message = format!(
        "the function definitions expand past the limit of {MAX_EXPANSION} terms or {MAX_DEPTH} levels; \
         compute their shared parts once, in assignment rules"
    );
    ModelError::new(position, message)
}
