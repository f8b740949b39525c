//! Replaces symbols by their definitions, in the order of their dependencies and without recursion.

use kinetra_expr::{Graph, Node};
use rustc_hash::FxHashMap;

use crate::error::{ModelError, Result};
use crate::source::Source;
use crate::symbols::Symbols;
use crate::translate::Leaf;

/// What the leaves mean at the start, or during a run.
pub(crate) trait Phase {
    /// The math over symbols that gives a stored symbol.
    fn stored(&mut self, source: &mut Source, symbol: usize) -> Node;
    /// The time, a slot, a given form or an inflow.
    fn input(&mut self, graph: &mut Graph, leaf: Leaf) -> Node;
    fn delay(&mut self, graph: &mut Graph, value: Node, lag: Node) -> Node;
    /// Tries to make the definitions of the symbols in `cycle` read less, and says whether it did.
    fn loosen(&mut self, _source: &Source, _cycle: &[usize]) -> bool {
        false
    }
}

pub(crate) struct Resolver<'a, P> {
    pub source: &'a mut Source,
    pub phase: P,
    /// The graph of the results.
    pub graph: Graph,
    symbols: &'a Symbols,
    /// `None` while a node is on the path of the search.
    resolved: FxHashMap<Node, Option<Node>>,
}

/// A node on the stack of the search, with what it reads once that is known.
type Visit = (Node, Option<[Option<Node>; 3]>);

impl<'a, P: Phase> Resolver<'a, P> {
    pub fn new(source: &'a mut Source, symbols: &'a Symbols, phase: P) -> Self {
        Self { source, phase, graph: Graph::default(), symbols, resolved: FxHashMap::default() }
    }

    pub fn resolve(&mut self, root: Node) -> Result<Node> {
        let mut stack: Vec<Visit> = vec![(root, None)];
        while let Some((node, operands)) = stack.pop() {
            match (operands, self.resolved.get(&node)) {
                (Some(operands), _) => {
                    let result = self.combine(node, operands);
                    self.resolved.insert(node, Some(result));
                }
                (None, Some(Some(_))) => {}
                (None, Some(None)) => {
                    self.break_cycle(node, &stack)?;
                    stack = vec![(root, None)];
                }
                (None, None) => {
                    let operands = self.operands(node)?;
                    self.resolved.insert(node, None);
                    stack.push((node, Some(operands)));
                    stack.extend(operands.into_iter().rev().flatten().map(|operand| (operand, None)));
                }
            }
        }
        Ok(self.result(root))
    }

    /// What `node` was resolved to, if anything has read it.
    pub fn resolved(&self, node: Node) -> Option<Node> {
        *self.resolved.get(&node)?
    }

    fn result(&self, node: Node) -> Node {
        self.resolved[&node].expect("operands are resolved first")
    }

    fn operands(&mut self, node: Node) -> Result<[Option<Node>; 3]> {
        let definition = match self.source.math.leaf(node) {
            None => {
                let mut operands = self.source.math.graph.term(node).operands();
                return Ok(std::array::from_fn(|_| operands.next()));
            }
            Some(Leaf::Delay { value, lag }) => return Ok([Some(value), Some(lag), None]),
            Some(Leaf::Symbol(symbol)) => {
                let formula = self.source.definitions[symbol].formula;
                Some(formula.unwrap_or_else(|| self.phase.stored(self.source, symbol)))
            }
            Some(Leaf::RateOf(of)) => Some(self.source.rate_of(of, self.symbols)?),
            Some(_) => None,
        };
        Ok([definition, None, None])
    }

    fn combine(&mut self, node: Node, operands: [Option<Node>; 3]) -> Node {
        match (self.source.math.leaf(node), operands.map(|operand| operand.map(|node| self.result(node)))) {
            (None, _) => {
                let resolved = &self.resolved;
                let result = |operand| resolved[&operand].expect("operands are resolved first");
                self.graph.rebuild(self.source.math.graph.term(node), result)
            }
            (Some(_), [Some(value), Some(lag), _]) => self.phase.delay(&mut self.graph, value, lag),
            (Some(_), [Some(definition), ..]) => definition,
            (Some(leaf), _) => self.phase.input(&mut self.graph, leaf),
        }
    }

    fn break_cycle(&mut self, repeated: Node, stack: &[Visit]) -> Result<()> {
        let path = || stack.iter().filter(|visit| visit.1.is_some()).map(|visit| visit.0);
        let named = |node| match self.source.math.leaf(node)? {
            Leaf::Symbol(symbol) => Some(symbol),
            Leaf::RateOf(of) if let Some(Leaf::Symbol(symbol)) = self.source.math.leaf(of) => Some(symbol),
            _ => None,
        };
        let cycle: Vec<usize> = path().skip_while(|&node| node != repeated).filter_map(named).collect();
        if self.phase.loosen(self.source, &cycle) {
            path().for_each(|node| _ = self.resolved.remove(&node));
            return Ok(());
        }
        let ids: Vec<String> = cycle
            .iter()
            .chain(cycle.first())
            .map(|&symbol| format!("`{}`", self.symbols[symbol].id))
            .collect();
        let message = format!(
            "values are defined in a circle ({}); define one of them otherwise, for instance by an algebraic rule",
            ids.join(" reads ")
        );
        Err(match cycle.first() {
            Some(&symbol) => ModelError::new(self.symbols[symbol].position, message),
            None => ModelError::of_model(message),
        })
    }
}
