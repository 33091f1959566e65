//! The calls that register a route on a router.

use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::routes::Router;

use super::instances::{Callers, Instance};
use super::routers::router;
use crate::nodes::{constant, option};

pub(super) const METHODS: &[&str] = &["get", "post", "put", "patch", "delete", "del", "head", "options", "all"];

pub(super) struct Route<'w> {
    pub router: Router<'w>,
    pub path: String,
    /// In capitals, or empty for any.
    pub method: String,
    pub declaration: Node<'w>,
    pub handlers: Vec<Node<'w>>,
}

/// What one registration says, which may be of several methods and paths.
struct Registration<'w> {
    methods: Vec<String>,
    paths: Vec<String>,
    declaration: Node<'w>,
    handlers: Vec<Node<'w>>,
}

pub(super) fn routes<'w>(callers: &Callers<'_, 'w>, call: Node<'w>) -> Vec<Route<'w>> {
    let (link, is_indexed) = (callers.link, call.child(Role::Callee).is_some_and(|callee| callee.is(Kind::Index)));
    let is_named = call.name().is_some_and(|it| METHODS.contains(&it) || matches!(it, "route" | "openapi" | "on"));
    let router = call.receiver().filter(|_| is_named || is_indexed).and_then(|receiver| router(link, receiver));
    let (Some(router), Some(first)) = (router, call.argument(0)) else { return Vec::new() };
    let mut routes = Vec::new();
    for instance in callers.instances(first) {
        for Registration { methods, paths, declaration, handlers } in read(link, &instance, call, &router) {
            let pairs = methods.iter().flat_map(|method| paths.iter().map(move |path| (method, path)));
            routes.extend(pairs.map(|(method, path)| Route {
                router: router.clone(),
                path: path.clone(),
                method: method.to_uppercase().replace("ALL", "").replace('*', ""),
                declaration,
                handlers: handlers.clone(),
            }));
        }
    }
    routes
}

fn read<'w>(link: &Link<'w>, instance: &Instance<'w>, call: Node<'w>, router: &Router<'w>) -> Vec<Registration<'w>> {
    let arguments: Vec<_> = call.positional().flat_map(|argument| instance.arguments(link, argument)).collect();
    let (declaration, first) = (instance.site.unwrap_or(call), constant(link, arguments[0]));
    let by_path = |methods, arguments| with_path(link, instance, router, (methods, declaration), arguments);
    let registration = match call.name() {
        // Hapi also takes a list of routes.
        Some("route") if first.is(Kind::Collection) => {
            return rows(link, first, 0)
                .into_iter()
                .filter_map(|row| with_options(link, instance, row, row, &[]))
                .collect();
        }
        Some("route") => with_options(link, instance, declaration, first, &[]),
        Some("openapi") => {
            let options = first.argument(0).filter(|_| first.is(Kind::Call)).map_or(first, |it| constant(link, it));
            with_options(link, instance, declaration, options, arguments.get(1..2).unwrap_or_default())
        }
        Some("on") if arguments.len() > 2 => by_path(texts(link, instance, first), &arguments[1..]),
        Some("on") => None,
        Some("del") => by_path(vec!["delete".to_owned()], &arguments),
        Some(method) => by_path(vec![method.to_owned()], &arguments),
        None => method_in_brackets(link, instance, call).and_then(|method| by_path(vec![method], &arguments)),
    };
    registration.into_iter().collect()
}

/// The records in a list, and in the lists that it spreads.
fn rows<'w>(link: &Link<'w>, written: Node<'w>, depth: usize) -> Vec<Node<'w>> {
    let value = constant(link, written.child(Role::Value).filter(|_| written.is(Kind::Spread)).unwrap_or(written));
    match value.is(Kind::Collection) && depth < link.limits().resolution_depth {
        true => value.children().flat_map(|row| rows(link, row, depth + 1)).collect(),
        false => vec![value],
    }
}

/// The method of `router[method](…)` or `router[method.toLowerCase()](…)`.
fn method_in_brackets<'w>(link: &Link<'w>, instance: &Instance<'w>, call: Node<'w>) -> Option<String> {
    let key = call.child(Role::Callee)?.argument(0)?;
    let key = key.receiver().filter(|_| key.name() == Some("toLowerCase")).unwrap_or(key);
    instance.text(link, key).map(|method| method.to_lowercase()).filter(|method| METHODS.contains(&method.as_str()))
}

/// `router.get(path, …handlers)`, or `router.route(path).get(…handlers)`.
fn with_path<'w>(
    link: &Link<'w>,
    instance: &Instance<'w>,
    router: &Router<'w>,
    (methods, declaration): (Vec<String>, Node<'w>),
    arguments: &[Node<'w>],
) -> Option<Registration<'w>> {
    // Koa may give the route a name before its path.
    let is_named = arguments.len() > 2 && arguments[..2].iter().all(|it| instance.text(link, *it).is_some());
    let arguments = &arguments[usize::from(is_named)..];
    let mut paths = texts(link, instance, arguments[0]);
    paths.retain(|path| path.is_empty() || path.starts_with(['/', '*']));
    let mut handlers = arguments[usize::from(!paths.is_empty())..].to_vec();
    // A parameter may as well be an HTTP client or a cache, which take no function.
    let last = constant(link, *handlers.last()?);
    let may_be_a_function = matches!(last.kind(), Kind::Call | Kind::Member) && instance.site.is_none();
    let has_handler = last.is(Kind::Function) || may_be_a_function || option(last, "handler").is_some();
    if paths.is_empty() && !router.prefix.is_empty() && has_handler {
        paths.push(String::new());
    }
    // A helper may call the handler that it is given from one of its own.
    let given = instance.site.into_iter().flat_map(Node::positional);
    let wrapped: Vec<_> = given.filter(|it| constant(link, *it).is(Kind::Function) && !handlers.contains(it)).collect();
    handlers.extend(wrapped);
    (has_handler || !router.origin.is(Kind::Parameter)).then_some(Registration {
        methods,
        paths,
        declaration,
        handlers,
    })
}

/// The options of Fastify's and Hapi's `route`, or of Hono's `createRoute`.
fn with_options<'w>(
    link: &Link<'w>,
    instance: &Instance<'w>,
    declaration: Node<'w>,
    options: Node<'w>,
    handlers: &[Node<'w>],
) -> Option<Registration<'w>> {
    let paths = texts(link, instance, options.keyword("url").or(options.keyword("path"))?);
    let methods = texts(link, instance, options.keyword("method")?);
    Some(Registration { methods, paths, declaration, handlers: [&[options], handlers].concat() })
}

/// A text, each text of a list, or the path that a regular expression spells.
pub(super) fn texts<'w>(link: &Link<'w>, instance: &Instance<'w>, node: Node<'w>) -> Vec<String> {
    let value = constant(link, instance.resolve(link, node));
    match value.kind() {
        Kind::Collection => value.children().filter_map(|item| instance.text(link, item)).collect(),
        Kind::Pattern => path_of_pattern(value.text()).into_iter().collect(),
        _ => instance.text(link, node).into_iter().collect(),
    }
}

/// `/^\/blob\/(.*)$/` is `/blob/*`. Any other group that fills a segment is a variable, named by its number.
fn path_of_pattern(pattern: &str) -> Option<String> {
    let (mut groups, pattern) = (0.., pattern.strip_prefix('^')?.trim_end_matches('$').trim_end_matches(r"\/?"));
    let segment = |segment: &str| match segment {
        "(.*)" | "(.+)" | ".*" | ".+" => Some("*".to_owned()),
        _ if segment.starts_with('(') && segment.ends_with(')') => Some(format!(":{}", groups.next()?)),
        _ => Some(segment.replace(r"\.", ".")).filter(|it| !it.contains(['\\', '(', ')', '[', '|', '?', '*', '+'])),
    };
    let segments: Option<Vec<_>> = pattern.replace(r"[^\/]", "[^/]").split(r"\/").map(segment).collect();
    Some(segments?.join("/"))
}
