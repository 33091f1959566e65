//! Types that list their values through a constant: `(typeof SIZES)[number]`, `keyof typeof RATES`,
//! `z.infer<typeof Size>`.

use testaudit_core::evaluate::{Data, Machine, Nature, Value};
use testaudit_core::ir::{Kind, Node, Role};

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
