//! Chains of matchers: `expect(x).not.toBe(1)`, chai's `expect(x).to.be.true` and `x.should.equal(1)`,
//! and supertest's `.expect(404)`.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::{Assertion, Check, Relation};
use testaudit_ir::{Kind, Node, Role};

use crate::nodes::{external_path, uncast};

/// Each matcher with its check, and whether the matcher is that check's opposite.
const MATCHERS: &[(&str, Check, bool)] = &[
    ("toBe", Check::Identical, false),
    ("toEqual", Check::Equal, false),
    ("toStrictEqual", Check::Equal, false),
    ("toBeNull", Check::Null, false),
    ("toBeUndefined", Check::Null, false),
    ("toBeDefined", Check::Null, true),
    ("toBeTruthy", Check::Truthy, false),
    ("toBeFalsy", Check::Truthy, true),
    ("toBeTrue", Check::True, false),
    ("toBeFalse", Check::False, false),
    ("toBeEmpty", Check::Empty, false),
    ("toBeNaN", Check::NotANumber, false),
    ("toBeInstanceOf", Check::InstanceOf, false),
    ("toThrow", Check::Raises, false),
    ("toThrowError", Check::Raises, false),
    ("toThrowErrorMatchingSnapshot", Check::Raises, false),
    ("toThrowErrorMatchingInlineSnapshot", Check::Raises, false),
    ("toThrowWithMessage", Check::Raises, false),
    ("toThrowMatching", Check::Raises, false),
    ("toReject", Check::Raises, false),
    ("toBeRejected", Check::Raises, false),
    ("toBeRejectedWith", Check::Raises, false),
    ("toBeRejectedWithError", Check::Raises, false),
    ("equal", Check::Identical, false),
    ("equals", Check::Identical, false),
    ("eq", Check::Identical, false),
    ("eql", Check::Equal, false),
    ("eqls", Check::Equal, false),
    ("null", Check::Null, false),
    ("undefined", Check::Null, false),
    ("exist", Check::Null, true),
    ("true", Check::True, false),
    ("false", Check::False, false),
    ("ok", Check::Truthy, false),
    ("empty", Check::Empty, false),
    ("NaN", Check::NotANumber, false),
    ("instanceof", Check::InstanceOf, false),
    ("instanceOf", Check::InstanceOf, false),
    ("throw", Check::Raises, false),
    ("throws", Check::Raises, false),
    ("Throw", Check::Raises, false),
    ("rejected", Check::Raises, false),
    ("rejectedWith", Check::Raises, false),
    ("status", Check::Status(None), false),
];

/// Matchers that look their expectation up by the test's title or file.
const SNAPSHOTS: &[&str] = &[
    "toMatchSnapshot",
    "matchSnapshot",
    "toThrowErrorMatchingSnapshot",
    "toMatchFileSnapshot",
    "toMatchImageSnapshot",
    "toMatchScreenshot",
];

/// chai's matchers whose second argument is a message.
const TAKE_A_MESSAGE: &[&str] =
    &["equal", "equals", "eq", "eql", "eqls", "above", "below", "least", "most", "lengthOf", "match"];

pub(super) fn assertion<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Assertion<'w>> {
    if let Some(status) = response_check(node) {
        return Some(status);
    }
    if matches!(node.role(), Role::Object | Role::Callee) {
        return None;
    }
    // The links from the last to the first, each with its call.
    let mut links: Vec<(&str, Option<Node<'w>>)> = Vec::new();
    let mut current = node;
    let mut assertion = loop {
        let call = Some(current).filter(|current| current.is(Kind::Call));
        if let Some(start) = call.and_then(|call| start(link, call)) {
            break start;
        }
        let member = Some(call.map_or(Some(current), |call| call.child(Role::Callee))?)
            .filter(|member| member.is(Kind::Member))?;
        current = uncast(member.child(Role::Object)?);
        if member.text() == "should" && call.is_none() {
            break Assertion::new(Check::Other, Some(current));
        }
        links.push((member.text(), call));
    };
    links.reverse();
    apply(&mut assertion, &links)?;
    Some(assertion)
}

/// The assertion that `expect(subject, message)` begins.
fn start<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Assertion<'w>> {
    let callee = call.child(Role::Callee)?;
    let variant =
        Some(callee.text()).filter(|word| callee.is(Kind::Member) && matches!(*word, "soft" | "poll" | "element"));
    let function = if variant.is_some() { callee.child(Role::Object)? } else { callee };
    if !is_expect(link, function) {
        return None;
    }
    let check = if variant == Some("poll") { Check::Effect } else { Check::Other };
    let mut assertion = Assertion {
        continues: variant == Some("soft"),
        ..Assertion::new(check, Some(call.argument(0).unwrap_or(call)))
    };
    if check == Check::Other {
        assertion.messages.extend(call.argument(1));
    }
    Some(assertion)
}

/// The runner's `expect` under any name, or one that a test's context hands over.
pub(super) fn is_expect<'w>(link: &Link<'w>, function: Node<'w>) -> bool {
    let is_named_so = |name: &str| matches!(name, "expect" | "expectTypeOf" | "expectAsync");
    match function.kind() {
        Kind::Name | Kind::Member if is_named_so(function.text()) => {
            function.child(Role::Object).is_none_or(|object| object.is(Kind::Name))
                && link.follow(function).function().is_none()
        }
        Kind::Name => {
            external_path(link, function).is_some_and(|path| path.rsplit('.').next().is_some_and(is_named_so))
        }
        _ => false,
    }
}

fn apply<'w>(assertion: &mut Assertion<'w>, links: &[(&str, Option<Node<'w>>)]) -> Option<()> {
    let has = |word| links.iter().any(|(link, _)| *link == word);
    let listed = |word: &str| MATCHERS.iter().find(|(name, ..)| *name == word);
    let raising = links.iter().find(|(word, _)| listed(word).is_some_and(|(_, check, _)| *check == Check::Raises));
    let &(matcher, call) = raising.or(links.last())?;
    assertion.expected.extend(call.into_iter().flat_map(Node::positional));
    if TAKE_A_MESSAGE.contains(&matcher) && assertion.expected.len() == 2 {
        assertion.messages.extend(assertion.expected.pop());
    }
    assertion.reads_title = SNAPSHOTS.contains(&matcher);
    assertion.undefined = matches!(matcher, "toBeUndefined" | "toBeDefined" | "undefined");
    assertion.negated = has("not");
    let counts_calls = matches!(matcher, "toHaveBeenCalledTimes" | "toBeCalledTimes");
    if counts_calls && assertion.expected.first().is_some_and(|count| count.is(Kind::Integer) && count.text() == "0") {
        (assertion.expected, assertion.negated) = (Default::default(), !assertion.negated);
    }
    if has("rejects") {
        // Whatever is then said of the reason, the promise must reject.
        (assertion.check, assertion.negated) = (Check::Raises, false);
    } else if assertion.check == Check::Other {
        // Another call in the chain may move it on to a part of the subject.
        let is_direct = raising.is_some() || links.iter().rev().skip(1).all(|(_, call)| call.is_none());
        assertion.relation =
            relation(matcher).filter(|_| links.iter().all(|(word, _)| *word == matcher || *word == "not"));
        match listed(matcher).filter(|_| is_direct) {
            Some((_, Check::Identical, _)) if has("deep") => assertion.check = Check::Equal,
            Some(&(_, check, opposite)) => {
                (assertion.check, assertion.negated) = (check, assertion.negated != opposite)
            }
            None if matcher.contains("Called") || matcher.starts_with("called") => assertion.check = Check::Called,
            None => {}
        }
    }
    Some(())
}

/// supertest's `request(app).get('/').expect(200)`.
fn response_check(call: Node<'_>) -> Option<Assertion<'_>> {
    let request = call.receiver().filter(|request| call.name() == Some("expect") && request.is(Kind::Call))?;
    let is_status = !matches!(
        call.argument(0)?.kind(),
        Kind::Text | Kind::Record | Kind::Collection | Kind::Function | Kind::Pattern
    );
    let mut assertion = Assertion::new(if is_status { Check::Status(None) } else { Check::Other }, Some(request));
    assertion.expected.extend(call.positional());
    Some(assertion)
}

/// What a matcher is short for.
fn relation(matcher: &str) -> Option<Relation> {
    Some(match matcher {
        "toBeLessThan" => Relation::Operator("<"),
        "toBeLessThanOrEqual" => Relation::Operator("<="),
        "toBeGreaterThan" => Relation::Operator(">"),
        "toBeGreaterThanOrEqual" => Relation::Operator(">="),
        "toHaveLength" => Relation::Size("length"),
        _ => return None,
    })
}
