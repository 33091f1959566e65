//! What one run reaches, and which of its assertions are live, for `explain`.

use testaudit_ir::link::Link;
use testaudit_ir::suite::TestRun;
use testaudit_ir::{Node, Place};

use super::checks::{self, State};
use super::dead::DeadChecks;
use super::footprint::Subject;
use super::layout::Layout;
use super::{Cause, judged_function};

pub struct Account {
    /// The production code that it names, each name once, with the place that names it.
    pub production: Vec<(String, Place)>,
    /// What leaves the test, as for a file or a process.
    pub outside: Vec<(String, Place)>,
    pub unread: Vec<(String, Place)>,
    pub assertions: Vec<(Place, Standing)>,
    /// What else may fail it, such as the assertions in its helpers.
    pub other_checks: Vec<Place>,
}

pub enum Standing {
    Live,
    Constant,
    Unforced,
    /// With the line that makes it so.
    Dead(Cause, u32),
}

/// `runs` are all those of the test file, and `run` is one of them. `None` for a run that is not judged.
pub fn account<'w>(link: &Link<'w>, runs: &[TestRun<'w>], run: &TestRun<'w>) -> Option<Account> {
    let layout = Layout::new(link, runs);
    let subject = Subject::new(&layout, run, judged_function(link, run)?);
    let checks = checks::of(&subject, &mut DeadChecks::default());
    let (first, whole) = (subject.first_contact(!checks.is_empty()), subject.whole_footprint());
    let standing = |state| match state {
        State::Live if !first.is_closed() => Standing::Live,
        State::Live | State::Constant => Standing::Constant,
        State::Unforced => Standing::Unforced,
        State::Dead(cause, culprit) => Standing::Dead(cause, culprit.line()),
    };
    // The whole footprint holds the test's hooks, which count only if its checks can depend on them.
    let named = |first_found: Vec<Node<'w>>, all: Vec<Node<'w>>| {
        if first.is_closed() { Vec::new() } else { distinct(first_found.into_iter().chain(all)) }
    };
    let production = |found: &super::footprint::Footprint<'w>| found.production.iter().map(|(node, _)| *node).collect();
    let mut other_checks: Vec<_> =
        whole.checks.iter().filter(|it| checks.iter().all(|own| own.node != **it)).map(|it| Place::of(*it)).collect();
    other_checks.dedup_by_key(|place| (place.file.clone(), place.line));
    Some(Account {
        production: named(production(&first), production(&whole)),
        outside: named(first.outside.clone(), whole.outside.clone()),
        unread: named(first.unread.clone(), whole.unread.clone()),
        assertions: checks.iter().map(|check| (Place::of(check.node), standing(check.state))).collect(),
        other_checks,
    })
}

fn distinct<'w>(nodes: impl Iterator<Item = Node<'w>>) -> Vec<(String, Place)> {
    let mut named: Vec<(String, Place)> = Vec::new();
    for node in nodes {
        let name = spelling(node);
        if named.iter().all(|(known, _)| *known != name) {
            named.push((name, Place::of(node)));
        }
    }
    named
}

fn spelling(node: Node<'_>) -> String {
    let object = node.child(testaudit_ir::Role::Object).map(spelling).filter(|object| !object.is_empty());
    let own = node.name().unwrap_or(node.text());
    object.map_or_else(|| own.to_owned(), |object| format!("{object}.{own}"))
}
