//! The evaluator's state.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::Link;
use testaudit_ir::{Node, NodeId};

use super::contract::Contract;
use super::jobs::{ComputeConstant, Job};
use super::production::Call;
use super::providers::Provided;
use super::runs::Assertion;
use super::summary::Caller;
use super::value::Origins;
use super::{Data, Reason, Semantics, Value, Vocabulary};

/// How the statement just evaluated ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Flow {
    #[default]
    Next,
    Continue,
    Break,
    Return,
    /// Returned an error.
    Refuse,
    Throw,
}

/// One activation of a function. Frames are named by position, so that closures make no cycles.
pub(super) struct Frame<'w> {
    pub function: Node<'w>,
    pub parent: Option<usize>,
    pub this: Option<Value<'w>>,
    pub block: Option<Value<'w>>,
    pub variables: Vec<(NodeId, Value<'w>)>,
}

/// Each result of a function with the conditions, within the function, under which it is returned.
pub(super) type Results<'w> = Vec<(Vec<Value<'w>>, Value<'w>)>;

/// A function that is running.
pub(super) struct Activation<'w> {
    pub frame: usize,
    /// The length of [`Machine::path`] on entry.
    pub path_start: usize,

    pub results: Results<'w>,
    pub yielded: Vec<Value<'w>>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Plain,
    /// The function whose contract is read.
    Entry,
    /// A route's or command's handler.
    Handler,
    /// A function that is summarised for its caller.
    Helper,
    /// A provider, at this position among the run's, whose first yield is its value.
    Provider(usize),
}

/// Something that is taken to be true on the current path.
#[derive(Clone)]
pub(super) struct Assumption<'w> {
    pub condition: Value<'w>,
    pub node: Node<'w>,
}

/// A variable or field that was written on a path that may not be taken.
#[derive(Clone)]
pub(super) enum Slot<'w> {
    Variable(Option<usize>, NodeId),
    Field(Rc<super::Object<'w>>, Value<'w>),
    /// All that a list or record holds. Its value is a copy of the collection.
    Contents(Value<'w>),
}

impl Slot<'_> {
    /// The address of the object that it lies in.
    pub fn address(&self) -> Option<usize> {
        match self {
            Slot::Variable(..) => None,
            Slot::Field(object, _) => Some(Rc::as_ptr(object).addr()),
            Slot::Contents(collection) => collection.address(),
        }
    }
}

pub struct Machine<'l, 'w> {
    pub(super) link: &'l Link<'w>,
    pub(super) vocabulary: &'w dyn Vocabulary,
    pub(super) semantics: Semantics,
    pub(crate) words: &'static super::Words,
    pub(super) limits: &'w testaudit_ir::limits::Limits,
    pub(super) job: &'static dyn Job,
    pub(super) flow: Flow,
    pub(super) steps_left: usize,
    pub(super) depth: usize,
    /// The types and models being read, each within the one before.
    pub(super) nested_types: usize,
    /// The limit that cut this evaluation short, in words.
    pub(super) limit_met: Option<&'static str>,

    pub(super) frames: Vec<Frame<'w>>,
    /// How many of the first frames outlive their functions, because a closure may refer to them.
    pub(super) captured_frames: usize,
    pub(super) stack: Vec<Activation<'w>>,
    /// Variables of modules, classes and groups in test code.
    pub(super) outer: FxHashMap<NodeId, Value<'w>>,
    pub(super) path: Vec<Assumption<'w>>,
    /// The old values of what was written under an unknown condition.
    pub(super) undo: Vec<(Slot<'w>, Option<Value<'w>>)>,
    pub(super) uncertain: usize,
    /// For each open `try` that catches: the calls made, and the length of the path, before it.
    pub(super) tries: Vec<(usize, usize)>,
    pub(super) deferred: Vec<Node<'w>>,

    pub(super) constants: FxHashMap<NodeId, Value<'w>>,

    pub(super) providers: Vec<Provided<'l, 'w>>,
    /// Tests that run within their parent, by their declaration; `None` for one that is skipped.
    pub(super) nested_tests: FxHashMap<NodeId, Option<usize>>,
    pub(super) bound_by_table: FxHashSet<NodeId>,
    /// The functions of test code that have run.
    pub(crate) entered: FxHashSet<NodeId>,
    pub(super) run: usize,
    pub(super) round: (usize, usize),
    pub(super) calls: Vec<Call<'w>>,
    /// The origin that stands for the first of `calls`, or of a contract's pending errors.
    pub(super) first_origin: usize,
    pub(super) assertions: Vec<Assertion<'w>>,
    pub(super) checking: bool,
    pub(crate) discounts: Rc<super::Discounts>,
    /// In a function that other code calls back: a throw there is no failed check.
    pub(super) in_callback: bool,
    /// For a mutable value, by address, the last call that may have changed it.
    pub(super) touched: FxHashMap<usize, (Value<'w>, Origins, bool)>,
    /// For an object of production code, by address, itself and the mocks and fakes that it was given.
    pub(super) stand_ins: FxHashMap<usize, (Value<'w>, Vec<Value<'w>>)>,
    pub(super) notes: Vec<(&'static str, Value<'w>)>,
    pub(super) project: std::sync::Arc<String>,

    pub(super) contract: Contract<'w>,
    pub(super) caller: Caller,
    pub(super) replay: super::replay::Replay<'w>,
    pub(super) probe: super::probe::Probe<'w>,
    /// The call that is being made.
    pub(super) site: Option<Node<'w>>,
    /// What has been compared with an error or a status since the last call or check.
    pub(super) clues: std::cell::RefCell<Vec<super::Clue>>,
}

impl<'l, 'w> Machine<'l, 'w> {
    /// A machine that computes constants: see [`Machine::evaluate`].
    pub fn new(link: &'l Link<'w>) -> Self {
        let vocabulary = super::vocabulary::of(link);
        Machine {
            link,
            vocabulary,
            semantics: vocabulary.semantics(),
            words: vocabulary.words(),
            job: &ComputeConstant,
            flow: Flow::Next,
            limits: link.limits(),
            steps_left: link.limits().steps_per_test,
            depth: 0,
            nested_types: 0,
            limit_met: None,
            frames: Vec::new(),
            captured_frames: 0,
            stack: Vec::new(),
            outer: FxHashMap::default(),
            path: Vec::new(),
            undo: Vec::new(),
            uncertain: 0,
            tries: Vec::new(),
            deferred: Vec::new(),
            constants: FxHashMap::default(),

            providers: Vec::new(),
            nested_tests: FxHashMap::default(),
            bound_by_table: FxHashSet::default(),
            entered: FxHashSet::default(),
            run: 0,
            round: (0, 1),
            calls: Vec::new(),
            first_origin: 0,
            assertions: Vec::new(),
            checking: true,
            discounts: Rc::default(),
            in_callback: false,
            touched: FxHashMap::default(),
            stand_ins: FxHashMap::default(),
            notes: Vec::new(),
            project: std::sync::Arc::default(),
            contract: Contract::default(),
            caller: Caller::default(),
            replay: Default::default(),
            probe: Default::default(),
            site: None,
            clues: Default::default(),
        }
    }

    pub fn link(&self) -> &'l Link<'w> {
        self.link
    }

    pub fn is_running_test(&self) -> bool {
        self.job.runs_a_test()
    }

    pub fn is_reading_contract(&self) -> bool {
        self.job.reads_a_contract()
    }

    /// Keeps a value until the test, row or contract ends, such as the last response.
    pub fn remember(&mut self, key: &'static str, value: Value<'w>) {
        self.notes.retain(|(known, _)| *known != key);
        self.notes.push((key, value));
    }

    pub fn recall(&self, key: &str) -> Option<Value<'w>> {
        self.notes.iter().find(|(known, _)| *known == key).map(|(_, value)| value.clone())
    }

    pub(super) fn forget_state(&mut self) {
        self.flow = Flow::Next;
        if self.is_probing() {
            self.start_probed_row();
        } else {
            self.outer.clear();
        }
        self.path.clear();
        self.touched.clear();
        self.stand_ins.clear();
        self.notes.clear();
        self.deferred.clear();
    }

    pub(crate) fn has_met_a_limit(&self) -> bool {
        self.limit_met.is_some()
    }

    /// The project of the running test.
    pub fn project(&self) -> std::sync::Arc<String> {
        std::sync::Arc::clone(&self.project)
    }

    /// The file of the running test, whose helpers may stand in others.
    pub fn test_file(&self) -> Option<&'w str> {
        self.stack.first().map(|outermost| self.frames[outermost.frame].function.path())
    }

    /// Where the call that is being made is written.
    pub fn site(&self) -> Option<Node<'w>> {
        self.site
    }

    pub(super) fn is_test_code(&self, node: Node<'w>) -> bool {
        self.link.is_test_code(node)
    }

    pub(super) fn frame(&self) -> Option<usize> {
        self.stack.last().map(|activation| activation.frame)
    }

    /// Keeps a frame for a closure.
    pub(super) fn capture(&mut self, frame: Option<usize>) -> Option<usize> {
        frame.inspect(|frame| self.captured_frames = self.captured_frames.max(frame + 1))
    }

    /// Frees the frame of a function that has ended, with the writes to it that were logged from `first_write` on.
    pub(super) fn free_frame(&mut self, frame: usize, first_write: usize) {
        let kept = frame.max(self.captured_frames);
        self.frames.truncate(kept);
        let is_dead = |(slot, _): &mut (Slot<'w>, _)| matches!(slot, Slot::Variable(Some(frame), _) if *frame >= kept);
        self.undo.extract_if(first_write.min(self.undo.len()).., is_dead).for_each(drop);
    }

    /// The current frame, then those of the functions written around it.
    pub(super) fn enclosing_frames(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(self.frame(), |&frame| self.frames[frame].parent)
    }

    /// The receiver of the function that is running.
    pub fn this(&self) -> Value<'w> {
        self.enclosing_frames().find_map(|frame| self.frames[frame].this.clone()).unwrap_or_default()
    }

    /// Notes that a limit cut the evaluation short, which leaves its trace or summary partial.
    pub(super) fn cut_off(&mut self, how: &'static str) -> Value<'w> {
        self.limit_met.get_or_insert(how);
        Data::Unknown(Reason::Limit).into()
    }

    /// Does another job apart from the current path and frames, on a budget of its own.
    pub(super) fn aside(&mut self, job: &'static dyn Job, work: impl FnOnce(&mut Self) -> Value<'w>) -> Value<'w> {
        use std::mem::{replace, take};
        let control = (replace(&mut self.job, job), take(&mut self.flow), take(&mut self.uncertain));
        let state = (take(&mut self.stack), take(&mut self.path), take(&mut self.tries), take(&mut self.providers));
        let budget = (replace(&mut self.steps_left, self.limits.steps_per_function), self.limit_met.take());
        // The value is kept for later tests, so it must not count for the calls of this one.
        let touched = take(&mut self.touched);
        let value = work(self);
        let value = if self.limit_met.is_some() { Data::Unknown(Reason::Limit).into() } else { value };
        self.touched = touched;
        (self.job, self.flow, self.uncertain) = control;
        (self.stack, self.path, self.tries, self.providers) = state;
        (self.steps_left, self.limit_met) = budget;
        value
    }
}
