//! The ways to have a class check values other than by building it: an assignment, one of its fields, a library that is
//! given the class, or a place in another class's collection.

use testaudit_analysis::evaluate::{Arguments, Data, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::annotations::Unwrapped;
use super::{attrs, models, schemas};
use crate::names::decorators;

/// The members in which a form, serializer or schema keeps its fields.
const FIELD_TABLES: &[&str] = &["fields", "base_fields", "declared_fields", "_declared_fields"];

/// The methods by which such a field, or that of a Django model, checks one value.
const FIELD_CHECKS: &[&str] = &["clean", "deserialize", "run_validation", "run_validators", "validate"];

/// The members in which a form or serializer keeps the data that it will check.
const DATA_MEMBERS: &[&str] = &["data", "initial_data"];

/// The functions that make a class which validates with the class that they are given.
const FACTORIES: &[&str] = &["formset_factory", "inlineformset_factory", "modelformset_factory", "modelform_factory"];

/// The functions of cattrs, dacite and msgspec that build the class that they are given from plain data.
const BUILDERS: &[&str] = &["structure", "from_dict", "convert"];

/// The decorators of webargs, flask-smorest, APIFlask and their kin that check a request before its handler runs.
const REQUEST_CHECKS: &[&str] = &["accepts", "arguments", "expect", "input", "use_args", "use_kwargs"];

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    match call.name {
        "parse_obj_as" if call.path.starts_with("pydantic.") => {
            validate_by_type(machine, call.node.argument(0)?, call.argument(1)?, call.node)
        }
        "validate_python" | "validate_json" | "validate_strings" if call.path.contains("TypeAdapter()") => {
            let adapter = call.receiver?.library()?.node;
            validate_by_type(machine, adapter.argument(0)?, call.argument(0)?, call.node)
        }
        name if FIELD_CHECKS.contains(&name) && machine.is_running_test() => {
            let (class, field) = field_named_by(machine, machine.link().value_of(call.node.receiver()?))?;
            Some(validate_field(machine, class, &field, call.argument(0)?))
        }
        name if BUILDERS.contains(&name) && !call.path.is_empty() => {
            let named = call.node.all(Role::Argument).filter(|it| !it.subtree().any(|part| part.is(Kind::Call)));
            named.filter_map(|it| validate_unknown(machine, it)).last()
        }
        _ => {
            let maker = machine.link().value_of(call.node.child(Role::Callee)?);
            maker.name().filter(|name| maker.is(Kind::Call) && FACTORIES.contains(name))?;
            call.arguments.values().next()?;
            validate_unknown(machine, maker)
        }
    }
}

/// Leaves the contract of a route partly read if a decorator checks its requests.
pub(super) fn note_request_checks<'w>(machine: &mut Machine<'_, 'w>, handler: Node<'w>) {
    let is_check = |it: &Node<'w>| it.is(Kind::Call) && it.name().is_some_and(|name| REQUEST_CHECKS.contains(&name));
    decorators(handler).into_iter().filter(is_check).for_each(|check| note_unread_holder(machine, check));
}

fn validate_by_type<'w>(
    machine: &mut Machine<'_, 'w>,
    written: Node<'w>,
    data: &Value<'w>,
    call: Node<'w>,
) -> Option<Value<'w>> {
    let unwrapped = Unwrapped::of_type(machine.link(), Some(written));
    if let Some(model) = models::model_of(machine.link(), &unwrapped) {
        return Some(models::validate(machine, model, data, call));
    }
    if data.depends_on_input() {
        machine.note_unread(call);
    }
    validate_unknown(machine, unwrapped.core?).map(|outcome| Value::derived([data]).traced_to(&outcome))
}

/// The class and the key in `form.fields[key]` or `Model._meta.get_field(key)`.
fn field_named_by<'w>(machine: &mut Machine<'_, 'w>, written: Node<'w>) -> Option<(Node<'w>, Value<'w>)> {
    let (table, key) = match written.kind() {
        Kind::Index => (written.child(Role::Object)?, written.child(Role::Argument)?),
        _ => (written.receiver()?, written.argument(0)?),
    };
    let table = machine.link().value_of(table);
    let owner =
        table.child(Role::Object).filter(|_| FIELD_TABLES.contains(&table.text()) || table.text() == "_meta")?;
    let owner = machine.evaluate(owner);
    let class = if let Data::Class(class) = owner.data { class } else { machine.class_of(&owner)? };
    schemas::family(machine.link(), class)?;
    Some((class, machine.evaluate(key)))
}

/// A test sets a field of an object that checks each new value, or changes the data that a form was given.
pub(super) fn assigned<'w>(machine: &mut Machine<'_, 'w>, assignment: Node<'w>, value: &Value<'w>) -> Option<()> {
    let target = assignment.child(Role::Target)?;
    let member = if target.is(Kind::Index) { target.child(Role::Object)? } else { target };
    // Evaluating a call a second time would count it twice.
    let owner = member.child(Role::Object).filter(|it| it.subtree().all(|part| !part.is(Kind::Call)))?;
    let object = machine.evaluate(owner);
    let (link, class) = (machine.link(), machine.class_of(&object)?);
    if schemas::takes_data(link, class) && DATA_MEMBERS.contains(&member.text()) {
        let outcome = machine.validate_as(class, &Value::unknown());
        machine.assign(owner, object.traced_to(&outcome));
    } else if member == target && checks_assignments(link, class) {
        let is_field = machine.data_fields(class).iter().any(|field| field.name() == Some(member.text()));
        is_field.then(|| validate_field(machine, class, &Value::text(member.text()), value));
    }
    Some(())
}

fn checks_assignments<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    !link.is_test_code(class) && (attrs::checks_assignments(link, class) || models::checks_assignments(link, class))
}

fn validate_field<'w>(
    machine: &mut Machine<'_, 'w>,
    class: Node<'w>,
    field: &Value<'w>,
    value: &Value<'w>,
) -> Value<'w> {
    let Some(name) = field.string() else { return machine.validate_as(class, &Value::unknown()) };
    let outcome = machine.validate_as(class, &opened(&Value::record([(name, value.clone())])));
    machine.check_only(&outcome, name);
    outcome
}

/// Says that `holder` is not read, and so that the classes which it names may be given any values.
pub(super) fn note_unread_holder<'w>(machine: &mut Machine<'_, 'w>, holder: Node<'w>) {
    machine.note_unread(holder);
    validate_unknown(machine, holder);
}

/// Gives unknown values to each validating class that `holder` names. `None` if it names none.
pub(super) fn validate_unknown<'w>(machine: &mut Machine<'_, 'w>, holder: Node<'w>) -> Option<Value<'w>> {
    let link = machine.link();
    let class_named_by = |part: Node<'w>| match part.string() {
        // marshmallow also takes a schema by its name.
        Some(name) => link.top_level(part.module(), name).class(),
        None if matches!(part.kind(), Kind::Name | Kind::Member) => link.follow(part).class(),
        None => None,
    };
    let parts = holder.subtree().flat_map(|part| {
        let aliased = Some(link.value_of(part)).filter(|it| part.is(Kind::Name) && !it.is(Kind::Class));
        aliased.filter(|it| !it.is(Kind::Function)).into_iter().flat_map(Node::subtree).chain([part])
    });
    let validates = |class: &Node<'w>| {
        let checks_data = schemas::takes_data(link, *class);
        !link.is_test_code(*class) && (checks_data || models::is_model(link, *class) || attrs::is_class(link, *class))
    };
    let mut classes: Vec<_> = parts.filter_map(class_named_by).filter(validates).collect();
    classes.dedup();
    let outcomes = classes.into_iter().map(|class| machine.validate_as(class, &Value::unknown()));
    outcomes.reduce(|earlier, later| later.traced_to(&earlier))
}

/// A copy of a record, of whose other fields nothing is known.
pub(super) fn opened<'w>(record: &Value<'w>) -> Value<'w> {
    let keywords = record.fields().into_iter().map(|(name, value)| (name.into(), value)).collect();
    Arguments { keywords, open: true, ..Arguments::default() }.keyword_record()
}
