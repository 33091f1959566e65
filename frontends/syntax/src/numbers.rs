//! Number literals by value, whatever their spelling.

use testaudit_ir::{Draft, Kind, Span};

/// What a leading zero means in an integer such as `010`.
#[derive(Clone, Copy, PartialEq)]
pub enum LeadingZero {
    Octal,
    Decimal,
}

/// An `Integer`, from digits with an optional radix prefix and `_` separators but no suffix.
/// One that does not fit 128 bits stays a token.
pub fn integer(digits: &str, span: Span, leading_zero: LeadingZero) -> Draft<'_> {
    if digits.len() < 30
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && (digits.len() == 1 || !digits.starts_with('0'))
    {
        return Draft::new(Kind::Integer, span).text(digits);
    }
    let plain = digits.replace('_', "").to_ascii_lowercase();
    let (radix, rest) = match plain.get(..2) {
        Some("0x") => (16, &plain[2..]),
        Some("0b") => (2, &plain[2..]),
        Some("0o") => (8, &plain[2..]),
        _ if plain.starts_with('0') && leading_zero == LeadingZero::Octal => (8, &plain[..]),
        _ => (10, &plain[..]),
    };
    match i128::from_str_radix(rest, radix) {
        Ok(value) => Draft::new(Kind::Integer, span).text(value.to_string()),
        Err(_) => Draft::new(Kind::Token, span).text(digits),
    }
}

/// A `Float`, from a decimal spelling without its suffix. Any other spelling stays a token.
pub fn float(digits: &str, span: Span) -> Draft<'_> {
    match digits.replace('_', "").parse::<f64>() {
        Ok(value) => Draft::new(Kind::Float, span).text(format!("{value:?}")),
        Err(_) => Draft::new(Kind::Token, span).text(digits),
    }
}

/// Like [`float`], for a literal that the language keeps exact. Where an `f64` loses some of its digits, the tag holds
/// them all.
pub fn exact_float(digits: &str, span: Span) -> Draft<'_> {
    let rounded = float(digits, span);
    let is_lossy = rounded.kind == Kind::Float && significant_digits(&rounded.text) != significant_digits(digits);
    if is_lossy { rounded.tag(digits) } else { rounded }
}

fn significant_digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    mantissa.replace(['.', '_'], "").trim_matches('0').to_owned()
}

/// Folds a minus sign into a number, so that `-1` is one literal; `-0` keeps its sign.
/// Anything else becomes an `Operator`.
pub fn negated(operand: Draft<'_>, span: Span) -> Draft<'_> {
    if matches!(operand.kind, Kind::Integer | Kind::Float) && !operand.text.starts_with('-') {
        return Draft { span, text: format!("-{}", operand.text).into(), ..operand };
    }
    Draft::new(Kind::Operator, span).text("-").child(testaudit_ir::Role::Operand, operand)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_literal_that_loses_digits_keeps_them() {
        let tag = |digits| exact_float(digits, Span::default()).tag;
        assert_eq!(["0.1", "1.000000000000000000000", "1_0.5e300", "0.0", ".25"].map(tag), [""; 5]);
        let lossy = ["1.00000000000000000001", "1e400", "1e-400"];
        assert_eq!(lossy.map(tag), lossy);
    }

    #[test]
    fn spellings_of_one_value_agree() {
        let text = |digits, leading_zero| integer(digits, Span::default(), leading_zero).text.into_owned();
        assert_eq!(
            ["4096", "4_096", "0x1000", "0o10000"].map(|digits| text(digits, LeadingZero::Decimal)),
            ["4096"; 4]
        );
        assert_eq!((text("010", LeadingZero::Octal), text("010", LeadingZero::Decimal)), ("8".into(), "10".into()));
        assert_eq!(float("1_0.50", Span::default()).text, float("1.05e1", Span::default()).text);
    }
}
