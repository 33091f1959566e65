//! What a language supplies. A frontend lowers, resolves and recognises; it never judges.

use std::any::Any;

use crate::link::{Definition, Link};
use crate::meaning::Meaning;
use crate::suite::Suite;
use crate::tree::{Ir, Kind, Module, Node, Role};

/// What a project's manifest says about its place in a monorepo.
#[derive(Clone, Debug, Default)]
pub struct Manifest {
    /// The names by which other manifests may depend on this project.
    pub names: Vec<String>,
    /// The names, or the folders, of the projects that this one depends on.
    pub dependencies: Vec<String>,
    /// Some dependency cannot be told from the manifest, so a change to any project may bear on this one.
    pub may_read_any: bool,
}

pub trait Frontend: Sync {
    /// Tests of one frontend and project compare with each other.
    fn name(&self) -> &str;

    /// Why the frontend reads no file at all, as with a plugin that crashed when it started.
    fn failure(&self) -> Option<&str> {
        None
    }

    /// The language of a source file as reports name it; `None` for a file of another frontend.
    fn language(&self, path: &str) -> Option<&str>;

    /// The names of the files that make a folder a project.
    fn manifests(&self) -> &[&str];

    /// The extensions of settings files that are particular to this language's tools.
    fn settings_extensions(&self) -> &[&str] {
        &[]
    }

    /// What stands before the name of a package where a file imports it. A selection searches plain text for these.
    fn import_words(&self) -> &[&str];

    fn read_manifest(&self, link: &Link<'_>, project: &str) -> Manifest;

    /// The paths that settings lead a source file to, such as the targets of its aliased imports. A selection
    /// asks this of files that it will not parse, to learn which projects read which. The paths need not exist.
    fn paths_through_settings(&self, _link: &Link<'_>, _path: &str, _source: &str) -> Vec<String> {
        Vec::new()
    }

    /// Lowers any text, however broken. It fails only where the whole file is beyond a limit.
    fn lower(&self, path: &str, source: &str) -> Result<Ir, String>;

    /// Whether the runner, under its static settings, loads this file to look for tests. It is
    /// asked of every file in the language, so it reads settings but never the file itself.
    fn is_test_file(&self, link: &Link<'_>, path: &str) -> bool;

    /// Whether a file belongs to the tests: a test file, helper, fixture or mock. Nothing in it is
    /// an entry point.
    fn is_test_code(&self, link: &Link<'_>, path: &str) -> bool;

    /// The statements of a production file that hold tests, where the runner looks for such. The file is then audited as
    /// a test file too. It is asked of every file, so it reads the file itself only if settings lead to it.
    fn test_sections<'w>(&self, _link: &Link<'w>, _path: &str) -> Vec<Node<'w>> {
        Vec::new()
    }

    /// The tests that run when the runner loads this test file.
    fn suite<'w>(&self, link: &Link<'w>, module: &'w Module) -> Suite<'w>;

    /// What a node of test code means to the framework. It is asked of the kinds in
    /// [`Meaning::may_apply_to`], once each; call it through [`Link::meaning`].
    fn meaning<'w>(&self, link: &Link<'w>, node: Node<'w>) -> Option<Meaning<'w>>;

    /// What the crates above this one ask of a language, such as its library tables. Each of them declares a type
    /// for that, and finds it here with `supplement`.
    fn supplements(&self) -> &[&'static (dyn Any + Sync)] {
        &[]
    }

    /// The namespace, class or external module that an `Import` names.
    fn import<'w>(&self, link: &Link<'w>, import: Node<'w>) -> Definition<'w>;

    /// What a name with no binding in its file means: a sibling file's definition, an inherited
    /// member, a wildcard import's, else a built-in as [`Definition::External`].
    fn free_name<'w>(&self, link: &Link<'w>, name: Node<'w>) -> Definition<'w>;

    /// The files of a [`Definition::Namespace`]. By default its key is one file's path.
    fn namespace_modules<'w>(&self, link: &Link<'w>, key: &str) -> Vec<&'w Module> {
        link.module(key).into_iter().collect()
    }

    /// What a namespace offers under `name`.
    fn namespace_member<'w>(&self, link: &Link<'w>, key: &str, name: &str) -> Definition<'w> {
        let mut found = self.namespace_modules(link, key).into_iter().map(|module| link.top_level(module, name));
        found.find(Definition::is_known).unwrap_or(Definition::Unknown)
    }

    /// All that a file declares for other files to name; ask it through [`Link::declarations_in`].
    fn declarations<'w>(&self, module: &'w Module) -> Vec<(&'w str, Node<'w>)> {
        usual_declarations(module).collect()
    }

    /// Whether a declaration belongs to its folder, so that a file elsewhere must name that folder to use it.
    fn is_packaged(&self, _declaration: Node<'_>) -> bool {
        false
    }

    /// A class's direct bases, mixins and embedded types, in lookup order.
    fn bases<'w>(&self, link: &Link<'w>, class: Node<'w>) -> Vec<Definition<'w>> {
        class.all(Role::Base).filter(|base| !base.is(Kind::Entry)).map(|base| link.type_definition(base)).collect()
    }

    /// A class's own members, with those that the language lets stand outside its body.
    fn members<'w>(&self, _link: &Link<'w>, class: Node<'w>) -> Vec<Node<'w>> {
        class.all(Role::Parameter).chain(class.all(Role::Member)).collect()
    }

    /// The class that a method belongs to; the inverse of [`Frontend::members`].
    fn owner<'w>(&self, _link: &Link<'w>, function: Node<'w>) -> Option<Node<'w>> {
        function.owner()
    }
}

impl dyn Frontend + '_ {
    /// The one of [`Frontend::supplements`] that has this type.
    pub fn supplement<T: Any>(&self) -> Option<&'static T> {
        self.supplements().iter().find_map(|&supplement| (supplement as &dyn Any).downcast_ref())
    }
}

/// The classes, functions and top-level variables of a file, as most languages declare them.
pub fn usual_declarations(module: &Module) -> impl Iterator<Item = (&str, Node<'_>)> {
    module.root().subtree().filter_map(|node| match node.kind() {
        Kind::Class | Kind::Function => Some((node.name()?, node)),
        Kind::Assign | Kind::Entry if holds_a_definition(node) => Some((node.name()?, node)),
        Kind::Name if node.binding() == Some(node) && node.scope()?.is(Kind::Module) => {
            Some((node.text(), node.writer().filter(|writer| writer.is(Kind::Assign) && !holds_a_definition(*writer))?))
        }
        _ => None,
    })
}

fn holds_a_definition(holder: Node<'_>) -> bool {
    holder.child(Role::Value).is_some_and(|value| matches!(value.kind(), Kind::Function | Kind::Class))
}
