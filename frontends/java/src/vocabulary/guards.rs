//! Library calls that test or reject an input in a way that no single builtin states.

use testaudit_analysis::evaluate::{Arguments, Builtin, Constraint, Data, LibraryCall, Machine, Strength, Value};

use crate::libraries::lists;
use crate::names;

const OWNERS: &str = "java.util.Objects com.google.common.base.Preconditions org.apache.commons.lang3.Validate \
    org.apache.commons.lang3.StringUtils org.springframework.util.Assert org.springframework.util.StringUtils";

/// Matches a text that holds more than white space.
pub(super) const VISIBLE: &str = r"\S";

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let owner = names::split(call.path).0;
    if !owner.is_empty() && lists(OWNERS, owner) {
        return if owner.ends_with("StringUtils") {
            blank_test(machine, call, call.argument(0)?)
        } else {
            precondition(machine, call)
        };
    }
    let receiver = call.receiver?;
    match call.name {
        "isBlank" => blank_test(machine, call, receiver),
        "orElseThrow" if machine.is_reading_contract() && call.argument(0).is_some() => {
            let value = Value::derived([receiver]);
            machine.require(&value, call.node);
            Some(value)
        }
        // `PATTERN.matcher(text).matches()`
        "matcher"
            if receiver.library().is_some_and(|pattern| &*pattern.path == "java.util.regex.Pattern.compile()") =>
        {
            let source = receiver.library().filter(|pattern| pattern.argument(1).is_none())?.argument(0)?;
            let asked = call.node.parent().filter(|member| member.text() == "matches");
            asked.and(Some(Value::record([("text", call.argument(0)?.clone()), ("pattern", source.clone())])))
        }
        "matches" if call.argument(0).is_none() => {
            let (text, pattern) = (receiver.field("text")?, receiver.field("pattern")?);
            Some(machine.builtin(Builtin::MatchesWhole, Some(&text), &Arguments::of([pattern]), call.node))
        }
        _ => None,
    }
}

fn blank_test<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>, text: &Value<'w>) -> Option<Value<'w>> {
    let asks_for_blank = match call.name {
        "isBlank" => true,
        "isNotBlank" | "hasText" => false,
        _ => return None,
    };
    let mut is_blank =
        machine.builtin(Builtin::MatchesWhole, Some(text), &Arguments::of([Value::text(r"\s*")]), call.node);
    // The static helpers take null for blank, where the text's own method would throw.
    if call.argument(0).is_some() {
        let is_null = machine.builtin(Builtin::IsNull, Some(text), &Arguments::default(), call.node);
        is_blank = Machine::combination(false, &is_null, &is_blank);
    }
    Some(if asks_for_blank { is_blank } else { Machine::negation(&is_blank) })
}

fn precondition<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    use Constraint::*;
    let zero = || Value::from(Data::Integer(0));
    let (input, constraints) = match (call.name, &call.arguments.positional[..]) {
        ("notBlank" | "hasText", [text, ..]) => (text, vec![Required, Matches(Value::text(VISIBLE))]),
        ("matchesPattern", [text, pattern, ..]) => (text, vec![Required, whole_match(pattern)]),
        ("inclusiveBetween", [low, high, value, ..]) => (value, vec![AtLeast(low.clone()), AtMost(high.clone())]),
        ("exclusiveBetween", [low, high, value, ..]) => (value, vec![Above(low.clone()), Below(high.clone())]),
        ("checkIndex" | "checkElementIndex", [index, size, ..]) => (index, vec![AtLeast(zero()), Below(size.clone())]),
        ("checkPositionIndex", [index, size, ..]) => (index, vec![AtLeast(zero()), AtMost(size.clone())]),
        (
            "noNullElements" | "notNaN" | "finite" | "validIndex" | "checkFromToIndex" | "checkFromIndexSize",
            [value, ..],
        ) => (value, vec![Other]),
        _ => return None,
    };
    for constraint in constraints {
        machine.constrain(input, constraint, call.node, Strength::Enforced);
    }
    Some(input.clone())
}

pub(super) fn whole_match<'w>(pattern: &Value<'w>) -> Constraint<'w> {
    pattern.string().map_or(Constraint::Other, |source| Constraint::Matches(Value::text(&format!("^(?:{source})$"))))
}
