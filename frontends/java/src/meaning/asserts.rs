//! The runners' own assertions. The failure message comes first up to JUnit 4, and last in Jupiter and TestNG, which
//! also puts the actual value before the expected one.

use testaudit_ir::Node;
use testaudit_ir::link::Link;
use testaudit_ir::meaning::{Assertion, Check, Relation};

use super::{expected, receiver_type};
use crate::libraries::lists;
use crate::names;
use crate::types::{STRING, Type};
use crate::typing;

const JUPITER: &str = "org.junit.jupiter.api.Assertions";
const VINTAGE: &str = "org.junit.Assert junit.framework.Assert org.testng.AssertJUnit";
const TESTNG: &str = "org.testng.Assert";
const SOFT: &str = "org.testng.asserts.SoftAssert";

/// A name, its check, whether that is negated, and its arguments without a message or tolerance.
/// The last of these is the subject.
const ASSERTIONS: &[(&str, Check, bool, usize)] = &[
    ("assertEquals", Check::Equal, false, 2),
    ("assertNotEquals", Check::Equal, true, 2),
    ("assertArrayEquals", Check::Other, false, 2),
    ("assertEqualsNoOrder", Check::Other, false, 2),
    ("assertEqualsDeep", Check::Other, false, 2),
    ("assertNotEqualsDeep", Check::Other, false, 2),
    ("assertIterableEquals", Check::Other, false, 2),
    ("assertLinesMatch", Check::Other, false, 2),
    ("assertSame", Check::Identical, false, 2),
    ("assertNotSame", Check::Identical, true, 2),
    ("assertNull", Check::Null, false, 1),
    ("assertNotNull", Check::Null, true, 1),
    ("assertTrue", Check::True, false, 1),
    ("assertFalse", Check::False, false, 1),
    ("assertInstanceOf", Check::InstanceOf, false, 2),
    ("assertThrows", Check::Raises, false, 2),
    ("expectThrows", Check::Raises, false, 2),
    ("assertThrowsExactly", Check::Raises, false, 2),
    ("assertDoesNotThrow", Check::Raises, true, 1),
    ("assertTimeout", Check::Effect, false, 2),
    ("assertTimeoutPreemptively", Check::Effect, false, 2),
    ("fail", Check::Fail, false, 0),
];

const WITH_TOLERANCE: &str = "assertEquals assertNotEquals assertArrayEquals";

pub(super) fn assertion<'w>(link: &Link<'w>, call: Node<'w>, path: &str) -> Option<Assertion<'w>> {
    let (owner, name) = (names::split(path).0, call.name()?);
    let Some(&(_, check, negated, arity)) = ASSERTIONS.iter().find(|(known, ..)| *known == name) else {
        return expected_exception(link, call);
    };
    let checker = receiver_type(link, call).filter(|class| class.starts_with("org.testng.asserts."));
    let is_testng = owner == TESTNG || checker.is_some();
    let is_alike = owner.ends_with("TestCase") || name == "fail" && owner.starts_with("org.assertj.");
    (is_testng || owner == JUPITER || lists(VINTAGE, owner) || is_alike).then_some(())?;
    let mut arguments: Vec<_> = call.positional().collect();
    let continues = checker.is_some_and(|class| &*class == SOFT);
    let mut assertion = Assertion { negated, continues, ..Assertion::new(check, None) };
    if check == Check::Fail {
        assertion.messages = arguments;
        return Some(assertion);
    }
    let is_reversed = is_testng && check != Check::Raises;
    // TestNG's `assertThrows` may name no type.
    let arity = if is_testng && !is_reversed { arity.min(arguments.len()).max(1) } else { arity };
    if arguments.len() > arity {
        let position = if owner == JUPITER || is_reversed { arguments.len() - 1 } else { 0 };
        let may_be_tolerance = lists(WITH_TOLERANCE, name) && arguments.len() == arity + 1;
        if !may_be_tolerance || is_message(link, arguments[position]) {
            assertion.messages.push(arguments.remove(position));
        }
    }
    if is_reversed {
        arguments.get_mut(..arity)?.reverse();
    }
    if arguments.len() > arity {
        assertion.check = Check::Other;
    }
    // People often swap the two sides of `assertEquals`, and a literal is never what is under test.
    if let [other, literal, ..] = arguments[..]
        && literal.kind().is_literal()
        && !other.kind().is_literal()
        && other.tag() != "class"
    {
        arguments.swap(0, 1);
    }
    assertion.relation = (assertion.check == Check::Equal).then_some(Relation::Operator("equals"));
    assertion.subject = Some(*arguments.get(arity - 1)?);
    arguments.remove(arity - 1);
    assertion.expected = arguments.into_iter().map(expected).collect();
    Some(assertion)
}

/// Whether an expression is plainly a string or a supplier of one, and so no number.
fn is_message<'w>(link: &Link<'w>, expression: Node<'w>) -> bool {
    let given = typing::type_of(link, expression);
    matches!(given, Type::Function(_)) || matches!(given.path(), Some(STRING | "java.util.function.Supplier"))
}

/// After `thrown.expect(…)` on an `ExpectedException` rule, the rest of the test must raise.
fn expected_exception<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Assertion<'w>> {
    let name = call.name().filter(|name| lists("expect expectMessage expectCause", name))?;
    receiver_type(link, call).filter(|rule| &**rule == "org.junit.rules.ExpectedException")?;
    let expected = call.positional().filter(|_| name == "expect").map(expected).collect();
    Some(Assertion { expected, ..Assertion::new(Check::Raises, None) })
}
