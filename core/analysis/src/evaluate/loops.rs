//! Loops: pass by pass over what is known, and once with unknown values over the rest.

use testaudit_ir::{Kind, Node, Role};

use super::machine::Flow;
use super::{Data, Machine, Value};

pub(super) type Body<'a, 'l, 'w> = &'a mut dyn FnMut(&mut Machine<'l, 'w>, Node<'w>);

impl<'l, 'w> Machine<'l, 'w> {
    pub(super) fn loop_statement(&mut self, node: Node<'w>, body: Body<'_, 'l, 'w>) {
        match node.child(Role::Value) {
            _ if self.is_probing() => self.probe_loop(node, body),
            Some(source) => {
                let source = self.evaluate(source);
                self.for_each(node, &source, body);
            }
            None => self.counted(node, body),
        }
    }

    fn for_each(&mut self, node: Node<'w>, source: &Value<'w>, body: Body<'_, 'l, 'w>) {
        let (items, is_whole) = self.loop_items(node.tag(), source);
        let is_counted = matches!(source.data, Data::Range(_) | Data::Integer(_));
        let is_counted = is_counted && !self.is_reading_contract();
        let last_step = if is_counted { self.steps_left.saturating_sub(self.limits.steps_per_counted_loop) } else { 0 };
        for item in items {
            if !self.can_afford_passes() || self.steps_left < last_step {
                return self.unknown_pass(node, Some(source), body);
            }
            node.child(Role::Target).into_iter().for_each(|target| self.assign(target, item.clone().traced_to(source)));
            if !self.pass(node, body) {
                return;
            }
        }
        if !is_whole {
            self.unknown_pass(node, Some(source), body);
        }
    }

    /// The items in sight, and whether they are all.
    pub(super) fn loop_items(&mut self, tag: &str, source: &Value<'w>) -> (Vec<Value<'w>>, bool) {
        self.charge_for_copying(source);
        let (items, is_whole) = match (tag, source.integer()) {
            ("pairs", _) => super::collections::entries(source),
            ("keys", Some(count)) => return self.loop_items("", &super::collections::range_until(0, count)),
            ("keys", None) => super::collections::keys(source),
            _ => self.items_of(source),
        };
        if items.len() <= self.job.loop_passes(self.limits, false) {
            return (items, is_whole);
        }
        if self.is_reading_contract() {
            self.cut_off("one of its loops has more passes than the limit allows");
        }
        (Vec::new(), false)
    }

    /// In a test, a loop stops taking passes one by one before the budget is spent, so that what follows it still runs.
    pub(super) fn can_afford_passes(&self) -> bool {
        if self.is_probing() {
            return self.can_afford_probing();
        }
        !self.is_running_test() || self.steps_left > self.limits.steps_per_test / 3
    }

    fn counted(&mut self, node: Node<'w>, body: Body<'_, 'l, 'w>) {
        node.all(Role::Initial).for_each(|initial| drop(self.evaluate(initial)));
        let last_step = self.steps_left.saturating_sub(self.limits.steps_per_counted_loop);
        let passes = self.job.loop_passes(self.limits, true);
        for _ in 0..passes {
            match node.child(Role::Condition).map(|condition| self.condition(condition).data) {
                Some(Data::Boolean(false)) => return,
                Some(Data::Boolean(true)) if self.steps_left > last_step && self.can_afford_passes() => {}
                _ => break,
            }
            if !self.pass(node, body) {
                return;
            }
            node.all(Role::Update).for_each(|update| drop(self.evaluate(update)));
        }
        self.unknown_pass(node, None, body);
    }

    /// Runs the body once, and says whether the loop goes on.
    fn pass(&mut self, node: Node<'w>, body: Body<'_, 'l, 'w>) -> bool {
        let path_length = self.path.len();
        node.child(Role::Body).into_iter().for_each(|statement| body(self, statement));
        self.path.truncate(path_length);
        let flow = self.flow;
        if matches!(flow, Flow::Continue | Flow::Break) {
            self.flow = Flow::Next;
        }
        flow <= Flow::Continue
    }

    /// One pass that stands for any number, none too.
    fn unknown_pass(&mut self, node: Node<'w>, source: Option<&Value<'w>>, body: Body<'_, 'l, 'w>) {
        self.blur_variables_written_in(node);
        let path_length = self.path.len();
        let pass = |machine: &mut Self| {
            machine.evaluate_child(node, Role::Condition);
            if let (Some(target), Some(source)) = (node.child(Role::Target), source) {
                let element = machine.unknown_element(source, &Value::unknown()).traced_to(source);
                let element = Value { signal: source.signal, ..element };
                let item =
                    if node.tag() == "pairs" { Value::list(vec![Value::derived([source]), element]) } else { element };
                machine.assign(target, item);
            }
            machine.pass(node, body);
            Value::unknown()
        };
        self.maybe(&Value::unknown(), node, pass);
        self.path.truncate(path_length);
        self.blur_variables_written_in(node);
    }

    fn blur_variables_written_in(&mut self, node: Node<'w>) {
        for name in node.subtree().filter(|name| name.is(Kind::Name) && name.writer().is_some()) {
            if let Some(old) = name.binding().and_then(|binding| self.variable(binding)) {
                let blurred = self.blurred(&old);
                self.assign(name, blurred);
            }
        }
        self.steps_left = self.steps_left.saturating_sub(node.size() / 8);
    }

    pub(super) fn comprehension(&mut self, node: Node<'w>) -> Value<'w> {
        let (mut items, mut open, certainty) = (Vec::new(), false, self.uncertain);
        node.all(Role::Element).for_each(|element| self.collect(element, certainty, &mut items, &mut open));
        let is_symbolic = items.iter().any(Value::depends_on_input) || open && self.is_reading_contract();
        if is_symbolic { Value::derived(&items) } else { super::collections::list_of(items, open) }
    }

    fn collect(&mut self, node: Node<'w>, certainty: usize, items: &mut Vec<Value<'w>>, open: &mut bool) {
        match node.kind() {
            Kind::Loop => self.loop_statement(node, &mut |machine, body| machine.collect(body, certainty, items, open)),
            Kind::Branch if node.child(Role::Else).is_none() => {
                let truth =
                    node.child(Role::Condition).map_or_else(Value::unknown, |condition| self.condition(condition));
                let keep = |machine: &mut Self| {
                    node.child(Role::Then).into_iter().for_each(|inner| machine.collect(inner, certainty, items, open));
                    Value::unknown()
                };
                self.maybe(&truth, node, keep);
                items.extend(truth.depends_on_input().then_some(truth));
            }
            _ => {
                *open |= self.uncertain > certainty;
                let value = self.evaluate(node);
                let key = node.child(Role::Key).map(|key| self.evaluate(key));
                items.push(key.map_or(value.clone(), |key| Value::list(vec![key, value])));
            }
        }
    }
}
