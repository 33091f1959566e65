//! The lookups behind all facts of a run, each stored once, and their answers.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use testaudit_ir::hash::{Digest, Hasher};
use testaudit_ir::link::Lookup;
use testaudit_ir::{FileId, path};

use crate::host::Snapshot;

/// Positions in [`Lookups`].
pub(crate) type Reads = Vec<u32>;

#[derive(Default)]
pub(crate) struct Lookups(Mutex<Table>);

#[derive(Default)]
struct Table {
    all: Vec<Arc<Lookup>>,
    positions: FxHashMap<Arc<Lookup>, u32>,
}

impl Lookups {
    fn table(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn intern<'a>(&self, lookups: impl Iterator<Item = &'a Lookup>) -> Reads {
        let table = &mut *self.table();
        let position = |lookup: &Lookup| {
            table.positions.get(lookup).copied().unwrap_or_else(|| {
                let (shared, position) = (Arc::new(lookup.clone()), table.all.len() as u32);
                table.all.push(Arc::clone(&shared));
                table.positions.insert(shared, position);
                position
            })
        };
        lookups.map(position).collect()
    }

    pub fn get(&self, reads: &Reads) -> Vec<Arc<Lookup>> {
        let table = self.table();
        reads.iter().map(|&position| Arc::clone(&table.all[position as usize])).collect()
    }

    /// Extends `known`, which has a value for each lookup so far, to those added since.
    pub fn extend<T: Send>(&self, known: &mut Vec<T>, value: impl Fn(&Lookup) -> T + Sync) {
        let added = self.table().all[known.len()..].to_vec();
        known.par_extend(added.par_iter().map(|lookup| value(lookup)));
    }
}

/// A digest of what the snapshot says to a lookup. For nodes it is that of their whole file, which takes no parsing.
pub(crate) fn answer(snapshot: &dyn Snapshot, lookup: &Lookup) -> Digest {
    let files = snapshot.files();
    let below = |folder, extension| {
        files.below(folder).iter().map(String::as_str).filter(move |file| path::extension(file) == extension)
    };
    match lookup {
        Lookup::Content(file) | Lookup::Nodes { file, .. } => {
            files.id(file).map(|file| content(snapshot, file)).unwrap_or_default()
        }
        Lookup::Exists(file) => Digest([u8::from(files.id(file).is_some()); 16]),
        Lookup::FolderExists(folder) => Digest([u8::from(!files.below(folder).is_empty()); 16]),
        Lookup::Within(folder) => list(files.within(folder)),
        Lookup::Named(name) => list(files.named(name)),
        Lookup::Below { folder, extension } => list(below(folder, extension)),
        Lookup::Containing { folder, extension, words } => {
            list(below(folder, extension).filter(|file| holds_any(snapshot, file, words)))
        }
        Lookup::Declaring(search) => {
            let mut hasher = Hasher::default();
            for file in search.candidates(snapshot) {
                hasher.text(files.path(file)).digest(content(snapshot, file));
            }
            hasher.finish()
        }
    }
}

/// A file that cannot be read answers with the cause, so that facts which report it hold until that changes.
fn content(snapshot: &dyn Snapshot, file: FileId) -> Digest {
    snapshot.content_digest(file).unwrap_or_else(|cause| Digest::of(cause.as_bytes()))
}

pub(crate) fn holds_any(snapshot: &dyn Snapshot, file: &str, words: &[String]) -> bool {
    snapshot.read(file).is_ok_and(|text| words.iter().any(|word| text.contains(word)))
}

pub(crate) fn list<'a>(files: impl IntoIterator<Item = &'a str>) -> Digest {
    files.into_iter().fold(&mut Hasher::default(), |hasher, file| hasher.text(file)).finish()
}
