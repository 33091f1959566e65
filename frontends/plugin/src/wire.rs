//! The published protocol. These types are pinned by `schemas/ir.schema.json`; they only ever grow.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use testaudit_analysis::{evaluate, language};
use testaudit_ir as ir;
use testaudit_ir::meaning;

pub const VERSION: u32 = 1;

/// One line of the protocol between testaudit and a plugin.
#[derive(JsonSchema)]
#[serde(untagged)]
#[schemars(title = "testaudit plugin protocol and IR")]
#[expect(dead_code, reason = "it only gives the schema its root")]
pub enum Line {
    Request(Request<'static>),
    Description(Box<Description>),
    Answer(Box<Answer>),
}

/// What testaudit writes to the plugin's standard input. Each request gets one line in answer.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "request", rename_all = "snake_case")]
pub enum Request<'a> {
    /// Answered by a `Description`. `protocol` is the newest version that testaudit speaks.
    Describe { protocol: u32 },
    /// Answered by an `Answer`. `path` is relative to the repository's root, and `text` has `\n` line ends.
    Lower { path: &'a str, text: &'a str },
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Description {
    /// The version that the plugin speaks: 1.
    pub protocol: u32,
    /// The language, as reports name it. It must be no built-in one.
    pub language: String,
    /// Globs, over the whole path, of all files in the language. A built-in frontend's files stay its own.
    pub files: Vec<String>,
    /// Globs of the files that hold tests.
    pub test_files: Vec<String>,
    /// Globs of helpers and fixtures, in which nothing is an entry point.
    #[serde(default)]
    pub support_files: Vec<String>,
    /// The names of the files that make a folder a project.
    #[serde(default)]
    pub manifests: Vec<String>,
    #[serde(default)]
    pub falsy: Falsy,
    /// Whether `/` on two integers gives an integer.
    #[serde(default)]
    pub integer_division: bool,
    /// Whether `record.name` reads a key.
    #[serde(default)]
    pub keys_are_members: bool,
    /// What library functions do, by dotted name.
    #[serde(default)]
    pub functions: BTreeMap<String, Builtin>,
    /// What methods of any value do, by name; the receiver is the first operand.
    #[serde(default)]
    pub methods: BTreeMap<String, Builtin>,
}

/// One file's IR. It must depend on the file's path and text alone. Every number that names a node is a
/// position in `nodes`.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Answer {
    /// Why the file cannot be lowered at all.
    pub error: Option<String>,
    /// In pre-order, starting with the `module`. Keep all syntax: what is dropped can make two different
    /// tests look the same.
    pub nodes: Vec<Node>,
    /// The spans of comments, as [start, end]. Only those that suppress a finding matter.
    pub comments: Vec<(u32, u32)>,
    pub imports: Vec<Import>,
    /// The node that each exported name stands for. Any other name is looked up at the top level.
    pub exports: BTreeMap<String, u32>,
    pub groups: Vec<Group>,
    pub tests: Vec<Test>,
    pub assertions: Vec<Assertion>,
    /// Calls or names that hand the test's title to the code. Such a test is never called redundant.
    pub reads_title: Vec<u32>,
    /// Calls or names that reach locals by name, as `eval` does. Such a test is unresolved.
    pub reflection: Vec<u32>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Node {
    pub kind: Kind,
    /// Left out for the module.
    #[serde(default)]
    pub parent: u32,
    #[serde(default)]
    pub role: Role,
    /// Offsets in UTF-8 bytes; `end` is exclusive.
    pub start: u32,
    pub end: u32,
    #[serde(default)]
    pub text: String,
    /// Keeps what the language distinguishes within a kind.
    #[serde(default)]
    pub tag: String,
    #[serde(default)]
    pub declares: Declares,
    #[serde(default)]
    pub flags: Vec<Flag>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Import {
    /// An `import` node.
    pub node: u32,
    /// The files that it may mean, relative to the importing file's project. The first that exists is
    /// taken; with none, the module is a library named by the node's text.
    pub candidates: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Group {
    /// A position in `groups`, before this one.
    pub parent: Option<u32>,
    pub title: Option<String>,
    #[serde(default)]
    pub context: Vec<Context>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Test {
    /// The whole declaration.
    pub node: u32,
    /// The `function` that runs. Without one the test is skipped.
    pub function: Option<u32>,
    pub title: String,
    /// A position in `groups`.
    pub group: Option<u32>,
    #[serde(default)]
    pub skipped: bool,
    #[serde(default)]
    pub context: Vec<Context>,
}

/// Something that shapes a test from outside its body. Tests compare only under equal contexts, in order.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub enum Context {
    /// A function that runs before each test.
    BeforeEach(u32),
    AfterEach(u32),
    /// A function that runs once before several tests.
    BeforeAll(u32),
    AfterAll(u32),
    /// A statement that runs where the group is defined.
    SetUp(u32),
    /// A marker, option or condition, which is compared but not evaluated.
    Modifier(u32),
    /// Any other fact, compared as text.
    Token(String),
    /// The test runs once for each element of `source`. With several `targets`, each element is a collection.
    Table {
        targets: Vec<u32>,
        source: u32,
    },
    /// State that outlives a test, in words.
    SharedState(String),
    /// The marker that makes it an integration test.
    Integration(String),
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Assertion {
    /// The outermost `call` of the assertion.
    pub node: u32,
    pub check: Check,
    #[serde(default)]
    pub negated: bool,
    /// What is checked; for `raises`, a function to call.
    pub subject: Option<u32>,
    #[serde(default)]
    pub expected: Vec<u32>,
    /// Arguments that are only shown on failure.
    #[serde(default)]
    pub messages: Vec<u32>,
}

/// Declares a published enumeration and its translation, so that renaming a variant in core cannot
/// change the protocol.
macro_rules! published {
    ($(#[$outer:meta])* $name:ident => $target:ty { $($(#[$inner:meta])* $variant:ident $(= $own:ident)?,)* }) => {
        $(#[$outer])*
        #[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($(#[$inner])* $variant,)* }

        impl From<$name> for $target {
            fn from(value: $name) -> Self {
                match value { $($name::$variant => published!(@own $variant $($own)?),)* }
            }
        }
    };
    (@own $variant:ident) => { Self::$variant };
    (@own $variant:ident $own:ident) => { Self::$own };
}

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
    Builtin => evaluate::Builtin {
        /// Gives its first operand.
        Same,
        /// Gives a random or unread value.
        Unknown,
        /// Gives a mock.
        Opaque,
        Length,
        /// (collection or text, element).
        Contains,
        ToNumber,
        ToText,
        /// (text or list, count).
        Repeat,
        /// Gives a list of its operands.
        ListOf,
        /// (list, elements…).
        Push,
        /// Calls a function on each element of a collection.
        Each,
        NewError,
        /// Rejects unless its first operand is true.
        Require,
    }
}
