//! Bean Validation's groups: which constraints a validator is asked to check.

use testaudit_analysis::evaluate::{Machine, Strength, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Node, Role};

use crate::annotations::{Annotation, class_literal};
use crate::libraries::lists;
use crate::names;

/// Holds the names of the groups that are asked for, while a validator is known to run.
const ASKED: &str = "bean validation runs";
const DEFAULT: &str = "Default";

/// Says that a validator runs from here on. Without any class literal, it checks the default group.
pub(super) fn ask_for<'w>(machine: &mut Machine<'_, 'w>, written: &[Node<'w>]) {
    let link = machine.link();
    let sequences = written.iter().flat_map(|group| sequence_of(link, *group));
    let groups: Vec<_> = written.iter().copied().chain(sequences).collect();
    groups.iter().filter(|group| class_literal(**group).is_none()).for_each(|computed| machine.note_unread(*computed));
    // Asking for a group asks for those that it extends.
    let classes = groups.iter().filter_map(|group| link.type_definition(*group).class());
    let bases = classes.flat_map(|it| link.classes_of(it)).flat_map(|it| it.all(Role::Base)).map(names::simple_name);
    let asked: Vec<_> = bases.chain(names_of(&groups)).collect();
    machine.remember(ASKED, Value::text(&asked.join(" ")));
}

/// Asks a validator that is running for other groups, only while `check` runs.
pub(super) fn within<'m, 'w>(
    machine: &mut Machine<'m, 'w>,
    written: &[Node<'w>],
    check: impl FnOnce(&mut Machine<'m, 'w>),
) {
    let outer = machine.recall(ASKED);
    ask_for(machine, written);
    check(machine);
    outer.into_iter().for_each(|groups| machine.remember(ASKED, groups));
}

pub(super) fn are_asked_for(machine: &Machine<'_, '_>) -> bool {
    machine.recall(ASKED).is_some()
}

/// Without a validator, a constraint only documents. One that is asked for none of its groups ignores it.
pub(super) fn strength_of<'w>(machine: &Machine<'_, 'w>, constraint: &Annotation<'w>) -> Option<Strength> {
    let Some(asked) = machine.recall(ASKED).map(|groups| groups.sketch()) else { return Some(Strength::Documented) };
    names_of(&constraint.values("groups")).iter().any(|group| lists(&asked, group)).then_some(Strength::Enforced)
}

fn sequence_of<'w>(link: &Link<'w>, group: Node<'w>) -> Vec<Node<'w>> {
    let marks = link.type_definition(group).class().into_iter().flat_map(|class| Annotation::all_on(link, class));
    marks.filter(|mark| mark.name() == "GroupSequence").flat_map(|mark| mark.values("value")).collect()
}

fn names_of<'w>(written: &[Node<'w>]) -> Vec<&'w str> {
    let names: Vec<_> = written.iter().copied().filter_map(class_literal).map(names::simple_name).collect();
    if names.is_empty() { vec![DEFAULT] } else { names }
}
