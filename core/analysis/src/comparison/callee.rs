//! The definition that a call reaches, where plain names and declarations tell.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::test_scope::TestScope;

/// Variables and calls followed to learn an object's class.
const STEPS: u32 = 6;

/// The parameters of what a call calls; for a class with no constructor, its fields.
pub(super) fn parameters<'w>(setting: &TestScope<'_, 'w>, call: Node<'w>) -> Option<Vec<Node<'w>>> {
    let link = setting.library.link;
    let mut definition = definition(setting, call, STEPS)?;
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
fn definition<'w>(setting: &TestScope<'_, 'w>, call: Node<'w>, steps: u32) -> Option<Node<'w>> {
    let (link, callee) = (setting.library.link, call.child(Role::Callee)?);
    let is_callable = |node: &Node<'w>| matches!(node.kind(), Kind::Function | Kind::Class);
    let found =
        link.type_definition(callee).node().filter(is_callable).or_else(|| match callee.child(Role::Object) {
            Some(object) if !object.is_receiver() => link.member(&owner(setting, object, steps)?, callee.text()).node(),
            _ if call.is(Kind::Construct) => owner(setting, callee, steps)?.node(),
            _ => setting.method(callee.text()),
        })?;
    match (found.owner(), found.name()) {
        (Some(class), Some(name)) if found.is(Kind::Function) => best_overload(link.own_members(class, name), call),
        _ => Some(found).filter(is_callable),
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

/// The class or module whose members a value has.
fn owner<'w>(setting: &TestScope<'_, 'w>, value: Node<'w>, steps: u32) -> Option<Definition<'w>> {
    let (link, steps) = (setting.library.link, steps.checked_sub(1)?);
    let named = |node: Node<'w>| {
        Some(link.type_definition(node))
            .filter(|found| found.class().is_some() || matches!(found, Definition::Namespace(_)))
    };
    match value.kind() {
        Kind::Call | Kind::Construct => {
            let called = definition(setting, value, steps)?;
            if called.is(Kind::Class) { Some(Definition::Node(called)) } else { named(called.child(Role::Type)?) }
        }
        Kind::Name | Kind::Member => named(value).or_else(|| value.declared_type().and_then(named)).or_else(|| {
            let assigned = value.writes().find_map(Node::initializer);
            owner(setting, assigned.or_else(|| setting.supplied_value(value.text()))?, steps)
        }),
        Kind::Operator => owner(setting, value.child(Role::Operand)?, steps),
        _ => None,
    }
}
