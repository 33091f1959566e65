//! Which names of local classes and functions may be renamed, and which other code can see.

use rustc_hash::FxHashSet;

use crate::ir::{Flags, Kind, Node, Role};

/// Variables followed to learn whether a value comes from a local class.
const ORIGIN_DEPTH: u32 = 4;

#[derive(Default)]
pub(super) struct Renaming<'w> {
    /// Private members of local classes that are used on nothing else.
    private: FxHashSet<&'w str>,
    keywords: FxHashSet<&'w str>,
    strings: FxHashSet<&'w str>,
}

impl<'w> Renaming<'w> {
    pub fn of(root: Node<'w>) -> Self {
        let mut renaming = Renaming::default();
        let inside = || root.subtree().skip(1);
        if !inside().any(|node| matches!(node.kind(), Kind::Class | Kind::Function)) {
            return renaming;
        }
        for node in inside() {
            match node.kind() {
                Kind::Entry if node.role() == Role::Argument => renaming.keywords.extend(node.name()),
                Kind::Text | Kind::Symbol if node.role() != Role::Key => drop(renaming.strings.insert(node.text())),
                Kind::Name
                    if node.has(Flags::PRIVATE)
                        && node.owner().is_some_and(|class| class != root && root.contains(class)) =>
                {
                    renaming.private.insert(node.text());
                }
                Kind::Member if node.has(Flags::PRIVATE) && is_on_local_receiver(node, root) => {
                    renaming.private.insert(node.text());
                }
                _ => {}
            }
        }
        if !renaming.private.is_empty() {
            for node in inside().filter(|node| is_used_elsewhere(*node, root)) {
                renaming.private.remove(node.text());
            }
            renaming.private.retain(|name| !renaming.strings.contains(name));
        }
        renaming
    }

    /// Whether a name, member or key stands for a private member of a local class.
    pub fn is_private(&self, node: Node<'w>) -> bool {
        if self.private.is_empty() || !self.private.contains(node.text()) {
            return false;
        }
        match (node.kind(), node.scope()) {
            (Kind::Name, Some(scope)) => scope.is(Kind::Class),
            (Kind::Name | Kind::Member, _) => true,
            _ => node.has(Flags::PRIVATE),
        }
    }

    /// Whether the code itself spells a local's name as a keyword or in a string.
    pub fn is_visible(&self, binding: Node<'w>) -> bool {
        let Some(writer) = binding.parent() else { return false };
        match writer.kind() {
            Kind::Parameter => {
                writer.tag() == "keyword" || (self.keywords.contains(binding.text()) && is_called_by_name(writer))
            }
            Kind::Class => self.strings.contains(binding.text()),
            _ => false,
        }
    }
}

/// Only a function with a name can be called by the code around it.
fn is_called_by_name(parameter: Node<'_>) -> bool {
    parameter.parent().is_some_and(|function| {
        function.name().is_some() || function.parent().is_some_and(|parent| parent.is(Kind::Assign))
    })
}

fn is_on_local_receiver(member: Node<'_>, root: Node<'_>) -> bool {
    member.child(Role::Object).is_some_and(Node::is_receiver) && is_in_local_class(member, root)
}

fn is_in_local_class(node: Node<'_>, root: Node<'_>) -> bool {
    node.enclosing(Kind::Class).is_some_and(|class| class != root && root.contains(class))
}

/// Whether a member, key or method name may belong to something else than a local class.
fn is_used_elsewhere(node: Node<'_>, root: Node<'_>) -> bool {
    match node.kind() {
        Kind::Member => {
            let is_local = |object| comes_from_local_class(object, root, ORIGIN_DEPTH);
            !is_on_local_receiver(node, root) && !node.child(Role::Object).is_some_and(is_local)
        }
        Kind::Name => match node.scope() {
            Some(scope) => scope.is(Kind::Class) && !root.contains(scope),
            None => !is_in_local_class(node, root),
        },
        Kind::Text | Kind::Symbol if node.has(Flags::PRIVATE) => !node
            .ancestors()
            .find_map(stated_type)
            .is_some_and(|stated| comes_from_local_class(stated, root, ORIGIN_DEPTH)),
        _ => false,
    }
}

fn stated_type(value: Node<'_>) -> Option<Node<'_>> {
    value.child(Role::Type).or_else(|| value.child(Role::Callee).filter(|_| value.is(Kind::Construct)))
}

fn comes_from_local_class(node: Node<'_>, root: Node<'_>, depth: u32) -> bool {
    let follow = |inner: Node<'_>| depth > 0 && comes_from_local_class(inner, root, depth - 1);
    match node.kind() {
        Kind::Class => true,
        Kind::Name => match node.binding().filter(|binding| root.contains(*binding)).and_then(Node::writer) {
            Some(writer) if writer.is(Kind::Class) => true,
            Some(writer) => writer.child(Role::Type).or_else(|| writer.child(Role::Value)).is_some_and(follow),
            None => false,
        },
        Kind::Construct | Kind::Collection | Kind::Record => stated_type(node).is_some_and(follow),
        Kind::Call => node
            .child(Role::Callee)
            .and_then(Node::binding)
            .and_then(Node::writer)
            .is_some_and(|writer| writer.is(Kind::Class) && root.contains(writer)),
        Kind::Index | Kind::Operator | Kind::Other => {
            node.children().any(|child| comes_from_local_class(child, root, depth))
        }
        _ => false,
    }
}
