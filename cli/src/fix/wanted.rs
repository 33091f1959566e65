//! Which findings the user asked to have fixed.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use testaudit_ir::path;
use testaudit_rules::verdicts::{Detail, Finding, Standing, Test, Verdicts};

use crate::arguments::FixArguments;
use crate::session::Session;

/// What the user selected, in terms that outlast an edit.
pub(super) struct Wanted {
    /// No file outside them is edited. Empty for the whole root.
    paths: Vec<String>,
    is_diff: bool,
    is_new_only: bool,
    /// For the id of each test in a selected finding, the rules of those findings.
    tests: FxHashMap<String, Vec<&'static str>>,
}

impl Wanted {
    pub fn new(session: &Session<'_>, selected: &Verdicts, arguments: &FixArguments) -> Wanted {
        let mut tests: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for finding in fixable(selected).filter(|finding| !arguments.new_only || finding.standing == Standing::Open) {
            for &test in &finding.tests {
                tests.entry(selected.tests[test].id.clone()).or_default().push(finding.rule.id);
            }
        }
        Wanted { paths: session.paths.clone(), is_diff: session.base.is_some(), is_new_only: arguments.new_only, tests }
    }

    pub fn is_empty(&self) -> bool {
        self.tests.is_empty()
    }

    /// What a selection touches changes with an edit, so audits that are to be compared select the
    /// files of the findings themselves. Says whether that is another selection.
    pub fn widen(&self, session: &mut Session<'_>, selected: &Verdicts) -> bool {
        let files = fixable(selected).flat_map(|finding| &finding.tests).map(|&test| &selected.tests[test].place.file);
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

    /// A test of a new finding may be in an old finding of another rule too.
    pub fn holds(&self, finding: &Finding, test: &Test) -> bool {
        self.tests.get(&test.id).is_some_and(|rules| !self.is_new_only || rules.contains(&finding.rule.id))
            || !self.is_diff && self.allows(&test.place.file)
    }
}

fn fixable(verdicts: &Verdicts) -> impl Iterator<Item = &Finding> {
    verdicts.findings.iter().filter(|finding| !matches!(finding.detail, Detail::None))
}
