//! The facts of one snapshot.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use testaudit_ir::Diagnostic;

use super::held::Held;
use super::unread::UnreadFile;

#[derive(Default)]
pub(super) struct Facts {
    /// Sorted by path, as the sources are.
    pub tests: Vec<Arc<Held>>,
    /// Production files, and what unread tests mention.
    pub sources: Vec<Arc<Held>>,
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
            files.sort_by(|left, right| left.file().cmp(right.file()));
            // Several projects may have reached one file.
            files.dedup_by(|left, right| left.file() == right.file());
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &Held> {
        self.tests.iter().chain(&self.sources).map(Arc::as_ref)
    }
}
