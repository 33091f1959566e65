//! Tracing a test: its calls into production code are recorded and not run, and so are its assertions.

use testaudit_ir::{Kind, Node, Role};

use super::Job;
use crate::evaluate::construction::Construction;
use crate::evaluate::value::{Closure, Origins};
use crate::evaluate::{Arguments, Callee, Data, Machine, Nature, Passed, Value};

pub struct TraceTest;

impl Job for TraceTest {
    fn runs_a_test(&self) -> bool {
        true
    }

    fn intercept<'w>(&self, machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Value<'w>> {
        match node.kind() {
            Kind::Return | Kind::Jump => machine.note_tolerated_error(node),
            Kind::Function | Kind::Class if node.role() == Role::Statement => {
                machine.vocabulary.run_definition(machine, node)
            }
            _ => return machine.by_meaning(node),
        }
        None
    }

    fn call<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        closure: &Closure<'w>,
        arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        if let Some(response) = machine.vocabulary.dispatch(machine, closure.function, &arguments) {
            return response;
        }
        let origin = machine.record_call(closure, &arguments);
        machine.count_for_endpoint(closure.function, &arguments);
        machine.apply_writes(closure, &arguments);
        let result = machine.result_of(closure);
        machine.finish_call(origin, closure.this.as_ref(), &arguments, result, Some(closure.function), node)
    }

    fn construct<'w>(&self, machine: &mut Machine<'_, 'w>, construction: Construction<'w>) -> Value<'w> {
        let origin = machine.record_construction(&construction);
        let Construction { class, instance, arguments, node, .. } = construction;
        // From here on production code may change it.
        let is_plain_data = matches!(&instance.data, Data::Object(object) if object.nature == Nature::Record);
        let state = if is_plain_data { instance } else { Value::instance(class) };
        machine.finish_call(origin, None, &arguments, state, None, node)
    }

    fn record<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        callee: Callee<'w>,
        arguments: Vec<Passed>,
        receiver: Option<&Value<'w>>,
    ) -> Origins {
        machine.add_call(callee, arguments, receiver);
        machine.origin_at(machine.calls.len() - 1)
    }

    fn assign<'w>(&self, machine: &mut Machine<'_, 'w>, assignment: Node<'w>, _: Node<'w>, value: &Value<'w>) {
        machine.vocabulary.assigned(machine, assignment, value);
    }

    fn throw<'w>(&self, machine: &mut Machine<'_, 'w>, _: &Value<'w>, node: Node<'w>) {
        machine.fail(node);
    }

    fn assert<'w>(&self, machine: &mut Machine<'_, 'w>, truth: &Value<'w>, node: Node<'w>) {
        match truth.data {
            Data::Boolean(false) if truth.origins.is_empty() => machine.fail(node),
            _ => machine.claim(truth, node),
        }
    }
}
