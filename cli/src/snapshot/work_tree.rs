//! The files on disk that git would not ignore, and those that a sparse checkout keeps off the disk.

use std::fs::{self, DirEntry};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use testaudit_ir::path;

use super::ignore_rules::{self, IgnoreRules};
use super::walk::{Closed, Entries, Entry, Tree};
use super::{Content, vendored};
use crate::git::{Index, Repository, Stored};
use crate::limits;

pub(super) struct WorkTree<'a> {
    pub root: &'a Path,
    /// `None` outside a repository.
    pub index: Option<&'a Index>,
}

#[derive(Clone)]
pub(super) struct Folder {
    on_disk: PathBuf,
    ignore_rules: IgnoreRules,
    /// It is entered only for the tracked files in it.
    ignored: bool,
    /// Its whole path is UTF-8.
    nameable: bool,
}

impl WorkTree<'_> {
    pub fn top(&self, repository: Option<&Repository>) -> Folder {
        let ignore_rules = IgnoreRules::around(self.root, repository);
        Folder { on_disk: self.root.to_owned(), ignore_rules, ignored: false, nameable: true }
    }

    /// Adds the files and folders directly in `path` that only git has.
    fn add_left_out(&self, path: &str, folder: &Folder, entries: &mut Entries<Folder>) {
        let mut left_out = self.index.iter().flat_map(|index| index.left_out_below(path)).peekable();
        if left_out.peek().is_none() {
            return;
        }
        let mut names: FxHashSet<String> = entries.iter().map(|(name, _)| name.clone()).collect();
        for (file, stored) in left_out {
            let inside = path::below(path, file).unwrap_or(file);
            let name = inside.split_once('/').map_or(inside, |(name, _)| name);
            if !names.insert(name.to_owned()) {
                continue;
            }
            let entry = match stored {
                _ if name != inside => Entry::Folder(Folder { on_disk: folder.on_disk.join(name), ..folder.clone() }),
                Stored::File(id) => Entry::File(Content::Blob(*id)),
                Stored::Link(target) => Entry::Link(target.clone()),
                Stored::Unfetched(id) => Entry::File(Content::Unfetched(*id)),
                Stored::UnfetchedFolder => continue,
            };
            entries.push((name.to_owned(), entry));
        }
    }

    fn entry(&self, path: &str, folder: &Folder, found: &DirEntry) -> Option<(String, Entry<Folder>)> {
        let (name, on_disk, kind) = (found.file_name(), found.path(), found.file_type().ok()?);
        let nameable = folder.nameable && name.to_str().is_some();
        let name = name.to_string_lossy().into_owned();
        let is_ignored = || folder.ignored || folder.ignore_rules.ignore(&on_disk, kind.is_dir());
        // An export has no index to say that a manifest is tracked, and without it the project falls apart.
        let is_tracked = || match self.index {
            Some(index) => index.tracks(&path::child(path, &name)),
            None => kind.is_file() && (vendored::is_project(&[&name]) || name == "tsconfig.json"),
        };
        if name == ".git" || !is_tracked() && is_ignored() {
            return None;
        }
        let entry = if kind.is_dir() {
            Entry::Folder(Folder {
                ignored: is_ignored(),
                on_disk,
                ignore_rules: folder.ignore_rules.clone(),
                nameable,
            })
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
        let found = match fs::read_dir(&folder.on_disk).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
            // A sparse checkout may have nothing of it on disk.
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            found => found,
        };
        let found = found.map_err(|error| Closed::Unreadable(error.to_string()))?;
        let holds = |name: &str| found.iter().any(|entry| entry.file_name() == name);
        let is_nested = !path.is_empty() && holds(".git");
        if is_nested && self.index.is_some_and(|index| !index.tracks_files_in(path)) {
            return Err(Closed::Submodule);
        }
        if holds(ignore_rules::FILE_NAME) {
            folder.ignore_rules.add(&folder.on_disk, &folder.on_disk.join(ignore_rules::FILE_NAME));
        }
        let mut entries = found.iter().filter_map(|entry| self.entry(path, &folder, entry)).collect();
        self.add_left_out(path, &folder, &mut entries);
        Ok(entries)
    }

    fn tracks(&self, path: &str) -> bool {
        self.index.is_none_or(|index| index.tracks(path))
    }
}

/// The bytes of a regular file within the size limit, or the cause of a failure.
pub(crate) fn read_file(file: &Path) -> Result<Vec<u8>, String> {
    let metadata = fs::symlink_metadata(file).map_err(|error| error.to_string())?;
    if !metadata.is_file() {
        return Err("it is not a regular file".to_owned());
    }
    limits::check_file_size(metadata.len())?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    let reading = fs::File::open(file).and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes));
    limits::check_file_size(reading.map_err(|error| error.to_string())? as u64)?;
    Ok(bytes)
}
