//! State that outlives a test and is no variable of the tests: that of the code under test, of libraries, and of the
//! process. Where what a test checks may depend on it, an identical test may still check something else.
//!
//! The answer takes all the code that a test may reach, so it is worked out only for tests that have a twin.

mod background;
mod code;
mod indirect;
mod other_files;
mod state;
mod trail;
mod uses;

use std::cell::OnceCell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, Status, TestRun};
use testaudit_ir::{Module, Node};

use self::code::RunCode;
pub(super) use self::trail::Resets;
use self::trail::Trail;
use self::uses::{Use, Uses};
use super::suite_index::Memo;
use crate::calls::{self, Registrations};
use crate::language;

/// What keeps a test from standing in for its twins. Each text is a description.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Lasting {
    /// State that the test reads, and may leave changed for its twin.
    pub carried: Option<Box<str>>,
    /// The last change by another test or a hook of its file that is still in force. Twins must agree on it.
    pub left_behind: Option<Box<str>>,
    /// The changes that loading its file makes to state that it reads. Twins must agree on these too.
    pub loaded: Option<Box<str>>,
    /// State that it reads and that a test of any file may change, so that only a twin in its own file is proven.
    pub exposed: Option<Box<str>>,
}

/// Where the twins of a test are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Twins {
    InItsFile,
    InOtherFiles,
}

/// Examines the runs of one test file.
pub(super) struct Examiner<'r, 'w> {
    link: &'r Link<'w>,
    runs: &'r [TestRun<'w>],
    uses: Uses<'r, 'w>,
    code: Memo<usize, Rc<RunCode<'w>>>,
    /// The runs whose traced calls leave something changed, with what that is.
    changes: OnceCell<Vec<(usize, Vec<Use<'w>>)>>,
    /// For a run, what all the code that it may reach leaves changed.
    reachable_changes: Memo<usize, Rc<[Use<'w>]>>,
    registrations: OnceCell<Registrations>,
    loaded: OnceCell<Vec<&'w Module>>,
}

impl<'r, 'w> Examiner<'r, 'w> {
    pub fn new(link: &'r Link<'w>, runs: &'r [TestRun<'w>]) -> Self {
        let (code, changes, reachable_changes, registrations, loaded) = Default::default();
        Examiner { link, runs, uses: Uses::new(link), code, changes, reachable_changes, registrations, loaded }
    }

    /// `is_twin` tells the other runs that are identical to this one.
    pub fn examine(&self, run: usize, twins: Twins, is_twin: impl Fn(usize) -> bool) -> Lasting {
        let mut trail = self.trail(run);
        trail.forget(&self.background(run, &trail, &is_twin));
        if let Some(state) = trail.carried(Resets::Count) {
            return Lasting { carried: Some(state.into()), ..Lasting::default() };
        }
        let mut lasting = self.changed_by_others(run, &trail, is_twin);
        if twins == Twins::InOtherFiles {
            lasting.loaded = other_files::changed_by_loading(self.link, &trail, self.loaded()).map(Box::from);
            lasting.exposed = other_files::exposed(self.link, &trail, &self.runs[run]).map(Box::from);
        }
        lasting
    }

    /// State that one pass through a run may leave changed for the next.
    pub fn carried(&self, run: usize, resets: Resets) -> Option<String> {
        self.trail(run).carried(resets)
    }

    fn code(&self, run: usize) -> Rc<RunCode<'w>> {
        self.code.get(run, || Rc::new(RunCode::of(self.link, &self.runs[run])))
    }

    fn loaded(&self) -> &[&'w Module] {
        self.loaded.get_or_init(|| {
            let code = self.runs.iter().flat_map(|run| run.hooks().chain([run.declaration]).chain(run.class));
            calls::imported_modules(self.link, code.map(Node::module))
        })
    }

    fn trail(&self, run: usize) -> Trail<'r, 'w> {
        Trail::in_full(&self.uses, &self.code(run), self.registrations())
    }

    fn registrations(&self) -> &Registrations {
        self.registrations.get_or_init(|| Registrations::of(self.link, self.loaded()))
    }

    fn changed_by_others(&self, run: usize, trail: &Trail<'_, 'w>, is_twin: impl Fn(usize) -> bool) -> Lasting {
        let (own, code) = (&self.runs[run], self.code(run));
        let is_ordered = language::of(self.link).isolation().keeps_source_order && !code.is_concurrent;
        let is_apart = |other: usize| {
            let theirs = self.runs[other].declaration;
            !theirs.contains(own.declaration) && !own.declaration.contains(theirs)
        };
        let mut last = None;
        let others = self.changes().iter().take_while(|(other, _)| !is_ordered || *other < run);
        let mut others: Vec<_> = others.map(|(other, changes)| (*other, &changes[..])).collect();
        // Callbacks and overrides are followed only for the tests between twins, whose changes can tell those apart.
        let first = (0..run).find(|&other| is_twin(other)).filter(|_| trail.reads().next().is_some());
        let between = (first.unwrap_or(run)..run).filter(|&other| !is_twin(other) && self.may_run(other));
        let reached: Vec<_> = between.map(|other| (other, self.reachable_changes(other))).collect();
        others.extend(reached.iter().map(|(other, changes)| (*other, &changes[..])));
        others.sort_by_key(|(other, _)| *other);
        for (other, changes) in others.into_iter().filter(|(other, _)| is_apart(*other)) {
            let foreign = changes.iter().filter(|change| !code.has_in_common(change));
            // Where a twin's change matters, it is `carried`. Only a library's state may be read unseen.
            for change in foreign.filter(|change| !(is_twin(other) && change.is_repeatable())) {
                if trail.depends_on(change) && !is_ordered {
                    return Lasting { carried: Some(change.description(self.link).into()), ..Lasting::default() };
                }
                if trail.depends_on(change) || other < run && trail.may_be_seen_by_a_library(change) {
                    last = Some(*change);
                }
            }
        }
        let stated = own.full_context().filter_map(|context| match context {
            Context::LeftBehind(stub) => Some(format!("a stub at {}:{}", stub.path(), stub.line())),
            _ => None,
        });
        let described =
            last.map(|it| format!("{} at {}:{}", it.description(self.link), it.part.path(), it.part.line()));
        let all: Vec<_> = described.into_iter().chain(stated).collect();
        Lasting { left_behind: (!all.is_empty()).then(|| all.join(" and ").into()), ..Lasting::default() }
    }

    fn may_run(&self, run: usize) -> bool {
        !matches!(self.runs[run].status, Status::Skipped | Status::Shadowed(_))
    }

    fn changes(&self) -> &[(usize, Vec<Use<'w>>)] {
        let of_run = |run: usize| {
            let (code, mut changes) = (self.code(run), Vec::new());
            for pieces in [&code.once, &code.each_time] {
                changes.extend(Trail::of_calls(&self.uses, &code, pieces).changes());
            }
            (!changes.is_empty()).then_some((run, changes))
        };
        self.changes.get_or_init(|| (0..self.runs.len()).filter(|&run| self.may_run(run)).filter_map(of_run).collect())
    }

    fn reachable_changes(&self, run: usize) -> Rc<[Use<'w>]> {
        self.reachable_changes.get(run, || self.trail(run).changes().collect())
    }
}
