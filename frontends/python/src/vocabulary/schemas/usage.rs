//! Giving data to a form, model, serializer or schema, and asking whether it is valid.

use testaudit_analysis::evaluate::{Arguments, Builtin, Data, LibraryCall, Machine, Value};
use testaudit_analysis::language::WordList;
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Node, Role};

use super::{Extent, Family, family, objects};
use crate::vocabulary::handlers;
use crate::vocabulary::rechecks::opened;

/// The field in which a form or serializer keeps what it was given.
pub(super) const DATA: &str = "initial_data";

/// The methods that validate, or that report a fault.
const CHECKS: WordList =
    WordList("add_error clean_fields full_clean is_valid load loads run_validation to_internal_value validate");

/// The options under which some fields may be left out.
const PARTIAL: &[&str] = &["partial", "only", "exclude"];

pub(in crate::vocabulary) fn construct<'w>(
    machine: &mut Machine<'_, 'w>,
    instance: &Value<'w>,
    arguments: &Arguments<'w>,
    node: Node<'w>,
) -> Option<Value<'w>> {
    let (link, class) = (machine.link(), machine.class_of(instance)?);
    if link.is_test_code(class) {
        return objects::made_by_factory(link, class).map(Value::instance);
    }
    let position = match family(link, class)? {
        Family::Model => return Some(objects::built_model(machine, class, instance.clone())),
        Family::Schema => return Some(instance.clone()),
        Family::Form => 0,
        Family::Serializer => 1,
    };
    let data = arguments.keyword("data").or_else(|| arguments.positional.get(position_of_data(link, class, position)?));
    let data = data.cloned().or_else(|| arguments.open.then(Value::unknown)).filter(|data| !data.is_null());
    let Some(data) = data else { return Some(Value::instance(class).traced_to(&Value::derived(arguments.values()))) };
    if machine.is_running_test() {
        let is_split = ["files", "prefix"].iter().any(|key| arguments.keyword(key).is_some())
            || position == 0 && arguments.positional.len() > 1;
        let data = if is_split { opened(&data) } else { data };
        return Some(Value::instance(class).traced_to(&validated(machine, class, &data, &arguments.keyword_record())));
    }
    // A constructor of the class's own may take the whole request, and read more of it than the fields do.
    let data = handlers::member(machine, &data, "data").inspect(|_| machine.note_unread(node)).unwrap_or(data);
    let object = super::holding(machine, class, &data);
    arguments.keywords.iter().for_each(|(name, value)| machine.set_field(&object, name, value.clone()));
    Some(object)
}

/// A constructor of the class's own may take other arguments before those that it hands on.
fn position_of_data<'w>(link: &Link<'w>, class: Node<'w>, usual: usize) -> Option<usize> {
    let Some(constructor) = link.class_member(class, "__init__").filter(|it| it.has(Flags::CONSTRUCTOR)) else {
        return Some(usual);
    };
    let parameters = || constructor.all(Role::Parameter);
    let handed_on = || parameters().position(|it| it.tag() == "rest").map(|rest| rest + usual);
    let named = |name| parameters().position(|it| it.name() == Some(name));
    named("data").or_else(handed_on).or_else(|| named("request"))
}

/// Records a test's validation of `data`, or of each of its elements.
fn validated<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, data: &Value<'w>, options: &Value<'w>) -> Value<'w> {
    let records = if is_on(options, &["many"]) { machine.elements(data) } else { Some(vec![data.clone()]) };
    let mut outcome = Value::unknown();
    for record in records.unwrap_or_else(|| vec![Value::unknown()]) {
        let record = if is_on(options, PARTIAL) { opened(&record) } else { record };
        outcome = machine.validate_as(class, &record).traced_to(&outcome);
    }
    outcome
}

fn is_on(options: &Value<'_>, names: &[&str]) -> bool {
    names
        .iter()
        .filter_map(|name| options.field(name))
        .any(|it| !it.is_null() && !matches!(it.data, Data::Boolean(false)))
}

pub(in crate::vocabulary) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let is_checking = CHECKS.has(call.name);
    let receiver =
        call.receiver.filter(|_| is_checking && (machine.is_running_test() || machine.is_reading_contract()))?;
    let class = machine.class_of(receiver)?;
    let data = match (family(machine.link(), class)?, call.name) {
        (Family::Form, "add_error") => {
            machine.reject(call.node);
            return machine.is_reading_contract().then(Value::unknown);
        }
        (Family::Form | Family::Serializer, "is_valid") => receiver.field(DATA)?,
        (Family::Model, "full_clean" | "clean_fields") => receiver.clone(),
        (Family::Schema, "load" | "validate") | (Family::Serializer, "run_validation" | "to_internal_value") => {
            call.argument(0).or(call.arguments.keyword("data"))?.clone()
        }
        (Family::Schema, "loads") => {
            machine.builtin(Builtin::ParseJson, call.argument(0), &Arguments::default(), call.node)
        }
        _ => return None,
    };
    let of_object = receiver.fields().into_iter().filter(|_| call.name != "full_clean");
    let options = Value::record(of_object.chain(call.arguments.keyword_record().fields()));
    if machine.is_running_test() {
        let outcome = validated(machine, class, &data, &options);
        return Some(if call.name == "validate" { Value::derived([&outcome]).as_error() } else { outcome });
    }
    let gives_data = matches!(call.name, "load" | "loads" | "run_validation" | "to_internal_value");
    if is_on(&options, &["many", "only", "exclude"]) || matches!(data.data, Data::Derived(_) | Data::Condition(_)) {
        machine.note_unread(call.node);
        machine.validate_as(class, &Value::unknown());
        return Some(Value::derived([&data]));
    }
    machine.validate_as(class, &data);
    super::constrain(machine, class, &data, if is_on(&options, PARTIAL) { Extent::Partial } else { Extent::Whole });
    Some(if gives_data { data } else { Value::unknown() })
}
