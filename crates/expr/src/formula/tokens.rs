//! Splits a formula into numbers, names and signs.

use super::FormulaError;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(f64),
    Name(&'a str),
    Sign(&'static str),
    End,
}

/// Longer ones come first.
const SIGNS: [&str; 20] = [
    "**", "<=", ">=", "==", "!=", "&&", "||", "+", "-", "*", "/", "^", "<", ">", "!", "(", ")", "[", "]", ",",
];

/// The tokens with their byte offsets. The last is [`Token::End`].
pub(super) fn tokenize(text: &str) -> Result<Vec<(Token<'_>, usize)>, FormulaError> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let offset = text.len() - rest.len();
        let fault = |cause: String| FormulaError::new(text, offset, cause);
        let (token, length) = if first.is_ascii_digit() || first == '.' {
            let digits = &rest[..number_length(rest)];
            let value = digits.parse().map_err(|_| fault(format!("`{digits}` is not a number")))?;
            (Token::Number(value), digits.len())
        } else if starts_name(rest) {
            let name = &rest[..name_length(rest)];
            (Token::Name(name), name.len())
        } else if let Some(sign) = SIGNS.into_iter().find(|sign| rest.starts_with(sign)) {
            (Token::Sign(if sign == "**" { "^" } else { sign }), sign.len())
        } else if matches!(first, '=' | '&' | '|') {
            return Err(fault(format!("write `{first}{first}` instead of `{first}`")));
        } else {
            return Err(fault(format!("unexpected character {first:?}")));
        };
        tokens.push((token, offset));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, text.len()));
    Ok(tokens)
}

fn number_length(text: &str) -> usize {
    let span = |text: &str| text.bytes().take_while(|b| b.is_ascii_digit() || *b == b'.').count();
    let mantissa = span(text);
    let Some(exponent) = text[mantissa..].strip_prefix(['e', 'E']) else { return mantissa };
    let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    match span(digits) {
        0 => mantissa,
        length => text.len() - digits.len() + length,
    }
}

fn starts_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

fn name_length(text: &str) -> usize {
    let continues = |&(index, c): &(usize, char)| {
        c.is_ascii_alphanumeric() || c == '_' || (c == '.' && starts_name(&text[index + 1..]))
    };
    text.char_indices().take_while(continues).count()
}
