//! The handlers in a test: those that swallow a failed check, and those that hold one.

use testaudit_ir::meaning::{Assertion, Check, Meaning};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::checks::{self, may_fail, with_assertion};
use super::forms;
use super::layout::{Layout, is_assertion};
use crate::language::Behaviour;

/// The handler that a node stands in: a `Catch`, or a function that takes a promise's error.
pub(super) fn around<'w>(layout: &Layout<'_, 'w>, function: Node<'w>, node: Node<'w>) -> Option<Node<'w>> {
    let mut around = node.ancestors().take_while(|outer| *outer != function);
    around.find(|outer| {
        outer.is(Kind::Catch) || promise_argument(layout, *outer).is_some_and(|(_, takes_errors)| takes_errors)
    })
}

/// The variable in which a handler gets its error.
pub(super) fn caught_error<'w>(layout: &Layout<'_, 'w>, handler: Node<'w>) -> Option<Node<'w>> {
    let takes_errors = promise_argument(layout, handler).is_some_and(|(_, takes_errors)| takes_errors);
    if takes_errors { handler.child(Role::Parameter)?.child(Role::Target) } else { handler.child(Role::Target) }
}

/// For a function that continues a promise, the call that it is given to, and whether it takes the error.
fn promise_argument<'w>(layout: &Layout<'_, 'w>, function: Node<'w>) -> Option<(Node<'w>, bool)> {
    let call = function.parent().filter(|_| function.is(Kind::Function) && function.role() == Role::Argument)?;
    let methods = layout.language.words().promise_methods;
    let &(_, _, on_error) = methods.iter().find(|(name, ..)| Some(*name) == call.name())?;
    Some((call, on_error.and_then(|position| call.argument(position)) == Some(function)))
}

/// A test that says how many assertions it makes fails when it skips one.
pub(super) fn counts_assertions<'w>(layout: &Layout<'_, 'w>, function: Node<'w>) -> bool {
    function.subtree().any(|node| node.is(Kind::Member) && layout.testing.counters.has(node.text()))
}

/// Whether later code can tell that some code ran: it assigns a variable from outside, or leaves before the rest.
pub(super) fn leaves_a_trace<'w>(layout: &Layout<'_, 'w>, code: Node<'w>) -> bool {
    code.subtree().any(|node| match node.kind() {
        Kind::Return | Kind::Jump => is_followed(layout, code),
        Kind::Name | Kind::Member if node.writer().is_some_and(|writer| !writer.is(Kind::Catch)) => {
            node.binding().is_none() || node.occurrences().any(|used| !code.contains(used))
        }
        _ => false,
    })
}

/// Whether something that may fail the test can run after a piece of code.
fn is_followed<'w>(layout: &Layout<'_, 'w>, code: Node<'w>) -> bool {
    let statement =
        code.enclosing(Kind::Try).filter(|tried| tried.children().any(|it| it.contains(code))).unwrap_or(code);
    let function = code.enclosing(Kind::Function);
    let may_act = |node: Node<'w>| matches!(node.kind(), Kind::Call | Kind::Return) || may_fail(layout.link, node);
    function.is_none_or(|function| {
        !layout.is_test(function) || function.subtree().any(|node| statement.precedes(node) && may_act(node))
    })
}

/// The handler that takes a failed check, after which the test goes on as if it had passed.
pub(super) fn swallower<'w>(layout: &Layout<'_, 'w>, function: Node<'w>, check: Node<'w>) -> Option<Node<'w>> {
    if with_assertion(layout.link, check, |assertion| assertion.continues || assertion.reads_title) {
        return None;
    }
    let inner = std::iter::once(check).chain(check.ancestors()).take_while(|inner| *inner != function);
    for (inner, outer) in inner.filter_map(|inner| Some((inner, inner.parent()?))) {
        let handlers = match (inner.kind(), inner.role(), outer.kind()) {
            (Kind::Function, ..) if is_called_at_once(layout, outer) => continue,
            (Kind::Function, ..) => {
                return of_promise(layout, check, inner).filter(|_| !counts_assertions(layout, function));
            }
            // A promise that is returned settles after the handlers are left.
            (Kind::Return, ..) => return None,
            // A subtest records its own failures.
            _ if matches!(layout.link.meaning(outer).as_deref(), Some(Meaning::Subtest { .. })) => return None,
            (_, Role::Body, Kind::Try) => outer.all(Role::Element).collect(),
            (_, Role::Body, Kind::With) if takes_its_own_failure(layout, outer, check) => return Some(outer),
            (_, Role::Body, Kind::With) => outer.all(Role::Initial).filter(|it| suppresses(layout, *it)).collect(),
            _ => Vec::new(),
        };
        let catches = |handler: &Node<'w>| catches(layout, check, *handler);
        let Some(position) = handlers.iter().position(catches) else { continue };
        // An earlier handler may name a narrower type of failure.
        let names_a_failure =
            |it: &&Node<'w>| it.all(Role::Type).any(|it| layout.language.idioms().failure_types.has(it.text()));
        let mut taking = handlers[..position].iter().filter(names_a_failure).chain([&handlers[position]]);
        let is_swallowed = taking.all(|handler| !handler.is(Kind::Catch) || is_quiet(layout, *handler))
            && !is_success_seen(layout, outer, check)
            && !counts_assertions(layout, function);
        return is_swallowed.then_some(handlers[position]);
    }
    None
}

/// The blocks of a test after which it goes on in the same way, whether or not they fail.
pub(super) fn swallowed_blocks<'w>(layout: &Layout<'_, 'w>, function: Node<'w>) -> impl Iterator<Item = Node<'w>> {
    let swallows = |outer: &Node<'w>| match outer.kind() {
        Kind::Try if outer.child(Role::Element).is_some() && outer.child(Role::Else).is_none() => {
            outer.all(Role::Element).all(|handler| is_quiet(layout, handler))
        }
        Kind::With => outer.all(Role::Initial).any(|manager| suppresses(layout, manager)),
        _ => false,
    };
    let bodies = checks::own_code(layout, function).filter(swallows).filter_map(|outer| outer.child(Role::Body));
    bodies.filter(move |body| {
        !leaves_a_trace(layout, *body) && !gives_a_value(layout, *body) && !counts_assertions(layout, function)
    })
}

fn is_called_at_once<'w>(layout: &Layout<'_, 'w>, call: Node<'w>) -> bool {
    let row = call.name().filter(|_| call.is(Kind::Call)).and_then(|name| layout.language.effects().methods.get(name));
    row.is_some_and(|row| row.contains(&Behaviour::Iterates))
}

/// `promise.then(() => check).catch(() => {})`.
fn of_promise<'w>(layout: &Layout<'_, 'w>, check: Node<'w>, callback: Node<'w>) -> Option<Node<'w>> {
    let (call, _) = promise_argument(layout, callback)?;
    let next = call.parent().filter(|_| call.role() == Role::Object)?.parent()?;
    let handler =
        next.argument(0).filter(|it| promise_argument(layout, *it).is_some_and(|(_, takes_errors)| takes_errors))?;
    let is_last = next.role() != Role::Object
        && next.ancestors().all(|outer| {
            !outer.is(Kind::Assign) || outer.contains(callback.enclosing(Kind::Function).unwrap_or(outer))
        });
    let ends_the_test = || callback.subtree().any(|node| check.precedes(node) && is_a_given_function(node));
    let is_swallowed = layout.catches(check, None)
        && is_quiet(layout, handler)
        && !leaves_a_trace(layout, callback)
        && !ends_the_test();
    (is_last && is_swallowed).then_some(handler)
}

fn suppresses<'w>(layout: &Layout<'_, 'w>, manager: Node<'w>) -> bool {
    let is_library = manager.child(Role::Callee).is_some_and(|it| layout.link.follow(it).external_path().is_some());
    let is_a_check = manager.parent().is_some_and(|with| is_assertion(layout.link, with));
    is_library
        && !is_a_check
        && manager.name().is_some_and(|it| layout.language.words().swallowing_managers.contains(&it))
}

fn catches<'w>(layout: &Layout<'_, 'w>, check: Node<'w>, handler: Node<'w>) -> bool {
    let role = if handler.is(Kind::Catch) { Role::Type } else { Role::Argument };
    let mut types: Vec<_> = handler.all(role).map(Some).collect();
    types.extend((types.is_empty() && handler.is(Kind::Catch)).then_some(None));
    types.into_iter().any(|written| layout.catches(check, written))
}

/// Whether the test can tell that a block went on past a check, as a loop that retries does.
fn is_success_seen<'w>(layout: &Layout<'_, 'w>, tried: Node<'w>, check: Node<'w>) -> bool {
    let Some(body) = tried.child(Role::Body) else { return false };
    let is_last = !is_followed(layout, body);
    let is_harmless = |step: Node<'w>| {
        let escapes = |node: Node<'w>| {
            may_fail(layout.link, node)
                && !tried.children().any(|handler| handler.role() != Role::Body && catches(layout, node, handler))
        };
        !leaves_a_trace(layout, step)
            && !step.subtree().any(is_a_given_function)
            && !step.subtree().any(escapes)
            && (is_last || is_quiet_step(layout, step, None) || is_assertion(layout.link, step))
    };
    let later = body.subtree().filter(|node| node.role() == Role::Statement && check.precedes(*node));
    let is_retried = tried.enclosing(Kind::Loop).is_some_and(|it| it.child(Role::Condition).is_some());
    tried.child(Role::Else).is_some()
        || gives_a_value(layout, tried)
        || is_retried
        || !later.into_iter().all(is_harmless)
}

/// Such as the callback that ends a test, which then runs into its timeout.
fn is_a_given_function(node: Node<'_>) -> bool {
    node.role() == Role::Callee && node.binding().and_then(Node::writer).is_some_and(|it| it.is(Kind::Parameter))
}

/// Whether the value of a statement is used, in a language where a block has one.
fn gives_a_value<'w>(layout: &Layout<'_, 'w>, statement: Node<'w>) -> bool {
    match statement.parent() {
        Some(block) if block.is(Kind::Block) => {
            block.statements().last() == Some(statement) && gives_a_value(layout, block)
        }
        Some(function) if function.is(Kind::Function) => function.has(Flags::RETURNS_LAST) && !layout.is_test(function),
        Some(outer) if matches!(outer.kind(), Kind::Branch | Kind::Try) => gives_a_value(layout, outer),
        _ => matches!(statement.role(), Role::Value | Role::Argument | Role::Operand | Role::Condition | Role::Object),
    }
}

/// A block that must raise any error at all, and ends by failing, always raises one.
fn takes_its_own_failure<'w>(layout: &Layout<'_, 'w>, with: Node<'w>, check: Node<'w>) -> bool {
    let takes_it = |assertion: &Assertion<'w>| {
        assertion.check == Check::Raises
            && matches!(assertion.expected[..], [error] if layout.catches(check, Some(error)))
    };
    let is_after_a_step =
        check.parent().is_some_and(|block| block.parent() == Some(with) && block.statements().next() != Some(check));
    let is_kept = with.child(Role::Initial).is_some_and(|manager| manager.is(Kind::Assign));
    is_after_a_step
        && !is_kept
        && !check.is(Kind::Throw)
        && with_assertion(layout.link, with, takes_it)
        && checks::only_fails(layout, check)
}

/// Whether a handler only prints, skips, or makes checks that any error passes.
fn is_quiet<'w>(layout: &Layout<'_, 'w>, handler: Node<'w>) -> bool {
    let error = caught_error(layout, handler);
    let mut steps = handler.child(Role::Body).into_iter().flat_map(Node::statements);
    steps.all(|step| is_quiet_step(layout, step, error))
        && (handler.is(Kind::Function) || !leaves_a_trace(layout, handler))
}

fn is_quiet_step<'w>(layout: &Layout<'_, 'w>, step: Node<'w>, error: Option<Node<'w>>) -> bool {
    match (step.kind(), layout.link.meaning(step).as_deref()) {
        (_, Some(Meaning::Skip(_) | Meaning::Message(_))) => true,
        (Kind::Assert, _) | (_, Some(Meaning::Assertion(_))) => {
            forms::outcome(layout, step).is_some_and(|(passes, _)| passes) || passes_for_any_error(layout, step, error)
        }
        (Kind::Call, _) => step.name().is_some_and(|name| layout.testing.printers.has(name)) && !is_of_the_tests(step),
        (Kind::Return | Kind::Jump, _) => step.child(Role::Value).is_none_or(|value| value.kind().is_literal()),
        (Kind::Block, _) => step.statements().all(|step| is_quiet_step(layout, step, error)),
        (kind, _) => kind.is_literal() || kind == Kind::Doc,
    }
}

fn is_of_the_tests(call: Node<'_>) -> bool {
    let root = call.child(Role::Callee).and_then(|callee| callee.subtree().find(|it| it.is(Kind::Name)));
    root.and_then(Node::binding)
        .and_then(Node::writer)
        .is_some_and(|it| it.is(Kind::Function) || !it.is(Kind::Imported) && it.enclosing(Kind::Function).is_some())
}

/// As with `expect(error).toBeDefined()`, which the failure of a check passes too.
fn passes_for_any_error<'w>(layout: &Layout<'_, 'w>, check: Node<'w>, error: Option<Node<'w>>) -> bool {
    let is_the_error = |node: Node<'w>| node.binding().is_some() && node.binding() == error.and_then(Node::binding);
    let is_there = |assertion: &Assertion<'w>| match (assertion.check, assertion.negated, &assertion.expected[..]) {
        (Check::Null, true, []) | (Check::Truthy, false, []) => true,
        (Check::InstanceOf, false, &[class]) => layout.catches(check, Some(class)),
        _ => false,
    };
    let is_not_null = |condition: Node<'w>| {
        let parts = || condition.subtree().filter(|part| !part.is(Kind::Operator));
        let negations = condition.subtree().filter(|it| it.is(Kind::Operator) && it.text().starts_with('!')).count();
        is_the_error(condition)
            || negations == 1
                && parts().any(|it| it.is(Kind::Null))
                && parts().all(|it| it.is(Kind::Null) || is_the_error(it))
    };
    check.child(Role::Condition).is_some_and(is_not_null)
        || with_assertion(layout.link, check, |assertion| {
            assertion.subject.is_some_and(is_the_error) && is_there(assertion)
        })
}
