//! The functions and classes that a module or class ends up with, and those that it loses on the way.

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::suite::Context;
use testaudit_ir::{Kind, Module, Node, Role};

use super::{fixtures, place};
use crate::exports;
use crate::names::{is_boolean, own_statements};

pub(super) struct Defined<'w> {
    pub name: &'w str,
    /// The `Function` or `Class`.
    pub node: Node<'w>,
    /// The statement that binds the name: the definition itself, an import or an alias.
    pub site: Node<'w>,
    pub fate: Fate<'w>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate<'w> {
    Stays,
    /// This later definition takes its name.
    Shadowed(Node<'w>),
    /// Deleted or replaced on purpose.
    Removed,
}

pub(super) fn of_module<'w>(link: &Link<'w>, module: &'w Module) -> Vec<Defined<'w>> {
    let mut defined = Vec::new();
    let imports_all =
        |statement: Node<'w>| statement.is(Kind::Import) && statement.children().any(|it| it.text() == "*");
    if let Some(site) = own_statements(module.root()).into_iter().find(|statement| imports_all(*statement)) {
        let wildcards = exports::from_wildcards(link, module);
        let bindings = wildcards.values().filter_map(|&binding| link.node(binding));
        let visible = bindings.filter(|binding| module.top_level(binding.text()).is_none());
        defined.extend(
            visible.filter_map(|binding| Some(Defined { fate: Fate::Stays, ..borrowed(link, binding, site)? })),
        );
    }
    defined.extend(of_scope(link, module.root()));
    defined
}

/// A class's members, inherited ones too, but for those that a subclass overrides.
pub(super) fn of_class<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Defined<'w>> {
    let mut overridden = FxHashSet::default();
    let mut members = Vec::new();
    for class in link.classes_of(class) {
        members.extend(of_scope(link, class).into_iter().filter(|member| !overridden.contains(member.name)));
        overridden.extend(own_statements(class).into_iter().filter(|it| !it.is(Kind::Call)).filter_map(Node::name));
    }
    members
}

pub(super) fn of_scope<'w>(link: &Link<'w>, scope: Node<'w>) -> Vec<Defined<'w>> {
    let mut defined = Vec::new();
    for site in own_statements(scope) {
        match site.kind() {
            Kind::Function | Kind::Class => defined.extend(site.child(Role::Name).map(|name| Defined {
                name: name.text(),
                node: site,
                site,
                fate: fate(name, site),
            })),
            Kind::Import if scope.is(Kind::Module) => {
                let names = site.all(Role::Element).filter(|name| !name.text().is_empty());
                defined.extend(names.filter_map(|name| borrowed(link, name.child(Role::Target)?, site)));
            }
            Kind::Assign => {
                let target =
                    site.child(Role::Target).filter(|target| target.is(Kind::Name) && target.only_value().is_some());
                defined.extend(target.and_then(|target| borrowed(link, target, site)));
            }
            _ => {}
        }
    }
    defined
}

/// A test or fixture that is written elsewhere, and that an import or alias brings in as `name`.
fn borrowed<'w>(link: &Link<'w>, name: Node<'w>, site: Node<'w>) -> Option<Defined<'w>> {
    let node = link.follow(name).node().filter(|node| node.child(Role::Name).is_some())?;
    let is_for_tests = fixtures::decorator(link, node).is_some() || link.frontend().is_test_code(link, node.path());
    let fate = if fate(name, site) == Fate::Stays { Fate::Stays } else { Fate::Removed };
    is_for_tests.then(|| Defined { name: name.text(), node, site, fate })
}

fn fate<'w>(name: Node<'w>, site: Node<'w>) -> Fate<'w> {
    let scope_of = |node: Node<'w>| node.ancestors().find(|it| matches!(it.kind(), Kind::Function | Kind::Class));
    let mut is_read = false;
    for later in name.occurrences().filter(|later| site.precedes(*later)) {
        let deletion = later.ancestors().take(2).find(|parent| parent.tag() == "delete_statement");
        let Some(writer) = later.writer().or(deletion) else {
            is_read |= later.enclosing(Kind::Function) == site.enclosing(Kind::Function);
            continue;
        };
        let statement = if writer.is(Kind::Imported) { writer.parent().unwrap_or(writer) } else { writer };
        // One in another branch may never run.
        if scope_of(statement) != scope_of(site) || !statement.parent().is_some_and(|block| block.contains(site)) {
            continue;
        }
        let wraps_it = || name.occurrences().any(|it| it != later && writer.contains(it) && it.writer().is_none());
        return match writer.kind() {
            Kind::Assign if wraps_it() => continue,
            // What was handed on before it lost its name may still run, as a base class does.
            Kind::Function | Kind::Class | Kind::Imported if !is_read && !is_overload(site) => Fate::Shadowed(writer),
            _ => Fate::Removed,
        };
    }
    Fate::Stays
}

fn is_overload(definition: Node<'_>) -> bool {
    definition.all(Role::Annotation).any(|decorator| decorator.name() == Some("overload"))
}

/// The value that a later `name.__test__ = …` gives to a definition.
pub(super) fn test_attribute(definition: Node<'_>) -> Option<bool> {
    let members = definition.child(Role::Name)?.occurrences().filter_map(Node::parent);
    let value = members.filter(|member| member.text() == "__test__").find_map(Node::initializer)?;
    Some(!is_boolean(value, false))
}

/// The branches and loops that a definition stands in, and what is done to it by name afterwards.
pub(super) fn surroundings<'w>(defined: &Defined<'w>) -> Vec<Context<'w>> {
    let mut context = Vec::new();
    let mut inner = defined.site;
    for outer in defined
        .site
        .ancestors()
        .take_while(|outer| !matches!(outer.kind(), Kind::Module | Kind::Class | Kind::Function))
    {
        match outer.child(Role::Condition).filter(|_| outer.is(Kind::Branch)) {
            Some(condition) => {
                let arm = if inner.role() == Role::Then { "if it holds" } else { "unless it holds" };
                context.extend([Context::Modifier(condition), Context::Token(arm.to_owned())]);
            }
            None if matches!(outer.kind(), Kind::Block | Kind::Error) => {}
            None => context.push(place(inner)),
        }
        inner = outer;
    }
    let uses = defined.node.child(Role::Name).into_iter().flat_map(Node::occurrences);
    let home = defined.node.enclosing(Kind::Function);
    let mut handled = uses.filter(|name| name.enclosing(Kind::Function) == home && name.role() != Role::Name);
    let is_changed = |name: Node<'w>| match name.role() {
        Role::Object => name.parent().is_some_and(|member| member.writer().is_some()),
        role => role == Role::Argument,
    };
    if handled.any(is_changed) {
        context.push(place(defined.node));
    }
    context
}
