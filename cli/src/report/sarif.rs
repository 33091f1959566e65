//! SARIF 2.1.0, within the limits of GitHub's code scanning.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::{Value, json};
use testaudit_rules::{self as rules, Rule};

use super::model::{Finding, Location, Report, Severity, TOOL_VERSION};
use super::outline::{self, roles};
use super::{Sources, json, wording};
use crate::text::{count, head, plain, shorten};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// GitHub rejects an upload with more.
const MOST_RESULTS: usize = 25_000;
const MOST_RELATED: usize = 20;
const MOST_NOTIFICATIONS: usize = 1000;

pub(super) fn write(report: &Report, sources: &Sources, out: &mut impl Write) -> io::Result<()> {
    // GitHub ignores `suppressions`, and would raise an alert for a finding that is not open.
    let open: Vec<_> = report.findings.iter().filter(|finding| finding.is_open()).collect();
    let (findings, omitted) = head(&open, MOST_RESULTS);
    let rules = rules::all().chain(findings.iter().map(|finding| finding.definition));
    let rules: BTreeMap<_, _> = rules.map(|rule| (rule.id, rule)).collect();
    let results: Vec<_> = findings.iter().map(|finding| result(report, finding, sources)).collect();
    let mut run = json!({
        "tool": { "driver": {
            "name": "testaudit",
            "semanticVersion": TOOL_VERSION,
            "rules": rules.into_values().map(rule).collect::<Vec<_>>(),
        } },
        "automationDetails": { "id": category(report) },
        "columnKind": "utf16CodeUnits",
        "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notifications(report, omitted) }],
    });
    // Moved in, because `json!` would copy them.
    run["results"] = results.into();
    let mut log = json!({ "$schema": SCHEMA, "version": "2.1.0" });
    log["runs"] = vec![run].into();
    json::write_line(&log, out)
}

/// An upload closes the alerts of its category that it lacks, so each shard has a category of its own.
fn category(report: &Report) -> String {
    let only = report.run.only.map(wording::audit_name);
    let parts = ["testaudit"].into_iter().chain(only).chain(report.selection.paths.iter().map(String::as_str));
    parts.map(|part| format!("{part}/")).collect()
}

fn rule(rule: &Rule) -> Value {
    let level = match rule.default {
        rules::Severity::Error => "error",
        rules::Severity::Warning => "warning",
        rules::Severity::Info | rules::Severity::Off => "note",
    };
    json!({
        "id": rule.id,
        "shortDescription": { "text": rule.summary },
        "fullDescription": { "text": rule.summary },
        "help": { "text": rule.doc, "markdown": rule.doc },
        "defaultConfiguration": { "level": level, "enabled": rule.default != rules::Severity::Off },
        "properties": { "tags": ["testing", wording::audit_name(rule.audit)] },
    })
}

fn result(report: &Report, finding: &Finding, sources: &Sources) -> Value {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    };
    let mut message = literal(&wording::paragraph(finding));
    let mut related_locations = Vec::new();
    for (id, (lead, title, location)) in (1..).zip(related(report, finding)) {
        let title = literal(&shorten(title, 100));
        message += &format!("\n{lead}: [{title}]({id})");
        let physical = physical(location, sources);
        related_locations.push(json!({ "id": id, "physicalLocation": physical, "message": { "text": title } }));
    }
    json!({
        "ruleId": finding.rule,
        "level": level,
        "message": { "text": message },
        "locations": [{ "physicalLocation": physical(&finding.location, sources) }],
        "relatedLocations": related_locations,
        "partialFingerprints": { "testaudit/v1": finding.id },
    })
}

/// The other places to look at: what each is, its title, and where.
fn related<'a>(
    report: &'a Report,
    finding: &'a Finding,
) -> impl Iterator<Item = (&'static str, &'a str, &'a Location)> {
    let entry = report.entry_point_of(finding).map(|entry| ("entry point", entry.name.as_str(), &entry.location));
    let rows = finding.repeated_rows.iter().map(|row| ("repeats", "this row", &row.first));
    let tests =
        roles(report, finding).into_iter().map(|(role, test)| (role.label(), test.name.as_str(), &test.location));
    entry.into_iter().chain(rows).chain(tests).take(MOST_RELATED)
}

/// One line only: a pull request shows an alert only if all its lines are in the diff.
fn physical(location: &Location, sources: &Sources) -> Value {
    let line = location.line.max(1);
    let mut region = json!({ "startLine": line, "endLine": line });
    if let Some(columns) = sources.columns(location) {
        region["startColumn"] = columns.start.into();
        region["endColumn"] = columns.end.into();
    }
    json!({ "artifactLocation": artifact(&location.file), "region": region })
}

fn artifact(path: &str) -> Value {
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    let encode = |byte: u8| if is_safe(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") };
    json!({ "uri": path.bytes().map(encode).collect::<String>(), "uriBaseId": "%SRCROOT%" })
}

fn notifications(report: &Report, omitted_results: usize) -> Vec<Value> {
    let warning = |text: &str| json!({ "level": "warning", "message": { "text": literal(text) } });
    let diagnostics = outline::all_diagnostics(report);
    let (shown, omitted) = head(&diagnostics, MOST_NOTIFICATIONS);
    let about_a_file = shown.iter().map(|(remark, qualifies_verdict)| {
        json!({
            "descriptor": { "id": remark.code },
            "level": if *qualifies_verdict { "warning" } else { "note" },
            "message": { "text": literal(&remark.sentence()) },
            "locations": [{ "physicalLocation": { "artifactLocation": artifact(remark.file) } }],
        })
    });
    let tails = [(omitted, "more diagnostic"), (omitted_results, "more finding")].into_iter();
    let tails = tails.filter(|(amount, _)| *amount > 0);
    about_a_file.chain(tails.map(|(amount, noun)| warning(&format!("Not listed: {}.", count(amount, noun))))).collect()
}

/// In a SARIF message, braces hold placeholders and brackets hold links.
fn literal(text: &str) -> String {
    let mut escaped = String::new();
    for character in plain(text).chars() {
        match character {
            '{' | '}' => escaped.push(character),
            '[' | ']' | '\\' => escaped.push('\\'),
            _ => {}
        }
        escaped.push(character);
    }
    escaped
}
