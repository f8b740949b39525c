//! Formulas as text: PEtab's math language and that of SBML Level 1.

mod functions;
mod parser;
mod print;
#[cfg(test)]
mod tests;
mod tokens;

use crate::Ast;

/// Reads a formula in the math language of PEtab v2.
///
/// Beyond PEtab it reads `[S]`, dotted ids such as `reaction.k`, `**`, and MathML's operators as functions
/// (`floor(x)`, `rateOf(x)`). Any other function, and `min` or `max` of one argument, is an [`Ast::Call`].
pub fn parse_formula(text: &str) -> Result<Ast, FormulaError> {
    parser::parse(text, Dialect::Petab)
}

/// Reads a formula of SBML Level 1, in which `-2^2` is 4, `^` groups to the left and no name is reserved.
pub fn parse_level1_formula(text: &str) -> Result<Ast, FormulaError> {
    parser::parse(text, Dialect::Level1)
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Petab,
    Level1,
}

/// A formula that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause} at column {column} of the formula `{excerpt}`")]
pub struct FormulaError {
    cause: String,
    /// Counted in characters from 1.
    column: usize,
    excerpt: String,
}

impl FormulaError {
    fn new(text: &str, offset: usize, cause: impl Into<String>) -> FormulaError {
        const CONTEXT: usize = 60;
        let before = text[..offset].chars().count();
        let start = before.saturating_sub(CONTEXT);
        let mut rest = text.chars().skip(start);
        let shown: String = rest.by_ref().take(2 * CONTEXT).collect();
        let ellipsis = |is_cut| if is_cut { "..." } else { "" };
        let excerpt = format!("{}{shown}{}", ellipsis(start > 0), ellipsis(rest.next().is_some()));
        FormulaError { cause: cause.into(), column: before + 1, excerpt }
    }
}
