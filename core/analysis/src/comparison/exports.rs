//! The exports through which a test reaches production code.
//!
//! Names are compared by their definitions. But a module may offer one definition under two names, or two modules may
//! offer it, and the only test of such an alias or old import path checks that it is still there.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role, path};

use super::suite_index::SuiteIndex;
use super::{mix, mix_text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Export {
    /// A hash of what is exported, and of the project whose tests use it.
    pub definition: u64,
    /// A hash of the module that offers it, and the name that it has there.
    pub route: u64,
}

impl Export {
    /// The definitions that more than one of these exports lead to.
    pub fn with_rivals<'a>(exports: impl Iterator<Item = &'a Export>) -> FxHashSet<u64> {
        let mut first = FxHashMap::default();
        let is_rival = |export: &&Export| *first.entry(export.definition).or_insert(export.route) != export.route;
        exports.filter(is_rival).map(|export| export.definition).collect()
    }
}

/// The exports that a name or a member goes through: that of the name itself, and those of the modules before its dot.
pub fn used_by<'w>(library: &SuiteIndex<'_, 'w>, name: Node<'w>) -> impl Iterator<Item = Export> {
    // Only the end of a chain answers for it, since reading it again from each link would take quadratic time.
    let is_continued = name.role() == Role::Object && name.parent().is_some_and(|outer| outer.is(Kind::Member));
    let before = |node: &Node<'w>| node.child(Role::Object).filter(|_| node.is(Kind::Member));
    std::iter::successors((!is_continued).then_some(name), before).filter_map(|link| export_of(library, link))
}

fn export_of<'w>(library: &SuiteIndex<'_, 'w>, name: Node<'w>) -> Option<Export> {
    let link = library.link;
    let definition = link.resolve(name);
    let (home, position) = match &definition {
        Definition::Node(node) if !library.is_test_code(*node) => (node.path(), node.key().into()),
        Definition::Namespace(key) => (&**key, 0),
        _ => return None,
    };
    let offered = offer(link, name, &definition, home);
    // Only a module that is one file can offer what is defined elsewhere, and a test helper is no interface.
    let offered = offered.filter(|(module, _)| !link.frontend().is_test_code(link, module));
    let route = match offered {
        Some((module, exported)) => mix_text(mix_text(0, &module), exported),
        // A module under its own name is no export: any use of its members needs it.
        None => mix_text(mix_text(0, home), definition.node()?.name().unwrap_or_default()),
    };
    Some(Export { definition: mix(mix_text(library.project(), home), position), route })
}

/// The module that the name is taken from, and what it is called there. `None` where it can only be `home`.
fn offer<'w>(link: &Link<'w>, name: Node<'w>, definition: &Definition<'w>, home: &str) -> Option<(String, &'w str)> {
    let is_module = matches!(definition, Definition::Namespace(_));
    let imported = name.binding().and_then(Node::writer).filter(|writer| writer.is(Kind::Imported));
    let (module, exported) = match (imported, name.child(Role::Object)) {
        (Some(imported), _) if imported.text().is_empty() => return forwarding_module(imported.parent()?, home),
        (Some(imported), _) => (link.resolve(imported.parent()?), imported.text()),
        (None, Some(object)) => (link.resolve(object), name.text()),
        (None, None) => (wildcard_source(link, name, definition)?, name.text()),
    };
    let Definition::Namespace(module) = module else { return None };
    let is_one_file = link.frontend().language(&module).is_some();
    (is_one_file && !(is_module && is_called(home, exported))).then(|| (module.to_string(), exported))
}

/// A module that is taken whole and hands on another one, as `module.exports = require('./new')` does.
fn forwarding_module(import: Node<'_>, home: &str) -> Option<(String, &'static str)> {
    let specifier = Some(import.text()).filter(|text| text.starts_with("./") || text.starts_with("../"))?;
    let module = path::join(path::folder(import.path()), specifier)?;
    (!is_called(home, path::stem(&module)) && !is_called(home, path::file_name(&module))).then_some((module, ""))
}

/// Whether a module has this name of its own: that of its file, or of the folder that it stands for.
fn is_called(module: &str, name: &str) -> bool {
    path::stem(module) == name || path::file_name(path::folder(module)) == name
}

/// The last module whose names the file takes in all at once, and that offers this one.
fn wildcard_source<'w>(link: &Link<'w>, name: Node<'w>, definition: &Definition<'w>) -> Option<Definition<'w>> {
    if name.binding().is_some() {
        return None;
    }
    let imports = name.module().root().children().take_while(|statement| statement.span().start < name.span().start);
    let wildcards = imports.filter(|import| import.is(Kind::Import) && import.children().any(|all| all.text() == "*"));
    let is_one_file = |module: &Definition<'w>| matches!(module, Definition::Namespace(key) if link.frontend().language(key).is_some());
    let modules = wildcards.map(|import| link.resolve(import)).filter(is_one_file);
    modules.filter(|module| link.member(module, name.text()) == *definition).last()
}
