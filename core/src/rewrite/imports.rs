//! The imports that edits leave unused. One that was unused before may be there for its effect.

use super::File;
use super::edit::{Step, line_end, line_start, next_line};
use crate::ir::{Flags, Kind, Module, Node, Role};

/// The steps that remove them from `text`, which `after` was lowered from.
pub(super) fn newly_unused(before: &File<'_, '_>, after: &Module, text: &str) -> Vec<Step> {
    let is_left_unused = |imported: &Node<'_>| {
        imported.child(Role::Target).is_some_and(|name| {
            !imported.has(Flags::EXPORTED)
                && !before.syntax.dialect().implicit_imports.contains(&name.text())
                && !uses(after, name.text())
                && uses(before.module, name.text())
        })
    };
    let mut steps = Vec::new();
    for import in after.root().statements().filter(|statement| statement.is(Kind::Import)) {
        let unused: Vec<_> = import.all(Role::Element).filter(is_left_unused).collect();
        if unused.is_empty() {
            continue;
        }
        let range = import.span().range();
        let lines = line_start(text, range.start)..next_line(text, range.end);
        let is_on_its_lines = |other: Node<'_>| other != import && lines.contains(&other.span().range().start);
        if unused.len() < import.all(Role::Element).count() {
            steps.extend(unused.into_iter().map(item));
        } else if !after.root().statements().any(is_on_its_lines) {
            steps.push(Step::RemoveLines(lines));
        } else if !text[lines.start..line_end(text, range.end)].contains(';') {
            steps.push(Step::RemoveItem { range, keeps_comma: false });
        }
    }
    steps
}

fn item(imported: Node<'_>) -> Step {
    let span = imported.children().fold(imported.span(), |span, part| span.to(part.span()));
    Step::RemoveItem { range: span.range(), keeps_comma: false }
}

fn uses(module: &Module, name: &str) -> bool {
    let is_imported = |name: Node<'_>| name.parent().is_some_and(|parent| parent.is(Kind::Imported));
    module.root().subtree().any(|node| match node.kind() {
        Kind::Name => node.text() == name && !is_imported(node) && node.binding().is_none_or(is_imported),
        Kind::Doc => node.text().contains(&format!("@link {name}")),
        _ => false,
    })
}
