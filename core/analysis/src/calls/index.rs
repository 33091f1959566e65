//! What each file defines by name, and which files are in its sight.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Declares, Kind, Module, Node, NodeId, Role};

/// The methods of the classes and records that a file declares outside any function, by name.
#[derive(Default)]
struct Index(FxHashMap<String, Vec<NodeId>>);

impl Index {
    fn of(link: &Link<'_>, module: &Module) -> Arc<Index> {
        link.shared(&module.path, |link| {
            let mut index = Index::default();
            link.module(&module.path).into_iter().for_each(|module| index.add(module.root()));
            index
        })
    }

    fn add(&mut self, node: Node<'_>) {
        if let Some(name) = method_name(node) {
            self.0.entry(name.to_owned()).or_default().push(node.id());
        } else if !node.is(Kind::Function) {
            node.children().for_each(|child| self.add(child));
        }
    }
}

/// The name under which a function is a member of a class or record. It does not look at any body, so that an edit
/// there leaves the index as it is.
pub fn method_name(function: Node<'_>) -> Option<&str> {
    let holder = function.parent().filter(|_| function.is(Kind::Function))?;
    match holder.kind() {
        Kind::Class | Kind::Record => function.name(),
        Kind::Entry => holder.name(),
        Kind::Assign if holder.role() == Role::Member || holder.child(Role::Target)?.is(Kind::Member) => holder.name(),
        _ => {
            let name = function.children().next().filter(|name| name.declares() == Declares::Unscoped)?;
            function.child(Role::Receiver).map(|_| name.text())
        }
    }
}

/// The members of a receiver that a class assigns, by name.
struct ReceiverWrites(FxHashMap<String, Vec<NodeId>>);

/// Where the methods of a class assign this member of their receiver.
pub(super) fn receiver_writes<'w>(link: &Link<'w>, class: Node<'w>, name: &str) -> Vec<Node<'w>> {
    let writes = link.shared(class.id(), |link| {
        let is_own_member =
            |node: &Node<'_>| node.is(Kind::Member) && node.child(Role::Object).is_some_and(Node::is_receiver);
        let members = link.node(class.id()).into_iter().flat_map(Node::subtree).filter(is_own_member);
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for member in members.filter(|member| member.writer().is_some()) {
            by_name.entry(member.text().to_owned()).or_default().push(member.id());
        }
        ReceiverWrites(by_name)
    });
    writes.0.get(name).into_iter().flatten().filter_map(|&write| link.node(write)).collect()
}

pub(super) fn methods_in<'w>(link: &Link<'w>, module: &'w Module, name: &str) -> Vec<Node<'w>> {
    let index = Index::of(link, module);
    index.0.get(name).into_iter().flatten().filter_map(|&method| link.node(method)).filter(has_a_body).collect()
}

fn has_a_body(method: &Node<'_>) -> bool {
    method.child(Role::Body).is_some()
}

/// The indexes of the files that define what some code names.
struct Sight(Vec<Arc<Index>>);

/// The methods of this name in the file of `site`, and in the files that define what its declarations or the
/// function around `site` name. A test has in sight all that its file names, since its hooks build its objects.
pub(super) fn methods_in_sight<'w>(link: &Link<'w>, site: Node<'w>, name: &str) -> Vec<Node<'w>> {
    let is_test_code = link.is_test_code(site);
    let function = site.ancestors().filter(|outer| outer.is(Kind::Function) && !is_test_code).last();
    let mut methods = Vec::new();
    for code in [site.module().root()].into_iter().chain(function) {
        let sight = link.shared(code.id(), |link| {
            let Some(code) = link.node(code.id()) else { return Sight(Vec::new()) };
            let nodes =
                if is_test_code || code.is(Kind::Function) { code.subtree().collect() } else { declarations(code) };
            Sight(modules_in_sight(link, code.module(), nodes).into_iter().map(|it| Index::of(link, it)).collect())
        });
        methods.extend(sight.0.iter().filter_map(|index| index.0.get(name)).flatten().copied());
    }
    methods.sort_unstable();
    methods.dedup();
    methods.into_iter().filter_map(|method| link.node(method)).filter(has_a_body).collect()
}

/// The nodes of a file that lie in no function.
fn declarations(root: Node<'_>) -> Vec<Node<'_>> {
    let (mut pending, mut found) = (vec![root], Vec::new());
    while let Some(node) = pending.pop() {
        found.push(node);
        pending.extend(node.children().filter(|child| !child.is(Kind::Function)));
    }
    found
}

fn modules_in_sight<'w>(link: &Link<'w>, module: &'w Module, nodes: Vec<Node<'w>>) -> Vec<&'w Module> {
    let mut spellings = FxHashSet::default();
    let mut is_new = |node: &Node<'w>| match node.kind() {
        Kind::Import | Kind::Imported => true,
        Kind::Name => node.binding().is_none() && node.role() != Role::Name && spellings.insert(node.text()),
        _ => false,
    };
    let mut modules = vec![module];
    for definition in nodes.into_iter().filter(|node| is_new(node)).map(|name| link.resolve(name)) {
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
        pending.extend(imports(link, module));
    }
    found.sort_by_key(|module| module.id);
    found
}

/// The files that a file's own imports load.
pub fn imports<'w>(link: &Link<'w>, module: &'w Module) -> Vec<&'w Module> {
    let imports = link.shared(&module.path, |link| {
        let nodes = link.module(&module.path).into_iter().flat_map(|module| module.root().subtree());
        let imports = nodes.filter(|node| matches!(node.kind(), Kind::Import | Kind::Imported));
        let loaded = imports.flat_map(|import| modules_of(link, &link.resolve(import)));
        Imports(super::referents::distinct(loaded.map(|module| module.root().id())))
    });
    imports.0.iter().filter_map(|&root| link.node(root)).map(Node::module).collect()
}
