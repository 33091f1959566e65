//! Checks that are never finished, or that nothing waits for.

use testaudit_analysis::language::Void;
use testaudit_ir::link::Link;
use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Kind, Node, Role};

use crate::nodes::{constant, eager, external_path};
use crate::settings::{self, Runner};
use crate::suite::{Api, Chain};

const EXPECTS: &[&str] =
    &["expect", "vitest.expect", "@jest/globals.expect", "bun:test.expect", "chai.expect", "@std/expect.expect"];
/// Words that a chain cannot end with: modifiers, and those of chai's matchers that are methods.
const UNFINISHED: &[&str] =
    &["to", "be", "have", "not", "resolves", "rejects", "equal", "equals", "eq", "eql", "throw", "throws", "match"];

pub(super) fn of<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Void> {
    if !matches!(node.kind(), Kind::Call | Kind::Member) {
        return None;
    }
    let is_awaited = node.parent().is_some_and(|outer| outer.text() == "await" && outer.role() == Role::Statement);
    if (node.role() == Role::Statement || is_awaited) && lacks_a_matcher(link, node) {
        return Some(Void::NoMatcher);
    }
    let is_an_assertion = matches!(link.meaning(node).as_deref(), Some(Meaning::Assertion(_)));
    (is_an_assertion && (is_never_sent(link, node) || settles_too_late(link, node))).then_some(Void::NotAwaited)
}

/// Jasmine's global `expect` records a failure and throws nothing, so no handler can swallow it.
pub(super) fn may_only_record<'w>(link: &Link<'w>, check: Node<'w>) -> bool {
    let is_global = |part: Node<'w>| matches!(external_path(link, part).as_deref(), Some("expect" | "expectAsync"));
    check.chain().any(is_global) && settings::may_be_run_by_jasmine(link, check.path())
}

fn lacks_a_matcher<'w>(link: &Link<'w>, statement: Node<'w>) -> bool {
    let is_a_method = |word: &str| word.strip_prefix("to").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let is_expect = |callee: Node<'w>| {
        external_path(link, callee).is_some_and(|path| EXPECTS.contains(&path.trim_end_matches(".soft")))
    };
    let mut calls = statement.chain().filter(|link| link.is(Kind::Call));
    (statement.is(Kind::Call) || is_a_method(statement.text()) || UNFINISHED.contains(&statement.text()))
        && calls.next().and_then(|call| call.child(Role::Callee)).is_some_and(is_expect)
}

/// supertest sends a request only when it is awaited, or is given a callback.
fn is_never_sent<'w>(link: &Link<'w>, check: Node<'w>) -> bool {
    let is_plain =
        |argument: Node<'w>| argument.kind().is_literal() || matches!(argument.kind(), Kind::Record | Kind::Collection);
    let starts_a_request = |start: Node<'w>| {
        let maker = constant(link, start).child(Role::Callee).and_then(|callee| external_path(link, callee));
        maker.is_some_and(|path| path.starts_with("supertest"))
    };
    let ends_it = |call: Node<'w>| match call.name().filter(|_| call.is(Kind::Call)) {
        Some("end" | "then") => true,
        Some("expect") => !call.positional().all(is_plain),
        _ => false,
    };
    check.role() == Role::Statement && !check.chain().any(ends_it) && check.chain().any(starts_a_request)
}

/// Whether a check is put off until after a promise or a timer, and its test ends first.
fn settles_too_late<'w>(link: &Link<'w>, check: Node<'w>) -> bool {
    let is_of_a_promise = || check.chain().any(|link| matches!(link.text(), "resolves" | "rejects"));
    // Vitest waits for such a check itself.
    let statement = if check.role() == Role::Statement && is_of_a_promise() {
        Some(check).filter(|_| settings::runner(link, check.path()) == Some(Runner::Jest))
    } else {
        deferring_statement(link, check)
    };
    statement.is_some_and(|statement| ends_without_waiting(link, statement))
}

/// The runner's settings may turn fake timers on, so any way of running them counts.
fn may_run_its_timers<'w>(link: &Link<'w>, test: Node<'w>) -> bool {
    link.text(test.path()).is_none_or(|text| text.contains("Timers") || text.contains(".tick("))
}

fn deferring_statement<'w>(link: &Link<'w>, check: Node<'w>) -> Option<Node<'w>> {
    let callback = check.enclosing(Kind::Function).filter(|function| function.role() == Role::Argument)?;
    let call = callback.parent()?;
    let is_deferred = match call.name()? {
        "then" | "catch" | "finally" | "waitFor" => true,
        "setTimeout" | "setImmediate" => !may_run_its_timers(link, call),
        "forEach" => eager(callback.child(Role::Body)?).any(|node| node.text() == "await" && !check.precedes(node)),
        _ => false,
    };
    let chain = std::iter::successors(Some(call), |link| {
        link.parent().filter(|_| matches!(link.role(), Role::Object | Role::Callee))
    });
    chain.last().filter(|whole| is_deferred && whole.role() == Role::Statement)
}

fn ends_without_waiting<'w>(link: &Link<'w>, statement: Node<'w>) -> bool {
    let Some(test) = statement.enclosing(Kind::Function) else { return false };
    let is_a_test = test.parent().and_then(|call| Chain::of_call(link, call)).is_some_and(|it| it.api == Api::Test);
    // A parameter may be the callback that ends the test.
    let waits = |node: Node<'w>| (node.is(Kind::Return) || node.text() == "await") && statement.precedes(node);
    let is_repeated = statement.enclosing(Kind::Loop).is_some_and(|it| it.subtree().any(|node| node.text() == "await"));
    is_a_test && test.child(Role::Parameter).is_none() && !is_repeated && !test.subtree().any(waits)
}
