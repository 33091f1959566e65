//! The routes that Flask, FastAPI and Starlette applications declare.
//!
//! An endpoint's nodes are its handler, the calls that declare and mount it, and their routers.

use rustc_hash::FxHashMap;
use testaudit_analysis::evaluate::{Arguments, Endpoint, EndpointKind, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::routes::{Mount, Router, Routers, Served};

use super::{maker, patterns, text_of};
use crate::names::{argument, attribute, external_path, last_name, strings};

pub(super) const VERBS: &[&str] = &["get", "post", "put", "patch", "delete", "head", "options"];

pub(super) fn endpoints<'w>(link: &Link<'w>, calls: &[Node<'w>]) -> Vec<Endpoint> {
    let mut mounts = FxHashMap::<_, Vec<_>>::default();
    for (child, mount) in calls.iter().flat_map(|&call| mount(link, call).into_iter().chain(listed_in(link, call))) {
        mounts.entry(child).or_default().push(mount);
    }
    let mut routers = Routers::new(link, |origin| mounts.get(&origin).cloned().unwrap_or_default());
    let mut endpoints = Vec::new();
    for &call in calls {
        let Some((paths, handlers)) = route(link, call) else { continue };
        let router =
            call.receiver().filter(|_| call.name() != Some("Route")).map_or(Router::new(call), |it| router(link, it));
        for Served { path, through } in paths.iter().flat_map(|path| routers.served(&router, path)) {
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

/// The URL of the only route whose handler has this name. Values that its path does not take go into the query.
pub(super) fn url_for<'w>(machine: &Machine<'_, 'w>, name: &str, values: &Arguments<'w>) -> Option<Value<'w>> {
    let endpoints = machine.endpoints();
    let is_named =
        |endpoint: &Endpoint| machine.link().node(endpoint.declaration).and_then(Node::name) == Some(last_name(name));
    let mut paths = endpoints.iter().filter_map(|endpoint| endpoint.path().filter(|_| is_named(endpoint)));
    let path = paths.next().filter(|first| paths.all(|other| other == *first) && !values.open)?;
    let is_for_query =
        |name: &str| !name.starts_with('_') && patterns::variables(path).all(|variable| variable != name);
    let query = values
        .keywords
        .iter()
        .filter(|(name, _)| is_for_query(name))
        .map(|(name, value)| format!("{name}={}", value.sketch()));
    let (path, query) = (patterns::filled(path, &[], &values.keyword_record()), query.collect::<Vec<_>>().join("&"));
    Some(Value::text(&if query.is_empty() { path } else { format!("{path}?{query}") }))
}

/// Whether a decorator may make its function the handler of a route.
pub(super) fn is_decorator(decorator: Node<'_>) -> bool {
    let is_known = |name: &str| VERBS.contains(&name) || matches!(name, "route" | "api_route" | "custom_route");
    decorator.receiver().is_some() && decorator.name().is_some_and(is_known)
}

/// The function of each HTTP method.
type Handlers<'w> = Vec<(&'w str, Node<'w>)>;

/// The paths that a call declares, and their handlers.
fn route<'w>(link: &Link<'w>, call: Node<'w>) -> Option<(Vec<String>, Handlers<'w>)> {
    let name = call.name()?;
    let handler = match name {
        "add_url_rule" => argument(call, 2, "view_func")?,
        "add_api_route" | "add_route" => argument(call, 1, "endpoint").or(call.keyword("route"))?,
        "Route" if is_of_starlette(link, call) => argument(call, 1, "endpoint")?,
        "add_resource" => call.argument(0)?,
        // The decorator may also be called on a function that is defined elsewhere.
        _ if is_decorator(call) && call.role() == Role::Callee => call.parent()?.argument(0)?,
        _ if is_decorator(call) => call.parent().filter(|it| it.is(Kind::Annotation))?.parent()?,
        _ => return None,
    };
    let first = argument(call, 0, "path").or_else(|| call.keyword("rule"))?;
    let written: Vec<_> = if name == "add_resource" { call.positional().skip(1).collect() } else { vec![first] };
    let paths =
        written.into_iter().filter_map(|path| text_of(link, path)).filter(|it| it.is_empty() || it.starts_with('/'));
    let listed = call.keyword("methods").map(|methods| strings(link.value_of(methods)).collect::<Vec<_>>());
    let view = link.value_of(handler);
    let view = view.receiver().filter(|_| view.name() == Some("as_view")).map_or(view, |class| link.value_of(class));
    let handlers = match view.kind() {
        Kind::Class => methods_of(link, view, listed),
        Kind::Function => {
            let methods = listed.unwrap_or_else(|| vec![if VERBS.contains(&name) { name } else { "get" }]);
            methods.into_iter().map(|method| (method, view)).collect()
        }
        _ => return None,
    };
    Some((paths.collect(), handlers))
}

/// A class has a function for each HTTP method, or else one `dispatch_request` for all that are listed.
fn methods_of<'w>(link: &Link<'w>, class: Node<'w>, listed: Option<Vec<&'w str>>) -> Handlers<'w> {
    let listed = listed.or_else(|| Some(strings(attribute(link, class, "methods")?).collect()));
    let is_listed =
        |verb: &str, usual| listed.as_ref().map_or(usual, |all| all.iter().any(|it| it.eq_ignore_ascii_case(verb)));
    let handler = |verb: &'w str| {
        let own = link.class_member(class, verb).filter(|_| is_listed(verb, true));
        Some((
            verb,
            own.or_else(|| link.class_member(class, "dispatch_request").filter(|_| is_listed(verb, verb == "get")))?,
        ))
    };
    VERBS.iter().copied().filter_map(handler).collect()
}

fn is_of_starlette<'w>(link: &Link<'w>, call: Node<'w>) -> bool {
    external_path(link, call).is_some_and(|path| path.starts_with("starlette.") || path.starts_with("fastapi."))
}

/// The routes and mounts in the `routes` of an application, router or `Mount`, and the application that a `Mount` serves.
fn listed_in<'w>(link: &Link<'w>, call: Node<'w>) -> Vec<(Node<'w>, Mount<'w>)> {
    if !matches!(call.name(), Some("Mount" | "Router" | "Starlette" | "FastAPI")) || !is_of_starlette(link, call) {
        return Vec::new();
    }
    let prefix = argument(call, 0, "path").and_then(|path| text_of(link, path)).unwrap_or_default();
    let listed = call.keyword("routes").into_iter().flat_map(|list| link.value_of(list).children());
    let children = listed.chain(argument(call, 1, "app")).filter_map(|child| maker(link, child));
    children.map(|child| (child, Mount::new(call, Router::new(call), prefix.clone()))).collect()
}

/// The mount that a call makes, with the origin of the router that it mounts.
fn mount<'w>(link: &Link<'w>, call: Node<'w>) -> Option<(Node<'w>, Mount<'w>)> {
    // Flask's prefix replaces the blueprint's own, and FastAPI's goes before it.
    let (keyword, replaces) = match call.name()? {
        "register_blueprint" => ("url_prefix", true),
        "include_router" => ("prefix", false),
        "add_namespace" => ("path", true),
        "mount" => {
            let (path, app) = (text_of(link, argument(call, 0, "path")?)?, maker(link, argument(call, 1, "app")?)?);
            return Some((app, Mount::new(call, router(link, call.receiver()?), path)));
        }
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
    match origin.name() {
        // Flask-RESTful's `Api` serves its resources on the application or blueprint that it is given.
        Some("Api")
            if let Some(app) = origin.argument(0).filter(|it| maker(link, *it).and_then(Node::name) != Some("Api")) =>
        {
            let app = router(link, app);
            Router { prefix: app.prefix + &prefix.unwrap_or_default(), ..app }
        }
        Some("Namespace") => {
            let by_name = || Some(format!("/{}", text_of(link, argument(origin, 0, "name")?)?));
            Router { origin, prefix: keyword_text(link, origin, "path").or_else(by_name).unwrap_or_default() }
        }
        _ => Router { origin, prefix: prefix.unwrap_or_default() },
    }
}

fn keyword_text<'w>(link: &Link<'w>, call: Node<'w>, keyword: &str) -> Option<String> {
    text_of(link, call.keyword(keyword)?)
}
