//! What TypeScript's types say of an input. Some list their values through a constant:
//! `(typeof SIZES)[number]`, `keyof typeof RATES`, `z.infer<typeof Size>`.

use testaudit_analysis::evaluate::{Data, Machine, Nature, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::schemas;
use crate::lower::TYPE_PREFIX;

pub(super) fn members<'w>(machine: &mut Machine<'_, 'w>, written: Node<'w>) -> Option<Vec<Value<'w>>> {
    let members = match (written.kind(), written.text(), written.tag()) {
        (Kind::Index, _, "lookup") => {
            let (constant, key) = (queried(machine, written.child(Role::Object)?)?, written.argument(0)?);
            match (key.text(), &constant.data) {
                ("number", Data::List(_)) => machine.elements(&constant)?,
                ("keyof", _) => whole_fields(&constant)?.into_iter().map(|(_, value)| value).collect(),
                _ => return None,
            }
        }
        (Kind::Operator, "keyof", _) => {
            let constant = queried(machine, written.child(Role::Operand)?)?;
            whole_fields(&constant)?.iter().map(|(key, _)| Value::text(key)).collect()
        }
        (Kind::Index, ..) if matches!(written.child(Role::Object)?.text(), "infer" | "input" | "output" | "TypeOf") => {
            let schema = queried(machine, written.argument(0)?)?;
            schemas::members(machine, &schema)?
        }
        (Kind::Name | Kind::Member, ..) => return members_of_namesake(machine, written),
        _ => return None,
    };
    members.iter().all(|member| member.string().is_some() || member.number().is_some()).then_some(members)
}

/// An import of a name that is both a constant and a type leads to the constant.
fn members_of_namesake<'w>(machine: &mut Machine<'_, 'w>, written: Node<'w>) -> Option<Vec<Value<'w>>> {
    let constant = machine.link().resolve(written).node().filter(|node| node.is(Kind::Name))?;
    let alias = constant.module().top_level(&format!("{TYPE_PREFIX}{}", constant.text()))?.parent()?;
    machine.members_of_type(alias.child(Role::Type)?)
}

/// The value of `constant` in `typeof constant`. Without `as const`, its type lists no values.
fn queried<'w>(machine: &mut Machine<'_, 'w>, query: Node<'w>) -> Option<Value<'w>> {
    let name = query.child(Role::Operand).filter(|_| query.text() == "typeof")?;
    let written = machine.link().value_of(name);
    let is_widened = written.is(Kind::Collection) || written.is(Kind::Record) && query.role() == Role::Object;
    let is_annotated = machine.link().resolve(name).node().is_some_and(|variable| variable.declared_type().is_some());
    (!is_widened && !is_annotated).then(|| machine.evaluate(name))
}

fn whole_fields<'w>(record: &Value<'w>) -> Option<Vec<(String, Value<'w>)>> {
    matches!(&record.data, Data::Object(object) if object.nature == Nature::Record && !object.open.get())
        .then(|| record.fields())
}

/// A member of an input that is no parameter of its own: a part of every object, one that is private
/// by convention, or a callback.
pub(super) fn no_input<'w>(machine: &Machine<'_, 'w>, object: &Value<'w>, name: &str) -> Option<Value<'w>> {
    if !matches!(object.data, Data::Input(_)) {
        return None;
    }
    let field = || machine.link().class_member(machine.class_of(object)?, name)?.declared_type();
    let is_private = name.starts_with('_') && name != "_id";
    let is_no_data = matches!(name, "constructor" | "prototype" | "then" | "catch") || is_private;
    (is_no_data || field().is_some_and(|declared| is_function_type(machine.link(), declared, 0)))
        .then(|| Value::derived([object]))
}

fn is_function_type<'w>(link: &Link<'w>, written: Node<'w>, depth: usize) -> bool {
    const DEEPEST_ALIAS: usize = 4;
    let inner = match written.kind() {
        Kind::Other => return matches!(written.tag(), "function_type" | "constructor_type"),
        Kind::Operator => {
            let mut alternatives =
                written.all(Role::Operand).filter(|part| !part.is(Kind::Null) && part.text() != "undefined");
            alternatives.next().filter(|_| alternatives.next().is_none())
        }
        _ => link.type_definition(written).class().and_then(|alias| alias.child(Role::Type)),
    };
    depth < DEEPEST_ALIAS && inner.is_some_and(|inner| is_function_type(link, inner, depth + 1))
}

/// `size` and `length` measure a collection, but of an options object or a request they are fields.
pub(super) fn measure_as_field<'w>(
    machine: &mut Machine<'_, 'w>,
    object: &Value<'w>,
    name: &str,
    node: Node<'w>,
) -> Option<Value<'w>> {
    if !matches!(object.data, Data::Input(_)) {
        return None;
    }
    let is_field = match name {
        "size" => !object.declared.is_some_and(|declared| {
            declared.subtree().any(|part| part.text().ends_with("Set") || part.text().ends_with("Map"))
        }),
        "length" => {
            let of_class =
                machine.class_of(object).is_some_and(|class| machine.link().class_member(class, name).is_some());
            let of_request = node
                .child(Role::Object)
                .is_some_and(|part| part.is(Kind::Member) && super::exchange::PARTS.contains(&part.text()));
            of_class
                || of_request
                || node.is(Kind::Entry)
                || object.declared.is_some_and(|declared| declared.keyword(name).is_some())
        }
        _ => false,
    };
    is_field.then(|| machine.input_field(object, name))
}
