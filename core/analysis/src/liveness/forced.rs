//! Whether a test can pass without making a live check.

use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Kind, Node, Place, Role};

use super::checks::{Check, State};
use super::footprint::Subject;
use super::{Unchecked, conditions, dead, handlers};

/// `None` if the test is sure to check something, may do so in code that was not read, or runs no production code.
pub(super) fn way_to_pass_unchecked<'w>(subject: &Subject<'_, 'w>, checks: &[Check<'w>]) -> Option<Unchecked> {
    let live: Vec<_> = checks.iter().filter(|check| check.state == State::Live).collect();
    // A function with a name may be called from anywhere in the test.
    let is_in_a_named_function = |check: Node<'w>| {
        check
            .ancestors()
            .take_while(|outer| *outer != subject.function)
            .any(|it| it.is(Kind::Function) && it.name().is_some())
    };
    // A branch that fails the test is an assertion, wherever it stands.
    if live.iter().any(|check| check.only_fails || is_in_a_named_function(check.node)) {
        return None;
    }
    let mut paths = Paths { subject, live: live.iter().map(|check| check.node).collect(), detour: None };
    if !paths.through(subject.function.child(Role::Body)?).may_pass() || !is_read_whole(subject) {
        return None;
    }
    let unforced = checks.iter().find(|check| check.state == State::Unforced);
    let handler = unforced.and_then(|check| handlers::around(subject.layout, subject.function, check.node));
    Some(match (paths.detour.filter(|_| !live.is_empty()), handler, checks.first()) {
        (Some(exit), ..) if exit.is(Kind::Return) => Unchecked::ReturnsEarly(Place::of(exit)),
        (Some(branch), ..) => Unchecked::OnlyInBranch(Place::of(branch)),
        (None, Some(handler), _) => Unchecked::OnlyInHandler(Place::of(handler)),
        (None, None, Some(check)) => Unchecked::OnlyConstant(Place::of(check.node)),
        (None, None, None) => Unchecked::NoAssertion,
    })
}

/// Whether some check of the test is live, or may be.
pub(super) fn may_check_anything(subject: &Subject<'_, '_>, checks: &[Check<'_>]) -> bool {
    let is_known = |node: &Node<'_>| checks.iter().any(|check| check.node.contains(*node));
    let footprint = subject.whole_footprint();
    checks.iter().any(|check| check.state == State::Live)
        || !footprint.unread.iter().chain(&footprint.checks).all(is_known)
}

/// Whether the test runs production code, and nothing but its own assertions can fail it on purpose.
fn is_read_whole(subject: &Subject<'_, '_>) -> bool {
    let (layout, function) = (subject.layout, subject.function);
    let holds_a_test = function.subtree().skip(1).any(|node| node.is(Kind::Function) && layout.is_test(node));
    let calls_bare_names = layout.language.semantics().calls_bare_names;
    let acts =
        function.subtree().any(|node| node.child(Role::Callee).is_some() || calls_bare_names && node.is(Kind::Name));
    let footprint = (acts && !holds_a_test).then(|| subject.first_other_check());
    // A function that nothing calls is there for the type checker.
    let is_unused = |step: Node<'_>| {
        step.is(Kind::Function) && step.name().is_none() && step.role() == Role::Statement
            || dead::unused_name(step.child(Role::Value).unwrap_or(step)).is_some()
    };
    let is_for_types = function.statements().any(is_unused);
    footprint.is_some_and(|it| it.uses_production() && it.unread.is_empty() && it.checks.is_empty()) && !is_for_types
}

/// The ways out of some code on which no live check has run.
#[derive(Clone, Copy)]
struct Exits {
    goes_on: bool,
    returns: bool,
}

impl Exits {
    const NONE: Exits = Exits { goes_on: false, returns: false };
    const ONWARD: Exits = Exits { goes_on: true, returns: false };

    fn may_pass(self) -> bool {
        self.goes_on || self.returns
    }
}

struct Paths<'s, 'a, 'w> {
    subject: &'s Subject<'a, 'w>,
    live: Vec<Node<'w>>,
    /// The first branch or `return` by which the test gets round its checks.
    detour: Option<Node<'w>>,
}

impl<'w> Paths<'_, '_, 'w> {
    fn holds_a_check(&self, code: Node<'w>) -> bool {
        self.live.iter().any(|check| code.contains(*check))
    }

    /// A loop is taken to run, and a callback to be called: a test seldom means anything else.
    fn through(&mut self, code: Node<'w>) -> Exits {
        match code.kind() {
            Kind::Block => self.through_all(code.statements()),
            Kind::With if !self.live.contains(&code) => self.through_all(code.children()),
            Kind::Branch => self.through_branch(code),
            _ if self.holds_a_check(code) => Exits::NONE,
            _ if matches!(self.subject.layout.link.meaning(code).as_deref(), Some(Meaning::Skip(_))) => Exits::NONE,
            Kind::Return => {
                self.detour.get_or_insert(code);
                Exits { goes_on: false, returns: true }
            }
            _ => Exits::ONWARD,
        }
    }

    fn through_all(&mut self, steps: impl Iterator<Item = Node<'w>>) -> Exits {
        let mut exits = Exits::ONWARD;
        for step in steps {
            if exits.goes_on {
                let next = self.through(step);
                exits = Exits { goes_on: next.goes_on, returns: exits.returns || next.returns };
            }
        }
        exits
    }

    fn through_branch(&mut self, branch: Node<'w>) -> Exits {
        let mut heads = branch.children().filter(|it| !matches!(it.role(), Role::Then | Role::Else));
        let Some(condition) = branch.child(Role::Condition).filter(|_| !heads.any(|it| self.holds_a_check(it))) else {
            return Exits::NONE;
        };
        let detour = self.detour;
        let [one, other] =
            [Role::Then, Role::Else].map(|arm| branch.child(arm).map_or(Exits::ONWARD, |it| self.through(it)));
        if one.goes_on == other.goes_on && one.returns == other.returns {
            return one;
        }
        if self.may_go_either_way(branch, condition) {
            self.detour = detour.or(self.holds_a_check(branch).then_some(branch)).or(self.detour);
            return Exits { goes_on: one.goes_on || other.goes_on, returns: one.returns || other.returns };
        }
        // A row or the platform decides, and some run takes the arm that checks.
        self.detour = detour;
        Exits { goes_on: one.may_pass() && other.may_pass(), returns: false }
    }

    /// Whether production code decides the branch, and no check makes up for the way round it.
    fn may_go_either_way(&self, branch: Node<'w>, condition: Node<'w>) -> bool {
        let layout = self.subject.layout;
        let holds_at = |check: Node<'w>| branch.child(Role::Then).is_some_and(|arm| arm.contains(check));
        let contradicts = |check: &Node<'w>| conditions::may_contradict(layout, condition, holds_at(*check), *check);
        let own = conditions::operands(condition);
        // Another branch on the same value may take the other case.
        let is_a_twin = |other: Node<'w>| {
            let mut values = other.child(Role::Condition).into_iter().flat_map(conditions::operands);
            !other.contains(branch)
                && !branch.contains(other)
                && values.any(|it| own.iter().any(|own| conditions::are_alike(*own, it)))
        };
        let mut others =
            self.live.iter().flat_map(|check| check.ancestors().take_while(|it| *it != self.subject.function));
        !self.live.iter().any(contradicts)
            && !others.any(|other| other.is(Kind::Branch) && is_a_twin(other))
            && self.subject.origin(condition).may_come_from_production()
    }
}
