//! What the reports for people show, and in what order.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::model::{EntryPoint, Finding, Outcome, Report, Severity, Test, TestStatus};

pub(super) struct Outline<'a> {
    /// Open findings that are about no entry point, worst first.
    pub findings: Vec<&'a Finding>,
    /// Every entry point, worst first.
    pub entries: Vec<Entry<'a>>,
    /// Findings that are baselined, existing or suppressed.
    pub settled: Vec<&'a Finding>,
    /// What leaves the run incomplete.
    pub unread: Vec<Remark<'a>>,
    /// Diagnostics that do not.
    pub notes: Vec<Remark<'a>>,
    pub not_audited: Vec<Remark<'a>>,
    pub uncleared: Vec<Remark<'a>>,
}

pub(super) struct Entry<'a> {
    pub point: &'a EntryPoint,
    /// Its open findings, worst first.
    pub findings: Vec<&'a Finding>,
    has_settled: bool,
}

impl Entry<'_> {
    pub(super) fn severity(&self) -> Option<Severity> {
        self.findings.first().map(|finding| finding.severity)
    }

    /// Its gaps are all known already, so a gate's reader has nothing to do about it.
    pub(super) fn is_settled(&self) -> bool {
        self.has_settled && self.findings.is_empty()
    }
}

/// A sentence about a file or a line.
#[derive(Serialize)]
pub(super) struct Remark<'a> {
    pub file: &'a str,
    pub line: Option<u32>,
    pub text: String,
}

impl Remark<'_> {
    pub(super) fn place(&self) -> String {
        self.line.map_or_else(|| self.file.to_owned(), |line| format!("{}:{line}", self.file))
    }
}

impl<'a> Outline<'a> {
    pub(super) fn of(report: &'a Report) -> Outline<'a> {
        let (open, settled): (Vec<_>, Vec<_>) = report.findings.iter().partition(|finding| finding.is_open());
        let files = report.test_files.iter();
        let about_file = |file: &'a String, text: String| Remark { file, line: None, text };
        Outline {
            findings: open.into_iter().filter(|finding| finding.entry_point.is_none()).collect(),
            entries: entries(report),
            settled,
            unread: unread(report),
            notes: diagnostics(report, false).collect(),
            not_audited: (files.clone())
                .filter_map(|file| Some(about_file(&file.file, file.not_applicable.clone()?)))
                .collect(),
            uncleared: (files.filter(|file| file.is_uncleared()))
                .map(|file| about_file(&file.file, String::new()))
                .collect(),
        }
    }

    /// The lists that close a report, under their headings.
    pub(super) fn remarks(&self) -> impl Iterator<Item = (&'static str, &[Remark<'a>])> {
        let lists = [
            ("Could not be read", self.unread.as_slice()),
            ("Notes", &self.notes),
            ("Not applicable", &self.not_audited),
            ("Test files not cleared, as they act on a SHALLOW entry point", &self.uncleared),
        ];
        lists.into_iter().filter(|(_, remarks)| !remarks.is_empty())
    }
}

fn entries(report: &Report) -> Vec<Entry<'_>> {
    let mut entries: Vec<_> =
        report.entry_points.iter().map(|point| Entry { point, findings: Vec::new(), has_settled: false }).collect();
    for finding in &report.findings {
        let Some(id) = &finding.entry_point else { continue };
        let entry = &mut entries[id.position];
        if !finding.is_open() {
            entry.has_settled = true;
        } else if !entry.findings.iter().any(|listed| look_alike(listed, finding)) {
            entry.findings.push(finding);
        }
    }
    entries.sort_by_key(|entry| {
        let gates = entry.findings.iter().any(|finding| finding.gates);
        // A mere note on an entry point that passes must not lift it above one that is SHALLOW.
        let urgency = entry.severity().unwrap_or(Severity::Info);
        let covered_axes = entry.point.axes().iter().filter(|axis| axis.result != Outcome::Shallow).count();
        (!gates, urgency, entry.is_settled(), entry.point.verdict, covered_axes, &entry.point.location)
    });
    entries
}

/// A gap is listed without its message, so two bounds of one guard would be the same line twice.
fn look_alike(left: &Finding, right: &Finding) -> bool {
    let line = |finding: &Finding| (finding.severity, finding.rule, finding.location.to_string());
    left.verdict == "shallow" && line(left) == line(right)
}

fn diagnostics(report: &Report, incomplete: bool) -> impl Iterator<Item = Remark<'_>> {
    let chosen = report.diagnostics.iter().filter(move |diagnostic| diagnostic.incomplete == incomplete);
    chosen.map(|diagnostic| Remark { file: &diagnostic.file, line: diagnostic.line, text: diagnostic.message.clone() })
}

/// Diagnostics, then the unresolved tests that no diagnostic points at.
pub(super) fn unread(report: &Report) -> Vec<Remark<'_>> {
    let mut remarks: Vec<_> = diagnostics(report, true).collect();
    let named: FxHashSet<_> = remarks.iter().map(|remark| (remark.file, remark.line)).collect();
    for test in report.tests.iter().filter(|test| test.status == TestStatus::Unresolved) {
        let (file, line) = (test.location.file.as_str(), Some(test.location.line));
        if !named.contains(&(file, line)) {
            let reason = test.reason.as_deref().unwrap_or_default();
            remarks.push(Remark { file, line, text: format!("\"{}\" is not compared: {reason}", test.name) });
        }
    }
    remarks
}

/// What to do with one test of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Role {
    /// Its title promises something that its body lacks.
    Repair,
    Keep,
    /// It is a proven copy of the test to keep.
    Delete,
    /// It becomes a row of the proposed table.
    Merge,
    /// Read it: the finding's remedy says what to look for.
    See,
}

impl Role {
    pub(super) fn label(self) -> &'static str {
        match self {
            Role::Repair => "repair",
            Role::Keep => "keep",
            Role::Delete => "delete",
            Role::Merge => "merge",
            Role::See => "see",
        }
    }
}

/// A finding's tests with their roles. Only a proven copy is ever marked for deletion.
pub(super) fn roles<'a>(report: &'a Report, finding: &Finding) -> Vec<(Role, &'a Test)> {
    let role = |id| match &finding.keep {
        _ if finding.repair.contains(id) => Role::Repair,
        Some(keep) if keep == id => Role::Keep,
        Some(_) if finding.verdict == "redundant" => Role::Delete,
        _ if finding.table.is_some() => Role::Merge,
        _ => Role::See,
    };
    let mut roles: Vec<_> = finding.tests.iter().map(|id| (role(id), report.test(id))).collect();
    roles.sort_by_key(|(role, _)| *role);
    roles
}
