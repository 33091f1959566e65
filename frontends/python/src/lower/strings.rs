//! String literals by value: quoting, escapes and implicit concatenation do not show.

use std::borrow::Cow;

use testaudit_ir::{Draft, Kind, Role, Span};
use testaudit_syntax::escapes::Escapes;
use testaudit_syntax::{Lower, Syntax};

use super::{Lowerer, only, parts};

/// `\N{…}` needs Unicode's names. It comes last, and leaves a mark that no other spelling does.
const SIMPLE: &[(char, &str)] = &[
    ('n', "\n"),
    ('t', "\t"),
    ('r', "\r"),
    ('a', "\u{7}"),
    ('b', "\u{8}"),
    ('f', "\u{c}"),
    ('v', "\u{b}"),
    ('\\', "\\"),
    ('\'', "'"),
    ('"', "\""),
    ('\n', ""),
    ('N', "\u{f0000}"),
];

const TEXT: Escapes = Escapes {
    simple: SIMPLE,
    hexadecimal: &[('x', 2), ('u', 4), ('U', 8)],
    octal: true,
    codes_are_bytes: false,
    keeps_unknown: true,
};

const BYTES: Escapes = Escapes { simple: SIMPLE.split_at(SIMPLE.len() - 1).0, hexadecimal: &[('x', 2)], ..TEXT };

/// The letters before a string's opening quote.
#[derive(Clone, Copy)]
struct Prefix<'s>(&'s str);

impl<'s> Prefix<'s> {
    fn of(string: Syntax<'s>) -> Self {
        Prefix(string.text().split(['"', '\'', '`']).next().unwrap_or_default())
    }

    fn has(self, letter: u8) -> bool {
        self.0.bytes().any(|byte| byte.eq_ignore_ascii_case(&letter))
    }

    fn decode(self, written: &'s str) -> Cow<'s, str> {
        let escapes = if self.has(b'b') { &BYTES } else { &TEXT };
        let decode = |text| if self.has(b'r') { Cow::Borrowed(text) } else { escapes.decode(text) };
        if (self.has(b'f') || self.has(b't')) && written.contains(['{', '}']) {
            let single = written.replace("{{", "{").replace("}}", "}");
            return if self.has(b'r') { single } else { escapes.decode(&single).into_owned() }.into();
        }
        decode(written)
    }
}

impl<'s> Lowerer<'s> {
    pub(super) fn string(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut pieces = Vec::new();
        if syntax.kind() == "string" {
            self.add_pieces(&mut pieces, syntax);
        } else {
            parts(syntax).for_each(|string| self.add_pieces(&mut pieces, string));
        }
        let prefix = Prefix::of(syntax);
        if prefix.has(b't') || pieces.iter().any(|piece| piece.role == Role::Element) {
            let template =
                Draft::new(Kind::Template, syntax.span()).tag(if prefix.has(b't') { "deferred" } else { "" });
            return template.children(Role::Element, pieces);
        }
        let text = pieces.pop().map(|piece| piece.text).unwrap_or_default();
        Draft::new(Kind::Text, syntax.span()).text(text).tag(if prefix.has(b'b') { "bytes" } else { "" })
    }

    /// Adds the text and the interpolations of one literal; only the latter have a role yet.
    fn add_pieces(&mut self, pieces: &mut Vec<Draft<'s>>, string: Syntax<'s>) {
        let (prefix, span) = (Prefix::of(string), string.span());
        // The closing token cannot be trusted: in a raw string it may take in backslashes.
        let opening = string.child_of_kind("string_start").map_or(span, Syntax::span);
        let quotes = (opening.end - opening.start).saturating_sub(prefix.0.len() as u32);
        let mut start = opening.end;
        let mut add_text = |pieces: &mut Vec<Draft<'s>>, end: u32, next: u32| {
            let span = Span { start: std::mem::replace(&mut start, next), end };
            let text = prefix.decode(string.tree().text(span));
            match pieces.last_mut().filter(|last| last.role != Role::Element) {
                Some(last) => last.text.to_mut().push_str(&text),
                None if text.is_empty() => {}
                None => pieces.push(Draft::new(Kind::Text, span).text(text)),
            }
        };
        for interpolation in parts(string).filter(|part| part.kind() == "interpolation") {
            add_text(pieces, interpolation.span().start, interpolation.span().end);
            pieces.push(self.interpolation(interpolation).role(Role::Element));
        }
        add_text(pieces, span.end.saturating_sub(quotes), span.end);
    }

    fn interpolation(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        // `{size=}` prints its own source, and the grammar reads the format of `{size:=5}` as `:=`.
        let is_verbatim = syntax.children().any(|child| matches!(child.kind(), "=" | "named_expression"));
        if let Some(expression) = only(parts(syntax)).filter(|_| !is_verbatim) {
            return self.lower(expression);
        }
        let mut formatted = Draft::new(Kind::Other, syntax.span()).tag("interpolation");
        if is_verbatim {
            formatted.text = syntax.text().into();
        }
        for part in parts(syntax) {
            let lowered = match part.kind() {
                "format_specifier" => {
                    let nested = parts(part).map(|nested| self.interpolation(nested));
                    Draft::new(Kind::Other, part.span()).text(part.text()).children(Role::Extra, nested)
                }
                _ => self.lower(part),
            };
            formatted.push(Role::Extra, lowered);
        }
        formatted
    }
}
