//! Replays one test as its runner would, with production code followed and its objects' state kept.
//!
//! Invariant: an answer rests only on what was followed. What cannot be followed makes the objects that it was given
//! unknown, or ends the replay; and a replay in which one of the test's own checks fails gives no answer at all.

mod checks;
mod control;
mod library;
mod objects;
mod writes;

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, TestRun};
use testaudit_ir::{Node, NodeId};

pub(super) use self::library::is_of_every_object;
pub use self::library::{Computations, Unset};
use self::writes::Step;
pub(super) use self::writes::parts;
use super::jobs::ReplayTest;
use super::{Machine, Value};

/// What a replay is asked, and what it has found so far.
#[derive(Default)]
pub(super) struct Replay<'w> {
    /// A number of the test that stands for any number.
    input: Option<Node<'w>>,
    /// The first parameter of production code that was given it.
    input_name: Option<&'w str>,
    /// An operation has multiplied the input by zero, and its node is still being evaluated.
    is_absorbing: bool,
    /// The first such operation.
    product: Option<Product<'w>>,

    /// The statements whose writes are watched, each with whether it was rejected without one on every pass so far.
    watched: Vec<(Node<'w>, Option<bool>)>,
    step: Option<Step<'w>>,

    /// The throws and returned errors so far.
    rejections: usize,
    /// The calls that were not followed, and the guards that were taken to pass.
    assumptions: usize,
    /// How many conditions of guards are being evaluated.
    open_guards: usize,
    /// How many expectations and handlers wait for a throw.
    catchers: usize,
    /// Objects whose methods a library may have replaced.
    escaped: Vec<Value<'w>>,
    is_lost: bool,
    is_contradicted: bool,
}

/// Where an input is multiplied by zero.
#[derive(Clone, Copy)]
pub(crate) struct Product<'w> {
    pub node: Node<'w>,
    /// False where one call is given the input and keeps it, and a later one computes this.
    pub is_immediate: bool,
    /// The parameter that took the input, if one did.
    pub parameter: Option<&'w str>,
}

/// The product in which the number `input` meets zero, if nothing else that the test checks can depend on it.
pub(crate) fn absorbing_product<'w>(link: &Link<'w>, run: &TestRun<'w>, input: Node<'w>) -> Option<Product<'w>> {
    let symbolic = replay(link, run, Replay { input: Some(input), ..Replay::default() });
    let product = symbolic.product.filter(|_| !symbolic.is_lost)?;
    // Any number was taken to pass the guards, but the one that is written may not.
    let concrete = replay(link, run, Replay::default());
    (!concrete.is_lost && concrete.rejections == symbolic.rejections).then_some(product)
}

/// Those of a test's `statements` in which production code rejects a call, and nothing is written.
pub(crate) fn rejected_before_writing<'w>(link: &Link<'w>, run: &TestRun<'w>, statements: &[Node<'w>]) -> Vec<NodeId> {
    let watched = statements.iter().map(|statement| (*statement, None)).collect();
    let found = replay(link, run, Replay { watched, ..Replay::default() });
    // The rows that were not reached may do anything.
    let is_table = run.full_context().any(has_rows);
    if found.is_contradicted || found.is_lost && is_table {
        return Vec::new();
    }
    found.watched.iter().filter(|(_, is_clean)| *is_clean == Some(true)).map(|(statement, _)| statement.id()).collect()
}

fn has_rows(context: &Context<'_>) -> bool {
    match context {
        Context::Provider(provider) => provider.context.iter().any(has_rows),
        _ => matches!(context, Context::Table(_)),
    }
}

fn replay<'w>(link: &Link<'w>, run: &TestRun<'w>, replay: Replay<'w>) -> Replay<'w> {
    let mut machine = Machine::new(link);
    (machine.job, machine.replay, machine.steps_left) = (&ReplayTest, replay, link.limits().steps_per_replay);
    machine.run_rows(run);
    Replay { is_lost: machine.is_lost(), ..std::mem::take(&mut machine.replay) }
}

impl Machine<'_, '_> {
    /// Whether production code is followed with the state that a test has built.
    pub fn is_replaying(&self) -> bool {
        self.job.replays_a_test()
    }

    /// Ends the replay, because what comes next is not known.
    fn lose_track(&mut self) {
        self.replay.is_lost = true;
        self.steps_left = 0;
    }

    fn is_lost(&self) -> bool {
        self.replay.is_lost || self.limit_met.is_some()
    }
}
