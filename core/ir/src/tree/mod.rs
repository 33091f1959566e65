//! One small tree for test code and production code alike.
//!
//! A frontend builds [`Draft`]s and [`Ir::new`] flattens them and resolves their scopes. A file's IR
//! depends on its bytes alone. Rules read it through [`Node`].

mod draft;
mod dump;
mod kind;
mod literal;
mod module;
mod node;
mod parts;
pub(crate) mod reads;
mod scopes;
mod stored;
#[cfg(test)]
mod tests;

pub use draft::Draft;
pub use kind::{Declares, Flags, Kind, Role};
pub use literal::Literal;
pub use module::Module;
pub use node::{Children, FileId, Node, NodeId};
pub(crate) use parts::PartDigests;
pub use parts::{NodeKey, PartsRead};
pub use stored::{Comment, Ir, Span};
