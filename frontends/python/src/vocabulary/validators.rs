//! The validators that attrs, marshmallow and Django attach to a field: objects of the library, and functions.

use testaudit_analysis::evaluate::{Arguments, Builtin, Constraint, Data, Form, JsonType, Machine, Strength, Value};
use testaudit_ir::{Kind, Node, Role};

use super::annotations::DEEPEST_TYPE;
use super::markers;
use crate::names::{argument, external_path, is_boolean, last_name};

const MODULES: &[&str] =
    &["attr.validators.", "attrs.validators.", "marshmallow.validate.", "django.", "rest_framework.validators."];

/// Validators with limits: for each parameter in order, its keyword and the limit that it is.
const LIMITS: &[(&str, &[(&str, &str)])] = &[
    ("ge", &[("val", "ge")]),
    ("gt", &[("val", "gt")]),
    ("le", &[("val", "le")]),
    ("lt", &[("val", "lt")]),
    ("min_len", &[("length", "min_length")]),
    ("max_len", &[("length", "max_length")]),
    ("Range", &[("min", "ge"), ("max", "le")]),
    ("Length", &[("min", "min_length"), ("max", "max_length"), ("equal", "min_length"), ("equal", "max_length")]),
    ("MinValueValidator", &[("limit_value", "ge")]),
    ("MaxValueValidator", &[("limit_value", "le")]),
    ("MinLengthValidator", &[("limit_value", "min_length")]),
    ("MaxLengthValidator", &[("limit_value", "max_length")]),
];

/// The keywords that take the end out of a range, with the limit that each changes, and what that becomes.
const OPEN_ENDS: &[(&str, &str, &str)] = &[("min_inclusive", "ge", "gt"), ("max_inclusive", "le", "lt")];

/// One field's value on its way through its validators.
pub(super) struct Checked<'w> {
    pub input: Value<'w>,
    /// What a validating function is given before the value.
    pub leading: Vec<Value<'w>>,
}

impl<'w> Checked<'w> {
    /// Applies a validator, or each in a list.
    pub fn apply(&self, machine: &mut Machine<'_, 'w>, written: Node<'w>) {
        self.apply_within(machine, written, 0);
    }

    fn apply_within(&self, machine: &mut Machine<'_, 'w>, written: Node<'w>, depth: usize) {
        let validator = machine.link().value_of(written);
        let path =
            external_path(machine.link(), validator).filter(|it| MODULES.iter().any(|start| it.starts_with(start)));
        match (validator.kind(), path.as_deref().map(last_name)) {
            _ if depth > DEEPEST_TYPE => machine.note_unread(written),
            (Kind::Null, _) => {}
            (Kind::Collection, _) | (Kind::Call, Some("And" | "and_" | "optional")) => {
                let parts = validator.children().filter(|part| part.role() != Role::Callee && !part.is(Kind::Entry));
                parts.for_each(|part| self.apply_within(machine, part, depth + 1));
            }
            (Kind::Function, _) => self.run(machine, validator),
            (_, Some("instance_of")) => self.declare_type(machine, validator.argument(0)),
            (_, Some(name)) => {
                for constraint in constraints(machine, name, validator) {
                    machine.constrain(&self.input, constraint, validator, Strength::Enforced);
                }
            }
            _ => machine.note_unread(written),
        }
    }

    fn run(&self, machine: &mut Machine<'_, 'w>, function: Node<'w>) {
        let arguments = Arguments::of(self.leading.iter().chain([&self.input]).cloned());
        let validator = machine.function_value(function, None);
        let result = machine.call(&validator, arguments, function);
        // A lambda cannot raise, so it refuses by its answer, as marshmallow 3 allows.
        if function.tag() == "lambda" {
            machine.builtin(Builtin::Require, None, &Arguments::of([result]), function);
        }
    }

    fn declare_type(&self, machine: &mut Machine<'_, 'w>, written: Option<Node<'w>>) {
        let forms: &[Form] = match written.and_then(Node::name) {
            Some("int") => &[Form::Of(JsonType::Number), Form::Whole],
            Some("float") => &[Form::Of(JsonType::Number)],
            Some("str") => &[Form::Of(JsonType::Text)],
            Some("bool") => &[Form::Of(JsonType::Boolean)],
            _ => &[],
        };
        forms.iter().for_each(|form| machine.declare_form(&self.input, *form));
    }
}

fn constraints<'w>(machine: &mut Machine<'_, 'w>, name: &str, call: Node<'w>) -> Vec<Constraint<'w>> {
    if let Some((_, parameters)) = LIMITS.iter().find(|(known, _)| *known == name) {
        let limit = |(position, &(keyword, limit)): (usize, &(&str, &'static str))| {
            let value = Some(machine.evaluate(argument(call, position, keyword)?)).filter(|it| !it.is_null())?;
            let is_open = |keyword| call.keyword(keyword).is_some_and(|it| is_boolean(it, false));
            let opened = OPEN_ENDS.iter().find(|(keyword, closed, _)| *closed == limit && is_open(keyword));
            markers::limit(opened.map_or(limit, |row| row.2), value)
        };
        return parameters.iter().enumerate().filter_map(limit).collect();
    }
    let first = ["choices", "options", "regex", "comparable"].iter().find_map(|keyword| argument(call, 0, keyword));
    let is_plain_pattern = ["flags", "func", "inverse_match"].iter().all(|keyword| call.keyword(keyword).is_none())
        && call.argument(if name == "RegexValidator" { 3 } else { 1 }).is_none();
    vec![match (name, first) {
        ("OneOf" | "in_", Some(choices)) => one_of(machine, choices),
        ("Equal", Some(only)) => Constraint::OneOf(vec![machine.evaluate(only)]),
        ("RegexValidator", Some(pattern)) if is_plain_pattern => Constraint::Matches(machine.evaluate(pattern)),
        ("Regexp", Some(pattern)) if is_plain_pattern => Constraint::Matches(anchored(&machine.evaluate(pattern), "")),
        ("matches_re", Some(pattern)) if is_plain_pattern => {
            Constraint::Matches(anchored(&machine.evaluate(pattern), "$"))
        }
        _ => Constraint::Other,
    }]
}

/// A pattern that must match from the start of the text, and up to `end`.
pub(super) fn anchored<'w>(pattern: &Value<'w>, end: &str) -> Value<'w> {
    pattern.string().map_or_else(Value::unknown, |pattern| Value::text(&format!("^(?:{pattern}){end}")))
}

/// The choices in a list of values or of labelled pairs, in the keys of a record, or in an enumeration.
pub(super) fn one_of<'w>(machine: &mut Machine<'_, 'w>, written: Node<'w>) -> Constraint<'w> {
    let of_class = written.child(Role::Object).filter(|_| matches!(written.text(), "choices" | "values"));
    let class = of_class.and_then(|it| machine.link().follow(it).class()).filter(|class| class.tag() == "enum");
    let choices = class.map_or_else(|| machine.evaluate(written), |class| Data::Class(class).into());
    let unlabelled = |choice: Value<'w>| match &choice.data {
        Data::List(pair) => match &pair.items.borrow()[..] {
            // A list in place of the label makes a group of choices.
            [value, label] if !matches!(label.data, Data::List(_) | Data::Object(_)) => Some(value.clone()),
            _ => None,
        },
        _ => Some(choice),
    };
    let listed = match &choices.data {
        Data::Class(class) => machine.enumerators(*class).map(|all| all.into_iter().map(without_label).collect()),
        _ => machine.elements(&choices).and_then(|listed| listed.into_iter().map(unlabelled).collect()),
    };
    listed.filter(|members: &Vec<_>| !members.is_empty()).map_or(Constraint::Other, Constraint::OneOf)
}

/// Django writes a label after the value of a member: `PAPER = "p", "Paper"`.
fn without_label(member: Value<'_>) -> Value<'_> {
    let Data::Enumerator(parts) = &member.data else { return member };
    let first = parts.0.initializer().filter(|it| it.tag() == "tuple").and_then(|it| it.child(Role::Element));
    let value = first
        .and_then(|it| it.string().map(Value::text).or_else(|| Some(Data::Integer(it.text().parse().ok()?).into())));
    value.map_or_else(|| member.clone(), |value| Data::Enumerator((parts.0, value).into()).into())
}
