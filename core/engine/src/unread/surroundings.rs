//! The code that the unread tests of one frontend's projects can see.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use testaudit_ir::link::Workspace;
use testaudit_ir::path;

use super::find;
use super::index::{Index, Indexer};
use crate::facts::UnreadFile;
use crate::host::{LanguageFamily, Snapshot};
use crate::projects::Projects;
use crate::projects::manifests::{self, Manifests};
use crate::request::Request;

pub(crate) struct Surroundings<'a> {
    pub(super) request: &'a Request<'a>,
    pub(super) snapshot: &'a dyn Snapshot,
    pub projects: &'a Projects<'a>,
    /// By project, the files of other languages that can call this one, as Kotlin can call Java.
    guests: BTreeMap<&'a str, Vec<&'a str>>,
    /// By project, the tests in its output folders.
    in_output: BTreeMap<&'a str, Vec<&'a UnreadFile>>,
    manifests: OnceLock<Manifests<'a>>,
    indexes: Mutex<FxHashMap<&'a str, Arc<Index<'a>>>>,
}

impl<'a> Surroundings<'a> {
    pub fn new(
        request: &'a Request<'a>,
        snapshot: &'a dyn Snapshot,
        projects: &'a Projects<'a>,
        hidden: &'a [UnreadFile],
    ) -> Surroundings<'a> {
        let name = projects.frontend.name();
        let can_call = |file: &str| matches!(request.recognizer.family(file), Some(LanguageFamily::Frontend(reached)) if reached == name);
        let (mut guests, mut in_output) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        if projects.files.values().any(|files| !files.is_empty()) {
            for file in snapshot.files().paths().iter().filter(|file| request.frontend_of(file).is_none()) {
                if can_call(file) {
                    guests.entry(projects.owner(file)).or_default().push(file.as_str());
                }
            }
            for found in hidden.iter().filter(|found| can_call(&found.file)) {
                in_output.entry(projects.owner(&found.file)).or_default().push(found);
            }
        }
        let (manifests, indexes) = Default::default();
        Surroundings { request, snapshot, projects, guests, in_output, manifests, indexes }
    }

    /// Whether a project may hold tests beside the files of its frontend.
    pub fn has_others(&self, project: &str) -> bool {
        self.guests.contains_key(project) || self.in_output.contains_key(project)
    }

    /// The unread tests of a project that are not among the files of its frontend.
    pub fn others(&self, project: &str) -> Vec<UnreadFile> {
        let guests = self.guests.get(project).map_or(&[][..], Vec::as_slice);
        let mut found: Vec<_> =
            guests.par_iter().filter_map(|file| find::apart(self.request, self.snapshot, file)).collect();
        found.extend(self.in_output.get(project).into_iter().flatten().map(|&found| found.clone()));
        found
    }

    /// The project, those that the `(file, text)` of its tests import, and all that any of them depends on.
    pub(crate) fn seen_from<'t>(
        &self,
        project: &'a str,
        tests: impl Iterator<Item = (&'t str, &'t str)>,
    ) -> BTreeSet<&'a str> {
        let mut seen = BTreeSet::new();
        let mut pending = vec![project];
        let own_tests = tests.filter(|(file, _)| self.projects.frontend.language(file).is_some());
        for (file, text) in own_tests.filter(|_| self.projects.files.len() > 1) {
            let imports = self.request.recognizer.imports(text);
            pending.extend(imports.into_iter().flat_map(|specifier| self.imported(project, file, specifier)));
        }
        while let Some(next) = pending.pop() {
            if seen.insert(next) && self.projects.files.len() > 1 {
                pending.extend(self.dependencies(next));
            }
        }
        seen
    }

    fn imported(&self, project: &'a str, file: &str, specifier: &str) -> Vec<&'a str> {
        let owner = |target: String| self.projects.owner(&format!("{target}/"));
        if specifier.starts_with("./") || specifier.starts_with("../") {
            return path::join(path::folder(file), specifier).map(owner).into_iter().collect();
        }
        let mut named: Vec<&str> = self.manifests().imported_as(specifier).collect();
        // Many projects of a monorepo may have a package `app`, and each means its own.
        if named.contains(&project) {
            return Vec::new();
        }
        let inside = path::join(project, &specifier.replace('.', "/")).map(owner);
        named.extend(inside.filter(|inside| path::is_within(project, inside)));
        named
    }

    fn dependencies(&self, project: &str) -> Vec<&'a str> {
        let Some(manifest) = self.manifests().by_folder.get(project) else { return Vec::new() };
        if manifest.may_read_any {
            return self.projects.files.keys().copied().collect();
        }
        self.manifests().listed_in(manifest).collect()
    }

    fn manifests(&self) -> &Manifests<'a> {
        self.manifests.get_or_init(|| {
            let workspace = Workspace::new(self.snapshot, self.projects.frontend);
            let read = |&folder| (folder, manifests::read(&workspace, folder, self.request.watchdog));
            Manifests::new(self.projects.files.keys().map(read).collect())
        })
    }

    pub(super) fn index(&self, project: &'a str, indexer: &Indexer<'_>) -> Arc<Index<'a>> {
        let known = || self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        let found = known().get(project).cloned();
        // It is built outside the lock, because a thread that waits for others may take on another project.
        found.unwrap_or_else(|| {
            let own = self.projects.files.get(project).into_iter().chain(self.guests.get(project));
            let files: Vec<&str> = own.flatten().copied().collect();
            let index = indexer.of_project(project, &files);
            Arc::clone(known().entry(project).or_insert(Arc::new(index)))
        })
    }
}
