//! Which projects may read which, judged from manifests, settings and plain text, without parsing any source.
//!
//! It errs towards reach: a needless edge costs time, and a missing one would lose evidence.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::{Frontend, Lookup, Manifest, Workspace};
use testaudit_ir::path;

use crate::host::{Snapshot, Watchdog};
use crate::projects::Projects;
use crate::projects::manifests::{self, Manifests};
use crate::request::Request;

/// The formats in which any tool may keep settings.
const SETTINGS_EXTENSIONS: &[&str] = &["json", "jsonc", "toml", "cfg", "ini", "xml", "yaml", "yml"];

/// The files that one thread scans with one record of the settings that they lead to.
const FILES_PER_BATCH: usize = 128;

pub(super) struct Reach<'a> {
    /// For each project, those that read it directly.
    readers: FxHashMap<&'a str, Vec<&'a str>>,
    /// The projects that may read any other.
    unsure: Vec<&'a str>,
}

/// Whether a file may hold settings for the projects around and below it.
pub(super) fn may_be_settings(frontend: &dyn Frontend, file: &str) -> bool {
    let name = path::file_name(file);
    let is_listed =
        [SETTINGS_EXTENSIONS, frontend.settings_extensions()].iter().any(|list| list.contains(&path::extension(name)));
    name.starts_with('.') || is_listed && !path::stem(name).ends_with("-lock")
}

impl<'a> Reach<'a> {
    pub fn new(projects: &Projects<'a>, request: &Request<'_>) -> Reach<'a> {
        let Request { snapshot, watchdog, .. } = *request;
        let workspace = Workspace::new(snapshot, projects.frontend);
        let read =
            projects.files.par_iter().map(|(&folder, _)| (folder, manifests::read(&workspace, folder, watchdog)));
        let manifests = Manifests::new(read.collect());
        let scan = Scan { projects, snapshot, watchdog, workspace: &workspace, manifests: &manifests };
        let edges: FxHashSet<(&str, &str)> =
            manifests.by_folder.par_iter().flat_map_iter(|(folder, manifest)| scan.edges(folder, manifest)).collect();
        let mut readers = FxHashMap::<&str, Vec<&str>>::default();
        edges.into_iter().for_each(|(reader, read)| readers.entry(read).or_default().push(reader));
        let unsure =
            manifests.by_folder.iter().filter(|(_, manifest)| manifest.may_read_any).map(|(folder, _)| *folder);
        Reach { readers, unsure: unsure.collect() }
    }

    /// `projects`, and all that may read them through any number of others.
    pub fn readers_of(&self, projects: impl IntoIterator<Item = &'a str>) -> FxHashSet<&'a str> {
        let mut found: FxHashSet<&str> = projects.into_iter().chain(self.unsure.iter().copied()).collect();
        let mut pending: Vec<&str> = found.iter().copied().collect();
        while let Some(project) = pending.pop() {
            pending.extend(self.readers.get(project).into_iter().flatten().filter(|reader| found.insert(reader)));
        }
        found
    }
}

struct Scan<'s, 'a> {
    projects: &'s Projects<'a>,
    snapshot: &'s dyn Snapshot,
    watchdog: &'s dyn Watchdog,
    workspace: &'s Workspace<'s>,
    manifests: &'s Manifests<'a>,
}

impl<'a> Scan<'_, 'a> {
    /// As (reader, read).
    fn edges(&self, project: &'a str, manifest: &Manifest) -> Vec<(&'a str, &'a str)> {
        let batches = self.projects.files[project].par_chunks(FILES_PER_BATCH);
        let mut read: FxHashSet<&str> = batches.flat_map_iter(|files| self.read_by(project, files)).collect();
        read.extend(self.manifests.listed_in(manifest));
        let mut edges: Vec<_> = read.into_iter().map(|read| (project, read)).collect();
        for target in self.paths_in_settings(project) {
            let owner = self.projects.owner(&format!("{target}/"));
            if path::is_within(owner, project) {
                continue;
            }
            edges.push((project, owner));
            // An alias or search path serves every project below the settings. A list of members does not.
            if target != owner && !may_be_settings(self.projects.frontend, &target) {
                let below = self.projects.files.keys().filter(|folder| path::is_within(project, folder));
                edges.extend(below.map(|&folder| (folder, owner)));
            }
        }
        edges
    }

    /// The projects that some files of `project` name, or that its settings lead them to.
    fn read_by(&self, project: &str, files: &[&str]) -> FxHashSet<&'a str> {
        let (link, frontend, mut read) = (self.workspace.link(), self.projects.frontend, FxHashSet::default());
        for file in files {
            let text = self.text(file);
            read.extend(self.imported_by(file, &text));
            match self.watchdog.guard(project, || frontend.paths_through_settings(&link, file, &text)) {
                Ok(paths) => read.extend(paths.iter().map(|target| self.projects.owner(&format!("{target}/")))),
                Err(_) => return self.projects.files.keys().copied().collect(),
            }
        }
        // A change to a manifest, or to the settings around a project, brings the project in without an edge.
        let settings = link.lookups().into_iter().filter_map(|lookup| match lookup {
            Lookup::Content(file) => Some(file),
            Lookup::Exists(file) => Some(file).filter(|file| may_be_settings(frontend, file)),
            _ => None,
        });
        let settings = settings.filter(|file| !frontend.manifests().contains(&path::file_name(file)));
        read.extend(settings.map(|file| self.projects.owner(&file)).filter(|owner| !path::is_within(owner, project)));
        read
    }

    fn imported_by(&self, file: &str, text: &str) -> FxHashSet<&'a str> {
        let linked = self.snapshot.link_target(file).map(|target| self.projects.owner(target));
        let mut read: FxHashSet<&str> = linked.into_iter().collect();
        let mut end = 0;
        for (at, _) in text.match_indices("./") {
            if at >= end {
                let start = at - usize::from(text[..at].ends_with('.'));
                let relative = word(&text[start..]);
                end = start + relative.len();
                let Some(target) = path::join(path::folder(file), relative) else { continue };
                read.insert(self.projects.owner(&format!("{target}/")));
                if text[end..].starts_with('*') && relative.starts_with("..") {
                    read.extend(self.projects.files.keys().filter(|folder| folder.starts_with(&target)));
                }
            }
        }
        for (at, keyword) in
            self.projects.frontend.import_words().iter().flat_map(|keyword| text.match_indices(keyword))
        {
            let name = word(text[at + keyword.len()..].trim_start_matches([' ', '(', '"', '\'']));
            read.extend(self.manifests.imported_as(name));
        }
        read
    }

    fn paths_in_settings(&self, project: &str) -> Vec<String> {
        let files = self
            .snapshot
            .files()
            .within(project)
            .into_iter()
            .filter(|file| may_be_settings(self.projects.frontend, file));
        let paths_in = |text: String| -> Vec<String> {
            let words = text.split(|character| !is_in_path(character)).filter(|word| word.contains('/'));
            words.filter_map(|word| path::join(project, word)).collect()
        };
        files.flat_map(|file| paths_in(self.text(file))).collect()
    }

    fn text(&self, file: &str) -> String {
        self.snapshot.peek(file).unwrap_or_default()
    }
}

fn is_in_path(character: char) -> bool {
    character.is_alphanumeric() || "./-_@+~".contains(character)
}

/// The path or name that `text` starts with. No real one is long, and the bound keeps the scan linear.
fn word(text: &str) -> &str {
    let end = text.char_indices().find(|&(at, character)| at > 512 || !is_in_path(character));
    &text[..end.map_or(text.len(), |(at, _)| at)]
}
