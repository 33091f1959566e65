//! What a test can reach through Java's own library, JUnit and the libraries around it.

use testaudit_analysis::language::Reach::{
    Address, Checks, Contained, Installs, Mock, Outside, Shared, Temporary, Unread,
};
use testaudit_analysis::language::{Idiom, Reach, Table, Testing, Void};
use testaudit_ir::link::Link;
use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Flags, Kind, Node, Role};
use testaudit_syntax::checks;

use super::mocks::marker;
use crate::libraries::lists;

pub(super) static TESTING: Testing = Testing {
    libraries: &LIBRARIES,
    members: &MEMBERS,
    printers: checks::PRINTERS,
    equality_method: Some("equals"),
    idiom,
    void,
    catches,
    ..Testing::none()
};

/// A name in full comes first, and then the first pattern that fits.
static LIBRARIES: Table<Reach> = Table::new(&[
    (
        Unread,
        "java.lang.{Class.forName,ClassLoader*,Process*,Runtime,Runtime.*,Module*} java.util.{ServiceLoader*,ResourceBundle*} \
         java.io.ObjectInputStream java.{beans,rmi}.* *CALLS_REAL_METHODS *CallRealMethod org.junit.jupiter.params.provider.CsvFileSource \
         org.testng.annotations.{Factory,Guice,Listeners}",
    ),
    (
        Checks,
        "org.junit.{Assert,jupiter.api.Assertions,jupiter.api.Timeout,rules.}* junit.framework.* org.{assertj,hamcrest}.* \
         org.testng.{Assert,asserts.}* \
         com.google.common.truth.* java.util.concurrent.{,Completable}Future* java.util.concurrent.*BlockingQueue \
         org.mockito.{Mockito,BDDMockito}.{verify*,inOrder,then,doThrow,willThrow}",
    ),
    (Installs, "org.mockito.Mockito.mock{Static,Construction}*"),
    (Mock, "org.mockito.*"),
    (
        Shared,
        "java.util.{Locale,TimeZone}.getDefault java.time.ZoneId.systemDefault java.lang.Thread.{activeCount,currentThread,getAllStackTraces}",
    ),
    (Temporary, "org.junit.jupiter.api.io.TempDir java.nio.file.Files.createTemp* java.io.File.createTempFile"),
    (
        Address,
        "java.io.{File,FileInputStream,FileOutputStream,FileReader,FileWriter,RandomAccessFile} java.nio.file.{Files.*,Path.of,Paths.get}",
    ),
    (Contained, "java.lang.System.{out,err}.print* java.net.{URI,URI.*,URLDecoder.*,URLEncoder.*}"),
    (
        Outside,
        "java.lang.System.{getenv,getPropert*,setProperty,in,out,err,setOut,setErr} java.{net,sql}.* java.nio.file.FileSystem* \
         java.util.{logging,prefs}.* java.lang.management.*",
    ),
    (
        Contained,
        "java.* org.junit.* org.testng.{annotations.*,SkipException} [] boolean byte char double float int long short void var ?",
    ),
]);

static MEMBERS: Table<Reach> = Table::new(&[
    (Checks, checks::NAMES),
    (Checks, "andExpect* *Throw"),
    (
        Unread,
        "getResource* getModule getPackage getProtectionDomain getClassLoader getContextClassLoader loadClass *CallRealMethod callRealMethod",
    ),
]);

fn idiom<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Idiom<'w>> {
    match node.kind() {
        Kind::Assign | Kind::Parameter if marker(node, "Mock").is_some() => {
            Some(Idiom::Mock(node.all(Role::Type).collect()))
        }
        Kind::Parameter if marker(node, "TempDir").is_some() => Some(Idiom::Library(Temporary)),
        Kind::Assign if holds_only_mocks(link, node) => Some(Idiom::Mock(node.all(Role::Type).collect())),
        Kind::Call if makes_a_mock(link, node) => Some(Idiom::Mock(node.argument(0).into_iter().collect())),
        Kind::Call => of_mockito(node).map(Idiom::Library),
        _ => None,
    }
}

/// Under Mockito's runner or extension, a stub that is never used fails the test. Mockito also hands mock fields to
/// an object that a hook may use, which shows in their records and answers.
fn of_mockito(call: Node<'_>) -> Option<Reach> {
    let (reach, marks) = match call.name()? {
        "when" | "given" => (Checks, "MockitoExtension MockitoJUnit*"),
        name if lists("verify* inOrder should mockingDetails thenAnswer doAnswer willAnswer", name) => {
            (Shared, "InjectMocks")
        }
        _ => return None,
    };
    let classes = || call.ancestors().filter(|outer| outer.is(Kind::Class));
    let is_inherited = classes().any(|class| class.child(Role::Base).is_some());
    let members = classes()
        .flat_map(|class| class.all(Role::Member).filter(|it| it.is(Kind::Assign)).chain(class.all(Role::Annotation)));
    (is_inherited || members.flat_map(Node::subtree).any(|node| lists(marks, node.text()))).then_some(reach)
}

fn makes_a_mock<'w>(link: &Link<'w>, call: Node<'w>) -> bool {
    let callee = call.child(Role::Callee).filter(|callee| callee.text() == "mock").map(|callee| link.resolve(callee));
    callee.is_some_and(|callee| callee.external_path().is_some_and(|path| path.starts_with("org.mockito.")))
}

fn holds_only_mocks<'w>(link: &Link<'w>, declaration: Node<'w>) -> bool {
    let variable = declaration.child(Role::Target).filter(|_| declaration.child(Role::Type).is_some());
    let mut values = variable.into_iter().flat_map(Node::writes).filter_map(Node::initializer).peekable();
    values.peek().is_some() && values.all(|value| makes_a_mock(link, value))
}

/// The links of AssertJ and Truth that start a chain or prepare it, and check nothing.
const STARTS: &str = "assertThat assertThatCode assertThatExceptionOfType assertWithMessage";
const PREPARATIONS: &str =
    "as describedAs withFailMessage overridingErrorMessage that using* ignoring* withRepresentation";

/// The methods by which soft assertions gather a failure.
const SOFT_CHECKS: &str =
    "assertThat* then* fail assertEquals* assertFalse assertNot* assertNull assertSame assertTrue";

fn void<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Void> {
    if !node.is(Kind::Call) || node.role() != Role::Statement && !is_last_in_a_thread(node) {
        return None;
    }
    let mut links: Vec<_> =
        std::iter::successors(Some(node), |call| call.receiver().filter(|it| it.is(Kind::Call))).collect();
    let start = links.pop()?;
    let is_named = |call: &Node<'w>, names| call.name().is_some_and(|name| lists(names, name));
    let is_fluent = || {
        let callee = start.child(Role::Callee).map(|callee| link.resolve(callee));
        callee.is_some_and(|it| {
            it.external_path().is_some_and(|path| lists("org.assertj.* com.google.common.truth.*", path))
        })
    };
    if is_named(&start, STARTS)
        && start.argument(1).is_none()
        && links.iter().all(|it| is_named(it, PREPARATIONS))
        && is_fluent()
    {
        return Some(Void::NoMatcher);
    }
    let is_an_assertion = || matches!(link.meaning(node).as_deref(), Some(Meaning::Assertion(_)));
    if is_last_in_a_thread(node) && is_an_assertion() {
        return Some(Void::InAnotherThread);
    }
    (is_never_collected(link, start.receiver()?) && is_an_assertion()).then_some(Void::NotCollected)
}

/// A failure there skips nothing that the test could miss, and no one asks the thread or its future how it ended.
fn is_last_in_a_thread(check: Node<'_>) -> bool {
    let task = check.enclosing(Kind::Function).filter(|task| task.statements().last() == Some(check));
    let Some(taker) = task.filter(|task| task.role() == Role::Argument).and_then(Node::parent) else { return false };
    let is_watched = || {
        taker.module().root().subtree().any(|node| node.text().contains("UncaughtException") || node.text() == "run")
    };
    match taker.name() {
        Some("Thread") => taker.is(Kind::Construct) && taker.child(Role::Body).is_none() && !is_watched(),
        Some("runAsync" | "thenAccept" | "thenRun") => taker.role() == Role::Statement,
        _ => false,
    }
}

/// Whether a variable holds soft assertions, and is used for nothing but making more of them.
fn is_never_collected<'w>(link: &Link<'w>, variable: Node<'w>) -> bool {
    let Some(declaration) = variable.binding().and_then(Node::writer) else { return false };
    let is_soft = |class: Node<'w>| {
        link.type_definition(class).external_path().is_some_and(|path| {
            lists("org.assertj.core.api.SoftAssertions org.assertj.core.api.BDDSoftAssertions org.testng.asserts.SoftAssert", path)
        })
    };
    let only_adds = |used: Node<'w>| {
        used.role() == Role::Target
            || used.role() == Role::Object && used.parent().is_some_and(|it| lists(SOFT_CHECKS, it.text()))
    };
    let is_local = declaration.role() != Role::Member
        || declaration.has(Flags::INTERNAL) && declaration.child(Role::Annotation).is_none();
    let is_named_otherwise =
        || declaration.module().root().subtree().any(|it| it.is(Kind::Member) && it.text() == variable.text());
    is_local
        && variable.only_value().and_then(|value| value.child(Role::Callee)).is_some_and(is_soft)
        && variable.occurrences().all(only_adds)
        && !is_named_otherwise()
}

/// A failed assertion is an `Error`, and no `Exception`.
fn catches<'w>(link: &Link<'w>, check: Node<'w>, error_type: Option<Node<'w>>) -> bool {
    let thrown = check.child(Role::Value).filter(|_| check.is(Kind::Throw));
    let is_an_assertion_error = thrown.is_none_or(|error| error.name() == Some("AssertionError"));
    match error_type.map(|written| link.type_definition(written)) {
        Some(caught) if caught.is_external("java.lang.Error") || caught.is_external("java.lang.AssertionError") => {
            is_an_assertion_error
        }
        caught => caught.is_none_or(|caught| caught.is_external("java.lang.Throwable")),
    }
}
