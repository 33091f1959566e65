use std::collections::BTreeMap;

use testaudit_analysis::comparison::rows::Repeat;
use testaudit_analysis::facts::TestStatus;

use super::{RuleContext, listed, location, quoted};
use crate::rule::{Audit, Rule, Severity};
use crate::verdicts::{Detail, Finding};

pub(super) const RULE: Rule = Rule {
    id: "duplicate-row",
    audit: Audit::Redundancy,
    verdict: "redundant",
    default: Severity::Error,
    summary: "A table holds the same row twice.",
    doc: include_str!("duplicate_row.md"),
};

pub(super) fn check(ctx: &mut RuleContext<'_>) {
    // The tests that run one table share its finding.
    let mut tables: BTreeMap<_, (Vec<&Repeat>, Vec<usize>)> = BTreeMap::new();
    for test in (0..ctx.tests.len()).filter(|&test| ctx.tests[test].status == TestStatus::Analyzed) {
        for repeat in ctx.evidence.runs_of(test).flat_map(|run| &run.comparison.repeated_rows) {
            let (repeats, tests) = tables.entry((&repeat.rows.repeat.file, repeat.list)).or_default();
            repeats.push(repeat);
            tests.push(test);
        }
    }
    for (mut repeats, mut tests) in tables.into_values() {
        repeats.sort_by_key(|repeat| (&repeat.rows.repeat, repeat.print, repeat.test_print));
        repeats.dedup_by_key(|repeat| (&repeat.rows.repeat, repeat.print));
        tests.dedup();
        report(ctx, &repeats, tests);
    }
}

fn report(ctx: &mut RuleContext<'_>, repeats: &[&Repeat], tests: Vec<usize>) {
    let (place, title) = (&repeats[0].rows.repeat, quoted(&ctx.tests[tests[0]].title));
    let pair = |repeat: &&Repeat| match (location(&repeat.rows.repeat, place), location(&repeat.rows.first, place)) {
        (row, first) if row == first => format!("{row} holds a row twice"),
        (row, first) => format!("{row} repeats {first}"),
    };
    let rows = if repeats.len() == 1 { "row" } else { "rows" };

    ctx.findings.push(Finding {
        message: format!("In the table of {title}, {}", listed(repeats.iter().map(pair))),
        remedy: format!("Delete the repeated {rows}, or change the values if another case was meant."),
        parts: repeats.iter().map(|repeat| repeat.print).collect(),
        detail: Detail::Rows(repeats.iter().map(|repeat| repeat.rows.clone()).collect()),
        ..ctx.finding(&RULE, place, tests, repeats[0].test_print)
    });
}
