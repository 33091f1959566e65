//! Literals by value, whatever their spelling.

use std::borrow::Cow;

use testaudit_ir::{Draft, Kind, Role, Span};
use testaudit_syntax::escapes::Escapes;
use testaudit_syntax::numbers::{self, LeadingZero};
use testaudit_syntax::{Lower, Syntax};

use super::{Lowerer, call_of, member, name, parts};

pub(super) const DOUBLE_QUOTED: Escapes = Escapes {
    simple: &[
        ('n', "\n"),
        ('t', "\t"),
        ('r', "\r"),
        ('s', " "),
        ('e', "\u{1b}"),
        ('a', "\u{7}"),
        ('b', "\u{8}"),
        ('f', "\u{c}"),
        ('v', "\u{b}"),
        ('\n', ""),
        // Control and meta keys, and lists of code points, get stand-ins that keep them distinct.
        ('c', "\u{f0000}"),
        ('C', "\u{f0001}"),
        ('M', "\u{f0002}"),
        ('u', "\u{f0003}"),
    ],
    hexadecimal: &[('x', 2), ('u', 4)],
    octal: true,
    codes_are_bytes: true,
    keeps_unknown: false,
};

#[derive(Clone, Copy)]
pub(super) enum Piece<'s> {
    /// As written, with its escapes.
    Text(&'s str),
    Interpolation(Syntax<'s>),
}

/// Cuts `content`, a part of `literal`, at its interpolations.
pub(super) fn pieces(literal: Syntax<'_>, content: Span) -> Vec<Piece<'_>> {
    let (mut pieces, mut start) = (Vec::new(), content.start);
    let is_inside = |child: &Syntax<'_>| child.kind() == "interpolation" && content.contains(child.span());
    for interpolation in literal.children().filter(is_inside) {
        pieces.push(Piece::Text(literal.tree().text(Span { start, end: interpolation.span().start })));
        pieces.push(Piece::Interpolation(interpolation));
        start = interpolation.span().end;
    }
    pieces.push(Piece::Text(literal.tree().text(Span { start, end: content.end })));
    pieces
}

impl<'s> Lowerer<'s> {
    pub(super) fn literal(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let (span, text) = (syntax.span(), syntax.text());
        Some(match syntax.kind() {
            "nil" => Draft::new(Kind::Null, span),
            "true" | "false" => Draft::new(Kind::Boolean, span).text(syntax.kind()),
            "integer" => match text.strip_prefix("0d") {
                Some(digits) => numbers::integer(digits, span, LeadingZero::Decimal),
                None => numbers::integer(text, span, LeadingZero::Octal),
            },
            "float" if syntax.parent().is_some_and(|number| number.kind() == "rational") => {
                numbers::exact_float(text, span)
            }
            "float" => numbers::float(text, span),
            "string" => self.quoted(syntax)?,
            "chained_string" => self.adjacent_strings(syntax),
            "heredoc_beginning" => self.heredoc(syntax),
            "character" => Draft::new(Kind::Text, span).text(DOUBLE_QUOTED.decode(text.get(1..)?)),
            "simple_symbol" => Draft::new(Kind::Symbol, span).text(text.get(1..)?),
            "hash_key_symbol" => self.leaf(syntax, Kind::Symbol),
            "delimited_symbol" => symbol(self.quoted(syntax)?),
            "regex" => self.regular_expression(syntax)?,
            "string_array" | "symbol_array" => self.words(syntax)?,
            "array" | "right_assignment_list" => self.array(syntax),
            "hash" => {
                Draft::new(Kind::Record, span).children(Role::Element, parts(syntax).map(|part| self.lower(part)))
            }
            "pair" => self.pair(syntax)?,
            "splat_argument" => self.spread(syntax),
            "hash_splat_argument" => self.spread(syntax).tag("keywords"),
            "block_argument" => self.block_argument(syntax),
            _ => return None,
        })
    }

    /// A `Text`, or a `Template` in which no text is empty or next to another.
    pub(super) fn join(
        &mut self,
        pieces: Vec<Piece<'s>>,
        span: Span,
        decode: impl Fn(&'s str) -> Cow<'s, str>,
    ) -> Draft<'s> {
        let elements = pieces.into_iter().map(|piece| match piece {
            Piece::Text(text) => Draft::new(Kind::Text, span).text(decode(text)),
            Piece::Interpolation(interpolation) => self.lower(interpolation),
        });
        template(elements, span)
    }

    fn quoted(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let (opener, closer, content) = delimited(syntax)?;
        let interpolates = !opener.starts_with("%q") && !opener.starts_with("%s") && !matches!(opener, "'" | ":'");
        let is_escaped = |character| opener.ends_with(character) || closer.starts_with(character);
        let decode = |text| if interpolates { DOUBLE_QUOTED.decode(text) } else { unescape(text, is_escaped) };
        Some(self.join(pieces(syntax, content), syntax.span(), decode))
    }

    fn adjacent_strings(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let strings = parts(syntax).map(|part| self.lower(part));
        let elements =
            strings.flat_map(|string| if string.kind == Kind::Template { string.children } else { vec![string] });
        template(elements, syntax.span())
    }

    fn regular_expression(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let (_, closer, content) = delimited(syntax)?;
        let flags = closer.get(1..)?;
        let source = self.join(pieces(syntax, content), syntax.span(), Cow::Borrowed);
        if source.kind == Kind::Text {
            return Some(Draft { kind: Kind::Pattern, ..source }.tag(flags));
        }
        Some(Draft::new(Kind::Other, syntax.span()).tag("regex").text(flags).child(Role::Extra, source))
    }

    /// `%w[…]` and its kin.
    fn words(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let (opener, closer, _) = delimited(syntax)?;
        let interpolates = opener.starts_with("%W") || opener.starts_with("%I");
        let is_escaped = |character: char| {
            character.is_ascii_whitespace() || opener.ends_with(character) || closer.starts_with(character)
        };
        let decode = |text| if interpolates { DOUBLE_QUOTED.decode(text) } else { unescape(text, is_escaped) };
        let words = parts(syntax).map(|word| {
            let text = self.join(pieces(word, word.span()), word.span(), decode);
            if word.kind() == "bare_symbol" { symbol(text) } else { text }
        });
        Some(Draft::new(Kind::Collection, syntax.span()).children(Role::Element, words))
    }

    fn array(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let elements = parts(syntax).map(|part| self.lower(part)).collect();
        Draft::new(Kind::Collection, syntax.span()).children(Role::Element, with_braces(elements))
    }

    fn pair(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let written = syntax.field("key")?;
        let mut key = self.lower(written);
        if written.kind() == "string" && syntax.child_of_kind("=>").is_none() {
            key = symbol(key);
        }
        let value = self.lower_field(syntax, "value").unwrap_or_else(|| name(written.text(), written.span()));
        Some(Draft::new(Kind::Entry, syntax.span()).child(Role::Key, key).child(Role::Value, value))
    }

    fn spread(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        Draft::new(Kind::Spread, syntax.span()).children(Role::Value, parts(syntax).map(|part| self.lower(part)))
    }
}

/// Gathers trailing pairs into the hash that they stand for outside a call.
pub(super) fn with_braces(mut values: Vec<Draft<'_>>) -> Vec<Draft<'_>> {
    if let Some(first) = values.iter().position(|value| value.kind == Kind::Entry || value.tag == "keywords") {
        let span = values[first].span.to(values[values.len() - 1].span);
        let record = Draft::new(Kind::Record, span).children(Role::Element, values.split_off(first));
        values.push(record);
    }
    values
}

/// The opening and closing tokens of a literal, and the span between them.
fn delimited(syntax: Syntax<'_>) -> Option<(&str, &str, Span)> {
    let (opener, closer) = (syntax.children().next()?, syntax.children().skip(1).last()?);
    Some((opener.text(), closer.text(), Span { start: opener.span().end, end: closer.span().start }))
}

fn template<'s>(elements: impl Iterator<Item = Draft<'s>>, span: Span) -> Draft<'s> {
    let mut merged: Vec<Draft<'s>> = Vec::new();
    for element in elements.filter(|element| element.kind != Kind::Text || !element.text.is_empty()) {
        match merged.last_mut() {
            Some(last) if last.kind == Kind::Text && element.kind == Kind::Text => {
                last.text.to_mut().push_str(&element.text)
            }
            _ => merged.push(element),
        }
    }
    if merged.iter().all(|element| element.kind == Kind::Text) {
        return Draft::new(Kind::Text, span).text(merged.pop().map(|only| only.text).unwrap_or_default());
    }
    Draft::new(Kind::Template, span).children(Role::Element, merged)
}

fn symbol(text: Draft<'_>) -> Draft<'_> {
    let span = text.span;
    if text.kind == Kind::Text {
        Draft { kind: Kind::Symbol, ..text }
    } else {
        call_of(member(text, "to_sym", span), span)
    }
}

/// Decodes text in which a backslash escapes only itself and the characters that `is_escaped` names.
fn unescape(written: &str, is_escaped: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !written.contains('\\') {
        return written.into();
    }
    let mut value = String::with_capacity(written.len());
    let mut characters = written.chars().peekable();
    while let Some(character) = characters.next() {
        let escaped = characters.next_if(|&next| character == '\\' && (next == '\\' || is_escaped(next)));
        value.push(escaped.unwrap_or(character));
    }
    value.into()
}
