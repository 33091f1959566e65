//! What git's index says about the work tree.

use std::path::Path;

use gix::ObjectId;
use gix::index::entry::{Flags, Stat, stat};
use testaudit_core::path;

use super::Repository;

/// Paths are relative to the root. An index that cannot be read is empty, which only costs time.
pub(crate) struct Index {
    file: Option<gix::worktree::Index>,
    prefix: String,
}

impl Repository {
    pub fn index(&self) -> Index {
        Index { file: self.with(|git| git.try_index().ok().flatten()), prefix: self.prefix.clone() }
    }
}

impl Index {
    fn entry(&self, path: &str) -> Option<&gix::index::Entry> {
        self.file.as_ref()?.entry_by_path(path::child(&self.prefix, path).as_str().into())
    }

    /// Whether this file, or any file in this folder, is tracked.
    pub fn tracks(&self, path: &str) -> bool {
        self.entry(path).is_some() || self.tracks_files_in(path)
    }

    pub fn tracks_files_in(&self, folder: &str) -> bool {
        let start = format!("{}/", path::child(&self.prefix, folder));
        let entries = self.file.as_ref().and_then(|file| file.prefixed_entries(start.as_str().into()));
        entries.is_some_and(|entries| !entries.is_empty())
    }

    /// Whether a sparse checkout keeps this file off the disk.
    pub fn leaves_out(&self, file: &str) -> bool {
        let folders = || path::ancestors(file).find_map(|folder| self.entry(&format!("{folder}/")));
        self.entry(file).or_else(folders).is_some_and(|entry| entry.flags.contains(Flags::SKIP_WORKTREE))
    }

    /// The staged id of a file that provably has not been written since git last looked at it.
    pub fn clean_id(&self, path: &str, on_disk: &Path) -> Option<ObjectId> {
        let (entry, written) = (self.entry(path)?, self.file.as_ref()?.timestamp());
        let now = Stat::from_fs(&gix::index::fs::Metadata::from_path_no_follow(on_disk).ok()?).ok()?;
        let exact = stat::Options { trust_ctime: true, check_stat: true, use_nsec: true, use_stdev: false };
        (entry.stat.matches(&now, exact) && !entry.stat.is_racy(written, exact)).then_some(entry.id)
    }
}
