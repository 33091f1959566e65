//! Reads the contract of a route from its handlers, and from the validators that stand before them.

use testaudit_analysis::evaluate::{Arguments, Data, Endpoint, Machine, Strength, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::exchange::{NEXT, PARTS, REQUEST, RESPONSE};
use super::schemas::{self, Types};
use super::{express_validator, package};
use crate::nodes::{constant, external_path, option};

/// The keys under which the options of a route hold functions, or further options.
const INNER_OPTIONS: &[&str] =
    &["options", "config", "middleware", "pre", "method", "preValidation", "preHandler", "handler"];

/// The parts of a request that a schema may constrain, but whose values are no inputs.
const UNREAD_PARTS: &[&str] = &["header", "headers", "cookie", "cookies"];

/// The keys under which they hold a schema for each part of a request, in Fastify, Hono and Hapi.
const SCHEMA_OPTIONS: &[&str] = &["schema", "request", "validate"];

pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, handlers: &[Node<'w>]) {
    let mut is_served = false;
    for (&handler, position) in handlers.iter().zip(1..) {
        is_served = run(machine, handler, position == handlers.len(), 0);
    }
    if let Some(&last) = handlers.last().filter(|_| !is_served) {
        machine.note_unread(last);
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

/// Runs a function, or reads a validator, a wrapper around a function, or the options of a route. It says whether it
/// found any function.
fn run<'w>(machine: &mut Machine<'_, 'w>, written: Node<'w>, is_last: bool, depth: usize) -> bool {
    const DEEPEST_WRAPPER: usize = 4;
    let written = own_method(machine.link(), written).unwrap_or(written);
    let (node, value) = (constant(machine.link(), written), machine.function_value(written, None));
    let mut is_found = matches!(value.data, Data::Function(_));
    if let Data::Function(closure) = &value.data {
        if let Some(stand_ins) = stand_ins(machine, written, closure.function, is_last) {
            machine.run_handler(&value, stand_ins);
        }
    } else if schemas::is_schema(&value) {
        // Hono's validators name the part first: `zValidator('param', schema)`.
        let part = written.parent().and_then(|validator| validator.argument(0)?.string()).unwrap_or_default();
        match UNREAD_PARTS.contains(&part) {
            true => machine.note_unread(written),
            false => constrain_parts(machine, &value, node, !matches!(part, "param" | "query")),
        }
    } else if let Some(chain) = value.library().filter(|chain| package(&chain.path) == "express-validator") {
        express_validator::constrain(machine, &chain.calls());
    } else if value.library().is_some_and(|validator| schemas::is_unread(&validator.path)) {
        machine.note_unread(written);
    } else if let Some((key, schema)) = SCHEMA_OPTIONS.iter().find_map(|key| Some((key, value.field(key)?))) {
        constrain_parts(machine, &schema, node.keyword(key).unwrap_or(node), true);
    } else if node.is(Kind::Record) {
        constrain_parts(machine, &value, node, true);
    }
    let inner: Vec<Node<'w>> = match node.kind() {
        _ if depth >= DEEPEST_WRAPPER || schemas::is_schema(&value) => return is_found,
        // A wrapper of the repository gives a function of its own, which hands on to the one that it was given.
        Kind::Call if matches!(value.data, Data::Function(_)) => {
            node.positional().filter(|it| constant(machine.link(), *it).is(Kind::Function)).collect()
        }
        Kind::Record => INNER_OPTIONS.iter().filter_map(|key| option(node, key)).collect(),
        _ => node.all(Role::Argument).chain(node.all(Role::Element)).collect(),
    };
    for (&part, position) in inner.iter().zip(1..) {
        is_found |= run(machine, part, is_last && position == inner.len(), depth + 1);
    }
    is_found
}

/// The arguments for a function. Middleware that reads no value of the request, such as a login check, gets none,
/// because it is not this route's contract.
fn stand_ins<'w>(
    machine: &mut Machine<'_, 'w>,
    written: Node<'w>,
    function: Node<'w>,
    is_last: bool,
) -> Option<Vec<Value<'w>>> {
    let mut parameters = function.all(Role::Parameter);
    if validated_part(machine.link(), written).is_some_and(|part| !UNREAD_PARTS.contains(&part)) {
        return Some(vec![machine.inputs(), machine.library(REQUEST, parameters.nth(1).unwrap_or(function))]);
    }
    (is_last || function.subtree().any(|part| PARTS.contains(&part.text()))).then_some(())?;
    Some(parameters.zip([REQUEST, RESPONSE, NEXT]).map(|(parameter, path)| machine.library(path, parameter)).collect())
}

/// The part of the request that Hono's `validator('json', function)` gives to this function.
fn validated_part<'w>(link: &Link<'w>, function: Node<'w>) -> Option<&'w str> {
    let call = function.parent().filter(|call| call.argument(1) == Some(function))?;
    external_path(link, call.child(Role::Callee)?).filter(|path| path == "hono/validator.validator")?;
    call.argument(0)?.string()
}

/// The function in `this.show` or `this.show.bind(this)`, where a class registers its own methods.
fn own_method<'w>(link: &Link<'w>, written: Node<'w>) -> Option<Node<'w>> {
    let member = written.receiver().filter(|_| written.name() == Some("bind")).unwrap_or(written);
    member.child(Role::Object).filter(|object| object.is(Kind::This))?;
    let found = link.class_member(member.enclosing(Kind::Class)?, member.text())?;
    Some(found.initializer().unwrap_or(found)).filter(|function| function.is(Kind::Function))
}

/// A schema describes the values of a request, or holds one schema for each part of it. The values in a URL are all
/// text, so only those of a body can have a wrong type.
fn constrain_parts<'w>(machine: &mut Machine<'_, 'w>, schema: &Value<'w>, node: Node<'w>, may_be_a_body: bool) {
    let mut parts = if schemas::is_schema(schema) { schemas::fields(machine, schema) } else { schema.fields() };
    if !schemas::is_schema(schema) && parts.iter().any(|(name, _)| UNREAD_PARTS.contains(&name.as_str())) {
        machine.note_unread(UNREAD_PARTS.iter().find_map(|part| node.keyword(part)).unwrap_or(node));
    }
    parts.retain(|(name, part)| {
        PARTS.contains(&name.as_str()) && (!schemas::is_schema(schema) || !schemas::fields(machine, part).is_empty())
    });
    if parts.is_empty() && schemas::is_schema(schema) {
        schemas::constrain_inputs(machine, schema, node.into(), Types::of_body(may_be_a_body));
    }
    for (name, part) in parts {
        let part = in_content(&part).unwrap_or(part);
        // Hapi also takes a record that holds a schema for each value.
        if schemas::is_schema(&part) || part.fields().iter().any(|(_, field)| schemas::is_schema(field)) {
            schemas::constrain_inputs(
                machine,
                &part,
                node.into(),
                Types::of_body(matches!(name.as_str(), "body" | "payload")),
            );
        } else if part.is_known() {
            machine.constrain_by_schema(&machine.inputs(), &part, node, Strength::Enforced);
        } else {
            machine.note_unread(node.keyword(&name).unwrap_or(node));
        }
    }
}

/// The schema in OpenAPI's `{ content: { 'application/json': { schema } } }`, which Stoker's helpers also build.
fn in_content<'w>(body: &Value<'w>) -> Option<Value<'w>> {
    if let Some(helper) = body.library().filter(|helper| helper.path.starts_with("stoker/openapi")) {
        return helper.argument(0).filter(|_| matches!(helper.name(), "jsonContent" | "jsonContentRequired")).cloned();
    }
    body.field("content")?.fields().into_iter().find_map(|(_, media)| media.field("schema"))
}

/// For a test's call of a route's own handler with a record for the request, that route and the request's values.
pub(super) fn as_request<'w>(
    machine: &mut Machine<'_, 'w>,
    function: Node<'w>,
    arguments: &Arguments<'w>,
) -> Option<(usize, Value<'w>)> {
    let [request, _, ..] = &arguments.positional[..] else { return None };
    let parts: Vec<_> = PARTS.iter().filter_map(|part| request.field(part)).collect();
    let link = machine.link();
    let is_served_by_it = |route: &Endpoint| {
        let last = route.path().and(route.nodes.last()).and_then(|handler| link.node(*handler));
        last.is_some_and(|handler| constant(link, handler) == function)
    };
    let position = parts.first().and_then(|_| machine.endpoints().iter().position(is_served_by_it))?;
    let values = Value::record(parts.iter().flat_map(Value::fields));
    Some((position, if parts.iter().all(Value::is_known) { values } else { Value::unknown() }))
}
