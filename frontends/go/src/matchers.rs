//! The matchers of testify's `assert` and `require`.

use testaudit_ir::Node;
use testaudit_ir::meaning::{Assertion, Check, Meaning, Relation};

/// What a failed check does to the test.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Failure {
    Continues,
    Stops,
}

struct Matcher {
    name: &'static str,
    /// The name of its opposite, or empty.
    negation: &'static str,
    check: Check,
    /// The position of what is checked, among the arguments after `t`.
    subject: usize,
    /// How many arguments it compares. Any further ones are the failure message.
    operands: usize,
}

const fn matcher(name: &'static str, negation: &'static str, check: Check, subject: usize, operands: usize) -> Matcher {
    Matcher { name, negation, check, subject, operands }
}

const MATCHERS: &[Matcher] = &[
    matcher("Equal", "NotEqual", Check::Equal, 1, 2),
    matcher("Error", "NoError", Check::IsError, 0, 1),
    matcher("True", "", Check::True, 0, 1),
    matcher("False", "", Check::False, 0, 1),
    matcher("Nil", "NotNil", Check::Null, 0, 1),
    matcher("Empty", "NotEmpty", Check::Empty, 0, 1),
    matcher("Same", "NotSame", Check::Identical, 1, 2),
    matcher("IsType", "IsNotType", Check::InstanceOf, 1, 2),
    matcher("EqualError", "", Check::IsError, 0, 2),
    matcher("ErrorContains", "", Check::IsError, 0, 2),
    matcher("ErrorIs", "NotErrorIs", Check::IsError, 0, 2),
    matcher("ErrorAs", "NotErrorAs", Check::IsError, 0, 2),
    matcher("Panics", "NotPanics", Check::Raises, 0, 1),
    matcher("PanicsWithError", "", Check::Raises, 1, 2),
    matcher("PanicsWithValue", "", Check::Raises, 1, 2),
    matcher("Condition", "", Check::Effect, 0, 1),
    matcher("Eventually", "Never", Check::Effect, 0, 3),
    matcher("EventuallyWithT", "", Check::Effect, 0, 3),
    matcher("Contains", "NotContains", Check::Other, 0, 2),
    matcher("DirExists", "NoDirExists", Check::Other, 0, 1),
    matcher("ElementsMatch", "NotElementsMatch", Check::Other, 1, 2),
    matcher("EqualExportedValues", "", Check::Other, 1, 2),
    matcher("EqualValues", "NotEqualValues", Check::Other, 1, 2),
    matcher("Exactly", "", Check::Other, 1, 2),
    matcher("FileExists", "NoFileExists", Check::Other, 0, 1),
    matcher("Greater", "", Check::Other, 0, 2),
    matcher("GreaterOrEqual", "", Check::Other, 0, 2),
    matcher("HTTPBodyContains", "HTTPBodyNotContains", Check::Other, 0, 5),
    matcher("HTTPError", "", Check::Other, 0, 4),
    matcher("HTTPRedirect", "", Check::Other, 0, 4),
    matcher("HTTPStatusCode", "", Check::Other, 0, 5),
    matcher("HTTPSuccess", "", Check::Other, 0, 4),
    matcher("Implements", "NotImplements", Check::Other, 1, 2),
    matcher("InDelta", "", Check::Other, 1, 3),
    matcher("InDeltaMapValues", "", Check::Other, 1, 3),
    matcher("InDeltaSlice", "", Check::Other, 1, 3),
    matcher("InEpsilon", "", Check::Other, 1, 3),
    matcher("InEpsilonSlice", "", Check::Other, 1, 3),
    matcher("IsDecreasing", "IsNonDecreasing", Check::Other, 0, 1),
    matcher("IsIncreasing", "IsNonIncreasing", Check::Other, 0, 1),
    matcher("JSONEq", "", Check::Other, 1, 2),
    matcher("Len", "", Check::Other, 0, 2),
    matcher("Less", "", Check::Other, 0, 2),
    matcher("LessOrEqual", "", Check::Other, 0, 2),
    matcher("Negative", "", Check::Other, 0, 1),
    matcher("Positive", "", Check::Other, 0, 1),
    matcher("Regexp", "NotRegexp", Check::Other, 1, 2),
    matcher("Subset", "NotSubset", Check::Other, 0, 2),
    matcher("WithinDuration", "", Check::Other, 1, 3),
    matcher("WithinRange", "", Check::Other, 0, 3),
    matcher("YAMLEq", "", Check::Other, 1, 2),
    matcher("Zero", "NotZero", Check::Other, 0, 1),
    matcher("Fail", "", Check::Fail, 0, 0),
    matcher("FailNow", "", Check::Fail, 0, 0),
];

/// The assertion that a matcher makes of `arguments`, which leave out the `t`.
pub(crate) fn assertion<'w>(name: &str, arguments: &[Node<'w>], failure: Failure) -> Option<Meaning<'w>> {
    // Each matcher has a twin whose message is a format: `Equalf`.
    let name = Some(name.strip_suffix('f').unwrap_or(name)).filter(|name| !name.is_empty())?;
    let matcher = MATCHERS.iter().find(|matcher| matcher.name == name || matcher.negation == name)?;
    let (operands, messages) = arguments.split_at(matcher.operands.min(arguments.len()));
    let subject = operands.get(matcher.subject).copied();
    let expected = operands.iter().copied().filter(|operand| Some(*operand) != subject).collect();
    Some(Meaning::Assertion(Assertion {
        negated: name == matcher.negation,
        relation: relation(matcher.name),
        expected,
        messages: messages.to_vec(),
        continues: failure == Failure::Continues && name != "FailNow",
        ..Assertion::new(matcher.check, subject)
    }))
}

/// What a matcher is short for.
fn relation(matcher: &str) -> Option<Relation> {
    Some(match matcher {
        "Less" => Relation::Operator("<"),
        "LessOrEqual" => Relation::Operator("<="),
        "Greater" => Relation::Operator(">"),
        "GreaterOrEqual" => Relation::Operator(">="),
        "Len" => Relation::Size("len"),
        "Error" => Relation::NotNull,
        _ => return None,
    })
}
