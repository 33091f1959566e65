//! The positions by which the parts of verdicts refer to each other.

use testaudit_rules::verdicts::{Detail, EntryPoint, Finding, Verdicts};

/// The new position of each item of a list, if it stays.
pub(super) struct Moves<'a> {
    pub test_files: &'a dyn Fn(usize) -> Option<usize>,
    pub tests: &'a dyn Fn(usize) -> Option<usize>,
    pub entry_points: &'a dyn Fn(usize) -> Option<usize>,
}

/// Every test that a finding or an entry point names must stay.
pub(super) fn renumber(verdicts: &mut Verdicts, moves: &Moves<'_>) {
    let mut move_test = |test: &mut usize| *test = (moves.tests)(*test).unwrap_or_default();
    for test in &mut verdicts.tests {
        move_all(&mut test.run_by, moves.test_files);
        move_all(&mut test.entry_points, moves.entry_points);
    }
    for entry in &mut verdicts.entry_points {
        tests_of_entry_point(entry, &mut move_test);
    }
    for finding in &mut verdicts.findings {
        tests_of_finding(finding, &mut move_test);
        finding.entry_point = finding.entry_point.and_then(moves.entry_points);
    }
}

fn move_all(positions: &mut Vec<usize>, moved: &dyn Fn(usize) -> Option<usize>) {
    positions.retain_mut(|position| moved(*position).inspect(|new| *position = *new).is_some());
}

pub(super) fn tests_of_finding(finding: &mut Finding, visit: &mut dyn FnMut(&mut usize)) {
    finding.tests.iter_mut().for_each(&mut *visit);
    match &mut finding.detail {
        Detail::Duplicates { keep, repair, unsure } => repair.iter_mut().chain(unsure).chain([keep]).for_each(visit),
        Detail::Table(table) => table.rows.iter_mut().for_each(|row| visit(&mut row.test)),
        Detail::None | Detail::Rows(_) | Detail::Gaps(_) | Detail::Hollow(_) => {}
    }
}

pub(super) fn tests_of_entry_point(entry: &mut EntryPoint, visit: &mut dyn FnMut(&mut usize)) {
    let values = entry.parameters.iter_mut().flat_map(|parameter| &mut parameter.values);
    let assertions = entry.assertions.iter_mut().map(|assertion| &mut assertion.test);
    entry.tests.iter_mut().chain(values.flat_map(|value| &mut value.tests)).chain(assertions).for_each(visit);
}
