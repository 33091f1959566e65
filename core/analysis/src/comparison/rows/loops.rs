//! Loops over a table within a test's body.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::{Check, Meaning};
use testaudit_ir::{Kind, Node, Role};

use crate::comparison::checks;
use crate::comparison::compare::Body;
use crate::comparison::read::{Target, Token, What};
use crate::comparison::test_scope::Key;
use crate::effects::{Access, Action, Flow, Root, outlives_calls, row_of};
use crate::language::Behaviour;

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
    pub fn of(link: &Link<'w>, whole: Node<'w>, position: usize) -> Option<Self> {
        let (source, function) = match whole.kind() {
            Kind::Loop if whole.tag() != "keys" => (whole.child(Role::Value)?, whole),
            Kind::Call
                if whole.children().any(|part| part.is(Kind::Function))
                    && row_of(link, whole).contains(&Behaviour::Iterates) =>
            {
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

    /// Whether each turn makes its own checks, changes nothing that outlasts it, and is not counted afterwards.
    pub fn has_independent_turns(&self, body: &Body<'_, '_, 'w>) -> bool {
        let (link, tokens) = (body.link, &body.reading.tokens[self.position..]);
        let inside = || tokens[..tokens[0].size as usize].iter().filter(|token| self.turn.contains(token.node));
        let is_check = |node| {
            checks::check_of(link, node).is_some()
                || matches!(link.meaning(node).as_deref(), Some(Meaning::Subtest { .. }))
        };
        inside().any(|token| is_check(token.node))
            && inside().all(|token| !self.may_act_unseen(body, token))
            && !self.may_be_counted(body)
            && !self.changes_what_outlasts_a_turn(body)
    }

    /// Whether a token may do something that no access shows.
    fn may_act_unseen(&self, body: &Body<'_, '_, 'w>, token: &Token<'w>) -> bool {
        let (link, node) = (body.link, token.node);
        match token.what {
            What::Reference(reference) => match &body.keys[reference as usize] {
                Key::Identity(target) => matches!(target, Target::Unknown { .. }),
                Key::Position(_) | Key::PerTest(_) => false,
                // The code of a provider runs where it is named.
                _ => {
                    node.binding().is_none()
                        && !node
                            .ancestors()
                            .take(2)
                            .any(|outer| node.role() == Role::Callee && link.meaning(outer).is_some())
                }
            },
            // A library's call that is made for its effect may leave a file or a setting behind.
            _ if node.is(Kind::Call) && node.role() == Role::Statement && link.meaning(node).is_none() => {
                let is_external = |callee| link.resolve(callee).external_path().is_some();
                node.child(Role::Callee).is_some_and(is_external) && !checks::is_check(link, node)
            }
            // What is deferred to the end of the test is still open in the next turn.
            _ => node.is(Kind::Defer) && node.enclosing(Kind::Function) == self.whole.enclosing(Kind::Function),
        }
    }

    /// Whether a check outside the loop may see how often it turned, through a mock or code that was not read. One in
    /// a later loop is about that loop's rows.
    fn may_be_counted(&self, body: &Body<'_, '_, 'w>) -> bool {
        let is_in_other_loop = |node: Node<'w>| {
            let mut outer = node.ancestors().take_while(|outer| !outer.contains(self.whole));
            outer.any(|outer| Repetition::of(body.link, outer, 0).is_some())
        };
        let mut outside = body.function.subtree().filter(|node| !self.whole.contains(*node) && !node.is(Kind::Name));
        outside.any(|node| {
            let is_later = node.id() > self.whole.id();
            checks::check_of(body.link, node) == Some(Check::Called)
                || is_later && checks::is_check(body.link, node) && !is_in_other_loop(node)
        })
    }

    fn changes_what_outlasts_a_turn(&self, body: &Body<'_, '_, 'w>) -> bool {
        let (link, flow) = (body.link, Flow::of(body.link, body.function));
        let (list, table) = (link.value_of(self.source), link.follow(self.source).node());
        // The runner's own object for the test is meant to be handed on.
        let is_from_runner = |variable: Node<'w>| {
            let mut uses = body.reading.tokens.iter().filter(|token| token.node.binding() == Some(variable));
            uses.any(
                |token| matches!(token.what, What::Reference(it) if matches!(body.keys[it as usize], Key::Position(_))),
            )
        };
        let outlasts = |access: &Access| match access.path.root {
            Root::Variable(node) | Root::Made(node) => link.node(node).is_none_or(|node| {
                let is_row = (list.contains(node) || Some(node) == table) && !access.path.steps().is_empty();
                let is_own = self.whole.contains(node) && !self.source.contains(node)
                    || self.targets.iter().any(|it| it.contains(node));
                // What the code under test hands to a library, such as its logger, is taken to keep no state.
                let is_library_state =
                    access.action.escapes() && !body.setting.library.is_test_code(node) && outlives_calls(node);
                !is_own && !is_row && !is_from_runner(node) && !is_library_state
            }),
            // The variable that names a parameter is listed as well.
            Root::Parameter(_) => false,
            _ => true,
        };
        flow.is_partial()
            || flow.accesses_in(link, self.turn).iter().any(|access| access.action != Action::Read && outlasts(access))
    }
}
