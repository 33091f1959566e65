//! The decisions on a line of production code: which tests reach each with what, or why that is not known.

use anyhow::Result;
use testaudit_ir::Place;
use testaudit_rules::verdicts::{Decision, DecisionState};

use super::page::{Page, location};
use crate::failure::failure;

/// Says whether the file has any decision.
pub(super) fn write(page: &mut Page<'_>, file: &str, line: u32) -> Result<bool> {
    let in_file = || page.verdicts.decisions.iter().filter(|decision| decision.place.file == file);
    let Some(nearest) = in_file().map(|decision| decision.place.line).min_by_key(|own| own.abs_diff(line)) else {
        return Ok(false);
    };
    let holds_line = |place: &Place| (place.line..=place.end_line).contains(&line);
    let found: Vec<_> =
        in_file().filter(|it| holds_line(&it.place) || it.guard.as_ref().is_some_and(holds_line)).collect();
    if found.is_empty() {
        let help = format!("the nearest rejection, threshold or branch on an input is on line {nearest}");
        return Err(failure(format!("no decision at {file}:{line}"), help));
    }
    found.into_iter().for_each(|decision| write_one(page, decision));
    Ok(true)
}

fn write_one(page: &mut Page<'_>, decision: &Decision) {
    let state = match decision.state {
        DecisionState::Tested => "tested",
        DecisionState::Unknown => "unknown",
        DecisionState::Untested => "untested",
    };
    let Decision { place, kind, function, reason, visits, .. } = decision;
    page.heading(format!("The {} in `{function}` ({}): {state}", kind.label(), location(place)));
    page.line(1, page.source_line(place));
    if !reason.is_empty() {
        page.line(1, reason);
    }
    for (place, what) in visits {
        let test = page.verdicts.tests.iter().position(|test| test.place == *place);
        page.line(1, format!("{} {what}", test.map_or_else(|| location(place), |test| page.name(test))));
    }
}
