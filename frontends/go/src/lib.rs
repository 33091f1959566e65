//! The Go frontend: `go test`, with testify, Ginkgo and Gomega.
//!
//! Invariant: it lowers, resolves and recognises. It must not know how anything is judged, or where a file's bytes
//! come from.

mod constraints;
mod discovery;
mod dot_imports;
mod fix;
mod lower;
mod matchers;
mod meaning;
mod modules;
mod packages;
mod suite;
mod typing;
mod vocabulary;

use std::any::Any;

use testaudit_analysis::evaluate::LibraryModels;
use testaudit_analysis::language::LanguageTables;
use testaudit_ir::link::{Definition, Frontend, Link, Manifest};
use testaudit_ir::meaning::Meaning;
use testaudit_ir::suite::Suite;
use testaudit_ir::{Ir, Module, Node, Role, path};
use testaudit_rules::rewrite::TableSyntax;

pub struct Go;

impl Frontend for Go {
    fn name(&self) -> &str {
        "go"
    }

    fn language(&self, file: &str) -> Option<&str> {
        (path::extension(file) == "go").then_some("go")
    }

    fn manifests(&self) -> &[&str] {
        &[modules::MANIFEST]
    }

    fn settings_extensions(&self) -> &[&str] {
        &["work"]
    }

    fn import_words(&self) -> &[&str] {
        &["import"]
    }

    fn read_manifest(&self, link: &Link<'_>, project: &str) -> Manifest {
        modules::manifest(link, project)
    }

    fn lower(&self, _file: &str, source: &str) -> Result<Ir, String> {
        lower::lower(source)
    }

    fn is_test_file(&self, link: &Link<'_>, file: &str) -> bool {
        discovery::is_test_file(link, file)
    }

    fn is_test_code(&self, link: &Link<'_>, file: &str) -> bool {
        discovery::is_test_code(link, file)
    }

    fn suite<'w>(&self, link: &Link<'w>, module: &'w Module) -> Suite<'w> {
        suite::of(link, module)
    }

    fn meaning<'w>(&self, link: &Link<'w>, node: Node<'w>) -> Option<Meaning<'w>> {
        meaning::of(link, node)
    }

    fn supplements(&self) -> &[&'static (dyn Any + Sync)] {
        &[
            &LanguageTables(&vocabulary::GoVocabulary),
            &LibraryModels(&vocabulary::GoVocabulary),
            &TableSyntax(&fix::Tables),
        ]
    }

    fn import<'w>(&self, link: &Link<'w>, import: Node<'w>) -> Definition<'w> {
        packages::import(link, import)
    }

    fn is_packaged(&self, declaration: Node<'_>) -> bool {
        declaration.child(Role::Receiver).is_none() && declaration.role() != Role::Member
    }

    fn free_name<'w>(&self, link: &Link<'w>, name: Node<'w>) -> Definition<'w> {
        packages::free_name(link, name)
    }

    fn namespace_modules<'w>(&self, link: &Link<'w>, folder: &str) -> Vec<&'w Module> {
        packages::modules_of(link, folder)
    }

    fn namespace_member<'w>(&self, link: &Link<'w>, folder: &str, name: &str) -> Definition<'w> {
        packages::member(link, folder, name)
    }

    fn members<'w>(&self, link: &Link<'w>, class: Node<'w>) -> Vec<Node<'w>> {
        class.all(Role::Member).chain(packages::methods(link, class)).collect()
    }

    fn owner<'w>(&self, link: &Link<'w>, function: Node<'w>) -> Option<Node<'w>> {
        packages::owner(link, function)
    }
}
