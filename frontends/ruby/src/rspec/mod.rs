//! RSpec: which files it loads, the tests that they define, and what the code in those means.

mod configuration;
mod discovery;
mod dsl;
mod examples;
mod groups;
mod matchers;
mod meaning;
mod metadata;
mod selection;
mod shared;
mod tables;
mod walk;

pub(crate) use discovery::{is_collected, is_shipped_support, loaded_with};
pub(crate) use matchers::asked_method;
pub(crate) use meaning::meaning;
pub(crate) use walk::suite;

use testaudit_ir::{Kind, Node, Role};

/// The block that is written after a call.
fn block_of(call: Node<'_>) -> Option<Node<'_>> {
    call.child(Role::Block).filter(|block| block.is(Kind::Function))
}

/// What a call or a bare name calls on the example or group around it.
fn bare_name(node: Node<'_>) -> Option<&str> {
    let callee = if node.is(Kind::Call) { node.child(Role::Callee)? } else { node };
    (callee.is(Kind::Name) && callee.binding().is_none()).then(|| callee.text())
}

fn is_rspec(node: Node<'_>) -> bool {
    node.is(Kind::Name) && matches!(node.text(), "RSpec" | "::RSpec")
}
