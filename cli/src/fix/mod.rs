//! `testaudit fix`: from findings to a patch.
//!
//! Invariant: no text is printed or written before an audit has found it to test what the old text did.

mod check;
mod patch;
mod plan;
mod save;
mod summary;
mod task;
mod undo;
mod wanted;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use testaudit_engine::Known;
use testaudit_ir::link::Frontend;
use testaudit_rules::rewrite::{Rewritten, TextIndex};
use testaudit_rules::verdicts::Verdicts;

use self::patch::Direction;
use self::plan::{Change, Phase, Plan, Refusals};
use self::summary::Summary;
use self::wanted::Wanted;
use crate::arguments::{FixArguments, Only};
use crate::failure::failure;
use crate::output;
use crate::session::Session;
use crate::snapshot::Snapshot;
use crate::status::Status;

/// The new state of each file, by its path.
type Files = BTreeMap<String, Rewritten>;

pub(crate) fn run(arguments: &FixArguments, frontends: &[&dyn Frontend]) -> Result<Status> {
    if arguments.audit.only == Some(Only::Coverage) {
        return Err(failure("`fix` never invents a test, so it has nothing to do for coverage", "leave out --only"));
    }
    let mut session =
        Session::open(&arguments.audit, &arguments.selection.or_current_folder(&arguments.audit), frontends)?;
    // The coverage audit is what checks the edits.
    session.settings.only = None;
    // Held against the merge base, the copy to remove is the one that the change adds.
    let selected = session.audit(Known { at_base: true, ..Known::default() })?;
    let wanted = Wanted::new(&session, &selected, arguments);
    let widened = wanted.widen(&mut session, &selected).then(|| session.audit(Known::default())).transpose()?;

    let index = if wanted.is_empty() { TextIndex::default() } else { TextIndex::new(&session.snapshot, frontends) };
    let mut fixer = Fixer { session: &session, wanted, index, files: Files::new(), done: Vec::new() };
    let (last, skipped) = fixer.settle(&selected, widened.as_ref().unwrap_or(&selected))?;
    let changed = save::prepare(&session, &fixer.files)?;
    let undo = (arguments.write && !changed.is_empty()).then(|| undo::save(&session.root, &changed)).transpose()?;
    match &undo {
        Some(undo) => save::write(&session.root, &changed)
            .with_context(|| format!("the fix stopped; its undo patch is {}", undo.patch.display()))?,
        None => output::to_stdout(|out| patch::write(&session.root, &changed, Direction::Forward, out))?,
    }
    let on_disk = last.as_ref().filter(|_| arguments.write).unwrap_or(&selected);
    Summary { done: &fixer.done, skipped: &skipped, files: &changed, undo, before: &selected, on_disk }.print();
    Ok(Status::Passed)
}

struct Fixer<'a> {
    session: &'a Session<'a>,
    wanted: Wanted,
    index: TextIndex,
    files: Files,
    done: Vec<Change>,
}

impl Fixer<'_> {
    /// Edits until a fresh run would find nothing to do, since one edit can open the way for another.
    /// Gives the audit of the result, if anything changed, and what is left undone.
    fn settle(&mut self, selected: &Verdicts, baseline: &Verdicts) -> Result<(Option<Verdicts>, Vec<plan::Skip>)> {
        let mut latest: Option<Verdicts> = None;
        'rounds: loop {
            let mut skipped = Vec::new();
            for phase in [Phase::Removals, Phase::Merges] {
                let (findings, before) = (latest.as_ref().unwrap_or(selected), latest.as_ref().unwrap_or(baseline));
                let (plan, after) = self.checked_plan(phase, findings, before)?;
                if after.is_some() {
                    self.files.extend(plan.files);
                    self.done.extend(plan.changes);
                    latest = after;
                    continue 'rounds;
                }
                skipped.extend(plan.skipped);
            }
            return Ok((latest, skipped));
        }
    }

    /// Plans again without the changes that the audit faults, until it faults none. Gives that audit
    /// too, unless no change is left.
    fn checked_plan(&self, phase: Phase, findings: &Verdicts, before: &Verdicts) -> Result<(Plan, Option<Verdicts>)> {
        let (snapshot, mut refusals) = (with(&self.session.snapshot, &self.files), Refusals::default());
        loop {
            let plan = Plan::new(self.session, &snapshot, findings, &self.wanted, &self.index, phase, &refusals);
            if plan.changes.is_empty() {
                return Ok((plan, None));
            }
            let after = self.session.audit_of(&with(&snapshot, &plan.files))?;
            let faults = check::faults(before, &after, &plan.changes);
            if faults.is_empty() {
                return Ok((plan, Some(after)));
            }
            refusals.extend(faults);
        }
    }
}

fn with(snapshot: &Snapshot, files: &Files) -> Snapshot {
    snapshot.replacing(files.iter().map(|(path, file)| (path.as_str(), file.text.as_str())))
}
