//! Inside a test: which route or handler gets a request.

use std::sync::Arc;

use testaudit_analysis::evaluate::{Arguments, Data, HOLE, LibraryCall, Machine, Value};
use testaudit_ir::{Node, Role};

use super::contexts::{self, RECORDER};
use super::requests::{self, add_values, is_request, object, without_error};
use super::routes::{self, GROUPING, Route};
use super::{is_handler, library_type, method_registered_by, router_library, split_pattern};

/// The field under which a recorder keeps its response. No Go field can be spelt so.
const RESPONSE: &str = "the response";

// The keys under which a test's own set-up is remembered.
/// The production handlers that it has put on a router or a server, each with its `Method`, `Path` and `Handler`.
const OWN_ROUTES: &str = "own routes";
/// The production functions that have filled or made a router, each with its `Prefix` and `Function`.
const REGISTRARS: &str = "registrars";

pub(in crate::vocabulary) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let is_client = || {
        call.path.starts_with("net/http.") || call.receiver.is_some_and(|client| client.field("Transport").is_some())
    };
    Some(match (call.name, call.arguments.positional.as_slice()) {
        ("NewServer" | "NewTLSServer" | "NewUnstartedServer", [handler])
            if call.path.starts_with("net/http/httptest.") =>
        {
            note_maker(machine, handler, "");
            add_own_route(machine, "", "/*", handler);
            object(machine, [("URL", Value::text(&format!("http://{HOLE}")))])
        }
        ("Client", []) if call.receiver?.field("URL").is_some() => object(machine, [("Transport", Value::opaque())]),
        ("ServeHTTP", [_, _]) if matches!(call.receiver?.data, Data::Function(_)) => {
            machine.call(call.receiver?, call.arguments.clone(), call.node)
        }
        ("ServeHTTP", [recorder, request]) => {
            let response = send(machine, call.receiver, request)?;
            record(machine, recorder, response)
        }
        ("Result", []) => call.receiver?.field(RESPONSE)?,
        ("Do", [request]) => without_error(send(machine, None, request)?),
        ("Test", [request, ..]) => without_error(send(machine, call.receiver, request)?),
        _ if router_library(call.path).is_some() || call.name == "Methods" => return build_router(machine, call),
        ("Get" | "Head" | "Post" | "PostForm", [url, rest @ ..]) if is_client() && url.sketch().contains('/') => {
            let method = Value::text(&call.name.trim_end_matches("Form").to_uppercase());
            let request =
                requests::request(machine, None, &method, url, &rest.last().cloned().unwrap_or(Data::Null.into()));
            without_error(send(machine, None, &request)?)
        }
        _ => return None,
    })
}

/// A test's call of production code: of a handler, of a `ServeHTTP` that stands for the routes, or of a function that
/// is given a router to fill.
pub(in crate::vocabulary) fn dispatch<'w>(
    machine: &mut Machine<'_, 'w>,
    function: Node<'w>,
    arguments: &Arguments<'w>,
) -> Option<Value<'w>> {
    let link = machine.link();
    for (parameter, given) in function.all(Role::Parameter).zip(&arguments.positional) {
        if library_type(link, parameter.child(Role::Type)).is_some_and(|path| router_library(&path).is_some()) {
            add_registrar(machine, function, &prefix_of(given));
        }
    }
    is_handler(link, function).then_some(())?;
    let response = match arguments.positional.as_slice() {
        [context] => hand_context_over(machine, function, context),
        [recorder, request, rest @ ..] => {
            let routed = (function.name() == Some("ServeHTTP")).then(|| send(machine, None, request)).flatten();
            let values = rest.iter().flat_map(|list| contexts::parameters(machine, list)).collect();
            let response = routed.unwrap_or_else(|| hand_over(machine, function, request, values));
            record(machine, recorder, response)
        }
        [] => return None,
    };
    Some(if function.child(Role::Type).is_some() { Value::derived([&response]).as_error() } else { response })
}

/// A method of a router that the test has made.
fn build_router<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let (router, given) = (call.receiver?, call.arguments.positional.as_slice());
    let (method, path) = match (call.name, given) {
        ("Methods", [method, ..]) => {
            router.field("Handler")?;
            machine.set_field(router, "Method", if given.len() == 1 { method.clone() } else { Value::text("") });
            return Some(router.clone());
        }
        ("Mount", [prefix, mounted]) => {
            note_maker(machine, mounted, &(prefix_of(router) + prefix.string()?));
            return None;
        }
        (name, [prefix @ .., fill @ Value { data: Data::Function(closure), .. }])
            if GROUPING.contains(&name) && !is_handler(machine.link(), closure.function) =>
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
    let handler = given.iter().rfind(is_one)?;
    add_own_route(machine, method, &format!("{}/{path}", prefix_of(router)), handler)
}

/// The prefixes of the groups that a router of the test's own lies in.
fn prefix_of(router: &Value<'_>) -> String {
    let steps = router.library().map(|library| library.calls()).unwrap_or_default();
    let groups = steps.iter().filter(|step| GROUPING.contains(&step.name()) || step.name() == "PathPrefix");
    groups.filter_map(|step| Some(format!("/{}", step.argument(0)?.string()?))).collect()
}

fn add_own_route<'w>(
    machine: &mut Machine<'_, 'w>,
    method: &str,
    path: &str,
    handler: &Value<'w>,
) -> Option<Value<'w>> {
    production_function(machine, handler)?;
    let route =
        object(machine, [("Method", Value::text(method)), ("Path", Value::text(path)), ("Handler", handler.clone())]);
    append(machine, OWN_ROUTES, route.clone());
    Some(route)
}

fn production_function<'w>(machine: &Machine<'_, 'w>, value: &Value<'w>) -> Option<Node<'w>> {
    let Data::Function(closure) = &value.data else { return None };
    Some(closure.function).filter(|function| !machine.link().is_test_code(*function))
}

/// A value that production code returned knows the function by its declared type.
fn note_maker<'w>(machine: &mut Machine<'_, 'w>, router: &Value<'w>, prefix: &str) {
    let maker = router.declared.and_then(Node::parent).filter(|it| it.child(Role::Body).is_some());
    maker.filter(|it| !machine.link().is_test_code(*it)).into_iter().for_each(|it| add_registrar(machine, it, prefix));
}

fn add_registrar<'w>(machine: &mut Machine<'_, 'w>, function: Node<'w>, prefix: &str) {
    let function = machine.function_value(function, None);
    append(machine, REGISTRARS, Value::record([("Prefix", Value::text(prefix)), ("Function", function)]));
}

fn append<'w>(machine: &mut Machine<'_, 'w>, key: &'static str, value: Value<'w>) {
    let all = [remembered(machine, key), vec![value]].concat();
    machine.remember(key, Value::list(all));
}

fn remembered<'w>(machine: &mut Machine<'_, 'w>, key: &str) -> Vec<Value<'w>> {
    machine.recall(key).and_then(|list| machine.elements(&list)).unwrap_or_default()
}

/// The routes among the endpoints of the test's project.
fn routes_of(machine: &Machine<'_, '_>) -> Arc<Vec<Route>> {
    let (link, endpoints) = (machine.link(), machine.endpoints());
    let declaration = endpoints.first().and_then(|endpoint| link.node(endpoint.declaration));
    declaration.map(|node| routes::of_project(link, &link.project_of(node.path()))).unwrap_or_default()
}

/// The path in a request's address.
fn path_of(request: &Value<'_>) -> String {
    let url = request.field("RequestURI").unwrap_or_default().sketch();
    let after_host = url.split_once("://").map_or(&*url, |(_, rest)| rest.find('/').map_or("/", |at| &rest[at..]));
    after_host.split(['?', '#']).next().unwrap_or_default().trim_start_matches(HOLE).to_owned()
}

fn takes_method(own: &str, request: &Value<'_>) -> bool {
    own.is_empty() || request.field("Method").is_some_and(|method| method.string() == Some(own))
}

/// Sends a request to a router. There is no response where it can reach no production code.
fn send<'w>(machine: &mut Machine<'_, 'w>, router: Option<&Value<'w>>, request: &Value<'w>) -> Option<Value<'w>> {
    is_request(request).then_some(())?;
    router.into_iter().for_each(|router| note_maker(machine, router, ""));
    let own = own_route(machine, request);
    // A function without a name may be middleware around a real route's handler.
    let routed = match own {
        Some((handler, _)) if handler.name().is_some() => None,
        _ => send_to_routes(machine, router, request),
    };
    routed.or_else(|| own.map(|(handler, values)| hand_over(machine, handler, request, vec![values])))
}

/// The production handler that the test has given the request's path, with the values of that path.
fn own_route<'w>(machine: &mut Machine<'_, 'w>, request: &Value<'w>) -> Option<(Node<'w>, Value<'w>)> {
    let (path, routes) = (path_of(request), remembered(machine, OWN_ROUTES));
    let fitting = routes.iter().rev().filter_map(|route| {
        takes_method(route.field("Method")?.string()?, request).then_some(())?;
        let pattern = route.field("Path")?.sketch();
        let values = machine.path_values(&pattern, &path)?;
        Some(((pattern.contains('*'), values.len()), production_function(machine, &route.field("Handler")?)?, values))
    });
    fitting.min_by_key(|(looseness, ..)| *looseness).map(|(_, handler, values)| (handler, Value::record(values)))
}

fn send_to_routes<'w>(
    machine: &mut Machine<'_, 'w>,
    router: Option<&Value<'w>>,
    request: &Value<'w>,
) -> Option<Value<'w>> {
    let (method, url, path) = (request.field("Method")?, request.field("RequestURI")?, path_of(request));
    let (routes, mut mounted) = (routes_of(machine), mounted_routes(machine));
    let fits = |(position, pattern): (usize, &str)| {
        takes_method(&routes[position].method, request) && machine.path_values(pattern, &path).is_some()
    };
    let mut exact = routes.iter().enumerate().filter(|(_, route)| !route.path.contains('*'));
    let is_placed =
        mounted.iter().any(|(at, pattern)| fits((*at, pattern))) || exact.any(|(at, it)| fits((at, &it.path)));
    if !is_placed && !path.contains(HOLE) && !path.is_empty() && method.string().is_some() {
        // A router of the test's own lacks the route with which the application takes all other paths.
        router.and_then(Value::library).and_then(|own| router_library(&own.path)).is_none().then_some(())?;
        let subtrees = routes.iter().enumerate().filter(|(_, route)| route.is_subtree);
        mounted.extend(subtrees.map(|(position, route)| (position, format!("{}/*", route.path))));
    }
    let has_unknown_path = routes.iter().any(|route| route.path.contains(HOLE));
    let response = machine.request_among(&method, &if has_unknown_path { Value::unknown() } else { url }, &mounted);
    add_values(machine, &response, request);
    Some(response).filter(|response| machine.is_response(response))
}

/// The routes that production functions have put on the test's routers, each with its path there.
fn mounted_routes(machine: &mut Machine<'_, '_>) -> Vec<(usize, String)> {
    let registrars = remembered(machine, REGISTRARS);
    let (link, all, mut mounted) = (machine.link(), routes_of(machine), Vec::new());
    for registrar in registrars {
        let Some(function) = registrar.field("Function").and_then(|it| production_function(machine, &it)) else {
            continue;
        };
        let prefix = registrar.field("Prefix").unwrap_or_default().sketch();
        for own in routes::of_function(link, function).iter() {
            let is_same = |it: &&Route| {
                (it.declaration, &it.method, &it.handlers) == (own.declaration, &own.method, &own.handlers)
            };
            let full = |(_, it): &(usize, &Route)| is_same(it) && it.path.ends_with(own.path.trim_end_matches('/'));
            let position = all.iter().enumerate().find(full).map(|(position, _)| position);
            mounted.extend(position.map(|position| (position, format!("{prefix}{}", own.path))));
        }
    }
    mounted
}

/// `handler(context)`, for gin, echo and fiber. A context that other code made may hold any values.
fn hand_context_over<'w>(machine: &mut Machine<'_, 'w>, handler: Node<'w>, context: &Value<'w>) -> Value<'w> {
    let Some(recorder) = context.field(RECORDER) else {
        return hand_over(machine, handler, &Value::unknown(), Vec::new());
    };
    let none = || Value::record([("RequestURI", Value::text("/"))]);
    let request = context.field("Request").filter(|request| !request.is_null()).unwrap_or_else(none);
    let values = contexts::path_values(machine, context);
    let response = hand_over(machine, handler, &request, values);
    machine.set_field(context, "Writer", response.clone());
    machine.set_field(context, "Errors", Value::derived([&response]).as_error());
    record(machine, &recorder, response)
}

/// Gives a handler a request and the values of its path. The call counts for the handler's route, if it has one.
fn hand_over<'w>(
    machine: &mut Machine<'_, 'w>,
    handler: Node<'w>,
    request: &Value<'w>,
    path_values: Vec<Value<'w>>,
) -> Value<'w> {
    let response = machine.request_handled_by(handler, &request.field("RequestURI").unwrap_or_default());
    add_values(machine, &response, request);
    path_values.iter().for_each(|values| machine.add_to_request(&response, values));
    route_of(machine, handler, request).and_then(|position| machine.count_request_for(position));
    response
}

/// Where one function serves several routes, the request must tell which is meant.
fn route_of<'w>(machine: &Machine<'_, 'w>, handler: Node<'w>, request: &Value<'w>) -> Option<usize> {
    let (routes, path) = (routes_of(machine), path_of(request));
    let served: Vec<_> = (0..routes.len()).filter(|at| routes[*at].handlers.last() == Some(&handler.id())).collect();
    let has_method = |at: &usize| takes_method(&routes[*at].method, request);
    let by_method: Vec<_> = served.iter().copied().filter(has_method).collect();
    let by_path = by_method.iter().copied().find(|at| machine.path_values(&routes[*at].path, &path).is_some());
    let declared_once = |all: &[usize]| {
        all.first().copied().filter(|first| all.iter().all(|at| routes[*at].declaration == routes[*first].declaration))
    };
    by_path.or_else(|| declared_once(&by_method)).or_else(|| declared_once(&served))
}

fn record<'w>(machine: &mut Machine<'_, 'w>, recorder: &Value<'w>, response: Value<'w>) -> Value<'w> {
    machine.set_field(recorder, "Code", Value::derived([&response]).as_status());
    machine.set_field(recorder, "Body", response.clone());
    machine.set_field(recorder, RESPONSE, response.clone());
    response
}
