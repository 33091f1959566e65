//! Small questions about the IR that several parts of the frontend ask.

use testaudit_ir::{Kind, Module, Node, Role};

/// The block that is written after a call.
pub(crate) fn block_of(call: Node<'_>) -> Option<Node<'_>> {
    call.child(Role::Block).filter(|block| block.is(Kind::Function))
}

/// What a call or a bare name calls on the example or group around it.
pub(crate) fn bare_name(node: Node<'_>) -> Option<&str> {
    let callee = if node.is(Kind::Call) { node.child(Role::Callee)? } else { node };
    (callee.is(Kind::Name) && callee.binding().is_none()).then(|| callee.text())
}

pub(crate) fn is_rspec(node: Node<'_>) -> bool {
    node.is(Kind::Name) && matches!(node.text(), "RSpec" | "::RSpec")
}

/// The statements of a file, and of the modules and conditions around them.
pub(crate) fn top_level(module: &Module) -> impl Iterator<Item = Node<'_>> {
    let mut pending = vec![module.root()];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        if matches!(node.kind(), Kind::Module | Kind::Class | Kind::Branch | Kind::Block | Kind::Try) {
            let before = pending.len();
            pending.extend(node.children());
            pending[before..].reverse();
        }
        Some(node)
    })
}

pub(crate) fn configure_blocks(module: &Module) -> impl Iterator<Item = Node<'_>> {
    top_level(module)
        .filter(|call| call.name() == Some("configure") && call.receiver().is_some_and(is_rspec))
        .filter_map(block_of)
}

pub(crate) fn defines_matcher(call: Node<'_>) -> bool {
    call.is(Kind::Call)
        && matches!(call.name(), Some("define" | "matcher"))
        && call.receiver().is_some_and(|receiver| receiver.text().ends_with("RSpec::Matchers"))
}

/// A matcher, then each call that refines it.
pub(crate) fn chain(whole: Node<'_>) -> Vec<Node<'_>> {
    let mut links: Vec<_> = std::iter::successors(Some(whole), |link| link.receiver()).collect();
    links.reverse();
    links
}
