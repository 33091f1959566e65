//! How long a variable lives, and what a function gives.

use testaudit_ir::{Flags, Kind, Node, Role};

pub fn is_static(variable: Node<'_>) -> bool {
    variable.has(Flags::STATIC)
        || variable.writer().is_some_and(|writer| writer.has(Flags::STATIC) || writer.has(Flags::ENUMERATOR))
}

/// Whether a variable belongs to each instance of its class.
pub fn is_field(variable: Node<'_>) -> bool {
    variable.owner().is_some() && !is_static(variable)
}

/// Whether the node of a [`super::Root::Variable`] belongs to a module or a class, and not to one call of a function.
pub fn outlives_calls(variable: Node<'_>) -> bool {
    let is_default = variable.has(Flags::OUTSIDE) && variable.role() == Role::Value;
    is_default || variable.enclosing(Kind::Function).is_none()
}

/// The expressions whose value a function or a provider may give.
pub fn results(code: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_own = move |node: &Node<'_>| {
        matches!(node.kind(), Kind::Return | Kind::Yield) && node.enclosing(Kind::Function) == Some(code)
    };
    let stated: Vec<_> = code.subtree().filter(is_own).filter_map(|result| result.child(Role::Value)).collect();
    // With no stated result, its last statement may be the value, or may hand the value over.
    let implied = (stated.is_empty() || code.has(Flags::RETURNS_LAST)).then(|| code.statements().last()).flatten();
    stated.into_iter().chain(implied.filter(|last| !matches!(last.kind(), Kind::Yield | Kind::Return)))
}

/// Whether nothing uses the value of an expression.
pub(super) fn is_discarded(node: Node<'_>) -> bool {
    let is_last = || node.parent().and_then(|block| block.children().last()) == Some(node);
    let may_be_result = || node.enclosing(Kind::Function).is_some_and(|function| function.has(Flags::RETURNS_LAST));
    matches!(node.role(), Role::Statement | Role::Update) && !(may_be_result() && is_last())
}

/// The name or receiver that a chain of members and indexes starts with.
pub(super) fn first_of_chain(node: Node<'_>) -> Node<'_> {
    std::iter::successors(Some(node), |link| link.child(Role::Object)).last().unwrap_or(node)
}
