//! Reads the statements of a file or group in the order in which the runner runs them.
//!
//! A `let` or hook applies to the examples above it too, so a group's whole body is read first, and
//! its examples and inner groups are visited once its context is complete.

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::suite::{Access, Context, Lifetime, Phase, Provider, Suite, TestRun};
use testaudit_ir::{Flags, Kind, Module, Node, Role};

use super::configuration::{Configuration, browser, patches_a_class};
use super::dsl::Word;
use super::groups::{Body, Item, Scope};
use super::shared::Definitions;
use super::{classes, rswag, selection, tables};
use crate::minitest::{is_test_class, is_test_method};
use crate::nodes::{bare_name, block_of, defines_matcher};
use crate::resolve::nesting;

pub(crate) fn suite<'w>(link: &Link<'w>, module: &'w Module) -> Suite<'w> {
    let configuration = Configuration::of(link, module);
    let mut walker = Walker {
        link,
        module,
        configuration,
        runs: Vec::new(),
        included: FxHashSet::default(),
        replaced: Vec::new(),
        steps: 0,
    };
    let mut body = Body { context: walker.configuration.effects.clone(), ..Body::default() };
    body.context.extend(pragmas(module));
    for matcher in walker.configuration.matchers.clone() {
        body.provide(matcher, Access::Method, Lifetime::Test, false);
    }
    walker.read_all(module.root(), &mut Place { is_top_level: true, ..Place::default() }, &mut body);
    walker.finish_group(&Scope::of_file(&module.path), None, body);
    walker.list_shadowed();
    selection::add_context(link, module, &walker.configuration, &mut walker.runs);
    Suite { runs: walker.runs, browser: browser(module) }
}

pub(super) fn pragmas(module: &Module) -> impl Iterator<Item = Context<'_>> {
    module.root().children().filter(|node| node.is(Kind::Pragma)).map(|pragma| Context::Token(pragma.text().to_owned()))
}

pub(super) struct Walker<'a, 'w> {
    pub link: &'a Link<'w>,
    pub module: &'w Module,
    pub configuration: Configuration<'w>,
    pub runs: Vec<TestRun<'w>>,
    /// The definitions of the shared groups that something has included.
    pub included: FxHashSet<Node<'w>>,
    /// Each definition of a shared group that a later one replaces, with that one.
    pub replaced: Vec<(Node<'w>, Node<'w>)>,
    /// The statements read so far, which bounds the expansion of shared groups.
    pub steps: usize,
}

/// Where a statement stands within its group.
#[derive(Clone, Default)]
pub(super) struct Place<'w> {
    /// The loops, conditions and arguments around it.
    pub around: Vec<Context<'w>>,
    /// Whether it may run more or less than once.
    pub is_conditional: bool,
    /// Outside every group, where `it` and `let` mean nothing.
    pub is_top_level: bool,
    /// The shared groups and macros that are being expanded.
    pub expanding: Vec<Node<'w>>,
}

impl<'w> Place<'w> {
    pub fn under(&self, context: impl IntoIterator<Item = Context<'w>>) -> Self {
        let mut inner = Place { is_conditional: true, ..self.clone() };
        inner.around.extend(context);
        inner
    }
}

impl<'w> Walker<'_, 'w> {
    /// Reads the statements of a function, block, module or damaged stretch of code.
    pub fn read_all(&mut self, parent: Node<'w>, place: &mut Place<'w>, body: &mut Body<'w>) {
        for child in parent.children() {
            match child.role() {
                Role::Body => self.read_all(child, place, body),
                Role::Statement | Role::Member => self.read(child, place, body),
                _ => body.is_damaged |= child.has(Flags::DAMAGED),
            }
        }
    }

    pub fn read(&mut self, statement: Node<'w>, place: &mut Place<'w>, body: &mut Body<'w>) {
        self.steps += 1;
        let is_allowed = |word: &Word| !place.is_top_level || matches!(word, Word::Group(_) | Word::DefineShared);
        if let Some(word) = self.configuration.word(statement).filter(is_allowed) {
            return self.read_word(statement, word, place, body);
        }
        match statement.kind() {
            Kind::Import => {}
            Kind::Function if statement.name().is_some() => self.read_method(statement, place, body),
            Kind::Class => self.read_class(statement, place, body),
            Kind::Error => {
                body.is_damaged = true;
                self.read_all(statement, &mut Place { is_top_level: false, ..place.clone() }, body);
            }
            Kind::Block => self.read_all(statement, place, body),
            _ if defines_matcher(statement) => body.provide(statement, Access::Method, Lifetime::Test, false),
            _ if self.expand_macro(statement, place, body) => {}
            _ if self.holds_definitions(statement) => self.read_control(statement, place, body),
            Kind::Assign if only_declares(statement) => {}
            // `next if …` decides whether the examples after it exist.
            _ if leaves_early(statement) => *place = place.under([Context::Modifier(statement)]),
            _ => {
                let of_minitest = classes::context_of_member(statement).filter(|_| self.configuration.is_minitest);
                body.context.push(Context::SetUp(statement));
                body.context.extend(of_minitest.or_else(|| rswag::context_of_statement(statement)));
            }
        }
    }

    pub fn read_word(&mut self, call: Node<'w>, word: Word, place: &mut Place<'w>, body: &mut Body<'w>) {
        match word {
            Word::Group(_) | Word::Example(_) | Word::Its(_) | Word::NestShared | Word::Request | Word::TestClass => {
                let request = call.child(Role::Extra).filter(|_| word == Word::Request);
                let hook = |code| Context::Hook { code, phase: Phase::Before, lifetime: Lifetime::Test };
                body.context.extend(request.map(hook));
                return body.items.push(Item {
                    call,
                    word,
                    place: place.clone(),
                    definitions: body.definitions.clone(),
                });
            }
            Word::DefineShared => return self.define_shared(call, place, body),
            Word::IncludeShared => self.include_shared(call, place, body),
            Word::IncludeModule => call.positional().for_each(|module| self.include_module(module, place, body)),
            Word::ExtendModule => call.positional().for_each(|module| self.extend_module(module, body)),
            // Rails takes the names of methods in the place of a block.
            Word::Hook { phase, .. } if let Some(methods) = self.methods_named(call, body) => body
                .context
                .extend(methods.into_iter().map(|code| Context::Hook { code, phase, lifetime: Lifetime::Test })),
            Word::Hook { phase, goes_first } => body.add_hook(call, phase, goes_first),
            Word::HookOnce => body.add_hook(call, Phase::Before, false),
            Word::Let { eager, lifetime } => body.provide(call, Access::Name, lifetime, eager),
            Word::Subject { eager } => body.provide_subject(call, eager),
            Word::Helper => body.provide(call, Access::Method, Lifetime::Test, false),
        }
        if place.is_conditional && word != Word::IncludeShared {
            body.add_unknown(call);
        }
    }

    fn methods_named(&self, hook: Node<'w>, body: &Body<'w>) -> Option<Vec<Node<'w>>> {
        let class = body.class.filter(|_| hook.child(Role::Block).is_none() && hook.argument(0).is_some())?;
        hook.all(Role::Argument).map(|name| self.link.class_member(class, name.string()?)).collect()
    }

    fn read_method(&mut self, method: Node<'w>, place: &mut Place<'w>, body: &mut Body<'w>) {
        if method.has(Flags::STATIC) || place.is_top_level {
            return body.definitions = Definitions::with(&body.definitions, method);
        }
        if self.configuration.is_minitest && self.read_runners_method(method, place, body) {
            return;
        }
        body.context.push(Context::Provider(method_provider(method)));
        if place.is_conditional {
            body.add_unknown(method);
        }
    }

    /// A module around groups lends them its constants. Any other class counts where it is used.
    fn read_class(&mut self, class: Node<'w>, place: &mut Place<'w>, body: &mut Body<'w>) {
        if class.tag() == "singleton" {
            let methods = class.all(Role::Member).filter(|member| member.is(Kind::Function));
            return methods.for_each(|method| body.definitions = Definitions::with(&body.definitions, method));
        }
        if self.is_test_class(class) {
            return self.add_test_classes(class, place, body);
        }
        let is_group =
            |node: Node<'w>| matches!(self.configuration.word(node), Some(Word::Group(_) | Word::DefineShared));
        // What a concern declares belongs to the classes that include it.
        let is_for_others = |node: Node<'w>| self.configuration.is_minitest && bare_name(node) == Some("included");
        if !class.pruned(is_for_others).any(|node| node.is(Kind::Call) && is_group(node) || self.is_test_class(node)) {
            return body.context.extend(patches_a_class(self.link, class).then_some(Context::SetUp(class)));
        }
        let mut inner = Place { is_top_level: true, ..place.clone() };
        inner
            .around
            .extend(class.child(Role::Member).map(|member| Context::Token(format!("within {}", nesting(member)))));
        self.read_all(class, &mut inner, body);
    }

    fn is_test_class(&self, class: Node<'w>) -> bool {
        self.configuration.is_minitest && is_test_class(self.link, class)
    }

    /// Reads a branch, loop or block that has examples or set-up inside.
    fn read_control(&mut self, statement: Node<'w>, place: &Place<'w>, body: &mut Body<'w>) {
        let conditions = |node: Node<'w>| node.all(Role::Condition).map(Context::Modifier);
        match (statement.kind(), block_of(statement)) {
            (Kind::Branch, _) => {
                for (role, side) in [(Role::Then, "then"), (Role::Else, "else")] {
                    let mut inner = place.under(conditions(statement).chain([Context::Token(side.to_owned())]));
                    statement.all(role).for_each(|arm| self.read(arm, &mut inner, body));
                }
            }
            (Kind::Switch, _) => {
                let mut inner = place.under(statement.child(Role::Value).map(Context::Modifier));
                for case in statement.all(Role::Element) {
                    inner.around.extend(conditions(case).chain([Context::Token("when".to_owned())]));
                    self.read_all(case, &mut inner.clone(), body);
                }
            }
            (Kind::Loop, _) => self.read_all(statement, &mut place.under(tables::of_loop(self.link, statement)), body),
            (Kind::Call, Some(block)) => {
                self.read_all(block, &mut place.under(tables::of_block(self.link, statement, block)), body);
            }
            _ => {
                let mut inner = place.under([Context::Token(position(statement))]);
                let holders: Vec<_> = statement.children().filter(|child| self.holds_definitions(*child)).collect();
                holders.into_iter().for_each(|child| self.read(child, &mut inner, body));
            }
        }
    }

    pub fn holds_definitions(&self, statement: Node<'w>) -> bool {
        let defines = |call: Node<'w>| match self.configuration.word(call) {
            Some(Word::IncludeModule | Word::ExtendModule | Word::Helper) | None => false,
            Some(Word::IncludeShared | Word::NestShared) => true,
            Some(_) => call.child(Role::Block).is_some() || call.argument(0).is_some() && bare_name(call) == Some("it"),
        };
        let is_of_minitest =
            |node: Node<'w>| self.configuration.is_minitest && is_test_method(node) || self.is_test_class(node);
        statement.subtree().any(|node| node.is(Kind::Call) && defines(node) || is_of_minitest(node))
    }
}

pub(super) fn method_provider(method: Node<'_>) -> Provider<'_> {
    let name = method.name().unwrap_or_default().into();
    Provider { name, code: method, access: Access::Method, lifetime: Lifetime::Test, eager: false, context: Vec::new() }
}

/// Names a place that nothing else equals.
pub(super) fn position(node: Node<'_>) -> String {
    format!("what {}:{} defines", node.path(), node.line())
}

/// A variable or constant counts in the tests that use it, unless its value comes from a call
/// that may do more than give it.
fn only_declares(assign: Node<'_>) -> bool {
    let is_variable =
        assign.child(Role::Target).is_some_and(|target| !target.is(Kind::Member) && !target.is(Kind::Index));
    let acts = |node: Node<'_>| {
        node.is(Kind::Call)
            && node
                .receiver()
                .is_none_or(|receiver| crate::spelling::is_constant(receiver.text()) && receiver.is(Kind::Name))
    };
    let is_global = assign.name().is_some_and(|name| name.starts_with(['$', '@']));
    is_variable && !is_global && !assign.subtree().any(acts)
}

fn leaves_early(statement: Node<'_>) -> bool {
    let is_own = |jump: Node<'_>| jump.enclosing(Kind::Function).is_none_or(|function| !statement.contains(function));
    statement.subtree().any(|node| matches!(node.kind(), Kind::Jump | Kind::Return) && is_own(node))
}
