//! What each file defines by name, and which files are in its sight.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Module, Node, NodeId, Role};

#[derive(Default)]
struct Index {
    /// The functions that are members of a class or record.
    methods: FxHashMap<String, Vec<NodeId>>,
    /// The members of a receiver, where they are assigned.
    receiver_writes: FxHashMap<String, Vec<NodeId>>,
}

impl Index {
    fn of(link: &Link<'_>, module: &Module) -> Arc<Index> {
        link.shared(&module.path, |link| {
            let mut index = Index::default();
            for node in link.module(&module.path).into_iter().flat_map(|module| module.root().subtree()) {
                if let Some(name) = method_name(node) {
                    index.methods.entry(name.to_owned()).or_default().push(node.id());
                } else if node.is(Kind::Member)
                    && node.writer().is_some()
                    && node.child(Role::Object).is_some_and(Node::is_receiver)
                {
                    index.receiver_writes.entry(node.text().to_owned()).or_default().push(node.id());
                }
            }
            index
        })
    }
}

/// The name under which a function with a body is a member of a class or record.
fn method_name(function: Node<'_>) -> Option<&str> {
    let holder = function.parent().filter(|_| function.is(Kind::Function) && function.child(Role::Body).is_some())?;
    match holder.kind() {
        Kind::Class | Kind::Record => function.name(),
        Kind::Entry => holder.name(),
        Kind::Assign if holder.role() == Role::Member || holder.child(Role::Target)?.is(Kind::Member) => holder.name(),
        _ => function.child(Role::Receiver).and(function.name()),
    }
}

pub(super) fn receiver_writes<'w>(link: &Link<'w>, module: &'w Module, name: &str) -> Vec<Node<'w>> {
    let index = Index::of(link, module);
    index.receiver_writes.get(name).into_iter().flatten().filter_map(|&write| link.node(write)).collect()
}

pub(super) fn methods_in<'w>(link: &Link<'w>, module: &'w Module, name: &str) -> Vec<Node<'w>> {
    let index = Index::of(link, module);
    index.methods.get(name).into_iter().flatten().filter_map(|&method| link.node(method)).collect()
}

/// The indexes of a file, and of the files that define what it names.
struct Sight(Vec<Arc<Index>>);

/// The methods of this name in a file and in the files that define what it names.
pub(super) fn methods_in_sight<'w>(link: &Link<'w>, module: &'w Module, name: &str) -> Vec<Node<'w>> {
    let sight = link.shared(&module.path, |link| {
        let modules = link.module(&module.path).map(|module| modules_in_sight(link, module)).unwrap_or_default();
        Sight(modules.into_iter().map(|module| Index::of(link, module)).collect())
    });
    let methods = sight.0.iter().filter_map(|index| index.methods.get(name)).flatten();
    methods.filter_map(|&method| link.node(method)).collect()
}

fn modules_in_sight<'w>(link: &Link<'w>, module: &'w Module) -> Vec<&'w Module> {
    let mut spellings = FxHashSet::default();
    let mut is_new = |node: &Node<'w>| match node.kind() {
        Kind::Import | Kind::Imported => true,
        Kind::Name => node.binding().is_none() && node.role() != Role::Name && spellings.insert(node.text()),
        _ => false,
    };
    let mut modules = vec![module];
    for definition in module.root().subtree().filter(|node| is_new(node)).map(|name| link.resolve(name)) {
        match definition {
            Definition::Node(class) if class.is(Kind::Class) => {
                modules.extend(link.classes_of(class).into_iter().map(Node::module));
            }
            other => modules.extend(modules_of(link, &other)),
        }
    }
    modules.sort_by_key(|module| module.id);
    modules.dedup_by_key(|module| module.id);
    modules
}

pub(super) fn modules_of<'w>(link: &Link<'w>, definition: &Definition<'w>) -> Vec<&'w Module> {
    match definition {
        Definition::Node(node) => vec![node.module()],
        Definition::Namespace(key) => link.frontend().namespace_modules(link, key),
        _ => Vec::new(),
    }
}

/// The roots of the files that a file's imports load.
struct Imports(Vec<NodeId>);

/// The files that are loaded along with these, through imports at any depth, and these themselves. They are sorted.
pub fn imported_modules<'w>(link: &Link<'w>, modules: impl IntoIterator<Item = &'w Module>) -> Vec<&'w Module> {
    let (mut pending, mut found, mut seen) = (Vec::from_iter(modules), Vec::new(), FxHashSet::default());
    while let Some(module) = pending.pop() {
        if !seen.insert(module.id) {
            continue;
        }
        found.push(module);
        let imports = link.shared(&module.path, |link| {
            let nodes = link.module(&module.path).into_iter().flat_map(|module| module.root().subtree());
            let imports = nodes.filter(|node| matches!(node.kind(), Kind::Import | Kind::Imported));
            let loaded = imports.flat_map(|import| modules_of(link, &link.resolve(import)));
            Imports(super::referents::distinct(loaded.map(|module| module.root().id())))
        });
        pending.extend(imports.0.iter().filter_map(|&root| link.node(root)).map(Node::module));
    }
    found.sort_by_key(|module| module.id);
    found
}
