//! What the loaded files set up for every group: `RSpec.configure`, matchers and shared groups.

use testaudit_ir::link::Link;
use testaudit_ir::suite::Context;
use testaudit_ir::{Kind, Module, Node, Role};

use super::dsl::{self, Mode, Word};
use super::metadata::Metadata;
use super::patches::{self, Patch};
use super::rswag;
use crate::discovery::{is_run_by_minitest, loaded_with};
use crate::nodes::{bare_name, block_of, configure_blocks, defines_matcher, is_rspec, top_level};
use crate::requires::required_by;

const BROWSERS: &[(&str, &str)] = &[
    ("selenium", "Selenium"),
    ("watir", "Selenium"),
    ("playwright", "Playwright"),
    ("application_system_test_case", "Capybara"),
];

/// A hook or an inclusion, and the metadata that it asks for.
#[derive(Clone)]
pub(super) struct Filtered<'w> {
    pub call: Node<'w>,
    pub word: Word,
    pub filter: Metadata<'w>,
}

#[derive(Default)]
pub(super) struct Configuration<'w> {
    /// The loaded files that do more than define things.
    pub effects: Vec<Context<'w>>,
    pub filtered: Vec<Filtered<'w>>,
    /// The calls that define shared groups, in the order in which they load.
    pub shared: Vec<Node<'w>>,
    /// The calls of `RSpec::Matchers.define`.
    pub matchers: Vec<Node<'w>>,
    /// Every call on the configuration.
    pub calls: Vec<Node<'w>>,
    pub is_minitest: bool,
    pub patches: Vec<Patch<'w>>,
    aliases: Vec<(&'w str, Word)>,
}

impl<'w> Configuration<'w> {
    pub fn of(link: &Link<'w>, module: &'w Module) -> Self {
        let is_minitest = is_run_by_minitest(link, &module.path);
        let mut configuration = Configuration { is_minitest, ..Configuration::default() };
        let support = loaded_with(link, &module.path);
        for loaded in support.iter().filter_map(|file| link.module(file)) {
            configuration.read(loaded);
            configuration.shared.extend(shared_groups(loaded));
        }
        configuration.read(module);
        let mut loaded: Vec<_> = support.into_iter().chain(required_by(link, &module.path).iter().cloned()).collect();
        loaded.sort_unstable();
        loaded.dedup();
        // Minitest has no settings; its helpers open its classes instead.
        let acts = |file: &String| {
            is_minitest && link.frontend().is_test_code(link, file)
                || link.module(file).is_some_and(|module| has_effect(link, module))
        };
        configuration.effects =
            loaded.into_iter().filter(acts).map(|file| Context::Token(format!("loads {file}"))).collect();
        configuration
    }

    fn read(&mut self, module: &'w Module) {
        if self.is_minitest {
            self.patches.extend(patches::in_file(module));
        }
        self.matchers.extend(top_level(module).filter(|statement| defines_matcher(*statement)));
        let settings = configure_blocks(module).flat_map(|block| block.child(Role::Parameter)?.child(Role::Target));
        for call in settings.flat_map(Node::occurrences).filter_map(|settings| settings.parent()?.parent()) {
            let name = call.name().filter(|_| call.is(Kind::Call)).unwrap_or_default();
            self.calls.extend(Some(call).filter(|call| call.is(Kind::Call)));
            let alias = match name {
                "alias_example_to" => Some(Word::Example(Mode::Plain)),
                "alias_example_group_to" => Some(Word::Group(Mode::Plain)),
                "alias_it_behaves_like_to" | "alias_it_should_behave_like_to" => Some(Word::NestShared),
                _ => None,
            };
            self.aliases.extend(call.argument(0).and_then(Node::string).zip(alias));
            let Some(word) = dsl::word(name) else { continue };
            let is_hook = matches!(word, Word::Hook { .. });
            let has_scope = call.argument(0).and_then(Node::string).and_then(dsl::hook_scope).is_some();
            let filter = Metadata::of(call.all(Role::Argument).skip(usize::from(!is_hook || has_scope)));
            self.filtered.push(Filtered { call, word, filter });
        }
    }

    /// What a statement of a group calls, if that is a word of the DSL.
    pub fn word(&self, statement: Node<'w>) -> Option<Word> {
        let on_rspec = statement.receiver().is_some_and(|receiver| is_rspec(receiver) || receiver.is(Kind::This));
        let name = if on_rspec { statement.name() } else { bare_name(statement) }?;
        let alias = || self.aliases.iter().find(|(alias, _)| *alias == name).map(|(_, word)| *word);
        match name {
            _ if rswag::is_group(statement) => Some(Word::Group(Mode::Plain)),
            _ if rswag::is_documentation(statement) => None,
            _ if !self.is_minitest => dsl::word(name).or_else(alias),
            "define_method" if names_a_test(statement) => Some(Word::Example(Mode::Plain)),
            "focus" if block_of(statement).is_none() => None,
            _ => dsl::word_of_minitest(name).or_else(|| dsl::word(name)),
        }
    }

    /// Whether an alias adds its own metadata, which makes it more than another spelling.
    pub fn is_alias(&self, name: &str) -> bool {
        self.aliases.iter().any(|(alias, _)| *alias == name)
    }
}

/// Whether the method that `define_method` makes may be a test.
fn names_a_test(call: Node<'_>) -> bool {
    call.argument(0)
        .and_then(|name| name.subtree().find_map(Node::string))
        .is_some_and(|name| name.starts_with("test_"))
}

pub(super) fn shared_groups(module: &Module) -> impl Iterator<Item = Node<'_>> {
    top_level(module).filter(|call| defines_shared_group(*call))
}

pub(super) fn defines_shared_group(call: Node<'_>) -> bool {
    call.is(Kind::Call) && call.name().and_then(dsl::word) == Some(Word::DefineShared)
}

/// Whether loading a file does more than define what a test reaches by name.
fn has_effect<'w>(link: &Link<'w>, module: &'w Module) -> bool {
    module.root().statements().any(|statement| match statement.kind() {
        Kind::Class => patches_a_class(link, statement),
        Kind::Import | Kind::Function => false,
        Kind::Assign => !statement.name().is_some_and(crate::spelling::is_constant),
        _ => !defines_matcher(statement) && statement.name().and_then(dsl::word) != Some(Word::DefineShared),
    })
}

/// Whether `class` adds to one that is defined elsewhere.
pub(super) fn patches_a_class<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    let (inner, own): (Vec<_>, Vec<_>) = class.all(Role::Member).partition(|member| member.is(Kind::Class));
    let adds =
        own.iter().any(|member| member.is(Kind::Function)) || class.all(Role::Base).any(|base| base.is(Kind::Operator));
    let is_core = || class.owner().is_none() && class.name().is_some_and(crate::resolve::is_core_class);
    adds && (is_core() || crate::resolve::main_opening(link, class).path() != class.path())
        || inner.into_iter().any(|inner| patches_a_class(link, inner))
}

/// The browser framework that a file drives directly.
pub(super) fn browser(module: &Module) -> Option<&'static str> {
    let mut imports = module.root().statements().filter(|statement| statement.is(Kind::Import));
    imports.find_map(|import| BROWSERS.iter().find(|(gem, _)| import.text().starts_with(gem)).map(|(_, name)| *name))
}
