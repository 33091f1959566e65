//! State that outlives a test and is no variable of the tests: that of the code under test, of libraries, and of the
//! process. Where what a test checks may depend on it, an identical test may still check something else.
//!
//! The answer takes all the code that a test may reach, so it is worked out only for tests that have a twin.

mod background;
mod code;
mod indirect;
mod landing;
mod other_files;
mod state;
mod trail;
mod uses;

use std::cell::{LazyCell, OnceCell};
use std::ops::Deref;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, Status, TestRun};
use testaudit_ir::{Module, Node, NodeId};

use self::background::Foreground;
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
    /// For each run, what it has in common with its twins.
    pub twin_keys: &'r [Option<u64>],
    /// For a run, the code within a few calls of it.
    near_code: Memo<usize, Rc<FxHashSet<NodeId>>>,
    /// For a run, what it and its hooks leave changed.
    changes: Memo<usize, Rc<[Use<'w>]>>,
    registrations: OnceCell<Registrations>,
    loaded: OnceCell<Vec<&'w Module>>,
}

impl<'r, 'w> Examiner<'r, 'w> {
    pub fn new(link: &'r Link<'w>, runs: &'r [TestRun<'w>], twin_keys: &'r [Option<u64>]) -> Self {
        let (code, near_code, changes, registrations, loaded) = Default::default();
        Examiner { link, runs, twin_keys, uses: Uses::new(link), code, near_code, changes, registrations, loaded }
    }

    pub fn examine(&self, run: usize, twins: Twins) -> Lasting {
        let foreground = self.foreground(run);
        let trail = self.trail(run, &foreground);
        if let Some(state) =
            trail.carried(Resets::Count).or_else(|| self.changed_in_any_order(run, &trail, &foreground))
        {
            return Lasting { carried: Some(state.into()), ..Lasting::default() };
        }
        // A change that only one twin runs after may be read anywhere, in the background too.
        let whole = LazyCell::new(|| self.trail(run, &self.without_background(run)));
        let mut lasting = Lasting { left_behind: self.left_behind(run, twins, &whole), ..Lasting::default() };
        if twins == Twins::InOtherFiles {
            lasting.loaded = other_files::changed_by_loading(self.link, &whole, self.loaded()).map(Box::from);
            lasting.exposed = other_files::exposed(self.link, &whole, &self.runs[run]).map(Box::from);
        }
        lasting
    }

    /// State that one pass through a run may leave changed for the next.
    pub fn carried(&self, run: usize, resets: Resets) -> Option<String> {
        self.trail(run, &self.foreground(run)).carried(resets)
    }

    /// A run is its own twin.
    fn is_twin(&self, run: usize, other: usize) -> bool {
        self.runs[run].declaration == self.runs[other].declaration
            || self.twin_keys[run].is_some() && self.twin_keys[run] == self.twin_keys[other]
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

    fn trail(&self, run: usize, foreground: &Foreground<'w>) -> Trail<'r, 'w> {
        Trail::in_full(&self.uses, &self.code(run), foreground)
    }

    fn registrations(&self) -> &Registrations {
        self.registrations.get_or_init(|| Registrations::of(self.link, self.loaded()))
    }

    /// Where the runner picks the order, any other test of the file may run between two twins.
    fn changed_in_any_order(&self, run: usize, trail: &Trail<'_, 'w>, foreground: &Foreground<'w>) -> Option<String> {
        let is_ordered = language::of(self.link).isolation().keeps_source_order && !self.code(run).is_concurrent;
        trail.reads().next().filter(|_| !is_ordered)?;
        // What only the code under test changes, and this run reads only in the background, is in the background too.
        let is_read = |change: &Use<'w>| {
            trail.reads().any(|it| it.overlaps(change.path()) && foreground.makes(self.link, &it.access))
        };
        let counts = |change: &Use<'w>| trail.depends_on(change) && (change.is_direct(self.link) || is_read(change));
        Some(self.foreign_changes(run, 0..self.runs.len()).find(counts)?.description_with_place(self.link))
    }

    /// The last change before a run that it may see. Twins in one file have all in common that precedes the first.
    fn left_behind(&self, run: usize, twins: Twins, trail: &impl Deref<Target = Trail<'r, 'w>>) -> Option<Box<str>> {
        let first = (0..run).find(|&other| twins == Twins::InOtherFiles || self.is_twin(run, other)).unwrap_or(run);
        let is_seen = |change: &Use<'w>| trail.depends_on(change) || trail.may_be_seen_by_a_library(change);
        let last = self.foreign_changes(run, (first..run).rev()).find(is_seen);
        let stated = self.runs[run].full_context().filter_map(|context| match context {
            Context::LeftBehind(stub) => Some(format!("a stub at {}:{}", stub.path(), stub.line())),
            _ => None,
        });
        let described =
            last.map(|it| format!("{} at {}:{}", it.description(self.link), it.part.path(), it.part.line()));
        let all: Vec<_> = described.into_iter().chain(stated).collect();
        (!all.is_empty()).then(|| all.join(" and ").into())
    }

    /// What these other runs leave changed, apart from what the run's own hooks do for each of them alike.
    fn foreign_changes(&self, run: usize, others: impl Iterator<Item = usize>) -> impl Iterator<Item = Use<'w>> {
        let (own, code) = (self.runs[run].declaration, self.code(run));
        let is_apart = move |other: &usize| {
            let theirs = self.runs[*other].declaration;
            self.may_run(*other) && !theirs.contains(own) && !own.contains(theirs)
        };
        others.filter(is_apart).flat_map(move |other| {
            let mut changes = self.changes(other).to_vec();
            // Where a twin's change matters, it is `carried`. Only a library's state may be read unseen.
            changes.retain(|it| !(code.has_in_common(it) || self.is_twin(run, other) && it.is_repeatable()));
            changes
        })
    }

    fn may_run(&self, run: usize) -> bool {
        !matches!(self.runs[run].status, Status::Skipped | Status::Shadowed(_))
    }

    fn changes(&self, run: usize) -> Rc<[Use<'w>]> {
        self.changes.get(run, || {
            let code = self.code(run);
            let once = Trail::of_calls(&self.uses, &code, &code.once);
            once.changes().chain(self.trail(run, &self.foreground(run)).changes()).collect()
        })
    }
}
