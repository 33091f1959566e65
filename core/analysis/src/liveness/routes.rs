//! The routes that a test declares for itself. A request to one earns the real route of that path nothing.

use testaudit_ir::{Kind, Module, Node, Role};

use super::footprint::Subject;
use super::layout::Layout;
use crate::evaluate::OwnRoute;

const METHODS: &[&str] = &["DELETE", "GET", "PATCH", "POST", "PUT"];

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

/// Those that are sure to get the test's requests for their path.
pub(super) fn of(subject: &Subject<'_, '_>) -> Vec<OwnRoute> {
    let footprint = subject.whole_footprint();
    let is_in_a_handler = |name: Node<'_>| footprint.routes.iter().any(|route| route.contains(name));
    let calls_production =
        footprint.production.iter().any(|(name, _)| name.role() == Role::Callee && !is_in_a_handler(*name));
    // Production code may serve the test's requests, and only pass them on to the address of this app.
    let may_be_upstream = calls_production && footprint.listens;
    if footprint.apps.is_empty() || may_be_upstream {
        return Vec::new();
    }
    // A wildcard takes only what the real routes in the same app leave.
    footprint.routes.iter().filter_map(|call| route(*call)).filter(|route| !route.path.contains('*')).collect()
}

fn route(declaration: Node<'_>) -> Option<OwnRoute> {
    // A pattern may start with its method.
    let (written, name) = (declaration.argument(0)?.text(), declaration.name()?);
    let (word, path) = written.split_once(' ').unwrap_or((name, written));
    let method = Some(word.to_uppercase()).filter(|word| METHODS.contains(&&**word));
    Some(OwnRoute { method, path: path.to_owned() })
}
