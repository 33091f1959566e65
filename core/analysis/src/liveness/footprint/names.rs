//! From a name or a member to what it stands for.

use testaudit_ir::link::Definition;
use testaudit_ir::suite::{Access, Context, Provider};
use testaudit_ir::{Kind, Node, Role, path};

use super::{Contact, Goal, Walk};
use crate::language::Reach;
use crate::liveness::layout::{is_assigned, is_field};

pub(super) const BY_NAME: &[Access] = &[Access::Name, Access::Method];

impl<'a, 'w> Walk<'_, 'a, 'w> {
    pub(super) fn note_name(&mut self, name: Node<'w>) {
        if name.role() == Role::Name || name.role() == Role::Target && name.owner().is_some() {
            return;
        }
        if name.is_receiver() {
            // Code that is handed the test's object may use any of its fields.
            let is_handed_on = name.role() != Role::Target && self.is_of_the_test(name);
            return self.found.unread.extend(is_handed_on.then_some(name));
        }
        self.note_test_object(name);
        match name.binding() {
            Some(binding) => self.note_binding(name, binding),
            None if self.note_provider(name.text(), BY_NAME) => {}
            None if self.is_replaced(name) => {}
            None => self.note_definition(name, self.layout.link.resolve(name)),
        }
    }

    /// A name may be imported in one branch and defined in another.
    fn note_binding(&mut self, name: Node<'w>, binding: Node<'w>) {
        let mut is_variable = false;
        for writer in self.layout.writes(binding).iter().filter_map(|write| write.writer()) {
            match writer.kind() {
                Kind::Imported | Kind::Function | Kind::Class => {
                    self.note_definition(name, self.layout.link.resolve(writer))
                }
                _ => is_variable = true,
            }
        }
        if is_variable {
            self.note_variable(binding);
        }
        if is_variable && name.role() == Role::Callee {
            self.note_if_a_check(name);
        }
    }

    /// Says whether its object is still to be visited.
    pub(super) fn note_member(&mut self, member: Node<'w>) -> bool {
        if is_field(member) && self.is_of_the_test(member) {
            let is_inherited = member.child(Role::Object).is_some_and(|object| object.is(Kind::Super));
            if !self.note_field(member.text()) && !is_inherited {
                self.note_reach(member, self.layout.testing.members.get(member.text()).unwrap_or(Reach::Unread));
            }
            return false;
        }
        if member.objects().filter(|part| part.binding().is_none()).any(|part| self.is_replaced(part)) {
            self.note_by_name(member);
            return false;
        }
        // A frontend may take the name of a provider for that of a library.
        let root = member.objects().last();
        let is_provided =
            root.is_some_and(|root| root.binding().is_none() && !self.providers(root.text(), BY_NAME).is_empty());
        match if is_provided { Definition::Unknown } else { self.layout.link.resolve(member) } {
            Definition::Unknown => {
                self.note_by_name(member);
                true
            }
            definition => {
                let is_external = definition.external_path().is_some();
                let owner = member.child(Role::Object).and_then(|object| self.layout.link.resolve(object).class());
                self.note_definition(member, definition);
                // The class that is named may inherit the member, and override what that calls.
                owner.is_some() && !is_external
            }
        }
    }

    pub(super) fn note_by_name(&mut self, node: Node<'w>) {
        self.layout.testing.members.get(node.text()).into_iter().for_each(|reach| self.note_reach(node, reach));
    }

    /// Production code, a library or a variable may hold a check that only its name shows.
    fn note_if_a_check(&mut self, user: Node<'w>) {
        if self.layout.testing.members.get(user.text()) == Some(Reach::Checks) && contact_of(user) == Contact::Value {
            self.note_reach(user, Reach::Checks);
        }
    }

    pub(super) fn note_definition(&mut self, user: Node<'w>, definition: Definition<'w>) {
        let link = self.layout.link;
        match definition {
            Definition::Node(node) if self.is_under_test(node) => self.found.unread.push(user),
            Definition::Node(node) if link.is_test_code(node) => self.note_helper(user, node),
            Definition::Node(_) => {
                self.found.production.push((user, contact_of(user)));
                self.note_if_a_check(user);
            }
            Definition::Namespace(key) => match link.frontend().namespace_modules(link, &key).first() {
                Some(module) if !link.is_test_code(module.root()) => {
                    self.found.production.push((user, contact_of(user)))
                }
                _ => self.found.unread.push(user),
            },
            Definition::External(_) if self.is_offered_by_production(user) => {
                self.found.production.push((user, contact_of(user)))
            }
            Definition::External(path) => {
                self.note_library(user, &path);
                self.note_if_a_check(user);
            }
            Definition::Unknown => self.found.unread.push(user),
        }
    }

    /// Whether a library's name is imported from a production module, which chooses what it stands for.
    fn is_offered_by_production(&self, user: Node<'w>) -> bool {
        let link = self.layout.link;
        let import = user.binding().and_then(Node::writer).filter(|it| it.is(Kind::Imported)).and_then(Node::parent);
        let Some(Definition::Namespace(key)) = import.map(|import| link.resolve(import)) else { return false };
        link.frontend().namespace_modules(link, &key).first().is_some_and(|module| !link.is_test_code(module.root()))
    }

    /// Whether code that looks like support for tests is what this file tests: the file is named after it, or it is
    /// an ordinary part of the same package.
    fn is_under_test(&self, code: Node<'w>) -> bool {
        let (link, own, other) = (self.layout.link, self.subject.run.declaration.path(), code.path());
        let is_in_the_package = |context: &&Context<'w>| matches!(context, Context::Neighbours(tests) if path::folder(own) == path::folder(other) && !tests.contains(&other));
        let is_namesake = || path::stem(own).contains(path::stem(other)) && !link.frontend().is_test_file(link, other);
        own != other && link.is_test_code(code) && (self.subject.context.iter().any(is_in_the_package) || is_namesake())
    }

    pub(super) fn note_import(&mut self, import: Node<'w>) {
        let definition = self.layout.link.resolve(import);
        let locals = || import.all(Role::Element).filter_map(|imported| imported.child(Role::Target));
        let is_used = locals().any(|local| local.occurrences().nth(1).is_some());
        // Each use of a library is judged where it stands.
        if definition.external_path().is_none() || !is_used {
            self.note_definition(import, definition);
        }
    }

    fn note_helper(&mut self, user: Node<'w>, helper: Node<'w>) {
        let link = self.layout.link;
        let name = helper.name().unwrap_or(user.text());
        self.found.checks.extend(self.layout.testing.type_checks.has(name).then_some(user));
        let owner = if helper.is(Kind::Function) { link.frontend().owner(link, helper) } else { helper.owner() };
        if !self.subject.function.contains(helper) {
            self.found.helpers.push((name, helper));
        } else if !helper.is(Kind::Name) {
            self.found.helpers.push((name, helper));
            self.add(helper);
            return self.note_local_uses(helper);
        }
        match helper.kind() {
            _ if !helper.is(Kind::Class) && owner.is_some_and(|class| self.is_test_class(class)) => {
                self.note_field(name);
            }
            Kind::Name => self.note_variable(helper),
            _ if self.may_be_replaced_by_an_import(helper) => self.found.unread.push(user),
            Kind::Class if self.layout.is_frame(helper) => self.found.unread.push(user),
            Kind::Class => {
                self.add(helper);
                link.frontend().members(link, helper).into_iter().for_each(|member| self.add(member));
                self.note_changes_to(helper);
            }
            // Any overload may be meant, and a method may use any other member of its class.
            _ => {
                self.add(owner.filter(|class| !self.layout.is_frame(*class)).unwrap_or(helper));
                self.note_changes_to(helper);
            }
        }
    }

    fn may_be_replaced_by_an_import(&self, helper: Node<'w>) -> bool {
        let is_a_later_wildcard = |import: Node<'w>| {
            import.is(Kind::Import) && helper.precedes(import) && import.all(Role::Element).any(|it| it.text() == "*")
        };
        helper.parent().is_some_and(|file| file.is(Kind::Module) && file.statements().any(is_a_later_wildcard))
    }

    /// Follows a member of the object that runs the test. Says whether the tests define or write it.
    pub(super) fn note_field(&mut self, name: &'w str) -> bool {
        if self.note_provider(name, BY_NAME) {
            return true;
        }
        let link = self.layout.link;
        let members: Vec<_> = self.test_classes().into_iter().flat_map(|class| link.own_members(class, name)).collect();
        let (fields, methods): (Vec<_>, Vec<_>) = members.into_iter().partition(|member| member.is(Kind::Name));
        for &member in fields.iter().chain(&methods) {
            self.found.helpers.push((name, member));
            self.add(member.writer().filter(|_| member.is(Kind::Name)).unwrap_or(member));
        }
        if !methods.is_empty() && fields.is_empty() {
            return true;
        }
        self.note_field_uses(name, &fields)
    }

    /// Follows the uses of a field with these declarations. Says whether the tests declare or write it.
    fn note_field_uses(&mut self, name: &'w str, fields: &[Node<'w>]) -> bool {
        let uses = self.namesakes(name, fields.first().copied());
        let is_written = uses.iter().any(|used| used.writer().is_some());
        let is_fixed = !fields.is_empty()
            && fields.iter().all(|field| self.layout.is_fixed(*field))
            && !uses.iter().any(|it| it.is(Kind::Member) && it.writer().is_some());
        // Whatever builds the test's object may fill a field that nothing here assigns.
        let is_bare = |field: &&Node<'w>| {
            field.writer().is_some_and(|it| it.child(Role::Value).is_none() && it.child(Role::Annotation).is_none())
        };
        self.found.outside.extend(fields.iter().find(is_bare).filter(|_| !uses.iter().copied().any(is_assigned)));
        if !is_fixed && self.followed_fields.insert(name) {
            self.note_lasting(&uses);
        }
        is_written || !fields.is_empty()
    }

    /// The innermost first.
    pub(super) fn providers(&self, name: &str, accesses: &[Access]) -> Vec<&'a Provider<'w>> {
        let all = self.subject.context.iter().rev().copied();
        let all =
            all.filter_map(|context| if let Context::Provider(provider) = context { Some(provider) } else { None });
        all.filter(|provider| *provider.name == *name && accesses.contains(&provider.access)).collect()
    }

    /// Follows the provider of a name. Says whether there is one.
    pub(super) fn note_provider(&mut self, name: &'a str, accesses: &[Access]) -> bool {
        let providers = self.providers(name, accesses);
        if providers.is_empty() || !self.followed_fields.insert(name) {
            return !providers.is_empty();
        }
        for provider in &providers {
            self.found.helpers.extend(provider.code.name().map(|own| (own, provider.code)));
            self.add(provider.code);
            provider.context.iter().for_each(|context| self.add_context(context));
            if !provider
                .code
                .subtree()
                .any(|node| node.is(Kind::Super) || node.role() != Role::Name && node.text() == name)
            {
                break;
            }
        }
        if providers[0].access != Access::Method
            && (providers[0].code.is(Kind::Function) || self.goal == Goal::AnyInfluence)
        {
            self.note_lasting(&self.namesakes(name, None));
        }
        true
    }

    /// Whether the receiver at a node is the object that runs the test, and not one of a class that the tests define.
    pub(super) fn is_of_the_test(&self, node: Node<'w>) -> bool {
        let link = self.layout.link;
        let holder = |code: Node<'w>| match code.kind() {
            Kind::Class => Some(code),
            Kind::Function => link.frontend().owner(link, code).or(code.parent().filter(|it| it.is(Kind::Record))),
            _ => None,
        };
        node.ancestors().find_map(holder).is_none_or(|class| self.is_test_class(class))
    }

    fn is_test_class(&self, class: Node<'w>) -> bool {
        self.layout.is_frame(class) || self.test_classes().contains(&class)
    }

    /// The class of the test and those around it, with their bases.
    pub(super) fn test_classes(&self) -> Vec<Node<'w>> {
        let own = self.subject.run.class.into_iter();
        let classes = own.flat_map(|class| class.ancestors().filter(|outer| outer.is(Kind::Class)).chain([class]));
        classes.flat_map(|class| self.layout.link.classes_of(class)).collect()
    }

    /// Code that is handed the running test may fail it. A helper of the tests is read instead.
    fn note_test_object(&mut self, name: Node<'w>) {
        let link = self.layout.link;
        let Some(written) = name.declared_type().filter(|_| !matches!(name.role(), Role::Object | Role::Target)) else {
            return;
        };
        let objects = self.layout.testing.test_objects;
        let callee = name.parent().and_then(|call| call.child(Role::Callee)).filter(|_| name.role() == Role::Argument);
        let is_read = || callee.and_then(|it| link.follow(it).function()).is_some_and(|it| link.is_test_code(it));
        if link.type_definition(written).external_path().is_some_and(|path| objects.has(path)) && !is_read() {
            self.note_reach(name, Reach::Checks);
        }
    }
}

pub(super) fn contact_of(user: Node<'_>) -> Contact {
    let is_part = |node: &Node<'_>| !matches!(node.kind(), Kind::Call | Kind::Construct | Kind::Function | Kind::Block);
    let mut around = std::iter::once(user).chain(user.ancestors()).take_while(is_part);
    // An annotation may ask the framework for an object of the type.
    let is_type = |node: Node<'_>| {
        matches!(node.role(), Role::Type | Role::Throws)
            && node.parent().is_none_or(|it| !it.is(Kind::Assign) || it.child(Role::Annotation).is_none())
    };
    match user.kind() {
        Kind::Import => Contact::Import,
        _ if around.any(is_type) => Contact::Type,
        _ => Contact::Value,
    }
}
