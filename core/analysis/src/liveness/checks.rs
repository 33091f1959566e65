//! The checks of a test, and whether each is live.

use testaudit_ir::hash::Hasher;
use testaudit_ir::link::Link;
use testaudit_ir::meaning::{self, Meaning};
use testaudit_ir::{Kind, Node, Place, Role};

use super::dead::DeadChecks;
use super::footprint::Subject;
use super::layout::{Layout, is_assertion};
use super::{Cause, DeadCheck, conditions, forms, handlers};
use crate::comparison::prints;

pub(super) struct Check<'w> {
    pub node: Node<'w>,
    pub state: State<'w>,
    /// It fails the test whenever it is reached, so it checks the way there.
    pub only_fails: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State<'w> {
    Live,
    /// Production code has no effect on it.
    Constant,
    /// It stands in a handler, and nothing fails the test if no error comes.
    Unforced,
    /// With the node that makes it so.
    Dead(Cause, Node<'w>),
}

impl Check<'_> {
    pub fn dead(&self) -> Option<DeadCheck> {
        let State::Dead(cause, culprit) = self.state else { return None };
        let mut print = Hasher::default();
        prints::of_row([self.node].into_iter(), &mut print);
        Some(DeadCheck { place: Place::of(self.node), cause, culprit: Place::of(culprit), print: print.finish() })
    }
}

/// The checks in a test's own body, then the dead ones in its helpers.
pub(super) fn of<'w>(subject: &Subject<'_, 'w>, dead_checks: &mut DeadChecks<'w>) -> Vec<Check<'w>> {
    let (layout, function) = (subject.layout, subject.function);
    let own = dead_checks.in_function(layout, function);
    let mut nodes: Vec<_> = own_code(layout, function).filter(|node| may_fail(layout.link, *node)).collect();
    nodes.extend(own.iter().map(|dead| dead.check).filter(|check| !may_fail(layout.link, *check)));
    let judge = |node: Node<'w>| {
        let only_fails = only_fails(layout, node);
        let is_constant = if only_fails { is_reached_by_constants(subject, node) } else { is_constant(subject, node) };
        let names_an_error = || {
            node.all(Role::Argument)
                .flat_map(Node::subtree)
                .any(|argument| layout.language.words().is_error_type(argument.text()))
        };
        let state = match own.iter().find(|dead| dead.check == node) {
            // An expected error is about whatever the test runs.
            Some(dead) if dead.cause == Cause::NoMatcher && names_an_error() => State::Dead(dead.cause, dead.culprit),
            _ if is_constant => State::Constant,
            Some(_) if is_of_libraries_alone(subject, node) => State::Live,
            Some(dead) => State::Dead(dead.cause, dead.culprit),
            None => State::Live,
        };
        Check { node, state, only_fails }
    };
    let mut checks: Vec<_> = nodes.into_iter().map(judge).collect();
    mark_unforced(subject, &mut checks);
    let in_helpers = dead_checks.in_helpers_of(subject).into_iter();
    checks.extend(in_helpers.map(|it| Check {
        node: it.check,
        state: State::Dead(it.cause, it.culprit),
        only_fails: false,
    }));
    checks
}

/// The nodes of a function's body, without the tests that are nested in it.
pub(super) fn own_code<'w>(layout: &Layout<'_, 'w>, function: Node<'w>) -> impl Iterator<Item = Node<'w>> {
    function
        .child(Role::Body)
        .into_iter()
        .flat_map(|body| body.pruned(|node| node.is(Kind::Function) && layout.is_test(node)))
}

pub(super) fn may_fail<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    node.is(Kind::Throw) || is_assertion(link, node)
}

/// Whether a node is a framework's assertion, and one for which `holds` is true.
pub(super) fn with_assertion<'w>(
    link: &Link<'w>,
    node: Node<'w>,
    holds: impl FnOnce(&meaning::Assertion<'w>) -> bool,
) -> bool {
    matches!(link.meaning(node).as_deref(), Some(Meaning::Assertion(assertion)) if holds(assertion))
}

pub(super) fn only_fails<'w>(layout: &Layout<'_, 'w>, check: Node<'w>) -> bool {
    let caught = check
        .ancestors()
        .find(|outer| matches!(outer.kind(), Kind::Catch | Kind::Function))
        .and_then(|it| handlers::caught_error(layout, it));
    check.is(Kind::Throw)
        || caught.is_some_and(|error| conditions::denies(layout, check, error))
        || with_assertion(layout.link, check, |assertion| assertion.check == meaning::Check::Fail)
        || forms::outcome(layout, check).is_some_and(|(passes, _)| !passes)
}

/// Such a check is not known to be one of production code, and running it may be all that the test wants.
fn is_of_libraries_alone<'w>(subject: &Subject<'_, 'w>, check: Node<'w>) -> bool {
    let is_a_library =
        |name: Node<'w>| subject.layout.link.resolve(name).external_path().is_some_and(|path| !path.starts_with('/'));
    let origin = subject.origin(check);
    let mut names = check.subtree().filter(|node| node.is(Kind::Name));
    !origin.unread.is_empty() && origin.production.is_empty() && names.all(is_a_library)
}

/// A check of constants may be false, and then it marks a way that the test must not take.
fn is_constant<'w>(subject: &Subject<'_, 'w>, check: Node<'w>) -> bool {
    let is_about_others = |assertion: &meaning::Assertion<'w>| {
        let is_local = |mock: Node<'w>| mock.subtree().find(|it| it.is(Kind::Name)).and_then(Node::binding).is_some();
        assertion.subject.is_none_or(|checked| assertion.check == meaning::Check::Called && !is_local(checked))
    };
    let always_passes = || forms::outcome(subject.layout, check).is_some_and(|(passes, _)| passes);
    !with_assertion(subject.layout.link, check, is_about_others)
        && subject.is_constant([check])
        && (always_passes() || is_reached_by_constants(subject, check))
}

/// Whether production code has no say in whether the test gets to a node.
fn is_reached_by_constants<'w>(subject: &Subject<'_, 'w>, node: Node<'w>) -> bool {
    let mut conditions = Vec::new();
    for outer in node.ancestors().take_while(|outer| *outer != subject.function) {
        match outer.kind() {
            Kind::Block => {}
            Kind::Branch | Kind::Loop => conditions
                .extend(outer.children().filter(|it| !matches!(it.role(), Role::Then | Role::Else | Role::Body))),
            _ => return false,
        }
    }
    let leaves_before = |other: Node<'w>| matches!(other.kind(), Kind::Return | Kind::Jump) && other.precedes(node);
    // With no condition, a failure is reached unless production code ends the test first.
    let is_certain = conditions.is_empty() && only_fails(subject.layout, node);
    !is_certain && !subject.function.subtree().any(leaves_before) && subject.is_constant(conditions)
}

fn mark_unforced<'w>(subject: &Subject<'_, 'w>, checks: &mut [Check<'w>]) {
    let handler = |check: &Check<'w>| handlers::around(subject.layout, subject.function, check.node);
    if checks.iter().all(|check| handler(check).is_none())
        || handlers::counts_assertions(subject.layout, subject.function)
    {
        return;
    }
    let live = || checks.iter().filter(|check| check.state == State::Live);
    let is_forced = |handler: Node<'w>| {
        let stands_in_the_way = |check: &Check<'w>| {
            let is_tried = handler.parent().is_some_and(|tried| tried.contains(check.node));
            !handler.contains(check.node) && (check.only_fails || is_tried)
        };
        live().any(stands_in_the_way) || handlers::leaves_a_trace(subject.layout, handler)
    };
    let unforced: Vec<_> =
        live().filter(|it| !it.only_fails && handler(it).is_some_and(|it| !is_forced(it))).map(|it| it.node).collect();
    for check in checks.iter_mut().filter(|check| unforced.contains(&check.node)) {
        check.state = State::Unforced;
    }
}
