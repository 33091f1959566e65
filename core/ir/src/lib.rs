//! The behaviour IR, linking, and what a frontend supplies. The crate is internal to testaudit.
//!
//! Invariant: no code here knows of values or rules, parses source, or touches files or git.

mod definition;
pub mod hash;
pub mod limits;
pub mod link;
pub mod meaning;
pub mod path;
mod place;
pub mod suite;
mod tree;

pub use place::{Diagnostic, Place};
pub use tree::{
    Children, Comment, Declares, Draft, FileId, Flags, Ir, Kind, Literal, Module, Node, NodeId, NodeKey, PartsRead,
    Role, Span,
};
