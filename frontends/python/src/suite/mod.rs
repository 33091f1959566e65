//! The tests that pytest collects from a file, each with its context.

mod browser;
mod classes;
mod definitions;
mod describe;
mod fixtures;
mod hooks;
mod marks;
mod modules;
mod selection;
mod tables;

use std::rc::Rc;
use std::sync::Arc;

use definitions::{Defined, Fate};
use marks::Mark;
use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, Group, Status, Suite, TestRun};
use testaudit_ir::{Kind, Module, Node, Role};

use crate::names::{external_path, is_boolean};
use crate::settings::{Runner, Settings};

/// Classes within classes, which inheritance can nest without end.
const DEEPEST_GROUP: usize = 8;

pub(crate) fn collect<'w>(link: &Link<'w>, module: &'w Module) -> Suite<'w> {
    if module.top_level("__test__").and_then(Node::only_value).is_some_and(|value| is_boolean(value, false)) {
        return Suite::default();
    }
    let settings = Settings::of(link, &module.path);
    let runner = settings.runner(link, &module.path).unwrap_or(Runner::Pytest);
    let defined = definitions::of_module(link, module);
    let scope = Scope {
        group: Rc::new(Group { context: modules::context(link, module, &settings, &defined), ..Group::default() }),
        marks: marks::assigned(link, module.top_level("pytestmark")),
        class: None,
        block: None,
        is_test_case: false,
        status: if skips_at_once(link, module.root()) { Status::Skipped } else { Status::Runs },
        depth: 0,
    };
    let mut collector = Collector { link, settings, runner, runs: Vec::new() };
    collector.add_all(&defined, &scope);
    selection::add_context(link, module, &collector.settings, &mut collector.runs);
    Suite { browser: browser::framework(link, module, &collector.runs), runs: collector.runs }
}

/// A module, class or describe block, as the tests in it see it.
struct Scope<'w> {
    group: Rc<Group<'w>>,
    /// The nearest first.
    marks: Vec<Mark<'w>>,
    class: Option<Node<'w>>,
    block: Option<Node<'w>>,
    is_test_case: bool,
    status: Status<'w>,
    depth: usize,
}

struct Collector<'l, 'w> {
    link: &'l Link<'w>,
    settings: Arc<Settings>,
    runner: Runner,
    runs: Vec<TestRun<'w>>,
}

impl<'w> Collector<'_, 'w> {
    fn add_all(&mut self, defined: &[Defined<'w>], scope: &Scope<'w>) {
        for defined in defined {
            let status = match (defined.fate, &scope.status) {
                // What a hidden class inherits is not written in it, and may well run elsewhere.
                (_, Status::Shadowed(_))
                    if !scope.class.or(scope.block).is_some_and(|it| it.contains(defined.node)) =>
                {
                    continue;
                }
                (Fate::Removed, _) => continue,
                (Fate::Shadowed(later), _) => Status::Shadowed(later),
                (Fate::Stays, status) => status.clone(),
            };
            if defined.node.is(Kind::Class) {
                self.add_class(defined, scope, status);
            } else if self.is_block(defined, scope) {
                self.add_block(defined, scope, status);
            } else if self.is_test(defined, scope) {
                self.add_test(defined, scope, status);
            }
        }
    }

    fn is_block(&self, defined: &Defined<'w>, scope: &Scope<'w>) -> bool {
        self.runner == Runner::Pytest && scope.class.is_none() && describe::is_block(&self.settings, defined.node)
    }

    fn is_test(&self, defined: &Defined<'w>, scope: &Scope<'w>) -> bool {
        let is_named = if scope.is_test_case {
            defined.name.starts_with("test") || defined.name == "runTest"
        } else if scope.block.is_some() {
            !defined.name.starts_with('_')
        } else {
            self.runner == Runner::Pytest && self.settings.functions.matches(defined.name)
        };
        let is_excluded =
            |decorator: Node<'w>| matches!(decorator.name(), Some("property" | "nottest" | "abstractmethod"));
        definitions::test_attribute(defined.node).unwrap_or(is_named)
            && fixtures::decorator(self.link, defined.node).is_none()
            && !defined.node.all(Role::Annotation).any(is_excluded)
    }

    fn add_class(&mut self, defined: &Defined<'w>, outer: &Scope<'w>, status: Status<'w>) {
        let (link, class) = (self.link, defined.node);
        let is_test_case = classes::is_test_case(link, class);
        let is_named = self.runner == Runner::Pytest && self.settings.classes.matches(defined.name);
        if outer.is_test_case
            || outer.block.is_some() && !is_test_case
            || outer.depth >= DEEPEST_GROUP
            || !classes::is_collected(link, class, is_test_case, is_named)
        {
            return;
        }
        let members = definitions::of_class(link, class);
        let mut context = definitions::surroundings(defined);
        context.extend(classes::context(link, class, &members));
        let mut marks = classes::marks(link, class);
        marks.extend(outer.marks.iter().cloned());
        let set_up_skips = link.class_member(class, "setUp").is_some_and(|set_up| skips_at_once(link, set_up));
        let scope = Scope {
            group: Rc::new(Group {
                parent: Some(Rc::clone(&outer.group)),
                title: Some(defined.name.to_owned()),
                context,
            }),
            marks,
            class: Some(class),
            block: None,
            is_test_case,
            status: if set_up_skips && status == Status::Runs { Status::Skipped } else { status },
            depth: outer.depth + 1,
        };
        self.add_all(&members, &scope);
    }

    fn add_test(&mut self, defined: &Defined<'w>, scope: &Scope<'w>, status: Status<'w>) {
        let (link, function) = (self.link, defined.node);
        let mut run = TestRun::new(function, Some(function), defined.name);
        run.group = Some(Rc::clone(&scope.group));
        run.class = scope.class;
        run.context = definitions::surroundings(defined);
        // Whether and how a coroutine runs is up to a plugin.
        run.context.extend((function.tag() == "async").then(|| Context::Token("a coroutine".to_owned())));
        if scope.class.is_none() {
            run.context.extend(modules::function_hooks(link, defined.site.module()));
        }
        let mut marks = marks::decorating(link, function);
        marks.extend(scope.marks.iter().cloned());
        marks::apply(link, &marks, function, &mut run);
        fixtures::add_requests_by_text(function, &mut run);
        let state = fixtures::class_state(link, &run);
        run.context.extend(state);
        if let Some(class) = scope.class.filter(|_| reads_its_class_from_outside(&run)) {
            run.context.push(place(class));
        }
        let is_skipped = marks.iter().any(Mark::always_skips) || skips_at_once(link, function);
        run.status = if is_skipped && !matches!(status, Status::Shadowed(_)) { Status::Skipped } else { status };
        self.runs.push(run);
    }
}

/// Whether a generator of parameters may look at the attributes of the test's class.
fn reads_its_class_from_outside(run: &TestRun<'_>) -> bool {
    run.full_context().any(|context| matches!(context, Context::Token(token) if token == modules::READS_CLASSES))
}

/// Whether a module skips at its top level, or a function in its first statement.
fn skips_at_once<'w>(link: &Link<'w>, code: Node<'w>) -> bool {
    let considered = if code.is(Kind::Module) { usize::MAX } else { 1 };
    code.statements().take(considered).any(|statement| {
        let action = if statement.is(Kind::Throw) { statement.child(Role::Value) } else { Some(statement) };
        action.is_some_and(|action| match action.name() {
            Some("skipTest" | "SkipTest") => true,
            Some("skip") => external_path(link, action).as_deref() == Some("pytest.skip"),
            _ => false,
        })
    })
}

/// Context that only what stands at this very place shares.
fn place<'w>(node: Node<'_>) -> Context<'w> {
    Context::Token(format!("{}:{}", node.path(), node.line()))
}
