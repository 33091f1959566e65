//! Finds the row that describes a call, an operator, a type or a library's value.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};

use super::{Path, Root, Step};
use crate::language::{self, Behaviour, Resource, Row};

const KEEP_FUNCTIONS: &[Behaviour] =
    &[Behaviour::Holds, Behaviour::Lists, Behaviour::Memoises, Behaviour::GivesSubject];

#[derive(Clone, Copy)]
pub(super) struct Described {
    pub row: Row,
    /// The subject is the receiver, and not the first argument.
    pub on_receiver: bool,
    /// The row was chosen by a name alone, and holds only if the subject is a built-in collection or text.
    pub by_name: bool,
}

impl Described {
    pub fn has(&self, behaviour: Behaviour) -> bool {
        self.row.contains(&behaviour)
    }
}

/// What the language's tables say that a call, a decorator or an operator does. It is empty if they say nothing.
pub fn row_of<'w>(link: &Link<'w>, node: Node<'w>) -> Row {
    describe(link, node).map_or(&[], |described| described.row)
}

/// Whether a library's call is known to be done with the functions that it is given when it returns.
pub fn calls_back_at_once<'w>(link: &Link<'w>, call: Node<'w>) -> bool {
    let row = row_of(link, call);
    !row.is_empty()
        && !row.iter().any(|it| it.changes_its_subject() && *it != Behaviour::Mutates || KEEP_FUNCTIONS.contains(it))
}

/// The operands that a described call changes, if it changes any. Any other node stands for itself.
pub fn changed_operands<'w>(link: &Link<'w>, node: Node<'w>) -> Vec<Node<'w>> {
    match describe(link, node).filter(|described| node.is(Kind::Call) && !described.on_receiver) {
        Some(described) if described.has(Behaviour::Fills) => node.all(Role::Argument).skip(1).collect(),
        Some(_) => node.argument(0).into_iter().collect(),
        None => vec![node],
    }
}

/// Whether a library's call does nothing but build a value that cannot change.
pub fn only_builds<'w>(link: &Link<'w>, call: Node<'w>) -> bool {
    let row = row_of(link, call);
    let uses_a_resource = row.iter().any(|it| matches!(it, Behaviour::Gets(_) | Behaviour::Advances(_)));
    !uses_a_resource && row.iter().any(|it| matches!(it, Behaviour::Immutable | Behaviour::Freezes))
}

pub(super) fn describe<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Described> {
    let tables = language::of(link).effects();
    if let Some(row) = (tables.special)(link, node) {
        let is_function = |callee: Node<'w>| link.type_definition(callee).is_known();
        let on_receiver = node.receiver().is_some() && !node.child(Role::Callee).is_some_and(is_function);
        return (!row.is_empty()).then_some(Described { row, on_receiver, by_name: false });
    }
    let syntax = |name: &str| Some(Described { row: tables.operators.get(name)?, on_receiver: false, by_name: true });
    match node.kind() {
        Kind::Call | Kind::Construct => of_callee(link, node.child(Role::Callee)?),
        Kind::Name | Kind::Member => of_path(link, link.follow(node).external_path()?),
        Kind::Operator => syntax(node.text()),
        Kind::Assign if !node.text().is_empty() => syntax(&[node.text(), "="].concat()),
        Kind::Other => syntax(node.tag()),
        _ => None,
    }
}

fn of_callee<'w>(link: &Link<'w>, callee: Node<'w>) -> Option<Described> {
    let method = || {
        let object = callee.child(Role::Object).filter(|_| callee.is(Kind::Member))?;
        let row = language::of(link).effects().methods.get(callee.text())?;
        let is_value = |owner: Definition<'w>| owner.class().is_none() && !matches!(owner, Definition::Namespace(_));
        is_value(link.resolve(object)).then_some(Described { row, on_receiver: true, by_name: true })
    };
    match link.type_definition(callee) {
        Definition::External(path) => of_path(link, &path).or_else(|| {
            // A module's own `append` is a function, and changes only its arguments.
            let (owner, _) = path.rsplit_once('.')?;
            let is_on_a_value = names_in(owner).nth(1).is_some() || resource_at(link, owner).is_some();
            is_on_a_value.then(method)?
        }),
        Definition::Node(definition) if !definition.is(Kind::Name) => None,
        _ => method(),
    }
}

fn of_path(link: &Link<'_>, path: &str) -> Option<Described> {
    let tables = language::of(link).effects();
    let row = tables.functions.get(&(tables.usual_path)(path))?;
    Some(Described { row, on_receiver: false, by_name: false })
}

/// The row of a written type that the repository does not define.
pub(super) fn of_type<'w>(link: &Link<'w>, written: Node<'w>) -> Row {
    let tables = language::of(link).effects();
    let definition = link.type_definition(written);
    // A pointer to a number is no number.
    let path = definition.external_path().filter(|_| !written.is(Kind::Operator));
    path.and_then(|path| tables.types.get(&(tables.usual_path)(path))).unwrap_or_default()
}

fn resource_at(link: &Link<'_>, path: &str) -> Option<Resource> {
    let resource = |behaviour: &Behaviour| if let Behaviour::Is(resource) = behaviour { Some(*resource) } else { None };
    of_path(link, path)?.row.iter().find_map(resource)
}

/// The access path of a library's value.
pub(super) fn path_of(link: &Link<'_>, path: &str) -> Path {
    let path = (language::of(link).effects().usual_path)(path);
    let mut names = names_in(&path);
    let first = names.next().unwrap_or_default();
    let (mut found, mut end) = (Path::new(Root::Library(Step::named(first))), first.len());
    let mut resource = resource_at(link, first);
    for name in names {
        if let Some(resource) = resource.take() {
            found = Path::new(Root::Resource(resource));
        }
        end += 1 + name.len();
        // The long name of a package would leave no room for the steps that tell its values apart.
        found = match found.root {
            Root::Library(_) if found.steps().len() == 2 => Path::new(Root::Library(Step::named(&path[..end]))),
            _ => found.then(Step::named(name)),
        };
        resource = resource_at(link, &path[..end]);
    }
    resource.map_or(found, |resource| Path::new(Root::Resource(resource)))
}

/// The parts of a dotted path. A dot before a slash belongs to the name of a package.
fn names_in(path: &str) -> impl Iterator<Item = &str> {
    let package = path.rfind('/').unwrap_or(0);
    let (first, rest) = path.split_at(path[package..].find('.').map_or(path.len(), |dot| package + dot));
    std::iter::once(first).chain(rest.split('.').skip(1))
}
