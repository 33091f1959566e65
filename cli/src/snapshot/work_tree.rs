//! The files on disk that git would not ignore.

use std::fs::{self, DirEntry};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use testaudit_core::path;

use super::walk::{Closed, Entries, Entry, Tree};
use super::{Content, decode, vendored};
use crate::git::{Index, Repository};
use crate::limits;

const IGNORE_FILE: &str = ".gitignore";

pub(super) struct WorkTree<'a> {
    pub root: &'a Path,
    /// `None` outside a repository.
    pub index: Option<&'a Index>,
}

#[derive(Clone)]
pub(super) struct Folder {
    on_disk: PathBuf,
    /// Outermost first.
    ignore_rules: Vec<Arc<Gitignore>>,
    /// It is entered only for the tracked files in it.
    ignored: bool,
    /// Its whole path is UTF-8.
    nameable: bool,
}

impl WorkTree<'_> {
    pub fn top(&self, repository: Option<&Repository>) -> Folder {
        let mut ignore_rules = Vec::new();
        if let Some(repository) = repository {
            let top = repository.top_level();
            ignore_rules.extend(repository.exclude_files().iter().filter_map(|file| rules(top, file)));
            let around: Vec<&Path> = self.root.ancestors().skip(1).take_while(|above| above.starts_with(top)).collect();
            ignore_rules.extend(around.iter().rev().filter_map(|above| rules(above, &above.join(IGNORE_FILE))));
        }
        Folder { on_disk: self.root.to_owned(), ignore_rules, ignored: false, nameable: true }
    }

    fn entry(&self, path: &str, folder: &Folder, found: &DirEntry) -> Option<(String, Entry<Folder>)> {
        let (name, on_disk, kind) = (found.file_name(), found.path(), found.file_type().ok()?);
        let nameable = folder.nameable && name.to_str().is_some();
        let name = name.to_string_lossy().into_owned();
        let mut verdicts = folder.ignore_rules.iter().rev().map(|rules| rules.matched(&on_disk, kind.is_dir()));
        let ignored = folder.ignored || verdicts.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore());
        // An export has no index to say that a manifest is tracked, and without it the project falls apart.
        let is_tracked = || match self.index {
            Some(index) => index.tracks(&path::child(path, &name)),
            None => kind.is_file() && (vendored::is_project(&[&name]) || name == "tsconfig.json"),
        };
        if name == ".git" || ignored && !is_tracked() {
            return None;
        }
        let entry = if kind.is_dir() {
            Entry::Folder(Folder { on_disk, ignore_rules: folder.ignore_rules.clone(), ignored, nameable })
        } else if !nameable {
            Entry::File(Content::Unreadable(super::NOT_NAMEABLE))
        } else if kind.is_symlink() {
            Entry::Link(fs::read_link(&on_disk).ok()?.to_string_lossy().replace('\\', "/"))
        } else if kind.is_file() {
            Entry::File(Content::OnDisk)
        } else {
            Entry::File(Content::Unreadable("it is a pipe, socket or device"))
        };
        Some((name, entry))
    }
}

impl Tree for WorkTree<'_> {
    type Folder = Folder;

    fn list(&self, path: &str, mut folder: Folder) -> Result<Entries<Folder>, Closed> {
        let found = fs::read_dir(&folder.on_disk).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let found = found.map_err(|error| Closed::Unreadable(error.to_string()))?;
        let holds = |name: &str| found.iter().any(|entry| entry.file_name() == name);
        let is_nested = !path.is_empty() && holds(".git");
        if is_nested && self.index.is_some_and(|index| !index.tracks_files_in(path)) {
            return Err(Closed::Submodule);
        }
        if holds(IGNORE_FILE) {
            folder.ignore_rules.extend(rules(&folder.on_disk, &folder.on_disk.join(IGNORE_FILE)));
        }
        Ok(found.iter().filter_map(|entry| self.entry(path, &folder, entry)).collect())
    }

    fn tracks(&self, path: &str) -> bool {
        self.index.is_none_or(|index| index.tracks(path))
    }
}

/// Like git, this follows no link to an ignore file and passes over a pattern that it cannot read.
fn rules(folder: &Path, file: &Path) -> Option<Arc<Gitignore>> {
    let bytes = read_file(file).ok()?;
    let mut builder = GitignoreBuilder::new(folder);
    for line in decode(&bytes).ok()?.lines() {
        let _ = builder.add_line(None, line);
    }
    builder.build().ok().map(Arc::new)
}

/// The bytes of a regular file within the size limit, or the cause of a failure.
pub(crate) fn read_file(file: &Path) -> Result<Vec<u8>, String> {
    let metadata = fs::symlink_metadata(file).map_err(|error| error.to_string())?;
    if !metadata.is_file() {
        return Err("it is not a regular file".to_owned());
    }
    super::check_size(metadata.len())?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    let reading = fs::File::open(file).and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes));
    super::check_size(reading.map_err(|error| error.to_string())? as u64)?;
    Ok(bytes)
}
