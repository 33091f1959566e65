//! The definition that a call reaches, where plain names and declarations tell.

use crate::ir::{Flags, Kind, Node, Role};
use crate::link::Link;

/// Variables and calls followed to learn an object's class.
const STEPS: u32 = 4;

/// The parameters of what a call calls; for a class with no constructor, its fields.
pub(super) fn parameters<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Vec<Node<'w>>> {
    let mut definition = definition(link, call, STEPS)?;
    if definition.is(Kind::Class) {
        match constructor(link, definition, call) {
            Some(constructor) => definition = constructor,
            None => return Some(fields(link, definition)),
        }
    }
    Some(definition.all(Role::Parameter).collect())
}

pub(super) fn fields<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Node<'w>> {
    let members = link.frontend().members(link, class).into_iter();
    members.filter(|member| matches!(member.kind(), Kind::Assign | Kind::Parameter)).collect()
}

pub(super) fn constructor<'w>(link: &Link<'w>, class: Node<'w>, call: Node<'w>) -> Option<Node<'w>> {
    link.classes_of(class).into_iter().find_map(|class| {
        let members = link.frontend().members(link, class).into_iter();
        best_overload(members.filter(|member| member.has(Flags::CONSTRUCTOR)).collect(), call)
    })
}

/// The `Function` or `Class` that is called.
fn definition<'w>(link: &Link<'w>, call: Node<'w>, steps: u32) -> Option<Node<'w>> {
    let callee = call.child(Role::Callee)?;
    let found = link.type_definition(callee).node().filter(|node| matches!(node.kind(), Kind::Function | Kind::Class));
    let found =
        found.or_else(|| link.class_member(class_of(link, callee.child(Role::Object)?, steps)?, callee.text()))?;
    match (found.owner(), found.name()) {
        (Some(class), Some(name)) if found.is(Kind::Function) => best_overload(link.own_members(class, name), call),
        _ => Some(found).filter(|found| !found.is(Kind::Name)),
    }
}

pub(super) fn best_overload<'w>(overloads: Vec<Node<'w>>, call: Node<'w>) -> Option<Node<'w>> {
    let arguments = call.all(Role::Argument).count();
    let mut functions = overloads.into_iter().filter(|overload| overload.is(Kind::Function));
    functions
        .clone()
        .find(|overload| overload.all(Role::Parameter).count() == arguments)
        .or_else(|| functions.next_back())
}

fn class_of<'w>(link: &Link<'w>, value: Node<'w>, steps: u32) -> Option<Node<'w>> {
    let steps = steps.checked_sub(1)?;
    match value.kind() {
        Kind::Call | Kind::Construct => {
            let called = definition(link, value, steps)?;
            if called.is(Kind::Class) { Some(called) } else { link.type_definition(called.child(Role::Type)?).class() }
        }
        Kind::Name => (value.declared_type().and_then(|stated| link.type_definition(stated).class()))
            .or_else(|| class_of(link, value.writes().find_map(Node::initializer)?, steps)),
        Kind::Operator => class_of(link, value.child(Role::Operand)?, steps),
        _ => None,
    }
}
