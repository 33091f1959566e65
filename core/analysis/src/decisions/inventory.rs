//! Divides a production file into units, each with its decisions and its leads.

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Module, Node, Place, Role, path};

use super::purpose::{Purpose, runs_as_program};
use super::sites::Finder;
use super::{Decision, Destination, Handler, Inventory, Lead, Unit, UnitKind, handlers, leads};
use crate::calls::{self, tools};
use crate::evaluate::Machine;
use crate::language::{self, Dispatch};
use crate::naming::{own_name, qualified_name};
use crate::shapes::CodePrints;

pub(crate) fn inventory<'w>(link: &Link<'w>, module: &'w Module) -> Inventory {
    let mut writer = Writer { link, inventory: Inventory::default(), known_handlers: FxHashMap::default() };
    let sections = link.frontend().test_sections(link, &module.path);
    let is_production = |node: &Node<'w>| !sections.iter().any(|section| section.contains(*node));
    let (fillers, others): (Vec<_>, Vec<_>) =
        calls::load_time_code(link, module).into_iter().filter(is_production).partition(|it| filled_by(*it).is_some());
    let (definitions, actions): (Vec<_>, Vec<_>) = others.into_iter().partition(|code| only_defines(*code));
    let (mut machine, text) = (Machine::new(link), link.text(&module.path).unwrap_or_default());
    let mut decisions = writer.decisions(&mut machine, &text, module.root());
    decisions.retain(|decision| !sections.iter().any(|section| section.span().contains(decision.place.span)));
    writer.add(module.root(), UnitKind::File, of_file(link, module, &actions)).decisions = decisions;
    for definition in definitions {
        let own = fillers.iter().filter(|filler| filled_by(**filler) == Some(definition));
        let leads: Vec<_> = own.chain([&definition]).flat_map(|code| leads::of_code(link, *code)).collect();
        if !leads.is_empty() {
            writer.add(definition, UnitKind::Definition, leads);
        }
    }
    for node in module.root().subtree().filter(is_production) {
        if node.is(Kind::Class) {
            let is_managed = calls::is_driven(link, node) || calls::is_registered(link, node);
            writer.add(node, UnitKind::Class { is_managed }, leads::of_class(link, node));
        } else if node.is(Kind::Function) && node.child(Role::Body).is_some() {
            let decisions = writer.decisions(&mut machine, &text, node);
            writer.add(node, kind_of(link, node), leads::of_code(link, node)).decisions = decisions;
        }
    }
    writer.inventory.units.sort_by_key(|unit| unit.node);
    let declarations = module.root().subtree().filter(|node| is_declaration(*node) && is_production(node));
    Inventory {
        declarations: declarations.map(|node| (node.span(), CodePrints::of(node))).collect(),
        purpose: Purpose::of(link, module, &text),
        ..writer.inventory
    }
}

fn is_declaration(node: Node<'_>) -> bool {
    let is_listed = node.role() == Role::Member
        || node.role() == Role::Statement && node.parent().is_some_and(|parent| parent.is(Kind::Module));
    is_listed && !matches!(node.kind(), Kind::Function | Kind::Class | Kind::Import | Kind::Doc | Kind::Pragma)
}

/// Whether a statement only gives a name to a value, and runs nothing.
fn only_defines(statement: Node<'_>) -> bool {
    let is_written_into = |node: Node<'_>| {
        let owner = node.child(Role::Object).filter(|_| node.writer().is_some());
        owner.is_some_and(|owner| owner.binding().is_some())
    };
    let acts = |node: Node<'_>| {
        matches!(node.kind(), Kind::Call | Kind::Construct | Kind::Annotation) || is_written_into(node)
    };
    !statement.is(Kind::Function)
        && !statement.pruned(|node| matches!(node.kind(), Kind::Function | Kind::Class)).any(acts)
}

/// For a statement that only adds to a table of its file, the statement that defines the table.
fn filled_by(statement: Node<'_>) -> Option<Node<'_>> {
    let table = statement.child(Role::Target)?.child(Role::Object)?.binding()?;
    let definition = table.writer().filter(|it| it.parent() == statement.parent() && only_defines(*it))?;
    let is_a_table = table.only_value().is_some_and(|it| matches!(it.kind(), Kind::Record | Kind::Collection));
    (is_a_table && only_defines(statement.child(Role::Value)?)).then_some(definition)
}

fn of_file<'w>(link: &Link<'w>, module: &'w Module, actions: &[Node<'w>]) -> Vec<leads::Lead<'w>> {
    let (root, language) = (module.root(), language::of(link));
    let mut loaded = leads::imported(link, root);
    // Where functions run by themselves, the files of a folder are loaded together.
    if !language.dispatch_rules().load_functions.is_empty() {
        let beside = link.files_within(path::folder(&module.path)).into_iter();
        let own =
            beside.filter(|file| link.frontend().language(file).is_some() && !link.frontend().is_test_code(link, file));
        loaded.extend(own.filter_map(|file| link.module(file)).map(Module::root));
    }
    let mut leads: Vec<_> = loaded.into_iter().map(|other| (root, Destination::Runs(other))).collect();
    // The language asks such a function for the names that its file lacks.
    let fallbacks = language.dispatch_rules().fallback_methods.iter().filter_map(|name| module.top_level(name));
    leads.extend(fallbacks.filter_map(|name| link.follow(name).function()).map(|it| (root, Destination::Escapes(it))));
    let decodes = |method: &Node<'w>| {
        method.is(Kind::Function)
            && method.name().is_some_and(|name| Dispatch::lists(language.dispatch_rules().decoding_methods, name))
    };
    leads.extend(root.children().filter(decodes).map(|method| (root, Destination::Lent(method))));
    for &code in actions.iter().filter(|code| !runs_as_program(link, **code)) {
        match code.parent().filter(|_| code.is(Kind::Annotation)) {
            _ if code.is(Kind::Function) => leads.push((root, Destination::Runs(code))),
            Some(_) if language.dispatch_rules().nominal_types || adds_an_accessor(link, code) => {}
            decorated => {
                leads.extend(leads::of_code(link, code));
                let registered = decorated
                    .filter(|it| it.owner().is_none() && registers(link, code, *it) && !tools::is_tool(link, *it));
                leads.extend(registered.map(|definition| (root, Destination::Lent(definition))));
            }
        }
    }
    leads
}

/// Whether a decorator only names the getter that its function belongs to, as `@width.setter` does.
fn adds_an_accessor<'w>(link: &Link<'w>, decorator: Node<'w>) -> bool {
    let getter = decorator.child(Role::Value).and_then(|written| written.child(Role::Object));
    getter.is_some_and(|name| link.follow(name).function().is_some_and(|it| it.owner().is_some()))
}

/// Whether a decorator may keep what it is given, to call it later.
fn registers<'w>(link: &Link<'w>, decorator: Node<'w>, definition: Node<'w>) -> bool {
    let Some(written) = decorator.child(Role::Value) else { return false };
    let is_kept = |name: Node<'w>| {
        let is_stored = |user: Node<'w>| user.child(Role::Target).is_some_and(|it| it.child(Role::Object).is_some());
        let is_given =
            name.role() == Role::Argument && name.parent().is_some_and(|call| call.role() == Role::Statement);
        is_given || name.role() == Role::Value && name.parent().is_some_and(is_stored)
    };
    match link.follow(written.child(Role::Callee).unwrap_or(written)) {
        found if let Some(own) = found.function() => {
            let parameters = own.subtree().filter(|node| node.is(Kind::Parameter) && node.tag().is_empty());
            parameters.filter_map(|it| it.child(Role::Target)).flat_map(Node::occurrences).any(is_kept)
        }
        found => {
            let passive = language::of(link).dispatch_rules().passive_annotations;
            !found.external_path().is_some_and(|path| Dispatch::lists(passive, path)) && !definition.has(Flags::GETTER)
        }
    }
}

/// A function without a name goes by the route or command that it serves, or else by the code around it.
fn title<'w>(link: &Link<'w>, code: Node<'w>) -> String {
    let words = language::of(link).words();
    let of_handler = |function: Node<'w>| {
        let call = function.parent().filter(|_| matches!(function.role(), Role::Argument | Role::Block))?;
        let path = call.argument(0)?.string().filter(|path| path.starts_with('/'))?;
        Some(format!("{} {path}", call.name()?.to_uppercase()))
    };
    let named =
        |it: Node<'w>| own_name(it, words).map(|name| qualified_name(link, it, name)).or_else(|| of_handler(it));
    let mut around =
        std::iter::once(code).chain(code.ancestors()).filter(|it| matches!(it.kind(), Kind::Function | Kind::Class));
    around.find_map(named).unwrap_or_else(|| path::file_name(code.path()).to_owned())
}

fn kind_of<'w>(link: &Link<'w>, function: Node<'w>) -> UnitKind {
    let Some(name) = calls::method_name(function).filter(|_| !function.has(Flags::CONSTRUCTOR)) else {
        return UnitKind::Function;
    };
    let owner = link.frontend().owner(link, function);
    let classes = owner.into_iter().flat_map(|owner| link.classes_of(owner)).filter_map(Node::name);
    let is_setter = owner.is_some_and(|owner| language::of(link).setter(link, owner, name) == Some(function));
    let is_getter = function.has(Flags::GETTER) || is_setter;
    UnitKind::Method { name: name.to_owned(), is_getter, classes: classes.map(str::to_owned).collect() }
}

struct Writer<'l, 'w> {
    link: &'l Link<'w>,
    inventory: Inventory,
    known_handlers: FxHashMap<Vec<Handler>, u32>,
}

impl<'w> Writer<'_, 'w> {
    fn add(&mut self, node: Node<'w>, kind: UnitKind, found: Vec<leads::Lead<'w>>) -> &mut Unit {
        let (mut leads, mut seen) = (Vec::new(), FxHashSet::default());
        for (site, to) in found {
            let is_caught = !matches!(to, Destination::Escapes(_)) && site != node;
            let to = match to {
                _ if to.code().is_some_and(|code| self.link.is_test_code(code)) => continue,
                to => to.map(|to| self.inventory.targets.of(to)),
            };
            if seen.insert((site, to.clone())) {
                let handlers = if is_caught { self.handlers(site) } else { self.position_of(Vec::new()) };
                leads.push(Lead { site: site.key(), start: site.span().start, to, handlers });
            }
        }
        self.inventory.units.push(Unit {
            node: node.key(),
            title: title(self.link, node),
            place: Place { line: node.child(Role::Name).unwrap_or(node).line(), ..Place::of(node) },
            outer: node.enclosing(Kind::Function).map(Node::key),
            is_private: node.is(Kind::Function) && calls::is_private(node),
            prints: if kind == UnitKind::File { CodePrints::default() } else { CodePrints::of(node) },
            kind,
            leads,
            decisions: Vec::new(),
        });
        let last = self.inventory.units.len() - 1;
        &mut self.inventory.units[last]
    }

    fn decisions(&mut self, machine: &mut Machine<'_, 'w>, text: &str, code: Node<'w>) -> Vec<Decision> {
        let mut finder = Finder { machine, text, handlers: &mut |site| self.handlers(site) };
        if code.has(Flags::DAMAGED) { Vec::new() } else { finder.decisions(code.child(Role::Body).unwrap_or(code)) }
    }

    fn handlers(&mut self, site: Node<'w>) -> u32 {
        self.position_of(handlers::around(self.link, site))
    }

    fn position_of(&mut self, handlers: Vec<Handler>) -> u32 {
        let all = &mut self.inventory.handlers;
        *self.known_handlers.entry(handlers).or_insert_with_key(|handlers| {
            all.push(handlers.clone());
            all.len() as u32 - 1
        })
    }
}

impl<T: Copy> Destination<T> {
    /// The one piece of code that it names, if it does.
    pub fn code(&self) -> Option<T> {
        match self {
            Destination::Runs(code) | Destination::Escapes(code) | Destination::Lent(code) => Some(*code),
            Destination::Method(..) | Destination::Getter(_) => None,
        }
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Destination<U> {
        match self {
            Destination::Runs(to) => Destination::Runs(convert(to)),
            Destination::Escapes(to) => Destination::Escapes(convert(to)),
            Destination::Lent(to) => Destination::Lent(convert(to)),
            Destination::Method(name, base) => Destination::Method(name, base),
            Destination::Getter(name) => Destination::Getter(name),
        }
    }
}
