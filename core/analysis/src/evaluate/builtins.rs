//! The library behaviour that languages share. A frontend maps its own names onto it.

/// Operands are the receiver, if there is one, then the positional arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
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

    Length,
    IsEmpty,
    IsNotEmpty,
    IsNull,
    IsNotNull,
    /// Null or empty: `blank?`, `isNullOrEmpty`.
    IsBlank,
    IsNotBlank,
    IsPositive,
    IsNegative,
    IsZero,
    IsNotANumber,
    Equals,
    /// (value, low, high), both ends included.
    Between,
    /// (value, other or else zero): a number whose sign says which is greater.
    Sign,
    /// (collection, range or text; element).
    Contains,
    /// (element, collection).
    IsIn,
    StartsWith,
    EndsWith,
    /// A pattern and a text, in either order: whether it is found anywhere.
    Matches,
    /// (text, pattern): whether it matches the whole text.
    MatchesWhole,

    /// Parses or converts to a number; an input stays that input.
    ToNumber,
    ToInteger,
    ToText,
    ToSymbol,
    Minimum,
    Maximum,
    /// A number without its sign.
    Absolute,
    Negate,
    /// The operators, as functions of two numbers.
    Add,
    Subtract,
    Multiply,
    Divide,
    /// (number, decimal places?): the nearest such number.
    Round,
    /// Like `Round`, as a text with all those places.
    RoundToText,
    /// Rounds to some decimal places in a way that its other operands say; a whole number stays as it is.
    Rescale,
    Floor,
    Ceiling,
    /// (number, low, high).
    Clamp,
    IsWhole,
    IsFinite,
    IsInfinite,
    /// (text or list, count).
    Repeat,
    UpperCase,
    LowerCase,
    /// An input stays that input.
    Trim,
    /// (text, characters?), as is `Trim`.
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
    Keys,
    Values,
    /// Pairs of key (or position) and value.
    Entries,
    /// Pairs of position and element.
    Enumerate,
    Zip,
    /// Every combination of its operands' elements.
    Product,
    First,
    LastElement,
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
    /// Like `Each`, with the position as a second argument.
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
    Any,
    All,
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
    TakeLast,
    Clear,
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
