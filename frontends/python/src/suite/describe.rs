//! pytest-describe: a `describe_` function is a group, and each function in it is a test.

use std::rc::Rc;

use testaudit_ir::suite::{Context, Group, Status};
use testaudit_ir::{Kind, Node, Role};

use super::definitions::{self, Defined};
use super::{Collector, DEEPEST_GROUP, Scope, fixtures, marks, modules, skips_at_once};
use crate::names::decorators;
use crate::settings::Settings;

/// The beginnings of the names that pytest also takes for hooks, since it treats a block as a module.
const HOOK_NAMES: &[&str] = &["setup_", "setUp", "teardown_", "tearDown", "pytest_"];

/// A helper of such a name is told from a block by being used.
pub(super) fn is_block(settings: &Settings, function: Node<'_>) -> bool {
    let Some(name) = function.child(Role::Name).filter(|_| function.is(Kind::Function)) else { return false };
    let mut prefixes = settings.words("describe_prefixes").peekable();
    let is_named = if prefixes.peek().is_none() {
        name.text().starts_with("describe")
    } else {
        prefixes.any(|it| name.text().starts_with(it))
    };
    let holds_tests =
        |it: Node<'_>| it.is(Kind::Function) && it.role() == Role::Statement || it.name() == Some("behaves_like");
    is_named && name.occurrences().all(|it| it.role() == Role::Name) && function.subtree().skip(1).any(holds_tests)
}

impl<'w> Collector<'_, 'w> {
    pub(super) fn add_block(&mut self, defined: &Defined<'w>, outer: &Scope<'w>, status: Status<'w>) {
        let (link, block) = (self.link, defined.node);
        if outer.depth >= DEEPEST_GROUP {
            return;
        }
        let (behaviours, others): (Vec<_>, Vec<_>) =
            marks::decorating(link, block).into_iter().partition(|mark| mark.node.name() == Some("behaves_like"));
        let shared: Vec<_> =
            behaviours.iter().flat_map(|mark| mark.node.positional()).map(|it| link.follow(it).function()).collect();
        // The block's own fixtures come last, so that they override those of the shared behaviours.
        let bodies: Vec<_> = shared.iter().flatten().copied().chain([block]).collect();
        let members: Vec<_> = bodies.iter().flat_map(|&body| definitions::of_scope(link, body)).collect();
        let mut context = definitions::surroundings(defined);
        let statements = bodies.iter().flat_map(|body| body.statements());
        let acts = |it: &Node<'w>| !it.is(Kind::Function) && modules::is_set_up(link, *it);
        context.extend(statements.filter(acts).map(Context::SetUp));
        context.extend(fixtures::providers(link, members.iter()));
        let own_marks =
            block.statements().filter(|it| it.name() == Some("pytestmark")).find_map(|it| it.child(Role::Target));
        let status = match unread_part(&bodies, &members, shared.contains(&None)) {
            _ if status != Status::Runs => status,
            _ if skips_at_once(link, block) => Status::Skipped,
            Some(reason) => Status::Unresolved(reason.to_owned()),
            None => status,
        };
        let scope = Scope {
            group: Rc::new(Group {
                parent: Some(Rc::clone(&outer.group)),
                title: Some(defined.name.to_owned()),
                context,
            }),
            marks: marks::assigned(link, own_marks)
                .into_iter()
                .chain(others)
                .chain(outer.marks.iter().cloned())
                .collect(),
            class: None,
            block: Some(block),
            is_test_case: false,
            status,
            depth: outer.depth + 1,
        };
        self.add_all(&members, &scope);
    }
}

/// Why the tests of a block cannot be compared, if they cannot.
fn unread_part(bodies: &[Node<'_>], members: &[Defined<'_>], lacks_a_behaviour: bool) -> Option<&'static str> {
    let is_hook = |member: &Defined<'_>| {
        HOOK_NAMES.iter().any(|it| member.name.starts_with(it)) && decorators(member.node).is_empty()
    };
    if bodies.iter().any(|body| body.child(Role::Parameter).is_some()) {
        Some("its describe block takes fixtures as parameters")
    } else if members.iter().any(is_hook) {
        Some("its describe block defines a hook")
    } else {
        lacks_a_behaviour.then_some("its describe block shares a behaviour that was not found")
    }
}
