//! The routers and procedures of tRPC, and the callers that tests make of them.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use testaudit_analysis::evaluate::{Data, Endpoint, EndpointKind, Library, LibraryCall, Machine, Nature, Value};
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};

use crate::nodes::constant;
use crate::packages::package_json;
use crate::vocabulary::{comes_from, package, schemas};

const PACKAGE: &str = "@trpc/server";
const CLIENT: &str = "@trpc/client";
/// The step that stands for a caller which a factory made. Its argument is the router.
const CALLER: &str = "caller of";
const RESOLVERS: &[&str] = &["query", "mutation", "subscription"];

/// Bounds the routers around a procedure, which may hold each other.
const DEEPEST_ROUTER: usize = 8;

/// The router that holds a procedure or another router, with its key there. A merged router has no key.
type Holders<'w> = FxHashMap<Node<'w>, (Option<&'w str>, Node<'w>)>;

pub(super) fn declares(call: Node<'_>) -> bool {
    call.name().is_some_and(|name| RESOLVERS.contains(&name))
}

/// A procedure is named by the keys that lead to it.
pub(super) fn find<'w>(link: &Link<'w>, calls: &[Node<'w>]) -> Vec<Endpoint> {
    let is_of_trpc = |call: &Node<'w>| comes_from(link, *call, PACKAGE);
    let procedures: Vec<_> = calls.iter().copied().filter(|call| declares(*call) && is_of_trpc(call)).collect();
    let mut holders = Holders::default();
    let may_be_a_router = |call: &Node<'w>| call.name().is_some_and(|name| name.to_lowercase().contains("router"));
    for router in calls.iter().copied().filter(|it| !procedures.is_empty() && may_be_a_router(it) && is_of_trpc(it)) {
        router.positional().for_each(|part| add_held(link, &mut holders, part, (None, router)));
    }
    let endpoint = |procedure: Node<'w>| {
        let around = std::iter::successors(holders.get(&procedure), |(_, holder)| holders.get(holder));
        let mut keys: Vec<_> = around.take(2 * DEEPEST_ROUTER).filter_map(|(key, _)| *key).collect();
        keys.reverse();
        let kind = EndpointKind::Procedure { name: Some(keys.join(".")).filter(|name| !name.is_empty())? };
        Some(Endpoint { kind, declaration: procedure.id(), nodes: vec![procedure.argument(0)?.id()] })
    };
    procedures.into_iter().filter_map(endpoint).collect()
}

fn add_held<'w>(link: &Link<'w>, holders: &mut Holders<'w>, written: Node<'w>, place: (Option<&'w str>, Node<'w>)) {
    let held = constant(link, written);
    if holders.contains_key(&held) {
        return;
    }
    holders.insert(held, place);
    for entry in held.all(Role::Element).filter(|_| held.is(Kind::Record)) {
        entry.child(Role::Value).into_iter().for_each(|value| add_held(link, holders, value, (entry.name(), held)));
    }
}

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if package(call.path) == CLIENT && matches!(call.name, "query" | "mutate") && machine.is_running_test() {
        // The keys of the procedure follow the call that makes the client.
        let (_, keys) = call.path.rsplit_once('.')?.0.rsplit_once("().")?;
        let position = machine.endpoints().iter().position(|endpoint| endpoint.name() == keys);
        return Some(send(machine, position, call));
    }
    if package(call.path) != PACKAGE || call.name.ends_with("Error") {
        return as_spelt(machine, call);
    }
    // What `createCallerFactory(router)` gives is called with a context, which says nothing of the procedures.
    if call.path.ends_with("createCallerFactory()") {
        let factory = machine.evaluate(call.node.child(Role::Callee)?);
        let arguments = factory.library()?.arguments.as_ref()?;
        return Some(schemas::step(PACKAGE, &LibraryCall { name: CALLER, arguments, ..*call }));
    }
    // The chain is built here, so that declaring a resolver does not count as running it.
    let Some((router, keys)) = called_on(call).filter(|_| machine.is_running_test()) else {
        return Some(schemas::step(PACKAGE, call));
    };
    let procedure = keys.iter().try_fold(router, |router, key| held_by(&router, key, 0));
    let declared = procedure.as_ref().and_then(Value::library).map(|procedure| procedure.node.id());
    let position = machine.endpoints().iter().position(|it| Some(it.declaration) == declared);
    Some(send(machine, position, call))
}

/// A call on a caller that production code made, which only shows in the members that the test spells.
fn as_spelt<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let is_out_of_sight = call.receiver.is_some_and(|it| it.library().is_none() && !it.is_known())
        || matches!(&call.receiver?.data, Data::Object(it) if it.nature == Nature::Instance && it.class.is_none());
    if !is_out_of_sight || !machine.is_running_test() {
        return None;
    }
    let (link, callee) = (machine.link(), call.node.child(Role::Callee)?);
    let mut keys: Vec<_> = callee.objects().take_while(|it| it.is(Kind::Member)).map(Node::text).collect();
    let start = callee.objects().nth(keys.len())?;
    let is_installed = package_json(link, &machine.project())["dependencies"].get(PACKAGE).is_some();
    let is_a_caller = || comes_from(link, start, PACKAGE);
    if machine.is_response(call.receiver?) || !(is_installed && keys.len() > 1 || is_a_caller()) {
        return None;
    }
    keys.reverse();
    let is_named = |it: &Endpoint| matches!(&it.kind, EndpointKind::Procedure { name } if *name == keys.join("."));
    let position = machine.endpoints().iter().position(is_named);
    (position.is_some() || is_a_caller()).then(|| send(machine, position, call))
}

/// Calls the procedure at a position among the endpoints, or else any of them.
fn send<'w>(machine: &mut Machine<'_, 'w>, position: Option<usize>, call: &LibraryCall<'_, 'w>) -> Value<'w> {
    let declaration = position.and_then(|position| machine.link().node(machine.endpoints()[position].declaration));
    let Some((position, declaration)) = position.zip(declaration) else {
        return machine.call_procedure(&Value::unknown(), &Value::unknown());
    };
    let procedure = machine.defined(Definition::Node(declaration), call.node);
    let parsers: Vec<_> = given_to(&procedure, "input").into_iter().map(|(schema, _)| schema).collect();
    schemas::send_argument(machine, position, &parsers, call.argument(0))
}

/// For `caller.post.create(…)`, the router of the caller and the keys after it.
fn called_on<'w>(call: &LibraryCall<'_, 'w>) -> Option<(Value<'w>, Vec<String>)> {
    let (mut keys, mut step) = (vec![call.name.to_owned()], Rc::clone(call.receiver?.library()?));
    while step.arguments.is_none() {
        keys.insert(0, step.name().to_owned());
        step = Rc::clone(step.parent.as_ref()?.library()?);
    }
    let router = match step.name() {
        "createCaller" => step.parent.clone()?,
        CALLER => step.argument(0)?.clone(),
        _ => return None,
    };
    Some((router, keys))
}

/// What a router, several merged ones, or a plain record holds under `key`.
fn held_by<'w>(router: &Value<'w>, key: &str, depth: usize) -> Option<Value<'w>> {
    let Some(made) = router.library().filter(|_| depth < DEEPEST_ROUTER) else { return router.field(key) };
    made.arguments.as_ref()?.positional.iter().find_map(|part| held_by(part, key, depth + 1))
}

/// The argument of each step of this name, with that step.
fn given_to<'w>(procedure: &Value<'w>, name: &str) -> Vec<(Value<'w>, Node<'w>)> {
    let steps = procedure.library().map(Library::calls).unwrap_or_default();
    steps.iter().filter(|step| step.name() == name).filter_map(|it| Some((it.argument(0)?.clone(), it.node))).collect()
}

pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, declaration: Node<'w>, resolver: Node<'w>) {
    let (procedure, mut input) = (machine.evaluate(declaration), machine.inputs());
    for (schema, node) in given_to(&procedure, "input") {
        match schemas::is_schema(&schema) {
            true => input = schemas::constrain_argument(machine, &schema, node.into()),
            false => machine.note_unread(node.argument(0).unwrap_or(node)),
        }
    }
    let options =
        || vec![Value::record([("input", input.clone()), ("ctx", Value::unknown()), ("next", Value::unknown())])];
    for (middleware, _) in given_to(&procedure, "use") {
        // `t.middleware(function)` wraps it.
        let middleware = middleware.library().and_then(|made| made.argument(0).cloned()).unwrap_or(middleware);
        // Middleware that does not read the input, such as a login check, is not this procedure's contract.
        if matches!(&middleware.data, Data::Function(it) if it.function.subtree().any(|part| part.text() == "input")) {
            machine.run_handler(&middleware, options());
        }
    }
    let function = machine.evaluate(resolver);
    if procedure.library().is_none() || !matches!(function.data, Data::Function(_)) {
        machine.note_unread(resolver);
    }
    machine.run_handler(&function, options());
}
