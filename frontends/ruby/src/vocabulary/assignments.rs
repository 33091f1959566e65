//! The ways in which a test sets an attribute of a model without writing `model.attribute = value`.

use testaudit_analysis::evaluate::{Data, LibraryCall, Machine, Value, mark_open};
use testaudit_ir::{Kind, Node, Role};

/// The field in which `model.attributes = { … }` leaves its hash.
const HASH: &str = "attributes";

/// The methods that change a string, beside those that end in `!`.
const MUTATORS: &[&str] = &["clear", "concat", "insert", "prepend", "replace"];

pub(super) fn is_hash(field: &str) -> bool {
    field == HASH
}

/// Gives a model the attributes in a hash that was assigned to it.
pub(super) fn take_up_hash<'w>(machine: &mut Machine<'_, 'w>, model: &Value<'w>) {
    let Some(hash) = model.field(HASH).filter(|hash| !hash.is_null()) else { return };
    assign(machine, model, &hash);
    machine.set_field(model, HASH, Data::Null.into());
}

pub(super) fn assign<'w>(machine: &mut Machine<'_, 'w>, model: &Value<'w>, hash: &Value<'w>) {
    if may_hold_more(hash) {
        forget_attributes(machine, model);
    }
    hash.fields().into_iter().for_each(|(name, value)| machine.set_field(model, &name, value));
}

/// Whether a hash of attributes may have keys that are not in sight.
pub(super) fn may_hold_more(hash: &Value<'_>) -> bool {
    !hash.is_null() && !matches!(&hash.data, Data::Object(object) if !object.open.get())
}

/// Models a call that takes the name of an attribute and its new value. Says whether this is one.
pub(super) fn set_by_name<'w>(
    machine: &mut Machine<'_, 'w>,
    model: &Value<'w>,
    class: Node<'w>,
    call: &LibraryCall<'_, 'w>,
) -> bool {
    let [name, value] = &call.arguments.positional[..] else { return false };
    let spelling = name.sketch();
    let attribute = match call.name {
        "write_attribute" | "update_attribute" | "update_column" => Some(&*spelling),
        "send" | "public_send" if machine.link().class_member(class, &spelling).is_none() => spelling.strip_suffix('='),
        _ => None,
    };
    match attribute {
        Some(attribute) if name.string().is_some() => machine.set_field(model, attribute, value.clone()),
        Some(_) => forget_attributes(machine, model),
        None => {}
    }
    attribute.is_some()
}

/// After `model.code << "x"` or `model.code.clear` in the code around `reader`, the attribute's value is not known.
pub(super) fn forget_changed_in_place<'w>(machine: &mut Machine<'_, 'w>, model: &Value<'w>, reader: Node<'w>) {
    let earlier =
        reader.enclosing(Kind::Function).into_iter().flat_map(Node::subtree).take_while(|node| *node != reader);
    let changed = earlier.filter_map(|node| match node.kind() {
        Kind::Operator if node.text() == "<<" => node.child(Role::Operand),
        Kind::Member if node.text().ends_with('!') || MUTATORS.contains(&node.text()) => node.child(Role::Object),
        _ => None,
    });
    for attribute in
        changed.filter_map(Node::name).filter(|name| model.field(name).is_some_and(|it| it.string().is_some()))
    {
        machine.set_field(model, attribute, Value::unknown());
    }
}

/// Any attribute may have been set.
fn forget_attributes<'w>(machine: &mut Machine<'_, 'w>, model: &Value<'w>) {
    model.fields().into_iter().for_each(|(name, _)| machine.set_field(model, &name, Value::unknown()));
    mark_open(model);
}
