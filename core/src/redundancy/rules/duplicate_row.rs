use std::collections::BTreeMap;

use super::{Court, listed, location, quoted};
use crate::redundancy::rows::Repeat;
use crate::rules::{Audit, Rule, Severity};
use crate::verdicts::{Detail, Finding, Place, TestStatus};

pub(super) const RULE: Rule = Rule {
    id: "duplicate-row",
    audit: Audit::Redundancy,
    verdict: "redundant",
    default: Severity::Error,
    summary: "A table holds the same row twice.",
    doc: include_str!("duplicate_row.md"),
};

pub(super) fn check(court: &mut Court<'_>) {
    // The tests that run one table share its finding.
    let mut tables: BTreeMap<Vec<&Place>, (Vec<&Repeat>, Vec<usize>)> = BTreeMap::new();
    for test in (0..court.tests.len()).filter(|&test| court.tests[test].status == TestStatus::Analyzed) {
        let mut repeats: Vec<_> = court.evidence.runs_of(test).flat_map(|run| &run.comparison.repeated_rows).collect();
        repeats.sort_by_key(|repeat| &repeat.rows.repeat);
        repeats.dedup_by_key(|repeat| &repeat.rows.repeat);
        if !repeats.is_empty() {
            let places = repeats.iter().map(|repeat| &repeat.rows.repeat).collect();
            tables.entry(places).or_insert((repeats, Vec::new())).1.push(test);
        }
    }
    for (repeats, tests) in tables.into_values() {
        report(court, &repeats, tests);
    }
}

fn report(court: &mut Court<'_>, repeats: &[&Repeat], tests: Vec<usize>) {
    let (place, title) = (&repeats[0].rows.repeat, quoted(&court.tests[tests[0]].title));
    let pair = |repeat: &&Repeat| match (location(&repeat.rows.repeat, place), location(&repeat.rows.first, place)) {
        (row, first) if row == first => format!("{row} holds a row twice"),
        (row, first) => format!("{row} repeats {first}"),
    };
    let rows = if repeats.len() == 1 { "row" } else { "rows" };
    let print = court.evidence.runs_of(tests[0]).map(|run| run.comparison.prints.outline).next().unwrap_or_default();
    court.findings.push(Finding {
        message: format!("In the table of {title}, {}", listed(repeats.iter().map(pair))),
        remedy: format!("Delete the repeated {rows}, or change the values if another case was meant."),
        parts: repeats.iter().map(|repeat| repeat.print).collect(),
        detail: Detail::Rows(repeats.iter().map(|repeat| repeat.rows.clone()).collect()),
        ..court.finding(&RULE, place, tests, print)
    });
}
