//! The credentials in one file's source code.

use testaudit_analysis::credentials::{self, Found, Literals};
use testaudit_ir::link::{InMemory, Workspace};
use testaudit_ir::{Kind, Node, Role};

use super::passed::Passed;
use crate::frontends::BUILT_IN;

pub(super) fn find(file: &str, text: &str, passed: &[Passed], has_tests: bool) -> Vec<Found> {
    let mut found = credentials::find(text);
    passed.iter().for_each(|passed| passed.find(text, &mut found));
    if !passed.is_empty() || !found.is_empty() || credentials::mentions_credential(text) {
        find_literals(file, text, passed, has_tests, &mut found);
    }
    found.retain(|found| text.get(found.range.clone()).is_some());
    found
}

/// Only the syntax tells which column a cell is in, or what an escape stands for. So the file is lowered again, alone.
fn find_literals(file: &str, text: &str, passed: &[Passed], has_tests: bool, found: &mut Vec<Found>) {
    let Some(&frontend) = BUILT_IN.iter().find(|frontend| frontend.language(file).is_some()) else { return };
    let source = InMemory::new([(file, text)]);
    let workspace = Workspace::new(&source, frontend);
    let link = workspace.link();
    let Some(module) = link.module(file) else { return };
    let runs = if has_tests { frontend.suite(&link, module).runs } else { Vec::new() };
    let named = Literals::of_tests(&link, module.root(), &runs);
    found.extend(named.places(module.root()));
    // A comment or a longer text may repeat one.
    let repeatable = named.values().map(Passed::whole).filter(Passed::is_distinctive);
    repeatable.for_each(|value| value.find(text, found));
    for (node, value) in module.root().subtree().filter_map(|node| Some((node, spelled_text(node)?))) {
        let is_passed = || {
            let printed = credentials::printed(&value);
            node.role() != Role::Key && passed.iter().any(|passed| passed.printed == printed)
        };
        // Of one literal, such as an address, the search of the text has hidden just the part that it must.
        let has_form = || credentials::is_credential("", &value);
        let is_written_plainly = || text.get(node.span().range()).is_some_and(|written| written.contains(&value));
        let is_hidden = match node.kind() {
            Kind::Text => !passed.is_empty() && is_passed() && !(has_form() && is_written_plainly()),
            _ => is_passed() || has_form(),
        };
        if is_hidden {
            found.push(Found { range: node.span().range(), length: value.chars().count() });
        }
    }
}

/// The value of a text literal, or of a whole sum of them.
fn spelled_text(node: Node<'_>) -> Option<String> {
    let is_sum = |node: Node<'_>| node.is(Kind::Operator) && node.text() == "+";
    if !node.is(Kind::Text) && (!is_sum(node) || node.parent().is_some_and(is_sum)) {
        return None;
    }
    node.subtree().filter(|part| !is_sum(*part)).map(|part| part.is(Kind::Text).then(|| part.text())).collect()
}
