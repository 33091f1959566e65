//! The diagnostics that count unread tests by folder.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use testaudit_ir::{Diagnostic, path};
use testaudit_rules::verdicts::Verdicts;

use super::find;
use crate::facts::{Cause, FACTS_SUFFIX, Facts, UnreadFile};
use crate::host::{LanguageFamily, Snapshot};
use crate::projects::Projects;
use crate::request::Request;

/// Past this many folders for one framework, the deepest are counted under their parents.
const MAX_FOLDERS: usize = 10;
const MAX_NAMES: usize = 3;

/// The audit whose unread tests are named.
pub(crate) struct Notes<'a> {
    pub request: &'a Request<'a>,
    pub projects: &'a [Projects<'a>],
    /// The sorted paths that differ from the merge base.
    pub changed: Option<&'a [String]>,
}

impl Notes<'_> {
    /// Names the unread tests that the selection touches, or that cast doubt on what is left of the `verdicts`.
    /// `earlier` are the facts of the merge base.
    pub fn diagnostics(&self, facts: &Facts, earlier: Option<&Facts>, verdicts: &Verdicts) -> Vec<Diagnostic> {
        let (request, snapshot, changed) = (self.request, self.request.snapshot, self.changed);
        let chosen = Some(request.paths).filter(|paths| !paths.is_empty());
        let selections: Vec<_> = changed.into_iter().chain(chosen).filter_map(|paths| Near::new(self, paths)).collect();
        let bases = verdicts.entry_points.iter().flat_map(|entry| &entry.basis.source_files);
        let doubting: FxHashSet<&str> =
            bases.filter_map(|&source| facts.sources[source].file().strip_suffix(FACTS_SUFFIX)).collect();
        let is_wanted = |file: &str| doubting.contains(file) || selections.iter().all(|near| near.holds(self, file));
        let now = all(request, snapshot, facts, &is_wanted);
        let mut diagnostics = by_folder(&now, |files| {
            let incomplete = files.iter().any(|found| request.frontend_of(&found.file).is_some());
            ("tests that are not read", incomplete)
        });
        if let Some((base, (earlier, changed))) = request.base.as_ref().zip(earlier.zip(changed)) {
            let is_gone = |file: &str| {
                let stays = now.binary_search_by(|found| found.file.as_str().cmp(file)).is_ok();
                changed.binary_search_by(|other| other.as_str().cmp(file)).is_ok() && !stays && is_wanted(file)
            };
            let gone = all(request, base.snapshot, earlier, &is_gone);
            diagnostics.extend(by_folder(&gone, |_| ("this change removes tests that were not read", false)));
        }
        diagnostics
    }
}

/// Sorted by path.
fn all(
    request: &Request<'_>,
    snapshot: &dyn Snapshot,
    facts: &Facts,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Vec<UnreadFile> {
    let is_foreign = |file: &&String| request.frontend_of(file).is_none() && request.recognizer.family(file).is_some();
    let foreign: Vec<_> = snapshot.files().paths().iter().filter(|file| is_foreign(file) && is_wanted(file)).collect();
    let mut all: Vec<_> = foreign.par_iter().filter_map(|file| find::apart(request, snapshot, file)).collect();
    let others = facts.unread.iter().cloned().chain(find::in_output(request, snapshot));
    all.extend(others.filter(|found| found.cause != Cause::Damaged && is_wanted(&found.file)));
    all.sort_by(|left, right| left.file.cmp(&right.file));
    all
}

/// What lies near some selected files: the tests that might have been the ones to check them.
struct Near<'a> {
    paths: FxHashSet<&'a str>,
    homes: FxHashSet<(LanguageFamily, &'a str)>,
}

impl<'a> Near<'a> {
    /// `None` if the settings are among the paths, because everything rests on those.
    fn new(notes: &Notes<'a>, paths: &'a [String]) -> Option<Near<'a>> {
        let (settings, files) = (notes.request.settings, notes.request.snapshot.files());
        if settings.file.as_ref().is_some_and(|file| paths.contains(file)) {
            return None;
        }
        let selected = paths.iter().flat_map(|path| files.below(path).iter().chain([path]));
        let homes = selected.filter_map(|file| home(notes, file)).collect();
        Some(Near { paths: paths.iter().map(String::as_str).collect(), homes })
    }

    fn holds(&self, notes: &Notes<'a>, file: &str) -> bool {
        path::ancestors(file).chain([file]).any(|path| self.paths.contains(path))
            || home(notes, file).is_some_and(|home| self.homes.contains(&home))
    }
}

/// The family of languages that a file is in, and its project. The projects of a foreign language are not known.
fn home<'a>(notes: &Notes<'a>, file: &str) -> Option<(LanguageFamily, &'a str)> {
    let family = notes.request.recognizer.family(file)?;
    let is_reached =
        |projects: &&Projects<'_>| matches!(family, LanguageFamily::Frontend(name) if name == projects.frontend.name());
    Some((family, notes.projects.iter().find(is_reached).map_or("", |projects| projects.owner(file))))
}

/// `describe` says what became of the files of one folder, and whether that leaves the run incomplete.
fn by_folder(files: &[UnreadFile], describe: impl Fn(&[&UnreadFile]) -> (&'static str, bool)) -> Vec<Diagnostic> {
    let mut folders = BTreeMap::<&str, Vec<&UnreadFile>>::new();
    for cause in files.iter().map(|found| found.cause).collect::<BTreeSet<_>>() {
        for group in groups(files.iter().filter(|found| found.cause == cause).collect()) {
            let holds_all = |folder: &&str| group.iter().all(|found| path::is_within(folder, &found.file));
            folders
                .entry(path::ancestors(&group[0].file).find(holds_all).unwrap_or_default())
                .or_default()
                .extend(group);
        }
    }
    let diagnostic = |(folder, files): (&str, Vec<&UnreadFile>)| {
        let (fate, incomplete) = describe(&files);
        let kinds: Vec<_> =
            files.chunk_by(|one, next| one.cause == next.cause).map(|same| count(folder, same)).collect();
        let is_hidden = files.iter().any(|found| found.cause == Cause::Output) && incomplete;
        let way_out = if is_hidden { "; to audit the folder, take it back with `!` in `exclude`" } else { "" };
        let message = format!("{fate}: {}{way_out}", kinds.join("; "));
        let file = if folder.is_empty() { "." } else { folder };
        Diagnostic { incomplete, ..Diagnostic::incomplete(file, None, Diagnostic::UNREAD_TESTS, message) }
    };
    folders.into_iter().map(diagnostic).collect()
}

/// Sorts the files of one framework into trees.
fn groups(files: Vec<&UnreadFile>) -> Vec<Vec<&UnreadFile>> {
    let mut depth = files.iter().map(|found| found.file.matches('/').count()).max().unwrap_or_default();
    loop {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        files.iter().for_each(|&found| groups.entry(top_of_tree(&found.file, depth)).or_default().push(found));
        if groups.len() <= MAX_FOLDERS {
            return groups.into_values().collect();
        }
        depth -= 1;
    }
}

/// The folders down to the first that is named for tests, or else for sources, and no more than `depth` of them.
fn top_of_tree(file: &str, depth: usize) -> Vec<&str> {
    let mut folders: Vec<&str> = path::folder(file).split('/').take(depth).collect();
    let is_for_tests =
        |name: &&str| matches!(name.to_lowercase().trim_matches('_'), "test" | "tests" | "spec" | "features");
    let top = folders.iter().position(is_for_tests).or_else(|| folders.iter().position(|name| *name == "src"));
    folders.truncate(top.map_or(depth, |position| position + 1));
    folders
}

/// Such as "2 Kotlin files (A.kt, B.kt)".
fn count(folder: &str, files: &[&UnreadFile]) -> String {
    let noun = if files.len() == 1 { "file" } else { "files" };
    let kind = match files[0].cause {
        Cause::Framework(name) => format!("{name} {noun}"),
        Cause::Output | Cause::Damaged => format!("{noun} in a folder that looks built"),
    };
    let names: Vec<_> = files.iter().take(MAX_NAMES).filter_map(|found| path::below(folder, &found.file)).collect();
    format!("{} {kind} ({}{})", files.len(), names.join(", "), if files.len() > MAX_NAMES { ", …" } else { "" })
}
