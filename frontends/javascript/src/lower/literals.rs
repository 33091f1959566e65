//! Strings, templates, numbers and regular expressions, by value.

use testaudit_ir::{Draft, Kind, Role, Span};
use testaudit_syntax::escapes::{Escapes, USUAL};
use testaudit_syntax::numbers::{self, LeadingZero};
use testaudit_syntax::{Lower, Syntax};

use super::Lowerer;

const ESCAPES: Escapes = Escapes {
    simple: USUAL,
    hexadecimal: &[('x', 2), ('u', 4)],
    octal: true,
    codes_are_bytes: false,
    keeps_unknown: false,
};

/// Integers and fractions are one type, which this tag says.
pub(super) const NUMBER: &str = "number";

/// Beyond this, a double no longer holds every integer.
const LARGEST_EXACT_INTEGER: f64 = 9_007_199_254_740_992.0;

/// The text between a literal's quotes, as written.
pub(super) fn unquoted(syntax: Syntax<'_>) -> &str {
    let written = syntax.text();
    written.get(1..written.len().saturating_sub(1)).unwrap_or_default()
}

pub(super) fn string(syntax: Syntax<'_>) -> Draft<'_> {
    Draft::new(Kind::Text, syntax.span()).text(ESCAPES.decode(unquoted(syntax)))
}

pub(super) fn number(syntax: Syntax<'_>) -> Draft<'_> {
    let (digits, span) = (syntax.text(), syntax.span());
    if let Some(digits) = digits.strip_suffix('n') {
        return numbers::integer(digits, span, LeadingZero::Decimal).tag("bigint");
    }
    if digits.starts_with("0x") || digits.starts_with("0X") || !digits.contains(['.', 'e', 'E']) {
        let leading_zero = if digits.contains(['8', '9']) { LeadingZero::Decimal } else { LeadingZero::Octal };
        return numbers::integer(digits, span, leading_zero).tag(NUMBER);
    }
    match digits.replace('_', "").parse::<f64>() {
        Ok(value) if value.fract() == 0.0 && value <= LARGEST_EXACT_INTEGER => {
            Draft::new(Kind::Integer, span).text(format!("{value}")).tag(NUMBER)
        }
        _ => numbers::float(digits, span).tag(NUMBER),
    }
}

pub(super) fn pattern(syntax: Syntax<'_>) -> Draft<'_> {
    let part = |name| syntax.field(name).map_or("", Syntax::text);
    Draft::new(Kind::Pattern, syntax.span()).text(part("pattern")).tag(part("flags"))
}

impl<'s> Lowerer<'s> {
    pub(super) fn template(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        if syntax.child_of_kind("template_substitution").is_none() {
            return string(syntax);
        }
        let mut template = self.raw_template(syntax);
        for part in template.children.iter_mut().filter(|part| part.kind == Kind::Text && part.tag == "raw") {
            (part.text, part.tag) = (ESCAPES.decode(syntax.tree().text(part.span)), "");
        }
        template
    }

    /// A template as its tag function sees it, with the escapes as written.
    pub(super) fn raw_template(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut template = Draft::new(Kind::Template, syntax.span());
        let raw = |start, end| {
            let span = Span { start, end };
            (start < end).then(|| Draft::new(Kind::Text, span).tag("raw").text(syntax.tree().text(span)))
        };
        let mut start = syntax.span().start + 1;
        for substitution in syntax.children().filter(|child| child.kind() == "template_substitution") {
            template = template.children(Role::Element, raw(start, substitution.span().start));
            template.push(Role::Element, self.lower(substitution));
            start = substitution.span().end;
        }
        template.children(Role::Element, raw(start, syntax.span().end.saturating_sub(1)))
    }
}
