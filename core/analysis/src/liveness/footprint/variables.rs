//! The statements that may give a variable its value, or change the object in it.

use testaudit_ir::link::Definition;
use testaudit_ir::suite::{Access, Context, Lifetime, Phase};
use testaudit_ir::{Kind, Module, Node, Role};

use super::{Goal, Walk};
use crate::language::Reach;
use crate::liveness::layout::{called_code, is_assigned, is_field, is_handed_on};

impl<'w> Walk<'_, '_, 'w> {
    pub(super) fn note_variable(&mut self, variable: Node<'w>) {
        if !self.followed.insert(variable) {
            return;
        }
        if self.goal == Goal::AnyInfluence {
            let known = self.subject.constants.borrow().get(&variable).copied();
            if known.is_some() || !self.is_of_a_variable {
                self.found.is_shared |= !known.unwrap_or_else(|| self.subject.is_constant_variable(variable));
                return;
            }
        }
        let writer = variable.writer();
        if variable.owner().is_some_and(|class| self.test_classes().contains(&class)) {
            self.note_field(variable.text());
            return;
        }
        if writer.is_some_and(|it| it.is(Kind::Parameter)) && !self.note_parameter(variable) {
            return;
        }
        // A loop around tests gives each of them an element.
        let source = writer.filter(|it| self.layout.is_frame(*it)).and_then(|it| it.child(Role::Value));
        source.into_iter().for_each(|source| self.add(source));
        let value = self.layout.only_value(variable);
        if let Some(function) = value.filter(|value| value.is(Kind::Function)) {
            self.found.helpers.push((variable.text(), function));
            return self.add(function);
        }
        self.note_variable_uses(variable);
    }

    fn note_variable_uses(&mut self, variable: Node<'w>) {
        let scope = variable.scope();
        let is_global = scope.is_none_or(|scope| matches!(scope.kind(), Kind::Module | Kind::Class));
        if self.layout.is_fixed(variable) && (!is_global || self.has_no_other_writer(variable)) {
            return;
        }
        // The compiler, a library or another file may fill a variable that nothing here assigns.
        if is_global && !self.namesakes(variable.text(), Some(variable)).into_iter().any(is_assigned) {
            self.found.outside.push(variable);
        }
        match scope {
            Some(scope) if self.goal != Goal::Origin && self.is_read_whole(scope) => {}
            Some(scope) if self.subject.function.contains(scope) || !is_global && !self.layout.is_frame(scope) => {
                variable.occurrences().for_each(|used| self.note_use(used))
            }
            _ => self.note_lasting(&self.namesakes(variable.text(), Some(variable))),
        }
    }

    /// Other code may set a member of a class or function, or hand a class to something that does.
    pub(super) fn note_changes_to(&mut self, definition: Node<'w>) {
        let Some(name) = definition.child(Role::Name).filter(|name| self.followed.insert(*name)) else { return };
        let is_registered = |used: &Node<'w>| {
            definition.is(Kind::Class) && used.role() == Role::Argument && used.enclosing(Kind::Function).is_none()
        };
        let mut uses = self.namesakes(name.text(), name.binding().or(Some(name)));
        uses.retain(|used| used.is(Kind::Name) && (is_registered(used) || self.layout.is_changed_at(*used)));
        if !uses.is_empty() {
            self.note_lasting(&uses);
        }
    }

    /// Any statement that names a class or function of the test's body may store something on it.
    pub(super) fn note_local_uses(&mut self, definition: Node<'w>) {
        let name = definition.child(Role::Name).filter(|name| self.goal != Goal::Origin && self.followed.insert(*name));
        name.into_iter().flat_map(Node::occurrences).for_each(|used| self.note_use(used));
    }

    fn has_no_other_writer(&self, variable: Node<'w>) -> bool {
        self.namesakes(variable.text(), Some(variable)).iter().all(|used| *used == variable || used.writer().is_none())
    }

    fn is_read_whole(&self, scope: Node<'w>) -> bool {
        std::iter::once(scope).chain(scope.ancestors()).any(|outer| self.added.contains(&outer))
    }

    /// Follows what gives a parameter its value. Says whether the code around it may change that value.
    fn note_parameter(&mut self, variable: Node<'w>) -> bool {
        let Some((parameter, function)) = variable.writer().and_then(|it| Some((it, it.parent()?))) else {
            return true;
        };
        if self.add_table_of(variable) {
            return true;
        }
        if !self.layout.is_root(function) {
            self.found.unread.extend(self.layout.is_frame(function).then_some(variable));
            return true;
        }
        let key =
            variable.parent().filter(|entry| entry.is(Kind::Entry)).and_then(Node::name).unwrap_or(variable.text());
        if self.note_provider(key, &[Access::Parameter]) {
            return true;
        }
        match (self.layout.idiom(parameter), self.layout.testing.fixtures.get(key)) {
            (Some(_), _) => self.found.is_shared |= self.goal == Goal::AnyInfluence,
            (None, Some(reach)) => {
                self.note_reach(variable, reach);
                if reach == Reach::Temporary {
                    self.add_providers_that_take(key);
                }
            }
            (None, None) if self.is_test_object(parameter) => {}
            (None, None) => self.note_reach(variable, Reach::Unread),
        }
        false
    }

    fn is_test_object(&self, parameter: Node<'w>) -> bool {
        let written = parameter.child(Role::Type).map(|written| self.layout.link.type_definition(written));
        written.as_ref().and_then(Definition::external_path).is_some_and(|it| self.layout.testing.test_objects.has(it))
    }

    /// Whether a name is a variable that the tests fill themselves, and no parameter that the runner does.
    pub(super) fn is_own_variable(&self, name: Node<'w>) -> bool {
        let is_filled = |variable: Node<'w>| variable.writer().is_some_and(|writer| writer.is(Kind::Assign));
        name.binding().is_some_and(is_filled)
    }

    /// The uses of a field, a provider or a global variable, in the files that the test runs with.
    pub(super) fn namesakes(&self, name: &str, declaration: Option<Node<'w>>) -> Vec<Node<'w>> {
        let hooks = self.subject.context.iter().filter_map(|context| match context {
            Context::Provider(provider) if !provider.eager => None,
            _ => called_code(context),
        });
        let code = [self.subject.function].into_iter().chain(declaration).chain(self.test_classes()).chain(hooks);
        let mut modules: Vec<&'w Module> = code.map(Node::module).collect();
        modules.sort_by_key(|module| module.id);
        modules.dedup_by_key(|module| module.id);
        let is_global =
            declaration.and_then(Node::scope).is_none_or(|it| matches!(it.kind(), Kind::Module | Kind::Class));
        let may_be_it = |used: &Node<'w>| match used.binding() {
            _ if used.role() == Role::Name => false,
            None => is_global,
            Some(binding) if Some(binding) == declaration => true,
            Some(binding) => binding.writer().is_some_and(|writer| match writer.kind() {
                Kind::Parameter => declaration.is_none() && writer.parent().is_some_and(|it| self.layout.is_root(it)),
                kind => kind == Kind::Imported && declaration.is_some(),
            }),
        };
        modules.into_iter().flat_map(|module| self.layout.spelt(module, name)).filter(may_be_it).collect()
    }

    /// Follows the uses of something that is declared outside the test.
    pub(super) fn note_lasting(&mut self, uses: &[Node<'w>]) {
        if self.goal == Goal::AnyInfluence {
            self.found.is_shared = true;
            return;
        }
        let is_renewed = self.is_renewed(uses);
        for &used in uses {
            match self.layout.root_of(used) {
                _ if self.is_answered() => return,
                Some(root) if self.runs_for_the_test(root) => self.note_use(used),
                // Whatever gets this provider's value may change what it holds.
                Some(root) if let Some(provider) = self.subject.running_provider(root) => {
                    self.note_provider(&provider.name, &[provider.access]);
                    self.add(root);
                }
                Some(root) if self.layout.is_test(root) && !is_renewed && self.may_leave_a_change(root, used) => {
                    self.note_use(used)
                }
                Some(root) if !self.layout.is_test(root) && !is_renewed && used.writer().is_some() => {
                    self.note_use(used)
                }
                Some(_) => {}
                None => self.note_use(used),
            }
        }
    }

    /// Whether another test may change a variable before this one reads it. A class's tests run in any order.
    fn may_leave_a_change(&self, other: Node<'w>, used: Node<'w>) -> bool {
        let may_run_first = other.owner().is_some() || other.precedes(self.subject.function);
        self.layout.is_changed_at(used) || self.goal == Goal::AnyContact && may_run_first && is_handed_on(used)
    }

    fn runs_for_the_test(&self, root: Node<'w>) -> bool {
        let is_its_hook = |context: &&Context<'w>| matches!(context, Context::Hook { code, .. } if *code == root);
        let test = self.subject.function;
        root.contains(test) || test.contains(root) || self.subject.context.iter().any(is_its_hook)
    }

    /// Whether the test finds a fresh value, whatever other tests have left.
    fn is_renewed(&self, uses: &[Node<'w>]) -> bool {
        let renews = |root: Node<'w>| {
            let is_it = |it: &&Context<'w>| matches!(it, Context::Hook { code, phase: Phase::Before, lifetime: Lifetime::Test } if *code == root);
            self.subject.context.iter().any(is_it)
        };
        let is_provided = |used: &Node<'w>| {
            let provides = |it: &&Context<'w>| matches!(it, Context::Provider(provider) if *provider.name == *used.text() && provider.lifetime == Lifetime::Test);
            self.subject.context.iter().any(provides)
        };
        uses.first().is_some_and(is_provided)
            || uses.iter().any(|used| used.initializer().is_some() && self.layout.root_of(*used).is_some_and(renews))
    }

    fn note_use(&mut self, used: Node<'w>) {
        if self.goal == Goal::Origin {
            let value = used.writer().and_then(|writer| writer.child(Role::Value));
            return value.into_iter().for_each(|value| self.add(value));
        }
        let statement = self.layout.statement_of(used);
        if self.is_read_whole(statement) || statement.is(Kind::Import) {
            return;
        }
        self.add(statement);
        if !self.layout.link.is_test_code(statement) {
            return;
        }
        // The statement may only define a function that changes the variable, or a field that holds its object.
        // Whatever gets that function or field can change it too.
        let is_in_a_function = used.enclosing(Kind::Function) != statement.enclosing(Kind::Function);
        let defined = statement
            .child(Role::Name)
            .or(statement.child(Role::Target).filter(|target| is_in_a_function || target.owner().is_some()));
        let Some(name) = defined.filter(|name| name.is(Kind::Name) || is_field(*name)) else { return };
        match name.binding() {
            Some(_) if self.subject.function.contains(name) => name.occurrences().for_each(|user| self.note_use(user)),
            binding => self.note_lasting(&self.namesakes(name.text(), binding)),
        }
    }
}
