//! The conditions under which a function rejects its inputs.

use testaudit_ir::limits::{MAX_ORIGINS, MAX_PATH_CONDITIONS};
use testaudit_ir::{Kind, Node, NodeId, Role};

use super::comparisons::predicate_of;
use super::failures::{is_error_value, spells_failure};
use super::machine::{Flow, Purpose};
use super::value::{Origins, Signal};
use super::{Arguments, Data, Machine, Predicate, Strength, TypeKind, Value};

/// A path that rejects.
#[derive(Clone)]
pub struct Rejection {
    /// What leads to it, outermost first. The last is the guard itself.
    pub conditions: Vec<Predicate>,
    /// Where the guard, or else the rejection, is written.
    pub guard: NodeId,
    pub raised: NodeId,
    pub strength: Strength,
    /// An annotation, schema or doc tag states it, and no statement.
    pub is_declared: bool,
    /// It adds to a collection of errors, and the function goes on.
    pub is_collected: bool,
    /// The validation helper that it stands in.
    pub helper: Option<NodeId>,
    pub(super) delivery: Delivery,
    /// It stands for the errors of a function that lay too deep to read, which may have none.
    pub(super) is_assumed: bool,
}

/// How a rejection gets to the caller.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Delivery {
    /// A `try` may catch it.
    Thrown,
    /// It counts only if the caller passes it on.
    Returned,
    /// Neither: it sets a status, or exits.
    Reported,
}

impl Rejection {
    /// One that an annotation, a schema or a doc tag states at `node`.
    pub(super) fn declared(conditions: Vec<Predicate>, node: Node<'_>, strength: Strength) -> Rejection {
        let delivery = if strength == Strength::Enforced { Delivery::Thrown } else { Delivery::Reported };
        Rejection {
            conditions,
            guard: node.id(),
            raised: node.id(),
            strength,
            is_declared: true,
            is_collected: false,
            helper: None,
            delivery,
            is_assumed: false,
        }
    }

    pub(super) fn assumed(function: Node<'_>) -> Rejection {
        Rejection {
            is_assumed: true,
            is_declared: false,
            ..Rejection::declared(Vec::new(), function, Strength::PassedUp)
        }
    }

    pub(super) fn is_about_an_input(&self) -> bool {
        let mut terms = Vec::new();
        self.conditions.last().into_iter().for_each(|condition| condition.gather_terms(&mut terms));
        !terms.is_empty()
    }

    pub(super) fn is_understood(&self) -> bool {
        self.conditions.last().is_some_and(Predicate::has_check)
    }
}

impl<'w> Machine<'_, 'w> {
    pub(super) fn note_inputs_used(&mut self, arguments: &Arguments<'w>) {
        let mut terms = Vec::new();
        arguments.values().for_each(|value| value.gather_terms(&mut terms));
        self.contract.handed_on.extend(terms);
    }

    pub(super) fn note_inputs_told_apart(&mut self, value: &Value<'w>) {
        // Asking whether there is a value at all tells none from another.
        if matches!(&value.data, Data::Condition(predicate) if predicate.only_asks_for_presence()) {
            return;
        }
        let mut terms = Vec::new();
        value.gather_terms(&mut terms);
        terms.into_iter().for_each(|term| self.contract.declarations.tell_apart(term));
    }

    /// The position, among a function's results, of the error that it returns.
    pub(crate) fn returns_error(&self, function: Node<'w>) -> Option<usize> {
        function.all(Role::Type).position(|declared| self.type_kind(declared) == Some(TypeKind::Error))
    }

    /// A lookup that raises for a missing key is a membership guard where a `try` expects that.
    pub(super) fn look_up_strictly(&mut self, table: &Value<'w>, key: &Value<'w>, node: Node<'w>) {
        if self.semantics.lookups_raise && self.would_catch() && matches!(key.data, Data::Input(_)) {
            let is_there = self.membership(table, key);
            self.require(&is_there, node);
        }
    }

    pub(super) fn would_catch(&self) -> bool {
        !self.tries.is_empty() || self.caller.catches
    }

    /// Records a rejection on the current path, such as a 4xx response or a non-zero exit.
    pub fn reject(&mut self, node: Node<'w>) {
        self.reject_as(node, Strength::Enforced, &Origins::default(), Delivery::Reported);
    }

    /// Like [`Machine::reject`], and the function ends, as with `abort(400)`.
    pub fn reject_and_stop(&mut self, node: Node<'w>) {
        if self.is_reading_contract() {
            self.reject(node);
            self.flow = Flow::Throw;
        }
    }

    /// Rejects unless `truth` holds.
    pub fn require(&mut self, truth: &Value<'w>, node: Node<'w>) {
        let rejects = |machine: &mut Self| {
            machine.reject_as(node, Strength::Enforced, &Origins::default(), Delivery::Thrown);
            Value::unknown()
        };
        self.maybe(&Self::negation(truth), node, rejects);
    }

    pub(super) fn reject_thrown(&mut self, error: &Value<'w>, node: Node<'w>) {
        let is_named = |written: Node<'w>| {
            matches!(written.kind(), Kind::Name | Kind::Member) && !written.text().starts_with(char::is_uppercase)
        };
        let is_unread = !error.is_known() && !is_error_value(self.link, error);
        // An error that other code made or stored is only passed up.
        let is_passed_up = is_unread && node.child(Role::Value).is_some_and(is_named);
        let strength = if is_passed_up { Strength::PassedUp } else { Strength::Enforced };
        self.reject_as(node, strength, &error.origins, Delivery::Thrown);
    }

    /// What a `try` catches is no rejection unless its handler then rejects.
    pub(super) fn hold_if_caught(&mut self, first_rejection: usize) {
        if !self.tries.is_empty() {
            let thrown = self.contract.rejections.split_off(first_rejection);
            self.contract.caught.extend(thrown.into_iter().filter(Rejection::is_understood));
        }
    }

    fn reject_as(&mut self, node: Node<'w>, strength: Strength, carried: &Origins, delivery: Delivery) {
        if !self.is_reading_contract() {
            return;
        }
        if carried.iter().count() >= MAX_ORIGINS {
            self.cut_off("it joins more errors than the limit allows");
        }
        let first = self.contract.rejections.len();
        self.add_rejections(self.rejections_here(node, strength, carried), delivery);
        if delivery == Delivery::Thrown {
            self.hold_if_caught(first);
        }
    }

    pub(super) fn add_rejections(&mut self, rejections: Vec<Rejection>, delivery: Delivery) {
        for rejection in rejections {
            let is_known =
                |known: &Rejection| known.raised == rejection.raised && known.conditions == rejection.conditions;
            if self.contract.rejections.len() >= self.limits.summary_paths {
                self.cut_off("it has more ways to fail than the limit allows");
            } else if !self.contract.rejections.iter().any(is_known) {
                self.contract.rejections.push(Rejection { delivery, ..rejection });
            }
        }
    }

    /// The conditions of the current path, and then `inner`. The outer ones of too many count as one that is not known.
    pub(super) fn conditions_with(&self, mut inner: Vec<Predicate>) -> Vec<Predicate> {
        let dropped = (self.path.len() + inner.len()).saturating_sub(MAX_PATH_CONDITIONS);
        inner.drain(..dropped.saturating_sub(self.path.len()));
        let outer = self.path.iter().skip(dropped).map(|assumption| predicate_of(&assumption.condition));
        (dropped > 0).then(|| Predicate::Opaque(Vec::new())).into_iter().chain(outer).chain(inner).collect()
    }

    /// Keeps the errors that a call may have returned, and gives the origin by which its result carries them.
    pub(super) fn add_pending(&mut self, errors: Vec<Rejection>) -> Origins {
        self.contract.pending.push(errors);
        self.origin_at(self.contract.pending.len() - 1)
    }

    pub(super) fn pending(&self, origins: &Origins) -> Vec<Rejection> {
        let groups = self.positions_of(origins).into_iter().filter_map(|group| self.contract.pending.get(group));
        groups.flatten().cloned().collect()
    }

    /// The helpers' errors that a rejection here passes on, and the rejection itself if it adds one.
    fn rejections_here(&self, node: Node<'w>, strength: Strength, carried: &Origins) -> Vec<Rejection> {
        let (mut passed_on, guard) = (carried.clone(), self.path.last());
        guard.into_iter().for_each(|guard| passed_on.add(&guard.condition.origins));
        let mut own = Rejection {
            conditions: self.conditions_with(Vec::new()),
            guard: guard.map_or(node, |guard| guard.node).id(),
            raised: node.id(),
            strength,
            is_declared: false,
            is_collected: false,
            helper: None,
            delivery: Delivery::Reported,
            is_assumed: false,
        };
        let only_passes_up = own.conditions.last() == Some(&Predicate::Failed) || strength == Strength::PassedUp;
        let wraps = guard.is_some_and(|guard| matches!(guard.node.kind(), Kind::Try | Kind::Catch));
        // Other code decides whether, and for whom, a callback runs.
        let may_never_run = self.in_callback && !own.is_about_an_input() && node.is(Kind::Throw);
        if only_passes_up || wraps || may_never_run {
            own.strength = Strength::PassedUp;
        }
        let adds_nothing = only_passes_up && !self.positions_of(&passed_on).is_empty();
        self.pending(&passed_on).into_iter().chain((!adds_nothing).then_some(own)).collect()
    }

    /// Whether returning this value rejects. An error that a helper returns travels in the value.
    pub(super) fn examine_result(&mut self, value: Value<'w>, node: Node<'w>) -> (Value<'w>, bool) {
        let Some((purpose, function, path_start)) =
            self.stack.last().map(|top| (top.purpose, self.frames[top.frame].function, top.path_start))
        else {
            return (value, false);
        };
        if purpose == Purpose::Handler {
            let before = self.contract.rejections.len();
            self.vocabulary.returned(self, &value, node);
            if self.contract.rejections.len() > before {
                return (value, true);
            }
        }
        let Some((error, strength)) = self.returned_error(function, &value, self.path.len() > path_start, node) else {
            return (value, false);
        };
        let mut carrier = Value::unknown().as_error();
        if matches!(purpose, Purpose::Entry | Purpose::Handler | Purpose::Helper) {
            self.reject_as(node, strength, &error.origins, Delivery::Returned);
        } else {
            carrier.origins = self.add_pending(self.rejections_here(node, strength, &error.origins));
        }
        let count = function.all(Role::Type).count();
        let results = self.returns_error(function).filter(|_| count > 1).map(|position| {
            (0..count).map(|other| if other == position { carrier.clone() } else { Value::unknown() }).collect()
        });
        (results.map_or(carrier, Value::list), strength == Strength::Enforced)
    }

    fn returned_error(
        &mut self,
        function: Node<'w>,
        value: &Value<'w>,
        is_guarded: bool,
        node: Node<'w>,
    ) -> Option<(Value<'w>, Strength)> {
        if let Some(position) = self.returns_error(function) {
            let several = function.all(Role::Type).count() > 1;
            let error =
                if several { super::collections::get(value, &Data::Integer(position as i128).into()) } else { None };
            let error = error.unwrap_or_else(|| value.clone());
            let is_made_here = is_error_value(self.link, &error) || error.is_known();
            return (!error.is_null())
                .then_some((error, if is_made_here { Strength::Enforced } else { Strength::PassedUp }));
        }
        if !value.origins.is_empty() && value.signal == Signal::Error {
            return Some((value.clone(), Strength::PassedUp));
        }

        let written = node.child(Role::Value).filter(|_| node.is(Kind::Return)).unwrap_or(node);
        let builds_from_nan = matches!(written.kind(), Kind::Call | Kind::Construct)
            && written.positional().any(|argument| self.words.not_a_number.contains(&argument.text()));
        // A helper that only hands back the failure it was given rejects nothing: its caller does.
        let variables = self.frame().into_iter().flat_map(|frame| &self.frames[frame].variables);
        let mut given = variables.take(function.all(Role::Parameter).count());
        let is_handed_back = given.any(|(_, argument)| argument.number().is_some_and(f64::is_nan));
        (is_guarded && !is_handed_back && (builds_from_nan || spells_failure(self.link, value)))
            .then(|| (value.clone(), Strength::Enforced))
    }

    /// An error that is handed to a callback is a returned error.
    pub(super) fn examine_callback(&mut self, callee: &Value<'w>, arguments: &Arguments<'w>, node: Node<'w>) {
        let is_callback = node.child(Role::Callee).is_some_and(|name| name.binding().is_some())
            && !matches!(callee.data, Data::Library(_));
        if is_callback && arguments.positional.first().is_some_and(|first| is_error_value(self.link, first)) {
            self.reject(node);
        }
    }
}
