//! Tests that skip themselves.

use testaudit_ir::Node;
use testaudit_ir::link::Link;
use testaudit_ir::meaning::Meaning;

/// Whether the first statement of a test ends it as skipped.
pub fn starts_by_skipping<'w>(link: &Link<'w>, function: Node<'w>) -> bool {
    let meaning = function.statements().next().and_then(|first| link.meaning(first));
    matches!(meaning.as_deref(), Some(Meaning::Skip(_)))
}
