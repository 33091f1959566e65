//! Cuts verdicts down to some of their parts, keeping every position in them valid.

use testaudit_core::verdicts::{Detail, EntryPoint, Finding, Verdicts};

/// One flag for each item of the verdicts' lists.
pub(super) struct Kept {
    pub test_files: Vec<bool>,
    pub entry_points: Vec<bool>,
    pub findings: Vec<bool>,
}

/// Keeps what is flagged, and the tests and test files that it refers to.
pub(super) fn retain(verdicts: &mut Verdicts, mut kept: Kept) {
    let is_run = |run_by: &[usize]| run_by.iter().any(|&file| kept.test_files[file]);
    let mut tests: Vec<bool> = verdicts.tests.iter().map(|test| is_run(&test.run_by)).collect();
    keep(&mut verdicts.findings, &kept.findings);
    for finding in &mut verdicts.findings {
        finding.entry_point.inspect(|&entry| kept.entry_points[entry] = true);
        tests_of_finding(finding, &mut |test| tests[*test] = true);
    }
    let entry_points = keep(&mut verdicts.entry_points, &kept.entry_points);
    for entry in &mut verdicts.entry_points {
        tests_of_entry_point(entry, &mut |test| tests[*test] = true);
    }
    let tests = keep(&mut verdicts.tests, &tests);
    verdicts.tests.iter().flat_map(|test| &test.run_by).for_each(|&file| kept.test_files[file] = true);
    let test_files = keep(&mut verdicts.test_files, &kept.test_files);

    let mut move_test = |test: &mut usize| *test = tests[*test].unwrap_or_default();
    for test in &mut verdicts.tests {
        renumber(&mut test.run_by, &test_files);
        renumber(&mut test.entry_points, &entry_points);
    }
    for entry in &mut verdicts.entry_points {
        tests_of_entry_point(entry, &mut move_test);
        renumber(&mut entry.basis.test_files, &test_files);
    }
    for finding in &mut verdicts.findings {
        tests_of_finding(finding, &mut move_test);
        finding.entry_point = finding.entry_point.and_then(|entry| entry_points[entry]);
        renumber(&mut finding.basis.test_files, &test_files);
    }
}

/// Gives the new position of each old item.
fn keep<T>(items: &mut Vec<T>, flags: &[bool]) -> Vec<Option<usize>> {
    let (mut each, mut next) = (flags.iter(), 0..);
    items.retain(|_| each.next() == Some(&true));
    flags.iter().map(|&flag| if flag { next.next() } else { None }).collect()
}

fn renumber(positions: &mut Vec<usize>, moved: &[Option<usize>]) {
    *positions = positions.iter().filter_map(|&position| moved[position]).collect();
}

fn tests_of_finding(finding: &mut Finding, visit: &mut dyn FnMut(&mut usize)) {
    finding.tests.iter_mut().for_each(&mut *visit);
    match &mut finding.detail {
        Detail::Duplicates { keep, repair } => repair.iter_mut().chain([keep]).for_each(visit),
        Detail::Table(table) => table.rows.iter_mut().for_each(|row| visit(&mut row.test)),
        Detail::None | Detail::Rows(_) => {}
    }
}

fn tests_of_entry_point(entry: &mut EntryPoint, visit: &mut dyn FnMut(&mut usize)) {
    let values = entry.parameters.iter_mut().flat_map(|parameter| &mut parameter.values);
    let assertions = entry.assertions.iter_mut().map(|assertion| &mut assertion.test);
    entry.tests.iter_mut().chain(values.flat_map(|value| &mut value.tests)).chain(assertions).for_each(visit);
}
