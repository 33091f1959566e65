//! Assertions that are one call: `node:assert`, chai's `assert`, and those on a test's context.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::{Assertion, Check};
use testaudit_ir::{Kind, Node, Role};

use super::context;
use crate::nodes::{external_path, root_name};
use crate::resolve::DENO_ASSERT;

/// Names, their check, whether they are its opposite, and how many arguments come before the message.
type Function = (&'static [&'static str], Check, bool, usize);

const FUNCTIONS: &[Function] = &[
    (&["ok", "isOk", "assert", "truthy"], Check::Truthy, false, 1),
    (&["notOk", "isNotOk", "falsy"], Check::Truthy, true, 1),
    (&["strictEqual", "is"], Check::Identical, false, 2),
    (&["notStrictEqual", "not"], Check::Identical, true, 2),
    (&["equal", "equals", "deepEqual", "deepEquals", "deepStrictEqual", "same"], Check::Equal, false, 2),
    (&["notEqual", "notDeepEqual", "notDeepStrictEqual"], Check::Equal, true, 2),
    (&["isTrue", "true"], Check::True, false, 1),
    (&["isFalse", "false"], Check::False, false, 1),
    (&["isNull", "isUndefined", "notExists"], Check::Null, false, 1),
    (&["isNotNull", "isDefined", "exists"], Check::Null, true, 1),
    (&["isEmpty"], Check::Empty, false, 1),
    (&["isNotEmpty"], Check::Empty, true, 1),
    (&["isNaN"], Check::NotANumber, false, 1),
    (&["isNotNaN"], Check::NotANumber, true, 1),
    (&["instanceOf"], Check::InstanceOf, false, 2),
    (&["notInstanceOf"], Check::InstanceOf, true, 2),
    (&["throws", "throw", "rejects", "throwsAsync", "isRejected"], Check::Raises, false, 2),
    (&["doesNotThrow", "doesNotReject", "notThrows", "notThrowsAsync"], Check::Raises, true, 2),
    (&["ifError", "error"], Check::IsError, true, 1),
    (
        &["match", "doesNotMatch", "notMatch", "include", "notInclude", "lengthOf", "typeOf", "like", "regex"],
        Check::Other,
        false,
        2,
    ),
    (&["isAbove", "isBelow", "isAtLeast", "isAtMost", "partialDeepStrictEqual"], Check::Other, false, 2),
    (&["fail", "unreachable"], Check::Fail, false, 0),
];

const NODE: &[&str] = &["assert", "assert/strict", "power-assert"];

pub(super) fn assertion<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Assertion<'w>> {
    let callee = call.child(Role::Callee)?;
    let path = external_path(link, callee).or_else(|| path_on_context(link, callee))?;
    if let Some(name) = path.strip_prefix(DENO_ASSERT) {
        return of_deno(call, name);
    }
    let (library, name) = path.rsplit_once('.').unwrap_or((&path, &path));
    let is_node = NODE.contains(&library.trim_end_matches(".strict"));
    let name = if is_node && (NODE.contains(&name) || name == "strict") { "ok" } else { name };
    let listed = FUNCTIONS.iter().find(|(names, ..)| names.contains(&name));
    let only_fails = matches!(name, "fail" | "unreachable") && (library == name || library.ends_with("expect"));
    let is_on_context = library == "context" && (listed.is_some() || name == "snapshot");
    if !(is_node
        || only_fails
        || is_on_context
        || library.ends_with(".assert")
        || path.ends_with(".assert") && is_chai(library))
    {
        return None;
    }
    let &(_, check, negated, before_message) = listed.unwrap_or(&(&[], Check::Other, false, usize::MAX));
    // In chai, a third argument of `throws` matches the error's text; in Node, `fail` once took values.
    let has_no_message = check == Check::Raises && !is_node || check == Check::Fail && call.argument(1).is_some();
    let before_message = if has_no_message { usize::MAX } else { before_message };
    let mut values = call.positional().take(before_message);
    let mut assertion =
        Assertion { negated, reads_title: name.ends_with("napshot"), ..Assertion::new(check, values.next()) };
    assertion.undefined = matches!(name, "isUndefined" | "isDefined");
    assertion.expected.extend(values);
    if !call.positional().any(|argument| argument.is(Kind::Spread)) {
        assertion.messages.extend(call.positional().skip(before_message).take(1));
    }
    Some(assertion)
}

/// `assertEquals` and its kin, by what follows the module in their path.
fn of_deno<'w>(call: Node<'w>, member: &str) -> Option<Assertion<'w>> {
    let name = match member.strip_prefix(".assert") {
        Some("") => "ok",
        Some("False") => "falsy",
        Some(rest) => rest,
        None => member.strip_prefix('.').filter(|name| matches!(*name, "fail" | "unreachable"))?,
    };
    let is_it = |own: &&str| own.eq_ignore_ascii_case(name) || own.eq_ignore_ascii_case(name.trim_end_matches('s'));
    let listed = FUNCTIONS.iter().find(|(names, ..)| names.iter().any(is_it));
    let &(_, check, negated, before_message) = listed.unwrap_or(&(&[], Check::Other, false, usize::MAX));
    // After an error's class comes a part of its text. A text in place of the class is the message.
    let has_a_class = check == Check::Raises && !call.argument(1).is_some_and(|it| it.is(Kind::Text));
    let before_message = if has_a_class { 3 } else { before_message - usize::from(check == Check::Raises) };
    let mut values = call.positional().take(before_message);
    let mut assertion = Assertion { negated, ..Assertion::new(check, values.next()) };
    assertion.expected.extend(values);
    if !call.positional().any(|argument| argument.is(Kind::Spread)) {
        assertion.messages.extend(call.positional().nth(before_message));
    }
    Some(assertion)
}

fn is_chai(package: &str) -> bool {
    matches!(package, "chai" | "vitest")
}

/// `t.equal` of tape and AVA, `t.assert.equal` of `node:test`, and `done.fail`.
fn path_on_context<'w>(link: &Link<'w>, callee: Node<'w>) -> Option<String> {
    let object = callee.child(Role::Object).filter(|_| callee.is(Kind::Member))?;
    context::chain_of_context(link, root_name(object)?)?;
    match object.kind() {
        Kind::Name => Some(format!("context.{}", callee.text())),
        _ => (object.text() == "assert").then(|| format!("assert.{}", callee.text())),
    }
}
