//! What frontends share: parsing with tree-sitter, lowering that keeps by default, and vocabulary that is no one
//! language's own.
//!
//! Invariant: it must not know one language's grammar, or how anything is judged.

pub mod checks;
pub mod escapes;
pub mod folders;
pub mod http;
pub mod idioms;
pub mod json;
pub mod locals;
mod lower;
pub mod numbers;
pub mod outcomes;
pub mod routes;
pub mod scripts;
pub mod skips;
pub mod tables;
pub mod test_object;
pub mod texts;
mod tree;

pub use lower::{Lower, Shape, leaves};
pub use tree::{Grammar, Syntax, Tree};
