//! Small questions about the IR that several parts of the frontend ask.

use std::borrow::Cow;

use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

/// The expression inside any casts and non-null marks.
pub(crate) fn uncast(mut node: Node<'_>) -> Node<'_> {
    while let Some(operand) = node.child(Role::Operand).filter(|_| matches!(node.text(), "as" | "!!")) {
        node = operand;
    }
    node
}

/// The expression inside any `await`, `void` or `return`.
pub(crate) fn unawaited(mut node: Node<'_>) -> Node<'_> {
    while let Some(inner) = match node.kind() {
        Kind::Operator if matches!(node.text(), "await" | "void") => node.child(Role::Operand),
        Kind::Return => node.child(Role::Value),
        _ => None,
    } {
        node = inner;
    }
    node
}

/// The expression that `node` stands for, through casts and constants.
pub(crate) fn constant<'w>(link: &Link<'w>, node: Node<'w>) -> Node<'w> {
    uncast(link.value_of(uncast(node)))
}

/// The nodes that run when `node` does: its subtree without the insides of functions.
pub(crate) fn eager(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.pruned(|inner| inner.is(Kind::Function))
}

/// The name that a chain of members starts with.
pub(crate) fn root_name(mut node: Node<'_>) -> Option<Node<'_>> {
    while let Some(object) = node.child(Role::Object) {
        node = uncast(object);
    }
    node.is(Kind::Name).then_some(node)
}

/// The expressions of the decorators on a class, member or parameter.
pub(crate) fn decorators(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.all(Role::Annotation).filter_map(|annotation| annotation.child(Role::Value))
}

pub(crate) fn is_true(node: Node<'_>) -> bool {
    node.is(Kind::Boolean) && node.text() == "true"
}

pub(crate) fn is_false(node: Node<'_>) -> bool {
    node.is(Kind::Boolean) && node.text() == "false"
}

/// The dotted path of something outside the repository, however its package was imported.
pub(crate) fn external_path<'w>(link: &Link<'w>, node: Node<'w>) -> Option<String> {
    link.follow(node).external_path().map(|path| plain_path(path).into_owned())
}

/// A path without the `default` that an ES import of a CommonJS package puts in.
pub(crate) fn plain_path(path: &str) -> Cow<'_, str> {
    let path = path.strip_prefix("globalThis.").unwrap_or(path);
    let default = path.split_once('.').and_then(|(package, members)| Some((package, members.strip_prefix("default")?)));
    match default.filter(|(_, rest)| rest.is_empty() || rest.starts_with(['.', '('])) {
        Some((package, rest)) => [package, rest].concat().into(),
        None => path.into(),
    }
}

/// Whether a table lists a path. An entry that ends in a dot stands for all the members of that name.
pub(crate) fn is_listed(table: &[&str], path: &str) -> bool {
    table.iter().any(|entry| *entry == path || entry.ends_with('.') && path.starts_with(entry))
}

/// The value or the method that a record has under `key`.
pub(crate) fn option<'w>(record: Node<'w>, key: &str) -> Option<Node<'w>> {
    let method = || record.all(Role::Element).find(|method| method.is(Kind::Function) && method.name() == Some(key));
    record.keyword(key).or_else(method)
}

/// The path of the library's function or type that a chain of calls, members and variables starts from.
pub(crate) fn source<'w>(link: &Link<'w>, expression: Node<'w>) -> Option<String> {
    let earlier = |node: &Node<'w>| {
        let definition = link.follow(*node).node().filter(|definition| definition != node);
        let earlier = match definition.unwrap_or(*node) {
            variable if variable.is(Kind::Name) => {
                let declared =
                    variable.writer().and_then(|writer| writer.child(Role::Value).or(writer.child(Role::Type)));
                variable.writes().find_map(Node::initializer).or(declared)
            }
            factory if factory.is(Kind::Function) => factory.statements().last(),
            other => definition.or(other.child(Role::Callee)).or(other.child(Role::Object)),
        };
        earlier.map(|earlier| uncast(unawaited(earlier)))
    };
    let mut chain = std::iter::successors(Some(uncast(expression)), earlier).take(4 * link.limits().resolution_depth);
    chain.find_map(|node| external_path(link, node))
}
