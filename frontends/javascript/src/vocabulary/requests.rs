//! The requests that tests send: supertest, chai-http, Fastify's `inject`, Hono's `request`, `fetch`.

use testaudit_analysis::evaluate::{Arguments, Data, HOLE, LibraryCall, Machine, Nature, Value};
use testaudit_syntax::routes;

use super::package;

const CLIENTS: &[&str] = &["supertest", "chai", "chai-http"];
const METHODS: &[&str] = &["get", "post", "put", "patch", "delete", "del", "head", "options"];

/// Steps of a request being built that add nothing to its values.
const SETTINGS: &[&str] =
    &["set", "type", "accept", "auth", "timeout", "redirects", "buffer", "headers", "attach", "retry"];

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if METHODS.contains(&call.name) && CLIENTS.contains(&package(call.path)) {
        let method = if call.name == "del" { "delete" } else { call.name };
        return Some(routes::send(machine, &Value::text(method), call.argument(0)?));
    }
    let is_built_in_steps = call.node.receiver().is_some_and(|maker| maker.name() == Some("inject"));
    if METHODS.contains(&call.name) && is_built_in_steps {
        return Some(routes::send(machine, &Value::text(call.name), call.argument(0)?));
    }
    // Hono's typed client spells the path as members, which are not followed.
    if call.name.strip_prefix('$').is_some_and(|method| METHODS.contains(&method)) {
        return Some(machine.request(&Value::unknown(), &Value::unknown()));
    }
    match call.name {
        "inject" | "request" | "fetch" => whole_request(machine, call),
        _ => next_step(machine, call, call.receiver?),
    }
}

/// A request in one call: with a URL and options, with options alone, or with a `Request`.
fn whole_request<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let first = call.argument(0)?;
    let (target, options) = match first.library().filter(|request| request.name() == "Request") {
        Some(request) => (request.argument(0)?, request.argument(1)),
        None => (first, call.argument(1)),
    };
    let (url, options) = match target.field("url").or_else(|| target.field("path")) {
        Some(url) => (url, Some(target)),
        None => (target.clone(), options),
    };
    if !matches!(&url.data, Data::Text(text) | Data::Sketch(text) if text.starts_with(['/', HOLE]) || text.starts_with("http"))
    {
        return None;
    }
    let default = if options.is_none_or(Value::is_known) { Value::text("GET") } else { Value::unknown() };
    let response = routes::send(machine, &options.and_then(|options| options.field("method")).unwrap_or(default), &url);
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
