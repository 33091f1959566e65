//! Which router an expression stands for, and the calls that attach one router to another.

use rustc_hash::FxHashSet;
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::http::route_path;
use testaudit_syntax::routes::{Mount, Router};
use testaudit_syntax::texts::constant_text;

use super::declarations::{METHODS, texts};
use super::instances::Callers;
use crate::nodes::{constant, external_path, option, unawaited, uncast};
use crate::vocabulary::package;

/// Other methods that give back their router.
const CHAINED: &[&str] = &[
    "use",
    "route",
    "basePath",
    "register",
    "withTypeProvider",
    "onError",
    "notFound",
    "openapi",
    "on",
    "routes",
    "middleware",
    "prefix",
];

const FRAMEWORKS: &[&str] = &[
    "express",
    "express-promise-router",
    "hono",
    "@hono/zod-openapi",
    "fastify",
    "koa",
    "@koa/router",
    "koa-router",
    "@hapi/hapi",
];

/// Each mount, with the origin of the router that it mounts. `origins` are those of the routers that have routes.
pub(super) fn mounts<'w>(
    callers: &Callers<'_, 'w>,
    calls: &[Node<'w>],
    origins: impl Iterator<Item = Node<'w>>,
) -> Vec<(Node<'w>, Mount<'w>)> {
    let mut mounts: Vec<_> = calls.iter().filter_map(|&call| mounts_by(callers, call)).flatten().collect();
    let mut pending: Vec<_> = origins.chain(mounts.iter().map(|(_, mount)| mount.parent.origin)).collect();
    let mut seen = FxHashSet::default();
    while let Some(origin) = pending.pop() {
        if origin.is(Kind::Parameter) && seen.insert(origin) {
            let given = routers_given(callers, origin).unwrap_or_default();
            pending.extend(given.iter().map(|mount| mount.parent.origin));
            mounts.extend(given.into_iter().map(|mount| (origin, mount)));
        }
    }
    mounts
}

/// `use(prefix, …routers)`, Hono's `route(prefix, router)`, or `register(plugin, options)` of Fastify and Hapi.
fn mounts_by<'w>(callers: &Callers<'_, 'w>, call: Node<'w>) -> Option<Vec<(Node<'w>, Mount<'w>)>> {
    let (link, name) = (callers.link, call.name().filter(|name| matches!(*name, "use" | "route" | "register"))?);
    let (parent, first) = (router(link, call.receiver()?)?, call.argument(0)?);
    if name == "register" && matches!(constant(link, first).kind(), Kind::Record | Kind::Collection) {
        return Some(hapi_plugins(link, call, &parent));
    }
    // Koa's `use(mount(prefix, application))`.
    let is_a_mount =
        first.child(Role::Callee).and_then(|it| external_path(link, it)).is_some_and(|it| it == "koa-mount");
    let giver = if is_a_mount { first } else { call };
    let prefix = if name == "register" { call.argument(1).and_then(prefix_option) } else { giver.argument(0) };
    let mut mounts = Vec::new();
    for instance in callers.instances(prefix.unwrap_or(first)) {
        let arguments = giver.positional().map(|argument| instance.resolve(link, argument));
        let children: Vec<_> = match name {
            "register" => arguments.take(1).filter_map(|argument| plugin(link, argument)).collect(),
            _ => arguments.filter_map(|argument| Some(router(link, argument)?.origin)).collect(),
        };
        let prefixes = prefix.filter(|_| !children.is_empty()).map(|prefix| texts(link, &instance, prefix));
        for prefix in prefixes.filter(|it| !it.is_empty()).unwrap_or_else(|| vec![String::new()]) {
            let mount = Mount::new(instance.site.unwrap_or(call), parent.clone(), route_path(&[&prefix]));
            mounts.extend(children.iter().map(|&child| (child, mount.clone())));
        }
    }
    Some(mounts)
}

/// Fastify's `{ prefix }`, or Hapi's `{ routes: { prefix } }`.
fn prefix_option(options: Node<'_>) -> Option<Node<'_>> {
    options.keyword("routes").unwrap_or(options).keyword("prefix")
}

/// Hapi takes a plugin, a record that holds one beside its options, or a list of these.
fn hapi_plugins<'w>(link: &Link<'w>, call: Node<'w>, parent: &Router<'w>) -> Vec<(Node<'w>, Mount<'w>)> {
    let given = call.argument(0).map(|given| constant(link, given)).into_iter();
    let entries = given.flat_map(|it| if it.is(Kind::Collection) { it.children().collect() } else { vec![it] });
    let mount = |entry: Node<'w>| {
        let prefix = prefix_option(constant(link, entry)).or_else(|| prefix_option(call.argument(1)?));
        let prefix = prefix.and_then(|prefix| constant_text(link, prefix)).unwrap_or_default();
        let child = plugin(link, constant(link, entry).keyword("plugin").unwrap_or(entry))?;
        Some((child, Mount::new(call, parent.clone(), route_path(&[&prefix]))))
    };
    entries.filter_map(mount).collect()
}

/// What a function registers on its parameter, it registers on each router that it is called with.
fn routers_given<'w>(callers: &Callers<'_, 'w>, parameter: Node<'w>) -> Option<Vec<Mount<'w>>> {
    let function = parameter.parent()?;
    let position = function.all(Role::Parameter).position(|own| own == parameter)?;
    let mount = |call: Node<'w>| Some(Mount::new(call, router(callers.link, call.argument(position)?)?, String::new()));
    Some(callers.of(function).into_iter().filter_map(mount).collect())
}

/// The parameter through which a plugin gets its server.
fn plugin<'w>(link: &Link<'w>, argument: Node<'w>) -> Option<Node<'w>> {
    let plugin = match link.follow(argument) {
        module @ Definition::Namespace(_) => {
            let exported = |name| link.follow_definition(link.member(&module, name)).node();
            constant(link, ["plugin", "register", "default"].into_iter().find_map(exported)?)
        }
        _ => constant(link, argument),
    };
    let plugin = option(plugin, "register").filter(|_| plugin.is(Kind::Record)).map_or(plugin, |it| constant(link, it));
    plugin.argument(0).map_or(plugin, |wrapped| constant(link, wrapped)).child(Role::Parameter)
}

/// The router that an expression stands for, with the prefix that the calls chained onto it have added.
pub(super) fn router<'w>(link: &Link<'w>, expression: Node<'w>) -> Option<Router<'w>> {
    router_within(link, expression, link.limits().resolution_depth)
}

fn router_within<'w>(link: &Link<'w>, expression: Node<'w>, steps: usize) -> Option<Router<'w>> {
    let (node, fewer) = (uncast(unawaited(uncast(expression))), steps.checked_sub(1)?);
    if !matches!(node.kind(), Kind::Call | Kind::Construct) {
        let value = value_or_parameter(link, node)?;
        return if value.is(Kind::Parameter) { Some(Router::new(value)) } else { router_within(link, value, fewer) };
    }
    let (callee, name) = (node.child(Role::Callee)?, node.name().unwrap_or_default());
    if external_path(link, callee).is_some_and(|path| FRAMEWORKS.contains(&package(&path))) {
        let prefix = node.argument(0).and_then(|options| constant_text(link, options.keyword("prefix")?));
        return Some(Router { origin: node, prefix: later_prefix(link, node).or(prefix).unwrap_or_default() });
    }
    if let Some(factory) = link.follow(callee).function() {
        return router_within(link, factory.statements().last()?, fewer);
    }
    let receiver = node.receiver().filter(|_| METHODS.contains(&name) || CHAINED.contains(&name))?;
    let mut router = router_within(link, receiver, steps)?;
    if matches!(name, "basePath" | "route") && node.argument(1).is_none() {
        let path = node.argument(0).and_then(|path| constant_text(link, path));
        router.prefix = route_path(&[&router.prefix, &path.unwrap_or_default()]);
    }
    Some(router)
}

/// What Koa's `router.prefix(path)` sets for all the routes of the router that `origin` makes.
fn later_prefix<'w>(link: &Link<'w>, origin: Node<'w>) -> Option<String> {
    let variable = origin.parent().and_then(|holder| holder.child(Role::Target)?.binding());
    let mut uses = variable.into_iter().flat_map(Node::occurrences).chain([origin]);
    let setter = |used: Node<'w>| {
        used.parent()?.parent().filter(|it| it.name() == Some("prefix") && it.receiver() == Some(used))
    };
    constant_text(link, uses.find_map(setter)?.argument(0)?)
}

/// The first value of a variable or field, or the parameter that it is.
fn value_or_parameter<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Node<'w>> {
    if let Some(field) = field_value(node) {
        return Some(field);
    }
    let variable = link.follow(node).node()?;
    match variable.writer().filter(|writer| writer.is(Kind::Parameter)) {
        Some(parameter) => Some(parameter),
        None if variable.is(Kind::Name) => variable.writes().find_map(Node::initializer),
        None => Some(variable).filter(|value| *value != node),
    }
}

/// What a class first gives to `this.field`, in its declaration or in a method.
fn field_value(member: Node<'_>) -> Option<Node<'_>> {
    let is_of_this = |it: Node<'_>| it.child(Role::Object).is_some_and(|object| object.is(Kind::This));
    let class = member.enclosing(Kind::Class).filter(|_| member.is(Kind::Member) && is_of_this(member))?;
    let is_the_field = |it: &Node<'_>| it.text() == member.text() && (is_of_this(*it) || it.owner().is_some());
    class.subtree().filter(is_the_field).find_map(Node::initializer)
}
