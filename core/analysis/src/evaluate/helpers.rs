//! Following a function into its helpers: which calls matter to its contract, and what their summaries add to it.

use testaudit_ir::limits::Limits;
use testaudit_ir::{Kind, Node, NodeId, Role};

use super::construction::Construction;
use super::failures::is_error_value;
use super::machine::{Flow, Purpose};
use super::rejections::{Delivery, Rejection};
use super::summary::{Caller, Path, Summary};
use super::value::{Closure, Origins, Signal};
use super::{Arguments, Data, Machine, Nature, Predicate, Strength, TypeKind, Value};

/// Why a call may add to the caller's contract.
#[derive(Clone, Copy, PartialEq)]
enum Interest {
    /// It is given an input, or it reads or answers a request.
    Inputs,
    /// It is a method of an input, and is given no other.
    InputReceiver,
    /// It may fail, whatever the inputs.
    Failure,
}

impl<'w> Machine<'_, 'w> {
    /// Adds the summary of a production function to the contract, and gives its result. `None` if it adds nothing.
    pub(super) fn follow_helper(&mut self, closure: &Closure<'w>, arguments: &Arguments<'w>) -> Option<Value<'w>> {
        let (function, interest) = (closure.function, self.interest(closure, arguments)?);
        if self.stack.iter().any(|activation| self.frames[activation.frame].function == function) {
            return None;
        }
        let caller = self.as_caller(interest);
        if caller.depth > self.limits.summary_depth {
            return Some(self.leave_unfollowed(function, arguments, interest));
        }
        self.contract.extent.followed.insert(function.id());
        let mut summary = self.summary(closure, arguments, caller);
        self.flow = Flow::Next;
        // An input's other methods check its own invariants, which are not the caller's contract.
        if interest == Interest::InputReceiver && !self.only_checks(&summary, function) {
            summary.paths.retain(|path| matches!(path, Path::Returns { .. }));
            (summary.extent, summary.declarations) = Default::default();
        }
        if self.is_given_a_computed_number(function, arguments) {
            summary.paths.retain(|path| !matches!(path, Path::Rejects(rejection) if !rejection.is_understood() && rejection.delivery != Delivery::Returned));
        }
        let result = self.apply_summary(summary, closure, arguments);
        let is_informative = matches!(result.data, Data::Input(_) | Data::Condition(_) | Data::Either(_))
            || result.is_known()
            || is_error_value(self.link, &result)
            || self.returns_error(function).is_some();
        let result = if is_informative { result } else { Value::derived(arguments.values().chain([&result])) };
        Some(self.typed_result(function, result))
    }

    pub(super) fn follow_construction(&mut self, construction: &Construction<'w>) {
        let Construction { class, constructor, instance, arguments, .. } = construction;
        match constructor {
            Some(function) => {
                drop(self.follow_helper(&Closure::unbound(*function, Some(Value::instance(*class))), arguments))
            }
            None if self.vocabulary.validates_when_constructed(self.link, *class) => {
                self.constrain_fields(*class, instance)
            }
            None => {}
        }
    }

    fn interest(&self, closure: &Closure<'w>, arguments: &Arguments<'w>) -> Option<Interest> {
        let function = closure.function;
        let receiver_is_input = closure.this.as_ref().is_some_and(|this| matches!(this.data, Data::Input(_)));
        let holder = closure.this.iter().filter(|_| !receiver_is_input);
        let takes_an_input = arguments.values().chain(holder).any(holds_an_input) && !self.caller.passes_no_input;
        if takes_an_input || self.serves_the_handler(function) {
            return Some(Interest::Inputs);
        }
        let always_throws = function.statements().last().is_some_and(|last| last.is(Kind::Throw));
        let may_fail = always_throws && !self.path.is_empty() || self.returns_error(function).is_some();
        if receiver_is_input { Some(Interest::InputReceiver) } else { may_fail.then_some(Interest::Failure) }
    }

    /// A handler may leave reading the request to a method of its class, and refusing it to any function.
    fn serves_the_handler(&self, function: Node<'w>) -> bool {
        let Some(home) = self.handler_home() else { return false };
        let is_guarded = self.path.last().is_some_and(|guard| guard.condition.depends_on_input());
        let is_at_home = self.frame().is_some_and(|frame| home_of(self.frames[frame].function) == home);
        is_at_home && is_guarded || function.owner().is_some_and(|owner| owner.id() == home)
    }

    pub(super) fn handler_home(&self) -> Option<NodeId> {
        let handler = self.stack.iter().rfind(|activation| activation.purpose == Purpose::Handler);
        handler.map(|handler| home_of(self.frames[handler.frame].function)).or(self.caller.handler_home)
    }

    fn as_caller(&self, interest: Interest) -> Caller {
        // The first few levels settle whether a call can fail at all, and whether a method only checks its object.
        let Limits { summary_depth, shallow_summary_depth, .. } = *self.limits;
        let least = if interest == Interest::Inputs { 0 } else { summary_depth.saturating_sub(shallow_summary_depth) };
        Caller {
            depth: self.caller.depth.max(least) + 1,
            handler_home: self.handler_home(),
            catches: self.semantics.lookups_raise && self.would_catch(),
            passes_no_input: interest == Interest::Failure,
        }
    }

    fn leave_unfollowed(&mut self, function: Node<'w>, arguments: &Arguments<'w>, interest: Interest) -> Value<'w> {
        if interest != Interest::Failure {
            self.contract.extent.too_deep.insert(function.id());
        }
        let result = self.typed_result(function, Value::derived(arguments.values()).without_signal());
        let origin = self.add_pending(vec![Rejection::assumed(function)]);
        carrying(result, &origin)
    }

    /// Whether a method changes nothing, and answers only with a truth value, an error or its own receiver.
    fn only_checks(&self, summary: &Summary<Value<'w>>, method: Node<'w>) -> bool {
        let is_verdict = |value: &Value<'w>| {
            value.is_null()
                || value.signal == Signal::Error
                || matches!(value.data, Data::Boolean(_) | Data::Condition(_) | Data::Input(_))
        };
        let gives_verdicts =
            summary.paths.iter().all(|path| !matches!(path, Path::Returns { value, .. } if !is_verdict(value)));
        !summary.changes_an_input && gives_verdicts || self.returns_error(method).is_some()
    }

    /// A helper that is given inputs and a number computed from them checks the caller's own arithmetic, as with an
    /// index that was just looked up. No input can be chosen to break it.
    fn is_given_a_computed_number(&self, helper: Node<'w>, arguments: &Arguments<'w>) -> bool {
        helper.all(Role::Parameter).zip(&arguments.positional).any(|(parameter, value)| {
            let kind = || parameter.child(Role::Type).and_then(|declared| self.type_kind(declared));
            matches!(value.data, Data::Derived(_)) && matches!(kind(), Some(TypeKind::Integer | TypeKind::Number))
        })
    }

    /// Takes the helper's paths as if they went on from the current one.
    fn apply_summary(
        &mut self,
        summary: Summary<Value<'w>>,
        closure: &Closure<'w>,
        arguments: &Arguments<'w>,
    ) -> Value<'w> {
        summary.declarations.forms.iter().for_each(|(term, form)| self.add_form(term.clone(), *form));
        self.contract.declarations.add(summary.declarations);
        self.contract.handed_on.extend(summary.handed_on);
        self.contract.changes_an_input |= summary.changes_an_input;
        self.contract.extent.add(summary.extent);
        for (this, (key, value)) in closure.this.iter().cycle().zip(summary.writes) {
            self.write_field(this, key, value);
        }
        let given = Value::derived(arguments.values()).origins;
        let (mut results, mut returned, mut throws) = (Vec::new(), Vec::<Rejection>::new(), false);
        self.steps_left = self.steps_left.saturating_sub(summary.paths.len());
        for path in summary.paths {
            match path {
                Path::Returns { conditions, value } => results.push((conditions, value)),
                Path::Rejects(rejection) if rejection.delivery == Delivery::Returned => {
                    returned.extend(self.continued(rejection, closure.function, &given));
                }
                Path::Rejects(rejection) => {
                    throws |= rejection.conditions.is_empty();
                    let (first, delivery) = (self.contract.rejections.len(), rejection.delivery);
                    let continued = self.continued(rejection, closure.function, &given);
                    self.add_rejections(continued, delivery);
                    if delivery == Delivery::Thrown {
                        self.hold_if_caught(first);
                    }
                }
            }
        }
        // A stub that only throws stands for whatever overrides it, unless a guard leads to it.
        if results.is_empty() && throws && !self.path.is_empty() {
            self.flow = Flow::Throw;
        }
        // Errors that no input causes are all one to the caller: the call may fail.
        let (mut returned, foreign): (Vec<_>, Vec<_>) =
            returned.into_iter().partition(|error| error.strength != Strength::PassedUp);
        returned.extend(foreign.into_iter().min_by_key(|error| error.is_assumed));
        let origin = self.add_pending(returned);
        let result = self.merged(results);
        carrying(result, &origin)
    }

    /// A helper's rejection as one of its caller, with the errors that it passes on for the caller.
    fn continued(&self, mut rejection: Rejection, helper: Node<'w>, given: &Origins) -> Vec<Rejection> {
        let is_recursive = self
            .link
            .node(rejection.raised)
            .zip(self.frame())
            .is_some_and(|(raised, frame)| self.frames[frame].function.contains(raised));
        let is_unguarded = rejection.conditions.is_empty() && !rejection.is_declared;
        let mut carried = given.clone();
        if let Some(guard) = self.path.last().filter(|_| is_unguarded) {
            carried.add(&guard.condition.origins);
            rejection.guard = guard.node.id();
            if matches!(guard.node.kind(), Kind::Try | Kind::Catch) {
                rejection.strength = Strength::PassedUp;
            }
        }
        rejection.conditions = self.conditions_with(rejection.conditions);
        if rejection.is_declared {
            return vec![rejection];
        }
        rejection.helper.get_or_insert(helper.id());
        let passes_up =
            rejection.conditions.last() == Some(&Predicate::Failed) || rejection.strength == Strength::PassedUp;
        let mut all = if passes_up || is_unguarded { self.pending(&carried) } else { Vec::new() };
        // A helper's own state is not the caller's contract, unless its error is handed on.
        let is_foreign =
            !rejection.is_about_an_input() && (!is_unguarded || self.path.is_empty() && self.caller.depth == 0);
        if passes_up || is_foreign {
            rejection.strength = Strength::PassedUp;
        }
        let adds_nothing =
            is_recursive || passes_up && !all.is_empty() || is_foreign && rejection.delivery != Delivery::Returned;
        all.extend((!adds_nothing).then_some(rejection));
        all
    }
}

/// The class of a function, or else its file.
fn home_of(function: Node<'_>) -> NodeId {
    function.enclosing(Kind::Class).unwrap_or(function.module().root()).id()
}

/// Whether a value is an input or the framework's own object in a handler, or has one of these for a field.
fn holds_an_input(value: &Value<'_>) -> bool {
    let is_input = |value: &Value<'_>| match &value.data {
        Data::Library(library) => library.node.is(Kind::Parameter),
        other => matches!(other, Data::Input(_) | Data::Condition(_)),
    };
    match &value.data {
        Data::Object(object) if object.nature != Nature::Opaque => {
            object.fields.borrow().iter().any(|(_, field)| is_input(field))
        }
        _ => is_input(value),
    }
}

/// Ties the error in a result, or among several results, to the rejections behind it.
fn carrying<'w>(mut result: Value<'w>, origin: &Origins) -> Value<'w> {
    if let Data::List(results) = &result.data {
        let mut results = results.items.borrow_mut();
        results.iter_mut().filter(|part| part.signal == Signal::Error).for_each(|error| error.origins.add(origin));
    } else if result.signal == Signal::Error {
        result.origins.add(origin);
    }
    result
}
