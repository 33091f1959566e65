//! Statements that end a path or wrap a block.

use testaudit_ir::limits::MAX_PATH_CONDITIONS;
use testaudit_ir::{Kind, Node, Role};

use super::machine::{Assumption, Flow, Purpose};
use super::{Arguments, Data, Machine, Value};

impl<'w> Machine<'_, 'w> {
    pub(super) fn statement(&mut self, node: Node<'w>) -> Value<'w> {
        match node.kind() {
            Kind::Block | Kind::Module => return self.block(node),
            Kind::Assign => return self.assignment(node),
            Kind::Branch => return self.branch(node),
            Kind::Switch => return self.switch(node),
            Kind::Try => return self.try_statement(node),
            Kind::With => return self.with_statement(node),
            Kind::Yield => return self.yield_value(node),
            Kind::Loop => self.loop_statement(node, &mut |machine, body| drop(machine.evaluate(body))),
            Kind::Defer => self.deferred.extend(node.child(Role::Value)),
            Kind::Return => {
                let value = node.child(Role::Value).map_or(Data::Missing.into(), |value| self.evaluate(value));
                self.return_value(value, node);
            }
            Kind::Throw => self.throw(node),
            Kind::Jump => {
                self.evaluate_child(node, Role::Value);
                self.flow = if node.text() == "break" { Flow::Break } else { Flow::Continue };
            }
            Kind::Assert => self.assert_statement(node),
            _ => {}
        }
        Value::unknown()
    }

    fn block(&mut self, node: Node<'w>) -> Value<'w> {
        let mut last = Value::from(Data::Missing);
        for statement in node.all(Role::Statement) {
            if self.flow != Flow::Next {
                break;
            }
            last = self.evaluate(statement);
        }
        last
    }

    pub(super) fn return_value(&mut self, value: Value<'w>, node: Node<'w>) {
        if self.flow != Flow::Next {
            return;
        }
        let (value, refuses) = self.job.give_back(self, value, node);
        let Some(activation) = self.stack.last_mut() else { return };
        let conditions = self.path.get(activation.path_start..).unwrap_or_default();
        // A generated switch has thousands of conditions. The outer ones then count as one that is not known.
        let (outer, inner) = conditions.split_at(conditions.len().saturating_sub(MAX_PATH_CONDITIONS));
        let outer = outer.last().map(|assumption| Value::derived([&assumption.condition]).without_signal());
        activation.results.push((
            outer.into_iter().chain(inner.iter().map(|assumption| assumption.condition.clone())).collect(),
            value,
        ));
        self.flow = if refuses { Flow::Refuse } else { Flow::Return };
    }

    fn throw(&mut self, node: Node<'w>) {
        let checking = std::mem::replace(&mut self.checking, false);
        let error = self.evaluate_child(node, Role::Value);
        self.checking = checking;
        // The vocabulary has already ended the path, as for a thrown exit with the code zero.
        if self.flow == Flow::Return {
            return;
        }
        self.job.throw(self, &error, node);
        self.flow = Flow::Throw;
    }

    fn assert_statement(&mut self, node: Node<'w>) {
        let Some(condition) = node.child(Role::Condition) else { return };
        let truth = self.condition(condition);
        self.job.assert(self, &truth, node);
    }

    fn yield_value(&mut self, node: Node<'w>) -> Value<'w> {
        let value = self.evaluate_child(node, Role::Value);
        let block = self.enclosing_frames().find_map(|frame| self.frames[frame].block.clone());
        if let Some(block) = block {
            return self.call(&block, Arguments::of([value]), node);
        }
        match self.stack.last_mut() {
            Some(activation) if matches!(activation.purpose, Purpose::Provider(_)) => self.return_value(value, node),
            Some(activation) => activation.yielded.push(value),
            None => {}
        }
        Value::unknown()
    }

    fn with_statement(&mut self, node: Node<'w>) -> Value<'w> {
        let managers: Vec<_> = node.all(Role::Initial).map(|manager| self.evaluate(manager)).collect();
        let first_call = self.calls.len();
        let value = self.evaluate_child(node, Role::Body);
        if managers.iter().any(|manager| matches!(manager.data, Data::Expectation(_))) {
            self.expect_failure(first_call, &value, super::Polarity::Negative, node);
        }
        value
    }

    /// The body runs; then either a handler does, on the assumption that it failed, or `Else`.
    fn try_statement(&mut self, node: Node<'w>) -> Value<'w> {
        let catches: Vec<_> = node.all(Role::Element).filter(|child| child.is(Kind::Catch)).collect();
        let (first_call, path_length, first_use) = (self.calls.len(), self.path.len(), self.contract.handed_on.len());
        let first_caught = self.contract.caught.len();
        self.tries.extend((!catches.is_empty()).then_some((first_call, path_length)));
        node.all(Role::Initial).for_each(|resource| drop(self.evaluate(resource)));
        let mut value = self.evaluate_child(node, Role::Body);
        if !catches.is_empty() {
            self.tries.pop();
            self.path.truncate(path_length);
            let error = self.caught_since(first_call, first_use);
            let failed = self.failure_condition(&error);
            let body_flow = std::mem::take(&mut self.flow);
            let on_success = |machine: &mut Self| {
                machine.flow = body_flow;
                node.child(Role::Else)
                    .filter(|_| body_flow == Flow::Next)
                    .map_or(value.clone(), |other| machine.evaluate(other))
            };
            let caught = self.contract.caught.split_off(first_caught);
            let on_failure = |machine: &mut Self| {
                let first = machine.contract.rejections.len();
                let value = machine.handlers(&catches, &error);
                // Handlers that reject, and that swallow nothing, pass on what the body's guards threw.
                let rejects = machine.contract.rejections.len() > first;
                let swallows =
                    catches.iter().any(|catch| catch.statements().next().is_none_or(|first| first.is(Kind::Jump)));
                if rejects && !swallows {
                    machine.contract.rejections.extend(caught);
                }
                value
            };
            value = self.fork(&failed, node, on_failure, on_success);
        }
        let flow = std::mem::take(&mut self.flow);
        self.evaluate_child(node, Role::Finally);
        self.flow = self.flow.max(flow);
        value
    }

    fn handlers(&mut self, catches: &[Node<'w>], error: &Value<'w>) -> Value<'w> {
        let Some((first, rest)) = catches.split_first() else { return Value::unknown() };
        let handle = |machine: &mut Self| {
            first.child(Role::Target).into_iter().for_each(|target| machine.assign(target, error.clone()));
            machine.evaluate_child(*first, Role::Body)
        };
        if rest.is_empty() {
            return handle(self);
        }
        let is_this_one = self.path.last().map(|assumption| assumption.condition.clone()).unwrap_or_default();
        let others = |machine: &mut Self| {
            machine.path.push(Assumption { condition: is_this_one.clone(), node: *first });
            machine.handlers(rest, error)
        };
        self.fork(&is_this_one, *first, handle, others)
    }

    /// What the calls from `first_call` on may have raised.
    pub(super) fn caught_since(&mut self, first_call: usize, first_use: usize) -> Value<'w> {
        let mut error = Value::computed_from(self.contract.handed_on.get(first_use..).unwrap_or_default()).as_error();
        if self.is_running_test() && self.calls.len() > first_call {
            error.origins = self.origin_at(self.calls.len() - 1);
        }
        error
    }

    /// In a contract, a handler rejects the one input that the body used. Of several, none is known to
    /// be at fault, and the handler only passes up what other code raised.
    fn failure_condition(&self, error: &Value<'w>) -> Value<'w> {
        match &error.data {
            _ if !self.is_reading_contract() => self.truth(error),
            Data::Derived(terms) if terms.len() == 1 => self.truth(&Value::derived([error]).without_signal()),
            _ => Value::unknown().as_failure(true),
        }
    }
}
