//! The values that a test's framework supplies by name: fixtures, and what a group defines.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::Link;
use testaudit_ir::suite::{Access, Context};
use testaudit_ir::{Flags, Kind, Module, Node, NodeId, Role};

use super::referents::{Referent, Referents, Tracer};

/// The providers of all the contexts in one test file.
#[derive(Default)]
struct Providers {
    by_name: FxHashMap<String, Vec<(NodeId, Access)>>,
    /// The tests, hooks and providers, whose parameters the runner fills.
    injected: FxHashSet<NodeId>,
}

impl Providers {
    fn of<'w>(link: &Link<'w>, module: &'w Module) -> Arc<Providers> {
        link.shared(&module.path, |link| {
            let mut providers = Providers::default();
            let is_test_file = link.frontend().is_test_file(link, &module.path);
            let Some(module) = link.module(&module.path).filter(|_| is_test_file) else { return providers };
            let (suite, mut seen) = (link.frontend().suite(link, module), FxHashSet::default());
            for run in &suite.runs {
                providers.injected.extend(run.function.map(Node::id));
                let groups = run.groups().into_iter().filter(|group| seen.insert(std::ptr::from_ref(*group)));
                groups.flat_map(|group| &group.context).chain(&run.context).for_each(|context| providers.add(context));
            }
            providers
        })
    }

    fn add(&mut self, context: &Context<'_>) {
        match context {
            Context::Hook { code, .. } => drop(self.injected.insert(code.id())),
            Context::Provider(provider) => {
                self.injected.insert(provider.code.id());
                let namesakes = self.by_name.entry(provider.name.to_string()).or_default();
                if !namesakes.contains(&(provider.code.id(), provider.access)) {
                    namesakes.push((provider.code.id(), provider.access));
                }
            }
            _ => {}
        }
    }
}

impl<'w> Tracer<'_, 'w> {
    /// What the providers of this name give to `user`: a parameter's target, a free name or a member of the receiver.
    pub(super) fn provided(&self, user: Node<'w>, name: &str) -> Option<Referents<'w>> {
        let providers = Providers::of(self.link, user.module());
        let parameter = user.parent().filter(|parent| parent.is(Kind::Parameter) && user.role() == Role::Target);
        if parameter.and_then(Node::parent).is_some_and(|function| !providers.injected.contains(&function.id())) {
            return None;
        }
        let namesakes = providers.by_name.get(name)?.iter();
        let fitting = namesakes.filter(|(_, access)| (*access == Access::Parameter) == parameter.is_some());
        let mut found: Vec<_> = fitting.filter_map(|&(code, access)| Some((self.link.node(code)?, access))).collect();
        found.retain(|(code, _)| !code.contains(user));
        // Shared tests take their providers from wherever they are included.
        if found.iter().any(|(code, _)| may_serve(*code, user)) {
            found.retain(|(code, _)| may_serve(*code, user));
        }
        let values = |&(code, access): &(Node<'w>, Access)| match code.kind() {
            Kind::Function if access != Access::Method => self
                .typed(self.union(results(code)), code.child(Role::Type))
                .into_iter()
                .map(Referent::opened)
                .collect(),
            _ => self.referents(code),
        };
        (!found.is_empty()).then(|| found.iter().flat_map(values).collect())
    }
}

/// Whether a provider's group lies around `user`, or inside its group, where it may override what a hook gets.
fn may_serve(provider: Node<'_>, user: Node<'_>) -> bool {
    fn group(code: Node<'_>) -> Option<Node<'_>> {
        code.ancestors().find(|outer| matches!(outer.kind(), Kind::Function | Kind::Class))
    }
    provider.module().id != user.module().id
        || group(provider).is_none_or(|group| group.contains(user))
        || user.enclosing(Kind::Function).and_then(group).is_some_and(|group| group.contains(provider))
}

/// The expressions that a function returns or yields.
pub fn results(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_own = move |node: &Node<'_>| {
        // A return inside a block ends the function around the block.
        let ends = |outer: &Node<'_>| *outer == function || (outer.is(Kind::Function) && outer.tag() != "block");
        matches!(node.kind(), Kind::Return | Kind::Yield) && node.ancestors().find(ends) == Some(function)
    };
    let gives_last =
        function.has(Flags::RETURNS_LAST) || function.child(Role::Body).is_some_and(|body| !body.is(Kind::Block));
    let last = function.statements().last().filter(|last| gives_last && !is_own(last));
    function.subtree().filter(is_own).filter_map(|result| result.child(Role::Value)).chain(last)
}
