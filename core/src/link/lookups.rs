//! The record of what a link read: the cache's check, and the diff's notion of "touches".

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Files;
use crate::ir::FileId;

/// One question put to the snapshot. Facts hold for as long as all their lookups get the same answer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Lookup {
    /// The content of this file, or that there is none.
    Content(String),
    /// Whether there is such a file.
    Exists(String),
    /// Whether any file lies below this folder.
    FolderExists(String),
    /// The files directly in this folder.
    Within(String),
    /// The files below this folder that have this extension.
    Below { folder: String, extension: String },
    /// The files of this name, anywhere.
    Named(String),
    /// Which of the files below this folder, with this extension, hold one of these words.
    Containing { folder: String, extension: String, words: Vec<String> },
}

#[derive(Default)]
pub(super) struct Record {
    pub read: FxHashSet<FileId>,
    pub asked: FxHashSet<Lookup>,
    /// The records of shared results, held by reference so that using one costs nothing.
    pub shared: Vec<Arc<Record>>,
}

impl Record {
    pub fn include(&mut self, other: &Arc<Record>) {
        if !self.shared.iter().rev().take(16).any(|known| Arc::ptr_eq(known, other)) {
            self.shared.push(Arc::clone(other));
        }
    }

    pub fn lookups(&self, files: &Files) -> Vec<Lookup> {
        let (mut read, mut asked) = (FxHashSet::default(), FxHashSet::default());
        let (mut pending, mut seen) = (vec![self], FxHashSet::default());
        while let Some(record) = pending.pop() {
            read.extend(record.read.iter().copied());
            asked.extend(&record.asked);
            pending
                .extend(record.shared.iter().filter(|shared| seen.insert(Arc::as_ptr(shared))).map(|shared| &**shared));
        }
        let contents = read.into_iter().map(|file| Lookup::Content(files.path(file).to_owned()));
        let mut lookups: Vec<Lookup> = contents.chain(asked.into_iter().cloned()).collect();
        lookups.sort_unstable();
        lookups
    }
}
