//! What the markers and types of pydantic, annotated-types, FastAPI and typer demand of one value.

use testaudit_analysis::evaluate::{Arguments, Constraint, Data, Form, JsonType, Machine, Strength, Value};
use testaudit_analysis::language::TypeKind;
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::annotations::Unwrapped;
use super::validators;
use crate::names::{external_path, is_boolean, last_name, library_bases, strings};

/// Markers with limits by position, and the keywords that these stand for.
const POSITIONAL_LIMITS: &[(&str, &[&str])] = &[
    ("Ge", &["ge"]),
    ("Gt", &["gt"]),
    ("Le", &["le"]),
    ("Lt", &["lt"]),
    ("MinLen", &["min_length"]),
    ("MaxLen", &["max_length"]),
    ("Len", &["min_length", "max_length"]),
    ("MultipleOf", &["multiple_of"]),
    ("Predicate", &["predicate"]),
];

/// Types that compare with zero, by the start of their name.
const SIGNED_TYPES: &[(&str, &str)] =
    &[("Positive", "gt"), ("NonNegative", "ge"), ("Negative", "lt"), ("NonPositive", "le")];

/// Types that reject by a rule that is not modelled, by the end of their name.
#[rustfmt::skip]
const CHECKED_TYPES: &[&str] = &[
    "EmailStr", "NameEmail", "Url", "Dsn", "UUID1", "UUID3", "UUID4", "UUID5", "UUID7", "PastDate", "FutureDate",
    "PastDatetime", "FutureDatetime", "AwareDatetime", "NaiveDatetime", "FilePath", "DirectoryPath", "NewPath",
    "IPvAnyAddress", "IPvAnyInterface", "IPvAnyNetwork", "FiniteFloat", "PaymentCardNumber",
];

/// Markers whose function sees the value before its type is checked.
const EARLY_VALIDATORS: &[&str] = &["BeforeValidator", "PlainValidator", "WrapValidator"];

pub(super) fn constrain<'w>(
    machine: &mut Machine<'_, 'w>,
    unwrapped: &Unwrapped<'w>,
    declaration: Node<'w>,
    input: &Value<'w>,
    strength: Strength,
) {
    for marker in calls(unwrapped) {
        constrain_by_marker(machine, marker, input, strength);
    }
    if let Some(constraint) = unwrapped.core.and_then(|core| of_named_type(machine.link(), core)) {
        machine.constrain(input, constraint, declaration, strength);
    }
}

/// Whether some marker, or the type's own name, states a constraint.
pub(super) fn state_any<'w>(link: &Link<'w>, unwrapped: &Unwrapped<'w>) -> bool {
    let states_one = |marker: Node<'w>| {
        marker.name().is_some_and(|name| name.ends_with("Validator"))
            || options(marker).any(|(keyword, _)| limit(keyword, Value::unknown()).is_some())
    };
    calls(unwrapped).any(states_one) || unwrapped.core.is_some_and(|core| of_named_type(link, core).is_some())
}

/// `conint(ge=1)` is a type and a marker at once.
fn calls<'w>(unwrapped: &Unwrapped<'w>) -> impl Iterator<Item = Node<'w>> {
    unwrapped.markers.iter().chain(&unwrapped.core).copied().filter(|marker| marker.is(Kind::Call))
}

fn of_named_type<'w>(link: &Link<'w>, written: Node<'w>) -> Option<Constraint<'w>> {
    let path = external_path(link, written).filter(|path| path.starts_with("pydantic."))?;
    let sign = SIGNED_TYPES.iter().find(|(start, _)| last_name(&path).starts_with(start));
    let checked = CHECKED_TYPES.iter().any(|end| path.ends_with(end)).then_some(Constraint::Other);
    sign.and_then(|(_, keyword)| limit(keyword, Data::Integer(0).into())).or(checked)
}

fn constrain_by_marker<'w>(machine: &mut Machine<'_, 'w>, marker: Node<'w>, input: &Value<'w>, strength: Strength) {
    let Some(path) = external_path(machine.link(), marker) else {
        // A function of the repository may build a marker with limits.
        if strength == Strength::Enforced {
            machine.note_unread(marker);
        }
        return;
    };
    if let (true, Some(function)) = (path.ends_with("Validator"), marker.argument(0)) {
        let function = machine.evaluate(function);
        machine.call(&function, Arguments { open: true, ..Arguments::of([input.clone()]) }, marker);
        return;
    }
    if marker.positional().any(|it| it.is(Kind::Spread)) && strength == Strength::Enforced {
        machine.note_unread(marker);
    }
    // typer moves such a value into the range.
    if marker.keyword("clamp").is_some_and(|clamp| !is_boolean(clamp, false)) {
        return;
    }
    for (keyword, written) in options(marker) {
        let value = machine.evaluate(written);
        // The `regex` of pydantic 1 matches at the start, and the `pattern` of pydantic 2 anywhere.
        let value =
            if keyword == "regex" && path.starts_with("pydantic.") { validators::anchored(&value, "") } else { value };
        if let Some(constraint) = limit(keyword, value.clone()).filter(|_| !value.is_null()) {
            let stated = written.parent().filter(|entry| entry.is(Kind::Entry)).unwrap_or(marker);
            machine.constrain(input, constraint, stated, strength);
        }
    }
}

fn options<'w>(marker: Node<'w>) -> impl Iterator<Item = (&'w str, Node<'w>)> {
    let by_position =
        POSITIONAL_LIMITS.iter().find(|(name, _)| Some(*name) == marker.name()).map_or(&[][..], |row| row.1);
    let by_keyword = marker.all(Role::Argument).filter_map(|entry| Some((entry.name()?, entry.child(Role::Value)?)));
    by_position.iter().copied().zip(marker.positional()).chain(by_keyword)
}

pub(super) fn limit<'w>(keyword: &str, value: Value<'w>) -> Option<Constraint<'w>> {
    Some(match keyword {
        "ge" | "min" | "min_value" => Constraint::AtLeast(value),
        "gt" => Constraint::Above(value),
        "le" | "max" | "max_value" => Constraint::AtMost(value),
        "lt" => Constraint::Below(value),
        "min_length" | "min_items" if value.integer() != Some(0) => Constraint::MinimumLength(value),
        "max_length" | "max_items" => Constraint::MaximumLength(value),
        "pattern" | "regex" => Constraint::Matches(value),
        "multiple_of" | "step_size" | "max_digits" | "decimal_places" | "predicate" => Constraint::Other,
        _ => return None,
    })
}

/// The other keys under which a field is filled.
pub(super) fn declare_aliases<'w>(machine: &mut Machine<'_, 'w>, unwrapped: &Unwrapped<'w>, input: &Value<'w>) {
    let Some(written) = unwrapped.option("validation_alias").or(unwrapped.option("alias")) else { return };
    let written = machine.link().value_of(written);
    let choices: Vec<_> =
        if written.name() == Some("AliasChoices") { written.positional().collect() } else { vec![written] };
    for choice in choices {
        match strings(choice).next() {
            Some(key) => machine.declare_alias(input, key),
            None if choice.is(Kind::Null) => {}
            None => machine.declare_unknown_default(input),
        }
    }
}

/// What pydantic refuses by type. `is_text` says that the value arrives as text, as in a URL, whatever a test wrote.
pub(super) fn declare_type_forms<'w>(
    machine: &mut Machine<'_, 'w>,
    unwrapped: &Unwrapped<'w>,
    input: &Value<'w>,
    is_text: bool,
) {
    if unwrapped.marker(EARLY_VALIDATORS).is_some() {
        return;
    }
    let is_strict =
        unwrapped.name().starts_with("Strict") || unwrapped.option("strict").is_some_and(|it| is_boolean(it, true));
    let number = Form::Of(if is_strict && !is_text { JsonType::Number } else { JsonType::Numeric });
    let kind = unwrapped.core.and_then(|core| machine.type_kind(core.child(Role::Callee).unwrap_or(core)));
    // The kind of a union is that of its first alternative only.
    let forms: &[Form] = match kind.filter(|_| unwrapped.parts().next().is_none()) {
        Some(TypeKind::Integer) => &[number, Form::Whole],
        Some(TypeKind::Float) => &[number],
        Some(TypeKind::Text) if !is_text => &[Form::Of(JsonType::Text)],
        None if unwrapped.core.is_some_and(|core| is_closed_enum(machine.link(), core)) => &[Form::Member],
        None if matches!(unwrapped.name(), "list" | "List" | "conlist") && !is_text => &[Form::Of(JsonType::List)],
        _ => &[],
    };
    forms.iter().for_each(|form| machine.declare_form(input, *form));
}

/// An enumeration with `_missing_` may take any value, and a flag any sum of its members.
fn is_closed_enum<'w>(link: &Link<'w>, written: Node<'w>) -> bool {
    written.tag() == "enum"
        && link.class_member(written, "_missing_").is_none()
        && !library_bases(link, written).iter().any(|base| base.ends_with("Flag"))
}
