//! The routes that a project declares with net/http, gin or chi.

use rustc_hash::FxHashMap;
use testaudit_analysis::evaluate::{Endpoint, EndpointKind};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Module, Node, Role};
use testaudit_syntax::texts::constant_text;

use super::{calls_in, function_named, maker_of, result_of};
use crate::{packages, typing};

pub(super) const GIN: &str = "github.com/gin-gonic/gin";
pub(super) const CHI: &str = "github.com/go-chi/chi";

/// A file that declares or mounts a route holds one of these.
pub(super) const LIBRARIES: &[&str] = &[GIN, CHI, ".HandleFunc(", ".Handle("];

const METHODS: &[&str] = &["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/// Groups, mounts and wrappers followed from one route.
const DEPTH: usize = 12;

pub(super) fn declared<'w>(link: &Link<'w>, modules: &[&'w Module]) -> Vec<Endpoint> {
    let mut routers = Routers { link, mounts: FxHashMap::default(), callers: FxHashMap::default() };
    for call in calls_in(modules) {
        routers.mounts.extend(mount(link, call).map(|(router, prefix)| (router, (call, prefix))));
        routers.callers.entry(call.name().unwrap_or_default()).or_default().push(call);
    }
    calls_in(modules).filter(|call| mount(link, *call).is_none()).filter_map(|call| routers.route(call)).collect()
}

/// The router that a call hangs under a prefix, by the expression that makes it.
fn mount<'w>(link: &Link<'w>, call: Node<'w>) -> Option<(Node<'w>, String)> {
    let stripping = call.argument(1).filter(|handler| handler.name() == Some("StripPrefix"));
    let mounting =
        if call.name() == Some("Mount") { call } else { stripping.filter(|_| call.name() == Some("Handle"))? };
    Some((maker_of(link, mounting.argument(1)?), constant_text(link, mounting.argument(0)?)?))
}

struct Routers<'l, 'w> {
    link: &'l Link<'w>,
    /// Each mounted router, with the call that mounts it and its prefix there.
    mounts: FxHashMap<Node<'w>, (Node<'w>, String)>,
    callers: FxHashMap<&'w str, Vec<Node<'w>>>,
}

impl<'w> Routers<'_, 'w> {
    fn route(&self, call: Node<'w>) -> Option<Endpoint> {
        let (router, name) = (call.receiver()?, call.name()?);
        let uses = |library: &str| packages::imports(call.module()).any(|import| import.text().starts_with(library));
        let text = |position| constant_text(self.link, call.argument(position)?);
        let (method, pattern, first_handler) = match name {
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
        };
        let handlers = call.positional().skip(first_handler).filter_map(|handler| self.handler(handler, DEPTH));
        let nodes: Vec<_> = handlers.map(Node::id).collect();
        let kind = EndpointKind::Route { method, path: joined(&self.prefix(router, DEPTH), &pattern) };
        (!nodes.is_empty()).then(|| Endpoint { kind, declaration: call.id(), nodes })
    }

    /// The function that serves a request, through conversions, middleware and factories.
    fn handler(&self, expression: Node<'w>, depth: usize) -> Option<Node<'w>> {
        let (link, depth) = (self.link, depth.checked_sub(1)?);
        let serves = |function: &Node<'w>| function.child(Role::Type).is_none() && function.child(Role::Body).is_some();
        let method = || link.class_member(typing::type_of(link, expression).class()?, "ServeHTTP");
        if let Some(function) = function_named(link, expression).filter(serves) {
            return Some(function);
        }
        if !expression.is(Kind::Call) {
            return method().or_else(|| self.handler(link.resolve(expression).node()?.initializer()?, depth));
        }
        let wrapped = expression.positional().last().and_then(|inner| self.handler(inner, depth));
        let returned =
            || self.handler(result_of(function_named(link, expression.child(Role::Callee)?)?)?, depth.min(3));
        wrapped.or_else(method).or_else(returned)
    }

    /// The path that a router's routes lie under.
    fn prefix(&self, router: Node<'w>, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return String::new() };
        let maker = maker_of(self.link, router);
        let under = |call: Node<'w>, path: &str| {
            joined(&call.receiver().map(|outer| self.prefix(outer, depth)).unwrap_or_default(), path)
        };
        let grouped = |call: Node<'w>| match call.name() {
            Some("Group" | "Route") => {
                under(call, &call.argument(0).and_then(|path| constant_text(self.link, path)).unwrap_or_default())
            }
            Some("With" | "Use") => under(call, ""),
            _ => String::new(),
        };
        if let Some((call, path)) = self.mounts.get(&maker) {
            return under(*call, path);
        }
        let Some(parameter) = maker.binding().and_then(Node::parent).filter(|parent| parent.role() == Role::Parameter)
        else {
            return if maker.is(Kind::Call) { grouped(maker) } else { String::new() };
        };
        let Some(function) = parameter.parent() else { return String::new() };
        let is_it = |name: Option<Node<'w>>| name.and_then(|name| function_named(self.link, name)) == Some(function);
        let calls = |name: &str| self.callers.get(name).into_iter().flatten().copied();
        if let Some(group) = calls("Route").chain(calls("Group")).find(|call| is_it(call.positional().last())) {
            return grouped(group);
        }
        let position = function.all(Role::Parameter).position(|other| other == parameter).unwrap_or_default();
        let caller = calls(function.name().unwrap_or_default()).find(|call| is_it(call.child(Role::Callee)));
        caller.and_then(|call| call.argument(position)).map(|given| self.prefix(given, depth)).unwrap_or_default()
    }
}

fn joined(prefix: &str, path: &str) -> String {
    match (prefix.trim_end_matches('/'), path.trim_start_matches('/')) {
        (prefix, "") if !prefix.is_empty() => prefix.to_owned(),
        (prefix, path) => format!("{prefix}/{path}"),
    }
}
