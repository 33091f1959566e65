//! Which projects a path or a change needs, and which results it touches.
//!
//! Invariant: a selection narrows what is parsed and reported, never the evidence for a result.

mod diff;
mod reach;
mod scope;
mod touch;

pub(crate) use self::diff::{Change, Diff};
pub(crate) use self::scope::Scope;
pub(crate) use self::touch::{Selected, Touched, Touching};
