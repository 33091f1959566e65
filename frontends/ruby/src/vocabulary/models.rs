//! What ActiveModel and ActiveRecord give to a model.

use testaudit_analysis::evaluate::{Arguments, Data, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node};

use super::validations::{VALIDATED, has_validations, required_attributes};
use super::{declarations, descends_from, is_bare};
use crate::resolve::class_named;
use crate::spelling::camel_case;

/// Class methods that build a record from attributes.
const BUILDERS: &[&str] =
    &["create", "create!", "build", "find_or_create_by", "find_or_create_by!", "find_or_initialize_by"];
const FINDERS: &[&str] = &["find", "find_by", "find_by!", "first", "first!", "last", "last!", "take", "sole"];

/// Methods that validate, and are true if the model is valid.
const VALIDATORS: &[&str] = &["valid?", "validate", "validate!", "save", "save!", "update", "update!"];

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if let Some(value) = in_own_validation(machine, call) {
        return Some(value);
    }
    let this = machine.this();
    let receiver = call.receiver.or(is_bare(call).then_some(&this))?;
    if let Data::Class(class) = receiver.data {
        return class_call(machine, receiver, class, call);
    }
    let class = machine.class_of(receiver).filter(|_| machine.is_running_test() || VALIDATORS.contains(&call.name))?;
    if !has_validations(machine.link(), class) && !is_record(machine.link(), class) {
        return None;
    }
    match call.name {
        // Production code may have given it any attributes by now.
        _ if !machine.is_running_test() => {
            let unknown = Arguments { open: true, ..Arguments::default() };
            Some(Value::derived([&machine.call(&Data::Class(class).into(), unknown, call.node)]))
        }
        "errors" => Some(errors(machine, receiver, class, call.node)),
        "reload" => Some(receiver.clone()),
        "assign_attributes" => {
            attributes(call.arguments).into_iter().for_each(|(name, value)| machine.set_field(receiver, &name, value));
            Some(Value::unknown())
        }
        name if name == "invalid?" || VALIDATORS.contains(&name) => {
            Some(validate(machine, receiver, class, call).as_failure(name == "invalid?"))
        }
        name => Some(Value::instance(associated(machine.link(), class, name)?).traced_to(receiver)),
    }
}

/// Within a model's own validation method, `errors.add` rejects and a column is an input.
fn in_own_validation<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let model = machine.recall(VALIDATED).filter(|_| machine.is_reading_contract())?;
    if call.name == "add" && call.path.contains("errors") {
        machine.reject(call.node);
        return Some(Value::unknown());
    }
    let is_measured = matches!(call.node.parent()?.text(), "<" | "<=" | ">" | ">=" | "between?" | "length");
    (is_bare(call) && call.node.is(Kind::Name) && is_measured).then(|| machine.input_field(&model, call.name))
}

/// A test that reads one attribute's errors sees them whatever else the model lacks.
fn errors<'w>(machine: &mut Machine<'_, 'w>, model: &Value<'w>, class: Node<'w>, node: Node<'w>) -> Value<'w> {
    let selects = |user: Node<'w>| user.argument(0).is_some_and(|attribute| attribute.is(Kind::Symbol));
    let mut fields = model.fields();
    if node.ancestors().take(3).any(selects) {
        let lacking = required_attributes(machine.link(), class).into_iter().filter(|name| model.field(name).is_none());
        fields.extend(lacking.map(|name| (name.to_owned(), Value::opaque())));
    }
    rebuilt(machine, model, class, fields, node).as_error()
}

fn class_call<'w>(
    machine: &mut Machine<'_, 'w>,
    receiver: &Value<'w>,
    class: Node<'w>,
    call: &LibraryCall<'_, 'w>,
) -> Option<Value<'w>> {
    let builds = BUILDERS.contains(&call.name);
    if !builds && !FINDERS.contains(&call.name) || !is_record(machine.link(), class) {
        return None;
    }
    let arguments = Arguments { open: call.arguments.open || call.arguments.block.is_some(), ..call.arguments.clone() };
    Some(if builds { machine.call(receiver, arguments, call.node) } else { Value::instance(class) })
}

fn is_record<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    ["ActiveRecord.Base", "ApplicationRecord", "Mongoid.Document"].iter().any(|base| descends_from(link, class, base))
}

/// Attributes that were set since the model was built count as given to its constructor.
fn validate<'w>(
    machine: &mut Machine<'_, 'w>,
    model: &Value<'w>,
    class: Node<'w>,
    call: &LibraryCall<'_, 'w>,
) -> Value<'w> {
    attributes(call.arguments).into_iter().for_each(|(name, value)| machine.set_field(model, &name, value));
    let mut fields = model.fields();
    // A matcher such as `validate_length_of(:name)` tries values of its own.
    if let Some(attribute) = call.argument(0).and_then(Value::string) {
        fields.retain(|(name, _)| name.trim_start_matches('@') != attribute);
        fields.push((attribute.to_owned(), Value::unknown()));
    }
    rebuilt(machine, model, class, fields, call.node)
}

/// Records the construction of a model with these fields.
fn rebuilt<'w>(
    machine: &mut Machine<'_, 'w>,
    model: &Value<'w>,
    class: Node<'w>,
    fields: Vec<(String, Value<'w>)>,
    node: Node<'w>,
) -> Value<'w> {
    let has_constructor = machine.link().class_member(class, "initialize").is_some();
    if fields.is_empty() || has_constructor {
        return Value::derived([model]);
    }
    let keywords = fields.into_iter().map(|(name, value)| (name.trim_start_matches('@').into(), value)).collect();
    let open = matches!(&model.data, Data::Object(object) if object.open.get());
    let validated =
        machine.call(&Data::Class(class).into(), Arguments { keywords, open, ..Arguments::default() }, node);
    Value::derived([&validated])
}

pub(super) fn attributes<'w>(arguments: &Arguments<'w>) -> Vec<(String, Value<'w>)> {
    arguments.positional.iter().flat_map(Value::fields).chain(arguments.keyword_record().fields()).collect()
}

/// The class of the one record that an association of this name gives.
fn associated<'w>(link: &Link<'w>, class: Node<'w>, name: &str) -> Option<Node<'w>> {
    let declares = |call: &Node<'w>| {
        matches!(call.name(), Some("belongs_to" | "has_one"))
            && call.argument(0).is_some_and(|own| own.is(Kind::Symbol) && own.text() == name)
    };
    let association = declarations(link, class).into_iter().find(declares)?;
    let written = association.keyword("class_name").and_then(Node::string);
    class_named(link, class, &written.map_or_else(|| camel_case(name), str::to_owned))
}
