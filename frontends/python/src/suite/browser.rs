//! Files that drive a browser, which are not audited.

use testaudit_ir::link::Link;
use testaudit_ir::suite::TestRun;
use testaudit_ir::{Kind, Module, Node, Role};

use super::fixtures;
use crate::imports::top_name;
use crate::names::own_statements;

const LIBRARIES: &[(&str, &str)] = &[
    ("playwright", "Playwright"),
    ("pytest_playwright", "Playwright"),
    ("selenium", "Selenium"),
    ("seleniumbase", "Selenium"),
    ("splinter", "Selenium"),
];

pub(super) fn framework<'w>(link: &Link<'w>, module: &'w Module, runs: &[TestRun<'w>]) -> Option<&'static str> {
    let imported = own_statements(module.root()).into_iter().find_map(|statement| library(link, statement));
    // A browser that only some tests ask for leaves the others worth auditing.
    imported.or_else(|| runs.iter().map(|run| through_fixture(link, run)).reduce(Option::and)?)
}

fn library<'w>(link: &Link<'w>, import: Node<'w>) -> Option<&'static str> {
    let (_, name) =
        LIBRARIES.iter().find(|(library, _)| import.is(Kind::Import) && *library == top_name(import.text()))?;
    link.resolve(import).external_path().map(|_| *name)
}

fn through_fixture<'w>(link: &Link<'w>, run: &TestRun<'w>) -> Option<&'static str> {
    run.function?.all(Role::Parameter).find_map(|parameter| {
        let name = parameter.child(Role::Target)?;
        match fixtures::in_scope(run).rfind(|provider| *provider.name == *name.text()) {
            Some(provider) => {
                provider.code.subtree().find_map(|name| library(link, name.binding()?.writer()?.parent()?))
            }
            None if name.text() == "selenium" => Some("Selenium"),
            None => {
                let navigates = name.occurrences().filter_map(Node::parent).any(|member| member.text() == "goto");
                (name.text() == "page" && navigates).then_some("Playwright")
            }
        }
    })
}
