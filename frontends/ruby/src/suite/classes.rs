//! The test classes of Minitest, each read as a group with what it inherits.

use testaudit_ir::suite::{Context, Lifetime, Phase, Status, TestRun};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::dsl::{Mode, Word};
use super::examples::starts_by_skipping;
use super::groups::{Body, Item, Scope, open};
use super::walk::{Place, Walker, position};
use crate::minitest::{foreign_bases, is_test_class, is_test_method};
use crate::nodes::{bare_name, block_of};
use crate::resolve::{self, main_opening, nesting};

/// The methods that the runner calls around a test, those that run before it in their order.
const HOOKS: &[(&str, Phase, Lifetime)] = &[
    ("before_all", Phase::Before, Lifetime::Shared),
    ("around_all", Phase::Before, Lifetime::Shared),
    ("initialize", Phase::Before, Lifetime::Test),
    ("run", Phase::Before, Lifetime::Test),
    ("around", Phase::Before, Lifetime::Test),
    ("before_setup", Phase::Before, Lifetime::Test),
    ("setup", Phase::Before, Lifetime::Test),
    ("after_setup", Phase::Before, Lifetime::Test),
    ("after_all", Phase::After, Lifetime::Shared),
    ("after_teardown", Phase::After, Lifetime::Test),
    ("teardown", Phase::After, Lifetime::Test),
    ("before_teardown", Phase::After, Lifetime::Test),
];

/// The bases that infer nothing from the name of a test class. The others find the controller or mailer by it.
const PLAIN_BASES: &[&str] = &[
    "Minitest.Test",
    "MiniTest.Test",
    "Minitest.Spec",
    "ActiveSupport.TestCase",
    "ActionDispatch.IntegrationTest",
    "ActiveJob.TestCase",
];

impl<'w> Walker<'_, 'w> {
    /// Queues a test class, and apart from it those within it, which share nothing with it but constants.
    pub fn add_test_classes(&mut self, outermost: Node<'w>, place: &Place<'w>, body: &mut Body<'w>) {
        let is_first_opening = |class: Node<'w>| {
            let main = main_opening(self.link, class);
            main == class || main.path() != class.path()
        };
        let classes = outermost.pruned(|node| node.is(Kind::Function)).filter(|node| is_test_class(self.link, *node));
        for class in classes.filter(|class| is_first_opening(*class)) {
            let mut place = place.clone();
            place.around.extend((class != outermost).then(|| Context::Token(format!("within {}", nesting(class)))));
            body.items.push(Item { call: class, word: Word::TestClass, place, definitions: body.definitions.clone() });
        }
    }

    pub fn visit_class(&mut self, outer: &Scope<'w>, item: Item<'w>) {
        let (class, mut place, mut body) = open(outer, item);
        let scope = outer.within_class(class);
        body.class = Some(class);
        body.is_damaged |= class.children().any(|child| child.role() != Role::Member && child.has(Flags::DAMAGED));
        self.apply_patches(&foreign_bases(self.link, class), &mut place, &mut body);
        for owner in self.link.classes_of(class).into_iter().rev().filter(|owner| self.link.is_test_code(*owner)) {
            for member in resolve::members(self.link, owner) {
                self.read_member(member, owner, &mut place, &mut body);
            }
        }
        let methods = HOOKS.iter().filter_map(|(name, ..)| self.link.class_member(class, name));
        methods.filter(|method| self.link.is_test_code(*method)).for_each(|method| _ = add_hook(method, &mut body));
        body.context.extend(self.context_of_bases(class));
        self.finish_group(&scope, class.name().map(str::to_owned), body);
    }

    fn read_member(&mut self, member: Node<'w>, owner: Node<'w>, place: &mut Place<'w>, body: &mut Body<'w>) {
        body.context.extend(context_of_member(member).filter(|_| member.is(Kind::Function)));
        match (member.kind(), member.name()) {
            (Kind::Function, Some("included")) => self.read_inclusion_hook(member, owner, body),
            (Kind::Call, Some("included")) => {
                block_of(member).into_iter().for_each(|block| self.expand(block, member, 0, place, body))
            }
            (Kind::Function, _) if is_test_method(member) => self.read_test_method(member, owner, place, body),
            // The test's own object has its methods. One of a module or of the class itself may be a macro.
            (Kind::Function, _) => body.definitions = body.definitions.with(member),
            (Kind::Class, _) if member.subtree().any(|class| is_test_class(self.link, class)) => {}
            (Kind::Name, Some("private" | "protected" | "public")) => {}
            _ => self.read(member, place, body),
        }
    }

    /// A later method of the same class hides a test, while one of a subclass replaces it on purpose.
    fn read_test_method(&mut self, method: Node<'w>, owner: Node<'w>, place: &mut Place<'w>, body: &mut Body<'w>) {
        let name = method.name().unwrap_or_default();
        let later = self.link.own_members(owner, name).pop().filter(|last| *last != method);
        let is_inherited = |class: Node<'w>| self.link.class_member(class, name) == Some(method);
        match later {
            Some(later) if self.included.insert(method) => {
                self.runs.push(TestRun { status: Status::Shadowed(later), ..TestRun::new(method, Some(method), name) })
            }
            None if body.class.is_some_and(is_inherited) => {
                self.read_word(method, Word::Example(Mode::Plain), place, body)
            }
            _ => {}
        }
    }

    /// Reads a method of a spec, or one under a condition, if the runner calls it. Says whether it does.
    pub fn read_runners_method(&mut self, method: Node<'w>, place: &mut Place<'w>, body: &mut Body<'w>) -> bool {
        if is_test_method(method) {
            self.read_word(method, Word::Example(Mode::Plain), place, body);
            return true;
        }
        let is_a_hook = add_hook(method, body);
        if is_a_hook && place.is_conditional {
            body.add_unknown(method);
        }
        is_a_hook
    }

    /// Adds what the tests' helpers have put into the classes that every spec inherits from.
    pub fn inherit_from_spec(&mut self, group: Node<'w>, place: &mut Place<'w>, body: &mut Body<'w>) {
        let bases = ["Minitest.Test", "Minitest.Spec"];
        self.apply_patches(&bases, place, body);
        for base in bases.map(|path| resolve::reopened(self.link, group, path)) {
            let members = base.map(|base| self.members_with_inherited(base)).unwrap_or_default();
            members.into_iter().for_each(|member| self.read(member, place, body));
        }
    }

    fn context_of_bases(&self, class: Node<'w>) -> Vec<Context<'w>> {
        let bases = foreign_bases(self.link, class);
        let is_a_class = |path: &&String| ["Test", "TestCase", "Spec"].iter().any(|end| path.ends_with(end));
        let is_plain = bases.iter().find(is_a_class).is_some_and(|path| PLAIN_BASES.contains(&path.as_str()));
        // shoulda finds its subject by the name of the class.
        let code = self.link.classes_of(class).into_iter().flat_map(Node::subtree);
        let has_subject = code.filter_map(bare_name).any(|name| matches!(name, "subject" | "described_type"));
        let drives_a_browser = bases.iter().any(|path| path.contains("SystemTestCase") || path.starts_with("Capybara"));
        let own = (!is_plain || has_subject).then(|| Context::Token(position(class)));
        own.into_iter().chain(drives_a_browser.then(|| Context::Integration("system".to_owned()))).collect()
    }
}

/// Adds a method that the runner calls around each test. Says whether it is one.
pub(super) fn add_hook<'w>(code: Node<'w>, body: &mut Body<'w>) -> bool {
    let row = HOOKS.iter().find(|(name, ..)| code.name() == Some(name) && !code.has(Flags::STATIC));
    let Some(&(name, phase, lifetime)) = row.filter(|_| code.is(Kind::Function)) else { return false };
    body.always_skips |= phase == Phase::Before && starts_by_skipping(code);
    body.context.push(Context::Hook { code, phase, lifetime });
    body.context.extend((!matches!(name, "setup" | "teardown")).then(|| Context::Token(name.to_owned())));
    true
}

/// What a statement or a method of a class says about how its tests are run.
pub(super) fn context_of_member<'w>(member: Node<'w>) -> Option<Context<'w>> {
    let is_off = member.is(Kind::Assign) && member.child(Role::Value).is_some_and(|value| value.text() != "true");
    if is_off && member.child(Role::Target).is_some_and(|target| target.text().starts_with("use_transactional_")) {
        return Some(Context::SharedState("the database, which no transaction restores".to_owned()));
    }
    let name =
        if member.is(Kind::Function) { member.name().filter(|_| member.has(Flags::STATIC)) } else { bare_name(member) };
    Some(match name? {
        "i_suck_and_my_tests_are_order_dependent!" | "test_order" | "run_order" => {
            Context::SharedState("the state that a fixed order hands on".to_owned())
        }
        "parallelize_me!" => Context::Concurrent,
        "focus" => Context::TitleIsInput("`focus` picks a test of its class by its place".to_owned()),
        "runnable_methods" | "run" | "run_one_method" | "method_added" => {
            Context::TitleIsInput("its class decides which of its methods run".to_owned())
        }
        _ => return None,
    })
}
