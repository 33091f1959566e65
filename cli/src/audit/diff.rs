//! What a change touches, at its head or at its merge base.

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_core::facts::FileFacts;
use testaudit_core::hash::Digest;
use testaudit_core::link::{Lookup, Source};
use testaudit_core::path;
use testaudit_core::verdicts::{Finding, Verdicts};

use super::facts::{Batch, Facts, OfFile, Spare};
use super::judging::judge;
use super::linking::Linker;
use super::lookups::{self, Reads};
use super::projects::{Projects, is_within};
use super::scope::Scope;
use super::touch::{Selected, Touched, Touching};
use crate::snapshot::Snapshot;

pub(super) struct Diff<'a> {
    head: &'a Linker<'a>,
    base: &'a Snapshot,
    pub changed: &'a [String],
    selected: Selected<'a>,
    /// One for each lookup of the run.
    effects: Vec<Effect>,
}

/// What the change does to the answer of a lookup.
#[derive(PartialEq)]
enum Effect {
    None,
    /// A listing differs. That touches only facts that come out differently.
    Listing,
    /// The manifest of this folder changed. Outside the folder it was read as one of a list.
    Manifest(String),
    Content,
}

impl<'a> Diff<'a> {
    pub fn new(head: &'a Linker<'a>, base: &'a Snapshot, changed: &'a [String]) -> Diff<'a> {
        Diff { head, base, changed, selected: Selected::new(changed, head.session), effects: Vec::new() }
    }

    pub fn seed(&self, scope: &mut Scope<'_>) {
        self.selected.add_governed(scope);
        scope.add_readers_of(self.changed.iter().map(String::as_str));
    }

    /// The facts for which any lookup has another answer on the other side of the change.
    pub fn affected(&mut self, facts: &Facts) -> Touched {
        let mut effects = std::mem::take(&mut self.effects);
        self.head.lookups.extend(&mut effects, |lookup| self.effect(lookup));
        self.effects = effects;
        Touched::new(facts, |_, reads| reads.iter().any(|&lookup| self.effects[lookup as usize] != Effect::None))
    }

    fn effect(&self, lookup: &Lookup) -> Effect {
        let (head, frontends) = (self.head.snapshot, self.head.session.frontends);
        let differs = match lookup {
            Lookup::Content(file) if self.changed.binary_search(file).is_err() => false,
            Lookup::Content(file) => {
                let is_manifest =
                    frontends.iter().any(|frontend| frontend.manifests().contains(&path::file_name(file)));
                return if is_manifest { Effect::Manifest(path::folder(file).to_owned()) } else { Effect::Content };
            }
            Lookup::Containing { folder, extension, words } => (self.changed.iter())
                .filter(|file| is_within(folder, file) && path::extension(file) == extension)
                .any(|file| lookups::holds_any(head, file, words) != lookups::holds_any(self.base, file, words)),
            _ => lookups::answer(head, lookup) != lookups::answer(self.base, lookup),
        };
        if differs { Effect::Listing } else { Effect::None }
    }

    fn reads_a_change(&self, about: &FileFacts, reads: &Reads) -> bool {
        reads.iter().any(|&lookup| match &self.effects[lookup as usize] {
            Effect::None | Effect::Listing => false,
            Effect::Manifest(folder) => is_within(folder, &about.file),
            Effect::Content => true,
        })
    }

    /// Audits the merge base, and gives its verdicts with what the change touches in `verdicts`.
    /// `None` if the base shows that `scope` was too narrow, which it then widens.
    pub fn compare(
        &mut self,
        mut facts: Facts,
        verdicts: &Verdicts,
        scope: &mut Scope<'_>,
    ) -> Option<(Verdicts, Touching)> {
        let session = self.head.session;
        let affected = self.affected(&facts);
        let mut touched = Touched::new(&facts, |about, reads| self.reads_a_change(about, reads));
        let (tests, sources) = (Side::new(&facts.tests, &affected.tests), Side::new(&facts.sources, &affected.sources));
        let spare = (lend(&mut facts.tests, &affected.tests), lend(&mut facts.sources, &affected.sources));

        let mut earlier = Facts::default();
        let projects = Projects::all(self.base.files(), session.frontends);
        let linker = Linker { snapshot: self.base, spare, ..*self.head };
        linker.link(&projects, |frontend, project| scope.has(frontend, project), &mut earlier);
        let affected = self.affected(&earlier);
        let mut touched_earlier = Touched::new(&earlier, |about, reads| self.reads_a_change(about, reads));
        let (tests_earlier, sources_earlier) =
            (Side::new(&earlier.tests, &affected.tests), Side::new(&earlier.sources, &affected.sources));
        tests.mark_different(&tests_earlier, &mut touched.tests, true);
        tests_earlier.mark_different(&tests, &mut touched_earlier.tests, true);
        sources.mark_different(&sources_earlier, &mut touched.sources, false);
        sources_earlier.mark_different(&sources, &mut touched_earlier.sources, false);
        if touched_earlier.widen(&earlier, scope) | touched.widen(&facts, scope) {
            return None;
        }

        let before = judge(&earlier, self.base, &session.settings, &[]);
        let mut touching = self.selected.touching(verdicts, &facts, &touched);
        carry_over(&before, &self.selected.touching(&before, &earlier, &touched_earlier), verdicts, &mut touching);
        Some((before, touching))
    }
}

/// Moves out the facts that hold at the base too, and leaves only what is said about their files.
fn lend<F: OfFile>(batch: &mut Batch<F>, affected: &[bool]) -> Spare<F> {
    let holding = batch.facts.iter_mut().zip(&mut batch.reads).zip(affected).filter(|(_, affected)| !**affected);
    Spare::new(holding.map(|((facts, reads), _)| {
        let lent = std::mem::take(facts);
        facts.about_mut().clone_from(lent.about());
        (lent, std::mem::take(reads))
    }))
}

/// Each file of one side of the change: its position, and the digest of its facts if they are affected.
struct Side(FxHashMap<String, (usize, Option<Digest>)>);

impl Side {
    fn new<F: OfFile>(batch: &Batch<F>, affected: &[bool]) -> Side {
        let one = |(at, facts): (usize, &F)| (facts.about().file.clone(), (at, affected[at].then(|| facts.digest())));
        Side(batch.facts.iter().enumerate().map(one).collect())
    }

    /// `if_absent` is the flag for a file that the other side lacks.
    fn mark_different(&self, other: &Side, touched: &mut [bool], if_absent: bool) {
        for (file, (position, digest)) in &self.0 {
            touched[*position] |= other.0.get(file).map_or(if_absent, |(_, other)| other != digest);
        }
    }
}

/// What was touched at the base is touched now: the entry point whose only boundary test is deleted.
fn carry_over(before: &Verdicts, was: &Touching, now: &Verdicts, touching: &mut Touching) {
    fn members<'v>(finding: &'v Finding, verdicts: &'v Verdicts) -> impl Iterator<Item = (Digest, &'v str)> {
        finding.tests.iter().map(|&test| (finding.fingerprint, verdicts.tests[test].id.as_str()))
    }
    let entries = before.entry_points.iter().zip(&was.kept.entry_points).filter(|(_, touched)| **touched);
    let entries: FxHashSet<&String> = entries.map(|(entry, _)| &entry.id).collect();
    let findings = before.findings.iter().zip(&was.kept.findings).filter(|(_, touched)| **touched);
    let findings: FxHashSet<_> = findings.flat_map(|(finding, _)| members(finding, before)).collect();
    for (entry, kept) in now.entry_points.iter().zip(&mut touching.kept.entry_points) {
        *kept |= entries.contains(&entry.id);
    }
    for (finding, kept) in now.findings.iter().zip(&mut touching.kept.findings) {
        *kept |= match finding.entry_point {
            Some(entry) => touching.kept.entry_points[entry],
            None => members(finding, now).any(|member| findings.contains(&member)),
        };
    }
}
