//! What each step may change for the steps after it, by its effects.

use testaudit_ir::meaning::{Check, Meaning};
use testaudit_ir::suite::TestRun;
use testaudit_ir::{Kind, Node, Role};

use super::objects::{self, Objects};
use super::rejected;
use super::statements::Statement;
use crate::comparison::checks;
use crate::comparison::compare::Body;
use crate::effects::{self, Access, Action, Escape, Flow, Root};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Nothing,
    /// The objects that it names.
    Own,
    Anything,
}

pub(super) struct Change {
    /// The locals that it spells out.
    named: Objects,
    /// Those, and the objects that they may hold or be held by.
    objects: Objects,
    /// The local that it gives a value. When that value was read counts for the steps that use it.
    declared: Objects,
    extent: Extent,
}

impl Change {
    pub fn may_affect(&self, later: &Change) -> bool {
        match self.extent {
            Extent::Nothing => self.declared & later.named != 0,
            Extent::Own => self.objects & later.objects != 0,
            Extent::Anything => true,
        }
    }
}

/// Each statement is looked at alone, so that what follows it cannot change its hash.
pub(super) fn of<'w>(body: &Body<'_, '_, 'w>, run: &TestRun<'w>, statements: &[Statement]) -> Vec<Change> {
    let rejected = rejected::steps(body, run, statements);
    let is_rejected = |statement: &Statement| rejected.contains(&body.reading.tokens[statement.start].node.id());
    let extent = |statement| if is_rejected(statement) { Extent::Nothing } else { extent_of(body, statement) };
    let extents: Vec<_> = statements.iter().map(extent).collect();
    // A local may be another name for an object that was only read.
    let links = |position: usize| {
        extents[position] != Extent::Nothing
            || statements[position].declares.is_some() && !is_rejected(&statements[position])
    };
    let (named, objects) = (objects::trace(body, statements, |_| false), objects::trace(body, statements, links));
    let change = |(position, statement): (usize, &Statement)| Change {
        named: named[position],
        objects: objects[position],
        declared: statement.declares.map_or(0, |(number, _)| 1 << number),
        extent: extents[position],
    };
    statements.iter().enumerate().map(change).collect()
}

fn extent_of<'w>(body: &Body<'_, '_, 'w>, statement: &Statement) -> Extent {
    let (link, tokens) = (body.link, &body.reading.tokens);
    let node = tokens[statement.start].node;
    let code = match statement.declares {
        _ if statement.is_constant => return Extent::Nothing,
        _ if statement.objects == Objects::MAX => return Extent::Anything,
        _ if is_definition(node) => return Extent::Own,
        Some((_, value)) => tokens[value].node,
        None if checks::only_checks(link, node) || checks_a_kept_error(body, node) => {
            let checked = node.child(Role::Condition).unwrap_or(node);
            return if checks::may_change_objects(link, checked) { Extent::Own } else { Extent::Nothing };
        }
        None => node,
    };
    let flow = Flow::of(link, code);
    let changes: Vec<_> =
        flow.accesses_in(link, code).into_iter().filter(|access| is_a_change(body, code, access)).collect();
    if changes.iter().any(|access| writes_lasting_state(body, access)) {
        return Extent::Anything;
    }
    if node.is(Kind::Assign) {
        let only_reads = statement.declares.is_some() && changes.is_empty() && !flow.is_partial();
        return if only_reads { Extent::Nothing } else { Extent::Own };
    }
    // Any other statement is run for an effect. If none was found, it is out of sight.
    let is_in_sight = !changes.is_empty() && !changes.iter().any(|access| may_set_up_a_library(node, access));
    if is_in_sight { Extent::Own } else { Extent::Anything }
}

/// Not so for a read, nor for what happens to the code's own variables and temporaries.
fn is_a_change(body: &Body<'_, '_, '_>, code: Node<'_>, access: &Access) -> bool {
    let is_own = match access.path.root {
        Root::Variable(variable) => body.link.node(variable).is_some_and(|variable| code.contains(variable)),
        root => matches!(root, Root::Made(_) | Root::Result),
    };
    access.action != Action::Read && !is_own
}

fn writes_lasting_state(body: &Body<'_, '_, '_>, access: &Access) -> bool {
    // The variables of test code are among the objects that a statement names.
    let is_of_production = |variable| effects::outlives_calls(variable) && !body.setting.library.is_test_code(variable);
    access.action.writes()
        && match access.path.root {
            Root::Variable(variable) => body.link.node(variable).is_some_and(is_of_production),
            root => matches!(root, Root::Library(_) | Root::Resource(_)),
        }
}

/// Whether a statement gives an object to code that was not read, other than as the receiver of one of its methods.
fn may_set_up_a_library(statement: Node<'_>, access: &Access) -> bool {
    let has_receiver =
        statement.subtree().find(|part| part.is(Kind::Call)).is_some_and(|call| call.receiver().is_some());
    access.action.escapes() && (access.action == Action::Escape(Escape::Library) || !has_receiver)
}

fn checks_a_kept_error<'w>(body: &Body<'_, '_, 'w>, statement: Node<'w>) -> bool {
    let is_kept = |subject: Node<'w>| subject.binding().is_some();
    matches!(body.link.meaning(statement).as_deref(), Some(Meaning::Assertion(assertion))
        if assertion.check == Check::IsError && assertion.subject.is_some_and(is_kept))
}

/// A decorator runs, and so is more than a definition.
fn is_definition(statement: Node<'_>) -> bool {
    matches!(statement.kind(), Kind::Function | Kind::Class) && statement.child(Role::Annotation).is_none()
}
