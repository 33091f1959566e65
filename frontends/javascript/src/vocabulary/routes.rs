//! Finds the routes of Express, Hono, Fastify and routers like them, with the prefixes that they are
//! mounted under.

use testaudit_analysis::evaluate::{Endpoint, EndpointKind};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::http::route_path;
use testaudit_syntax::texts::constant_text;

use super::package;
use crate::nodes::{constant, external_path, unawaited, uncast};

const METHODS: &[&str] = &["get", "post", "put", "patch", "delete", "head", "options", "all"];

/// Other methods that give back their router.
const CHAINED: &[&str] = &["use", "route", "basePath", "register", "withTypeProvider", "onError", "notFound"];

const FRAMEWORKS: &[&str] =
    &["express", "hono", "fastify", "@hono/zod-openapi", "express-promise-router", "@koa/router", "koa-router"];

/// Bounds the variables and factories behind a router, and the routers around it.
const DEEPEST: usize = 8;
const MOST_PREFIXES: usize = 32;

/// A router, known by the expression that makes it or the parameter that receives it, and the path
/// that the calls chained onto it have added.
struct Router<'w> {
    origin: Node<'w>,
    path: String,
}

struct Mount<'w> {
    parent: Router<'w>,
    child: Node<'w>,
}

pub(super) fn find<'w>(link: &Link<'w>, calls: &[Node<'w>]) -> Vec<Endpoint> {
    let mounts: Vec<Mount<'w>> = calls.iter().filter_map(|&call| mount(link, call)).collect();
    let mut endpoints = Vec::new();
    for &call in calls {
        let Some((router, methods, handlers)) = route(link, call) else { continue };
        for prefix in prefixes(&mounts, router.origin, 0) {
            endpoints.extend(methods.iter().map(|method| Endpoint {
                kind: EndpointKind::Route {
                    method: method.to_uppercase().replace("ALL", ""),
                    path: route_path(&[&prefix, &router.path]),
                },
                declaration: call.id(),
                nodes: handlers.iter().map(|handler| handler.id()).collect(),
            }));
        }
    }
    endpoints
}

/// `router.get(path, …handlers)`, `router.route(path).get(…handlers)`, or Fastify's `route(options)`.
fn route<'w>(link: &Link<'w>, call: Node<'w>) -> Option<(Router<'w>, Vec<String>, Vec<Node<'w>>)> {
    let name = call.name().filter(|name| METHODS.contains(name) || *name == "route")?;
    let (first, mut router) = (call.argument(0)?, router(link, call.receiver()?, 0)?);
    if name == "route" {
        let options = constant(link, first);
        router.path = route_path(&[&router.path, &constant_text(link, options.keyword("url")?)?]);
        let methods = options.keyword("method")?.subtree().filter_map(Node::string).map(str::to_owned);
        return Some((router, methods.collect(), vec![options]));
    }
    let path = constant_text(link, first).filter(|path| path.is_empty() || path.starts_with(['/', '*']));
    let handlers: Vec<Node<'w>> = call.positional().skip(usize::from(path.is_some())).collect();
    // A parameter may as well be an HTTP client or a cache, which take no function.
    let last = constant(link, *handlers.last()?);
    let has_handler =
        matches!(last.kind(), Kind::Function | Kind::Call | Kind::Member) || last.keyword("handler").is_some();
    let is_sure = has_handler || !router.origin.is(Kind::Parameter);
    let has_path = path.is_some() || !router.path.is_empty() && has_handler;
    router.path = route_path(&[&router.path, &path.unwrap_or_default()]);
    (is_sure && has_path).then(|| (router, vec![name.to_owned()], handlers))
}

/// `use(prefix, router)`, Hono's `route(prefix, router)`, or Fastify's `register(plugin, { prefix })`.
fn mount<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Mount<'w>> {
    let (prefix, child) = match call.name()? {
        "use" | "route" => (call.argument(0), router(link, call.positional().last()?, 0)?.origin),
        "register" => {
            (call.argument(1).and_then(|options| options.keyword("prefix")), plugin(link, call.argument(0)?)?)
        }
        _ => return None,
    };
    let mut parent = router(link, call.receiver()?, 0)?;
    parent.path =
        route_path(&[&parent.path, &prefix.and_then(|prefix| constant_text(link, prefix)).unwrap_or_default()]);
    Some(Mount { parent, child })
}

/// The parameter through which a Fastify plugin gets its instance.
fn plugin<'w>(link: &Link<'w>, argument: Node<'w>) -> Option<Node<'w>> {
    let plugin = match link.follow(argument) {
        module if argument.is(Kind::Import) && module.function().is_none() => {
            link.follow_definition(link.member(&module, "default")).node()?
        }
        _ => constant(link, argument),
    };
    plugin.argument(0).map_or(plugin, |wrapped| constant(link, wrapped)).child(Role::Parameter)
}

fn prefixes<'w>(mounts: &[Mount<'w>], origin: Node<'w>, depth: usize) -> Vec<String> {
    let mut found = Vec::new();
    for mount in mounts.iter().filter(|mount| mount.child == origin && mount.parent.origin != origin && depth < DEEPEST)
    {
        if found.len() < MOST_PREFIXES {
            let outer = prefixes(mounts, mount.parent.origin, depth + 1);
            found.extend(outer.iter().map(|outer| route_path(&[outer, &mount.parent.path])));
        }
    }
    found.sort_unstable();
    found.dedup();
    if found.is_empty() { vec![String::new()] } else { found }
}

fn router<'w>(link: &Link<'w>, expression: Node<'w>, depth: usize) -> Option<Router<'w>> {
    let node = Some(unawaited(uncast(expression))).filter(|_| depth < DEEPEST)?;
    if !matches!(node.kind(), Kind::Call | Kind::Construct) {
        let variable = link.follow(node).node()?;
        return match variable.writer().filter(|writer| writer.is(Kind::Parameter)) {
            Some(origin) => Some(Router { origin, path: String::new() }),
            None if variable.is(Kind::Name) => router(link, variable.writes().find_map(Node::initializer)?, depth + 1),
            None => router(link, variable, depth + 1),
        };
    }
    let (callee, name) = (node.child(Role::Callee)?, node.name().unwrap_or_default());
    if external_path(link, callee).is_some_and(|path| FRAMEWORKS.contains(&package(&path))) {
        let prefix = node.argument(0).and_then(|options| constant_text(link, options.keyword("prefix")?));
        return Some(Router { origin: node, path: prefix.unwrap_or_default() });
    }
    if let Some(factory) = link.follow(callee).function() {
        return router(link, factory.statements().last()?, depth + 1);
    }
    let mut router =
        router(link, node.receiver().filter(|_| METHODS.contains(&name) || CHAINED.contains(&name))?, depth)?;
    if matches!(name, "basePath" | "route") && node.argument(1).is_none() {
        router.path = route_path(&[
            &router.path,
            &node.argument(0).and_then(|path| constant_text(link, path)).unwrap_or_default(),
        ]);
    }
    Some(router)
}
