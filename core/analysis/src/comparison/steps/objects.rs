//! Which of a test's objects each statement names, directly or through another that may hold it.

use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Kind, Node, Role};

use super::statements::Statement;
use crate::comparison::checks;
use crate::comparison::compare::Body;
use crate::comparison::read::{Target, What};
use crate::comparison::test_scope::Key;

/// A set of locals, one bit each.
pub(super) type Objects = u128;
pub(super) const MAX_LOCALS: usize = Objects::BITS as usize - 1;
/// The bit of everything from outside the test, since any two such things may be one object.
const OUTSIDE: usize = MAX_LOCALS;

/// The objects of each statement. Those of one that `links`, by its position, may hold each other from then on.
pub(super) fn trace(body: &Body<'_, '_, '_>, statements: &[Statement], links: impl Fn(usize) -> bool) -> Vec<Objects> {
    let tokens = &body.reading.tokens[..];
    let mut groups: [Objects; MAX_LOCALS + 1] = std::array::from_fn(|number| 1 << number);
    let objects_of = |(position, statement): (usize, &Statement)| {
        if let (true, Some((number, _))) = (statement.is_constant, statement.declares) {
            groups[number as usize] = 0;
            return 0;
        }
        let named = statement.positions(tokens).map(|position| &tokens[position]).map(|token| match token.what {
            What::Local(number) | What::NamedLocal(number) => groups[number as usize],
            What::Reference(key) if is_object(body, token.node, &body.keys[key as usize]) => groups[OUTSIDE],
            _ if leaves_the_test(body, token.node) => Objects::MAX,
            _ => 0,
        });
        let objects = named.fold(0, |all, more| all | more);
        if links(position) {
            groups.iter_mut().filter(|group| **group & objects != 0).for_each(|group| *group |= objects);
        }
        objects
    };
    statements.iter().enumerate().map(objects_of).collect()
}

fn is_object<'w>(body: &Body<'_, '_, 'w>, node: Node<'w>, key: &Key<'w>) -> bool {
    match key {
        Key::Position(_) | Key::Identity(Target::External(_) | Target::Namespace(_)) => false,
        Key::Identity(Target::Node(definition)) => {
            definition.is(Kind::Name) || body.setting.library.is_test_code(*definition)
        }
        _ => {
            node.role() != Role::Callee || node.parent().is_none_or(|call| checks::check_of(body.link, call).is_none())
        }
    }
}

fn leaves_the_test<'w>(body: &Body<'_, '_, 'w>, node: Node<'w>) -> bool {
    match node.kind() {
        Kind::Return => {
            node.enclosing(Kind::Function) == Some(body.function)
                && node.role() == Role::Statement
                && node.child(Role::Value).is_none()
        }
        Kind::Call => matches!(body.link.meaning(node).as_deref(), Some(Meaning::Skip(_))),
        _ => false,
    }
}
