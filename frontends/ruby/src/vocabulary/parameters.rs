//! The strong parameters of Rails.
//!
//! What `permit` gives is still the request's input. The list of permitted keys goes with it as its declared type.

use testaudit_analysis::evaluate::{Data, Form, LibraryCall, Machine, Value};
use testaudit_ir::{Kind, Node, Role};

/// Methods that give the same values in another container, or all but some of them.
const CONVERSIONS: &[&str] = &[
    "as_json",
    "deep_symbolize_keys",
    "dup",
    "except",
    "permit!",
    "symbolize_keys",
    "to_h",
    "to_json",
    "to_unsafe_h",
    "to_unsafe_hash",
    "with_indifferent_access",
];

/// All the values of a request. Where they go whole to another object, it is not known which of them are read.
pub(super) fn all<'w>(machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Value<'w> {
    if let Some(user) = taker(node) {
        machine.note_unread(user);
    }
    machine.inputs()
}

/// The call that takes these values whole, unless it is one of the handler's own methods, which are followed.
fn taker(values: Node<'_>) -> Option<Node<'_>> {
    let user = values.parent()?;
    match (values.role(), user.kind()) {
        (Role::Object, Kind::Member) if CONVERSIONS.contains(&user.text()) => {
            taker(user.parent().filter(|_| user.role() == Role::Callee).unwrap_or(user))
        }
        (Role::Object, Kind::Member) => matches!(user.text(), "each" | "each_pair" | "keys" | "values").then_some(user),
        (_, Kind::Entry | Kind::Spread) => taker(user),
        (Role::Argument, Kind::Call) if user.name() == Some("parse") => taker(user),
        (Role::Argument, Kind::Call) => user.receiver().map(|_| user),
        (Role::Argument, Kind::Construct) => Some(user),
        _ => None,
    }
}

pub(super) fn call<'w>(
    machine: &mut Machine<'_, 'w>,
    parameters: &Value<'w>,
    call: &LibraryCall<'_, 'w>,
) -> Option<Value<'w>> {
    match call.name {
        "require" => Some(required(machine, parameters, call.argument(0)?.string()?)),
        "dig" => {
            let names: Vec<_> = call.arguments.positional.iter().map(Value::string).collect::<Option<_>>()?;
            Some(names.into_iter().fold(parameters.clone(), |outer, name| machine.input_field(&outer, name)))
        }
        "fetch" => {
            let input = machine.input_field(parameters, call.argument(0)?.string()?);
            call.argument(1).into_iter().for_each(|default| machine.declare_default(&input, default));
            Some(input)
        }
        "expect" => match call.node.all(Role::Argument).collect::<Vec<_>>()[..] {
            [only] if only.is(Kind::Entry) => {
                let nested = required(machine, parameters, only.name()?);
                Some(permit(machine, nested, only.child(Role::Value)?))
            }
            [only] => Some(required(machine, parameters, only.string()?)),
            _ => None,
        },
        "permit" | "slice" => Some(permit(machine, parameters.clone(), call.node)),
        "permit!" => Some(parameters.clone()),
        "merge" => {
            let permitted = permitted(machine, parameters).unwrap_or_default();
            let keeps_all = permitted.iter().all(|(name, _)| call.arguments.keyword(name).is_none());
            let mut merged = parameters.clone();
            merged.declared = merged.declared.filter(|_| keeps_all && call.argument(0).is_none());
            Some(merged)
        }
        _ => None,
    }
}

/// Rails answers with 400 where the value is missing.
fn required<'w>(machine: &mut Machine<'_, 'w>, parameters: &Value<'w>, name: &str) -> Value<'w> {
    let input = machine.input_field(parameters, name);
    machine.declare_form(&input, Form::Present);
    machine.declare_form(&input, Form::NotNull);
    input
}

fn permit<'w>(machine: &mut Machine<'_, 'w>, mut parameters: Value<'w>, list: Node<'w>) -> Value<'w> {
    let (names, is_whole) = keys(machine, list);
    // `tags: []` lets a list or a hash through.
    let parts = list.children().flat_map(|part| part.all(Role::Element).chain([part]));
    let nested = parts.filter(|part| part.is(Kind::Entry)).filter_map(Node::name);
    for name in names.into_iter().chain(nested.map(str::to_owned)) {
        machine.input_field(&parameters, &name);
    }
    if !is_whole {
        machine.note_unread(list);
    }
    parameters.declared = Some(list);
    parameters
}

/// The inputs that strong parameters let through, by their keys, if all of them are known.
pub(super) fn permitted<'w>(machine: &mut Machine<'_, 'w>, parameters: &Value<'w>) -> Option<Vec<(String, Value<'w>)>> {
    let (names, is_whole) = keys(machine, parameters.declared.filter(|_| matches!(parameters.data, Data::Input(_)))?);
    is_whole.then(|| names.into_iter().map(|name| (name.clone(), machine.input_field(parameters, &name))).collect())
}

/// The keys of plain values in a call of `permit` or a list, and whether there are no others.
fn keys<'w>(machine: &mut Machine<'_, 'w>, list: Node<'w>) -> (Vec<String>, bool) {
    let (given, mut is_whole) = match list.kind() {
        Kind::Call => {
            let arguments = machine.listed_arguments(list.positional());
            (arguments.positional, !arguments.open)
        }
        _ => (vec![machine.evaluate(list)], true),
    };
    let mut names = Vec::new();
    for value in given {
        let values = if matches!(value.data, Data::List(_)) { machine.elements(&value) } else { Some(vec![value]) };
        is_whole &= values.as_ref().is_some_and(|values| values.iter().all(Value::is_known));
        names.extend(values.iter().flatten().filter_map(Value::string).map(str::to_owned));
    }
    (names, is_whole)
}
