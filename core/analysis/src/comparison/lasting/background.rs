//! State that the code under test keeps in the background of many tests, such as a memo deep in a library's core.
//!
//! A copy is not the only test of the second call there: the other tests of its file make such calls too.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, NodeId, Role};

use super::Examiner;
use crate::calls::{Horizon, Moment, Reachable};
use crate::effects::{Access, Action, Flow, Root, Step};

/// With two others, one of them runs after state has been left, whichever copies are deleted.
const MIN_OTHER_TESTS: usize = 2;

/// A function that a test calls itself, with its private helpers, is what the test is about.
const FOREGROUND_CALLS: usize = 1;

/// The code of a run that is not in the background.
pub(super) struct Foreground<'w> {
    pub reachable: Reachable<'w>,
    running: FxHashSet<NodeId>,
    /// What that code writes by name.
    written: FxHashSet<Root>,
    /// The functions of that code which other tests reach too.
    common: FxHashSet<NodeId>,
}

impl<'w> Foreground<'w> {
    fn new(link: &Link<'w>, reachable: Reachable<'w>, is_common: impl Fn(NodeId) -> bool) -> Self {
        let common = reachable.at(Moment::Now).map(Node::id).filter(|code| is_common(*code)).collect();
        let running = || reachable.at(Moment::Now).filter(|_| reachable.is_cut);
        let written = running().flat_map(|code| written_by_name(link, code).0.clone()).collect();
        Foreground { running: running().map(Node::id).collect(), written, common, reachable }
    }

    /// A read always counts, since it may see a change in the foreground.
    pub fn has(&self, link: &Link<'w>, access: &Access) -> bool {
        // Effects list one place for each kind of access, which need not be the nearest.
        let is_written = access.action.writes() && self.written.contains(&access.path.root);
        access.action == Action::Read
            || (is_written || self.makes(link, access)) && !self.is_common_set_up(link, access)
    }

    /// Whether a write fills a variable on first use, for other tests too. No key decides which of them finds it filled.
    fn is_common_set_up(&self, link: &Link<'w>, access: &Access) -> bool {
        let target =
            link.node(access.node).filter(|_| access.action.writes() && !access.path.steps().contains(&Step::ANY));
        let is_common =
            |target: Node<'w>| target.enclosing(Kind::Function).is_some_and(|it| self.common.contains(&it.id()));
        target.is_some_and(|target| is_common(target) && !link.is_test_code(target) && is_filled_on_first_use(target))
    }

    /// Whether the access stands in code that is in the foreground.
    pub fn makes(&self, link: &Link<'w>, access: &Access) -> bool {
        let is_running = |node: Node<'w>| node.ancestors().chain([node]).any(|it| self.running.contains(&it.id()));
        !self.reachable.is_cut || link.node(access.node).is_none_or(is_running)
    }
}

/// As in `pool ||= open()`, or an assignment in a branch that tests nothing but its target.
fn is_filled_on_first_use(target: Node<'_>) -> bool {
    let Some(assign) = target.writer().filter(|writer| writer.is(Kind::Assign)) else { return false };
    let spelling = |node: Node<'_>| {
        node.subtree()
            .filter(|it| matches!(it.kind(), Kind::Name | Kind::Member))
            .map(|it| it.text().to_owned())
            .collect::<Vec<_>>()
    };
    let branch = assign.ancestors().take_while(|outer| !outer.is(Kind::Function)).find(|outer| outer.is(Kind::Branch));
    let tests_target = |branch: Node<'_>| {
        branch.child(Role::Else).is_none()
            && branch
                .child(Role::Condition)
                .is_some_and(|it| spelling(it) == spelling(target) && !it.subtree().any(|part| part.is(Kind::Integer)))
    };
    matches!(assign.text(), "||" | "??") || assign.text().is_empty() && branch.is_some_and(tests_target)
}

struct WrittenRoots(Vec<Root>);

fn written_by_name<'w>(link: &Link<'w>, code: Node<'w>) -> Arc<WrittenRoots> {
    link.shared(code.id(), |link| {
        let effects = link.node(code.id()).map(|code| Flow::without_callees(link, code).effects(link));
        let writes = effects.iter().flat_map(|it| it.accesses()).filter(|access| access.action.writes());
        WrittenRoots(writes.map(|access| access.path.root).collect())
    })
}

impl<'w> Examiner<'_, 'w> {
    /// All that a run may reach, but for what lies far behind a function that other tests of its file reach too.
    pub(super) fn foreground(&self, run: usize) -> Foreground<'w> {
        let is_other = |other: &usize| !self.is_twin(run, *other) && self.may_run(*other);
        let mut others: Vec<_> = (0..self.runs.len()).filter(is_other).collect();
        others.sort_by_key(|other| other.abs_diff(run));
        others.truncate(self.link.limits().background_tests);
        let is_common = |function: NodeId| {
            others.iter().filter(|&&other| self.near_code(other).contains(&function)).nth(MIN_OTHER_TESTS - 1).is_some()
        };
        Foreground::new(self.link, self.search(run, &is_common, FOREGROUND_CALLS), is_common)
    }

    pub(super) fn without_background(&self, run: usize) -> Foreground<'w> {
        Foreground::new(self.link, self.search(run, &|_| false, 0), |_| false)
    }

    fn near_code(&self, run: usize) -> Rc<FxHashSet<NodeId>> {
        self.near_code.get(run, || {
            let reachable = self.search(run, &|_| true, self.link.limits().background_calls);
            Rc::new(reachable.code.iter().map(|(code, _)| code.id()).collect())
        })
    }

    fn search(&self, run: usize, applies_to: &dyn Fn(NodeId) -> bool, calls: usize) -> Reachable<'w> {
        let code = self.code(run);
        let starts: Vec<_> = code.starts().collect();
        let surroundings: Vec<_> = code.surroundings().map(Node::id).collect();
        Reachable::from(
            self.link,
            &starts,
            self.registrations(),
            Horizon { applies_to, calls, surroundings: &surroundings },
        )
    }
}
