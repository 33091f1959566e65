//! Code that is handed a `unittest` case, and may do something by the name of the test.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::test_object::TestObject;

const TEST_CASE: TestObject = TestObject {
    name_members: &["id", "shortDescription", "_testMethodName", "_testMethodDoc"],
    ignores_name: |path| match path.split_once('.') {
        Some((package, _)) => NAMELESS_PACKAGES.contains(&package),
        None => !matches!(path, "str" | "repr" | "format" | "vars"),
    },
    callees: |link, callee| {
        let own = || link.class_member(callee.enclosing(Kind::Class)?, callee.text()).map(Definition::Node);
        let is_own = callee.child(Role::Object).is_some_and(Node::is_receiver);
        // What the case inherits from `unittest` itself, such as `assertIs`, does nothing by its name.
        if is_own { own().into_iter().collect() } else { vec![link.follow(callee)] }
    },
    field_readers: |_, module| vec![module],
};

/// Packages that do nothing by the name of a test case that they are given.
const NAMELESS_PACKAGES: &[&str] = &[
    "asyncio",
    "contextlib",
    "copy",
    "django",
    "functools",
    "mock",
    "pytest",
    "threading",
    "typing",
    "unittest",
    "weakref",
];

/// Whether this is the `self` of a `unittest` case, as an argument of code that may read its name.
pub(super) fn is_given_away<'w>(link: &Link<'w>, name: Node<'w>) -> bool {
    let is_argument = name.role() == Role::Argument
        || name.parent().is_some_and(|entry| entry.role() == Role::Argument && entry.is(Kind::Entry));
    let is_test_case = |class: Node<'w>| {
        link.lineage(class).iter().filter_map(Definition::external_path).any(|base| base.ends_with("TestCase"))
    };
    is_argument
        && name.is_receiver()
        && name.enclosing(Kind::Class).is_some_and(is_test_case)
        && TEST_CASE.may_read_name(link, name)
}
