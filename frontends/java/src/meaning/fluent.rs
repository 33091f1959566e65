//! The chains of AssertJ and Truth: `assertThat(actual).as("…").isEqualTo(expected)`.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::{Assertion, Check, Relation};
use testaudit_ir::{Kind, Node, Role};

use super::{expected, is_named, next_link, receiver_type};
use crate::libraries::lists;

const LIBRARIES: &str = "org.assertj.* com.google.common.truth.*";

/// Calls that start a chain.
const STARTS: &str = "assertThat* then* assertWithMessage assertAbout that withMessage create";

/// Links that only describe a failure.
const DESCRIPTIONS: &str = "as describedAs withFailMessage overridingErrorMessage";

/// A link, its check, and whether that is negated.
const CHECKS: &[(&str, Check, bool)] = &[
    ("isEqualTo", Check::Equal, false),
    ("isNotEqualTo", Check::Equal, true),
    ("isSameAs isSameInstanceAs", Check::Identical, false),
    ("isNotSameAs isNotSameInstanceAs", Check::Identical, true),
    ("isNull", Check::Null, false),
    ("isNotNull", Check::Null, true),
    ("isTrue", Check::True, false),
    ("isFalse", Check::False, false),
    ("isEmpty", Check::Empty, false),
    ("isNotEmpty", Check::Empty, true),
    ("isNaN", Check::NotANumber, false),
    ("isNotNaN", Check::NotANumber, true),
    ("isInstanceOf isExactlyInstanceOf", Check::InstanceOf, false),
    ("isNotInstanceOf", Check::InstanceOf, true),
    ("hasStatus", Check::Status(None), false),
    ("hasStatus4xxClientError hasStatus5xxServerError hasFailed", Check::IsError, false),
    ("isCompletedExceptionally failsWithin", Check::IsError, false),
];

pub(super) fn assertion<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Assertion<'w>> {
    if next_link(call).is_some() {
        return None;
    }
    let mut links: Vec<_> =
        std::iter::successors(Some(call), |call| call.receiver().filter(|object| object.is(Kind::Call))).collect();
    let start = links.pop().filter(|start| is_named(*start, STARTS))?;
    let callee = link.resolve(start.child(Role::Callee)?);
    if callee.is_external("reactor.test.StepVerifier.create") {
        return Some(verified_steps(start, &links));
    }
    let is_static = callee.external_path().is_some_and(|path| lists(LIBRARIES, path));
    if !is_static && !is_soft(link, start) && !receiver_type(link, start).is_some_and(|path| lists(LIBRARIES, &path)) {
        return None;
    }
    let (mut messages, mut checks): (Vec<_>, Vec<_>) =
        links.into_iter().rev().partition(|link| is_named(*link, DESCRIPTIONS));
    if is_named(start, "assertWithMessage withMessage") {
        messages.extend(start.positional());
    }
    let that = checks.iter().position(|link| is_named(*link, "that"));
    let holder = that.and_then(|position| checks.drain(..=position).next_back()).unwrap_or(start);
    let assertion = raising(start, &checks).or_else(|| checking(holder.argument(0)?, &checks))?;
    Some(Assertion { messages, continues: !is_static, ..assertion })
}

/// Whether a chain starts on the parameter of the function in `assertSoftly(all -> …)`.
fn is_soft<'w>(link: &Link<'w>, start: Node<'w>) -> bool {
    let function = start.receiver().and_then(Node::binding).and_then(|name| name.enclosing(Kind::Function));
    let block = function.and_then(Node::parent).filter(|call| is_named(*call, "assertSoftly thenSoftly"));
    block.and_then(|call| call.child(Role::Callee)).is_some_and(|callee| link.resolve(callee).node().is_none())
}

/// Reactor's `StepVerifier.create(publisher).expectError().verify()`.
fn verified_steps<'w>(start: Node<'w>, steps: &[Node<'w>]) -> Assertion<'w> {
    let expects_error = steps.iter().any(|step| is_named(*step, "expectError* verifyError* consumeErrorWith"));
    Assertion::new(if expects_error { Check::IsError } else { Check::Other }, start.argument(0))
}

/// A chain that runs code to see what it throws.
fn raising<'w>(start: Node<'w>, checks: &[Node<'w>]) -> Option<Assertion<'w>> {
    let find = |names: &str| checks.iter().copied().find(|link| is_named(*link, names));
    let (code, error) = match find("isThrownBy") {
        Some(link) => (link.argument(0), start.argument(0)),
        None if is_named(start, "assertThatThrownBy assertThatCode thenThrownBy thenCode") => (start.argument(0), None),
        None => return None,
    };
    let error = error.or_else(|| find("isInstanceOf isExactlyInstanceOf")?.argument(0));
    Some(Assertion {
        negated: start.name()?.ends_with("NoException") || find("doesNotThrow*").is_some(),
        expected: error.map(expected).into_iter().collect(),
        ..Assertion::new(Check::Raises, Some(code?))
    })
}

fn checking<'w>(subject: Node<'w>, checks: &[Node<'w>]) -> Option<Assertion<'w>> {
    let name = checks.last()?.name()?;
    let known = CHECKS.iter().find(|(names, ..)| checks.len() == 1 && lists(names, name));
    let (check, negated) = known.map_or((Check::Other, false), |&(_, check, negated)| (check, negated));
    let expected = checks.iter().flat_map(|link| link.positional()).map(expected).collect();
    let relation = relation(name).filter(|_| checks.len() == 1);
    Some(Assertion { negated, expected, relation, ..Assertion::new(check, Some(subject)) })
}

/// What a link is short for, apart from its negation.
fn relation(matcher: &str) -> Option<Relation> {
    Some(match matcher {
        "isEqualTo" | "isNotEqualTo" => Relation::Operator("equals"),
        "isLessThan" => Relation::Operator("<"),
        "isLessThanOrEqualTo" => Relation::Operator("<="),
        "isGreaterThan" => Relation::Operator(">"),
        "isGreaterThanOrEqualTo" => Relation::Operator(">="),
        "hasSize" => Relation::Size("size"),
        _ => return None,
    })
}
