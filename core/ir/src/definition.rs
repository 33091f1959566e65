//! What a name stands for.

use std::rc::Rc;

use crate::tree::{Kind, Node};

#[derive(Clone, Debug, PartialEq)]
pub enum Definition<'w> {
    /// In the repository: a `Function`, a `Class`, the `Name` that declares a variable, field or
    /// parameter, or any other expression that a module exports.
    Node(Node<'w>),
    /// A module or package of the repository, by a key that only its frontend reads.
    Namespace(Rc<str>),
    /// Outside the repository, as a dotted path: `vitest.it.each`, `len`, `java.util.List.of`.
    External(Rc<str>),
    /// Not known without running the code.
    Unknown,
}

impl<'w> Definition<'w> {
    pub fn external(path: impl AsRef<str>) -> Self {
        Definition::External(path.as_ref().into())
    }

    pub fn namespace(key: impl AsRef<str>) -> Self {
        Definition::Namespace(key.as_ref().into())
    }

    pub fn node(&self) -> Option<Node<'w>> {
        if let Definition::Node(node) = self { Some(*node) } else { None }
    }

    pub fn class(&self) -> Option<Node<'w>> {
        self.node().filter(|node| node.is(Kind::Class))
    }

    pub fn function(&self) -> Option<Node<'w>> {
        self.node().filter(|node| node.is(Kind::Function))
    }

    pub fn external_path(&self) -> Option<&str> {
        if let Definition::External(path) = self { Some(path) } else { None }
    }

    pub fn is_external(&self, path: &str) -> bool {
        self.external_path() == Some(path)
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Definition::Unknown)
    }
}
