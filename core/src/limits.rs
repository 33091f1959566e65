//! Bounds on effort. They count nodes and steps, never time, so that a run is repeatable.

/// Syntax nested deeper than this becomes an error node.
pub const NESTING: usize = 1_500;

/// The stack that a thread needs to recurse through [`NESTING`] levels.
pub const STACK_BYTES: usize = 256 << 20;

/// Re-exports, aliases and base classes followed to resolve one name.
pub const RESOLUTION_DEPTH: u32 = 200;
