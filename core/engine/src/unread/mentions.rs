//! Follows the words of unread tests, through helpers and code in other languages, to production files.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_analysis::contracts::Mentions;
use testaudit_ir::link::{Link, Workspace};
use testaudit_ir::path;

use super::index::{Declared, Index, Indexer};
use super::surroundings::Surroundings;
use crate::facts::{Cause, UnreadFile, UnreadPart};
use crate::host::{Recognizer, Snapshot};
use crate::request::Request;

/// What each of the unread `files` of a project mentions. One doubt is enough, so a definition goes to the first
/// file that names it. That keeps the work linear in the size of the project.
pub(crate) fn of<'a>(
    surroundings: &Surroundings<'a>,
    workspace: &Workspace<'_>,
    project: &'a str,
    files: &[UnreadFile],
) -> Vec<Mentions> {
    let (request, snapshot) = (surroundings.request, surroundings.snapshot);
    let read = |found: &UnreadFile| match found.cause {
        Cause::Output => snapshot.read_passed_over(&found.file).ok(),
        Cause::Framework(_) | Cause::Damaged => snapshot.read(&found.file).ok(),
    };
    let texts: Vec<Option<Arc<str>>> = files.iter().map(read).collect();
    let known = files.iter().zip(&texts).filter_map(|(found, text)| Some((found.file.as_str(), text.as_deref()?)));
    let mut seen = surroundings.seen_from(project, known);
    let indexer = Indexer { request, snapshot, frontend: surroundings.projects.frontend, workspace };
    let mut indexes: Vec<_> = seen.iter().map(|project| surroundings.index(project, &indexer)).collect();
    let own = surroundings.projects.files.get(project).map_or(&[][..], Vec::as_slice);
    let folders = files.iter().map(|found| path::folder(&found.file)).collect();
    indexes.push(Arc::new(indexer.of_tests_in(project, own, &folders)));
    let link = workspace.link();
    let mut search = Search {
        request,
        link: &link,
        snapshot,
        indexes,
        unclaimed: FxHashMap::default(),
        roles: FxHashMap::default(),
        origins: files.iter().map(|found| found.file.as_str()).collect(),
    };
    seen.retain(|project| surroundings.projects.files.get(project).is_some_and(|files| !files.is_empty()));
    let one = |(found, text): (&UnreadFile, &Option<Arc<str>>)| match text {
        Some(text) => {
            let projects = seen.iter().map(|&project| project.to_owned()).collect();
            Mentions {
                projects,
                ..search.follow(&found.file, text, unread_code(&found.part, text, request.recognizer))
            }
        }
        None => search.everything(project, &surroundings.index(project, &indexer)),
    };
    files.iter().zip(&texts).map(one).collect()
}

fn unread_code(part: &UnreadPart, text: &str, recognizer: &dyn Recognizer) -> String {
    let piece = |start: usize, end: usize| text.get(start..end).unwrap_or_default();
    match part {
        UnreadPart::From(start) => piece(*start, text.len()).to_owned(),
        UnreadPart::Outside(read) => {
            let (mut code, mut end) = (String::new(), 0);
            for range in read {
                code.extend([piece(end, range.start), "\n"]);
                end = end.max(range.end);
            }
            recognizer.without_plain_imports(&(code + piece(end, text.len())))
        }
    }
}

/// What a file that declares a mentioned name is to the search.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Production,
    /// A helper, or code in a language that no frontend reads. The search goes on in it.
    Bridge,
    TestFile,
}

struct Search<'s, 'a, 'w> {
    request: &'s Request<'s>,
    link: &'s Link<'w>,
    snapshot: &'s dyn Snapshot,
    indexes: Vec<Arc<Index<'a>>>,
    /// For each name that was met, its declarations that no file has led to yet.
    unclaimed: FxHashMap<String, Vec<Declared<'a>>>,
    roles: FxHashMap<&'a str, Role>,
    origins: FxHashSet<&'s str>,
}

impl<'a> Search<'_, 'a, '_> {
    fn follow(&mut self, file: &str, text: &Arc<str>, code: String) -> Mentions {
        let (mut mentions, mut pending) = (Mentions::default(), vec![(file, Arc::clone(text), code)]);
        while let Some((file, text, code)) = pending.pop() {
            for name in self.request.recognizer.scan(&code, &mut mentions) {
                for declared in self.claim(name, file, &text) {
                    let is_production = self.role(declared.file) == Role::Production;
                    if is_production {
                        mentions.definitions.entry(declared.file.to_owned()).or_default().insert(name.to_owned());
                    }
                    pending.extend(self.goes_on_in(&declared, is_production));
                }
            }
        }
        mentions
    }

    /// The file, text and code that a declaration leads to. The calls of production code are followed elsewhere, and
    /// exactly; only the bases that a class names count here.
    fn goes_on_in(&self, declared: &Declared<'a>, is_production: bool) -> Option<(&'a str, Arc<str>, String)> {
        let Declared { file, shape, .. } = declared;
        let is_followed = if is_production { !shape.bases.is_empty() } else { !self.origins.contains(file) };
        let text = is_followed.then(|| self.snapshot.read(file).ok())??;
        let code = match &shape.extent {
            _ if is_production => shape.bases.clone(),
            Some(extent) => text.get(extent.clone())?.to_owned(),
            None => (*text).to_owned(),
        };
        Some((file, text, code))
    }

    /// For a file whose text is not known.
    fn everything(&mut self, project: &str, index: &Index<'a>) -> Mentions {
        let mut mentions = Mentions { is_unknown: true, projects: vec![project.to_owned()], ..Mentions::default() };
        for (name, all) in index {
            for declared in all.iter().filter(|declared| self.role(declared.file) == Role::Production) {
                mentions.definitions.entry(declared.file.to_owned()).or_default().insert(name.clone());
            }
        }
        mentions
    }

    /// Takes the declarations that `name` may mean in `file`, whose whole text is given.
    fn claim(&mut self, name: &str, file: &str, text: &str) -> Vec<Declared<'a>> {
        let all = || self.indexes.iter().filter_map(|index| index.get(name)).flatten().cloned().collect();
        let (name, declarations) = self.unclaimed.remove_entry(name).unwrap_or_else(|| (name.to_owned(), all()));
        let (claimed, left) = declarations.into_iter().partition(|declared| self.is_visible(declared, file, text));
        self.unclaimed.insert(name, left);
        claimed
    }

    fn is_visible(&mut self, declared: &Declared<'a>, file: &str, text: &str) -> bool {
        let folder = path::folder(declared.file);
        let is_neighbour = folder == path::folder(file);
        // The package at the top of a project goes by the project's name, not by its folder's.
        let is_named = || folder == declared.project || text.contains(path::file_name(folder));
        if declared.shape.is_packaged && !is_neighbour && !is_named() {
            return false;
        }
        // Every test file has its own `setUp`. Others use it only by its name, or from the same package.
        self.role(declared.file) != Role::TestFile
            || declared.shape.extent.is_none()
            || declared.shape.is_packaged && is_neighbour
    }

    fn role(&mut self, file: &'a str) -> Role {
        let (link, frontend, watchdog) = (self.link, self.link.frontend(), self.request.watchdog);
        let find = || match frontend.language(file) {
            None => Role::Bridge,
            Some(_) if frontend.is_test_file(link, file) => Role::TestFile,
            Some(_) if frontend.is_test_code(link, file) => Role::Bridge,
            Some(_) => Role::Production,
        };
        // As a production file it is linked, which reports the failure.
        *self.roles.entry(file).or_insert_with(|| watchdog.guard(file, find).unwrap_or(Role::Production))
    }
}
