//! The Java frontend: JUnit 3, 4 and 5 and TestNG, with AssertJ, Truth, Hamcrest and Mockito.
//!
//! Invariant: it lowers, resolves and recognises. It must not know how anything is judged, or where a file's bytes
//! come from.

mod annotations;
mod filters;
mod fix;
mod gradle;
mod http;
mod libraries;
mod lower;
mod manifests;
mod meaning;
mod names;
mod overloads;
mod poms;
mod project;
mod settings;
mod source_sets;
mod suite;
mod types;
mod typing;
mod vocabulary;
mod wildcards;

use std::any::Any;

use project::Build;
use testaudit_analysis::evaluate::LibraryModels;
use testaudit_analysis::language::LanguageTables;
use testaudit_ir::link::{Definition, Frontend, Link, Manifest};
use testaudit_ir::meaning::Meaning;
use testaudit_ir::suite::Suite;
use testaudit_ir::{Ir, Module, Node};
use testaudit_rules::rewrite::TableSyntax;

pub struct Java;

impl Frontend for Java {
    fn name(&self) -> &str {
        "java"
    }

    fn language(&self, path: &str) -> Option<&str> {
        path.ends_with(".java").then_some("java")
    }

    fn manifests(&self) -> &[&str] {
        manifests::MANIFESTS
    }

    fn settings_extensions(&self) -> &[&str] {
        &["gradle", "kts", "properties"]
    }

    fn import_words(&self) -> &[&str] {
        &["import"]
    }

    fn read_manifest(&self, link: &Link<'_>, project: &str) -> Manifest {
        manifests::read(link, project)
    }

    fn paths_through_settings(&self, link: &Link<'_>, path: &str, source: &str) -> Vec<String> {
        manifests::classes_named_in(link, path, source)
    }

    fn lower(&self, _path: &str, source: &str) -> Result<Ir, String> {
        lower::lower(source)
    }

    fn is_test_file(&self, link: &Link<'_>, path: &str) -> bool {
        Build::of(link, path).loads(path)
    }

    fn is_test_code(&self, link: &Link<'_>, path: &str) -> bool {
        Build::of(link, path).holds_test_code(path)
    }

    fn suite<'w>(&self, link: &Link<'w>, module: &'w Module) -> Suite<'w> {
        suite::of(link, module)
    }

    fn meaning<'w>(&self, link: &Link<'w>, node: Node<'w>) -> Option<Meaning<'w>> {
        meaning::of(link, node)
    }

    fn supplements(&self) -> &[&'static (dyn Any + Sync)] {
        &[&LanguageTables(&vocabulary::Libraries), &LibraryModels(&vocabulary::Libraries), &TableSyntax(&fix::Tables)]
    }

    fn import<'w>(&self, link: &Link<'w>, import: Node<'w>) -> Definition<'w> {
        names::qualified(link, import.path(), import.text())
    }

    fn free_name<'w>(&self, link: &Link<'w>, name: Node<'w>) -> Definition<'w> {
        typing::free_name(link, name)
    }

    fn namespace_member<'w>(&self, link: &Link<'w>, key: &str, name: &str) -> Definition<'w> {
        names::package_member(link, key, name)
    }
}
