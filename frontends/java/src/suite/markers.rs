//! What each annotation means to the runner.

use std::fmt;

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::suite::{Context, Lifetime, Phase};
use testaudit_ir::{Kind, Node, Role};

use super::class::tied_to;
use super::testng::{self, PACKAGE as TESTNG};
use crate::annotations::{Annotation, class_literal, constant_text};
use crate::libraries::lists;
use crate::meaning::TITLE_READERS;
use crate::names;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Engine {
    Junit3,
    Junit4,
    Jupiter,
    Jqwik,
    TestNg,
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Engine::Junit3 => "JUnit 3",
            Engine::Junit4 => "JUnit 4",
            Engine::Jupiter => "JUnit Jupiter",
            Engine::Jqwik => "jqwik",
            Engine::TestNg => "TestNG",
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Marker {
    Test(Engine),
    Hook(Phase, Lifetime),
    /// A field or method whose value the runner puts around tests.
    Rule,
    /// A field that gets an object from a container, which outlives the test.
    Injected,
    /// Supplies arguments; see [`super::sources`].
    Source,
    Nested,
    Disabled,
    Tag,
    /// Fixes the order of tests, which is worth doing only if they share state.
    Ordered,
    /// Says whether tests run at the same time.
    Execution,
    /// Changes nothing but a title or a compiler's warnings.
    Cosmetic,
    Other,
}

const MARKERS: &[(&str, &str, Marker)] = &[
    ("org.junit.jupiter.api", "Test RepeatedTest TestFactory TestTemplate", Marker::Test(Engine::Jupiter)),
    ("org.junit.jupiter.api", "BeforeEach", Marker::Hook(Phase::Before, Lifetime::Test)),
    ("org.junit.jupiter.api", "AfterEach", Marker::Hook(Phase::After, Lifetime::Test)),
    ("org.junit.jupiter.api", "BeforeAll", Marker::Hook(Phase::Before, Lifetime::Shared)),
    ("org.junit.jupiter.api", "AfterAll", Marker::Hook(Phase::After, Lifetime::Shared)),
    ("org.junit.jupiter.api", "Nested", Marker::Nested),
    ("org.junit.jupiter.api", "Disabled", Marker::Disabled),
    ("org.junit.jupiter.api", "Tag Tags", Marker::Tag),
    ("org.junit.jupiter.api", "TestMethodOrder TestClassOrder", Marker::Ordered),
    ("org.junit.jupiter.api", "DisplayName* IndicativeSentencesGeneration", Marker::Cosmetic),
    ("org.junit.jupiter.api.extension", "RegisterExtension", Marker::Rule),
    ("org.junit.jupiter.api.parallel", "Execution", Marker::Execution),
    ("org.junit.jupiter.params", "ParameterizedTest", Marker::Test(Engine::Jupiter)),
    ("org.junit.jupiter.params.provider", "*", Marker::Source),
    ("org.junitpioneer.jupiter", "RetryingTest", Marker::Test(Engine::Jupiter)),
    ("org.junitpioneer.jupiter.cartesian", "CartesianTest", Marker::Test(Engine::Jupiter)),
    ("org.junitpioneer.jupiter.params", "*", Marker::Source),
    ("org.junit", "Test", Marker::Test(Engine::Junit4)),
    ("org.junit", "Before", Marker::Hook(Phase::Before, Lifetime::Test)),
    ("org.junit", "After", Marker::Hook(Phase::After, Lifetime::Test)),
    ("org.junit", "BeforeClass", Marker::Hook(Phase::Before, Lifetime::Shared)),
    ("org.junit", "AfterClass", Marker::Hook(Phase::After, Lifetime::Shared)),
    ("org.junit", "Rule ClassRule", Marker::Rule),
    ("org.junit", "Ignore", Marker::Disabled),
    ("org.junit", "FixMethodOrder", Marker::Ordered),
    ("org.junit.experimental.categories", "Category", Marker::Tag),
    ("org.junit.experimental.theories", "Theory", Marker::Test(Engine::Junit4)),
    ("net.jqwik.api", "Property Example", Marker::Test(Engine::Jqwik)),
    ("net.jqwik.api", "Disabled", Marker::Disabled),
    ("net.jqwik.api", "Label", Marker::Cosmetic),
    ("net.jqwik.api.lifecycle", "BeforeTry BeforeProperty BeforeExample", Marker::Hook(Phase::Before, Lifetime::Test)),
    (TESTNG, "Test", Marker::Test(Engine::TestNg)),
    (TESTNG, "BeforeMethod", Marker::Hook(Phase::Before, Lifetime::Test)),
    (TESTNG, "AfterMethod", Marker::Hook(Phase::After, Lifetime::Test)),
    (TESTNG, "BeforeClass BeforeGroups BeforeSuite BeforeTest", Marker::Hook(Phase::Before, Lifetime::Shared)),
    (TESTNG, "AfterClass AfterGroups AfterSuite AfterTest", Marker::Hook(Phase::After, Lifetime::Shared)),
    (TESTNG, "Ignore", Marker::Disabled),
    ("org.springframework.beans.factory.annotation", "Autowired", Marker::Injected),
    ("jakarta.inject", "Inject", Marker::Injected),
    ("javax.inject", "Inject", Marker::Injected),
    ("org.testcontainers.junit.jupiter", "Container", Marker::Rule),
    ("java.lang", "Deprecated Override SafeVarargs SuppressWarnings", Marker::Cosmetic),
    ("java.lang.annotation", "*", Marker::Cosmetic),
];

/// Annotations that find a file or method by the test's name, unless given one of these elements.
const FOUND_BY_TITLE: [(&str, &str); 3] = [
    ("org.springframework.test.context.jdbc.Sql", "value scripts statements"),
    ("junitparams.Parameters", "value method source named"),
    ("com.tngtech.java.junit.dataprovider.UseDataProvider", "value"),
];

/// Types whose objects know the name of the running test.
const TITLE_HOLDERS: &str = "org.junit.rules.TestName org.junit.jupiter.api.TestInfo au.com.origin.snapshots.*";

/// Types by which a rule, runner or listener is handed the test's method itself.
const METHOD_HOLDERS: &str =
    "FrameworkMethod IAnnotationTransformer IInvokedMethod IMethodInstance ITestNGMethod ITestResult";

const INTEGRATION_TAGS: &str = "it integration* e2e* endtoend* acceptance*";

impl Marker {
    pub fn of(annotation: &Annotation<'_>) -> Marker {
        let (package, name) = names::split(&annotation.path);
        let row = MARKERS.iter().find(|(known, names, _)| *known == package && lists(names, name));
        row.map_or(Marker::Other, |(_, _, marker)| *marker)
    }
}

pub(super) fn display_name<'w>(link: &Link<'w>, annotations: &[Annotation<'w>]) -> Option<String> {
    annotations.iter().find(|annotation| annotation.is("org.junit.jupiter.api.DisplayName"))?.text(link, "value")
}

/// What the annotations of a test, or of its class, add to its context.
pub(super) fn context<'w>(link: &Link<'w>, annotations: &[Annotation<'w>]) -> Vec<Context<'w>> {
    let mut context = Vec::new();
    for annotation in annotations {
        match Marker::of(annotation) {
            Marker::Cosmetic | Marker::Nested | Marker::Source => {}
            Marker::Test(Engine::TestNg) => context.extend(testng::options(link, annotation)),
            Marker::Test(_) => context.extend(test_options(annotation)),
            _ if is_default_runner(annotation) => {}
            marker => {
                context.push(Context::Modifier(annotation.node));
                match marker {
                    Marker::Tag => context.extend(integration_tag(link, annotation.node).map(Context::Integration)),
                    Marker::Ordered => context.push(Context::SharedState("the tests run in a fixed order".to_owned())),
                    Marker::Execution if annotation.element("value").and_then(Node::name) != Some("SAME_THREAD") => {
                        context.push(Context::Concurrent)
                    }
                    _ => context.extend(title_use(link, annotation)),
                }
            }
        }
    }
    context
}

fn test_options<'w>(annotation: &Annotation<'w>) -> Vec<Context<'w>> {
    let options = annotation.elements().filter(|(name, _)| *name != "name").map(|(name, value)| match name {
        "expected" => Context::ExpectsError(class_literal(value).unwrap_or(value)),
        _ => Context::Modifier(value.parent().filter(|entry| entry.is(Kind::Entry)).unwrap_or(value)),
    });
    let kind = (annotation.name() != "Test").then(|| Context::Token(format!("@{}", annotation.name())));
    kind.into_iter().chain(options).collect()
}

fn is_default_runner(annotation: &Annotation<'_>) -> bool {
    let runner = annotation.element("value").and_then(class_literal).map(names::simple_name);
    annotation.is("org.junit.runner.RunWith") && matches!(runner, Some("JUnit4" | "BlockJUnit4ClassRunner"))
}

pub(super) fn integration_tag<'w>(link: &Link<'w>, tags: Node<'w>) -> Option<String> {
    let mut tags = tags.subtree().filter_map(|value| match class_literal(value) {
        Some(category) => Some(names::simple_name(category).to_owned()),
        None => constant_text(link, value),
    });
    tags.find(|tag| lists(INTEGRATION_TAGS, &tag.to_lowercase().replace(['-', '_'], "")))
}

fn title_use<'w>(link: &Link<'w>, annotation: &Annotation<'w>) -> Option<Context<'w>> {
    let is_given = |elements: &str| annotation.elements().any(|(name, _)| lists(elements, name));
    if FOUND_BY_TITLE.iter().any(|(path, elements)| annotation.is(path) && !is_given(elements)) {
        return Some(Context::TitleIsInput(format!("`@{}` finds its data by the test's name", annotation.name())));
    }
    if annotation.package() == "org.junit.jupiter.api.condition" && lists("EnabledIf DisabledIf", annotation.name()) {
        // The condition is a method that is looked up by its name in the test's own class.
        let class = annotation.node.enclosing(Kind::Class)?;
        let method = annotation.text(link, "value").and_then(|name| link.class_member(class, &name));
        let by_name = || Context::TitleIsInput(format!("`@{}` reads the test's name", annotation.name()));
        return Some(if method.is_some_and(reads_test_name) { by_name() } else { tied_to(class) });
    }
    annotation.node.subtree().filter_map(class_literal).find_map(|extension| name_reader(link, extension))
}

/// What a rule, extension or parameter of this type adds by getting at the name of the test or of its class.
pub(super) fn name_reader<'w>(link: &Link<'w>, written: Node<'w>) -> Option<Context<'w>> {
    let definition = link.type_definition(written);
    let lineage = definition.class().map_or_else(|| [definition.clone()].into(), |class| link.lineage(class));
    let code =
        || lineage.iter().filter_map(Definition::class).filter(|it| link.frontend().is_test_code(link, it.path()));
    let is_holder = lineage.iter().filter_map(Definition::external_path).any(|path| lists(TITLE_HOLDERS, path));
    if is_holder || code().any(reads_test_name) {
        return Some(Context::TitleIsInput(format!("`{}` is given the test's name", names::simple_name(written))));
    }
    written.enclosing(Kind::Class).filter(|_| code().any(reads_class_name)).map(tied_to)
}

pub(super) fn reads_test_name(code: Node<'_>) -> bool {
    let has_method = code.subtree().any(|node| node.is(Kind::Name) && lists(METHOD_HOLDERS, node.text()));
    calls_any(code, TITLE_READERS)
        || calls_any(code, "getDisplayName getUniqueId getExecutable")
        || has_method && calls_any(code, "getName")
}

pub(super) fn reads_class_name(code: Node<'_>) -> bool {
    calls_any(code, "getTestClass getRequiredTestClass getClassName")
}

fn calls_any(code: Node<'_>, methods: &str) -> bool {
    code.subtree().any(|node| node.is(Kind::Member) && lists(methods, node.text()))
}

/// What the runner's own values for the parameters of a test, hook or constructor add.
pub(super) fn parameter_context<'w>(link: &Link<'w>, function: Node<'w>) -> Vec<Context<'w>> {
    let types = function.all(Role::Parameter).filter_map(|parameter| parameter.child(Role::Type));
    let external = types.filter(|written| names::external_type(link, *written).is_some());
    external.filter_map(|written| name_reader(link, written)).collect()
}
