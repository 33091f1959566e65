//! All that some test code may depend on: the variables, helpers, fixtures and libraries that its names lead to.
//!
//! Invariant: a footprint errs towards depending. It ignores the order of statements, and takes any two that share a
//! variable to affect each other.

mod libraries;
mod names;
mod replacements;
mod set_up;
mod variables;

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::meaning::Meaning;
use testaudit_ir::suite::{Context, Provider, TestRun};
use testaudit_ir::{Kind, Node, Role};

use super::layout::{Layout, is_assertion};
use super::routes;
use crate::language::{Idiom, Reach, Replacement};

/// One run of a test, with the file around it.
pub(super) struct Subject<'a, 'w> {
    pub layout: &'a Layout<'a, 'w>,
    pub run: &'a TestRun<'w>,
    pub function: Node<'w>,
    pub context: Vec<&'a Context<'w>>,
    /// For the variables of its body, whether production code has no effect on them.
    constants: RefCell<FxHashMap<Node<'w>, bool>>,
    providers: OnceCell<Vec<&'a Provider<'w>>>,
    replacements: OnceCell<Vec<(Node<'w>, Replacement<'w>)>>,
}

/// The question that a walk answers. It ends as soon as the answer is known.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    /// Can production code have any effect on the test?
    AnyContact,
    /// Can it have any effect on this check?
    AnyInfluence,
    /// What is this value made from? Only assignments are followed.
    Origin,
    /// Can anything but its own assertions fail the test on purpose?
    AnyCheck,
    Everything,
}

/// How a test touches a piece of production code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Contact {
    Import,
    Type,
    Value,
}

/// Each node is where the test code shows it.
#[derive(Default)]
pub(super) struct Footprint<'w> {
    pub production: Vec<(Node<'w>, Contact)>,
    /// What may run production code, and may be a check.
    pub unread: Vec<Node<'w>>,
    /// What may run or read production code, and is no check.
    pub outside: Vec<Node<'w>>,
    /// What may fail the test, besides the assertions in its own body.
    pub checks: Vec<Node<'w>>,
    pub mocks: Vec<Node<'w>>,
    pub apps: Vec<Node<'w>>,
    pub routes: Vec<Node<'w>>,
    /// It gives an app an address.
    pub listens: bool,
    /// The functions, classes, variables and providers of the tests that it uses, each with its name.
    pub helpers: Vec<(&'w str, Node<'w>)>,
    /// The members, operators and symbols that it spells, any of which may name a method.
    pub words: Vec<&'w str>,
    /// It reads something that other code may have written.
    is_shared: bool,
    /// That is state of the process or the page, and not a mock of its own.
    reads_shared_state: bool,
    is_temporary: bool,
}

impl Footprint<'_> {
    /// Whether production code is sure to have no part in it.
    pub fn is_closed(&self) -> bool {
        self.production.is_empty() && self.unread.is_empty() && self.outside.is_empty()
    }

    fn is_constant(&self) -> bool {
        self.is_closed() && !self.is_shared
    }

    pub fn may_come_from_production(&self) -> bool {
        self.uses_production() || self.reads_shared_state
    }

    pub fn uses_production(&self) -> bool {
        self.production.iter().any(|(_, contact)| *contact == Contact::Value)
    }
}

impl<'a, 'w> Subject<'a, 'w> {
    pub fn new(layout: &'a Layout<'a, 'w>, run: &'a TestRun<'w>, function: Node<'w>) -> Self {
        Subject {
            layout,
            run,
            function,
            context: run.full_context().collect(),
            constants: RefCell::default(),
            providers: OnceCell::new(),
            replacements: OnceCell::new(),
        }
    }

    /// The test's footprint, up to the first thing through which production code may act on it.
    pub fn first_contact(&self, has_checks: bool) -> Footprint<'w> {
        let mut walk = Walk::new(self, Goal::AnyContact);
        walk.add_test();
        // Where a test checks nothing itself, its point may be that its hooks run. A hook may also check after it.
        walk.add_own_hooks(|hook, is_after| {
            !has_checks || is_after && (self.layout.assertion_in(hook).is_some() || self.expects_a_later_call())
        });
        walk.finish()
    }

    /// A check that puts a mock in place is verified only when the hooks have run.
    fn expects_a_later_call(&self) -> bool {
        self.layout.replacing(self.function).iter().any(|site| is_assertion(self.layout.link, *site))
    }

    /// The footprint of the test and its hooks, up to the first thing that may be a check.
    pub fn first_other_check(&self) -> Footprint<'w> {
        let mut walk = Walk::new(self, Goal::AnyCheck);
        walk.add_test();
        walk.add_hooks_that_may_check();
        walk.finish()
    }

    pub fn whole_footprint(&self) -> Footprint<'w> {
        let mut walk = Walk::new(self, Goal::Everything);
        walk.add_test();
        walk.add_hooks_that_may_check();
        walk.finish()
    }

    /// Whether no production code can have an effect on these parts of the test's body.
    pub fn is_constant(&self, code: impl IntoIterator<Item = Node<'w>>) -> bool {
        let mut walk = Walk::new(self, Goal::AnyInfluence);
        code.into_iter().for_each(|node| walk.add(node));
        walk.finish().is_constant()
    }

    /// Many checks read one variable, so each is followed once.
    fn is_constant_variable(&self, variable: Node<'w>) -> bool {
        let mut walk = Walk { is_of_a_variable: true, ..Walk::new(self, Goal::AnyInfluence) };
        walk.note_variable(variable);
        let is_constant = walk.finish().is_constant();
        self.constants.borrow_mut().insert(variable, is_constant);
        is_constant
    }

    /// What the value of an expression is made from.
    pub fn origin(&self, expression: Node<'w>) -> Footprint<'w> {
        let mut walk = Walk::new(self, Goal::Origin);
        walk.add(expression);
        walk.finish()
    }
}

struct Walk<'s, 'a, 'w> {
    subject: &'s Subject<'a, 'w>,
    layout: &'a Layout<'a, 'w>,
    goal: Goal,
    found: Footprint<'w>,
    pending: VecDeque<Node<'w>>,
    /// The code that is pending or done.
    added: FxHashSet<Node<'w>>,
    followed: FxHashSet<Node<'w>>,
    followed_fields: FxHashSet<&'a str>,
    /// The nodes that only name a mock's target, the framework, or a message.
    ignored: FxHashSet<Node<'w>>,
    /// The uses of a library that stay within the test if their first argument does.
    addresses: Vec<Node<'w>>,
    /// The test itself calls a mock that stands in the place of something.
    calls_a_stand_in: bool,
    has_set_up: bool,
    /// It is about one variable, and follows the others that it meets.
    is_of_a_variable: bool,
}

impl<'s, 'a, 'w> Walk<'s, 'a, 'w> {
    fn new(subject: &'s Subject<'a, 'w>, goal: Goal) -> Self {
        Walk {
            subject,
            layout: subject.layout,
            goal,
            found: Footprint::default(),
            pending: VecDeque::new(),
            added: FxHashSet::default(),
            followed: FxHashSet::default(),
            followed_fields: FxHashSet::default(),
            ignored: FxHashSet::default(),
            addresses: Vec::new(),
            calls_a_stand_in: false,
            has_set_up: false,
            is_of_a_variable: false,
        }
    }

    /// A group may include a production module, and a table may be a production constant.
    fn add(&mut self, code: Node<'w>) {
        if !self.layout.link.is_test_code(code) {
            self.found.production.push((code, Contact::Value));
        } else if !code.kind().is_literal()
            && !code.ancestors().any(|outer| self.added.contains(&outer))
            && self.added.insert(code)
        {
            self.pending.push_back(code);
        }
    }

    fn is_answered(&self) -> bool {
        match self.goal {
            Goal::AnyContact => !self.found.is_closed(),
            Goal::AnyInfluence => !self.found.is_constant(),
            Goal::AnyCheck => !self.found.unread.is_empty() || !self.found.checks.is_empty(),
            Goal::Origin | Goal::Everything => false,
        }
    }

    fn finish(mut self) -> Footprint<'w> {
        while !self.is_answered() {
            if let Some(code) = self.pending.pop_front() {
                self.visit(code);
            } else if self.goal == Goal::AnyContact && self.found.is_shared && !self.has_set_up {
                self.add_set_up();
            } else if let Some(user) = self.addresses.pop() {
                self.check_address(user);
            } else {
                break;
            }
        }
        self.found
    }

    fn visit(&mut self, node: Node<'w>) {
        if self.is_answered() || self.ignored.contains(&node) {
            return;
        }
        if self.goal == Goal::AnyContact && matches!(node.kind(), Kind::Member | Kind::Operator | Kind::Symbol) {
            self.found.words.push(node.text());
        }
        self.note_meaning(node);
        if self.note_idiom(node) && self.note_kind(node) {
            node.children().for_each(|child| self.visit(child));
        }
    }

    /// Says whether the node's children are still to be visited.
    fn note_kind(&mut self, node: Node<'w>) -> bool {
        match node.kind() {
            _ if node.role() == Role::Message && self.goal == Goal::AnyInfluence => return false,
            Kind::Doc => return false,
            // The receiver's type is the test's own class.
            Kind::Parameter if node.role() == Role::Receiver && self.is_of_the_test(node) => return false,
            // A quoted type is looked up at run time.
            Kind::Text if node.role() == Role::Type && self.layout.testing.has_quoted_types => {
                self.found.unread.push(node)
            }
            Kind::Error => self.found.unread.push(node),
            // A comment that acts may ask for a type error or an output.
            Kind::Pragma => self.found.checks.push(node),
            Kind::Assert | Kind::Throw => self.note_check(node),
            Kind::Call if routes::declares_a_route(self.layout, node) => self.found.routes.push(node),
            Kind::Call if node.name().is_some_and(|name| self.layout.testing.listeners.has(name)) => {
                self.found.listens = true
            }
            Kind::Import => self.note_import(node),
            Kind::Name | Kind::This => self.note_name(node),
            Kind::Member => return self.note_member(node),
            _ => {}
        }
        !node.is(Kind::Import)
    }

    fn note_check(&mut self, check: Node<'w>) {
        if !self.subject.function.contains(check) {
            self.found.checks.push(check);
        }
    }

    fn note_meaning(&mut self, node: Node<'w>) {
        let Some(meaning) = self.layout.link.meaning(node) else { return };
        match &*meaning {
            Meaning::Assertion(assertion) => {
                self.note_check(node);
                let leaves = node.name().and_then(|name| self.layout.testing.members.get(name)) == Some(Reach::Outside);
                self.found.outside.extend(leaves.then_some(node));
                self.ignore_framework(node, assertion.subject);
                if self.goal == Goal::AnyInfluence {
                    self.ignored.extend(assertion.messages.iter().filter(|text| text.role() == Role::Argument));
                }
            }
            Meaning::Message(_) | Meaning::Skip(_) | Meaning::Subtest { .. } => self.ignore_framework(node, None),
            Meaning::Reflection(_) => self.found.unread.push(node),
            Meaning::Ambiguous(definition) => self.note_definition(node, definition.clone()),
            _ => {}
        }
    }

    /// Ignores the name by which a call of the framework starts, such as `expect`, `t.Log` or `self.assertEqual`.
    fn ignore_framework(&mut self, call: Node<'w>, subject: Option<Node<'w>>) {
        let chain: Vec<_> = call.chain().collect();
        let start = chain.iter().rev().take_while(|link| link.child(Role::Callee).is_none()).last();
        let is_framework = |start: &&Node<'w>| {
            let is_checked = subject.is_some_and(|subject| subject.contains(**start) || start.contains(subject));
            let is_own = chain.last().is_some_and(|name| self.is_own_variable(*name));
            start.role() == Role::Callee && !start.is(Kind::Function) && !is_checked && !is_own
        };
        self.ignored.extend(start.filter(is_framework));
    }

    /// Says whether the node is still to be read by its kind.
    fn note_idiom(&mut self, node: Node<'w>) -> bool {
        match self.layout.idiom(node) {
            None => {}
            Some(Idiom::Library(_))
                if node.is(Kind::Name) && !self.providers(node.text(), names::BY_NAME).is_empty() => {}
            Some(Idiom::Library(reach)) => {
                self.note_reach(node, reach);
                return !node.is(Kind::Name) && self.layout.link.resolve(node).external_path().is_none();
            }
            Some(Idiom::Mock(targets)) => {
                self.found.mocks.push(node);
                self.ignored.extend(targets);
            }
            Some(Idiom::Replacement(replacement)) => {
                self.note_installed(node);
                self.ignored.extend(replacement.targets);
            }
            Some(Idiom::StandIn(makers)) => {
                self.note_stand_in(node, true);
                node.subtree().filter(|part| part.is(Kind::Member)).for_each(|member| self.note_by_name(member));
                makers.into_iter().for_each(|maker| self.add(maker));
                return false;
            }
        }
        true
    }
}
