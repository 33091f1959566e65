//! The files that differ between two snapshots. Bytes are compared here, so no git filter is ever run.

use rayon::prelude::*;
use testaudit_ir::FileId;

use super::{Content, Snapshot};

impl Snapshot {
    /// The paths that were added, changed or deleted since `base`, sorted. A rename is two of them.
    pub fn changes_since(&self, base: &Snapshot) -> Vec<String> {
        let differs = |&(index, path): &(usize, &String)| {
            base.listed.files.id(path).is_none_or(|before| !self.has_same(FileId(index as u32), base, before))
        };
        let present = self.listed.files.paths().par_iter().enumerate().filter(differs).map(|(_, path)| path.clone());
        let mut changes: Vec<String> = present.collect();
        changes.extend(base.listed.files.paths().iter().filter(|path| self.listed.files.id(path).is_none()).cloned());
        changes.sort_unstable();
        changes
    }

    fn has_same(&self, file: FileId, base: &Snapshot, before: FileId) -> bool {
        let (file, before) = (self.target(file), base.target(before));
        let Some(old) = base.content_id(before) else { return self.content(file) == base.content(before) };
        if *self.content(file) != Content::OnDisk || self.replaced.contains_key(&file) {
            return self.content_id(file) == Some(old);
        }
        let path = self.listed.files.path(file);
        let staged = self.listed.index.as_ref().and_then(|index| index.clean_id(path, &self.listed.root.join(path)));
        if staged == Some(old) || self.content_id(file) == Some(old) {
            return true;
        }
        // A checkout may have CRLF where the repository stores LF.
        self.bytes(file).is_ok_and(|bytes| {
            let stored = gix::bstr::ByteSlice::replace(&bytes[..], "\r\n", "\n");
            stored.len() < bytes.len() && self.hash(&stored) == Some(old)
        })
    }
}
