//! What Minitest's assertions run or read without spelling it as code, written out.

use testaudit_ir::{Draft, Kind, Role};
use testaudit_syntax::Syntax;

use super::{block_of, call_around, call_of, member, name, operator, unscoped};
use crate::minitest::{RESPONSE_ASSERTIONS, WRAPPERS, parts};
use crate::spelling::is_constant;

pub(super) fn written_out<'s>(mut call: Draft<'s>, method: &str) -> Draft<'s> {
    match (parts(method).map(|(asked, _)| asked), method) {
        (Some("predicate"), _) => ask_first_argument(&mut call, 0),
        (Some("operator"), _) => ask_first_argument(&mut call, 1),
        (_, "must_be" | "wont_be") => ask_receiver(&mut call),
        (Some("difference" | "changes"), _) => {
            let names: Vec<_> = call.children.iter().take(2).flat_map(names_in_code).collect();
            return call.children(Role::Extra, names);
        }
        _ if RESPONSE_ASSERTIONS.contains(&method) => {
            let response = unscoped("response", call.span);
            call.push(Role::Extra, response);
        }
        _ => {}
    }
    call
}

/// `assert_predicate cart, :empty?` checks `cart.empty?`, and `assert_operator a, :<, b` checks `a < b`.
fn ask_first_argument(call: &mut Draft<'_>, operands: usize) {
    let given = call.children.iter().filter(|child| child.role == Role::Argument).count();
    if given >= 2 {
        let question = call.children.drain(2..=given.min(2 + operands)).collect();
        ask(&mut call.children[1], question);
    }
}

/// `_(cart).must_be :empty?` checks `cart.empty?`.
fn ask_receiver(call: &mut Draft<'_>) {
    let given = call.children.iter().filter(|child| child.role == Role::Argument).count();
    if given == 0 || call.children[0].children.is_empty() {
        return;
    }
    let question = call.children.drain(1..=given.min(2)).collect();
    let receiver = &mut call.children[0].children[0];
    let is_wrapped = matches!(&receiver.children[..], [callee, value]
        if callee.kind == Kind::Name && WRAPPERS.contains(&&*callee.text) && value.role == Role::Argument);
    ask(if is_wrapped { &mut receiver.children[1] } else { receiver }, question);
}

/// Replaces a value by its answer to a question, which is the name of a method and then its arguments.
fn ask<'s>(value: &mut Draft<'s>, mut question: Vec<Draft<'s>>) {
    let (role, span) = (value.role, value.span.to(question[question.len() - 1].span));
    let subject = std::mem::replace(value, Draft::new(Kind::Null, span));
    let method = if question[0].kind == Kind::Symbol { question.remove(0).text } else { "send".into() };
    let answer = match &*method {
        "<" | "<=" | ">" | ">=" | "==" | "!=" => operator("", [subject].into_iter().chain(question), span).text(method),
        _ => call_of(member(subject, "", span).text(method), span).children(Role::Argument, question),
    };
    *value = answer.role(role);
}

/// `assert_difference "cart.items.size"` evaluates its text, which may name a local or a class.
fn names_in_code<'s>(argument: &Draft<'s>) -> Vec<Draft<'s>> {
    match argument.kind {
        Kind::Text => {
            let is_in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | ':' | '@');
            let words = argument.text.split(|letter| !is_in_name(letter) && letter != '.');
            let firsts = words.filter_map(|chain| chain.split('.').next());
            let draft = |word: &str| match word.chars().next()? {
                '@' => Some(member(Draft::new(Kind::This, argument.span), "", argument.span).text(word.to_owned())),
                first if !first.is_alphabetic() || word.ends_with(':') => None,
                _ if is_constant(word) => Some(unscoped("", argument.span).text(word.to_owned())),
                _ => Some(name("", argument.span).text(word.to_owned())),
            };
            // Code is no value, so tests that differ in it do not belong in one table.
            let code = Draft::new(Kind::Token, argument.span).text(argument.text.clone());
            firsts.filter_map(draft).chain([code]).collect()
        }
        Kind::Collection | Kind::Record | Kind::Entry | Kind::Template => {
            argument.children.iter().flat_map(names_in_code).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether this is shoulda's `should matcher`, which declares a test where it stands in a class or a context.
pub(super) fn is_matcher_of_a_group(call: Syntax<'_>) -> bool {
    let is_in_a_class = call.parent().and_then(Syntax::parent).is_some_and(|owner| owner.kind() == "class");
    let group = call_around(call).and_then(|group| group.field("method"));
    let first = call.field("arguments").and_then(|arguments| arguments.named_children().next());
    (is_in_a_class || group.is_some_and(|method| matches!(method.text(), "context" | "describe")))
        && call.field("receiver").or(call.field("block")).is_none()
        && first.is_some_and(|first| first.kind() != "string")
}

pub(super) fn example_of<'s>(expectation: Draft<'s>, method: &'s str) -> Draft<'s> {
    let span = expectation.span;
    call_of(unscoped(method, span), span).child(Role::Block, block_of([expectation], span))
}
