//! Marks and other decorators, wherever they stand: on a test, on its class, or in `pytestmark`.

use std::rc::Rc;

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, TestRun};
use testaudit_ir::{Kind, Node, Role};

use super::{fixtures, place, tables};
use crate::names::{argument, decorators, external_path, is_boolean, strings};

const INTEGRATION: &[&str] = &["integration", "integration_test", "integtest", "e2e", "end_to_end", "end2end"];

/// Marks and decorators of plugins that keep a file under the test's name.
const KEYED_BY_TITLE: &[&str] = &["vcr", "use_cassette", "mpl_image_compare", "array_compare", "check_figures_equal"];

/// Marks of plugins that fix the order of tests, which is worth doing only if they share state.
const ORDERING: &[&str] =
    &["pytest.mark.dependency", "pytest.mark.incremental", "pytest.mark.order", "pytest.mark.run"];

#[derive(Clone)]
pub(super) struct Mark<'w> {
    /// The expression, seen through any variable that holds it.
    pub node: Node<'w>,
    /// What it names or calls; empty unless that is external.
    path: Rc<str>,
}

impl<'w> Mark<'w> {
    pub fn new(link: &Link<'w>, written: Node<'w>) -> Self {
        let node = Some(link.value_of(written)).filter(|value| value.is(Kind::Call)).unwrap_or(written);
        Mark { node, path: external_path(link, node).unwrap_or_default() }
    }

    pub fn always_skips(&self) -> bool {
        let condition_is = |value| argument(self.node, 0, "condition").is_some_and(|it| is_boolean(it, value));
        match &*self.path {
            "pytest.mark.skip" | "unittest.skip" => true,
            "pytest.mark.skipif" | "unittest.skipIf" => condition_is(true),
            "unittest.skipUnless" => condition_is(false),
            "pytest.mark.xfail" => {
                self.node.argument(0).is_none() && self.node.keyword("run").is_some_and(|run| is_boolean(run, false))
            }
            _ => false,
        }
    }

    /// Whether it is a `patch` that hands its mock to the test.
    fn passes_a_mock(&self) -> bool {
        match &*self.path {
            "unittest.mock.patch" => argument(self.node, 1, "new").is_none(),
            "unittest.mock.patch.object" => argument(self.node, 2, "new").is_none(),
            _ => false,
        }
    }

    fn integration_tag(&self) -> Option<&str> {
        let mut tags = self.node.positional().filter_map(Node::string).filter(|_| &*self.path == "django.test.tag");
        self.path.strip_prefix("pytest.mark.").or_else(|| tags.next()).filter(|tag| INTEGRATION.contains(tag))
    }
}

pub(super) fn decorating<'w>(link: &Link<'w>, definition: Node<'w>) -> Vec<Mark<'w>> {
    decorators(definition).into_iter().map(|decorator| Mark::new(link, decorator)).collect()
}

/// The marks that a `pytestmark` variable holds.
pub(super) fn assigned<'w>(link: &Link<'w>, variable: Option<Node<'w>>) -> Vec<Mark<'w>> {
    let values = variable.into_iter().flat_map(Node::writes).filter_map(|name| name.writer()?.child(Role::Value));
    values.flat_map(|value| listed(link, value)).collect()
}

/// One mark, or those in a list.
pub(super) fn listed<'w>(link: &Link<'w>, written: Node<'w>) -> Vec<Mark<'w>> {
    match link.value_of(written) {
        list if list.is(Kind::Collection) => list.children().map(|mark| Mark::new(link, mark)).collect(),
        _ => vec![Mark::new(link, written)],
    }
}

/// Adds what `marks`, the nearest first, do to a test.
pub(super) fn apply<'w>(link: &Link<'w>, marks: &[Mark<'w>], function: Node<'w>, run: &mut TestRun<'w>) {
    let mut unfilled = function.all(Role::Parameter);
    for mark in marks {
        let node = mark.node;
        match &*mark.path {
            "pytest.mark.parametrize" => tables::parametrize(link, node, function, run),
            "pytest.mark.usefixtures" if node.positional().all(|name| name.is(Kind::Text)) => {
                node.positional().flat_map(strings).for_each(|name| fixtures::request(name, run));
            }
            "hypothesis.given" => run.context.extend(tables::given(node, function)),
            "parameterized.parameterized.expand" | "parameterized.parameterized" | "ddt.data" => {
                run.context.push(tables::positional(link, node, &mark.path, function));
            }
            "staticmethod" | "classmethod" => {}
            _ if mark.passes_a_mock() => run.context.push(tables::single(unfilled.next(), node)),
            _ => run.context.push(Context::Modifier(node)),
        }
        run.context.extend(mark.integration_tag().map(|tag| Context::Integration(tag.to_owned())));
        if ORDERING.contains(&&*mark.path) {
            run.context.push(Context::SharedState("the state that a fixed order hands on".to_owned()));
        }
        if reads_the_function(link, node) {
            run.context.push(Context::TitleIsInput("a decorator reads the test's name or docstring".to_owned()));
        }
        if let Some(name) = node.name().filter(|name| KEYED_BY_TITLE.contains(name)) {
            run.context.push(Context::TitleIsInput(format!("`{name}` keeps a file under the test's name")));
        }
    }
    // Decorators and defaults see a variable as it is when their definition runs.
    let defaults = function.all(Role::Parameter).filter_map(|parameter| parameter.child(Role::Value));
    let written = decorators(function).into_iter().chain(marks.iter().map(|mark| mark.node)).chain(defaults);
    for name in written.flat_map(Node::subtree).filter(|name| is_reassigned(*name)) {
        run.context.extend(name.writes().rfind(|write| write.span().start < name.span().start).map(place));
    }
}

fn reads_the_function<'w>(link: &Link<'w>, decorator: Node<'w>) -> bool {
    let definition = link.follow(decorator.child(Role::Callee).unwrap_or(decorator)).node();
    let is_read =
        |node: Node<'w>| node.is(Kind::Member) && matches!(node.text(), "__name__" | "__qualname__" | "__doc__");
    definition.is_some_and(|definition| definition.subtree().any(is_read))
}

fn is_reassigned(name: Node<'_>) -> bool {
    name.scope().is_some_and(|scope| matches!(scope.kind(), Kind::Module | Kind::Class | Kind::Function))
        && name.writes().nth(1).is_some()
}
