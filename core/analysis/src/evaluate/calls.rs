//! Calls: finding the callee, binding its arguments, and running it where it is in sight.

use std::rc::Rc;

use testaudit_ir::suite::Access;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::machine::Purpose;
use super::value::Closure;
use super::{Arguments, Data, Machine, Value};

impl<'w> Machine<'_, 'w> {
    pub(super) fn call_expression(&mut self, node: Node<'w>) -> Value<'w> {
        let Some(callee) = node.child(Role::Callee) else { return Value::unknown() };
        let object = callee.child(Role::Object).filter(|object| callee.is(Kind::Member) && !object.is(Kind::Super));
        let is_provided =
            |machine: &Self, object: Node<'w>| object.is_receiver() && machine.provider_meant_by(callee).is_some();
        if let Some(object) = object.filter(|object| !is_provided(self, *object)) {
            let (receiver, arguments) = (self.evaluate(object), self.arguments(node));
            return self.call_method(&receiver, callee.text(), arguments, node);
        }
        if callee.is(Kind::Super) || callee.is(Kind::This) && self.semantics.overloads {
            let arguments = self.arguments(node);
            return self.call_super(node, arguments);
        }
        let (function, arguments) = (self.evaluate(callee), self.arguments(node));
        let is_free = callee.is(Kind::Name) && callee.binding().is_none();
        match function.data {
            _ if is_free
                && self.provider_named(callee.text(), &[Access::Name]).is_some()
                && self.provider_meant_by(callee).is_some() =>
            {
                function
            }
            Data::Unknown(_) if is_free && function.origins.is_empty() && !self.is_probing() => {
                self.call_unresolved(node, arguments)
            }
            _ => self.call(&function, arguments, node),
        }
    }

    pub(super) fn construct_expression(&mut self, node: Node<'w>) -> Value<'w> {
        let Some(callee) = node.child(Role::Callee) else { return Value::unknown() };
        let (class, arguments) = (self.evaluate(callee), self.arguments(node));
        if let (Data::Class(_), Some(name)) = (&class.data, self.own_constructing_method(&class)) {
            return self.call_method(&class, name, arguments, node);
        }
        match (&class.data, node.child(Role::Body)) {
            (_, Some(anonymous)) if anonymous.is(Kind::Class) => self.anonymous(anonymous, &class, arguments, node),

            (Data::Class(class), _) if node.tag() == "fields" => self.construct_fields(*class, node, arguments),
            _ => self.call(&class, arguments, node),
        }
    }

    /// Where a method constructs, a class or module may define its own.
    fn own_constructing_method(&self, class: &Value<'w>) -> Option<&'static str> {
        let name = self.words.constructing_method?;
        let own = self.find_member(class, name)?;
        (own.has(Flags::STATIC) && !own.subtree().any(|node| node.is(Kind::Super))).then_some(name)
    }

    /// An anonymous class runs its base's constructor. One that only implements a library's single
    /// method is a function, as a lambda would be.
    fn anonymous(&mut self, class: Node<'w>, base: &Value<'w>, arguments: Arguments<'w>, node: Node<'w>) -> Value<'w> {
        let mut members = class.all(Role::Member);
        match (&base.data, members.next(), members.next()) {
            (Data::Class(_), ..) if self.is_probing() => {
                let built = self.call(base, arguments, node);
                self.release([&built]);
                Value::instance(class)
            }
            (Data::Class(base), ..) => Value::instance(class).traced_to(&self.construct(*base, arguments, node)),
            (_, Some(only), None) if only.is(Kind::Function) && arguments.positional.is_empty() => {
                Data::Function(Rc::new(Closure {
                    function: only,
                    frame: self.capture(self.frame()),
                    this: None,
                    bound: Arguments::default(),
                }))
                .into()
            }
            _ => Value::instance(class),
        }
    }

    /// Calls any value. In a test, a call into production code is recorded and not run.
    pub fn call(&mut self, callee: &Value<'w>, arguments: Arguments<'w>, node: Node<'w>) -> Value<'w> {
        self.site = Some(node);
        match &callee.data {
            Data::Object(_) if self.is_mock(callee) => self.call_mock(callee, arguments, node),
            Data::Function(closure)
                if self.is_probing()
                    && let Some(wrapper) = self.wrapper_of(closure) =>
            {
                self.call_wrapper(&wrapper, closure, arguments, node)
            }
            Data::Null | Data::Missing if self.is_probing() && !node.tag().is_empty() => Data::Missing.into(),
            // What an internal closure gives is the outcome of the call that made it.
            Data::Function(closure) if closure.function.has(Flags::INTERNAL) => {
                self.call_function(closure, arguments, node).traced_to(callee)
            }
            Data::Function(closure) => self.call_function(closure, arguments, node),
            Data::Class(class) => self.construct(*class, arguments, node),
            Data::Library(library) => self.call_library(callee, library, arguments, node),
            Data::AnyMember(object) => self.call_any_member(object, arguments, node),
            _ => match self.vocabulary.operator_method("()").filter(|name| self.find_member(callee, name).is_some()) {
                Some(name) if matches!(callee.data, Data::Object(_)) => self.call_method(callee, name, arguments, node),
                _ => self.call_unknown(callee, arguments, node),
            },
        }
    }

    pub fn call_method(
        &mut self,
        receiver: &Value<'w>,
        name: &str,
        arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        self.site = Some(node);
        if let Some(result) = self.is_probing().then(|| self.probe_method(receiver, name, &arguments, node)).flatten() {
            return result;
        }
        let found = self.find_method(receiver, name);
        let method_wins =
            self.semantics.fields_and_methods_share_names && found.is_some_and(|found| found.is(Kind::Function));
        let field = receiver
            .field(name)
            .filter(|_| !method_wins && (self.semantics.keys_are_members || self.class_of(receiver).is_some()));
        if let Some(field) = field {
            let is_reader = self.semantics.calls_read_fields && arguments.positional.is_empty();
            return if is_reader {
                self.read_from(receiver, name, field)
            } else {
                self.call_on(receiver, &field, arguments, node)
            };
        }
        match (&receiver.data, found) {
            (_, Some(method))
                if method.is(Kind::Function) && !method.has(Flags::GETTER) && self.is_in_sight(method) =>
            {
                let method = self.closure(method, Some(receiver.clone()));
                self.call(&method, arguments, node)
            }
            (Data::Class(class), None) if Some(name) == self.words.constructing_method => {
                self.construct(*class, arguments, node)
            }
            (Data::Class(_), None) => self.call_library_method(receiver, name, arguments, node),
            (Data::Namespace(_) | Data::Class(_), _) => {
                let member = self.member(receiver, name, node);
                match member.data {
                    Data::Unknown(_) => self.call_library_method(receiver, name, arguments, node),
                    _ => self.call(&member, arguments, node),
                }
            }
            (_, Some(field)) if !field.is(Kind::Function) => match self.member(receiver, name, node) {
                function if matches!(function.data, Data::Function(_) | Data::Class(_)) => {
                    self.call_on(receiver, &function, arguments, node)
                }
                // A record's component is read by a call.
                value
                    if arguments.positional.is_empty()
                        && field.writer().is_some_and(|writer| writer.is(Kind::Parameter)) =>
                {
                    value
                }
                _ => self.call_library_method(receiver, name, arguments, node),
            },
            _ => self.call_library_method(receiver, name, arguments, node),
        }
    }

    fn is_in_sight(&self, method: Node<'w>) -> bool {
        method.child(Role::Body).is_some() || self.semantics.bodiless_methods_are_abstract
    }

    fn call_on(
        &mut self,
        receiver: &Value<'w>,
        function: &Value<'w>,
        arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        let Data::Function(closure) = &function.data else {
            let function = self.read_from(receiver, "", function.clone());
            return self.call(&function, arguments, node);
        };
        let is_arrow =
            closure.function.tag() == "arrow" && closure.function.owner().is_none() && closure.frame.is_some();
        let this =
            if is_arrow { closure.this.clone() } else { closure.this.clone().or_else(|| Some(receiver.clone())) };
        let bound = Closure { function: closure.function, frame: closure.frame, this, bound: closure.bound.clone() };
        self.call_function(&bound, arguments, node)
    }

    pub(super) fn call_super(&mut self, node: Node<'w>, arguments: Arguments<'w>) -> Value<'w> {
        if let Some(overridden) = self.overridden_provider() {
            return self.provided(overridden, false, node);
        }
        let this = self.this();
        let method = node.ancestors().find(|around| around.is(Kind::Function) && around.owner().is_some());
        let skipped = usize::from(!node.child(Role::Callee).is_some_and(|callee| callee.is(Kind::This)));
        let next = method.and_then(|method| match method.has(Flags::CONSTRUCTOR) {
            true => self
                .link
                .classes_of(method.owner()?)
                .into_iter()
                .skip(skipped)
                .find_map(|base| self.own_constructors(base).pop()),
            false => self.member_after(&this, method.owner()?, method.name()?),
        });
        match next.filter(|next| next.is(Kind::Function)) {
            Some(next) => {
                let next = self.closure(next, Some(this));
                self.call(&next, arguments, node)
            }
            None if self.is_probing() => {
                self.lend(arguments.values());
                Value::unknown()
            }
            None => this,
        }
    }

    pub(super) fn call_function(
        &mut self,
        closure: &Closure<'w>,
        mut arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        arguments.positional.splice(0..0, closure.bound.positional.iter().cloned());
        arguments.keywords.splice(0..0, closure.bound.keywords.iter().cloned());
        let mut this = closure.this.clone();
        let takes_receiver = closure.function.child(Role::Receiver).is_some() && !closure.function.has(Flags::STATIC);
        if takes_receiver
            && this.as_ref().is_none_or(|this| matches!(this.data, Data::Class(_)))
            && !arguments.positional.is_empty()
        {
            this = Some(arguments.positional.remove(0));
        }
        let function = self.overload(closure.function, this.as_ref(), &arguments, node);
        let closure = Closure { function, frame: closure.frame, this, bound: Arguments::default() };
        let is_local = closure.frame.is_some_and(|frame| self.stack.iter().any(|activation| activation.frame == frame));
        if function.child(Role::Body).is_none() || self.stands_for_overrides(function, closure.this.as_ref()) {
            let receiver = closure.this.unwrap_or_default();
            let result = self.call_library_method(&receiver, function.name().unwrap_or_default(), arguments, node);
            return self.with_type(result, function.child(Role::Type));
        }
        if !self.is_probing() && (is_local && !self.is_running_test() || self.is_test_code(function)) {
            return self.run(&closure, arguments, Purpose::Plain);
        }
        if function.tag() == "generated" && !self.is_probing() {
            return self.run_generated(&closure, arguments, node);
        }
        self.job.call(self, &closure, arguments, node)
    }

    /// Generated code is no entry point: it runs as a part of its caller, and makes its calls from there.
    fn run_generated(&mut self, closure: &Closure<'w>, arguments: Arguments<'w>, node: Node<'w>) -> Value<'w> {
        let first_call = self.calls.len();
        let result = self.run(closure, arguments, Purpose::Plain);
        self.calls.iter_mut().skip(first_call).for_each(|call| call.site = Some(node));
        result
    }

    /// Whether the receiver's class is abstract and its method only throws, so that a subclass's runs.
    fn stands_for_overrides(&self, method: Node<'w>, this: Option<&Value<'w>>) -> bool {
        let is_abstract = |class: Node<'w>| {
            let header = class.children().take_while(|child| child.role() != Role::Member);
            header
                .filter(|child| child.is(Kind::Token))
                .any(|modifier| self.words.abstract_modifiers.contains(&modifier.text()))
        };
        method.statements().next().is_some_and(|first| first.is(Kind::Throw))
            && this.and_then(|this| self.class_of(this)).is_some_and(is_abstract)
    }
}
