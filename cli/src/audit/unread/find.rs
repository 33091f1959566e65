//! Finds the files that hold unread tests.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use testaudit_analysis::facts::{TestFileFacts, TestStatus};
use testaudit_ir::link::{Source, Workspace};
use testaudit_ir::{Diagnostic, path};
use testaudit_unread::{Framework, Home, Switch, is_sample};

use super::{Cause, Part, UnreadFile};
use crate::audit::held::Held;
use crate::session::Session;
use crate::snapshot::{self, Snapshot};
use crate::watchdog;

/// The unread tests among the `files` of one project, given the sorted facts of its test files.
pub(in crate::audit) fn in_project(
    session: &Session<'_>,
    snapshot: &Snapshot,
    workspace: &Workspace<'_>,
    files: &[&str],
    tests: &[Arc<Held>],
) -> Vec<UnreadFile> {
    let one = |file: &&str| match tests.binary_search_by(|held| held.file().cmp(file)) {
        Ok(position) => beside_read_tests(snapshot, &tests[position]),
        Err(_) => apart(session, snapshot, file),
    };
    let mut found: Vec<UnreadFile> = files.par_iter().filter_map(one).collect();
    let link = workspace.link();
    let is_test_code = |file: &str| watchdog::guard(file, || link.frontend().is_test_code(&link, file)) == Ok(true);
    for held in tests {
        let faults = held.about().diagnostics.iter().filter(|diagnostic| hides_code(diagnostic));
        let helpers = faults
            .map(|fault| fault.file.as_str())
            .filter(|file| *file != held.file() && files.binary_search(file).is_ok() && is_test_code(file));
        let rests_on = || Some(held.file().to_owned());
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
fn beside_read_tests(snapshot: &Snapshot, held: &Held) -> Option<UnreadFile> {
    let file = held.file();
    let is_damaged = held.about().diagnostics.iter().any(|found| found.file == file && hides_code(found));
    let at_home = |framework: &&Framework| match framework.home {
        Home::Collected | Home::Either => true,
        Home::Empty => !held.outline.has_tests,
        Home::Apart | Home::Source(_) => false,
    };
    let rows: Vec<_> = Framework::for_path(file).filter(at_home).collect();
    let find = |text: &str, read: &[Range<usize>]| rows.iter().find(|row| row.first_test(text, read).is_some());
    if !is_damaged && (rows.is_empty() || find(&peek(snapshot, file)?, &[]).is_none()) {
        return None;
    }
    let facts: TestFileFacts = held.decode();
    let runs = facts.runs.iter().filter(|run| run.place.file == file);
    let runs = runs.filter(|run| !is_damaged || !matches!(run.status, TestStatus::Unresolved(_)));
    let mut read: Vec<_> = runs.map(|run| run.place.span.range()).collect();
    read.sort_by_key(|range| range.start);
    let cause = match is_damaged {
        true => Cause::Damaged,
        false => Cause::Framework(find(&snapshot.read(file).ok()?, &read)?.name),
    };
    facts.browser.is_none().then(|| UnreadFile { part: Part::Outside(read), ..UnreadFile::whole(file, cause) })
}

/// The tests in a file that no frontend takes for a test file.
pub(super) fn apart(session: &Session<'_>, snapshot: &Snapshot, file: &str) -> Option<UnreadFile> {
    let switched = |framework: &'static Framework| match framework.home {
        Home::Collected | Home::Empty => None,
        Home::Apart | Home::Either => Some((framework, None)),
        Home::Source(switch) => Some((framework, Some(switched_on_by(snapshot, file, switch)?))),
    };
    let rows: Vec<_> = Framework::for_path(file).filter_map(switched).collect();
    // A link to a file is that file again.
    if rows.is_empty() || !counts(session, file) || snapshot.link_target(file).is_some() {
        return None;
    }
    let text = peek(snapshot, file)?;
    rows.into_iter().find_map(|(framework, rests_on)| {
        let start = framework.first_test(&text, &[])?;
        let part = Part::From(if rests_on.is_some() { start } else { 0 });
        Some(UnreadFile { file: file.to_owned(), cause: Cause::Framework(framework.name), part, rests_on })
    })
}

fn counts(session: &Session<'_>, file: &str) -> bool {
    session.settings.audits_test_file(file) && !is_sample(file)
}

/// The settings file around `file` that turns a kind of test on.
fn switched_on_by(snapshot: &Snapshot, file: &str, switch: Switch) -> Option<String> {
    let paths = snapshot.files().paths();
    let named = |folder| {
        let start = path::child(folder, switch.file);
        let rest = paths[paths.partition_point(|path| *path < start)..].iter();
        rest.take_while(move |path| path.starts_with(&start)).filter(move |path| path::folder(path) == folder)
    };
    let is_on = |settings: &&String| snapshot.read(settings).is_ok_and(|text| text.contains(switch.key));
    path::ancestors(file).flat_map(named).find(is_on).cloned()
}

/// The tests that git tracks in folders which are taken for a build's output, and that a runner would load.
pub(in crate::audit) fn in_output(session: &Session<'_>, snapshot: &Snapshot) -> Vec<UnreadFile> {
    let counted = || snapshot.passed_over().iter().map(String::as_str).filter(|file| counts(session, file));
    let mut found = Vec::new();
    for &frontend in session.frontends {
        let own: Vec<_> = counted().filter(|file| frontend.language(file).is_some()).collect();
        if !own.is_empty() {
            let workspace = Workspace::new(snapshot, frontend);
            let is_test = |file: &str| watchdog::guard(file, || frontend.is_test_file(&workspace.link(), file));
            found.extend(own.into_iter().filter(|file| is_test(file).unwrap_or(true)));
        }
    }
    let holds_tests = |file: &&str| {
        let mut rows = Framework::for_path(file).filter(|row| matches!(row.home, Home::Apart | Home::Either));
        rows.any(|row| snapshot.read_passed_over(file).is_ok_and(|text| row.first_test(&text, &[]).is_some()))
    };
    found.extend(counted().filter(holds_tests));
    found.sort();
    found.dedup();
    found.into_iter().map(|file| UnreadFile::whole(file, Cause::Output)).collect()
}

/// Those of [`in_output`], on either side of a change, that differ. No snapshot lists them as files.
pub(in crate::audit) fn changed_in_output(session: &Session<'_>, head: &Snapshot, base: &Snapshot) -> Vec<String> {
    let all = [head, base].into_iter().flat_map(|snapshot| in_output(session, snapshot)).map(|found| found.file);
    all.filter(|file| head.read_passed_over(file) != base.read_passed_over(file)).collect()
}

/// The text of a file, which the snapshot does not go on to keep. Most files are only searched, and in vain.
fn peek(snapshot: &Snapshot, file: &str) -> Option<String> {
    let bytes = snapshot.bytes(snapshot.files().id(file)?).ok()?;
    Some(snapshot::decode(&bytes).ok()?.into_owned())
}
