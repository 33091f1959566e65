//! What code reads, writes and lets escape, by access path, for test code and production code alike.
//!
//! Invariant: an object that code which was not read can reach has escaped. That holds past every limit too.
//!
//! [`of`] answers for a function, once for the whole workspace. A [`Flow`] answers for each statement of any code, and
//! [`Nature`] says how far a value can be changed at all. What a library does is a row in its language's table.

mod access;
mod fields;
mod flow;
mod heap;
mod library;
mod memoisation;
mod nature;
mod recursion;
mod sites;
mod summary;
mod variables;
mod walk;

use std::sync::Arc;

use testaudit_ir::Node;
use testaudit_ir::link::Link;

pub use self::access::{Access, Action, Escape, Path, Root, Step, Store};
pub use self::flow::Flow;
pub use self::library::{calls_back_at_once, changed_operands, only_builds, row_of};
pub use self::memoisation::is_memoised;
pub use self::nature::{Nature, is_immutable, is_immutable_type};
pub use self::summary::Effects;
pub use self::variables::{
    has_class_receiver, is_class_of_receiver, is_field, is_static, is_struct_value, outlives_calls, results,
};
pub use self::walk::Event;

/// The effects of a `Function`, with those of all that it calls. Of a `Class`, those of its fields' initializers.
pub fn of<'w>(link: &Link<'w>, function: Node<'w>) -> Arc<Effects> {
    recursion::effects_of(link, function.id())
}
