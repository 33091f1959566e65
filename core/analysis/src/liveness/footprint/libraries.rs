//! What a test reaches through the libraries that it uses.

use testaudit_ir::{Kind, Node, Role};

use super::names::{BY_NAME, contact_of};
use super::{Contact, Goal, Walk};
use crate::language::{Behaviour, Reach, Resource};
use crate::liveness::layout::is_assertion;

impl<'w> Walk<'_, '_, 'w> {
    pub(super) fn note_library(&mut self, user: Node<'w>, path: &str) {
        let (effects, libraries) = (self.layout.language.effects(), self.layout.testing.libraries);
        let path = (effects.usual_path)(path);
        let of_module = || libraries.get(&format!("{path}.")).filter(|_| user.is(Kind::Import));
        let reach = match libraries.get(&path).or_else(of_module) {
            _ if user.writer().is_some() && user.is(Kind::Member) => Reach::Installs,
            listed => listed.unwrap_or(Reach::Unread),
        };
        let call = user.parent().filter(|_| user.role() == Role::Callee);
        let row = || call.and_then(|call| (effects.special)(self.layout.link, call)).or(effects.functions.get(&path));
        // Production code may take time, or draw from a generator, so a check is constant only if it uses pure functions.
        let is_pure = |row: &[Behaviour]| {
            use Behaviour::{Advances, Gets, Is, Puts, Removes};
            !row.iter().any(|it| matches!(it, Advances(_) | Gets(_) | Is(_) | Puts(_) | Removes(_)))
        };
        if self.goal == Goal::AnyInfluence && matches!(reach, Reach::Contained) {
            self.found.is_shared |= !row().is_some_and(is_pure);
        }
        // A hook that reads the clock may be timing any of its steps.
        let reads_the_clock = || row().is_some_and(|row| row.contains(&Behaviour::Gets(Resource::Clock)));
        let hook = self.layout.root_of(user).filter(|root| !self.layout.is_test(*root) && reads_the_clock());
        hook.into_iter().for_each(|hook| self.add(hook));
        self.note_reach(user, reach);
    }

    pub(super) fn note_reach(&mut self, user: Node<'w>, reach: Reach) {
        match reach {
            Reach::Contained => {}
            Reach::Mock => self.found.mocks.push(user),
            Reach::App => self.found.apps.push(user),
            Reach::Checks if self.is_part_of_an_assertion(user) => {}
            Reach::Checks => self.found.checks.push(user),
            Reach::Installs => self.note_installed(user),
            // Writing to a console or a log reads nothing from it.
            Reach::Shared if user.role() == Role::Callee && self.layout.testing.printers.has(user.text()) => {}
            Reach::Shared => (self.found.is_shared, self.found.reads_shared_state) = (true, true),
            Reach::Temporary => {
                self.found.is_temporary = true;
                self.found.is_shared |= self.goal == Goal::AnyInfluence;
            }
            Reach::Address if contact_of(user) != Contact::Value => {}
            Reach::Address if self.goal == Goal::AnyContact => self.addresses.push(user),
            Reach::Requests(provider) if self.note_provider(provider, BY_NAME) => {}
            Reach::Requests(_) => self.found.production.push((user, Contact::Value)),
            Reach::Address | Reach::Outside => self.found.outside.push(user),
            Reach::Unread => self.found.unread.push(user),
        }
    }

    fn is_part_of_an_assertion(&self, node: Node<'w>) -> bool {
        self.subject.function.contains(node)
            && node.ancestors().take_while(|it| !it.is(Kind::Block)).any(|outer| is_assertion(self.layout.link, outer))
    }

    /// What the test installs itself, no earlier code can have used.
    pub(super) fn note_installed(&mut self, site: Node<'w>) {
        self.found.is_shared |= self.goal == Goal::AnyInfluence || !self.subject.run.declaration.contains(site);
    }

    /// A mock that stands in the place of something. It `is_older` than the test if a hook or the file put it there.
    pub(super) fn note_stand_in(&mut self, user: Node<'w>, is_older: bool) {
        self.found.mocks.push(user);
        self.found.is_shared |= is_older || self.goal == Goal::AnyInfluence;
        let mut paths = user.accesses();
        let is_called = paths.any(|path| {
            path.role() == Role::Callee
                && (path == user && user.is(Kind::Name) || self.layout.testing.members.get(path.text()).is_none())
        });
        self.calls_a_stand_in |=
            is_called && !self.has_set_up && self.layout.root_of(user).is_none_or(|root| root == self.subject.function);
    }

    /// A file or an address is the test's own if it is made from a temporary one, or from an app of the test's.
    pub(super) fn check_address(&mut self, user: Node<'w>) {
        let call = user.parent().filter(|_| user.role() == Role::Callee);
        let origin = call.and_then(|call| call.argument(0)).map(|address| self.subject.origin(address));
        if !origin.is_some_and(|origin| origin.is_temporary || !origin.apps.is_empty()) {
            self.found.outside.push(user);
        }
    }
}
