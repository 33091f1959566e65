//! One finding a line, with all that an agent needs to act on it.

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;

use super::model::{Diagnostic, EntryPoint, Finding, Report, SCHEMA_VERSION, Test};
use super::outline::{self, Role, roles};
use super::{Sources, json, wording};
use crate::output;
use crate::text::{count, head, plain};

/// Enough to compare copies, or to imitate the tests that an entry point has.
const MOST_EXCERPTS: usize = 5;
/// Of the diagnostics on stderr.
const MOST_TOLD: usize = 50;

/// One line of `--format jsonl`: a finding of the JSON report, with what its ids refer to.
#[derive(Serialize, JsonSchema)]
pub(super) struct FindingLine<'a> {
    /// The same as the JSON report's.
    schema_version: u32,
    #[serde(flatten)]
    finding: &'a Finding,
    /// What the rule looks for, in one sentence.
    rule_summary: &'static str,
    /// The code at the finding's location, cut short after 60 lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    /// The tests that `tests` names.
    test_details: Vec<TestDetail<'a>>,
    /// The entry point that `entry_point` names.
    #[serde(skip_serializing_if = "Option::is_none")]
    entry_point_details: Option<&'a EntryPoint>,
    /// The same as the JSON report's.
    complete: bool,
    /// Those of the whole run, on the first line only.
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnostics: Option<&'a [Diagnostic]>,
}

#[derive(Serialize, JsonSchema)]
struct TestDetail<'a> {
    #[serde(flatten)]
    test: &'a Test,
    action: Role,
    /// The code of the first five tests, cut short after 60 lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
}

pub(super) fn write(report: &Report, sources: &Sources, out: &mut impl Write) -> io::Result<()> {
    for (number, finding) in report.findings.iter().enumerate() {
        let tests = roles(report, finding).into_iter().enumerate().map(|(position, (action, test))| {
            let source = (position < MOST_EXCERPTS).then(|| sources.excerpt(report, &test.location)).flatten();
            TestDetail { test, action, source }
        });
        let line = FindingLine {
            schema_version: SCHEMA_VERSION,
            finding,
            rule_summary: finding.definition.summary,
            source: sources.excerpt(report, &finding.location),
            test_details: tests.collect(),
            entry_point_details: report.entry_point_of(finding),
            complete: report.complete,
            diagnostics: Some(&report.diagnostics[..]).filter(|all| number == 0 && !all.is_empty()),
        };
        json::write_line(&line, out)?;
    }
    Ok(())
}

/// Every line is a finding, and there may be none, so the reader also gets the diagnostics on stderr.
pub(super) fn tell_diagnostics(report: &Report) {
    let diagnostics = outline::all_diagnostics(report);
    let (shown, omitted) = head(&diagnostics, MOST_TOLD);
    let lines = shown.iter().map(|(remark, _)| format!("[{}] {}", remark.code, remark.sentence()));
    let lines = lines.chain((omitted > 0).then(|| format!("and {} that --format json shows", count(omitted, "other"))));
    let verdict = (!report.read_everything()).then(|| wording::verdict(report));
    output::to_stderr(|out| lines.chain(verdict).try_for_each(|line| writeln!(out, "testaudit: {}", plain(&line))));
}
