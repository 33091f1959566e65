//! Code that is handed a `*testing.T`, and may do something by the name of the test.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Module, Node, Role, path};
use testaudit_syntax::test_object::TestObject;

use crate::packages;
use crate::typing::{self, Handle};

/// How the import paths begin of the libraries that only report through a test, log to it or clean up after it.
const NAMELESS_LIBRARIES: &[&str] = &[
    "github.com/alecthomas/assert",
    "github.com/alicebob/miniredis",
    "github.com/efficientgo/core/testutil",
    "github.com/fortytw2/leaktest",
    "github.com/frankban/quicktest",
    "github.com/gavv/httpexpect",
    "github.com/go-logr/logr",
    "github.com/go-playground/assert",
    "github.com/go-quicktest/qt",
    "github.com/gojuno/minimock",
    "github.com/golang/mock",
    "github.com/jarcoal/httpmock",
    "github.com/matryer/is",
    "github.com/maxatome/go-testdeep",
    "github.com/neilotoole/slogt",
    "github.com/onsi/ginkgo",
    "github.com/onsi/gomega",
    "github.com/ovechkin-dm/mockio",
    "github.com/prometheus/client_golang",
    "github.com/rs/zerolog",
    "github.com/shoenig/test",
    "github.com/smartystreets/goconvey",
    "github.com/steinfletcher/apitest",
    "github.com/stretchr/testify",
    "github.com/testcontainers/testcontainers-go",
    "go.uber.org/fx",
    "go.uber.org/goleak",
    "go.uber.org/mock",
    "go.uber.org/zap",
    "gotest.tools",
    "k8s.io/klog",
];

/// Variables and calls followed back to the library that made an object.
const ORIGIN_DEPTH: usize = 8;

const TESTING: TestObject = TestObject { name_members: &["Name"], ignores_name, callees, field_readers };

/// Whether a node is the test, handed to code that may read its name.
pub(super) fn is_given_away<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    // An alias or a field is followed from the parameter that it was set from.
    let is_source = match node.kind() {
        Kind::Name => node.binding().and_then(Node::writer).is_some_and(|writer| writer.is(Kind::Parameter)),
        _ => matches!(node.name(), Some("T" | "GinkgoT" | "GinkgoTB")),
    };
    is_source
        && !matches!(node.role(), Role::Object | Role::Target)
        && typing::handle(link, node) == Some(Handle::Testing)
        && TESTING.may_read_name(link, node)
}

fn ignores_name(path: &str) -> bool {
    // Only the standard library has no domain in its import paths.
    let is_standard = path.split_once('/').map_or(!path.starts_with("gotest."), |(first, _)| !first.contains('.'));
    is_standard || NAMELESS_LIBRARIES.iter().any(|library| path.starts_with(library))
}

fn callees<'w>(link: &Link<'w>, callee: Node<'w>) -> Vec<Definition<'w>> {
    match link.type_definition(callee) {
        Definition::Node(variable) if variable.is(Kind::Name) => made_by_library(link, callee).into_iter().collect(),
        Definition::Unknown if callee.is(Kind::Member) => methods(link, callee),
        // An element of a table of functions, or a function that a call gave.
        Definition::Unknown if !callee.is(Kind::Name) => made_by_library(link, callee).into_iter().collect(),
        known => vec![known],
    }
}

fn methods<'w>(link: &Link<'w>, callee: Node<'w>) -> Vec<Definition<'w>> {
    if typing::handle_of(link, callee).is_some() {
        return Vec::new();
    }
    let owner = callee.child(Role::Object).map_or(Definition::Unknown, |object| typing::type_of(link, object));
    let member = link.member(&owner, callee.text());
    let has_body = |method: &Node<'w>| method.child(Role::Body).is_some();
    if member.external_path().is_some() || member.function().is_some_and(|method| has_body(&method)) {
        return vec![member];
    }
    if member.node().is_some_and(|field| field.is(Kind::Name)) {
        return Vec::new();
    }
    if let Some(library) = made_by_library(link, callee) {
        return vec![library];
    }
    let is_namesake = |member: &Node<'w>| member.name() == Some(callee.text());
    let is_field = |node: Node<'w>| node.is(Kind::Assign) && node.role() == Role::Member && is_namesake(&node);
    if member.function().is_none() && callee.module().root().subtree().any(is_field) {
        return Vec::new();
    }
    // The object's type is an interface, or is not known: it may be any type nearby that has such a member.
    let homes = member.node().into_iter().chain([callee]).flat_map(|node| field_readers(link, node.module()));
    let declarations: Vec<_> = homes.flat_map(packages::declarations).collect();
    let namesakes = declarations.iter().copied().filter(|method| has_body(method) && is_namesake(method));
    let methods: Vec<_> = namesakes.map(Definition::Node).collect();
    let is_unknown = methods.is_empty() && !declarations.iter().flat_map(|class| class.children()).any(is_field);
    if is_unknown { vec![Definition::Unknown] } else { methods }
}

/// The library function that a chain of calls, members and variables starts from.
fn made_by_library<'w>(link: &Link<'w>, value: Node<'w>) -> Option<Definition<'w>> {
    let source = |node: &Node<'w>| match node.kind() {
        Kind::Name => link.resolve(*node).node()?.writer().filter(|writer| writer.is(Kind::Assign))?.child(Role::Value),
        _ => node.child(Role::Object).or_else(|| node.child(Role::Callee)),
    };
    let mut definitions = std::iter::successors(Some(value), source).take(ORIGIN_DEPTH).map(|node| link.resolve(node));
    definitions.find(|definition| definition.external_path().is_some_and(|path| path.contains('.')))
}

/// The test files of a package if this is one of them, or else its other files.
fn field_readers<'w>(link: &Link<'w>, module: &'w Module) -> Vec<&'w Module> {
    let is_test = packages::is_test_file_name;
    let files = link.files_within(path::folder(&module.path)).into_iter();
    let files = files.filter(|file| path::extension(file) == "go" && is_test(file) == is_test(&module.path));
    files.filter_map(|file| link.module(file)).collect()
}
