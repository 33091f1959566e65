//! The routes that Flask and FastAPI applications declare.
//!
//! An endpoint's nodes are its handler, the calls that declare and mount it, and their routers.

use rustc_hash::FxHashMap;
use testaudit_analysis::evaluate::{Endpoint, EndpointKind};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node};
use testaudit_syntax::routes::{Mount, Router, Routers, Served};

use super::{maker, text_of};
use crate::names::{argument, strings};

pub(super) const VERBS: &[&str] = &["get", "post", "put", "patch", "delete", "head", "options"];

pub(super) fn endpoints<'w>(link: &Link<'w>, calls: &[Node<'w>]) -> Vec<Endpoint> {
    let mut mounts = FxHashMap::<_, Vec<_>>::default();
    for (child, mount) in calls.iter().filter_map(|&call| mount(link, call)) {
        mounts.entry(child).or_default().push(mount);
    }
    let mut routers = Routers::new(link, |origin| mounts.get(&origin).cloned().unwrap_or_default());
    let mut endpoints = Vec::new();
    for &call in calls {
        let (Some(receiver), Some((path, handlers))) = (call.receiver(), route(link, call)) else { continue };
        for Served { path, through } in routers.served(&router(link, receiver), &path) {
            let around = || through.iter().copied().filter(|node| node.is(Kind::Call));
            endpoints.extend(handlers.iter().map(|(method, handler)| Endpoint {
                kind: EndpointKind::Route { method: method.to_uppercase(), path: path.clone() },
                declaration: handler.id(),
                nodes: [*handler, call].into_iter().chain(around()).map(Node::id).collect(),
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

/// The mount that a call makes, with the origin of the router that it mounts.
fn mount<'w>(link: &Link<'w>, call: Node<'w>) -> Option<(Node<'w>, Mount<'w>)> {
    // Flask's prefix replaces the blueprint's own, and FastAPI's goes before it.
    let (keyword, replaces) = match call.name()? {
        "register_blueprint" => ("url_prefix", true),
        "include_router" => ("prefix", false),
        _ => return None,
    };
    let mounted = call.argument(0).or_else(|| call.keyword("router")).or_else(|| call.keyword("blueprint"))?;
    let (child, parent) = (maker(link, mounted)?, router(link, call.receiver()?));
    let prefix = keyword_text(link, call, keyword);
    let replaces_own_prefix = replaces && prefix.is_some();
    Some((child, Mount { call, parent, prefix: prefix.unwrap_or_default(), replaces_own_prefix }))
}

fn router<'w>(link: &Link<'w>, written: Node<'w>) -> Router<'w> {
    let Some(origin) = maker(link, written) else { return Router::new(written) };
    let prefix = ["url_prefix", "prefix"].into_iter().find_map(|keyword| keyword_text(link, origin, keyword));
    Router { origin, prefix: prefix.unwrap_or_default() }
}

fn keyword_text<'w>(link: &Link<'w>, call: Node<'w>, keyword: &str) -> Option<String> {
    text_of(link, call.keyword(keyword)?)
}
