//! The words in which a plugin describes a tree.

use testaudit_ir as ir;
use testaudit_ir::meaning;

use super::published::published;

published! {
    /// What a node is. Each lists the roles of its children; `?` is optional and `*` repeats. Any node may
    /// have further children in the role `extra`.
    Kind => ir::Kind {
        /// `statement*`. Opens a scope.
        Module,
        /// `statement*`. An expression stands as a statement with no wrapper.
        Block,
        Null,
        /// Text `true` or `false`.
        Boolean,
        /// Text is the value in decimal, with its sign.
        Integer,
        /// Text is the value, spelt the same way for equal values.
        Float,
        /// Text is the value, escapes decoded.
        Text,
        Symbol,
        /// A regular expression; the tag holds its flags.
        Pattern,
        /// An interpolated string: `element*`.
        Template,
        /// A variable, function or type, named by its text.
        Name,
        This,
        /// `object`; text is the member's name.
        Member,
        /// `object`, `argument`.
        Index,
        /// `callee`, `argument*`. A keyword argument is an `entry`.
        Call,
        /// `callee` (the class), `argument*`.
        Construct,
        /// `operand*`; text is the operator. Evaluated: `! && || ?? == != < <= > >= + - * / // % ** << >> & | ^`,
        /// `in`, and the ranges `..` and `...`.
        Operator,
        /// `element*`.
        Collection,
        /// `element*`, each an `entry` or `spread`.
        Record,
        /// `key`, `value`. A fixed key is a `text`.
        Entry,
        /// `value`.
        Spread,
        /// `target`, `value?`, `type?`. Text is a compound assignment's operator. A pattern is a `collection`.
        Assign,
        /// `target`, `value?` (the default), `type?`. Tag `rest` for variable arguments.
        Parameter,
        /// `name?`, `receiver?`, `parameter*`, `annotation*`, `doc?`, `body`. Opens a scope.
        Function,
        /// `name?`, `base*`, `member*`. Opens a scope.
        Class,
        /// `value`.
        Annotation,
        /// `element*`, each an `imported`; text is the specifier. With none, it is the module as a value.
        Import,
        /// `target`, the local name. Text is the name in the other module, `*` for all, or empty for the module.
        Imported,
        /// `condition`, `then?`, `else?`.
        Branch,
        /// `value?`, `element*`, each a `case`.
        Switch,
        /// `condition*` (none for the default), `body`.
        Case,
        /// `target`, `value`, `body`, with the tag `pairs` where the target is a pattern of key and value; or
        /// `initial?`, `condition?`, `update?`, `body`.
        Loop,
        /// `body`, `element*` (each a `catch`), `finally?`.
        Try,
        /// `type*`, `target?`, `body`.
        Catch,
        /// `value?`.
        Throw,
        /// `value?`; several results are a `collection`.
        Return,
        /// Text `break` or `continue`.
        Jump,
        /// `condition`, `message?`.
        Assert,
        /// A documentation comment, as written.
        Doc,
        /// A comment that acts.
        Pragma,
        /// A token with no node of its own.
        Token,
        /// Any other syntax, with all its children and tokens; the tag names it.
        Other,
        /// Source that could not be read; text says why.
        Error,
    }
}

published! {
    /// What a node is to its parent.
    #[derive(Default)]
    Role => ir::Role {
        #[default]
        Extra,
        Statement, Element, Object, Callee, Argument, Operand, Key, Value, Target, Type, Name, Receiver, Parameter,
        Annotation, Doc, Body, Base, Member, Initial, Condition, Then, Else, Update, Finally, Message,
    }
}

published! {
    /// How a `name` takes part in scope resolution.
    #[derive(Default)]
    Declares => ir::Declares {
        /// A use of the nearest visible binding.
        #[default]
        Nothing,
        /// Binds in the nearest scope from here on, but not within its own value.
        FromHere,
        /// Binds in the whole of the nearest scope.
        InBlock,
        /// Binds in the whole of the nearest function, class or module.
        InFunction,
        /// Binds like `from_here`, unless a binding is already visible.
        UnlessVisible,
        /// Is never bound.
        Unscoped,
    }
}

published! {
    Flag => ir::Flags {
        /// Opens a block scope.
        Scope = SCOPE,
        /// A scope that sees no binding around it.
        Closed = CLOSED,
        /// A member of the class and not of its instances.
        Static = STATIC,
        /// No public interface, and so no entry point.
        Internal = INTERNAL,
        Constructor = CONSTRUCTOR,
        /// A function whose last statement is its result.
        ReturnsLast = RETURNS_LAST,
        /// An `assign` that declares a member of an enumeration.
        Enumerator = ENUMERATOR,
        /// An `assign` whose variable cannot be assigned again.
        Final = FINAL,
    }
}

published! {
    Check => meaning::Check {
        Equal, Identical, Null, True, False, Truthy, Empty, Raises,
        /// The subject is an error; negated, it is none.
        IsError,
        /// The subject, a mock, was called.
        Called,
        /// Fails the test if it is reached.
        Fail,
        Other,
    }
}
