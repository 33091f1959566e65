//! GitLab's Code Quality report.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use testaudit_ir::hash::Hasher;

use super::model::{Finding, Report, Severity, Standing};
use super::{json, outline, wording};
use crate::text::plain;

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    // GitLab shows whatever the target branch's report lacks as new, and whatever this one lacks as fixed.
    // So an accepted finding is left out, and one that the merge base has too is kept.
    let is_listed = |finding: &&Finding| matches!(finding.standing, Standing::Open | Standing::Existing);
    let findings = report.findings.iter().filter(is_listed).map(entry);
    json::write_line(&findings.chain(diagnostics(report)).collect::<Vec<_>>(), out)
}

/// The format has no other place for them, so each is an entry.
fn diagnostics(report: &Report) -> impl Iterator<Item = Value> {
    let mut seen = FxHashMap::<_, usize>::default();
    outline::all_diagnostics(report).into_iter().map(move |(remark, qualifies_verdict)| {
        // Without the line and the message, so that an edit nearby does not make the entry new.
        let repeats = seen.entry((remark.code, remark.file)).and_modify(|count| *count += 1).or_default();
        let fingerprint = Hasher::default().text(remark.code).text(remark.file).number(*repeats).finish();
        json!({
            "description": plain(&remark.text),
            "check_name": remark.code,
            "fingerprint": fingerprint.to_string(),
            "severity": if qualifies_verdict { "minor" } else { "info" },
            "location": { "path": remark.file, "lines": { "begin": remark.line.unwrap_or(1) } },
        })
    })
}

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
