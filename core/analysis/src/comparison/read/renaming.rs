//! Which names of local classes and functions may be renamed, and which other code can see.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::exposure::shows_its_own;

#[derive(Default)]
pub(super) struct Renaming<'w> {
    /// Private members of local classes that are used on nothing else.
    private: FxHashSet<&'w str>,
    keywords: FxHashSet<&'w str>,
    /// The strings and patterns that are values, and no keys or messages.
    strings: Vec<Node<'w>>,
    /// The local classes and functions whose names, with all those inside, can be read.
    exposed: Vec<Node<'w>>,
}

impl<'w> Renaming<'w> {
    pub fn of(link: &Link<'w>, root: Node<'w>) -> Self {
        let mut renaming = Renaming::default();
        let inside = || root.subtree().skip(1);
        if !inside().any(|node| matches!(node.kind(), Kind::Class | Kind::Function)) {
            return renaming;
        }
        let (shows_classes, shows_functions) = (OnceCell::new(), OnceCell::new());
        let is_shown = |kind| {
            let known = if kind == Kind::Class { &shows_classes } else { &shows_functions };
            *known.get_or_init(|| shows_its_own(link, root, kind))
        };
        for node in inside() {
            match node.kind() {
                Kind::Entry if is_passed_by_name(node) => renaming.keywords.extend(node.name()),
                Kind::Text | Kind::Symbol | Kind::Pattern if !node.has(Flags::PRIVATE) => renaming.strings.push(node),
                // As `order._Order__total` does, a member's name may hold a private one.
                Kind::Member
                    if node.text().starts_with('_') && !node.has(Flags::PRIVATE) && !node.text().starts_with("__") =>
                {
                    renaming.strings.push(node)
                }
                Kind::Class | Kind::Function if is_shown(node.kind()) => renaming.exposed.push(node),
                Kind::Annotation if !is_inert(link, node) => {
                    renaming.exposed.extend(node.parent().filter(|decorated| *decorated != root).map(with_its_class));
                }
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
            for node in inside().filter(|node| is_used_elsewhere(*node, root, link.limits().origin_depth)) {
                renaming.private.remove(node.text());
            }
            let mut private = std::mem::take(&mut renaming.private);
            private.retain(|name| {
                !renaming.is_spelt(link, name) && !renaming.exposed.iter().any(|exposed| has_member(*exposed, name))
            });
            renaming.private = private;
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

    /// Whether the code itself, or a decorator, can tell a local by its name.
    pub fn is_visible(&self, link: &Link<'w>, binding: Node<'w>) -> bool {
        let Some(writer) = binding.parent() else { return false };
        // A function that is assigned to a variable takes its name.
        let definition = binding.initializer().unwrap_or(writer);
        match writer.kind() {
            Kind::Parameter if writer.tag() == "keyword" => true,
            Kind::Parameter => {
                writer.parent().is_some_and(|function| self.is_exposed(function))
                    || (self.keywords.contains(binding.text()) && may_be_called_by_name(writer))
            }
            // A frontend made up the name of an anonymous class.
            Kind::Class if binding.span() == writer.span() => false,
            Kind::Class if self.is_spelt(link, binding.text()) => true,
            _ => self.exposed.contains(&definition),
        }
    }

    /// Whether a docstring, which unlike a comment stands inside its definition, may be read. A base
    /// class may make a description of it.
    pub fn shows_docstring(&self, doc: Node<'w>, root: Node<'w>) -> bool {
        doc.parent().filter(|definition| *definition != root).is_some_and(|definition| {
            definition.child(Role::Name).is_some_and(|name| name.span().start < doc.span().start)
                && (self.is_exposed(definition) || definition.child(Role::Base).is_some())
        })
    }

    fn is_exposed(&self, definition: Node<'w>) -> bool {
        self.exposed.iter().any(|exposed| *exposed == definition || definition.owner() == Some(*exposed))
    }

    /// Whether a string has the name as a word, as an expected message or a forward reference does.
    fn is_spelt(&self, link: &Link<'w>, name: &str) -> bool {
        let has_word = |text: &str| {
            text.match_indices(name).any(|(start, _)| {
                (name.starts_with('_') || !text[..start].ends_with(char::is_alphanumeric))
                    && !text[start + name.len()..].starts_with(char::is_alphanumeric)
            })
        };
        self.strings.iter().any(|string| has_word(string.text()) && !super::is_message(link, *string))
    }
}

fn is_inert<'w>(link: &Link<'w>, decorator: Node<'w>) -> bool {
    let meaning = decorator.child(Role::Value).and_then(|value| link.meaning(value));
    matches!(meaning.as_deref(), Some(Meaning::Inert))
}

/// The decorator of a member is told about the class as well.
fn with_its_class(decorated: Node<'_>) -> Node<'_> {
    let member = decorated.parent().filter(|_| decorated.is(Kind::Parameter)).unwrap_or(decorated);
    member.owner().unwrap_or(member)
}

fn has_member(class: Node<'_>, name: &str) -> bool {
    class.is(Kind::Class) && class.subtree().any(|node| node.has(Flags::PRIVATE) && node.text() == name)
}

/// A keyword argument, or an entry of a record that is spread into them.
fn is_passed_by_name(entry: Node<'_>) -> bool {
    let is_spread = |record: Node<'_>| {
        let variable = record.parent().and_then(|assign| assign.child(Role::Target));
        let mut uses = variable.into_iter().flat_map(Node::occurrences).chain([record]);
        uses.any(|used| used.parent().is_some_and(|spread| spread.is(Kind::Spread) && spread.tag() == "keywords"))
    };
    entry.role() == Role::Argument || entry.parent().is_some_and(is_spread)
}

/// A block takes no keywords but those that it declares.
fn may_be_called_by_name(parameter: Node<'_>) -> bool {
    parameter.parent().is_some_and(|function| function.role() != Role::Block)
}

fn is_on_local_receiver(member: Node<'_>, root: Node<'_>) -> bool {
    member.child(Role::Object).is_some_and(Node::is_receiver) && is_in_local_class(member, root)
}

fn is_in_local_class(node: Node<'_>, root: Node<'_>) -> bool {
    node.enclosing(Kind::Class).is_some_and(|class| class != root && root.contains(class))
}

/// Whether a member, key or method name may belong to something else than a local class.
fn is_used_elsewhere(node: Node<'_>, root: Node<'_>, depth: usize) -> bool {
    match node.kind() {
        Kind::Member => {
            let is_local = |object| comes_from_local_class(object, root, depth);
            !is_on_local_receiver(node, root) && !node.child(Role::Object).is_some_and(is_local)
        }
        Kind::Name => match node.scope() {
            Some(scope) => scope.is(Kind::Class) && !root.contains(scope),
            None => !is_in_local_class(node, root),
        },
        Kind::Text | Kind::Symbol if node.has(Flags::PRIVATE) => {
            !node.ancestors().find_map(stated_type).is_some_and(|stated| comes_from_local_class(stated, root, depth))
        }
        _ => false,
    }
}

fn stated_type(value: Node<'_>) -> Option<Node<'_>> {
    value.child(Role::Type).or_else(|| value.child(Role::Callee).filter(|_| value.is(Kind::Construct)))
}

fn comes_from_local_class(node: Node<'_>, root: Node<'_>, depth: usize) -> bool {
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
