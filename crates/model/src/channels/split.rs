//! Finds the forward and the backward part of a reversible law.
//!
//! Any difference would give the right mean, but only the one between the two directions gives the right noise. So
//! a law is split once, at an outermost difference, and its terms stay whole: `kf*A*(A - 1) - kr*B` keeps its
//! `A - 1`. Level 2 calls every reaction reversible by default, so a difference must also look like a way back.

use kinetra_expr::{Binary, Graph, Node, Term, Unary};

use crate::equations::Equations;
use crate::symbols::Symbol;
use crate::turnover::Flow;

/// How many nodes the search may visit in one law. It bounds the depth of the recursion too.
const MOST_VISITS: usize = 1000;

/// The amounts and concentrations of the species of a reaction, without its catalysts.
pub(super) struct Sides {
    reactants: Vec<Node>,
    products: Vec<Node>,
    moves_product: bool,
}

impl Sides {
    pub fn new(equations: &mut Equations, reaction: &Symbol, flows: &[Flow]) -> Self {
        let (graph, pools) = (&mut equations.graph, &reaction.pools);
        let mut species = [0, 1].map(|side| {
            pools[side].iter().copied().filter(|it| !pools[1 - side].contains(it)).collect::<Vec<_>>()
        });
        let pooled_products = species[1].len();
        for flow in flows {
            let weight = flow.weight(graph);
            species[usize::from(!has_minus_sign(graph, weight))].push(flow.species);
        }
        let moves_product = species[1].len() > pooled_products;
        let nodes = |it: usize| [Some(equations.values[it]), equations.concentrations[it]];
        let [reactants, products] = species.map(|side| side.into_iter().flat_map(nodes).flatten().collect());
        Self { reactants, products, moves_product }
    }
}

/// `[forward, backward]`, whose difference is `law`.
pub(super) fn split(graph: &mut Graph, law: Node, sides: &Sides) -> Option<[Node; 2]> {
    let mut splitter = Splitter { graph, sides, visits: 0 };
    let parts = splitter.term(law, Context { is_negated: false, has_reactant_factor: false });
    (parts.evidence > 0).then_some(parts.rates)
}

/// Whether `node` is written with a minus sign in front.
fn has_minus_sign(graph: &Graph, node: Node) -> bool {
    let is_minus = |&factor: &Node| match graph.term(factor) {
        Term::Number(bits) => f64::from_bits(bits) < 0.0,
        term => matches!(term, Term::Unary(Unary::Neg, _)),
    };
    let is_product = |node| {
        matches!(graph.term(node), Term::Binary(Binary::Mul | Binary::Div, ..) | Term::Unary(Unary::Neg, _))
    };
    graph.post_order(&[node], is_product).into_iter().filter(is_minus).count() % 2 == 1
}

/// What surrounds a node in the law.
#[derive(Clone, Copy)]
struct Context {
    is_negated: bool,
    has_reactant_factor: bool,
}

impl Context {
    fn negated_if(self, condition: bool) -> Self {
        Self { is_negated: self.is_negated != condition, ..self }
    }
}

/// A node, with the sign of its context, as a forward rate minus a backward one.
#[derive(Clone, Copy)]
struct Parts {
    rates: [Node; 2],
    /// How much it looks like two directions; 0 if not at all.
    evidence: usize,
}

struct Splitter<'a> {
    graph: &'a mut Graph,
    sides: &'a Sides,
    visits: usize,
}

impl Splitter<'_> {
    /// The parts of `node`, or else all of it on the side of its sign.
    fn term(&mut self, node: Node, context: Context) -> Parts {
        self.search(node, context).unwrap_or_else(|| {
            let (magnitude, context) = self.magnitude(node, context);
            let zero = self.graph.number(0.0);
            match context.is_negated && magnitude != zero {
                true => Parts { rates: [zero, magnitude], evidence: 1 },
                false => Parts { rates: [magnitude, zero], evidence: 0 },
            }
        })
    }

    fn search(&mut self, node: Node, context: Context) -> Option<Parts> {
        self.visits += 1;
        if self.visits > MOST_VISITS {
            return None;
        }
        let parts = match self.graph.term(node) {
            Term::Unary(Unary::Neg, a) => self.search(a, context.negated_if(true))?,
            Term::Binary(Binary::Add | Binary::Sub, ..) => self.sum(node, context)?,
            Term::Binary(Binary::Div, a, b) => self.scaled(Binary::Div, a, b, context)?,
            Term::Binary(Binary::Mul, a, b) => {
                let both = [(a, b), (b, a)].map(|(a, b)| self.scaled(Binary::Mul, a, b, context));
                both.into_iter().flatten().max_by_key(|parts| parts.evidence)?
            }
            Term::Select(condition, a, b) => {
                let (a, b) = (self.term(a, context), self.term(b, context));
                let rates = [0, 1].map(|side| self.graph.select(condition, a.rates[side], b.rates[side]));
                Parts { rates, evidence: a.evidence.max(b.evidence) }
            }
            _ => return None,
        };
        (parts.evidence > 0).then_some(parts)
    }

    /// The parts of `node`, each multiplied or divided by `factor`.
    fn scaled(&mut self, function: Binary, node: Node, factor: Node, context: Context) -> Option<Parts> {
        let (factor, mut context) = self.magnitude(factor, context);
        context.has_reactant_factor |= function == Binary::Mul && self.has_reactant_factor(factor);
        let parts = self.search(node, context)?;
        let scale = |rate| match self.graph.as_number(rate) {
            Some(0.0) => rate,
            _ => self.graph.binary(function, rate, factor),
        };
        Some(Parts { rates: parts.rates.map(scale), ..parts })
    }

    fn sum(&mut self, node: Node, context: Context) -> Option<Parts> {
        let (mut terms, mut open) = ([Vec::new(), Vec::new()], vec![(node, context)]);
        while let Some((node, context)) = open.pop() {
            self.visits += 1;
            match self.graph.term(node) {
                _ if self.visits > MOST_VISITS => return None,
                Term::Binary(function @ (Binary::Add | Binary::Sub), a, b) => {
                    open.extend([(b, context.negated_if(function == Binary::Sub)), (a, context)]);
                }
                _ => {
                    let (magnitude, context) = self.magnitude(node, context);
                    terms[usize::from(context.is_negated)].push(magnitude);
                }
            }
        }
        if terms.iter().all(|side| !side.is_empty()) {
            let evidence = self.evidence(&terms[0], &terms[1], context);
            return Some(Parts { rates: terms.map(|side| self.graph.sum(&side)), evidence });
        }
        let context = Context { is_negated: terms[0].is_empty(), ..context };
        let parts: Vec<Parts> = terms.concat().into_iter().map(|term| self.term(term, context)).collect();
        let side = |side: usize| self.graph.sum(&parts.iter().map(|it| it.rates[side]).collect::<Vec<_>>());
        Some(Parts { rates: [0, 1].map(side), evidence: parts.iter().map(|it| it.evidence).max()? })
    }

    /// What is subtracted reads a product. Or else the difference is where the law reads its reactants, as in an
    /// exchange with a constant pool or in `kf*A - kr*(total - A)`.
    fn evidence(&self, added: &[Node], subtracted: &[Node], context: Context) -> usize {
        let Sides { reactants, products, moves_product } = self.sides;
        let reads = |terms, species: &[Node]| {
            self.graph.post_order(terms, |_| true).iter().any(|it| species.contains(it))
        };
        let is_driven = reads(added, reactants);
        if reads(subtracted, products) {
            return 2 + usize::from(is_driven);
        }
        let has_source = !moves_product || reads(subtracted, reactants);
        usize::from(is_driven && has_source && !context.has_reactant_factor)
    }

    /// Moves a minus sign from `node` into its context.
    fn magnitude(&mut self, node: Node, context: Context) -> (Node, Context) {
        let is_negative = has_minus_sign(self.graph, node);
        (if is_negative { self.graph.neg(node) } else { node }, context.negated_if(is_negative))
    }

    fn has_reactant_factor(&mut self, node: Node) -> bool {
        let mut open = vec![node];
        while let Some(node) = open.pop().filter(|_| self.visits <= MOST_VISITS) {
            self.visits += 1;
            match self.graph.term(node) {
                _ if self.sides.reactants.contains(&node) => return true,
                Term::Binary(Binary::Mul, a, b) | Term::Select(_, a, b) => open.extend([a, b]),
                Term::Binary(Binary::Div | Binary::Pow, a, _) | Term::Unary(Unary::Sqrt, a) => open.push(a),
                _ => {}
            }
        }
        false
    }
}
