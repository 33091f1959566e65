//! Bounds on effort. They count nodes and steps, never time, so that a run is repeatable.
//!
//! Invariant: meeting a bound is never silent. What lies past it is unknown, so a lower bound can take a finding or a
//! PASS away, but cannot add one.

/// Syntax nested deeper than this becomes an error node.
pub const MAX_NESTING: usize = 1_500;

/// The stack that a thread needs to recurse through [`MAX_NESTING`] levels.
pub const STACK_BYTES: usize = 256 << 20;

/// Characters of one computed text that are built. A longer one stands for any text.
pub const MAX_BUILT_TEXT: usize = 1 << 20;

/// Elements of a range, or characters of a text, that are listed one by one. Past this each stands for any value.
pub const MAX_LISTED_ITEMS: usize = 300;

/// Characters or elements of one computed value. No test that can run has more.
pub const MAX_VALUE_SIZE: i128 = 1 << 32;

/// Fields of fields are parameters too, down to this depth. A deeper one counts as computed from the field above it.
pub const MAX_FIELD_DEPTH: usize = 2;

/// Aliases, unions and models within each other. Only a type that holds itself has more.
pub const MAX_TYPE_DEPTH: usize = 64;

/// The calls that one value is traced to. A value that is computed in a long loop keeps the latest.
pub const MAX_ORIGINS: usize = 16;

/// The innermost conditions that are kept for one path. The others count as one that is not known.
pub const MAX_PATH_CONDITIONS: usize = 24;

/// Inputs that a computed value is known to come from. A guard on it is no bound on any of them.
pub const MAX_INPUTS_PER_VALUE: usize = 6;

/// Tests in one condition. Of a larger one only the inputs are kept, and it holds for no value for sure.
pub const MAX_CONDITION_PARTS: usize = 96;

/// The last fields of an object that a write looks through. An earlier one stays, hidden by the new one.
pub const MAX_SEARCHED_FIELDS: usize = 512;

/// Members of an enumeration. A longer collection is data to look things up in, and any value may be in it.
pub const MAX_ENUMERATION: usize = 200;

/// Characters of a text that facts keep, beside its length.
pub const MAX_KEPT_CHARACTERS: usize = 100;

/// Fields of a record that facts keep. Each further one is unknown.
pub const MAX_KEPT_FIELDS: usize = 32;

/// Characters in the path of a chain of library calls. A longer one keeps its start, which names the library.
pub const MAX_LIBRARY_PATH: usize = 400;

/// Alternatives of one guard that are judged apart. A guard with more is taken whole.
pub const MAX_CAUSES: usize = 32;

/// Distinct indirect calls of one function. One call with unknown values stands for the rest.
pub const MAX_INDIRECT_USES: usize = 300;

/// Parts of the values for which a summary is shared. A call with larger ones is summarised where it stands.
pub const MAX_SYMBOLIC_PARTS: usize = 200;

/// Declares [`Limits`] from one list, so that a test which lowers each bound cannot miss a new one.
macro_rules! limits {
    ($($(#[$doc:meta])* $name:ident: $default:expr,)*) => {
        /// The bounds of the analysis. Only tests use other values than the defaults.
        #[derive(Clone, Copy, Debug)]
        pub struct Limits {
            $($(#[$doc])* pub $name: usize,)*
        }

        impl Default for Limits {
            fn default() -> Self {
                Limits { $($name: $default,)* }
            }
        }

        impl Limits {
            /// Each bound, with its name.
            pub fn each_mut(&mut self) -> Vec<(&'static str, &mut usize)> {
                vec![$((stringify!($name), &mut self.$name),)*]
            }
        }
    };
}

limits! {
    // Linking.

    /// Re-exports, aliases and base classes followed to resolve one name.
    resolution_depth: 200,

    // Routes and other models of frameworks.

    /// Mounts followed from one router, over all the ways out to an application. Past this its prefix is unknown.
    mounts_per_router: 10_000,

    // The call graph.

    /// Variables, members and results followed to learn what one expression stands for. Past this it is unknown.
    trace_depth: 48,
    /// Functions, classes and objects that one expression may stand for. Any further ones are unknown.
    referents: 256,
    /// Functions and statements that one search reaches. Past this any code may run.
    reachable_code: 50_000,

    // Effects.

    /// Passes over one function until no alias is new. Past this its effects are partial.
    effect_passes: 12,
    /// Passes over functions that call each other. Past this, what they hand to each other escapes.
    recursion_passes: 4,
    /// The effort for each node of a function. Past this, what it hands to its callees escapes.
    effect_steps_per_node: 300,
    /// Paths by which one value is known. Further ones escape.
    aliases_per_value: 16,
    /// Objects that are known to lie in one variable or below it. Further ones escape.
    stores_per_variable: 64,
    /// Objects that a function is known to give or keep. Further ones escape.
    stores_per_function: 24,
    /// Accesses of a function to what it is given. Past this their paths are shortened.
    accesses_to_operands: 48,
    /// Accesses to lasting state that are listed for a function and its callees. Past this its effects are partial.
    accesses_per_function: 4_000,
    /// Variables and functions followed to learn whether a value can change.
    definitions_per_value: 2_000,
    /// Helpers followed from a hook to the variables that it resets.
    reset_helper_depth: 4,

    // Reflection and the canonical form.

    /// Helpers followed to learn that a test prints a definition of its own. Past this the names are no part of its
    /// body, and are judged like those that it hands to any other code.
    exposure_depth: 3,
    /// Variables followed to learn that an object is of a local class. Past this the names of its members count.
    origin_depth: 4,
    /// Helpers followed to learn that working out a title has no effect. Past this it has one.
    title_helper_depth: 2,
    /// Uses of a string that are followed to learn that it is a value and no key. Past this it is a key.
    selector_steps: 2_000,
    /// The literals of a test that may become a row. One with more is a scenario.
    slots_per_test: 96,
    /// The words that are read of one text. The rest cannot show that a title is kept, so a copy is not just deleted.
    words_per_text: 200,
    /// Uses of a test's own function or class that are followed from one call. Past this its names may be read.
    reflection_steps: 400,
    /// Objects, collections and functions that may lie around it meanwhile. Past this, likewise.
    reflection_layers: 6,

    // Comparing tests.

    /// The nearest tests that are followed to learn that some state is in the background of them all. Past this it is not.
    background_tests: 12,
    /// The calls that are followed from each of them.
    background_calls: 6,

    /// Statements of a test that is compared step by step. A longer one is only compared exactly.
    compared_statements: 100,
    /// Tokens of a test that may be a base case, or a base case with one more input.
    base_case_tokens: 200,
    /// Tokens of the argument, field or statement that adds that input.
    added_input_tokens: 16,
    /// Nodes evaluated to replay one test. Past this it has no degenerate input, and its later steps may write.
    steps_per_replay: 20_000,

    // The evaluator.

    /// Nodes evaluated for one test, over all its rows.
    steps_per_test: 1_000_000,
    /// Nodes evaluated to summarise one function.
    steps_per_function: 100_000,
    /// Nodes evaluated in the passes of one counted loop, which are mostly repetition.
    steps_per_counted_loop: 4_000,
    /// Numbers, other constants, or objects that one value lists as its alternatives.
    alternatives: 8,
    /// Functions that call each other to compute a constant or a result.
    constant_depth: 6,
    /// Elements of a constant collection that a summary loops over.
    summary_loop_passes: 256,
    /// Test helpers and fixtures that call each other.
    helper_depth: 64,
    /// Calls of a test's helper by itself that are followed. Past this its result stands for any value.
    recursions: 3,
    /// Helpers that hand an input on to each other.
    summary_depth: 10,
    /// The same for helpers that are given no input, and for an input's own methods.
    shallow_summary_depth: 3,
    /// Paths on which one function, with its helpers, rejects.
    summary_paths: 512,
    /// Passes of a counted loop that are evaluated one by one. Past this its variable stands for any value.
    loop_passes: 300,
    /// Combinations of stacked tables. Past this each row still runs, but not with every other.
    row_combinations: 256,

    // Probes. Past each of these, the code that is left counts as run with unknown values.
    /// Nodes evaluated to probe one test, over all its rows.
    steps_per_probe: 1_200_000,
    /// Nodes evaluated for one of its calls into production code.
    steps_per_act: 20_000,
    /// Calls of one function, from one test file, that may use half of those steps.
    overruns: 2,
    /// Conditions that are not known, each within the one before, under which a call is followed.
    open_conditions: 8,
    /// Nodes evaluated, for one test file, in calls that stand under such a condition. They seldom settle a decision.
    open_steps_per_file: 30_000,
}
