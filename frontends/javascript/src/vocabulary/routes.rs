//! Finds the routes of Express, Hono, Fastify and routers like them, with the prefixes that they are
//! mounted under.

use rustc_hash::FxHashMap;
use testaudit_analysis::evaluate::{Endpoint, EndpointKind};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::http::route_path;
use testaudit_syntax::routes::{Mount, Router, Routers};
use testaudit_syntax::texts::constant_text;

use super::package;
use crate::nodes::{constant, external_path, unawaited, uncast};

const METHODS: &[&str] = &["get", "post", "put", "patch", "delete", "head", "options", "all"];

/// Other methods that give back their router.
const CHAINED: &[&str] = &["use", "route", "basePath", "register", "withTypeProvider", "onError", "notFound"];

const FRAMEWORKS: &[&str] =
    &["express", "hono", "fastify", "@hono/zod-openapi", "express-promise-router", "@koa/router", "koa-router"];

pub(super) fn find<'w>(link: &Link<'w>, calls: &[Node<'w>]) -> Vec<Endpoint> {
    let mut mounts = FxHashMap::<_, Vec<_>>::default();
    for (child, mount) in calls.iter().filter_map(|&call| mount(link, call)) {
        mounts.entry(child).or_default().push(mount);
    }
    let mut routers = Routers::new(link, |origin| mounts.get(&origin).cloned().unwrap_or_default());
    let mut endpoints = Vec::new();
    for &call in calls {
        let Some(Route { router, path, methods, handlers }) = route(link, call) else { continue };
        for served in routers.served(&router, &path) {
            endpoints.extend(methods.iter().map(|method| Endpoint {
                kind: EndpointKind::Route {
                    method: method.to_uppercase().replace("ALL", ""),
                    path: route_path(&[&served.path]),
                },
                declaration: call.id(),
                nodes: handlers.iter().map(|handler| handler.id()).collect(),
            }));
        }
    }
    endpoints
}

struct Route<'w> {
    router: Router<'w>,
    path: String,
    methods: Vec<String>,
    handlers: Vec<Node<'w>>,
}

/// `router.get(path, …handlers)`, `router.route(path).get(…handlers)`, or Fastify's `route(options)`.
fn route<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Route<'w>> {
    let name = call.name().filter(|name| METHODS.contains(name) || *name == "route")?;
    let (first, router) = (call.argument(0)?, router(link, call.receiver()?, 0)?);
    if name == "route" {
        let options = constant(link, first);
        let path = constant_text(link, options.keyword("url")?)?;
        let methods = options.keyword("method")?.subtree().filter_map(Node::string).map(str::to_owned);
        return Some(Route { router, path, methods: methods.collect(), handlers: vec![options] });
    }
    let path = constant_text(link, first).filter(|path| path.is_empty() || path.starts_with(['/', '*']));
    let handlers: Vec<Node<'w>> = call.positional().skip(usize::from(path.is_some())).collect();
    // A parameter may as well be an HTTP client or a cache, which take no function.
    let last = constant(link, *handlers.last()?);
    let has_handler =
        matches!(last.kind(), Kind::Function | Kind::Call | Kind::Member) || last.keyword("handler").is_some();
    let is_sure = has_handler || !router.origin.is(Kind::Parameter);
    let has_path = path.is_some() || !router.prefix.is_empty() && has_handler;
    (is_sure && has_path).then(|| Route {
        router,
        path: path.unwrap_or_default(),
        methods: vec![name.to_owned()],
        handlers,
    })
}

/// `use(prefix, router)`, Hono's `route(prefix, router)`, or Fastify's `register(plugin, { prefix })`, with the
/// origin of the router that it mounts.
fn mount<'w>(link: &Link<'w>, call: Node<'w>) -> Option<(Node<'w>, Mount<'w>)> {
    let (prefix, child) = match call.name()? {
        "use" | "route" => (call.argument(0), router(link, call.positional().last()?, 0)?.origin),
        "register" => {
            (call.argument(1).and_then(|options| options.keyword("prefix")), plugin(link, call.argument(0)?)?)
        }
        _ => return None,
    };
    let parent = router(link, call.receiver()?, 0)?;
    let prefix = prefix.and_then(|prefix| constant_text(link, prefix)).unwrap_or_default();
    Some((child, Mount::new(call, parent, route_path(&[&prefix]))))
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

/// The router that an expression stands for, with the prefix that the calls chained onto it have added.
fn router<'w>(link: &Link<'w>, expression: Node<'w>, depth: usize) -> Option<Router<'w>> {
    let node = Some(unawaited(uncast(expression))).filter(|_| depth < link.limits().resolution_depth)?;
    if !matches!(node.kind(), Kind::Call | Kind::Construct) {
        let variable = link.follow(node).node()?;
        return match variable.writer().filter(|writer| writer.is(Kind::Parameter)) {
            Some(origin) => Some(Router::new(origin)),
            None if variable.is(Kind::Name) => router(link, variable.writes().find_map(Node::initializer)?, depth + 1),
            None => router(link, variable, depth + 1),
        };
    }
    let (callee, name) = (node.child(Role::Callee)?, node.name().unwrap_or_default());
    if external_path(link, callee).is_some_and(|path| FRAMEWORKS.contains(&package(&path))) {
        let prefix = node.argument(0).and_then(|options| constant_text(link, options.keyword("prefix")?));
        return Some(Router { origin: node, prefix: prefix.unwrap_or_default() });
    }
    if let Some(factory) = link.follow(callee).function() {
        return router(link, factory.statements().last()?, depth + 1);
    }
    let mut router =
        router(link, node.receiver().filter(|_| METHODS.contains(&name) || CHAINED.contains(&name))?, depth)?;
    if matches!(name, "basePath" | "route") && node.argument(1).is_none() {
        router.prefix = route_path(&[
            &router.prefix,
            &node.argument(0).and_then(|path| constant_text(link, path)).unwrap_or_default(),
        ]);
    }
    Some(router)
}
