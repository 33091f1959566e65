//! The tracked files that a sparse checkout keeps off the disk.

use std::collections::BTreeMap;

use gix::ObjectId;
use gix::index::entry::Flags;
use gix::objs::tree::EntryKind;
use testaudit_ir::path;

use super::Repository;

/// What git has in place of a file that is not checked out.
pub(crate) enum Stored {
    File(ObjectId),
    /// A symbolic link, with its target as written.
    Link(String),
    /// A file that a partial clone has not fetched.
    Unfetched(ObjectId),
    /// A folder of which not even the names are known.
    UnfetchedFolder,
}

impl Repository {
    /// By their paths from the root.
    pub(super) fn left_out(&self, index: &gix::index::File) -> BTreeMap<String, Stored> {
        let skipped = index.entries().iter().filter(|entry| entry.flags.contains(Flags::SKIP_WORKTREE));
        let described = skipped.filter_map(|entry| {
            let path = entry.path(index).to_string().trim_end_matches('/').to_owned();
            Some((path, entry.mode.to_tree_entry_mode()?.kind(), entry.id))
        });
        let (mut pending, mut left_out): (Vec<_>, _) = (described.collect(), BTreeMap::new());
        let mut git = self.shared.to_thread_local();
        // Otherwise each object that is missing would have the packs listed again.
        git.objects.refresh_never();
        while let Some((path, kind, id)) = pending.pop() {
            // A sparse index has one entry for a whole folder.
            if let Some(tree) = (kind == EntryKind::Tree).then(|| git.find_tree(id).ok()).flatten() {
                let entries = tree.decode().map(|tree| tree.entries).unwrap_or_default();
                pending.extend(entries.iter().map(|entry| {
                    (path::child(&path, &entry.filename.to_string()), entry.mode.kind(), entry.oid.to_owned())
                }));
            } else if let Some(inside) = path::below(&self.prefix, &path)
                && kind != EntryKind::Commit
                && self.top_level.join(&path).symlink_metadata().is_err()
            {
                left_out.insert(inside.to_owned(), stored(&git, kind, id));
            }
        }
        left_out
    }
}

fn stored(git: &gix::Repository, kind: EntryKind, id: ObjectId) -> Stored {
    let found = match kind {
        EntryKind::Tree => Some(Stored::UnfetchedFolder),
        EntryKind::Link => git.find_blob(id).ok().map(|blob| Stored::Link(String::from_utf8_lossy(&blob.data).into())),
        _ => git.has_object(id).then_some(Stored::File(id)),
    };
    found.unwrap_or(Stored::Unfetched(id))
}
