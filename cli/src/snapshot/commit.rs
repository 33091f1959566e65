//! The files of a commit, read without a checkout.

use gix::ObjectId;
use gix::objs::tree::EntryKind;

use super::Content;
use super::walk::{Closed, Entries, Entry, Tree};
use crate::git::Repository;

pub(super) struct Commit<'a>(pub &'a Repository);

pub(super) enum Folder {
    Tree { id: ObjectId, nameable: bool },
    Submodule,
}

impl Tree for Commit<'_> {
    type Folder = Folder;

    fn list(&self, path: &str, folder: Folder) -> Result<Entries<Folder>, Closed> {
        let Folder::Tree { id, nameable } = folder else { return Err(Closed::Submodule) };
        let mut entries = Vec::new();
        for found in self.0.tree(id, path).map_err(Closed::Unreadable)? {
            let nameable = nameable && std::str::from_utf8(&found.filename).is_ok();
            let entry = match found.mode.kind() {
                EntryKind::Tree => Entry::Folder(Folder::Tree { id: found.oid, nameable }),
                EntryKind::Commit => Entry::Folder(Folder::Submodule),
                _ if !nameable => Entry::File(Content::Unreadable(super::NOT_NAMEABLE)),
                EntryKind::Link => {
                    let target = self.0.blob(found.oid, path).map_err(Closed::Unreadable)?;
                    Entry::Link(String::from_utf8_lossy(&target).into_owned())
                }
                EntryKind::Blob | EntryKind::BlobExecutable => Entry::File(Content::Blob(found.oid)),
            };
            entries.push((String::from_utf8_lossy(&found.filename).into_owned(), entry));
        }
        Ok(entries)
    }
}
