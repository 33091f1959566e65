//! Go's enumerations: a named type with constants of that type.

use std::rc::Rc;

use testaudit_analysis::evaluate::{Data, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, NodeId, Role, path};

use crate::lower::is_exported;
use crate::packages;

/// The names of one type's constants.
struct Members(Vec<NodeId>);

pub(super) fn members<'w>(machine: &mut Machine<'_, 'w>, written: Node<'w>) -> Option<Vec<Value<'w>>> {
    let link = machine.link();
    let class = link.follow(written).class().filter(|class| class.tag() == "alias")?;
    machine.type_kind(written)?;
    let names = link.shared(class.id(), |link| Members(constants_of(link, class)));
    let mut members: Vec<Value<'w>> = Vec::new();
    for name in names.0.iter().filter_map(|id| link.node(*id)) {
        let value = machine.evaluate(name);
        // A second name for a value, such as a default, is no further member.
        let is_new = |known: &Value<'w>| known.sketch() != value.sketch();
        if value.is_known() && members.iter().all(is_new) {
            members.push(Data::Enumerator(Rc::new((name, value))).into());
        }
    }
    Some(members).filter(|members| members.len() > 1)
}

fn constants_of<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<NodeId> {
    let is_of_type = |constant: &Node<'w>| {
        let converted_to = || constant.child(Role::Value)?.child(Role::Callee);
        constant.child(Role::Type).or_else(converted_to).is_some_and(|written| Some(written.text()) == class.name())
    };
    let declarations =
        packages::modules_of(link, path::folder(class.path())).into_iter().flat_map(packages::declarations);
    let constants: Vec<_> =
        declarations.filter(|declaration| declaration.has(Flags::FINAL)).filter(is_of_type).collect();
    // Bit flags combine and units multiply, and a limit is one value among many: none lists the type's values.
    let is_arithmetic = |part: Node<'_>| part.is(Kind::Operator) && matches!(part.text(), "<<" | "|" | "*" | "/");
    let is_limit = |constant: &Node<'_>| {
        let name = constant.name().unwrap_or_default().to_lowercase();
        ["min", "max", "default"].iter().any(|word| name.starts_with(word))
    };
    if constants.iter().flat_map(|constant| constant.subtree()).any(is_arithmetic) || constants.iter().all(is_limit) {
        return Vec::new();
    }
    // Beside exported members, an unexported one is a marker such as `numKinds`.
    let has_exported = constants.iter().filter_map(|constant| constant.name()).any(is_exported);
    let names = constants.iter().filter_map(|constant| constant.child(Role::Target));
    names.filter(|name| name.text() != "_" && is_exported(name.text()) == has_exported).map(Node::id).collect()
}
