//! What a test can reach through a library, and what makes a library's check void.

use testaudit_ir::Node;
use testaudit_ir::link::{Definition, Link};

use super::{Table, WordList};

/// What a library's function, type or value means for a test that uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// It runs only the code that it is handed, and checks nothing.
    Contained,
    /// Like `Contained`, and it makes a mock.
    Mock,
    /// Like `Contained`, and it makes a server or a command-line program.
    App,
    /// Like `Contained`, but it may fail the test, if only by waiting for ever.
    Checks,
    /// It puts something of the test's where other code finds it.
    Installs,
    /// It reads state that a hook, or the loading of a module, may have written.
    Shared,
    /// It makes a file, a folder or an address that only this test has.
    Temporary,
    /// It goes to the file or address that is its first argument.
    Address,
    /// It sends a request to the provider with this name. With no such provider, it goes to the application.
    Requests(&'static str),
    /// It leaves the test, as for the environment or the network, and checks nothing.
    Outside,
    /// It may do anything. So may all that no table lists.
    Unread,
}

/// A list or a table is empty where the language has no such thing.
pub struct Testing {
    /// Functions, types and values, by their dotted path.
    pub libraries: &'static Table<Reach>,
    /// Members of any object, and production functions, by their name. One that is not listed is `Contained`.
    pub members: &'static Table<Reach>,
    /// The parameters that the runner fills, by their name.
    pub fixtures: &'static Table<Reach>,
    /// The paths of the types through which code can fail the running test.
    pub test_objects: WordList,
    /// Members that take a replacement back.
    pub restorers: WordList,
    /// Members by which a test says how many assertions it must make.
    pub counters: WordList,
    /// Functions and methods that only print or log.
    pub printers: WordList,
    /// Methods of an app that give a path a handler, in lower case.
    pub route_makers: WordList,
    /// Functions and methods that give an app an address.
    pub listeners: WordList,
    /// Names that ask the type checker for something.
    pub type_checks: WordList,
    /// The method by which a class defines its own equality.
    pub equality_method: Option<&'static str>,
    /// Code that is handed a text can change it.
    pub has_mutable_texts: bool,
    /// A text that stands for a type names it.
    pub has_quoted_types: bool,
    /// Texts that show that a file adds methods to the language's own classes.
    pub class_openers: &'static [&'static str],
    /// If a node of such a file may add one of those methods, the name by which a test would run it.
    pub added_method: fn(Node<'_>) -> Option<&str>,
    /// The extensions of the files in which a test's production code may stand, besides the test's own.
    pub source_extensions: &'static [&'static str],
    /// What a node of test code is, where no table can say. It is asked of every node that a test depends on.
    pub idiom: for<'w> fn(&Link<'w>, Node<'w>) -> Option<Idiom<'w>>,
    /// Why a statement or an assertion checks nothing, by the rules of its library.
    pub void: for<'w> fn(&Link<'w>, Node<'w>) -> Option<Void>,
    /// Whether a handler of this type is sure to catch the failure of a check. `None` stands for one with no type.
    pub catches: for<'w> fn(&Link<'w>, Node<'w>, Option<Node<'w>>) -> bool,
}

impl Testing {
    pub const fn none() -> Self {
        static EMPTY: Table<Reach> = Table::new(&[]);
        Testing {
            libraries: &EMPTY,
            members: &EMPTY,
            fixtures: &EMPTY,
            test_objects: WordList::EMPTY,
            restorers: WordList::EMPTY,
            counters: WordList::EMPTY,
            printers: WordList::EMPTY,
            route_makers: WordList::EMPTY,
            listeners: WordList::EMPTY,
            type_checks: WordList::EMPTY,
            equality_method: None,
            has_mutable_texts: false,
            has_quoted_types: false,
            class_openers: &[],
            added_method: |_| None,
            source_extensions: &[],
            idiom: |_, _| None,
            void: |_, _| None,
            catches: |_, _, _| false,
        }
    }
}

/// What a node of test code is.
pub enum Idiom<'w> {
    /// It counts as a library's name with this row.
    Library(Reach),
    /// It makes a mock. These nodes below it only name what is mocked.
    Mock(Vec<Node<'w>>),
    Replacement(Replacement<'w>),
    /// A name that the file's module mocks have replaced. This code makes its value.
    StandIn(Vec<Node<'w>>),
}

/// Members of a module, class or object that a test replaces, so that their own code does not run.
pub struct Replacement<'w> {
    /// An empty external path stands for the global names.
    pub owner: Definition<'w>,
    pub members: Vec<&'w str>,
    /// The nodes below it that only name what is replaced.
    pub targets: Vec<Node<'w>>,
}

/// Why a check is void.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Void {
    /// It starts a check, and no matcher is called.
    NoMatcher,
    /// It is soft, and nothing collects its failures.
    NotCollected,
    /// It runs later, and nothing waits for it.
    NotAwaited,
    /// It runs in another thread, which keeps the failure to itself.
    InAnotherThread,
}
