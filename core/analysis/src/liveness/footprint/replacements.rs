//! The functions that a test has replaced by the time that it names them.

use testaudit_ir::link::Definition;
use testaudit_ir::suite::{Access, Context, Lifetime, Phase};
use testaudit_ir::{Kind, Node, Role};

use super::{Subject, Walk};
use crate::language::{Idiom, Replacement};
use crate::liveness::conditions::are_alike;

impl<'w> Walk<'_, '_, 'w> {
    /// Whether a member or a global name is sure to be a mock. If so, that mock is followed instead.
    pub(super) fn is_replaced(&mut self, user: Node<'w>) -> bool {
        let subject = self.subject;
        let mut fitting = subject.replacements().iter().filter(|(_, it)| it.members.contains(&user.text()));
        let Some(&(site, _)) = fitting.rfind(|(site, it)| subject.owns(it, user) && subject.is_in_force(*site, user))
        else {
            return false;
        };
        self.note_stand_in(user, !subject.run.declaration.contains(site));
        self.add(site.parent().filter(|it| it.is(Kind::Assign)).unwrap_or(site));
        true
    }
}

impl<'w> Subject<'_, 'w> {
    /// Those of the test, its class's decorators, its hooks and its file, with the node that makes each.
    fn replacements(&self) -> &[(Node<'w>, Replacement<'w>)] {
        self.replacements.get_or_init(|| {
            let earlier = self.context.iter().filter_map(|context| match context {
                Context::Hook { code, phase: Phase::Before, .. } | Context::SetUp(code) => Some(*code),
                _ => None,
            });
            let decorators = self.run.class.into_iter().flat_map(|class| class.all(Role::Annotation));
            let providers = self.certain_providers().into_iter().map(|provider| provider.code);
            let code = earlier.chain(providers).chain(decorators).chain([self.function]);
            code.flat_map(|code| self.layout.replacing(code).to_vec())
                .filter_map(|site| self.replacement(site))
                .collect()
        })
    }

    fn replacement(&self, site: Node<'w>) -> Option<(Node<'w>, Replacement<'w>)> {
        match self.layout.idiom(site)? {
            Idiom::Replacement(replacement) => Some((site, replacement)),
            _ => None,
        }
    }

    /// Only a member that is looked up on its owner sees the mock. A name that was imported from there keeps the original.
    fn owns(&self, replacement: &Replacement<'w>, user: Node<'w>) -> bool {
        let link = self.layout.link;
        let usual = |owner: Definition<'w>| match owner.external_path() {
            Some(path) => Definition::external((self.layout.language.effects().usual_path)(path)),
            None => owner,
        };
        if replacement.owner.is_external("") {
            return usual(link.resolve(user)).is_external(user.text());
        }
        let Some(object) = user.child(Role::Object) else { return false };
        if replacement.owner.is_known() {
            return usual(link.follow(object)) == usual(replacement.owner.clone());
        }
        // A name that the framework provides stands for one object throughout the test.
        object.is(Kind::Name)
            && object.binding().is_none()
            && replacement.targets.iter().any(|it| are_alike(*it, object))
    }

    fn is_in_force(&self, site: Node<'w>, user: Node<'w>) -> bool {
        let holder =
            site.ancestors().find(|it| matches!(it.kind(), Kind::Annotation | Kind::With | Kind::Block | Kind::Module));
        let is_restored = || self.restorers_in(self.function).any(|restorer| restorer.precedes(user));
        let is_in_the_test = self.function.contains(user);
        match holder {
            _ if site.contains(user) => false,
            Some(with) if with.is(Kind::With) => {
                // A fixture that yields keeps its block open for the test.
                let stays_open = |body: Node<'w>| {
                    is_in_the_test && !self.function.contains(with) && body.subtree().any(|it| it.is(Kind::Yield))
                };
                with.child(Role::Body).is_some_and(|body| body.contains(user) || stays_open(body))
            }
            Some(decorator) if decorator.is(Kind::Annotation) => {
                decorator.parent().is_some_and(|it| it.contains(self.function) || Some(it) == self.run.class)
                    && self.function.child(Role::Body).is_some_and(|body| body.contains(user))
            }
            Some(block) if self.function.contains(site) => {
                block.contains(user) && site.precedes(user) && !is_restored()
            }
            Some(block) => self.is_set_up_for(site, block, user) && !is_restored(),
            None => false,
        }
    }

    /// Whether a replacement in a `block` of a hook, a provider or the file is in place when the test starts.
    fn is_set_up_for(&self, site: Node<'w>, block: Node<'w>, user: Node<'w>) -> bool {
        let is_lazy = self
            .layout
            .root_of(site)
            .and_then(|it| self.running_provider(it))
            .is_some_and(|it| !it.eager && it.access != Access::Parameter);
        let runs_always =
            !is_lazy && block.parent().is_none_or(|it| self.layout.is_root(it) || self.layout.is_frame(it));
        let is_in_a_helper = || {
            user.enclosing(Kind::Function).is_some_and(|it| !self.layout.is_frame(it))
                && self.layout.root_of(user).is_none()
        };
        runs_always && (self.function.contains(user) || is_in_a_helper()) && !self.may_be_restored_earlier(site)
    }

    fn restorers_in(&self, code: Node<'w>) -> impl Iterator<Item = Node<'w>> {
        code.subtree().filter(|node| node.is(Kind::Member) && self.layout.testing.restorers.has(node.text()))
    }

    /// Whether other code may take back a replacement of the set-up before the test starts.
    fn may_be_restored_earlier(&self, site: Node<'w>) -> bool {
        let hooks = self.context.iter().filter_map(|context| match context {
            Context::Hook { code, phase: Phase::Before, lifetime } => Some((*code, *lifetime)),
            _ => None,
        });
        let providers = self.running_providers().iter().map(|provider| (provider.code, provider.lifetime));
        let mut set_up = hooks.chain(providers).skip_while(|(code, _)| !code.contains(site));
        match set_up.next() {
            Some((_, Lifetime::Test)) => set_up.any(|(later, _)| self.restorers_in(later).next().is_some()),
            // It is made once, so any test or hook may have run since.
            _ => self.restorers_in(self.function.module().root()).next().is_some(),
        }
    }
}
