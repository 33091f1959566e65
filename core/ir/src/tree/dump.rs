//! The IR as text, for tests and debugging: `{:?}` gives one line and `{:#?}` a line a node.

use std::fmt;

use super::{Declares, Flags, Node, Role};

impl fmt::Debug for Node<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_node(*self, 0, formatter)
    }
}

fn write_node(node: Node<'_>, depth: usize, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    if depth > 0 && !matches!(node.role(), Role::Statement | Role::Element) {
        write!(out, "{}:", format!("{:?}", node.role()).to_lowercase())?;
    }
    write!(out, "({:?}", node.kind())?;
    if !node.tag().is_empty() {
        write!(out, "/{}", node.tag())?;
    }
    if !node.text().is_empty() {
        write!(out, " {:?}", node.text())?;
    }
    if node.declares() != Declares::Nothing {
        write!(out, " {:?}", node.declares())?;
    }
    if let Some(binding) = node.binding().filter(|binding| *binding != node) {
        write!(out, " @{}", binding.line())?;
    }
    for (name, _) in Flags::NAMED.iter().filter(|(_, flag)| node.has(*flag)) {
        write!(out, " +{name}")?;
    }
    for child in node.children() {
        if out.alternate() {
            write!(out, "\n{}", "  ".repeat(depth + 1))?
        } else {
            out.write_str(" ")?
        }
        write_node(child, depth + 1, out)?;
    }
    out.write_str(")")
}
