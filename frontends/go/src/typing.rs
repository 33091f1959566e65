//! The little that recognising a framework needs to know of static types.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::tables::find;

pub(crate) const TESTIFY: &str = "github.com/stretchr/testify/";
const SUITE: &str = "github.com/stretchr/testify/suite.Suite";
const CONTINUING: &str = "github.com/stretchr/testify/assert.Assertions";
const STOPPING: &str = "github.com/stretchr/testify/require.Assertions";
const WITH_T: &str = "github.com/onsi/gomega.WithT";

/// Variables, fields and calls followed to find one type.
const DEPTH: usize = 16;

/// An object through which a test talks to its framework.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Handle {
    /// A `*testing.T` or its kin.
    Testing,
    /// What `assert.New` gives.
    Assert,
    /// What `require.New` gives.
    Require,
    Suite,
    Mock,
    /// What `gomega.NewWithT` gives.
    Gomega,
}

const HANDLES: &[(&str, Handle)] = &[
    ("testing.T", Handle::Testing),
    ("testing.TB", Handle::Testing),
    ("testing.F", Handle::Testing),
    ("testing.B", Handle::Testing),
    ("github.com/stretchr/testify/assert.TestingT", Handle::Testing),
    ("github.com/stretchr/testify/assert.CollectT", Handle::Testing),
    ("github.com/stretchr/testify/require.TestingT", Handle::Testing),
    ("github.com/stretchr/testify/mock.Mock", Handle::Mock),
    (CONTINUING, Handle::Assert),
    (STOPPING, Handle::Require),
    (SUITE, Handle::Suite),
    ("github.com/onsi/ginkgo.GinkgoTInterface", Handle::Testing),
    ("github.com/onsi/gomega.Gomega", Handle::Gomega),
    ("github.com/onsi/gomega.GomegaWithT", Handle::Gomega),
    ("github.com/onsi/gomega/types.Gomega", Handle::Gomega),
    (WITH_T, Handle::Gomega),
];

/// The types of what the frameworks' functions, and the members of a suite, give.
const FUNCTION_RESULTS: &[(&str, &str)] = &[
    ("github.com/stretchr/testify/assert.New", CONTINUING),
    ("github.com/stretchr/testify/require.New", STOPPING),
    ("github.com/onsi/ginkgo.GinkgoT", "testing.T"),
    ("github.com/onsi/ginkgo.GinkgoTB", "testing.TB"),
    ("github.com/onsi/gomega.NewWithT", WITH_T),
    ("github.com/onsi/gomega.NewGomegaWithT", WITH_T),
    ("github.com/onsi/gomega.NewGomega", WITH_T),
];
const SUITE_MEMBERS: &[(&str, &str)] =
    &[("T", "testing.T"), ("Assert", CONTINUING), ("Assertions", CONTINUING), ("Require", STOPPING)];

/// The handle whose method or field `member` is, unless the repository overrides it.
pub(crate) fn handle_of<'w>(link: &Link<'w>, member: Node<'w>) -> Option<Handle> {
    handle_in(link, &type_of(link, member.child(Role::Object)?), member.text())
}

/// The handle that an expression is.
pub(crate) fn handle<'w>(link: &Link<'w>, expression: Node<'w>) -> Option<Handle> {
    handle_in(link, &type_of(link, expression), "")
}

fn handle_in<'w>(link: &Link<'w>, owner: &Definition<'w>, member: &str) -> Option<Handle> {
    let known = |definition: &Definition<'w>| find(HANDLES, definition.external_path()?);
    let Some(class) = owner.class() else { return known(owner) };
    if class.tag() == "interface" && ["Helper", "FailNow"].iter().any(|name| link.class_member(class, name).is_some()) {
        return Some(Handle::Testing);
    }
    let is_overridden = class.tag() != "interface" && link.class_member(class, member).is_some();
    link.lineage(class).iter().find_map(known).filter(|_| !is_overridden)
}

pub(crate) fn is_suite<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    link.lineage(class).iter().any(|base| base.is_external(SUITE))
}

/// The named type of an expression, or of what it points to.
pub(crate) fn type_of<'w>(link: &Link<'w>, expression: Node<'w>) -> Definition<'w> {
    type_within(link, expression, DEPTH).unwrap_or(Definition::Unknown)
}

/// The call in `value, err := call()`.
fn call_that_gives_first(variable: Node<'_>) -> Option<Node<'_>> {
    let names =
        variable.parent().filter(|names| names.is(Kind::Collection) && names.children().next() == Some(variable))?;
    names.initializer().filter(|value| value.is(Kind::Call))
}

fn type_within<'w>(link: &Link<'w>, expression: Node<'w>, depth: usize) -> Option<Definition<'w>> {
    let inner = |node: Node<'w>| type_within(link, node, depth.checked_sub(1)?);
    let declared = |variable: Node<'w>| match variable.declared_type() {
        Some(written) => Some(link.type_definition(written)),
        None => inner(variable.initializer().or_else(|| call_that_gives_first(variable))?),
    };
    let of_suite = |member: Node<'w>| {
        let result = find(SUITE_MEMBERS, member.text())?;
        let owner = inner(member.child(Role::Object)?)?;
        (handle_in(link, &owner, member.text()) == Some(Handle::Suite)).then(|| Definition::external(result))
    };
    let member_of = |member: Node<'w>| match link.resolve(member).node() {
        Some(definition) => Some(definition),
        None => link.class_member(inner(member.child(Role::Object)?)?.class()?, member.text()),
    };
    match expression.kind() {
        Kind::Name => declared(link.resolve(expression).node()?),
        Kind::Member if find(SUITE_MEMBERS, expression.text()).is_some() => of_suite(expression),
        Kind::Member => declared(member_of(expression)?),
        Kind::Construct => Some(link.type_definition(expression.child(Role::Callee)?)),
        Kind::Operator => match (expression.text(), expression.child(Role::Type)) {
            (_, Some(written)) => Some(link.type_definition(written)),
            ("&" | "*", _) => inner(expression.child(Role::Operand)?),
            _ => None,
        },
        Kind::Call => {
            let callee = expression.child(Role::Callee)?;
            match link.follow(callee).external_path() {
                Some("new") => Some(link.type_definition(expression.argument(0)?)),
                Some(path) => find(FUNCTION_RESULTS, path).map(Definition::external),
                None if find(SUITE_MEMBERS, callee.text()).is_some() => of_suite(callee),
                None => Some(link.type_definition(member_of(callee)?.child(Role::Type)?)),
            }
        }
        _ => None,
    }
}
