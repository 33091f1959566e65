//! What a piece of test code means to its framework, in terms that all audits share.

use crate::definition::Definition;
use crate::tree::{Kind, Node};

pub enum Meaning<'w> {
    /// Given for the outermost node of a chain such as `expect(x).not.toBe(1)`.
    Assertion(Assertion<'w>),
    /// A call that changes no outcome but for the text it prints; the nodes are that text.
    Message(Vec<Node<'w>>),
    /// Runs `body` at once as a part of this test: `t.Run` over a table, `with self.subTest()`.
    Subtest { titles: Vec<Node<'w>>, body: Node<'w> },
    /// Ends the test as skipped; the nodes are the reason given.
    Skip(Vec<Node<'w>>),
    /// Hands the test's title, file or position to the code, as described: a file snapshot.
    ReadsTitle(&'static str),
    /// Reaches locals by name or changes definitions, as described: `eval`. The test is unresolved.
    Reflection(&'static str),
    /// The path or folder of the file that it is written in: `__file__`. Such code equals no code of
    /// another file.
    OwnFile,
    /// Depends on the folder of the file that it is written in, as a relative path that a framework resolves does.
    /// Such code equals no code of another folder.
    OwnFolder,
    /// A name that is bound to a local, but by its language's rules may mean this definition. Its spelling counts.
    Ambiguous(Definition<'w>),
    /// The class whose object runs the test: `getClass()`. Such code equals no code of another class.
    OwnClass,
    /// The value of a decorator or annotation that reads no name. Any other makes the names in a local
    /// function count, and on a local class leaves the test unresolved unless it [`Meaning::Shapes`] it.
    Inert,
    /// The value of a decorator that only shapes the class that it stands on, by the names in it, as
    /// `dataclass` does. Those names count, and the test is compared.
    Shapes,
    /// A call whose given arguments name a method, property or module, as with a spy. They are keys
    /// and no values, so they never become a table's column.
    Selects(Vec<Node<'w>>),
}

impl Meaning<'_> {
    pub fn may_apply_to(kind: Kind) -> bool {
        matches!(kind, Kind::Call | Kind::Construct | Kind::Member | Kind::Name | Kind::Assign | Kind::With)
    }
}

/// A check. Core itself reads `Assert` statements, a branch that leads to [`Check::Fail`], and a
/// `Try` that fails unless something is caught.
pub struct Assertion<'w> {
    pub check: Check,
    pub negated: bool,
    /// What is checked. For [`Check::Raises`] it is a function to call, a promise, or a `With`'s
    /// body; without one, the rest of the test must raise. For other checks, none means the
    /// provider named `subject`.
    pub subject: Option<Node<'w>>,
    /// What it is checked against: a value, an error type, a status.
    pub expected: Vec<Node<'w>>,
    /// Arguments that a [`Check::Raises`] passes to its subject.
    pub arguments: Vec<Node<'w>>,
    /// What is shown only on failure: arguments, or whole links of the chain (`.as("…")`), of which
    /// the hash keeps just the object.
    pub messages: Vec<Node<'w>>,
    /// A failure lets the test go on, or ends it; the two are not equivalent.
    pub continues: bool,
    /// Compares with a stored result that the test's title selects, as a file snapshot does.
    pub reads_title: bool,
    /// [`Check::Null`] is about a missing value, in a language that tells that from null.
    pub undefined: bool,
    /// What the matcher is short for, where its check does not say.
    pub relation: Option<Relation>,
}

/// The spelled-out form of a matcher. Two with the same form pass for the same values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// This operator, or method such as `equals`, holds between the subject and the expected value.
    Operator(&'static str),
    /// The expected value is the subject's `length`, `size` or `len`, as the language calls it.
    Size(&'static str),
    /// The subject is not null.
    NotNull,
}

impl<'w> Assertion<'w> {
    pub fn new(check: Check, subject: Option<Node<'w>>) -> Self {
        let (expected, arguments, messages) = (Vec::new(), Vec::new(), Vec::new());
        Assertion {
            check,
            negated: false,
            subject,
            expected,
            arguments,
            messages,
            continues: false,
            reads_title: false,
            undefined: false,
            relation: None,
        }
    }
}

/// The kinds of check that core tells apart. `Null`, `True` and `False` are shorthands: each is
/// equivalent to `Equal` and `Identical` against that literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// Equal by the framework's usual comparison.
    Equal,
    /// The same object, or strictly equal.
    Identical,
    Null,
    True,
    False,
    /// Any value that the language takes for true; negated, for false.
    Truthy,
    /// Has no elements; negated, has some.
    Empty,
    NotANumber,
    InstanceOf,
    /// Raises, panics or rejects.
    Raises,
    /// The subject is an error, or holds one: `assert.Error`, `be_invalid`. Negated, it has none.
    IsError,
    /// The subject is a response with the expected status, or with this one where the matcher names
    /// it (`be_not_found` is 404, `is4xxClientError` is 400).
    Status(Option<u16>),
    /// The subject, a mock, was called; `expected` may name the method.
    Called,
    /// An error or warning is logged while the subject runs.
    LogsError,
    /// Fails the test if it is reached: `t.Fatal`, `fail()`.
    Fail,
    /// Runs its subject, a function, and checks something else than an error: `change`, `output`.
    Effect,
    Other,
}
