//! The ways in which a language runs a function that the source does not call by its name.

/// Names are patterns, in which one `*` stands for any text. A list is empty where the language has no such thing.
pub struct Dispatch {
    /// An object has a declared type only if its class inherits from that type.
    pub nominal_types: bool,
    /// Methods that a library calls on objects which it makes itself, from their type alone.
    pub decoding_methods: &'static [&'static str],
    /// Only a convention makes a method internal, so it may override one of a library.
    pub has_internal_overrides: bool,
    /// Methods that the language or its libraries may call on any object, as when they print or compare it.
    pub implicit_methods: &'static [&'static str],
    /// Those of them that an operator, a loop or a text may call, with no library between.
    pub syntax_methods: &'static [&'static str],
    /// Methods that run in place of a member that the object lacks.
    pub fallback_methods: &'static [&'static str],
    /// Library classes that call no methods of a subclass but the implicit ones, and those that its body names or
    /// annotates. Any other library class may call every method that is not internal.
    pub passive_bases: &'static [&'static str],
    /// Library annotations and decorators that do not make the library call the method that they stand on.
    pub passive_annotations: &'static [&'static str],
    /// Functions that run by themselves when their file is loaded.
    pub load_functions: &'static [&'static str],
    /// Methods whose receiver is their class, though nothing marks them as static.
    pub class_methods: &'static [&'static str],
    /// Library functions that give the member of their first argument that the second one names.
    pub member_functions: &'static [&'static str],
    /// Methods that give the member of their receiver that their first argument names.
    pub member_methods: &'static [&'static str],
    /// Methods that call the method of their receiver that their first argument names.
    pub sending_methods: &'static [&'static str],
    /// Methods of a function that call it.
    pub invoking_methods: &'static [&'static str],
    /// Methods whose result stands for their receiver: the same object, a copy, or a bound function.
    pub forwarding_methods: &'static [&'static str],
    /// Library functions whose result stands for their first argument in the same way.
    pub forwarding_functions: &'static [&'static str],
    /// Library functions that give a new object of the type that is their first argument.
    pub allocating_functions: &'static [&'static str],
}

impl Dispatch {
    pub const NONE: Dispatch = Dispatch {
        nominal_types: false,
        decoding_methods: &[],
        has_internal_overrides: false,
        implicit_methods: &[],
        syntax_methods: &[],
        fallback_methods: &[],
        passive_bases: &[],
        passive_annotations: &[],
        load_functions: &[],
        class_methods: &[],
        member_functions: &[],
        member_methods: &[],
        sending_methods: &[],
        invoking_methods: &[],
        forwarding_methods: &[],
        forwarding_functions: &[],
        allocating_functions: &[],
    };

    /// Whether one of the patterns matches the name.
    pub fn lists(patterns: &[&str], name: &str) -> bool {
        patterns.iter().any(|pattern| match pattern.split_once('*') {
            // The operator `*` is a name like any other.
            Some((start, end)) if *pattern != "*" => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            _ => *pattern == name,
        })
    }
}
