//! Tests and their contexts, as a frontend describes them on the IR.

use std::rc::Rc;

use crate::tree::{Literal, Node};

/// What the runner finds in one test file.
#[derive(Default)]
pub struct Suite<'w> {
    pub runs: Vec<TestRun<'w>>,
    /// The browser framework that the file drives (`Playwright`); such a file is not audited.
    pub browser: Option<&'static str>,
}

/// One test under one context. An inherited or shared test has a run for each class or group that
/// takes it in, and is declared where it is written, which may be another file.
#[derive(Clone)]
pub struct TestRun<'w> {
    /// The whole declaration, with its decorators or annotations. It identifies the test.
    pub declaration: Node<'w>,
    /// The `Function` that runs. Hashes hold its parameters and body, not its name, receiver,
    /// annotations or documentation: pass on the annotations that matter as context.
    pub function: Option<Node<'w>>,
    pub title: String,
    pub status: Status<'w>,
    /// The groups around the test, and their context.
    pub group: Option<Rc<Group<'w>>>,
    /// The context that belongs to this test alone.
    pub context: Vec<Context<'w>>,
    /// The class that `this` is an instance of. Its members count only where the test reaches them.
    pub class: Option<Node<'w>>,
    /// A run with no arguments leaves it out, by a filter in the settings, a build tag or a focus on another test.
    pub is_deselected: bool,
}

impl<'w> TestRun<'w> {
    pub fn new(declaration: Node<'w>, function: Option<Node<'w>>, title: impl Into<String>) -> Self {
        let status = if function.is_some() { Status::Runs } else { Status::Skipped };
        let (group, context, class, is_deselected) = Default::default();
        TestRun { declaration, function, title: title.into(), status, group, context, class, is_deselected }
    }

    /// The markers, decorators and options on it and on the groups around it.
    pub fn modifiers(&self) -> impl Iterator<Item = Node<'w>> {
        self.full_context().filter_map(|context| if let Context::Modifier(node) = context { Some(*node) } else { None })
    }

    /// The groups around the test, outermost first.
    pub fn groups(&self) -> Vec<&Group<'w>> {
        let mut groups: Vec<_> =
            std::iter::successors(self.group.as_deref(), |group| group.parent.as_deref()).collect();
        groups.reverse();
        groups
    }

    /// The whole context, outermost first.
    pub fn full_context(&self) -> impl DoubleEndedIterator<Item = &Context<'w>> {
        self.groups().into_iter().flat_map(|group| &group.context).chain(&self.context)
    }

    /// Whether it has a marker or tag of an integration test, or lies in a group that has.
    pub fn is_marked_as_integration(&self) -> bool {
        self.full_context().any(|context| matches!(context, Context::Integration(_)))
    }

    /// The test, and all that its framework may run for it.
    pub fn code(&self) -> impl Iterator<Item = Node<'w>> {
        let of_context = |context: &Context<'w>| match context {
            Context::Hook { code, .. } | Context::SetUp(code) => Some(*code),
            Context::Provider(provider) => Some(provider.code),
            _ => None,
        };
        [self.declaration].into_iter().chain(self.class).chain(self.full_context().filter_map(of_context))
    }

    /// The code of every hook around the test, outermost first.
    pub fn hooks(&self) -> impl Iterator<Item = Node<'w>> {
        self.full_context()
            .filter_map(|context| if let Context::Hook { code, .. } = context { Some(*code) } else { None })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Status<'w> {
    Runs,
    /// Always skipped, or declared without a body.
    Skipped,
    /// Never runs, because this later definition takes its name.
    Shadowed(Node<'w>),
    /// It cannot be modelled, for this reason. Core itself finds syntax errors, decorated local
    /// classes and [`crate::meaning::Meaning::Reflection`].
    Unresolved(String),
}

/// A `describe`, class, file, conftest or parent test. With no context it only adds a title.
#[derive(Default)]
pub struct Group<'w> {
    pub parent: Option<Rc<Group<'w>>>,
    pub title: Option<String>,
    pub context: Vec<Context<'w>>,
}

/// Something that shapes a test from outside its body. Order counts.
///
/// A variable that an enclosing group merely declares is not listed: it counts by its binding, in
/// the tests and hooks that use it.
#[derive(Clone)]
pub enum Context<'w> {
    /// A `Function`, or an instance field's `Assign`, that the runner runs around tests.
    Hook {
        code: Node<'w>,
        phase: Phase,
        lifetime: Lifetime,
    },
    /// A statement that runs once where the group is defined: a module mock, an import made for its
    /// effect, a statement of a parent test.
    SetUp(Node<'w>),
    Provider(Provider<'w>),
    Table(Rc<Table<'w>>),
    /// A marker, decorator, option or condition: it is compared but not evaluated.
    Modifier(Node<'w>),
    /// Any other fact, compared as text: a build tag, a working folder, a settings file's path.
    Token(String),
    /// A filter that takes or leaves the test by its name, as described. It is compared as text, and the
    /// test must keep its name.
    NameFilter(String),
    /// State that outlives a test, by its description: identical tests are `review` at most.
    SharedState(String),
    /// Says how the title or position feeds the behaviour: the test is never `redundant`.
    TitleIsInput(String),
    /// Other tests run at the same time, so a variable that a hook resets is still shared with them.
    Concurrent,
    /// A variable whose object is put back as it was between tests, as a cleared mock is. It is no
    /// part of what is compared.
    Renewed(Node<'w>),
    /// The last stub that an earlier test leaves in force. Tests under different ones are `review` at most.
    LeftBehind(Node<'w>),
    /// Fields of `this` outlive the test, as with one instance a class.
    SharedReceiver,
    /// The runner fills every parameter by its name, also one that no provider here has, such as a
    /// built-in fixture. Only a table's targets remain locals.
    ParametersByName,
    /// The paths of the test files that see this file's variables without an import, and so may
    /// change them. It is no part of what is compared.
    Neighbours(Rc<[&'w str]>),
    /// The whole body must raise, as with `@Test(expected = …)`; the node is the error's type.
    ExpectsError(Node<'w>),
    /// Marked as an integration test by this tag or marker. Core itself knows the usual folders.
    Integration(String),
}

impl<'w> Context<'w> {
    pub fn table(targets: impl IntoIterator<Item = Node<'w>>, rows: Rows<'w>) -> Self {
        Context::Table(Rc::new(Table { targets: targets.into_iter().collect(), rows }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Before,
    After,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// Run or built again for each test.
    Test,
    /// Run or built once for several tests.
    Shared,
}

/// A value or helper that tests get by name: a fixture, a `let`, a method defined in a group.
/// A later provider of a name overrides an earlier one, which it reaches by `Super` or by asking
/// for its own name. It counts only in the tests that reach it, unless it is eager.
#[derive(Clone)]
pub struct Provider<'w> {
    pub name: Rc<str>,
    /// A `Function` whose result or first `Yield` is the value, or an expression.
    pub code: Node<'w>,
    pub access: Access,
    pub lifetime: Lifetime,
    /// Runs for every test, asked for or not: `autouse`, `let!`.
    pub eager: bool,
    /// What else shapes it, such as its decorator, or a [`Context::Table`] of its own parameters.
    pub context: Vec<Context<'w>>,
}

/// How code asks for a [`Provider`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// By the name of a parameter, or a key of a destructured one, of a test, hook or provider.
    /// That name is then a key and no local.
    Parameter,
    /// By a free name or a member of `this`; the value is computed once a test.
    Name,
    /// Like `Name`, but a method: it takes arguments and runs at each call.
    Method,
}

/// Runs a test once a row. Several tables multiply. A table of one row also serves to bind
/// arguments, as those of shared examples. A loop inside a test's body needs no table.
pub struct Table<'w> {
    /// The `Parameter`s, names or patterns that take each row's cells, in order. They are locals:
    /// their position counts and their name does not.
    pub targets: Vec<Node<'w>>,
    pub rows: Rows<'w>,
}

pub enum Rows<'w> {
    Listed(Vec<Row<'w>>),
    /// An expression that gives the rows. With `spread`, each element is a collection of cells;
    /// without, it is the only cell. Core finds the elements where it is a literal or a constant.
    Computed {
        source: Node<'w>,
        spread: bool,
    },
    /// Values that cannot be known, as from a generator of random input; the node stands for them.
    Unknown(Node<'w>),
}

#[derive(Clone)]
pub struct Row<'w> {
    /// Where the row is written.
    pub node: Node<'w>,
    /// The values, without any label that is only attached to the row (`id=`, `Named`).
    pub cells: Vec<Cell<'w>>,
    /// Markers on this row alone.
    pub modifiers: Vec<Node<'w>>,
    pub skipped: bool,
}

#[derive(Clone)]
pub enum Cell<'w> {
    Node(Node<'w>),
    /// A value that is no expression in the source, such as a field of a CSV line.
    Literal(Literal),
    /// Named values that reach the test as one record.
    Record(Vec<(String, Cell<'w>)>),
}
