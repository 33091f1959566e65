//! What the calls of `testing`, testify, Ginkgo and Gomega mean.

pub(crate) mod gomega;
pub(crate) mod logs;
mod test_name;

use testaudit_ir::link::Link;
use testaudit_ir::meaning::{Assertion, Check, Meaning};
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::locals::is_of_local_class;

use crate::dot_imports::GINKGO;
use crate::matchers::{self, Failure};
use crate::suite::expected_output;
use crate::typing::{self, Handle, TESTIFY};

/// Words in the import paths of libraries that file a result under the name of the test.
const SNAPSHOT_LIBRARIES: &[&str] =
    &["goldie", "goldga", "cupaloy", "go-snaps", "autogold", "approval", "snapshot", "abide"];

pub(crate) fn of<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Meaning<'w>> {
    match node.kind() {
        Kind::Name | Kind::Call if test_name::is_given_away(link, node) => {
            Some(Meaning::ReadsTitle("it hands the test to code that may read its name"))
        }
        Kind::Call => of_call(link, node).map(|meaning| with_logged_error(link, meaning)),
        _ => None,
    }
}

/// Finding an error in a log expects a failure, as finding one in a result does.
fn with_logged_error<'w>(link: &Link<'w>, mut meaning: Meaning<'w>) -> Meaning<'w> {
    if let Meaning::Assertion(assertion) = &mut meaning
        && let (Check::Equal | Check::Other, Some(subject), &[expected]) =
            (assertion.check, assertion.subject, &assertion.expected[..])
        && !assertion.negated
        && logs::shows_an_error(link, subject, expected)
    {
        assertion.check = Check::IsError;
    }
    meaning
}

fn of_call<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Meaning<'w>> {
    let callee = call.child(Role::Callee)?;
    let arguments = || call.all(Role::Argument).collect::<Vec<_>>();
    if let Some(assertion) = gomega::assertion(link, call) {
        return Some(Meaning::Assertion(assertion));
    }
    if callee.text() == "SpecReport" {
        return Some(Meaning::ReadsTitle("it reads its own report"));
    }
    if let Some(path) = link.follow(callee).external_path() {
        return of_function(call, path, &arguments());
    }
    if matches!(callee.text(), "FieldByName" | "FieldByNameFunc") && declares_a_type(call) {
        return Some(Meaning::Reflection("it reads the fields of a local type by name"));
    }
    let method = Some(callee).filter(|callee| callee.is(Kind::Member))?.text();
    match typing::handle_of(link, callee)? {
        Handle::Testing => of_testing(method, arguments()),
        Handle::Suite if method == "Run" => of_testing(method, arguments()),
        Handle::Suite | Handle::Assert => matchers::assertion(method, &arguments(), Failure::Continues),
        Handle::Require => matchers::assertion(method, &arguments(), Failure::Stops),
        Handle::Mock => of_mock(method, callee.child(Role::Object)?, &arguments()),
        Handle::Gomega => None,
    }
}

fn of_function<'w>(call: Node<'w>, path: &str, arguments: &[Node<'w>]) -> Option<Meaning<'w>> {
    if spells_names(path, arguments) && arguments.iter().copied().any(is_of_local_class) {
        return Some(Meaning::Reflection("it reads the names in a local type"));
    }
    let (package, function) = path.rsplit_once('.')?;
    match (package.strip_prefix(TESTIFY).unwrap_or(package), function) {
        ("assert", _) => matchers::assertion(function, arguments.get(1..)?, Failure::Continues),
        ("require", _) => matchers::assertion(function, arguments.get(1..)?, Failure::Stops),
        (GINKGO, _) => of_ginkgo(function, arguments),
        ("testing/synctest", "Test" | "Run") => Some(Meaning::Subtest { titles: Vec::new(), body: *arguments.last()? }),
        ("runtime", "Caller" | "Callers") => Some(Meaning::ReadsTitle("it reads its own position with runtime.Caller")),
        ("fmt", "Print" | "Println" | "Printf") => printed_by_example(call, function, arguments),
        ("log", "Fatal" | "Fatalf" | "Fatalln") => Some(failure(arguments.to_vec(), Failure::Stops)),
        _ if SNAPSHOT_LIBRARIES.iter().any(|word| package.contains(word)) => {
            Some(Meaning::ReadsTitle("a snapshot is filed under its name"))
        }
        _ => None,
    }
}

/// Whether a library function can tell the name of an argument's type, or those of its fields.
fn spells_names(path: &str, arguments: &[Node<'_>]) -> bool {
    let has_naming_verb = |format: &str| ["%T", "%+v", "%#v"].iter().any(|verb| format.contains(verb));
    matches!(path, "reflect.TypeOf" | "reflect.ValueOf")
        || path.starts_with("fmt.") && arguments.iter().filter_map(|argument| argument.string()).any(has_naming_verb)
}

fn of_testing<'w>(method: &str, arguments: Vec<Node<'w>>) -> Option<Meaning<'w>> {
    Some(match (method, arguments.as_slice()) {
        ("Error" | "Errorf" | "Fail", _) => failure(arguments, Failure::Continues),
        ("Fatal" | "Fatalf" | "FailNow", _) => failure(arguments, Failure::Stops),
        ("Skip" | "Skipf" | "SkipNow", _) => Meaning::Skip(arguments),
        ("Log" | "Logf" | "Helper", _) => Meaning::Message(arguments),
        ("Name", []) => Meaning::ReadsTitle("it reads its own name with Name()"),
        ("Run", &[title, body]) => Meaning::Subtest { titles: vec![title], body },
        ("Fuzz", &[body]) => Meaning::Subtest { titles: Vec::new(), body },
        _ => return None,
    })
}

fn of_ginkgo<'w>(function: &str, arguments: &[Node<'w>]) -> Option<Meaning<'w>> {
    Some(match (function, arguments) {
        ("Fail" | "AbortSuite", _) => failure(arguments.to_vec(), Failure::Stops),
        ("Skip", _) => Meaning::Skip(arguments.to_vec()),
        ("By", &[title, body]) => Meaning::Subtest { titles: vec![title], body },
        ("By" | "GinkgoHelper", _) => Meaning::Message(arguments.to_vec()),
        ("CurrentSpecReport" | "CurrentGinkgoTestDescription", _) => Meaning::ReadsTitle("it reads its own report"),
        _ => return None,
    })
}

fn failure(messages: Vec<Node<'_>>, failure: Failure) -> Meaning<'_> {
    let continues = failure == Failure::Continues;
    Meaning::Assertion(Assertion { messages, continues, ..Assertion::new(Check::Fail, None) })
}

fn of_mock<'w>(method: &str, mock: Node<'w>, arguments: &[Node<'w>]) -> Option<Meaning<'w>> {
    let (check, negated) = match method {
        "AssertCalled" => (Check::Called, false),
        "AssertNotCalled" => (Check::Called, true),
        "AssertExpectations" | "AssertNumberOfCalls" => (Check::Other, false),
        _ => return None,
    };
    let expected = arguments.get(1..)?.to_vec();
    Some(Meaning::Assertion(Assertion { negated, expected, continues: true, ..Assertion::new(check, Some(mock)) }))
}

/// In an example, printing a value checks it against the output comment.
fn printed_by_example<'w>(call: Node<'w>, function: &str, arguments: &[Node<'w>]) -> Option<Meaning<'w>> {
    expected_output(outermost_function(call)?)?;
    let mut expected = arguments.to_vec();
    let first_value = usize::from(function == "Printf");
    let subject = expected.iter().skip(first_value).position(|argument| !argument.kind().is_literal())? + first_value;
    let subject = expected.remove(subject);
    Some(Meaning::Assertion(Assertion { expected, continues: true, ..Assertion::new(Check::Other, Some(subject)) }))
}

fn outermost_function(node: Node<'_>) -> Option<Node<'_>> {
    node.ancestors().filter(|ancestor| ancestor.is(Kind::Function)).last()
}

fn declares_a_type(node: Node<'_>) -> bool {
    outermost_function(node).is_some_and(|function| function.subtree().any(|part| part.is(Kind::Class)))
}
