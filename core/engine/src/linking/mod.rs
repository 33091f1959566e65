//! Loads each project's facts: from the other side of a change if they hold for this one too, else from the cache, and
//! only then by parsing.

mod reader;

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_analysis::contracts::Mentions;
use testaudit_analysis::facts::{self, FileFacts, SourceFileFacts, TestFileFacts};
use testaudit_analysis::index::{self, FactIndex};
use testaudit_ir::Diagnostic;
use testaudit_ir::hash::Digest;
use testaudit_ir::link::{Frontend, Lookup, Workspace};
use testaudit_rules::Audit;

use self::reader::Reader;
use crate::cache::{Answers, Cache, Entry, Pack};
use crate::facts::lookups::{self, Lookups, Reads};
use crate::facts::{Cause, EncodedFacts, Facts, OfFile, OtherSourceFacts, UnreadFile, not_audited};
use crate::host::Snapshot;
use crate::projects::Projects;
use crate::request::Request;
use crate::unread::{self, Surroundings};

/// For each thread, the test files that are linked before their IR is freed.
const BATCH_FILES_PER_THREAD: usize = 64;

pub(crate) struct Linker<'a> {
    pub request: &'a Request<'a>,
    pub snapshot: &'a dyn Snapshot,
    pub lookups: &'a Lookups,
    pub cache: Option<&'a Cache<'a>>,
    pub reusable: ReusableFacts<'a>,
    /// The facts serve to tell what a change adds, which takes its checks and all of its code.
    pub compares: bool,
}

/// The projects to link, each by its frontend and folder.
pub(crate) trait Wanted {
    fn has(&self, frontend: &str, project: &str) -> bool;

    /// Whether it is known to have tests on either side of a change.
    fn has_tests(&self, frontend: &str, project: &str) -> bool;
}

/// Facts of another snapshot that hold for this one too, by kind and file.
#[derive(Default)]
pub(crate) struct ReusableFacts<'a>(FxHashMap<(&'static str, &'a str), &'a Arc<EncodedFacts>>);

impl<'a> ReusableFacts<'a> {
    pub fn new(facts: &'a Facts, holds: impl Fn(&str) -> bool) -> ReusableFacts<'a> {
        let tests = facts.tests.iter().map(|encoded| ((TestFileFacts::KIND, encoded.file()), encoded));
        let kind = |encoded: &EncodedFacts| {
            if encoded.index.has_contracts { SourceFileFacts::KIND } else { OtherSourceFacts::KIND }
        };
        let sources = facts.sources.iter().map(|encoded| ((kind(encoded), encoded.file()), encoded));
        ReusableFacts(tests.chain(sources).filter(|((_, file), _)| holds(file)).collect())
    }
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
    /// Adds to `facts` each project of the scope that it lacks.
    pub fn link(&self, all: &[Projects<'_>], scope: &impl Wanted, facts: &mut Facts) {
        let hidden = unread::in_output(self.request, self.snapshot);
        let all: Vec<_> =
            all.iter().map(|projects| Surroundings::new(self.request, self.snapshot, projects, &hidden)).collect();
        let mut jobs = Vec::new();
        for around in &all {
            let Projects { frontend, files } = around.projects;
            let is_due = |project: &str| {
                scope.has(frontend.name(), project)
                    && !facts.reached.contains_key(&(frontend.name().into(), project.into()))
            };
            let with_code = files.iter().filter(|(project, files)| !files.is_empty() || around.has_others(project));
            let due = with_code.filter(|(project, _)| is_due(project));
            jobs.extend(
                due.map(|(&project, files)| (around, project, files, scope.has_tests(frontend.name(), project))),
            );
        }
        let jobs = jobs.par_iter().with_max_len(1);
        facts.append(
            jobs.map(|&(around, project, files, is_tested)| self.project(around, project, files, is_tested)).collect(),
        );
    }

    /// The one audit that the facts must serve. The checks of a test are found with its calls, as a part of coverage.
    fn only(&self) -> Option<Audit> {
        self.request
            .settings
            .only
            .map(|only| if only == Audit::Assertions && self.compares { Audit::Coverage } else { only })
    }

    /// A project that `is_tested` on the other side of a change has all its code listed, even with no test of its own.
    fn project<'s>(&self, around: &Surroundings<'s>, project: &'s str, files: &[&str], is_tested: bool) -> Facts {
        let frontend = around.projects.frontend;
        let (mut facts, reader) = (Facts::default(), Reader::new(self.snapshot, self.request.watchdog));
        let workspace = Workspace::new(&reader, frontend);
        let mut job =
            Job { linker: self, frontend, project, reader: &reader, workspace, cached: None, fresh: Mutex::default() };
        let folder = if project.is_empty() { "." } else { project };
        let found = self.request.watchdog.guard(folder, || job.test_files(files));
        let (test_files, diagnostics) = found.unwrap_or_else(|cause| (Vec::new(), vec![not_audited(folder, &cause)]));
        facts.diagnostics = diagnostics;
        // What a plugin answers can change without any file changing.
        let cache = self.cache.filter(|_| (self.request.is_built_in)(frontend));
        let kind = format!("{:?}", (frontend.name(), project, self.only()));
        let cache = cache.map(|cache| (cache, cache.find_pack(&kind, files)));
        job.cached = cache.as_ref().map(|(cache, name)| {
            // Most files are parsed once and never again. The IR worth storing is what a later run needs.
            let bytes = cache.read_pack(name).inspect(|_| reader.use_cache(cache));
            let pack = bytes.and_then(|bytes| Pack::decode(bytes, &job)).unwrap_or_default();
            let positions = self.lookups.intern(pack.lookups().map(|lookup| &**lookup));
            (pack, positions)
        });

        facts.tests = job.tests(&test_files);
        job.prove_twins(&mut facts.tests);
        let unread = job.unread(around, project, files, &mut facts);
        facts.sources = job.sources(&facts.tests, &unread);
        facts.sources.extend(unread);
        if Audit::Coverage.is_wanted(self.only()) && (is_tested || facts.tests.iter().any(|it| it.index.has_tests)) {
            job.add_other_sources(files, &mut facts);
        }
        let reached = facts.sources.iter().map(|encoded| encoded.file().to_owned()).collect();
        facts.reached.insert((frontend.name().to_owned(), project.to_owned()), reached);

        if let Some(((cache, name), (pack, _))) = cache.zip(job.cached.take()) {
            let fresh = std::mem::take(job.fresh.get_mut().unwrap_or_else(PoisonError::into_inner));
            // Only the digests of the IR are needed from here on, and the pack may be as large as the IR.
            job.workspace.forget_all();
            let grown = (!fresh.is_empty()).then(|| pack.encode_with(fresh, &job)).flatten();
            grown.iter().for_each(|bytes| cache.write_pack(&name, bytes));
            if self.is_head_of_diff() {
                cache.keep_at_hand(&name, grown.map_or_else(|| pack.bytes(), Into::into));
            }
        }
        facts
    }

    fn is_compared(&self, file: &String) -> bool {
        self.compares && self.request.base.as_ref().is_some_and(|base| base.changed.contains(file))
    }

    /// Whether the same projects are about to be linked at the merge base.
    fn is_head_of_diff(&self) -> bool {
        self.request.base.as_ref().is_some_and(|base| !std::ptr::addr_eq(base.snapshot, self.snapshot))
    }
}

impl Job<'_> {
    /// The test files among `files`, and the damaged settings that may hide others.
    fn test_files(&self, files: &[&str]) -> (Vec<String>, Vec<Diagnostic>) {
        let (settings, link) = (self.linker.request.settings, self.workspace.link());
        let has_sections = |file: &str| !self.frontend.test_sections(&link, file).is_empty();
        let is_test = |file: &str| {
            (self.frontend.is_test_file(&link, file) || has_sections(file)) && settings.audits_test_file(file)
        };
        // A link to a test file is that file again, and no copy of it.
        let is_alias = |file: &str| self.linker.snapshot.link_target(file).is_some_and(is_test);
        let tests = files.iter().filter(|file| is_test(file) && !is_alias(file)).map(|&file| file.to_owned()).collect();
        (tests, link.damaged_settings())
    }

    fn tests(&mut self, files: &[String]) -> Vec<Arc<EncodedFacts>> {
        self.expect::<TestFileFacts>(files);
        let mut all = Vec::with_capacity(files.len());
        for batch in files.chunks(BATCH_FILES_PER_THREAD * rayon::current_num_threads()) {
            all.extend(self.all::<TestFileFacts>(batch));
            // Few test files are read by others. Those are lowered once more, and then stay.
            batch.iter().for_each(|file| self.workspace.forget(file));
        }
        all
    }

    /// Replaces the facts of the files whose tests have twins in other files by facts that hold the proof for those.
    fn prove_twins(&self, tests: &mut [Arc<EncodedFacts>]) {
        // Facts that are reused from another commit may have had other twins there.
        tests.iter_mut().for_each(|encoded| *encoded = Arc::clone(encoded.alone()));
        let twins = index::twins_in_other_files(&indexes(tests).collect::<Vec<_>>());
        let wanted = tests.par_iter_mut().zip(twins).with_max_len(1).filter(|(_, twins)| !twins.is_empty());
        wanted.for_each(|(encoded, twins)| {
            let (file, only) = (encoded.file(), self.linker.only());
            let key = format!("twins {} {file}", Digest::of(&postcard::to_stdvec(&twins).unwrap_or_default()));
            let link = || facts::of_test_file_with_twins(&self.workspace, file, only, &twins);
            let proven = self.load(&key).unwrap_or_else(|| self.link_with(file, key, link));
            *encoded = Arc::new(proven.in_place_of(Arc::clone(encoded)));
        });
    }

    /// Lists the project's unread tests in `facts`, and gives the facts of what they mention.
    fn unread<'s>(
        &self,
        around: &Surroundings<'s>,
        project: &'s str,
        files: &[&str],
        facts: &mut Facts,
    ) -> Vec<Arc<EncodedFacts>> {
        let Linker { request, snapshot, .. } = *self.linker;
        facts.unread = unread::in_project(request, snapshot, &self.workspace, files, &facts.tests);
        if !(request.is_built_in)(self.frontend) {
            // A plugin is the judge of which files in its language are tests.
            facts.unread.retain(|found| found.cause == Cause::Damaged);
        }
        let found = [facts.unread.clone(), around.others(project)].concat();
        if found.is_empty() || !Audit::Coverage.is_wanted(request.settings.only) {
            return Vec::new();
        }
        let mentions = unread::mentions(around, &self.workspace, project, &found);
        found.par_iter().zip(&mentions).map(|(found, mentions)| Arc::new(self.mentioned(found, mentions))).collect()
    }

    fn mentioned(&self, found: &UnreadFile, mentions: &Mentions) -> EncodedFacts {
        // The mentions rest on the text of a whole project. They are found anew in each run, and are part of the key.
        let lookups: Vec<Lookup> = found.lookups().collect();
        let digest = Digest::of(&postcard::to_stdvec(&(mentions, &lookups)).unwrap_or_default());
        let key = format!("unread {digest} {}", found.file);
        self.load(&key).unwrap_or_else(|| {
            let about = self.about(&found.facts_name());
            let link = || facts::of_unread_tests(&self.workspace, about.clone(), &found.file, mentions);
            let linked = self.linker.request.watchdog.guard(&found.file, link);
            let key = linked.is_ok().then_some(key);
            let mut facts = linked.unwrap_or_else(|cause| {
                let diagnostics = vec![not_audited(&found.file, &cause)];
                SourceFileFacts { about: FileFacts { diagnostics, ..about }, ..SourceFileFacts::default() }
            });
            let lookups = [std::mem::take(&mut facts.about.lookups), lookups].concat();
            self.encode(&facts, &lookups, key)
        })
    }

    /// The production files that the tests reach, or that `unread` ones may.
    fn sources(&self, tests: &[Arc<EncodedFacts>], unread: &[Arc<EncodedFacts>]) -> Vec<Arc<EncodedFacts>> {
        let mut sources = Vec::new();
        while let wanted @ [_, ..] =
            &index::wanted_sources(indexes(tests).chain(indexes(unread)), indexes(&sources))[..]
        {
            self.expect::<SourceFileFacts>(wanted);
            sources.extend(self.all::<SourceFileFacts>(wanted));
        }
        sources
    }

    /// Adds the rest of the production files of a project, and those of other projects that any leads to.
    fn add_other_sources(&self, files: &[&str], facts: &mut Facts) {
        let link = self.workspace.link();
        let is_production = |file: &&str| {
            let is_test_code = || self.frontend.is_test_code(&link, file) || self.frontend.is_test_file(&link, file);
            self.frontend.language(file).is_some()
                && self.linker.request.watchdog.guard(file, is_test_code) == Ok(false)
        };
        let mut known: FxHashSet<String> = facts.files().map(|encoded| encoded.file().to_owned()).collect();
        loop {
            let named = facts.files().flat_map(|encoded| encoded.index.files()).chain(files.iter().copied());
            let new = named.filter(|file| !known.contains(*file) && known.insert((*file).to_owned()));
            let wanted: Vec<String> = new.filter(is_production).map(str::to_owned).collect();
            if wanted.is_empty() {
                return;
            }
            // The constraints that changed code declares are a part of its contracts.
            let (changed, wanted): (Vec<_>, Vec<_>) =
                wanted.into_iter().partition(|file| self.linker.is_compared(file));
            self.expect::<SourceFileFacts>(&changed);
            facts.sources.extend(self.all::<SourceFileFacts>(&changed));
            self.expect::<OtherSourceFacts>(&wanted);
            facts.sources.extend(self.all::<OtherSourceFacts>(&wanted));
        }
    }

    fn expect<F: OfFile>(&self, files: &[String]) {
        let is_cached = |file| self.cached.as_ref().is_some_and(|(pack, _)| pack.get(&F::cache_key(file)).is_some());
        let missing = files.iter().filter(|file| self.reusable::<F>(file).is_none() && !is_cached(file));
        self.linker.request.progress.expect(missing.count());
    }

    fn reusable<F: OfFile>(&self, file: &str) -> Option<Arc<EncodedFacts>> {
        self.linker.reusable.0.get(&(F::KIND, file)).map(|&encoded| Arc::clone(encoded))
    }

    fn all<F: OfFile>(&self, files: &[String]) -> Vec<Arc<EncodedFacts>> {
        let one = |file: &String| {
            let own = || Arc::new(self.load(&F::cache_key(file)).unwrap_or_else(|| self.link::<F>(file)));
            self.reusable::<F>(file).unwrap_or_else(own)
        };
        files.par_iter().with_max_len(1).map(one).collect()
    }

    fn load(&self, key: &str) -> Option<EncodedFacts> {
        let (pack, positions) = self.cached.as_ref()?;
        let (bytes, lookups) = pack.get(key)?;
        EncodedFacts::from_cache(bytes, lookups.iter().map(|&lookup| positions[lookup as usize]).collect())
    }

    fn link<F: OfFile>(&self, file: &str) -> EncodedFacts {
        let link = || F::link(&self.workspace, file, self.linker.only());
        let encoded = self.link_with(file, F::cache_key(file), link);
        self.linker.request.progress.advance(file);
        encoded
    }

    fn link_with<F: OfFile>(&self, file: &str, key: String, link: impl FnOnce() -> F) -> EncodedFacts {
        let linked = self.linker.request.watchdog.guard(file, link);
        let finished = linked.is_ok();
        let mut facts = linked.unwrap_or_else(|cause| F::lacking(self.about(file), &cause));
        let lookups = std::mem::take(&mut facts.about_mut().lookups);
        if !F::REPORTS_FAULTS {
            facts.about_mut().diagnostics.clear();
        } else if finished {
            facts.about_mut().diagnostics.extend(self.reader.faults_among(&lookups, &self.workspace.link()));
        }
        self.encode(&facts, &lookups, finished.then_some(key))
    }

    /// Encodes facts, and caches them under `key` if there is one.
    fn encode(&self, facts: &impl OfFile, lookups: &[Lookup], key: Option<String>) -> EncodedFacts {
        let encoded = EncodedFacts::new(facts, self.linker.lookups.intern(lookups.iter()));
        if let Some(key) = key.filter(|_| self.cached.is_some() && !self.reader.may_fail_by_chance(lookups)) {
            for lookup in lookups {
                if let Lookup::Nodes { file, .. } = lookup {
                    self.workspace.keep_digests(file);
                }
            }
            let entry = Entry { key, lookups: self.linker.lookups.get(&encoded.reads), facts: encoded.encoded() };
            self.fresh.lock().unwrap_or_else(PoisonError::into_inner).push(entry);
        }
        encoded
    }

    /// What can be said of a file without linking it.
    fn about(&self, file: &str) -> FileFacts {
        FileFacts {
            file: file.to_owned(),
            frontend: self.frontend.name().to_owned(),
            language: self.frontend.language(file).unwrap_or_default().to_owned(),
            project: self.project.to_owned(),
            lookups: vec![Lookup::Content(file.to_owned())],
            ..FileFacts::default()
        }
    }
}

impl Answers for Job<'_> {
    fn quick(&self, lookup: &Lookup) -> Digest {
        lookups::answer(self.linker.snapshot, lookup)
    }

    fn exact(&self, lookup: &Lookup) -> Option<Digest> {
        let path = |&file| self.linker.snapshot.files().path(file);
        match lookup {
            Lookup::Nodes { file, read } => self.workspace.digest_of_nodes(file, read),
            Lookup::Declaring(search) => Some(lookups::list(self.workspace.files_declaring(search).iter().map(path))),
            _ => None,
        }
    }
}

fn indexes(files: &[Arc<EncodedFacts>]) -> impl Iterator<Item = &FactIndex> {
    files.iter().map(|encoded| &encoded.index)
}
