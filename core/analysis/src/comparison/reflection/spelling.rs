//! The words of a definition that reflection reads.

use testaudit_ir::hash::{Digest, Hasher};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use crate::language::Aspects;

/// `definition` stands in `root`, or is it. There is no digest if it has none of these aspects.
pub(super) fn digest<'w>(link: &Link<'w>, root: Node<'w>, definition: Node<'w>, aspects: Aspects) -> Option<Digest> {
    if aspects == Aspects::NONE {
        return None;
    }
    let (mut hasher, mut is_empty) = (Hasher::default(), true);
    let mut write = |aspect: Aspects, nodes: &mut dyn Iterator<Item = Node<'w>>| {
        if aspects.has(aspect) {
            for node in nodes {
                hasher.text(node.text());
                is_empty = false;
            }
        }
    };
    let inside = || definition.subtree();
    let is_variable =
        |name: &Node<'w>| name.binding().is_some_and(|binding| root.contains(binding)) && is_written(*name);
    let is_local = |name: &Node<'w>| is_variable(name) && name.parent() != Some(definition);
    let functions = || root.subtree().filter(|node| node.is(Kind::Function));
    write(Aspects::NAME, &mut names_of(definition));
    write(Aspects::PARAMETERS, &mut parameters_of(definition));
    write(Aspects::MEMBERS, &mut inside().filter(|node| node.has(Flags::PRIVATE)));
    write(Aspects::DOCSTRING, &mut inside().filter(|node| node.is(Kind::Doc)));
    write(Aspects::VARIABLES, &mut inside().filter(is_local));
    write(Aspects::SCOPE, &mut root.subtree().filter(is_variable));
    write(Aspects::CALLERS, &mut functions().flat_map(names_of));
    if aspects.has(Aspects::SOURCE) {
        let text = link.text(definition.path());
        hasher.text(text.as_deref().and_then(|text| text.get(definition.span().range())).unwrap_or(definition.path()));
        is_empty = false;
    }
    (!is_empty).then(|| hasher.finish())
}

/// Its own name, and that of the variable which it is assigned to and may be named after.
fn names_of(definition: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let own = definition.children().filter(|name| name.role() == Role::Name || name.binding() == Some(*name));
    let assign = definition.parent().filter(|parent| parent.is(Kind::Assign) && definition.role() == Role::Value);
    let variable = assign.and_then(|assign| assign.child(Role::Target)).filter(|target| target.binding().is_some());
    own.chain(variable).filter(|name| is_written(*name))
}

fn parameters_of(definition: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let methods = definition.all(Role::Member).filter(|member| member.is(Kind::Function));
    let declared = methods.chain([definition]).flat_map(|function| function.all(Role::Parameter));
    declared.flat_map(Node::subtree).filter(|name| name.binding() == Some(*name))
}

/// A frontend makes up a name for an anonymous class, which then has the span of the whole class.
fn is_written(name: Node<'_>) -> bool {
    let binding = name.binding().unwrap_or(name);
    binding.parent().is_none_or(|class| !class.is(Kind::Class) || class.span() != binding.span())
}
