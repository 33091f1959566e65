//! State that the code under test keeps in the background of many tests, such as a memo deep in a library's core.
//!
//! A copy is not the only test of the second call there: the other tests of its file make such calls too.

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node};

use super::Examiner;
use super::trail::Trail;
use super::uses::Use;
use crate::calls::{self, EdgeKind};
use crate::effects::Root;

/// With two others, one of them runs after state has been left, whichever copies are deleted.
const MIN_OTHER_TESTS: usize = 2;

impl<'w> Examiner<'_, 'w> {
    /// The roots that a run changes only far from its own code, as other tests of its file do too.
    pub(super) fn background(
        &self,
        run: usize,
        trail: &Trail<'_, 'w>,
        is_twin: impl Fn(usize) -> bool,
    ) -> FxHashSet<Root> {
        let mut roots: FxHashSet<_> = trail.changes().map(|change| change.path().root).collect();
        roots.retain(|root| !matches!(root, Root::Resource(_)));
        let stated = self.changes().iter().flat_map(|(_, changes)| changes).copied();
        for change in trail.changes().chain(stated) {
            if roots.contains(&change.path().root) && is_deliberate(self.link, &change) {
                roots.remove(&change.path().root);
            }
        }
        let mut others: Vec<_> = (0..self.runs.len()).filter(|&other| !is_twin(other) && self.may_run(other)).collect();
        others.sort_by_key(|other| other.abs_diff(run));
        others.truncate(self.link.limits().background_tests);
        roots.retain(|root| {
            let changes_it = |other: &&usize| self.reachable_changes(**other).iter().any(|it| it.path().root == *root);
            others.iter().filter(changes_it).nth(MIN_OTHER_TESTS - 1).is_some()
        });
        roots
    }
}

/// Whether a change is made by test code, or by a function that the test or hook calls itself.
fn is_deliberate<'w>(link: &Link<'w>, change: &Use<'w>) -> bool {
    let Some(node) = link.node(change.access.node) else { return true };
    let around: Vec<_> =
        node.ancestors().chain([node]).filter(|outer| outer.is(Kind::Function)).map(Node::id).collect();
    let calls_it =
        |code| calls::edges(link, code).edges.iter().any(|it| it.kind == EdgeKind::Call && around.contains(&it.to));
    link.frontend().is_test_code(link, node.path())
        || change.piece.subtree().filter(|it| it.is(Kind::Function)).any(calls_it)
}
