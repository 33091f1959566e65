//! The classes of the records that ActiveRecord's associations give.

use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, NodeId, path};

use super::declarations;
use super::models::is_record;
use crate::resolve::{class_named, full_name};
use crate::spelling::{camel_case, singular};

const OF_ONE: &[&str] = &["belongs_to", "has_one"];
const OF_MANY: &[&str] = &["has_many"];

/// The class of the one record that an association of this name gives.
pub(super) fn of_one<'w>(link: &Link<'w>, owner: Option<Node<'w>>, name: &str, user: Node<'w>) -> Option<Node<'w>> {
    find(link, owner, OF_ONE, (name, name), user)
}

/// The class of the records in an association.
pub(super) fn of_many<'w>(link: &Link<'w>, owner: Option<Node<'w>>, name: &str, user: Node<'w>) -> Option<Node<'w>> {
    find(link, owner, OF_MANY, (name, &singular(name)), user)
}

/// Where the owner is not known, all that have an association of that name must agree. `usual` implies its class.
fn find<'w>(
    link: &Link<'w>,
    owner: Option<Node<'w>>,
    kinds: &[&str],
    (name, usual): (&str, &str),
    user: Node<'w>,
) -> Option<Node<'w>> {
    struct Agreed(Option<NodeId>);
    if let Some(owner) = owner {
        return class_of(link, declarations(link, owner).into_iter().find(|it| declares(*it, kinds, name))?, usual);
    }
    let folder = path::child(&link.project_of(user.path()), "app/models");
    let agreed = link.shared((&folder, kinds, name), |link| {
        let files = kinds.iter().flat_map(|kind| link.files_containing(&folder, "rb", &[&format!("{kind} :{name}")]));
        let nodes = files.filter_map(|file| link.module(file)).flat_map(|module| module.root().subtree());
        let mut classes = nodes.filter(|call| declares(*call, kinds, name)).map(|call| class_of(link, call, usual));
        let first = classes.next().flatten();
        Agreed(first.filter(|_| classes.all(|other| other == first)).map(Node::id))
    });
    link.node(agreed.0?)
}

fn declares(call: Node<'_>, kinds: &[&str], name: &str) -> bool {
    call.is(Kind::Call)
        && call.name().is_some_and(|kind| kinds.contains(&kind))
        && call.argument(0).is_some_and(|own| own.is(Kind::Symbol) && own.text() == name)
}

/// Rails looks for the class within the owner, then in the modules around it.
fn class_of<'w>(link: &Link<'w>, association: Node<'w>, usual: &str) -> Option<Node<'w>> {
    let source = association.keyword("source").and_then(Node::string).map(singular);
    let written = association.keyword("class_name").and_then(Node::string);
    let name = written.map_or_else(|| camel_case(source.as_deref().unwrap_or(usual)), str::to_owned);
    let owner = association.enclosing(Kind::Class).and_then(full_name).unwrap_or_default();
    let scopes = std::iter::successors(Some(&*owner), |scope| scope.rsplit_once("::").map(|(outer, _)| outer));
    let mut names = scopes.map(|scope| format!("{scope}::{name}")).chain([name.clone()]);
    names.find_map(|name| class_named(link, association, &name).filter(|class| is_record(link, *class)))
}
