//! Hands a snapshot to the linker, and remembers each file that it could not supply.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use testaudit_core::facts::first_error;
use testaudit_core::frontend::Frontend;
use testaudit_core::ir::{FileId, Flags, Ir, Module};
use testaudit_core::link::{Files, Link, Lookup, Source};
use testaudit_core::verdicts::Diagnostic;

use crate::cache::Cache;
use crate::snapshot::Snapshot;
use crate::{limits, watchdog};

pub(super) struct Reader<'a> {
    snapshot: &'a Snapshot,
    cache: OnceLock<&'a Cache>,
    failures: Mutex<FxHashMap<String, String>>,
}

impl<'a> Reader<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Reader { snapshot, cache: OnceLock::new(), failures: Mutex::default() }
    }

    /// From now on, IR is looked for in the cache and stored there.
    pub fn use_cache(&self, cache: &'a Cache) {
        self.cache.get_or_init(|| cache);
    }

    /// A diagnostic for each file among `lookups` that could not be read or parsed. The linker takes what
    /// such a helper or production file defines for missing, which must not pass in silence.
    pub fn faults_among(&self, lookups: &[Lookup], link: &Link<'_>) -> Vec<Diagnostic> {
        let fault = |lookup: &Lookup| match lookup {
            Lookup::Content(file) if link.frontend().language(file).is_some() => {
                link.try_module(file).map_or_else(|cause| Some(not_audited(file, cause)), first_error)
            }
            Lookup::Content(file) => self.failures().get(file).map(|cause| not_audited(file, cause)),
            _ => None,
        };
        lookups.iter().filter_map(fault).collect()
    }

    fn lower(&self, file: FileId, frontend: &dyn Frontend) -> Result<Ir, String> {
        let (path, text) = (self.files().path(file), self.snapshot.text(file)?);
        if text.len() > limits::LINE_BYTES && text.lines().any(|line| line.len() > limits::LINE_BYTES) {
            return Err(format!("it has a line longer than the limit of {} MiB", limits::LINE_BYTES >> 20));
        }
        let ir = watchdog::guard(path, || frontend.lower(path, &text))??;
        let Some(line) = conflict_line(&text) else { return Ok(ir) };
        // Markers that parse are data in a string. Real ones would make the two sides look like copies.
        let module = Module::new(file, path.to_owned(), ir);
        if module.root().has(Flags::DAMAGED) {
            return Err(format!("it has an unresolved merge conflict at line {line}"));
        }
        Ok(module.ir)
    }

    fn failures(&self) -> MutexGuard<'_, FxHashMap<String, String>> {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Source for Reader<'_> {
    fn files(&self) -> &Files {
        self.snapshot.files()
    }

    fn text(&self, file: FileId) -> Result<Arc<str>, String> {
        let remember = |cause: &String| drop(self.failures().insert(self.files().path(file).to_owned(), cause.clone()));
        self.snapshot.text(file).inspect_err(remember)
    }

    fn ir(&self, file: FileId, frontend: &dyn Frontend) -> Result<Ir, String> {
        let cached = self.cache.get().and_then(|cache| Some((cache, self.snapshot.content_id(file)?.to_string())));
        let Some((cache, content)) = cached else { return self.lower(file, frontend) };
        let name = ["IR", self.files().path(file), &content];
        if let Some(ir) = cache.read(&name).and_then(|bytes| postcard::from_bytes(&bytes).ok()) {
            return Ok(ir);
        }
        let ir = self.lower(file, frontend)?;
        postcard::to_stdvec(&ir).iter().for_each(|bytes| cache.write(&name, bytes));
        Ok(ir)
    }
}

/// The code of a failure that may lie in this run and not in the file's bytes.
pub(super) const UNREADABLE: &str = "unreadable";

pub(super) fn not_audited(file: &str, cause: &str) -> Diagnostic {
    Diagnostic::incomplete(file, None, UNREADABLE, format!("not audited: {cause}"))
}

fn conflict_line(text: &str) -> Option<usize> {
    let mut lines = text.contains("\n>>>>>>>").then(|| text.lines())?;
    let first = lines.position(|line| line.starts_with("<<<<<<<"))?;
    lines.any(|line| line.starts_with("=======")).then_some(first + 1)
}
