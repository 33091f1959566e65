//! The assertions of Gomega.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::{Assertion, Check, Relation};
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::tables::find;

use crate::dot_imports::{GOMEGA, name_in};
use crate::typing::{self, Handle};

/// The methods that apply a matcher, each with whether it negates.
const VERBS: &[(&str, bool)] =
    &[("To", false), ("Should", false), ("NotTo", true), ("ToNot", true), ("ShouldNot", true)];

/// The functions that take the subject, each with its position and whether they poll it.
#[rustfmt::skip]
const STARTERS: &[(&str, (usize, bool))] = &[
    ("Expect", (0, false)), ("Ω", (0, false)), ("ExpectWithOffset", (1, false)), ("Eventually", (0, true)),
    ("Consistently", (0, true)), ("EventuallyWithOffset", (1, true)), ("ConsistentlyWithOffset", (1, true)),
];

/// Any other matcher is [`Check::Other`].
#[rustfmt::skip]
const MATCHERS: &[(&str, Check)] = &[
    ("Equal", Check::Equal), ("BeIdenticalTo", Check::Identical), ("BeNil", Check::Null), ("BeTrue", Check::True),
    ("BeFalse", Check::False), ("BeTrueBecause", Check::True), ("BeFalseBecause", Check::False), ("BeEmpty", Check::Empty),
    ("HaveOccurred", Check::IsError), ("Succeed", Check::IsError), ("MatchError", Check::IsError),
    ("MatchErrorStrictly", Check::IsError), ("Panic", Check::Raises), ("PanicWith", Check::Raises),
    ("BeAssignableToTypeOf", Check::InstanceOf), ("HaveHTTPStatus", Check::Status(None)),
];

const OPERATORS: &[&str] = &["<", "<=", ">", ">="];

/// `Expect(subject).To(matcher)` and its kin.
pub(super) fn assertion<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Assertion<'w>> {
    let mut negated = find(VERBS, call.name()?)?;
    let (start, (position, polls)) = call.receiver()?.chain().find_map(|step| Some((step, starter(link, step)?)))?;
    let mut given = start.positional().skip(position);
    // A context may come before the function that is polled.
    let subject = given.find(|it| !polls || !is_a_context(link, *it))?;
    let mut matcher = call.argument(0)?;
    while matcher_name(link, matcher) == Some("Not") {
        (matcher, negated) = (matcher.argument(0)?, !negated);
    }
    let name = matcher_name(link, matcher).unwrap_or_default();
    let (check, negated) = (find(MATCHERS, name).unwrap_or(Check::Other), negated != (name == "Succeed"));
    let messages = call.positional().skip(1).collect();
    let plain = Assertion { negated, messages, ..Assertion::new(check, Some(subject)) };
    let arguments: Vec<_> = if name.is_empty() { vec![matcher] } else { matcher.positional().collect() };
    if polls {
        let check = if check == Check::IsError && !negated { Check::Raises } else { Check::Effect };
        let mut steps = call.chain().filter(|step| step.is(Kind::Call) && step.name() == Some("WithArguments"));
        let given = steps.next().map(|step| step.positional().collect()).unwrap_or_default();
        return Some(Assertion { check, expected: arguments, arguments: given, ..plain });
    }
    // Gomega also checks further values, or with `Error()` the last one, so the check is no shorthand for another.
    let is_plain = given.next().is_none() && !call.chain().any(|step| step.name() == Some("Error") && step != start);
    Some(match (name, &arguments[..]) {
        _ if !is_plain && check != Check::IsError => Assertion { check: Check::Other, expected: arguments, ..plain },
        ("BeTrueBecause" | "BeFalseBecause", _) => {
            Assertion { messages: [plain.messages, arguments].concat(), ..plain }
        }
        ("BeNumerically", &[operator, limit]) => match OPERATORS.iter().find(|it| operator.string() == Some(it)) {
            Some(operator) => {
                Assertion { relation: Some(Relation::Operator(operator)), expected: vec![limit], ..plain }
            }
            None => Assertion { expected: vec![limit], ..plain },
        },
        ("HaveLen", _) => Assertion { relation: Some(Relation::Size("len")), expected: arguments, ..plain },
        ("HaveOccurred" | "Succeed", _) if is_plain => Assertion { relation: Some(Relation::NotNull), ..plain },
        _ => Assertion { expected: arguments, ..plain },
    })
}

/// Whether a call takes a subject, and so checks nothing until a matcher is applied.
pub(crate) fn starts_a_check<'w>(link: &Link<'w>, call: Node<'w>) -> bool {
    starter(link, call).is_some()
}

fn starter<'w>(link: &Link<'w>, call: Node<'w>) -> Option<(usize, bool)> {
    let callee = call.child(Role::Callee).filter(|_| call.is(Kind::Call))?;
    let row = find(STARTERS, callee.text())?;
    (name_in(link, callee, GOMEGA).is_some() || typing::handle_of(link, callee) == Some(Handle::Gomega)).then_some(row)
}

fn matcher_name<'w>(link: &Link<'w>, matcher: Node<'w>) -> Option<&'w str> {
    name_in(link, matcher.child(Role::Callee).filter(|_| matcher.is(Kind::Call))?, GOMEGA)
}

fn is_a_context<'w>(link: &Link<'w>, value: Node<'w>) -> bool {
    value.text() == "ctx" || typing::type_of(link, value).external_path().is_some_and(|path| path.ends_with("Context"))
}
