//! The nodes that a probe evaluates in its own way, and the decisions that it notes on the way.

use testaudit_ir::{Kind, Node, Role};

use super::Event;
use crate::evaluate::machine::Flow;
use crate::evaluate::{Arguments, Builtin, Data, Machine, Value};

impl<'w> Machine<'_, 'w> {
    pub(in crate::evaluate) fn probe_node(&mut self, node: Node<'w>) -> Value<'w> {
        // The rest of an expression does not run once a part of it has thrown.
        if self.flow == Flow::Throw {
            return Value::unknown();
        }
        let value = self.probe_by_kind(node);
        // A test that passes throws only where something waits for that.
        let may_have_returned = || self.stack.iter().any(|activation| !activation.results.is_empty());
        if self.flow == Flow::Throw && self.path.is_empty() && !self.probe.throws.is_awaited() && !may_have_returned() {
            self.abandon();
        }
        value
    }

    fn probe_by_kind(&mut self, node: Node<'w>) -> Value<'w> {
        if let Some(value) = self.probe_test_code(node) {
            return value;
        }
        match node.kind() {
            Kind::Name | Kind::Import if let Some(replacement) = self.replaced_name(node) => replacement,
            Kind::Text if node.tag() == "bytes" => Value::unknown(),
            Kind::Operator => self.probe_operator(node),
            Kind::Index if node.tag() == "slice" => self.slice_expression(node),
            Kind::Call => self.probe_call_expression(node),
            Kind::Assign => self.probe_assignment(node),
            Kind::Return => self.probe_return(node),
            Kind::Throw => self.probe_throw(node),
            Kind::Assert => {
                let truth = node.child(Role::Condition).map_or_else(Value::unknown, |it| self.condition(it));
                self.probe_guard(&truth, node);
                Value::unknown()
            }
            Kind::Try => self.probe_try(node),
            Kind::With => self.probe_with(node),
            Kind::Function | Kind::Class if node.role() == Role::Statement => self.define_locally(node),
            Kind::Function => self.made_closure(node),

            // It passes on the arguments of the method around it.
            Kind::Super => self.call_super(node, Arguments { open: true, ..Arguments::default() }),
            Kind::Other if let Some((builtin, element)) = self.removal_in(node) => {
                self.remove_element(builtin, element)
            }
            Kind::Other => self.probe_other(node),
            Kind::Collection | Kind::Record => {
                let value = self.by_kind(node);
                self.fresh(value)
            }
            _ => self.by_kind(node),
        }
    }

    /// Syntax that is not understood may do anything with the functions in it, as an element of JSX does.
    fn probe_other(&mut self, node: Node<'w>) -> Value<'w> {
        let parts = node.children().filter(|child| !child.is(Kind::Token));
        let parts: Vec<_> = parts.map(|part| self.evaluate(part)).collect();
        self.lend(&parts);
        Value::unknown()
    }

    fn probe_call_expression(&mut self, node: Node<'w>) -> Value<'w> {
        let value = self.chained_promise(node).or_else(|| self.call_tool(node)).unwrap_or_else(|| self.by_kind(node));
        if self.is_rejection(node) {
            self.note_rejection_at(node);
        }
        value
    }

    fn probe_assignment(&mut self, node: Node<'w>) -> Value<'w> {
        let Some(target) = node.child(Role::Target) else { return self.by_kind(node) };
        if matches!(node.text(), "||" | "&&" | "??") {
            let old = self.evaluate(target);
            let fill = |machine: &mut Self| {
                let value = machine.evaluate_child(node, Role::Value);
                machine.assign(target, value.clone());
                value
            };
            return self.fork(&self.goes_on(node.text(), &old), node, fill, |_| old.clone());
        }
        let value = self.by_kind(node);
        if (target.is(Kind::Member) || self.is_exit_code(target)) && self.is_rejection(node) {
            self.note_rejection_at(node);
        }
        // What a pointer leads to was made unknown when its address was taken.
        if let Some(pointer) = target.child(Role::Operand).filter(|_| target.is(Kind::Operator)) {
            let old = self.evaluate(pointer);
            self.release([&old, &value]);
            self.assign(pointer, Value::unknown());
        }
        value
    }

    /// Whether `&&`, `||` or `??` evaluates its right side after this left one.
    pub(super) fn goes_on(&self, operator: &str, left: &Value<'w>) -> Value<'w> {
        match operator {
            "??" => self.is_null(left),
            "||" => Self::negation(&self.truth(left)),
            _ => self.truth(left),
        }
    }

    fn probe_return(&mut self, node: Node<'w>) -> Value<'w> {
        let mut value = node.child(Role::Value).map_or(Data::Missing.into(), |value| self.evaluate(value));
        if self.flow != Flow::Next {
            return value;
        }
        if self.is_rejection(node) {
            value = self.return_error(node, value);
        }
        self.return_from_block(node, &value);
        self.return_value(value, node);
        Value::unknown()
    }

    fn return_error(&mut self, node: Node<'w>, results: Value<'w>) -> Value<'w> {
        let several = node.enclosing(Kind::Function).is_some_and(|function| function.all(Role::Type).count() > 1);
        let listed = several.then(|| self.elements(&results)).flatten();
        let error = listed.as_ref().and_then(|listed| listed.last()).unwrap_or(&results).clone();
        let is_absent = self.is_null(&error);
        if !matches!(is_absent.data, Data::Boolean(true)) {
            let is_sure = self.is_sure() && is_absent.is_known();
            self.note(Event::Rejects { site: node, is_sure, caller: self.probe.caller });
        }
        // Callers do not use the results beside an error, so those must not blur the results of the other paths.
        let is_one_of_several = self.stack.last().is_some_and(|top| self.path.len() > top.path_start);
        match listed.filter(|_| is_one_of_several) {
            Some(listed) => {
                let nothing = listed.iter().skip(1).map(|_| Data::Either([].into()).into());
                Value::list(nothing.chain([error]).collect())
            }
            None => results,
        }
    }

    /// A `return` in a block ends the method around it. The probe lets that method go on, as if it only might.
    fn return_from_block(&mut self, node: Node<'w>, value: &Value<'w>) {
        let mut around = node.ancestors().filter(|outer| outer.is(Kind::Function));
        let Some(method) = around.next().filter(|it| it.tag() == "block").and(around.find(|it| it.tag() != "block"))
        else {
            return;
        };
        let frames = &self.frames;
        if let Some(home) = self.stack.iter_mut().rfind(|activation| frames[activation.frame].function == method) {
            home.results.push((Vec::new(), value.clone()));
            self.probe.throws.may_have_left = true;
            self.probe.writes.note_outer_exit();
        }
    }

    pub(super) fn note_rejection_at(&mut self, site: Node<'w>) {
        if !self.is_test_code(site) {
            self.note(Event::Rejects { site, is_sure: self.is_sure(), caller: self.probe.caller });
        }
    }

    /// Throws unless `truth` holds, as an assertion or a precondition does.
    pub(in crate::evaluate) fn probe_guard(&mut self, truth: &Value<'w>, site: Node<'w>) {
        let reject = |machine: &mut Self| {
            machine.note_rejection_at(site);
            machine.throw_error(Value::unknown());
            Value::unknown()
        };
        self.maybe(&Self::negation(truth), site, reject);
    }

    pub(in crate::evaluate) fn note_branch(&mut self, site: Node<'w>, truth: &Value<'w>) {
        if self.flow == Flow::Next && !self.is_test_code(site) {
            let holds = if let Data::Boolean(holds) = truth.data { Some(holds) } else { None };
            self.note(Event::Takes { site, holds });
        }
    }

    /// The builtins that end a path. Any other gives `None`.
    pub(super) fn control_builtin(
        &mut self,
        builtin: Builtin,
        operands: &[Value<'w>],
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        let first = operands.first().cloned().unwrap_or_default();
        let truth = match builtin {
            Builtin::Require => self.truth(&first),
            Builtin::RequireNotNull => Self::negation(&self.is_null(&first)),
            Builtin::RequireNotBlank => self.builtin(Builtin::IsNotBlank, Some(&first), &Arguments::default(), node),
            Builtin::Unwrap => self.builtin(Builtin::IsNotEmpty, Some(&first), &Arguments::default(), node),
            // A test that gets here has replaced it, by something that throws or that does nothing.
            Builtin::Exit | Builtin::Reject => {
                self.take_risk();
                return Some(Value::unknown());
            }
            _ => return None,
        };
        self.probe_guard(&self.truth(&truth), node);
        Some(match builtin {
            Builtin::Unwrap => self.element(&first, &Data::Integer(0).into(), node),
            _ => first,
        })
    }
}
