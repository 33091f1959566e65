//! Which findings the user asked to have fixed.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use testaudit_core::path;
use testaudit_core::verdicts::{Detail, Test, Verdicts};

use crate::session::Session;

/// What the user selected, in terms that outlast an edit.
pub(super) struct Wanted {
    /// No file outside them is edited. Empty for the whole root.
    paths: Vec<String>,
    is_diff: bool,
    /// The ids of the tests in the findings that touch the selection.
    tests: FxHashSet<String>,
}

impl Wanted {
    pub fn new(session: &Session<'_>, selected: &Verdicts) -> Wanted {
        let tests = fixable_tests(selected).map(|test| test.id.clone()).collect();
        Wanted { paths: session.paths.clone(), is_diff: session.base.is_some(), tests }
    }

    /// What a selection touches changes with an edit, so audits that are to be compared select the
    /// files of the findings themselves. Says whether that is another selection.
    pub fn widen(&self, session: &mut Session<'_>, selected: &Verdicts) -> bool {
        let files = fixable_tests(selected).map(|test| &test.place.file);
        let paths: BTreeSet<_> = files.filter(|file| self.is_diff || !self.allows(file)).chain(&self.paths).collect();
        let is_other = !self.tests.is_empty() && (self.is_diff || paths.len() > self.paths.len());
        if is_other {
            (session.paths, session.base) = (paths.into_iter().cloned().collect(), None);
        }
        is_other
    }

    pub fn allows(&self, file: &str) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|path| path == file || path::below(path, file).is_some())
    }

    pub fn holds(&self, test: &Test) -> bool {
        self.tests.contains(&test.id) || !self.is_diff && self.allows(&test.place.file)
    }
}

fn fixable_tests(verdicts: &Verdicts) -> impl Iterator<Item = &Test> {
    let findings = verdicts.findings.iter().filter(|finding| !matches!(finding.detail, Detail::None));
    findings.flat_map(|finding| &finding.tests).map(|&test| &verdicts.tests[test])
}
