//! An entry point: its contract, every value that it is given, and every assertion on it.

use anyhow::Result;
use testaudit_rules::verdicts::{Bound, EntryPoint, Parameter};

use super::page::{Page, location};
use crate::failure::failure;

const SUGGESTIONS: usize = 5;

/// Explains every entry point of that name; one with no class or parameter types fits any.
pub(super) fn write(page: &mut Page<'_>, name: &str) -> Result<()> {
    let all = &page.verdicts.entry_points;
    let matching =
        |fits: &dyn Fn(&str) -> bool| all.iter().filter(|entry_point| fits(&entry_point.name)).collect::<Vec<_>>();
    let mut found = matching(&|known| known == name);
    if found.is_empty() {
        found = matching(&|known| {
            known.split('(').next().is_some_and(|plain| plain == name || plain.ends_with(&format!(".{name}")))
        });
    }
    if found.is_empty() {
        let alike = matching(&|known| known.to_lowercase().contains(&name.to_lowercase()));
        let names: Vec<_> =
            alike.iter().take(SUGGESTIONS).map(|entry_point| format!("`{}`", entry_point.name)).collect();
        let rules: Vec<_> = testaudit_rules::all().map(|rule| rule.id).collect();
        let help = match names.is_empty() {
            true => {
                format!("give FILE:LINE of a test, an entry point as a report names it, or one of {}", rules.join(", "))
            }
            false => format!("did you mean {}?", names.join(", ")),
        };
        return Err(failure(format!("`{name}` is no rule, and no entry point that a test acts on"), help));
    }
    found.into_iter().for_each(|entry_point| write_one(page, entry_point));
    Ok(())
}

fn write_one(page: &mut Page<'_>, entry_point: &EntryPoint) {
    page.heading(format!("{} ({}): {}", entry_point.name, location(&entry_point.place), entry_point.verdict.label()));
    page.line(1, &entry_point.signature);
    page.heading("Axes");
    for (name, axis) in [("EP", &entry_point.ep), ("BVA", &entry_point.bva), ("NEG", &entry_point.neg)] {
        page.line(1, format!("{name:<3} {:<7} {}", axis.result.label(), axis.evidence));
    }
    entry_point.parameters.iter().for_each(|parameter| write_parameter(page, parameter));
    if !entry_point.errors.is_empty() {
        page.heading("Declared errors");
    }
    for error in &entry_point.errors {
        page.line(1, format!("{}, at {}", error.text, location(&error.place)));
        page.line(3, page.source_line(&error.place));
    }
    page.heading("Assertions");
    if entry_point.assertions.is_empty() {
        page.line(1, "none");
    }
    for assertion in &entry_point.assertions {
        let class = if assertion.negative { "negative" } else { "positive" };
        page.line(1, format!("{class}, line {} of {}", assertion.line, page.name(assertion.test)));
    }
    if !entry_point.to_add.is_empty() {
        page.heading("Cases to add");
    }
    entry_point.to_add.iter().for_each(|case| page.line(1, case));
}

fn write_parameter(page: &mut Page<'_>, parameter: &Parameter) {
    page.heading(format!("Parameter `{}`: {}", parameter.name, parameter.result.label()));
    if parameter.contract.is_empty() {
        page.line(1, "no declared contract");
    }
    for (contract, place) in &parameter.contract {
        page.line(1, format!("contract: {contract}, at {}", location(place)));
        page.line(3, page.source_line(place));
    }
    parameter.bounds.iter().for_each(|bound| page.line(1, describe_bound(bound)));
    for value in &parameter.values {
        page.line(
            1,
            format!("value {} ({}{})", value.text, value.cluster, if value.invalid { ", invalid" } else { "" }),
        );
        value.tests.iter().for_each(|&test| page.line(3, page.name(test)));
    }
}

fn describe_bound(bound: &Bound) -> String {
    let (side, measure) =
        (if bound.is_maximum { "maximum" } else { "minimum" }, if bound.on_length { " length" } else { "" });
    format!("{side}{measure} {}: {}", bound.limit, if bound.met { "tested" } else { "not tested" })
}
