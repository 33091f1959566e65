//! The frontend for Python: pytest and unittest.
//!
//! Invariant: it lowers, resolves and recognises. It must not know how anything is judged, or where a file's bytes
//! come from.

mod assertions;
mod command_line;
mod exports;
mod fix;
mod imports;
mod lower;
mod meaning;
mod names;
mod project;
mod sections;
mod settings;
mod suite;
mod vocabulary;

use std::any::Any;

use project::Project;
use settings::Settings;
use testaudit_analysis::evaluate::LibraryModels;
use testaudit_analysis::language::LanguageTables;
use testaudit_ir::link::{Definition, Frontend, Link, Manifest};
use testaudit_ir::meaning::Meaning;
use testaudit_ir::suite::Suite;
use testaudit_ir::{Ir, Kind, Module, Node, Role, path};
use testaudit_rules::rewrite::TableSyntax;
use testaudit_syntax::folders::in_test_folder;

pub struct Python;

impl Frontend for Python {
    fn name(&self) -> &str {
        "python"
    }

    fn language(&self, path: &str) -> Option<&str> {
        path.ends_with(".py").then_some("python")
    }

    fn manifests(&self) -> &[&str] {
        project::MANIFESTS
    }

    fn import_words(&self) -> &[&str] {
        &["from ", "import"]
    }

    fn read_manifest(&self, link: &Link<'_>, project: &str) -> Manifest {
        Project::at(link, project).manifest_with_packages(link)
    }

    fn lower(&self, _path: &str, source: &str) -> Result<Ir, String> {
        lower::lower(source)
    }

    fn is_test_file(&self, link: &Link<'_>, path: &str) -> bool {
        Project::check_manifests(link, &link.project_of(path));
        Settings::of(link, path).runner(link, path).is_some()
    }

    fn is_test_code(&self, link: &Link<'_>, path: &str) -> bool {
        let settings = Settings::of(link, path);
        matches!(path::file_name(path), "conftest.py" | "tests.py")
            || in_test_folder(&link.project_of(path), path)
            || settings.names_a_test_file(path)
            || settings.keeps_tests_apart_in(path)
            // Django projects keep the base class of their test cases there.
            || path::file_name(path) == "test.py" && link.text(path).is_some_and(|text| text.contains("TestCase):"))
    }

    fn suite<'w>(&self, link: &Link<'w>, module: &'w Module) -> Suite<'w> {
        suite::collect(link, module)
    }

    fn meaning<'w>(&self, link: &Link<'w>, node: Node<'w>) -> Option<Meaning<'w>> {
        meaning::of(link, node)
    }

    fn supplements(&self) -> &[&'static (dyn Any + Sync)] {
        &[&LanguageTables(&vocabulary::Libraries), &LibraryModels(&vocabulary::Libraries), &TableSyntax(&fix::Tables)]
    }

    fn import<'w>(&self, link: &Link<'w>, import: Node<'w>) -> Definition<'w> {
        imports::import(link, import)
    }

    fn free_name<'w>(&self, link: &Link<'w>, name: Node<'w>) -> Definition<'w> {
        exports::free_name(link, name)
    }

    fn namespace_member<'w>(&self, link: &Link<'w>, key: &str, name: &str) -> Definition<'w> {
        imports::namespace_member(link, key, name)
    }

    fn bases<'w>(&self, link: &Link<'w>, class: Node<'w>) -> Vec<Definition<'w>> {
        // A name that is defined twice means what it did when the class statement ran.
        let earlier_class = |base: Node<'w>| {
            let writer = base.writes().filter_map(Node::writer).rfind(|writer| writer.precedes(class));
            writer.filter(|writer| matches!(writer.kind(), Kind::Class | Kind::Imported)).map(|it| link.follow(it))
        };
        let bases = class.all(Role::Base).filter(|base| !base.is(Kind::Entry));
        let definitions = bases.map(|base| earlier_class(base).unwrap_or_else(|| link.type_definition(base)));
        definitions.filter(|base| !base.is_external("object")).collect()
    }

    fn members<'w>(&self, _link: &Link<'w>, class: Node<'w>) -> Vec<Node<'w>> {
        let mut members = names::own_statements(class);
        // The last definition of a name is the one that is found, and reading a property runs its getter.
        members.sort_by_key(|member| {
            !member.all(Role::Annotation).any(|it| matches!(it.name(), Some("setter" | "deleter")))
        });
        members
    }

    fn owner<'w>(&self, _link: &Link<'w>, function: Node<'w>) -> Option<Node<'w>> {
        let scope = function.ancestors().find(|node| matches!(node.kind(), Kind::Class | Kind::Function));
        scope.filter(|scope| scope.is(Kind::Class) && function.tag() != "lambda")
    }
}
