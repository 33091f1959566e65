//! What ActiveModel and ActiveRecord give to a model.

use testaudit_analysis::evaluate::{Arguments, Data, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::validations::{VALIDATED, has_validations, is_validated};
use super::{assignments, associations, descends_from, enums, is_bare, saving};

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
    if let Some(records) = of_an_association(machine, receiver, call) {
        return Some(records);
    }
    let Some(class) = machine.class_of(receiver).filter(|class| is_model(machine.link(), *class)) else {
        let saves = VALIDATORS.contains(&call.name) || BUILDERS.contains(&call.name);
        // Strong parameters go into a model, though its class is not known.
        if saves && call.argument(0).is_some_and(|it| matches!(it.data, Data::Input(_)) && it.declared.is_some()) {
            machine.note_unread(call.node);
        }
        return None;
    };
    if machine.is_running_test() {
        in_test(machine, receiver, class, call)
    } else {
        saving::call(machine, receiver, class, call, VALIDATORS.contains(&call.name))
    }
}

/// The records of an association are built and found as those of their class are.
fn of_an_association<'w>(
    machine: &Machine<'_, 'w>,
    receiver: &Value<'w>,
    call: &LibraryCall<'_, 'w>,
) -> Option<Value<'w>> {
    let (link, owner, user) = (machine.link(), machine.class_of(receiver), call.node.parent()?);
    let is_used = matches!(call.node.role(), Role::Object | Role::Callee);
    let finds = FINDERS.contains(&user.text()) && machine.is_reading_contract();
    if is_used && (user.is(Kind::Construct) || BUILDERS.contains(&user.text()) || finds) {
        return Some(Data::Class(associations::of_many(link, owner, call.name, call.node)?).into());
    }
    let may_be_saved = user.is(Kind::Assign) || is_used && VALIDATORS.contains(&user.text());
    let is_wanted = may_be_saved && machine.is_reading_contract() && !receiver.depends_on_input();
    is_wanted.then(|| associations::of_one(link, owner, call.name, call.node))?.map(Value::instance)
}

fn in_test<'w>(
    machine: &mut Machine<'_, 'w>,
    model: &Value<'w>,
    class: Node<'w>,
    call: &LibraryCall<'_, 'w>,
) -> Option<Value<'w>> {
    assignments::take_up_hash(machine, model);
    assignments::forget_changed_in_place(machine, model, call.node);
    if assignments::set_by_name(machine, model, class, call) {
        return Some(Value::unknown());
    }
    let assign = |machine: &mut Machine<'_, 'w>| {
        let hashes = call.arguments.positional.iter().cloned().chain([call.arguments.keyword_record()]);
        hashes.for_each(|hash| assignments::assign(machine, model, &hash))
    };
    match call.name {
        "errors" => Some(errors(machine, model, class, call.node).as_error()),
        "reload" => Some(model.clone()),
        "assign_attributes" => {
            assign(machine);
            Some(Value::unknown())
        }
        name if name == "invalid?" || VALIDATORS.contains(&name) => {
            // The others take a context or options.
            if name.starts_with("update") {
                assign(machine);
            }
            Some(rebuilt(machine, model, class, call.node).as_failure(name == "invalid?"))
        }
        name if let Some((attribute, member)) = enums::set_by(machine, class, name) => {
            machine.set_field(model, attribute, member);
            Some(rebuilt(machine, model, class, call.node))
        }
        name => {
            Some(Value::instance(associations::of_one(machine.link(), Some(class), name, call.node)?).traced_to(model))
        }
    }
}

/// Completes the attributes of a model that is being built. It gives a model if that takes the place of this one.
pub(super) fn construct<'w>(
    machine: &mut Machine<'_, 'w>,
    model: &Value<'w>,
    arguments: &Arguments<'w>,
    node: Node<'w>,
) -> Option<Value<'w>> {
    let class = machine.class_of(model).filter(|class| has_validations(machine.link(), *class))?;
    let takes_attributes = !has_constructor(machine.link(), class);
    if machine.is_reading_contract() && takes_attributes {
        saving::fill(machine, model, arguments);
    } else if machine.is_running_test() {
        if takes_attributes && !arguments.open && arguments.positional.iter().any(assignments::may_hold_more) {
            return Some(machine.call(&Data::Class(class).into(), Arguments { open: true, ..arguments.clone() }, node));
        }
        if let Some(block) = arguments.block.as_ref().filter(|_| takes_attributes) {
            machine.call(block, Arguments::of([model.clone()]), node);
        }
        enums::name_members(machine, class, model);
    }
    None
}

/// Within a model's own validation method, `errors.add` rejects and a column is an input.
fn in_own_validation<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let model = machine.recall(VALIDATED).filter(|model| machine.is_reading_contract() && !model.is_null())?;
    if call.name == "add" && call.path.contains("errors") {
        machine.reject(call.node);
        return Some(Value::unknown());
    }
    let is_measured = matches!(call.node.parent()?.text(), "<" | "<=" | ">" | ">=" | "between?" | "length");
    let is_read = is_measured || model.field(call.name).is_some();
    (is_bare(call) && call.node.is(Kind::Name) && is_read).then(|| machine.input_field(&model, call.name))
}

/// A test that reads the errors of one attribute checks that one, whatever else the model lacks.
fn errors<'w>(machine: &mut Machine<'_, 'w>, model: &Value<'w>, class: Node<'w>, node: Node<'w>) -> Value<'w> {
    let selected = node.ancestors().take(3).find_map(|user| user.argument(0).filter(|it| it.is(Kind::Symbol)));
    let Some(attribute) = selected.map(Node::text).filter(|_| !has_constructor(machine.link(), class)) else {
        return rebuilt(machine, model, class, node);
    };
    if !is_validated(machine.link(), class, attribute) {
        return build(machine, class, model.fields(), true, node);
    }
    let absent = if is_open(model) { Value::unknown() } else { Data::Missing.into() };
    let value = model.field(attribute).or_else(|| model.field(&format!("@{attribute}"))).unwrap_or(absent);
    try_value(machine, class, attribute, value, node)
}

/// Records that a model is validated with this value, and that only the errors of its attribute are checked.
pub(super) fn try_value<'w>(
    machine: &mut Machine<'_, 'w>,
    class: Node<'w>,
    attribute: &str,
    value: Value<'w>,
    node: Node<'w>,
) -> Value<'w> {
    let outcome = build(machine, class, vec![(attribute.to_owned(), value)], true, node);
    machine.check_only(&outcome, attribute);
    outcome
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
    let model = if builds { machine.call(receiver, arguments, call.node) } else { Value::instance(class) };
    if builds && call.name.ends_with('!') && machine.is_reading_contract() {
        saving::constrain(machine, &model, class, call.node);
    }
    Some(model)
}

pub(super) fn is_model<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    has_validations(link, class) || is_record(link, class)
}

pub(super) fn is_record<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    ["ActiveRecord.Base", "ApplicationRecord", "Mongoid.Document"].iter().any(|base| descends_from(link, class, base))
}

/// Attributes that were set since the model was built count as given to its constructor.
fn rebuilt<'w>(machine: &mut Machine<'_, 'w>, model: &Value<'w>, class: Node<'w>, node: Node<'w>) -> Value<'w> {
    let fields = model.fields();
    if fields.is_empty() || has_constructor(machine.link(), class) {
        return Value::derived([model]);
    }
    build(machine, class, fields, is_open(model), node)
}

/// Records the construction of a model with these fields, and with any others if it is `open`.
fn build<'w>(
    machine: &mut Machine<'_, 'w>,
    class: Node<'w>,
    fields: Vec<(String, Value<'w>)>,
    open: bool,
    node: Node<'w>,
) -> Value<'w> {
    let fields = fields.into_iter().filter(|(name, _)| !assignments::is_hash(name));
    let keywords = fields.map(|(name, value)| (name.trim_start_matches('@').into(), value)).collect();
    let arguments = Arguments { keywords, open, ..Arguments::default() };
    Value::derived([&machine.call(&Data::Class(class).into(), arguments, node)])
}

fn has_constructor<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    link.class_member(class, "initialize").is_some()
}

fn is_open(model: &Value<'_>) -> bool {
    matches!(&model.data, Data::Object(object) if object.open.get())
}

pub(super) fn attributes<'w>(arguments: &Arguments<'w>) -> Vec<(String, Value<'w>)> {
    arguments.positional.iter().flat_map(Value::fields).chain(arguments.keyword_record().fields()).collect()
}
