//! A file's IR as it is stored: nodes in pre-order, so that a subtree is a slice.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::parts::{PartRoot, SKELETON};
use super::{Declares, Draft, Flags, Kind, Role, scopes};

/// Byte offsets into the file's decoded text; `end` is exclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The smallest span that holds both.
    pub fn to(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A comment addressed to testaudit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comment {
    pub span: Span,
    pub text: String,
}

impl Comment {
    /// Only comments that hold this are kept.
    pub const MARK: &str = "testaudit-ignore";
}

/// Stands for "no node". The root is no node's child or binding.
pub(super) const NONE: u32 = 0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Stored {
    pub kind: Kind,
    pub role: Role,
    pub declares: Declares,
    pub flags: Flags,
    pub tag: u32,
    pub text: u32,
    pub span: Span,
    /// The nodes in this subtree, itself included.
    pub size: u32,
    pub parent: u32,
    /// For a name, the first name that declares it.
    pub binding: u32,
    /// The number of the part that holds it.
    pub part: u16,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ir {
    pub(super) nodes: Vec<Stored>,
    /// Every distinct text and tag, end to end; `string_ends[n]` is where the nth one stops.
    strings: String,
    string_ends: Vec<u32>,
    line_starts: Vec<u32>,
    /// Each binding with the node that opens its scope, in order of binding.
    pub(super) scopes: Vec<(u32, u32)>,
    pub(super) parts: Vec<PartRoot>,
    pub comments: Vec<Comment>,
}

impl Ir {
    /// Flattens `root`, a [`Kind::Module`] lowered from `source`, and resolves its names.
    pub fn new(root: Draft<'_>, source: &str, comments: Vec<Comment>) -> Ir {
        let breaks = source.match_indices('\n').map(|(offset, _)| offset as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        let mut ir = Ir { line_starts, string_ends: vec![0], comments, ..Ir::default() };
        ir.flatten(root, NONE, &mut FxHashMap::default());
        ir.nodes.shrink_to_fit();
        scopes::resolve(&mut ir);
        ir
    }

    fn flatten<'s>(&mut self, draft: Draft<'s>, parent: u32, interned: &mut FxHashMap<Cow<'s, str>, u32>) -> bool {
        let index = self.nodes.len();
        let Draft { kind, role, declares, flags, span, tag, text, children } = draft;
        let (tag, text) = (self.intern(tag.into(), interned), self.intern(text, interned));
        let part = self.part_of_next(parent, role);
        self.nodes.push(Stored { kind, role, declares, flags, tag, text, span, size: 1, parent, binding: NONE, part });
        let mut damaged = kind == Kind::Error;
        for child in children {
            damaged |= self.flatten(child, index as u32, interned);
        }
        self.nodes[index].size = (self.nodes.len() - index) as u32;
        if damaged {
            self.nodes[index].flags = flags | Flags::DAMAGED;
        }
        damaged
    }

    /// The part of the node that is added next, which may start a new one.
    fn part_of_next(&mut self, parent: u32, role: Role) -> u16 {
        let Some(parent) = self.nodes.get(parent as usize) else { return SKELETON };
        let starts_part = role == Role::Doc || role == Role::Body && parent.kind == Kind::Function;
        // When the numbers run out, the rest of the file belongs to the skeleton, on which every reader depends.
        let Ok(part) = u16::try_from(self.parts.len() + 1) else { return parent.part };
        if parent.part != SKELETON || !starts_part {
            return parent.part;
        }
        let index = self.nodes.len() as u32;
        self.parts.push(PartRoot { index, ordinal: self.ordinal(index) });
        part
    }

    fn intern<'s>(&mut self, text: Cow<'s, str>, interned: &mut FxHashMap<Cow<'s, str>, u32>) -> u32 {
        if text.is_empty() {
            return 0;
        }
        *interned.entry(text).or_insert_with_key(|text| {
            self.strings.push_str(text);
            self.string_ends.push(self.strings.len() as u32);
            self.string_ends.len() as u32 - 1
        })
    }

    #[inline]
    pub(super) fn string(&self, index: u32) -> &str {
        match index as usize {
            0 => "",
            index => &self.strings[self.string_ends[index - 1] as usize..self.string_ends[index] as usize],
        }
    }

    pub(super) fn string_count(&self) -> usize {
        self.string_ends.len()
    }

    /// The line, from 1, that holds a byte offset.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }
}
