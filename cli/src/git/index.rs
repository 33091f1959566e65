//! What git's index says about the work tree.

use std::collections::BTreeMap;
use std::path::Path;

use gix::ObjectId;
use gix::index::entry::{Stat, stat};
use testaudit_ir::path;

use super::{Repository, Stored};

/// Paths are relative to the root.
pub(crate) struct Index {
    file: Option<gix::worktree::Index>,
    prefix: String,
    left_out: BTreeMap<String, Stored>,
    /// Why it could not be read, in which case it is empty.
    pub failure: Option<String>,
}

impl Repository {
    pub fn index(&self) -> Index {
        let (file, failure) = match self.with(|git| git.try_index()) {
            Ok(file) => (file, None),
            Err(error) => (None, Some(error.to_string())),
        };
        let left_out = file.as_ref().map(|file| self.left_out(file)).unwrap_or_default();
        Index { file, prefix: self.prefix.clone(), left_out, failure }
    }
}

impl Index {
    fn entry(&self, path: &str) -> Option<&gix::index::Entry> {
        self.file.as_ref()?.entry_by_path(path::child(&self.prefix, path).as_str().into())
    }

    /// Whether this file, or any file in this folder, is tracked.
    pub fn tracks(&self, path: &str) -> bool {
        self.entry(path).is_some() || self.left_out.contains_key(path) || self.tracks_files_in(path)
    }

    pub fn tracks_files_in(&self, folder: &str) -> bool {
        let start = format!("{}/", path::child(&self.prefix, folder));
        let entries = self.file.as_ref().and_then(|file| file.prefixed_entries(start.as_str().into()));
        entries.is_some_and(|entries| !entries.is_empty()) || self.left_out_below(folder).next().is_some()
    }

    /// What git has for this file, if a sparse checkout keeps it off the disk.
    pub fn left_out(&self, file: &str) -> Option<&Stored> {
        self.left_out.get(file)
    }

    /// All that a sparse checkout keeps out of this folder, sorted by path.
    pub fn left_out_below<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = (&'a str, &'a Stored)> {
        let following = self.left_out.range(path::child(folder, "")..).map(|(file, stored)| (file.as_str(), stored));
        following.take_while(move |(file, _)| path::below(folder, file).is_some())
    }

    /// The staged id of a file that provably has not been written since git last looked at it.
    pub fn clean_id(&self, path: &str, on_disk: &Path) -> Option<ObjectId> {
        let (entry, written) = (self.entry(path)?, self.file.as_ref()?.timestamp());
        let now = Stat::from_fs(&gix::index::fs::Metadata::from_path_no_follow(on_disk).ok()?).ok()?;
        let exact = stat::Options { trust_ctime: true, check_stat: true, use_nsec: true, use_stdev: false };
        (entry.stat.matches(&now, exact) && !entry.stat.is_racy(written, exact)).then_some(entry.id)
    }
}
