//! The nodes that a replay evaluates in its own way: the input, guards, throws, and what it cannot follow.

use std::rc::Rc;

use testaudit_ir::{Flags, Kind, Node, Role};

use super::Product;
use crate::evaluate::machine::Flow;
use crate::evaluate::{Builtin, Data, Machine, Term, TypeKind, Value};

/// The operators of the IR that change nothing but what the evaluator sees them change.
const FOLLOWED_UNARY_OPERATORS: &[&str] = &["!", "-", "+", "++", "--", "&", "*", "!!", "as", "await", ",ok"];

impl<'w> Machine<'_, 'w> {
    pub(in crate::evaluate) fn replay_node(&mut self, node: Node<'w>) -> Value<'w> {
        // The rest of an expression does not run once a part of it has thrown.
        if self.flow == Flow::Throw {
            return Value::unknown();
        }
        let is_watched = self.begin_step(node);
        let had_product = self.replay.product.is_some();
        let value = self.replay_check(node).unwrap_or_else(|| self.replay_by_kind(node));
        if std::mem::take(&mut self.replay.is_absorbing) {
            self.replay.product.get_or_insert(Product { node, is_immediate: false, parameter: self.replay.input_name });
        }
        if let Some(product) = self.replay.product.as_mut().filter(|_| !had_product) {
            product.is_immediate |= self.replay.input.and_then(call_given).is_none_or(|call| call == node);
        }
        if is_watched {
            self.end_step();
        }
        // A test that passes throws only where it expects to.
        if self.flow == Flow::Throw && self.uncertain == 0 && self.replay.catchers == 0 {
            self.lose_track();
        }
        value
    }

    fn replay_by_kind(&mut self, node: Node<'w>) -> Value<'w> {
        match node.kind() {
            _ if Some(node) == self.replay.input => return Data::Input(Rc::new(Term::parameter(0))).into(),
            Kind::Branch => return self.guard(node).unwrap_or_else(|| self.by_kind(node)),
            Kind::Try if node.all(Role::Element).any(|child| child.is(Kind::Catch)) => return self.attempt(node),
            Kind::Member if node.tag() == "reference" => return self.method_reference(node),
            Kind::Collection | Kind::Record => {
                let value = self.by_kind(node);
                return self.fresh(value);
            }
            Kind::Operator | Kind::Other if let Some((builtin, element)) = self.removal_in(node) => {
                return self.remove_element(builtin, element);
            }
            Kind::Operator if node.text() == "typeof" => return self.type_name(node),
            Kind::Throw => {
                self.evaluate_child(node, Role::Value);
                self.raise();
            }
            Kind::Assert => {
                let truth = self.guard_condition(node);
                self.pass_guard(&truth);
            }
            _ if self.can_follow(node) => return self.by_kind(node),
            _ => self.lose_track(),
        }
        Value::unknown()
    }

    fn can_follow(&self, node: Node<'w>) -> bool {
        let is_in_a_block = || node.enclosing(Kind::Function).is_some_and(|function| function.role() == Role::Block);
        match node.kind() {
            Kind::Error => false,
            Kind::Other => node.children().all(|child| child.is(Kind::Token)) || is_only_described(node),
            Kind::Operator if node.all(Role::Operand).count() == 1 => FOLLOWED_UNARY_OPERATORS.contains(&node.text()),
            Kind::Assign => {
                node.child(Role::Target).is_none_or(|target| !matches!(target.kind(), Kind::Operator | Kind::Other))
            }
            // These leave the method around the block, or the call that it was given to.
            Kind::Return | Kind::Jump => !is_in_a_block(),
            // A context manager runs code of its own at the end of the block, unless it is a lock that is only named.
            Kind::With => {
                node.all(Role::Initial).all(|manager| matches!(manager.kind(), Kind::Name | Kind::Member | Kind::This))
            }
            _ => true,
        }
    }

    /// A branch with a side that rejects. Where its condition is not known, the other side is taken.
    fn guard(&mut self, branch: Node<'w>) -> Option<Value<'w>> {
        let rejects = |role| branch.child(role).is_some_and(|side| self.rejects(side));
        let rejects_if = [(Role::Then, true), (Role::Else, false)].into_iter().find(|(role, _)| rejects(*role))?.1;
        self.evaluate_child(branch, Role::Initial);
        let holds = match self.guard_condition(branch).data {
            Data::Boolean(holds) => holds,
            _ => {
                self.assume_guard_passes(branch);
                !rejects_if
            }
        };
        let side = branch.child(if holds { Role::Then } else { Role::Else });
        Some(side.map_or(Data::Missing.into(), |side| self.evaluate(side)))
    }

    fn guard_condition(&mut self, guard: Node<'w>) -> Value<'w> {
        self.replay.open_guards += 1;
        let truth = guard.child(Role::Condition).map_or_else(Value::unknown, |condition| self.condition(condition));
        self.replay.open_guards -= 1;
        truth
    }

    fn assume_guard_passes(&mut self, guard: Node<'w>) {
        self.replay.assumptions += 1;
        // The side that is left out may be the one that runs, and it may write before it rejects.
        if [Role::Then, Role::Else]
            .iter()
            .filter_map(|role| guard.child(*role))
            .any(|side| side.statements().count() > 1)
        {
            self.note_effect();
        }
    }

    /// Throws if `truth` is known not to hold.
    pub(super) fn pass_guard(&mut self, truth: &Value<'w>) {
        match truth.data {
            Data::Boolean(true) => {}
            Data::Boolean(false) => self.raise(),
            _ => self.replay.assumptions += 1,
        }
    }

    pub(super) fn raise(&mut self) {
        self.note_rejection();
        self.flow = Flow::Throw;
    }

    /// Whether a side of a branch ends by throwing, or by returning an error.
    fn rejects(&self, side: Node<'w>) -> bool {
        let Some(last) = side.statements().last() else { return false };
        let returned = last.child(Role::Value).filter(|_| last.is(Kind::Return));
        let Some(returned) = returned else { return last.is(Kind::Throw) };
        let error = returned.all(Role::Element).last().unwrap_or(returned);
        let makes_an_error = |callee: Node<'w>| {
            self.link.follow(callee).external_path().and_then(|path| self.vocabulary.function(path))
                == Some(Builtin::NewError)
        };
        let is_an_error = match error.kind() {
            Kind::Call => error.child(Role::Callee).is_some_and(makes_an_error),
            kind => kind != Kind::Null,
        };
        is_an_error && last.enclosing(Kind::Function).is_some_and(|function| self.returns_errors(function))
    }

    pub(super) fn returns_errors(&self, function: Node<'w>) -> bool {
        function.all(Role::Type).last().and_then(|written| self.type_kind(written)) == Some(TypeKind::Error)
    }

    /// Which handler takes an error is not known, except that the only one of a passing test must.
    fn attempt(&mut self, node: Node<'w>) -> Value<'w> {
        let assumptions = self.replay.assumptions;
        let value = self.catching(|machine| {
            node.all(Role::Initial).for_each(|resource| drop(machine.evaluate(resource)));
            machine.evaluate_child(node, Role::Body)
        });
        let handlers: Vec<_> = node.all(Role::Element).filter(|child| child.is(Kind::Catch)).collect();
        match (self.flow, &handlers[..]) {
            (Flow::Throw, &[handler]) if self.is_test_code(node) => {
                self.flow = Flow::Next;
                handler.child(Role::Target).into_iter().for_each(|target| self.assign(target, Value::unknown()));
                self.evaluate_child(handler, Role::Body);
            }
            (flow, _) if flow == Flow::Throw || self.replay.assumptions > assumptions => self.lose_track(),
            (Flow::Next, _) => drop(self.evaluate_child(node, Role::Else)),
            _ => {}
        }
        let flow = std::mem::take(&mut self.flow);
        self.evaluate_child(node, Role::Finally);
        self.flow = self.flow.max(flow);
        value
    }

    /// Runs code whose throw something waits for.
    pub(super) fn catching(&mut self, work: impl FnOnce(&mut Self) -> Value<'w>) -> Value<'w> {
        self.replay.catchers += 1;
        let value = work(self);
        self.replay.catchers -= 1;
        value
    }

    /// A reference to an instance's method through its class is the method's name, to be called on an argument.
    fn method_reference(&mut self, node: Node<'w>) -> Value<'w> {
        let class = node.child(Role::Object).and_then(|object| self.link.resolve(object).class());
        match class.and_then(|class| self.link.class_member(class, node.text())) {
            Some(member) if !member.has(Flags::STATIC) => Data::Symbol(node.text().into()).into(),
            _ => self.by_kind(node),
        }
    }

    /// Whether both sides of a condition that is not known may run. Outside a guard, that condition may be how the
    /// input shows, or how a step comes to write.
    pub(in crate::evaluate) fn admits_fork(&mut self) -> bool {
        if !self.is_replaying() {
            return true;
        }
        if self.flow == Flow::Throw {
            return false;
        }
        if self.replay.open_guards == 0 {
            self.note_effect();
            if self.replay.input.is_some() {
                self.lose_track();
            }
        }
        true
    }

    /// What an operator gives in a replay, where that differs from its usual result.
    pub(in crate::evaluate) fn replay_operator(
        &mut self,
        operator: &str,
        left: &Value<'w>,
        right: &Value<'w>,
    ) -> Option<Value<'w>> {
        if self.is_probing() {
            return self.probe_binary(operator, left, right);
        }
        if !self.is_replaying() {
            return None;
        }
        let absorbs = |zero: &Value<'w>, other: &Value<'w>| zero.number() == Some(0.0) && other.depends_on_input();
        let is_given = |value: &Value<'w>, other: &Value<'w>| matches!(value.data, Data::Input(_)) && other.is_null();
        match operator {
            "*" | "/" | "//" if absorbs(left, right) || operator == "*" && absorbs(right, left) => {
                self.replay.is_absorbing = true;
                Some(if left.depends_on_input() { right.clone() } else { left.clone() })
            }
            // Whether the fraction is cut off depends on types that values do not keep.
            "/" if self.semantics.integer_division && left.integer()?.checked_rem(right.integer()?) != Some(0) => {
                Some(Value::unknown())
            }
            "==" | "===" | "!=" | "!==" if is_given(left, right) || is_given(right, left) => {
                Some(Data::Boolean(operator.starts_with('!')).into())
            }
            "<<" if left.number().is_none() && !matches!(left.data, Data::List(_)) => {
                self.note_effect();
                self.hand_over([left, right]);
                Some(Value::unknown())
            }
            _ => None,
        }
    }

    /// Whether a value is the input of a replay, which is a number that is not zero.
    pub(in crate::evaluate) fn is_replayed_input(&self, value: &Value<'w>) -> bool {
        self.is_replaying() && matches!(value.data, Data::Input(_))
    }
}

/// The call or construction that takes a literal, alone or within a record.
fn call_given(literal: Node<'_>) -> Option<Node<'_>> {
    literal.ancestors().find(|outer| matches!(outer.kind(), Kind::Call | Kind::Construct) && outer.tag() != "fields")
}

/// Whether a node only serves to word a text or an error.
pub(super) fn is_only_described(node: Node<'_>) -> bool {
    let mut around = node.ancestors().take_while(|outer| !matches!(outer.kind(), Kind::Block | Kind::Function));
    around.any(|outer| matches!(outer.kind(), Kind::Throw | Kind::Template))
}
