//! The format of the cache: the facts of each project, and the IR of single files.
//!
//! Invariant: the cache never changes a result. Damage is a miss.

mod pack;

use std::sync::{Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use rustc_hash::FxHashMap;
use testaudit_ir::Ir;
use testaudit_ir::hash::Digest;

pub use self::pack::{Entry, Pack};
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

    pub fn read_pack(&self, name: &str) -> Option<Bytes> {
        let at_hand = self.at_hand().remove(name);
        at_hand.or_else(|| self.storage.read(&["pack", name]))
    }

    pub fn write_pack(&self, name: &str, bytes: &[u8]) {
        self.storage.write(&["pack", name], bytes);
    }

    /// Has the next read of a pack give these bytes, which spares it the storage.
    pub fn keep_at_hand(&self, name: &str, bytes: Bytes) {
        self.at_hand().insert(name.to_owned(), bytes);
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
