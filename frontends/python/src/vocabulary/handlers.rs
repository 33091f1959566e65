//! Inside a route's handler: the request's values, and the responses that reject.

use testaudit_analysis::evaluate::{Arguments, Builtin, Data, LibraryCall, Machine, Strength, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::annotations::Unwrapped;
use super::{models, rechecks, words};
use crate::names::{argument, external_path};

/// The members of a request that hold its values.
#[rustfmt::skip]
const STORES: &[&str] = &[
    "args", "form", "values", "json", "files", "view_args", "query_params", "path_params", "headers", "data", "body",
    "GET", "POST", "FILES",
];

/// Calls that build a response, with the position of its status.
const RESPONSES: &[(&str, usize)] = &[
    ("make_response", 1),
    ("Response", 1),
    ("JSONResponse", 1),
    ("ORJSONResponse", 1),
    ("HTMLResponse", 1),
    ("PlainTextResponse", 1),
    ("HttpResponse", 2),
    ("render", 4),
    ("TemplateResponse", 4),
    ("JsonResponse", usize::MAX),
];

/// Types that the framework fills in, and the request does not.
const SUPPLIED: &[&str] = &["Response", "BackgroundTasks", "WebSocket", "SecurityScopes"];

const DEPENDENCIES: &[&str] = &["Depends", "Security"];
const DEEPEST_DEPENDENCY: usize = 3;

const REQUEST: &str = "flask.request";
const METHOD: &str = "request method";

pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, method: &str, nodes: &[Node<'w>]) {
    let Some((&handler, around)) = nodes.split_first() else { return };
    start(machine, method);
    rechecks::note_request_checks(machine, handler);
    let lists = around.iter().filter_map(|call| call.keyword("dependencies"));
    for dependency in lists.flat_map(Node::children) {
        depend_on(machine, dependency, 0);
    }
    let is_flask = around.iter().any(|call| {
        matches!(call.name(), Some("Flask" | "Blueprint" | "Quart" | "route" | "add_url_rule" | "add_resource"))
    });
    run(machine, handler, if is_flask { Strength::Documented } else { Strength::Enforced }, 0);
}

/// Says that a request with this method is being served. It is empty for any method.
pub(super) fn start(machine: &mut Machine<'_, '_>, method: &str) {
    machine.remember(METHOD, if method.is_empty() { Value::unknown() } else { Value::text(method) });
}

pub(super) fn request<'w>(machine: &mut Machine<'_, 'w>, receiver: Node<'w>) -> Value<'w> {
    machine.library(REQUEST, receiver)
}

fn run<'w>(machine: &mut Machine<'_, 'w>, function: Node<'w>, strength: Strength, depth: usize) -> Value<'w> {
    let arguments =
        function.all(Role::Parameter).map(|parameter| supply(machine, parameter, strength, depth)).collect();
    let handler = machine.function_value(function, None);
    machine.run_handler(&handler, arguments)
}

fn depend_on<'w>(machine: &mut Machine<'_, 'w>, marker: Node<'w>, depth: usize) -> Option<Value<'w>> {
    let function = machine.link().follow(argument(marker, 0, "dependency")?).function()?;
    (depth < DEEPEST_DEPENDENCY).then(|| run(machine, function, Strength::Enforced, depth + 1))
}

/// The value of one parameter of a handler.
fn supply<'w>(machine: &mut Machine<'_, 'w>, parameter: Node<'w>, strength: Strength, depth: usize) -> Value<'w> {
    let (link, declared) = (machine.link(), parameter.child(Role::Type));
    let unwrapped = Unwrapped::of(link, parameter);
    if let Some(marker) = unwrapped.marker(DEPENDENCIES).filter(|_| is_dependency(link, parameter)) {
        let mut value = depend_on(machine, marker, depth).filter(Value::depends_on_input).unwrap_or_default();
        value.declared = unwrapped.core;
        return value;
    }
    if unwrapped.name() == "Request" || declared.is_none() && parameter.name() == Some("request") {
        return request(machine, parameter);
    }
    if SUPPLIED.contains(&unwrapped.name()) || parameter.tag() == "keywords" {
        return Value::opaque();
    }
    let is_body = is_body(link, parameter);
    let name = unwrapped.option("alias").and_then(Node::string).or(parameter.name()).unwrap_or_default();
    let input = if is_body { machine.inputs() } else { machine.input(name) };
    let input = machine.declare_type(&input, if is_body { unwrapped.core } else { declared });
    let default = machine.evaluate_child(parameter, Role::Value);
    machine.declare_default(&input, &default);
    // A client may keep headers and cookies for all its requests, and a test may override a dependency.
    let may_come_from_elsewhere = depth > 0 && !is_body || unwrapped.marker(&["Header", "Cookie"]).is_some();
    if may_come_from_elsewhere && (parameter.child(Role::Value).is_none() || matches!(default.data, Data::Missing)) {
        machine.declare_unknown_default(&input);
    }
    models::constrain(machine, parameter, &input, strength);
    input
}

/// A bare `Depends()` on a model fills that model from the request.
pub(super) fn is_dependency<'w>(link: &Link<'w>, parameter: Node<'w>) -> bool {
    let unwrapped = Unwrapped::of(link, parameter);
    unwrapped
        .marker(DEPENDENCIES)
        .is_some_and(|it| it.argument(0).is_some() || models::model_of(link, &unwrapped).is_none())
}

/// The fields of a lone model are the body's own.
pub(super) fn is_body<'w>(link: &Link<'w>, parameter: Node<'w>) -> bool {
    let is_another_body = |other: Node<'w>| {
        let unwrapped = Unwrapped::of(link, other);
        other != parameter && models::model_of(link, &unwrapped).is_some() && unwrapped.marker(DEPENDENCIES).is_none()
    };
    let unwrapped = Unwrapped::of(link, parameter);
    (models::model_of(link, &unwrapped).is_some() || unwrapped.name() == "dict")
        && unwrapped.option("embed").is_none()
        && !parameter.parent().into_iter().flat_map(|it| it.all(Role::Parameter)).any(is_another_body)
}

fn is_request(value: &Value<'_>) -> bool {
    value.library().is_some_and(|library| matches!(&*library.path, REQUEST | "quart.request"))
}

fn is_environment(value: &Value<'_>) -> bool {
    value.library().is_some_and(|library| library.path.strip_prefix(REQUEST) == Some(".META"))
}

/// The header that Django keeps in `request.META` under this key.
fn header<'w>(machine: &mut Machine<'_, 'w>, key: &str) -> Option<Value<'w>> {
    Some(machine.input(key.strip_prefix("HTTP_")?))
}

pub(super) fn member<'w>(machine: &mut Machine<'_, 'w>, object: &Value<'w>, name: &str) -> Option<Value<'w>> {
    if is_environment(object) && name.starts_with("HTTP_") {
        return header(machine, name);
    }
    let method = machine.recall(METHOD).filter(|_| is_request(object))?;
    if name == "method" { Some(method) } else { STORES.contains(&name).then(|| machine.inputs()) }
}

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    machine.recall(METHOD)?;
    let given = |position, keyword| call.argument(position).or_else(|| call.arguments.keyword(keyword));
    match (call.name, call.receiver) {
        ("get_json" | "json" | "form", Some(request)) if is_request(request) => Some(machine.inputs()),
        // A key that a request repeats is an input with its last value only.
        ("getlist", Some(store)) if matches!(store.data, Data::Input(_)) => {
            Some(Value::derived([&machine.input_field(store, call.argument(0)?.string()?)]))
        }
        ("get", Some(store)) if matches!(store.data, Data::Input(_)) || is_environment(store) => {
            let key = call.argument(0)?.string()?;
            let input = if is_environment(store) { header(machine, key)? } else { machine.input_field(store, key) };
            given(1, "default").into_iter().for_each(|default| machine.declare_default(&input, default));
            Some(machine.declare_type(&input, argument(call.node, 2, "type")))
        }
        ("abort", _) if external_path(machine.link(), call.node).is_some() => {
            machine.reject_and_stop(call.node);
            Some(Value::unknown())
        }
        ("get_or_404" | "first_or_404" | "one_or_404" | "get_object_or_404" | "get_list_or_404", _) => {
            let found = Value::derived(call.arguments.values().chain(call.receiver));
            Some(machine.builtin(Builtin::Require, None, &Arguments::of([found]), call.node))
        }
        (name, _)
            if name.starts_with("HttpResponse")
                && let Some(status) = words::status_named(name) =>
        {
            Some(Value::list(vec![Value::unknown(), Data::Integer(status.into()).into()]))
        }
        (name, _) => {
            let &(_, position) = RESPONSES.iter().find(|(known, _)| *known == name)?;
            let status = given(position, "status_code").or_else(|| call.arguments.keyword("status"))?;
            // As the pair that a Flask view may return, which keeps the status in sight.
            Some(Value::list(vec![Value::unknown(), status.clone()]))
        }
    }
}

pub(super) fn returned<'w>(machine: &mut Machine<'_, 'w>, value: &Value<'w>, node: Node<'w>) {
    let is_pair =
        node.child(Role::Value).is_none_or(|written| !written.is(Kind::Collection) || written.tag() == "tuple");
    let status =
        if let Data::List(pair) = &value.data { pair.items.borrow().get(1).and_then(Value::integer) } else { None };
    if is_pair && machine.recall(METHOD).is_some() && status.is_some_and(|status| (400..600).contains(&status)) {
        machine.reject(node);
    }
}
