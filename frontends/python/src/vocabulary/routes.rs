//! The routes that Flask and FastAPI applications declare.
//!
//! An endpoint's nodes are its handler, the calls that declare and mount it, and their routers.

use testaudit_analysis::evaluate::{Endpoint, EndpointKind};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::{maker, text_of};
use crate::names::{argument, strings};

pub(super) const VERBS: &[&str] = &["get", "post", "put", "patch", "delete", "head", "options"];

/// Routers within routers, which may form a cycle.
const DEEPEST_MOUNT: usize = 4;

/// One place where a router ends up: its prefix, and the calls on the way there.
type Mount<'w> = (String, Vec<Node<'w>>);

pub(super) fn endpoints<'w>(link: &Link<'w>, calls: &[Node<'w>]) -> Vec<Endpoint> {
    let is_mounting = |call: &Node<'w>| matches!(call.name(), Some("register_blueprint" | "include_router"));
    let mountings: Vec<_> = calls.iter().copied().filter(is_mounting).collect();
    let mut endpoints = Vec::new();
    for &call in calls {
        let (Some(router), Some((path, handlers))) = (call.receiver(), route(link, call)) else { continue };
        for (prefix, around) in mounts(link, router, &mountings, 0) {
            let path = [if path.is_empty() { &prefix } else { prefix.trim_end_matches('/') }, &path].concat();
            endpoints.extend(handlers.iter().map(|(method, handler)| Endpoint {
                kind: EndpointKind::Route { method: method.to_uppercase(), path: path.clone() },
                declaration: handler.id(),
                nodes: [*handler, call].iter().chain(&around).map(|node| node.id()).collect(),
            }));
        }
    }
    endpoints
}

/// The path that a call declares, with the handler of each method.
fn route<'w>(link: &Link<'w>, call: Node<'w>) -> Option<(String, Vec<(&'w str, Node<'w>)>)> {
    let name = call.name()?;
    let handler = match name {
        "add_url_rule" => argument(call, 2, "view_func")?,
        "add_api_route" => argument(call, 1, "endpoint")?,
        _ if VERBS.contains(&name) || matches!(name, "route" | "api_route") => {
            call.parent().filter(|it| it.is(Kind::Annotation))?.parent()?
        }
        _ => return None,
    };
    let path = text_of(link, argument(call, 0, "path").or_else(|| call.keyword("rule"))?)?;
    let listed = call.keyword("methods").map(|methods| strings(link.value_of(methods)).collect::<Vec<_>>());
    let handlers = match link.value_of(handler) {
        view if view.name() == Some("as_view") => {
            let class = link.follow(view.receiver()?).class()?;
            VERBS.iter().filter_map(|&verb| Some((verb, link.class_member(class, verb)?))).collect()
        }
        function if function.is(Kind::Function) => {
            let methods = listed.unwrap_or_else(|| vec![if VERBS.contains(&name) { name } else { "get" }]);
            methods.into_iter().map(|method| (method, function)).collect()
        }
        _ => return None,
    };
    (path.is_empty() || path.starts_with('/')).then_some((path, handlers))
}

fn mounts<'w>(link: &Link<'w>, router: Node<'w>, mountings: &[Node<'w>], depth: usize) -> Vec<Mount<'w>> {
    let Some(made) = maker(link, router) else { return vec![Mount::default()] };
    let prefix = |call: Node<'w>, keyword| call.keyword(keyword).and_then(|prefix| text_of(link, prefix));
    let own = prefix(made, "url_prefix").or_else(|| prefix(made, "prefix")).unwrap_or_default();
    let mut found = Vec::new();
    for &mounting in mountings.iter().filter(|_| depth < DEEPEST_MOUNT) {
        let mounted = mounting.child(Role::Argument).and_then(|mounted| maker(link, mounted));
        let Some(parent) = mounting.receiver().filter(|_| mounted == Some(made)) else { continue };
        // Flask's prefix replaces the blueprint's own, and FastAPI's goes before it.
        let inner =
            prefix(mounting, "url_prefix").unwrap_or_else(|| prefix(mounting, "prefix").unwrap_or_default() + &own);
        for (outer, around) in mounts(link, parent, mountings, depth + 1) {
            found.push(([outer.trim_end_matches('/'), &inner].concat(), [&[made, mounting], &around[..]].concat()));
        }
    }
    if found.is_empty() { vec![(own, vec![made])] } else { found }
}
