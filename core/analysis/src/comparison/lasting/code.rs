//! The hooks, providers and function that make up one run, in the order in which they run.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::meaning::Meaning;
use testaudit_ir::suite::{Access, Context, Lifetime, Phase, Provider, Rows, TestRun};
use testaudit_ir::{Kind, Node, Role};

use super::uses::Use;
use crate::calls::Moment;
use crate::language;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Before,
    Test,
    After,
}

#[derive(Clone)]
pub(super) struct Piece<'w> {
    pub code: Node<'w>,
    pub stage: Stage,
    /// The name under which it provides a value.
    pub provides: Option<Rc<str>>,
}

pub(super) struct RunCode<'w> {
    /// What runs for each test.
    pub each_time: Vec<Piece<'w>>,
    /// What runs once for several tests, and so between the tests of a file.
    pub once: Vec<Piece<'w>>,
    /// What has run before any of these, such as the expressions of a table.
    earlier: Vec<Node<'w>>,
    class: Option<Node<'w>>,
    pub is_concurrent: bool,
}

impl<'w> RunCode<'w> {
    pub fn of(link: &Link<'w>, run: &TestRun<'w>) -> Self {
        let (each_time, once, earlier) = Default::default();
        let mut code = RunCode { each_time, once, earlier, class: run.class, is_concurrent: false };
        run.full_context().for_each(|context| code.add(link, context));
        code.each_time.extend(run.function.map(|code| Piece { code, stage: Stage::Test, provides: None }));
        code.add_providers(link, run);
        code.each_time.sort_by_key(|piece| piece.stage);
        code.once.sort_by_key(|piece| piece.stage);
        code
    }

    /// Whether another run's change comes from a hook of this run too, and is the same for each test under that hook.
    pub fn has_in_common(&self, change: &Use<'w>) -> bool {
        let resetting = self.each_time.iter().filter(|_| change.is_clean_up && change.is_repeatable());
        self.once.iter().chain(resetting).any(|own| own.code == change.piece)
    }

    /// Where a search of the call graph starts.
    pub fn starts(&self) -> impl Iterator<Item = (Node<'w>, Moment)> {
        let now = self.each_time.iter().map(|piece| piece.code).chain(self.class);
        let earlier = self.once.iter().map(|piece| piece.code).chain(self.earlier.iter().copied());
        now.map(|code| (code, Moment::Now)).chain(earlier.map(|code| (code, Moment::Earlier)))
    }

    /// The starts that run for the tests around this one too.
    pub fn surroundings(&self) -> impl Iterator<Item = Node<'w>> {
        let hooks = self.each_time.iter().filter(|piece| piece.stage != Stage::Test || piece.provides.is_some());
        hooks.chain(&self.once).map(|piece| piece.code).chain(self.earlier.iter().copied())
    }

    fn add(&mut self, link: &Link<'w>, context: &Context<'w>) {
        match context {
            &Context::Hook { code, phase, lifetime } => {
                let stage = if phase == Phase::Before { Stage::Before } else { Stage::After };
                self.push(lifetime, Piece { code: link.value_of(code), stage, provides: None });
            }
            // What a variable is declared with is reached through the variable.
            &Context::SetUp(code) if code.child(Role::Target).is_some_and(|it| it.binding() == Some(it)) => {}
            &Context::SetUp(code) | &Context::Modifier(code) => self.earlier.push(code),
            Context::Table(table) => match &table.rows {
                Rows::Listed(rows) => {
                    self.earlier.extend(rows.iter().map(|row| row.node).filter(|row| names_anything(*row)))
                }
                &Rows::Computed { source, .. } | &Rows::Unknown(source) => self.earlier.push(source),
            },
            Context::Concurrent => self.is_concurrent = true,
            _ => {}
        }
    }

    fn push(&mut self, lifetime: Lifetime, piece: Piece<'w>) {
        if lifetime == Lifetime::Test { self.each_time.push(piece) } else { self.once.push(piece) }
    }

    /// Those that run unasked, and those whose name the code spells, or the helpers that it calls.
    fn add_providers(&mut self, link: &Link<'w>, run: &TestRun<'w>) {
        let mut unused: Vec<_> = providers(run).collect();
        let mut pending: Vec<_> = self.each_time.iter().chain(&self.once).map(|piece| piece.code).collect();
        let (mut names, mut seen) = (FxHashSet::default(), FxHashSet::default());
        while !unused.is_empty() {
            while let Some(code) = pending.pop() {
                if seen.insert(code) {
                    gather_names(link, code, &mut names, &mut pending);
                }
            }
            let is_asked_for = |provider: &&Provider<'w>| provider.eager || names.contains(&*provider.name);
            let asked: Vec<_>;
            (asked, unused) = unused.into_iter().partition(is_asked_for);
            if asked.is_empty() {
                return;
            }
            for provider in asked.iter().filter(|provider| !is_overridden(provider, &asked)) {
                pending.push(provider.code);
                provider.context.iter().for_each(|context| self.add(link, context));
                // One that is asked for by name runs wherever the test first uses it.
                let is_lazy = provider.access != Access::Parameter && !provider.eager;
                let stage = if is_lazy { Stage::Test } else { Stage::Before };
                self.push(
                    provider.lifetime,
                    Piece { code: provider.code, stage, provides: Some(Rc::clone(&provider.name)) },
                );
            }
        }
    }
}

fn providers<'r, 'w>(run: &'r TestRun<'w>) -> impl Iterator<Item = &'r Provider<'w>> {
    run.full_context()
        .filter_map(|context| if let Context::Provider(provider) = context { Some(provider) } else { None })
}

/// Whether a later provider takes its name, and does not ask for it.
fn is_overridden<'w>(provider: &Provider<'w>, all: &[&Provider<'w>]) -> bool {
    let mut later = all.iter().skip_while(|other| !std::ptr::eq(**other, provider)).skip(1);
    let asks = |node: Node<'w>| node.is(Kind::Super) || node.is(Kind::Parameter) && node.name() == Some(&provider.name);
    later.any(|other| other.name == provider.name && !other.code.subtree().any(asks))
}

fn names_anything(code: Node<'_>) -> bool {
    code.subtree().any(|node| matches!(node.kind(), Kind::Name | Kind::Function))
}

fn gather_names<'w>(link: &Link<'w>, code: Node<'w>, names: &mut FxHashSet<&'w str>, helpers: &mut Vec<Node<'w>>) {
    let language = language::of(link);
    for node in code.subtree() {
        let is_parameter = || node.writer().is_some_and(|writer| writer.is(Kind::Parameter));
        match node.kind() {
            Kind::Name if node.binding().is_none() => {
                names.insert(node.text());
                // Such a helper runs on the test's own object, and may ask for any provider.
                helpers.extend(language.semantics().calls_bare_names.then(|| link.resolve(node).function()).flatten());
            }
            Kind::Name if is_parameter() => drop(names.insert(node.text())),
            Kind::Member if node.child(Role::Object).is_some_and(Node::is_receiver) => drop(names.insert(node.text())),
            Kind::Text if matches!(node.role(), Role::Key | Role::Argument) => drop(names.insert(node.text())),
            Kind::Call => {
                let lacks_subject =
                    matches!(link.meaning(node).as_deref(), Some(Meaning::Assertion(it)) if it.subject.is_none());
                names.extend(language.words().implicit_subject.filter(|_| lacks_subject));
            }
            _ => {}
        }
    }
}
