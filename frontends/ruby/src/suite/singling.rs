//! What sets one test of a Minitest class apart from another with the same body.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, TestRun};
use testaudit_ir::{Kind, Node, Role, path};

use super::dsl;
use crate::nodes::bare_name;

/// Calls in a class that apply to all of its tests, wherever they stand.
const CLASS_WIDE: &[&str] = &[
    "attr_accessor",
    "attr_reader",
    "attr_writer",
    "delegate",
    "fixtures",
    "helper",
    "make_my_diffs_pretty!",
    "parallelize",
    "parallelize_me!",
    "private",
    "protected",
    "public",
    "tests",
];

pub(super) fn context<'w>(link: &Link<'w>, run: &TestRun<'w>) -> Vec<Context<'w>> {
    let named = is_named_elsewhere(link, run).then(|| Context::TitleIsInput("other code names the test".to_owned()));
    marks(run.declaration).into_iter().map(Context::Modifier).chain(named).collect()
}

/// The calls that stand just before a test. A plugin may apply them to that test alone, as with `tag :slow`.
fn marks(test: Node<'_>) -> Vec<Node<'_>> {
    let is_a_mark = |statement: &Node<'_>| {
        let is_known =
            |name: &str| CLASS_WIDE.contains(&name) || dsl::word_of_minitest(name).or(dsl::word(name)).is_some();
        statement.child(Role::Block).is_none() && bare_name(*statement).is_some_and(|name| !is_known(name))
    };
    let siblings = test.parent().into_iter().flat_map(Node::children).filter(|it| it.role() == test.role());
    let before: Vec<_> = siblings.take_while(|sibling| *sibling != test).collect();
    before.into_iter().rev().take_while(is_a_mark).collect()
}

/// Whether a test is called, decorated, aliased, undefined or excluded by the name of its method.
fn is_named_elsewhere<'w>(link: &Link<'w>, run: &TestRun<'w>) -> bool {
    let test = run.declaration;
    let method = match test.argument(0).and_then(Node::string) {
        Some(title) if test.name() == Some("test") => format!("test_{}", title.replace(char::is_whitespace, "_")),
        _ if test.is(Kind::Function) => test.name().unwrap_or_default().to_owned(),
        _ => return false,
    };
    let exclusions = link.files_below(&path::child(&link.project_of(test.path()), "test/excludes"), "rb");
    let mut files = [test.path()].into_iter().chain(run.class.map(Node::path)).chain(exclusions);
    files.any(|file| named_tests(link, file).contains(&method))
}

fn named_tests(link: &Link<'_>, file: &str) -> Arc<FxHashSet<String>> {
    link.shared(("tests named in", file), |link| {
        let nodes = link.module(file).into_iter().flat_map(|module| module.root().subtree());
        let uses = nodes.filter(|node| !node.is(Kind::Function) && node.role() != Role::Name);
        uses.map(Node::text).filter(|text| text.starts_with("test_")).map(str::to_owned).collect()
    })
}
