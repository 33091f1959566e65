//! Production code that validates a model which it has filled from its inputs. The model's constraints are then its own.

use testaudit_analysis::evaluate::{Arguments, Data, LibraryCall, Machine, Value};
use testaudit_ir::{Node, Role};

use super::parameters::permitted;
use super::validations::{constrain_attributes, has_validations};

/// Fields of a model that no code can spell. It holds inputs whose keys are not known; its constraints are declared.
const HAS_UNREAD_INPUTS: &str = "has unread inputs";
const IS_CONSTRAINED: &str = "is constrained";

/// Methods that tell whether the model's last validation passed.
const OUTCOMES: &[&str] = &["errors", "invalid?", "new_record?", "persisted?"];

/// Sets the attributes that a hash or strong parameters give.
pub(super) fn fill<'w>(machine: &mut Machine<'_, 'w>, model: &Value<'w>, arguments: &Arguments<'w>) -> Vec<Value<'w>> {
    let mut attributes = arguments.keyword_record().fields();
    for given in &arguments.positional {
        match permitted(machine, given) {
            Some(inputs) => attributes.extend(inputs),
            None if given.depends_on_input() => machine.set_field(model, HAS_UNREAD_INPUTS, Value::unknown()),
            None => attributes.extend(given.fields()),
        }
    }
    attributes.iter().for_each(|(name, value)| machine.set_field(model, name, value.clone()));
    attributes.into_iter().map(|(_, value)| value).collect()
}

/// A method of a model in production code. `validates` says whether it runs the validations.
pub(super) fn call<'w>(
    machine: &mut Machine<'_, 'w>,
    model: &Value<'w>,
    class: Node<'w>,
    call: &LibraryCall<'_, 'w>,
    validates: bool,
) -> Option<Value<'w>> {
    if call.name == "assign_attributes" || call.name.starts_with("update") && validates {
        // What a request leaves out keeps the value that the record has.
        fill(machine, model, call.arguments).iter().for_each(|input| machine.declare_unknown_default(input));
    }
    let is_off = call.arguments.keyword("validate").is_some_and(|it| matches!(it.data, Data::Boolean(false)));
    if validates && !is_off && is_heeded(call) || OUTCOMES.contains(&call.name) {
        constrain(machine, model, class, call.node);
    }
    // Production code may have given it any attributes by now.
    let unknown = Arguments { open: true, ..Arguments::default() };
    validates.then(|| Value::derived([&machine.call(&Data::Class(class).into(), unknown, call.node)]))
}

/// Whether a failure raises, or the code uses the answer. The last statement of a block may be its result.
fn is_heeded(call: &LibraryCall<'_, '_>) -> bool {
    let is_last = || call.node.parent().and_then(|block| block.statements().last()) == Some(call.node);
    call.name.ends_with('!') || call.node.role() != Role::Statement || is_last()
}

/// `validation` is the call that validates the model, or that asks for the outcome.
pub(super) fn constrain<'w>(machine: &mut Machine<'_, 'w>, model: &Value<'w>, class: Node<'w>, validation: Node<'w>) {
    if model.field(IS_CONSTRAINED).is_some() || !has_validations(machine.link(), class) {
        return;
    }
    if model.field(HAS_UNREAD_INPUTS).is_some() {
        machine.note_unread(validation);
    }
    if model.fields().iter().any(|(_, value)| value.depends_on_input()) {
        machine.set_field(model, IS_CONSTRAINED, Value::unknown());
        constrain_attributes(machine, class, model);
    }
}
