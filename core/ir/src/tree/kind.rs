//! The vocabulary of the IR: what a node is, what it is to its parent, and how a name is declared.

use std::ops::BitOr;

use serde::{Deserialize, Serialize};

/// What a node is. Each kind lists the [`Role`]s of the children that core reads; `?` marks an
/// optional child and `*` a repeated one. Any node may hold further children as [`Role::Extra`].
///
/// A node also has a *text* and a *tag*. The tag keeps what a language distinguishes within a kind
/// (`for await`, an arrow function, a `long`). Both count in every hash, and core reads only the
/// tags that are named here.
///
/// Types are expressions: a name, a member, an `Index` for type arguments, an `Operator` `|` for a
/// union, a literal, or a `Record` whose values are types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A file: `Statement*`. Opens a scope.
    Module,
    /// `Statement*`. An expression stands as a statement with no wrapper.
    Block,
    /// Tag `undefined` for a missing value, where the language tells it from null.
    Null,
    /// Text `true` or `false`.
    Boolean,
    /// Text is the value in decimal, with its sign.
    Integer,
    /// Text is the value as Rust prints an `f64`.
    Float,
    /// Text is the value, escapes decoded. Tags `char` and `bytes`.
    Text,
    /// An interned name, such as `:oak`; text has no colon.
    Symbol,
    /// A regular expression; the tag holds its flags.
    Pattern,
    /// An interpolated string: `Element*`, each a `Text` or an expression.
    Template,
    /// A variable, function or type, named by its text. See [`Declares`]. Tag `type` where only a
    /// type can be meant, in a language whose variables do not hide types.
    Name,
    /// The receiver of the enclosing method, block or test.
    This,
    /// The receiver, seen as its base class.
    Super,
    /// `Object`; text is the member's name.
    Member,
    /// `Object`, `Argument*`. Tag `slice` where the arguments are the ends of a range.
    Index,
    /// `Callee`, `Argument*`, `Block?`. A keyword argument is an `Entry`; a block is a `Function`.
    Call,
    /// `Callee` (the type), `Argument*`, `Body?` (an anonymous `Class`). Tag `fields` where the
    /// arguments set the fields directly, by `Entry` or in order, and the rest get their zero value.
    Construct,
    /// `Operand*`, `Type?`; text is the operator. Core evaluates `! && || ?? == != < <= > >= + - * /
    /// // % ** << >> & | ^`, `===` and `!==` (identity or strict equality), `in` (tag `key` where it only
    /// looks among keys), `..` (inclusive
    /// range), `...` (exclusive range), `instanceof`, `typeof`, `await`, `as` (a cast, to `Type`),
    /// and `++` and `--`. With one operand, `&`, `*` and `!!` (non-null) keep its value.
    Operator,
    /// `Element*`, `Type?`. Tags `tuple` and `set`. With the tag `comprehension`, its one element is
    /// a `Loop` whose innermost body is the expression to collect.
    Collection,
    /// An object, map or dictionary: `Element*` (`Entry`, `Spread` or a method), `Type?`.
    Record,
    /// `Key`, `Value`, `Annotation*`. A fixed key is a `Text` or `Symbol`, however it is spelt, and
    /// shorthand is written out. Tag `optional` in a record type.
    Entry,
    /// `Value`. Tag `keywords` where it spreads a record into keyword arguments.
    Spread,
    /// An assignment, or a variable or field declaration: `Target`, `Value?`, `Type?`, `Annotation*`.
    /// Text is the operator of a compound assignment (`+` for `+=`). A pattern is a `Collection` or
    /// `Record` of targets, in which a nested `Assign` gives a default.
    Assign,
    /// `Target?`, `Value?` (the default), `Type?`, `Annotation*`. Tags `rest`, `keywords` (gathers
    /// the other keywords), `keyword` (passed only by name), `block` and `optional`.
    Parameter,
    /// `Name?`, `Receiver?`, `Parameter*`, `Type*` (results), `Throws*`, `Annotation*`, `Doc?`,
    /// `Body?`. Opens a scope. A body that is no `Block` is the result. Tag `generated` for one that a
    /// tool writes, and `fields` for a constructor of plain data that only stores its parameters.
    Function,
    /// `Name?`, `Base*`, `Parameter*` (a record's components), `Member*` (`Function`, `Assign`,
    /// `Class` or any statement), `Annotation*`, `Doc?`. Opens a scope. Tags `enum`, `interface`,
    /// `struct`, `module`, `generated`, and `alias`, which has a `Type`.
    Class,
    /// A decorator, annotation or field tag: `Value`, a name, member, call or literal.
    Annotation,
    /// `Element*`, each an `Imported`; text is the specifier. With no element it is made for its
    /// effect, or stands as an expression for the whole module.
    Import,
    /// `Target?`, the local name. Text is the name in the other module, `*` for all its names, or
    /// empty for the module itself.
    Imported,
    /// A statement or expression: `Initial?`, `Condition`, `Then?`, `Else?`.
    Branch,
    /// `Initial?`, `Value?`, `Element*` (each a `Case`).
    Switch,
    /// `Condition*` (none for the default), `Body?`. Tag `falls-through` if it may run on.
    Case,
    /// Over a collection: `Target?`, `Value`, `Body`. Tag `pairs` where the target is a pattern of
    /// key (or position) and value, and `keys` where it is the key alone.
    /// Otherwise: `Initial?`, `Condition?`, `Update?`, `Body`.
    Loop,
    /// `Initial*` (resources), `Body`, `Element*` (each a `Catch`), `Else?`, `Finally?`.
    Try,
    /// `Type*`, `Target?`, `Body?`.
    Catch,
    /// A block under context managers: `Initial*` (an expression or `Assign`), `Body`.
    With,
    /// `Value`, a call that runs when the function ends.
    Defer,
    /// `Value?`.
    Throw,
    /// `Value?`; several results are a `Collection`.
    Return,
    /// `Value?`.
    Yield,
    /// Text `break` or `continue`.
    Jump,
    /// An assert statement: `Condition`, `Message?`.
    Assert,
    /// A documentation comment or docstring, as written. No hash holds it.
    Doc,
    /// A comment that acts, such as a build tag or an expected output.
    Pragma,
    /// A token with no node of its own.
    Token,
    /// Any other syntax, kept whole. The tag is the grammar's name for it.
    Other,
    /// Source that could not be read; text says why.
    Error,
}

impl Kind {
    pub fn is_literal(self) -> bool {
        use Kind::*;
        matches!(self, Null | Boolean | Integer | Float | Text | Symbol | Pattern)
    }
}

/// What a node is to its parent; [`Kind`] says which roles each parent has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Kept so that it counts in hashes. The evaluator runs it only below a [`Kind::Other`].
    #[default]
    Extra,
    Statement,
    Element,
    Object,
    Callee,
    Argument,
    Block,
    Operand,
    Key,
    Value,
    Target,
    Type,
    /// The `Name` of a function or class. It is declared in the scope around its parent.
    Name,
    /// The `Parameter` that stands for `this`.
    Receiver,
    Parameter,
    Throws,
    /// Resolved in the scope around its parent.
    Annotation,
    Doc,
    Body,
    /// Resolved in the scope around its parent.
    Base,
    Member,
    Initial,
    Condition,
    Then,
    Else,
    Update,
    Finally,
    /// Text shown only on failure. The canonical hash leaves it out.
    Message,
}

/// How a [`Kind::Name`] takes part in scope resolution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Declares {
    /// A use of the nearest visible binding; without one the name is free.
    #[default]
    Nothing,
    /// Binds in the nearest scope from here on, but not within its own `Value`.
    FromHere,
    /// Binds in the whole of the nearest scope.
    InBlock,
    /// Binds in the whole of the nearest function, class or module.
    InFunction,
    /// Binds like `FromHere`, unless a binding is already visible.
    UnlessVisible,
    /// Keeps this function from binding the name, which then means an enclosing scope's.
    Outer,
    /// Always free: a method, label or other name that variables cannot hide.
    Unscoped,
}

/// Properties of a node that core reads. What only has to count in hashes goes in its tag or tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flags(pub(super) u16);

impl Flags {
    /// Opens a block scope.
    pub const SCOPE: Flags = Flags(1);
    /// A scope that sees no binding of the scopes around it.
    pub const CLOSED: Flags = Flags(1 << 1);
    /// A scope whose bindings the functions and classes inside it do not see.
    pub const HIDDEN: Flags = Flags(1 << 2);
    /// Resolved in the scope around the nearest one, like a default value in Python.
    pub const OUTSIDE: Flags = Flags(1 << 3);
    /// A member of the class and not of its instances.
    pub const STATIC: Flags = Flags(1 << 4);
    /// A definition that is no public interface, and so no entry point.
    pub const INTERNAL: Flags = Flags(1 << 5);
    /// On a `Name`, `Member` or `Key`: other code cannot name it, so in a local class it is a local.
    pub const PRIVATE: Flags = Flags(1 << 6);
    pub const CONSTRUCTOR: Flags = Flags(1 << 7);
    /// A function that runs when its name is read.
    pub const GETTER: Flags = Flags(1 << 8);
    /// A function whose last statement is its result.
    pub const RETURNS_LAST: Flags = Flags(1 << 9);
    /// An `Assign` that declares a member of an enumeration.
    pub const ENUMERATOR: Flags = Flags(1 << 10);
    /// An `Assign` whose variable cannot be assigned again.
    pub const FINAL: Flags = Flags(1 << 11);
    /// A definition or import that its module offers to others. It changes no behaviour.
    pub const EXPORTED: Flags = Flags(1 << 12);
    /// Set by [`super::Ir::new`] on every node with a [`Kind::Error`] in it.
    pub const DAMAGED: Flags = Flags(1 << 15);

    pub fn contains(self, other: Flags) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn without(self, other: Flags) -> Flags {
        Flags(self.0 & !other.0)
    }

    pub fn bits(self) -> u16 {
        self.0
    }

    /// Every flag that a frontend sets, with its name.
    pub const NAMED: [(&str, Flags); 13] = [
        ("scope", Flags::SCOPE),
        ("closed", Flags::CLOSED),
        ("hidden", Flags::HIDDEN),
        ("outside", Flags::OUTSIDE),
        ("static", Flags::STATIC),
        ("internal", Flags::INTERNAL),
        ("private", Flags::PRIVATE),
        ("constructor", Flags::CONSTRUCTOR),
        ("getter", Flags::GETTER),
        ("returns_last", Flags::RETURNS_LAST),
        ("enumerator", Flags::ENUMERATOR),
        ("final", Flags::FINAL),
        ("exported", Flags::EXPORTED),
    ];
}

impl BitOr for Flags {
    type Output = Flags;

    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}
