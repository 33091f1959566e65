//! Cuts verdicts down to some of their parts, keeping every position in them valid.

use testaudit_rules::verdicts::Verdicts;

use super::positions::{Moves, renumber, tests_of_entry_point, tests_of_finding};

/// One flag for each item of the verdicts' lists.
pub(crate) struct Kept {
    pub test_files: Vec<bool>,
    pub entry_points: Vec<bool>,
    pub findings: Vec<bool>,
}

/// Keeps what is flagged, and the tests and test files that it refers to.
pub(crate) fn retain(verdicts: &mut Verdicts, mut kept: Kept) {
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
    let moves = Moves {
        test_files: &|file| test_files[file],
        tests: &|test| tests[test],
        entry_points: &|entry| entry_points[entry],
    };
    renumber(verdicts, &moves);
}

/// Gives the new position of each old item.
fn keep<T>(items: &mut Vec<T>, flags: &[bool]) -> Vec<Option<usize>> {
    let (mut each, mut next) = (flags.iter(), 0..);
    items.retain(|_| each.next() == Some(&true));
    flags.iter().map(|&flag| if flag { next.next() } else { None }).collect()
}
