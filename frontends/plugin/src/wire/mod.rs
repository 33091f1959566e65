//! The published protocol. These types are pinned by `schemas/ir.schema.json`; they only ever grow.

mod nodes;
mod published;
mod rows;
mod tables;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::nodes::{Check, Declares, Flag, Kind, Role};
pub use self::published::{rows, table};
pub use self::rows::{Builtin, Falsy};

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
    /// What members that are read without a call give, such as `length`.
    #[serde(default)]
    pub properties: BTreeMap<String, Builtin>,
    /// The values of library constants, by dotted name.
    #[serde(default)]
    pub constants: BTreeMap<String, serde_json::Value>,
    /// The method that each operator calls on an object. `[]` reads an element, `[]=` writes one, and `()` is a call.
    #[serde(default)]
    pub operator_methods: BTreeMap<String, String>,
    #[serde(default)]
    pub semantics: tables::Semantics,
    #[serde(default)]
    pub words: tables::Words,
    #[serde(default)]
    pub idioms: tables::Idioms,
    #[serde(default)]
    pub dispatch: tables::Dispatch,
    #[serde(default)]
    pub effects: tables::Effects,
    #[serde(default)]
    pub testing: tables::Testing,
    #[serde(default)]
    pub isolation: tables::Isolation,
    #[serde(default)]
    pub computations: tables::Computations,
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
