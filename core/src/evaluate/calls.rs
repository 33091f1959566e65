//! Calls: finding the callee, binding its arguments, and running it where it is in sight.

use std::rc::Rc;

use super::machine::{Activation, Flow, Frame, Mode, Purpose};
use super::value::Closure;
use super::{Arguments, Data, Machine, Nature, Value};
use crate::ir::{Flags, Kind, Node, Role};
use crate::limits;
use crate::suite::Access;

impl<'w> Machine<'_, 'w> {
    pub(super) fn call_expression(&mut self, node: Node<'w>) -> Value<'w> {
        let Some(callee) = node.child(Role::Callee) else { return Value::unknown() };
        let object = callee.child(Role::Object).filter(|object| callee.is(Kind::Member) && !object.is(Kind::Super));
        let is_provided = |machine: &Self, object: Node<'w>| {
            object.is_receiver() && machine.provider_named(callee.text(), &[Access::Name, Access::Method]).is_some()
        };
        if let Some(object) = object.filter(|object| !is_provided(self, *object)) {
            let (receiver, arguments) = (self.evaluate(object), self.arguments(node));
            return self.call_method(&receiver, callee.text(), arguments, node);
        }
        if callee.is(Kind::Super) || callee.is(Kind::This) && self.habits.overloads {
            let arguments = self.arguments(node);
            return self.call_super(node, arguments);
        }
        let (function, arguments) = (self.evaluate(callee), self.arguments(node));
        let is_free = callee.is(Kind::Name) && callee.binding().is_none();
        match function.data {
            _ if is_free && self.provider_named(callee.text(), &[Access::Name]).is_some() => function,
            Data::Unknown if is_free && function.origins.is_empty() => self.call_unresolved(node, arguments),
            _ => self.call(&function, arguments, node),
        }
    }

    pub(super) fn construct_expression(&mut self, node: Node<'w>) -> Value<'w> {
        let Some(callee) = node.child(Role::Callee) else { return Value::unknown() };
        let (class, arguments) = (self.evaluate(callee), self.arguments(node));
        match (&class.data, node.child(Role::Body)) {
            (_, Some(anonymous)) if anonymous.is(Kind::Class) => self.anonymous(anonymous, &class, arguments, node),
            // Where `new` is a method, a class or module may define its own.
            (Data::Class(_), _)
                if self.habits.calls_bare_names
                    && self.find_member(&class, "new").is_some_and(|own| {
                        own.has(Flags::STATIC) && !own.subtree().any(|node| node.is(Kind::Super))
                    }) =>
            {
                self.call_method(&class, "new", arguments, node)
            }
            (Data::Class(class), _) if node.tag() == "fields" => self.construct_fields(*class, node, arguments),
            _ => self.call(&class, arguments, node),
        }
    }

    /// An anonymous class runs its base's constructor. One that only implements a library's single
    /// method is a function, as a lambda would be.
    fn anonymous(&mut self, class: Node<'w>, base: &Value<'w>, arguments: Arguments<'w>, node: Node<'w>) -> Value<'w> {
        let mut members = class.all(Role::Member);
        match (&base.data, members.next(), members.next()) {
            (Data::Class(base), ..) => Value::instance(class).traced_to(&self.construct(*base, arguments, node)),
            (_, Some(only), None) if only.is(Kind::Function) && arguments.positional.is_empty() => {
                Data::Function(Rc::new(Closure {
                    function: only,
                    frame: self.frame(),
                    this: None,
                    bound: Arguments::default(),
                }))
                .into()
            }
            _ => Value::instance(class),
        }
    }

    /// Evaluates the arguments of a call, construct or annotation.
    pub fn arguments(&mut self, call: Node<'w>) -> Arguments<'w> {
        let arguments = self.listed_arguments(call.all(Role::Argument));
        Arguments { block: call.child(Role::Block).map(|block| self.evaluate(block)), ..arguments }
    }

    pub(super) fn listed_arguments(&mut self, written: impl Iterator<Item = Node<'w>>) -> Arguments<'w> {
        let mut arguments = Arguments::default();
        for argument in written {
            let value = self.evaluate(argument);
            match (argument.kind(), argument.name()) {
                (Kind::Entry, Some(name)) => arguments.keywords.push((name.into(), value)),
                (Kind::Spread, _) if argument.tag() == "keywords" => {
                    arguments.open |= !matches!(&value.data, Data::Object(object) if !object.open.get());
                    arguments.keywords.extend(value.fields().into_iter().map(|(name, value)| (name.into(), value)));
                }
                (Kind::Spread, _) => match self.elements(&value) {
                    Some(elements) => arguments.positional.extend(elements),
                    None => {
                        arguments.open = true;
                        arguments.positional.push(Value::derived([&value]));
                    }
                },
                _ => arguments.positional.push(value),
            }
        }
        arguments
    }

    /// Calls any value. In a test, a call into production code is recorded and not run.
    pub fn call(&mut self, callee: &Value<'w>, arguments: Arguments<'w>, node: Node<'w>) -> Value<'w> {
        match &callee.data {
            // What an internal closure gives is the outcome of the call that made it.
            Data::Function(closure) if closure.function.has(Flags::INTERNAL) => {
                self.call_function(closure, arguments, node).traced_to(callee)
            }
            Data::Function(closure) => self.call_function(closure, arguments, node),
            Data::Class(class) => self.construct(*class, arguments, node),
            Data::Library(library) => self.call_library(callee, library, arguments, node),
            Data::AnyMember(object) => self.call_any_member(object, arguments, node),
            Data::Object(_) if self.find_member(callee, "__call__").is_some() => {
                self.call_method(callee, "__call__", arguments, node)
            }
            _ => self.call_unknown(callee, arguments, node),
        }
    }

    pub fn call_method(
        &mut self,
        receiver: &Value<'w>,
        name: &str,
        arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        let found = self.find_method(receiver, name);
        let method_wins = self.habits.overloads && found.is_some_and(|found| found.is(Kind::Function));
        let field = receiver
            .field(name)
            .filter(|_| !method_wins && (self.habits.keys_are_members || self.class_of(receiver).is_some()));
        if let Some(field) = field {
            let is_reader = (self.habits.calls_bare_names || self.habits.overloads) && arguments.positional.is_empty();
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
            (Data::Class(class), None) if name == "new" => self.construct(*class, arguments, node),
            (Data::Class(_), None) => self.call_library_method(receiver, name, arguments, node),
            (Data::Namespace(_) | Data::Class(_), _) => {
                let member = self.member(receiver, name, node);
                match member.data {
                    Data::Unknown => self.call_library_method(receiver, name, arguments, node),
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
        method.child(Role::Body).is_some() || self.habits.overloads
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
            None => this,
        }
    }

    fn call_function(&mut self, closure: &Closure<'w>, mut arguments: Arguments<'w>, node: Node<'w>) -> Value<'w> {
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
        if is_local && self.mode != Mode::Test || self.is_test_code(function) {
            return self.run(&closure, arguments, Purpose::Plain);
        }
        self.call_production(&closure, arguments, node)
    }

    /// Whether the receiver's class is abstract and its method only throws, so that a subclass's runs.
    fn stands_for_overrides(&self, method: Node<'w>, this: Option<&Value<'w>>) -> bool {
        let is_abstract = |class: Node<'w>| {
            let header = class.children().take_while(|child| child.role() != Role::Member);
            header.filter(|child| child.is(Kind::Token)).any(|modifier| modifier.text() == "abstract")
        };
        method.statements().next().is_some_and(|first| first.is(Kind::Throw))
            && this.and_then(|this| self.class_of(this)).is_some_and(is_abstract)
    }

    /// Runs a function's body in a new frame.
    pub(super) fn run(&mut self, closure: &Closure<'w>, arguments: Arguments<'w>, purpose: Purpose) -> Value<'w> {
        self.run_with(closure, purpose, arguments.block.clone(), |machine| {
            let values = machine.bind(closure.function, &arguments);
            for (parameter, value) in closure.function.all(Role::Parameter).zip(values) {
                machine.assign(parameter, value);
            }
        })
    }

    pub(super) fn run_with(
        &mut self,
        closure: &Closure<'w>,
        purpose: Purpose,
        block: Option<Value<'w>>,
        bind: impl FnOnce(&mut Self),
    ) -> Value<'w> {
        let function = closure.function;
        let recursions =
            self.stack.iter().filter(|activation| self.frames[activation.frame].function == function).count();
        if recursions > if self.mode == Mode::Test && self.uncertain == 0 { 3 } else { 0 } {
            return Value::unknown();
        }
        if self.stack.len() >= limits::HELPER_DEPTH {
            self.limit_met = Some("its helpers call each other deeper than the limit allows");
            return Value::unknown();
        }
        self.frames.push(Frame {
            function,
            parent: closure.frame,
            this: closure.this.clone(),
            block,
            variables: Vec::new(),
        });
        let (frame, path_start, first_deferred) = (self.frames.len() - 1, self.path.len(), self.deferred.len());
        self.stack.push(Activation { frame, path_start, results: Vec::new(), yielded: Vec::new(), purpose });
        bind(self);
        self.run_body(function);
        let flow = std::mem::take(&mut self.flow);
        self.path.truncate(path_start);
        for deferred in self.deferred.split_off(first_deferred.min(self.deferred.len())).into_iter().rev() {
            self.evaluate(deferred);
        }
        let (results, yielded) =
            self.stack.pop().map(|activation| (activation.results, activation.yielded)).unwrap_or_default();
        // In a test a throw that is caught, or that a guard holds back, must not hide the rest.
        self.flow =
            if flow == Flow::Throw && results.is_empty() && self.mode != Mode::Test { Flow::Throw } else { Flow::Next };
        if yielded.is_empty() { self.merged(results) } else { Value::list(yielded) }
    }

    fn run_body(&mut self, function: Node<'w>) {
        let Some(body) = function.child(Role::Body) else { return };
        let last = self.evaluate(body);
        if matches!(self.flow, Flow::Continue | Flow::Break) {
            self.flow = Flow::Next;
        }
        let gives_last = function.has(Flags::RETURNS_LAST) || !body.is(Kind::Block);
        let at = if gives_last { body.statements().last().unwrap_or(body) } else { body };
        self.return_value(if gives_last { last } else { Data::Missing.into() }, at);
    }

    fn merged(&mut self, mut results: Vec<(Vec<Value<'w>>, Value<'w>)>) -> Value<'w> {
        let Some((_, mut merged)) = results.pop() else { return Value::unknown() };
        while let Some((conditions, value)) = results.pop() {
            let always = Value::from(Data::Boolean(true));
            let truth = conditions.iter().fold(always, |so_far, condition| Self::combination(true, &so_far, condition));
            merged = match (&value.data, &merged.data) {
                (Data::List(first), Data::List(second))
                    if first.items.borrow().len() == second.items.borrow().len() =>
                {
                    let (first, second) = (first.items.borrow().clone(), second.items.borrow().clone());
                    Value::list(
                        first.iter().zip(&second).map(|(first, second)| self.choice(&truth, first, second)).collect(),
                    )
                }
                _ => self.choice(&truth, &value, &merged),
            };
        }
        merged
    }

    /// One value for each of the function's parameters; an omitted one is missing.
    pub(super) fn bind(&mut self, function: Node<'w>, arguments: &Arguments<'w>) -> Vec<Value<'w>> {
        let parameters = || function.all(Role::Parameter);
        let habits = self.habits;
        let is_named = |name: &str| {
            parameters().any(|parameter| {
                parameter.name() == Some(name) && (!habits.loose_arguments || parameter.tag() == "keyword")
            })
        };
        let unnamed: Vec<_> = arguments.keywords.iter().filter(|(name, _)| !is_named(name)).cloned().collect();
        let unnamed = Arguments { keywords: unnamed, open: arguments.open, ..Arguments::default() };
        let mut positional = arguments.positional.clone();
        if self.habits.spreads_results
            && positional.len() == 1
            && parameters().filter(|parameter| parameter.tag() != "rest").count() > 1
        {
            positional = self
                .elements(&positional[0])
                .unwrap_or_else(|| parameters().map(|_| Value::derived(&positional)).collect());
        }
        if self.habits.loose_arguments {
            if !unnamed.keywords.is_empty() && !parameters().any(|parameter| parameter.tag() == "keywords") {
                positional.push(unnamed.keyword_record());
            }
            if function.tag() == "block" && positional.len() == 1 && parameters().count() > 1 {
                let unknown = || parameters().map(|_| Value::derived(&positional)).collect();
                positional = self
                    .elements(&positional[0])
                    .unwrap_or_else(|| if positional[0].is_known() { positional.clone() } else { unknown() });
            }
        }
        let mut positional = positional.into_iter();
        let absent = || if arguments.open { Value::unknown() } else { Data::Missing.into() };
        let by_name = |parameter: Node<'w>| {
            parameter.name().filter(|name| is_named(name)).and_then(|name| arguments.keyword(name)).cloned()
        };
        let value = |parameter: Node<'w>| match parameter.tag() {
            "rest" => match positional.by_ref().collect::<Vec<_>>() {
                // An array may be given in place of the variable arguments.
                mut only
                    if self.habits.overloads
                        && only.len() == 1
                        && !super::comparisons::is_constant(&only[0]) | only[0].is_null() =>
                {
                    only.remove(0)
                }
                rest => super::collections::list_of(rest, arguments.open),
            },
            "keywords" => unnamed.keyword_record(),
            "block" => arguments.block.clone().unwrap_or(Data::Null.into()),
            "keyword" => by_name(parameter).unwrap_or_else(absent),
            _ => by_name(parameter).or_else(|| positional.next()).unwrap_or_else(absent),
        };
        parameters().map(value).collect()
    }

    /// Among functions of one name, the one that fits. In a test, the others that may fit are
    /// recorded as doubts.
    pub(super) fn overload(
        &mut self,
        function: Node<'w>,
        this: Option<&Value<'w>>,
        arguments: &Arguments<'w>,
        call: Node<'w>,
    ) -> Node<'w> {
        let (Some(owner), Some(name), true) = (function.owner(), function.name(), self.habits.overloads) else {
            return function;
        };
        let class =
            this.and_then(|this| self.class_of(this)).filter(|class| self.link.classes_of(*class).contains(&owner));
        let candidates = match function.has(Flags::CONSTRUCTOR) {
            true => self.own_constructors(owner),
            false => self
                .link
                .classes_of(class.unwrap_or(owner))
                .into_iter()
                .flat_map(|class| self.link.own_members(class, name))
                .collect(),
        };
        let count = arguments.positional.len();
        let fits = |candidate: &Node<'w>| {
            let parameters = candidate.all(Role::Parameter).count();
            let is_variadic = candidate.all(Role::Parameter).any(|parameter| parameter.tag() == "rest");
            candidate.is(Kind::Function)
                && (parameters == count || is_variadic && count + 1 >= parameters || arguments.open)
        };
        let mut fitting: Vec<_> = candidates.into_iter().filter(fits).collect();
        if fitting.len() > 1 {
            fitting = self.vocabulary.choose_overloads(self.link, call, fitting);
        }
        let Some(&chosen) = fitting.first() else { return function };
        for other in fitting.into_iter().skip(1).filter(|other| other.owner() == chosen.owner()) {
            self.record_possible_call(other);
        }
        chosen
    }

    /// Runs the functions among the arguments of a call that is out of sight, each once.
    pub(super) fn run_callbacks(&mut self, arguments: &Arguments<'w>, source: &Value<'w>, node: Node<'w>) -> Value<'w> {
        let mut results = Vec::new();
        let fields = |value: &Value<'w>| match &value.data {
            Data::Object(object) if object.nature == Nature::Record => {
                object.fields.borrow().iter().map(|(_, field)| field.clone()).collect()
            }
            _ => Vec::new(),
        };
        let is_function = |value: &Value<'w>| matches!(value.data, Data::Function(_));
        let direct = arguments.values().filter(|value| is_function(value)).cloned();
        let callbacks: Vec<_> = direct.chain(arguments.values().flat_map(fields).filter(is_function)).collect();
        for callback in callbacks {
            let Data::Function(closure) = &callback.data else { continue };
            let argument = |parameter: Node<'w>| {
                let is_error =
                    super::members::signal_of_name(parameter.name().unwrap_or_default()) == super::value::Signal::Error;
                let value = Value::derived([source]);
                if is_error { value.as_error() } else { value }
            };
            let mut given = Arguments::of(closure.function.all(Role::Parameter).map(argument));
            given.open = true;
            let (closure, tries) = (Rc::clone(closure), std::mem::take(&mut self.tries));
            let in_callback = std::mem::replace(&mut self.in_callback, true);
            results.push(self.maybe(&Value::unknown(), node, |machine| machine.call_function(&closure, given, node)));
            (self.tries, self.in_callback) = (tries, in_callback);
        }
        Value::derived(&results)
    }
}
