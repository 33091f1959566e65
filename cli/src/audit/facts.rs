//! The facts of one snapshot, each with the lookups behind it.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use testaudit_core::facts::{self, FileFacts, SourceFileFacts, TestFileFacts};
use testaudit_core::hash::Digest;
use testaudit_core::link::Workspace;
use testaudit_core::rules::Audit;
use testaudit_core::verdicts::Diagnostic;

use super::lookups::Reads;

/// The facts of a test file or of a source file.
pub(super) trait OfFile: Default + Send + Sync + Serialize + DeserializeOwned {
    /// Tells the two kinds apart in the cache.
    const KIND: &str;

    fn link(workspace: &Workspace<'_>, path: &str, only: Option<Audit>) -> Self;
    fn about(&self) -> &FileFacts;
    fn about_mut(&mut self) -> &mut FileFacts;

    fn digest(&self) -> Digest {
        Digest::of(&postcard::to_stdvec(self).unwrap_or_default())
    }
}

impl OfFile for TestFileFacts {
    const KIND: &str = "test";

    fn link(workspace: &Workspace<'_>, path: &str, only: Option<Audit>) -> Self {
        facts::of_test_file(workspace, path, only)
    }

    fn about(&self) -> &FileFacts {
        &self.about
    }

    fn about_mut(&mut self) -> &mut FileFacts {
        &mut self.about
    }
}

impl OfFile for SourceFileFacts {
    const KIND: &str = "source";

    fn link(workspace: &Workspace<'_>, path: &str, _: Option<Audit>) -> Self {
        facts::of_source_file(workspace, path)
    }

    fn about(&self) -> &FileFacts {
        &self.about
    }

    fn about_mut(&mut self) -> &mut FileFacts {
        &mut self.about
    }
}

#[derive(Default)]
pub(super) struct Facts {
    pub tests: Batch<TestFileFacts>,
    pub sources: Batch<SourceFileFacts>,
    /// The source files that each project's tests reach, by frontend and project.
    pub reached: FxHashMap<(String, String), Vec<String>>,
    /// What belongs to no file's facts.
    pub diagnostics: Vec<Diagnostic>,
}

impl Facts {
    pub fn append(&mut self, others: Vec<Facts>) {
        for other in others {
            self.tests.extend(other.tests.into_pairs());
            self.sources.extend(other.sources.into_pairs());
            self.reached.extend(other.reached);
            self.diagnostics.extend(other.diagnostics);
        }
        self.tests.sort();
        self.sources.sort();
    }

    pub fn files(&self) -> impl Iterator<Item = &FileFacts> {
        self.tests.facts.iter().map(OfFile::about).chain(self.sources.facts.iter().map(OfFile::about))
    }
}

/// Two lists in step, because core takes the facts as a slice.
#[derive(Default)]
pub(super) struct Batch<F> {
    pub facts: Vec<F>,
    pub reads: Vec<Reads>,
}

impl<F: OfFile> Batch<F> {
    pub fn extend(&mut self, pairs: impl IntoIterator<Item = (F, Reads)>) {
        for (facts, reads) in pairs {
            self.facts.push(facts);
            self.reads.push(reads);
        }
    }

    pub fn into_pairs(self) -> impl Iterator<Item = (F, Reads)> {
        self.facts.into_iter().zip(self.reads)
    }

    /// Several projects may have reached one file.
    fn sort(&mut self) {
        let mut pairs: Vec<_> = std::mem::take(self).into_pairs().collect();
        pairs.sort_by(|(left, _), (right, _)| left.about().file.cmp(&right.about().file));
        pairs.dedup_by(|(left, _), (right, _)| left.about().file == right.about().file);
        self.extend(pairs);
    }
}

/// Facts of another snapshot that hold for this one too.
#[derive(Default)]
pub(super) struct Spare<F>(Mutex<FxHashMap<String, (F, Reads)>>);

impl<F: OfFile> Spare<F> {
    pub fn new(pairs: impl Iterator<Item = (F, Reads)>) -> Self {
        Spare(Mutex::new(pairs.map(|pair| (pair.0.about().file.clone(), pair)).collect()))
    }

    pub fn take(&self, file: &str) -> Option<(F, Reads)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).remove(file)
    }
}
