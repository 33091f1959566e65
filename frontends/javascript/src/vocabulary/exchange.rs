//! The stand-ins for a request and its response, on which a handler runs while its contract is read.
//!
//! One set serves all frameworks, because they give different names to the same things.

use testaudit_analysis::evaluate::{Arguments, Builtin, Data, LibraryCall, Machine, Value};
use testaudit_ir::{Kind, Node};
use testaudit_syntax::http::{self, FIRST_ERROR};

/// A handler's first parameter: a request, or the context or event that holds one.
pub(super) const REQUEST: &str = "handler.request";
/// Its second: a response, or the context of Next.js.
pub(super) const RESPONSE: &str = "handler.response";
pub(super) const NEXT: &str = "handler.next";
/// Hono's `c.req`.
const HONO_REQUEST: &str = "handler.req";
const URL: &str = "handler.url";
/// The `URLSearchParams` or `FormData` of a request.
const PAIRS: &str = "handler.pairs";

/// The parts of a request that hold its values.
pub(super) const PARTS: &[&str] = &["body", "query", "params", "querystring", "payload"];
const HONO_READERS: &[&str] = &["json", "query", "param", "valid", "parseBody"];

const SETS_STATUS: &[&str] = &["status", "sendStatus", "writeHead", "code", "throw"];
const REJECTS: &[&str] = &[
    "notFound",
    "callNotFound",
    "badRequest",
    "unauthorized",
    "forbidden",
    "conflict",
    "unprocessableEntity",
    "internalServerError",
];

/// Functions that make a response from a body and options.
const RESPONSES: &[&str] = &[
    "Response",
    "Response.json",
    "next/server.NextResponse",
    "next/server.NextResponse.json",
    "@sveltejs/kit.json",
    "@remix-run/node.json",
    "react-router.data",
];

/// Functions that throw an error which the framework answers with.
const ABORTS: &[&str] = &["@sveltejs/kit.error", "next/navigation.notFound"];

fn stand_in<'v>(value: Option<&'v Value<'_>>) -> &'v str {
    value.and_then(Value::library).map_or("", |library| &library.path)
}

pub(super) fn member<'w>(
    machine: &mut Machine<'_, 'w>,
    object: &Value<'w>,
    name: &str,
    node: Node<'w>,
) -> Option<Value<'w>> {
    // A helper is followed if it is given a stand-in that a parameter made.
    let made_at = object.library().map_or(node, |library| library.node);
    Some(match (stand_in(Some(object)), name) {
        (REQUEST, "req") => machine.library(HONO_REQUEST, made_at),
        (REQUEST, "request") | (HONO_REQUEST, "raw") => machine.library(REQUEST, made_at),
        (REQUEST | HONO_REQUEST, "url" | "nextUrl") => machine.library(URL, made_at),
        (URL, "searchParams") => machine.library(PAIRS, made_at),
        (REQUEST, _) if PARTS.contains(&name) => machine.inputs(),
        (RESPONSE, "params") => machine.inputs(),
        (REQUEST | URL, _) => Value::unknown(),
        _ => return None,
    })
}

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if ABORTS.contains(&call.path) && machine.is_reading_contract() {
        machine.reject_and_stop(call.node);
        return Some(Value::unknown());
    }
    // Koa's `ctx.assert(condition, status)`.
    if let Some(condition) = call.argument(0).filter(|_| stand_in(call.receiver) == REQUEST && call.name == "assert") {
        return Some(machine.builtin(Builtin::Require, Some(condition), &Arguments::default(), call.node));
    }
    read(machine, call).or_else(|| answer(machine, call))
}

/// A call that gives values of the request.
fn read<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let (first, receiver) = (call.argument(0), stand_in(call.receiver));
    Some(match (receiver, call.name) {
        (HONO_REQUEST, "query" | "param") | (PAIRS, "get") if let Some(name) = first.and_then(Value::string) => {
            machine.input(name)
        }
        (HONO_REQUEST, name) if HONO_READERS.contains(&name) => machine.inputs(),
        (REQUEST, "json") if first.is_none() => machine.inputs(),
        (REQUEST | HONO_REQUEST, "formData") => machine.library(PAIRS, call.receiver?.library()?.node),
        (REQUEST | HONO_REQUEST, "text") if first.is_none() && is_parsed_at_once(call.node) => machine.inputs(),
        (REQUEST | HONO_REQUEST, "text" | "arrayBuffer" | "blob") if first.is_none() => {
            // What it asks of a raw body is not known.
            machine.note_unread(call.node);
            Value::unknown()
        }
        (PAIRS, "has") if let Some(name) = first.and_then(Value::string) => {
            let input = machine.input(name);
            machine.builtin(Builtin::IsNotNull, Some(&input), &Arguments::default(), call.node)
        }
        // These give several values for one name, or for names that the handler does not spell.
        (PAIRS, "get" | "getAll" | "forEach" | "keys" | "values") | (HONO_REQUEST, "queries") => {
            machine.note_unread(call.node);
            Value::unknown()
        }
        (_, "catch") if is_a_parsed_body(call) => call.receiver?.clone(),
        (REQUEST, "clone") | (PAIRS, "entries") => call.receiver?.clone(),
        (_, "URL") if stand_in(first) == URL => first?.clone(),
        (_, "fromEntries") if stand_in(first) == PAIRS => machine.inputs(),
        _ => return None,
    })
}

/// `request.json().catch(…)` gives the body wherever that can be parsed.
fn is_a_parsed_body(call: &LibraryCall<'_, '_>) -> bool {
    call.receiver.is_some_and(|body| matches!(body.data, Data::Input(_)))
        && call.node.receiver().is_some_and(|reader| reader.is(Kind::Call) && reader.name() == Some("json"))
}

fn is_parsed_at_once(body: Node<'_>) -> bool {
    let user = body.ancestors().find(|outer| outer.text() != "await");
    user.is_some_and(|call| call.name() == Some("parse") && call.receiver().is_some_and(|it| it.text() == "JSON"))
}

/// A call that makes or changes the response.
fn answer<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let receiver = stand_in(call.receiver);
    let in_options = |options: &Value<'w>| options.field("status").unwrap_or_else(|| options.clone());
    // A test that calls a handler itself passes the response, which is then an input.
    let is_passed = call.receiver.is_some_and(|it| matches!(it.data, Data::Input(_)));
    let rejects = match (receiver, call.path) {
        (REQUEST | RESPONSE, _) if SETS_STATUS.contains(&call.name) => call.argument(0).is_some_and(is_error_status),
        (REQUEST | RESPONSE, _) if REJECTS.contains(&call.name) => true,
        _ if receiver == REQUEST || RESPONSES.contains(&call.path) => {
            call.argument(1).map(in_options).as_ref().is_some_and(is_error_status)
        }
        (RESPONSE, _) => false,
        (_, NEXT) => call.argument(0).is_some_and(|error| !error.is_null() && error.string().is_none()),
        (_, path) if path.starts_with("@hapi/boom.") && call.name != "isBoom" => true,
        _ if is_passed && SETS_STATUS.contains(&call.name) && call.argument(0).is_some_and(is_error_status) => true,
        _ => return None,
    };
    if rejects {
        machine.reject(call.node);
    }
    Some(call.receiver.filter(|_| receiver == RESPONSE).cloned().unwrap_or_default())
}

fn is_error_status(status: &Value<'_>) -> bool {
    // `StatusCodes` and `HttpStatus` spell their names in capitals, and those that are not standard are errors.
    let is_named_error =
        |name: &str| !name.contains(char::is_lowercase) && http::status(name).is_none_or(|code| code >= FIRST_ERROR);
    status.integer().is_some_and(|status| status >= FIRST_ERROR.into())
        || status.library().is_some_and(|named| is_named_error(named.name()))
}
