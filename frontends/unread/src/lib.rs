//! Recognises tests that no frontend reads, and finds the names in them, from plain text.
//!
//! Invariant: it must not know a grammar, or where a file's bytes come from. A framework is a row of [`frameworks`].

mod declarations;
mod frameworks;
mod languages;
mod pattern;
#[cfg(test)]
mod tests;
mod words;

pub use declarations::{Declaration, declarations};
pub use frameworks::{Framework, Home, Switch, is_sample};
pub use languages::Language;
pub use words::{Words, imports, without_plain_imports};
