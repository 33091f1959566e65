//! Everything that the rules may read.

use testaudit_analysis::facts::{RunFacts, SourceFileFacts, TestFileFacts};

pub(crate) struct Evidence<'a> {
    pub test_files: &'a [TestFileFacts],
    pub source_files: &'a [SourceFileFacts],
    /// For each of the verdicts' tests, its runs as (test file, run).
    pub runs: Vec<Vec<(usize, usize)>>,
    pub is_enabled: &'a (dyn Fn(&str) -> bool + Sync),
    pub is_changed: &'a (dyn Fn(&str) -> bool + Sync),
}

impl<'a> Evidence<'a> {
    /// For each test file, the test that each of its runs belongs to.
    pub fn tests_by_run(&self) -> Vec<Vec<usize>> {
        let mut tests: Vec<Vec<usize>> = self.test_files.iter().map(|facts| vec![0; facts.runs.len()]).collect();
        for (test, runs) in self.runs.iter().enumerate() {
            runs.iter().for_each(|&(file, run)| tests[file][run] = test);
        }
        tests
    }

    pub fn runs_of(&self, test: usize) -> impl Iterator<Item = &'a RunFacts> {
        self.runs[test].iter().map(|&(file, run)| &self.test_files[file].runs[run])
    }
}
