//! Inside a test: which route or handler gets a request.

use std::sync::Arc;

use testaudit_analysis::evaluate::{Arguments, Data, HOLE, LibraryCall, Machine, Value};
use testaudit_ir::{Node, Role};
use testaudit_syntax::routes::send_among;

use super::contexts::{self, RECORDER};
use super::requests::{self, add_values, is_request, path_of, takes_method, without_error, without_host};
use super::routes::{self, Route};
use super::{is_handler, router_library, wiring};

/// The field under which a recorder keeps its response. No Go field can be spelt so.
const RESPONSE: &str = "the response";

pub(in crate::vocabulary) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let is_client = || {
        call.path.starts_with("net/http.") || call.receiver.is_some_and(|client| client.field("Transport").is_some())
    };
    Some(match (call.name, call.arguments.positional.as_slice()) {
        ("ServeHTTP", [recorder, request]) => serve(machine, call.receiver?, recorder, request, call.node)?,
        ("Result", []) => call.receiver?.field(RESPONSE)?,
        ("Do", [request]) => without_error(fetch(machine, request, call.node)?),
        ("Test", [request, ..]) => without_error(send(machine, call.receiver, request)?),
        ("Get" | "Head" | "Post" | "PostForm", [url, rest @ ..]) if is_client() && url.sketch().contains('/') => {
            let method = Value::text(&call.name.trim_end_matches("Form").to_uppercase());
            let body = rest.last().cloned().unwrap_or(Data::Null.into());
            let request = requests::request(machine, None, &method, url, &body);
            without_error(fetch(machine, &request, call.node)?)
        }
        _ => return None,
    })
}

/// A test's call of production code, which may be a handler.
pub(in crate::vocabulary) fn dispatch<'w>(
    machine: &mut Machine<'_, 'w>,
    function: Node<'w>,
    arguments: &Arguments<'w>,
) -> Option<Value<'w>> {
    wiring::note_arguments(machine, function, arguments);
    is_handler(machine.link(), function).then_some(())?;
    let response = match arguments.positional.as_slice() {
        [context] => hand_context_over(machine, function, context),
        [recorder, request, rest @ ..] => {
            let values = rest.iter().flat_map(|list| contexts::parameters(machine, list)).collect();
            let forwarded = wiring::forwards(function).then(|| forward(machine, function, request)).flatten();
            let response = forwarded.unwrap_or_else(|| hand_over(machine, function, request, values));
            record(machine, recorder, response)
        }
        [] => return None,
    };
    Some(if function.child(Role::Type).is_some() { Value::derived([&response]).as_error() } else { response })
}

/// A request to middleware, or to a `ServeHTTP` that stands for a router. Where the test has wrapped a handler itself,
/// both are under test.
fn forward<'w>(machine: &mut Machine<'_, 'w>, outer: Node<'w>, request: &Value<'w>) -> Option<Value<'w>> {
    let Some(inner) = wiring::wrapped(machine) else {
        let is_a_route =
            route_of(machine, outer, request).is_some() || outer.name().is_some_and(|it| it != "ServeHTTP");
        return if is_a_route { None } else { send(machine, None, request) };
    };
    let own = hand_over(machine, outer, request, Vec::new());
    let is_the_tests = matches!(inner.data, Data::Function(_))
        || machine.class_of(&inner).is_some_and(|class| machine.link().is_test_code(class));
    let passed_on = match wiring::production_function(machine, &inner) {
        Some(handler) => Some(hand_over(machine, handler, request, Vec::new())),
        None if is_the_tests => None,
        None => send(machine, Some(&inner), request),
    };
    Some(passed_on.map_or(own.clone(), |response| response.traced_to(&own)))
}

/// `handler.ServeHTTP(recorder, request)`, where the handler is a function or a library's router.
fn serve<'w>(
    machine: &mut Machine<'_, 'w>,
    handler: &Value<'w>,
    recorder: &Value<'w>,
    request: &Value<'w>,
    node: Node<'w>,
) -> Option<Value<'w>> {
    if matches!(handler.data, Data::Function(_)) {
        wiring::note_maker(machine, handler, "");
        return Some(machine.call(handler, Arguments::of([recorder.clone(), request.clone()]), node));
    }
    let response = send(machine, Some(handler), request)?;
    Some(record(machine, recorder, response))
}

/// Sends a request with a client. One to a server of the test's own does not leave the process.
fn fetch<'w>(machine: &mut Machine<'_, 'w>, request: &Value<'w>, node: Node<'w>) -> Option<Value<'w>> {
    let url = request.field("RequestURI")?;
    let Some(handler) = wiring::server_at(machine, &url) else { return send_to_routes(machine, request, &url, false) };
    let recorder = Value::opaque();
    if machine.class_of(&handler).is_some_and(|class| class.tag() != "interface") {
        machine.call_method(&handler, "ServeHTTP", Arguments::of([recorder.clone(), request.clone()]), node);
    } else {
        serve(machine, &handler, &recorder, request, node);
    }
    recorder.field(RESPONSE)
}

/// The routes among the endpoints of the test's project.
fn routes_of(machine: &Machine<'_, '_>) -> Arc<Vec<Route>> {
    let (link, endpoints) = (machine.link(), machine.endpoints());
    let declaration = endpoints.first().and_then(|endpoint| link.node(endpoint.declaration));
    declaration.map(|node| routes::of_project(link, &link.project_of(node.path()))).unwrap_or_default()
}

/// Gives a request to a router. There is no response where it can reach no production code.
fn send<'w>(machine: &mut Machine<'_, 'w>, router: Option<&Value<'w>>, request: &Value<'w>) -> Option<Value<'w>> {
    is_request(request).then_some(())?;
    router.into_iter().for_each(|router| wiring::note_maker(machine, router, ""));
    let own = wiring::own_route(machine, request);
    // A router of the test's own lacks the route with which the application takes all other paths.
    let has_catch_all = router.and_then(Value::library).and_then(|own| router_library(&own.path)).is_none();
    let routed = match own {
        // Middleware stands for the real route's handler, which it may wrap.
        Some((handler, _)) if handler.name().is_some() || !wiring::forwards(handler) => None,
        _ => send_to_routes(machine, request, &without_host(request), has_catch_all),
    };
    routed.or_else(|| own.map(|(handler, values)| hand_over(machine, handler, request, vec![values])))
}

fn send_to_routes<'w>(
    machine: &mut Machine<'_, 'w>,
    request: &Value<'w>,
    url: &Value<'w>,
    has_catch_all: bool,
) -> Option<Value<'w>> {
    let (method, path, routes) = (request.field("Method")?, path_of(request), routes_of(machine));
    let mut mounted = wiring::mounted_routes(machine, &routes);
    let exact = routes.iter().enumerate().filter(|(_, route)| !route.path.contains('*'));
    let mut paths = mounted.iter().map(|(at, path)| (*at, path)).chain(exact.map(|(at, route)| (at, &route.path)));
    let fitting = paths.find(|(at, pattern)| {
        takes_method(&routes[*at].method, request) && machine.path_values(pattern, &path).is_some()
    });
    match fitting {
        Some((position, _)) if wiring::is_stubbed(machine, &routes[position]) => return None,
        None if !path.contains(HOLE) && !path.is_empty() && method.string().is_some() => {
            has_catch_all.then_some(())?;
            let open = routes.iter().enumerate().filter(|(_, route)| route.is_subtree || route.path.contains('*'));
            mounted.extend(open.map(|(at, route)| (at, route.path.clone() + if route.is_subtree { "/*" } else { "" })));
        }
        _ => {}
    }
    let response = send_among(machine, &method, url, &mounted);
    add_values(machine, &response, request);
    Some(response).filter(|response| machine.is_response(response))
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
    let response = machine.request_handled_by(handler, &without_host(request));
    add_values(machine, &response, request);
    path_values.iter().for_each(|values| machine.add_to_request(&response, values));
    route_of(machine, handler, request).and_then(|position| machine.count_request_for(position));
    response
}

/// Of the routes that a handler serves, the one that the request names, or else the first.
fn route_of<'w>(machine: &Machine<'_, 'w>, handler: Node<'w>, request: &Value<'w>) -> Option<usize> {
    let (routes, path) = (routes_of(machine), path_of(request));
    let served = || routes.iter().enumerate().filter(|(_, route)| route.handlers.last() == Some(&handler.id()));
    let by_method = || served().filter(|(_, route)| takes_method(&route.method, request));
    let by_path = by_method().find(|(_, route)| machine.path_values(&route.path, &path).is_some());
    // A factory may make a function that does something else for each route.
    let is_one_handler = |(_, first): &(usize, &Route)| {
        handler.name().is_some() || served().all(|(_, route)| route.declaration == first.declaration)
    };
    by_path.or_else(|| by_method().chain(served()).next().filter(is_one_handler)).map(|(position, _)| position)
}

fn record<'w>(machine: &mut Machine<'_, 'w>, recorder: &Value<'w>, response: Value<'w>) -> Value<'w> {
    machine.set_field(recorder, "Code", Value::derived([&response]).as_status());
    machine.set_field(recorder, "Body", response.clone());
    machine.set_field(recorder, RESPONSE, response.clone());
    response
}
