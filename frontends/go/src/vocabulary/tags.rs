//! Field tags: the names that they give to fields, and the rules of go-playground/validator.

use testaudit_analysis::evaluate::{Constraint, Data, LibraryCall, Machine, Strength, Value};
use testaudit_analysis::language::TypeKind;
use testaudit_ir::{Node, Role};

use crate::lower::is_exported;

const VALIDATOR: &str = "github.com/go-playground/validator";

/// The keys whose value names a field in a request.
const NAMING_KEYS: &[&str] = &["json", "form", "uri", "query", "schema"];

/// Structs within structs are validated down to here.
const DEPTH: usize = 2;

/// The value of one key in a field's tag.
fn tag<'w>(field: Node<'w>, key: &str) -> Option<&'w str> {
    let mut parts = field.child(Role::Annotation)?.child(Role::Value)?.text().split('"');
    let mut pairs = std::iter::from_fn(|| parts.next().zip(parts.next()));
    pairs.find(|(written, _)| written.trim().strip_suffix(':') == Some(key)).map(|(_, value)| value)
}

/// What a field is called in a request, unless no decoder can see it.
pub(super) fn name_in_request(field: Node<'_>) -> Option<&str> {
    let own = field.name().filter(|name| is_exported(name) && field.tag() != "embedded")?;
    match NAMING_KEYS.iter().find_map(|key| tag(field, key)?.split(',').next()) {
        Some("-") => None,
        Some("") | None => Some(own),
        tagged => tagged,
    }
}

/// `validate.Struct(value)` and `validate.Var(value, rules)`.
pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let name = call.name.strip_suffix("Ctx").unwrap_or(call.name);
    let given =
        call.arguments.positional.get(usize::from(name != call.name)..).filter(|_| matches!(name, "Struct" | "Var"))?;
    let declared = call.receiver?.declared.map(|written| machine.link().type_definition(written));
    let path = declared.as_ref().and_then(|declared| declared.external_path()).unwrap_or(call.path);
    match given {
        _ if !path.starts_with(VALIDATOR) => return None,
        [value] if machine.class_of(value).is_some() => validate(machine, value, "validate", call.node),
        [value, rules] => apply(machine, value, rules.string()?, value.declared, call.node),
        _ => return None,
    }
    // What the rules reject is recorded, so the code that follows runs as for a valid value.
    Some(Data::Null.into())
}

/// Declares the rules that the tags with this key put on the fields of `value`.
pub(super) fn validate<'w>(machine: &mut Machine<'_, 'w>, value: &Value<'w>, key: &str, node: Node<'w>) {
    let mut pending = vec![(value.clone(), 1)];
    while let Some((value, depth)) = pending.pop() {
        for field in machine.class_of(&value).map(|class| machine.data_fields(class)).unwrap_or_default() {
            let rules = tag(field, key).unwrap_or_default();
            let Some(name) = field.name().filter(|name| is_exported(name) && rules != "-" && field.tag() != "embedded")
            else {
                continue;
            };
            let is_struct = field
                .child(Role::Type)
                .and_then(|it| machine.link().type_definition(it).class())
                .is_some_and(|it| it.tag() == "struct");
            if rules.is_empty() && !is_struct {
                continue;
            }
            let input = machine.member(&value, name, node);
            if input.depends_on_input() {
                apply(machine, &input, rules, field.child(Role::Type), field);
            }
            pending.extend((is_struct && depth < DEPTH).then_some((input, depth + 1)));
        }
    }
}

fn apply<'w>(machine: &mut Machine<'_, 'w>, input: &Value<'w>, rules: &str, written: Option<Node<'w>>, node: Node<'w>) {
    let kind = written.and_then(|written| machine.type_kind(written));
    let is_number = matches!(kind, Some(TypeKind::Integer | TypeKind::Float));
    let is_pointer = written.is_some_and(|written| written.text() == "*");
    // The rules after `dive` are about the elements.
    let rules: Vec<_> = rules.split(',').take_while(|rule| *rule != "dive").filter(|rule| !rule.is_empty()).collect();
    let is_set = if is_pointer { Data::Boolean(true).into() } else { machine.truth(input) };
    // A nil pointer breaks any rule, unless the first lets it pass.
    if is_pointer && rules.first().is_some_and(|first| !first.starts_with("omit") && *first != "required") {
        machine.constrain(input, Constraint::Required, node, Strength::Enforced);
    }
    let declare = |machine: &mut Machine<'_, 'w>| {
        for rule in &rules {
            match *rule {
                "omitempty" | "omitnil" | "omitzero" => {}
                "required" if kind.is_some() && !is_pointer => machine.require(&is_set, node),
                _ => constraints(rule, is_number)
                    .into_iter()
                    .for_each(|it| machine.constrain(input, it, node, Strength::Enforced)),
            }
        }
        Value::unknown()
    };
    let applies = if rules.iter().any(|rule| matches!(*rule, "omitempty" | "omitzero")) {
        is_set.clone()
    } else {
        Data::Boolean(true).into()
    };
    machine.maybe(&applies, node, declare);
}

/// A bound is on the value of a number, and on the length of anything else.
fn constraints<'w>(rule: &str, is_number: bool) -> Vec<Constraint<'w>> {
    let (name, argument) = rule.split_once('=').unwrap_or((rule, ""));
    let number = |text: &str| {
        let plain = text.parse().map(Data::Integer).or_else(|_| text.parse().map(Data::Float));
        plain.ok().or_else(|| nanoseconds(text).map(Data::Integer)).map(Value::from)
    };
    let shifted =
        |by: i128| argument.parse::<i128>().ok().map(|length| Value::from(Data::Integer(length.saturating_add(by))));
    let member = |word: &str| number(word).filter(|_| is_number).unwrap_or_else(|| Value::text(word));
    let known = match (name, is_number) {
        _ if rule.contains('|') => None,
        ("required", _) => Some(Constraint::Required),
        ("oneof", _) if !argument.contains('\'') => {
            Some(Constraint::OneOf(argument.split_whitespace().map(member).collect()))
        }
        ("eq", _) | ("len", true) => Some(Constraint::OneOf(vec![member(argument)])),
        ("min" | "gte", true) => number(argument).map(Constraint::AtLeast),
        ("max" | "lte", true) => number(argument).map(Constraint::AtMost),
        ("gt", true) => number(argument).map(Constraint::Above),
        ("lt", true) => number(argument).map(Constraint::Below),
        ("min" | "gte", false) => shifted(0).map(Constraint::MinimumLength),
        ("max" | "lte", false) => shifted(0).map(Constraint::MaximumLength),
        ("gt", false) => shifted(1).map(Constraint::MinimumLength),
        ("lt", false) => shifted(-1).map(Constraint::MaximumLength),
        ("len", false) => {
            return shifted(0)
                .into_iter()
                .flat_map(|it| [Constraint::MinimumLength(it.clone()), Constraint::MaximumLength(it)])
                .collect();
        }
        _ => None,
    };
    vec![known.unwrap_or(Constraint::Other)]
}

/// The value of a duration that is written in whole units, such as `1m30s`.
fn nanoseconds(text: &str) -> Option<i128> {
    const SECOND: i128 = 1_000_000_000;
    const UNITS: &[(&str, i128)] =
        &[("ns", 1), ("us", 1_000), ("ms", 1_000_000), ("s", SECOND), ("m", 60 * SECOND), ("h", 3_600 * SECOND)];
    let counts = text.split(char::is_alphabetic).filter(|count| !count.is_empty());
    let units = text.split(|character: char| !character.is_alphabetic()).filter(|unit| !unit.is_empty());
    let part = |(count, unit): (&str, &str)| {
        Some(i128::from(count.parse::<u32>().ok()?) * UNITS.iter().find(|(name, _)| *name == unit)?.1)
    };
    counts.zip(units).map(part).reduce(|sum, next| Some(sum? + next?))?
}
