//! The imports that edits leave unused. One that was unused before may be there for its effect.

use testaudit_ir::link::Definition;
use testaudit_ir::{Flags, Kind, Module, Node, Role};

use super::edit::{Step, line_end, line_start, next_line};
use super::{Attempt, File};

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

/// Refuses to remove the last use of a module that acts when it loads, since the file's other tests may
/// rely on that.
pub(super) fn require_no_effect_lost<'w>(
    file: &File<'_, 'w>,
    statement: Node<'w>,
    is_removed: impl Fn(Node<'w>) -> bool,
) -> Attempt<()> {
    for import in file.module.root().statements().filter(|statement| statement.is(Kind::Import)) {
        let names = import.all(Role::Element).filter_map(|imported| imported.child(Role::Target));
        let uses: Vec<_> = names.flat_map(Node::occurrences).filter(|used| !import.contains(*used)).collect();
        if uses.iter().any(|used| statement.contains(*used))
            && uses.into_iter().all(&is_removed)
            && let Definition::Namespace(key) = file.link.resolve(import)
            && file.link.frontend().namespace_modules(file.link, &key).into_iter().any(acts_on_load)
        {
            return Err(format!("it is the file's last use of `{}`, which acts when it is imported", import.text()));
        }
    }
    Ok(())
}

fn acts_on_load(module: &Module) -> bool {
    module.root().statements().any(|statement| match statement.kind() {
        Kind::Call | Kind::Loop => true,
        Kind::Assign => statement.child(Role::Target).is_some_and(|target| target.is(Kind::Index)),
        Kind::Function => statement.child(Role::Annotation).is_some(),
        _ => false,
    })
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
