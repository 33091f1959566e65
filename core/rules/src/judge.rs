//! From facts to verdicts: gathers the runs of each test, then applies the audits.

use rustc_hash::FxHashMap;
use testaudit_analysis::decisions::Requests;
use testaudit_analysis::facts::{SourceFileFacts, TestFileFacts, TestStatus};
use testaudit_ir::Diagnostic;
use testaudit_ir::hash::{Digest, Hasher};

use crate::evidence::Evidence;
use crate::rule::Audit;
use crate::verdicts::{Finding, Test, TestFile, Verdicts};
use crate::{assertions, coverage, redundancy};

pub struct Options<'a> {
    pub only: Option<Audit>,
    /// Whether the rule with this id is on anywhere. Rules that are off need not run.
    pub is_enabled: &'a (dyn Fn(&str) -> bool + Sync),
    /// Whether a test is an integration test, given its file and its marker, if it has one.
    pub is_integration: &'a (dyn Fn(&str, Option<&str>) -> bool + Sync),
    /// Whether a file is part of the change under review: a finding points at its copy, and keeps another.
    pub is_changed: &'a (dyn Fn(&str) -> bool + Sync),
    pub coverage: coverage::Settings,
}

/// Judges whole projects. Both lists are sorted by path, and the result is sorted by place.
pub fn judge(test_files: &[TestFileFacts], source_files: &[SourceFileFacts], options: &Options<'_>) -> Verdicts {
    let evidence = Evidence {
        test_files,
        source_files,
        runs: gather_runs(test_files),
        is_enabled: options.is_enabled,
        is_changed: options.is_changed,
    };
    let mut verdicts = Verdicts {
        test_files: test_files.iter().map(test_file).collect(),
        tests: (0..evidence.runs.len()).map(|index| test(&evidence, options, index)).collect(),
        ..Verdicts::default()
    };
    identify(&mut verdicts.tests);
    if options.coverage.surveys {
        verdicts.survey = coverage::survey::of_code_and_tests(&evidence, &verdicts.tests);
    }
    if Audit::Coverage.is_wanted(options.only) {
        coverage::judge(&evidence, &options.coverage, &mut verdicts);
    }
    if Audit::Assertions.is_wanted(options.only) {
        assertions::judge(&evidence, &mut verdicts);
    }
    if Audit::Redundancy.is_wanted(options.only) {
        redundancy::judge(&evidence, &mut verdicts);
    }
    for finding in verdicts.findings.iter_mut().filter(|finding| finding.aliases.is_empty()) {
        finding.aliases = aliases_of_tests(finding, &evidence);
    }
    verdicts.findings.sort_by(Finding::order);
    verdicts.diagnostics = diagnostics(&evidence, &verdicts.tests);
    verdicts
}

/// A test's words hold the names of production code, so a part also goes by its test's title and by its shape.
fn aliases_of_tests(finding: &Finding, evidence: &Evidence<'_>) -> Vec<Vec<Digest>> {
    let of_part = |part: usize| {
        let test = if finding.parts.len() == finding.tests.len() { part } else { 0 };
        let run = finding.tests.get(test).and_then(|test| evidence.runs_of(*test).next());
        let alias = |name: Digest| Hasher::default().text(finding.rule.id).digest(name).finish();
        run.map(|run| [run.shape, Digest::of(run.title.as_bytes())].map(alias).to_vec()).unwrap_or_default()
    };
    (0..finding.parts.len()).map(of_part).collect()
}

fn gather_runs(test_files: &[TestFileFacts]) -> Vec<Vec<(usize, usize)>> {
    let place = |&(file, run): &(usize, usize)| &test_files[file].runs[run].place;
    let of_file = |(file, facts): (usize, &TestFileFacts)| (0..facts.runs.len()).map(move |run| (file, run));
    let mut runs: Vec<_> = test_files.iter().enumerate().flat_map(of_file).collect();
    runs.sort_by_key(place);
    runs.chunk_by(|a, b| place(a) == place(b)).map(<[_]>::to_vec).collect()
}

fn test_file(facts: &TestFileFacts) -> TestFile {
    TestFile {
        file: facts.about.file.clone(),
        language: facts.about.language.clone(),
        project: facts.about.project.clone(),
        not_applicable: facts.browser.clone(),
        cleared: true,
    }
}

fn test(evidence: &Evidence<'_>, options: &Options<'_>, index: usize) -> Test {
    let runs = &evidence.runs[index];
    let at_home = |&&(file, run): &&(usize, usize)| {
        let facts = &evidence.test_files[file];
        facts.runs[run].place.file == facts.about.file
    };
    let &(file, run) = runs.iter().find(at_home).unwrap_or(&runs[0]);
    let (about, run) = (&evidence.test_files[file].about, &evidence.test_files[file].runs[run]);
    let statuses = || evidence.runs_of(index).map(|run| &run.status);
    let status = (statuses().find(|status| matches!(status, TestStatus::Unresolved(_))))
        .or_else(|| statuses().find(|status| **status == TestStatus::Analyzed));
    let mut run_by: Vec<usize> = runs.iter().map(|&(file, _)| file).collect();
    run_by.dedup();
    let (marker, requests) = (run.integration.as_deref(), evidence.test_files[file].coverage.probes.requests);
    let runs_apart = (options.is_integration)(&about.file, marker);
    Test {
        id: String::new(),
        place: run.place.clone(),
        title: run.title.clone(),
        groups: run.groups.clone(),
        language: about.language.clone(),
        project: about.project.clone(),
        status: status.cloned().unwrap_or(TestStatus::Skipped),
        integration: runs_apart && (marker.is_some() || requests != Requests::InProcess),
        runs_apart,
        cannot_fail: false,
        entry_points: Vec::new(),
        run_by,
    }
}

/// Tests with the same file and titles are told apart by their order.
fn identify(tests: &mut [Test]) {
    let mut seen = FxHashMap::default();
    for test in tests {
        let mut hasher = Hasher::default();
        for part in [&test.place.file, &test.title].into_iter().chain(&test.groups) {
            hasher.text(part);
        }
        let repeats = seen.entry(hasher.finish()).or_insert(0);
        test.id = hasher.number(*repeats).finish().to_string()[..16].to_owned();
        *repeats += 1;
    }
}

fn diagnostics(evidence: &Evidence<'_>, tests: &[Test]) -> Vec<Diagnostic> {
    let files = (evidence.test_files.iter().map(|facts| &facts.about))
        .chain(evidence.source_files.iter().map(|facts| &facts.about));
    let mut diagnostics: Vec<_> = files.flat_map(|about| about.diagnostics.iter().cloned()).collect();
    for test in tests {
        if let TestStatus::Unresolved(reason) = &test.status {
            let message = format!("`{}` is not compared: {reason}", test.title);
            diagnostics.push(Diagnostic::incomplete(
                &test.place.file,
                Some(test.place.line),
                "unresolved-test",
                message,
            ));
        }
    }
    diagnostics.sort();
    diagnostics.dedup();
    diagnostics
}
