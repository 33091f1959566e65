//! Loops over a table within a test's body.

use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Kind, Node, Role};

use crate::comparison::compare::Body;
use crate::comparison::read::{Target, Token, What};
use crate::comparison::test_scope::Key;
use crate::comparison::{checks, mutability};

/// Methods that call a function with each element of a list.
const ITERATORS: &[&str] = &["each", "forEach"];

/// A loop statement, or a call that works as one.
pub(super) struct Repetition<'w> {
    whole: Node<'w>,
    /// Where it stands among the test's tokens.
    position: usize,
    turn: Node<'w>,
    pub source: Node<'w>,
    pub targets: Vec<Node<'w>>,
    /// The first of two targets takes each element's key or position.
    pub gives_keys: bool,
}

impl<'w> Repetition<'w> {
    pub fn of(whole: Node<'w>, position: usize) -> Option<Self> {
        let (source, function) = match whole.kind() {
            Kind::Loop if whole.tag() != "keys" => (whole.child(Role::Value)?, whole),
            Kind::Call if ITERATORS.contains(&whole.name()?) => {
                (whole.receiver()?, whole.children().find(|part| part.is(Kind::Function))?)
            }
            _ => return None,
        };
        let gives_keys = whole.tag() == "pairs";
        let targets: Vec<_> = match whole.child(Role::Target) {
            Some(pair) if gives_keys => pair.all(Role::Element).collect(),
            Some(target) => vec![target],
            None => function.all(Role::Parameter).collect(),
        };
        // A block takes an element apart; a callback's further parameters are something else.
        let is_plain =
            if gives_keys { targets.len() == 2 } else { targets.len() == 1 || function.role() == Role::Block };
        let turn = function.child(Role::Body).filter(|_| is_plain && !targets.is_empty())?;
        Some(Repetition { whole, position, turn, source, targets, gives_keys })
    }

    /// Whether each turn makes its own checks on its own objects.
    pub fn has_independent_turns(&self, body: &Body<'_, '_, 'w>) -> bool {
        let (link, tokens) = (body.link, &body.reading.tokens[self.position..]);
        let inside = || tokens[..tokens[0].size as usize].iter().filter(|token| self.turn.contains(token.node));
        let is_check = |node| {
            checks::check_of(link, node).is_some()
                || matches!(link.meaning(node).as_deref(), Some(Meaning::Subtest { .. }))
        };
        inside().any(|token| is_check(token.node)) && inside().all(|token| self.keeps_turns_apart(body, token))
    }

    fn keeps_turns_apart(&self, body: &Body<'_, '_, 'w>, token: &Token<'w>) -> bool {
        let node = token.node;
        match token.what {
            What::Local(_) if node.is(Kind::Name) => {
                node.binding().is_none_or(|binding| self.whole.contains(binding)) || is_inert(body, node)
            }
            What::Reference(reference) => match &body.keys[reference as usize] {
                Key::Position(_) => true,
                Key::Identity(Target::Unknown { .. }) => false,
                Key::Identity(target) => node.writer().is_none() && !body.setting.leads_to_objects(target),
                _ => {
                    node.role() == Role::Callee
                        && node.ancestors().take(2).any(|outer| body.link.meaning(outer).is_some())
                }
            },
            // A library's call that is made for its effect may leave a file or a setting behind.
            _ if node.is(Kind::Call) && node.role() == Role::Statement && body.link.meaning(node).is_none() => {
                checks::is_check(body.link, node)
                    || node.child(Role::Callee).is_none_or(|callee| body.link.resolve(callee).external_path().is_none())
            }
            // What is deferred to the end of the test is still open in the next turn.
            _ => !node.is(Kind::Defer) || node.enclosing(Kind::Function) != self.whole.enclosing(Kind::Function),
        }
    }
}

/// Whether a local from outside a loop is the same in every turn.
fn is_inert<'w>(body: &Body<'_, '_, 'w>, used: Node<'w>) -> bool {
    let is_closure = body.link.value_of(used).is(Kind::Function) || body.link.value_of(used).is(Kind::Class);
    used.writes().count() == 1 && !is_closure && mutability::leaves_alone(body.link, used)
}
