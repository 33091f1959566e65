//! Inside a test: which route or handler gets a request.

use std::sync::Arc;

use testaudit_analysis::evaluate::{Arguments, Data, HOLE, LibraryCall, Machine, Value};
use testaudit_ir::{Node, Role};
use testaudit_syntax::http;
use testaudit_syntax::routes::send_among;

use super::contexts::{self, RECORDER};
use super::requests::{self, add_values, is_request, path_of, takes_method, without_error, without_host};
use super::routes::{self, Route};
use super::{clients, is_handler, router_library, wiring};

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
        _ => {
            clients::note_library(machine, call);
            return None;
        }
    })
}

/// A test's call of production code, which may be a handler.
pub(in crate::vocabulary) fn dispatch<'w>(
    machine: &mut Machine<'_, 'w>,
    function: Node<'w>,
    arguments: &Arguments<'w>,
) -> Option<Value<'w>> {
    wiring::note_arguments(machine, function, arguments);
    clients::note_production_call(machine, arguments);
    is_handler(machine.link(), function).then_some(())?;
    let (recorder, response) = match arguments.positional.as_slice() {
        [context] => (context.field(RECORDER), hand_context_over(machine, function, context)),
        [recorder, request, rest @ ..] => {
            let values = rest.iter().flat_map(|list| contexts::parameters(machine, list)).collect();
            let routed =
                stands_for_a_router(machine, function, request).then(|| send(machine, None, request)).flatten();
            (Some(recorder.clone()), routed.unwrap_or_else(|| hand_over(machine, function, request, values)))
        }
        [] => return None,
    };
    // Where the test has wrapped a handler itself, both are under test.
    let passed_on = wiring::forwards(function).then(|| pass_on(machine, arguments, recorder.as_ref())).flatten();
    let response = passed_on.map_or(response.clone(), |inner| inner.traced_to(&response));
    recorder.into_iter().for_each(|recorder| drop(record(machine, &recorder, response.clone())));
    Some(if function.child(Role::Type).is_some() { Value::derived([&response]).as_error() } else { response })
}

/// Whether a handler is the `ServeHTTP` of a server, or the middleware that the application has put around its router.
fn stands_for_a_router<'w>(machine: &Machine<'_, 'w>, handler: Node<'w>, request: &Value<'w>) -> bool {
    handler.name().is_none_or(|name| name == "ServeHTTP")
        && wiring::forwards(handler)
        && wiring::wrapped(machine).is_none()
        && route_of(machine, handler, request).is_none()
}

/// Gives what middleware got to the handler or router that the test has wrapped in it.
fn pass_on<'w>(
    machine: &mut Machine<'_, 'w>,
    arguments: &Arguments<'w>,
    recorder: Option<&Value<'w>>,
) -> Option<Value<'w>> {
    let inner = wiring::wrapped(machine)?;
    let Data::Function(closure) = &inner.data else {
        let is_a_stand_in = machine.class_of(&inner).is_some_and(|class| machine.link().is_test_code(class));
        return if is_a_stand_in { None } else { send(machine, Some(&inner), arguments.positional.get(1)?) };
    };
    recorder.into_iter().for_each(|recorder| machine.set_field(recorder, RESPONSE, Data::Null.into()));
    // The middleware decides whether it runs.
    wiring::unwrapped(machine, |machine| {
        machine.maybe(&Value::unknown(), closure.function, |machine| {
            machine.call(&inner, arguments.clone(), closure.function)
        })
    });
    recorder?.field(RESPONSE).filter(|response| !response.is_null())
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
    // What middleware gives may not have been evaluated. It is still no router, but stands for what it wraps.
    let is_middleware = handler.declared.and_then(Node::parent).is_some_and(|it| wiring::wraps(machine.link(), it));
    let response = match wiring::wrapped(machine).filter(|_| is_middleware) {
        Some(_) => pass_on(machine, &Arguments::of([recorder.clone(), request.clone()]), Some(recorder))?,
        None => send(machine, Some(handler), request)?,
    };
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
    let Some((handler, values)) = own else {
        return send_to_routes(machine, request, &without_host(request), has_catch_all);
    };
    let wrapped = wiring::wrapped(machine).filter(|_| wiring::forwards(handler));
    let inner = wrapped.and_then(|inner| wiring::production_function(machine, &inner));
    let outer = hand_over(machine, handler, request, vec![values.clone()]);
    Some(inner.map_or(outer.clone(), |inner| hand_over(machine, inner, request, vec![values]).traced_to(&outer)))
}

fn send_to_routes<'w>(
    machine: &mut Machine<'_, 'w>,
    request: &Value<'w>,
    url: &Value<'w>,
    has_catch_all: bool,
) -> Option<Value<'w>> {
    let (method, path, routes) = (request.field("Method")?, path_of(request), routes_of(machine));
    let candidates = candidates(machine, &routes, request, has_catch_all);
    let is_sure = !path.contains(HOLE) && !path.is_empty() && method.string().is_some();
    let has_unknown_path = routes.iter().any(|route| route.path.contains(HOLE));
    if candidates.iter().any(|(position, _)| wiring::is_stubbed(machine, &routes[*position]))
        || candidates.is_empty() && is_sure && !has_unknown_path
    {
        return None;
    }
    let response = send_among(machine, &method, url, &candidates);
    add_values(machine, &response, request);
    Some(response).filter(|response| machine.is_response(response))
}

/// The likeliest routes that fit a request, each with its pattern. A project may have several routers, so those that the
/// test has mounted come first, then those of the packages that it has used, and a catch-all comes last.
fn candidates<'w>(
    machine: &Machine<'_, 'w>,
    routes: &[Route],
    request: &Value<'w>,
    has_catch_all: bool,
) -> Vec<(usize, String)> {
    let (path, mounted) = (path_of(request), wiring::mounted_routes(machine, routes));
    let is_near = wiring::in_used_packages(machine, routes);
    let is_any_near = is_near.contains(&true);
    let rank = |(position, pattern): &(usize, String), is_mounted: bool| {
        let route = &routes[*position];
        takes_method(&route.method, request).then_some(())?;
        let below =
            || route.is_subtree.then(|| format!("{pattern}/*")).filter(|it| machine.path_values(it, &path).is_some());
        let pattern = machine.path_values(pattern, &path).map(|_| pattern.clone()).or_else(below)?;
        let (is_open, is_far) = (pattern.contains('*'), !is_mounted && !is_near[*position]);
        // A pattern with no fixed part fits the requests to any other router too.
        let is_vague = pattern.split('/').all(|part| part.is_empty() || http::path_variable(part).is_some());
        let is_possible =
            (is_mounted || has_catch_all || !is_open && !is_vague) && !(is_far && is_any_near && is_vague);
        (is_possible && !(is_open && path.contains(HOLE) && is_vague))
            .then_some(((is_open, !is_mounted, is_far), (*position, pattern)))
    };
    let own = routes.iter().enumerate().filter_map(|(position, route)| rank(&(position, route.path.clone()), false));
    let ranked: Vec<_> = mounted.iter().filter_map(|route| rank(route, true)).chain(own).collect();
    let best = ranked.iter().map(|(rank, _)| *rank).min();
    ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, route)| route).collect()
}

/// `handler(context)`, for gin, echo and fiber. A context that other code made may hold any values.
fn hand_context_over<'w>(machine: &mut Machine<'_, 'w>, handler: Node<'w>, context: &Value<'w>) -> Value<'w> {
    if context.field(RECORDER).is_none() {
        return hand_over(machine, handler, &Value::unknown(), Vec::new());
    }
    let none = || Value::record([("RequestURI", Value::text("/"))]);
    let request = context.field("Request").filter(|request| !request.is_null()).unwrap_or_else(none);
    let values = contexts::path_values(machine, context);
    let response = hand_over(machine, handler, &request, values);
    machine.set_field(context, "Writer", response.clone());
    machine.set_field(context, "Errors", Value::derived([&response]).as_error());
    response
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
