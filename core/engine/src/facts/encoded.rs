//! The facts of one file as a run holds them: encoded until they are judged, beside their index.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use testaudit_analysis::facts::{self, FileFacts, SourceFileFacts, TestFileFacts};
use testaudit_analysis::index::FactIndex;
use testaudit_ir::link::Workspace;
use testaudit_rules::Audit;

use super::lookups::Reads;
use super::not_audited;

/// The facts of a test file or of a source file.
pub(crate) trait OfFile: Default + Send + Serialize + DeserializeOwned {
    /// Tells the two kinds apart in the cache.
    const KIND: &str;
    const REPORTS_FAULTS: bool = true;

    fn link(workspace: &Workspace<'_>, path: &str, only: Option<Audit>) -> Self;
    fn index(&self) -> FactIndex;
    fn about_mut(&mut self) -> &mut FileFacts;

    fn cache_key(file: &str) -> String {
        format!("{} {file}", Self::KIND)
    }

    /// The facts of a file that could not be audited.
    fn lacking(about: FileFacts, cause: &str) -> Self {
        let mut facts = Self::default();
        *facts.about_mut() = FileFacts { diagnostics: vec![not_audited(&about.file, cause)], ..about };
        facts
    }
}

impl OfFile for TestFileFacts {
    const KIND: &str = "test";

    fn link(workspace: &Workspace<'_>, path: &str, only: Option<Audit>) -> Self {
        facts::of_test_file(workspace, path, only)
    }

    fn index(&self) -> FactIndex {
        testaudit_rules::index_test_file(self)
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

    fn index(&self) -> FactIndex {
        FactIndex::of_source_file(self)
    }

    fn about_mut(&mut self) -> &mut FileFacts {
        &mut self.about
    }
}

/// The facts of a production file whose contracts no verdict rests on. They are decoded as any other source file's.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct OtherSourceFacts(SourceFileFacts);

impl OfFile for OtherSourceFacts {
    const KIND: &str = "other source";
    /// What is wrong with a file that no test calls into hides no test.
    const REPORTS_FAULTS: bool = false;

    fn link(workspace: &Workspace<'_>, path: &str, _: Option<Audit>) -> Self {
        OtherSourceFacts(facts::of_other_source_file(workspace, path))
    }

    fn index(&self) -> FactIndex {
        self.0.index()
    }

    fn about_mut(&mut self) -> &mut FileFacts {
        &mut self.0.about
    }
}

pub(crate) struct EncodedFacts {
    pub index: FactIndex,
    pub reads: Reads,
    encoded: Mutex<Bytes>,
    facts_start: usize,
    /// Where these facts hold the proof for twins in other files, the facts of the file by itself.
    alone: Option<Arc<EncodedFacts>>,
}

impl EncodedFacts {
    pub fn new(facts: &impl OfFile, reads: Reads) -> EncodedFacts {
        let index = facts.index();
        // Encoding into memory cannot fail, and if it did, `decode` would say so.
        let head = postcard::to_stdvec(&index).unwrap_or_default();
        let facts_start = head.len();
        let bytes = postcard::to_extend(facts, head).unwrap_or_default();
        EncodedFacts { index, reads, encoded: Mutex::new(bytes.into_boxed_slice().into()), facts_start, alone: None }
    }

    pub fn from_cache(encoded: Bytes, reads: Reads) -> Option<EncodedFacts> {
        let (index, facts) = postcard::take_from_bytes(&encoded).ok()?;
        Some(EncodedFacts {
            index,
            reads,
            facts_start: encoded.len() - facts.len(),
            encoded: Mutex::new(encoded),
            alone: None,
        })
    }

    pub fn in_place_of(self, alone: Arc<EncodedFacts>) -> EncodedFacts {
        EncodedFacts { alone: Some(alone), ..self }
    }

    /// The facts as they are whichever twins its tests have in other files.
    pub fn alone(self: &Arc<Self>) -> &Arc<EncodedFacts> {
        self.alone.as_ref().unwrap_or(self)
    }

    pub fn about(&self) -> &FileFacts {
        &self.index.about
    }

    pub fn file(&self) -> &str {
        &self.about().file
    }

    /// The index and then the facts, as the cache stores them.
    pub fn encoded(&self) -> Bytes {
        self.lock().clone()
    }

    /// Frees the facts, which nothing may decode from then on.
    pub fn release(&self) {
        *self.lock() = Bytes::new();
    }

    fn lock(&self) -> MutexGuard<'_, Bytes> {
        self.encoded.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn decode<F: OfFile>(&self) -> F {
        let facts = self.encoded().get(self.facts_start..).and_then(|facts| postcard::from_bytes(facts).ok());
        facts.unwrap_or_else(|| F::lacking(self.about().clone(), "its cached facts are damaged; pass --no-cache"))
    }
}
