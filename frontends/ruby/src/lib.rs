//! The Ruby frontend: RSpec suites and the code that they test.
//!
//! Invariant: it lowers, resolves and recognises, and never judges.

mod fix;
mod gems;
mod lower;
mod resolve;
mod rspec;
mod vocabulary;

use std::any::Any;

use testaudit_analysis::evaluate::LibraryModels;
use testaudit_analysis::language::LanguageTables;
use testaudit_ir::link::{Definition, Frontend, Link, Manifest, in_test_folder};
use testaudit_ir::meaning::Meaning;
use testaudit_ir::suite::Suite;
use testaudit_ir::{Ir, Module, Node, path};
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

    fn read_manifest(&self, link: &Link<'_>, project: &str) -> Manifest {
        gems::manifest(link, project)
    }

    fn lower(&self, _path: &str, source: &str) -> Result<Ir, String> {
        lower::lower(source)
    }

    fn is_test_file(&self, link: &Link<'_>, path: &str) -> bool {
        rspec::is_collected(link, path)
    }

    fn is_test_code(&self, link: &Link<'_>, path: &str) -> bool {
        lies_with_tests(link, path) || rspec::is_collected(link, path) || rspec::is_shipped_support(link, path)
    }

    fn suite<'w>(&self, link: &Link<'w>, module: &'w Module) -> Suite<'w> {
        rspec::suite(link, module)
    }

    fn meaning<'w>(&self, _link: &Link<'w>, node: Node<'w>) -> Option<Meaning<'w>> {
        rspec::meaning(node)
    }

    fn supplements(&self) -> &[&'static (dyn Any + Sync)] {
        &[&LanguageTables(&vocabulary::Libraries), &LibraryModels(&vocabulary::Libraries), &TableSyntax(&fix::Tables)]
    }

    /// A `require` binds no name: constants are found by [`Frontend::free_name`].
    fn import<'w>(&self, link: &Link<'w>, import: Node<'w>) -> Definition<'w> {
        resolve::required_files(link, import)
            .first()
            .map_or_else(|| Definition::external(import.text()), Definition::namespace)
    }

    fn free_name<'w>(&self, link: &Link<'w>, name: Node<'w>) -> Definition<'w> {
        resolve::free_name(link, name)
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

/// Whether a name, or a path such as `::Shop::Cart`, is a constant's.
fn is_constant(name: &str) -> bool {
    name.starts_with(|first: char| first.is_uppercase() || first == ':')
}

fn lies_with_tests(link: &Link<'_>, path: &str) -> bool {
    path.ends_with("_spec.rb") && !path.split('/').any(|folder| matches!(folder, "lib" | "app"))
        || in_test_folder(&link.project_of(path), path)
}
