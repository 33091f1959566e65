//! Constant lookup: the lexical scopes, then the ancestors of the innermost, then the top level.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::{homes, is_core_class, visible_files};

/// Paths of more constants than this are not followed.
const LONGEST_PATH: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Effort {
    /// Only the files that the constant's name points to, and the one that uses it.
    Named,
    Thorough,
}

pub(super) fn resolve<'w>(link: &Link<'w>, name: Node<'w>) -> Definition<'w> {
    if name.writer().is_some() {
        return Definition::Node(name);
    }
    let lookup = Lookup::from(link, name);
    let scopes = if name.text().starts_with("::") { Vec::new() } else { scopes(name) };
    let mut path = name.text().trim_start_matches("::").split("::");
    let first = path.next().unwrap_or_default();
    let efforts = if is_core_class(first) { &[Effort::Named][..] } else { &[Effort::Named, Effort::Thorough] };
    let found = efforts.iter().find_map(|&effort| lookup.lexically(&scopes, first, effort));
    let (mut reached, mut found) = match found {
        Some(node) => (full_names(node).pop().unwrap_or_default(), Some(node)),
        None => (first.to_owned(), None),
    };
    for (position, part) in path.enumerate() {
        let class = found.and_then(|node| link.follow_definition(Definition::Node(node)).class());
        reached = child_path(&class.and_then(|class| full_names(class).pop()).unwrap_or(reached), part);
        // A namespace may be no more than a folder, so a path goes on past a part that has no definition.
        let inherited = |effort| lookup.inherited(class?, part, effort);
        let find = |&effort: &Effort| lookup.exactly(&reached, effort).or_else(|| inherited(effort));
        found = efforts.iter().filter(|_| position < LONGEST_PATH).find_map(find);
    }
    let found = found.or_else(|| lookup.under_folders(&scopes, name.text()));
    found.map_or_else(|| Definition::external(reached.replace("::", ".")), Definition::Node)
}

/// The main definition of the constant with this full name, as code at `user` sees it.
pub(super) fn definition<'w>(link: &Link<'w>, user: Node<'w>, name: &str) -> Option<Node<'w>> {
    Lookup::from(link, user).exactly(name, Effort::Named)
}

/// The class with this full name, for the gems that refer to classes by convention.
pub(crate) fn class_named<'w>(link: &Link<'w>, user: Node<'w>, name: &str) -> Option<Node<'w>> {
    definition(link, user, name.trim_start_matches("::")).filter(|class| class.is(Kind::Class))
}

/// The class with this dotted path of a gem's, where the file of `user` or its support files open it again.
pub(crate) fn reopened<'w>(link: &Link<'w>, user: Node<'w>, path: &str) -> Option<Node<'w>> {
    let class = Lookup::from(link, user).exactly(&path.replace('.', "::"), Effort::Thorough);
    class.filter(|class| class.is(Kind::Class) && link.is_test_code(*class))
}

struct Lookup<'a, 'w> {
    link: &'a Link<'w>,
    project: std::sync::Arc<String>,
    user: Node<'w>,
}

impl<'a, 'w> Lookup<'a, 'w> {
    fn from(link: &'a Link<'w>, user: Node<'w>) -> Self {
        Lookup { link, project: link.project_of(user.path()), user }
    }

    fn lexically(&self, scopes: &[(String, Node<'w>)], name: &str, effort: Effort) -> Option<Node<'w>> {
        // A base cannot be looked up among the ancestors that it is about to decide.
        let is_base = std::iter::once(self.user).chain(self.user.parent()).any(|node| node.role() == Role::Base);
        let innermost = scopes.first().filter(|_| !is_base).map(|(_, class)| *class);
        (scopes.iter().find_map(|(scope, _)| self.exactly(&child_path(scope, name), effort)))
            .or_else(|| self.inherited(super::main_opening(self.link, innermost?), name, effort))
            .or_else(|| self.exactly(name, effort).filter(|_| !is_core_class(name)))
    }

    fn inherited(&self, class: Node<'w>, name: &str, effort: Effort) -> Option<Node<'w>> {
        let ancestors = self.link.classes_of(class).into_iter().skip(1);
        ancestors
            .filter_map(|ancestor| full_names(ancestor).pop())
            .find_map(|ancestor| self.exactly(&child_path(&ancestor, name), effort))
    }

    /// A whole path below a lexical scope, where its first part is only a folder.
    fn under_folders(&self, scopes: &[(String, Node<'w>)], path: &str) -> Option<Node<'w>> {
        let is_path = (2..LONGEST_PATH).contains(&path.split("::").count());
        scopes.iter().filter(|_| is_path).find_map(|(scope, _)| self.exactly(&child_path(scope, path), Effort::Named))
    }

    fn exactly(&self, name: &str, effort: Effort) -> Option<Node<'w>> {
        let (link, file) = (self.link, self.user.path());
        let first = |homes: &homes::Homes| link.node(*homes.definitions.first()?);
        let defined_in = |file: &str| link.node(*homes::index(link, file).constants.get(name)?.first()?);
        first(&homes::by_file_name(link, &self.project, name)).or_else(|| match defined_in(file) {
            // A module is opened by every file below it, and all of them must agree on the main one.
            Some(own) if own.tag() == "module" => first(&homes::by_search(link, &self.project, name)).or(Some(own)),
            None if effort == Effort::Thorough => first(&homes::by_search(link, &self.project, name)).or_else(|| {
                let visible = link.shared(format!("visible from {file}"), |link| visible_files(link, file));
                visible.iter().find_map(|file| defined_in(file))
            }),
            own => own,
        })
    }
}

/// The classes and modules around `node` with their full names, innermost first.
fn scopes(node: Node<'_>) -> Vec<(String, Node<'_>)> {
    let is_outside = |class: &Node<'_>| {
        let superclass = class.all(Role::Base).filter(|base| !base.is(Kind::Operator));
        superclass.chain(class.all(Role::Extra)).any(|part| part.contains(node))
    };
    let is_scope = |class: &Node<'_>| class.is(Kind::Class) && class.has(Flags::CLOSED) && class.name().is_some();
    let mut classes: Vec<_> =
        node.ancestors().filter(|class| is_scope(class) && !is_outside(class)).take(LONGEST_PATH).collect();
    let mut scopes: Vec<(String, Node<'_>)> = Vec::new();
    while let Some(class) = classes.pop() {
        let outer = scopes.first().map_or("", |(outer, _)| outer);
        scopes.insert(0, (qualified(outer, written_name(class).unwrap_or_default()), class));
    }
    scopes
}

/// The full name of the class or module around `node`; empty at the top level.
pub(crate) fn nesting(node: Node<'_>) -> String {
    scopes(node).into_iter().next().map(|(name, _)| name).unwrap_or_default()
}

/// The names that a class or an assigned constant may have, the likeliest last: within `module A`,
/// `class B::C` is `A::B::C` or `B::C`.
pub(super) fn full_names(definition: Node<'_>) -> Vec<String> {
    let Some(written) = written_name(definition) else { return Vec::new() };
    let nested = qualified(&nesting(definition), written);
    if written.contains("::") && nested != written { vec![qualified("", written), nested] } else { vec![nested] }
}

/// The likeliest of [`full_names`].
pub(crate) fn full_name(definition: Node<'_>) -> Option<String> {
    full_names(definition).pop()
}

fn written_name(definition: Node<'_>) -> Option<&str> {
    let path = definition.all(Role::Extra).find(|path| path.is(Kind::Name) && path.has(Flags::OUTSIDE));
    definition.name().map(|name| path.map_or(name, Node::text))
}

fn qualified(scope: &str, written: &str) -> String {
    let restates_root = written.contains("::") && written.split("::").next() == scope.split("::").next();
    match written.strip_prefix("::") {
        Some(absolute) => absolute.to_owned(),
        None => child_path(if restates_root { "" } else { scope }, written),
    }
}

fn child_path(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.to_owned() } else { format!("{scope}::{name}") }
}
