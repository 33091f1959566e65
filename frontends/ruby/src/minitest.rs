//! The names of Minitest's assertions, and the classes that hold its tests.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::meaning::Check;
use testaudit_ir::{Flags, Kind, Node};

/// The functions that wrap the subject of an expectation, as in `_(total).must_equal 3`.
pub(crate) const WRAPPERS: &[&str] = &["_", "value", "expect"];

/// The assertions of Rails whose subject is the last response.
pub(crate) const RESPONSE_ASSERTIONS: &[&str] =
    &["assert_response", "assert_redirected_to", "assert_select", "assert_dom", "assert_template"];

/// The classes and the module that tests inherit from, each with its own base.
const FRAMEWORK_CLASSES: &[(&str, &str)] = &[
    ("Minitest.Assertions", ""),
    ("Minitest.Test", "Minitest.Assertions"),
    ("MiniTest.Test", "Minitest.Test"),
    ("Minitest.Spec", "Minitest.Test"),
    ("ActiveSupport.TestCase", "Minitest.Test"),
    ("ActionDispatch.IntegrationTest", "ActiveSupport.TestCase"),
    ("ActionDispatch.SystemTestCase", "ActiveSupport.TestCase"),
    ("ActionCable.Channel.TestCase", "ActiveSupport.TestCase"),
    ("ActionController.TestCase", "ActiveSupport.TestCase"),
    ("ActionMailer.TestCase", "ActiveSupport.TestCase"),
    ("ActionView.TestCase", "ActiveSupport.TestCase"),
    ("ActiveJob.TestCase", "ActiveSupport.TestCase"),
];

/// Checks of a value: the name after `assert_`, the name after `must_`, the position of the assertion's subject, and
/// that of its message. Lowering has made one argument of a predicate or an operator and its operands.
pub(crate) const OF_VALUES: &[(&str, &str, Check, usize, usize)] = &[
    ("", "", Check::Truthy, 0, 1),
    ("predicate", "be", Check::Truthy, 0, 1),
    ("operator", "be", Check::Truthy, 0, 1),
    ("equal", "equal", Check::Equal, 1, 2),
    ("same", "be_same_as", Check::Identical, 1, 2),
    ("nil", "be_nil", Check::Null, 0, 1),
    ("empty", "be_empty", Check::Empty, 0, 1),
    ("kind_of", "be_kind_of", Check::InstanceOf, 1, 2),
    ("instance_of", "be_instance_of", Check::Other, 1, 2),
    ("includes", "include", Check::Other, 0, 2),
    ("match", "match", Check::Other, 1, 2),
    ("in_delta", "be_within_delta", Check::Other, 1, 3),
    ("in_delta", "be_close_to", Check::Other, 1, 3),
    ("in_epsilon", "be_within_epsilon", Check::Other, 1, 3),
    ("respond_to", "respond_to", Check::Other, 0, 2),
    ("dom_equal", "", Check::Other, 1, 2),
    ("mock", "verify", Check::Called, 0, 1),
];

/// Checks of what a block does, by the same two names.
pub(crate) const OF_BLOCKS: &[(&str, &str, Check)] = &[
    ("raises", "raise", Check::Raises),
    ("raise", "", Check::Raises),
    ("nothing_raised", "", Check::Raises),
    ("output", "output", Check::Effect),
    ("silent", "be_silent", Check::Effect),
    ("throws", "throw", Check::Effect),
    ("pattern", "pattern_match", Check::Effect),
    ("difference", "differ", Check::Effect),
    ("changes", "change", Check::Effect),
    ("error_reported", "", Check::LogsError),
];

/// Checks of what Rails has gathered, while their block runs or else so far.
pub(crate) const OF_QUEUES: &[&str] = &[
    "broadcast_on",
    "broadcasts",
    "emails",
    "enqueued_email_with",
    "enqueued_emails",
    "enqueued_jobs",
    "enqueued_with",
    "performed_jobs",
    "performed_with",
    "queries",
    "queries_count",
];

/// Whether a function of this name is one of the assertions that are read.
pub(crate) fn is_assertion(name: &str) -> bool {
    let is_listed = |own: &str| {
        OF_VALUES.iter().any(|row| row.0 == own) || OF_BLOCKS.iter().any(|row| row.0 == own) || OF_QUEUES.contains(&own)
    };
    parts(name).is_some_and(|(own, _)| is_listed(own)) || RESPONSE_ASSERTIONS.contains(&name)
}

/// What an assertion's name asks, and whether it is negated.
pub(crate) fn parts(name: &str) -> Option<(&str, bool)> {
    let after = |(start, negated): (&str, bool)| {
        let rest = name.strip_prefix(start)?;
        Some((if rest.is_empty() { rest } else { rest.strip_prefix('_')? }, negated))
    };
    [("assert_not", true), ("assert_no", true), ("refute", true), ("assert", false)].into_iter().find_map(after)
}

/// A class of the framework and its bases, by their dotted paths. It is empty for any other path.
pub(crate) fn framework_lineage(path: &str) -> impl Iterator<Item = &'static str> + use<> {
    let row = |path: &str| FRAMEWORK_CLASSES.iter().find(|(known, _)| *known == path);
    std::iter::successors(row(path), move |(_, base)| row(base)).map(|(path, _)| *path)
}

/// The paths of the classes and modules of gems that a class inherits from, nearest first.
pub(crate) fn foreign_bases<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<String> {
    link.lineage(class).iter().filter_map(Definition::external_path).map(str::to_owned).collect()
}

/// Whether a class inherits from one of the framework's, or from a gem's class that is named like those.
pub(crate) fn is_test_class<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    if !class.is(Kind::Class) || !class.tag().is_empty() {
        return false;
    }
    let bases = foreign_bases(link, class);
    let is_named_so =
        |name: &str| name.starts_with("Test") || ["Test", "TestCase", "Spec"].iter().any(|it| name.ends_with(it));
    let is_likely = || {
        let mut names = bases.iter().filter_map(|path| path.rsplit('.').next()).chain(class.name());
        !bases.is_empty() && names.any(is_named_so) && class.subtree().any(declares_a_test)
    };
    !bases.iter().any(|path| path.starts_with("Test.Unit"))
        && (bases.iter().any(|path| framework_lineage(path).any(|base| base == "Minitest.Test")) || is_likely())
}

fn declares_a_test(node: Node<'_>) -> bool {
    is_test_method(node) || node.is(Kind::Call) && matches!(node.name(), Some("test" | "it" | "should"))
}

pub(crate) fn is_test_method(method: Node<'_>) -> bool {
    method.is(Kind::Function)
        && method.name().is_some_and(|name| name.starts_with("test_"))
        && !method.has(Flags::STATIC)
        && !method.has(Flags::INTERNAL)
}
