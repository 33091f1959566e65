//! HTTP from both sides: the requests that rack-test and Rails send, and the handlers that answer.

use testaudit_analysis::evaluate::{Arguments, Data, Endpoint, EndpointKind, LibraryCall, Machine, Value};
use testaudit_ir::{Kind, Node, Role};

use super::{controllers, is_bare, parameters, rails, rswag};
use crate::http::{VERBS, status_code};

/// What a test can read of the last request's outcome.
const OUTCOMES: &[&str] = &["flash", "session", "cookies", "assigns", "json", "json_response"];

/// The objects that send requests beside the test itself.
const SESSIONS: &[&str] =
    &["ActionDispatch.Integration.Session()", "Rack.MockRequest()", "Rack.Test.Session()", "open_session()"];

/// The keywords of a request in Rails that are no parameters.
const REQUEST_OPTIONS: &[&str] = &["params", "headers", "env", "xhr", "as", "session", "format", "flash", "body"];

/// The ways in which a handler gets the values of its request.
const REQUEST_VALUES: &[&str] = &[
    "params",
    "request().body().read",
    "request().parameters",
    "request().params",
    "request().query_parameters",
    "request().raw_post",
    "request().request_parameters",
];

/// Set while a route's handler is read.
const HANDLING: &str = "handling a request";

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if machine.is_running_test() {
        in_test(machine, call)
    } else {
        machine.recall(HANDLING).and_then(|_| in_handler(machine, call))
    }
}

fn in_test<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if let Some(response) =
        call.receiver.filter(|receiver| matches!(receiver.data, Data::Object(_)) && machine.is_response(receiver))
    {
        let part = Value::derived([response]);
        return Some(match (call.name, call.name.strip_suffix('?')) {
            ("status" | "code" | "response_code", _) => part.as_status(),
            (_, Some("ok" | "successful")) => part.as_failure(false),
            (_, Some(status)) if status_code(status).is_some() => part.as_failure(true),
            _ => part,
        });
    }
    let is_of_a_session = SESSIONS.iter().any(|session| call.path.starts_with(session));
    match call.name {
        verb if VERBS.contains(&verb) && (is_bare(call) || is_of_a_session) => send(machine, call),
        "process" | "send" | "public_send" if is_bare(call) || is_of_a_session => process(machine, call),
        "response" if is_of_a_session => Some(machine.last_response()),
        _ if call.path.contains(".url_helpers()") => rails::path_helper(machine, call),
        _ if !is_bare(call) => None,
        "submit_request" => Some(rswag::submit(machine, call.node)),
        "open_session" => {
            let session = machine.library("open_session()", call.node);
            call.arguments
                .block
                .iter()
                .for_each(|block| drop(machine.call(block, Arguments::of([session.clone()]), call.node)));
            Some(session)
        }
        "status" if machine.is_response(&machine.last_response()) => {
            Some(Value::derived([&machine.last_response()]).as_status())
        }
        "last_response" | "response" => Some(machine.last_response()),
        name if OUTCOMES.contains(&name) => Some(Value::derived([&machine.last_response()])),
        _ => rails::path_helper(machine, call),
    }
}

/// `send :post, path`, an integration test's `process :post, path`, or a controller test's `process :action, method: :post`.
fn process<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let mut arguments = call.arguments.clone();
    let verb = match arguments.positional[..] {
        [_, _] => arguments.positional.remove(0),
        [Value { data: Data::Symbol(_), .. }] if call.name == "process" => {
            arguments.keyword("method").cloned().unwrap_or(Value::text("get"))
        }
        _ => return None,
    };
    arguments.keywords.retain(|(keyword, _)| **keyword != *"method");
    match verb.string().map(str::to_lowercase) {
        Some(verb) if VERBS.contains(&&*verb) => {
            send(machine, &LibraryCall { name: &verb, arguments: &arguments, ..*call })
        }
        None if call.name == "process" => Some(machine.request(&verb, arguments.positional.first()?)),
        _ => None,
    }
}

fn send<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let (target, arguments) = (call.argument(0)?, call.arguments);
    let request = rails::request(machine, call.name, target, call.node);
    let response = match &request {
        Some(request) => request.response.clone(),
        None => machine.request(&Value::text(call.name), target),
    };
    let is_rails = arguments.keywords.iter().all(|(keyword, _)| REQUEST_OPTIONS.contains(&&**keyword));
    let named = ["params", "body", "input"].into_iter().find_map(|keyword| arguments.keyword(keyword)).cloned();
    let values = call
        .argument(1)
        .cloned()
        .or(named)
        .or_else(|| (!is_rails || arguments.open).then(|| arguments.keyword_record()));
    match (values, request.filter(|_| sends_json(call))) {
        (Some(body), Some(request)) => request.add_json(machine, &body),
        (Some(values), None) => machine.add_to_request(&response, &values),
        (None, _) => {}
    }
    machine.set_field(&machine.this(), "@response", response.clone());
    Some(response)
}

fn sends_json(call: &LibraryCall<'_, '_>) -> bool {
    let headers = call.arguments.keyword("headers").map(Value::fields).unwrap_or_default();
    let mut formats = headers.iter().map(|(_, value)| value).chain(call.arguments.keyword("as"));
    formats.any(|format| format.string().is_some_and(|format| format.ends_with("json")))
        || call.node.keyword("params").is_some_and(|body| body.name() == Some("to_json"))
}

pub(super) fn enter(machine: &mut Machine<'_, '_>, endpoint: &Endpoint) {
    let EndpointKind::Route { path, .. } = &endpoint.kind else { return };
    let nodes: Vec<_> = endpoint.nodes.iter().filter_map(|&id| machine.link().node(id)).collect();
    machine.remember(HANDLING, Value::unknown());
    if let Some((route, action)) =
        machine.link().node(endpoint.declaration).zip(rails::action_of(machine.link(), endpoint))
    {
        return controllers::run_action(machine, route, nodes.into_iter().find(|node| node.is(Kind::Class)), &action);
    }
    let Some(&handler) = nodes.first() else { return };
    let names =
        path.split('/').filter_map(|segment| segment.strip_prefix(':')).take(handler.all(Role::Parameter).count());
    let arguments = names.map(|name| machine.input(name.trim_end_matches('?'))).collect();
    let handler = machine.function_value(handler, handler.enclosing(Kind::Class).map(Value::instance));
    machine.run_handler(&handler, arguments);
}

fn in_handler<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if let Some(given) = call.receiver.filter(|receiver| matches!(receiver.data, Data::Input(_))) {
        return parameters::call(machine, given, call);
    }
    let status = call.argument(0);
    match call.path {
        path if REQUEST_VALUES.contains(&path) => return Some(parameters::all(machine, call.node)),
        "halt" | "error" if is_failure(status) => machine.reject_and_stop(call.node),
        "not_found" => machine.reject_and_stop(call.node),
        "status" | "head" if is_failure(status) => machine.reject(call.node),
        "render" if is_failure(call.arguments.keyword("status")) => machine.reject(call.node),
        _ if is_bare(call) => return super::sinatra::call_helper(machine, call),
        _ => return None,
    }
    Some(Value::unknown())
}

/// A Sinatra handler may return its status, alone or first in a list.
pub(super) fn returned<'w>(machine: &mut Machine<'_, 'w>, value: &Value<'w>, node: Node<'w>) {
    let is_block = node.enclosing(Kind::Function).is_some_and(|handler| handler.name().is_none());
    if is_block && machine.recall(HANDLING).is_some() && first(value).integer().is_some() && is_failure(Some(value)) {
        machine.reject(node);
    }
}

pub(super) fn is_failure(status: Option<&Value<'_>>) -> bool {
    status.map(first).is_some_and(|status| match &status.data {
        Data::Symbol(name) => status_code(name).is_some(),
        _ => status.integer().is_some_and(|code| (400..600).contains(&code)),
    })
}

fn first<'w>(value: &Value<'w>) -> Value<'w> {
    if let Data::List(list) = &value.data {
        list.items.borrow().first().cloned().unwrap_or_default()
    } else {
        value.clone()
    }
}
