//! Example groups: their context, and what they inherit.

use std::rc::Rc;

use testaudit_ir::suite::{Access, Context, Group, Lifetime, Phase, Provider};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::configuration::Filtered;
use super::dsl::{self, Mode, Word};
use super::examples::{starts_by_skipping, title};
use super::metadata::Metadata;
use super::rswag;
use super::shared::Definitions;
use super::walk::{Place, Walker, position};
use crate::nodes::block_of;

/// What the body of one group defines.
#[derive(Default)]
pub(super) struct Body<'w> {
    /// The methods of included modules, which the group's own override wherever they stand.
    pub mixed_in: Vec<Context<'w>>,
    pub context: Vec<Context<'w>>,
    pub items: Vec<Item<'w>>,
    pub definitions: Definitions<'w>,
    /// What `described_class` gives.
    pub described: Option<Node<'w>>,
    /// The class of Minitest that the group is, or lies in.
    pub class: Option<Node<'w>>,
    pub has_subject: bool,
    pub always_skips: bool,
    /// A syntax error outside the examples may have cost the group any part of its set-up.
    pub is_damaged: bool,
}

/// An example or an inner group.
pub(super) struct Item<'w> {
    pub call: Node<'w>,
    pub word: Word,
    pub place: Place<'w>,
    /// The shared groups and macros defined before it.
    pub definitions: Definitions<'w>,
}

/// What a group hands down.
#[derive(Clone, Default)]
pub(super) struct Scope<'w> {
    pub group: Option<Rc<Group<'w>>>,
    pub metadata: Metadata<'w>,
    pub is_skipped: bool,
    pub is_damaged: bool,
    pub class: Option<Node<'w>>,
    described: Option<Node<'w>>,
    has_subject: bool,
    is_group: bool,
}

impl<'w> Scope<'w> {
    pub fn of_file(path: &str) -> Self {
        Scope { metadata: Metadata::of_location(path), ..Scope::default() }
    }

    pub fn within_class(&self, class: Node<'w>) -> Self {
        Scope { class: Some(class), is_group: true, ..self.clone() }
    }
}

impl<'w> Body<'w> {
    /// Adds what a call such as `let(:name) { … }` defines.
    pub fn provide(&mut self, call: Node<'w>, access: Access, lifetime: Lifetime, eager: bool) {
        let (Some(name), Some(code)) = (call.argument(0).and_then(Node::string), block_of(call)) else {
            return self.add_unknown(call);
        };
        self.has_subject |= name == "subject";
        let context = call.all(Role::Argument).skip(1).map(Context::Modifier).collect();
        self.context.push(Context::Provider(Provider { name: name.into(), code, access, lifetime, eager, context }));
    }

    pub fn provide_subject(&mut self, call: Node<'w>, eager: bool) {
        let Some(code) = block_of(call) else { return self.add_unknown(call) };
        if call.argument(0).is_some() {
            self.provide(call, Access::Name, Lifetime::Test, false);
        }
        self.has_subject = true;
        self.context.push(Context::Provider(Provider { eager, ..value_provider("subject", code) }));
    }

    pub fn add_hook(&mut self, call: Node<'w>, phase: Phase, goes_first: bool) {
        let Some(code) = block_of(call) else { return self.add_unknown(call) };
        let scope = call.argument(0).and_then(Node::string).and_then(dsl::hook_scope);
        let lifetime =
            if call.name() == Some("before_all") { Lifetime::Shared } else { scope.unwrap_or(Lifetime::Test) };
        let mut added = vec![Context::Hook { code, phase, lifetime }];
        added.extend(call.all(Role::Argument).skip(usize::from(scope.is_some())).map(Context::Modifier));
        self.always_skips |= added.len() == 1 && phase == Phase::Before && starts_by_skipping(code);
        added.extend((call.name() == Some("around")).then(|| Context::Token("around".to_owned())));
        let first_hook = self.context.iter().position(|context| matches!(context, Context::Hook { .. }));
        let at = first_hook.filter(|_| goes_first).unwrap_or(self.context.len());
        self.context.splice(at..at, added);
    }

    /// Adds set-up that cannot be modelled: only the tests under this very statement share it.
    pub fn add_unknown(&mut self, statement: Node<'w>) {
        self.context.extend([Context::Modifier(statement), Context::Token(position(statement))]);
    }

    pub fn into_context(mut self) -> Vec<Context<'w>> {
        self.mixed_in.append(&mut self.context);
        self.mixed_in
    }
}

pub(super) fn value_provider<'w>(name: &str, code: Node<'w>) -> Provider<'w> {
    Provider {
        name: name.into(),
        code,
        access: Access::Name,
        lifetime: Lifetime::Test,
        eager: false,
        context: Vec::new(),
    }
}

impl<'w> Walker<'_, 'w> {
    /// Completes a group whose body has been read, and visits what is inside it.
    pub fn finish_group(&mut self, scope: &Scope<'w>, title: Option<String>, mut body: Body<'w>) {
        let items = std::mem::take(&mut body.items);
        let mut inner = scope.clone();
        inner.described = body.described;
        inner.has_subject |= body.has_subject;
        inner.is_skipped |= body.always_skips;
        inner.is_damaged |= body.is_damaged;
        inner.group = Some(Rc::new(Group { parent: scope.group.clone(), title, context: body.into_context() }));
        for item in items {
            match item.word {
                Word::Group(mode) => self.visit_group(&inner, item, mode),
                Word::Example(mode) | Word::Its(mode) => self.visit_example(&inner, item, mode),
                Word::Request => self.visit_example(&inner, item, Mode::Plain),
                Word::TestClass => self.visit_class(&inner, item),
                _ => self.visit_nested_shared(&inner, item),
            }
        }
    }

    fn visit_group(&mut self, outer: &Scope<'w>, item: Item<'w>, mode: Mode) {
        let (call, mut place, mut body) = open(outer, item);
        let own = Metadata::of(call.all(Role::Argument).skip(1));
        let mut scope = Scope { metadata: outer.metadata.with(&own), is_group: true, ..outer.clone() };
        scope.is_skipped |= mode == Mode::Skipped || own.always_skips();
        body.context.extend(self.modifiers(call, mode));
        body.context.extend(if outer.is_group { &own } else { &scope.metadata }.consequences());
        body.context.extend((call.name() == Some("feature")).then(|| Context::Integration("feature".to_owned())));
        let subject = call.argument(0).filter(|first| !is_title(*first));
        if rswag::is_group(call) {
            body.context.extend(rswag::context_of_group(call));
        } else if let Some(title) = subject.filter(|first| body.described.is_some() && is_likely_text(call, *first)) {
            body.context.push(Context::Modifier(title));
        } else if let Some(described) = subject {
            body.described = Some(described);
            body.mixed_in.push(Context::Provider(value_provider("described_class", described)));
            let is_class = || self.link.follow(described).class().is_none_or(|class| class.tag() != "module");
            let instance = call.all(Role::Extra).find(|extra| extra.is(Kind::Construct)).filter(|_| is_class());
            let subject = value_provider("subject", instance.unwrap_or(described));
            body.mixed_in.extend((!outer.has_subject).then_some(Context::Provider(subject)));
        } else if body.described.is_none()
            && !outer.has_subject
            && !self.configuration.is_minitest
            && uses_subject(call)
        {
            // With nothing else described, RSpec takes the innermost title for the subject.
            body.mixed_in.extend(call.argument(0).map(|title| Context::Provider(value_provider("subject", title))));
        }
        if self.configuration.is_minitest && !outer.is_group {
            self.inherit_from_spec(call, &mut place, &mut body);
        }
        // rspec-rails mixes a helper into its own examples.
        let helper = subject.filter(|_| scope.metadata.is_of_type("helper"));
        if let Some(helper) = helper.filter(|it| self.link.follow(*it).class().is_some_and(|it| it.tag() == "module")) {
            self.include_module(helper, &mut place, &mut body);
        }
        self.apply_configuration(outer, &scope.metadata, &mut place, &mut body);
        body.is_damaged |= call.children().any(|child| child.role() != Role::Block && child.has(Flags::DAMAGED));
        match call.child(Role::Block) {
            Some(block) if block.is(Kind::Function) => self.read_all(block, &mut place, &mut body),
            Some(_) => body.add_unknown(call),
            None => {}
        }
        self.finish_group(&scope, Some(title(call)), body);
    }

    /// `it_behaves_like`, whose block adds to the group that holds the shared one.
    fn visit_nested_shared(&mut self, scope: &Scope<'w>, item: Item<'w>) {
        let (call, mut place, mut body) = open(scope, item);
        self.include_shared(call, &mut place, &mut body);
        self.finish_group(scope, Some(format!("behaves like {}", title(call))), body);
    }

    /// The arguments beyond titles, and whatever the method's own name adds.
    pub fn modifiers(&self, call: Node<'w>, mode: Mode) -> Vec<Context<'w>> {
        let arguments = call.all(Role::Argument).filter(|argument| !is_title(*argument));
        let name =
            call.name().filter(|name| self.configuration.is_alias(name)).or((mode == Mode::Focused).then_some("focus"));
        arguments.map(Context::Modifier).chain(name.map(|name| Context::Token(name.to_owned()))).collect()
    }

    /// Adds the configured hooks and inclusions that `metadata` selects and `outer` has not yet.
    pub fn apply_configuration(
        &mut self,
        outer: &Scope<'w>,
        metadata: &Metadata<'w>,
        place: &mut Place<'w>,
        body: &mut Body<'w>,
    ) {
        let is_new = |filtered: &&Filtered<'w>| {
            metadata.may_match(&filtered.filter) && !(outer.is_group && outer.metadata.may_match(&filtered.filter))
        };
        for Filtered { call, word, .. } in
            self.configuration.filtered.iter().filter(is_new).cloned().collect::<Vec<_>>()
        {
            match (word, call.argument(0)) {
                (Word::Hook { phase, goes_first }, _) => {
                    let always_skips = body.always_skips;
                    body.add_hook(call, phase, goes_first);
                    body.always_skips = always_skips;
                }
                (Word::IncludeModule, Some(module)) => self.include_module(module, place, body),
                (Word::ExtendModule, Some(module)) => self.extend_module(module, body),
                (Word::IncludeShared, _) => self.include_shared(call, place, body),
                _ => {}
            }
        }
    }
}

/// Starts the body of an inner group with what stands around it.
pub(super) fn open<'w>(outer: &Scope<'w>, item: Item<'w>) -> (Node<'w>, Place<'w>, Body<'w>) {
    let body = Body {
        mixed_in: item.place.around,
        definitions: item.definitions.inherited(),
        described: outer.described,
        class: outer.class,
        ..Body::default()
    };
    (item.call, Place { expanding: item.place.expanding, ..Place::default() }, body)
}

fn uses_subject(group: Node<'_>) -> bool {
    group.subtree().any(|node| node.is(Kind::Name) && node.text() == "subject" && node.role() != Role::Callee)
}

fn is_title(argument: Node<'_>) -> bool {
    let starts_as_text = || argument.text() == "+" && argument.child(Role::Operand).is_some_and(is_title);
    matches!(argument.kind(), Kind::Text | Kind::Template) || argument.is(Kind::Operator) && starts_as_text()
}

/// Whether an argument that is no literal title still gives one, as in `context description do`.
fn is_likely_text(group: Node<'_>, argument: Node<'_>) -> bool {
    let is_variable = matches!(argument.kind(), Kind::Name | Kind::Index | Kind::Call)
        && !crate::spelling::is_constant(argument.text());
    matches!(argument.name(), Some("inspect" | "to_s" | "name")) || is_variable && group.name() == Some("context")
}
