//! Linking: what a name means once other files are taken into account.
//!
//! A [`Workspace`] holds one frontend's modules, lowered on demand. A [`Link`] is one piece of work
//! in it. Every read goes through the link, which records it as a [`Lookup`].

mod classes;
mod declarations;
mod files;
mod frontend;
mod lookups;
mod resolve;
mod workspace;

pub use crate::definition::Definition;
pub use declarations::{DeclarationSearch, FileDeclarations};
pub use files::{Files, InMemory, Source};
pub use frontend::{Frontend, Manifest, usual_declarations};
pub use lookups::Lookup;
pub use workspace::{Link, Workspace};
