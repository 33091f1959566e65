//! Reading a contract: the conditions under which a function rejects its inputs.

use testaudit_ir::{Flags, Kind, Node, Role};

use super::comparisons::predicate_of;
use super::failures::{is_error_value, spells_failure};
use super::machine::{Flow, Purpose};
use super::production::Call;
use super::value::{Closure, Origins, Signal};
use super::{Arguments, Data, Machine, Observed, Predicate, Strength, Term, TypeKind, Value};

#[derive(Clone)]
pub struct Rejection<'w> {
    /// What leads to it, outermost first. The last is the guard itself.
    pub conditions: Vec<Predicate>,
    /// Where the guard, or else the rejection, is written.
    pub guard: Node<'w>,
    pub raised: Node<'w>,
    pub strength: Strength,
    /// An annotation, schema or doc tag states it, and no statement.
    pub is_declared: bool,
    /// It adds to a collection of errors, and the function goes on.
    pub is_collected: bool,
    /// The validation helper that it stands in.
    pub helper: Option<Node<'w>>,
}

impl Rejection<'_> {
    pub(super) fn is_understood(&self) -> bool {
        self.conditions.last().is_some_and(Predicate::has_check)
    }
}

/// All that reading one function finds.
#[derive(Default)]
pub struct Reading<'w> {
    pub rejections: Vec<Rejection<'w>>,
    /// Inputs whose type lists their values.
    pub enumerations: Vec<(Term, Vec<Observed>, Node<'w>)>,
    /// Ranges that only a doc tag states, as (input, minimum, maximum).
    pub documented_ranges: Vec<(Term, f64, f64, Node<'w>)>,
    /// The inputs that are declared or read, with their kind where a type gives it.
    pub inputs: Vec<(Term, Option<TypeKind>)>,
    /// The values that hold where a request or command leaves an input out.
    pub defaults: Vec<(Term, Observed)>,
    /// Values that the code itself gives to an input on some path.
    pub substitutes: Vec<(Term, Observed)>,
    pub calls: Vec<Call<'w>>,
    /// For a route or command, the functions that serve it.
    pub handlers: Vec<Node<'w>>,

    /// Errors that helpers returned. Each counts once the entry point passes it on.
    pub(super) pending: Vec<Rejection<'w>>,
    /// What was thrown in the open `try` statements. It counts once their handlers reject.
    pub(super) caught: Vec<Rejection<'w>>,
    pub(super) inputs_used: Vec<Value<'w>>,
}

impl<'w> Machine<'_, 'w> {
    /// Reads the contract of a function, or of a class that has no constructor of its own.
    pub(crate) fn read_contract(&mut self, definition: Node<'w>) -> Reading<'w> {
        self.read(|machine| {
            if definition.is(Kind::Class) {
                let fields = machine.inputs();
                if machine.vocabulary.validates_when_constructed(machine.link, definition) {
                    machine.constrain_fields(definition, &fields);
                }
                return machine
                    .data_fields(definition)
                    .into_iter()
                    .for_each(|field| drop(machine.declared_field(field, &fields)));
            }
            let owner = machine.link.frontend().owner(machine.link, definition);
            let this = owner.map(|owner| {
                if definition.has(Flags::STATIC) { Data::Class(owner).into() } else { Value::instance(owner) }
            });
            let this =
                match machine.validated_receiver(definition) {
                    Some(receiver) => Some(machine.typed_input(
                        Term::parameter(definition.all(Role::Parameter).count()),
                        receiver.child(Role::Type),
                    )),
                    None => this,
                };
            let closure = Closure { function: definition, frame: None, this, bound: Arguments::default() };
            machine.read_documentation(definition);
            machine.run_with(&closure, Purpose::Entry, None, |machine| {
                for (position, parameter) in definition.all(Role::Parameter).enumerate() {
                    let input = machine.typed_input(Term::parameter(position), parameter.child(Role::Type));
                    machine.declare_kind_by_default(position, parameter);
                    machine.vocabulary.constrain_declaration(machine, parameter, &input);
                    machine.assign(parameter, input);
                }
            });
        })
    }

    pub(super) fn read(&mut self, work: impl FnOnce(&mut Self)) -> Reading<'w> {
        self.forget_state();
        (self.job, self.steps_left, self.limit_met) = (&super::jobs::Summarise, self.limits.steps_per_function, None);
        work(self);
        self.retire_origins();
        Reading { calls: std::mem::take(&mut self.calls), ..std::mem::take(&mut self.reading) }
    }

    pub(super) fn note_inputs_used(&mut self, arguments: &Arguments<'w>) {
        self.reading.inputs_used.extend(arguments.values().filter(|value| value.depends_on_input()).cloned());
    }

    /// The position, among a function's results, of the error that it returns.
    pub(super) fn returns_error(&self, function: Node<'w>) -> Option<usize> {
        function.all(Role::Type).position(|declared| self.type_kind(declared) == Some(TypeKind::Error))
    }

    /// A lookup that raises for a missing key is a membership guard where a `try` expects that.
    pub(super) fn look_up_strictly(&mut self, table: &Value<'w>, key: &Value<'w>, node: Node<'w>) {
        if self.semantics.lookups_raise && !self.tries.is_empty() && matches!(key.data, Data::Input(_)) {
            let is_there = self.membership(table, key);
            self.require(&is_there, node);
        }
    }

    /// Records a rejection on the current path, such as a 4xx response or a non-zero exit.
    pub fn reject(&mut self, node: Node<'w>) {
        self.reject_as(node, Strength::Enforced, &Origins::default());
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
            let first = machine.reading.rejections.len();
            machine.reject(node);
            machine.hold_if_caught(first);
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
        let first = self.reading.rejections.len();
        self.reject_as(node, if is_passed_up { Strength::PassedUp } else { Strength::Enforced }, &error.origins);
        self.hold_if_caught(first);
    }

    /// What a `try` catches is no rejection unless its handler then rejects.
    pub(super) fn hold_if_caught(&mut self, first_rejection: usize) {
        if !self.tries.is_empty() {
            let thrown = self.reading.rejections.split_off(first_rejection);
            self.reading.caught.extend(thrown.into_iter().filter(Rejection::is_understood));
        }
    }

    fn reject_as(&mut self, node: Node<'w>, strength: Strength, carried: &Origins) {
        if !self.is_reading_contract() {
            return;
        }
        let (passed_on, own) = self.rejections_here(node, strength, carried);
        let found = self
            .positions_of(&passed_on)
            .into_iter()
            .filter_map(|pending| self.reading.pending.get(pending))
            .cloned()
            .chain(own);
        let found: Vec<_> = found.collect();
        self.reading.rejections.extend(found);
    }

    /// The helpers' errors that a rejection here passes on, and the rejection itself if it adds one.
    fn rejections_here(
        &self,
        node: Node<'w>,
        strength: Strength,
        carried: &Origins,
    ) -> (Origins, Option<Rejection<'w>>) {
        let mut passed_on = carried.clone();
        let guard = self.path.last();
        guard.into_iter().for_each(|guard| passed_on.add(&guard.condition.origins));
        let conditions: Vec<_> = self.path.iter().map(|assumption| predicate_of(&assumption.condition)).collect();
        let only_passes_up = conditions.last() == Some(&Predicate::Failed) || strength == Strength::PassedUp;
        let wraps = guard.is_some_and(|guard| matches!(guard.node.kind(), Kind::Try | Kind::Catch));
        let helper = self.stack.iter().rfind(|activation| activation.purpose == Purpose::Helper);
        let helper = helper.map(|activation| self.frames[activation.frame].function);
        let mut terms = Vec::new();
        conditions.last().into_iter().for_each(|condition| condition.gather_terms(&mut terms));
        // A helper's own state is not this entry point's contract, unless its error is handed on.
        let helper_start = self
            .stack
            .iter()
            .find(|activation| activation.purpose == Purpose::Helper)
            .map(|activation| activation.path_start);
        let is_foreign = helper_start.is_some_and(|start| terms.is_empty() && (self.path.len() > start || start == 0));
        // Other code decides whether, and for whom, a callback runs.
        let may_never_run = self.in_callback && terms.is_empty() && node.is(Kind::Throw);
        let strength =
            if only_passes_up || wraps || is_foreign || may_never_run { Strength::PassedUp } else { strength };
        let own = Rejection {
            conditions,
            guard: guard.map_or(node, |guard| guard.node),
            raised: node,
            strength,
            is_declared: false,
            is_collected: false,
            helper,
        };
        let adds_nothing = only_passes_up && !passed_on.is_empty()
            || is_foreign && node.is(Kind::Throw)
            || is_foreign && !node.is(Kind::Return);
        (passed_on, (!adds_nothing).then_some(own))
    }

    /// Whether returning this value rejects. An error that a helper returns travels in the value.
    pub(super) fn examine_result(&mut self, value: Value<'w>, node: Node<'w>) -> (Value<'w>, bool) {
        let Some((purpose, function, path_start)) =
            self.stack.last().map(|top| (top.purpose, self.frames[top.frame].function, top.path_start))
        else {
            return (value, false);
        };
        if purpose == Purpose::Handler {
            let before = self.reading.rejections.len();
            self.vocabulary.returned(self, &value, node);
            if self.reading.rejections.len() > before {
                return (value, true);
            }
        }
        let Some((error, strength)) = self.returned_error(function, &value, self.path.len() > path_start, node) else {
            return (value, false);
        };
        match purpose {
            Purpose::Entry | Purpose::Handler => self.reject_as(node, strength, &error.origins),
            _ => {
                let (mut origins, own) = self.rejections_here(node, strength, &error.origins);
                origins.add(&own.as_ref().map(|_| self.origin_at(self.reading.pending.len())).unwrap_or_default());
                self.reading.pending.extend(own);
                let carrier = Value { origins, ..Value::unknown().as_error() };
                let position = self.returns_error(function).filter(|_| function.all(Role::Type).count() > 1);
                let results =
                    position.map(|position| (0..function.all(Role::Type).count()).map(move |other| other == position));
                let value = results.map_or(carrier.clone(), |results| {
                    Value::list(
                        results.map(|is_error| if is_error { carrier.clone() } else { Value::unknown() }).collect(),
                    )
                });
                return (value, strength == Strength::Enforced);
            }
        }
        (value, strength == Strength::Enforced)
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
