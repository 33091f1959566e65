//! The frontend for JavaScript and TypeScript: Vitest and Jest, and the forms of Mocha, `node:test`,
//! Bun, Deno, Jasmine, tape, chai and `node:assert`.
//!
//! Invariant: it lowers, resolves and recognises. It must not know how anything is judged, or where a file's bytes
//! come from, and it never runs a settings file.

mod damage;
mod exports;
mod files;
mod fix;
mod json;
mod lower;
mod meaning;
mod nodes;
mod packages;
mod parse;
mod resolve;
mod settings;
mod suite;
mod support;
mod vocabulary;

use std::any::Any;

use testaudit_analysis::evaluate::LibraryModels;
use testaudit_analysis::language::LanguageTables;
use testaudit_ir::link::{Definition, Frontend, Link, Manifest};
use testaudit_ir::meaning::Meaning;
use testaudit_ir::suite::Suite;
use testaudit_ir::{Ir, Module, Node, path};
use testaudit_rules::rewrite::TableSyntax;

pub struct JavaScript;

impl Frontend for JavaScript {
    fn name(&self) -> &str {
        "javascript"
    }

    fn language(&self, path: &str) -> Option<&str> {
        match path::extension(path) {
            "ts" | "tsx" | "mts" | "cts" => Some("typescript"),
            "js" | "jsx" | "mjs" | "cjs" => Some("javascript"),
            _ => None,
        }
    }

    fn manifests(&self) -> &[&str] {
        &["package.json"]
    }

    fn import_words(&self) -> &[&str] {
        &["from ", "import", "require"]
    }

    fn read_manifest(&self, link: &Link<'_>, project: &str) -> Manifest {
        packages::manifest(link, project)
    }

    fn paths_through_settings(&self, link: &Link<'_>, path: &str, source: &str) -> Vec<String> {
        resolve::paths_through_settings(link, path, source)
    }

    fn lower(&self, path: &str, source: &str) -> Result<Ir, String> {
        lower::lower(path, source)
    }

    fn is_test_file(&self, link: &Link<'_>, path: &str) -> bool {
        settings::report_damage(link, path);
        let is_declarations = path::stem(path).ends_with(".d");
        let is_collected = !is_declarations && settings::collects(link, path);
        if is_collected {
            resolve::report_damage(link, path);
        }
        is_collected || !is_declarations && settings::may_drive_a_browser(link, path)
    }

    fn is_test_code(&self, link: &Link<'_>, path: &str) -> bool {
        support::holds(link, path) || settings::collects(link, path)
    }

    fn test_sections<'w>(&self, link: &Link<'w>, path: &str) -> Vec<Node<'w>> {
        suite::sections(link, path)
    }

    fn suite<'w>(&self, link: &Link<'w>, module: &'w Module) -> Suite<'w> {
        suite::read(link, module)
    }

    fn meaning<'w>(&self, link: &Link<'w>, node: Node<'w>) -> Option<Meaning<'w>> {
        meaning::of(link, node)
    }

    fn supplements(&self) -> &[&'static (dyn Any + Sync)] {
        &[&LanguageTables(&vocabulary::Libraries), &LibraryModels(&vocabulary::Libraries), &TableSyntax(&fix::Tables)]
    }

    fn import<'w>(&self, link: &Link<'w>, import: Node<'w>) -> Definition<'w> {
        resolve::import(link, import)
    }

    fn free_name<'w>(&self, link: &Link<'w>, name: Node<'w>) -> Definition<'w> {
        resolve::free_name(link, name)
    }

    fn namespace_member<'w>(&self, link: &Link<'w>, key: &str, name: &str) -> Definition<'w> {
        exports::member(link, key, name)
    }
}
