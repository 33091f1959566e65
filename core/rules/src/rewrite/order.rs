//! Where a runner orders tests by name, a new name moves a test. That is safe only if no state
//! carries over from one test to the next.

use rustc_hash::FxHashSet;
use testaudit_analysis::comparison::explain;
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::{Attempt, Merge, require};

impl<'w> Merge<'_, 'w> {
    /// Refuses tests that may be steps in a sequence.
    pub fn require_any_order(&self) -> Attempt<()> {
        let link = self.file.link;
        let is_numbered = |name: &str| {
            let rest = name.trim_start_matches("test").trim_start_matches('_');
            rest.starts_with(|letter: char| letter.is_ascii_digit())
        };
        let mut names = self.rows.iter().filter_map(|row| row.run.declaration.name());
        require(!names.any(is_numbered), "their names are numbered, and a new name would change when they run")?;
        let shared = explain::account(link, &self.file.runs, self.run).shared_state;
        let kept = || {
            lasting_state(link, self.run.hooks().chain([self.function]).collect()).map(|it| format!("`{}`", it.text()))
        };
        match shared.or_else(kept) {
            Some(state) => Err(format!("a new name would change when they run, and they share state: {state}")),
            None => Ok(()),
        }
    }
}

/// A variable that outlives a test and may change, in any code that `pending` may lead to.
fn lasting_state<'w>(link: &Link<'w>, mut pending: Vec<Node<'w>>) -> Option<Node<'w>> {
    let mut seen: FxHashSet<_> = pending.iter().copied().collect();
    while let Some(code) = pending.pop() {
        // A test's declared types say what its objects are. Those of other code would lead to everything.
        let follows_types = link.frontend().is_test_code(link, code.path());
        let is_use = |node: &Node<'w>| {
            matches!(node.kind(), Kind::Name | Kind::Member)
                && node.role() != Role::Name
                && (follows_types || node.role() != Role::Type)
        };
        for used in code.subtree().filter(is_use) {
            let on_receiver = || {
                used.child(Role::Object).filter(|object| object.is_receiver())?;
                link.class_member(used.enclosing(Kind::Class)?, used.text())
            };
            let Some(definition) = link.resolve(used).node().or_else(on_receiver) else { continue };
            if definition.is(Kind::Name) && lasts(definition) && may_change(link, definition, used) {
                return Some(definition);
            }
            let further = if definition.is(Kind::Name) { definition.writer() } else { Some(definition) };
            pending.extend(further.filter(|further| !code.contains(*further) && seen.insert(*further)));
        }
    }
    None
}

/// Whether a variable belongs to a module or a class, and not to a call or an object.
fn lasts(variable: Node<'_>) -> bool {
    variable.enclosing(Kind::Function).is_none()
        && variable.writer().is_some_and(|writer| {
            writer.is(Kind::Assign)
                && !writer.has(Flags::ENUMERATOR)
                && (variable.owner().is_none() || writer.has(Flags::STATIC))
        })
}

fn may_change<'w>(link: &Link<'w>, variable: Node<'w>, used: Node<'w>) -> bool {
    let mut access = used;
    while let Some(outer) = access.parent().filter(|_| access.role() == Role::Object) {
        access = outer;
    }
    let is_in_function = used.enclosing(Kind::Function).is_some();
    let is_called_for_effect = access != used
        && access.role() == Role::Callee
        && access.parent().is_some_and(|it| it.role() == Role::Statement);
    let holds_state = |value: Node<'w>| match value.kind() {
        Kind::Collection | Kind::Record if value.tag() != "tuple" => {
            is_called_for_effect || value.child(Role::Element).is_none()
        }
        Kind::Construct => is_called_for_effect || access != used && !value.children().any(|it| it.is(Kind::Text)),
        Kind::Call => {
            let builds_own_class = value.child(Role::Callee).is_some_and(|it| link.follow(it).class().is_some());
            builds_own_class || value.child(Role::Argument).is_none()
        }
        _ => false,
    };
    is_in_function && (access.writer().is_some() || variable.initializer().is_some_and(holds_state))
}
