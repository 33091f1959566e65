//! ActiveModel's validations, as constraints on a model's attributes.

use testaudit_analysis::evaluate::{Arguments, Builtin, Constraint, Data, Machine, Strength, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role, path};

use super::{declarations, words};

/// Options that make a validation depend on state that is not followed.
const CONDITIONS: &[&str] = &["if", "unless", "on"];

/// The usual names of a constructor's parameter that holds all the attributes.
const ATTRIBUTE_HASHES: &[&str] = &["attributes", "attrs", "params"];

/// Where a model that is being validated is kept, for its own validation methods to read.
pub(super) const VALIDATED: &str = "validated";

/// Who supplies an attribute.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Caller,
    /// A default, a callback or an association may, where the caller does not.
    Model,
}

/// The attributes without which no model of this class is valid.
pub(super) fn required_attributes<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<&'w str> {
    let requires = |call: &Node<'w>| call.keyword("presence").is_some() || call.name() == Some("validates_presence_of");
    declarations(link, class).into_iter().filter(requires).flat_map(attributes).collect()
}

pub(super) fn has_validations<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    let validates = |call: &Node<'w>| call.name().is_some_and(|name| name.starts_with("validate"));
    *link.shared(("validations of", class.id()), |link| declarations(link, class).iter().any(validates))
}

/// A model with a constructor of its own takes its attributes through that constructor's parameters.
pub(super) fn constrain_parameter<'w>(machine: &mut Machine<'_, 'w>, parameter: Node<'w>, input: &Value<'w>) {
    let constructor = parameter.parent().filter(|function| function.has(Flags::CONSTRUCTOR));
    let (Some(class), Some(name)) = (constructor.and_then(Node::owner), parameter.name()) else { return };
    if ATTRIBUTE_HASHES.contains(&name) || parameter.tag() == "keywords" {
        return constrain_attributes(machine, class, input);
    }
    for call in declarations(machine.link(), class)
        .into_iter()
        .filter(|call| attributes(*call).any(|attribute| attribute == name))
    {
        constrain(machine, call, input, Source::Caller);
    }
}

pub(super) fn constrain_attributes<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, model: &Value<'w>) {
    let declared = declarations(machine.link(), class);
    for &call in &declared {
        for attribute in attributes(call) {
            let input = machine.input_field(model, attribute);
            let default = declared
                .iter()
                .filter(|other| {
                    other.name() == Some("attribute") && other.argument(0).and_then(Node::string) == Some(attribute)
                })
                .find_map(|other| other.keyword("default"));
            if let Some(default) = default {
                let default = machine.evaluate(default);
                machine.declare_default(&input, &default);
            }
            // Where production code builds a model from values of its own, no caller can break a rule.
            if input.depends_on_input() {
                constrain(machine, call, &input, source(machine.link(), class, &declared, attribute));
            }
        }
        if call.name() == Some("validate") && !is_conditional(call) && model.depends_on_input() {
            run_own_validations(machine, class, call, model);
        }
    }
}

fn attributes(call: Node<'_>) -> impl Iterator<Item = &str> {
    let validates =
        call.name().is_some_and(|name| name.starts_with("validates") && (name.ends_with("_of") || !name.contains('_')));
    call.positional().filter(move |_| validates).flat_map(words)
}

fn is_conditional(call: Node<'_>) -> bool {
    call.subtree().any(|entry| entry.is(Kind::Entry) && entry.name().is_some_and(|name| CONDITIONS.contains(&name)))
}

fn constrain<'w>(machine: &mut Machine<'_, 'w>, call: Node<'w>, input: &Value<'w>, source: Source) {
    let arguments = machine.arguments(call);
    let named = call.name().and_then(|name| name.strip_prefix("validates_")?.strip_suffix("_of"));
    let validators = match named {
        Some(validator) => vec![(validator.to_owned(), arguments.keyword_record())],
        None => arguments.keyword_record().fields(),
    };
    let mut found: Vec<_> =
        validators.iter().flat_map(|(validator, options)| constraints(machine, validator, options)).collect();
    if source == Source::Model || allows_blank(&arguments) {
        found.retain(|constraint| match constraint {
            Constraint::MinimumLength(least) => least.integer() != Some(1),
            other => !matches!(other, Constraint::NotBlank),
        });
    }
    let strength =
        if is_conditional(call) || source == Source::Model { Strength::Documented } else { Strength::Enforced };
    if is_conditional(call) {
        found.truncate(1);
        found.fill(Constraint::Other);
    }
    let applies = match arguments.keyword("allow_blank") {
        Some(_) => machine.builtin(Builtin::IsNotEmpty, Some(input), &Arguments::default(), call),
        None => Data::Boolean(true).into(),
    };
    let is_on_text =
        |constraint: &Constraint<'w>| matches!(constraint, Constraint::MinimumLength(_) | Constraint::Matches(_));
    for constraint in found {
        let applies = if is_on_text(&constraint) { applies.clone() } else { Data::Boolean(true).into() };
        machine.maybe(&applies, call, |machine| {
            machine.constrain(input, constraint, call, strength);
            Value::unknown()
        });
    }
}

fn allows_blank(arguments: &Arguments<'_>) -> bool {
    arguments.keyword("allow_nil").or(arguments.keyword("allow_blank")).is_some()
}

fn constraints<'w>(machine: &mut Machine<'_, 'w>, validator: &str, options: &Value<'w>) -> Vec<Constraint<'w>> {
    let has_options = matches!(options.data, Data::Object(_));
    // `length: 3..9` is short for `length: { in: 3..9 }`.
    let fields = if has_options { options.fields() } else { vec![("in".to_owned(), options.clone())] };
    let of_option = |(option, value): (String, Value<'w>)| match (validator, option.as_str(), &value.data) {
        ("length" | "size", "in" | "within", _) => ends(&value, Constraint::MinimumLength, Constraint::MaximumLength),
        ("length" | "size", "minimum", _) => vec![Constraint::MinimumLength(value)],
        ("length" | "size", "maximum", _) => vec![Constraint::MaximumLength(value)],
        ("length" | "size", "is", _) => {
            vec![Constraint::MinimumLength(value.clone()), Constraint::MaximumLength(value)]
        }
        ("inclusion" | "numericality", "in" | "within", Data::Range(range)) if !range.2 => {
            vec![Constraint::AtLeast(range.0.clone()), Constraint::Below(range.1.clone())]
        }
        ("inclusion" | "numericality", "in" | "within", Data::Range(_)) => {
            ends(&value, Constraint::AtLeast, Constraint::AtMost)
        }
        // Allowing both booleans only rules out `nil`.
        ("inclusion", "in" | "within", _) => match machine.elements(&value) {
            Some(members) if members.iter().all(|member| matches!(member.data, Data::Boolean(_))) => Vec::new(),
            members => vec![members.map_or(Constraint::Other, Constraint::OneOf)],
        },
        ("numericality" | "comparison", _, Data::Symbol(_) | Data::Function(_)) => vec![Constraint::Other],
        ("numericality" | "comparison", "greater_than", _) => vec![Constraint::Above(value)],
        ("numericality" | "comparison", "greater_than_or_equal_to", _) => vec![Constraint::AtLeast(value)],
        ("numericality" | "comparison", "less_than", _) => vec![Constraint::Below(value)],
        ("numericality" | "comparison", "less_than_or_equal_to", _) => vec![Constraint::AtMost(value)],
        ("format", "with" | "in", Data::Pattern(_)) => vec![Constraint::Matches(value)],
        _ => Vec::new(),
    };
    let found: Vec<_> = fields.into_iter().flat_map(of_option).collect();
    match validator {
        _ if matches!(options.data, Data::Boolean(false)) => Vec::new(),
        "presence" => vec![Constraint::NotBlank],
        "numericality" | "format" | "exclusion" | "acceptance" | "absence" if found.is_empty() => {
            vec![Constraint::Other]
        }
        _ => found,
    }
}

/// The constraints that the closed ends of an integer range give.
fn ends<'w>(
    range: &Value<'w>,
    least: fn(Value<'w>) -> Constraint<'w>,
    most: fn(Value<'w>) -> Constraint<'w>,
) -> Vec<Constraint<'w>> {
    let Data::Range(range) = &range.data else { return vec![Constraint::Other] };
    let last = range
        .1
        .integer()
        .filter(|_| !range.2)
        .map_or(range.1.clone(), |end| Data::Integer(end.saturating_sub(1)).into());
    [(least, range.0.clone()), (most, last)]
        .into_iter()
        .filter(|(_, end)| !end.is_null())
        .map(|(bound, end)| bound(end))
        .collect()
}

fn source<'w>(link: &Link<'w>, class: Node<'w>, declared: &[Node<'w>], attribute: &str) -> Source {
    let supplies = |call: &Node<'w>| {
        let is_about_it =
            call.argument(0).and_then(Node::string).is_some_and(|name| name == attribute.trim_end_matches("_id"));
        is_about_it
            && (matches!(call.name(), Some("belongs_to" | "has_one" | "has_many" | "has_secure_token"))
                || call.keyword("default").is_some())
    };
    let is_assigned = |node: Node<'w>| {
        node.is(Kind::Member) && node.role() == Role::Target && node.text().trim_start_matches('@') == attribute
    };
    let has_default = |column: Node<'w>| {
        column.argument(0).and_then(Node::string) == Some(attribute) && column.keyword("default").is_some()
    };
    let schema = || link.module(&path::child(&link.project_of(class.path()), "db/schema.rb"));
    let is_filled_in = declared.iter().any(supplies)
        || link.classes_of(class).into_iter().any(|class| class.subtree().any(is_assigned))
        || schema().is_some_and(|schema| schema.root().subtree().any(has_default));
    if is_filled_in { Source::Model } else { Source::Caller }
}

/// `validate :method` and `validate { … }`, in which `errors.add` rejects.
fn run_own_validations<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, call: Node<'w>, model: &Value<'w>) {
    let methods = call.positional().flat_map(words).filter_map(|name| machine.link().class_member(class, name));
    let methods: Vec<_> = methods.chain(call.child(Role::Block)).collect();
    let this = Value::instance(class);
    let readers =
        crate::resolve::members(machine.link(), class).into_iter().filter(|member| member.tag() == "attr_accessor");
    for attribute in readers.filter_map(Node::name) {
        let is_read =
            methods.iter().any(|method| method.subtree().any(|name| name.text().trim_start_matches('@') == attribute));
        if is_read {
            let input = machine.input_field(model, attribute);
            machine.set_field(&this, &format!("@{attribute}"), input);
        }
    }
    machine.remember(VALIDATED, model.clone());
    for method in methods {
        let validation = machine.function_value(method, Some(this.clone()));
        machine.run_handler(&validation, Vec::new());
    }
}
