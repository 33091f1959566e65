//! What an evaluation is for. The interpreter is the same for all; a job decides what a call into production code
//! does, and what is recorded.

mod constant;
mod probe;
mod replay;
mod result;
mod summarise;
mod trace;

use testaudit_ir::Node;
use testaudit_ir::limits::Limits;

pub(super) use self::constant::ComputeConstant;
pub(super) use self::probe::ProbeTest;
pub(super) use self::replay::ReplayTest;
pub(super) use self::result::FindResult;
pub(super) use self::summarise::Summarise;
pub(super) use self::trace::TraceTest;
use super::construction::Construction;
use super::value::{Closure, Origins};
use super::{Arguments, Callee, Machine, Passed, Value};

/// Each default records nothing.
#[allow(unused_variables)]
pub(super) trait Job: Sync {
    /// Whether it runs a test, so that the variables and mocks of test code are in sight.
    fn runs_a_test(&self) -> bool {
        false
    }

    /// Whether it passes symbolic inputs to production code, and records what rejects them.
    fn reads_a_contract(&self) -> bool {
        false
    }

    /// Whether it follows production code with the state that a test has built.
    fn replays_a_test(&self) -> bool {
        false
    }

    /// Whether it does so to the test's end, whatever it cannot follow, and notes the decisions on the way.
    fn probes_a_test(&self) -> bool {
        false
    }

    /// Sees the truth of the condition of a branch or a case.
    fn branch<'w>(&self, machine: &mut Machine<'_, 'w>, site: Node<'w>, truth: &Value<'w>) {}

    /// The passes of a loop that are taken one by one.
    fn loop_passes(&self, limits: &Limits, is_counted: bool) -> usize {
        if is_counted { limits.loop_passes } else { usize::MAX }
    }

    /// Whether the functions that are handed to code out of sight are run.
    fn runs_callbacks(&self) -> bool {
        true
    }

    /// Sees each node before it is evaluated. With an answer, that is the node's value.
    fn intercept<'w>(&self, machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Value<'w>> {
        None
    }

    /// Calls a production function.
    fn call<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        closure: &Closure<'w>,
        arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w>;

    /// Constructs an object of a production class.
    fn construct<'w>(&self, machine: &mut Machine<'_, 'w>, construction: Construction<'w>) -> Value<'w> {
        construction.instance
    }

    /// Sees a call of something that is out of sight.
    fn call_unread<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        callee: &Value<'w>,
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) {
    }

    /// Records a call, and gives the origin that its result has.
    fn record<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        callee: Callee<'w>,
        arguments: Vec<Passed>,
        receiver: Option<&Value<'w>>,
    ) -> Origins {
        Origins::default()
    }

    /// Sees the value of an assignment before it is written.
    fn assign<'w>(&self, machine: &mut Machine<'_, 'w>, assignment: Node<'w>, target: Node<'w>, value: &Value<'w>) {}

    /// Sees a value that is returned. It gives the value for the caller, and whether returning it rejects.
    fn give_back<'w>(&self, machine: &mut Machine<'_, 'w>, value: Value<'w>, node: Node<'w>) -> (Value<'w>, bool) {
        (value, false)
    }

    fn throw<'w>(&self, machine: &mut Machine<'_, 'w>, error: &Value<'w>, node: Node<'w>) {}

    /// Sees an assert statement, with the truth of its condition.
    fn assert<'w>(&self, machine: &mut Machine<'_, 'w>, truth: &Value<'w>, node: Node<'w>) {}
}
