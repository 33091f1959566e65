//! What a module offers under each name.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Flags, Kind, Module, Node, NodeId, Role};

use crate::lower::{EXPORT, TYPE_PREFIX};
use crate::nodes::{eager, uncast};

/// The key of the value that replaces a CommonJS module as a whole.
const WHOLE: &str = "";

#[derive(Default)]
struct Exports {
    named: FxHashMap<String, NodeId>,
    /// Imports and objects whose every name is offered too.
    spread: Vec<NodeId>,
}

pub(crate) fn member<'w>(link: &Link<'w>, file: &str, name: &str) -> Definition<'w> {
    let (mut pending, mut seen) = (vec![file.to_owned()], FxHashSet::default());
    let mut outside = None;
    while let Some(current) = pending.pop() {
        let exports = exports_of(link, &current);
        if let Some(node) = exports.named.get(name).and_then(|&id| link.node(id)) {
            return definition(link, node);
        }
        if name == "default" {
            return whole(link, file).unwrap_or_else(|| Definition::namespace(file));
        }
        for source in exports.spread.iter().chain(exports.named.get(WHOLE)).filter_map(|&id| link.node(id)) {
            match link.follow(source) {
                Definition::Namespace(key) if seen.insert(key.clone()) => pending.push(key.to_string()),
                package @ Definition::External(_) => outside = outside.or(Some(package)),
                class if class.class().is_some() => return link.member(&class, name),
                _ => {}
            }
        }
    }
    outside.map_or(Definition::Unknown, |package| link.member(&package, name))
}

/// What `module.exports` is set to, unless that is an object literal, which is a namespace.
pub(crate) fn whole<'w>(link: &Link<'w>, file: &str) -> Option<Definition<'w>> {
    Some(definition(link, link.node(*exports_of(link, file).named.get(WHOLE)?)?))
}

pub(crate) fn lists(link: &Link<'_>, file: &str, name: &str) -> bool {
    exports_of(link, file).named.contains_key(name)
}

/// The expression or declaration that a file itself exports under a name. It follows no import.
pub(crate) fn exported_node<'w>(link: &Link<'w>, file: &str, name: &str) -> Option<Node<'w>> {
    let listed = exports_of(link, file).named.get(name).and_then(|&id| link.node(id));
    let replaced =
        || link.module(file)?.root().statements().filter_map(|statement| common_export(statement, WHOLE)).last();
    listed.or_else(|| (name == "default").then(replaced)?)
}

fn definition<'w>(link: &Link<'w>, node: Node<'w>) -> Definition<'w> {
    match node.kind() {
        Kind::Name | Kind::Import | Kind::Imported => link.resolve(node),
        Kind::Member => Some(link.resolve(node)).filter(Definition::is_known).unwrap_or(Definition::Node(node)),
        _ => Definition::Node(node),
    }
}

fn exports_of(link: &Link<'_>, file: &str) -> Arc<Exports> {
    link.shared(file, |link| link.module(file).map(Exports::of).unwrap_or_default())
}

impl Exports {
    fn of(module: &Module) -> Exports {
        let mut exports = Exports::default();
        for statement in module.root().statements() {
            if statement.has(Flags::EXPORTED) {
                exports.add_declaration(statement);
            } else if statement.is(Kind::Other) && statement.tag() == EXPORT {
                exports.add_record(statement);
            } else {
                eager(statement).for_each(|node| exports.add_common(node));
            }
        }
        exports
    }

    fn add(&mut self, name: &str, node: Node<'_>) {
        let value = last_value(node);
        let literal = Some(value.only_value().filter(|_| value.is(Kind::Name)).map_or(value, uncast));
        match literal.filter(|literal| name == WHOLE && literal.is(Kind::Record)) {
            Some(record) => self.add_record_with_additions(record, value),
            None => drop(self.named.insert(name.to_owned(), value.id())),
        }
    }

    fn add_declaration(&mut self, statement: Node<'_>) {
        if statement.is(Kind::Import) {
            for imported in statement.all(Role::Element) {
                match imported.child(Role::Target) {
                    Some(alias) => self.add(alias.text(), imported),
                    None => self.spread.push(statement.id()),
                }
            }
            return;
        }
        let pattern = statement.child(Role::Name).or_else(|| statement.child(Role::Target));
        let declared = pattern.into_iter().flat_map(Node::subtree).filter(|name| name.writer() == Some(statement));
        for name in declared.filter(|name| name.is(Kind::Name) && !name.text().starts_with(TYPE_PREFIX)) {
            self.add(name.text(), name);
        }
    }

    fn add_record(&mut self, record: Node<'_>) {
        for element in record.all(Role::Element) {
            match (element.name(), element.child(Role::Value)) {
                (Some(name), value) if name != WHOLE || record.tag() == EXPORT => {
                    self.add(name, value.unwrap_or(element))
                }
                (None, Some(spread)) if element.is(Kind::Spread) => self.spread.push(spread.id()),
                _ => {}
            }
        }
    }

    /// `const api = {}; api.add = add; module.exports = api`.
    fn add_record_with_additions(&mut self, record: Node<'_>, variable: Node<'_>) {
        self.add_record(record);
        for member in variable.occurrences().filter_map(Node::parent).filter(|parent| parent.is(Kind::Member)) {
            if let Some(value) = member.initializer().filter(|_| member.enclosing(Kind::Function).is_none()) {
                self.add(member.text(), value);
            }
        }
    }

    fn add_common(&mut self, node: Node<'_>) {
        let target = node.child(Role::Target).filter(|_| node.is(Kind::Assign));
        if let Some(value) = common_export(node, WHOLE) {
            self.add(WHOLE, value);
        } else if let Some(name) = target.filter(|target| target.is(Kind::Member)).map(Node::text)
            && let Some(value) = common_export(node, name)
        {
            self.add(name, value);
        } else if node.is(Kind::Call) && node.name() == Some("assign") && node.argument(0).is_some_and(is_exports) {
            node.positional()
                .skip(1)
                .filter(|source| source.is(Kind::Record))
                .for_each(|record| self.add_record(record));
        }
    }
}

/// The value in `exports.name = value`, or for [`WHOLE`] in `module.exports = value`.
fn common_export<'w>(assign: Node<'w>, name: &str) -> Option<Node<'w>> {
    let target = assign.child(Role::Target).filter(|target| target.is(Kind::Member))?;
    let exported = if name == WHOLE { target } else { target.child(Role::Object)? };
    target.initializer().filter(|_| is_exports(exported))
}

fn is_exports(node: Node<'_>) -> bool {
    let is_free = |name: Node<'_>, text| name.is(Kind::Name) && name.text() == text && name.binding().is_none();
    let of_module = node.child(Role::Object).is_some_and(|object| is_free(object, "module"));
    is_free(node, "exports") || of_module && node.text() == "exports"
}

/// The `value` of `a = b = value`.
fn last_value(mut node: Node<'_>) -> Node<'_> {
    while let Some(value) = uncast(node).child(Role::Value).filter(|_| uncast(node).is(Kind::Assign)) {
        node = value;
    }
    uncast(node)
}
