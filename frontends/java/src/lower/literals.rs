//! Literals by type and value. The type is the tag, since it chooses among overloads.

use testaudit_ir::{Draft, Kind};
use testaudit_syntax::Syntax;
use testaudit_syntax::escapes::Escapes;
use testaudit_syntax::numbers::{self, LeadingZero};

const ESCAPES: Escapes = Escapes {
    simple: &[('n', "\n"), ('t', "\t"), ('r', "\r"), ('b', "\u{8}"), ('f', "\u{c}"), ('s', " "), ('\n', "")],
    hexadecimal: &[('u', 4)],
    octal: true,
    codes_are_bytes: false,
    keeps_unknown: false,
};

pub(super) fn integer(syntax: Syntax<'_>) -> Draft<'_> {
    let digits = syntax.text().trim_end_matches(['l', 'L']);
    let is_long = digits.len() < syntax.text().len();
    let literal = numbers::integer(digits, syntax.span(), LeadingZero::Octal).tag(if is_long { "long" } else { "" });
    if !digits.starts_with('0') {
        return literal;
    }
    // In any radix but ten the digits are a bit pattern, so `0xFFFFFFFF` is -1.
    match literal.text.parse::<u64>() {
        Ok(bits) if is_long => literal.text(bits.cast_signed().to_string()),
        Ok(bits) => match u32::try_from(bits) {
            Ok(bits) => literal.text(bits.cast_signed().to_string()),
            Err(_) => literal,
        },
        Err(_) => literal,
    }
}

pub(super) fn float(syntax: Syntax<'_>) -> Draft<'_> {
    let tag = if syntax.text().ends_with(['f', 'F']) { "float" } else { "" };
    numbers::float(syntax.text().trim_end_matches(['f', 'F', 'd', 'D']), syntax.span()).tag(tag)
}

/// A string, text block or character; `None` if its quotes are not whole.
pub(super) fn text(syntax: Syntax<'_>) -> Option<Draft<'_>> {
    let within = |quote: &str| syntax.text().strip_prefix(quote)?.strip_suffix(quote);
    let literal = Draft::new(Kind::Text, syntax.span());
    Some(match within("\"\"\"") {
        Some(block) => literal.text(ESCAPES.decode(&without_indent(block)).into_owned()),
        None if syntax.kind() == "character_literal" => literal.text(ESCAPES.decode(within("'")?)).tag("char"),
        None => literal.text(ESCAPES.decode(within("\"")?)),
    })
}

/// Strips a text block's incidental white space. The line of the closing quotes counts towards the
/// indent even when it is blank.
fn without_indent(block: &str) -> String {
    let is_blank = |character: char| matches!(character, ' ' | '\t' | '\u{c}' | '\r');
    let lines: Vec<&str> = block.split('\n').skip(1).collect();
    let filled = lines.iter().filter(|line| !line.trim_matches(is_blank).is_empty());
    let indents = filled.chain(lines.last()).map(|line| line.len() - line.trim_start_matches(is_blank).len());
    let indent = indents.min().unwrap_or(0);
    let stripped = lines.iter().map(|line| line.get(indent..).unwrap_or_default().trim_end_matches(is_blank));
    stripped.collect::<Vec<_>>().join("\n")
}
