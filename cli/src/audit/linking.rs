//! Gets the facts of projects: spare ones first, then cached ones, and only then by parsing.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use testaudit_core::coverage;
use testaudit_core::facts::{FileFacts, SourceFileFacts, TestFileFacts};
use testaudit_core::frontend::Frontend;
use testaudit_core::link::{Lookup, Workspace};

use super::facts::{Facts, OfFile, Spare};
use super::lookups::{self, Lookups, Reads};
use super::projects::Projects;
use super::reader::{Reader, UNREADABLE, not_audited};
use crate::cache::{Entry, Pack};
use crate::progress::Progress;
use crate::session::Session;
use crate::snapshot::Snapshot;
use crate::{frontends, watchdog};

pub(super) struct Linker<'a> {
    pub session: &'a Session<'a>,
    pub snapshot: &'a Snapshot,
    pub lookups: &'a Lookups,
    pub progress: &'a Progress,
    pub spare: (Spare<TestFileFacts>, Spare<SourceFileFacts>),
}

/// The work on one project. Its IR is dropped with it.
struct Job<'a> {
    linker: &'a Linker<'a>,
    frontend: &'a dyn Frontend,
    project: &'a str,
    reader: &'a Reader<'a>,
    workspace: Workspace<'a>,
    /// `None` where nothing is cached. With the pack, the position of each of its lookups in the run's table.
    cached: Option<(Pack, Reads)>,
    fresh: Mutex<Vec<Entry>>,
}

impl Linker<'_> {
    /// Adds to `facts` each project that it lacks and that is `wanted`, by frontend and folder.
    pub fn link(&self, all: &[Projects<'_>], wanted: impl Fn(&str, &str) -> bool, facts: &mut Facts) {
        let mut jobs = Vec::new();
        for Projects { frontend, files } in all {
            let is_due = |project: &str| {
                wanted(frontend.name(), project)
                    && !facts.reached.contains_key(&(frontend.name().into(), project.into()))
            };
            let due = files.iter().filter(|(project, files)| !files.is_empty() && is_due(project));
            jobs.extend(due.map(|(&project, files)| (*frontend, project, files)));
        }
        facts.append(
            jobs.par_iter().map(|&(frontend, project, files)| self.project(frontend, project, files)).collect(),
        );
    }

    fn project(&self, frontend: &dyn Frontend, project: &str, files: &[&str]) -> Facts {
        let (mut facts, reader) = (Facts::default(), Reader::new(self.snapshot));
        let workspace = Workspace::new(&reader, frontend);
        let mut job =
            Job { linker: self, frontend, project, reader: &reader, workspace, cached: None, fresh: Mutex::default() };
        let folder = if project.is_empty() { "." } else { project };
        let test_files = watchdog::guard(folder, || job.test_files(files)).unwrap_or_else(|cause| {
            facts.diagnostics.push(not_audited(folder, &cause));
            Vec::new()
        });
        let (only, answer) =
            (format!("{:?}", self.session.settings.only), |lookup: &Lookup| lookups::answer(self.snapshot, lookup));
        let name = [frontend.name(), project, &only];
        // What a plugin answers can change without any file changing.
        let cache = self.session.cache.as_ref().filter(|_| !test_files.is_empty() && frontends::is_built_in(frontend));
        job.cached = cache.map(|cache| {
            let pack = cache.read(&name).and_then(|bytes| Pack::decode(bytes, &answer)).unwrap_or_default();
            let positions = self.lookups.intern(pack.lookups().map(|lookup| &**lookup));
            (pack, positions)
        });

        facts.tests.extend(job.all(&test_files, &self.spare.0));
        let mut reached = Vec::new();
        loop {
            let wanted = coverage::wanted_sources(&facts.tests.facts, &facts.sources.facts);
            if wanted.is_empty() {
                break;
            }
            facts.sources.extend(job.all(&wanted, &self.spare.1));
            reached.extend(wanted);
        }
        facts.reached.insert((frontend.name().to_owned(), project.to_owned()), reached);

        let fresh = job.fresh.into_inner().unwrap_or_else(PoisonError::into_inner);
        drop(job.workspace);
        if let Some((cache, (pack, _))) = cache.zip(job.cached).filter(|_| !fresh.is_empty()) {
            pack.encode_with(fresh, &answer).inspect(|bytes| cache.write(&name, bytes));
        }
        facts
    }
}

impl Job<'_> {
    fn test_files(&self, files: &[&str]) -> Vec<String> {
        let (settings, link) = (&self.linker.session.settings, self.workspace.link());
        let is_test = |file: &str| self.frontend.is_test_file(&link, file) && settings.audits_test_file(file);
        // A link to a test file is that file again, and no copy of it.
        let is_alias = |file: &str| self.linker.snapshot.link_target(file).is_some_and(is_test);
        files.iter().filter(|file| is_test(file) && !is_alias(file)).map(|&file| file.to_owned()).collect()
    }

    fn all<F: OfFile>(&self, files: &[String], spare: &Spare<F>) -> Vec<(F, Reads)> {
        self.linker.progress.expect(files.len());
        let one = |file: &String| {
            let key = format!("{} {file}", F::KIND);
            let found = spare.take(file).or_else(|| self.load(&key)).unwrap_or_else(|| self.link(file, key));
            self.linker.progress.advance();
            found
        };
        files.par_iter().with_max_len(1).map(one).collect()
    }

    fn load<F: OfFile>(&self, key: &str) -> Option<(F, Reads)> {
        let (pack, positions) = self.cached.as_ref()?;
        let (bytes, lookups) = pack.get(key)?;
        Some((postcard::from_bytes(bytes).ok()?, lookups.iter().map(|&lookup| positions[lookup as usize]).collect()))
    }

    fn link<F: OfFile>(&self, file: &str, key: String) -> (F, Reads) {
        let linked = watchdog::guard(file, || F::link(&self.workspace, file, self.linker.session.settings.only));
        let finished = linked.is_ok();
        let mut facts = linked.unwrap_or_else(|cause| self.given_up(file, &cause));
        let lookups = std::mem::take(&mut facts.about_mut().lookups);
        let reads = self.linker.lookups.intern(lookups.iter());
        let diagnostics = &mut facts.about_mut().diagnostics;
        if finished {
            diagnostics.extend(self.reader.faults_among(&lookups, &self.workspace.link()));
        }
        if self.cached.is_some()
            && diagnostics.iter().all(|diagnostic| diagnostic.code != UNREADABLE)
            && let Ok(bytes) = postcard::to_stdvec(&facts)
        {
            let entry = Entry { key, lookups: self.linker.lookups.get(&reads), facts: bytes };
            self.fresh.lock().unwrap_or_else(PoisonError::into_inner).push(entry);
        }
        (facts, reads)
    }

    fn given_up<F: OfFile>(&self, file: &str, cause: &str) -> F {
        let mut facts = F::default();
        *facts.about_mut() = FileFacts {
            file: file.to_owned(),
            frontend: self.frontend.name().to_owned(),
            language: self.frontend.language(file).unwrap_or_default().to_owned(),
            project: self.project.to_owned(),
            diagnostics: vec![not_audited(file, cause)],
            lookups: vec![Lookup::Content(file.to_owned())],
            ..FileFacts::default()
        };
        facts
    }
}
