//! The facts of one snapshot.

mod components;
mod encoded;
pub(crate) mod lookups;
mod unread_file;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use testaudit_ir::Diagnostic;

pub(crate) use self::components::{Component, Components};
pub(crate) use self::encoded::{EncodedFacts, OfFile, OtherSourceFacts};
pub(crate) use self::unread_file::{Cause, FACTS_SUFFIX, UnreadFile, UnreadPart};

#[derive(Default)]
pub(crate) struct Facts {
    /// Sorted by path, as the sources are.
    pub tests: Vec<Arc<EncodedFacts>>,
    /// Production files, and what unread tests mention.
    pub sources: Vec<Arc<EncodedFacts>>,
    /// The files in the languages of the frontends that hold unread tests.
    pub unread: Vec<UnreadFile>,
    /// The source files that each project's tests reach, by frontend and project.
    pub reached: FxHashMap<(String, String), Vec<String>>,
    /// What belongs to no file's facts.
    pub diagnostics: Vec<Diagnostic>,
}

impl Facts {
    pub fn append(&mut self, others: Vec<Facts>) {
        for other in others {
            self.tests.extend(other.tests);
            self.sources.extend(other.sources);
            self.unread.extend(other.unread);
            self.reached.extend(other.reached);
            self.diagnostics.extend(other.diagnostics);
        }
        for files in [&mut self.tests, &mut self.sources] {
            files.sort_by(|left, right| {
                (left.file(), !left.index.has_contracts).cmp(&(right.file(), !right.index.has_contracts))
            });
            // Several projects may have reached one file, and only some of them may need its contracts.
            files.dedup_by(|left, right| left.file() == right.file());
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &EncodedFacts> {
        self.tests.iter().chain(&self.sources).map(Arc::as_ref)
    }
}

pub(crate) fn not_audited(file: &str, cause: &str) -> Diagnostic {
    Diagnostic::incomplete(file, None, "unreadable", format!("not audited: {cause}"))
}
