use rustc_hash::FxHashSet;
use testaudit_analysis::comparison::Profile;
use testaudit_analysis::comparison::slots::{EXPECTED, Slot};
use testaudit_analysis::credentials;

use super::{RuleContext, Subject, groups, listed, place_of};
use crate::rule::{Audit, Rule, Severity};
use crate::verdicts::{Detail, Finding, ProposedCell, ProposedRow, ProposedTable};

pub(super) const RULE: Rule = Rule {
    id: "parameterization-candidate",
    audit: Audit::Redundancy,
    verdict: "consolidatable",
    default: Severity::Warning,
    summary: "Tests differ only in literal values, and could be the rows of one table.",
    doc: include_str!("parameterization_candidate.md"),
};

/// A wider table reads worse than the tests that it replaces.
const MOST_COLUMNS: usize = 8;
/// The lines that open and close a table.
const FRAME_LINES: u32 = 2;

/// The slots, by position, that hold the same value as each other in every row.
type Column = Vec<usize>;

/// The rows of one table differ only in their literals.
pub(super) fn key(profile: &Profile) -> Option<u64> {
    Some(profile.shape.as_ref()?.hash)
}

pub(super) fn check(ctx: &mut RuleContext<'_>, subjects: &[&Subject<'_>]) {
    for mut group in groups(subjects, |subject| Some(subject.steps_key(key(subject.profile)?))) {
        let mut seen = FxHashSet::default();
        group.retain(|subject| seen.insert(subject.whole));
        let columns = columns(&group);
        if (1..=MOST_COLUMNS).contains(&columns.len()) {
            report(ctx, &group, &columns);
        }
    }
}

fn slots<'a>(subject: &Subject<'a>) -> &'a [Slot] {
    subject.profile.shape.as_ref().map_or(&[], |shape| &shape.slots)
}

fn columns(group: &[&Subject<'_>]) -> Vec<Column> {
    let values = |position: usize| group.iter().map(move |subject| slots(subject).get(position).map(|slot| slot.value));
    let mut columns: Vec<Column> = Vec::new();
    for (position, first) in slots(group[0]).iter().enumerate() {
        if values(position).all(|value| value == Some(first.value)) {
            continue;
        }
        match columns.iter_mut().find(|column| values(column[0]).eq(values(position))) {
            Some(column) => column.push(position),
            None => columns.push(vec![position]),
        }
    }
    columns
}

fn report(ctx: &mut RuleContext<'_>, group: &[&Subject<'_>], columns: &[Column]) {
    let place = place_of(group, group[0]);
    let table = ProposedTable {
        columns: names(slots(group[0]), columns),
        rows: group.iter().map(|subject| row(subject, columns)).collect(),
        lines_saved: lines_saved(group, columns),
    };
    let saving =
        if table.lines_saved > 1 { format!(", saving about {} lines", table.lines_saved) } else { String::new() };
    ctx.findings.push(Finding {
        severity: if group.len() == 2 { Severity::Info } else { RULE.default },
        message: format!(
            "{} differ only in literal values",
            listed(group.iter().map(|subject| subject.seen_from(place)))
        ),
        remedy: format!(
            "Merge them into one table ({}) that keeps {} cases as named rows{saving}.",
            table.columns.join(", "),
            if group.len() == 2 { "both".to_owned() } else { format!("all {}", group.len()) }
        ),
        detail: Detail::Table(table),
        ..ctx.finding_of(
            &RULE,
            place,
            group,
            group.iter().map(|subject| subject.prints.outline).min().unwrap_or_default(),
        )
    });
}

/// Names that repeat are numbered.
fn names(slots: &[Slot], columns: &[Column]) -> Vec<String> {
    let is_identifier = |name: &&str| {
        name.starts_with(char::is_alphabetic) && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    };
    let name = |column: &Column| {
        let mut inputs =
            column.iter().map(|&position| &*slots[position].name).filter(|name| *name != EXPECTED).peekable();
        if inputs.peek().is_none() { EXPECTED } else { inputs.find(is_identifier).unwrap_or("value") }
    };
    let plain: Vec<_> = columns.iter().map(name).collect();
    let count = |names: &[&str], name: &str| names.iter().filter(|known| **known == name).count();
    let numbered = |(position, name): (usize, &&str)| match count(&plain, name) {
        1 => (*name).to_owned(),
        _ => format!("{name}{}", count(&plain[..=position], name)),
    };
    plain.iter().enumerate().map(numbered).collect()
}

fn row(subject: &Subject<'_>, columns: &[Column]) -> ProposedRow {
    let slots = slots(subject);
    // A column's slots hold one value, which is a credential if any of them is used as one.
    let text = |column: &Column| {
        let masked = column.iter().find(|&&position| credentials::masked_length(&slots[position].text).is_some());
        slots[*masked.unwrap_or(&column[0])].text.to_string()
    };
    let cell = |column: &Column| ProposedCell {
        text: text(column),
        spans: column.iter().map(|&position| slots[position].span).collect(),
    };
    ProposedRow { test: subject.test, cells: columns.iter().map(cell).collect() }
}

fn lines_saved(group: &[&Subject<'_>], columns: &[Column]) -> u32 {
    let lines = |subject: &Subject<'_>| subject.place.end_line - subject.place.line + 1;
    let breaks = |subject: &Subject<'_>| columns.iter().map(|column| slots(subject)[column[0]].breaks).sum::<u32>();
    let before: u32 = group.iter().map(|subject| lines(subject)).sum();
    let rows: u32 = group.iter().map(|subject| 1 + breaks(subject)).sum();
    before.saturating_sub(lines(group[0]).saturating_sub(breaks(group[0])) + rows + FRAME_LINES)
}
