//! What the evaluator is told about the language's own library and the common packages.

mod class_validator;
mod commander;
mod computations;
mod dispatch;
mod effects;
mod exchange;
mod express_validator;
mod handlers;
mod idioms;
mod isolation;
mod mocks;
mod nest;
mod procedures;
mod reflection;
mod requests;
mod routes;
mod schemas;
mod standard;
mod tables;
mod testers;
mod testing;
mod types;
mod web;
mod words;
mod yargs;

use testaudit_analysis::evaluate::{
    Arguments, Builtin, Computations, Data, Endpoint, EndpointKind, LibraryCall, Machine, Mocking, Unset, Value,
    Vocabulary,
};
use testaudit_analysis::language::{
    Dispatch, Falsy, Idioms, Isolation, Language, LibraryEffects, Reflection, Semantics, Testing, Words,
};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Module, Node};

use crate::files::EXTENSIONS;
use crate::nodes::{plain_path, source};

/// A file that declares or mounts a route, command, procedure or schema holds one of these.
#[rustfmt::skip]
const ENDPOINT_WORDS: &[&str] = &[
    "('/", "(\"/", "(`/", "url:", "express", "fastify", "hono", "koa", "@hapi/", "Routes(", "@Controller",
    "commander", ".command(", ".action(",
    ".tool(", "registerTool(", "addTool(", "Procedure", ".procedure", "outer({", "mergeRouters(",
    "setRequestHandler(", ".openapi(", ".route(", "z.object(", "zod", "joi", "yup", "valibot",
];

pub(crate) struct Libraries;

impl Language for Libraries {
    fn effects(&self) -> &'static LibraryEffects {
        &effects::EFFECTS
    }

    fn semantics(&self) -> Semantics {
        Semantics {
            falsy: Falsy::ZeroAndEmptyText,
            keys_are_members: true,
            callbacks_get_positions: true,
            null_matches_any_error: true,
            coerces: true,
            ..Semantics::default()
        }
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

    fn setter<'w>(&self, link: &Link<'w>, class: Node<'w>, name: &str) -> Option<Node<'w>> {
        let owner = link.class_member(class, name).filter(|member| member.is(Kind::Function))?.owner()?;
        let is_modifier = |part: Node<'w>| part.is(Kind::Token) && part.text() == "set";
        link.own_members(owner, name).into_iter().find(|method| method.children().any(is_modifier))
    }
}

impl Vocabulary for Libraries {
    fn function(&self, path: &str) -> Option<Builtin> {
        tables::function(&plain_path(path))
    }

    fn method(&self, name: &str) -> Option<Builtin> {
        tables::method(name)
    }

    fn property(&self, name: &str) -> Option<Builtin> {
        matches!(name, "length" | "size").then_some(Builtin::Length)
    }

    fn computations(&self) -> &'static Computations {
        &computations::COMPUTATIONS
    }

    fn standard_call<'w>(&self, machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
        standard::call(machine, &LibraryCall { path: &plain_path(call.path), ..*call })
    }

    fn unset<'w>(&self, _: &mut Machine<'_, 'w>, unset: Unset<'_, 'w>) -> Option<Value<'w>> {
        computations::unset(unset)
    }

    fn mocking(&self) -> &'static Mocking {
        &mocks::MOCKING
    }

    fn mock<'w>(&self, machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Value<'w>> {
        testers::release_worker(machine, node);
        mocks::call(machine, node)
    }

    fn handler_for<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        endpoint: &Endpoint,
        values: &Value<'w>,
    ) -> Option<(Value<'w>, Arguments<'w>)> {
        match endpoint.kind {
            EndpointKind::Route { .. } => handlers::serve(machine, endpoint, values),
            EndpointKind::Command { .. } => commander::serve(machine, endpoint, values),
            EndpointKind::Procedure { .. } => None,
        }
    }

    fn constant<'w>(&self, path: &str) -> Option<Value<'w>> {
        tables::constant(&plain_path(path))
    }

    fn call<'w>(&self, machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
        let path = plain_path(call.path);
        let call = &LibraryCall { path: &path, ..*call };
        (schemas::call(machine, call))
            .or_else(|| class_validator::call(machine, call))
            .or_else(|| procedures::call(machine, call))
            .or_else(|| yargs::call(machine, call))
            .or_else(|| commander::call(machine, call))
            .or_else(|| match machine.is_running_test() {
                true => (testers::call(machine, call))
                    .or_else(|| requests::call(machine, call))
                    .or_else(|| mocks::spy_on_an_outcome(call))
                    .or_else(|| web::call(machine, call.node, None, call.arguments)),
                false => exchange::call(machine, call),
            })
            .or_else(|| standard::call(machine, call))
    }

    fn dispatch<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        function: Node<'w>,
        arguments: &Arguments<'w>,
    ) -> Option<Value<'w>> {
        web::call(machine, machine.site()?, Some(function), arguments)
    }

    fn as_request<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        function: Node<'w>,
        arguments: &Arguments<'w>,
    ) -> Option<(usize, Value<'w>)> {
        handlers::as_request(machine, function, arguments)
    }

    fn is_handler<'w>(&self, link: &Link<'w>, function: Node<'w>) -> bool {
        web::is_handler(link, function)
    }

    fn construct<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        instance: &Value<'w>,
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        class_validator::empty_model(machine, instance, arguments, node)
    }

    fn member<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        object: &Value<'w>,
        name: &str,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        exchange::member(machine, object, name, node)
            .or_else(|| schemas::member(machine, object, name))
            .or_else(|| types::no_input(machine, object, name))
            .or_else(|| types::measure_as_field(machine, object, name, node))
    }

    fn uninitialized<'w>(&self, _: &mut Machine<'_, 'w>, declaration: Node<'w>) -> Option<Value<'w>> {
        Some(if declaration.owner().is_some() { Value::unknown() } else { Data::Missing.into() })
    }

    fn enumeration<'w>(&self, machine: &mut Machine<'_, 'w>, written_type: Node<'w>) -> Option<Vec<Value<'w>>> {
        types::members(machine, written_type)
    }

    fn constrain_declaration<'w>(&self, machine: &mut Machine<'_, 'w>, declaration: Node<'w>, input: &Value<'w>) {
        class_validator::constrain(machine, declaration, input);
    }

    fn constrain_class<'w>(&self, machine: &mut Machine<'_, 'w>, class: Node<'w>, _: &Value<'w>) {
        class_validator::note_mapped_base(machine, class);
    }

    fn validates_when_constructed<'w>(&self, link: &Link<'w>, class: Node<'w>) -> bool {
        class_validator::is_model(link, class)
    }

    fn endpoints(&self, link: &Link<'_>, project: &str) -> Vec<Endpoint> {
        let may_declare = |node: &Node<'_>| matches!(node.kind(), Kind::Call | Kind::Class | Kind::Assign);
        let nodes: Vec<_> = endpoint_nodes(link, project).filter(may_declare).collect();
        let of_kind = |kind| nodes.iter().copied().filter(move |node| node.is(kind));
        let calls: Vec<_> = of_kind(Kind::Call).collect();
        let methods: Vec<_> = calls.iter().copied().filter(|call| call.receiver().is_some()).collect();
        let mut others = routes::files::find(link, project);
        others.extend(nest::find(link, project, of_kind(Kind::Class)));
        others.extend(commander::find(link, &methods));
        others.extend(yargs::find(link, &methods));
        others.extend(procedures::find(link, &calls));
        others.extend(of_kind(Kind::Assign).filter_map(|assignment| schemas::exported::find(link, assignment)));
        others.retain(|endpoint| link.node(endpoint.declaration).is_some_and(|it| !link.is_test_code(it)));
        // Requests find the routes of routers by their positions.
        [routes::find(link, project), others].concat()
    }

    fn enter<'w>(&self, machine: &mut Machine<'_, 'w>, endpoint: &Endpoint) {
        let Some(declaration) = machine.link().node(endpoint.declaration) else { return };
        let nodes: Vec<Node<'w>> = endpoint.nodes.iter().filter_map(|&id| machine.link().node(id)).collect();
        match endpoint.kind {
            EndpointKind::Command { .. } if commander::declares(declaration) => {
                commander::enter(machine, declaration, &nodes)
            }
            EndpointKind::Command { .. } => yargs::enter(machine, declaration),
            EndpointKind::Procedure { .. } if nodes.is_empty() => schemas::exported::enter(machine, declaration),
            EndpointKind::Procedure { .. } => procedures::enter(machine, declaration, &nodes),
            EndpointKind::Route { .. } if nest::declares(declaration) => nest::enter(machine, declaration, &nodes),
            EndpointKind::Route { .. } => handlers::enter(machine, &nodes),
        }
    }
}

/// The nodes of the files that may declare or mount an endpoint.
fn endpoint_nodes<'w>(link: &Link<'w>, project: &str) -> impl Iterator<Item = Node<'w>> + use<'w> {
    let files = EXTENSIONS.iter().flat_map(|extension| link.files_containing(project, extension, ENDPOINT_WORDS));
    let modules: Vec<&Module> = files.filter_map(|file| link.module(file)).collect();
    modules.into_iter().flat_map(|module| module.root().subtree())
}

/// The value of a table's row, by any of the row's names.
fn look_up<T: Copy>(table: &[(&[&str], T)], name: &str) -> Option<T> {
    table.iter().find(|(names, _)| names.contains(&name)).map(|(_, value)| *value)
}

/// Whether a chain of calls, members and variables starts from the package `name`.
fn comes_from<'w>(link: &Link<'w>, chain: Node<'w>, name: &str) -> bool {
    source(link, chain).is_some_and(|path| package(&path) == name)
}

/// The package that a library's path starts with, without any subpath, or the registry and version that Deno adds.
fn package(path: &str) -> &str {
    let path = path.trim_start_matches("npm:").trim_start_matches("jsr:");
    let ends = path.match_indices(['.', '(', '@']).map(|(position, _)| position);
    let end = ends.into_iter().find(|position| *position > 0).unwrap_or(path.len());
    if path.starts_with('@') { &path[..end] } else { path[..end].split('/').next().unwrap_or_default() }
}
