//! Calls into production code, as a test or a contract records them.

use testaudit_ir::{Node, Role};

use super::endpoints::Protocol;
use super::machine::Slot;
use super::summary::Caller;
use super::value::{Closure, Origins, Signal};
use super::{Arguments, Data, Machine, Nature, Observed, Term, Value};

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
    AnyEndpoint(Protocol),
}

/// An argument as the caller's facts keep it.
#[derive(Clone, Debug, PartialEq, Hash, serde::Serialize, serde::Deserialize)]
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
    /// Where it calls a handler itself, the position of the endpoint and the request that it stands for.
    pub as_request: Option<(usize, Passed)>,
    /// It calls a handler whose requests a framework would have validated.
    pub skips_validation: bool,
    /// The request names a host, so it may leave the process.
    pub is_remote: bool,
    /// The test checks only what it makes of this field or parameter, so it is no evidence for the others.
    pub only_input: Option<String>,
    /// The calls behind its receiver.
    pub(super) behind: Vec<usize>,
    pub run: usize,
    /// Where it is written.
    pub site: Option<Node<'w>>,
    /// The values of a request once the test has ended, unless they are too many.
    pub(super) sent: Option<super::symbolic::Symbolic>,
    /// An earlier call of its block raises.
    pub never_runs: bool,
    /// The test swallows its failure and checks nothing of it, so it is no evidence.
    pub is_swallowed: bool,
    /// The test has replaced its callee.
    pub is_stubbed: bool,
    /// Its callee is only handed to code out of sight, which is taken to call it.
    pub is_a_callback: bool,
}

impl Call<'_> {
    /// Whether its site makes this very call, and does not just hand a function on.
    pub fn is_made_at_its_site(&self) -> bool {
        !matches!(self.callee, Callee::Possibly(_))
    }
}

impl<'w> Machine<'_, 'w> {
    pub(super) fn record_call(&mut self, closure: &Closure<'w>, arguments: &Arguments<'w>) -> Origins {
        let mut passed = self.passed(closure.function, arguments);
        if let Some(this) = closure.this.as_ref().filter(|_| self.validated_receiver(closure.function).is_some()) {
            passed.push(self.as_passed(this, None));
        }
        self.record(Callee::Definition(closure.function), passed, closure.this.as_ref())
    }

    /// Lets the last call count for an endpoint, if it calls that endpoint's handler.
    pub(super) fn count_for_endpoint(&mut self, handler: Node<'w>, arguments: &Arguments<'w>) -> Option<()> {
        let (endpoint, values) = self.vocabulary.as_request(self, handler, arguments)?;
        let call = self.calls.last_mut()?;
        (call.as_request, call.skips_validation) = (Some((endpoint, Passed::Value(Observed::of(&values)))), true);
        Some(())
    }

    /// Lets the request that a handler was just given count for an endpoint. That handler validates the request itself.
    pub fn count_request_for(&mut self, endpoint: usize) -> Option<()> {
        let call = self.calls.last_mut()?;
        call.as_request = Some((endpoint, Passed::Value(Observed::of(call.request.as_ref()?))));
        Some(())
    }

    /// Shows in a test's object what a method of it writes: one of its arguments, or something that is not known.
    pub(super) fn apply_writes(&mut self, closure: &Closure<'w>, arguments: &Arguments<'w>) -> Option<()> {
        let (function, this) = (closure.function, closure.this.as_ref()?);
        let Data::Object(object) = &this.data else { return None };
        let class = object.class.filter(|_| object.nature == Nature::Instance)?;
        let inputs = (0..function.all(Role::Parameter).count())
            .map(|position| Data::Input(Term::parameter(position).into()).into());
        // Only its own body is read, so that a test does not depend on all the code behind it.
        let caller = Caller { depth: self.limits.summary_depth, ..Caller::default() };
        let method = Closure::unbound(function, Some(Value::instance(class)));
        let summary = self.shared_summary(&method, &Arguments::of(inputs), caller)?;
        for (key, value) in &summary.as_ref().as_ref()?.writes {
            let (key, value) = (key.attach(self.link), value.attach(self.link));
            match &value.data {
                Data::Input(term) if **term == Term::parameter(term.parameter) => {
                    let given = self.bind(function, arguments).into_iter().nth(term.parameter);
                    self.write_field(
                        this,
                        key,
                        given.filter(|given| !matches!(given.data, Data::Missing)).unwrap_or_default(),
                    );
                }
                _ => self.write(Slot::Field(object.clone(), key), None),
            }
        }
        Some(())
    }

    /// Ties the result, the receiver and the arguments to the call, and runs its callbacks.
    pub(super) fn finish_call(
        &mut self,
        origin: Origins,
        receiver: Option<&Value<'w>>,
        arguments: &Arguments<'w>,
        mut result: Value<'w>,
        function: Option<Node<'w>>,
        node: Node<'w>,
    ) -> Value<'w> {
        let name = function.and_then(Node::name).unwrap_or_default();
        let asks_if_failed =
            matches!(super::failures::signal_of_name(self.words, name), Signal::Error | Signal::Failed(_));
        let changes_receiver = node.role() == Role::Statement && !asks_if_failed || arguments.values().next().is_some();
        receiver.filter(|_| changes_receiver).into_iter().for_each(|receiver| self.touch(receiver, &origin, true));
        arguments.values().for_each(|argument| self.touch(argument, &origin, false));
        self.reach_stand_ins(receiver, arguments, &result, &origin, changes_receiver);
        result.origins = origin;
        if let Some(receiver) = receiver.filter(|_| !changes_receiver) {
            // A reader shows the effect of the last call that changed its object.
            let effect = receiver.address().and_then(|address| self.touched.get(&address));
            effect.into_iter().for_each(|(_, origins, _)| result.origins.add(origins));
            // Asking a result whether it failed checks the call that gave it.
            if effect.is_none() && asks_if_failed {
                result.origins.add(&receiver.origins);
            }
            result = self.read_from(&Value { signal: receiver.signal, ..Value::unknown() }, name, result);
        }
        // Production code may call another of its functions that it is given, and hand on its failure.
        for argument in arguments.values() {
            if let Data::Function(given) = &argument.data {
                self.record_possible_call(given.function);
            }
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

    /// Whether the last call that may have changed a value had it as its receiver.
    pub(super) fn last_touch(&self, value: &Value<'w>) -> Option<bool> {
        let is_object = matches!(value.data, Data::Object(_));
        self.touched.get(&value.address().filter(|_| is_object)?).map(|(.., as_receiver)| *as_receiver)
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

    pub(super) fn passed(&mut self, function: Node<'w>, arguments: &Arguments<'w>) -> Vec<Passed> {
        let values = self.bind(function, arguments);
        let parameters = function.all(Role::Parameter).zip(values);
        let pass = |(parameter, value): (Node<'w>, Value<'w>)| match (&value.data, parameter.child(Role::Value)) {
            (Data::Missing, Some(default)) => {
                Passed::Default(Observed::of(&self.constant(default, |machine| machine.evaluate(default))))
            }
            (Data::Missing, None) => Passed::Default(Observed::Missing),
            _ => self.as_passed(&value, parameter.child(Role::Type)),
        };
        parameters.map(pass).collect()
    }

    fn as_passed(&mut self, value: &Value<'w>, wanted: Option<Node<'w>>) -> Passed {
        match &value.data {
            Data::Input(term) if **term == term.whole() => Passed::Input(Term::clone(term)),
            _ => Passed::Value(self.character(value, wanted).map_or_else(|| self.observed(value), Observed::Character)),
        }
    }

    /// A value that is unknown but for its class is an object of that class.
    pub(super) fn observed(&mut self, value: &Value<'w>) -> Observed {
        match Observed::of(value) {
            Observed::Record { class: Some(class), .. } if self.last_touch(value) == Some(true) => {
                Observed::Opaque(class)
            }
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
        self.job.record(self, callee, arguments, receiver)
    }

    pub(super) fn add_call(&mut self, callee: Callee<'w>, arguments: Vec<Passed>, receiver: Option<&Value<'w>>) {
        let behind = receiver.map(|receiver| self.positions_of(&self.origins_of(receiver))).unwrap_or_default();
        self.clues.take();
        self.calls.push(Call {
            callee,
            arguments,
            request: None,
            as_request: None,
            skips_validation: false,
            only_input: None,
            is_remote: false,
            behind,
            run: self.run,
            site: self.site,
            sent: None,
            never_runs: false,
            is_swallowed: false,
            is_stubbed: false,
            is_a_callback: false,
        });
    }

    pub(super) fn record_possible_call(&mut self, function: Node<'w>) {
        if !self.is_test_code(function) {
            self.record(Callee::Possibly(function), Vec::new(), None);
        }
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
        if !self.is_running_test() {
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
