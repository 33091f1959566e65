//! Throws in a probe, and the handlers that they may get to.

use testaudit_ir::{Kind, Node, Role};

use super::writes::Exit;
use crate::evaluate::machine::Flow;
use crate::evaluate::{Arguments, Data, Machine, Value};

#[derive(Default)]
pub(super) struct Throws<'w> {
    /// How many expectations and handlers wait for a throw.
    catchers: usize,
    /// What may have been thrown since the innermost of them began. An unknown value stands for any error.
    errors: Vec<Value<'w>>,
    /// The errors that the running handlers took.
    handled: Vec<Value<'w>>,
    /// The real test may have left the running code already, on its way to a handler.
    pub may_have_left: bool,
}

impl Throws<'_> {
    pub fn await_to_the_end(&mut self) {
        self.catchers += 1;
    }

    pub fn has_any(&self) -> bool {
        !self.errors.is_empty()
    }

    pub fn is_awaited(&self) -> bool {
        self.catchers > 0
    }
}

/// How some code ended whose throws were awaited.
pub(in crate::evaluate) struct Attempt<'w> {
    pub value: Value<'w>,
    pub flow: Flow,
    pub errors: Vec<Value<'w>>,
}

impl<'w> Machine<'_, 'w> {
    pub(super) fn probe_throw(&mut self, node: Node<'w>) -> Value<'w> {
        let again = self.probe.throws.handled.last().cloned().unwrap_or_default();
        let error = node.child(Role::Value).map_or(again, |error| self.evaluate(error));
        if self.flow != Flow::Throw {
            self.note_rejection_at(node);
            self.throw_error(error);
        }
        Value::unknown()
    }

    pub(in crate::evaluate) fn throw_error(&mut self, error: Value<'w>) {
        self.add_error(error);
        self.flow = Flow::Throw;
    }

    /// Code that was not followed may throw here.
    pub(super) fn take_risk(&mut self) {
        self.may_throw(Value::unknown());
    }

    fn may_throw(&mut self, error: Value<'w>) {
        if self.probe.throws.is_awaited() {
            self.add_error(error);
            self.probe.throws.may_have_left = true;
            self.probe.writes.note_exit_here(Exit::Throw);
        }
    }

    fn add_error(&mut self, error: Value<'w>) {
        let Throws { catchers, errors, .. } = &mut self.probe.throws;
        let is_unknown = |error: &Value<'w>| matches!(error.data, Data::Unknown(_));
        // Many errors count as any error.
        let error = if errors.len() < self.limits.alternatives { error } else { Value::unknown() };
        if *catchers > 0 && !(is_unknown(&error) && errors.iter().any(is_unknown)) {
            errors.push(error);
        }
    }

    /// Runs code whose throws something waits for. Afterwards the state is that of any place where it may have ended.
    pub(super) fn attempt_with(&mut self, work: impl FnOnce(&mut Self) -> Value<'w>) -> Attempt<'w> {
        let throws = &mut self.probe.throws;
        let (outer_errors, had_left) = (std::mem::take(&mut throws.errors), throws.may_have_left);
        throws.catchers += 1;
        let value = self.until(Exit::Throw, work);
        let throws = &mut self.probe.throws;
        (throws.catchers, throws.may_have_left) = (throws.catchers - 1, had_left);
        Attempt {
            value,
            flow: std::mem::take(&mut self.flow),
            errors: std::mem::replace(&mut throws.errors, outer_errors),
        }
    }

    pub(super) fn probe_try(&mut self, node: Node<'w>) -> Value<'w> {
        let handlers: Vec<_> = node.all(Role::Element).filter(|child| child.is(Kind::Catch)).collect();
        let body = |machine: &mut Self| {
            for resource in node.all(Role::Initial) {
                let resource = machine.evaluate(resource);
                machine.lend([&resource]);
            }
            machine.evaluate_child(node, Role::Body)
        };
        let value = if handlers.is_empty() { body(self) } else { self.handle(node, &handlers, body) };
        let flow = std::mem::take(&mut self.flow);
        if let Some(last) = node.child(Role::Finally) {
            // It runs on the way out of any throw, and that is not a throw of its own.
            let attempt = self.attempt_with(|machine| machine.evaluate(last));
            attempt.errors.into_iter().for_each(|error| self.may_throw(error));
            self.flow = attempt.flow;
        }
        self.flow = self.flow.max(flow);
        value
    }

    fn handle(
        &mut self,
        node: Node<'w>,
        handlers: &[Node<'w>],
        body: impl FnOnce(&mut Self) -> Value<'w>,
    ) -> Value<'w> {
        let Attempt { value, flow, errors } = self.attempt_with(body);
        let on_success = |machine: &mut Self| {
            machine.flow = flow;
            node.child(Role::Else).filter(|_| flow == Flow::Next).map_or(value, |other| machine.evaluate(other))
        };
        let failed = match errors.is_empty() {
            false if flow != Flow::Throw => Value::unknown(),
            is_empty => Data::Boolean(!is_empty).into(),
        };
        self.fork(&failed, node, |machine| machine.choose_handler(handlers, errors), on_success)
    }

    /// One of `errors` was thrown.
    fn choose_handler(&mut self, handlers: &[Node<'w>], errors: Vec<Value<'w>>) -> Value<'w> {
        let Some((&handler, later)) = handlers.split_first() else {
            errors.into_iter().for_each(|error| self.throw_error(error));
            return Value::unknown();
        };
        let types: Vec<_> = handler.all(Role::Type).map(|written| self.evaluate(written)).collect();
        let (mut taken, mut left) = (Vec::new(), Vec::new());
        for error in errors {
            let fits = if types.is_empty() { Some(true) } else { self.has_any_type(&error, &types) };
            taken.extend((fits != Some(false)).then(|| error.clone()));
            left.extend((fits != Some(true)).then_some(error));
        }
        let takes = if taken.is_empty() || left.is_empty() { Data::Boolean(left.is_empty()) } else { Data::default() };
        let run = |machine: &mut Self| {
            let error = taken.into_iter().reduce(|one, other| machine.join(&one, &other)).unwrap_or_default();
            handler.child(Role::Target).into_iter().for_each(|target| machine.assign(target, error.clone()));
            machine.probe.throws.handled.push(error);
            let value = machine.evaluate_child(handler, Role::Body);
            machine.probe.throws.handled.pop();
            value
        };
        self.fork(&takes.into(), handler, run, |machine| machine.choose_handler(later, left))
    }

    /// Runs code whose throws may be held back, as by a promise that nothing awaits yet.
    pub(super) fn holding_throws(&mut self, work: impl FnOnce(&mut Self) -> Value<'w>) -> Value<'w> {
        let Attempt { value, flow, errors } = self.attempt_with(work);
        self.flow = if flow == Flow::Throw { Flow::Next } else { flow };
        errors.into_iter().for_each(|error| self.may_throw(error));
        value
    }

    /// A promise stands for its value, so a method that continues one is a call or a handler.
    pub(super) fn chained_promise(&mut self, call: Node<'w>) -> Option<Value<'w>> {
        let (promise, name) = call.receiver().zip(call.name())?;
        let (_, on_value, on_error) = self.words.promise_methods.iter().find(|(known, ..)| *known == name)?;
        let callback = |position: &Option<usize>| call.argument((*position)?);
        let (on_value, on_error) = (callback(on_value), callback(on_error));
        let go_on = |machine: &mut Self, callback: Option<Node<'w>>, value: Value<'w>| match callback {
            Some(callback) => {
                let callback = machine.evaluate(callback);
                machine.call(&callback, Arguments::of([value]), call)
            }
            None => value,
        };
        if on_error.is_none() {
            let value = self.evaluate(promise);
            return Some(go_on(self, on_value, value));
        }
        let Attempt { value, flow, errors } = self.attempt_with(|machine| machine.evaluate(promise));
        // A promise that is not known may have been rejected before.
        let is_settled = flow == Flow::Throw || errors.is_empty() && value.is_known();
        let failed = if is_settled { Data::Boolean(flow == Flow::Throw) } else { Data::default() };
        let error = if let [only] = &errors[..] { only.clone() } else { Value::unknown() };
        Some(self.fork(&failed.into(), call, |it| go_on(it, on_error, error), |it| go_on(it, on_value, value)))
    }

    /// A block under a context manager, which may swallow what the block throws.
    pub(super) fn probe_with(&mut self, node: Node<'w>) -> Value<'w> {
        let before = self.probe.replacements.count();
        for initial in node.all(Role::Initial) {
            let manager =
                self.evaluate(initial.child(Role::Value).filter(|_| initial.is(Kind::Assign)).unwrap_or(initial));
            let is_patch = self.probe.replacements.count() > before;
            let entered = if is_patch { manager } else { self.enter_manager(manager, initial) };
            initial.child(Role::Target).into_iter().for_each(|target| self.assign(target, entered.clone()));
        }
        let patches = before..self.probe.replacements.count();
        let body = |machine: &mut Self| machine.evaluate_child(node, Role::Body);
        let may_swallow = node.all(Role::Initial).flat_map(Node::subtree).any(|part| self.may_swallow(part));
        let value = if may_swallow { self.holding_throws(body) } else { body(self) };
        // A fixture stops at its `yield`, and its patches hold for the test.
        if !node.subtree().any(|inner| inner.is(Kind::Yield)) {
            self.probe.replacements.remove(patches);
        }
        value
    }

    fn may_swallow(&self, manager: Node<'w>) -> bool {
        let catches = |function: Node<'w>| function.subtree().any(|node| node.is(Kind::Catch));
        let callee = manager.child(Role::Callee).unwrap_or(manager);
        self.words.swallowing_managers.contains(&callee.text())
            || manager.is(Kind::Call) && self.link.follow(callee).function().is_some_and(catches)
            // It may be a check that waits for a throw, from a table.
            || manager.role() == Role::Initial && manager.is(Kind::Name) && self.is_test_code(manager)
    }

    fn enter_manager(&mut self, manager: Value<'w>, node: Node<'w>) -> Value<'w> {
        let mut entering = self.words.entering_methods.iter();
        match entering.find(|name| self.is_mock(&manager) || self.find_member(&manager, name).is_some()) {
            Some(name) => self.call_method(&manager, name, Arguments::default(), node),
            None => {
                self.release([&manager]);
                Value::unknown()
            }
        }
    }
}
