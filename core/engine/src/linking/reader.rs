//! Hands a snapshot to the linker, and remembers each file that it could not supply.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use testaudit_analysis::facts::first_error;
use testaudit_ir::link::{Files, Frontend, Link, Lookup, Source};
use testaudit_ir::{Diagnostic, FileId, Flags, Ir, Module};

use crate::cache::Cache;
use crate::facts::not_audited;
use crate::host::{Snapshot, Watchdog};

/// A file with a longer line is minified or generated, and parsing it takes memory out of all proportion.
const MAX_LINE_BYTES: usize = 1 << 20;

pub(super) struct Reader<'a> {
    snapshot: &'a dyn Snapshot,
    watchdog: &'a dyn Watchdog,
    cache: OnceLock<&'a Cache<'a>>,
    failures: Mutex<FxHashMap<String, Failure>>,
}

struct Failure {
    cause: String,
    /// It recurs for as long as the lookup of the file's content gets the same answer.
    is_lasting: bool,
}

impl<'a> Reader<'a> {
    pub fn new(snapshot: &'a dyn Snapshot, watchdog: &'a dyn Watchdog) -> Self {
        Reader { snapshot, watchdog, cache: OnceLock::new(), failures: Mutex::default() }
    }

    /// From now on, IR is looked for in the cache and stored there.
    pub fn use_cache(&self, cache: &'a Cache<'a>) {
        self.cache.get_or_init(|| cache);
    }

    /// A diagnostic for each file among `lookups` that could not be read or parsed. The linker takes what
    /// such a helper or production file defines for missing, which must not pass in silence.
    pub fn faults_among(&self, lookups: &[Lookup], link: &Link<'_>) -> Vec<Diagnostic> {
        let fault = |lookup: &Lookup| match lookup {
            Lookup::Content(file) if link.frontend().language(file).is_some() => {
                link.try_module(file).map_or_else(|cause| Some(not_audited(file, cause)), first_error)
            }
            Lookup::Content(file) => self.failures().get(file).map(|failure| not_audited(file, &failure.cause)),
            _ => None,
        };
        lookups.iter().filter_map(fault).collect()
    }

    /// Whether a file among `lookups` failed for a cause that may lie in this run, which must not be cached.
    pub fn may_fail_by_chance(&self, lookups: &[Lookup]) -> bool {
        let failures = self.failures();
        let is_passing = |file| failures.get(file).is_some_and(|failure: &Failure| !failure.is_lasting);
        lookups.iter().any(|lookup| matches!(lookup, Lookup::Content(file) if is_passing(file)))
    }

    fn remember(&self, file: FileId, cause: &str, is_lasting: bool) {
        let mut failures = self.failures();
        let failure = Failure { cause: cause.to_owned(), is_lasting };
        failures.entry(self.files().path(file).to_owned()).or_insert(failure).is_lasting &= is_lasting;
    }

    fn lower(&self, file: FileId, frontend: &dyn Frontend) -> Result<Ir, String> {
        let (path, text) = (self.files().path(file), self.text(file)?);
        if text.len() > MAX_LINE_BYTES && text.lines().any(|line| line.len() > MAX_LINE_BYTES) {
            return Err(format!("it has a line longer than the limit of {} MiB", MAX_LINE_BYTES >> 20));
        }
        let lowered = self.watchdog.guard(path, || frontend.lower(path, &text));
        let ir = lowered.inspect_err(|cause| self.remember(file, cause, false))??;
        let Some(line) = conflict_line(&text) else { return Ok(ir) };
        // Markers that parse are data in a string. Real ones would make the two sides look like copies.
        let module = Module::new(file, path.to_owned(), ir);
        if module.root().has(Flags::DAMAGED) {
            return Err(format!("it has an unresolved merge conflict at line {line}"));
        }
        Ok(module.into_ir())
    }

    fn failures(&self) -> MutexGuard<'_, FxHashMap<String, Failure>> {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Source for Reader<'_> {
    fn files(&self) -> &Files {
        self.snapshot.files()
    }

    fn text(&self, file: FileId) -> Result<Arc<str>, String> {
        self.snapshot
            .text(file)
            .inspect_err(|cause| self.remember(file, cause, self.snapshot.always_fails_with(file, cause)))
    }

    fn ir(&self, file: FileId, frontend: &dyn Frontend) -> Result<Ir, String> {
        let cached = self.cache.get().and_then(|cache| Some((cache, self.snapshot.content_digest(file).ok()?)));
        let Some((cache, content)) = cached else { return self.lower(file, frontend) };
        cache.ir(self.files().path(file), content, || self.lower(file, frontend))
    }
}

fn conflict_line(text: &str) -> Option<usize> {
    let mut lines = text.contains("\n>>>>>>>").then(|| text.lines())?;
    let first = lines.position(|line| line.starts_with("<<<<<<<"))?;
    lines.any(|line| line.starts_with("=======")).then_some(first + 1)
}
