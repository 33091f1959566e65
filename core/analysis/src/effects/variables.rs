//! How long a variable lives, and what a function gives.

use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use crate::language::{self, Dispatch};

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
    node.objects().last().unwrap_or(node)
}

/// Whether an expression builds a struct, and no pointer to one. To assign or pass such a value is to copy it.
pub fn is_struct_value<'w>(link: &Link<'w>, value: Node<'w>) -> bool {
    let is_addressed = value.parent().is_some_and(|outer| outer.is(Kind::Operator));
    let written = value.child(Role::Callee).filter(|_| value.is(Kind::Construct) && !is_addressed);
    written.and_then(|written| link.type_definition(written).class()).is_some_and(|class| class.tag() == "struct")
}

/// Whether the receiver in this member of a class is the class itself.
pub fn has_class_receiver(link: &Link<'_>, member: Node<'_>) -> bool {
    let is_listed = |name| Dispatch::lists(language::of(link).dispatch_rules().class_methods, name);
    member.has(Flags::STATIC) || member.name().is_some_and(is_listed)
}

/// Whether an expression gives the class of the receiver.
pub fn is_class_of_receiver(link: &Link<'_>, node: Node<'_>) -> bool {
    let getter = node.child(Role::Callee).filter(|_| node.is(Kind::Call)).unwrap_or(node);
    let object = getter.child(Role::Object).or_else(|| node.argument(0));
    object.is_some_and(Node::is_receiver) && language::of(link).reflection().class_getters.has(getter.text())
}
