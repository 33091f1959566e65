//! Checks that cannot fail or never run.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::meaning::Check;
use testaudit_ir::{Kind, Node, Role};

use super::checks::{self, own_code, with_assertion};
use super::footprint::Subject;
use super::layout::{Layout, is_assertion, is_field};
use super::{Cause, forms, handlers, intent};
use crate::language::{Reach, Void};

/// Words in the message of an error that a test throws because something did not happen.
const COMPLAINTS: &[&str] = &["should", "expected", "must", "did"];

#[derive(Clone, Copy)]
pub(super) struct Dead<'w> {
    pub check: Node<'w>,
    pub cause: Cause,
    pub culprit: Node<'w>,
}

/// The dead checks of each function, which do not depend on the test that runs it.
#[derive(Default)]
pub(super) struct DeadChecks<'w> {
    known: FxHashMap<Node<'w>, Rc<[Dead<'w>]>>,
    callees: FxHashMap<Node<'w>, Rc<[Node<'w>]>>,
}

impl<'w> DeadChecks<'w> {
    pub fn in_function(&mut self, layout: &Layout<'_, 'w>, function: Node<'w>) -> Rc<[Dead<'w>]> {
        let find = || {
            let dead = |check| cause(layout, function, check).map(|(cause, culprit)| Dead { check, cause, culprit });
            own_code(layout, function).filter_map(dead).collect()
        };
        Rc::clone(self.known.entry(function).or_insert_with(find))
    }

    /// A helper may swallow a failure in order to try again, or to tell its caller, so only other causes count there.
    pub fn in_helpers_of(&mut self, subject: &Subject<'_, 'w>) -> Vec<Dead<'w>> {
        let layout = subject.layout;
        let (mut pending, mut seen, mut dead_checks) = (vec![subject.function], FxHashSet::default(), Vec::new());
        while let Some(function) = pending.pop() {
            let find = || own_code(layout, function).filter_map(|call| helper(layout, call)).collect();
            let helpers = Rc::clone(self.callees.entry(function).or_insert_with(find));
            for &helper in helpers.iter().filter(|it| !subject.function.contains(**it) && seen.insert(**it)) {
                let is_certain = |dead: &&Dead<'w>| dead.cause != Cause::Swallowed || gives_nothing(helper);
                let reads_a_value = |dead: &&Dead<'w>| {
                    dead.check.subtree().any(|it| it.binding().is_some_and(|it| helper.contains(it)))
                };
                dead_checks.extend(self.in_function(layout, helper).iter().filter(is_certain).filter(reads_a_value));
                pending.push(helper);
            }
        }
        dead_checks
    }
}

fn gives_nothing(helper: Node<'_>) -> bool {
    !helper.subtree().any(|node| matches!(node.kind(), Kind::Return | Kind::Loop | Kind::Yield))
}

/// The function of the tests that a call runs.
fn helper<'w>(layout: &Layout<'_, 'w>, call: Node<'w>) -> Option<Node<'w>> {
    let (link, callee) = (layout.link, call.child(Role::Callee)?);
    let method = || link.class_member(call.enclosing(Kind::Class)?, callee.text()).filter(|it| it.is(Kind::Function));
    let found = if is_field(callee) { method() } else { link.follow(callee).function() }?;
    let is_overloaded = || found.owner().is_some_and(|class| link.own_members(class, callee.text()).len() > 1);
    (link.is_test_code(found) && !layout.is_test(found) && !is_overloaded()).then_some(found)
}

fn cause<'w>(layout: &Layout<'_, 'w>, function: Node<'w>, node: Node<'w>) -> Option<(Cause, Node<'w>)> {
    if let Some(void) = layout.void(node) {
        let cause = match void {
            Void::NoMatcher => Cause::NoMatcher,
            Void::NotCollected => Cause::NotCollected,
            Void::NotAwaited => Cause::NotAwaited,
            Void::InAnotherThread => Cause::InAnotherThread,
        };
        return Some((cause, node));
    }
    let swallowed = || handlers::swallower(layout, function, node).map(|handler| (Cause::Swallowed, handler));
    if !is_assertion(layout.link, node) {
        return (stands_for_a_failure(node) || is_checking_helper(layout, node)).then(swallowed).flatten();
    }
    // An operand may be a check itself, which raises before the form matters.
    let is_a_check =
        |part: Node<'w>| part.is(Kind::Call) && part.role() == Role::Operand && is_assertion(layout.link, part);
    let by_form = || {
        forms::outcome(layout, node)
            .filter(|(passes, _)| *passes && !node.subtree().any(is_a_check))
            .map(|(_, cause)| (cause, node))
    };
    unreachable(layout, function, node).or_else(by_form).or_else(swallowed)
}

/// A throw that ends a tried block after a call says that the call should have failed.
fn stands_for_a_failure(node: Node<'_>) -> bool {
    let block = node.parent().filter(|block| node.is(Kind::Throw) && block.parent().is_some_and(|it| it.is(Kind::Try)));
    let is_an_earlier_call = |other: Node<'_>| other.child(Role::Callee).is_some() && other.precedes(node);
    // A test may also throw on purpose, to see what the code around it does.
    let says_so =
        || node.subtree().filter_map(Node::string).flat_map(intent::words).any(|word| COMPLAINTS.contains(&&*word));
    block.is_some_and(|block| block.role() == Role::Body && block.subtree().any(is_an_earlier_call)) && says_so()
}

/// A helper that only sets up or cleans up may assert too, and its failure may be ignored on purpose.
fn is_checking_helper<'w>(layout: &Layout<'_, 'w>, call: Node<'w>) -> bool {
    let is_named_so =
        call.is(Kind::Call) && call.name().and_then(|it| layout.testing.members.get(it)) == Some(Reach::Checks);
    let all_are_caught = |helper: Node<'w>| {
        let mut inside = helper.subtree().filter(|node| checks::may_fail(layout.link, *node)).peekable();
        let is_plain = |node| {
            layout.catches(node, None)
                && !with_assertion(layout.link, node, |it| {
                    it.continues || it.check == Check::Fail || it.check == Check::Raises
                })
        };
        inside.peek().is_some() && inside.all(|node| !node.is(Kind::Throw) && is_plain(node))
    };
    is_named_so && helper(layout, call).is_some_and(all_are_caught)
}

fn unreachable<'w>(layout: &Layout<'_, 'w>, function: Node<'w>, check: Node<'w>) -> Option<(Cause, Node<'w>)> {
    // A failure that is never reached does no harm where it only marks the end of a way.
    let only_fails = checks::only_fails(layout, check);
    let inner = std::iter::once(check).chain(check.ancestors()).take_while(|inner| *inner != function);
    for (inner, outer) in inner.filter_map(|inner| Some((inner, inner.parent()?))) {
        let is_marker = only_fails && inner == check;
        let found = match (inner.role(), outer.kind()) {
            // A function further in may belong to code that the test hands on as a whole.
            _ if inner.enclosing(Kind::Function) == Some(function) && is_forgotten(layout, inner) => {
                Some((Cause::NeverCalled, inner))
            }
            // A declaration may be hoisted.
            (Role::Statement, _) if inner.is(Kind::Function) => return None,
            (Role::Statement, Kind::Block) if !is_marker => exit_before(layout, function, inner)
                .map(|exit| (Cause::Unreachable, exit))
                .or_else(|| after_the_raise(layout, inner, check)),
            (Role::Body, Kind::Loop) if has_no_rows(outer) => Some((Cause::Unreachable, outer)),
            (Role::Then | Role::Else, Kind::Branch) => closed_branch(layout, outer, inner.role()),
            _ => None,
        };
        if found.is_some() {
            return found;
        }
    }
    None
}

/// Code that never runs may be there for the type checker.
fn is_forgotten<'w>(layout: &Layout<'_, 'w>, function: Node<'w>) -> bool {
    let is_for_types = |node: Node<'w>| node.is(Kind::Pragma) || layout.testing.type_checks.has(node.text());
    unused_name(function).is_some_and(|name| !name.starts_with('_')) && !function.subtree().any(is_for_types)
}

/// The name of a local function that nothing names or decorates.
pub(super) fn unused_name(function: Node<'_>) -> Option<&str> {
    (function.is(Kind::Function) && function.child(Role::Annotation).is_none()).then_some(())?;
    let statement = if function.role() == Role::Value { function.parent()? } else { function };
    let name = statement.child(Role::Name).or(statement.child(Role::Target)).filter(|name| name.binding().is_some())?;
    let is_local = statement.role() == Role::Statement && statement.parent()?.is(Kind::Block);
    (is_local && name.occurrences().all(|other| other == name)).then(|| name.text())
}

fn exit_before<'w>(layout: &Layout<'_, 'w>, function: Node<'w>, statement: Node<'w>) -> Option<Node<'w>> {
    let earlier = statement.parent()?.statements().take_while(|other| *other != statement);
    let exit = earlier.into_iter().find(|other| matches!(other.kind(), Kind::Return | Kind::Jump))?;
    let jumps = layout.language.words().jumps;
    (!function.subtree().any(|node| jumps.contains(&node.tag()))).then_some(exit)
}

/// Whether a loop is over a table that is written empty, and that nothing else uses.
fn has_no_rows(over: Node<'_>) -> bool {
    let Some(source) = over.child(Role::Value) else { return false };
    let is_used_once = || {
        source.occurrences().count() == 2
            && source.scope().is_some_and(|it| it.enclosing(Kind::Function).is_some() || it.is(Kind::Function))
    };
    let table = if source.binding().is_some() { source.only_value().filter(|_| is_used_once()) } else { Some(source) };
    table.is_some_and(|table| {
        table.is(Kind::Collection)
            && table.children().all(|part| part.role() == Role::Type && !part.subtree().any(|it| it.text() == "[n]"))
    })
}

fn closed_branch<'w>(layout: &Layout<'_, 'w>, branch: Node<'w>, arm: Role) -> Option<(Cause, Node<'w>)> {
    let condition = branch.child(Role::Condition)?;
    let (holds, cause) = forms::truth(layout, condition)?;
    let cause = if cause == Cause::ComparedWithItself { cause } else { Cause::Unreachable };
    (holds != (arm == Role::Then)).then_some((cause, condition))
}

/// In a block that must raise, a test passes only if a check that cannot raise that error is never reached.
fn after_the_raise<'w>(layout: &Layout<'_, 'w>, statement: Node<'w>, check: Node<'w>) -> Option<(Cause, Node<'w>)> {
    let (link, block) = (layout.link, statement.parent()?);
    let expecting = block.parent().filter(|with| with.is(Kind::With) && statement == check)?;
    let wants_another_error = with_assertion(link, expecting, |assertion| {
        let takes_the_failure = assertion.expected.first().is_none_or(|error| {
            error.subtree().filter(|it| it.role() != Role::Object).any(|it| layout.catches(check, Some(it)))
                || !error
                    .subtree()
                    .all(|it| it.kind() != Kind::Name || link.resolve(it).node().is_none_or(|it| it.is(Kind::Class)))
        });
        assertion.check == Check::Raises && !assertion.negated && !takes_the_failure
    });
    let caught = expecting.child(Role::Initial)?.child(Role::Target).and_then(Node::binding);
    let cannot_raise = |step: Node<'w>| {
        let reads_the_error = caught.is_some() && step.subtree().any(|it| it.binding() == caught);
        is_assertion(link, step) && (reads_the_error || with_assertion(link, step, |it| it.check == Check::Called))
    };
    let is_last = block.statements().skip_while(|step| *step != statement).all(cannot_raise);
    (wants_another_error && is_last && block.statements().next() != Some(statement))
        .then_some((Cause::AfterTheRaise, expecting))
}
