//! Which edits the findings ask for, and which are skipped.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use testaudit_engine::host::Snapshot as _;
use testaudit_ir::Place;
use testaudit_ir::link::Workspace;
use testaudit_rules::Audit;
use testaudit_rules::rewrite::{Attempt, Rewritten, TextIndex, require};
use testaudit_rules::verdicts::{Detail, Finding, ProposedRow, Standing, Test, Verdicts};

use super::Files;
use super::task::{self, Outcome, Task, Work};
use super::wanted::Wanted;
use crate::session::Session;
use crate::snapshot::Snapshot;
use crate::watchdog;

/// A table is made only of tests that no removal is left for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Removals,
    Merges,
}

pub(super) enum Action {
    /// With the test that stays.
    RemoveTest(Box<Test>),
    /// With the row's line.
    RemoveRow(u32),
    Merge,
}

pub(super) struct Change {
    pub action: Action,
    pub file: String,
    /// The tests that it removes or edits.
    pub tests: Vec<Test>,
}

pub(super) struct Skip {
    pub rule: &'static str,
    /// The id of the first test that it is about.
    pub test: String,
    pub title: String,
    pub place: Place,
    /// How many more tests it is about.
    pub others: usize,
    pub reason: String,
}

/// Why a test must be left alone, by its id.
pub(super) type Refusals = FxHashMap<String, String>;

#[derive(Default)]
pub(super) struct Plan {
    pub files: Files,
    pub changes: Vec<Change>,
    pub skipped: Vec<Skip>,
}

impl Plan {
    pub fn new(
        session: &Session<'_>,
        snapshot: &Snapshot,
        verdicts: &Verdicts,
        wanted: &Wanted,
        index: &TextIndex,
        phase: Phase,
        refusals: &Refusals,
    ) -> Plan {
        let mut planner = Planner {
            verdicts,
            refusals,
            held: held(verdicts, phase),
            faulty: faulty(verdicts),
            tasks: BTreeMap::new(),
            plan: Plan::default(),
        };
        let is_wanted = |finding: &&Finding| {
            !matches!(finding.standing, Standing::Suppressed(_))
                && finding.tests.iter().any(|&test| wanted.holds(finding, &verdicts.tests[test]))
        };
        verdicts.findings.iter().filter(is_wanted).for_each(|finding| planner.add(finding, phase));

        let tasks = std::mem::take(&mut planner.tasks);
        let workspaces: Vec<_> = session.frontends.iter().map(|frontend| Workspace::new(snapshot, *frontend)).collect();
        let edit = |(path, tasks): (&&str, &Vec<Task<'_>>)| {
            require(wanted.allows(path), "it lies outside the paths given")?;
            require(snapshot.link_target(path).is_none(), "its file is a symbolic link")?;
            let frontend = session.frontends.iter().position(|frontend| frontend.language(path).is_some());
            let workspace = &workspaces[frontend.ok_or("no frontend reads its file")?];
            watchdog::guard(path, || task::perform_all(workspace, index, &snapshot.read(path)?, path, tasks, verdicts))?
        };
        let edited: Vec<_> = tasks.par_iter().map(edit).collect();
        for ((path, tasks), edited) in tasks.iter().zip(edited) {
            planner.record(path, tasks, edited);
        }
        planner.plan
    }
}

/// The tests with a check that cannot fail, each with the rule that says so. They need mending and not deleting,
/// whatever that finding's standing.
fn faulty(verdicts: &Verdicts) -> FxHashMap<usize, &'static str> {
    let findings = verdicts.findings.iter().filter(|finding| finding.rule.audit == Audit::Assertions);
    findings.flat_map(|finding| finding.tests.iter().map(|&test| (test, finding.rule.id))).collect()
}

/// The tests that a person must look at first, each with the reason.
fn held(verdicts: &Verdicts, phase: Phase) -> FxHashMap<usize, String> {
    let reason = |finding: &Finding| match (&finding.standing, &finding.detail) {
        (Standing::Suppressed(_), Detail::Duplicates { .. } | Detail::Table(_)) if phase == Phase::Merges => {
            Some(format!("a comment suppresses `{}` for it", finding.rule.id))
        }
        _ if finding.rule.audit == Audit::Assertions => None,
        (Standing::Open | Standing::Existing, _) if finding.rule.verdict == "review" => {
            Some(format!("`{}` asks for a review of it", finding.rule.id))
        }
        (Standing::Open | Standing::Existing, Detail::Duplicates { .. }) if phase == Phase::Merges => {
            Some("it has a duplicate that must be settled first".to_owned())
        }
        _ => None,
    };
    let holding = verdicts.findings.iter().filter_map(|finding| Some((finding, reason(finding)?)));
    holding.flat_map(|(finding, reason)| finding.tests.iter().map(move |&test| (test, reason.clone()))).collect()
}

struct Planner<'v> {
    verdicts: &'v Verdicts,
    refusals: &'v Refusals,
    held: FxHashMap<usize, String>,
    faulty: FxHashMap<usize, &'static str>,
    tasks: BTreeMap<&'v str, Vec<Task<'v>>>,
    plan: Plan,
}

impl<'v> Planner<'v> {
    fn add(&mut self, finding: &'v Finding, phase: Phase) {
        let tests = &self.verdicts.tests;
        match (&finding.detail, phase) {
            (Detail::Duplicates { keep, repair, unsure }, Phase::Removals) => {
                for &copy in finding.tests.iter().filter(|&test| test != keep) {
                    if repair.contains(&copy) || unsure.contains(&copy) {
                        self.skip(finding, &[copy], "its title may promise a case that its body lacks");
                    } else if self.may_go(finding, copy) {
                        self.assign(
                            &tests[copy].place.file,
                            Task { finding, tests: vec![copy], work: Work::RemoveTest(*keep) },
                        );
                    }
                }
            }
            (Detail::Rows(rows), Phase::Removals) if finding.tests.iter().all(|&test| self.is_free(finding, test)) => {
                for row in rows {
                    if finding.tests.iter().all(|&test| tests[test].place.file == row.repeat.file) {
                        let task = Task { finding, tests: finding.tests.clone(), work: Work::RemoveRow(row) };
                        self.assign(&row.repeat.file, task);
                    } else {
                        self.skip(
                            finding,
                            &finding.tests,
                            "its rows are shared between files, which may count on each",
                        );
                    }
                }
            }
            (Detail::Table(table), Phase::Merges) => {
                let mut by_file: BTreeMap<&str, Vec<&ProposedRow>> = BTreeMap::new();
                for row in table.rows.iter().filter(|row| self.may_go(finding, row.test)) {
                    by_file.entry(&tests[row.test].place.file).or_default().push(row);
                }
                for (file, rows) in by_file {
                    let tests = rows.iter().map(|row| row.test).collect();
                    self.assign(file, Task { finding, tests, work: Work::Merge(table, rows) });
                }
            }
            _ => {}
        }
    }

    fn assign(&mut self, file: &'v str, task: Task<'v>) {
        self.tasks.entry(file).or_default().push(task);
    }

    /// Whether a test may be deleted or merged. Lists it as skipped if it may not.
    fn may_go(&mut self, finding: &Finding, test: usize) -> bool {
        let reason = self.faulty.get(&test).map(|rule| format!("`{rule}` asks for it to be mended"));
        reason.inspect(|reason| self.skip(finding, &[test], reason)).is_none() && self.is_free(finding, test)
    }

    /// Lists the test as skipped if it is not.
    fn is_free(&mut self, finding: &Finding, test: usize) -> bool {
        let reason = self.held.get(&test).or(self.refusals.get(&self.verdicts.tests[test].id)).cloned();
        reason.inspect(|reason| self.skip(finding, &[test], reason)).is_none()
    }

    fn skip(&mut self, finding: &Finding, tests: &[usize], reason: &str) {
        let Test { id, title, place, .. } = &self.verdicts.tests[tests[0]];
        self.plan.skipped.push(Skip {
            rule: finding.rule.id,
            test: id.clone(),
            title: title.clone(),
            place: place.clone(),
            others: tests.len() - 1,
            reason: reason.to_owned(),
        });
    }

    fn record(&mut self, path: &str, tasks: &[Task<'v>], edited: Attempt<(Rewritten, Vec<Vec<Outcome>>)>) {
        let (rewritten, outcomes) = match edited {
            Ok(edited) => edited,
            Err(reason) => return tasks.iter().for_each(|task| self.skip(task.finding, &task.tests, &reason)),
        };
        let (known, verdicts) = (self.plan.changes.len(), self.verdicts);
        for (task, outcomes) in tasks.iter().zip(outcomes) {
            let action = || match task.work {
                Work::RemoveTest(keep) => Action::RemoveTest(Box::new(verdicts.tests[keep].clone())),
                Work::RemoveRow(row) => Action::RemoveRow(row.repeat.line),
                Work::Merge(..) => Action::Merge,
            };
            for (tests, outcome) in outcomes {
                match outcome {
                    Ok(()) => {
                        let tests = tests.iter().map(|&test| verdicts.tests[test].clone()).collect();
                        self.plan.changes.push(Change { action: action(), file: path.to_owned(), tests });
                    }
                    Err(reason) => self.skip(task.finding, &tests, &reason),
                }
            }
        }
        if self.plan.changes.len() > known {
            self.plan.files.insert(path.to_owned(), rewritten);
        }
    }
}
