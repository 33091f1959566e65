//! The Ruby frontend: RSpec and Minitest suites and the code that they test.
//!
//! Invariant: it lowers, resolves and recognises. It must not know how anything is judged, or where a file's bytes
//! come from.

mod command_line;
mod discovery;
mod fix;
mod gems;
mod http;
mod lower;
mod minitest;
mod nodes;
mod requires;
mod resolve;
mod spelling;
mod suite;
mod vocabulary;

use std::any::Any;

use testaudit_analysis::evaluate::LibraryModels;
use testaudit_analysis::language::LanguageTables;
use testaudit_ir::link::{Definition, Frontend, Link, Manifest, usual_declarations};
use testaudit_ir::meaning::Meaning;
use testaudit_ir::suite::Suite;
use testaudit_ir::{Ir, Kind, Module, Node, path};
use testaudit_rules::rewrite::TableSyntax;

pub struct Ruby;

impl Frontend for Ruby {
    fn name(&self) -> &str {
        "ruby"
    }

    fn language(&self, path: &str) -> Option<&str> {
        (path::extension(path) == "rb").then_some("ruby")
    }

    fn manifests(&self) -> &[&str] {
        gems::MANIFESTS
    }

    fn settings_extensions(&self) -> &[&str] {
        &["gemspec"]
    }

    fn import_words(&self) -> &[&str] {
        &["require"]
    }

    fn read_manifest(&self, link: &Link<'_>, project: &str) -> Manifest {
        gems::manifest(link, project)
    }

    fn lower(&self, _path: &str, source: &str) -> Result<Ir, String> {
        lower::lower(source)
    }

    fn is_test_file(&self, link: &Link<'_>, path: &str) -> bool {
        discovery::is_collected(link, path)
    }

    fn is_test_code(&self, link: &Link<'_>, path: &str) -> bool {
        discovery::lies_with_tests(link, path)
            || discovery::is_collected(link, path)
            || discovery::is_shipped_support(link, path)
    }

    fn suite<'w>(&self, link: &Link<'w>, module: &'w Module) -> Suite<'w> {
        suite::suite(link, module)
    }

    fn meaning<'w>(&self, link: &Link<'w>, node: Node<'w>) -> Option<Meaning<'w>> {
        suite::meaning(link, node)
    }

    fn supplements(&self) -> &[&'static (dyn Any + Sync)] {
        &[&LanguageTables(&vocabulary::Libraries), &LibraryModels(&vocabulary::Libraries), &TableSyntax(&fix::Tables)]
    }

    /// A `require` binds no name: constants are found by [`Frontend::free_name`].
    fn import<'w>(&self, link: &Link<'w>, import: Node<'w>) -> Definition<'w> {
        requires::required_files(link, import)
            .first()
            .map_or_else(|| Definition::external(import.text()), Definition::namespace)
    }

    fn free_name<'w>(&self, link: &Link<'w>, name: Node<'w>) -> Definition<'w> {
        resolve::free_name(link, name)
    }

    fn declarations<'w>(&self, module: &'w Module) -> Vec<(&'w str, Node<'w>)> {
        // A variable at the top level is private to its file.
        let definitions =
            usual_declarations(module).filter(|(_, node)| matches!(node.kind(), Kind::Class | Kind::Function));
        let registered = suite::named_shared_groups(module).chain(vocabulary::factories(module));
        definitions.chain(resolve::assigned_constants(module)).chain(registered).collect()
    }

    fn bases<'w>(&self, link: &Link<'w>, class: Node<'w>) -> Vec<Definition<'w>> {
        resolve::bases(link, class)
    }

    fn members<'w>(&self, link: &Link<'w>, class: Node<'w>) -> Vec<Node<'w>> {
        resolve::members(link, class)
    }

    fn owner<'w>(&self, link: &Link<'w>, function: Node<'w>) -> Option<Node<'w>> {
        function.owner().map(|opening| resolve::main_opening(link, opening))
    }
}
