//! What the evaluator needs to know of Python's built-ins and libraries.

mod annotations;
mod argparse;
mod attrs;
mod clients;
mod command_lines;
mod commands;
mod computations;
mod definitions;
mod direct;
mod dispatch;
mod django;
mod effects;
mod handlers;
mod idioms;
mod isolation;
mod markers;
mod mocks;
mod models;
mod options;
mod patterns;
mod rechecks;
mod reflection;
mod routes;
mod schemas;
mod standard;
mod testing;
mod tools;
mod validators;
mod words;

use testaudit_analysis::evaluate::{
    Arguments, Builtin, Computations, Endpoint, EndpointKind, LibraryCall, Machine, Mocking, Value, Vocabulary,
};
use testaudit_analysis::language::{
    Dispatch, Falsy, Idioms, Isolation, Language, LibraryEffects, Reflection, Semantics, Testing, Words,
};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Module, Node};

use crate::names::usual_path;

/// A module that declares or mounts a route, command or tool holds one of these.
#[rustfmt::skip]
const ENDPOINT_WORDS: &[&str] = &[
    "flask", "fastapi", "quart", "starlette", "click", "typer", "argparse", ".route(", ".command(", "@app.", "@router.",
    "_route(", ".tool", ".add_tool(", ".mount(", ".import_server(", ".include_router(", ".register_blueprint(", ".add_command(",
];

pub(crate) struct Libraries;

impl Language for Libraries {
    fn effects(&self) -> &'static LibraryEffects {
        &effects::EFFECTS
    }

    fn semantics(&self) -> Semantics {
        Semantics { falsy: Falsy::ZeroAndAllEmpty, lookups_raise: true, ..Semantics::default() }
    }

    fn reflection(&self) -> &'static Reflection {
        &reflection::REFLECTION
    }

    fn idioms(&self) -> &'static Idioms {
        &idioms::IDIOMS
    }

    fn words(&self) -> &'static Words {
        &words::WORDS
    }

    fn dispatch_rules(&self) -> &'static Dispatch {
        &dispatch::DISPATCH
    }

    fn testing(&self) -> &'static Testing {
        &testing::TESTING
    }

    fn isolation(&self) -> &'static Isolation {
        &isolation::ISOLATION
    }

    fn operator_method(&self, operator: &str) -> Option<&'static str> {
        definitions::operator_method(operator)
    }

    fn setter<'w>(&self, link: &Link<'w>, class: Node<'w>, name: &str) -> Option<Node<'w>> {
        definitions::setter(link, class, name)
    }
}

impl Vocabulary for Libraries {
    fn function(&self, path: &str) -> Option<Builtin> {
        standard::function(&usual_path(path))
    }

    fn method(&self, name: &str) -> Option<Builtin> {
        standard::method(name)
    }

    fn computations(&self) -> &'static Computations {
        &computations::COMPUTATIONS
    }

    fn standard_call<'w>(&self, machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
        computations::call(machine, call)
    }

    fn mocking(&self) -> &'static Mocking {
        &mocks::MOCKING
    }

    fn mock<'w>(&self, machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Value<'w>> {
        mocks::call(machine, node)
    }

    fn patch<'w>(&self, machine: &mut Machine<'_, 'w>, function: Node<'w>) -> Vec<Value<'w>> {
        mocks::patch(machine, function)
    }

    fn constant<'w>(&self, path: &str) -> Option<Value<'w>> {
        standard::constant(path)
    }

    fn call<'w>(&self, machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
        let of_mode = if machine.is_reading_contract() {
            handlers::call(machine, call)
                .or_else(|| command_lines::exit(machine, call))
                .or_else(|| argparse::call(machine, call))
        } else {
            clients::call(machine, call)
                .or_else(|| machine.is_running_test().then(|| schemas::objects::call(machine, call))?)
        };
        of_mode
            .or_else(|| django::call(machine, call))
            .or_else(|| schemas::call(machine, call))
            .or_else(|| models::call(machine, call))
            .or_else(|| rechecks::call(machine, call))
            .or_else(|| standard::call(machine, call))
    }

    fn member<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        object: &Value<'w>,
        name: &str,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        if let Some(part) =
            standard::of_enumerator(object, name).or_else(|| django::member(machine, object, name, node))
        {
            return Some(part);
        }
        if machine.is_reading_contract() {
            handlers::member(machine, object, name).or_else(|| argparse::member(machine, object, name))
        } else {
            clients::member(machine, object, name, node).or_else(|| tools::unwrapped(object, name))
        }
    }

    fn enumeration<'w>(&self, machine: &mut Machine<'_, 'w>, written_type: Node<'w>) -> Option<Vec<Value<'w>>> {
        annotations::enumeration(machine, written_type)
    }

    fn constrain_declaration<'w>(&self, machine: &mut Machine<'_, 'w>, declaration: Node<'w>, input: &Value<'w>) {
        let strength = models::strength_of(machine.link(), declaration);
        models::constrain(machine, declaration, input, strength);
    }

    fn constrain_class<'w>(&self, machine: &mut Machine<'_, 'w>, class: Node<'w>, input: &Value<'w>) {
        let link = machine.link();
        if schemas::family(link, class).is_some() {
            schemas::constrain(machine, class, input, schemas::Extent::Whole);
            return;
        }
        if attrs::is_class(link, class) {
            attrs::constrain(machine, class, input);
        } else if models::is_model(link, class) {
            models::apply_settings(machine, class, input);
        } else if let Some(constraint) = models::unread_constraint(link, class) {
            machine.note_unread(constraint);
        }
        models::run_validators(machine, class, input);
    }

    fn validates_when_constructed<'w>(&self, link: &Link<'w>, class: Node<'w>) -> bool {
        models::is_model(link, class)
            || link.class_member(class, "__post_init__").is_some()
            || models::unread_constraint(link, class).is_some()
            || attrs::is_class(link, class)
            || schemas::family(link, class).is_some()
    }

    fn construct<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        instance: &Value<'w>,
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        schemas::construct(machine, instance, arguments, node)
            .or_else(|| models::construct(machine, instance, arguments))
    }

    fn as_request<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        function: Node<'w>,
        arguments: &Arguments<'w>,
    ) -> Option<(usize, Value<'w>)> {
        direct::as_request(machine, function, arguments)
    }

    fn dispatch<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        function: Node<'w>,
        arguments: &Arguments<'w>,
    ) -> Option<Value<'w>> {
        command_lines::called(machine, function, arguments).or_else(|| django::called(machine, function, arguments))
    }

    fn run_definition<'w>(&self, machine: &mut Machine<'_, 'w>, definition: Node<'w>) {
        definitions::run(machine, definition);
    }

    fn endpoints(&self, link: &Link<'_>, project: &str) -> Vec<Endpoint> {
        let nodes = own_modules(link, project, ENDPOINT_WORDS).into_iter().flat_map(|module| module.root().subtree());
        let nodes: Vec<_> = nodes.filter(|node| matches!(node.kind(), Kind::Call | Kind::Function)).collect();
        let calls: Vec<_> = nodes.iter().copied().filter(|node| node.is(Kind::Call)).collect();
        [
            routes::endpoints(link, &calls),
            django::endpoints(link, project),
            commands::endpoints(link, &nodes),
            argparse::endpoints(link, &calls),
            django::management::endpoints(link, project),
            tools::endpoints(link, &nodes),
        ]
        .concat()
    }

    fn enter<'w>(&self, machine: &mut Machine<'_, 'w>, endpoint: &Endpoint) {
        let nodes: Vec<_> = endpoint.nodes.iter().filter_map(|&node| machine.link().node(node)).collect();
        match &endpoint.kind {
            EndpointKind::Route { method, path } if django::declares(&nodes) => {
                django::enter(machine, method, path, &nodes)
            }
            EndpointKind::Route { method, .. } => handlers::enter(machine, method, &nodes),
            EndpointKind::Command { words, .. } if argparse::declares(machine.link(), endpoint) => {
                argparse::enter(machine, words, &nodes)
            }
            EndpointKind::Command { .. } if django::management::declares(&nodes) => {
                django::management::enter(machine, &nodes)
            }
            EndpointKind::Command { .. } => commands::enter(machine, &nodes),
            EndpointKind::Procedure { .. } => tools::enter(machine, &nodes),
        }
    }

    fn assigned<'w>(&self, machine: &mut Machine<'_, 'w>, assignment: Node<'w>, value: &Value<'w>) {
        if machine.is_running_test() {
            rechecks::assigned(machine, assignment, value);
        }
    }

    fn returned<'w>(&self, machine: &mut Machine<'_, 'w>, value: &Value<'w>, node: Node<'w>) {
        handlers::returned(machine, value, node);
        argparse::returned(machine, value, node);
    }
}

/// The production modules of a project that hold one of these words.
fn own_modules<'w>(link: &Link<'w>, project: &str, words: &[&str]) -> Vec<&'w Module> {
    let is_own = |file: &&str| *link.project_of(file) == project && !link.frontend().is_test_code(link, file);
    link.files_containing(project, "py", words)
        .into_iter()
        .filter(is_own)
        .filter_map(|file| link.module(file))
        .collect()
}

/// The call that made the application, router or parser that an expression names.
fn maker<'w>(link: &Link<'w>, written: Node<'w>) -> Option<Node<'w>> {
    Some(link.value_of(written)).filter(|value| value.is(Kind::Call))
}

/// The text of a constant expression.
fn text_of<'w>(link: &Link<'w>, written: Node<'w>) -> Option<String> {
    written.string().map(str::to_owned).or_else(|| Machine::new(link).evaluate(written).string().map(str::to_owned))
}

/// Runs a function that a library calls to check a value, so that its guards join the contract.
fn validate<'w>(machine: &mut Machine<'_, 'w>, function: Node<'w>, this: Value<'w>, arguments: Arguments<'w>) {
    let validator = machine.function_value(function, Some(this));
    machine.call(&validator, arguments, function);
}
