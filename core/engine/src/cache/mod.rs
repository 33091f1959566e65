//! The format of the cache: the facts of each project, and the IR of single files.
//!
//! Invariant: the cache never changes a result. Damage is a miss. Nothing in a key depends on where the repository is
//! checked out, and facts are used only where all their lookups get the same answers, so any runs may share it.

mod name;
mod pack;

use std::sync::{Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use rustc_hash::FxHashMap;
use testaudit_ir::Ir;
use testaudit_ir::hash::Digest;

pub(crate) use self::name::PackName;
pub use self::pack::{Answers, Entry, Pack};
use crate::host::Storage;

/// The cache as one audit uses it.
pub(crate) struct Cache<'a> {
    storage: &'a dyn Storage,
    at_hand: Mutex<FxHashMap<String, Bytes>>,
}

impl<'a> Cache<'a> {
    pub fn new(storage: &'a dyn Storage) -> Cache<'a> {
        Cache { storage, at_hand: Mutex::default() }
    }

    /// Names the pack for the facts of one `kind` of a project that has these source files.
    pub fn find_pack(&self, kind: &str, files: &[&str]) -> PackName {
        PackName::find(self.storage, kind, files)
    }

    pub fn read_pack(&self, name: &PackName) -> Option<Bytes> {
        let at_hand = self.at_hand().remove(&name.id);
        at_hand.or_else(|| self.storage.read(&["pack", &name.id]))
    }

    pub fn write_pack(&self, name: &PackName, bytes: &[u8]) {
        self.storage.write(&["pack", &name.id], bytes);
        name.publish(self.storage);
    }

    /// Has the next read of a pack give these bytes, which spares it the storage.
    pub fn keep_at_hand(&self, name: &PackName, bytes: Bytes) {
        self.at_hand().insert(name.id.clone(), bytes);
    }

    fn at_hand(&self) -> MutexGuard<'_, FxHashMap<String, Bytes>> {
        self.at_hand.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The IR of the file with this path and content. On a miss, `lower` gives it and it is stored.
    pub fn ir(&self, path: &str, content: Digest, lower: impl FnOnce() -> Result<Ir, String>) -> Result<Ir, String> {
        let name = ["IR", path, &content.to_string()];
        if let Some(ir) = self.storage.read(&name).and_then(|bytes| postcard::from_bytes(&bytes).ok()) {
            return Ok(ir);
        }
        let ir = lower()?;
        postcard::to_stdvec(&ir).iter().for_each(|bytes| self.storage.write(&name, bytes));
        Ok(ir)
    }
}
