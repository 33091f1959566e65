//! What all frontends share: parsing with tree-sitter, and lowering that keeps by default.
//!
//! Invariant: no code here judges, or knows one language's grammar.

pub mod escapes;
pub mod locals;
mod lower;
pub mod numbers;
pub mod skips;
mod tree;

pub use lower::{Lower, Shape};
pub use tree::{Grammar, Syntax, Tree};
