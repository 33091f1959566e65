//! The checks of unittest, pytest, mock and their kin. Core reads `assert` statements itself.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::{Assertion, Check, Meaning, Relation};
use testaudit_ir::{Kind, Node, Role};

use crate::names::{argument, external_path, last_name};

/// A method of `TestCase`: its name, its check, whether that is negated, and the position of `msg`.
const METHODS: &[(&str, Check, bool, usize)] = &[
    ("assertEqual", Check::Equal, false, 2),
    ("assertEquals", Check::Equal, false, 2),
    ("assertNotEqual", Check::Equal, true, 2),
    ("assertNotEquals", Check::Equal, true, 2),
    ("assertIs", Check::Identical, false, 2),
    ("assertIsNot", Check::Identical, true, 2),
    ("assertIsNone", Check::Null, false, 1),
    ("assertIsNotNone", Check::Null, true, 1),
    ("assertTrue", Check::Truthy, false, 1),
    ("assert_", Check::Truthy, false, 1),
    ("assertFalse", Check::Truthy, true, 1),
    ("assertIsInstance", Check::InstanceOf, false, 2),
    ("assertNotIsInstance", Check::InstanceOf, true, 2),
    ("assertIn", Check::Other, false, 2),
    ("assertNotIn", Check::Other, true, 2),
    ("assertLess", Check::Other, false, 2),
    ("assertLessEqual", Check::Other, false, 2),
    ("assertGreater", Check::Other, false, 2),
    ("assertGreaterEqual", Check::Other, false, 2),
    ("assertRegex", Check::Other, false, 2),
    ("assertNotRegex", Check::Other, true, 2),
    ("assertAlmostEqual", Check::Other, false, 3),
    ("assertNotAlmostEqual", Check::Other, true, 3),
    ("assertCountEqual", Check::Other, false, 2),
    ("assertDictEqual", Check::Other, false, 2),
    ("assertListEqual", Check::Other, false, 2),
    ("assertSetEqual", Check::Other, false, 2),
    ("assertTupleEqual", Check::Other, false, 2),
    ("assertSequenceEqual", Check::Other, false, 2),
    ("assertMultiLineEqual", Check::Other, false, 2),
    ("assertFormError", Check::IsError, false, usize::MAX),
    ("assertFormSetError", Check::IsError, false, usize::MAX),
];

/// A check on running code, as a context manager or with a function to call: its name, its check,
/// and the arguments that come before that function.
const WATCHERS: &[(&str, Check, usize)] = &[
    ("assertRaises", Check::Raises, 1),
    ("assertRaisesRegex", Check::Raises, 2),
    ("assertRaisesRegexp", Check::Raises, 2),
    ("assertRaisesMessage", Check::Raises, 2),
    ("assertWarns", Check::Effect, 1),
    ("assertWarnsRegex", Check::Effect, 2),
    ("assertLogs", Check::LogsError, 2),
    ("assertNoLogs", Check::Effect, 2),
    ("assertNumQueries", Check::Effect, 1),
    ("pytest.raises", Check::Raises, 1),
    ("pytest.RaisesGroup", Check::Raises, usize::MAX),
    ("pytest.warns", Check::Effect, 1),
    ("pytest.deprecated_call", Check::Effect, 0),
    ("numpy.testing.assert_raises", Check::Raises, 1),
    ("numpy.testing.assert_raises_regex", Check::Raises, 2),
    ("nose.tools.assert_raises", Check::Raises, 1),
];

const MOCK_CHECKS: &[&str] = &["assert_called", "assert_awaited", "assert_any_", "assert_has_", "assert_not_"];

const GRAVE_LEVELS: &[&str] = &["WARN", "WARNING", "ERROR", "CRITICAL"];

const MESSAGE_KEYWORDS: &[&str] = &["msg", "err_msg", "msg_prefix"];

pub(crate) fn of_call<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Meaning<'w>> {
    let name = framework_name(link, call)?;
    let reason = || argument(call, 0, "reason").or_else(|| call.keyword("msg")).into_iter().collect();
    let assertion = match &*name {
        "pytest.skip" | "pytest.xfail" | "skipTest" => return Some(Meaning::Skip(reason())),
        "pytest.fail" | "fail" => Assertion { messages: reason(), ..Assertion::new(Check::Fail, None) },
        _ => match WATCHERS.iter().find(|(known, ..)| **known == *name) {
            Some(&(_, check, leading)) => {
                let keywords = call.all(Role::Argument).filter(|argument| argument.is(Kind::Entry));
                Assertion {
                    expected: call.positional().take(leading).collect(),
                    arguments: call.positional().skip(leading).skip(1).chain(keywords).collect(),
                    ..Assertion::new(check, Some(call.argument(leading)?))
                }
            }
            None => comparison(call, &name)?,
        },
    };
    Some(Meaning::Assertion(assertion))
}

pub(crate) fn of_with<'w>(link: &Link<'w>, with: Node<'w>) -> Option<Meaning<'w>> {
    let (initial, body) = (with.child(Role::Initial)?, with.child(Role::Body)?);
    let manager = if initial.is(Kind::Assign) { initial.child(Role::Value)? } else { initial };
    let call = Some(link.value_of(manager)).filter(|call| call.is(Kind::Call))?;
    if wraps_an_expected_error(link, call) {
        return Some(Meaning::Assertion(Assertion::new(Check::Raises, Some(body))));
    }
    let name = framework_name(link, call);
    let is_subtests_fixture = call.name() == Some("test") && call.receiver().is_some_and(|it| it.text() == "subtests");
    if name.as_deref() == Some("subTest") || is_subtests_fixture {
        return Some(Meaning::Subtest { titles: call.all(Role::Argument).collect(), body });
    }
    let &(_, check, _) = WATCHERS.iter().find(|(known, ..)| Some(*known) == name.as_deref())?;
    let is_no_failure = check == Check::LogsError && !expects_an_error_log(call) || expects_a_clean_exit(call, initial);
    let check = if is_no_failure { Check::Effect } else { check };
    let expected = call.positional().chain(["expected_exception", "match"].iter().filter_map(|key| call.keyword(key)));
    let assertion =
        Assertion { expected: expected.collect(), messages: messages(call), ..Assertion::new(check, Some(body)) };
    Some(Meaning::Assertion(assertion))
}

/// Whether a call is of a context manager whose `yield` stands where an error is expected.
fn wraps_an_expected_error<'w>(link: &Link<'w>, call: Node<'w>) -> bool {
    let method = || {
        link.class_member(call.enclosing(Kind::Class)?, call.name()?)
            .filter(|_| call.receiver().is_some_and(Node::is_receiver))
    };
    let helper = call.child(Role::Callee).and_then(|callee| link.follow(callee).function()).or_else(method);
    let expects = |with: Node<'w>| {
        let mut names = with.child(Role::Initial).into_iter().flat_map(Node::subtree).map(Node::text);
        with.is(Kind::With) && names.any(|name| name == "raises" || name.starts_with("assertRaises"))
    };
    let mut yields = helper.into_iter().flat_map(Node::subtree).filter(|node| node.is(Kind::Yield)).peekable();
    yields.peek().is_some() && yields.all(|node| node.ancestors().any(expects))
}

/// The path of an external function, or the bare name of a method that the repository does not define.
fn framework_name<'w>(link: &Link<'w>, call: Node<'w>) -> Option<std::rc::Rc<str>> {
    if let Some(path) = external_path(link, call) {
        return Some(path);
    }
    let (receiver, name) = (call.receiver()?, call.name()?);
    let is_own = receiver.is_receiver() || receiver.is(Kind::Super);
    let is_framework = name.starts_with("assert") || is_own && matches!(name, "fail" | "skipTest" | "subTest");
    if !is_framework {
        return None;
    }
    let is_helper = match receiver.binding().and_then(|it| it.enclosing(Kind::Class)).filter(|_| is_own) {
        Some(class) => link.class_member(class, name).is_some(),
        None => link.follow(call.child(Role::Callee)?).is_known(),
    };
    (!is_helper).then(|| name.into())
}

fn comparison<'w>(call: Node<'w>, name: &str) -> Option<Assertion<'w>> {
    let method = last_name(name);
    if MOCK_CHECKS.iter().any(|prefix| method.starts_with(prefix)) {
        let called = Assertion::new(Check::Called, call.receiver());
        return Some(Assertion {
            negated: method.starts_with("assert_not_"),
            expected: call.positional().collect(),
            ..called
        });
    }
    // Another `assert…` of the test's own class or of a library is a check, whatever it compares.
    let is_checker = |receiver: Node<'w>| receiver.is_receiver() || matches!(receiver.text(), "testing" | "npt");
    let is_check = method.starts_with("assert") && (method != name || call.receiver().is_some_and(is_checker));
    let (check, negated, message) = match METHODS.iter().find(|(known, ..)| *known == name) {
        Some(&(_, check, negated, message)) => (check, negated, message),
        None if is_check => (Check::Other, false, usize::MAX),
        None => return None,
    };
    let named = ["first", "second", "expr", "obj"].iter().filter_map(|key| call.keyword(key));
    let mut operands: Vec<_> = call.positional().take(message).chain(named).collect();
    // unittest gives its two operands no roles, and many write the expected value first.
    if matches!(check, Check::Equal | Check::Identical) && operands.len() == 2 && operands[0].kind().is_literal() {
        operands.swap(0, 1);
    }
    // Django's `assertContains` and its kin check the response's status too.
    if let Some(status) = call.keyword("status_code").filter(|_| method.ends_with("Contains")) {
        let expected = [status].into_iter().chain(operands.iter().skip(1).copied()).collect();
        return Some(Assertion {
            expected,
            messages: messages(call),
            ..Assertion::new(Check::Status(None), Some(*operands.first()?))
        });
    }
    let after_spread = call.positional().any(|argument| argument.is(Kind::Spread));
    Some(Assertion {
        negated,
        expected: operands.iter().skip(1).copied().collect(),
        messages: call.argument(message).filter(|_| !after_spread).into_iter().chain(messages(call)).collect(),
        relation: relation(name),
        reads_title: method.to_lowercase().contains("snapshot"),
        ..Assertion::new(check, Some(*operands.first()?))
    })
}

fn messages(call: Node<'_>) -> Vec<Node<'_>> {
    let is_message = |entry: &Node<'_>| entry.name().is_some_and(|name| MESSAGE_KEYWORDS.contains(&name));
    call.all(Role::Argument).filter(|argument| argument.is(Kind::Entry)).filter(is_message).collect()
}

/// `assertLogs` is content with an INFO record, unless its level says otherwise or the test looks for a graver one.
fn expects_an_error_log(call: Node<'_>) -> bool {
    let is_grave = |level: Node<'_>| GRAVE_LEVELS.contains(&level.text().split(':').next().unwrap_or_default());
    let later = call.enclosing(Kind::Function).into_iter().flat_map(Node::subtree).filter(|it| call.precedes(*it));
    let is_expected = |it: &Node<'_>| {
        it.ancestors()
            .any(|outer| outer.is(Kind::Assert) || outer.name().is_some_and(|name| name.starts_with("assert")))
            && !it
                .ancestors()
                .any(|outer| outer.text() == "!" || outer.name().is_some_and(|name| name.starts_with("assertNot")))
    };
    argument(call, 1, "level").is_some_and(is_grave) || later.filter(|it| is_grave(*it)).any(|it| is_expected(&it))
}

/// What a method of `TestCase` is short for, apart from its negation.
fn relation(matcher: &str) -> Option<Relation> {
    Some(match matcher {
        "assertEqual" | "assertEquals" => Relation::Operator("=="),
        "assertIs" | "assertIsNot" => Relation::Operator("==="),
        "assertIn" | "assertNotIn" => Relation::Operator("in"),
        "assertLess" => Relation::Operator("<"),
        "assertLessEqual" => Relation::Operator("<="),
        "assertGreater" => Relation::Operator(">"),
        "assertGreaterEqual" => Relation::Operator(">="),
        _ => return None,
    })
}

/// `with raises(SystemExit) as left`, where the test goes on to check that the code is 0 or `None`.
fn expects_a_clean_exit<'w>(call: Node<'w>, initial: Node<'w>) -> bool {
    let says_success = |code: Node<'w>| {
        let is_zero = |other: Node<'w>| other.is(Kind::Null) || other.is(Kind::Integer) && other.text() == "0";
        code.parent().is_some_and(|check| {
            check.name() == Some("assertIsNone")
                || (matches!(check.text(), "==" | "===") || check.name() == Some("assertEqual"))
                    && check.children().any(is_zero)
        })
    };
    let uses = initial.child(Role::Target).into_iter().flat_map(Node::occurrences).filter(|it| initial.precedes(*it));
    let mut codes =
        uses.take_while(|it| it.writer().is_none()).flat_map(Node::accesses).filter(|it| it.text() == "code");
    call.argument(0).and_then(Node::name) == Some("SystemExit") && codes.any(says_success)
}
