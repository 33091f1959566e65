//! A file's IR at its path, with the tables that are built on demand.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::reads::{self, Read};
use super::stored::NONE;
use super::{FileId, Ir, Node, NodeId};

pub struct Module {
    pub id: FileId,
    pub path: String,
    pub(super) ir: Ir,
    /// Every bound name as (binding, name), sorted.
    occurrences: OnceLock<Vec<(u32, u32)>>,
    top_level: OnceLock<FxHashMap<String, u32>>,
}

impl Module {
    pub fn new(id: FileId, path: String, ir: Ir) -> Module {
        Module { id, path, ir, occurrences: OnceLock::new(), top_level: OnceLock::new() }
    }

    pub fn root(&self) -> Node<'_> {
        Node { module: self, index: 0 }
    }

    /// The IR itself. A result that uses it depends on every byte of the file.
    pub fn ir(&self) -> &Ir {
        reads::note(self.id, Read::Positions);
        &self.ir
    }

    pub fn into_ir(self) -> Ir {
        self.ir
    }

    /// The node with this [`Node::index`].
    pub fn node(&self, index: u32) -> Option<Node<'_>> {
        reads::note(self.id, Read::AllParts);
        ((index as usize) < self.ir.nodes.len()).then_some(self.unrecorded(index))
    }

    pub(crate) fn find(&self, id: NodeId) -> Option<Node<'_>> {
        ((id.index as usize) < self.ir.nodes.len()).then(|| self.root().at(id.index))
    }

    #[inline]
    pub(super) fn unrecorded(&self, index: u32) -> Node<'_> {
        Node { module: self, index }
    }

    /// The binding of `name` in the file's own scope.
    pub fn top_level(&self, name: &str) -> Option<Node<'_>> {
        let names = self.top_level.get_or_init(|| {
            let bindings = self.ir.scopes.iter().filter(|(_, scope)| *scope == 0);
            bindings.map(|&(binding, _)| (self.unrecorded(binding).text().to_owned(), binding)).collect()
        });
        names.get(name).map(|&index| self.root().at(index))
    }

    pub(super) fn occurrences_of(&self, binding: u32) -> &[(u32, u32)] {
        let all = self.occurrences.get_or_init(|| {
            let pairs = self.ir.nodes.iter().zip(0..).map(|(node, index)| (node.binding, index));
            let mut bound: Vec<_> = pairs.filter(|(binding, _)| *binding != NONE).collect();
            bound.sort_unstable();
            bound
        });
        &all[all.partition_point(|pair| pair.0 < binding)..all.partition_point(|pair| pair.0 <= binding)]
    }
}
