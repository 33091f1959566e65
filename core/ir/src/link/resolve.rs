//! From a name to its definition, through imports, re-exports, members and aliases.

use super::{Definition, Link};
use crate::tree::{Kind, Module, Node, Role};

impl<'w> Link<'w> {
    /// The definition of a name, of a member of a namespace or class, or of an import.
    /// It stops at a variable, which counts by which binding it is.
    pub fn resolve(&self, node: Node<'w>) -> Definition<'w> {
        match node.kind() {
            Kind::Function | Kind::Class => return Definition::Node(node),
            Kind::Name | Kind::Member | Kind::Import | Kind::Imported => {}
            _ => return Definition::Unknown,
        }
        let node = node.binding().unwrap_or(node);
        if let Some(known) = self.definitions.borrow().get(&node.id()) {
            return known.clone();
        }
        // A cycle meets this entry and ends.
        self.definitions.borrow_mut().insert(node.id(), Definition::Unknown);
        let definition = self.deeper(|| self.resolve_anew(node));
        self.definitions.borrow_mut().insert(node.id(), definition.clone());
        definition
    }

    /// Like [`Link::resolve`], and on through variables that are written once with a function, a
    /// class or another name (`const check = it`). It stops at the last variable on the way.
    pub fn follow(&self, node: Node<'w>) -> Definition<'w> {
        let definition = match (node.kind(), node.child(Role::Object)) {
            (Kind::Member, Some(object)) => match self.resolve(node) {
                Definition::Unknown => self.member(&self.deeper(|| self.follow(object)), node.text()),
                known => known,
            },
            _ => self.resolve(node),
        };
        self.follow_definition(definition)
    }

    pub fn follow_definition(&self, definition: Definition<'w>) -> Definition<'w> {
        let value = definition.node().filter(|node| node.is(Kind::Name)).and_then(Node::only_value);
        let Some(value) = value.filter(|value| !self.following.borrow().contains(&value.id())) else {
            return definition;
        };
        self.following.borrow_mut().push(value.id());
        let aliased = self.deeper(|| self.follow(value));
        self.following.borrow_mut().pop();
        if aliased.is_known() { aliased } else { definition }
    }

    /// The expression that `node` stands for, through variables that are written once.
    pub fn value_of(&self, node: Node<'w>) -> Node<'w> {
        match self.follow(node).node() {
            Some(variable) if variable.is(Kind::Name) => variable.only_value().unwrap_or(node),
            Some(definition) => definition,
            None => node,
        }
    }

    /// The member `name` of a namespace, a class (inherited ones too) or something external.
    pub fn member(&self, owner: &Definition<'w>, name: &str) -> Definition<'w> {
        self.deeper(|| match owner {
            Definition::Namespace(key) => self.frontend().namespace_member(self, key, name),
            Definition::External(path) => Definition::external([path, ".", name].concat()),
            Definition::Node(class) if class.is(Kind::Class) => {
                self.class_member(*class, name).map_or(Definition::Unknown, Definition::Node)
            }
            _ => Definition::Unknown,
        })
    }

    /// What `module` binds to `name` at its top level, else what one of its wildcard imports offers.
    pub fn top_level(&self, module: &'w Module, name: &str) -> Definition<'w> {
        match module.top_level(name) {
            Some(binding) => self.resolve(binding),
            None => self.through_wildcards(module, name),
        }
    }

    /// The definition that the module's `*` imports of repository code give to `name`; the last wins.
    pub fn through_wildcards(&self, module: &'w Module, name: &str) -> Definition<'w> {
        let (mut pending, mut seen) = (vec![module], vec![module.id]);
        while let Some(current) = pending.pop() {
            if let Some(binding) = current.top_level(name).filter(|_| current.id != module.id) {
                return self.resolve(binding);
            }
            for import in wildcard_imports(current) {
                let Definition::Namespace(key) = self.resolve(import) else { continue };
                let modules = self.frontend().namespace_modules(self, &key);
                let fresh: Vec<_> = modules.into_iter().filter(|module| !seen.contains(&module.id)).collect();
                seen.extend(fresh.iter().map(|module| module.id));
                pending.extend(fresh);
            }
        }
        Definition::Unknown
    }

    fn resolve_anew(&self, node: Node<'w>) -> Definition<'w> {
        match node.kind() {
            Kind::Name if node.binding().is_some() => self.resolve_binding(node),
            Kind::Name if node.role() == Role::Name => node.parent().map_or(Definition::Unknown, Definition::Node),
            Kind::Name if node.owner().is_some() => Definition::Node(node),
            Kind::Name => self.frontend().free_name(self, node),
            Kind::Import => self.frontend().import(self, node),
            Kind::Imported => {
                let module = node.parent().map_or(Definition::Unknown, |import| self.resolve(import));
                if matches!(node.text(), "" | "*") { module } else { self.member(&module, node.text()) }
            }
            _ => match node.child(Role::Object) {
                Some(object) => self.member(&self.resolve(object), node.text()),
                None => Definition::Unknown,
            },
        }
    }

    fn resolve_binding(&self, binding: Node<'w>) -> Definition<'w> {
        let is_definition = |writer: &Node<'w>| matches!(writer.kind(), Kind::Function | Kind::Class);
        match binding.writer() {
            Some(imported) if imported.is(Kind::Imported) => self.resolve(imported),
            Some(first) if is_definition(&first) => {
                // Overload signatures come first, and a later definition replaces an earlier one.
                Definition::Node(binding.writes().filter_map(Node::writer).rfind(is_definition).unwrap_or(first))
            }
            _ => Definition::Node(binding),
        }
    }

    fn deeper(&self, step: impl FnOnce() -> Definition<'w>) -> Definition<'w> {
        if self.depth.get() >= self.limits().resolution_depth {
            self.note_too_deep();
            return Definition::Unknown;
        }
        self.depth.set(self.depth.get() + 1);
        let definition = step();
        self.depth.set(self.depth.get() - 1);
        definition
    }
}

/// The module's top-level imports that bring in every name.
fn wildcard_imports(module: &Module) -> impl Iterator<Item = Node<'_>> {
    let imports = module.root().children().filter(|statement| statement.is(Kind::Import));
    imports.filter(|import| import.all(Role::Element).any(|imported| imported.text() == "*"))
}
