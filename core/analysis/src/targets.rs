//! How facts point at a node of another file.

use serde::{Deserialize, Serialize};
use testaudit_ir::{Node, NodeKey};

/// A node, as a position in [`Targets::files`] and its key in that file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Target {
    pub file: u32,
    pub node: NodeKey,
}

/// The files that some facts point into.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Targets {
    pub files: Vec<String>,
}

impl Targets {
    pub(crate) fn of(&mut self, node: Node<'_>) -> Target {
        let file = self.files.iter().rposition(|known| known == node.path()).unwrap_or_else(|| {
            self.files.push(node.path().to_owned());
            self.files.len() - 1
        });
        Target { file: file as u32, node: node.key() }
    }
}
