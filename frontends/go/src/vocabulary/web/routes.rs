//! The routes that a project declares, under their groups and mounts.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use testaudit_analysis::evaluate::{Endpoint, EndpointKind};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Module, Node, NodeId, Role, path};
use testaudit_syntax::routes::{Mount, Router, Routers};
use testaudit_syntax::texts::constant_text;

use super::registrations::{self, Chain, library_of};
use super::{CHI, ECHO, FIBER, GIN, GORILLA, HTTPROUTER};
use crate::vocabulary::makers::{Calls, Pass, calls_in, function_named, maker_of, parameter_of, production_modules};

/// A file that declares or mounts a route holds one of these.
#[rustfmt::skip]
const WORDS: &[&str] = &[
    GIN, CHI, GORILLA, ECHO, FIBER, HTTPROUTER, ".HandleFunc(", ".Handle(", ".Group(\"", ".Mount(\"", ".GET(\"", ".POST(\"",
    ".PUT(\"", ".PATCH(\"", ".DELETE(\"", ".Get(\"/", ".Post(\"/", ".Put(\"/", ".Patch(\"/", ".Delete(\"/",
];

/// The methods that make a group of routes under a prefix.
pub(super) const GROUPING: [&str; 2] = ["Route", "Group"];

pub(super) struct Route {
    /// In capitals, or empty for any.
    pub method: String,
    pub path: String,
    /// It also serves every path below its own.
    pub is_subtree: bool,
    pub declaration: NodeId,
    /// That of the package which declares it.
    pub folder: String,
    pub handlers: Vec<NodeId>,
    /// The function that is given the handler behind an interface, so that a test can give it another.
    pub injected_into: Option<NodeId>,
}

/// A route's position here is its position among the project's endpoints.
pub(super) fn of_project(link: &Link<'_>, project: &str) -> Arc<Vec<Route>> {
    link.shared((project, None::<NodeId>), |link| declared(link, project, None))
}

/// The routes on the router that a function is given or makes, with their paths on that router.
pub(super) fn of_function<'w>(link: &Link<'w>, function: Node<'w>) -> Arc<Vec<Route>> {
    let project = link.project_of(function.path());
    link.shared((&**project, Some(function.id())), |link| declared(link, &project, Some(function)))
}

pub(in crate::vocabulary) fn endpoints(link: &Link<'_>, project: &str) -> Vec<Endpoint> {
    let endpoint = |route: &Route| Endpoint {
        kind: EndpointKind::Route { method: route.method.clone(), path: route.path.clone() },
        declaration: route.declaration,
        nodes: route.handlers.clone(),
    };
    of_project(link, project).iter().map(endpoint).collect()
}

fn declared<'w>(link: &Link<'w>, project: &str, within: Option<Node<'w>>) -> Vec<Route> {
    let modules = production_modules(link, project, WORDS);
    let mounts = Mounts::among(link, &modules);
    let is_within = |node: Node<'w>| within.is_none_or(|function| function.contains(node));
    let mut routers = Routers::new(link, |origin| {
        mounts.of(origin).into_iter().filter(|mount| !is_within(origin) || is_within(mount.call)).collect()
    });
    let mut routes = Vec::new();
    for call in calls_in(&modules).filter(|call| mounted_by(link, *call).is_none()) {
        for route in registrations::of(link, &mounts.calls, call) {
            // The route `/` of a group is served at the group's own path.
            let served = routers.served(&router(link, route.receiver), route.pattern.trim_start_matches('/'));
            for served in served.iter().filter(|served| served.through.last().copied().is_some_and(is_within)) {
                routes.extend(route.methods.iter().map(|method| Route {
                    method: method.clone(),
                    path: format!("/{}", served.path.trim_start_matches('/')),
                    is_subtree: route.is_subtree,
                    declaration: call.id(),
                    folder: path::folder(call.path()).to_owned(),
                    injected_into: route.injected_into.map(Node::id),
                    handlers: route.handlers.iter().map(|handler| handler.id()).collect(),
                }));
            }
        }
    }
    routes
}

fn router<'w>(link: &Link<'w>, expression: Node<'w>) -> Router<'w> {
    let maker = maker_of(link, expression);
    let parameter = parameter_of(maker).filter(|parameter| parameter.role() == Role::Parameter);
    parameter.map_or_else(|| Router { origin: maker, prefix: group_prefix(link, maker) }, Router::new)
}

/// The prefix of the group that a call makes.
fn group_prefix<'w>(link: &Link<'w>, call: Node<'w>) -> String {
    let prefix = match call.name() {
        Some("Subrouter") => Chain::ending_in(call).and_then(|chain| chain.path(link, &Pass::default())),
        Some(name) if GROUPING.contains(&name) => call.argument(0).and_then(|path| constant_text(link, path)),
        _ => None,
    };
    prefix.unwrap_or_default().trim_end_matches('/').to_owned()
}

/// The origin of the router that a call hangs under a prefix, and how it is mounted.
fn mounted_by<'w>(link: &Link<'w>, call: Node<'w>) -> Option<(Node<'w>, Mount<'w>)> {
    let (mounting, parent) = match call.name()? {
        "Mount" => (call, call.receiver()?),
        "Use" if library_of(link, call.argument(1)?).is_some() => (call, call.receiver()?),
        "Handle" | "Handler" => {
            let stripping = call.positional().last().filter(|handler| handler.name() == Some("StripPrefix"))?;
            (stripping, Chain::ending_in(call)?.receiver)
        }
        _ => return None,
    };
    // Middleware may stand around the router.
    let given = mounting.argument(1)?;
    let inner = |outer: &Node<'w>| outer.positional().last().filter(|_| outer.is(Kind::Call));
    let child = std::iter::successors(Some(given), inner).find(|it| library_of(link, *it).is_some()).unwrap_or(given);
    let prefix = constant_text(link, mounting.argument(0)?)?.trim_end_matches('/').to_owned();
    Some((router(link, child).origin, Mount::new(call, router(link, parent), prefix)))
}

/// The calls that may attach one router to another. They are resolved only for the routers that have routes.
struct Mounts<'l, 'w> {
    link: &'l Link<'w>,
    /// By the origin of the mounted router.
    explicit: FxHashMap<Node<'w>, Vec<Mount<'w>>>,
    calls: Calls<'w>,
}

impl<'l, 'w> Mounts<'l, 'w> {
    fn among(link: &'l Link<'w>, modules: &[&'w Module]) -> Self {
        let mut explicit: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (child, mount) in calls_in(modules).filter_map(|call| mounted_by(link, call)) {
            explicit.entry(child).or_default().push(mount);
        }
        Mounts { link, explicit, calls: Calls::among(modules) }
    }

    fn of(&self, origin: Node<'w>) -> Vec<Mount<'w>> {
        if let Some(explicit) = self.explicit.get(&origin) {
            return explicit.clone();
        }
        let parent = match (origin.kind(), origin.name().unwrap_or_default()) {
            (Kind::Parameter, _) => return self.of_parameter(origin),
            (Kind::Call, "Subrouter") => Chain::ending_in(origin).map(|chain| chain.receiver),
            (Kind::Call, name) if GROUPING.contains(&name) || matches!(name, "With" | "Use") => origin.receiver(),
            _ => None,
        };
        parent.map(|parent| Mount::new(origin, router(self.link, parent), String::new())).into_iter().collect()
    }

    /// A function gets its router from each group that it is given to, and from each of its callers.
    fn of_parameter(&self, parameter: Node<'w>) -> Vec<Mount<'w>> {
        let link = self.link;
        let is_given_it = |call: &Node<'w>| call.positional().any(|it| function_named(link, it) == parameter.parent());
        let groups = GROUPING.into_iter().flat_map(|name| self.calls.named(name)).filter(is_given_it);
        let groups = groups.filter_map(|it| Some(Mount::new(it, router(link, it.receiver()?), group_prefix(link, it))));
        let callers = self.calls.giving(link, parameter).into_iter();
        groups.chain(callers.map(|(call, given)| Mount::new(call, router(link, given), String::new()))).collect()
    }
}
