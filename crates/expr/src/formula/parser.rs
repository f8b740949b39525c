//! Precedence climbing. A chain of one operator is read in a loop, into one level of the tree.

use super::tokens::{Token, tokenize};
use super::{Dialect, FormulaError, functions};
use crate::{Ast, Operator};

/// Of parentheses, calls and signs. It keeps the parser well within a small stack.
const MAX_NESTING: usize = Ast::MAX_DEPTH / 2;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Precedence {
    Logic,
    Comparison,
    Sum,
    Product,
    Prefix,
    Power,
    Atom,
}

impl Precedence {
    pub fn tighter(self) -> Precedence {
        match self {
            Precedence::Logic => Precedence::Comparison,
            Precedence::Comparison => Precedence::Sum,
            Precedence::Sum => Precedence::Product,
            Precedence::Product => Precedence::Prefix,
            Precedence::Prefix => Precedence::Power,
            Precedence::Power | Precedence::Atom => Precedence::Atom,
        }
    }
}

/// Unlike in C, `&&` and `||` bind equally in PEtab.
pub(super) static INFIX: [(&str, Operator, Precedence); 13] = [
    ("+", Operator::Plus, Precedence::Sum),
    ("-", Operator::Minus, Precedence::Sum),
    ("*", Operator::Times, Precedence::Product),
    ("/", Operator::Divide, Precedence::Product),
    ("^", Operator::Power, Precedence::Power),
    ("<", Operator::Lt, Precedence::Comparison),
    ("<=", Operator::Leq, Precedence::Comparison),
    (">", Operator::Gt, Precedence::Comparison),
    (">=", Operator::Geq, Precedence::Comparison),
    ("==", Operator::Eq, Precedence::Comparison),
    ("!=", Operator::Neq, Precedence::Comparison),
    ("&&", Operator::And, Precedence::Logic),
    ("||", Operator::Or, Precedence::Logic),
];

/// A tree and a bound on its depth.
type Parsed = Result<(Ast, usize), Box<FormulaError>>;

pub(super) fn parse(text: &str, dialect: Dialect) -> Result<Ast, FormulaError> {
    let mut parser = Parser { text, dialect, tokens: tokenize(text)?, next: 0, nesting: 0 };
    let (ast, _) = parser.expression(Precedence::Logic).map_err(|error| *error)?;
    match parser.peek() {
        Token::End => Ok(ast),
        _ => Err(*parser.expected("an operator")),
    }
}

struct Parser<'a> {
    text: &'a str,
    dialect: Dialect,
    tokens: Vec<(Token<'a>, usize)>,
    next: usize,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn expression(&mut self, loosest: Precedence) -> Parsed {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(self.too_deep());
        }
        let (mut ast, mut depth) = self.operand()?;
        while depth <= Ast::MAX_DEPTH {
            let Some((operator, precedence)) = self.infix().filter(|infix| infix.1 >= loosest) else {
                self.nesting -= 1;
                return Ok((ast, depth));
            };
            (ast, depth) = match precedence {
                Precedence::Sum => self.sum(ast, depth)?,
                _ => self.chain(operator, precedence, ast, depth)?,
            };
        }
        Err(self.too_deep())
    }

    fn sum(&mut self, first: Ast, mut depth: usize) -> Parsed {
        let mut terms = Vec::new();
        while let Some((operator, Precedence::Sum)) = self.infix() {
            self.next += 1;
            let (term, term_depth) = self.expression(Precedence::Product)?;
            terms.push((term, operator == Operator::Minus));
            depth = depth.max(term_depth + 1);
        }
        Ok((Ast::signed_sum(first, terms), depth + 1))
    }

    fn chain(&mut self, operator: Operator, precedence: Precedence, first: Ast, mut depth: usize) -> Parsed {
        let groups_right = operator == Operator::Power && self.dialect == Dialect::Petab;
        let is_associative = matches!(operator, Operator::Times | Operator::And | Operator::Or);
        let mut operands = vec![first];
        while operands.len() == 1 || (is_associative && self.infix() == Some((operator, precedence))) {
            self.next += 1;
            let (operand, operand_depth) =
                self.expression(if groups_right { precedence } else { precedence.tighter() })?;
            operands.push(operand);
            depth = depth.max(operand_depth);
        }
        Ok((Ast::Apply(operator, operands), depth + 1))
    }

    fn operand(&mut self) -> Parsed {
        let token = self.peek();
        if !matches!(token, Token::Number(_) | Token::Name(_) | Token::Sign("+" | "-" | "!" | "(" | "[")) {
            return Err(self.expected("a number, a name or `(`"));
        }
        self.next += 1;
        match token {
            Token::Number(value) => Ok((Ast::Number(value), 1)),
            Token::Name(name) if self.peek() == Token::Sign("(") => self.call(name),
            Token::Name(name) => Ok((self.name(name), 1)),
            Token::Sign("(") => {
                let inner = self.expression(Precedence::Logic)?;
                self.close(")").map(|()| inner)
            }
            Token::Sign("[") => self.concentration(),
            _ => self.prefixed(token),
        }
    }

    fn prefixed(&mut self, sign: Token) -> Parsed {
        let reach = if self.dialect == Dialect::Level1 { Precedence::Atom } else { Precedence::Power };
        let (operand, depth) = self.expression(reach)?;
        Ok(match sign {
            Token::Sign("-") => (Ast::Apply(Operator::Minus, vec![operand]), depth + 1),
            Token::Sign("!") => (Ast::Apply(Operator::Not, vec![operand]), depth + 1),
            _ => (operand, depth),
        })
    }

    fn concentration(&mut self) -> Parsed {
        let Token::Name(id) = self.peek() else { return Err(self.expected("the id of a species")) };
        self.next += 1;
        self.close("]").map(|()| (Ast::Concentration(id.to_owned()), 1))
    }

    fn name(&self, name: &str) -> Ast {
        match name {
            _ if self.dialect == Dialect::Level1 => Ast::Symbol(name.to_owned()),
            "time" => Ast::Time,
            "true" => Ast::Number(1.0),
            "false" => Ast::Number(0.0),
            "inf" => Ast::Number(f64::INFINITY),
            "nan" => Ast::Number(f64::NAN),
            _ => Ast::Symbol(name.to_owned()),
        }
    }

    fn call(&mut self, name: &str) -> Parsed {
        let name_token = self.next - 1;
        self.next += 1;
        let (mut arguments, mut depth) = (Vec::new(), 1);
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `)`"));
            }
            let (argument, argument_depth) = self.expression(Precedence::Logic)?;
            arguments.push(argument);
            depth = depth.max(argument_depth);
        }
        let ast = functions::call(name, arguments, self.dialect);
        Ok((ast.map_err(|cause| self.error_at(name_token, cause))?, depth + 1))
    }

    fn peek(&self) -> Token<'a> {
        self.tokens[self.next].0
    }

    fn infix(&self) -> Option<(Operator, Precedence)> {
        INFIX.iter().find(|infix| self.peek() == Token::Sign(infix.0)).map(|infix| (infix.1, infix.2))
    }

    fn eat(&mut self, sign: &'static str) -> bool {
        let found = self.peek() == Token::Sign(sign);
        self.next += usize::from(found);
        found
    }

    fn close(&mut self, bracket: &'static str) -> Result<(), Box<FormulaError>> {
        if self.eat(bracket) { Ok(()) } else { Err(self.expected(&format!("`{bracket}`"))) }
    }

    #[cold]
    fn expected(&self, what: &str) -> Box<FormulaError> {
        let found = match self.peek() {
            Token::Number(_) => "a number".to_owned(),
            Token::Name(text) | Token::Sign(text) => format!("`{text}`"),
            Token::End => "the end".to_owned(),
        };
        self.error_at(self.next, format!("expected {what}, but found {found}"))
    }

    #[cold]
    fn too_deep(&self) -> Box<FormulaError> {
        self.error_at(self.next, "the nesting is too deep; split the formula".to_owned())
    }

    fn error_at(&self, token: usize, cause: String) -> Box<FormulaError> {
        Box::new(FormulaError::new(self.text, self.tokens[token].1, cause))
    }
}
