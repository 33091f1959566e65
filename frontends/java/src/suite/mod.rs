//! The tests that JUnit or TestNG finds in a file: one run for each test of each concrete class, inherited
//! ones included.

mod class;
mod csv;
mod factories;
mod markers;
mod selection;
mod sources;
mod testng;
mod testng_suites;

use std::rc::Rc;

use class::TestClass;
use markers::{Engine, Marker};
use rustc_hash::FxHashMap;
use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, Group, Status, Suite, TestRun};
use testaudit_ir::{Flags, Kind, Module, Node, Role};
use testaudit_syntax::scripts::TestName;
use testaudit_syntax::skips::starts_by_skipping;

use crate::annotations::{Annotation, class_literal};
use crate::names;
use crate::project::Build;
use crate::source_sets;

const BROWSER_PACKAGES: [(&str, &str); 4] = [
    ("org.openqa.selenium", "Selenium"),
    ("com.codeborne.selenide", "Selenium"),
    ("io.appium", "Selenium"),
    ("com.microsoft.playwright", "Playwright"),
];

/// Inherited `@Nested` classes can multiply, so the classes of one file are bounded.
const MOST_CLASSES: usize = 10_000;

pub(crate) fn of<'w>(link: &Link<'w>, module: &'w Module) -> Suite<'w> {
    let build = Build::of(link, &module.path);
    let mut collector = Collector { link, build: &build, file: &module.path, runs: Vec::new(), classes: 0 };
    for class in classes_in(module.root()) {
        collector.collect_started(class, class.name().unwrap_or_default(), false);
    }
    collector.collect_strays(module);
    selection::add_context(link, &build, &module.path, &mut collector.runs);
    if collector.classes > MOST_CLASSES {
        let reason = format!("its file nests more than {MOST_CLASSES} test classes");
        collector.runs.iter_mut().for_each(|run| run.status = Status::Unresolved(reason.clone()));
    }
    let bases = classes_in(module.root()).flat_map(|class| link.classes_of(class));
    let test_bases = bases.filter(|base| link.frontend().is_test_code(link, base.path())).map(Node::module);
    Suite { runs: collector.runs, browser: std::iter::once(module).chain(test_bases).find_map(browser) }
}

fn browser(module: &Module) -> Option<&'static str> {
    let drives = |package: &str| names::imports(module).any(|import| import.text().starts_with(package));
    BROWSER_PACKAGES.iter().find(|(package, _)| drives(package)).map(|(_, framework)| *framework)
}

fn imports_testng(module: &Module) -> bool {
    names::imports(module).any(|import| import.text() == testng::PACKAGE)
}

fn classes_in(owner: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    owner.children().filter(|child| child.is(Kind::Class))
}

fn has_modifier(declaration: Node<'_>, keyword: &str) -> bool {
    declaration.all(Role::Extra).any(|modifier| modifier.is(Kind::Token) && modifier.text() == keyword)
}

fn is_concrete(class: Node<'_>) -> bool {
    matches!(class.tag(), "" | "record") && !has_modifier(class, "abstract") && !class.has(Flags::INTERNAL)
}

struct Collector<'a, 'w> {
    link: &'a Link<'w>,
    build: &'a Build,
    file: &'w str,
    runs: Vec<TestRun<'w>>,
    classes: usize,
}

/// What a `@Nested` class takes from the classes around it.
#[derive(Default)]
struct Surroundings<'w> {
    group: Option<Rc<Group<'w>>>,
    classes: Vec<Node<'w>>,
    is_disabled: bool,
}

impl<'w> Collector<'_, 'w> {
    /// A top-level or static class, which the runner starts by itself or through a suite around it.
    fn collect_started(&mut self, class: Node<'w>, binary_name: &str, in_suite: bool) {
        let is_started = in_suite || self.build.runs_class(self.file, binary_name);
        if is_concrete(class) && is_started {
            self.collect(class, &Surroundings::default());
        }
        let annotations = Annotation::all_on(self.link, class);
        let runner = annotations.iter().filter_map(|annotation| class_literal(annotation.element("value")?));
        let is_suite = runner.map(names::simple_name).any(|runner| matches!(runner, "Enclosed" | "Suite"));
        for inner in classes_in(class).filter(|inner| inner.has(Flags::STATIC)) {
            // TestNG takes the public classes inside each class that it is given.
            let is_taken = is_started && has_modifier(inner, "public") && imports_testng(class.module());
            let binary_name = format!("{binary_name}${}", inner.name().unwrap_or_default());
            self.collect_started(inner, &binary_name, is_suite || is_taken);
        }
    }

    fn collect(&mut self, node: Node<'w>, around: &Surroundings<'w>) {
        self.classes += 1;
        if around.classes.contains(&node) || self.classes > MOST_CLASSES {
            return;
        }
        let class = TestClass::read(self.link, node);
        let tests =
            class.methods.iter().filter_map(|(method, marks)| Some((*method, marks, class.engine_of(*method, marks)?)));
        let (tests, nested): (Vec<_>, _) = (tests.collect(), class.nested(self.link));
        if tests.is_empty() && nested.is_empty() {
            return;
        }
        let mut context = class.context(self.link, self.build);
        context.extend(source_sets::integration_set(self.file).map(|set| Context::Integration(set.to_owned())));
        let group = Group { parent: around.group.clone(), title: Some(class.title(self.link)), context };
        let inside = Surroundings {
            group: Some(Rc::new(group)),
            classes: around.classes.iter().copied().chain([node]).collect(),
            is_disabled: around.is_disabled || class.is_disabled(),
        };
        // Tests with no context of their own share one reading of their group's, which a large class needs.
        let mut by_engine = FxHashMap::default();
        for (method, annotations, engine) in tests {
            let mut run = self.run(method, annotations, node, engine);
            let group = by_engine.entry(engine).or_insert_with(|| {
                let context = vec![Context::Token(format!("run by {engine}"))];
                Rc::new(Group { parent: inside.group.clone(), title: None, context })
            });
            run.group = Some(Rc::clone(group));
            if inside.is_disabled {
                run.status = Status::Skipped;
            }
            self.runs.push(run);
        }
        for class in nested {
            self.collect(class, &inside);
        }
    }

    fn run(&self, method: Node<'w>, annotations: &[Annotation<'w>], class: Node<'w>, engine: Engine) -> TestRun<'w> {
        let title = markers::display_name(self.link, annotations);
        let mut run = TestRun::new(method, Some(method), title.as_deref().or(method.name()).unwrap_or_default());
        run.class = Some(class);
        if annotations.iter().any(|mark| Marker::of(mark) == Marker::Disabled || testng::is_off(self.link, mark))
            || starts_by_skipping(self.link, method)
            || testng::starts_by_skipping(self.link, method)
        {
            run.status = Status::Skipped;
        }
        run.context = markers::context(self.link, annotations);
        run.context.extend(markers::parameter_context(self.link, method));
        let consumer = sources::Consumer { class, method, targets: method.all(Role::Parameter).collect() };
        if engine == Engine::TestNg {
            run.context.extend(testng::tables(self.link, annotations, &consumer));
            let name = TestName { file: self.file, titles: selection::names_of(&run), ..TestName::default() };
            run.context.extend(testng_suites::context(self.link, &self.build.folder, &name, &run));
        } else {
            run.context.extend(sources::tables(self.link, annotations, &consumer));
        }
        run
    }

    /// Tests that a syntax error has cut off from their class are listed, and left unresolved.
    fn collect_strays(&mut self, module: &'w Module) {
        if !module.root().has(Flags::DAMAGED) {
            return;
        }
        let is_stray = |method: &Node<'w>| method.owner().is_none() || method.enclosing(Kind::Error).is_some();
        for method in module.root().subtree().filter(|node| node.is(Kind::Function)).filter(is_stray) {
            let annotations = Annotation::all_on(self.link, method);
            if annotations.iter().any(|annotation| matches!(Marker::of(annotation), Marker::Test(_))) {
                let mut run = TestRun::new(method, Some(method), method.name().unwrap_or_default());
                run.status = Status::Unresolved("a syntax error hides the class that it belongs to".to_owned());
                self.runs.push(run);
            }
        }
    }
}
