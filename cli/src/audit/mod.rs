//! From a snapshot to the verdicts that touch the selection.
//!
//! Invariant: a selection narrows what is parsed and reported, never the evidence for a result.

mod circles;
mod conventions;
mod diff;
mod facts;
mod held;
mod includes;
mod judging;
mod linking;
mod lookups;
mod manifests;
mod merge;
mod positions;
mod projects;
mod reach;
mod reader;
mod retain;
mod scope;
mod suppress;
mod touch;
mod unread;

use anyhow::Result;
use testaudit_ir::Diagnostic;
use testaudit_ir::link::Source;
use testaudit_rules::verdicts::{Standing, Verdicts};

use self::circles::Circles;
use self::diff::{Change, Diff};
use self::facts::Facts;
use self::judging::Side;
use self::linking::Linker;
use self::lookups::Lookups;
use self::projects::Projects;
use self::scope::Scope;
use self::touch::{Selected, Touched, Touching};
use crate::gate::{self, Record};
use crate::progress::Progress;
use crate::session::Session;
use crate::snapshot::Snapshot;

/// The findings that do not gate.
#[derive(Clone, Copy, Default)]
pub(crate) struct Known<'a> {
    pub baseline: &'a [Record],
    /// Those that the merge base has too.
    pub at_base: bool,
}

pub(crate) fn run(session: &Session<'_>, snapshot: &Snapshot, known: Known<'_>) -> Result<Verdicts> {
    let (lookups, progress) = (Lookups::default(), Progress::new());
    let linker = Linker { session, snapshot, lookups: &lookups, progress: &progress, spare: Default::default() };
    let projects = Projects::all(snapshot.files(), session.frontends);
    let base = session.base.as_ref().map(|(_, base)| (base, changes(session, snapshot, base)));
    let mut audit = Audit {
        linker: &linker,
        projects: &projects,
        scope: Scope::new(&projects, snapshot),
        paths: (!session.paths.is_empty()).then(|| Selected::new(&session.paths, session)),
        diff: base.as_ref().map(|(base, changed)| Diff::new(&linker, base, changed)),
    };
    audit.seed();
    let (facts, change) = audit.gather();
    let verdicts = audit.decide(&facts, change.as_ref(), known);
    session.cache.iter().for_each(|cache| cache.prune());
    session.repository.iter().try_for_each(|repository| repository.check_reads())?;
    Ok(verdicts)
}

/// The sorted paths that differ from the merge base.
fn changes(session: &Session<'_>, head: &Snapshot, base: &Snapshot) -> Vec<String> {
    let mut changed = head.changes_since(base);
    changed.extend(unread::changed_in_output(session, head, base));
    changed.sort();
    changed.dedup();
    changed
}

struct Audit<'a> {
    linker: &'a Linker<'a>,
    projects: &'a [Projects<'a>],
    scope: Scope<'a>,
    paths: Option<Selected<'a>>,
    diff: Option<Diff<'a>>,
}

impl Audit<'_> {
    /// Starts the scope with the projects that may read the selection.
    fn seed(&mut self) {
        let Linker { session, snapshot, .. } = self.linker;
        match (&self.diff, &self.paths) {
            (Some(diff), _) => diff.seed(&mut self.scope),
            (None, Some(paths)) => {
                paths.add_governed(&mut self.scope);
                let inside = session.paths.iter().flat_map(|path| snapshot.files().below(path));
                let sources = inside.filter(|file| session.frontend_of(file).is_some());
                let named = session.paths.iter().filter(|path| snapshot.files().id(path).is_some());
                self.scope.add_readers_of(sources.chain(named).map(String::as_str));
            }
            (None, None) => self.scope.add_folder(""),
        }
    }

    /// Links the scope, and widens it until every entry point that is touched has its whole suite.
    fn gather(&mut self) -> (Facts, Option<Change>) {
        let mut facts = Facts::default();
        loop {
            self.linker.link(self.projects, |frontend, project| self.scope.has(frontend, project), &mut facts);
            let touched =
                self.diff.as_mut().map(|diff| diff.affected(&facts)).or_else(|| self.touched_by_paths(&facts));
            if touched.is_some_and(|touched| touched.widen(&facts, &mut self.scope)) {
                continue;
            }
            let Some(diff) = &mut self.diff else { return (facts, None) };
            if let Some(change) = diff.link_base(&facts, &mut self.scope) {
                return (facts, Some(change));
            }
        }
    }

    /// Judges what the selection may touch, and keeps what it does touch.
    fn decide(&self, facts: &Facts, change: Option<&Change>, known: Known<'_>) -> Verdicts {
        let mut circles = Circles::of(facts);
        let (diff, paths) = (self.diff.as_ref().zip(change), self.paths.as_ref().zip(self.touched_by_paths(facts)));
        let before = diff.map(|(diff, change)| diff.judge_base(change, &mut circles));
        if let (None, Some((paths, touched))) = (diff, &paths) {
            Circles::narrow(&mut [&mut circles], paths.wanted(facts, touched).collect());
        }
        let mut verdicts = self.judge(&circles, known);
        if let Some(before) = before.as_ref().filter(|_| known.at_base) {
            let records: Vec<Record> = before.findings.iter().map(Record::of).collect();
            gate::mark(&mut verdicts.findings, &records, &Standing::Existing, |_| true);
        }
        let by_paths = paths.map(|(paths, touched)| paths.touching(&verdicts, facts, &touched));
        let by_diff = diff.zip(before).map(|((diff, change), before)| diff.touching(change, &before, facts, &verdicts));
        if let Some(touching) = by_paths.into_iter().chain(by_diff).reduce(Touching::and) {
            touching.apply(&mut verdicts);
        }
        let Linker { session, snapshot, .. } = self.linker;
        let unread = unread::diagnostics(self, facts, change.map(|change| &change.earlier), &verdicts);
        verdicts.diagnostics.extend(includes::unmatched(&session.settings, snapshot, self.projects));
        verdicts.diagnostics.extend(unread);
        verdicts.diagnostics.sort();
        verdicts
    }

    fn judge(&self, circles: &Circles<'_>, known: Known<'_>) -> Verdicts {
        let Linker { session, snapshot, .. } = self.linker;
        // A plain diff stays equal to the full run; a gate on what is new blames the new copy.
        let blamed = self.diff.as_ref().filter(|_| known.at_base).map_or(&[][..], |diff| diff.changed);
        let side = Side::Head { blamed, judges_all_under: &|file| self.judges_all_under(file) };
        let mut verdicts = judging::judge(circles, snapshot, &session.settings, side);
        suppress::apply(&mut verdicts, circles, snapshot, &session.settings);
        let failures = session.frontends.iter().filter_map(|frontend| frontend.failure());
        verdicts.diagnostics.extend(failures.map(|cause| Diagnostic::incomplete(".", None, "plugin", cause)));
        verdicts.diagnostics.sort();
        verdicts.diagnostics.dedup();
        // A record of a file that was not audited may still stand for a finding there.
        let unjudged = circles.unjudged_files();
        let is_audited = |file: &str| {
            !self.scope.leaves_out(file) && !unjudged.contains(file) || snapshot.files().id(file).is_none()
        };
        gate::mark(&mut verdicts.findings, known.baseline, &Standing::Baselined, is_audited);
        verdicts
    }

    /// A selection judges all that a file of conventions governs only if it holds that file, or the settings.
    fn judges_all_under(&self, conventions: &str) -> bool {
        let session = self.linker.session;
        let governs = |path: &String| path == conventions || Some(path) == session.settings.file.as_ref();
        match &self.diff {
            Some(diff) => diff.changed.iter().any(governs),
            None => session.paths.is_empty() || session.paths.iter().any(governs),
        }
    }

    fn touched_by_paths(&self, facts: &Facts) -> Option<Touched> {
        let (paths, session) = (self.paths.as_ref()?, self.linker.session);
        let mut is_read = Vec::new();
        self.linker.lookups.extend(&mut is_read, |lookup| paths.is_read_by(lookup, session));
        Some(Touched::new(facts, |held| held.reads.iter().any(|&lookup| is_read[lookup as usize])))
    }
}
