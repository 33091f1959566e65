//! Replaying a test, with production code followed.

use testaudit_ir::Node;

use super::Job;
use crate::evaluate::value::Closure;
use crate::evaluate::{Arguments, Machine, Value};

pub struct ReplayTest;

impl Job for ReplayTest {
    fn replays_a_test(&self) -> bool {
        true
    }

    fn intercept<'w>(&self, machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Value<'w>> {
        Some(machine.replay_node(node))
    }

    fn call<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        closure: &Closure<'w>,
        arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        machine.follow(closure, arguments, node)
    }

    fn call_unread<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        callee: &Value<'w>,
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) {
        machine.replay_unknown_call(callee, arguments, node);
    }
}
