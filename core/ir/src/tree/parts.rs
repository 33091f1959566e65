//! A file's IR in parts, so that a result can depend on less than the whole file.
//!
//! Each outermost function body is a part, and so is each doc comment outside one. The rest is the *skeleton*: imports,
//! classes, signatures and top-level statements, with a placeholder for each part. No digest here holds a position, so
//! none changes with comments or layout, and an edit within one part changes the digest of no other.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::stored::{NONE, Stored};
use super::{Ir, Kind, Module, Span};
use crate::hash::{Digest, Hasher};

/// The number of the skeleton. Parts are numbered from 1, in order.
pub(super) const SKELETON: u16 = 0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct PartRoot {
    pub index: u32,
    /// The [`NodeKey::ordinal`] of its placeholder.
    pub ordinal: u32,
}

/// Names a node within its file, in facts and in hashes. Unlike a position or an index, it stays the same through
/// edits to comments, to layout and to other parts of the file. Keys sort in pre-order, and the default is the root's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeKey {
    /// The position in the skeleton of the node, or of the part that holds it.
    ordinal: u32,
    /// Its position within that part.
    offset: u32,
}

impl NodeKey {
    pub fn write(self, hasher: &mut Hasher) -> &mut Hasher {
        hasher.number(self.ordinal as usize).number(self.offset as usize)
    }
}

impl From<NodeKey> for u64 {
    fn from(key: NodeKey) -> u64 {
        u64::from(key.offset) << 32 | u64::from(key.ordinal)
    }
}

impl fmt::Display for NodeKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.ordinal, self.offset)
    }
}

/// What a result read of a file's IR, beside the skeleton.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum PartsRead {
    All,
    Some {
        /// Sorted.
        parts: Vec<u16>,
        /// Whether it asked which parts use a name that they share.
        uses: bool,
    },
}

impl Ir {
    pub(super) fn key(&self, index: u32) -> NodeKey {
        match self.nodes[index as usize].part {
            SKELETON => NodeKey { ordinal: self.ordinal(index), offset: 0 },
            part => {
                let root = self.parts[usize::from(part) - 1];
                NodeKey { ordinal: root.ordinal, offset: index - root.index }
            }
        }
    }

    /// The position in the skeleton of a node that lies in no part before it.
    pub(super) fn ordinal(&self, index: u32) -> u32 {
        self.parts[..self.parts_before(index)]
            .last()
            .map_or(index, |last| last.ordinal + 1 + index - (last.index + self.nodes[last.index as usize].size))
    }

    /// The node itself, or the root of the part that holds it.
    pub(super) fn in_skeleton(&self, index: u32) -> u32 {
        index - self.key(index).offset
    }

    /// How many parts start before a node.
    pub(super) fn parts_before(&self, index: u32) -> usize {
        self.parts.partition_point(|root| root.index < index)
    }

    /// Whether the names that a node binds are visible in several parts, and not only within one function.
    pub(super) fn is_shared_scope(&self, scope: u32) -> bool {
        let scope = &self.nodes[scope as usize];
        scope.part == SKELETON && scope.kind != Kind::Function
    }
}

pub(crate) struct PartDigests {
    /// By number, the skeleton first. The skeleton's also says which parts declare or assign each shared name,
    /// because resolving any name asks that.
    parts: Vec<Digest>,
    /// Of which parts use each shared name.
    uses: Digest,
}

/// Tells the records in a digest apart.
enum Entry {
    Node,
    Placeholder,
    Order,
    Scope,
    Write,
}

impl PartDigests {
    pub fn of(module: &Module) -> PartDigests {
        let ir = &module.ir;
        let (mut parts, mut uses) = (vec![Hasher::default(); ir.parts.len() + 1], Hasher::default());
        let mut spans = vec![Vec::new(); parts.len()];
        for (index, node) in ir.nodes.iter().enumerate() {
            if node.part != ir.nodes[node.parent as usize].part {
                let skeleton = parts[usize::from(SKELETON)].tag(Entry::Placeholder as u8).tag(node.role as u8);
                ir.key(node.parent).write(skeleton);
                spans[usize::from(SKELETON)].push(node.span);
            }
            write_node(ir, node, &mut parts[usize::from(node.part)]);
            spans[usize::from(node.part)].extend((index != 0).then_some(node.span));
        }
        spans.iter().zip(&mut parts).for_each(|(spans, hasher)| write_order(spans, hasher));
        for &(binding, scope) in &ir.scopes {
            let (key, declaration) = (ir.key(binding), &ir.nodes[binding as usize]);
            ir.key(scope).write(key.write(parts[usize::from(declaration.part)].tag(Entry::Scope as u8)));
            let names = if ir.is_shared_scope(scope) { module.occurrences_of(binding) } else { &[] };
            let part_of = |&(_, name): &(u32, u32)| ir.nodes[name as usize].part;
            for names in names.chunk_by(|one, next| part_of(one) == part_of(next)) {
                let part = usize::from(part_of(&names[0]));
                key.write(&mut uses).number(part);
                if names.iter().any(|&(_, name)| name == binding || module.unrecorded(name).writer().is_some()) {
                    let skeleton = key.write(parts[usize::from(SKELETON)].tag(Entry::Write as u8));
                    ir.key(scope).write(skeleton).text(ir.string(declaration.text)).number(part);
                }
            }
        }
        PartDigests { parts: parts.iter().map(Hasher::finish).collect(), uses: uses.finish() }
    }

    /// Of the skeleton and what else was `read`. `None` if the file has no such part.
    pub fn digest(&self, read: &PartsRead) -> Option<Digest> {
        let mut hasher = Hasher::default();
        match read {
            PartsRead::All => drop(self.parts.iter().fold(&mut hasher, |hasher, &part| hasher.digest(part))),
            PartsRead::Some { parts, uses } => {
                for &part in [SKELETON].iter().chain(parts) {
                    hasher.digest(*self.parts.get(usize::from(part))?);
                }
                if *uses {
                    hasher.digest(self.uses);
                }
            }
        }
        Some(hasher.finish())
    }
}

fn write_node(ir: &Ir, node: &Stored, hasher: &mut Hasher) {
    // Every field is named, so that a new one cannot be left out by mistake. Sizes follow from the parents.
    let Stored { kind, role, declares, flags, tag, text, parent, binding, span: _, size: _, part: _ } = *node;
    hasher.tag(Entry::Node as u8).tag(kind as u8).tag(role as u8).tag(declares as u8).number(flags.bits().into());
    ir.key(parent).write(hasher.text(ir.string(tag)).text(ir.string(text)));
    if binding == NONE { NodeKey::default() } else { ir.key(binding) }.write(hasher);
}

/// Writes how many of the spans start before each one starts, and before it ends.
fn write_order(spans: &[Span], hasher: &mut Hasher) {
    let mut starts: Vec<u32> = spans.iter().map(|span| span.start).collect();
    starts.sort();
    let rank = |offset: u32| starts.partition_point(|&start| start < offset);
    for span in spans {
        hasher.tag(Entry::Order as u8).number(rank(span.start)).number(rank(span.end));
    }
}
