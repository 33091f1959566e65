//! HTTP routes, CLI commands and procedures: matching a test's request, command line or call to one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use testaudit_ir::{Kind, Node, NodeId, Role};

use super::command_lines::{CommandOption, option_values};
use super::contract::Contract;
use super::machine::Purpose;
use super::urls::{decoded, looseness, path_values, with_quoted_holes};
use super::value::Closure;
use super::{Arguments, Callee, Data, HOLE, Machine, Nature, Value, collections};

#[derive(Clone, Debug)]
pub struct Endpoint {
    pub kind: EndpointKind,
    /// Where it is declared: the registration, or the decorated function.
    pub declaration: NodeId,
    /// Whatever [`super::Vocabulary::enter`] needs, such as the handler and its middleware.
    pub nodes: Vec<NodeId>,
}

#[derive(Clone, Debug)]
pub enum EndpointKind {
    /// The method in capitals, or empty for any. The path is as declared, with its prefix.
    Route { method: String, path: String },
    /// The words that select it after the program's name; none for the program itself.
    Command { words: Vec<String>, options: Vec<CommandOption> },
    /// A tool or remote procedure, which a client asks for by this name; or a schema, by that of its variable.
    Procedure { name: String },
}

/// The way in which a test asks for an endpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Protocol {
    Http,
    CommandLine,
    Procedure,
}

impl Endpoint {
    /// The path of a route.
    pub fn path(&self) -> Option<&str> {
        if let EndpointKind::Route { path, .. } = &self.kind { Some(path) } else { None }
    }

    pub fn name(&self) -> String {
        match &self.kind {
            EndpointKind::Route { method, path } => {
                format!("{} {path}", if method.is_empty() { "ANY" } else { method })
            }
            EndpointKind::Command { words, .. } => {
                ["cli"].into_iter().chain(words.iter().map(String::as_str)).collect::<Vec<_>>().join(" ")
            }
            EndpointKind::Procedure { name } => name.clone(),
        }
    }
}

impl<'w> Machine<'_, 'w> {
    /// The routes and commands of the running test's project.
    pub fn endpoints(&self) -> Arc<Vec<Endpoint>> {
        self.link.shared(&self.project, |link| self.vocabulary.endpoints(link, &self.project))
    }

    /// The function that serves an endpoint. Its declaration is that function, or a call that takes it last.
    pub(crate) fn handler_of(&self, endpoint: &Endpoint) -> Option<Node<'w>> {
        let declared = self.link.node(endpoint.declaration).map(|it| it.positional().last().unwrap_or(it));
        declared.map(|it| self.link.value_of(it)).filter(|it| it.is(Kind::Function))
    }

    /// Sends a request, and gives its response. The URL's query and path values are read from it.
    pub fn request(&mut self, method: &Value<'w>, url: &Value<'w>) -> Value<'w> {
        self.request_among(method, url, &[])
    }

    /// Sends a request to an application that serves some routes at other paths than their own, as one that a test builds
    /// does. `mounted` holds the position of each such endpoint, with its path there.
    pub fn request_among(&mut self, method: &Value<'w>, url: &Value<'w>, mounted: &[(usize, String)]) -> Value<'w> {
        let (url, method) = (url.sketch(), method.string().map(str::to_uppercase));
        let is_remote = !url.starts_with('/');
        let url = url
            .split_once("://")
            .map_or(url.trim_start_matches(HOLE), |(_, rest)| rest.find('/').map_or("/", |start| &rest[start..]));
        let (path, query) = url.split('#').next().unwrap_or_default().split_once('?').unwrap_or((url, ""));
        if self.is_served_by_the_test(method.as_deref(), path) {
            return self.send(None, Vec::new());
        }
        let endpoints = self.endpoints();
        let fitting = |(position, pattern): (usize, &str)| match &endpoints.get(position)?.kind {
            EndpointKind::Route { method: own, .. } if own.is_empty() || Some(own) == method.as_ref() => {
                let values = self.path_values(pattern, path).filter(|_| !url.is_empty())?;
                Some((looseness(self.words, pattern), position, values))
            }
            _ => None,
        };
        let closest = |paths: &mut dyn Iterator<Item = (usize, &str)>| {
            paths.filter_map(fitting).min_by_key(|(looseness, ..)| *looseness)
        };
        let mut own =
            endpoints.iter().enumerate().filter_map(|(position, endpoint)| Some((position, endpoint.path()?)));
        let found =
            closest(&mut mounted.iter().map(|(position, path)| (*position, &**path))).or_else(|| closest(&mut own));
        let is_unsure = method.is_none() || path.contains(HOLE) || url.is_empty();
        let Some((_, position, values)) = found else {
            return self.send(is_unsure.then_some(Callee::AnyEndpoint(Protocol::Http)), Vec::new());
        };
        let response = self.send(Some(Callee::Endpoint(position)), values);
        if let Some(call) = self.calls.last_mut().filter(|call| call.request.is_some()) {
            call.is_remote = is_remote;
        }
        self.add_to_request(&response, &Value::text(query));
        response
    }

    /// The values that a route's pattern takes from a path, if it fits.
    pub fn path_values(&self, pattern: &str, path: &str) -> Option<Vec<(String, Value<'w>)>> {
        path_values(self.words, pattern, path)
    }

    fn is_served_by_the_test(&self, method: Option<&str>, path: &str) -> bool {
        self.discounts.own_routes.get(&self.run).into_iter().flatten().any(|own| {
            (own.method.is_none() || own.method.as_deref() == method)
                && path_values(self.words, &own.path, path).is_some()
        })
    }

    /// Sends a request straight to an endpoint, as a controller test or a route helper does.
    pub fn request_to(&mut self, endpoint: usize) -> Value<'w> {
        self.send(Some(Callee::Endpoint(endpoint)), Vec::new())
    }

    /// Gives a request to a handler itself. What a router would take from its path is not known.
    pub fn request_handled_by(&mut self, handler: Node<'w>, url: &Value<'w>) -> Value<'w> {
        let (response, url) = (self.send(Some(Callee::Definition(handler)), Vec::new()), url.sketch());
        let (path, query) = url.split_once('?').unwrap_or((&url, ""));
        self.add_to_request(&response, &Value::text(query));
        if path.ends_with(HOLE) {
            self.add_to_request(&response, &Value::unknown());
        }
        response
    }

    /// Adds values to the request behind `response`: a record, or JSON or form text.
    pub fn add_to_request(&mut self, response: &Value<'w>, values: &Value<'w>) {
        let mut calls = self.positions_of(&response.origins).into_iter().rev();
        let Some(request) = calls.find_map(|call| self.calls.get(call)?.request.clone()) else {
            return;
        };
        let text = if let Data::Text(text) | Data::Sketch(text) = &values.data { Some(text.trim()) } else { None };
        let values = match text {
            Some(text) if text.starts_with(['{', '[']) => serde_json::from_str(&with_quoted_holes(text))
                .map(|json| super::schema::from_json(&json))
                .unwrap_or_default(),
            Some(text) if text.split('&').any(|pair| !pair.contains('=') && pair.contains(HOLE)) => Value::unknown(),
            Some(text) => Value::record(
                text.split('&')
                    .filter_map(|pair| pair.split_once('='))
                    .map(|(key, value)| (decoded(key), Value::text(&decoded(value)))),
            ),
            None => values.clone(),
        };
        match &values.data {
            Data::Object(object) if matches!(object.nature, Nature::Record | Nature::Instance) => {
                object
                    .fields
                    .borrow()
                    .iter()
                    .for_each(|(key, value)| super::assign::put(&request, key.clone(), value.clone()));
                if object.open.get() || object.nature == Nature::Instance {
                    collections::mark_open(&request);
                }
            }
            _ if values.is_null() => {}
            _ => collections::mark_open(&request),
        }
    }

    /// Runs a command line, given without the program's name as a list or as one text. With
    /// `command`, the line holds only that endpoint's own arguments.
    pub fn command(&mut self, line: &Value<'w>, command: Option<usize>) -> Value<'w> {
        let words: Option<Vec<String>> = match &line.data {
            Data::Text(text) | Data::Sketch(text) => Some(text.split_whitespace().map(str::to_owned).collect()),
            Data::Missing => Some(Vec::new()),
            _ => self.elements(line).map(|words| words.iter().map(Value::sketch).collect()),
        };
        let Some(words) = words else { return self.send(Some(Callee::AnyEndpoint(Protocol::CommandLine)), Vec::new()) };
        let endpoints = self.endpoints();
        let fitting = endpoints.iter().enumerate().filter_map(|(position, endpoint)| match &endpoint.kind {
            EndpointKind::Command { options, .. } if command == Some(position) => Some((position, 0, options)),
            EndpointKind::Command { words: own, options } if command.is_none() && words.starts_with(own) => {
                Some((position, own.len(), options))
            }
            _ => None,
        });
        match fitting.max_by_key(|(_, length, _)| *length) {
            Some((position, length, options)) => {
                let outcome = self.send(Some(Callee::Endpoint(position)), option_values(options, &words[length..]));
                // A flag that was not evaluated may be any of the options.
                if words
                    .iter()
                    .any(|word| word.starts_with('-') && word.split('=').next().is_some_and(|flag| flag.contains(HOLE)))
                {
                    self.add_to_request(&outcome, &Value::unknown());
                }
                outcome
            }
            None => self.send(Some(Callee::AnyEndpoint(Protocol::CommandLine)), Vec::new()),
        }
    }

    /// Calls the tool or procedure of this name with a record of values, and gives its result.
    pub fn call_procedure(&mut self, name: &Value<'w>, values: &Value<'w>) -> Value<'w> {
        let is_asked_for = |endpoint: &Endpoint| matches!(&endpoint.kind, EndpointKind::Procedure { name: own } if name.string() == Some(own));
        let endpoints = self.endpoints();
        let mut fitting = endpoints.iter().enumerate().filter(|(_, endpoint)| is_asked_for(endpoint));
        // Where several servers offer the name, only one of them runs.
        let only = fitting.next().filter(|_| fitting.next().is_none());
        let callee = only.map_or(Callee::AnyEndpoint(Protocol::Procedure), |(position, _)| Callee::Endpoint(position));
        let result = self.send(Some(callee), Vec::new());
        self.add_to_request(&result, values);
        result
    }

    fn send(&mut self, callee: Option<Callee<'w>>, values: Vec<(String, Value<'w>)>) -> Value<'w> {
        let mut response = Value::object(Nature::Result, None, Vec::new(), true);
        if let Some(callee) = callee.filter(|_| self.is_running_test()) {
            response.origins = self.record(callee, Vec::new(), None);
            self.calls.last_mut().into_iter().for_each(|call| call.request = Some(Value::record(values.clone())));
        }
        self.remember("response", response.clone());
        response
    }

    /// Says that the last request or command ran on `program`. What is later asserted of the calls
    /// that built the program, as through a callback that they were given, checks that run.
    pub fn ran_on(&mut self, program: &Value<'w>) {
        let behind = self.positions_of(&self.origins_of(program));
        self.calls
            .last_mut()
            .filter(|call| call.request.is_some())
            .into_iter()
            .for_each(|call| call.behind = behind.clone());
    }

    /// The response or outcome of the last request or command of this test.
    pub fn last_response(&self) -> Value<'w> {
        self.recall("response").unwrap_or_default()
    }

    /// Whether a value is, or was read from, the response to a request or command.
    pub fn is_response(&self, value: &Value<'w>) -> bool {
        self.positions_of(&value.origins)
            .into_iter()
            .any(|call| self.calls.get(call).is_some_and(|call| call.request.is_some()))
    }

    pub(crate) fn read_endpoint(&mut self, endpoint: &Endpoint) -> Contract<'w> {
        self.read(|machine| {
            if let EndpointKind::Route { path, .. } = &endpoint.kind {
                let segments =
                    path.split('/').filter(|segment| !machine.words.path_ends.contains(segment)).collect::<Vec<_>>();
                segments
                    .into_iter()
                    .filter_map(machine.words.path_variable)
                    .filter(|variable| !variable.name.is_empty())
                    .for_each(|variable| drop(machine.input(variable.name)));
            }
            machine.vocabulary.enter(machine, endpoint);
            machine.constrain_by_description(endpoint);
        })
    }

    /// Runs a handler, a function value or a `Function`'s node, with one value for each of its
    /// parameters. Outside a contract it does nothing.
    pub fn run_handler(&mut self, handler: &Value<'w>, arguments: Vec<Value<'w>>) -> Value<'w> {
        let (Data::Function(closure), true) = (&handler.data, self.is_reading_contract()) else {
            return Value::unknown();
        };
        let owner = self.link.frontend().owner(self.link, closure.function);
        let this = closure
            .this
            .clone()
            .filter(|this| !matches!(this.data, Data::Class(_)))
            .or_else(|| owner.map(Value::instance));
        let closure = Closure { function: closure.function, frame: closure.frame, this, bound: Arguments::default() };
        self.contract.handlers.push(closure.function);
        self.record_possible_call(closure.function);
        let parameters = closure.function.all(Role::Parameter);
        let value = self.run_with(&closure, Purpose::Handler, None, |machine| {
            parameters.zip(arguments).for_each(|(parameter, value)| machine.assign(parameter, value))
        });
        self.flow = super::machine::Flow::Next;
        value
    }

    /// A `Function` as a value, with the object that it runs on.
    pub fn function_value(&mut self, function: Node<'w>, this: Option<Value<'w>>) -> Value<'w> {
        if function.is(Kind::Function) { self.closure(function, this) } else { self.evaluate(function) }
    }

    /// A stand-in from a library, such as a handler's `request`; its members and calls reach the
    /// vocabulary's hooks under this path.
    pub fn library(&mut self, path: &str, node: Node<'w>) -> Value<'w> {
        self.library_value(path.into(), None, node)
    }

    /// Gives a variable or field a value for the rest of this test or contract, as a flag parser does.
    pub fn define(&mut self, name: Node<'w>, value: Value<'w>) {
        let binding = name.binding().or_else(|| self.link.resolve(name).node()).unwrap_or(name);
        self.outer.insert(binding.id(), value);
    }

    /// Sets a field of an object.
    pub fn set_field(&mut self, object: &Value<'w>, name: &str, value: Value<'w>) {
        super::assign::put(object, Value::text(name), value);
    }
}
