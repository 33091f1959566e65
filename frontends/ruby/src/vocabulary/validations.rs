//! ActiveModel's validations, as constraints on a model's attributes.

use testaudit_analysis::evaluate::{Data, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role, path};

use super::validators::{self, Source};
use super::{declarations, enums, words};
use crate::resolve::nesting;
use crate::spelling::{plural, snake_case};

/// The usual names of a constructor's parameter that holds all the attributes.
const ATTRIBUTE_HASHES: &[&str] = &["attributes", "attrs", "params"];

/// The attributes that Devise validates by rules which an initializer sets.
const DEVISE_ATTRIBUTES: &[&str] = &["email", "password"];

/// Where a model that is being validated is kept, for its own validation methods to read.
pub(super) const VALIDATED: &str = "validated";

pub(super) fn has_validations<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    let validates = |call: &Node<'w>| {
        call.name().is_some_and(|name| name.starts_with("validate") || matches!(name, "enum" | "devise"))
    };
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
        validators::constrain(machine, call, input, Source::Cast);
    }
}

/// Declares what a class demands of those attributes of `model` that are inputs.
pub(super) fn constrain_attributes<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, model: &Value<'w>) {
    let (link, declared) = (machine.link(), declarations(machine.link(), class));
    for &call in &declared {
        for attribute in attributes(call) {
            let input = machine.input_field(model, attribute);
            let is_its_declaration = |other: &&Node<'w>| {
                other.name() == Some("attribute") && other.argument(0).and_then(Node::string) == Some(attribute)
            };
            if let Some(default) = declared.iter().filter(is_its_declaration).find_map(|it| it.keyword("default")) {
                let default = machine.evaluate(default);
                machine.declare_default(&input, &default);
            }
            // Where production code builds a model from values of its own, no caller can break a rule.
            if matches!(input.data, Data::Input(_)) {
                validators::constrain(machine, call, &input, source(link, class, &declared, attribute));
            } else if input.depends_on_input() {
                machine.note_unread(call);
            }
        }
        match call.name() {
            Some("validate") if !validators::is_conditional(call) => run_own_validations(machine, class, call, model),
            Some("validates_with" | "validates_each") => machine.note_unread(call),
            Some("devise")
                if call.positional().any(|part| part.text() == "validatable")
                    && DEVISE_ATTRIBUTES
                        .iter()
                        .any(|name| model.field(name).is_some_and(|it| it.depends_on_input())) =>
            {
                machine.note_unread(call)
            }
            _ => {}
        }
    }
    for (attribute, declaration) in enums::of(link, class) {
        let input = machine.input_field(model, attribute);
        enums::declare(machine, &input, declaration, source(link, class, &declared, attribute));
    }
}

/// Whether some validation of the class is about this attribute.
pub(super) fn is_validated<'w>(link: &Link<'w>, class: Node<'w>, name: &str) -> bool {
    declarations(link, class).into_iter().flat_map(attributes).any(|attribute| attribute == name)
}

fn attributes(call: Node<'_>) -> impl Iterator<Item = &str> {
    let validates =
        call.name().is_some_and(|name| name.starts_with("validates") && (name.ends_with("_of") || !name.contains('_')));
    call.positional().filter(move |_| validates).flat_map(words)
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
    let is_filled_in = declared.iter().any(supplies)
        || link.classes_of(class).into_iter().any(|class| class.subtree().any(is_assigned))
        || has_a_default_column(link, class, attribute);
    let normalizes = |call: &Node<'w>| {
        call.name() == Some("normalizes") && call.positional().flat_map(words).any(|name| name == attribute)
    };
    let is_plain = |name: &str| link.class_member(class, name).is_some_and(|member| member.tag() == "attr_accessor");
    let setter = format!("{attribute}=");
    if is_filled_in {
        Source::Model
    } else if declared.iter().any(normalizes) {
        Source::Normalized
    } else if is_plain(attribute) && (is_plain(&setter) || link.class_member(class, &setter).is_none()) {
        Source::Caller
    } else {
        Source::Cast
    }
}

/// Where no table is named after the class, a column of any table may be the one.
fn has_a_default_column<'w>(link: &Link<'w>, class: Node<'w>, attribute: &str) -> bool {
    let Some(schema) = link.module(&path::child(&link.project_of(class.path()), "db/schema.rb")) else { return false };
    let is_named =
        |call: Node<'w>, name: &str| call.is(Kind::Call) && call.argument(0).and_then(Node::string) == Some(name);
    let has_the_usual_name = nesting(class).is_empty()
        && class.child(Role::Extra).is_none()
        && !class.subtree().any(|node| node.text() == "table_name");
    let own = plural(&snake_case(class.name().unwrap_or_default()));
    let table = schema.root().subtree().find(|it| it.name() == Some("create_table") && is_named(*it, &own));
    let mut columns = table.filter(|_| has_the_usual_name).unwrap_or(schema.root()).subtree();
    columns.any(|column| is_named(column, attribute) && column.keyword("default").is_some())
}

/// `validate :method` and `validate { … }`, in which `errors.add` rejects.
fn run_own_validations<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, call: Node<'w>, model: &Value<'w>) {
    let methods = call.positional().flat_map(words).filter_map(|name| machine.link().class_member(class, name));
    let reads_an_input = |method: &Node<'w>| {
        let is_input =
            |name: Node<'w>| model.field(name.text().trim_start_matches('@')).is_some_and(|it| it.depends_on_input());
        model.depends_on_input() || method.subtree().any(is_input)
    };
    let methods: Vec<_> = methods.chain(call.child(Role::Block)).filter(reads_an_input).collect();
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
    machine.remember(VALIDATED, Data::Null.into());
}
