//! Loops in a probe: pass by pass while their end is known, and then with all that they write made unknown.

use testaudit_ir::{Kind, Node, Role};

use super::writes::Exit;
use crate::evaluate::loops::Body;
use crate::evaluate::machine::{Assumption, Flow};
use crate::evaluate::{Data, Machine, Value, collections};

impl<'l, 'w> Machine<'l, 'w> {
    pub(in crate::evaluate) fn probe_loop(&mut self, node: Node<'w>, body: Body<'_, 'l, 'w>) {
        let may_have_broken = self.until(Exit::Break, |machine| {
            match node.child(Role::Value) {
                Some(source) => {
                    let source = machine.evaluate(source);
                    machine.probe_for_each(node, &source, body);
                }
                None => machine.probe_while(node, body),
            }
            machine.may_have_taken(Exit::Break)
        });
        let runs_else = self.flow == Flow::Next;
        if self.flow == Flow::Break {
            self.flow = Flow::Next;
        }
        if let Some(other) = node.child(Role::Else).filter(|_| runs_else) {
            let is_reached = if may_have_broken { Value::unknown() } else { Data::Boolean(true).into() };
            self.maybe(&is_reached, node, |machine| machine.evaluate(other));
        }
    }

    fn probe_for_each(&mut self, node: Node<'w>, source: &Value<'w>, body: Body<'_, 'l, 'w>) {
        let (items, is_whole) = self.loop_items(node.tag(), source);
        let (length, mut is_done) = (collections::length(source), is_whole);
        for item in items.into_iter().filter(|_| is_whole) {
            if !self.can_afford_passes() {
                self.note_limit();
                is_done = false;
                break;
            }
            node.child(Role::Target).into_iter().for_each(|target| self.assign(target, item.clone()));
            if !self.probe_pass(node, body) {
                return;
            }
        }
        // The body may have added to the collection.
        if !is_done || collections::length(source) != length {
            let element = self.unknown_element(source, &Value::unknown());
            let item = if node.tag().is_empty() { element } else { self.blurred(&element) };
            self.unknown_passes(node, |machine| {
                node.child(Role::Target).into_iter().for_each(|target| machine.assign(target, item.clone()));
                machine.probe_pass(node, body);
            });
        }
    }

    fn probe_while(&mut self, node: Node<'w>, body: Body<'_, 'l, 'w>) {
        node.all(Role::Initial).for_each(|initial| drop(self.evaluate(initial)));
        let goes_on = |machine: &mut Self| match node.child(Role::Condition) {
            Some(condition) => machine.condition(condition),
            None => Data::Boolean(true).into(),
        };
        let mut pass = |machine: &mut Self| {
            let goes_on = machine.probe_pass(node, body);
            node.all(Role::Update).filter(|_| goes_on).for_each(|update| drop(machine.evaluate(update)));
            goes_on
        };
        if node.tag() == "do" && !pass(self) {
            return;
        }
        let path_length = self.path.len();
        for pass_number in 0.. {
            // Once a pass may have been the last, only the condition can tell when the loop ends.
            let is_endless = self.path.len() > path_length && node.child(Role::Update).is_none();
            match goes_on(self).data {
                Data::Boolean(false) => return,
                Data::Boolean(true)
                    if !is_endless && self.can_afford_passes() && pass_number < self.limits.loop_passes => {}
                Data::Boolean(true) if !is_endless => {
                    self.note_limit();
                    break;
                }
                _ => break,
            }
            if !pass(self) {
                return;
            }
        }
        self.unknown_passes(node, |machine| {
            goes_on(machine);
            pass(machine);
        });
    }

    /// Runs the body once, and says whether the loop goes on.
    fn probe_pass(&mut self, node: Node<'w>, body: Body<'_, 'l, 'w>) -> bool {
        let path_length = self.path.len();
        self.until(Exit::Continue, |machine| node.child(Role::Body).into_iter().for_each(|it| body(machine, it)));
        let may_have_ended = self.may_have_taken(Exit::Break) || self.may_have_taken(Exit::Return);
        let stays_unsure = self.path.len() > path_length && may_have_ended;
        self.path.truncate(path_length);
        self.path.extend(stays_unsure.then(|| Assumption { condition: Value::unknown(), node }));
        if self.flow == Flow::Continue {
            self.flow = Flow::Next;
        }
        self.flow == Flow::Next
    }

    /// Runs code that may run any number of times, none too. The first run shows what the code writes.
    pub(super) fn unknown_passes(&mut self, code: Node<'w>, mut pass: impl FnMut(&mut Self)) {
        if self.flow != Flow::Next {
            return;
        }
        self.blur_variables_assigned_in(code);
        for _ in 0..2 {
            let start = self.probe.writes.now();
            self.maybe(&Value::unknown(), code, |machine| {
                pass(machine);
                Value::unknown()
            });
            if !self.blur_writes_since(start) {
                return;
            }
        }
    }

    /// Makes the variables unknown that code may assign without being followed, unless it declares them itself.
    pub(super) fn blur_variables_assigned_in(&mut self, code: Node<'w>) {
        for name in code.subtree().filter(|name| name.is(Kind::Name) && name.writer().is_some()) {
            let is_own = |binding: &Node<'w>| code.contains(*binding) && code.is(Kind::Function);
            if let Some(old) = name.binding().filter(|it| !is_own(it)).and_then(|binding| self.variable(binding)) {
                let blurred = self.blurred(&old);
                self.assign(name, blurred);
            }
        }
        self.steps_left = self.steps_left.saturating_sub(code.size() / 8);
    }
}
