//! Inside a test: the routers, servers and middleware that it wires up itself.

use testaudit_analysis::evaluate::{Arguments, Data, HOLE, LibraryCall, Machine, Nature, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role, path};

use super::requests::{object, path_of, takes_method};
use super::routes::{self, GROUPING, Route};
use super::{is_handler, library_type, method_registered_by, router_library, split_pattern};
use crate::vocabulary::makers::parameter_of;

// The keys under which a test's wiring is remembered.
/// The production handlers that it has put on a router, each with its `Method`, `Path` and `Handler`.
const OWN_ROUTES: &str = "own routes";
/// The production functions that have filled or made a router, each with its `Prefix` and `Function`.
const REGISTRARS: &str = "registrars";
/// The production functions that it has given a stand-in.
const STUBBED: &str = "stubbed";
/// The handlers of its servers.
const SERVERS: &str = "servers";
/// The handler that it last gave to middleware.
const WRAPPED: &str = "wrapped";
/// The folders of the production functions that it has called.
const PACKAGES: &str = "packages";

/// The start of the host of a test's own server, which its number follows.
const SERVER_HOST: &str = "http://httptest-";

const HANDLER_TYPES: &[&str] = &["net/http.Handler", "net/http.HandlerFunc", "github.com/labstack/echo.HandlerFunc"];

pub(in crate::vocabulary) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let is_httptest = call.path.starts_with("net/http/httptest.");
    match (call.name, call.arguments.positional.as_slice()) {
        ("NewServer" | "NewTLSServer" | "NewUnstartedServer", [handler]) if is_httptest => {
            let number = remembered(machine, SERVERS).len();
            append(machine, SERVERS, handler.clone());
            Some(object(machine, [("URL", Value::text(&format!("{SERVER_HOST}{number}.{HOLE}")))]))
        }
        ("Client", []) => call.receiver?.field("URL").map(|_| object(machine, [("Transport", Value::opaque())])),
        ("Methods", methods) => {
            let route = call.receiver.filter(|route| route.field("Handler").is_some())?;
            machine.set_field(route, "Method", if let [only] = methods { only.clone() } else { Value::text("") });
            Some(route.clone())
        }
        _ => router_library(call.path).and_then(|_| build_router(machine, call)),
    }
}

/// A method of a router that the test has made.
fn build_router<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let (router, given) = (call.receiver?, call.arguments.positional.as_slice());
    let subtree;
    let (method, path) = match (call.name, given) {
        ("Mount", [prefix, mounted]) => {
            note_maker(machine, mounted, &(prefix_of(router) + prefix.string()?));
            subtree = format!("{}/*", prefix.string()?);
            ("", &*subtree)
        }
        (name, [prefix @ .., fill @ Value { data: Data::Function(closure), .. }])
            if GROUPING.contains(&name) && takes_a_router(machine.link(), closure.function.child(Role::Parameter)?) =>
        {
            let group = machine.call_method(router, "Group", Arguments::of(prefix.to_vec()), call.node);
            return Some(machine.call(fill, Arguments::of([group]), call.node));
        }
        ("Handle" | "HandleFunc", [pattern, _]) => split_pattern(pattern.string()?)?,
        ("Add" | "Handle" | "Method" | "MethodFunc", [method, path, ..]) => (method.string()?, path.string()?),
        (name, [path, ..]) => (method_registered_by(name)?, path.string()?),
        _ => return None,
    };
    let is_one = |it: &&Value<'w>| matches!(&it.data, Data::Function(it) if is_handler(machine.link(), it.function));
    let handler = given.iter().rfind(is_one).filter(|handler| production_function(machine, handler).is_some())?;
    let path = Value::text(&format!("{}/{path}", prefix_of(router)));
    let route = object(machine, [("Method", Value::text(method)), ("Path", path), ("Handler", handler.clone())]);
    append(machine, OWN_ROUTES, route.clone());
    Some(route)
}

/// The prefixes of the groups that a router of the test's own lies in.
fn prefix_of(router: &Value<'_>) -> String {
    let steps = router.library().map(|library| library.calls()).unwrap_or_default();
    let groups = steps.iter().filter(|step| GROUPING.contains(&step.name()) || step.name() == "PathPrefix");
    groups.filter_map(|step| Some(format!("/{}", step.argument(0)?.string()?))).collect()
}

fn takes_a_router<'w>(link: &Link<'w>, parameter: Node<'w>) -> bool {
    library_type(link, parameter.child(Role::Type)).is_some_and(|path| router_library(&path).is_some())
}

/// Notes a production function that is given a router to fill, a handler to wrap, or a stand-in.
pub(super) fn note_arguments<'w>(machine: &mut Machine<'_, 'w>, function: Node<'w>, arguments: &Arguments<'w>) {
    let (link, folder) = (machine.link(), path::folder(function.path()));
    if remembered(machine, PACKAGES).iter().all(|known| known.string() != Some(folder)) {
        append(machine, PACKAGES, Value::text(folder));
    }
    for (parameter, given) in function.all(Role::Parameter).zip(&arguments.positional) {
        if takes_a_router(link, parameter) {
            add_registrar(machine, function, &prefix_of(given));
        } else if is_a_handler(link, parameter) && wraps(link, function) {
            if !production_function(machine, given).is_some_and(forwards) {
                machine.remember(WRAPPED, given.clone());
            }
        } else if is_stand_in(machine, given) {
            let function = machine.function_value(function, None);
            append_once(machine, STUBBED, function);
        }
    }
}

/// Whether a parameter takes a handler, or a function gives one.
fn is_a_handler<'w>(link: &Link<'w>, declaration: Node<'w>) -> bool {
    library_type(link, declaration.child(Role::Type)).is_some_and(|path| HANDLER_TYPES.contains(&&*path))
}

/// Whether a function makes middleware around a handler that it is given.
pub(super) fn wraps<'w>(link: &Link<'w>, function: Node<'w>) -> bool {
    is_a_handler(link, function)
        && function.all(Role::Parameter).any(|it| is_a_handler(link, it))
        && !makes_a_router(link, function)
}

fn makes_a_router<'w>(link: &Link<'w>, function: Node<'w>) -> bool {
    let mut callees = function.subtree().filter(|node| node.role() == Role::Callee && node.text().starts_with("New"));
    callees.any(|callee| link.resolve(callee).external_path().and_then(router_library).is_some())
}

/// Whether a handler passes its request on to another, as middleware does.
pub(super) fn forwards(handler: Node<'_>) -> bool {
    let mut calls = handler
        .subtree()
        .filter(|node| node.is(Kind::Call) && node.positional().count() == handler.all(Role::Parameter).count());
    calls.any(|call| call.name() == Some("ServeHTTP") || call.child(Role::Callee).and_then(parameter_of).is_some())
}

/// Whether a value is of a type that only the tests have.
fn is_stand_in<'w>(machine: &Machine<'_, 'w>, value: &Value<'w>) -> bool {
    let Data::Object(object) = &value.data else { return false };
    object.nature != Nature::Opaque && object.class.is_some_and(|class| machine.link().is_test_code(class))
}

pub(super) fn production_function<'w>(machine: &Machine<'_, 'w>, value: &Value<'w>) -> Option<Node<'w>> {
    let Data::Function(closure) = &value.data else { return None };
    Some(closure.function).filter(|function| !machine.link().is_test_code(*function))
}

/// A value that production code returned knows the function by its declared type.
pub(super) fn note_maker<'w>(machine: &mut Machine<'_, 'w>, router: &Value<'w>, prefix: &str) {
    let maker = router.declared.and_then(Node::parent).filter(|it| it.child(Role::Body).is_some());
    maker.filter(|it| !machine.link().is_test_code(*it)).into_iter().for_each(|it| add_registrar(machine, it, prefix));
}

fn add_registrar<'w>(machine: &mut Machine<'_, 'w>, function: Node<'w>, prefix: &str) {
    let function = machine.function_value(function, None);
    append_once(machine, REGISTRARS, Value::record([("Prefix", Value::text(prefix)), ("Function", function)]));
}

fn append<'w>(machine: &mut Machine<'_, 'w>, key: &'static str, value: Value<'w>) {
    let mut all = remembered(machine, key);
    all.push(value);
    machine.remember(key, Value::list(all));
}

/// A function is kept once, so that a test which sends requests in a loop stays cheap.
fn append_once<'w>(machine: &mut Machine<'_, 'w>, key: &'static str, value: Value<'w>) {
    let function = |it: &Value<'w>| production_function(machine, &it.field("Function").unwrap_or(it.clone()));
    let identity = |it: &Value<'w>| Some((function(it)?, it.field("Prefix").map(|prefix| prefix.sketch())));
    let own = identity(&value);
    if own.is_none() || remembered(machine, key).iter().all(|known| identity(known) != own) {
        append(machine, key, value);
    }
}

fn remembered<'w>(machine: &Machine<'_, 'w>, key: &str) -> Vec<Value<'w>> {
    match machine.recall(key).map(|list| list.data) {
        Some(Data::List(list)) => list.items.borrow().clone(),
        _ => Vec::new(),
    }
}

pub(super) fn has_servers(machine: &Machine<'_, '_>) -> bool {
    machine.recall(SERVERS).is_some()
}

/// Whether the test has put production handlers on a router, by itself or through production code.
pub(super) fn has_production_routes(machine: &Machine<'_, '_>) -> bool {
    machine.recall(OWN_ROUTES).or_else(|| machine.recall(REGISTRARS)).is_some()
}

/// The handler of the test's own server that an address names.
pub(super) fn server_at<'w>(machine: &Machine<'_, 'w>, url: &Value<'w>) -> Option<Value<'w>> {
    let number: usize = url.sketch().strip_prefix(SERVER_HOST)?.split('.').next()?.parse().ok()?;
    remembered(machine, SERVERS).into_iter().nth(number)
}

pub(super) fn wrapped<'w>(machine: &Machine<'_, 'w>) -> Option<Value<'w>> {
    machine.recall(WRAPPED).filter(|handler| !handler.is_null())
}

/// Runs the wrapped handler, which must not get the request again from middleware that it calls itself.
pub(super) fn unwrapped<'w>(machine: &mut Machine<'_, 'w>, work: impl FnOnce(&mut Machine<'_, 'w>) -> Value<'w>) {
    let inner = wrapped(machine).unwrap_or_default();
    machine.remember(WRAPPED, Data::Null.into());
    work(machine);
    machine.remember(WRAPPED, inner);
}

/// For each route, whether the test has called code of the package that declares it.
pub(super) fn in_used_packages(machine: &Machine<'_, '_>, routes: &[Route]) -> Vec<bool> {
    let used = remembered(machine, PACKAGES);
    routes.iter().map(|route| used.iter().any(|folder| folder.string() == Some(&route.folder))).collect()
}

/// Whether the test has put a stand-in where the application puts the route's handler.
pub(super) fn is_stubbed(machine: &Machine<'_, '_>, route: &Route) -> bool {
    let stubbed = remembered(machine, STUBBED);
    let mut functions = stubbed.iter().filter_map(|function| production_function(machine, function));
    route.injected_into.is_some() && functions.any(|function| Some(function.id()) == route.injected_into)
}

/// The production handler that the test has given the request's path, with the values of that path.
pub(super) fn own_route<'w>(machine: &Machine<'_, 'w>, request: &Value<'w>) -> Option<(Node<'w>, Value<'w>)> {
    let (path, routes) = (path_of(request), remembered(machine, OWN_ROUTES));
    let fitting = routes.iter().rev().filter_map(|route| {
        takes_method(route.field("Method")?.string()?, request).then_some(())?;
        let pattern = route.field("Path")?.sketch();
        let values = machine.path_values(&pattern, &path)?;
        Some(((pattern.contains('*'), values.len()), production_function(machine, &route.field("Handler")?)?, values))
    });
    fitting.min_by_key(|(looseness, ..)| *looseness).map(|(_, handler, values)| (handler, Value::record(values)))
}

/// The positions in `all` of the routes that production functions have put on the test's routers, each with its path there.
pub(super) fn mounted_routes(machine: &Machine<'_, '_>, all: &[Route]) -> Vec<(usize, String)> {
    let mut mounted = Vec::new();
    for registrar in remembered(machine, REGISTRARS) {
        let function = registrar.field("Function").and_then(|it| production_function(machine, &it));
        let prefix = registrar.field("Prefix").unwrap_or_default().sketch();
        for own in function.map(|function| routes::of_function(machine.link(), function)).unwrap_or_default().iter() {
            let is_same = |it: &Route| {
                (it.declaration, &it.method, &it.handlers) == (own.declaration, &own.method, &own.handlers)
                    && it.path.trim_end_matches('/').ends_with(own.path.trim_end_matches('/'))
            };
            mounted.extend(all.iter().position(is_same).map(|position| (position, format!("{prefix}{}", own.path))));
        }
    }
    mounted
}
