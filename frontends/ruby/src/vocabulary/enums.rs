//! The `enum`s of ActiveRecord, whose members an attribute takes by name or by stored value.

use testaudit_analysis::evaluate::{Data, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::declarations;
use super::validators::Source;

const OPTIONS: &[&str] = &["default", "instance_methods", "prefix", "scopes", "suffix", "validate"];

/// Each enumerated attribute of a class, with the call or, in the older form, the keyword that declares it.
pub(super) fn of<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<(&'w str, Node<'w>)> {
    let declared = |call: Node<'w>| match call.argument(0) {
        Some(name) => name.string().map(|name| (name, call)).into_iter().collect::<Vec<_>>(),
        None => {
            let entries = call.all(Role::Argument).filter_map(|entry| Some((entry.name()?, entry)));
            entries.filter(|(name, _)| !name.starts_with('_')).collect()
        }
    };
    declarations(link, class).into_iter().filter(|call| call.name() == Some("enum")).flat_map(declared).collect()
}

pub(super) fn declare<'w>(machine: &mut Machine<'_, 'w>, input: &Value<'w>, declaration: Node<'w>, source: Source) {
    machine.declare_type(input, Some(declaration));
    match declaration.keyword("default").or_else(|| declaration.parent()?.keyword("_default")) {
        Some(default) => {
            let default = machine.evaluate(default);
            machine.declare_default(input, &default);
        }
        None if source == Source::Model => machine.declare_unknown_default(input),
        None => {}
    }
}

/// The names of the members that a declaration lists, if it is one.
pub(super) fn names<'w>(machine: &mut Machine<'_, 'w>, declaration: Node<'w>) -> Option<Vec<Value<'w>>> {
    Some(members(machine, declaration)?.into_iter().map(|(name, _)| symbol(&name)).collect())
}

/// Each member by its name and by what is stored for it.
fn members<'w>(machine: &mut Machine<'_, 'w>, declaration: Node<'w>) -> Option<Vec<(String, Value<'w>)>> {
    let call = if declaration.is(Kind::Entry) { declaration.parent()? } else { declaration };
    call.name().filter(|name| *name == "enum")?;
    let listed = match declaration.child(Role::Value).or(declaration.argument(1)) {
        Some(listed) => machine.evaluate(listed),
        None => {
            let entries = call.all(Role::Argument).filter(|it| it.name().is_some_and(|name| !OPTIONS.contains(&name)));
            machine.listed_arguments(entries).keyword_record()
        }
    };
    listed_members(machine, &listed)
}

/// The members in a hash of names and values, or in a list of names.
pub(super) fn listed_members<'w>(
    machine: &mut Machine<'_, 'w>,
    listed: &Value<'w>,
) -> Option<Vec<(String, Value<'w>)>> {
    if let Data::Object(object) = &listed.data {
        return (!object.open.get()).then(|| listed.fields());
    }
    let numbered =
        |(name, position): (Value<'w>, i128)| Some((name.string()?.to_owned(), Data::Integer(position).into()));
    machine.elements(listed)?.into_iter().zip(0..).map(numbered).collect()
}

pub(super) fn symbol<'w>(name: &str) -> Value<'w> {
    Data::Symbol(name.into()).into()
}

/// Gives each attribute of a model that is set by a stored value the name of that member.
pub(super) fn name_members<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, model: &Value<'w>) {
    for (attribute, declaration) in of(machine.link(), class) {
        let Some(given) = model.field(attribute).filter(|it| it.integer().is_some() || it.string().is_some()) else {
            continue;
        };
        let mut members = members(machine, declaration).unwrap_or_default().into_iter();
        if let Some((name, _)) = members.find(|(_, stored)| stored.sketch() == given.sketch()) {
            machine.set_field(model, attribute, symbol(&name));
        }
    }
}

/// The attribute and the member that a method such as `archived!` or `status_archived!` sets.
pub(super) fn set_by<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, method: &str) -> Option<(&'w str, Value<'w>)> {
    let method = method.strip_suffix('!')?;
    of(machine.link(), class).into_iter().find_map(|(attribute, declaration)| {
        let spellings = |name: &str| [name.to_owned(), format!("{attribute}_{name}"), format!("{name}_{attribute}")];
        let mut members = members(machine, declaration)?.into_iter();
        members
            .find(|(name, _)| spellings(name).iter().any(|it| it == method))
            .map(|(name, _)| (attribute, symbol(&name)))
    })
}
