//! The literals that a table could take out of a test, and the shape that is left.

use serde::{Deserialize, Serialize};
use testaudit_ir::hash::Hasher;
use testaudit_ir::link::Link;
use testaudit_ir::meaning::Check;
use testaudit_ir::{Kind, Literal, Node, Role, Span};

use super::compare::Body;
use super::read::{Token, What};
use super::{checks, inert, mix_text, selectors, short, titles};
use crate::calls;
use crate::credentials::{self, Literals};
use crate::language;

const MAX_SHOWN_CHARACTERS: usize = 32;
pub const EXPECTED: &str = "expected";

#[derive(Debug, Serialize, Deserialize)]
pub struct Shape {
    /// Of the body without its slots' values, and of whatever in them selects a code path.
    pub hash: u64,
    pub slots: Vec<Slot>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Slot {
    pub span: Span,
    pub value: u64,
    /// The value, shortened for display; the mask of a credential.
    pub text: Box<str>,
    /// What its column would be called; empty where nothing says.
    pub name: Box<str>,
    /// The line breaks in it, which a table would keep.
    pub breaks: u32,
}

pub(super) fn shape(body: &Body<'_, '_, '_>) -> Option<Shape> {
    let (link, mut hasher) = (body.link, Hasher::default());
    let (mut slots, mut inputs) = (Vec::new(), Vec::new());
    let named = std::cell::LazyCell::new(|| Literals::of(body.function));
    let inert = inert::statements(&body.reading.tokens);
    for (position, token) in body.reading.tokens.iter().enumerate() {
        if inert::holds(&inert, position) || !is_slot(link, token, body.function) {
            token.write(&mut hasher);
            continue;
        }
        if slots.len() == link.limits().slots_per_test {
            return None;
        }
        let literal = token.node;
        let value = mix_text(mix_text(literal.kind() as u64, literal.tag()), literal.text());
        // A tag that integers and fractions share says that the language has one type of number.
        let kind = if literal.is(Kind::Float) && !literal.tag().is_empty() { Kind::Integer } else { literal.kind() };
        hasher.tag(token.role as u8).number(0).text(literal.tag()).tag(kind as u8);
        let expectation = checks::expectation(link, literal);
        let name = if expectation.is_some() { Some(EXPECTED) } else { column_name(body, literal) };
        let counterpart = expectation.as_ref().map_or(name, |expectation| expectation.subject.and_then(subject_name));
        hasher.tag(
            is_failure(
                link,
                literal,
                counterpart.unwrap_or_default(),
                expectation.as_ref().map(|expectation| expectation.check),
            )
            .into(),
        );
        if expectation.is_none() && !literal.is(Kind::Boolean) {
            // The same key twice takes another path than two keys.
            let input = compound_value(link, literal).unwrap_or(value);
            hasher.number(inputs.iter().position(|known| *known == input).unwrap_or(inputs.len()));
            inputs.push(input);
        }
        let breaks = literal.end_line() - literal.line();
        let is_credential = match literal.kind() {
            Kind::Text => {
                credentials::is_credential(counterpart.unwrap_or_default(), literal.text()) || named.holds(literal)
            }
            Kind::Integer => credentials::is_numeric_credential(counterpart.unwrap_or_default(), literal.text()),
            _ => false,
        };
        slots.push(Slot {
            span: literal.span(),
            value,
            text: if is_credential { credentials::mask(literal.text().chars().count()) } else { display(literal) }
                .into(),
            name: name.unwrap_or_default().into(),
            breaks,
        });
    }
    body.keys.iter().for_each(|key| key.write(&mut hasher));
    (!slots.is_empty()).then(|| Shape { hash: short(hasher.finish()), slots })
}

/// Numbers that a library builds one value from, as with a date, are equal only all together.
fn compound_value<'w>(link: &Link<'w>, number: Node<'w>) -> Option<u64> {
    let call = number.parent().filter(|_| number.role() == Role::Argument)?;
    let is_number = |argument: Node<'w>| matches!(argument.kind(), Kind::Integer | Kind::Float);
    let is_builder =
        || link.resolve(call.child(Role::Callee)?).external_path().map(drop).filter(|()| link.meaning(call).is_none());
    let all = call.all(Role::Argument);
    (all.clone().count() > 2 && all.clone().all(is_number)).then(is_builder)??;
    Some(all.fold(0, |hash, argument| mix_text(hash, argument.text())))
}

/// Whether a token is a value, and not a key, a type, or a part of the test's own logic.
fn is_slot<'w>(link: &Link<'w>, token: &Token<'w>, function: Node<'w>) -> bool {
    let literal = token.node;
    if token.what != What::Syntax || !literal.kind().is_literal() || literal.is(Kind::Null) || token.role == Role::Key {
        return false;
    }
    let is_structure = |outer: Node<'w>| {
        matches!(outer.role(), Role::Type | Role::Annotation | Role::Key)
            || outer.is(Kind::Case) && outer.all(Role::Condition).any(|label| label.contains(literal))
    };
    literal.role() != Role::Type
        && literal.parent().is_some_and(|parent| !parent.is(Kind::Template))
        && !steers_the_test(literal)
        && !literal.ancestors().take_while(|outer| *outer != function).any(is_structure)
        && !selectors::selects(link, literal)
}

/// Whether a literal is a flag that the test itself branches on.
fn steers_the_test(literal: Node<'_>) -> bool {
    let is_condition = |mut used: Node<'_>| {
        while let Some(outer) =
            used.parent().filter(|outer| outer.is(Kind::Operator) && matches!(outer.text(), "!" | "&&" | "||"))
        {
            used = outer;
        }
        used.role() == Role::Condition && !used.parent().is_some_and(|outer| outer.is(Kind::Assert))
    };
    is_condition(literal)
        || (literal.is(Kind::Boolean)
            && variable_of(literal).is_some_and(|variable| variable.occurrences().any(is_condition)))
}

fn variable_of(value: Node<'_>) -> Option<Node<'_>> {
    value.parent().filter(|parent| parent.is(Kind::Assign) && value.role() == Role::Value)?.child(Role::Target)
}

/// Whether a value says that an error is expected: a 4xx status, a non-zero exit, `success: false`,
/// `wantErr: true`. `name` is that of what it is compared with, or passed as.
fn is_failure(link: &Link<'_>, value: Node<'_>, name: &str, check: Option<Check>) -> bool {
    let words: Vec<_> = titles::words(name).map(str::to_ascii_lowercase).collect();
    let has = |any: &[&str]| words.iter().any(|word| any.contains(&word.as_str()));
    let names_an_exit_status = || words.iter().any(|word| language::of(link).idioms().exit_statuses.has(word));
    let names_an_error = has(&["err", "error", "errors", "fail", "fails", "raises", "throws"]);
    match Literal::of(value) {
        Some(Literal::Integer(code)) if has(&["exit"]) || names_an_exit_status() => code != 0,
        Some(Literal::Integer(code)) => {
            (matches!(check, Some(Check::Status(_))) || has(&["status", "code"])) && (400..600).contains(&code)
        }
        Some(Literal::Boolean(value)) if names_an_error => value,
        Some(Literal::Boolean(value)) => !value && has(&["success", "ok"]),
        Some(Literal::Text(text)) => names_an_error && !text.is_empty(),
        _ => false,
    }
}

/// The name that a checked expression ends in: `err` of `err != nil`.
fn subject_name(subject: Node<'_>) -> Option<&str> {
    subject.name().or_else(|| subject_name(subject.child(Role::Operand)?))
}

/// The parameter that a value is passed for, else the key or variable that holds it.
pub(super) fn column_name<'w>(body: &Body<'_, '_, 'w>, literal: Node<'w>) -> Option<&'w str> {
    let mut value = literal;
    loop {
        let parent = value.parent()?;
        match parent.kind() {
            Kind::Entry | Kind::Assign => return parent.name(),
            Kind::Call | Kind::Construct if value.role() == Role::Argument => {
                if let Some(name) = parameter_name(body, parent, value) {
                    return Some(name);
                }
            }
            Kind::Collection | Kind::Operator | Kind::Member | Kind::Call => {}
            _ => return None,
        }
        value = parent;
    }
}

fn parameter_name<'w>(body: &Body<'_, '_, 'w>, call: Node<'w>, argument: Node<'w>) -> Option<&'w str> {
    let callees = calls::callees(body.link, call);
    let callee = callees.traced().iter().chain(&callees.signatures).chain(&callees.classes).next()?;
    calls::parameter_for(body.link, *callee, call, argument)?.name()
}

fn display(literal: Node<'_>) -> String {
    let text = literal.text();
    let shown: String = text.chars().take(MAX_SHOWN_CHARACTERS).collect();
    let shown = if shown.len() < text.len() { shown + "…" } else { shown };
    match literal.kind() {
        Kind::Text => format!("{shown:?}"),
        Kind::Symbol => format!(":{shown}"),
        Kind::Pattern => format!("/{shown}/{}", literal.tag()),
        _ => shown,
    }
}
