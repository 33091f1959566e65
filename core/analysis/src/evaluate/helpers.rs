//! Following an entry point into the helpers that validate its inputs.

use testaudit_ir::{Kind, Node, Role};

use super::failures::is_error_value;
use super::machine::{Flow, Purpose};
use super::rejections::Rejection;
use super::value::Closure;
use super::{Arguments, Data, Machine, TypeKind, Value};

impl<'w> Machine<'_, 'w> {
    pub(super) fn helper_depth(&self) -> usize {
        self.stack.iter().filter(|activation| activation.purpose == Purpose::Helper).count()
    }

    /// Runs a production function that may validate an input, return an error, or always throw.
    pub(super) fn follow_helper(&mut self, closure: &Closure<'w>, arguments: &Arguments<'w>) -> Option<Value<'w>> {
        const LARGEST_HELPER: usize = 600;
        const SMALL_HELPER: usize = 60;
        let function = closure.function;
        let takes_input = arguments
            .values()
            .chain(closure.this.iter().filter(|_| validates_its_receiver(function)))
            .any(|value| matches!(value.data, Data::Input(_) | Data::Condition(_)));
        let only_throws =
            function.statements().count() < 4 && function.statements().last().is_some_and(|last| last.is(Kind::Throw));
        let reads_own_input = (function.size() <= 6 || is_named_as_a_check(function))
            && closure
                .this
                .as_ref()
                .is_some_and(|this| this.fields().iter().any(|(_, field)| field.depends_on_input()));
        // A handler may leave its response to a helper, which then gets the framework's own object.
        let is_stand_in = |value: &Value<'w>| value.library().is_some_and(|library| library.node.is(Kind::Parameter));
        // It may also leave reading the request, or refusing it, to a small helper that is given no input.
        let is_guarded = self.path.last().is_some_and(|guard| guard.condition.depends_on_input());
        let caller = self.frame().map(|frame| self.frames[frame].function);
        let is_sibling =
            function.owner().is_some() && function.owner() == caller.and_then(|caller| caller.enclosing(Kind::Class));
        let serves_handler = self.is_in_a_handler()
            && self.helper_depth() == 0
            && function.size() <= SMALL_HELPER
            && (is_guarded || is_sibling);
        let is_wanted = takes_input
            || serves_handler
            || arguments.values().any(is_stand_in)
            || reads_own_input
            || only_throws && !self.path.is_empty()
            || self.returns_error(function).is_some();
        if !is_wanted
            || self.helper_depth() >= self.limits.guard_depth
            || function.size() > LARGEST_HELPER
            || self.steps_left < self.limits.steps_per_function / 2
        {
            return None;
        }
        let first_rejection = self.reading.rejections.len();
        let result = self.run(closure, arguments.clone(), Purpose::Helper);
        self.drop_checks_of_computed_values(function, arguments, first_rejection);
        // A stub that only throws stands for whatever overrides it.
        if self.flow == Flow::Throw && self.path.is_empty() {
            self.flow = Flow::Next;
        }
        let is_informative = matches!(result.data, Data::Input(_) | Data::Condition(_))
            || result.is_known()
            || is_error_value(self.link, &result);
        let result = if is_informative || self.returns_error(function).is_some() {
            result
        } else {
            Value::derived(arguments.values().chain([&result]))
        };
        Some(self.typed_result(function, result))
    }

    /// A helper that is given inputs and a number computed from them checks the caller's own
    /// arithmetic, as with an index that was just looked up. No input can be chosen to break it.
    fn drop_checks_of_computed_values(&mut self, helper: Node<'w>, arguments: &Arguments<'w>, first_rejection: usize) {
        let is_computed = |(parameter, value): (Node<'w>, &Value<'w>)| {
            let kind = parameter.child(Role::Type).and_then(|declared| self.type_kind(declared));
            matches!(value.data, Data::Derived(_)) && matches!(kind, Some(TypeKind::Integer | TypeKind::Number))
        };
        if helper.all(Role::Parameter).zip(&arguments.positional).any(is_computed) {
            let found = self.reading.rejections.split_off(first_rejection);
            self.reading.rejections.extend(found.into_iter().filter(Rejection::is_understood));
        }
    }

    /// The receiver of a method that validates plain data, whose fields are then its parameters.
    pub(crate) fn validated_receiver(&self, method: Node<'w>) -> Option<Node<'w>> {
        let receiver = method
            .child(Role::Receiver)
            .filter(|_| method.name().is_some_and(|name| name.to_lowercase().starts_with("validate")))?;
        self.link.frontend().owner(self.link, method).filter(|owner| owner.tag() == "struct").and(Some(receiver))
    }

    pub(super) fn follow_construction(&mut self, construction: &super::construction::Construction<'w>) {
        let &super::construction::Construction { class, constructor, ref instance, ref arguments, .. } = construction;
        match constructor {
            Some(function) => {
                let closure =
                    Closure { function, frame: None, this: Some(Value::instance(class)), bound: Arguments::default() };
                self.follow_helper(&closure, arguments);
            }
            None if self.vocabulary.validates_when_constructed(self.link, class) => {
                self.constrain_fields(class, instance)
            }
            None => {}
        }
    }
}

/// An input's other methods check its own invariants, which are not the caller's contract.
fn validates_its_receiver(method: Node<'_>) -> bool {
    is_named_as_a_check(method) || method.statements().count() == 1
}

fn is_named_as_a_check(method: Node<'_>) -> bool {
    const WORDS: [&str; 7] = ["valid", "check", "verify", "assert", "ensure", "require", "must"];
    let name = method.name().unwrap_or_default().to_lowercase();
    WORDS.iter().any(|word| name.contains(word))
}
