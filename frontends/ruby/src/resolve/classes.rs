//! A class as the sum of the places that open it.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, NodeId, Role};

use super::{constants, homes};
use crate::minitest;

/// The opening that stands for the whole class, whichever file asks.
pub(crate) fn main_opening<'w>(link: &Link<'w>, opening: Node<'w>) -> Node<'w> {
    let main = constants::full_names(opening).pop().and_then(|name| constants::definition(link, opening, &name));
    main.filter(|main| main.is(Kind::Class)).unwrap_or(opening)
}

fn openings<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Node<'w>> {
    let mut openings = vec![class];
    let Some(name) = constants::full_names(class).pop() else { return openings };
    let project = link.project_of(class.path());
    let mut homes = homes::by_file_name(link, &project, &name);
    if homes.definitions.is_empty() && class.tag() == "module" {
        homes = homes::by_search(link, &project, &name);
    }
    let index = homes::index(link, class.path());
    let mut seen = FxHashSet::from_iter([class.id()]);
    let others = homes.definitions.iter().chain(index.constants.get(&name).into_iter().flatten());
    openings
        .extend(others.filter(|id| seen.insert(**id)).filter_map(|&id| link.node(id)).filter(|it| it.is(Kind::Class)));
    openings
}

/// What all the openings of a class hold. A namespace may have a thousand openings, so they are searched once.
struct Parts {
    members: Vec<NodeId>,
    bases: Vec<NodeId>,
}

fn parts(link: &Link<'_>, class: NodeId) -> Arc<Parts> {
    link.shared(class, |link| {
        let openings = link.node(class).map(|class| openings(link, class)).unwrap_or_default();
        let members = openings.iter().flat_map(|opening| opening.all(Role::Parameter).chain(opening.all(Role::Member)));
        let bases = openings.iter().flat_map(|opening| opening.all(Role::Base));
        Parts { members: members.map(Node::id).collect(), bases: bases.map(Node::id).collect() }
    })
}

pub(crate) fn members<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Node<'w>> {
    parts(link, class.id()).members.iter().filter_map(|&member| link.node(member)).collect()
}

/// Mixins come before the superclass, and a later one before an earlier one.
pub(crate) fn bases<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Definition<'w>> {
    let mut bases: Vec<_> = parts(link, class.id()).bases.iter().filter_map(|&base| link.node(base)).collect();
    bases.reverse();
    bases.sort_by_key(|base| match (base.kind(), base.text()) {
        (Kind::Operator, "prepend") => 0,
        (Kind::Operator, "include") => 1,
        (Kind::Operator, _) => 2,
        _ => 3,
    });
    let is_other = |base: &Node<'w>| base.child(Role::Operand).is_none_or(|module| !module.is(Kind::This));
    let mut definitions = Vec::new();
    for base in bases.into_iter().filter(is_other) {
        let definition = link.type_definition(base);
        // A helper may define `Minitest::Test` for the versions that lack it.
        let written = Some(base.text().replace("::", ".")).filter(|path| path == "Minitest.Test");
        let path = written.or(definition.external_path().map(str::to_owned));
        let path = path.or_else(|| dotted_name(definition.class()?));
        // The tests' helpers open the framework's classes again, and their subclasses in gems inherit what is added.
        let of_framework = path.iter().flat_map(|path| minitest::framework_lineage(path)).flat_map(|path| {
            constants::reopened(link, base, path).map(Definition::Node).into_iter().chain([Definition::external(path)])
        });
        let of_framework: Vec<_> = of_framework.filter(|it| it.node() != Some(class)).collect();
        if !of_framework.is_empty() {
            definitions.extend(of_framework);
            continue;
        }
        // By convention, including a module also extends its host with this one.
        let class_methods = definition.class().filter(|_| base.text() == "include");
        let class_methods = class_methods.and_then(|module| link.own_members(module, "ClassMethods").pop());
        definitions.push(definition);
        definitions.extend(class_methods.map(Definition::Node));
    }
    definitions
}

fn dotted_name(class: Node<'_>) -> Option<String> {
    constants::full_name(class).map(|name| name.replace("::", "."))
}
