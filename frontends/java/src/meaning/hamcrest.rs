//! `assertThat(reason?, actual, matcher)`.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::{Assertion, Check};
use testaudit_ir::{Kind, Node, Role};

use super::{expected, receiver_type};
use crate::libraries::lists;

const ENTRIES: &str = "org.hamcrest.MatcherAssert.assertThat org.junit.Assert.assertThat";

/// A matcher, its check, and whether that is negated.
const MATCHERS: &[(&str, Check, bool)] = &[
    ("equalTo", Check::Equal, false),
    ("sameInstance theInstance", Check::Identical, false),
    ("nullValue", Check::Null, false),
    ("notNullValue", Check::Null, true),
    ("instanceOf isA", Check::InstanceOf, false),
    ("empty emptyArray emptyIterable emptyString anEmptyMap", Check::Empty, false),
    ("notANumber", Check::NotANumber, false),
];

pub(super) fn assertion<'w>(link: &Link<'w>, call: Node<'w>, path: &str) -> Option<Assertion<'w>> {
    let continues = call.name() == Some("checkThat")
        && receiver_type(link, call).is_some_and(|rule| &*rule == "org.junit.rules.ErrorCollector");
    if !continues && !lists(ENTRIES, path) {
        return None;
    }
    let assertion = match call.positional().collect::<Vec<_>>()[..] {
        [reason, actual, matcher] => Assertion { messages: vec![reason], ..matching(link, actual, matcher) },
        [reason, condition] if reason.is(Kind::Text) && condition.is(Kind::Operator) => {
            Assertion { messages: vec![reason], ..Assertion::new(Check::True, Some(condition)) }
        }
        [actual, matcher] => matching(link, actual, matcher),
        _ => return None,
    };
    Some(Assertion { continues, ..assertion })
}

fn matching<'w>(link: &Link<'w>, actual: Node<'w>, mut matcher: Node<'w>) -> Assertion<'w> {
    let name_of = |matcher: Node<'w>| {
        let callee = link.resolve(matcher.child(Role::Callee).filter(|_| matcher.is(Kind::Call))?);
        matcher.name().filter(|_| callee.external_path().is_some_and(|path| path.starts_with("org.hamcrest.")))
    };
    let mut assertion = Assertion::new(Check::Other, Some(actual));
    while let (Some(wrapper @ ("is" | "not")), Some(inner)) = (name_of(matcher), matcher.argument(0)) {
        assertion.negated ^= wrapper == "not";
        assertion.check =
            if matches!(inner.kind(), Kind::Call | Kind::Construct) { Check::Other } else { Check::Equal };
        matcher = inner;
    }
    assertion.expected = vec![matcher];
    if let Some((_, check, negated)) =
        name_of(matcher).and_then(|name| MATCHERS.iter().find(|(names, ..)| lists(names, name)))
    {
        assertion.check = *check;
        assertion.negated ^= negated;
        assertion.expected = matcher.positional().map(expected).collect();
    }
    assertion
}
