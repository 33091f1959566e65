//! The record of what a link read: the cache's check, and the diff's notion of "touches".

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Files;
use crate::place::Diagnostic;
use crate::tree::FileId;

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
    pub damaged_settings: Vec<Diagnostic>,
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
        for record in self.with_shared() {
            read.extend(record.read.iter().copied());
            asked.extend(&record.asked);
        }
        let contents = read.into_iter().map(|file| Lookup::Content(files.path(file).to_owned()));
        let mut lookups: Vec<Lookup> = contents.chain(asked.into_iter().cloned()).collect();
        lookups.sort_unstable();
        lookups
    }

    pub fn damaged_settings(&self) -> Vec<Diagnostic> {
        let mut all: Vec<_> = self.with_shared().flat_map(|record| &record.damaged_settings).cloned().collect();
        all.sort();
        all.dedup();
        all
    }

    /// This record, and each one that it includes at any depth.
    fn with_shared(&self) -> impl Iterator<Item = &Record> {
        let (mut pending, mut seen) = (vec![self], FxHashSet::default());
        std::iter::from_fn(move || {
            let record = pending.pop()?;
            let unseen = record.shared.iter().filter(|shared| seen.insert(Arc::as_ptr(shared)));
            pending.extend(unseen.map(|shared| &**shared));
            Some(record)
        })
    }
}
