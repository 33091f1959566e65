//! The call graph, of test code and production code alike.
//!
//! Invariant: it errs towards reaching. What cannot be traced, or lies past a limit, is unknown and says so.
//!
//! [`callees`] answers for one call, [`edges`] for one function, and [`Reachable`] for all that some code may run.

mod arguments;
mod callees;
mod edges;
mod index;
mod members;
mod objects;
mod providers;
mod reachable;
mod referents;
mod registrations;
pub(crate) mod tools;
mod variables;

pub use arguments::{fields, parameter_for};
pub use callees::{Callees, callees, constructors, instance_classes, lets_failures_through};
pub use edges::{Edge, EdgeKind, Edges, OpenCall, edges};
pub use index::{imported_modules, imports, method_name};
pub use objects::{implied_code, instance_methods, is_driven, is_registered, methods_of};
pub use providers::results;
pub use reachable::{Horizon, Moment, Reachable, is_private};
pub use registrations::{Registrations, load_time_code};
pub use tools::offered_tool;
