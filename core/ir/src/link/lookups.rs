//! The record of what a link read: the cache's check, and the diff's notion of "touches".

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{DeclarationSearch, Files};
use crate::place::Diagnostic;
use crate::tree::reads::{NodeReads, Read};
use crate::tree::{FileId, PartsRead};

/// One question put to the snapshot. Facts hold for as long as all their lookups get the same answer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Lookup {
    /// The content of this file, or that there is none.
    Content(String),
    /// Some of the IR of this file, without any position.
    Nodes { file: String, read: PartsRead },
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
    /// Which files declare a name.
    Declaring(DeclarationSearch),
}

impl Lookup {
    /// The file whose content it reads, in whole or in part.
    pub fn file_read(&self) -> Option<&str> {
        match self {
            Lookup::Content(file) | Lookup::Nodes { file, .. } => Some(file),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Record {
    /// The files of which any byte may matter.
    pub read: FxHashSet<FileId>,
    /// The files whose IR was taken.
    pub lowered: FxHashSet<FileId>,
    /// What was read of them. `None` until the work is done, or if that was not recorded.
    pub nodes: Option<NodeReads>,
    pub asked: FxHashSet<Lookup>,
    pub damaged_settings: Vec<Diagnostic>,
    /// Some name was not resolved because of a limit, here or behind a shared result.
    pub went_too_deep: bool,
    /// The records of shared results, held by reference so that using one costs nothing.
    pub shared: Vec<Arc<Record>>,
}

impl Record {
    pub fn include(&mut self, other: &Arc<Record>) {
        self.went_too_deep |= other.went_too_deep;
        if !self.shared.iter().rev().take(16).any(|known| Arc::ptr_eq(known, other)) {
            self.shared.push(Arc::clone(other));
        }
    }

    pub fn lookups(&self, files: &Files) -> Vec<Lookup> {
        let (mut reads, mut asked) = (FxHashMap::<FileId, FileReads>::default(), FxHashSet::default());
        for record in self.with_shared() {
            for file in record.read.iter().chain(&record.lowered) {
                let of_file = reads.entry(*file).or_default();
                of_file.is_taken = true;
                of_file.bytes |= record.read.contains(file);
            }
            for &(file, read) in record.nodes.iter().flatten() {
                reads.entry(file).or_default().add(read);
            }
            asked.extend(&record.asked);
        }
        let contents = reads.into_iter().filter(|(_, reads)| reads.is_taken);
        let contents = contents.map(|(file, reads)| match reads.parts().filter(|_| self.nodes.is_some()) {
            Some(read) => Lookup::Nodes { file: files.path(file).to_owned(), read },
            None => Lookup::Content(files.path(file).to_owned()),
        });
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

/// All that some records read of one file.
#[derive(Default)]
struct FileReads {
    /// A module that no link gave out, such as one made from a loose text, has the id of no file in the snapshot.
    is_taken: bool,
    bytes: bool,
    all_parts: bool,
    uses: bool,
    parts: Vec<u16>,
}

impl FileReads {
    fn add(&mut self, read: Read) {
        match read {
            Read::Part(part) => self.parts.push(part),
            Read::Uses => self.uses = true,
            Read::AllParts => self.all_parts = true,
            Read::Positions => self.bytes = true,
        }
    }

    /// `None` if any byte may matter.
    fn parts(mut self) -> Option<PartsRead> {
        if self.bytes || self.all_parts {
            return (!self.bytes).then_some(PartsRead::All);
        }
        self.parts.sort_unstable();
        self.parts.dedup();
        Some(PartsRead::Some { parts: self.parts, uses: self.uses })
    }
}
