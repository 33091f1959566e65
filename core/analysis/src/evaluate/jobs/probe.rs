//! Probing a test, with production code followed and its mocks answering.

use testaudit_ir::Node;

use super::Job;
use crate::evaluate::value::Closure;
use crate::evaluate::{Arguments, Machine, Value};

pub struct ProbeTest;

impl Job for ProbeTest {
    fn replays_a_test(&self) -> bool {
        true
    }

    fn probes_a_test(&self) -> bool {
        true
    }

    fn intercept<'w>(&self, machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Value<'w>> {
        Some(machine.probe_node(node))
    }

    fn call<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        closure: &Closure<'w>,
        arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        machine.probe_call(closure, arguments, node)
    }

    fn call_unread<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        callee: &Value<'w>,
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) {
        machine.probe_unknown_call(callee, arguments, node);
    }

    fn branch<'w>(&self, machine: &mut Machine<'_, 'w>, site: Node<'w>, truth: &Value<'w>) {
        machine.note_branch(site, truth);
    }
}
