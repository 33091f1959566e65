//! The checks in a test: where they are, and what they expect.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::{Check, Meaning};
use testaudit_ir::{Kind, Node, Role};

use super::state::without_await;
use super::test_scope::TestScope;
use crate::effects::{Access, Flow, Root};
use crate::language;

pub(super) fn check_of<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Check> {
    match link.meaning(node).as_deref() {
        Some(Meaning::Assertion(assertion)) => Some(assertion.check),
        _ => node.is(Kind::Assert).then_some(Check::Truthy),
    }
}

/// Whether a node is a framework's check, a library's, or a call of a helper of the tests that makes one.
pub(super) fn is_check<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    is_own_check(link, node) || called_helper(link, node).is_some_and(|helper| makes_a_check(link, helper))
}

/// Like [`is_check`], where the helper may also be a method that the test's group or class supplies.
pub(super) fn is_check_in<'w>(scope: &TestScope<'_, 'w>, node: Node<'w>) -> bool {
    let link = scope.library.link;
    let supplied = |call: Node<'w>| {
        let callee = call.child(Role::Callee).filter(|callee| call.is(Kind::Call) && callee.binding().is_none())?;
        let method =
            call.receiver().is_none_or(|object| object.is_receiver()).then(|| scope.method(callee.text()))??;
        (method.is(Kind::Function) && scope.library.is_test_code(method)).then_some(method)
    };
    let callee = |call| supplied(call).or_else(|| called_helper(link, call));
    is_check(link, node) || supplied(node).is_some_and(|helper| reaches_a_check(link, helper, callee))
}

fn is_own_check<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    let is_listed = || node.name().is_some_and(|name| language::of(link).effects().checks.get(name).is_some());
    check_of(link, node).is_some() || (node.is(Kind::Call) && is_listed() && called_helper(link, node).is_none())
}

fn called_helper<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Node<'w>> {
    let callee = call.child(Role::Callee).filter(|_| call.is(Kind::Call))?;
    let own_method = || {
        call.receiver().filter(|object| object.is_receiver())?;
        link.class_member(call.enclosing(Kind::Class)?, callee.text())
    };
    let helper = link.follow(callee).node().or_else(own_method).filter(|helper| helper.is(Kind::Function))?;
    link.is_test_code(helper).then_some(helper)
}

fn makes_a_check<'w>(link: &Link<'w>, helper: Node<'w>) -> bool {
    *link.shared(("checks in", helper.id()), |link| reaches_a_check(link, helper, |call| called_helper(link, call)))
}

fn reaches_a_check<'w>(link: &Link<'w>, helper: Node<'w>, callee: impl Fn(Node<'w>) -> Option<Node<'w>>) -> bool {
    // What a helper gives back may be what the test is about, whatever it checks on the way.
    if helper.subtree().any(|node| is_result_of(helper, node)) {
        return false;
    }
    let mut helpers = vec![helper];
    let mut next = 0;
    while let Some(&helper) = helpers.get(next) {
        if helper.subtree().any(|node| is_own_check(link, node)) {
            return true;
        }
        for called in helper.subtree().filter_map(&callee) {
            if !helpers.contains(&called) {
                helpers.push(called);
            }
        }
        next += 1;
    }
    false
}

fn is_result_of<'w>(function: Node<'w>, node: Node<'w>) -> bool {
    node.is(Kind::Return) && node.child(Role::Value).is_some() && node.enclosing(Kind::Function) == Some(function)
}

/// Whether a statement only looks at a value: an assertion, or a branch that fails the test.
pub(super) fn only_checks<'w>(link: &Link<'w>, statement: Node<'w>) -> bool {
    let statement = without_await(statement);
    match check_of(link, statement) {
        Some(check) => {
            !matches!(check, Check::Raises | Check::Effect | Check::IsError | Check::LogsError | Check::Called)
        }
        None => is_failing_branch(link, statement),
    }
}

/// Whether a check may change what it looks at, as `assert queue.pop() == 1` does.
pub(super) fn may_change_objects<'w>(link: &Link<'w>, statement: Node<'w>) -> bool {
    let flow = Flow::of(link, statement);
    let changes = |access: &Access| {
        // A matcher is taken only to look at its subject.
        let is_by_call = || link.node(access.node).is_some_and(|node| node.child(Role::Callee).is_some());
        (access.action.writes() || access.action.escapes() && is_by_call())
            && matches!(access.path.root, Root::Variable(_) | Root::Receiver | Root::Free(_))
    };
    flow.is_partial() || flow.accesses_in(link, statement).iter().any(changes)
}

fn is_failing_branch<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    let fails = |arm: Node<'w>| arm.statements().any(|statement| check_of(link, statement) == Some(Check::Fail));
    node.is(Kind::Branch) && node.child(Role::Else).is_none() && node.child(Role::Then).is_some_and(fails)
}

/// Whether a test does nothing yet: it is empty, or only skips, fails, logs or checks a literal.
pub(super) fn is_placeholder<'w>(link: &Link<'w>, function: Node<'w>) -> bool {
    let is_constant = |node: Node<'w>| node.subtree().all(|part| part.kind().is_literal() || part.is(Kind::Operator));
    function.statements().all(|statement| match link.meaning(statement).as_deref() {
        Some(Meaning::Assertion(assertion)) => {
            let mut operands = assertion.subject.iter().chain(&assertion.expected);
            assertion.check == Check::Fail
                || (assertion.subject.is_some() && operands.all(|operand| is_constant(*operand)))
        }
        Some(Meaning::Skip(_)) => true,
        Some(Meaning::Message(messages)) => messages.iter().all(|message| is_constant(*message)),
        _ => match statement.kind() {
            Kind::Throw => true,
            Kind::Assign => {
                statement.child(Role::Target).is_some_and(|target| target.is(Kind::Name))
                    && statement.child(Role::Value).is_some_and(is_constant)
            }
            Kind::Assert => statement.child(Role::Condition).is_none_or(is_constant),
            _ => !statement
                .subtree()
                .any(|node| matches!(node.kind(), Kind::Name | Kind::Member | Kind::Import | Kind::Super)),
        },
    })
}

/// How a literal takes part in a check.
pub(super) struct Expectation<'w> {
    /// What it is compared with, if the test says.
    pub subject: Option<Node<'w>>,
    pub check: Check,
}

/// If `value` is what a check expects, or a part of that, how it is checked.
pub(super) fn expectation<'w>(link: &Link<'w>, value: Node<'w>) -> Option<Expectation<'w>> {
    let mut part = value;
    for outer in value.ancestors().take_while(|outer| !matches!(outer.kind(), Kind::Block | Kind::Function)) {
        if let Some(Meaning::Assertion(assertion)) = link.meaning(outer).as_deref() {
            let holds_it = |expected: &Node<'w>| expected.contains(value) && !passes_it_on(link, *expected, value);
            if assertion.expected.iter().any(holds_it) {
                return Some(Expectation { subject: assertion.subject, check: assertion.check });
            }
        }
        if is_checked_comparison(link, outer) && !passes_it_on(link, part, value) {
            let subject = outer.all(Role::Operand).find(|operand| *operand != part);
            return Some(Expectation { subject, check: Check::Equal });
        }
        if outer.is(Kind::Assign) && part.role() == Role::Value && !passes_it_on(link, part, value) {
            let variable = outer.child(Role::Target).filter(|target| target.only_value() == Some(part))?;
            // Only a later use is followed, so that no chain of variables can lead back.
            let first_use = variable.occurrences().find(|used| used.span().start >= outer.span().end)?;
            return first_use.enclosing(Kind::Assign).is_none().then(|| expectation(link, first_use))?;
        }
        part = outer;
    }
    None
}

/// Whether `value` is an argument of a call, within `whole`, that may be the code under test.
fn passes_it_on<'w>(link: &Link<'w>, whole: Node<'w>, value: Node<'w>) -> bool {
    let is_external =
        |call: Node<'w>| call.child(Role::Callee).is_some_and(|callee| link.resolve(callee).external_path().is_some());
    let mut inside = value.ancestors().take_while(|outer| whole.contains(*outer));
    let is_variable = |name: Node<'w>| {
        name.binding()
            .and_then(Node::writer)
            .is_some_and(|writer| matches!(writer.kind(), Kind::Assign | Kind::Parameter))
    };
    inside.any(|outer| {
        outer.is(Kind::Index)
            || (outer.is(Kind::Call) && (!is_external(outer) || outer.all(Role::Argument).any(is_variable)))
    })
}

fn is_checked_comparison<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    let compares = matches!(node.text(), "==" | "!=" | "===" | "!==" | "<" | "<=" | ">" | ">=" | "in");
    let statement = || node.ancestors().find(|outer| !outer.is(Kind::Operator));
    node.is(Kind::Operator)
        && compares
        && statement().is_some_and(|statement| statement.is(Kind::Assert) || is_failing_branch(link, statement))
}
