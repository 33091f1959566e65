//! Holds the audit of the new text against that of the old.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_analysis::facts::TestStatus;
use testaudit_rules::verdicts::{EntryPoint, Outcome, Test, Verdicts};

use super::plan::{Action, Change, Refusals};

/// The tests of the changes that may have caused a difference. It is empty only if there is none.
pub(super) fn faults(before: &Verdicts, after: &Verdicts, changes: &[Change]) -> Refusals {
    let mut faults = Faults { before, changes, refusals: Refusals::default() };
    faults.compare_entry_points(after);
    faults.compare_tests(after);
    faults.refusals
}

struct Faults<'a> {
    before: &'a Verdicts,
    changes: &'a [Change],
    refusals: Refusals,
}

impl Faults<'_> {
    fn compare_entry_points(&mut self, after: &Verdicts) {
        let by_id: FxHashMap<_, _> = after.entry_points.iter().map(|new| (&new.id, new)).collect();
        for old in &self.before.entry_points {
            let Some(new) = by_id.get(&old.id) else {
                self.blame_tests(&old.tests, format!("the audit would no longer see `{}` tested", old.name));
                continue;
            };
            let (old_values, new_values) = (values(old), values(new));
            let lost: Vec<_> = old_values.iter().filter(|(value, _)| !new_values.contains_key(value)).collect();
            for ((parameter, _), tests) in &lost {
                self.blame_tests(
                    tests,
                    format!("the audit would no longer see `{}` get one of its values as `{parameter}`", old.name),
                );
            }
            if lost.is_empty() && (old_values.len() != new_values.len() || results(old) != results(new)) {
                self.blame_tests(&old.tests, format!("the audit of `{}` would change", old.name));
            }
        }
    }

    /// Every test that no change is about must stay as it is, and every new one must be readable.
    fn compare_tests(&mut self, after: &Verdicts) {
        let before = self.before;
        let changed: FxHashSet<&str> =
            self.changes.iter().flat_map(|change| &change.tests).map(|test| test.id.as_str()).collect();
        let files: BTreeSet<&str> = self.changes.iter().map(|change| change.file.as_str()).collect();
        for file in files {
            let [old, new] = [before, after].map(|verdicts| -> Vec<&Test> {
                verdicts.tests.iter().filter(|test| test.place.file == file).collect()
            });
            let edited: Vec<_> =
                old.iter().filter(|test| changed.contains(test.id.as_str())).map(|it| it.place.span).collect();
            let is_bystander = |test: &Test| {
                !edited.iter().any(|span| span.contains(test.place.span) || test.place.span.contains(*span))
            };
            let is_kept = |old: &Test| {
                new.iter().any(|new| (&new.title, &new.groups, &new.status) == (&old.title, &old.groups, &old.status))
            };
            let unread = |tests: &[&Test]| tests.iter().filter(|test| test.status != TestStatus::Analyzed).count();
            let faults =
                |verdicts: &Verdicts| verdicts.diagnostics.iter().filter(|it| it.incomplete && it.file == file).count();
            let has_table =
                self.changes.iter().any(|change| change.file == file && matches!(change.action, Action::Merge));
            if let Some(lost) = old.iter().find(|test| is_bystander(test) && !is_kept(test)) {
                self.blame(|change| change.file == file, &format!("`{}` would no longer run as it does", lost.title));
            } else if unread(&new) > unread(&old) || faults(after) > faults(before) || has_table && new.is_empty() {
                self.blame(|change| change.file == file, "the audit could not read the new text");
            }
        }
    }

    /// Blames the changes to these tests, else those in their files, else all.
    fn blame_tests(&mut self, tests: &[usize], reason: String) {
        let before = self.before;
        let tests = || tests.iter().map(|&test| &before.tests[test]);
        let _found = self.blame(|change| tests().any(|test| change.tests.iter().any(|it| it.id == test.id)), &reason)
            || self.blame(|change| tests().any(|test| test.place.file == change.file), &reason)
            || self.blame(|_| true, &reason);
    }

    /// Says whether any change is suspect.
    fn blame(&mut self, is_suspect: impl Fn(&Change) -> bool, reason: &str) -> bool {
        let suspects: Vec<_> = self.changes.iter().filter(|change| is_suspect(change)).collect();
        for test in suspects.iter().flat_map(|change| &change.tests) {
            self.refusals.entry(test.id.clone()).or_insert_with(|| reason.to_owned());
        }
        !suspects.is_empty()
    }
}

/// The tests that pass each value, by parameter and value.
fn values(entry_point: &EntryPoint) -> BTreeMap<(&str, &str), &[usize]> {
    let passed = entry_point.parameters.iter().flat_map(|parameter| {
        parameter.values.iter().map(move |value| ((parameter.name.as_str(), value.text.as_str()), &value.tests[..]))
    });
    passed.collect()
}

fn results(entry_point: &EntryPoint) -> [Outcome; 4] {
    [entry_point.verdict, entry_point.ep.result, entry_point.bva.result, entry_point.neg.result]
}

#[cfg(all(test, feature = "python"))]
mod tests {
    use super::*;
    use crate::arguments::{AuditOptions, SelectionOptions};
    use crate::frontends::BUILT_IN;
    use crate::session::Session;

    const TESTS: &str = "from fares import fare\n\n\ndef test_short():\n    assert fare(2) == 30\n\n\n\
        def test_other():\n    assert len([]) == 0\n";

    /// Why a change to `test_short` is refused, if it turns `old` into `new`.
    fn refusal(old: &str, new: &str) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("fares.py"), "def fare(minutes):\n    return minutes * 15\n").unwrap();
        std::fs::write(folder.path().join("test_fares.py"), TESTS).unwrap();
        let options = AuditOptions { root: Some(folder.path().into()), no_cache: true, ..AuditOptions::default() };
        let session = Session::open(&options, &SelectionOptions::default(), BUILT_IN).unwrap();
        let (before, text) = (session.audit(Default::default()).unwrap(), TESTS.replace(old, new));
        let after = session.audit_of(&session.snapshot.replacing([("test_fares.py", text.as_str())])).unwrap();
        let tests = vec![before.tests[0].clone()];
        let change = Change { action: Action::Merge, file: "test_fares.py".to_owned(), tests };
        faults(&before, &after, &[change]).into_values().next()
    }

    #[test]
    fn an_edit_that_loses_a_value_or_another_test_is_refused() {
        assert_eq!(refusal("test_short", "test_fare"), None);
        assert!(refusal("fare(2)", "fare(3)").unwrap().contains("get one of its values as `minutes`"));
        assert!(refusal("test_short", "test_other").is_some());
        assert!(refusal("test_other", "other").unwrap().contains("`test_other` would no longer run"));
    }
}
