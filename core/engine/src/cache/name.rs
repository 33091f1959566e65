//! Finds the pack of a project by the names of its files, wherever it is checked out.
//!
//! A few of the project's paths serve as anchors, and each leads to the pack. They are those with the lowest hashes, so
//! two versions of one project nearly always share one, and two unrelated projects seldom do. A wrong guess only
//! costs time: with no shared anchor the run is cold, and with a false one two projects share a pack.

use testaudit_ir::hash::mix_text;

use crate::host::Storage;

/// A project loses its pack only to a change that removes or displaces this many anchors at once.
const ANCHORS: usize = 4;

pub(crate) struct PackName {
    pub(super) id: String,
    anchors: Vec<String>,
}

impl PackName {
    pub(super) fn find(storage: &dyn Storage, kind: &str, files: &[&str]) -> PackName {
        let mut hashes: Vec<u64> = files.iter().map(|file| mix_text(0, file)).collect();
        hashes.sort_unstable();
        let anchors: Vec<String> = hashes.iter().take(ANCHORS).map(|hash| format!("{kind} {hash}")).collect();
        let follow = |anchor: &String| String::from_utf8(storage.read(&["anchor", anchor])?.into()).ok();
        let id = anchors.iter().find_map(follow).or_else(|| anchors.first().cloned());
        PackName { id: id.unwrap_or_else(|| kind.to_owned()), anchors }
    }

    /// Makes each anchor lead to the pack.
    pub(super) fn publish(&self, storage: &dyn Storage) {
        for anchor in &self.anchors {
            if storage.read(&["anchor", anchor]).is_none_or(|id| id != self.id) {
                storage.write(&["anchor", anchor], self.id.as_bytes());
            }
        }
    }
}
