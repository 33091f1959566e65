//! The routes that a project declares with net/http, gin or chi.

use rustc_hash::FxHashMap;
use testaudit_analysis::evaluate::{Endpoint, EndpointKind};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Module, Node, Role};
use testaudit_syntax::routes::{Mount, Router, Routers};
use testaudit_syntax::texts::constant_text;

use super::{calls_in, function_named, maker_of, result_of};
use crate::{packages, typing};

pub(super) const GIN: &str = "github.com/gin-gonic/gin";
pub(super) const CHI: &str = "github.com/go-chi/chi";

/// A file that declares or mounts a route holds one of these.
pub(super) const LIBRARIES: &[&str] = &[GIN, CHI, ".HandleFunc(", ".Handle("];

const METHODS: &[&str] = &["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/// The methods that make a group of routes under a prefix.
const GROUPING: [&str; 2] = ["Route", "Group"];

/// Wrappers followed from one route to its handler.
const MAX_WRAPPERS: usize = 12;

pub(super) fn declared<'w>(link: &Link<'w>, modules: &[&'w Module]) -> Vec<Endpoint> {
    let mounts = Mounts::among(link, modules);
    let mut routers = Routers::new(link, |origin| mounts.of(origin));
    let mut endpoints = Vec::new();
    for call in calls_in(modules).filter(|call| mounted_by(link, *call).is_none()) {
        let (Some(receiver), Some((method, pattern, first_handler))) = (call.receiver(), route(link, call)) else {
            continue;
        };
        let handlers = call.positional().skip(first_handler).filter_map(|given| handler(link, given, MAX_WRAPPERS));
        let nodes: Vec<_> = handlers.map(Node::id).collect();
        if nodes.is_empty() {
            continue;
        }
        // The route `/` of a group is served at the group's own path.
        for served in routers.served(&router(link, receiver), pattern.trim_start_matches('/')) {
            let path = format!("/{}", served.path.trim_start_matches('/'));
            let kind = EndpointKind::Route { method: method.clone(), path };
            endpoints.push(Endpoint { kind, declaration: call.id(), nodes: nodes.clone() });
        }
    }
    endpoints
}

/// The method and pattern that a call registers, and the position of its first handler.
fn route<'w>(link: &Link<'w>, call: Node<'w>) -> Option<(String, String, usize)> {
    let name = call.name()?;
    let uses = |library: &str| packages::imports(call.module()).any(|import| import.text().starts_with(library));
    let text = |position| constant_text(link, call.argument(position)?);
    Some(match name {
        "Handle" if uses(GIN) && call.argument(2).is_some() => (text(0)?, text(1)?, 2),
        "Method" | "MethodFunc" if uses(CHI) => (text(0)?, text(1)?, 2),
        "Handle" | "HandleFunc" => {
            let pattern = text(0).filter(|pattern| pattern.contains('/'))?;
            let (method, path) = pattern.split_once(' ').unwrap_or(("", &pattern));
            (method.to_owned(), path[path.find('/')?..].to_owned(), 1)
        }
        "Any" if uses(GIN) => (String::new(), text(0)?, 1),
        _ if METHODS.contains(&name) && uses(GIN) => (name.to_owned(), text(0)?, 1),
        _ if METHODS.contains(&name.to_uppercase().as_str()) && uses(CHI) => {
            (name.to_uppercase(), text(0).filter(|pattern| pattern.starts_with('/'))?, 1)
        }
        _ => return None,
    })
}

/// The function that serves a request, through conversions, middleware and factories.
fn handler<'w>(link: &Link<'w>, expression: Node<'w>, depth: usize) -> Option<Node<'w>> {
    let depth = depth.checked_sub(1)?;
    let serves = |function: &Node<'w>| function.child(Role::Type).is_none() && function.child(Role::Body).is_some();
    let method = || link.class_member(typing::type_of(link, expression).class()?, "ServeHTTP");
    if let Some(function) = function_named(link, expression).filter(serves) {
        return Some(function);
    }
    if !expression.is(Kind::Call) {
        return method().or_else(|| handler(link, link.resolve(expression).node()?.initializer()?, depth));
    }
    let wrapped = expression.positional().last().and_then(|inner| handler(link, inner, depth));
    let returned = || handler(link, result_of(function_named(link, expression.child(Role::Callee)?)?)?, depth.min(3));
    wrapped.or_else(method).or_else(returned)
}

fn router<'w>(link: &Link<'w>, expression: Node<'w>) -> Router<'w> {
    let maker = maker_of(link, expression);
    let parameter = maker.binding().and_then(Node::parent).filter(|parent| parent.role() == Role::Parameter);
    parameter.map_or_else(|| Router { origin: maker, prefix: group_prefix(link, maker) }, Router::new)
}

/// The prefix of the group that a call makes.
fn group_prefix<'w>(link: &Link<'w>, call: Node<'w>) -> String {
    let path = call.argument(0).filter(|_| call.name().is_some_and(|name| GROUPING.contains(&name)));
    path.and_then(|path| prefix_text(link, path)).unwrap_or_default()
}

fn prefix_text<'w>(link: &Link<'w>, path: Node<'w>) -> Option<String> {
    Some(constant_text(link, path)?.trim_end_matches('/').to_owned())
}

/// The origin of the router that a call hangs under a prefix, and that prefix.
fn mounted_by<'w>(link: &Link<'w>, call: Node<'w>) -> Option<(Node<'w>, String)> {
    let stripping = call.argument(1).filter(|handler| handler.name() == Some("StripPrefix"));
    let mounting =
        if call.name() == Some("Mount") { call } else { stripping.filter(|_| call.name() == Some("Handle"))? };
    Some((router(link, mounting.argument(1)?).origin, prefix_text(link, mounting.argument(0)?)?))
}

/// The calls that may attach one router to another. They are resolved only for the routers that have routes.
struct Mounts<'l, 'w> {
    link: &'l Link<'w>,
    /// Each mounted router, with the calls that mount it and its prefix at each.
    explicit: FxHashMap<Node<'w>, Vec<(Node<'w>, String)>>,
    by_name: FxHashMap<&'w str, Vec<Node<'w>>>,
}

impl<'l, 'w> Mounts<'l, 'w> {
    fn among(link: &'l Link<'w>, modules: &[&'w Module]) -> Self {
        let mut mounts = Mounts { link, explicit: FxHashMap::default(), by_name: FxHashMap::default() };
        for call in calls_in(modules) {
            if let Some((child, prefix)) = mounted_by(link, call) {
                mounts.explicit.entry(child).or_default().push((call, prefix));
            }
            mounts.by_name.entry(call.name().unwrap_or_default()).or_default().push(call);
        }
        mounts
    }

    fn of(&self, origin: Node<'w>) -> Vec<Mount<'w>> {
        if let Some(explicit) = self.explicit.get(&origin) {
            return explicit.iter().filter_map(|(call, prefix)| self.under_receiver(*call, prefix.clone())).collect();
        }
        match (origin.kind(), origin.name().unwrap_or_default()) {
            (Kind::Parameter, _) => self.of_parameter(origin),
            (Kind::Call, name) if GROUPING.contains(&name) || matches!(name, "With" | "Use") => {
                self.under_receiver(origin, String::new()).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    /// A function gets its router from each group that it is given to, and from each of its callers.
    fn of_parameter(&self, parameter: Node<'w>) -> Vec<Mount<'w>> {
        let (link, Some(function)) = (self.link, parameter.parent()) else { return Vec::new() };
        let is_it = |name: Option<Node<'w>>| name.and_then(|name| function_named(link, name)) == Some(function);
        let calls = |name: &str| self.by_name.get(name).into_iter().flatten().copied();
        let groups = GROUPING.into_iter().flat_map(calls).filter(|call| is_it(call.positional().last()));
        let groups = groups.filter_map(|call| self.under_receiver(call, group_prefix(link, call)));
        let position = function.all(Role::Parameter).position(|other| other == parameter).unwrap_or_default();
        let callers = calls(function.name().unwrap_or_default()).filter(|call| is_it(call.child(Role::Callee)));
        let given = |call: Node<'w>| Some(Mount::new(call, router(link, call.argument(position)?), String::new()));
        groups.chain(callers.filter_map(given)).collect()
    }

    fn under_receiver(&self, call: Node<'w>, prefix: String) -> Option<Mount<'w>> {
        Some(Mount::new(call, router(self.link, call.receiver()?), prefix))
    }
}
