//! Bounds on effort. They count nodes and steps, never time, so that a run is repeatable.

/// Syntax nested deeper than this becomes an error node.
pub const NESTING: usize = 1_500;

/// The stack that a thread needs to recurse through [`NESTING`] levels.
pub const STACK_BYTES: usize = 256 << 20;

/// Re-exports, aliases and base classes followed to resolve one name.
pub const RESOLUTION_DEPTH: u32 = 200;

/// Nodes evaluated for one test, over all its rows.
pub(crate) const STEPS_A_TEST: usize = 1_000_000;

/// Nodes evaluated to read one function's contract.
pub(crate) const STEPS_A_CONTRACT: usize = 20_000;

/// Test helpers and fixtures that call each other.
pub(crate) const HELPER_DEPTH: usize = 64;

/// Validation helpers followed from an entry point.
pub(crate) const GUARD_DEPTH: usize = 3;

/// Passes of a counted loop, or elements of a range, that are evaluated one by one. Past this the
/// variable stands for any value.
pub(crate) const LOOP_PASSES: usize = 300;

/// Combinations of stacked tables. Past this each row still runs, but not with every other.
pub(crate) const ROW_COMBINATIONS: usize = 256;

/// Characters of one computed text that are built. A longer one stands for any text.
pub(crate) const BUILT_TEXT: usize = 1 << 20;

/// Characters or elements of one computed value. No test that can run has more.
pub(crate) const VALUE_SIZE: i128 = 1 << 32;
