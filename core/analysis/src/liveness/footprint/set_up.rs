//! The parts of a test's context that its footprint starts from.

use testaudit_ir::link::Definition;
use testaudit_ir::suite::{Cell, Context, Phase, Provider, Rows, Table};
use testaudit_ir::{Kind, Node, Role};

use super::{Contact, Goal, Subject, Walk};

impl<'w> Walk<'_, '_, 'w> {
    pub(super) fn add_test(&mut self) {
        let subject = self.subject;
        self.add(subject.function);
        subject.context.iter().for_each(|context| self.add_context(context));
        let link = self.layout.link;
        for class in subject.run.class.into_iter() {
            for base in link.lineage(class).iter().filter(|base| base.class().is_none_or(|it| !link.is_test_code(it))) {
                self.note_definition(class.child(Role::Base).unwrap_or(class), base.clone());
            }
        }
    }

    pub(super) fn add_context(&mut self, context: &Context<'w>) {
        match context {
            Context::Table(table) => self.add_table(table),
            Context::Modifier(modifier) if !is_description(*modifier) => self.add(*modifier),
            Context::ExpectsError(error) => {
                self.found.checks.push(*error);
                self.add(*error)
            }
            // A module that is loaded for its effect may have changed anything, even the language's own classes.
            Context::SetUp(import)
                if import.is(Kind::Import) && self.layout.link.resolve(*import).external_path().is_none() =>
            {
                self.found.production.push((*import, Contact::Import))
            }
            _ => {}
        }
    }

    /// Adds the table that gives a variable its values. Says whether there is one.
    pub(super) fn add_table_of(&mut self, variable: Node<'w>) -> bool {
        let own = self.subject.context.iter().copied();
        let of_providers =
            own.clone().flat_map(|it| if let Context::Provider(provider) = it { &provider.context[..] } else { &[] });
        let table = own.chain(of_providers).find_map(|context| match context {
            Context::Table(table) if table.targets.iter().any(|target| target.contains(variable)) => Some(table),
            _ => None,
        });
        // A row is no result of production code, even where it names some.
        let is_wanted = self.goal != Goal::Origin;
        table.filter(|_| is_wanted).inspect(|table| self.add_table(table));
        table.is_some()
    }

    fn add_table(&mut self, table: &Table<'w>) {
        match &table.rows {
            Rows::Listed(rows) => rows.iter().flat_map(|row| &row.cells).for_each(|cell| self.add_cell(cell)),
            Rows::Computed { source, .. } => self.add(*source),
            Rows::Unknown(source) => self.found.unread.push(*source),
        }
    }

    fn add_cell(&mut self, cell: &Cell<'w>) {
        match cell {
            Cell::Node(node) => self.add(*node),
            Cell::Record(fields) => fields.iter().for_each(|(_, cell)| self.add_cell(cell)),
            _ => {}
        }
    }

    /// A test and its providers get the same value from one of the runner's own fixtures.
    pub(super) fn add_providers_that_take(&mut self, fixture: &str) {
        let takes_it = |code: &Node<'w>| code.all(Role::Parameter).any(|parameter| parameter.name() == Some(fixture));
        let providers = self.subject.running_providers().iter().map(|provider| provider.code);
        providers.filter(takes_it).for_each(|code| self.add(code));
    }

    /// The hooks and eager providers, each with whether it may run after the test.
    fn hooks(&self) -> Vec<(Node<'w>, bool)> {
        let hook = |context: &&Context<'w>| match context {
            Context::Hook { code, phase, .. } => Some((*code, *phase == Phase::After)),
            Context::Provider(provider) if provider.eager => Some((provider.code, false)),
            _ => None,
        };
        self.subject.context.iter().filter_map(hook).collect()
    }

    /// Adds the wanted hooks of the test's own file and class.
    pub(super) fn add_own_hooks(&mut self, is_wanted: impl Fn(Node<'w>, bool) -> bool) {
        let own_file = self.subject.function.module().id;
        for (hook, is_after) in self.hooks() {
            if (hook.module().id == own_file || hook.owner().is_some()) && is_wanted(hook, is_after) {
                self.add(hook);
            }
        }
    }

    /// A hook that the whole project shares is no check of this test unless it asserts something.
    pub(super) fn add_hooks_that_may_check(&mut self) {
        self.add_own_hooks(|_, _| true);
        let hooks = self.hooks().into_iter();
        self.found.checks.extend(hooks.filter_map(|(hook, _)| self.layout.assertion_in(hook)));
    }

    /// Adds all that runs before the test, since it reads state that any of that code may have written.
    pub(super) fn add_set_up(&mut self) {
        self.has_set_up = true;
        let before = self.hooks().into_iter().filter(|(_, is_after)| !is_after);
        let steps =
            self.subject.context.iter().filter_map(|it| if let Context::SetUp(step) = it { Some(*step) } else { None });
        let steps: Vec<_> = before.flat_map(|(hook, _)| hook.statements()).chain(steps).collect();
        for step in steps.into_iter().filter(|step| !is_alias(*step)) {
            // A module mock runs when its module is loaded, and is followed from the names that it replaces.
            if !step.is(Kind::Import) && self.layout.idiom(step).is_none() || self.layout.root_of(step).is_some() {
                self.add(step);
            }
        }
        // A test that calls the mock itself checks its own calls, and not those that loading a module made.
        if self.found.reads_shared_state || !self.calls_a_stand_in {
            self.add_imports();
        }
    }

    fn add_imports(&mut self) {
        let link = self.layout.link;
        let test = self.subject.function;
        let may_have_run = |import: &Node<'w>| import.enclosing(Kind::Function).is_none() || import.precedes(test);
        let nodes = test.module().root().subtree();
        let mut imports =
            nodes.filter(|node| node.is(Kind::Import) && node.role() != Role::Argument).filter(may_have_run);
        let loaded = imports
            .find(|it| !matches!(link.resolve(*it), Definition::External(_)) && self.layout.idiom(*it).is_none());
        self.found.outside.extend(loaded);
    }
}

impl<'a, 'w> Subject<'a, 'w> {
    /// The provider with this code, if the test, a hook or another such provider may ask for it.
    pub(super) fn running_provider(&self, code: Node<'w>) -> Option<&'a Provider<'w>> {
        self.running_providers().iter().find(|provider| provider.code == code).copied()
    }

    pub(super) fn running_providers(&self) -> &[&'a Provider<'w>] {
        self.providers.get_or_init(|| self.providers_asked_by(|_| true))
    }

    /// The providers that are sure to run: a parameter asks for each, and no other of its name takes its place.
    pub(super) fn certain_providers(&self) -> Vec<&'a Provider<'w>> {
        let is_a_parameter = |node: Node<'w>| node.writer().is_some_and(|writer| writer.is(Kind::Parameter));
        let mut providers = self.providers_asked_by(is_a_parameter);
        let innermost = |name: &str| {
            self.context.iter().rev().find_map(|context| match context {
                Context::Provider(provider) if *provider.name == *name => Some(provider.code),
                _ => None,
            })
        };
        providers.retain(|provider| innermost(&provider.name) == Some(provider.code));
        providers
    }

    fn providers_asked_by(&self, asks: impl Fn(Node<'w>) -> bool) -> Vec<&'a Provider<'w>> {
        let (mut waiting, mut running, mut pending) = (Vec::new(), Vec::new(), vec![self.function]);
        for context in &self.context {
            match context {
                Context::Hook { code, .. } => pending.push(*code),
                Context::Provider(provider) if provider.eager => {
                    running.push(provider);
                    pending.push(provider.code);
                }
                Context::Provider(provider) => waiting.push(provider),
                _ => {}
            }
        }
        while let Some(code) = pending.pop() {
            for word in code.subtree().filter(|node| !node.text().is_empty() && asks(*node)).map(Node::text) {
                for provider in waiting.extract_if(.., |provider| *provider.name == *word) {
                    running.push(provider);
                    pending.push(provider.code);
                }
            }
        }
        running
    }
}

/// The class that a group describes.
fn is_description(modifier: Node<'_>) -> bool {
    modifier.role() == Role::Argument && matches!(modifier.kind(), Kind::Name | Kind::Member)
}

/// Giving a variable another name runs nothing.
fn is_alias(statement: Node<'_>) -> bool {
    let is_path = |role| {
        statement.child(role).is_some_and(|it| it.subtree().all(|it| matches!(it.kind(), Kind::Name | Kind::Member)))
    };
    statement.is(Kind::Assign)
        && statement.child(Role::Target).is_some_and(|it| it.binding().is_some())
        && is_path(Role::Value)
}
