//! From findings to edited files.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use testaudit_core::ir::Span;
use testaudit_core::link::Workspace;
use testaudit_core::rewrite::{Attempt, File, Proposal, ProposedTest, Rewriter, Rewritten, require};
use testaudit_core::verdicts::{
    Detail, EntryKind, Finding, Place, ProposedRow, ProposedTable, Standing, Test, Verdicts,
};

use super::Files;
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

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    RemoveTest,
    RemoveRow,
    Merge,
}

pub(super) struct Change {
    pub action: Action,
    pub file: String,
    /// The ids of the tests that it removes or edits.
    pub tests: Vec<String>,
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

/// One thing that a finding asks of one file.
struct Task<'v> {
    finding: &'v Finding,
    /// Positions in [`Verdicts::tests`].
    tests: Vec<usize>,
    work: Work<'v>,
}

enum Work<'v> {
    RemoveTest,
    RemoveRow { repeat: Span, first: Option<Span> },
    Merge(&'v ProposedTable, Vec<&'v ProposedRow>),
}

/// Some of a task's tests, and what came of them.
type Outcome = (Vec<usize>, Attempt<()>);

impl Plan {
    pub fn new(
        session: &Session<'_>,
        snapshot: &Snapshot,
        verdicts: &Verdicts,
        wanted: &Wanted,
        phase: Phase,
        refusals: &Refusals,
    ) -> Plan {
        let mut planner =
            Planner { verdicts, refusals, held: held(verdicts, phase), tasks: BTreeMap::new(), plan: Plan::default() };
        let is_wanted = |finding: &&Finding| {
            !matches!(finding.standing, Standing::Suppressed(_))
                && finding.tests.iter().any(|&test| wanted.holds(&verdicts.tests[test]))
        };
        verdicts.findings.iter().filter(is_wanted).for_each(|finding| planner.add(finding, phase));

        let tasks = std::mem::take(&mut planner.tasks);
        let workspaces: Vec<_> = session.frontends.iter().map(|frontend| Workspace::new(snapshot, *frontend)).collect();
        let edit = |(path, tasks): (&&str, &Vec<Task<'_>>)| {
            require(wanted.allows(path), "it lies outside the paths given")?;
            require(snapshot.link_target(path).is_none(), "its file is a symbolic link")?;
            let frontend = session.frontends.iter().position(|frontend| frontend.language(path).is_some());
            let workspace = &workspaces[frontend.ok_or("no frontend reads its file")?];
            watchdog::guard(path, || edit_file(workspace, &snapshot.read(path)?, path, tasks, verdicts))?
        };
        let edited: Vec<_> = tasks.par_iter().map(edit).collect();
        for ((path, tasks), edited) in tasks.iter().zip(edited) {
            planner.record(path, tasks, edited);
        }
        planner.plan
    }
}

/// The tests that a person must look at first, each with the reason.
fn held(verdicts: &Verdicts, phase: Phase) -> FxHashMap<usize, String> {
    let reason = |finding: &Finding| match (&finding.standing, &finding.detail) {
        (Standing::Suppressed(_), Detail::Duplicates { .. } | Detail::Table(_)) if phase == Phase::Merges => {
            Some(format!("a comment suppresses `{}` for it", finding.rule.id))
        }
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
    tasks: BTreeMap<&'v str, Vec<Task<'v>>>,
    plan: Plan,
}

impl<'v> Planner<'v> {
    fn add(&mut self, finding: &'v Finding, phase: Phase) {
        let tests = &self.verdicts.tests;
        match (&finding.detail, phase) {
            (Detail::Duplicates { keep, repair }, Phase::Removals) => {
                for &copy in finding.tests.iter().filter(|&test| test != keep) {
                    if repair.contains(&copy) {
                        self.skip(finding, &[copy], "its title promises something that its body lacks; repair it");
                    } else if self.is_free(finding, copy) {
                        self.assign(
                            &tests[copy].place.file,
                            Task { finding, tests: vec![copy], work: Work::RemoveTest },
                        );
                    }
                }
            }
            (Detail::Rows(rows), Phase::Removals) if finding.tests.iter().all(|&test| self.is_free(finding, test)) => {
                for row in rows {
                    let first = (row.first.file == row.repeat.file).then_some(row.first.span);
                    let work = Work::RemoveRow { repeat: row.repeat.span, first };
                    self.assign(&row.repeat.file, Task { finding, tests: finding.tests.clone(), work });
                }
            }
            (Detail::Table(table), Phase::Merges) => {
                let mut by_file: BTreeMap<&str, Vec<&ProposedRow>> = BTreeMap::new();
                for row in table.rows.iter().filter(|row| self.is_free(finding, row.test)) {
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
        let known = self.plan.changes.len();
        for (task, outcomes) in tasks.iter().zip(outcomes) {
            let action = match task.work {
                Work::RemoveTest => Action::RemoveTest,
                Work::RemoveRow { .. } => Action::RemoveRow,
                Work::Merge(..) => Action::Merge,
            };
            for (tests, outcome) in outcomes {
                match outcome {
                    Ok(()) => {
                        let tests = tests.iter().map(|&test| self.verdicts.tests[test].id.clone()).collect();
                        self.plan.changes.push(Change { action, file: path.to_owned(), tests });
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

/// The new file, and the outcomes of each task.
fn edit_file(
    workspace: &Workspace<'_>,
    text: &str,
    path: &str,
    tasks: &[Task<'_>],
    verdicts: &Verdicts,
) -> Attempt<(Rewritten, Vec<Vec<Outcome>>)> {
    let link = workspace.link();
    let runners = verdicts.tests.iter().filter(|test| test.place.file == path).flat_map(|test| &test.run_by);
    let runners: BTreeSet<_> = runners.map(|&file| verdicts.test_files[file].file.as_str()).collect();
    let file = File::open(&link, path, text, &runners.into_iter().collect::<Vec<_>>())?;
    let mut rewriter = Rewriter::new(&file);
    let mut perform = |task: &Task<'_>| match &task.work {
        Work::RemoveTest => vec![(task.tests.clone(), rewriter.remove_test(verdicts.tests[task.tests[0]].place.span))],
        Work::RemoveRow { repeat, first } => vec![(task.tests.clone(), rewriter.remove_row(*repeat, *first))],
        Work::Merge(table, rows) => {
            let tests = rows.iter().map(|row| proposed_test(verdicts, row)).collect();
            let outcomes = rewriter.merge(&Proposal { columns: &table.columns, tests }).into_iter();
            outcomes.map(|(set, outcome)| (set.into_iter().map(|row| task.tests[row]).collect(), outcome)).collect()
        }
    };
    let outcomes = tasks.iter().map(&mut perform).collect();
    Ok((rewriter.finish()?, outcomes))
}

fn proposed_test<'v>(verdicts: &'v Verdicts, row: &'v ProposedRow) -> ProposedTest<'v> {
    let test = &verdicts.tests[row.test];
    let entry_points = test.entry_points.iter().map(|&entry_point| &verdicts.entry_points[entry_point]);
    let named = entry_points.filter(|entry_point| !matches!(entry_point.kind, EntryKind::Route | EntryKind::Command));
    let subject = named.min_by_key(|entry_point| entry_point.kind == EntryKind::Constructor).and_then(|entry_point| {
        let name = entry_point.name.split('(').next()?;
        name.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').find(|word| !word.is_empty())
    });
    let cells = row.cells.iter().map(|cell| &cell.spans[..]).collect();
    ProposedTest { span: test.place.span, cells, subject: subject.unwrap_or_default() }
}
