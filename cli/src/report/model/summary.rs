//! The report's totals.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Outcome, Report, Severity, Standing, TestStatus};

#[derive(Debug, Default, Serialize, JsonSchema)]
pub(in crate::report) struct Summary {
    pub test_files: usize,
    /// Test files that act on a SHALLOW entry point, or have an error for a check that cannot fail.
    pub uncleared_files: usize,
    /// Test files that are not audited.
    pub not_applicable_files: usize,
    /// Folders with tests that testaudit does not read. Each has a diagnostic `unread-tests`, which counts them.
    pub unread_test_folders: usize,
    pub tests: usize,
    pub skipped_tests: usize,
    pub unresolved_tests: usize,
    /// Proven copies of another test, whatever their finding's standing, without those that cannot fail.
    pub repeating_tests: usize,
    /// Tests with `cannot_fail`.
    pub tests_that_cannot_fail: usize,
    /// All other tests.
    pub remaining_tests: usize,
    /// All findings, whatever their standing.
    pub findings: usize,
    /// Findings that fail the gate.
    pub gating: usize,
    /// Open errors.
    pub errors: usize,
    /// Open warnings.
    pub warnings: usize,
    /// Open findings of severity `info`.
    pub infos: usize,
    pub baselined: usize,
    pub existing: usize,
    pub suppressed: usize,
    pub entry_points: usize,
    /// Entry points whose verdict is SHALLOW.
    pub shallow: usize,
    /// Entry points whose verdict is UNKNOWN.
    pub unknown: usize,
    /// Entry points whose verdict is PASS.
    pub pass: usize,
    /// Entry points whose verdict is N/A.
    pub not_applicable: usize,
    /// Entry points whose verdict is EXEMPT.
    pub exempt: usize,
}

impl Summary {
    pub(super) fn of(report: &Report) -> Summary {
        let Report { test_files: files, tests, findings, entry_points, .. } = report;
        let with_status = |status| tests.iter().filter(|test| test.status == status).count();
        let open = |severity| findings.iter().filter(|found| found.is_open() && found.severity == severity).count();
        let with_standing = |standing| findings.iter().filter(|finding| finding.standing == standing).count();
        let with_verdict = |verdict| entry_points.iter().filter(|entry| entry.verdict == verdict).count();
        let unread = report.diagnostics.iter().filter(|it| it.is_about_unread_tests()).map(|it| &it.file);
        let copies = findings.iter().filter(|it| it.verdict == "redundant").flat_map(|finding| {
            finding.tests.iter().filter(|test| finding.keep.as_ref().is_some_and(|keep| keep != *test))
        });
        let repeating: BTreeSet<_> =
            copies.map(|test| test.position).filter(|&test| !tests[test].cannot_fail).collect();
        let tests_that_cannot_fail = tests.iter().filter(|test| test.cannot_fail).count();
        Summary {
            repeating_tests: repeating.len(),
            tests_that_cannot_fail,
            remaining_tests: tests.len() - repeating.len() - tests_that_cannot_fail,
            test_files: files.len(),
            uncleared_files: files.iter().filter(|file| file.is_uncleared()).count(),
            not_applicable_files: files.iter().filter(|file| file.not_applicable.is_some()).count(),
            unread_test_folders: unread.collect::<BTreeSet<_>>().len(),
            tests: tests.len(),
            skipped_tests: with_status(TestStatus::Skipped),
            unresolved_tests: with_status(TestStatus::Unresolved),
            findings: findings.len(),
            gating: findings.iter().filter(|finding| finding.gates).count(),
            errors: open(Severity::Error),
            warnings: open(Severity::Warning),
            infos: open(Severity::Info),
            baselined: with_standing(Standing::Baselined),
            existing: with_standing(Standing::Existing),
            suppressed: with_standing(Standing::Suppressed),
            entry_points: entry_points.len(),
            shallow: with_verdict(Outcome::Shallow),
            unknown: with_verdict(Outcome::Unknown),
            pass: with_verdict(Outcome::Pass),
            not_applicable: with_verdict(Outcome::NotApplicable),
            exempt: with_verdict(Outcome::Exempt),
        }
    }
}
