//! What groups take in from elsewhere: shared groups, modules, and macros that define examples.

use std::rc::Rc;

use testaudit_ir::link::DeclarationSearch;
use testaudit_ir::suite::{Context, Status, TestRun};
use testaudit_ir::{Flags, Kind, Module, Node, Role, path};

use super::configuration::{defines_shared_group, shared_groups};
use super::dsl::Word;
use super::examples::title;
use super::groups::Body;
use super::tables;
use super::walk::{Place, Walker, method_provider, position, pragmas};
use crate::nodes::{bare_name, block_of};

/// Shared groups expanded within each other.
const DEPTH: usize = 32;
/// Statements read for one file, counting those of each inclusion anew.
const STEPS: usize = 100_000;

/// The calls that define shared groups, and the methods of groups, that are visible at some point.
#[derive(Clone, Default)]
pub(super) struct Definitions<'w> {
    latest: Option<Rc<Definition<'w>>>,
    /// How many of them the current group has made.
    own: usize,
}

struct Definition<'w> {
    name: Option<(Kind, &'w str)>,
    node: Node<'w>,
    earlier: Option<Rc<Definition<'w>>>,
}

impl<'w> Definitions<'w> {
    pub fn with(&self, node: Node<'w>) -> Self {
        let name =
            if node.is(Kind::Function) { node.name().map(|name| (Kind::Function, name)) } else { shared_name(node) };
        Definitions {
            latest: Some(Rc::new(Definition { name, node, earlier: self.latest.clone() })),
            own: self.own + 1,
        }
    }

    pub fn inherited(self) -> Self {
        Definitions { own: 0, ..self }
    }

    fn latest_first(&self) -> impl Iterator<Item = &Definition<'w>> {
        std::iter::successors(self.latest.as_deref(), |definition| definition.earlier.as_deref())
    }

    /// The latest definition of a name among the last `count`.
    fn find(&self, name: (Kind, &str), count: usize) -> Option<Node<'w>> {
        self.latest_first()
            .take(count)
            .find(|definition| definition.name == Some(name))
            .map(|definition| definition.node)
    }
}

/// The name that a call defines or includes, if it is a string, a symbol or a constant.
fn shared_name(call: Node<'_>) -> Option<(Kind, &str)> {
    let name = call.argument(0).filter(|name| call.is(Kind::Call) && name.size() == 1 && name.binding().is_none())?;
    Some((name.kind(), name.text()))
}

/// The shared groups that a file defines for all others, by name.
pub(crate) fn named_shared_groups(module: &Module) -> impl Iterator<Item = (&str, Node<'_>)> {
    shared_groups(module).filter_map(|call| Some((shared_name(call)?.1, call)))
}

impl<'w> Walker<'_, 'w> {
    pub fn define_shared(&mut self, call: Node<'w>, place: &Place<'w>, body: &mut Body<'w>) {
        let earlier = shared_name(call)
            .and_then(|name| body.definitions.find(name, body.definitions.own))
            .filter(|earlier| *earlier != call);
        self.replaced.extend(earlier.filter(|_| !place.is_conditional).map(|earlier| (earlier, call)));
        body.definitions = body.definitions.with(call);
    }

    /// Lists the examples of the shared groups that were replaced before anything included them.
    pub fn list_shadowed(&mut self) {
        let mut listed = self.included.clone();
        for &(hidden, later) in self.replaced.iter().filter(|(hidden, _)| listed.insert(*hidden)) {
            let is_example =
                |call: &Node<'w>| matches!(self.configuration.word(*call), Some(Word::Example(_) | Word::Its(_)));
            for example in hidden.subtree().filter(|node| block_of(*node).is_some()).filter(is_example) {
                self.runs.push(TestRun {
                    status: Status::Shadowed(later),
                    ..TestRun::new(example, block_of(example), title(example))
                });
            }
        }
    }

    pub fn include_shared(&mut self, call: Node<'w>, place: &mut Place<'w>, body: &mut Body<'w>) {
        match self.find_shared(call, body).and_then(|definition| Some((definition, block_of(definition)?))) {
            Some((definition, block)) => {
                self.included.insert(definition);
                body.context.extend(definition.all(Role::Argument).skip(1).map(Context::Modifier));
                self.expand(block, call, 1, place, body);
            }
            None => self.include_candidates(call, place, body),
        }
        if let Some(customisation) = block_of(call) {
            self.read_all(customisation, place, body);
        }
    }

    /// Where the name is interpolated, any shared group that it may spell may be the one.
    fn include_candidates(&mut self, call: Node<'w>, place: &Place<'w>, body: &mut Body<'w>) {
        body.add_unknown(call);
        let Some(name) = call.argument(0).filter(|name| name.is(Kind::Template)) else { return };
        let fixed = |part: Option<Node<'w>>| part.and_then(Node::string).unwrap_or_default();
        let (start, end) = (fixed(name.children().next()), fixed(name.children().last()));
        let may_be_meant = |definition: &Node<'w>| {
            shared_name(*definition).is_some_and(|(_, name)| name.starts_with(start) && name.ends_with(end))
        };
        let candidates: Vec<_> =
            body.definitions.latest_first().map(|definition| definition.node).filter(may_be_meant).collect();
        for (definition, block) in
            candidates.into_iter().filter_map(|definition| Some((definition, block_of(definition)?)))
        {
            self.included.insert(definition);
            self.expand(block, call, 1, &place.under([Context::Token(position(definition))]), body);
        }
    }

    fn find_shared(&self, call: Node<'w>, body: &Body<'w>) -> Option<Node<'w>> {
        let name = shared_name(call)?;
        let loaded =
            || self.configuration.shared.iter().copied().rfind(|definition| shared_name(*definition) == Some(name));
        body.definitions.find(name, usize::MAX).or_else(loaded).or_else(|| {
            // RSpec loads every file before it runs any, so the definition may be in any of them.
            let folder = path::child(&self.link.project_of(&self.module.path), "spec");
            let namesakes = self.link.search(&DeclarationSearch::below(&folder, "rb", name.1).with_keyword("shared_"));
            namesakes.into_iter().rfind(|call| defines_shared_group(*call) && shared_name(*call) == Some(name))
        })
    }

    /// Expands a call of a group's own method that defines examples or set-up, if it is one.
    pub fn expand_macro(&mut self, call: Node<'w>, place: &mut Place<'w>, body: &mut Body<'w>) -> bool {
        let Some(name) = bare_name(call).filter(|_| call.child(Role::Block).is_none()) else { return false };
        let method = body.definitions.find((Kind::Function, name), usize::MAX);
        let method = method.filter(|method| self.holds_definitions(*method));
        method.map(|method| self.expand(method, call, 0, place, body)).is_some()
    }

    /// Reads `function` into the group, with the arguments of `call` from the one at `first`.
    pub fn expand(&mut self, function: Node<'w>, call: Node<'w>, first: usize, place: &Place<'w>, body: &mut Body<'w>) {
        if place.expanding.len() >= DEPTH || self.steps > STEPS {
            let status = Status::Unresolved("its shared groups expand beyond the limit".to_owned());
            self.runs.push(TestRun { status, ..TestRun::new(call, None, title(call)) });
            return body.add_unknown(call);
        }
        if place.expanding.iter().filter(|open| **open == function).count() > 1 {
            return body.add_unknown(call);
        }
        let mut inner = place.clone();
        inner.expanding.push(function);
        let mut bound: Vec<_> = tables::of_arguments(function, call, first).into_iter().collect();
        if function.path() != self.module.path {
            bound.push(Context::Token("magic comments of the shared group".to_owned()));
            bound.extend(pragmas(function.module()));
        }
        inner.around.extend(bound.iter().cloned());
        let before = body.context.len();
        self.read_all(function, &mut inner, body);
        if body.context.len() > before {
            body.context.splice(before..before, bound);
        }
    }

    /// Mixes in a module's methods, and the set-up that it declares for its host.
    pub fn include_module(&mut self, name: Node<'w>, place: &mut Place<'w>, body: &mut Body<'w>) {
        let Some(module) = self.mix_in(name, body) else { return };
        for member in self.members_with_inherited(module) {
            let declares = matches!(
                self.configuration.word(member),
                Some(Word::Let { .. } | Word::Subject { .. } | Word::Hook { .. })
            );
            match (member.kind(), member.name()) {
                (Kind::Function, Some("included")) => self.read_inclusion_hook(member, module, body),
                (Kind::Function, _) => body.mixed_in.push(Context::Provider(method_provider(member))),
                (Kind::Call, Some("included")) => {
                    block_of(member).into_iter().for_each(|block| self.expand(block, member, 0, place, body))
                }
                _ if declares => self
                    .configuration
                    .word(member)
                    .into_iter()
                    .for_each(|word| self.read_word(member, word, place, body)),
                _ => {}
            }
        }
    }

    /// `def self.included(host)` most often extends the host with macros; anything else is unknown.
    pub fn read_inclusion_hook(&mut self, hook: Node<'w>, module: Node<'w>, body: &mut Body<'w>) {
        for statement in hook.statements() {
            match statement.argument(0).filter(|_| statement.name() == Some("extend")) {
                Some(macros) if self.link.follow(macros).class() != Some(module) => self.extend_module(macros, body),
                _ => body.add_unknown(statement),
            }
        }
    }

    pub fn extend_module(&mut self, name: Node<'w>, body: &mut Body<'w>) {
        let members = self.mix_in(name, body).map(|module| self.members_with_inherited(module));
        for method in
            members.into_iter().flatten().filter(|member| member.is(Kind::Function) && !member.has(Flags::STATIC))
        {
            body.definitions = body.definitions.with(method);
        }
    }

    /// Notes a mixin in the context, and gives its definition if the repository has it.
    fn mix_in(&self, name: Node<'w>, body: &mut Body<'w>) -> Option<Node<'w>> {
        let name = body.described.filter(|_| bare_name(name) == Some("described_class")).unwrap_or(name);
        let module = self.link.follow(name).class();
        body.mixed_in.push(module.map_or(Context::Modifier(name), |module| Context::Token(position(module))));
        module
    }

    /// Those that override come last.
    pub fn members_with_inherited(&self, module: Node<'w>) -> Vec<Node<'w>> {
        self.link
            .classes_of(module)
            .into_iter()
            .rev()
            .flat_map(|module| crate::resolve::members(self.link, module))
            .collect()
    }
}
