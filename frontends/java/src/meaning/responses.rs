//! Checks on an HTTP response. Each link of such a chain is an assertion on what stands before it.

use testaudit_ir::meaning::{Assertion, Check};
use testaudit_ir::{Kind, Node};

use super::is_named;
use crate::http;

/// Matchers of a model that failed validation.
const HAS_ERRORS: &str = "hasErrors attributeHasErrors attributeHasFieldError* attributeErrorCount errorCount";

pub(super) fn assertion(call: Node<'_>) -> Option<Assertion<'_>> {
    let before = call.receiver().filter(|object| object.is(Kind::Call) || is_named(call, "andExpect*"))?;
    match (call.name()?, before.name()) {
        ("andExpect" | "andExpectAll", _) => {
            let is_negative = |found: &Assertion<'_>| match found.check {
                Check::Status(code) => code.is_none_or(|code| code >= http::FIRST_ERROR),
                check => check == Check::IsError,
            };
            call.positional().map(|matcher| matching(before, matcher)).max_by_key(is_negative)
        }
        (_, Some("expectStatus")) => Some(status(before.receiver()?, call)),
        ("statusCode", Some("then" | "assertThat")) => Some(status(before, call)),
        _ => None,
    }
}

fn matching<'w>(response: Node<'w>, matcher: Node<'w>) -> Assertion<'w> {
    match matcher.receiver().and_then(Node::name) {
        Some("status") if !is_named(matcher, "reason") => status(response, matcher),
        Some("model") if is_named(matcher, HAS_ERRORS) => Assertion::new(Check::IsError, Some(response)),
        _ => Assertion::new(Check::Other, Some(response)),
    }
}

/// `isNotFound()`, or `is(404)`.
fn status<'w>(response: Node<'w>, matcher: Node<'w>) -> Assertion<'w> {
    let check = Check::Status(matcher.name().and_then(http::status));
    Assertion { expected: matcher.positional().collect(), ..Assertion::new(check, Some(response)) }
}
