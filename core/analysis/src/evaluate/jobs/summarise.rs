//! Summarising a production function: it gets symbolic inputs, and what rejects them is recorded.

use testaudit_ir::limits::Limits;
use testaudit_ir::{Kind, Node, Role};

use super::Job;
use crate::evaluate::construction::Construction;
use crate::evaluate::contract::add_once;
use crate::evaluate::value::{Closure, Origins};
use crate::evaluate::{Arguments, Callee, Data, Machine, Passed, Predicate, Test, Value};

pub struct Summarise;

impl Job for Summarise {
    fn reads_a_contract(&self) -> bool {
        true
    }

    fn loop_passes(&self, limits: &Limits, is_counted: bool) -> usize {
        if is_counted { 0 } else { limits.summary_loop_passes }
    }

    fn intercept<'w>(&self, machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Value<'w>> {
        if matches!(node.role(), Role::Statement | Role::Then | Role::Else) {
            machine.examine_statement(node);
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
        machine.record_call(closure, &arguments);
        if let Some(result) = machine.follow_helper(closure, &arguments) {
            return result;
        }
        machine.note_inputs_used(&arguments);
        let source = Value::derived(arguments.values());
        machine.run_callbacks(&arguments, &source, node);
        machine.typed_result(closure.function, source.without_signal())
    }

    fn construct<'w>(&self, machine: &mut Machine<'_, 'w>, construction: Construction<'w>) -> Value<'w> {
        machine.record_construction(&construction);
        machine.follow_construction(&construction);
        construction.instance
    }

    fn call_unread<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        callee: &Value<'w>,
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) {
        machine.note_inputs_used(arguments);
        machine.examine_callback(callee, arguments, node);
    }

    fn record<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        callee: Callee<'w>,
        arguments: Vec<Passed>,
        receiver: Option<&Value<'w>>,
    ) -> Origins {
        // A helper's calls stand in its own summary.
        if machine.caller.depth == 0 {
            machine.add_call(callee, arguments, receiver);
        }
        Origins::default()
    }

    fn assign<'w>(&self, machine: &mut Machine<'_, 'w>, assignment: Node<'w>, target: Node<'w>, value: &Value<'w>) {
        // A function that production code stores may be called later, with any values.
        if let (Data::Function(stored), Kind::Member) = (&value.data, target.kind()) {
            machine.record_possible_call(stored.function);
        }
        machine.examine_assignment(assignment, target, value);
    }

    fn give_back<'w>(&self, machine: &mut Machine<'_, 'w>, value: Value<'w>, node: Node<'w>) -> (Value<'w>, bool) {
        let gives_exit_code = |function| machine.vocabulary.holds_exit_code(machine.link, function);
        if value.integer().is_some_and(|code| code != 0)
            && node
                .child(Role::Value)
                .is_some_and(|written| written.binding().is_none_or(|it| it.writes().count() == 1))
            && node.enclosing(Kind::Function).is_some_and(gives_exit_code)
        {
            machine.reject(node);
            return (value, true);
        }
        machine.examine_result(value, node)
    }

    fn branch<'w>(&self, machine: &mut Machine<'_, 'w>, site: Node<'w>, truth: &Value<'w>) {
        if let (Data::Condition(predicate), Some(condition)) = (&truth.data, site.child(Role::Condition))
            && machine.handler_home().is_some()
        {
            machine.note_thresholds(predicate, condition);
        }
    }

    fn throw<'w>(&self, machine: &mut Machine<'_, 'w>, error: &Value<'w>, node: Node<'w>) {
        machine.reject_thrown(error, node);
    }

    fn assert<'w>(&self, machine: &mut Machine<'_, 'w>, truth: &Value<'w>, node: Node<'w>) {
        machine.require(truth, node.child(Role::Condition).unwrap_or(node));
    }
}

impl<'w> Machine<'_, 'w> {
    /// No parameter holds the values that a handler reads, so only here is it known that a comparison is about one.
    fn note_thresholds(&mut self, predicate: &Predicate, condition: Node<'w>) {
        match predicate {
            Predicate::Not(inner) => self.note_thresholds(inner, condition),
            Predicate::All(parts) | Predicate::Any(parts) => {
                parts.iter().for_each(|part| self.note_thresholds(part, condition))
            }
            Predicate::Check(term, Test::Compare(comparison)) => {
                add_once(&mut self.contract.declarations.thresholds, (term.clone(), *comparison, condition.id()));
            }
            _ => {}
        }
    }
}
