//! Runs a route's handlers on stand-ins for the request and the response, to read its contract.

use testaudit_analysis::evaluate::{
    Arguments, Constraint, Data, Endpoint, Library, LibraryCall, Machine, Strength, Value,
};
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::http::{self, FIRST_ERROR};

use super::{package, schemas};
use crate::nodes::constant;

/// A handler's first parameter: the request of Express and Fastify, or the context of Hono and Koa.
pub(super) const REQUEST: &str = "handler.request";
pub(super) const RESPONSE: &str = "handler.response";
pub(super) const NEXT: &str = "handler.next";
/// Hono's `c.req`.
const HONO_REQUEST: &str = "handler.req";

/// The parts of a request that hold its values.
pub(super) const PARTS: &[&str] = &["body", "query", "params", "querystring"];
const HONO_READERS: &[&str] = &["json", "query", "param", "valid", "parseBody"];

const SETS_STATUS: &[&str] = &["status", "sendStatus", "code", "writeHead", "throw"];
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

pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, handlers: &[Node<'w>]) {
    for (&handler, position) in handlers.iter().zip(1..) {
        run(machine, handler, position == handlers.len(), 0);
    }
}

/// The handler of a route, with a request that holds these values, where nothing stands before it that may change them.
pub(super) fn serve<'w>(
    machine: &mut Machine<'_, 'w>,
    route: &Endpoint,
    values: &Value<'w>,
) -> Option<(Value<'w>, Arguments<'w>)> {
    let [handler] = route.nodes[..] else { return None };
    let handler = machine.link().node(handler)?;
    let request = Value::opaque();
    PARTS.iter().for_each(|part| machine.set_field(&request, part, values.clone()));
    Some((machine.evaluate(handler), Arguments::of([request, Value::opaque(), Value::opaque()])))
}

/// Runs a function, or reads a validator, a wrapper around a function, or Fastify's options.
fn run<'w>(machine: &mut Machine<'_, 'w>, written: Node<'w>, is_last: bool, depth: usize) {
    const DEEPEST_WRAPPER: usize = 4;
    let node = constant(machine.link(), written);
    let value = machine.evaluate(written);
    if let Data::Function(closure) = &value.data {
        // Middleware that reads no value of the request, such as a login check, is not this route's contract.
        if is_last || closure.function.subtree().any(|part| PARTS.contains(&part.text())) {
            let stand_ins = [REQUEST, RESPONSE, NEXT].map(|path| machine.library(path, node));
            machine.run_handler(&value, stand_ins.to_vec());
        }
    } else if schemas::is_schema(&value) {
        constrain_parts(machine, &value, node);
    } else if let Some(chain) = value.library().filter(|chain| package(&chain.path) == "express-validator") {
        constrain_by_chain(machine, &chain.calls());
    } else if let Some(schema) = value.field("schema") {
        constrain_parts(machine, &schema, node.keyword("schema").unwrap_or(node));
    } else if node.is(Kind::Record) {
        constrain_parts(machine, &value, node);
    }
    let inner: Vec<Node<'w>> = match node.kind() {
        _ if depth >= DEEPEST_WRAPPER || schemas::is_schema(&value) || matches!(value.data, Data::Function(_)) => {
            return;
        }
        Kind::Record => ["preValidation", "preHandler", "handler"].iter().filter_map(|key| option(node, key)).collect(),
        _ => node.all(Role::Argument).chain(node.all(Role::Element)).collect(),
    };
    for (&part, position) in inner.iter().zip(1..) {
        run(machine, part, is_last && position == inner.len(), depth + 1);
    }
}

fn option<'w>(options: Node<'w>, key: &str) -> Option<Node<'w>> {
    options.keyword(key).or_else(|| options.children().find(|method| method.name() == Some(key)))
}

/// A schema describes the values of a request, or holds one schema for each part of it.
fn constrain_parts<'w>(machine: &mut Machine<'_, 'w>, schema: &Value<'w>, node: Node<'w>) {
    let mut parts = if schemas::is_schema(schema) { schemas::fields(machine, schema) } else { schema.fields() };
    parts.retain(|(name, part)| {
        PARTS.contains(&name.as_str()) && (!schemas::is_schema(part) || !schemas::fields(machine, part).is_empty())
    });
    let inputs = machine.inputs();
    if parts.is_empty() && schemas::is_schema(schema) {
        schemas::constrain(machine, schema, &inputs, node);
    }
    for (_, part) in parts {
        match schemas::is_schema(&part) {
            true => schemas::constrain(machine, &part, &inputs, node),
            false => machine.constrain_by_schema(&inputs, &part, node, Strength::Enforced),
        }
    }
}

/// express-validator's `body('age').isInt({ min: 18 })`.
fn constrain_by_chain<'w>(machine: &mut Machine<'_, 'w>, calls: &[std::rc::Rc<Library<'w>>]) {
    let Some(name) = calls.first().and_then(|start| start.argument(0)?.string()) else { return };
    let input = machine.input(name);
    for call in calls.iter().filter(|call| call.name().starts_with("is") || call.name() == "notEmpty") {
        let option = |key| call.argument(0).and_then(|options| options.field(key));
        let constraints = match call.name() {
            "isInt" | "isFloat" => [option("min").map(Constraint::AtLeast), option("max").map(Constraint::AtMost)],
            "isLength" | "isArray" => {
                [option("min").map(Constraint::MinimumLength), option("max").map(Constraint::MaximumLength)]
            }
            "isIn" => [call.argument(0).and_then(|members| machine.elements(members)).map(Constraint::OneOf), None],
            "notEmpty" => [Some(Constraint::NotBlank), None],
            _ => [Some(Constraint::Other), None],
        };
        for constraint in constraints.into_iter().flatten() {
            machine.constrain(&input, constraint, call.node, Strength::Enforced);
        }
    }
}

pub(super) fn member<'w>(
    machine: &mut Machine<'_, 'w>,
    object: &Value<'w>,
    name: &str,
    node: Node<'w>,
) -> Option<Value<'w>> {
    object.library().filter(|library| &*library.path == REQUEST)?;
    Some(match name {
        "req" => machine.library(HONO_REQUEST, node),
        "request" => object.clone(),
        _ if PARTS.contains(&name) => machine.inputs(),
        _ => Value::unknown(),
    })
}

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let receiver = call.receiver.and_then(Value::library).map_or("", |library| &library.path);
    let in_options = |options: &Value<'w>| options.field("status").unwrap_or_else(|| options.clone());
    let rejects = match (receiver, call.path) {
        (HONO_REQUEST, _) if HONO_READERS.contains(&call.name) => {
            let name = call.argument(0).filter(|_| matches!(call.name, "query" | "param")).and_then(Value::string);
            return Some(name.map_or(machine.inputs(), |name| machine.input(name)));
        }
        (REQUEST | RESPONSE, _) if SETS_STATUS.contains(&call.name) => call.argument(0).is_some_and(is_error_status),
        (REQUEST | RESPONSE, _) if REJECTS.contains(&call.name) => true,
        (REQUEST, _) | (_, "Response" | "Response.json") => {
            call.argument(1).map(in_options).as_ref().is_some_and(is_error_status)
        }
        (RESPONSE, _) => false,
        (_, NEXT) => call.argument(0).is_some_and(|error| !error.is_null() && error.string().is_none()),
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
