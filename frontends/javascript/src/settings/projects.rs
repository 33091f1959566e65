//! The entries of `projects` that name folders and settings files, by path or by glob.
//!
//! A monorepo's root may list hundreds. So a project is read only for the files that it may load.

use std::sync::Arc;

use testaudit_ir::link::Link;
use testaudit_ir::path;

use super::configuration::Settings;
use super::patterns::{self, Pattern};
use super::{Runner, jest, located, settings_extensions, vitest};

const WILDCARDS: [char; 5] = ['*', '?', '{', '[', '('];

#[derive(Default)]
pub(super) struct ProjectList {
    included: Vec<Pattern>,
    excluded: Vec<Pattern>,
    /// The folders in which an entry may name a file.
    file_folders: Vec<Pattern>,
    /// The folders that entries name in full and that are no packages. Their settings may reach files anywhere.
    loose_folders: Vec<String>,
}

impl ProjectList {
    /// Entries whose folder is absent are left out, as when a package inherits the list of the root.
    pub fn new(link: &Link<'_>, root: &str, entries: impl Iterator<Item = String>) -> ProjectList {
        let mut list = ProjectList::default();
        for entry in entries {
            match entry.strip_prefix('!') {
                Some(excluded) => list.excluded.extend(patterns::glob_and_below(root, excluded)),
                None => drop(list.add(link, root, entry.trim_end_matches('/'))),
            }
        }
        list
    }

    fn add(&mut self, link: &Link<'_>, root: &str, entry: &str) -> Option<()> {
        let wildcard = entry.find(WILDCARDS);
        let fixed = located(root, wildcard.map_or(entry, |at| path::folder(&entry[..at])))?;
        let is_file = wildcard.is_none() && link.exists(&fixed);
        if !is_file && !link.folder_exists(&fixed) {
            return None;
        }
        self.included.push(patterns::glob(root, entry)?);
        if is_file || wildcard.is_some() && path::file_name(entry).contains('.') {
            self.file_folders.extend(patterns::glob(root, path::folder(entry)));
        }
        let folder = if is_file { path::folder(&fixed) } else { &fixed };
        let is_package = folder != root && link.exists(&path::child(folder, "package.json"));
        if !is_package && !path::folder(entry).contains(WILDCARDS) {
            self.loose_folders.push(folder.to_owned());
        }
        Some(())
    }

    pub fn is_empty(&self) -> bool {
        self.included.is_empty()
    }

    /// The projects that may load `file`.
    pub fn around(&self, link: &Link<'_>, runner: Runner, file: &str) -> Vec<Arc<Settings>> {
        let mut folders: Vec<&str> =
            self.loose_folders.iter().map(String::as_str).chain(path::ancestors(file)).collect();
        folders.sort_unstable_by(|one, other| other.cmp(one));
        folders.dedup();
        let mut projects = Vec::new();
        for folder in folders {
            projects.extend(self.names(folder).then(|| project(link, runner, folder, None)));
            if self.file_folders.iter().any(|pattern| pattern.matches(folder)) {
                let is_settings = |file: &&str| settings_extensions().any(|it| it == path::extension(file));
                let files = link.files_within(folder).into_iter().filter(is_settings).filter(|file| self.names(file));
                projects.extend(files.map(|file| project(link, runner, folder, Some(file))));
            }
        }
        projects
    }

    fn names(&self, path: &str) -> bool {
        let any_of = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(path));
        any_of(&self.included) && !any_of(&self.excluded)
    }
}

/// The project in `folder`. Without a `file`, it has the folder's own settings or else the defaults.
fn project(link: &Link<'_>, runner: Runner, folder: &str, file: Option<&str>) -> Arc<Settings> {
    let path = file.unwrap_or(folder);
    match runner {
        Runner::Vitest => link.shared(format!("Vitest project {path}"), |link| vitest::project(link, folder, file)),
        _ => link.shared(format!("Jest project {path}"), |link| jest::project(link, folder, file)),
    }
}
