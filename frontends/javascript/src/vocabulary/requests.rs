//! The requests that tests send: supertest, chai-http, Fastify's `inject`, Hono's `request` and typed client, `fetch`.

use testaudit_analysis::evaluate::{Arguments, Data, HOLE, LibraryCall, Machine, Nature, Value};
use testaudit_ir::{Kind, Node, Role};

use super::{package, routes, web};

const CLIENTS: &[&str] = &["supertest", "supertest-session", "chai", "chai-http"];
const METHODS: &[&str] = &["get", "post", "put", "patch", "delete", "del", "head", "options"];

/// Steps of a request being built that add nothing to its values.
const SETTINGS: &[&str] = &[
    "set",
    "unset",
    "type",
    "accept",
    "auth",
    "timeout",
    "redirects",
    "buffer",
    "parse",
    "responseType",
    "headers",
    "attach",
    "retry",
];

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if METHODS.contains(&call.name) && CLIENTS.contains(&package(call.path)) {
        let method = if call.name == "del" { "delete" } else { call.name };
        let made = call.receiver.and_then(Value::library).map(|client| client.calls()).unwrap_or_default();
        let app = made.last().and_then(|client| client.node.argument(0));
        return Some(routes::send(machine, app, &Value::text(method), call.argument(0)?));
    }
    let injection = call.node.receiver().filter(|maker| maker.name() == Some("inject"));
    if let Some(injection) = injection.filter(|_| METHODS.contains(&call.name)) {
        return Some(routes::send(machine, injection.receiver(), &Value::text(call.name), call.argument(0)?));
    }
    if let Some(method) = call.name.strip_prefix('$').filter(|method| METHODS.contains(method)) {
        let sent = typed_request(machine, call, method).filter(|response| machine.is_response(response));
        return Some(sent.unwrap_or_else(|| machine.request(&Value::unknown(), &Value::unknown())));
    }
    match call.name {
        "inject" | "request" | "fetch" => whole_request(machine, call),
        _ => next_step(machine, call, call.receiver?),
    }
}

/// Hono's typed client spells the path as members: `client.posts[':id'].$get({ param: { id } })`.
fn typed_request<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>, method: &str) -> Option<Value<'w>> {
    let part = |name: &str| call.argument(0)?.field(name);
    let segment = |step: Node<'w>| {
        let name = if step.is(Kind::Index) { step.argument(0)?.string()? } else { step.text() };
        Some(match name.strip_prefix(':') {
            Some(variable) => part("param").and_then(|it| it.field(variable)).unwrap_or_default().sketch(),
            None if name == "index" => String::new(),
            None => name.to_owned(),
        })
    };
    let steps = call.node.receiver()?.objects().take_while(|step| step.child(Role::Object).is_some());
    let mut segments = steps.map(segment).collect::<Option<Vec<_>>>()?;
    segments.reverse();
    let client = crate::nodes::constant(machine.link(), call.node.receiver()?.objects().last()?);
    let url = Value::text(&format!("/{}", segments.join("/")));
    let response = routes::send(machine, client.argument(0), &Value::text(method), &url);
    let unread = call.argument(0).filter(|values| !values.is_known()).cloned();
    for values in ["query", "json", "form"].into_iter().filter_map(part).chain(unread) {
        machine.add_to_request(&response, &values);
    }
    Some(response)
}

/// A request in one call: with a URL and options, with options alone, or with a `Request`.
fn whole_request<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let first = call.argument(0)?;
    let (target, options) = web::parts_of(first).unwrap_or((first, call.argument(1)));
    let (url, options) = match target.field("url").or_else(|| target.field("path")) {
        Some(url) => (url, Some(target)),
        None => (web::url_of(target), options),
    };
    if !matches!(&url.data, Data::Text(text) | Data::Sketch(text) if text.starts_with(['/', HOLE]) || text.starts_with("http"))
    {
        return None;
    }
    let default = if options.is_none_or(Value::is_known) { Value::text("GET") } else { Value::unknown() };
    let method = options.and_then(|options| options.field("method")).unwrap_or(default);
    let response = routes::send(machine, call.node.receiver(), &method, &url);
    for values in ["query", "payload", "body"].iter().filter_map(|part| options?.field(part)) {
        machine.add_to_request(&response, &values);
    }
    Some(response)
}

fn next_step<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>, request: &Value<'w>) -> Option<Value<'w>> {
    if !matches!(&request.data, Data::Object(object) if object.nature == Nature::Result)
        || !machine.is_response(request)
    {
        return None;
    }
    match call.name {
        "send" | "query" | "payload" | "body" => {
            call.argument(0).into_iter().for_each(|values| machine.add_to_request(request, values))
        }
        "field" => {
            let field = call.argument(0)?.string().zip(call.argument(1).cloned());
            machine.add_to_request(request, &field.map_or_else(Value::unknown, |field| Value::record([field])));
        }
        // The error that `end` hands over is a failed expectation, not the route's.
        "end" => drop(machine.call(call.argument(0)?, Arguments::of([Data::Null.into(), request.clone()]), call.node)),
        name if SETTINGS.contains(&name) => {}
        _ => return None,
    }
    Some(request.clone())
}
