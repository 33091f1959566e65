//! The routes that a test declares for itself. A request to one earns the real route of that path nothing.

use testaudit_ir::{Kind, Module, Node, Role};

use super::footprint::Subject;
use super::layout::Layout;
use crate::evaluate::OwnRoutes;

pub(super) fn are_declared_in<'w>(layout: &Layout<'_, 'w>, file: &'w Module) -> bool {
    file.root().subtree().any(|node| declares_a_route(layout, node))
}

/// A call or a decorator that gives a path a handler which is written in place.
pub(super) fn declares_a_route<'w>(layout: &Layout<'_, 'w>, call: Node<'w>) -> bool {
    let handler = || call.child(Role::Block).or(call.positional().last()).filter(|it| it.is(Kind::Function));
    call.is(Kind::Call)
        && call.name().is_some_and(|name| layout.testing.route_makers.has_in_any_case(name))
        && call.argument(0).and_then(Node::string).is_some_and(|path| path.contains('/'))
        && (handler().is_some() || call.parent().is_some_and(|outer| outer.is(Kind::Annotation)))
}

pub(super) fn of(subject: &Subject<'_, '_>) -> Option<OwnRoutes> {
    let footprint = subject.whole_footprint();
    let route = |call: &Node<'_>| {
        // A pattern may start with its method.
        let (written, name) = (call.argument(0)?.text(), call.name()?);
        let (method, path) = written.split_once(' ').unwrap_or((name, written));
        Some((method.to_uppercase(), path.to_owned()))
    };
    let is_in_a_handler = |name: Node<'_>| footprint.routes.iter().any(|route| route.contains(name));
    let calls_production =
        footprint.production.iter().any(|(name, _)| name.role() == Role::Callee && !is_in_a_handler(*name));
    let routes: Vec<_> = footprint.routes.iter().filter_map(route).collect();
    (!routes.is_empty() && !footprint.apps.is_empty())
        .then_some(OwnRoutes { routes, may_be_upstream: calls_production })
}
