//! The classes that a function defines for itself. Their names are free, until reflection reads them.

use testaudit_ir::{Kind, Node, Role};

/// Variables and wrappers that are followed back to a class.
const DEPTH: usize = 8;

/// Whether an expression is a named class that is defined in a function, or an instance of one.
pub fn is_of_local_class(value: Node<'_>) -> bool {
    let is_local_class = |name: Node<'_>| {
        let definition = name.binding().filter(|binding| binding.role() == Role::Name).and_then(Node::parent);
        definition.is_some_and(|class| class.is(Kind::Class) && class.enclosing(Kind::Function).is_some())
    };
    std::iter::successors(Some(value), |value| origin(*value)).take(DEPTH).any(is_local_class)
}

fn origin(value: Node<'_>) -> Option<Node<'_>> {
    match value.kind() {
        Kind::Name => value.binding().and_then(|binding| binding.initializer().or_else(|| binding.declared_type())),
        Kind::Call | Kind::Construct => value.child(Role::Callee),
        Kind::Operator => value.child(Role::Operand),
        _ => None,
    }
}
