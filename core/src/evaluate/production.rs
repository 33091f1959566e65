//! Calls into production code. A test records them; a contract follows its validation helpers.

use super::machine::{Mode, Purpose};
use super::value::{Closure, Origins};
use super::{Arguments, Data, Machine, Nature, Observed, Term, TypeKind, Value};
use crate::ir::{Flags, Kind, Node, Role};
use crate::limits;

/// Enough to see what a factory builds, and no more.
const STEPS_TO_FIND_A_RESULT: usize = 400;

#[derive(Clone, Debug, PartialEq)]
pub enum Callee<'w> {
    /// A function, or a class with no constructor of its own.
    Definition(Node<'w>),
    /// Perhaps this function, with values that are not known.
    Possibly(Node<'w>),
    /// Any function of a class or module, chosen at run time.
    AnyIn(Node<'w>),
    /// A method of this name on an object of unknown type.
    Named(String),
    /// A position among the project's endpoints.
    Endpoint(usize),
    /// A request or command that matches no known endpoint for sure.
    AnyEndpoint,
}

/// An argument as the caller's facts keep it.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Passed {
    Value(Observed),
    /// The caller's own input, unchanged.
    Input(Term),
    /// Left out, so that the default holds.
    Default(Observed),
}

pub struct Call<'w> {
    pub callee: Callee<'w>,
    /// One for each parameter.
    pub arguments: Vec<Passed>,
    /// For a request or command, its values, which later steps may add to.
    pub(super) request: Option<Value<'w>>,
    /// The calls behind its receiver.
    pub(super) behind: Origins,
    pub run: usize,
}

impl<'w> Machine<'_, 'w> {
    pub(super) fn call_production(
        &mut self,
        closure: &Closure<'w>,
        arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        let function = closure.function;
        if self.mode == Mode::Quiet {
            let is_shallow = self.stack.len() < limits::GUARD_DEPTH + 1;
            return if is_shallow { self.run(closure, arguments, Purpose::Plain) } else { Value::unknown() };
        }
        if self.mode == Mode::Test
            && let Some(outcome) = self.vocabulary.runs_command(self, function, &arguments)
        {
            return outcome;
        }
        if self.mode == Mode::Test
            && let Some(response) = self.vocabulary.dispatch(self, function, &arguments)
        {
            return response;
        }
        let passed = self.passed(function, &arguments);
        let origin = self.record(Callee::Definition(function), passed, closure.this.as_ref());
        if self.mode == Mode::Contract {
            if let Some(result) = self.follow_helper(closure, &arguments) {
                return result;
            }
            self.reading.inputs_used.extend(arguments.values().filter(|value| value.depends_on_input()).cloned());
            let source = Value::derived(arguments.values());
            self.run_callbacks(&arguments, &source, node);
            return self.typed_result(function, source.without_signal());
        }
        let result = self.result_of(closure);
        self.finish_call(origin, closure.this.as_ref(), &arguments, result, Some(function), node)
    }

    /// Ties the result, the receiver and the arguments to the call, and runs its callbacks.
    fn finish_call(
        &mut self,
        origin: Origins,
        receiver: Option<&Value<'w>>,
        arguments: &Arguments<'w>,
        mut result: Value<'w>,
        function: Option<Node<'w>>,
        node: Node<'w>,
    ) -> Value<'w> {
        let changes_receiver = node.role() == Role::Statement || arguments.values().next().is_some();
        receiver.filter(|_| changes_receiver).into_iter().for_each(|receiver| self.touch(receiver, &origin, true));
        arguments.values().for_each(|argument| self.touch(argument, &origin, false));
        result.origins = origin;
        if let Some(receiver) = receiver.filter(|_| !changes_receiver) {
            // A reader shows the effect of the last call that changed its object.
            let effect = receiver.address().and_then(|address| self.touched.get(&address));
            effect.into_iter().for_each(|(_, origins, _)| result.origins.add(origins));
            result = self.read_from(
                &Value { signal: receiver.signal, ..Value::unknown() },
                function.and_then(Node::name).unwrap_or_default(),
                result,
            );
        }
        let source = Value { origins: result.origins.clone(), ..Value::unknown() };
        self.run_callbacks(arguments, &source, node);
        match function {
            Some(function) => self.typed_result(function, result),
            None => result,
        }
    }

    pub(super) fn touch(&mut self, value: &Value<'w>, origins: &Origins, as_receiver: bool) {
        if let Some(address) = value.address() {
            self.touched.insert(address, (value.clone(), origins.clone(), as_receiver));
        }
    }

    /// The calls that made a value, or that changed it since.
    pub(super) fn origins_of(&self, value: &Value<'w>) -> Origins {
        match value.address().and_then(|address| self.touched.get(&address)) {
            Some((_, origins, true)) => origins.clone(),
            Some((_, origins, false)) => {
                let mut both = value.origins.clone();
                both.add(origins);
                both
            }
            None => value.origins.clone(),
        }
    }

    fn passed(&mut self, function: Node<'w>, arguments: &Arguments<'w>) -> Vec<Passed> {
        let values = self.bind(function, arguments);
        let parameters = function.all(Role::Parameter).zip(values);
        let pass = |(parameter, value): (Node<'w>, Value<'w>)| match (&value.data, parameter.child(Role::Value)) {
            (Data::Missing, Some(default)) => {
                Passed::Default(Observed::of(&self.constant(default, |machine| machine.evaluate(default))))
            }
            (Data::Missing, None) => Passed::Default(Observed::Missing),
            (Data::Input(term), _) if !term.length => Passed::Input(Term::clone(term)),
            _ => Passed::Value(self.observed(&value)),
        };
        parameters.map(pass).collect()
    }

    /// A value that is unknown but for its class is an object of that class.
    pub(super) fn observed(&mut self, value: &Value<'w>) -> Observed {
        match Observed::of(value) {
            Observed::Unknown if !value.depends_on_input() => {
                let class = self.class_of(value).filter(|class| !matches!(class.tag(), "alias" | "enum"));
                class.and_then(Node::name).map_or(Observed::Unknown, |name| Observed::Opaque(name.to_owned()))
            }
            observed => observed,
        }
    }

    pub(super) fn record(
        &mut self,
        callee: Callee<'w>,
        arguments: Vec<Passed>,
        receiver: Option<&Value<'w>>,
    ) -> Origins {
        if self.mode == Mode::Quiet || self.mode == Mode::Contract && self.helper_depth() > 0 {
            return Origins::default();
        }
        let behind = receiver.map(|receiver| self.origins_of(receiver)).unwrap_or_default();
        self.calls.push(Call { callee, arguments, request: None, behind, run: self.run });
        if self.mode == Mode::Test { Origins::one(self.calls.len() - 1) } else { Origins::default() }
    }

    pub(super) fn record_possible_call(&mut self, function: Node<'w>) {
        if !self.is_test_code(function) {
            self.record(Callee::Possibly(function), Vec::new(), None);
        }
    }

    /// What is known of a production function's result: its class, or the functions that it holds.
    fn result_of(&mut self, closure: &Closure<'w>) -> Value<'w> {
        let function = closure.function;
        let owner = self.link.frontend().owner(self.link, function);
        let template =
            self.results.get(&function.id()).cloned().unwrap_or_else(|| {
                let this = owner.map(|owner| {
                    if function.has(Flags::STATIC) { Data::Class(owner).into() } else { Value::instance(owner) }
                });
                let probe = Closure { function, frame: closure.frame, this, bound: Arguments::default() };
                let unknown = Arguments { open: true, ..Arguments::default() };
                let template =
                    self.quietly(STEPS_TO_FIND_A_RESULT, |machine| machine.run(&probe, unknown, Purpose::Plain));
                self.results.insert(function.id(), template.clone());
                template
            });
        let receiver_class = closure
            .this
            .as_ref()
            .and_then(|this| if let Data::Class(class) = this.data { Some(class) } else { self.class_of(this) });
        let fresh = |template: &Value<'w>| match &template.data {
            // A method that gives an object of its own class gives one of the receiver's.
            Data::Object(object) if object.class.is_some() && object.class == owner => {
                Value::instance(receiver_class.or(owner).unwrap_or(function))
            }
            Data::Object(object) if object.nature != Nature::Result => {
                let is_function = |(_, field): &&(Value<'w>, Value<'w>)| matches!(field.data, Data::Function(_));
                let functions = object.fields.borrow().iter().filter(is_function).cloned().collect();
                Value::object(Nature::Instance, object.class, functions, true)
            }
            Data::Function(_) => template.clone(),
            Data::Library(_) if matches!(Observed::of(template), Observed::Opaque(_)) => {
                Value::object(Nature::Instance, None, Vec::new(), true)
            }
            _ => Value::object(Nature::Result, None, Vec::new(), true),
        };
        match &template.data {
            Data::List(results) if function.all(Role::Type).count() > 1 => {
                Value::list(results.items.borrow().iter().map(fresh).collect())
            }
            _ => fresh(&template),
        }
    }

    /// Gives a result its declared type; several results become a list.
    pub(super) fn typed_result(&mut self, function: Node<'w>, result: Value<'w>) -> Value<'w> {
        let types: Vec<_> = function.all(Role::Type).collect();
        if types.len() < 2 {
            return self.one_typed_result(result, types.first().copied());
        }
        let parts = self.elements(&result).unwrap_or_default();
        let part = |(position, declared): (usize, Node<'w>)| {
            let value = parts.get(position).cloned().unwrap_or_else(|| Value::derived([&result]));
            self.one_typed_result(value.traced_to(&result), Some(declared))
        };
        Value::list(types.into_iter().enumerate().map(part).collect()).traced_to(&result)
    }

    fn one_typed_result(&mut self, result: Value<'w>, mut declared: Option<Node<'w>>) -> Value<'w> {
        if declared.and_then(|declared| self.type_kind(declared)) == Some(TypeKind::Error) && self.mode == Mode::Test {
            return Value::derived([&result]).as_error();
        }
        // What a promise resolves to is what `await` gives.
        if let Some(promise) = declared
            .filter(|node| node.is(Kind::Index) && node.child(Role::Object).and_then(Node::name) == Some("Promise"))
        {
            declared = promise.child(Role::Argument);
        }
        self.with_type(result, declared)
    }

    pub(super) fn own_constructors(&self, class: Node<'w>) -> Vec<Node<'w>> {
        let is_constructor = |member: &Node<'w>| member.has(Flags::CONSTRUCTOR) && member.child(Role::Body).is_some();
        class.all(Role::Member).filter(is_constructor).collect()
    }

    pub(super) fn construct(&mut self, class: Node<'w>, arguments: Arguments<'w>, node: Node<'w>) -> Value<'w> {
        if matches!(class.tag(), "alias" | "enum") || class.tag() == "struct" && node.is(Kind::Call) {
            let converted = arguments.positional.into_iter().next().unwrap_or_default();
            return Value { declared: node.child(Role::Callee), ..converted };
        }
        let constructor = self.link.classes_of(class).into_iter().find_map(|class| self.own_constructors(class).pop());
        let constructor = constructor.map(|constructor| self.overload(constructor, None, &arguments, node));
        // A record's own components may fit where none of its constructors does.
        let takes = |taker: Node<'w>| taker.all(Role::Parameter).count() == arguments.positional.len();
        let constructor = constructor
            .filter(|constructor| takes(*constructor) || !takes(class) || class.child(Role::Parameter).is_none());
        let fields = self.fields_from(class, constructor, &arguments);
        let is_data = constructor.is_none() || class.child(Role::Parameter).is_some();
        let nature = if is_data && !fields.is_empty() { Nature::Record } else { Nature::Instance };
        let instance =
            Value::object(nature, Some(class), if is_data { fields } else { Vec::new() }, !is_data || arguments.open);
        if let Some(constructor) = constructor.filter(|constructor| self.is_test_code(*constructor)) {
            let closure = Closure {
                function: constructor,
                frame: None,
                this: Some(instance.clone()),
                bound: Arguments::default(),
            };
            self.run(&closure, arguments, Purpose::Plain);
            return instance;
        }
        if self.mode == Mode::Quiet || constructor.is_none() && self.is_test_code(class) {
            return instance;
        }
        let passed = match constructor {
            Some(constructor) => self.passed(constructor, &arguments),
            None => vec![Passed::Value(Observed::of(&Value::object(
                Nature::Record,
                None,
                self.with_defaults(class, &instance),
                arguments.open,
            )))],
        };
        let origin = self.record(Callee::Definition(constructor.unwrap_or(class)), passed, None);
        if self.mode == Mode::Contract {
            self.follow_construction(class, constructor, &instance, &arguments);
            return instance;
        }
        // From here on production code may change it.
        let state = if nature == Nature::Record { instance } else { Value::instance(class) };
        self.finish_call(origin, None, &arguments, state, None, node)
    }

    /// The fields that the arguments set in a class that only holds data.
    fn fields_from(
        &mut self,
        class: Node<'w>,
        constructor: Option<Node<'w>>,
        arguments: &Arguments<'w>,
    ) -> Vec<(Value<'w>, Value<'w>)> {
        let declared = constructor
            .map_or_else(|| self.data_fields(class), |constructor| constructor.all(Role::Parameter).collect());
        let named = |(field, value): (&Node<'w>, &Value<'w>)| Some((Value::text(field.name()?), value.clone()));
        let mut fields: Vec<_> = declared.iter().zip(&arguments.positional).filter_map(named).collect();
        if let (true, [attributes]) = (declared.is_empty(), &arguments.positional[..]) {
            fields.extend(attributes.fields().into_iter().map(|(name, value)| (Value::text(&name), value)));
        }
        fields.extend(arguments.keywords.iter().map(|(name, value)| (Value::text(name), value.clone())));
        fields
    }

    /// The components and instance fields of a class and its bases, in the order that they are given.
    pub fn data_fields(&self, class: Node<'w>) -> Vec<Node<'w>> {
        let is_field = |member: &Node<'w>| {
            let is_variable = member.is(Kind::Assign) && !member.has(Flags::ENUMERATOR) && member.name().is_some();
            member.is(Kind::Parameter)
                || is_variable
                    && (!member.has(Flags::STATIC) || member.child(Role::Type).is_some() && !member.has(Flags::FINAL))
        };
        // Where constructors are overloaded, the implicit one takes a record's components and no field.
        let is_given = |member: &Node<'w>| !self.habits.overloads || member.is(Kind::Parameter);
        self.link
            .classes_of(class)
            .into_iter()
            .rev()
            .flat_map(|class| class.children().filter(is_field))
            .filter(is_given)
            .collect()
    }

    fn with_defaults(&mut self, class: Node<'w>, instance: &Value<'w>) -> Vec<(Value<'w>, Value<'w>)> {
        let mut fields: Vec<_> =
            instance.fields().into_iter().map(|(name, value)| (Value::text(&name), value)).collect();
        for field in self.data_fields(class) {
            let (Some(name), Some(default)) = (field.name(), field.child(Role::Value)) else { continue };
            let default = self.constant(default, |machine| machine.evaluate(default));
            if instance.field(name).is_none() && super::comparisons::is_constant(&default) {
                fields.push((Value::text(name), default));
            }
        }
        fields
    }

    /// A literal that sets fields directly; it calls nothing.
    pub(super) fn construct_fields(&mut self, class: Node<'w>, node: Node<'w>, arguments: Arguments<'w>) -> Value<'w> {
        if class.tag() == "alias" {
            let is_map = !arguments.keywords.is_empty();
            let value = if is_map { arguments.keyword_record() } else { Value::list(arguments.positional) };
            return Value { declared: node.child(Role::Callee), ..value };
        }
        let fields = self.fields_from(class, None, &arguments);
        let value = Value::object(Nature::Record, Some(class), fields, false);
        for field in self.data_fields(class) {
            if let Some(name) = field.name().filter(|name| value.field(name).is_none()) {
                let zero = self.assigned_value(field);
                super::assign::put(&value, Value::text(name), zero);
            }
        }
        value
    }

    /// Calls a member whose name is not known: it may be any method of that object, and of no other.
    pub(super) fn call_any_member(
        &mut self,
        object: &Value<'w>,
        arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        let owners = match &object.data {
            Data::Class(class) => self.link.classes_of(*class),
            Data::Namespace(key) => {
                self.link.frontend().namespace_modules(self.link, key).iter().map(|module| module.root()).collect()
            }
            _ => self.class_of(object).map(|class| self.link.classes_of(class)).unwrap_or_default(),
        };
        let functions = object.fields().into_iter().filter_map(|(_, field)| {
            if let Data::Function(closure) = field.data { Some(closure.function) } else { None }
        });
        functions.for_each(|function| self.record_possible_call(function));
        let mut origin = Origins::default();
        for owner in owners {
            origin.add(&self.record(Callee::AnyIn(owner), Vec::new(), Some(object)));
        }
        self.finish_call(origin, Some(object), &arguments, Value::derived(arguments.values()), None, node)
    }

    /// Calls a method that may be production code, though its class is not known.
    pub(super) fn call_named(
        &mut self,
        receiver: &Value<'w>,
        name: &str,
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        let placeholders =
            vec![Passed::Value(Observed::Unknown); arguments.positional.len() + arguments.keywords.len()];
        let mut origin = self.record(Callee::Named(name.to_owned()), placeholders, Some(receiver));
        if self.mode != Mode::Test {
            return self.call_unknown(receiver, arguments.clone(), node);
        }
        if self.origins_of(receiver).is_empty() {
            arguments.values().for_each(|argument| origin.add(&self.origins_of(argument)));
        }
        let result = Value { origins: origin, ..Value::object(Nature::Result, None, Vec::new(), true) };
        self.run_callbacks(arguments, &result, node);
        self.read_from(&Value { signal: receiver.signal, ..Value::unknown() }, name, result)
    }
}
