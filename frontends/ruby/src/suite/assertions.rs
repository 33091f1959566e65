//! The assertions and expectations of Minitest, with those that Rails and Mocha add.

use testaudit_ir::meaning::{Assertion, Check};
use testaudit_ir::{Kind, Node, Role};

use super::matchers::{expects_a_log, status_check};
use crate::minitest::{OF_BLOCKS, OF_QUEUES, OF_VALUES, RESPONSE_ASSERTIONS, WRAPPERS, parts};
use crate::nodes::{bare_name, chain};

/// `assert_equal expected, actual, message` and its kin.
pub(super) fn assertion<'w>(call: Node<'w>, name: &str) -> Option<Assertion<'w>> {
    let arguments: Vec<_> = call.all(Role::Argument).collect();
    if name == "flunk" {
        return Some(Assertion { messages: arguments, ..Assertion::new(Check::Fail, None) });
    }
    if RESPONSE_ASSERTIONS.contains(&name) {
        return of_response(call, name, arguments);
    }
    let (own, negated) = parts(name)?;
    if let Some(&(.., check, subject, message)) = OF_VALUES.iter().find(|row| row.0 == own) {
        let mut expected = Some(arguments).filter(|given| !given.iter().any(|it| it.is(Kind::Spread)))?;
        let messages = expected.split_off(message.min(expected.len()));
        let subject = (subject < expected.len()).then(|| expected.remove(subject))?;
        return Some(Assertion { negated, expected, messages, ..Assertion::new(check, Some(subject)) });
    }
    match (OF_BLOCKS.iter().find(|row| row.0 == own), call.child(Role::Block)) {
        (Some(&(.., check)), Some(block)) => Some(of_block(own, check, negated, block, arguments)),
        (None, block) if OF_QUEUES.contains(&own) => {
            let check = if block.is_some() { Check::Effect } else { Check::Other };
            Some(Assertion { negated, expected: arguments, ..Assertion::new(check, block) })
        }
        _ => None,
    }
}

/// `session.assert_response :ok`
pub(super) fn of_a_session<'w>(call: Node<'w>, name: &str) -> Option<Assertion<'w>> {
    let mut assertion = assertion(call, name)?;
    assertion.expected.extend(call.receiver());
    Some(assertion)
}

/// An assertion that is not read may expect its block to raise, as `assert_raises_with_message` does.
pub(super) fn of_a_gem<'w>(call: Node<'w>, name: &str) -> Option<Assertion<'w>> {
    let (own, negated) = parts(name)?;
    let block = call
        .child(Role::Block)
        .filter(|_| !negated && ["raise", "error", "exception"].iter().any(|word| own.contains(word)))?;
    let expected = call.all(Role::Argument).chain(call.child(Role::Callee)).collect();
    Some(Assertion { expected, ..Assertion::new(Check::Raises, Some(block)) })
}

fn of_response<'w>(call: Node<'w>, name: &str, mut expected: Vec<Node<'w>>) -> Option<Assertion<'w>> {
    let mut assertion = Assertion::new(Check::Other, Some(call.child(Role::Extra)?));
    if name == "assert_response" {
        assertion.check = status_check(*expected.first()?);
        assertion.messages = expected.split_off(1);
    }
    expected.extend(call.child(Role::Block));
    Some(Assertion { expected, ..assertion })
}

fn of_block<'w>(own: &str, check: Check, negated: bool, block: Node<'w>, mut expected: Vec<Node<'w>>) -> Assertion<'w> {
    let is_text = |last: &mut Node<'w>| matches!(last.kind(), Kind::Text | Kind::Template);
    let messages = expected.pop_if(|last| check == Check::Raises && is_text(last)).into_iter().collect();
    let is_something = |errors: &Node<'w>| !errors.is(Kind::Null) && errors.string() != Some("");
    let check = if own == "output" && expected.get(1).is_some_and(is_something) { Check::LogsError } else { check };
    Assertion { negated: negated || own == "nothing_raised", expected, messages, ..Assertion::new(check, Some(block)) }
}

/// `_(actual).must_equal expected, message`, also without the wrapper.
pub(super) fn expectation<'w>(call: Node<'w>, name: &str) -> Option<Assertion<'w>> {
    let (own, negated) = [("must_", false), ("wont_", true)]
        .into_iter()
        .find_map(|(start, negated)| Some((name.strip_prefix(start).filter(|own| !own.is_empty())?, negated)))?;
    let receiver = call.receiver()?;
    let is_wrapped = receiver.is(Kind::Call) && bare_name(receiver).is_some_and(|it| WRAPPERS.contains(&it));
    let subject = if is_wrapped { receiver.argument(0).or_else(|| receiver.child(Role::Block))? } else { receiver };
    let mut expected: Vec<_> = call.all(Role::Argument).collect();
    if let Some(&(.., check, _, message)) = OF_VALUES.iter().find(|row| row.1 == own) {
        let messages = expected.split_off((message - 1).min(expected.len()));
        return Some(Assertion { negated, expected, messages, ..Assertion::new(check, Some(subject)) });
    }
    let &(own, _, check) = OF_BLOCKS.iter().find(|row| row.1 == own)?;
    let is_made = matches!(bare_name(subject), Some("proc" | "lambda"));
    Some(of_block(own, check, negated, subject.child(Role::Block).filter(|_| is_made).unwrap_or(subject), expected))
}

/// Mocha's `object.expects(:method).with(…)`, given its last call.
pub(super) fn expected_call(call: Node<'_>) -> Option<Assertion<'_>> {
    let links = Some(call).filter(|call| call.role() != Role::Object).map(chain)?;
    let start = links.iter().position(|link| link.is(Kind::Call) && link.name() == Some("expects"))?;
    let (subject, method) = (links[start].receiver()?, links[start].argument(0).filter(|it| it.is(Kind::Symbol))?);
    let negated = links.iter().any(|link| link.name() == Some("never"));
    let expected =
        links[start..].iter().flat_map(|link| link.all(Role::Argument).chain(link.child(Role::Block))).collect();
    let mut assertion = Assertion { negated, expected, ..Assertion::new(Check::Called, Some(subject)) };
    expects_a_log(&mut assertion, method);
    Some(assertion)
}
