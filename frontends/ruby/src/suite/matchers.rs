//! Expectations, and the kind of check that each matcher makes.

use testaudit_ir::meaning::{Assertion, Check};
use testaudit_ir::{Kind, Node, Role};

use crate::http::status_code;
use crate::nodes::{bare_name, block_of, chain};

const MATCHERS: &[(&str, Check)] = &[
    ("eq", Check::Equal),
    ("be", Check::Identical),
    ("equal", Check::Identical),
    ("be_nil", Check::Null),
    ("be_truthy", Check::Truthy),
    ("be_empty", Check::Empty),
    ("be_nan", Check::NotANumber),
    ("be_a", Check::InstanceOf),
    ("be_an", Check::InstanceOf),
    ("be_kind_of", Check::InstanceOf),
    ("be_a_kind_of", Check::InstanceOf),
    ("raise_error", Check::Raises),
    ("raise_exception", Check::Raises),
    ("be_invalid", Check::IsError),
    ("be_failure", Check::IsError),
    ("be_a_failure", Check::IsError),
    ("have_http_status", Check::Status(None)),
    ("be_ok", Check::Status(Some(200))),
    ("receive", Check::Called),
    ("have_received", Check::Called),
];

/// Matchers that pass exactly where a check fails.
const OPPOSITES: &[(&str, Check)] =
    &[("be_falsey", Check::Truthy), ("be_falsy", Check::Truthy), ("be_valid", Check::IsError)];

/// Matchers that find their stored result by the example's title, unless they are given a name.
const SNAPSHOTS: &[&str] = &["match_snapshot", "match_approval", "match_golden_file", "match_json_snapshot"];

/// `expect(actual).to matcher, message`, or the older `actual.should matcher`.
pub(super) fn assertion(call: Node<'_>) -> Option<Assertion<'_>> {
    let (target, verb) = (call.receiver()?, call.name()?);
    let subject = match (verb, bare_name(target)) {
        ("to" | "not_to", Some("expect" | "expect_any_instance_of")) => {
            target.argument(0).or_else(|| target.child(Role::Block))?
        }
        ("should" | "should_not" | "should_receive" | "should_not_receive", _) => target,
        _ => return None,
    };
    let mut assertion = Assertion::new(Check::Other, Some(subject));
    assertion.negated = verb.contains("not");
    if verb.ends_with("receive") {
        return Some(Assertion { check: Check::Called, expected: call.positional().collect(), ..assertion });
    }
    assertion.messages.extend(call.argument(1));
    if let Some(matcher) = call.argument(0) {
        read_matcher(matcher, &mut assertion);
    }
    if assertion.check == Check::Raises && !assertion.negated && expects_a_clean_exit(call) {
        assertion.check = Check::Effect;
    }
    assertion.expected.extend(block_of(call));
    Some(assertion)
}

/// `actual.should == expected`, which is an operator and no call.
pub(super) fn operator_assertion(should: Node<'_>) -> Option<Assertion<'_>> {
    let comparison = should.parent().filter(|parent| parent.is(Kind::Operator) && should.argument(0).is_none())?;
    let mut assertion = assertion(should)?;
    assertion.check = if comparison.text() == "==" { Check::Equal } else { Check::Other };
    assertion.expected.extend(comparison.all(Role::Operand).nth(1));
    Some(assertion)
}

fn read_matcher<'w>(whole: Node<'w>, assertion: &mut Assertion<'w>) {
    let links = chain(whole);
    let (first, name) = (links[0], bare_name(links[0]).unwrap_or_default());
    let find = |table: &[(&str, Check)]| table.iter().find(|(known, _)| *known == name).map(|(_, check)| *check);
    let runs_block = assertion.subject.is_some_and(|subject| subject.role() == Role::Block);
    let raises = |node: Node<'w>| matches!(bare_name(node), Some("raise_error" | "raise_exception"));
    assertion.reads_title = SNAPSHOTS.contains(&name) && first.argument(0).is_none();
    assertion.negated ^= find(OPPOSITES).is_some() && links.len() == 1;
    assertion.expected =
        links.iter().flat_map(|link| link.all(Role::Argument).chain(link.child(Role::Block))).collect();
    let status = name.strip_prefix("be_").filter(|status| *status != "missing").and_then(status_code);
    assertion.negated ^= name.starts_with("allow_value");
    assertion.check = match (find(MATCHERS).or_else(|| find(OPPOSITES)), first.argument(0)) {
        (Some(check @ (Check::Raises | Check::Called)), _) => check,
        _ if runs_block && whole.subtree().any(raises) => Check::Raises,
        _ if runs_block && whole.name() == Some("to_stderr") && !assertion.negated => Check::LogsError,
        _ if runs_block => Check::Effect,
        _ if tries_values(name) => Check::IsError,
        (None, None) if status.is_some() => Check::Status(status),
        (None, _) | (Some(Check::Identical), None) => Check::Other,
        _ if links.len() > 1 => Check::Other,
        (Some(Check::Status(None)), Some(status)) => status_check(status),
        (Some(check), _) => check,
    };
    first.argument(0).filter(|_| name == "receive").into_iter().for_each(|method| expects_a_log(assertion, method));
}

/// The method that a matcher calls on its subject, with the arguments: `be_open` calls `open?`.
pub(crate) fn asked_method<'w>(assertion: Node<'w>) -> Option<(String, Vec<Node<'w>>)> {
    assertion.name().filter(|verb| matches!(*verb, "to" | "not_to" | "should" | "should_not"))?;
    let links = chain(assertion.argument(0)?);
    let name = bare_name(links[0])?;
    if tries_values(name) {
        return Some(("valid?".to_owned(), Vec::new()));
    }
    let predicate = ["be_an_", "be_a_", "be_"].iter().find_map(|prefix| name.strip_prefix(prefix));
    let method = match (predicate, name.strip_prefix("have_")) {
        (Some(predicate), _) => format!("{predicate}?"),
        (_, Some(owned)) => format!("has_{owned}?"),
        _ => ["include", "cover", "exist"].contains(&name).then(|| format!("{name}?"))?,
    };
    Some((method, links[0].positional().collect()))
}

/// Whether this is one of shoulda's matchers, which validate a model with values of their own.
fn tries_values(matcher: &str) -> bool {
    matcher.starts_with("validate_") && matcher.ends_with("_of") || matches!(matcher, "allow_value" | "allow_values")
}

/// Whether this is one of shoulda's matchers for a model.
pub(crate) fn is_of_shoulda(matcher: &str) -> bool {
    const OF_DECLARATIONS: &[&str] = &[
        "accept_nested_attributes_for",
        "belong_to",
        "define_enum_for",
        "have_and_belong_to_many",
        "have_db_column",
        "have_db_index",
        "have_many",
        "have_many_attached",
        "have_one",
        "have_one_attached",
        "have_readonly_attribute",
        "have_rich_text",
        "have_secure_token",
        "serialize",
    ];
    tries_values(matcher) || OF_DECLARATIONS.contains(&matcher)
}

/// The check of a response against a status, which is a number or one of the names that Rails gives.
pub(super) fn status_check(status: Node<'_>) -> Check {
    Check::Status(status.is(Kind::Symbol).then(|| status_code(status.text()).unwrap_or(200)))
}

/// Whether a method of an object writes a failure to a log.
pub(crate) fn logs_a_failure(object: Node<'_>, method: Node<'_>) -> bool {
    let is_a_logger =
        |name: &str| name.to_lowercase().split(['_', '@', ':']).any(|word| matches!(word, "log" | "logger"));
    matches!(method.string(), Some("error" | "fatal" | "warn")) && object.name().is_some_and(is_a_logger)
}

/// A logger that must still receive a failure says that of the calls which follow, and of none before them.
pub(super) fn expects_a_log<'w>(assertion: &mut Assertion<'w>, method: Node<'w>) {
    if !assertion.negated && assertion.subject.is_some_and(|logger| logs_a_failure(logger, method)) {
        (assertion.check, assertion.subject) = (Check::LogsError, None);
    }
}

/// Whether a matcher of `SystemExit` asks for the status of success.
fn expects_a_clean_exit(expectation: Node<'_>) -> bool {
    let is_success = |node: Node<'_>| {
        node.is(Kind::Integer) && node.text() == "0" || matches!(bare_name(node), Some("be_success" | "be_zero"))
    };
    let parts = || expectation.children().filter(|part| part.role() != Role::Callee).flat_map(Node::subtree);
    parts().any(|node| node.text() == "SystemExit") && parts().any(is_success)
}
