//! The rows of a plugin's tables: what a library's name means.

use schemars::JsonSchema;
use serde::Deserialize;
use testaudit_analysis::{evaluate, language};

use super::published::published;

published! {
    /// Which values are false, besides null and `false`.
    #[derive(Default)]
    Falsy => language::Falsy {
        #[default]
        NoOthers,
        ZeroAndEmptyText,
        ZeroAndAllEmpty,
    }
}

published! {
    /// What a library's function computes. Its operands are the receiver, if there is one, then the arguments.
    Builtin => evaluate::Builtin {
        /// Its first operand, unchanged: `freeze`, `dup`, `stream`, `Optional.of`.
        Same,
        /// Its last operand: `cast(T, x)`.
        Last,
        /// Something computed from its operands that changes none of them.
        Computed,
        /// Anything at all: a random or generated value, a file's content.
        Unknown,
        /// A mock, context or other object that is left out of partitioning.
        Opaque,
        /// Does nothing that matters, and runs no function that it is given.
        Ignored,
        Length, IsEmpty, IsNotEmpty, IsNull, IsNotNull,
        /// Null or empty: `blank?`, `isNullOrEmpty`.
        IsBlank,
        IsNotBlank, IsPositive, IsNegative, IsZero, IsNotANumber, Equals,
        /// (value, low, high), both ends included.
        Between,
        /// (value, other or else zero): a number whose sign says which is greater.
        Sign,
        /// (collection, range or text; element).
        Contains,
        /// (element, collection).
        IsIn,
        StartsWith, EndsWith,
        /// A pattern and a text, in either order: whether it is found anywhere.
        Matches,
        /// (text, pattern): whether it matches the whole text.
        MatchesWhole,
        /// Parses or converts to a number; an input stays that input.
        ToNumber,
        ToInteger, ToText, ToSymbol, Minimum, Maximum,
        /// A number without its sign.
        Absolute,
        Negate,
        /// The operators, as functions of two numbers.
        Add,
        Subtract, Multiply, Divide,
        /// (number, decimal places?): the nearest such number.
        Round,
        /// Like `round`, as a text with all those places.
        RoundToText,
        /// Rounds to some decimal places in a way that its other operands say; a whole number stays as it is.
        Rescale,
        Floor, Ceiling,
        /// (number, low, high).
        Clamp,
        IsWhole, IsFinite, IsInfinite,
        /// (text or list, count).
        Repeat,
        UpperCase, LowerCase,
        /// An input stays that input.
        Trim,
        /// (text, characters?), as is `trim`.
        TrimStart,
        TrimEnd,
        /// (text, part).
        WithoutPrefix,
        WithoutSuffix,
        /// (text, text or pattern, text): replaces each occurrence.
        Replace,
        /// Replaces the first, unless the pattern has the flag `g`.
        ReplaceFirst,
        /// (text, pattern): the match and its groups as a list, or null.
        Groups,
        /// (text or list, start?, end?). A negative position counts from the end.
        Slice,
        /// (text or list, start, length?).
        SliceOfLength,
        /// (text, position): a text of one character, or of none.
        CharacterAt,
        CharacterCode,
        /// (text or list, part): its first position, or -1.
        IndexOf,
        /// A new list of the same elements, last first.
        Reversed,
        /// A new list of the same elements, in an order that is not known.
        Reordered,
        /// A new list of the same elements, each once.
        Distinct,
        ToBoolean,
        /// (value, types…).
        HasType,
        /// A list and a separator, in either order.
        Join,
        /// (text, separator); without one, at white space.
        Split,
        /// (template with `%d`, `%s`, `%v` or `{}`, values…).
        Format,
        ParseJson,
        /// A list of its operands.
        ListOf,
        /// A new list of the elements of its first operand; empty without one.
        ListFrom,
        /// A record of alternating keys and values.
        RecordOf,
        /// A new record from a record or list of pairs, and keyword arguments.
        RecordFrom,
        /// A new record of all its operands' fields.
        Merge,
        /// Adds its other operands' fields to the first, and gives that.
        Update,
        /// (end) or (start, end, step?), without the end.
        RangeUntil,
        /// (start, end), with the end.
        RangeThrough,
        Keys, Values,
        /// Pairs of key (or position) and value.
        Entries,
        /// Pairs of position and element.
        Enumerate,
        Zip,
        /// Every combination of its operands' elements.
        Product,
        First, LastElement,
        /// (collection, key, default?).
        Get,
        /// (collection, key, value).
        Put,
        /// Adds its other operands to the first, and gives that.
        Push,
        /// A new list of the first operand's elements and the other operands.
        Appended,
        /// A new list of the elements of all its operands.
        Concatenate,
        /// Calls a function on each element, and gives the collection.
        Each,
        /// Like `each`, with the position as a second argument.
        EachWithPosition,
        /// Gives the function's results. The function may come first or last.
        Map,
        /// (collection, start?): the sum of its elements, or of what a function gives for them.
        Sum,
        /// A function of two values, a collection and then a start, if there is one: `reduce`.
        Fold,
        /// The elements for which a function holds. Without a function, here and below, those that are true.
        Filter,
        /// The elements for which a function does not hold.
        Exclude,
        Count,
        /// The first element for which a function holds, or a missing value.
        Find,
        Any, All,
        /// (map, key, value, function): puts the value, or what the function makes of the old value and it.
        PutOrCombine,
        /// (collection, key or element, default?): removes it, and gives it as a lookup would.
        Remove,
        /// (collection, key or element): removes it, and says whether it was there.
        Discard,
        /// Puts its other operands before the elements of the first.
        Prepend,
        /// (list, start, count, elements…): puts the elements in the place of that part, and gives the part.
        Splice,
        /// Turns a list round, and gives it.
        Reverse,
        /// (set, element): adds it, unless it is there.
        Include,
        /// Removes the first element, and gives it.
        TakeFirst,
        TakeLast, Clear,
        /// Changes its first operand in a way that is not followed.
        Changes,
        /// Calls its first operand with the others.
        Invoke,
        /// Binds its other operands to the function ahead of the call.
        Partial,
        /// Calls a function with the first operand, and gives the operand.
        Tap,
        /// (object, name): the member of that name.
        MemberNamed,
        /// (object, name, arguments…): calls the method of that name.
        Send,
        /// Runs a function, and gives what it raised: `catchThrowable`. Without one, what the last call
        /// raised: `recover`.
        Caught,
        /// Makes an error value.
        NewError,
        /// Rejects unless its first operand is true.
        Require,
        /// Rejects a null first operand, and gives it.
        RequireNotNull,
        /// Rejects a null or empty first operand, and gives it.
        RequireNotBlank,
        /// Rejects an empty first operand, and gives its element: `orElseThrow`.
        Unwrap,
        /// Rejects, and the function goes on: `Promise.reject`, logging an error.
        Reject,
        /// Rejects and ends the function, unless its first operand is zero: `exit`, `abort`.
        Exit,
    }
}

published! {
    /// What a declared type says of its values.
    TypeKind => language::TypeKind {
        Integer, Float,
        /// Integers and fractions alike.
        Number,
        Text, Boolean,
        /// The type of a returned error.
        Error,
    }
}

published! {
    /// What a member of a result says about the call that gave it.
    OutcomeMember => language::OutcomeMember {
        /// It is the error, or a part of it.
        Error,
        /// It is true if the call failed.
        Failed,
        Succeeded,
        /// It is an HTTP status.
        Status,
        ExitCode,
    }
}

published! {
    /// The code that a comment hides from a coverage tool.
    Ignores => language::Ignores {
        /// The statement or clause that starts on its line.
        ThisClause,
        /// The one that starts on the next line, or after it on its own.
        NextClause,
        /// All up to a comment that ends it, which may be the same one.
        FromHere,
        UpToHere, File,
    }
}

published! {
    /// What a library's function, type or value means for a test that uses it.
    Reach => language::Reach {
        /// It runs only the code that it is handed, and checks nothing.
        Contained,
        /// Like `contained`, and it makes a mock.
        Mock,
        /// Like `contained`, and it makes a server or a command-line program.
        App,
        /// Like `contained`, but it may fail the test, if only by waiting for ever.
        Checks,
        /// It puts something of the test's where other code finds it.
        Installs,
        /// It reads state that a hook, or the loading of a module, may have written.
        Shared,
        /// It makes a file, a folder or an address that only this test has.
        Temporary,
        /// It goes to the file or address that is its first argument.
        Address,
        /// It leaves the test, as for the environment or the network, and checks nothing.
        Outside,
        /// It may do anything. So may all that no table lists.
        Unread,
    }
}

published! {
    /// State of the process or the machine, which libraries reach without being handed it.
    Resource => language::Resource {
        Environment, Files,
        /// A library's own generator of random numbers.
        Random,
        /// A source of unique names and secrets. It cannot be seeded, so no test can count on what it draws.
        Entropy,
        Clock,
    }
}

published! {
    /// What a call does to its operands. Its *subject* is its receiver, else its first argument.
    Behaviour => language::Behaviour {
        /// Gives nothing that is a part of its operands.
        Reads,
        /// Gives a value that nothing can change, such as a number, a text or a date. Of a type: all its values are such.
        Immutable,
        /// Gives its subject.
        GivesSubject,
        /// Gives an element of its subject, or another operand as a default.
        GivesElement,
        /// Gives a new collection of its operands' elements. Of a type: it is a collection of its type arguments.
        Copies,
        /// Gives a new collection of the elements of its operands' elements.
        Flattens,
        /// Gives a new collection of pairs or groups of its operands' elements.
        Pairs,
        /// Gives a new collection or object that holds its arguments.
        Holds,
        /// Like `holds`, and the result is a list of just those arguments, in order.
        Lists,
        /// No element can be added to its result, replaced or removed.
        Freezes,
        /// Calls its function once with each element of its subject, in order, as a loop does.
        Iterates,
        /// Its first argument, or a keyword argument, may be a function that it calls with the elements.
        CallsBack,
        /// Puts its other operands, or their elements, into its subject.
        Adds,
        /// Puts the elements of its subject into its other operands.
        Fills,
        /// Puts its last operand into its subject, under the key that comes first.
        Sets,
        /// Takes out of its subject what lies under the key. As an operator, it removes the member that it names.
        Deletes,
        /// Takes all the elements out of its subject.
        Empties,
        /// Changes its subject by what that holds already.
        Mutates,
        /// Changes its subject in place, even one that is a text or a number.
        Overwrites,
        /// Gives a value that changes when it is read, such as an iterator.
        Lazy,
        /// Gives a function that remembers its results; also as a decorator.
        Memoises,
        /// Runs its function only the first time that it is called on its subject.
        RunsOnce,
    }
}

/// What a call does to a resource. Its subject is the key or the path, if there is one.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ResourceUse {
    /// This value is the resource, and its members are the resource's keys.
    Is(Resource),
    Gets(Resource),
    /// Gives it a value that does not depend on the one before: sets a variable, or seeds a generator.
    Puts(Resource),
    /// Changes it by what it holds already: appends to a file, or draws from a generator.
    Advances(Resource),
    Removes(Resource),
}

/// Whatever a name's effects do not change, it only reads. Code that no table lists may do anything to its operands.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a behaviour such as \"adds\", or a use of a resource such as {\"gets\": \"clock\"}")]
pub enum Effect {
    OnOperands(Behaviour),
    OnResource(ResourceUse),
}

impl From<Effect> for language::Behaviour {
    fn from(effect: Effect) -> Self {
        match effect {
            Effect::OnOperands(behaviour) => behaviour.into(),
            Effect::OnResource(ResourceUse::Is(resource)) => Self::Is(resource.into()),
            Effect::OnResource(ResourceUse::Gets(resource)) => Self::Gets(resource.into()),
            Effect::OnResource(ResourceUse::Puts(resource)) => Self::Puts(resource.into()),
            Effect::OnResource(ResourceUse::Advances(resource)) => Self::Advances(resource.into()),
            Effect::OnResource(ResourceUse::Removes(resource)) => Self::Removes(resource.into()),
        }
    }
}
