//! Views as endpoints: the HTTP methods that each answers, and the code that does.

use testaudit_analysis::evaluate::{Endpoint, EndpointKind, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::generic::{self, ACTIONS};
use super::urls::{self, Url};
use crate::names::{decorators, library_bases};
use crate::vocabulary::handlers;
use crate::vocabulary::patterns;
use crate::vocabulary::routes::VERBS;

/// The decorators that fix a function's HTTP methods, with those that hold where they list none.
const METHOD_DECORATORS: &[(&str, &[&str])] = &[
    ("api_view", &["get"]),
    ("require_http_methods", &[]),
    ("require_GET", &["get"]),
    ("require_POST", &["post"]),
    ("require_safe", &["get", "head"]),
];

/// The field in which a view knows the path that it is served at.
pub(super) const PATH: &str = "served at";

pub(in crate::vocabulary) fn endpoints(link: &Link<'_>, project: &str) -> Vec<Endpoint> {
    urls::of_project(link, project).iter().flat_map(|url| of_url(link, url)).collect()
}

fn of_url(link: &Link<'_>, url: &Url) -> Vec<Endpoint> {
    let Some(view) = url.view.and_then(|view| link.node(view)) else { return Vec::new() };
    let endpoint = |(verb, handler): (&str, Option<Node<'_>>)| {
        let class = Some(view).filter(|view| view.is(Kind::Class));
        Endpoint {
            kind: EndpointKind::Route { method: verb.to_uppercase(), path: url.path.clone() },
            declaration: handler.map_or(view.id(), Node::id),
            nodes: handler.map(Node::id).into_iter().chain(class.map(Node::id)).collect(),
        }
    };
    if view.is(Kind::Function) {
        return verbs_of_function(link, view).into_iter().map(|verb| endpoint((verb, Some(view)))).collect();
    }
    VERBS.iter().filter_map(|verb| Some(endpoint((verb, handler_in(link, view, &url.actions, verb)?)))).collect()
}

/// A function that never asks for the method answers all alike, which the empty text stands for.
fn verbs_of_function<'w>(link: &Link<'w>, function: Node<'w>) -> Vec<&'w str> {
    let fixed = decorators(function).into_iter().find_map(|decorator| {
        let (_, usual) = METHOD_DECORATORS.iter().find(|(name, _)| Some(*name) == decorator.name())?;
        let listed = decorator.all(Role::Argument).next().map(|it| it.child(Role::Value).unwrap_or(it));
        Some(listed.map_or_else(|| usual.to_vec(), |listed| urls::verbs_in(link, listed)))
    });
    let asks = function.subtree().any(|it| it.is(Kind::Member) && it.text() == "method");
    fixed.filter(|verbs| !verbs.is_empty()).unwrap_or_else(|| if asks { VERBS.to_vec() } else { vec![""] })
}

/// Whether a class answers an HTTP method, and if so, its own function for that.
pub(super) fn handler_in<'w>(
    link: &Link<'w>,
    class: Node<'w>,
    actions: &[(String, String)],
    verb: &str,
) -> Option<Option<Node<'w>>> {
    let own = |name: &str| link.class_member(class, name).filter(|it| it.is(Kind::Function));
    let action = match actions.iter().find(|(known, _)| known == verb) {
        Some((_, action)) => action,
        None if library_bases(link, class).iter().any(|base| base.ends_with("ViewSet")) => return None,
        None if own(verb).is_some() => verb,
        None => generic::inherited(link, class, verb)?,
    };
    // The library's `partial_update` calls `update`.
    Some(own(action).or_else(|| own("update").filter(|_| action == "partial_update")))
}

pub(in crate::vocabulary) fn declares(nodes: &[Node<'_>]) -> bool {
    !nodes.iter().any(|node| node.is(Kind::Call))
}

pub(in crate::vocabulary) fn enter<'w>(machine: &mut Machine<'_, 'w>, method: &str, path: &str, nodes: &[Node<'w>]) {
    let Some(&first) = nodes.first() else { return };
    let (handler, class) =
        (Some(first).filter(|it| it.is(Kind::Function)), nodes.last().filter(|it| it.is(Kind::Class)));
    handlers::start(machine, method);
    let Some(&class) = class else { return run(machine, first, None, path) };
    let this = view_object(machine, class, handler, method, path);
    if let Some(dispatch) = machine.link().class_member(class, "dispatch").filter(|it| it.is(Kind::Function)) {
        run(machine, dispatch, Some(this.clone()), path);
    }
    if handler.is_none_or(|handler| hands_over(machine.link(), class, handler)) {
        generic::run(machine, &this, class, method, path);
    }
    handler.into_iter().for_each(|handler| run(machine, handler, Some(this.clone()), path));
}

/// Whether a handler calls the one that it overrides, or an action that a library supplies.
fn hands_over<'w>(link: &Link<'w>, class: Node<'w>, handler: Node<'w>) -> bool {
    handler.subtree().filter(|it| it.is(Kind::Call)).any(|call| {
        let name = call.name().unwrap_or_default();
        let is_inherited =
            |it: Node<'w>| it.is(Kind::Super) || it.is_receiver() && link.class_member(class, name).is_none();
        (VERBS.contains(&name) || ACTIONS.iter().any(|action| action.name == name))
            && call.receiver().is_some_and(is_inherited)
    })
}

fn view_object<'w>(
    machine: &mut Machine<'_, 'w>,
    class: Node<'w>,
    handler: Option<Node<'w>>,
    method: &str,
    path: &str,
) -> Value<'w> {
    let is_detail = path.trim_end_matches('/').ends_with('>');
    let usual =
        || ACTIONS.iter().filter(|it| it.verb.eq_ignore_ascii_case(method)).min_by_key(|it| it.is_detail != is_detail);
    let own = handler.and_then(Node::name).filter(|name| !VERBS.contains(name) && *name != "update");
    let action = own.or_else(|| Some(usual()?.name)).map(Value::text).unwrap_or_default();
    let (this, request) = (Value::instance(class), handlers::request(machine, class));
    for (name, value) in
        [("request", request), ("kwargs", machine.inputs()), (generic::ACTION, action), (PATH, Value::text(path))]
    {
        machine.set_field(&this, name, value);
    }
    this
}

/// A view takes the request, and then the variables of its path.
fn run<'w>(machine: &mut Machine<'_, 'w>, function: Node<'w>, this: Option<Value<'w>>, path: &str) {
    let unnamed =
        patterns::variables(path).filter(|name| function.all(Role::Parameter).all(|it| it.name() != Some(name)));
    let mut unnamed = unnamed.filter(|name| name.starts_with("arg"));
    let supply = |(position, parameter): (usize, Node<'w>)| match (parameter.tag(), parameter.name()) {
        ("keywords", _) => machine.inputs(),
        ("", _) if position == 0 => handlers::request(machine, parameter),
        ("" | "keyword", Some(name)) => {
            match patterns::variables(path).find(|it| *it == name).or_else(|| unnamed.next()) {
                Some(variable) => {
                    let input = machine.input(variable);
                    machine.declare_type(&input, parameter.child(Role::Type))
                }
                None => Value::unknown(),
            }
        }
        _ => Value::unknown(),
    };
    let arguments = function.all(Role::Parameter).enumerate().map(supply).collect();
    let handler = machine.function_value(function, this);
    machine.run_handler(&handler, arguments);
}
