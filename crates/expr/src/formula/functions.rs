//! The names of the operators, and the functions of text formulas.

use super::Dialect;
use crate::{Ast, Operator};

/// Generates both directions from one list, so that the compiler checks that it is complete.
macro_rules! operator_names {
    ($($operator:ident $name:literal)*) => {
        impl Operator {
            /// The name in MathML, which text formulas also accept as a function.
            pub fn name(self) -> &'static str {
                match self {
                    $(Operator::$operator => $name,)*
                }
            }

            /// The inverse of [`Operator::name`].
            pub fn from_name(name: &str) -> Option<Operator> {
                match name {
                    $($name => Some(Operator::$operator),)*
                    _ => None,
                }
            }
        }

        #[cfg(test)]
        pub(super) const OPERATORS: &[Operator] = &[$(Operator::$operator),*];
    };
}

operator_names! {
    Plus "plus"  Minus "minus"  Times "times"  Divide "divide"  Power "power"  Root "root"  Log "log"
    Ln "ln"  Exp "exp"  Abs "abs"  Sign "sign"  Floor "floor"  Ceiling "ceiling"  Factorial "factorial"
    Min "min"  Max "max"  Rem "rem"  Quotient "quotient"  Sin "sin"  Cos "cos"  Tan "tan"  Sec "sec"
    Csc "csc"  Cot "cot"  Sinh "sinh"  Cosh "cosh"  Tanh "tanh"  Sech "sech"  Csch "csch"  Coth "coth"
    Arcsin "arcsin"  Arccos "arccos"  Arctan "arctan"  Arcsec "arcsec"  Arccsc "arccsc"  Arccot "arccot"
    Arcsinh "arcsinh"  Arccosh "arccosh"  Arctanh "arctanh"  Arcsech "arcsech"  Arccsch "arccsch"
    Arccoth "arccoth"  Eq "eq"  Neq "neq"  Lt "lt"  Leq "leq"  Gt "gt"  Geq "geq"  And "and"  Or "or"
    Xor "xor"  Not "not"  Implies "implies"  Piecewise "piecewise"  Delay "delay"  RateOf "rateOf"
}

/// The tree for `name(arguments)`, or why there is none.
pub(super) fn call(name: &str, mut arguments: Vec<Ast>, dialect: Dialect) -> Result<Ast, String> {
    let count = arguments.len();
    let wrong_count = |expected: &str| Err(format!("`{name}` takes {expected}, but has {count}"));
    let lowercase = (dialect == Dialect::Level1).then(|| name.to_ascii_lowercase());
    let operator = match (lowercase.as_deref().unwrap_or(name), count) {
        ("min" | "max", 1) if dialect == Dialect::Petab => None,
        ("sqr", 1) if dialect == Dialect::Level1 => {
            arguments.push(Ast::Number(2.0));
            Some(Operator::Power)
        }
        (function @ ("sqrt" | "log2" | "log10"), 1) => {
            arguments.insert(0, Ast::Number(if function == "log10" { 10.0 } else { 2.0 }));
            Some(if function == "sqrt" { Operator::Root } else { Operator::Log })
        }
        ("sqrt" | "log2" | "log10", _) => return wrong_count("1 argument"),
        ("log", 1) => Some(Operator::Ln),
        ("log", 2) if dialect == Dialect::Petab => {
            arguments.swap(0, 1);
            Some(Operator::Log)
        }
        ("log", 0 | 3..) => return wrong_count("1 or 2 arguments"),
        ("piecewise", _) if dialect == Dialect::Petab && count.is_multiple_of(2) => {
            return wrong_count("an odd number of arguments (value, condition, ..., value otherwise)");
        }
        ("pow", _) => Some(Operator::Power),
        ("ceil", _) => Some(Operator::Ceiling),
        ("asin", _) => Some(Operator::Arcsin),
        ("acos", _) => Some(Operator::Arccos),
        ("atan", _) => Some(Operator::Arctan),
        (other, _) => Operator::from_name(other),
    };
    let Some(operator) = operator else { return Ok(Ast::Call(name.to_owned(), arguments)) };
    if !operator.arity().contains(&arguments.len()) {
        return wrong_count(operator.arity_in_words());
    }
    Ok(Ast::Apply(operator, arguments))
}

impl Operator {
    /// [`Operator::arity`] for a message, such as "2 arguments".
    pub fn arity_in_words(self) -> &'static str {
        match self.arity().into_inner() {
            (0, _) => "any number of arguments",
            (1, 1) => "1 argument",
            (1, _) => "at least 1 argument",
            _ => "2 arguments",
        }
    }
}

impl Ast {
    /// The sum of `first` and the terms, each with whether it is subtracted. It is one level deep, apart
    /// from negations, and keeps the order of the operations.
    pub fn signed_sum(first: Ast, terms: Vec<(Ast, bool)>) -> Ast {
        let is_difference = !terms.is_empty() && terms.iter().all(|term| term.1);
        let signed = terms.into_iter().map(|(term, is_subtracted)| match is_subtracted && !is_difference {
            true => Ast::Apply(Operator::Minus, vec![term]),
            false => term,
        });
        let operator = if is_difference { Operator::Minus } else { Operator::Plus };
        Ast::Apply(operator, std::iter::once(first).chain(signed).collect())
    }
}
