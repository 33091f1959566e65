//! The variables of a package that code out of sight fills, as a parser of flags does.

use rustc_hash::FxHashSet;
use testaudit_analysis::evaluate::{Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, NodeId, Role, path};

use super::makers::{nodes_in, pointee};
use crate::packages;

/// The variables whose address a package takes, or that it assigns in another file than their own.
struct Filled(FxHashSet<NodeId>);

/// Such a variable need not hold the zero value that it is declared with.
pub(super) fn filled_elsewhere<'w>(machine: &mut Machine<'_, 'w>, declaration: Node<'w>) -> Option<Value<'w>> {
    let (link, folder) = (machine.link(), path::folder(declaration.path()));
    let is_global = declaration.role() != Role::Member && declaration.enclosing(Kind::Function).is_none();
    let name = declaration.child(Role::Target).filter(|_| is_global && !link.is_test_code(declaration))?;
    let filled = link.shared(folder, |link| filled_in(link, folder));
    name.subtree().any(|one| filled.0.contains(&one.id())).then_some(())?;
    let written = declaration.child(Role::Type)?;
    let class = link.type_definition(written).class().filter(|class| class.tag() == "struct");
    let mut value = class.map(Value::instance).unwrap_or_default();
    value.declared = Some(written);
    Some(value)
}

fn filled_in(link: &Link<'_>, folder: &str) -> Filled {
    let mut modules = packages::modules_of(link, folder);
    modules.retain(|module| !packages::is_test_file_name(&module.path));
    let is_assigned_from_afar =
        |it: &Node<'_>| it.is(Kind::Name) && it.role() == Role::Target && it.binding().is_none();
    let written = nodes_in(&modules).filter_map(|node| pointee(node).or(Some(node).filter(is_assigned_from_afar)));
    let variables = written.filter_map(|target| target.chain().last()).filter(|root| root.is(Kind::Name));
    Filled(variables.filter_map(|name| link.resolve(name).node()).map(Node::id).collect())
}
