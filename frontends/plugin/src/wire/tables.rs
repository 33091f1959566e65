//! The tables by which a plugin describes its language and libraries, as a built-in frontend does.

use testaudit_analysis::{evaluate, language};

use super::published::{ByName, Lasting, Names, published_table, rows, table};
use super::rows::{Builtin, Effect, Ignores, OutcomeMember, Reach, TypeKind};

published_table! {
    /// The ways in which languages evaluate the same tree differently.
    Semantics => language::Semantics {
        /// A bare name that means a method calls it, and a free name may mean a member of `this`.
        calls_bare_names: bool,
        /// Functions of one name coexist, and an entry point's name then has its parameter types.
        overloads: bool,
        /// A list that is written as a literal keeps its length.
        fixed_size_arrays: bool,
        /// A field and a method of one class may have the same name.
        fields_and_methods_share_names: bool,
        /// A call with no arguments may read a field, through an accessor that no source spells out.
        calls_read_fields: bool,
        /// A method with no body is abstract, and not a signature of the method that follows it.
        bodiless_methods_are_abstract: bool,
        /// An implicit constructor takes the components of a record, and no other field.
        constructs_from_components: bool,
        /// An array may be given in place of the variable arguments.
        spreads_last_array: bool,
        /// A block with several parameters takes a lone list apart.
        blocks_take_lists_apart: bool,
        /// Keywords that no parameter names arrive as one last record.
        keywords_form_a_record: bool,
        /// Looping over a map gives pairs of key and value, and not keys.
        maps_yield_pairs: bool,
        /// A function that is called on each element also gets its position.
        callbacks_get_positions: bool,
        /// A check that expects an error, and is given null for it, takes any error. Otherwise it expects none.
        null_matches_any_error: bool,
        /// In `f(g())`, the several results of `g` are the arguments of `f`.
        spreads_results: bool,
        /// A character literal is a number, its code, wherever a number is wanted.
        characters_are_numbers: bool,
        /// Indexing a record with a key that it lacks raises, and so does calling an enumeration with no member's value.
        lookups_raise: bool,
        /// Operators convert between texts and numbers, and only strict equality tells null from a missing value.
        coerces: bool,
        /// A capital letter starts any public name, and not just that of a class.
        capitals_export: bool,
    }
}

published_table! {
    /// The words that mean something to the evaluator.
    Words => language::Words {
        /// What the types that the repository does not define say of their values, by their last name.
        types: ByName<TypeKind>,
        /// Types that admit any value.
        any_types: Names,
        /// Types that admit no value but null or a missing one.
        null_types: Names,
        /// Generic types whose values are those of their first argument, or null.
        optional_types: Names,
        /// Generic types that stand for their first argument once a result is awaited.
        awaited_types: Names,
        /// The ends of the names of error types.
        error_endings: Names,
        /// A library's error constants, by their whole name or by their first word.
        error_constants: Names,
        /// Members that tell how a call ended, by their name in lower case without `get`, `is`, `has` or punctuation.
        outcome_members: ByName<OutcomeMember>,
        /// Texts that a failed result turns into.
        failure_texts: Names,
        /// Names of the value that is not a number. What is built from it is invalid.
        not_a_number: Names,
        /// The member of a type that gives the type as a value.
        type_members: Names,
        /// The method of a class that constructs it.
        constructing_method: String,
        /// The method that runs once the fields of a class without a constructor are set.
        after_construction: String,
        /// Modifiers by which a constructor's parameter also declares a field.
        field_modifiers: Names,
        /// The tags of number literals that are equal to a value just when they are identical to it.
        identical_number_tags: Names,
        /// Modifiers of a class that has no instances of its own.
        abstract_modifiers: Names,
        /// Names under which a file offers its main function, which is then named after the file.
        main_exports: Names,
        /// The provider that an assertion without a subject checks.
        implicit_subject: String,
        /// Doc tags, or headings of a doc comment's sections, that declare an error.
        error_tags: Names,
        /// Doc tags, or headings of a doc comment's sections, that describe parameters.
        parameter_tags: Names,
        /// The error types of the language's own library, listed under their base. The root's base is empty.
        error_bases: Subtypes,
        /// Errors by which code says that it cannot get there.
        impossible_errors: Names,
        /// The error that using null throws by itself, and the library functions that throw it.
        null_errors: Names,
        /// Markers of a test that is expected to fail.
        failure_marks: Names,
        /// How the names start of the markers and calls that skip a test under some condition.
        skip_marks: Names,
        /// Matchers that stand for any value, or any of a type, within what a check expects.
        wildcards: Names,
        /// The type of the error that throwing a plain text makes.
        plain_error: String,
        /// The methods that give the value of a context manager.
        entering_methods: Names,
        /// Library functions whose context manager swallows errors, by their last name.
        swallowing_managers: Names,
        /// Library functions that keep a function for later and never swallow what it throws, by their last name.
        transparent_takers: Names,
        /// Matchers that have no check of their own, and claim that their subject is nothing.
        absence_matchers: Names,
        /// The members of a decorated function that hold the function as it is written.
        wrapped_members: Names,
        /// The methods by which an object may be false.
        truth_methods: Names,
        /// The tags of the statements that jump to a label, or start a block again.
        jumps: Names,
        /// Library methods that send a status which is their first argument, or among their others.
        status_senders: Names,
        /// Words in the condition under which a file runs as a program.
        program_marks: Names,
        /// The comments by which coverage tools are told to leave code out.
        coverage_pragmas: ByName<Ignores>,
    }
}

published_table! {
    /// The words by which test code is put into canonical form. A `*` at either end of one stands for any text.
    Idioms => language::Idioms {
        /// Functions and methods that describe a value, by their last name. Where a test applies one to a class or function
        /// of its own, the names in that are a part of its body, and so of its fingerprint.
        describers: Names,
        /// The members of a class or function that hold its names, with the same consequence.
        name_members: Names,
        /// Functions and members that lead from an object to its class.
        class_getters: Names,
        /// Names that mean the class which is being constructed.
        constructed_class: Names,
        /// Functions that take an object and the name of the member to read.
        member_getters: Names,
        /// Annotations that only mark a class, and cannot change what its code does.
        marking_annotations: Names,
        /// Functions that give the length of a collection.
        length_functions: Names,
        /// Words in the names of the library functions that only make text of their arguments.
        formatting: Names,
        /// Words in the names of the library functions and methods that tidy a title.
        tidying: Names,
        /// The types by which a failed assertion can be caught.
        failure_types: Names,
        /// The names of files that stand for their folder.
        index_files: Names,
        /// Words in the name of a process's exit status, other than "exit".
        exit_statuses: Names,
    }
}

published_table! {
    /// How the language runs a function that the source does not call by its name. A `*` in a name stands for any text.
    Dispatch => language::Dispatch {
        /// An object has a declared type only if its class inherits from that type.
        nominal_types: bool,
        /// Methods that a library calls on objects which it makes itself, from their type alone.
        decoding_methods: Names,
        /// Only a convention makes a method internal, so it may override one of a library.
        has_internal_overrides: bool,
        /// Methods that the language or its libraries may call on any object, as when they print or compare it.
        implicit_methods: Names,
        /// Those of them that an operator, a loop or a text may call, with no library between.
        syntax_methods: Names,
        /// Methods that run in place of a member that the object lacks.
        fallback_methods: Names,
        /// Library classes that call no methods of a subclass but the implicit ones, and those that its body names or
        /// annotates. Any other library class may call every method that is not internal.
        passive_bases: Names,
        /// Library annotations and decorators that do not make the library call the method that they stand on.
        passive_annotations: Names,
        /// Functions that run by themselves when their file is loaded.
        load_functions: Names,
        /// Methods whose receiver is their class, though nothing marks them as static.
        class_methods: Names,
        /// Library functions that give the member of their first argument that the second one names.
        member_functions: Names,
        /// Methods that give the member of their receiver that their first argument names.
        member_methods: Names,
        /// Methods that call the method of their receiver that their first argument names.
        sending_methods: Names,
        /// Methods of a function that call it.
        invoking_methods: Names,
        /// Methods whose result stands for their receiver: the same object, a copy, or a bound function.
        forwarding_methods: Names,
        /// Library functions whose result stands for their first argument in the same way.
        forwarding_functions: Names,
        /// Library functions that give a new object of the type that is their first argument.
        allocating_functions: Names,
    }
}

published_table! {
    /// What libraries do to objects and to the world. A `*` at either end of a name stands for any text.
    Effects => language::LibraryEffects {
        /// Functions, constructors, decorators and values, by their dotted path.
        functions: ByName<Vec<Effect>>,
        /// Methods of the built-in collections and texts, by their name.
        methods: ByName<Vec<Effect>>,
        /// Types, by their dotted path.
        types: ByName<Vec<Effect>>,
        /// Operators by their text, compound assignments with their `=`, and other syntax by its tag.
        operators: ByName<Vec<Effect>>,
        /// Functions and methods that check something, by their own name, where the frontend does not know what.
        checks: ByName<Vec<Effect>>,
    }
}

published_table! {
    /// What a test can reach through a library.
    Testing => language::Testing {
        /// Functions, types and values, by their dotted path.
        libraries: ByName<Reach>,
        /// Members of any object, and production functions, by their name. One that is not listed is `Contained`.
        members: ByName<Reach>,
        /// The parameters that the runner fills, by their name.
        fixtures: ByName<Reach>,
        /// The paths of the types through which code can fail the running test.
        test_objects: Names,
        /// Members that take a replacement back.
        restorers: Names,
        /// Members by which a test says how many assertions it must make.
        counters: Names,
        /// Functions and methods that only print or log.
        printers: Names,
        /// Methods of an app that give a path a handler, in lower case.
        route_makers: Names,
        /// Functions and methods that give an app an address.
        listeners: Names,
        /// Names that ask the type checker for something.
        type_checks: Names,
        /// The method by which a class defines its own equality.
        equality_method: String,
        /// Code that is handed a text can change it.
        has_mutable_texts: bool,
        /// A text that stands for a type names it.
        has_quoted_types: bool,
        /// The extensions of the files in which a test's production code may stand, besides the test's own.
        source_extensions: Names,
    }
}

published_table! {
    /// How far the language's test runners keep tests apart.
    Isolation => language::Isolation {
        /// The tests of a file run in the order in which they are written, or in a new random order each time.
        keeps_source_order: bool,
        /// Functions, fixtures and annotations that give a test a new file or folder, by their last name.
        temporary_places: Names,
        /// The paths of the bases that leave a class with one object, which all tests share.
        singleton_bases: Names,
    }
}

published_table! {
    /// What the language's own library computes exactly, by the type of the receiver.
    Computations => evaluate::Computations {
        /// By their path.
        functions: ByName<Builtin>,
        number_methods: ByName<Builtin>,
        text_methods: ByName<Builtin>,
        list_methods: ByName<Builtin>,
        map_methods: ByName<Builtin>,
        /// Methods without arguments that take or release a lock, whatever their receiver.
        locks: Names,
        /// The operators, and the tags of statements, that remove an element, each with what it does.
        removals: ByName<Builtin>,
        /// Methods and functions that only log or measure, by their own name. They throw nothing and change nothing.
        harmless: Names,
    }
}

impl Lasting<language::Table> for ByName<Vec<Effect>> {
    fn lasting(&self) -> language::Table {
        table(rows(self, |effects| &*effects.iter().map(|effect| (*effect).into()).collect::<Vec<_>>().leak()))
    }
}

impl Lasting<&'static [(&'static [&'static str], evaluate::Builtin)]> for ByName<Builtin> {
    fn lasting(&self) -> &'static [(&'static [&'static str], evaluate::Builtin)] {
        rows(self, |row| (*row).into()).map(|(row, name)| (&*vec![name].leak(), row)).collect::<Vec<_>>().leak()
    }
}

/// The names of types, listed under the name of their base.
#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct Subtypes(ByName<Names>);

impl Lasting<&'static [(&'static str, &'static [&'static str])]> for Subtypes {
    fn lasting(&self) -> &'static [(&'static str, &'static [&'static str])] {
        rows(&self.0, Names::lasting).map(|(names, base)| (base, names)).collect::<Vec<_>>().leak()
    }
}

impl Testing {
    /// The rows of `libraries`, for a caller that has more to add.
    pub fn libraries(&self) -> impl Iterator<Item = (language::Reach, &'static str)> {
        self.libraries.iter().flat_map(|sent| rows(sent, |reach| (*reach).into()))
    }
}
