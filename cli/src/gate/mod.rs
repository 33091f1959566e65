//! Which findings are new, and whether the run passes.

pub(crate) mod baseline;
mod unseen;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use testaudit_ir::hash::Digest;
use testaudit_rules::verdicts::{Finding, Standing, Verdicts};

use crate::arguments::GateOptions;
use crate::report::Gate;

/// A finding that was seen before.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Record {
    /// Where it was. It is still recognised after it moves.
    file: String,
    rule: String,
    /// The `fingerprint` of the reports.
    fingerprint: String,
    /// One for each copy, row or gap. A finding with a further part is new.
    parts: Vec<String>,
}

impl Record {
    pub fn of(finding: &Finding) -> Record {
        let short = |part: &Digest| part.to_string()[..12].to_owned();
        let mut parts: Vec<String> = finding.parts.iter().map(short).collect();
        if parts.is_empty() {
            parts.push(short(&finding.fingerprint));
        }
        parts.sort_unstable();
        let (file, rule) = (finding.place.file.clone(), finding.rule.id.to_owned());
        Record { file, rule, fingerprint: finding.fingerprint.to_string(), parts }
    }
}

/// Gives `standing` to each open finding whose every part is recorded. A recorded part serves once: first in
/// its own file, and then, if that file `is_audited` and no longer needs it, wherever the finding has moved.
pub(crate) fn mark(
    findings: &mut [Finding],
    records: &[Record],
    standing: &Standing,
    is_audited: impl Fn(&str) -> bool,
) {
    if records.is_empty() {
        return;
    }
    let current: Vec<Record> = findings.iter().map(Record::of).collect();
    let mut in_place: FxHashMap<[&str; 3], usize> = FxHashMap::default();
    for record in records {
        for part in &record.parts {
            *in_place.entry([&record.fingerprint, part, &record.file]).or_default() += 1;
        }
    }
    let mut lacking: Vec<Vec<&str>> =
        current.iter().map(|record| record.parts.iter().map(String::as_str).collect()).collect();
    for (record, parts) in current.iter().zip(&mut lacking) {
        parts.retain(|part| !take(in_place.get_mut(&[record.fingerprint.as_str(), part, &record.file])));
    }
    let mut moved: FxHashMap<[&str; 2], usize> = FxHashMap::default();
    for ([fingerprint, part, _], count) in in_place.into_iter().filter(|(key, count)| *count > 0 && is_audited(key[2]))
    {
        *moved.entry([fingerprint, part]).or_default() += count;
    }
    for ((finding, record), parts) in findings.iter_mut().zip(&current).zip(&mut lacking) {
        if finding.standing == Standing::Open {
            parts.retain(|part| !take(moved.get_mut(&[record.fingerprint.as_str(), part])));
            if parts.is_empty() {
                finding.standing = standing.clone();
            }
        }
    }
}

fn take(count: Option<&mut usize>) -> bool {
    count.filter(|count| **count > 0).map(|count| *count -= 1).is_some()
}

pub(crate) fn outcome(verdicts: &Verdicts, options: &GateOptions) -> Gate {
    let mut open = verdicts.findings.iter().filter(|finding| finding.standing == Standing::Open);
    if options.fail_on.severity().is_some_and(|least| open.any(|finding| finding.severity >= least)) {
        Gate::Failed
    } else if options.fail_on_incomplete && verdicts.diagnostics.iter().any(|diagnostic| diagnostic.incomplete) {
        Gate::Incomplete
    } else {
        Gate::Passed
    }
}
