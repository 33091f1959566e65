//! Finds the identical tests that are the only tests of an export, and so cannot stand in for each other.

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_analysis::comparison::exports::Export;

use super::{Subject, groups};

/// What the exports of its group mean for one test.
#[derive(Clone, Copy, Default)]
pub(super) struct Claim {
    /// Identical tests are copies only if this is equal too.
    pub set: usize,
    /// It uses an export that no other test does, so a copy that does not use it cannot be the one to keep.
    pub is_needed: bool,
}

/// The claim of each test whose identical twins use other exports than it does.
pub(super) fn claims(subjects: &[&Subject<'_>]) -> FxHashMap<usize, Claim> {
    let mut mixed = groups(subjects, |subject| Some(subject.whole));
    mixed.retain(|group| group.iter().any(|subject| subject.profile.exports != group[0].profile.exports));
    if mixed.is_empty() {
        return FxHashMap::default();
    }
    let tested = tested_elsewhere(subjects, &mixed);
    let mut claims = FxHashMap::default();
    for group in &mixed {
        let is_common = |export: &Export| group.iter().all(|subject| subject.profile.exports.contains(export));
        let mut sets: Vec<Vec<&Export>> = Vec::new();
        for subject in group {
            let exports = subject.profile.exports.iter();
            let sole: Vec<_> = exports.filter(|export| !tested.contains(export) && !is_common(export)).collect();
            let is_needed = !sole.is_empty();
            if is_needed && !sets.contains(&sole) {
                sets.push(sole.clone());
            }
            let set = sets.iter().position(|set| *set == sole).unwrap_or_default();
            claims.insert(subject.test, Claim { set, is_needed });
        }
    }
    claims
}

/// The exports that keep a test whichever members of the `mixed` groups are deleted.
///
/// Only definitions with several exports count. All the tests of those are judged together, so the answer does not
/// depend on which other files are at hand.
fn tested_elsewhere(subjects: &[&Subject<'_>], mixed: &[Vec<&Subject<'_>>]) -> FxHashSet<Export> {
    let in_question: FxHashSet<usize> = mixed.iter().flatten().map(|subject| subject.test).collect();
    let several = Export::with_rivals(subjects.iter().flat_map(|subject| &subject.profile.exports));
    let others = subjects.iter().filter(|subject| !in_question.contains(&subject.test));
    let exports = others.flat_map(|subject| &subject.profile.exports);
    exports.filter(|export| several.contains(&export.definition)).copied().collect()
}
