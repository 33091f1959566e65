//! State that is no variable of the tests, and that a test changes: an environment variable, a
//! global, an attribute of a class or function, a setting of a library.

mod access;

use testaudit_ir::suite::{Context, Lifetime};
use testaudit_ir::{Kind, Node, Role};

use self::access::Access;
use super::suite_index::SuiteIndex;
use super::test_scope::TestScope;

/// A write that is still in force when its test ends.
pub struct Change<'w> {
    test: Node<'w>,
    write: Access<'w>,
}

impl<'w> SuiteIndex<'_, 'w> {
    /// The first thing outside the tests' variables that this test reads and some test changes.
    pub fn changed_outside(&self, test: Node<'w>) -> Option<String> {
        let changes = Some(self.changes()).filter(|changes| !changes.is_empty())?;
        let is_changed = |read: &Access<'w>| changes.iter().any(|change| change.write.overlaps(read));
        self.accesses(test).iter().find(|access| access.reads && is_changed(access)).map(Access::description)
    }

    fn changes(&self) -> &[Change<'w>] {
        let of_test = |test: Node<'w>| {
            let all = self.accesses(test);
            let lasting = all.iter().filter(|access| access.writes && !access.is_undone(&all));
            lasting.map(|write| Change { test, write: write.clone() }).collect::<Vec<_>>()
        };
        self.changes.get_or_init(|| {
            let mut changes: Vec<_> = self.tests().flat_map(of_test).collect();
            changes.sort_by_key(|change| change.test.id());
            changes
        })
    }

    /// Those of a test or hook, and of the helpers in its file that it calls.
    fn accesses(&self, code: Node<'w>) -> Vec<Access<'w>> {
        let is_tracked = |definition: Node<'w>| definition.is(Kind::Name) && self.is_test_code(definition);
        let callees = code.subtree().filter(|node| node.role() == Role::Callee && node.is(Kind::Name));
        let mut pieces: Vec<_> = callees.filter_map(|callee| self.link.follow(callee).function()).collect();
        pieces.retain(|helper| helper.module().id == code.module().id && !code.contains(*helper));
        pieces.sort_by_key(|helper| helper.id());
        pieces.dedup();
        pieces.into_iter().chain([code]).flat_map(|piece| Access::all_in(self.link, piece, is_tracked)).collect()
    }
}

impl<'w> TestScope<'_, 'w> {
    /// The latest change by an earlier test that is still in force for this one. The code under test
    /// may see it, so two tests on either side of it are not proven equal.
    pub fn left_behind(&self, test: Node<'w>) -> Option<Node<'w>> {
        let stated = self.context.iter().filter_map(|context| match context {
            Context::LeftBehind(change) => Some(*change),
            _ => None,
        });
        stated.chain(self.last_change_before(test)).max_by_key(|change| change.id())
    }

    fn last_change_before(&self, test: Node<'w>) -> Option<Node<'w>> {
        let is_earlier = |change: &&Change<'w>| {
            change.test.module().id == test.module().id && change.test.span().end <= test.span().start
        };
        let mut earlier = self.library.changes().iter().rev().filter(is_earlier).peekable();
        earlier.peek()?;
        let hooks = self.context.iter().filter_map(|context| match context {
            Context::Hook { code, lifetime: Lifetime::Test, .. } => Some(*code),
            _ => None,
        });
        let own: Vec<_> = hooks.chain([test]).flat_map(|code| self.library.accesses(code)).collect();
        let is_overwritten = |change: &Change<'w>| own.iter().any(|own| own.replaces() && own.overlaps(&change.write));
        earlier.find(|change| !is_overwritten(change)).map(|change| change.write.node)
    }
}
