//! Finds the files that hold unread tests.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use testaudit_analysis::facts::{TestFileFacts, TestStatus};
use testaudit_ir::link::Workspace;
use testaudit_ir::{Diagnostic, path};

use crate::facts::{Cause, EncodedFacts, UnreadFile, UnreadPart};
use crate::host::{Collection, RunnerSetting, Snapshot, UnreadFramework};
use crate::request::Request;

/// The unread tests among the `files` of one project, given the sorted facts of its test files.
pub(crate) fn in_project(
    request: &Request<'_>,
    snapshot: &dyn Snapshot,
    workspace: &Workspace<'_>,
    files: &[&str],
    tests: &[Arc<EncodedFacts>],
) -> Vec<UnreadFile> {
    let one = |file: &&str| match tests.binary_search_by(|encoded| encoded.file().cmp(file)) {
        Ok(position) => beside_read_tests(request, snapshot, &tests[position]),
        Err(_) => apart(request, snapshot, file),
    };
    let mut found: Vec<UnreadFile> = files.par_iter().filter_map(one).collect();
    let link = workspace.link();
    let is_test_code =
        |file: &str| request.watchdog.guard(file, || link.frontend().is_test_code(&link, file)) == Ok(true);
    for encoded in tests {
        let faults = encoded.about().diagnostics.iter().filter(|diagnostic| hides_code(diagnostic));
        let helpers = faults
            .map(|fault| fault.file.as_str())
            .filter(|file| *file != encoded.file() && files.binary_search(file).is_ok() && is_test_code(file));
        let rests_on = || Some(encoded.file().to_owned());
        found
            .extend(helpers.map(|file| UnreadFile { rests_on: rests_on(), ..UnreadFile::whole(file, Cause::Damaged) }));
    }
    found.sort_by(|left, right| left.file.cmp(&right.file));
    found.dedup_by(|left, right| left.file == right.file);
    found
}

fn hides_code(diagnostic: &Diagnostic) -> bool {
    matches!(diagnostic.code.as_str(), "unreadable" | "syntax-error")
}

/// What a test file holds beside the tests that its frontend found.
fn beside_read_tests(request: &Request<'_>, snapshot: &dyn Snapshot, encoded: &EncodedFacts) -> Option<UnreadFile> {
    let file = encoded.file();
    let is_damaged = encoded.about().diagnostics.iter().any(|found| found.file == file && hides_code(found));
    let collection = if encoded.index.has_tests { Collection::WithTests } else { Collection::WithoutTests };
    let rows = request.recognizer.frameworks(file, collection);
    let find = |text: &str, read: &[Range<usize>]| rows.iter().find(|row| (row.first_test)(text, read).is_some());
    if !is_damaged && (rows.is_empty() || find(&snapshot.peek(file)?, &[]).is_none()) {
        return None;
    }
    let facts: TestFileFacts = encoded.decode();
    let runs = facts.runs.iter().filter(|run| run.place.file == file);
    let runs = runs.filter(|run| !is_damaged || !matches!(run.status, TestStatus::Unresolved(_)));
    let mut read: Vec<_> = runs.map(|run| run.place.span.range()).collect();
    read.sort_by_key(|range| range.start);
    let cause = match is_damaged {
        true => Cause::Damaged,
        false => Cause::Framework(find(&snapshot.read(file).ok()?, &read)?.name),
    };
    facts.browser.is_none().then(|| UnreadFile { part: UnreadPart::Outside(read), ..UnreadFile::whole(file, cause) })
}

/// The tests in a file that no frontend takes for a test file.
pub(crate) fn apart(request: &Request<'_>, snapshot: &dyn Snapshot, file: &str) -> Option<UnreadFile> {
    let switched_on = |framework: UnreadFramework| match framework.setting {
        None => Some((framework, None)),
        Some(setting) => Some((framework, Some(switched_on_by(snapshot, file, setting)?))),
    };
    let frameworks = request.recognizer.frameworks(file, Collection::NotCollected);
    let rows: Vec<_> = frameworks.into_iter().filter_map(switched_on).collect();
    // A link to a file is that file again.
    if rows.is_empty() || !counts(request, file) || snapshot.link_target(file).is_some() {
        return None;
    }
    let text = snapshot.peek(file)?;
    rows.into_iter().find_map(|(framework, rests_on)| {
        let start = (framework.first_test)(&text, &[])?;
        let part = UnreadPart::From(if rests_on.is_some() { start } else { 0 });
        Some(UnreadFile { file: file.to_owned(), cause: Cause::Framework(framework.name), part, rests_on })
    })
}

fn counts(request: &Request<'_>, file: &str) -> bool {
    request.settings.audits_test_file(file) && !request.recognizer.is_sample(file)
}

/// The settings file around `file` that turns a kind of test on.
fn switched_on_by(snapshot: &dyn Snapshot, file: &str, setting: RunnerSetting) -> Option<String> {
    let paths = snapshot.files().paths();
    let named = |folder| {
        let start = path::child(folder, setting.file);
        let rest = paths[paths.partition_point(|path| *path < start)..].iter();
        rest.take_while(move |path| path.starts_with(&start)).filter(move |path| path::folder(path) == folder)
    };
    let is_on = |settings: &&String| snapshot.read(settings).is_ok_and(|text| text.contains(setting.key));
    path::ancestors(file).flat_map(named).find(is_on).cloned()
}

/// The tests that git tracks in folders which are taken for a build's output, and that a runner would load.
pub(crate) fn in_output(request: &Request<'_>, snapshot: &dyn Snapshot) -> Vec<UnreadFile> {
    let counted = || snapshot.passed_over().iter().map(String::as_str).filter(|file| counts(request, file));
    let mut found = Vec::new();
    for &frontend in request.frontends {
        let own: Vec<_> = counted().filter(|file| frontend.language(file).is_some()).collect();
        if !own.is_empty() {
            let workspace = Workspace::new(snapshot, frontend);
            let is_test = |file: &str| request.watchdog.guard(file, || frontend.is_test_file(&workspace.link(), file));
            found.extend(own.into_iter().filter(|file| is_test(file).unwrap_or(true)));
        }
    }
    let holds_tests = |file: &&str| {
        let frameworks = request.recognizer.frameworks(file, Collection::NotCollected);
        let mut rows = frameworks.iter().filter(|row| row.setting.is_none());
        rows.any(|row| snapshot.read_passed_over(file).is_ok_and(|text| (row.first_test)(&text, &[]).is_some()))
    };
    found.extend(counted().filter(holds_tests));
    found.sort();
    found.dedup();
    found.into_iter().map(|file| UnreadFile::whole(file, Cause::Output)).collect()
}

/// Those of [`in_output`], on either side of a change, that differ. No snapshot lists them as files.
pub(crate) fn changed_in_output(request: &Request<'_>, head: &dyn Snapshot, base: &dyn Snapshot) -> Vec<String> {
    let all = [head, base].into_iter().flat_map(|snapshot| in_output(request, snapshot)).map(|found| found.file);
    all.filter(|file| head.read_passed_over(file) != base.read_passed_over(file)).collect()
}
