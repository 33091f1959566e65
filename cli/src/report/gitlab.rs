//! GitLab's Code Quality report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::model::{Finding, Report, Severity};
use super::{json, wording};
use crate::text::plain;

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    json::write_line(&report.findings.iter().map(entry).collect::<Vec<_>>(), out)
}

/// A finding that no longer gates is still listed, or GitLab would show it as fixed.
fn entry(finding: &Finding) -> Value {
    let severity = match finding.severity {
        Severity::Error if finding.is_open() => "major",
        Severity::Warning if finding.is_open() => "minor",
        _ => "info",
    };
    let mut description = wording::paragraph(finding);
    if !finding.is_open() {
        description += &format!(" ({})", wording::standing(finding));
    }
    json!({
        "description": plain(&description),
        "check_name": finding.rule,
        // GitLab collapses equal fingerprints into one entry, so this is the unique id.
        "fingerprint": finding.id,
        "severity": severity,
        "location": { "path": finding.location.file, "lines": { "begin": finding.location.line } },
    })
}
